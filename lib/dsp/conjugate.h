/* Preconditioned conjugate gradients on the equations of toeplitz.h, in pieces of about one FFT
 * each, so that an audio thread can take a few at a time. Nothing here allocates. */
#ifndef ANC_DSP_CONJUGATE_H
#define ANC_DSP_CONJUGATE_H

#include "dsp/fft.h"

#include <complex.h>

/* A Hermitian matrix at each bin: the spectra of semi-definite correlations. */
typedef struct {
    size_t order;
    anc_complex *spectra; /* [order][order][bin] */
} anc_spectral_matrix;

/* Adds the product of a row of a matrix with spectra that lie `stride` bins apart. */
void anc_add_row_product(anc_complex *sum, const anc_spectral_matrix *matrix, size_t row,
                         const anc_complex *spectra, size_t stride, size_t bins);

/* Inverts the matrix at `count` bins from `first`. `scratch` holds order * order. */
void anc_invert_bins(const anc_spectral_matrix *matrix, size_t bins, size_t first, size_t count,
                     double complex *scratch);

/* The preconditioner is the inverse of the smoothed spectra (after T. Chan 1988). This makes one
 * cell of those, loaded past the rounding so that it is definite even where the equations are not,
 * and by a further `loading` of its mean. */
void anc_smooth_cell(const anc_fft *fft, size_t taps, const anc_spectral_matrix *given, size_t cell,
                     const anc_spectral_matrix *smoothed, float loading);

typedef struct {
    double fit, last_fit; /* the residual times itself preconditioned; zero the last to restart */
    double gain;          /* what the last step took off the cost; 0 if it is solved */
} anc_conjugate_step;

typedef struct {
    const anc_fft *fft;
    size_t taps;
    anc_spectral_matrix rows, columns, inverse_rows, inverse_columns;
    anc_complex *spectra; /* [column][bin] */
    anc_complex *mixed;   /* [row][column][bin] */
    float *solution, *residual, *direction, *product;
    anc_conjugate_step *step;
} anc_conjugate;

/* A step is this many pieces, in order. */
size_t anc_conjugate_pieces(const anc_conjugate *solver);
void anc_conjugate_piece(const anc_conjugate *solver, size_t piece);

/* Leaves the matrix times the solution in `product`. */
void anc_gradients_multiply(const anc_conjugate *solver);

#endif
