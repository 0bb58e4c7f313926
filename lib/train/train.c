/* The training loop. */
#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"
#include "train/run.h"

#include <string.h>

#define WORST_NMSE 60   /* in dB; past it, the weights are no longer good */
#define WARM_SHARE 0.05 /* of the steps, over which the learning rate rises */
enum { MOST_STEPS = 10000000, LONGEST_WARMING = 100, LAST_SHARE = 20 };

static const anc_option_spec options_table[] = {
    {ANC_OPTION(anc_train_settings, steps, INTEGER), .initial = 1000, .max = MOST_STEPS,
     .description = "In all, with those that a checkpoint has taken"},
    {ANC_OPTION(anc_train_settings, learning_rate, REAL), .initial = NAN, .max = 1e12,
     .derived = "0.001 for the paper's CRN, more for a narrower one, and 0.0005 for a hybrid",
     .description = "AMSGrad's step, after a short rise"},
    {ANC_OPTION(anc_train_settings, decay, REAL), .initial = 0.5, .max = 1,
     .description = "The last share of the steps, over which that falls to zero; the paper has 0"},
    {ANC_OPTION(anc_train_settings, settle, REAL), .initial = 0.5, .max = 1,
     .description = "The last share of the steps, from which a CRN's batch statistics are held for "
                    "good; the paper has 0"},
    {ANC_OPTION(anc_train_settings, validate_every, INTEGER), .unit = "steps", .initial = 100,
     .min = 1, .max = MOST_STEPS, .description = "It also validates at the start and the end"},
    {ANC_OPTION(anc_train_settings, validation_batches, INTEGER), .initial = 2, .min = 1,
     .max = ANC_MAX_LIST, .description = "The same ones each time"},
    {ANC_OPTION(anc_train_settings, checkpoint_every, INTEGER), .unit = "steps", .initial = 50,
     .min = 1, .max = MOST_STEPS, .description = "If it has a checkpoint"},
    {0},
};

const anc_signature anc_train_signature = {
    "train", "Train a model on a sampler's clips", {options_table, anc_crew_options}};

static anc_status allocate(anc_training *run)
{
    const size_t size = run->model->size, steps = run->settings.steps;
    ANC_TRY(ANC_ALLOC(run->earlier, size));
    ANC_TRY(ANC_ALLOC(run->moments, 3 * size));
    ANC_TRY(ANC_ALLOC(run->losses, steps));
    ANC_TRY(ANC_ALLOC(run->validations, steps + 1));
    for (size_t n = 0; n <= steps; n++)
        run->validations[n] = NAN;
    return ANC_OK;
}

static anc_status prepare(anc_training *run, const char *checkpoint)
{
    anc_model *model = run->model;
    if (isnan(run->settings.learning_rate))
        run->settings.learning_rate = model->learning_rate;
    /* The weights, those before the last step, and three moments. */
    const double held = run->judges.bytes_elsewhere = 5.0 * (double)model->size * sizeof(float);
    if (run->judges.sampler)
        ANC_TRY(anc_crew_check(&run->judges));
    run->crew.bytes_elsewhere = held + run->judges.least_bytes;
    ANC_TRY(anc_crew_check(&run->crew));
    ANC_TRY(allocate(run));
    if (checkpoint)
        ANC_TRY(anc_checkpoint_resume(run, checkpoint));
    const bool is_new = *ANC_VALUES(model, "level") == 0;
    if (is_new)
        ANC_TRY(anc_calibrate(run));
    ANC_TRY(anc_crew_start(&run->crew));
    if (is_new && model->architecture->starts_from_design)
        ANC_TRY(anc_start_from_design(run));
    run->judges.bytes_elsewhere = held + (double)run->crew.state.bytes;
    if (run->judges.sampler)
        ANC_TRY(anc_crew_start(&run->judges));
    memcpy(run->earlier, model->values, model->size * sizeof(float));
    return ANC_OK;
}

static double learning_rate(const anc_training *run)
{
    const double step = (double)run->step, steps = (double)run->settings.steps;
    const double rise = (step + 1) / fmin(WARM_SHARE * steps, LONGEST_WARMING);
    const double fall = (steps - step) / fmax(run->settings.decay * steps, 1);
    return run->settings.learning_rate * fmin(fmin(rise, fall), 1);
}

static anc_status diverged(anc_training *run)
{
    anc_exchange_weights(run);
    return ANC_FAIL(ANC_ERR_DIVERGED,
                    "the loss was NaN or huge after %zu steps; the model keeps the last "
                    "good weights. Lower the learning_rate",
                    run->step);
}

/* Weights go in a checkpoint once their loss is known to be good. */
static anc_status take_step(anc_training *run, const char *checkpoint)
{
    const double left = (double)(run->settings.steps - run->step) / (double)run->settings.steps;
    const bool is_unsettled = anc_is_unsettled(run->model);
    const bool is_normalising = is_unsettled && (run->step == 0 || left > run->settings.settle);
    anc_clip_loss mean;
    ANC_TRY(anc_crew_learn(&run->crew, run->step, is_normalising, &mean));
    const double nmse = anc_crew_nmse(&run->crew, &mean, 1);
    if (!(nmse < WORST_NMSE))
        return diverged(run);
    if (checkpoint && run->step % run->settings.checkpoint_every == 0)
        ANC_TRY(anc_checkpoint_save(run, checkpoint));
    if (!anc_amsgrad_step(run, learning_rate(run), is_normalising)) {
        anc_exchange_weights(run); /* these gave a finite loss */
        return diverged(run);
    }
    if (is_unsettled && !is_normalising)
        *ANC_VALUES(run->model, "settled") = 1;
    run->losses[run->step++] = nmse;
    return ANC_OK;
}

/* No further step will try the last weights. */
static anc_status check_last(anc_training *run)
{
    double nmse;
    anc_job_span(&run->job, 1, 1);
    ANC_TRY(anc_crew_score(&run->crew, 1, &nmse));
    return nmse < WORST_NMSE ? ANC_OK : diverged(run);
}

static anc_status validate(anc_training *run)
{
    const anc_train_settings *settings = &run->settings;
    const bool is_due = run->step % settings->validate_every == 0 || run->step == settings->steps;
    if (!run->judges.sampler || !is_due || !isnan(run->validations[run->step]))
        return ANC_OK;
    ANC_TRY(
        anc_crew_score(&run->judges, settings->validation_batches, &run->validations[run->step]));
    return isnan(run->validations[run->step]) ? diverged(run) : ANC_OK;
}

static anc_status take_steps(anc_training *run, const char *checkpoint)
{
    const size_t steps = run->settings.steps;
    ANC_TRY(validate(run));
    while (run->step < steps) {
        const double done = (double)run->step / (double)steps;
        anc_job_span(&run->job, done, done);
        ANC_TRY(take_step(run, checkpoint));
        if (run->step == steps)
            ANC_TRY(check_last(run));
        ANC_TRY(validate(run));
    }
    return checkpoint ? anc_checkpoint_save(run, checkpoint) : ANC_OK;
}

static void record_history(const anc_training *run, anc_record *record)
{
    size_t count = 0;
    for (size_t step = 0; step <= run->step; step++)
        count += isnan(run->validations[step]) ? 0 : 1;
    anc_record_array(record, "loss", ANC_VALUE_DOUBLES, 1, &run->step, run->losses);
    double *scores = anc_record_array(record, "validation", ANC_VALUE_DOUBLES, 1, &count, NULL);
    double *steps =
        anc_record_array(record, "validation_steps", ANC_VALUE_DOUBLES, 1, &count, NULL);
    for (size_t step = 0; record->status == ANC_OK && step <= run->step; step++) {
        if (!isnan(run->validations[step])) {
            *scores++ = run->validations[step];
            *steps++ = (double)step;
        }
    }
    const size_t last = anc_divide_up(run->step, LAST_SHARE);
    double sum = 0;
    for (size_t step = run->step - last; step < run->step; step++)
        sum += run->losses[step];
    if (last)
        anc_record_real(record, "nmse", sum / (double)last);
    anc_record_integer(record, "lookahead", run->model->lookahead);
}

/* What was learned is kept, whatever ends the run. */
static anc_status train(anc_training *run, anc_model *model, const char *checkpoint)
{
    ANC_TRY(anc_model_copy(&run->model, model));
    run->crew.model = run->judges.model = run->model;
    anc_job_span(&run->job, 0, 0);
    ANC_TRY(prepare(run, checkpoint));
    const anc_status status = take_steps(run, checkpoint);
    if (status == ANC_OK || run->step > 0)
        memcpy(model->values, run->model->values, model->size * sizeof(float));
    if (status == ANC_ERR_CANCELLED && checkpoint)
        ANC_TRY(anc_checkpoint_save(run, checkpoint));
    return status;
}

anc_status anc_train(anc_result **result, anc_model *model, const anc_sampler *clips,
                     const anc_sampler *validation, const char *checkpoint,
                     const anc_options *options)
{
    ANC_REQUIRE(result);
    ANC_REQUIRE(model);
    ANC_REQUIRE(clips);
    anc_training run = {.crew = {.sampler = clips, .job = &run.job, .learns = true},
                        .judges = {.sampler = validation, .job = &run.job}};
    ANC_TRY(anc_options_parse(options, &anc_train_signature,
                              (void *[]){&run.settings, &run.crew.settings}));
    run.judges.settings.relative = run.crew.settings.relative;
    anc_job_start(&run.job, options, run.crew.settings.threads);
    const anc_status status = anc_job_finish(&run.job, train(&run, model, checkpoint));
    anc_record record = {0};
    if (status == ANC_OK)
        record_history(&run, &record);
    anc_crew_release(&run.crew);
    anc_crew_release(&run.judges);
    anc_model_destroy(run.model);
    anc_record_clear(&run.identity);
    void *owned[] = {run.earlier, run.moments, run.losses, run.validations};
    for (size_t n = 0; n < ANC_COUNT(owned); n++)
        free(owned[n]);
    return anc_record_finish(&record, status, result);
}
