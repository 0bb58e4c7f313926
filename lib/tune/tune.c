/* The search itself: the baseline, the optimiser's run, and the validation. */
#include "core/error.h"
#include "core/limit.h"
#include "core/memory.h"
#include "core/util.h"
#include "opt/optimizer.h"
#include "tune/judge.h"
#include "tune/plan.h"

#include <string.h>

/* Up to this many variables the simplex is the default, and above it CMA-ES. */
enum { MOST_FOR_SIMPLEX = 8 };
enum { USUAL_EVALUATIONS = 1000 };

typedef struct {
    double threads; /* NaN if not given */
} settings;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(settings, threads, INTEGER), .initial = NAN, .max = ANC_MAX_THREADS,
     .derived = "one per processor, as for 0; but 1 with an objective of your own",
     .description = "Most threads to use; the result is the same"},
    {0},
};

const anc_signature anc_tune_signature = {
    "tune",
    "Search an enhancer's or a controller's options, beside the optimiser's own",
    {options_table, anc_score_options}};

typedef struct {
    anc_tuner *tuner;
    settings settings;
    anc_metric_settings scoring;
    anc_options own, for_optimizer;
    anc_fitness fitness;
    anc_job job;
    anc_plan plan;
    opt_ctx *optimizer;
    anc_judge judge;

    anc_options *candidates; /* [capacity] */
    double *scores;          /* [case][candidate] */
    anc_options pair[2];     /* the start's options, not owned, and the best */
    double baseline;
    bool is_baseline_only;
    anc_result *found;  /* the optimiser's; NULL if it has nothing */
    double *validation; /* [score][untuned, tuned][case] */
} tuning;

static const char *const validated[] = {"fitness", "stoi", "si_sdr"};

/* The baseline takes one evaluation. A grid whose levels are given sets its own budget, and the
 * optimiser refuses one that is no count. */
static void set_budget(tuning *self, anc_record *chosen)
{
    const anc_entry *given = anc_record_find(chosen, "evaluations");
    const double budget = given ? anc_result_number(chosen, "evaluations") : USUAL_EVALUATIONS;
    self->is_baseline_only = budget == 1;
    if (budget >= 2 && budget == floor(budget) && budget <= ANC_MAX_EVALUATIONS &&
        (given || !anc_record_find(chosen, "levels")))
        anc_record_real(chosen, "evaluations", budget - 1);
}

static const char *default_method(const anc_plan *plan)
{
    const double *integer = anc_result_doubles(&plan->settings, "integer");
    double points = 1;
    for (size_t n = 0; n < plan->variables; n++) {
        const bool is_counted =
            integer && n < anc_result_size(&plan->settings, "integer", 0) && integer[n] != 0;
        points *= is_counted ? plan->bounds[2 * n + 1] - plan->bounds[2 * n] + 1 : INFINITY;
    }
    if (points < anc_result_number(&plan->settings, "evaluations"))
        return "grid";
    return plan->variables <= MOST_FOR_SIMPLEX ? "nelder_mead" : "cmaes";
}

/* The two methods that search from one point then take small first steps. */
static void set_reach(anc_plan *plan, const char *method, const anc_record *given)
{
    const char *option = strcmp(method, "cmaes") == 0         ? "sigma"
                         : strcmp(method, "nelder_mead") == 0 ? "size"
                                                              : NULL;
    if (option && plan->reach > 0 && !anc_record_find(given, "start") &&
        !anc_record_find(given, option))
        anc_record_real(&plan->settings, option, plan->reach);
}

static anc_status make_optimizer(tuning *self, const char *method)
{
    anc_plan *plan = &self->plan;
    *plan = (anc_plan){.tuner = self->tuner, .fitness = &self->fitness, .job = &self->job};
    ANC_TRY(anc_plan_make(plan));
    anc_record_merge(&plan->settings, &self->for_optimizer.values);
    set_budget(self, &plan->settings);
    if (!method)
        method = default_method(plan);
    set_reach(plan, method, &self->for_optimizer.values);
    ANC_TRY(plan->settings.status);
    ANC_TRY(anc_opt_create(&self->optimizer, method, plan->bounds, plan->variables,
                           &(anc_options){.values = plan->settings}));
    const size_t capacity = self->optimizer->search->capacity;
    const size_t scores = anc_times(capacity, self->tuner->sets[ANC_CASE_TRAINING].count);
    ANC_TRY(anc_check_bytes("a population's scores", (double)scores * sizeof(double)));
    ANC_TRY(ANC_ALLOC(self->candidates, capacity));
    return ANC_ALLOC(self->scores, scores);
}

static anc_status open_judge(tuning *self, anc_case_use use, const anc_fitness *fitness)
{
    anc_judge_release(&self->judge);
    self->judge = (anc_judge){.tuner = self->tuner,
                              .use = use,
                              .fitness = fitness,
                              .settings = self->scoring,
                              .job = &self->job};
    return anc_judge_start(&self->judge);
}

static void take_means(const tuning *self, size_t count, double *means)
{
    const size_t cases = self->tuner->sets[ANC_CASE_TRAINING].count;
    for (size_t n = 0; n < count; n++) {
        means[n] = 0;
        for (size_t c = 0; c < cases; c++)
            means[n] += self->scores[c * count + n] / (double)cases;
    }
}

static anc_status evaluate(void *context, const double *points, size_t count, double *values)
{
    tuning *self = context;
    anc_status status = ANC_OK;
    for (size_t n = 0; n < count && status == ANC_OK; n++) {
        self->plan.write(&self->plan, points + n * self->plan.variables,
                         &self->candidates[n].values);
        status = self->candidates[n].values.status;
    }
    if (status == ANC_OK)
        status = anc_judge_run(&self->judge, self->candidates, count, false, self->scores);
    for (size_t n = 0; n < count; n++)
        anc_record_clear(&self->candidates[n].values);
    take_means(self, count, values);
    return status;
}

static anc_status search(tuning *self)
{
    anc_search *search = self->optimizer->search;
    ANC_TRY(open_judge(self, ANC_CASE_TRAINING, &self->fitness));
    ANC_TRY(anc_judge_run(&self->judge, self->pair, 1, true, self->scores));
    take_means(self, 1, &self->baseline);
    if (self->is_baseline_only)
        search->evaluations = 0;
    const anc_status status = anc_opt_drive(self->optimizer, &self->job, evaluate, self);
    if (status != ANC_ERR_CANCELLED)
        ANC_TRY(status);
    if (self->optimizer->gain_count)
        return anc_opt_result(&self->found, self->optimizer);
    if (self->baseline < INFINITY && (status != ANC_OK || search->clock->spent == 0))
        return ANC_OK;
    ANC_TRY(status);
    return ANC_FAIL(ANC_ERR_NONFINITE, "no candidate had a finite fitness%s%s",
                    *self->judge.refusal ? "; one failed because " : "", self->judge.refusal);
}

static bool has_gained(const tuning *self)
{
    return self->found && anc_result_number(self->found, "fun") < self->baseline;
}

/* How many of the `validated` scores there are. */
static size_t validation_count(const tuning *self)
{
    const anc_cases *set = &self->tuner->sets[ANC_CASE_VALIDATION];
    bool is_speech = self->tuner->rate >= ANC_NARROWBAND_RATE;
    for (size_t n = 0; n < set->count; n++)
        is_speech &= set->cases[n].clean != NULL;
    return set->count ? (is_speech ? ANC_COUNT(validated) : 1) : 0;
}

/* Of the start (0), which is before the search so that a bad case wastes none of it, or of the best
 * (1). */
static anc_status validate(tuning *self, size_t which)
{
    const size_t cases = self->tuner->sets[ANC_CASE_VALIDATION].count;
    for (size_t v = 0; v < anc_min(validation_count(self), ANC_COUNT(validated)); v++) {
        anc_fitness beside = {0};
        if (v) {
            ANC_TRY(anc_fitness_weigh(&beside, validated[v], 1, self->tuner->rate));
            beside.weights[0] = 1;
        }
        ANC_TRY(open_judge(self, ANC_CASE_VALIDATION, v ? &beside : &self->fitness));
        if (v && isnan(self->scoring.channel))
            self->judge.settings.channel = 0;
        ANC_TRY(anc_judge_run(&self->judge, &self->pair[which], 1, which == 0,
                              self->validation + (2 * v + which) * cases));
    }
    return ANC_OK;
}

static void record_validation(const tuning *self, anc_record *record)
{
    const size_t cases = self->tuner->sets[ANC_CASE_VALIDATION].count;
    anc_record_enter(record, "validation");
    for (size_t v = 0; v < validation_count(self); v++) {
        double *table = anc_record_array(record, validated[v], ANC_VALUE_DOUBLES, 2,
                                         (size_t[]){cases, 2}, NULL);
        for (size_t n = 0; table && n < 2 * cases; n++) {
            const double score = self->validation[(2 * v + n % 2) * cases + n / 2];
            table[n] = v && score == INFINITY ? -INFINITY : score;
        }
    }
    anc_record_leave(record);
}

static void record_search(const tuning *self, anc_record *record)
{
    const size_t count = 1 + (size_t)self->optimizer->search->clock->spent;
    const double *reached = anc_result_doubles(self->found, "history");
    double *history = anc_record_array(record, "history", ANC_VALUE_DOUBLES, 1, &count, NULL);
    for (size_t n = 0; history && n < count; n++)
        history[n] = n && reached ? fmin(reached[n - 1], self->baseline) : self->baseline;
    anc_record_real(record, "fitness", history ? history[count - 1] : 0);
    anc_record_real(record, "baseline", self->baseline);
    anc_record_integer(record, "nfev", count);
    anc_record_text(record, "stopped", anc_opt_stopped(self->optimizer));
    anc_record_text(record, "method", self->optimizer->strategy->signature.name);
    anc_record_enter(record, "options");
    anc_record_merge(record, &self->pair[1].values);
    anc_record_leave(record);
}

static anc_status fill(tuning *self, const char *method, anc_record *record)
{
    anc_job_span(&self->job, 0, 0);
    ANC_TRY(make_optimizer(self, method));
    ANC_TRY(ANC_ALLOC(self->validation,
                      2 * validation_count(self) * self->tuner->sets[ANC_CASE_VALIDATION].count));
    ANC_TRY(validate(self, 0));
    ANC_TRY(search(self));
    if (has_gained(self))
        self->plan.write(&self->plan, anc_result_doubles(self->found, "x"), &self->pair[1].values);
    else
        anc_record_merge(&self->pair[1].values, &self->pair[0].values);
    ANC_TRY(self->pair[1].values.status);
    record_search(self, record);
    anc_job_span(&self->job, self->job.to, self->job.to);
    ANC_TRY(self->job.stop ? ANC_ERR_CANCELLED : validate(self, 1));
    record_validation(self, record);
    return ANC_OK;
}

static anc_status attempt(tuning *self, const char *method, const anc_options *options,
                          anc_result **result)
{
    anc_tuner *tuner = self->tuner;
    ANC_TRY(anc_options_split(options, &anc_tune_signature, &self->own, &self->for_optimizer));
    ANC_TRY(anc_options_parse(&self->own, &anc_tune_signature,
                              (void *[]){&self->settings, &self->scoring}));
    if (!tuner->sets[ANC_CASE_TRAINING].count)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "there is nothing to tune on; give at least one %s",
                        tuner->estimate ? "noise" : "pair");
    if (!self->fitness.list.count && !self->fitness.objective)
        ANC_TRY(anc_fitness_weigh(&self->fitness, tuner->estimate ? "nmse" : "fitness", 1,
                                  tuner->rate));
    const double threads = self->settings.threads;
    anc_record record = {0};
    anc_job_start(&self->job, options,
                  isnan(threads) ? !!self->fitness.objective : (size_t)threads);
    anc_status status = anc_job_finish(&self->job, fill(self, method, &record));
    if (status == ANC_ERR_CANCELLED && record.count)
        status = ANC_OK;
    ANC_TRY(anc_record_finish(&record, status, result));
    const anc_options earlier = tuner->best;
    tuner->best = self->pair[1];
    self->pair[1] = earlier;
    tuner->has_best = true;
    return ANC_OK;
}

anc_status anc_tune(anc_result **result, anc_tuner *tuner, const char *method,
                    const anc_options *options)
{
    ANC_REQUIRE(result);
    ANC_REQUIRE(tuner);
    tuning self = {.tuner = tuner, .fitness = tuner->fitness, .pair = {tuner->start}};
    const anc_status status = attempt(&self, method, options, result);
    anc_judge_release(&self.judge);
    anc_plan_release(&self.plan);
    anc_opt_destroy(self.optimizer);
    anc_result_destroy(self.found);
    anc_record_clear(&self.own.values);
    anc_record_clear(&self.for_optimizer.values);
    anc_record_clear(&self.pair[1].values);
    free(self.candidates);
    free(self.scores);
    free(self.validation);
    return status;
}
