/* The normal equations of a multichannel FIR filter, by preconditioned conjugate gradients.
 *
 * The unknown is a matrix of filters, w[row][column][taps]. The equations are block Toeplitz, and
 * at each frequency they are the product of two small Hermitian matrices: one mixes the rows and
 * one the columns. So they are applied by FFT, in memory linear in the taps. */
#ifndef ANC_DSP_TOEPLITZ_H
#define ANC_DSP_TOEPLITZ_H

#include "core/job.h"
#include "dsp/conjugate.h"

typedef struct {
    const anc_fft *fft; /* long enough that no correlation wraps into the taps */
    size_t taps;
    anc_spectral_matrix rows, columns;
    const float *target; /* the right-hand side, laid out as w */
    double cost;         /* of w = 0, which says when further gains no longer matter */
} anc_toeplitz;

/* Minimises cost - 2 w . target + w . A w, starting from `solution`. `gain` receives the cost
 * before over the cost after. */
anc_status anc_toeplitz_solve(const anc_toeplitz *system, anc_job *job, float *solution,
                              double *gain);

/* The memory that solving takes, for the limit. */
double anc_toeplitz_bytes(size_t rows, size_t columns, size_t size);

#endif
