/* The taps of a canceller that is held fixed. The search starts from no filter, and from the one
 * that it holds already, or else that a canceller learns on the first case. */
#include "core/error.h"
#include "core/limit.h"
#include "core/util.h"
#include "enhance/enhancer.h"
#include "tune/plan.h"

enum { MOST_FOR_RLS = 512, LEARNING_SECONDS = 10, PIECE_SAMPLES = ANC_MAX_MICS, STARTS = 2 };
#define REACH 0.005

static size_t taps_of(const anc_tuner *tuner)
{
    return anc_record_count(&tuner->start.values, "taps");
}

static void write_taps(const anc_plan *plan, const double *point, anc_record *options)
{
    const anc_tuner *tuner = plan->tuner;
    anc_record_merge(options, &tuner->start.values);
    anc_record_real(options, "step", 0);
    anc_record_array(options, "coefficients", ANC_VALUE_DOUBLES, 3,
                     (size_t[]){tuner->channels, tuner->references, taps_of(tuner)}, point);
}

static anc_status hear_first_case(const anc_plan *plan, anc_enhancer *learner)
{
    const anc_tuner *tuner = plan->tuner;
    const anc_case *first = tuner->sets[ANC_CASE_TRAINING].cases;
    const size_t frames = anc_min(first->frames, LEARNING_SECONDS * (size_t)tuner->rate);
    const size_t piece = PIECE_SAMPLES / tuner->channels;
    float output[PIECE_SAMPLES];
    for (size_t at = 0; at < frames; at += piece) {
        ANC_TRY(anc_job_report(plan->job, 0));
        ANC_TRY(anc_enhancer_process(learner, first->input + at * tuner->channels,
                                     first->reference + at * tuner->references, output,
                                     anc_min(piece, frames - at)));
    }
    return ANC_OK;
}

static anc_status learn_with(const anc_plan *plan, const anc_options *options, double *taps)
{
    const anc_tuner *tuner = plan->tuner;
    const char *method = tuner->references * taps_of(tuner) <= MOST_FOR_RLS ? NULL : "nlms";
    anc_enhancer *learner = NULL;
    anc_record about = {0};
    anc_status status = anc_enhancer_create(&learner, method, tuner->rate, tuner->channels,
                                            tuner->references, options);
    if (status == ANC_OK)
        status = hear_first_case(plan, learner);
    if (status == ANC_OK) {
        anc_enhancer_class.describe(learner, ANC_DEPTH_SUMMARY, &about);
        status = about.status;
    }
    for (size_t n = 0; status == ANC_OK && n < plan->variables; n++)
        taps[n] = anc_entry_at(anc_record_find(&about, "coefficients"), n);
    anc_record_clear(&about);
    anc_enhancer_destroy(learner);
    return status;
}

static anc_status learn(const anc_plan *plan, double *taps)
{
    const anc_record *start = &plan->tuner->start.values;
    const anc_entry *held = anc_record_find(start, "coefficients");
    for (size_t n = 0; held && n < held->count; n++)
        taps[n] = anc_entry_at(held, n);
    if (held)
        return ANC_OK;
    anc_options options = {0};
    anc_record_put(&options.values, "taps", anc_record_find(start, "taps"));
    anc_record_put(&options.values, "delay", anc_record_find(start, "delay"));
    const anc_status status =
        options.values.status == ANC_OK ? learn_with(plan, &options, taps) : options.values.status;
    anc_record_clear(&options.values);
    return status;
}

anc_status anc_plan_taps(anc_plan *plan, const double *range)
{
    const anc_tuner *tuner = plan->tuner;
    if (!tuner->references || !anc_record_find(&tuner->start.values, "step"))
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "%s cannot hold its coefficients fixed; search those of nlms or iir",
                        tuner->signature->name);
    double *starts, peak = 0;
    plan->write = write_taps;
    ANC_TRY(
        anc_plan_open(plan, tuner->channels * tuner->references * taps_of(tuner), STARTS, &starts));
    ANC_TRY(learn(plan, starts));
    for (size_t n = 0; n < plan->variables; n++)
        peak = anc_fmax(fabs(starts[n]), peak);
    plan->reach = peak > 0 ? REACH : 0;
    const double most = peak > 0 ? 2 * peak : 1;
    const double low = isnan(range[0]) ? -most : range[0], high = isnan(range[1]) ? most : range[1];
    for (size_t n = 0; n < plan->variables; n++) {
        plan->bounds[2 * n] = low;
        plan->bounds[2 * n + 1] = high;
    }
    for (size_t n = 0; n < STARTS * plan->variables; n++)
        starts[n] = anc_clamp(starts[n], low, high);
    return ANC_OK;
}
