/* A linear filter, a network that corrects it, and the inverse of the loudspeaker's curve.
 *
 * The filter gives the drive that a perfect loudspeaker would need: now, and as far as it can be
 * foreseen at some later times. Each layer takes what lies past the real loudspeaker's ceiling in
 * those channels, filters it and adds it to them. That is an unrolled search for the bounded drive
 * whose loss is heard least, and it needs long filters, since the room is quiet in narrow bands.
 * Below the ceiling, the layers do nothing. */
#include "core/error.h"
#include "core/util.h"
#include "dsp/fir.h"
#include "dsp/samples.h"
#include "neural/model.h"

#define FILTER_SECONDS 0.128
#define LAYER_SECONDS 0.064
#define FILTER_PACE 0.04F
enum { PIECE = 64 }; /* of a stream */

/* Stage 0 is the filter, and the others are the layers. */
typedef struct {
    anc_filters filters;
    size_t offset;
    anc_convolver streamed;
    anc_fir whole;
    float *drives; /* of a clip, after this stage */
} stage;

typedef struct {
    anc_pass pass;
    size_t stage_count;
    stage stages[ANC_MAX_LAYERS + 1];
    float gain, ceiling;
    anc_saturation curve;
    float *drives, *excess; /* a piece of a stream's; a clip's gradients when learning */
    float *slopes;          /* of a clip's inverse curve */
} network;

static const anc_option_spec options_table[] = {
    {ANC_LOOKAHEAD_OPTION(0)},
    {ANC_OPTION(anc_model, taps, INTEGER), .min = 1, .max = ANC_MAX_TAPS,
     .derived = "128 ms, plus the look-ahead", .description = "Length of the linear filter"},
    {ANC_OPTION(anc_model, width, INTEGER), .initial = 4, .min = 1, .max = ANC_MAX_WIDTH,
     .description = "Channels for each loudspeaker: its drive now, and at steps of 2.5 ms ahead"},
    {ANC_OPTION(anc_model, layers, INTEGER), .initial = 4, .min = 1, .max = ANC_MAX_LAYERS,
     .description = "Of the network"},
    {ANC_OPTION(anc_model, layer_taps, INTEGER), .min = 1, .max = ANC_MAX_TAPS, .derived = "64 ms",
     .description = "Length of each layer's filters"},
    {0},
};

static anc_filters shape_of(const anc_model *model, size_t n)
{
    const size_t channels = model->width * model->speakers;
    return (anc_filters){.inputs = n ? channels : model->references,
                         .outputs = n < model->layers ? channels : model->speakers,
                         .taps = n ? model->layer_taps : model->taps};
}

static void declare(anc_model *model)
{
    model->learning_rate = 5e-4;
    if (!model->taps)
        model->taps = anc_min(
            (size_t)lround(FILTER_SECONDS * (double)model->rate) + model->lookahead, ANC_MAX_TAPS);
    if (!model->layer_taps)
        model->layer_taps = (size_t)lround(LAYER_SECONDS * (double)model->rate);
    for (size_t n = 0; n <= model->layers; n++) {
        const anc_filters shape = shape_of(model, n);
        anc_declare(model, ANC_TENSOR_TRAINED, ANC_SHAPE(shape.inputs, shape.outputs, shape.taps),
                    "filters.%zu", n)
            ->pace = n ? 1 : FILTER_PACE;
    }
    const char *const names[] = {"level", "gain", "ceiling", "saturation"};
    for (size_t n = 0; n < ANC_COUNT(names); n++)
        anc_declare(model, ANC_TENSOR_SET, ANC_SHAPE(1), "%s", names[n]);
}

/* Training starts by putting a designed filter in this one's place. */
static void initialise(anc_model *model, anc_random *random)
{
    for (size_t n = 0; n < model->tensors[0].count; n++)
        model->values[n] = (float)(0.1 * anc_random_normal(random) / sqrt((double)model->taps));
    *ANC_VALUES(model, "gain") = 1;
}

static void lay_out(void *owner, anc_state *state)
{
    network *self = owner;
    const anc_pass *pass = &self->pass;
    const anc_model *model = pass->model;
    const bool learns = pass->mode == ANC_PASS_LEARN;
    const double saturation = *ANC_VALUES(model, "saturation");
    self->gain = *ANC_VALUES(model, "gain");
    self->ceiling = *ANC_VALUES(model, "ceiling");
    self->curve = anc_saturation_curve(saturation > 0 ? saturation : INFINITY);
    self->stage_count = self->ceiling > 0 ? model->layers + 1 : 1;
    for (size_t n = 0; n < self->stage_count; n++) {
        stage *each = &self->stages[n];
        each->filters = shape_of(model, n);
        if (!learns && self->stage_count == 1) { /* with no layers, nothing reads the leads */
            each->filters.unused = each->filters.outputs - model->speakers;
            each->filters.outputs = model->speakers;
        }
        const anc_filters shape = each->filters;
        each->offset = anc_offset_of(model, "filters.%zu", n);
        each->whole = (anc_fir){shape.inputs, shape.outputs, shape.taps, .frames = pass->frames};
        if (learns) {
            anc_fir_layout(&each->whole, state, true);
            ANC_TAKE(state, ANC_WORKSPACE, each->drives, anc_times(shape.outputs, pass->frames));
        } else {
            anc_convolver_layout(&each->streamed, &shape, state, pass->memory);
        }
    }
    const size_t channels = anc_max(model->width * model->speakers, model->references);
    const size_t size = anc_times(channels, learns ? pass->frames : PIECE);
    ANC_TAKE(state, ANC_WORKSPACE, self->drives, size);
    ANC_TAKE(state, ANC_WORKSPACE, self->excess, size);
    ANC_TAKE(state, ANC_WORKSPACE, self->slopes,
             learns ? anc_times(model->speakers, pass->frames) : 0);
}

static anc_status start(void *owner)
{
    network *self = owner;
    for (stage *each = self->stages; each < self->stages + self->stage_count; each++) {
        each->filters.values = self->pass.model->values + each->offset;
        ANC_TRY(self->pass.mode == ANC_PASS_LEARN
                    ? anc_fir_start(&each->whole)
                    : anc_convolver_start(&each->streamed, &each->filters));
    }
    return ANC_OK;
}

static void release(void *owner)
{
    network *self = owner;
    for (stage *each = self->stages; each < self->stages + self->stage_count; each++) {
        anc_convolver_release(&each->streamed);
        anc_fft_release(&each->whole.fft);
    }
}

static void find_excess(const network *self, const float *drives, size_t count)
{
    float *restrict excess = self->excess;
    const float ceiling = self->ceiling;
    for (size_t n = 0; n < count; n++)
        excess[n] = drives[n] - anc_clip(drives[n], ceiling);
}

static float output_for(const network *self, float drive)
{
    return anc_unsaturated(&self->curve,
                           self->ceiling > 0 ? anc_clip(drive, self->ceiling) : drive);
}

static void stream(network *self, const float *reference, float *output, size_t frames)
{
    const size_t speakers = self->pass.model->speakers, channels = self->stages->filters.outputs;
    anc_convolver_run(&self->stages->streamed, reference, self->drives, frames);
    for (size_t n = 0; n < frames * channels; n++)
        self->drives[n] *= self->gain;
    for (stage *layer = self->stages + 1; layer < self->stages + self->stage_count; layer++) {
        find_excess(self, self->drives, frames * channels);
        anc_convolver_run_strided(&layer->streamed, self->excess, channels,
                                  &(anc_strided){self->excess, channels, 1}, frames);
        for (size_t n = 0; n < frames * channels; n++)
            self->drives[n] += self->excess[n]; /* the last layer's other channels are not used */
    }
    for (size_t t = 0; t < frames; t++)
        for (size_t j = 0; j < speakers; j++)
            output[t * speakers + j] = output_for(self, self->drives[t * channels + j]);
}

static void run_clip(network *self, const float *reference, float *output, size_t frames)
{
    const anc_model *model = self->pass.model;
    for (size_t i = 0; i < model->references; i++)
        anc_copy_strided(self->excess + i * frames, 1, reference + i, model->references, frames);
    for (size_t n = 0; n < self->stage_count; n++) {
        stage *each = &self->stages[n];
        const size_t outputs = each->filters.outputs, bytes = outputs * frames * sizeof(float);
        each->filters.values = model->values + each->offset;
        for (size_t o = 0; o < outputs; o++)
            anc_fir_load(&each->whole, o, &each->filters, o, n ? 1 : self->gain);
        if (n > 0) {
            find_excess(self, each[-1].drives, each->filters.inputs * frames);
            memcpy(each->drives, each[-1].drives, bytes);
        } else {
            memset(each->drives, 0, bytes);
        }
        anc_fir_hear(&each->whole, self->excess);
        anc_fir_sound(&each->whole, each->drives);
    }
    const float *drives = self->stages[self->stage_count - 1].drives;
    for (size_t j = 0; j < model->speakers; j++) {
        for (size_t t = 0, n = j * frames; t < frames; t++, n++) {
            const float played = output[t * model->speakers + j] = output_for(self, drives[n]);
            const bool is_clipped = self->ceiling > 0 && fabsf(drives[n]) > self->ceiling;
            self->slopes[n] = is_clipped ? 0 : 1 / anc_saturation_slope(&self->curve, played);
        }
    }
}

static void forward(void *owner, const float *reference, float *output, size_t frames)
{
    network *self = owner;
    const anc_model *model = self->pass.model;
    if (self->pass.mode == ANC_PASS_LEARN) {
        run_clip(self, reference, output, frames);
        return;
    }
    for (size_t at = 0; at < frames; at += PIECE)
        stream(self, reference + at * model->references, output + at * model->speakers,
               anc_min(frames - at, PIECE));
}

static void backward(void *owner, const float *output_gradient)
{
    const network *self = owner;
    const size_t frames = self->pass.frames, speakers = self->pass.model->speakers;
    const size_t count = self->stages->filters.outputs * frames;
    float *restrict gradient = memset(self->drives, 0, count * sizeof *gradient);
    for (size_t j = 0; j < speakers; j++)
        for (size_t t = 0; t < frames; t++)
            gradient[j * frames + t] =
                output_gradient[t * speakers + j] * self->slopes[j * frames + t];
    for (const stage *layer = self->stages + self->stage_count - 1; layer > self->stages; layer--) {
        const float *drives = layer[-1].drives, ceiling = self->ceiling;
        float *pulls = memset(self->excess, 0, count * sizeof *pulls);
        anc_fir_backward(&layer->whole, gradient, pulls, self->pass.gradient + layer->offset, 1);
        for (size_t n = 0; n < count; n++)
            gradient[n] += pulls[n] * (float)(fabsf(drives[n]) > ceiling);
    }
    anc_fir_backward(&self->stages->whole, gradient, NULL, self->pass.gradient, self->gain);
}

const anc_architecture anc_hybrid = {
    .signature = {"hybrid",
                  "A designed filter, a causal network that corrects it, and the inverse of the "
                  "loudspeaker's curve",
                  {anc_model_options, options_table}},
    .size = sizeof(network),
    .hop = PIECE,
    .group = 1,
    .starts_from_design = true,
    .declare = declare,
    .initialise = initialise,
    .layout = lay_out,
    .start = start,
    .release = release,
    .forward = forward,
    .backward = backward,
};
