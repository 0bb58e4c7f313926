/* Online least squares. It minimises the error that one filter would have left on all the recent
 * noise, with the two small terms that design.c adds.
 *
 * It keeps the normal equations' matrix R, and their residual r at the current filter. Each block
 * fades both. It adds to r its exact gradient, from the rebuilt disturbance, and to R its own
 * correlations. Some steps of conjugate gradients then move the filter, and what they leave of r
 * waits for the next block.
 *
 * So R only sets the size of the steps, and may be approximate. It is the Toeplitz matrix of the
 * reference as if silence followed, which is never less than the true one: a step cannot overshoot.
 * To keep that when it fades, the frames that the next block's filter still reaches stay whole. */
#include "control/auto_judgement.h"
#include "control/blocks.h"
#include "core/error.h"
#include "core/util.h"
#include "dsp/analysis.h"
#include "dsp/conjugate.h"
#include "dsp/correlation.h"
#include "dsp/samples.h"

#define BLOCK_SECONDS 0.1
#define FILTER_SECONDS 0.128
#define LEAST_ENERGY 1e-24 /* of the reference in the memory; less is silence */
#define CARE 10 /* times the effort, for each time after the first that the guard backed off */
/* Where the noise or the paths are weak, a true inverse would spend the few iterations there are on
 * the filter's ends. */
#define LOADING 0.03F
enum { MOST_CARE = 3, BINS_PER_PIECE = 1024 };

typedef struct {
    anc_block_energies energies;
    anc_judgement judgement;
    anc_conjugate_step step;
    double remembered;             /* the reference's energy in the memory */
    double scale;                  /* of this block's share in it */
    double effort;                 /* that the columns were made for */
    double wanted_effort;          /* in the next block */
    double added_effort;           /* since the last block */
    bool makes_columns;            /* in this block */
    double output, earlier_output; /* powers of the filter, and of the one before */
    double echo;
} progress;

typedef struct {
    anc_block_learner learner;
    double memory, effort, noise_floor;
    size_t iterations;

    size_t past; /* the frames before a block that reach it */
    progress *now;
    anc_conjugate solver;         /* its solution is the filter times the paths' gain */
    anc_complex *whole, *earlier; /* [I][bin]: the reference with the last block, and without */
    anc_complex *outputs;         /* [J][bin]: what the filter gives */
    anc_complex *pulls;           /* and what the errors ask of it */
    double *powers;               /* [I]: each reference's energy in the last block */
    float *responses;             /* [I][J][bin]: the filters' squared magnitudes */
    float *gradient, *moved;      /* as the filter */
    double complex *matrix;
} automatic;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(automatic, memory, REAL), .unit = "s", .initial = 3, .min = 0.1, .max = 3600,
     .live = true, .search_min = 0.3, .search_max = 30, .search_log = true,
     .description =
         "How long it remembers while nothing changes; it forgets sooner when something does"},
    {ANC_OPTION(automatic, effort, REAL), .initial = 7e-5, .min = 1e-6, .max = 1e6,
     .search_min = 1e-6, .search_max = 0.1, .search_log = true,
     .description =
         "Penalty on output power, as in design; more bears a worse estimate of the paths"},
    {ANC_OPTION(automatic, noise_floor, REAL), .initial = 1e-4, .min = 1e-5, .max = 1e6,
     .search_min = 1e-5, .search_max = 0.1, .search_log = true,
     .description = "White noise added to the reference's spectrum, as in design"},
    {ANC_OPTION(automatic, iterations, INTEGER), .initial = 12, .min = 1, .max = 1000,
     .description = "Of the solver, for each tenth of a second; they are most of its cost"},
    {0},
};

static const anc_plant *plant_of(const void *owner)
{
    return ((const anc_instance *)owner)->plant;
}

static size_t unknowns(const automatic *self)
{
    return anc_each_filter(self) * self->learner.base.taps;
}

static void keep_spectrum(const anc_blocks *blocks, anc_complex *spectra, size_t index)
{
    anc_fft_forward(&blocks->fft);
    memcpy(spectra + index * blocks->bins, blocks->fft.spectrum, blocks->bins * sizeof *spectra);
}

static void add_scaled(anc_complex *sums, double weight, const anc_complex *spectrum, size_t bins)
{
    for (size_t bin = 0; bin < bins; bin++) {
        sums[bin].re += (float)weight * spectrum[bin].re;
        sums[bin].im += (float)weight * spectrum[bin].im;
    }
}

static anc_complex *cleared(anc_complex *spectrum, size_t bins)
{
    return memset(spectrum, 0, bins * sizeof *spectrum);
}

/* A matrix's preconditioner is smoothed cell by cell, and then inverted in runs of bins. */
static size_t preconditioner_pieces(const automatic *self, size_t order)
{
    return order * order + anc_divide_up(self->learner.blocks.bins,
                                         anc_divide_up(BINS_PER_PIECE, order * order * order));
}

static void precondition(const automatic *self, const anc_spectral_matrix *given,
                         const anc_spectral_matrix *inverse, size_t piece)
{
    const anc_blocks *blocks = &self->learner.blocks;
    const size_t cells = given->order * given->order;
    const size_t run = anc_divide_up(BINS_PER_PIECE, cells * given->order);
    if (piece < cells)
        anc_smooth_cell(&blocks->fft, self->solver.taps, given, piece, inverse, LOADING);
    else
        anc_invert_bins(inverse, blocks->bins, (piece - cells) * run,
                        anc_min(run, blocks->bins - (piece - cells) * run), self->matrix);
}

/* The paths' matrix is made in the first block, and again when the effort changes. */
static size_t column_pieces(const void *owner)
{
    const automatic *self = owner;
    const size_t order = plant_of(self)->speakers;
    return !self->now->makes_columns ? 0 : order * order + preconditioner_pieces(self, order);
}

static double effort_with_care(const automatic *self)
{
    const size_t strikes = *self->learner.base.strikes;
    return self->effort * exp2(self->now->judgement.caution) *
           pow(CARE, (double)anc_min(strikes - (strikes > 0), MOST_CARE));
}

static void make_columns(void *owner, size_t piece)
{
    const automatic *self = owner;
    const anc_blocks *blocks = &self->learner.blocks;
    const size_t order = plant_of(self)->speakers, mics = plant_of(self)->mics, bins = blocks->bins;
    if (piece >= order * order) {
        precondition(self, &self->solver.columns, &self->solver.inverse_columns,
                     piece - order * order);
        return;
    }
    anc_complex *cell = cleared(self->solver.columns.spectra + piece * bins, bins);
    for (size_t k = 0; k < mics; k++)
        anc_kernels->multiply_add(cell, blocks->paths + (piece / order * mics + k) * bins,
                                  blocks->paths + (piece % order * mics + k) * bins, bins, true);
    const float effort = piece % (order + 1) ? 0 : (float)self->now->wanted_effort;
    for (size_t bin = 0; bin < bins; bin++)
        cell[bin].re += effort;
}

static void hear_reference(void *owner, size_t i)
{
    const automatic *self = owner;
    const anc_blocks *blocks = &self->learner.blocks;
    /* After a pause, the memory does not hold those frames. */
    anc_blocks_reference(blocks, i, blocks->clock->follows_gap ? 0 : self->past, blocks->block);
    keep_spectrum(blocks, self->earlier, i);
    anc_blocks_reference(blocks, i, self->past + blocks->block, 0);
    keep_spectrum(blocks, self->whole, i);
    anc_blocks_reference(blocks, i, blocks->block, 0);
    self->powers[i] = anc_centre(blocks->fft.signal + blocks->size - blocks->block, blocks->block);
    if (i == 0)
        self->now->energies = (anc_block_energies){0};
    self->now->energies.reference += self->powers[i];
}

/* For the filter whose spectrum is in the FFT, on the remembered noise. */
static void measure_output(const automatic *self, size_t filter)
{
    const anc_blocks *blocks = &self->learner.blocks;
    const size_t bins = blocks->bins, i = filter / plant_of(self)->speakers;
    const anc_complex *noise =
        self->solver.rows.spectra + i * (plant_of(self)->references + 1) * bins;
    float *weights = blocks->fft.signal, *response = self->responses + filter * bins;
    for (size_t bin = 0; bin < bins; bin++)
        weights[bin] = noise[bin].re;
    if (filter == 0)
        self->now->output = self->now->earlier_output = 0;
    self->now->earlier_output += anc_kernels->dot(weights, response, bins);
    anc_analysis_kernels->powers(response, blocks->fft.spectrum, bins);
    self->now->output += anc_kernels->dot(weights, response, bins);
}

/* The filters' spectra wait in the solver's memory, for the gradient. */
static void replay_filter(void *owner, size_t filter)
{
    const automatic *self = owner;
    const anc_blocks *blocks = &self->learner.blocks;
    const size_t speakers = plant_of(self)->speakers, bins = blocks->bins, taps = self->solver.taps;
    anc_complex *output = self->outputs + filter % speakers * bins;
    anc_fft_padded(&blocks->fft, self->solver.solution + filter * taps, taps);
    memcpy(self->solver.mixed + filter * bins, blocks->fft.spectrum, bins * sizeof *output);
    measure_output(self, filter);
    anc_kernels->multiply_add(filter < speakers ? cleared(output, bins) : output,
                              self->whole + filter / speakers * bins, blocks->fft.spectrum, bins,
                              false);
}

/* Turns the disturbance into the error that the filter, as it is now, would have left. */
static void replay_mic(void *owner, size_t k)
{
    const automatic *self = owner;
    const anc_blocks *blocks = &self->learner.blocks;
    const size_t mics = plant_of(self)->mics, bins = blocks->bins, count = blocks->block;
    anc_block_energies *energies = &self->now->energies;
    cleared(blocks->fft.spectrum, bins);
    for (size_t j = 0; j < plant_of(self)->speakers; j++)
        anc_kernels->multiply_add(blocks->fft.spectrum, blocks->paths + (j * mics + k) * bins,
                                  self->outputs + j * bins, bins, false);
    anc_fft_inverse(&blocks->fft);
    float *sound = blocks->fft.signal + blocks->size - count, *heard = anc_blocks_mic(blocks, k);
    for (size_t n = 0; n < count; n++)
        sound[n] *= 1 / (float)blocks->size;
    energies->sound += anc_centre(sound, count);
    energies->disturbance += anc_centre(heard, count);
    energies->cross += anc_kernels->dot(heard, sound, count);
    for (size_t n = 0; n < count; n++)
        heard[n] += sound[n];
}

/* A filter that was given counts as learned from half a memory of the first sound. */
static void judge(void *owner, size_t piece)
{
    (void)piece;
    const automatic *self = owner;
    progress *now = self->now;
    const double fade =
        fmin((double)self->learner.blocks.block / (self->memory * plant_of(self)->rate), 1);
    now->added_effort = now->effort > 0 ? now->wanted_effort - now->effort : 0;
    now->effort = now->wanted_effort;
    now->makes_columns = false;
    if (now->remembered + now->energies.reference < LEAST_ENERGY) {
        self->learner.blocks.clock->left = 0;
        return;
    }
    now->scale = now->remembered == 0 && now->judgement.worth > 0 ? anc_fmax(0.5 / fade, 1) : 1;
    anc_judge_block(&now->judgement, &now->energies, now->remembered, fade);
    if (now->output > 0 && now->earlier_output > 0)
        anc_judge_growth(&now->judgement, &now->energies, now->output / now->earlier_output,
                         (double)self->learner.blocks.block / plant_of(self)->rate);
    now->wanted_effort = effort_with_care(self);
    if (now->remembered == 0)
        now->judgement.kept = 0;
    now->remembered = now->judgement.kept * now->remembered + now->scale * now->energies.reference;
}

static void project_error(void *owner, size_t k)
{
    const automatic *self = owner;
    anc_blocks_project(&self->learner, k, self->pulls);
}

static void find_gradient(void *owner, size_t filter)
{
    const automatic *self = owner;
    const anc_blocks *blocks = &self->learner.blocks;
    const anc_conjugate *solver = &self->solver;
    const size_t speakers = plant_of(self)->speakers, i = filter / speakers, j = filter % speakers;
    const size_t bins = blocks->bins, taps = solver->taps;
    const double block_share = (double)blocks->block / (double)(blocks->block + self->past);
    anc_complex *sum = cleared(blocks->fft.spectrum, bins), *term = solver->spectra;
    memcpy(term, self->pulls + j * bins, bins * sizeof *term);
    add_scaled(term, self->now->effort * block_share, self->outputs + j * bins, bins);
    anc_kernels->multiply_add(sum, self->whole + i * bins, term, bins, true);
    anc_add_row_product(cleared(term, bins), &solver->columns, j,
                        solver->mixed + i * speakers * bins, bins, bins);
    add_scaled(sum, self->noise_floor * self->powers[i], term, bins);
    if (self->now->added_effort != 0) { /* it holds for the whole memory */
        anc_add_row_product(cleared(term, bins), &solver->rows, i, solver->mixed + j * bins,
                            speakers * bins, bins);
        add_scaled(sum, self->now->added_effort * self->now->judgement.kept, term, bins);
    }
    anc_fft_inverse(&blocks->fft);

    const float scale =
        (float)(-anc_with_care(owner, self->now->judgement.weight) / (double)blocks->size);
    const float kept = (float)self->now->judgement.kept;
    float *gradient = self->gradient + filter * taps, *residual = solver->residual + filter * taps;
    for (size_t n = 0; n < taps; n++) {
        gradient[n] = scale * blocks->fft.signal[n];
        residual[n] = kept * residual[n] + gradient[n];
    }
}

static size_t row_pieces(const void *owner)
{
    const size_t order = plant_of(owner)->references;
    return order * order + preconditioner_pieces(owner, order);
}

static void update_rows(void *owner, size_t piece)
{
    const automatic *self = owner;
    const anc_blocks *blocks = &self->learner.blocks;
    const size_t order = plant_of(self)->references, bins = blocks->bins;
    if (piece >= order * order) {
        precondition(self, &self->solver.rows, &self->solver.inverse_rows, piece - order * order);
        return;
    }
    const size_t a = piece / order * bins, b = piece % order * bins;
    const float kept = (float)self->now->judgement.kept, scale = (float)self->now->scale;
    const float floor = a == b ? (float)(self->noise_floor * self->powers[piece / order]) : 0;
    anc_complex *cell = self->solver.rows.spectra + piece * bins;
    anc_complex *earlier = cleared(self->solver.spectra, bins),
                *whole = cleared(blocks->fft.spectrum, bins);
    anc_kernels->multiply_add(earlier, self->earlier + a, self->earlier + b, bins, true);
    anc_kernels->multiply_add(whole, self->whole + a, self->whole + b, bins, true);
    for (size_t bin = 0; bin < bins; bin++) {
        cell[bin].re = kept * (cell[bin].re - earlier[bin].re) + scale * (whole[bin].re + floor);
        cell[bin].im = kept * (cell[bin].im - earlier[bin].im) + scale * whole[bin].im;
    }
}

static void begin_solving(void *owner, size_t piece)
{
    (void)piece;
    const automatic *self = owner;
    self->now->echo = anc_kernels->dot(self->gradient, self->moved, unknowns(self));
    self->now->step = (anc_conjugate_step){0};
    memcpy(self->moved, self->solver.solution, unknowns(self) * sizeof(float));
}

static size_t solver_pieces(const void *owner)
{
    const automatic *self = owner;
    return self->iterations * anc_conjugate_pieces(&self->solver);
}

static void solve(void *owner, size_t piece)
{
    const automatic *self = owner;
    anc_conjugate_piece(&self->solver, piece % anc_conjugate_pieces(&self->solver));
}

/* Starts from the coefficients, with nothing remembered. */
static void adopt(void *owner)
{
    const automatic *self = owner;
    const anc_blocks *blocks = &self->learner.blocks;
    const size_t count = unknowns(self), references = plant_of(self)->references;
    for (size_t n = 0; n < count; n++)
        self->solver.solution[n] = (float)(blocks->gain * blocks->coefficients[n]);
    memset(self->solver.residual, 0, count * sizeof(float));
    memset(self->solver.direction, 0, count * sizeof(float));
    memset(self->moved, 0, count * sizeof(float));
    cleared(self->solver.rows.spectra, references * references * blocks->bins);
    *self->now = (progress){.makes_columns = true};
    self->now->wanted_effort = effort_with_care(self);
    self->now->judgement.worth =
        anc_kernels->dot(blocks->coefficients, blocks->coefficients, count) > 0;
    blocks->clock->left = 0;
    anc_blocks_load(owner);
}

static void take_paths(void *owner)
{
    anc_blocks_take_paths(owner);
    adopt(owner);
}

static void play(void *owner, size_t piece)
{
    (void)piece;
    const automatic *self = owner;
    const anc_blocks *blocks = &self->learner.blocks;
    const size_t count = unknowns(self);
    const float scale = (float)(anc_judged_share(&self->now->judgement) / blocks->gain);
    float *played = self->solver.product;
    for (size_t n = 0; n < count; n++) {
        self->moved[n] = self->solver.solution[n] - self->moved[n];
        played[n] = scale * self->solver.solution[n];
    }
    anc_judge_step(&self->now->judgement, anc_kernels->dot(self->gradient, self->moved, count),
                   self->now->echo);
    self->now->makes_columns = self->now->wanted_effort != self->now->effort;
    if (!anc_kernels->in_range(played, count)) {
        adopt(owner);
    } else if (!blocks->clock->is_spoiled) {
        memcpy(blocks->coefficients, played, count * sizeof *played);
        anc_blocks_load(owner);
    }
}

static const anc_phase phases[] = {
    {column_pieces, make_columns},
    {anc_each_reference, hear_reference},
    {anc_each_filter, replay_filter},
    {anc_each_mic, replay_mic},
    {anc_just_once, judge},
    {anc_each_mic, project_error},
    {anc_each_filter, find_gradient},
    {row_pieces, update_rows},
    {anc_just_once, begin_solving},
    {solver_pieces, solve},
    {anc_just_once, play},
    {0},
};

/* The FFT holds the correlations at every lag that the filter and the paths reach. */
static anc_status configure(void *owner)
{
    automatic *self = owner;
    const anc_plant *plant = plant_of(self);
    anc_blocks *blocks = &self->learner.blocks;
    self->past = self->learner.base.taps + anc_filters_length(&plant->paths[ANC_PATH_SECONDARY]);
    anc_blocks_configure(self, phases, BLOCK_SECONDS);
    blocks->size = anc_fft_size(2 * self->past + blocks->block);
    return ANC_OK;
}

static void lay_out(void *owner, anc_state *state)
{
    automatic *self = owner;
    anc_conjugate *solver = &self->solver;
    const anc_state_spec *row = &anc_blocks_state[ANC_BLOCKS_MEMORY];
    anc_blocks_layout(owner, state);
    const size_t i = plant_of(self)->references, j = plant_of(self)->speakers;
    const size_t bins = self->learner.blocks.bins;
    *solver = (anc_conjugate){&self->learner.blocks.fft,
                              self->learner.base.taps,
                              {.order = i},
                              {.order = j},
                              {.order = i},
                              {.order = j},
                              .step = NULL};
    if (ANC_TAKE(state, row, self->now, 1))
        solver->step = &self->now->step;
    const struct {
        anc_complex **spectra;
        size_t count;
    } spectra[] = {{&solver->rows.spectra, i * i},
                   {&solver->inverse_rows.spectra, i * i},
                   {&solver->columns.spectra, j * j},
                   {&solver->inverse_columns.spectra, j * j},
                   {&solver->spectra, j},
                   {&solver->mixed, i * j},
                   {&self->whole, i},
                   {&self->earlier, i},
                   {&self->outputs, j},
                   {&self->pulls, j}};
    for (size_t n = 0; n < ANC_COUNT(spectra); n++)
        ANC_TAKE(state, row, *spectra[n].spectra, anc_times(spectra[n].count, bins));
    float **filters[] = {&solver->solution, &solver->residual, &solver->direction,
                         &solver->product,  &self->gradient,   &self->moved};
    for (size_t n = 0; n < ANC_COUNT(filters); n++)
        ANC_TAKE(state, row, *filters[n], unknowns(self));
    ANC_TAKE(state, row, self->powers, i);
    ANC_TAKE(state, row, self->responses, anc_times(i * j, bins));
    ANC_TAKE(state, ANC_WORKSPACE, self->matrix, anc_max(i * i, j * j));
}

static anc_status adapt(void *owner, const anc_outcome *outcome, size_t frames)
{
    anc_blocks_collect(owner, outcome->disturbance, frames, outcome->paused);
    return ANC_OK;
}

const anc_algorithm anc_auto = {
    .signature = {"auto",
                  "The default: online least squares, with nothing to tune",
                  {options_table, anc_filter_options, anc_shell_options}},
    .state = anc_blocks_state,
    .size = sizeof(automatic),
    .filter_seconds = FILTER_SECONDS,
    .needs_output = true,
    .configure = configure,
    .layout = lay_out,
    .start = anc_blocks_start,
    .release = anc_blocks_release,
    .listen = anc_blocks_listen,
    .render = anc_blocks_render,
    .adapt = adapt,
    .take_paths = take_paths,
    .adopt = adopt,
};
