#include "tune/judge.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"

#include <stdio.h>

enum { TASKS_PER_WORKER = 4 };
#define NANOSECONDS_PER_FRAME 20.0 /* at the least, to run and score one */

typedef struct {
    anc_judge *judge;
    const anc_options *candidates;
    size_t count, lanes;
    bool is_strict;
    double *scores;
} hearing;

/* One candidate on one case. */
typedef struct {
    const anc_task *task;
    double fraction; /* of the task, before this */
    const anc_case *given;
    metric_ctx **scorer;
    bool is_fatal; /* whether a failure is no fault of the candidate's */
} trial;

static const anc_cases *set_of(const anc_judge *judge)
{
    return &judge->tuner->sets[judge->use];
}

anc_status anc_judge_start(anc_judge *judge)
{
    const size_t cases = set_of(judge)->count;
    const size_t workers = anc_job_workers(judge->job, SIZE_MAX, INFINITY);
    judge->caller_mode = judge->job->caller_mode;
    judge->lanes = anc_min(workers, anc_divide_up(TASKS_PER_WORKER * workers, cases));
    judge->scorers = anc_alloc(cases * judge->lanes, sizeof(metric_ctx *));
    return judge->scorers ? ANC_OK : ANC_ERR_MEMORY;
}

void anc_judge_release(anc_judge *judge)
{
    for (size_t n = 0; judge->scorers && n < set_of(judge)->count * judge->lanes; n++)
        anc_metric_destroy(judge->scorers[n]);
    free(judge->scorers);
    judge->scorers = NULL;
}

/* A pair that is out of step is refused here, once. A candidate's own delay only counts
 * against it. */
static anc_status check_in_step(const anc_scoring *scoring, const anc_case *given, size_t channels)
{
    metric_ctx *scorer;
    anc_result *scores = NULL;
    ANC_TRY(anc_scorer_create(&scorer, scoring, given->clean, given->frames, channels));
    const anc_status status =
        anc_metric_score(&scores, scorer, given->input, given->frames, channels);
    anc_result_destroy(scores);
    anc_metric_destroy(scorer);
    return status;
}

static anc_status make_scorer(const anc_judge *judge, const trial *now, const anc_case_run *run)
{
    anc_scoring scoring = {judge->fitness->list, judge->settings, judge->tuner->rate, false};
    if (!run->clean)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "%s needs the clean signal; give it, or an objective of your own and no "
                        "metrics",
                        scoring.list.metrics[0]->signature.name);
    if (isnan(scoring.settings.align)) {
        if (now->given->clean)
            ANC_TRY(check_in_step(&scoring, now->given, run->channels));
        scoring.settings.align = 0;
    }
    return anc_scorer_create(now->scorer, &scoring, run->clean, now->given->frames, run->channels);
}

/* Each metric is a mean over the channels. */
static anc_status add_metrics(const anc_judge *judge, trial *now, const anc_case_run *run,
                              double *value)
{
    const anc_fitness *fitness = judge->fitness;
    anc_result *scores;
    now->is_fatal = true;
    if (!*now->scorer)
        ANC_TRY(make_scorer(judge, now, run));
    now->is_fatal = false;
    ANC_TRY(
        anc_metric_score(&scores, *now->scorer, run->output, now->given->frames, run->channels));
    for (size_t m = 0; m < fitness->list.count; m++) {
        const anc_entry *each = anc_record_find(scores, fitness->list.metrics[m]->signature.name);
        for (size_t c = 0; c < each->count; c++)
            *value += fitness->weights[m] * anc_entry_at(each, c) / (double)each->count;
    }
    anc_result_destroy(scores);
    return ANC_OK;
}

static anc_status measure(const anc_judge *judge, trial *now, const anc_case_run *run,
                          double *value)
{
    const anc_fitness *fitness = judge->fitness;
    *value = 0;
    if (fitness->objective) {
        now->is_fatal = true;
        *value = NAN;
        anc_float_mode_set(judge->caller_mode);
        const anc_status status = fitness->objective(fitness->user, run->output, run->clean,
                                                     now->given->frames, run->channels, value);
        anc_flush_denormals();
        ANC_TRY(status);
    }
    return fitness->list.count ? add_metrics(judge, now, run, value) : ANC_OK;
}

static int pass_progress_on(void *user, double fraction)
{
    (void)fraction;
    const trial *now = user;
    return anc_task_report(now->task, now->fraction) != ANC_OK;
}

static anc_status try_candidate(const anc_judge *judge, trial *now, const anc_options *candidate,
                                double *value)
{
    const anc_options watched = {candidate->values, pass_progress_on, .user = now};
    anc_case_run run;
    ANC_TRY(anc_tuner_run(judge->tuner, &watched, now->given, &run));
    const anc_status status = measure(judge, now, &run, value);
    anc_result_destroy(run.result);
    return status;
}

static anc_status hear_lane(void *context, const anc_task *task)
{
    const hearing *self = context;
    anc_judge *judge = self->judge;
    const size_t index = task->index / self->lanes, lane = task->index % self->lanes;
    for (size_t n = lane; n < self->count; n += self->lanes) {
        trial now = {task, (double)n / (double)self->count, &set_of(judge)->cases[index],
                     &judge->scorers[index * judge->lanes + lane], false};
        double *score = &self->scores[index * self->count + n];
        const anc_status status = try_candidate(judge, &now, &self->candidates[n], score);
        if (status == ANC_ERR_MEMORY || status == ANC_ERR_CANCELLED)
            return status;
        if (status != ANC_OK && (now.is_fatal || (self->is_strict && status != ANC_ERR_DIVERGED))) {
            anc_prefix_error("%s case %zu (from 0)", judge->use ? "validation" : "training", index);
            return status;
        }
        if (status != ANC_OK && task->index == 0)
            (void)snprintf(judge->refusal, sizeof judge->refusal, "%s", anc_last_error());
        if (status != ANC_OK || !isfinite(*score))
            *score = INFINITY;
    }
    return ANC_OK;
}

anc_status anc_judge_run(anc_judge *judge, const anc_options *candidates, size_t count,
                         bool is_strict, double *scores)
{
    const anc_cases *set = set_of(judge);
    hearing self = {judge, candidates, count, anc_min(judge->lanes, count), is_strict, scores};
    double frames = 0;
    for (size_t n = 0; n < set->count; n++)
        frames += (double)(set->cases[n].frames * count);
    const size_t tasks = set->count * self.lanes;
    return anc_job_run(judge->job, tasks,
                       anc_job_workers(judge->job, tasks, NANOSECONDS_PER_FRAME * frames),
                       hear_lane, &self);
}
