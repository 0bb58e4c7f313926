/* Normalised multichannel filtered-x LMS (Elliott, Stothers and Nelson 1987):
 *
 *     w[i][j] = (1 - leak) w[i][j] - step / energy * sum over k of error[k] f[i][j][k]
 *
 * with f as in lms.h, and the energy as in normaliser.h. */
#include "control/algorithm.h"
#include "control/normaliser.h"
#include "core/error.h"

#include <math.h>

typedef struct {
    anc_instance base;
    double step, leak;
    anc_lms lms;
    anc_normaliser normaliser;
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

/* Each mode bears a step of 1.5 / delay. Everyday noise spreads over a mode for every 4 ms of
 * filter, up to a few. Past 1 / 16, a step adds more noise than speed. */
static double default_step(const anc_instance *base, double delay)
{
    const double modes = fmin(fmax((double)base->taps / base->plant->rate / 0.004, 1), 8);
    return 1 / (16 + 0.75 * delay / modes);
}

static anc_status configure(void *self)
{
    fxlms *filter = self;
    anc_instance *base = self;
    ANC_TRY(anc_normaliser_configure(&filter->normaliser, base->plant, base->taps));
    if (isnan(filter->step))
        filter->step = default_step(base, filter->normaliser.delay);
    base->span = ANC_GRID;
    base->block = 1;
    return ANC_OK;
}

static void layout(void *self, anc_state *state)
{
    fxlms *filter = self;
    anc_lms_layout(&filter->lms, filter->base.plant, filter->base.taps, state);
    anc_normaliser_layout(&filter->normaliser, filter->base.plant, filter->base.taps, state,
                          &anc_lms_state[ANC_LMS_DELAY_LINES]);
}

static anc_status start(void *self)
{
    fxlms *filter = self;
    ANC_TRY(anc_lms_start(&filter->lms));
    return anc_normaliser_start(&filter->normaliser);
}

static void release(void *self)
{
    fxlms *filter = self;
    anc_lms_release(&filter->lms);
    anc_normaliser_release(&filter->normaliser);
}

static void listen(void *self, const float *reference, size_t frames)
{
    fxlms *filter = self;
    anc_lms_listen(&filter->lms, reference, frames);
    anc_normaliser_run(&filter->normaliser, &filter->lms, frames, filter->step, filter->base.guard);
}

static anc_status render(void *self, const float *reference, float *output, size_t frames)
{
    (void)reference;
    anc_lms_render(&((fxlms *)self)->lms, output, frames);
    return ANC_OK;
}

static anc_lms_update update_for(const fxlms *filter, bool paused)
{
    return (anc_lms_update){filter->normaliser.levels->inverses, paused ? 0 : -(float)filter->step,
                            paused ? 0 : filter->leak};
}

static void foresee(void *self, const anc_loop *loop, size_t frames)
{
    const anc_lms_update update = update_for(self, false);
    anc_lms_foresee(&((fxlms *)self)->lms, &update, loop, frames);
}

static anc_status adapt(void *self, const anc_outcome *outcome, size_t frames)
{
    const anc_lms_update update = update_for(self, outcome->paused);
    anc_lms_adapt(&((fxlms *)self)->lms, &update, outcome->error, frames);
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
    .foresee = foresee,
    .render = render,
    .adapt = adapt,
    .publish = publish,
    .adopt = adopt,
};
