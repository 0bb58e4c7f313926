/* The loss of one batch and its gradient, for a training loop of the user's own. */
#include "core/error.h"
#include "train/crew.h"

#include <math.h>

const anc_signature anc_gradients_signature = {
    "gradients", "The loss of one batch, and its gradient", {anc_crew_options}};

static anc_status record_gradients(anc_crew *crew, size_t step, anc_record *record)
{
    anc_clip_loss mean;
    ANC_TRY(anc_crew_check(crew));
    ANC_TRY(anc_crew_start(crew));
    ANC_TRY(anc_crew_learn(crew, step, anc_is_unsettled(crew->model), &mean));
    if (isnan(mean.loss))
        return ANC_FAIL(
            ANC_ERR_DIVERGED,
            "the model's output is not finite, so it has no gradient; check its weights");
    anc_record_real(record, "loss", mean.loss);
    anc_record_enter(record, "gradients");
    anc_tensors_record(crew->model, crew->gradient, true, record);
    anc_record_leave(record);
    return ANC_OK;
}

anc_status anc_train_gradients(anc_result **result, const anc_model *model,
                               const anc_sampler *clips, size_t step, const anc_options *options)
{
    ANC_REQUIRE(result);
    ANC_REQUIRE(model);
    ANC_REQUIRE(clips);
    anc_job job;
    anc_crew crew = {.model = model, .sampler = clips, .job = &job, .learns = true};
    ANC_TRY(anc_options_parse(options, &anc_gradients_signature, (void *[]){&crew.settings}));
    anc_record record = {0};
    anc_job_start(&job, options, crew.settings.threads);
    const anc_status status = anc_job_finish(&job, record_gradients(&crew, step, &record));
    anc_crew_release(&crew);
    return anc_record_finish(&record, status, result);
}
