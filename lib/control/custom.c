/* A user's own algorithm, as callbacks. */
#include "control/controller.h"
#include "core/error.h"
#include "core/limit.h"

typedef struct {
    anc_instance base;
    size_t block;
    anc_render_fn render;
    anc_adapt_fn adapt;
    void *user;
} custom;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(custom, block, INTEGER), .unit = "frames", .initial = 1, .min = 1,
     .max = ANC_MAX_TAPS, .description = "How much it can render before it needs the error"},
    {0},
};

static anc_status configure(void *self)
{
    custom *user = self;
    user->base.span = user->base.block = user->block;
    return ANC_OK;
}

static anc_status call_render(void *self, const float *reference, float *output, size_t frames)
{
    const custom *user = self;
    if (!user->render)
        return anc_set_error(ANC_ERR_ARGUMENT, "a custom controller needs your algorithm; give it "
                                               "with anc_ctx_set_callbacks()");
    return user->render(user->user, reference, output, frames);
}

static anc_status call_adapt(void *self, const anc_outcome *outcome, size_t frames)
{
    const custom *user = self;
    if (!user->adapt)
        return ANC_OK;
    return user->adapt(user->user, outcome->error, outcome->output, outcome->disturbance, frames,
                       outcome->paused);
}

anc_status anc_ctx_set_callbacks(anc_ctx *controller, anc_render_fn render, anc_adapt_fn adapt,
                                 void *user)
{
    ANC_REQUIRE(controller);
    ANC_REQUIRE(render);
    if (controller->algorithm != &anc_custom)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "a %s controller takes no callbacks; create a custom one",
                        controller->algorithm->signature.name);
    custom *own = (custom *)controller->instance;
    own->render = render;
    own->adapt = adapt;
    own->user = user;
    return ANC_OK;
}

const anc_algorithm anc_custom = {
    .signature = {"custom",
                  "Your own algorithm, in the same shell",
                  {options_table, anc_shell_options}},
    .size = sizeof(custom),
    .needs_output = true,
    .configure = configure,
    .render = call_render,
    .adapt = call_adapt,
};
