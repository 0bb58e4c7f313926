/* Small dense symmetric problems, in place and without allocating, as an audio callback needs.
 * Matrices are [size][size]. */
#ifndef ANC_DSP_EIGEN_H
#define ANC_DSP_EIGEN_H

#include <stdbool.h>
#include <stddef.h>

/* Replaces the lower triangle with L, such that the matrix was L L'. False unless it is
 * definite. */
bool anc_cholesky(double *matrix, size_t size);

/* Replaces each column c of `columns` with the solution of L x = c, or of L' x = c. */
void anc_solve_lower(const double *lower, double *columns, size_t size, bool transposed);

/* Spoils the matrix. Row n of `vectors` is the unit eigenvector for values[n]; they are in no
 * order. `scratch` holds 2 * size. */
void anc_eigen(double *matrix, size_t size, double *values, double *vectors, double *scratch);

#endif
