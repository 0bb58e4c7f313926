#include "dsp/toeplitz.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"
#include "dsp/correlation.h"

#include <complex.h>
#include <math.h>
#include <string.h>

/* It stops once the last eighth of its steps, and at least the last 8, have together taken less
 * than this share off the cost. */
#define TOLERANCE 1e-5
#define FLOAT_PRECISION 1e-7
enum { MOST_STEPS = 4096 };

typedef struct {
    const anc_toeplitz *system;
    size_t count; /* of unknowns */
    anc_spectral_matrix inverse_rows, inverse_columns;
    anc_complex *spectra; /* [column][bin] */
    anc_complex *mixed;   /* [row][column][bin] */
    float *residual, *direction, *product;
    double complex *matrix;
    double *costs;
} solver_state;

double anc_toeplitz_bytes(size_t rows, size_t columns, size_t size)
{
    return (double)(rows * rows + columns * columns + 6 * rows * columns) * (double)size *
           sizeof(float);
}

void anc_add_row_product(anc_complex *sum, const anc_spectral_matrix *matrix, size_t row,
                         const anc_complex *spectra, size_t stride, size_t bins)
{
    for (size_t n = 0; n < matrix->order; n++)
        anc_kernels->multiply_add(sum, matrix->spectra + (row * matrix->order + n) * bins,
                                  spectra + n * stride, bins, false);
}

/* output = the Toeplitz matrix of these spectra times input. */
static void apply(const solver_state *solver, const anc_spectral_matrix *rows,
                  const anc_spectral_matrix *columns, const float *input, float *output)
{
    const anc_fft *fft = solver->system->fft;
    const size_t bins = fft->bins, taps = solver->system->taps, row = columns->order * bins;
    memset(solver->mixed, 0, rows->order * row * sizeof(anc_complex));
    for (size_t r = 0; r < rows->order; r++) {
        for (size_t c = 0; c < columns->order; c++, input += taps) {
            anc_fft_padded(fft, input, taps);
            memcpy(solver->spectra + c * bins, fft->spectrum, bins * sizeof(anc_complex));
        }
        for (size_t c = 0; c < columns->order; c++)
            anc_add_row_product(solver->mixed + r * row + c * bins, columns, c, solver->spectra,
                                bins, bins);
    }
    const float scale = 1.0F / (float)fft->size;
    for (size_t r = 0; r < rows->order; r++) {
        for (size_t c = 0; c < columns->order; c++, output += taps) {
            memset(fft->spectrum, 0, bins * sizeof(anc_complex));
            anc_add_row_product(fft->spectrum, rows, r, solver->mixed + c * bins, row, bins);
            anc_fft_inverse(fft);
            for (size_t n = 0; n < taps; n++)
                output[n] = scale * fft->signal[n];
        }
    }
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

/* The preconditioner is the inverse of the smoothed spectra (after T. Chan 1988). Its diagonal is
 * loaded past the rounding, so that it is definite even where the equations are not. */
static anc_status precondition(solver_state *solver, const anc_spectral_matrix *given,
                               anc_spectral_matrix *inverse, anc_job *job)
{
    const anc_fft *fft = solver->system->fft;
    const size_t order = given->order, cells = order * order, bins = fft->bins;
    inverse->order = order;
    ANC_TRY(ANC_ALLOC(inverse->spectra, cells * bins));
    for (size_t cell = 0; cell < cells; cell++)
        anc_smooth_spectrum(fft, anc_triangular_lags, solver->system->taps,
                            given->spectra + cell * bins, inverse->spectra + cell * bins);
    for (size_t cell = 0; cell < cells; cell += order + 1) {
        anc_complex *diagonal = inverse->spectra + cell * bins;
        const double mean = anc_circle_mean(diagonal, bins);
        for (size_t bin = 0; bin < bins; bin++)
            diagonal[bin].re += (float)(100 * FLOAT_PRECISION * (mean + diagonal[bin].re));
    }
    for (size_t bin = 0; bin < bins; bin++) {
        anc_complex *values = inverse->spectra + bin;
        for (size_t cell = 0; cell < cells; cell++)
            solver->matrix[cell] = values[cell * bins].re + I * (double)values[cell * bins].im;
        invert(solver->matrix, order);
        for (size_t cell = 0; cell < cells; cell++)
            values[cell * bins] = (anc_complex){(float)creal(solver->matrix[cell]),
                                                (float)cimag(solver->matrix[cell])};
        if (bin % 64 == 0)
            ANC_TRY(anc_job_report(job, 0));
    }
    return ANC_OK;
}

/* Leaves the residual of a solution, and gives its cost. */
static double measure(solver_state *solver, const float *solution)
{
    const anc_toeplitz *system = solver->system;
    apply(solver, &system->rows, &system->columns, solution, solver->product);
    for (size_t n = 0; n < solver->count; n++)
        solver->residual[n] = system->target[n] - solver->product[n];
    const double cost = system->cost - anc_kernels->dot(solution, system->target, solver->count) -
                        anc_kernels->dot(solution, solver->residual, solver->count);
    return fmax(cost, FLOAT_PRECISION * system->cost);
}

static bool has_converged(const solver_state *solver, size_t step)
{
    const size_t span = anc_max(8, step / 8);
    const double *costs = solver->costs;
    return costs[step] <= FLOAT_PRECISION * solver->system->cost ||
           (step >= span && costs[step - span] - costs[step] < TOLERANCE * costs[step]);
}

static anc_status iterate(solver_state *solver, anc_job *job, float *solution)
{
    const anc_toeplitz *system = solver->system;
    const size_t count = solver->count;
    float *residual = solver->residual, *direction = solver->direction, *product = solver->product;
    solver->costs[0] = measure(solver, solution);
    double last_fit = INFINITY;
    for (size_t step = 0; step < MOST_STEPS && !has_converged(solver, step); step++) {
        apply(solver, &solver->inverse_rows, &solver->inverse_columns, residual, product);
        const double fit = anc_kernels->dot(residual, product, count);
        const float turn = (float)(fit / last_fit);
        for (size_t n = 0; n < count; n++)
            direction[n] = product[n] + turn * direction[n];
        apply(solver, &system->rows, &system->columns, direction, product);
        const double curvature = anc_kernels->dot(direction, product, count);
        if (!(fit > 0 && curvature > 0))
            break; /* solved, to the rounding */
        const float length = (float)(fit / curvature);
        for (size_t n = 0; n < count; n++) {
            solution[n] += length * direction[n];
            residual[n] -= length * product[n];
        }
        solver->costs[step + 1] = solver->costs[step] - length * fit;
        last_fit = fit;
        ANC_TRY(anc_job_report(job, (double)step / ((double)step + 64)));
    }
    return ANC_OK;
}

static anc_status solve(solver_state *solver, anc_job *job, float *solution, double *gain)
{
    const anc_toeplitz *system = solver->system;
    const size_t filters = system->rows.order * system->columns.order;
    const size_t order = anc_max(system->rows.order, system->columns.order);
    solver->count = filters * system->taps;
    ANC_TRY(ANC_ALLOC(solver->spectra, system->columns.order * system->fft->bins));
    ANC_TRY(ANC_ALLOC(solver->mixed, filters * system->fft->bins));
    ANC_TRY(ANC_ALLOC(solver->residual, solver->count));
    ANC_TRY(ANC_ALLOC(solver->direction, solver->count));
    ANC_TRY(ANC_ALLOC(solver->product, solver->count));
    ANC_TRY(ANC_ALLOC(solver->matrix, order * order));
    ANC_TRY(ANC_ALLOC(solver->costs, MOST_STEPS + 1));
    ANC_TRY(precondition(solver, &system->rows, &solver->inverse_rows, job));
    ANC_TRY(precondition(solver, &system->columns, &solver->inverse_columns, job));
    ANC_TRY(iterate(solver, job, solution));
    *gain = solver->costs[0] / measure(solver, solution);
    return ANC_OK;
}

anc_status anc_toeplitz_solve(const anc_toeplitz *system, anc_job *job, float *solution,
                              double *gain)
{
    solver_state solver = {.system = system};
    const anc_status status = solve(&solver, job, solution, gain);
    void *owned[] = {solver.spectra,
                     solver.mixed,
                     solver.residual,
                     solver.direction,
                     solver.product,
                     solver.matrix,
                     solver.costs,
                     solver.inverse_rows.spectra,
                     solver.inverse_columns.spectra};
    for (size_t n = 0; n < ANC_COUNT(owned); n++)
        free(owned[n]);
    return status;
}
