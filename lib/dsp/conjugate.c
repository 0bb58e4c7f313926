#include "dsp/conjugate.h"

#include "dsp/correlation.h"

#include <string.h>

#define LOADING 1e-5F /* a hundred times the rounding */

void anc_add_row_product(anc_complex *sum, const anc_spectral_matrix *matrix, size_t row,
                         const anc_complex *spectra, size_t stride, size_t bins)
{
    for (size_t n = 0; n < matrix->order; n++)
        anc_kernels->multiply_add(sum, matrix->spectra + (row * matrix->order + n) * bins,
                                  spectra + n * stride, bins, false);
}

/* Gauss-Jordan elimination in place; a positive definite matrix needs no pivoting. */
static void invert(double complex *matrix, size_t order)
{
    for (size_t p = 0; p < order; p++) {
        double complex *pivot_row = matrix + p * order;
        const double scale = creal(pivot_row[p]) > 0 ? 1 / creal(pivot_row[p]) : 0;
        pivot_row[p] = 1;
        for (size_t c = 0; c < order; c++)
            pivot_row[c] *= scale;
        for (double complex *row = matrix; row < matrix + order * order; row += order) {
            if (row == pivot_row)
                continue;
            const double complex factor = row[p];
            row[p] = 0;
            for (size_t c = 0; c < order; c++)
                row[c] -= factor * pivot_row[c];
        }
    }
}

void anc_invert_bins(const anc_spectral_matrix *matrix, size_t bins, size_t first, size_t count,
                     double complex *scratch)
{
    const size_t cells = matrix->order * matrix->order;
    anc_complex *values = matrix->spectra + first;
    for (size_t n = 0; cells == 1 && n < count; n++)
        values[n] = (anc_complex){values[n].re > 0 ? 1 / values[n].re : 0, 0};
    for (; cells > 1 && count--; values++) {
        for (size_t cell = 0; cell < cells; cell++)
            scratch[cell] = values[cell * bins].re + I * (double)values[cell * bins].im;
        invert(scratch, matrix->order);
        for (size_t cell = 0; cell < cells; cell++)
            values[cell * bins] =
                (anc_complex){(float)creal(scratch[cell]), (float)cimag(scratch[cell])};
    }
}

void anc_smooth_cell(const anc_fft *fft, size_t taps, const anc_spectral_matrix *given, size_t cell,
                     const anc_spectral_matrix *smoothed, float loading)
{
    anc_complex *spectrum = smoothed->spectra + cell * fft->bins;
    anc_smooth_spectrum(fft, anc_triangular_lags, taps, given->spectra + cell * fft->bins,
                        spectrum);
    if (cell % (given->order + 1) != 0)
        return;
    const float mean = (float)anc_circle_mean(spectrum, fft->bins);
    for (size_t bin = 0; bin < fft->bins; bin++)
        spectrum[bin].re += (LOADING + loading) * mean + LOADING * spectrum[bin].re;
}

static size_t filter_count(const anc_conjugate *solver)
{
    return solver->rows.order * solver->columns.order;
}

/* One of three pieces for each filter, towards product = the matrix of these spectra times `input`.
 * Each row is transformed and its columns mixed; then the rows are mixed, and transformed back. */
static void apply_piece(const anc_conjugate *solver, const anc_spectral_matrix *rows,
                        const anc_spectral_matrix *columns, const float *input, size_t piece)
{
    const anc_fft *fft = solver->fft;
    const size_t bins = fft->bins, taps = solver->taps, width = columns->order;
    const size_t column = piece % width, bytes = bins * sizeof(anc_complex);
    if (piece >= 2 * filter_count(solver)) {
        const size_t filter = piece - 2 * filter_count(solver);
        const float scale = 1.0F / (float)fft->size;
        memset(fft->spectrum, 0, bytes);
        anc_add_row_product(fft->spectrum, rows, filter / width, solver->mixed + column * bins,
                            width * bins, bins);
        anc_fft_inverse(fft);
        for (size_t n = 0; n < taps; n++)
            solver->product[filter * taps + n] = scale * fft->signal[n];
        return;
    }
    const size_t filter = piece / (2 * width) * width + column;
    if (piece / width % 2 == 0) {
        anc_fft_padded(fft, input + filter * taps, taps);
        memcpy(solver->spectra + column * bins, fft->spectrum, bytes);
    } else {
        anc_add_row_product(memset(solver->mixed + filter * bins, 0, bytes), columns, column,
                            solver->spectra, bins, bins);
    }
}

void anc_gradients_multiply(const anc_conjugate *solver)
{
    for (size_t piece = 0; piece < 3 * filter_count(solver); piece++)
        apply_piece(solver, &solver->rows, &solver->columns, solver->solution, piece);
}

static void turn(const anc_conjugate *solver, size_t count)
{
    anc_conjugate_step *step = solver->step;
    step->fit = anc_kernels->dot(solver->residual, solver->product, count);
    const float kept = step->last_fit > 0 ? (float)(step->fit / step->last_fit) : 0;
    for (size_t n = 0; n < count; n++)
        solver->direction[n] = solver->product[n] + kept * solver->direction[n];
}

static void advance(const anc_conjugate *solver, size_t count)
{
    anc_conjugate_step *step = solver->step;
    const double curvature = anc_kernels->dot(solver->direction, solver->product, count);
    if (!(step->fit > 0 && curvature > 0)) {
        *step = (anc_conjugate_step){0};
        return;
    }
    const float length = (float)(step->fit / curvature);
    for (size_t n = 0; n < count; n++) {
        solver->solution[n] += length * solver->direction[n];
        solver->residual[n] -= length * solver->product[n];
    }
    step->gain = length * step->fit;
    step->last_fit = step->fit;
}

size_t anc_conjugate_pieces(const anc_conjugate *solver)
{
    return 2 * (3 * filter_count(solver) + 1);
}

void anc_conjugate_piece(const anc_conjugate *solver, size_t piece)
{
    const size_t apply = 3 * filter_count(solver), count = filter_count(solver) * solver->taps;
    if (piece < apply)
        apply_piece(solver, &solver->inverse_rows, &solver->inverse_columns, solver->residual,
                    piece);
    else if (piece == apply)
        turn(solver, count);
    else if (piece <= 2 * apply)
        apply_piece(solver, &solver->rows, &solver->columns, solver->direction, piece - apply - 1);
    else
        advance(solver, count);
}
