/* Partitioned frequency-domain FxLMS. The filter plays in the time domain, with no delay; only its
 * gradient comes by FFT, for one block of taps at a time. The filters take turns to be updated,
 * each with the gradient that has gathered since its last.
 *
 * Each bin's step is divided by the filtered reference's power around it, but by no less than a
 * share of the mean. That converges to the best filter for an error weighted by the inverse of the
 * divisor, so the share trades speed against depth. */
#include "control/blocks.h"
#include "core/error.h"
#include "core/util.h"
#include "dsp/analysis.h"
#include "dsp/samples.h"

#define BLOCK_SECONDS 0.064
#define FILTER_SECONDS 0.128
#define POWER_SECONDS 0.5
#define PEAK_SECONDS 2.0
#define PEAK_SHARE 1e-2
#define LEAST_POWER 1e-30F
enum { REACH = 2 }; /* in bins, of the divisor */
enum { LONGEST_TURN = 2 };

typedef struct {
    size_t blocks;              /* that have been worked on */
    double peak;                /* of the mean power */
    bool is_held, is_shrinking; /* now, and at any time since the steps were last found */
} progress;

typedef struct {
    anc_block_learner learner;
    double step, leak, floor;

    size_t partitions, turn; /* the second is the blocks between two updates of a filter */
    progress *now;
    anc_complex *references; /* [partition][I][bin], a ring */
    anc_complex *pulls;      /* [J][bin] */
    anc_complex *gradients;  /* [I][J][partition][bin] */
    double *kept;            /* [I][J]: what is to be left of each filter at its update */
    float *pending;          /* [taps]: the filter that is being updated */
    float *path_powers, *powers, *smooth, *steps; /* [bin] */
} partitioned;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(partitioned, step, REAL), .initial = 0.8, .max = 4, .live = true,
     .search_min = 0.03, .search_max = 2, .search_log = true,
     .description = "Normalised step size of each update; 0 holds the filter"},
    {ANC_LEAK_OPTION(partitioned)},
    {ANC_OPTION(partitioned, floor, REAL), .initial = 0.2, .min = 1e-4, .max = 1e6, .live = true,
     .search_min = 0.01, .search_max = 10, .search_log = true,
     .description =
         "Added to each bin's power, as a part of the mean; less learns weak bands sooner"},
    {0},
};

static size_t speakers_of(const partitioned *self)
{
    return self->learner.base.plant->speakers;
}

static anc_complex *reference_of(const partitioned *self, size_t i, size_t age)
{
    const size_t slot = (self->now->blocks + self->partitions - age) % self->partitions;
    return self->references + (slot * anc_each_reference(self) + i) * self->learner.blocks.bins;
}

static void hear_reference(void *owner, size_t i)
{
    const partitioned *self = owner;
    const anc_blocks *blocks = &self->learner.blocks;
    if (i == 0) {
        self->now->blocks++;
        memset(self->powers, 0, blocks->bins * sizeof(float));
    }
    anc_blocks_reference(blocks, i, blocks->size, 0);
    anc_fft_forward(&blocks->fft);
    memcpy(reference_of(self, i, 0), blocks->fft.spectrum, blocks->bins * sizeof(anc_complex));
    anc_analysis_kernels->powers(self->steps, blocks->fft.spectrum, blocks->bins);
    for (size_t bin = 0; bin < blocks->bins; bin++)
        self->powers[bin] += self->steps[bin] * self->path_powers[bin];
}

/* A rise counts at once. A tone is in every partition, so its power counts for all the taps. */
static void find_steps(void *owner, size_t piece)
{
    (void)piece;
    const partitioned *self = owner;
    const anc_instance *base = owner;
    const anc_blocks *blocks = &self->learner.blocks;
    const size_t bins = blocks->bins;
    const double seconds = (double)blocks->block / base->plant->rate;
    const float kept = (float)exp(-fmin(seconds / POWER_SECONDS, 0.5 / (double)self->partitions));
    float *smooth = self->smooth + REACH;
    for (size_t bin = 0; bin < bins; bin++)
        smooth[bin] = anc_fmaxf(self->powers[bin], kept * smooth[bin]);
    const double mean = anc_analysis_kernels->sum(smooth, bins) / (double)bins;
    self->now->peak = anc_fmax(mean, self->now->peak * exp(-seconds / PEAK_SECONDS));
    const float floor =
        (float)(self->floor * anc_fmax(mean, PEAK_SHARE * self->now->peak)) + LEAST_POWER;
    const double frames = (double)(self->turn * blocks->block) + 2 * blocks->delay;
    const double overlap = anc_fmax((double)base->taps / (double)blocks->size, 1);
    const double wanted = self->now->is_shrinking ? 0 : anc_with_care(base, self->step);
    const float step = (float)(wanted / (frames * overlap * blocks->gain));
    self->now->is_shrinking = false;
    for (size_t bin = 0; bin < bins; bin++) {
        float most = 0;
        for (size_t n = 0; n <= (size_t)2 * REACH; n++)
            most = anc_fmaxf(self->smooth[bin + n], most);
        self->steps[bin] = -step / (most + floor);
    }
}

static void project_error(void *owner, size_t k)
{
    const partitioned *self = owner;
    const size_t bins = self->learner.blocks.bins;
    anc_blocks_project(&self->learner, k, self->pulls);
    for (size_t j = 0; k + 1 == anc_each_mic(self) && j < speakers_of(self); j++)
        anc_analysis_kernels->weigh(self->pulls + j * bins, self->pulls + j * bins, self->steps,
                                    bins);
}

static void update(const partitioned *self, size_t filter, size_t partition, anc_complex *gradient)
{
    const anc_blocks *blocks = &self->learner.blocks;
    const size_t taps = self->learner.base.taps, first = partition * blocks->block;
    const size_t count = anc_min(blocks->block, taps - first);
    const float lost = (float)(1 - self->kept[filter]);
    float *weights = blocks->coefficients + filter * taps + first, *next = blocks->fft.signal;
    memcpy(blocks->fft.spectrum, gradient, blocks->bins * sizeof *gradient);
    anc_fft_inverse(&blocks->fft);
    for (size_t n = 0; n < count; n++)
        next[n] += weights[n] - lost * weights[n];
    anc_copy_clean(self->pending + first, next, count);
}

static size_t partition_pieces(const void *owner)
{
    return anc_each_filter(owner) * ((const partitioned *)owner)->partitions;
}

/* A filter's new taps are played all at once, after its last partition. */
static void gather(void *owner, size_t piece)
{
    partitioned *self = owner;
    anc_blocks *blocks = &self->learner.blocks;
    const size_t filter = piece / self->partitions, partition = piece % self->partitions;
    const size_t i = filter / speakers_of(self), j = filter % speakers_of(self),
                 bins = blocks->bins;
    anc_complex *gradient = self->gradients + piece * bins;
    anc_kernels->multiply_add(gradient, reference_of(self, i, partition), self->pulls + j * bins,
                              bins, true);
    if ((filter + self->now->blocks) % self->turn != 0)
        return;
    update(self, filter, partition, gradient);
    memset(gradient, 0, bins * sizeof *gradient);
    if (partition + 1 < self->partitions || self->now->is_held)
        return;
    const size_t taps = self->learner.base.taps;
    memcpy(blocks->coefficients + filter * taps, self->pending, taps * sizeof(float));
    self->kept[filter] = 1;
    anc_convolver_change(&blocks->convolver, &blocks->filters, i, j);
}

static const anc_phase phases[] = {
    {anc_each_reference, hear_reference},
    {anc_just_once, find_steps},
    {anc_each_mic, project_error},
    {partition_pieces, gather},
    {0},
};

static anc_status configure(void *owner)
{
    partitioned *self = owner;
    const anc_instance *base = owner;
    anc_blocks *blocks = &self->learner.blocks;
    const size_t path = anc_filters_length(&base->plant->paths[ANC_PATH_SECONDARY]);
    anc_blocks_configure(self, phases, BLOCK_SECONDS);
    blocks->size = anc_fft_size(blocks->block + anc_min(blocks->block, base->taps) + path);
    self->partitions = anc_divide_up(base->taps, blocks->block);
    self->turn = anc_min(self->partitions, LONGEST_TURN);
    return ANC_OK;
}

static void lay_out(void *owner, anc_state *state)
{
    partitioned *self = owner;
    const anc_state_spec *row = &anc_blocks_state[ANC_BLOCKS_MEMORY];
    anc_blocks_layout(owner, state);
    const size_t bins = self->learner.blocks.bins;
    ANC_TAKE(state, row, self->now, 1);
    ANC_TAKE(state, row, self->references,
             anc_times(self->partitions * anc_each_reference(self), bins));
    ANC_TAKE(state, row, self->pulls, speakers_of(self) * bins);
    ANC_TAKE(state, row, self->gradients, anc_times(partition_pieces(self), bins));
    ANC_TAKE(state, row, self->kept, anc_each_filter(self));
    ANC_TAKE(state, row, self->pending, self->learner.base.taps);
    ANC_TAKE(state, row, self->powers, bins);
    ANC_TAKE(state, row, self->smooth, bins + (size_t)2 * REACH);
    ANC_TAKE(state, row, self->steps, bins);
    ANC_TAKE(state, ANC_WORKSPACE, self->path_powers, bins);
}

static void weigh_paths(const void *owner)
{
    const partitioned *self = owner;
    const anc_blocks *blocks = &self->learner.blocks;
    memset(self->path_powers, 0, blocks->bins * sizeof(float));
    for (size_t path = 0; path < speakers_of(self) * anc_each_mic(self); path++) {
        anc_analysis_kernels->powers(blocks->fft.signal, blocks->paths + path * blocks->bins,
                                     blocks->bins);
        for (size_t bin = 0; bin < blocks->bins; bin++)
            self->path_powers[bin] += blocks->fft.signal[bin];
    }
}

static anc_status start(void *owner)
{
    ANC_TRY(anc_blocks_start(owner));
    weigh_paths(owner);
    return ANC_OK;
}

static void take_paths(void *owner)
{
    anc_blocks_take_paths(owner);
    weigh_paths(owner);
}

/* While the output is overloaded, the work goes on with no error to learn from, so that the filter
 * can shrink. */
static anc_status adapt(void *owner, const anc_outcome *outcome, size_t frames)
{
    const partitioned *self = owner;
    const bool shrinks = outcome->shrinkage > 0;
    self->now->is_held = outcome->paused && !shrinks;
    self->now->is_shrinking |= shrinks;
    if ((self->learner.blocks.clock->collected + frames) % ANC_GRID == 0) {
        const double leak =
            outcome->paused ? anc_paused_leak(outcome, self->step, self->leak) : self->leak;
        const double kept = leak > 0 ? pow(1 - leak, ANC_GRID) : 1;
        for (size_t filter = 0; kept < 1 && filter < anc_each_filter(self); filter++)
            self->kept[filter] *= kept;
    }
    anc_blocks_collect(owner, outcome->error, frames, self->now->is_held);
    return ANC_OK;
}

static void adopt(void *owner)
{
    const partitioned *self = owner;
    const anc_blocks *blocks = &self->learner.blocks;
    memset(self->gradients, 0, partition_pieces(self) * blocks->bins * sizeof(anc_complex));
    for (size_t filter = 0; filter < anc_each_filter(self); filter++)
        self->kept[filter] = 1;
    blocks->clock->left = 0;
    anc_blocks_load(owner);
}

const anc_algorithm anc_frequency_fxlms = {
    .signature =
        {"frequency_fxlms",
         "Partitioned frequency-domain FxLMS with no delay, for long filters and many channels",
         {options_table, anc_filter_options, anc_shell_options}},
    .state = anc_blocks_state,
    .size = sizeof(partitioned),
    .filter_seconds = FILTER_SECONDS,
    .needs_output = true, /* only so that a block is played before it is worked on */
    .winds_up = true,
    .configure = configure,
    .layout = lay_out,
    .start = start,
    .release = anc_blocks_release,
    .listen = anc_blocks_listen,
    .render = anc_blocks_render,
    .adapt = adapt,
    .take_paths = take_paths,
    .adopt = adopt,
};
