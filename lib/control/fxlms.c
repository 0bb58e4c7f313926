/* Normalised multichannel filtered-x LMS (Elliott, Stothers and Nelson 1987):
 *
 *     w[i][j] = (1 - leak) w[i][j] - step / energy * sum over k of error[k] f[i][j][k]
 *
 * with f as in lms.h, and `energy` the sum of all the |f|^2. */
#include "control/algorithm.h"
#include "control/lms.h"
#include "control/loop_gain.h"
#include "core/error.h"
#include "core/util.h"

#include <math.h>

/* The energy never counts as less than a share of its recent peak. Being relative, that holds at
 * any level. The plain floor only keeps rounding from being amplified; the guarded one also keeps
 * a pause in the noise from undoing what was learned. */
#define PLAIN_FLOOR 1e-6
#define GUARDED_FLOOR 1e-2
#define PEAK_SECONDS 2.0
#define LEAST_ENERGY 1e-36

#define MOST_LOOP_GAIN 1.0 /* see loop_gain.h */

typedef struct {
    double peak, loop_gain;
    size_t frames; /* since the loop gain's update */
} level_tracker;

typedef struct {
    anc_instance base;
    double step, leak;
    anc_lms lms;
    anc_loop_gain loop;
    double peak_decay; /* per grid block */
    level_tracker *levels;
} fxlms;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(fxlms, step, REAL), .initial = NAN, .max = 2, .live = true,
     .derived = "from the secondary paths' delay", .search_min = 1e-4, .search_max = 1,
     .search_log = true, .description = "Normalised step size; 0 holds the filter"},
    {ANC_OPTION(fxlms, leak, REAL), .max = 0.1, .live = true, .search_min = 1e-8,
     .search_max = 1e-3, .search_log = true,
     .description = "The share of the filter that is forgotten at each frame"},
    {0},
};

/* Each mode bears a step of about 1 / delay. Everyday noise spreads over a mode for every 4 ms of
 * filter, up to a few. Half of that limit converges well, and a step past 0.2 only adds noise. */
static double default_step(const anc_instance *base, double delay)
{
    const double modes = fmin(fmax((double)base->taps / base->plant->rate / 0.004, 1), 8);
    return 1 / (1 / 0.2 + delay / (0.5 * modes));
}

static anc_status configure(void *self)
{
    fxlms *filter = self;
    anc_instance *base = self;
    double delay;
    ANC_TRY(anc_mean_delay(&base->plant->paths[ANC_PATH_SECONDARY], &delay));
    if (isnan(filter->step))
        filter->step = default_step(base, delay);
    filter->peak_decay =
        exp(-ANC_GRID / fmax(PEAK_SECONDS * base->plant->rate, 4 * (double)base->taps));
    base->span = ANC_GRID;
    base->block = 1;
    return ANC_OK;
}

static void layout(void *self, anc_state *state)
{
    fxlms *filter = self;
    const anc_plant *plant = filter->base.plant;
    const anc_state_spec *lines = &anc_lms_state[ANC_LMS_DELAY_LINES];
    anc_lms_layout(&filter->lms, plant, filter->base.taps, state);
    anc_loop_gain_layout(&filter->loop, &plant->paths[ANC_PATH_SECONDARY], filter->base.taps, state,
                         lines);
    ANC_TAKE(state, lines, filter->levels, 1);
}

static anc_status start(void *self)
{
    fxlms *filter = self;
    ANC_TRY(anc_lms_start(&filter->lms));
    return anc_loop_gain_start(&filter->loop);
}

static void release(void *self)
{
    fxlms *filter = self;
    anc_lms_release(&filter->lms);
    anc_loop_gain_release(&filter->loop);
}

static void begin_block(fxlms *filter)
{
    const anc_lms_block *block = &filter->lms.block;
    level_tracker *levels = filter->levels;
    levels->peak *= filter->peak_decay;
    if (levels->frames == 0 && filter->base.guard)
        levels->loop_gain =
            anc_loop_gain_update(&filter->loop, block->reference, block->references, block->stride);
    levels->frames = (levels->frames + ANC_GRID) % ANC_LOOP_GAIN_PERIOD;
}

static void listen(void *self, const float *reference, size_t frames)
{
    fxlms *filter = self;
    if (filter->lms.clock->heard == 0)
        begin_block(filter);
    anc_lms_listen(&filter->lms, reference, frames);
}

static anc_status render(void *self, const float *reference, float *output, size_t frames)
{
    (void)reference;
    anc_lms_render(&((fxlms *)self)->lms, output, frames);
    return ANC_OK;
}

static anc_status adapt(void *self, const anc_outcome *outcome, size_t frames)
{
    fxlms *filter = self;
    const double *energies = filter->lms.energies + filter->lms.clock->adapted;
    const bool guard = filter->base.guard;
    const double floor = guard ? GUARDED_FLOOR : PLAIN_FLOOR;
    const double stable = guard ? filter->step * filter->levels->loop_gain / MOST_LOOP_GAIN : 0;
    const float step = outcome->paused ? 0 : (float)filter->step;
    double peak = filter->levels->peak;
    float rates[ANC_GRID];
    for (size_t t = 0; t < frames; t++) {
        peak = anc_larger(peak, energies[t]);
        const double energy = anc_larger(energies[t], anc_larger(floor * peak, stable));
        rates[t] = energy > LEAST_ENERGY ? -step / (float)energy : 0;
    }
    filter->levels->peak = peak;
    anc_lms_adapt(&filter->lms, outcome->error, rates, outcome->paused ? 1 : 1 - filter->leak,
                  frames);
    return ANC_OK;
}

static void publish(void *self)
{
    anc_lms_publish(&((fxlms *)self)->lms);
}

static void adopt(void *self)
{
    anc_lms_adopt(&((fxlms *)self)->lms);
}

const anc_algorithm anc_fxlms = {
    .signature = {"fxlms",
                  "Normalised filtered-x LMS, adapting at every frame",
                  {options_table, anc_filter_options, anc_shell_options}},
    .state = anc_lms_state,
    .size = sizeof(fxlms),
    .configure = configure,
    .layout = layout,
    .start = start,
    .release = release,
    .listen = listen,
    .render = render,
    .adapt = adapt,
    .publish = publish,
    .adopt = adopt,
};
