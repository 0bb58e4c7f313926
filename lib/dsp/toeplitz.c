#include "dsp/toeplitz.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"

#include <math.h>

/* It stops once the last eighth of its steps, and at least the last 8, have together taken less
 * than this share off the cost. */
#define TOLERANCE 1e-5
#define FLOAT_PRECISION 1e-7
enum { MOST_STEPS = 4096, BINS_PER_REPORT = 64 };

typedef struct {
    const anc_toeplitz *system;
    size_t count; /* of unknowns */
    anc_conjugate gradients;
    anc_conjugate_step step;
    double complex *matrix;
    double *costs;
} solver_state;

double anc_toeplitz_bytes(size_t rows, size_t columns, size_t size)
{
    return (double)(rows * rows + columns * columns + 6 * rows * columns) * (double)size *
           sizeof(float);
}

static anc_status precondition(solver_state *solver, const anc_spectral_matrix *given,
                               anc_spectral_matrix *inverse, anc_job *job)
{
    const anc_fft *fft = solver->system->fft;
    const size_t cells = given->order * given->order, bins = fft->bins;
    inverse->order = given->order;
    ANC_TRY(ANC_ALLOC(inverse->spectra, cells * bins));
    for (size_t cell = 0; cell < cells; cell++)
        anc_smooth_cell(fft, solver->system->taps, given, cell, inverse, 0);
    for (size_t bin = 0; bin < bins; bin += BINS_PER_REPORT) {
        anc_invert_bins(inverse, bins, bin, anc_min(BINS_PER_REPORT, bins - bin), solver->matrix);
        ANC_TRY(anc_job_report(job, 0));
    }
    return ANC_OK;
}

/* Leaves the residual of the solution, and gives its cost. */
static double measure(solver_state *solver)
{
    const anc_toeplitz *system = solver->system;
    const anc_conjugate *own = &solver->gradients;
    anc_gradients_multiply(own);
    for (size_t n = 0; n < solver->count; n++)
        own->residual[n] = system->target[n] - own->product[n];
    const double cost = system->cost -
                        anc_kernels->dot(own->solution, system->target, solver->count) -
                        anc_kernels->dot(own->solution, own->residual, solver->count);
    return fmax(cost, FLOAT_PRECISION * system->cost);
}

static bool has_converged(const solver_state *solver, size_t step)
{
    const size_t span = anc_max(8, step / 8);
    const double *costs = solver->costs;
    return costs[step] <= FLOAT_PRECISION * solver->system->cost ||
           (step >= span && costs[step - span] - costs[step] < TOLERANCE * costs[step]);
}

static anc_status iterate(solver_state *solver, anc_job *job)
{
    solver->costs[0] = measure(solver);
    for (size_t step = 0; step < MOST_STEPS && !has_converged(solver, step); step++) {
        for (size_t piece = 0; piece < anc_conjugate_pieces(&solver->gradients); piece++)
            anc_conjugate_piece(&solver->gradients, piece);
        if (solver->step.gain == 0)
            break;
        solver->costs[step + 1] = solver->costs[step] - solver->step.gain;
        ANC_TRY(anc_job_report(job, (double)step / ((double)step + 64)));
    }
    return ANC_OK;
}

static anc_status solve(solver_state *solver, anc_job *job, double *gain)
{
    const anc_toeplitz *system = solver->system;
    anc_conjugate *own = &solver->gradients;
    const size_t filters = system->rows.order * system->columns.order;
    const size_t order = anc_max(system->rows.order, system->columns.order);
    solver->count = filters * system->taps;
    own->step = &solver->step;
    ANC_TRY(ANC_ALLOC(own->spectra, system->columns.order * system->fft->bins));
    ANC_TRY(ANC_ALLOC(own->mixed, filters * system->fft->bins));
    ANC_TRY(ANC_ALLOC(own->residual, solver->count));
    ANC_TRY(ANC_ALLOC(own->direction, solver->count));
    ANC_TRY(ANC_ALLOC(own->product, solver->count));
    ANC_TRY(ANC_ALLOC(solver->matrix, order * order));
    ANC_TRY(ANC_ALLOC(solver->costs, MOST_STEPS + 1));
    ANC_TRY(precondition(solver, &system->rows, &own->inverse_rows, job));
    ANC_TRY(precondition(solver, &system->columns, &own->inverse_columns, job));
    ANC_TRY(iterate(solver, job));
    *gain = solver->costs[0] / measure(solver);
    return ANC_OK;
}

anc_status anc_toeplitz_solve(const anc_toeplitz *system, anc_job *job, float *solution,
                              double *gain)
{
    solver_state solver = {system, .gradients = {system->fft, system->taps, system->rows,
                                                 system->columns, .solution = solution}};
    const anc_status status = solve(&solver, job, gain);
    const anc_conjugate *own = &solver.gradients;
    void *owned[] = {own->spectra,
                     own->mixed,
                     own->residual,
                     own->direction,
                     own->product,
                     own->inverse_rows.spectra,
                     own->inverse_columns.spectra,
                     solver.matrix,
                     solver.costs};
    for (size_t n = 0; n < ANC_COUNT(owned); n++)
        free(owned[n]);
    return status;
}
