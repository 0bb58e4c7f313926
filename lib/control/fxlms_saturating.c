/* THF-FxLMS (Ghasemi, Kamil and Marhaban 2016). The loudspeaker is taken as a tanh with its curve's
 * slope at zero and its ceiling. Each filtered reference is multiplied by that model's slope, at
 * the output that has just reached the microphone by the path's strongest tap. */
#include "control/fxlms.h"

#include <math.h>

typedef struct {
    anc_fxlms_core core;
    double saturation;
    anc_saturation curve;

    size_t length;    /* of the paths */
    size_t *arrivals; /* [J][K] */
    float *slopes;    /* [length][J], a ring */
    size_t *newest;
    float *factors; /* [J][K] */
} saturating;

static const anc_option_spec options_table[] = {
    ANC_FXLMS_OPTIONS(ANC_DELAYED_STEP),
    {ANC_OPTION(saturating, saturation, REAL), .initial = NAN, .min = ANC_LEAST_SATURATION,
     .max = INFINITY, .derived = "the plant's",
     .description = "The loudspeaker's eta squared; infinity is plain FxLMS"},
    {0},
};

static anc_status configure(void *owner)
{
    saturating *self = owner;
    const anc_plant *plant = self->core.base.plant;
    self->core.lms.is_direct = true;
    self->length = anc_filters_length(&plant->paths[ANC_PATH_SECONDARY]);
    if (isnan(self->saturation))
        self->saturation = plant->drive.saturation;
    return anc_fxlms_configure(owner);
}

static void lay_out(void *owner, anc_state *state)
{
    saturating *self = owner;
    const anc_plant *plant = self->core.base.plant;
    anc_fxlms_layout(owner, state);
    ANC_TAKE(state, &anc_lms_state[ANC_LMS_DELAY_LINES], self->slopes,
             self->length * plant->speakers);
    ANC_TAKE(state, &anc_lms_state[ANC_LMS_DELAY_LINES], self->newest, 1);
    ANC_TAKE(state, ANC_WORKSPACE, self->arrivals, plant->speakers * plant->mics);
    ANC_TAKE(state, ANC_WORKSPACE, self->factors, plant->speakers * plant->mics);
}

static void find_arrivals(void *owner)
{
    saturating *self = owner;
    const anc_filters *paths = &self->core.base.plant->paths[ANC_PATH_SECONDARY];
    for (size_t p = 0; p < paths->inputs * paths->outputs; p++) {
        const float *path = paths->values + p * paths->taps;
        size_t strongest = 0;
        for (size_t n = 1; n < paths->taps; n++)
            strongest = fabsf(path[n]) > fabsf(path[strongest]) ? n : strongest;
        self->arrivals[p] = paths->delay + strongest;
    }
    self->curve = anc_saturation_curve(self->saturation);
}

static anc_status start(void *owner)
{
    find_arrivals(owner);
    return anc_fxlms_start(owner);
}

static void take_paths(void *owner)
{
    find_arrivals(owner);
    anc_fxlms_take_paths(owner);
}

static anc_status adapt(void *owner, const anc_outcome *outcome, size_t frames)
{
    (void)frames; /* the block is one */
    saturating *self = owner;
    const size_t speakers = self->core.base.plant->speakers, mics = self->core.base.plant->mics;
    const size_t now = *self->newest = *self->newest + 1 < self->length ? *self->newest + 1 : 0;
    for (size_t j = 0; j < speakers; j++) {
        const float level =
            self->curve.outer != 0 ? tanhf(outcome->output[j] / self->curve.outer) : 0;
        self->slopes[now * speakers + j] = 1 - level * level;
        for (size_t p = j * mics; p < (j + 1) * mics; p++) {
            const size_t then =
                now - self->arrivals[p] + (now < self->arrivals[p] ? self->length : 0);
            self->factors[p] = self->slopes[then * speakers + j];
        }
    }
    const anc_lms_update update = anc_fxlms_update(owner, outcome);
    anc_lms_adapt_directly(&self->core.lms, &update, outcome->error, self->factors);
    return ANC_OK;
}

const anc_algorithm anc_thf_fxlms = {
    .signature = {"thf_fxlms",
                  "FxLMS through a tanh model of a loudspeaker that saturates",
                  {options_table, anc_filter_options, anc_shell_options}},
    .size = sizeof(saturating),
    .needs_output = true,
    .winds_up = true,
    .configure = configure,
    .layout = lay_out,
    .start = start,
    .take_paths = take_paths,
    .adapt = adapt,
    ANC_FXLMS_ALGORITHM,
};
