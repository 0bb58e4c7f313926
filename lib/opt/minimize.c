/* An optimiser driven by a callback. */
#include "core/error.h"
#include "core/limit.h"
#include "core/util.h"
#include "opt/optimizer.h"

typedef struct {
    size_t threads;
    bool vectorized;
} settings;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(settings, threads, INTEGER), .initial = 1, .max = ANC_MAX_THREADS,
     .description = "Most threads to call the objective on, or 0 for one per processor; the result "
                    "is the same"},
    {ANC_OPTION(settings, vectorized, FLAG),
     .description = "The objective takes many points at once, and gives a value for each"},
    {0},
};

const anc_signature anc_run_signature = {
    "minimize", "Evaluate an optimiser's points, beside its own options", {options_table}};

/* Each population is a phase of the job. */
anc_status anc_opt_drive(opt_ctx *optimizer, anc_job *job, anc_objective_fn objective, void *user)
{
    const anc_search *search = optimizer->search;
    const double *points;
    size_t count;
    optimizer->is_cancelled = false;
    while (anc_opt_ask(optimizer, &points, &count) == ANC_OK && count) {
        const double age = anc_search_age(search);
        anc_job_span(job, age, anc_in_cube(age + (double)count / (double)search->evaluations));
        const anc_status status = objective(user, points, count, optimizer->values);
        optimizer->is_cancelled = status == ANC_ERR_CANCELLED;
        ANC_TRY(status);
        ANC_TRY(anc_opt_tell(optimizer, points, optimizer->values, count));
    }
    return ANC_OK;
}

typedef struct {
    settings settings;
    anc_job job;
    anc_float_mode caller_mode;
    anc_objective_fn objective;
    void *user;
    size_t variables;

    const double *points; /* of this population */
    double *values;
    size_t count, share; /* in all, and for each task */
} run;

/* A value that the objective leaves unwritten ranks last. */
static anc_status evaluate_share(void *context, const anc_task *task)
{
    const run *self = context;
    const size_t first = task->index * self->share;
    const size_t count = anc_min(self->share, self->count - first);
    for (size_t n = 0; n < count; n++)
        self->values[first + n] = NAN;
    anc_float_mode_set(self->caller_mode);
    return self->objective(self->user, self->points + first * self->variables, count,
                           self->values + first);
}

static anc_status evaluate(void *context, const double *points, size_t count, double *values)
{
    run *self = context;
    const size_t workers = anc_job_workers(&self->job, count, INFINITY);
    self->points = points;
    self->values = values;
    self->count = count;
    self->share = self->settings.vectorized ? anc_divide_up(count, workers) : 1;
    return anc_job_run(&self->job, anc_divide_up(count, self->share), workers, evaluate_share,
                       self);
}

anc_status anc_opt_run(anc_result **result, opt_ctx *optimizer, anc_objective_fn objective,
                       void *user, const anc_options *options)
{
    ANC_REQUIRE(result);
    ANC_REQUIRE(optimizer);
    ANC_REQUIRE(objective);
    run self = {.objective = objective, .user = user, .variables = optimizer->space.count};
    ANC_TRY(anc_options_parse(options, &anc_run_signature, (void *[]){&self.settings}));
    anc_job_start(&self.job, options, self.settings.threads);
    self.caller_mode = self.job.caller_mode;
    anc_float_mode_set(self.caller_mode);
    const anc_status status =
        anc_job_finish(&self.job, anc_opt_drive(optimizer, &self.job, evaluate, &self));
    if (status != ANC_OK && !(status == ANC_ERR_CANCELLED && optimizer->gain_count))
        return status;
    return anc_opt_result(result, optimizer);
}

anc_status anc_minimize(anc_result **result, const char *method, anc_objective_fn objective,
                        void *user, const double *bounds, size_t variables,
                        const anc_options *options)
{
    anc_options own = {0}, rest = {0};
    opt_ctx *optimizer = NULL;
    anc_status status = anc_options_split(options, &anc_run_signature, &own, &rest);
    if (status == ANC_OK)
        status = anc_opt_create(&optimizer, method, bounds, variables, &rest);
    if (status == ANC_OK)
        status = anc_opt_run(result, optimizer, objective, user, &own);
    anc_opt_destroy(optimizer);
    anc_record_clear(&own.values);
    anc_record_clear(&rest.values);
    return status;
}
