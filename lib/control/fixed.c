/* A filter that never changes by itself. */
#include "control/algorithm.h"

typedef struct {
    anc_instance base;
    anc_filters filters;
    anc_convolver convolver;
} fixed;

enum { COEFFICIENTS, DELAY_LINES, SPAN = 256 };

static const anc_state_spec state_table[] = {
    [COEFFICIENTS] = {"coefficients", true, "The filter, (I, J, taps)"},
    [DELAY_LINES] = {"delay_lines", false, "The recent reference"},
    {0},
};

static anc_status configure(void *self)
{
    anc_instance *base = self;
    base->span = base->block = SPAN;
    return ANC_OK;
}

static void lay_out(void *self, anc_state *state)
{
    fixed *filter = self;
    const size_t shape[] = {filter->base.plant->references, filter->base.plant->speakers,
                            filter->base.taps};
    filter->filters = (anc_filters){anc_state_learned(state, &state_table[COEFFICIENTS], 3, shape),
                                    shape[0], shape[1], .taps = shape[2]};
    anc_convolver_layout(&filter->convolver, &filter->filters, state, &state_table[DELAY_LINES]);
}

static anc_status start(void *self)
{
    fixed *filter = self;
    return anc_convolver_start(&filter->convolver, NULL);
}

static void release(void *self)
{
    anc_convolver_release(&((fixed *)self)->convolver);
}

static anc_status render(void *self, const float *reference, float *output, size_t frames)
{
    anc_convolver_run(&((fixed *)self)->convolver, reference, output, frames);
    return ANC_OK;
}

static void adopt(void *self)
{
    fixed *filter = self;
    anc_convolver_load(&filter->convolver, &filter->filters);
}

const anc_algorithm anc_fixed = {
    .signature = {"fixed",
                  "A fixed FIR filter, such as design gives",
                  {anc_filter_options, anc_shell_options}},
    .state = state_table,
    .size = sizeof(fixed),
    .configure = configure,
    .layout = lay_out,
    .start = start,
    .release = release,
    .render = render,
    .adopt = adopt,
};
