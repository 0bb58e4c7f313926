/* Modified FxLMS (Bjarnason 1992). It adapts on the error that the filter would leave if it had
 * always been as it is now: the rebuilt disturbance, plus the filter times the filtered reference.
 * That takes the secondary paths' delay out of the loop. */
#include "control/fxlms.h"

#include <math.h>

#define USUAL_STEP 0.06

typedef struct {
    anc_fxlms_core core;
    float *errors; /* [K] */
} modified;

static const anc_option_spec options_table[] = {ANC_FXLMS_OPTIONS("0.06"), {0}};

static anc_status configure(void *owner)
{
    anc_fxlms_core *core = owner;
    core->lms.is_direct = core->normaliser.is_undelayed = true;
    if (isnan(core->step))
        core->step = USUAL_STEP;
    return anc_fxlms_configure(owner);
}

static void lay_out(void *owner, anc_state *state)
{
    modified *self = owner;
    anc_fxlms_layout(owner, state);
    ANC_TAKE(state, ANC_WORKSPACE, self->errors, self->core.base.plant->mics);
}

static anc_status adapt(void *owner, const anc_outcome *outcome, size_t frames)
{
    (void)frames; /* the block is one */
    modified *self = owner;
    const anc_lms_update update = anc_fxlms_update(owner, outcome);
    for (size_t k = 0; k < self->core.base.plant->mics; k++)
        self->errors[k] = outcome->disturbance[k] + anc_lms_predict(&self->core.lms, k);
    anc_lms_adapt_directly(&self->core.lms, &update, self->errors, NULL);
    return ANC_OK;
}

const anc_algorithm anc_modified_fxlms = {
    .signature = {"modified_fxlms",
                  "FxLMS on the rebuilt disturbance, which bears a larger step on a long delay",
                  {options_table, anc_filter_options, anc_shell_options}},
    .size = sizeof(modified),
    .needs_output = true,
    .configure = configure,
    .layout = lay_out,
    .start = anc_fxlms_start,
    .take_paths = anc_fxlms_take_paths,
    .adapt = adapt,
    ANC_FXLMS_ALGORITHM,
};
