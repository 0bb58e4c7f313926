/* PMl-FxLMS: each update takes the error of greatest size among a microphone's last l. This is a
 * reconstruction of Shi, Jiang, Xie and Li's algorithm (2019), made without their paper. */
#include "control/fxlms.h"

#include <math.h>

enum { LONGEST_MEMORY = 1024 };

typedef struct {
    anc_fxlms_core core;
    size_t memory;
    bool keep_sign;

    float *recent; /* [K][memory], a ring */
    size_t *newest;
    float *chosen; /* [ANC_GRID][K] */
} masking;

static const anc_option_spec options_table[] = {
    ANC_FXLMS_OPTIONS(ANC_DELAYED_STEP),
    {ANC_OPTION(masking, memory, INTEGER), .unit = "frames", .initial = 2, .min = 1,
     .max = LONGEST_MEMORY, .search_min = 1, .search_max = 8,
     .description = "The l among which the greatest error is taken; 1 is plain FxLMS"},
    {ANC_OPTION(masking, keep_sign, FLAG), .live = true,
     .description = "Give that error the sign of the current one"},
    {0},
};

static void lay_out(void *owner, anc_state *state)
{
    masking *self = owner;
    const size_t mics = self->core.base.plant->mics;
    anc_fxlms_layout(owner, state);
    ANC_TAKE(state, &anc_lms_state[ANC_LMS_DELAY_LINES], self->recent, mics * self->memory);
    ANC_TAKE(state, &anc_lms_state[ANC_LMS_DELAY_LINES], self->newest, 1);
    ANC_TAKE(state, ANC_WORKSPACE, self->chosen, ANC_GRID * mics);
}

static float choose(const masking *self, float *recent, float error)
{
    float greatest = recent[*self->newest] = error;
    for (size_t n = 0; n < self->memory; n++)
        greatest = fabsf(recent[n]) > fabsf(greatest) ? recent[n] : greatest;
    return self->keep_sign ? (error == 0 ? 0 : copysignf(greatest, error)) : greatest;
}

static anc_status adapt(void *owner, const anc_outcome *outcome, size_t frames)
{
    masking *self = owner;
    const size_t mics = self->core.base.plant->mics;
    for (size_t t = 0; t < frames; t++) {
        *self->newest = *self->newest + 1 < self->memory ? *self->newest + 1 : 0;
        for (size_t k = 0; k < mics; k++)
            self->chosen[t * mics + k] =
                choose(self, self->recent + k * self->memory, outcome->error[t * mics + k]);
    }
    const anc_lms_update update = anc_fxlms_update(owner, outcome);
    anc_lms_adapt(&self->core.lms, &update, self->chosen, frames);
    return ANC_OK;
}

const anc_algorithm anc_pml_fxlms = {
    .signature = {"pml_fxlms",
                  "FxLMS on the greatest of the last few errors; a reconstruction of PMl-FxLMS",
                  {options_table, anc_filter_options, anc_shell_options}},
    .size = sizeof(masking),
    .winds_up = true,
    .configure = anc_fxlms_configure,
    .layout = lay_out,
    .start = anc_fxlms_start,
    .take_paths = anc_fxlms_take_paths,
    .adapt = adapt,
    ANC_FXLMS_ALGORITHM,
};
