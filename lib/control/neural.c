/* A trained model, streamed. */
#include "control/algorithm.h"
#include "core/error.h"
#include "neural/model.h"

typedef struct {
    anc_instance base;
    const anc_entry *model;
    bool narrow;
    anc_model *own;
    anc_pass *pass;
} neural;

enum { SPAN = 256 };

static const anc_option_spec options_table[] = {
    {ANC_OPTION(neural, model, HANDLE), .kind = "model",
     .description = "It keeps the weights that this has now, and takes its look-ahead"},
    {ANC_OPTION(neural, narrow, FLAG), .initial = 1,
     .description = "Hold a CRN's LSTM weights in 16 bits, which halves what each frame reads"},
    {0},
};

static const anc_state_spec state_table[] = {
    {"network", false, "The recent reference, and what the network remembers of it"},
    {0},
};

static anc_status configure(void *owner)
{
    neural *self = owner;
    const anc_plant *plant = self->base.plant;
    if (!self->model || self->model->count != 1)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "a neural controller needs one model, as its option model");
    const anc_model *model = *(anc_model **)self->model->data;
    self->model = NULL;
    ANC_TRY(anc_model_match(model, "the plant", plant->references, plant->speakers, plant->rate));
    if (self->base.lookahead && self->base.lookahead != model->lookahead)
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "the model was made for a look-ahead of %zu frames, not %zu; leave "
                        "lookahead out",
                        model->lookahead, self->base.lookahead);
    self->base.lookahead = model->lookahead;
    self->base.span = self->base.block = SPAN;
    ANC_TRY(anc_model_copy(&self->own, model));
    self->pass =
        anc_pass_create(&(anc_pass){self->own, ANC_PASS_STREAM, 1, model->architecture->hop,
                                    state_table, .is_narrow = self->narrow});
    return self->pass ? ANC_OK : ANC_ERR_MEMORY;
}

static void lay_out(void *owner, anc_state *state)
{
    const neural *self = owner;
    self->own->architecture->layout(self->pass, state);
}

static anc_status start(void *owner)
{
    const neural *self = owner;
    return self->own->architecture->start(self->pass);
}

static void release(void *owner)
{
    const neural *self = owner;
    anc_pass_destroy(self->pass);
    anc_model_destroy(self->own);
}

static anc_status render(void *owner, const float *reference, float *output, size_t frames)
{
    const neural *self = owner;
    self->own->architecture->forward(self->pass, reference, output, frames);
    return ANC_OK;
}

static const void *held(const void *owner)
{
    return ((const neural *)owner)->own;
}

const anc_algorithm anc_neural = {
    .signature = {"neural", "A trained network", {options_table, anc_shell_options}},
    .state = state_table,
    .size = sizeof(neural),
    .held_class = &anc_model_class,
    .held = held,
    .configure = configure,
    .layout = lay_out,
    .start = start,
    .release = release,
    .render = render,
};
