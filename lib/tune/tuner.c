/* A tuner's life cycle, and the setting out of its task. The search is in tune.c. */
#include "tune/tuner.h"

#include "control/controller.h"
#include "core/check.h"
#include "core/error.h"
#include "core/limit.h"
#include "core/memory.h"
#include "core/util.h"
#include "enhance/enhancer.h"

#include <anc/simulate.h>
#include <anc/sound.h>
#include <string.h>

/* A filter that is held is part of the enhancer, and not something that it has learned. */
static void take_enhancer(anc_tuner *tuner, const anc_enhancer *enhancer, const anc_record *about)
{
    const anc_method *method = enhancer->method;
    const anc_entry *coefficients = anc_record_find(about, "coefficients");
    tuner->signature = &method->signature;
    tuner->rate = enhancer->stage->rate;
    tuner->channels = enhancer->stage->channels;
    tuner->references = enhancer->stage->references;
    if (coefficients && method->is_fixed && method->is_fixed(enhancer->stage))
        anc_record_put(&tuner->start.values, "coefficients", coefficients);
}

static anc_status take_controller(anc_tuner *tuner, const anc_ctx *controller)
{
    tuner->signature = &controller->algorithm->signature;
    if (!controller->algorithm->adapt || controller->algorithm == &anc_custom)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "a %s controller has no options to tune; give an adaptive one, or search "
                        "with minimize",
                        tuner->signature->name);
    tuner->estimate = anc_plant_retain(anc_ctx_plant(controller));
    tuner->rate = tuner->estimate->rate;
    tuner->channels = tuner->estimate->references;
    tuner->lookahead = controller->instance->lookahead;
    return ANC_OK;
}

static anc_status build(anc_tuner *tuner, const void *start)
{
    const anc_class *type = anc_class_of(start);
    if (type != &anc_enhancer_class && type != &anc_ctx_class)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "an enhancer or a controller can be tuned, but not a %s",
                        type->kind);
    anc_record about = {0};
    type->describe(start, ANC_DEPTH_SUMMARY, &about);
    anc_record_select(&tuner->start.values, &about, "options");
    anc_status status = about.status;
    if (type == &anc_enhancer_class)
        take_enhancer(tuner, start, &about);
    else if (status == ANC_OK)
        status = take_controller(tuner, start);
    anc_record_clear(&about);
    return status == ANC_OK ? tuner->start.values.status : status;
}

anc_status anc_tuner_create(anc_tuner **tuner, const void *start)
{
    ANC_REQUIRE(tuner);
    ANC_REQUIRE(start);
    anc_tuner *created = anc_object_create(&anc_tuner_class, sizeof *created);
    if (!created)
        return ANC_ERR_MEMORY;
    ANC_HAND_OVER(tuner, created, build(created, start));
}

void anc_tuner_destroy(anc_tuner *tuner)
{
    anc_object_release(tuner);
}

static anc_status make_room(anc_tuner *tuner, anc_case_use use)
{
    if (use != ANC_CASE_TRAINING && use != ANC_CASE_VALIDATION)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "a case's use is ANC_CASE_TRAINING or ANC_CASE_VALIDATION, not %d",
                        (int)use);
    anc_cases *set = &tuner->sets[use];
    ANC_TRY(anc_check_count("cases", set->count + 1, ANC_MAX_LIST));
    if (set->count < set->capacity)
        return ANC_OK;
    anc_case *cases = anc_resize(set->cases, 2 * set->count + 1, sizeof *cases);
    if (!cases)
        return ANC_ERR_MEMORY;
    set->cases = cases;
    set->capacity = 2 * set->count + 1;
    return ANC_OK;
}

/* A case's signals are one allocation, which starts with the input. */
static anc_status add_case(anc_tuner *tuner, anc_case_use use, const anc_case *given)
{
    const size_t size = given->frames * tuner->channels;
    const size_t clean_size = given->clean ? size : 0;
    const size_t reference_size = given->frames * tuner->references;
    const double bytes = (double)(size + clean_size + reference_size) * sizeof(float);
    if (!given->frames)
        return ANC_FAIL(ANC_ERR_SHORT, "a signal to tune on is empty");
    ANC_TRY(anc_check_bytes("the signals to tune on", tuner->bytes + bytes));
    ANC_TRY(make_room(tuner, use));
    anc_case copy = {.frames = given->frames};
    ANC_TRY(ANC_ALLOC(copy.input, size + clean_size + reference_size));
    memcpy(copy.input, given->input, size * sizeof(float));
    if (given->clean)
        copy.clean = memcpy(copy.input + size, given->clean, size * sizeof(float));
    if (given->reference)
        copy.reference = memcpy(copy.input + size + clean_size, given->reference,
                                reference_size * sizeof(float));
    if (given->plant)
        copy.plant = anc_object_retain(given->plant);
    tuner->sets[use].cases[tuner->sets[use].count++] = copy;
    tuner->bytes += bytes;
    return ANC_OK;
}

anc_status anc_tuner_add_pair(anc_tuner *tuner, anc_case_use use, const float *clean,
                              size_t clean_frames, const float *noisy, const float *reference,
                              size_t frames)
{
    ANC_REQUIRE(tuner);
    if (tuner->estimate)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "a controller is tuned on noises, and not on pairs");
    if (!reference != !tuner->references)
        return ANC_FAIL(ANC_ERR_MISMATCH, "%s takes %s, and so must every pair",
                        tuner->signature->name, reference ? "no reference" : "a reference");
    ANC_TRY(anc_check_audio("the noisy signal", noisy, frames, tuner->channels));
    if (reference)
        ANC_TRY(anc_check_audio("the reference", reference, frames, tuner->references));
    if (clean) {
        ANC_TRY(anc_check_audio("the clean signal", clean, clean_frames, tuner->channels));
        if (fabs((double)frames - (double)clean_frames) >
            ANC_LENGTH_TOLERANCE * (double)clean_frames)
            return ANC_FAIL(ANC_ERR_MISMATCH,
                            "the noisy signal has %zu frames, but the clean one has %zu; the "
                            "lengths may differ by 5 %% at most, so cut them to the same part",
                            frames, clean_frames);
        frames = anc_min(frames, clean_frames);
    }
    return add_case(tuner, use,
                    &(anc_case){frames, (float *)noisy, (float *)clean, (float *)reference, NULL});
}

anc_status anc_tuner_add_noise(anc_tuner *tuner, anc_case_use use, const anc_plant *plant,
                               const float *noise, size_t frames, size_t channels)
{
    ANC_REQUIRE(tuner);
    ANC_REQUIRE(plant);
    if (!tuner->estimate)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "an enhancer is tuned on pairs, and not on noises");
    if (plant->references != tuner->channels)
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "the plant has %zu references, but the controller has %zu",
                        plant->references, tuner->channels);
    ANC_TRY(anc_check_channels("the noise", channels, plant->references, "reference"));
    ANC_TRY(anc_check_audio("the noise", noise, frames, tuner->channels));
    return add_case(tuner, use, &(anc_case){frames, (float *)noise, .plant = plant});
}

anc_status anc_tuner_set_range(anc_tuner *tuner, const char *name, double low, double high)
{
    ANC_REQUIRE(tuner);
    ANC_REQUIRE(name);
    const anc_option_spec *spec;
    size_t table;
    if (tuner->signature != &anc_iir.signature || strcmp(name, "coefficients") != 0)
        ANC_TRY(anc_option_find(tuner->signature, name, &spec, &table));
    if (!(isnan(low) && isnan(high)) && !(low <= high && isfinite(high - low)))
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "the range (%g, %g) of %s must be finite, and as (low, high)", low, high,
                        name);
    anc_record_array(&tuner->searched, name, ANC_VALUE_DOUBLES, 1, (size_t[]){2},
                     (double[]){low, high});
    const anc_status status = tuner->searched.status;
    tuner->searched.status = ANC_OK;
    return status;
}

anc_status anc_fitness_weigh(anc_fitness *fitness, const char *metric, double weight, int rate)
{
    anc_metric_list named;
    ANC_TRY(anc_metric_list_parse(&named, metric, rate));
    if (named.count != 1 || named.metrics[0]->is_curve)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "\"%.60s\" is not one metric that gives one number",
                        metric);
    if (!(weight > 0 && weight < INFINITY))
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "the weight %g of %s must be above 0 and finite; which way is better is "
                        "already known",
                        weight, metric);
    size_t place = 0;
    while (place < fitness->list.count && fitness->list.metrics[place] != named.metrics[0])
        place++;
    fitness->list.count = anc_max(fitness->list.count, place + 1);
    fitness->list.metrics[place] = named.metrics[0];
    fitness->weights[place] = strcmp(named.metrics[0]->better, "higher") == 0 ? -weight : weight;
    return ANC_OK;
}

anc_status anc_tuner_add_metric(anc_tuner *tuner, const char *metric, double weight)
{
    ANC_REQUIRE(tuner);
    ANC_REQUIRE(metric);
    return anc_fitness_weigh(&tuner->fitness, metric, weight, tuner->rate);
}

anc_status anc_tuner_set_measure(anc_tuner *tuner, anc_measure_fn objective, void *user)
{
    ANC_REQUIRE(tuner);
    tuner->fitness.objective = objective;
    tuner->fitness.user = user;
    return ANC_OK;
}

static anc_status simulate(const anc_tuner *tuner, const anc_options *options,
                           const anc_case *given, anc_result **result)
{
    anc_ctx *controller;
    ANC_TRY(anc_ctx_create(&controller, tuner->signature->name, tuner->estimate, options));
    anc_options how = {.progress = options->progress, .user = options->user};
    anc_record_integer(&how.values, "threads", 1);
    anc_record_integer(&how.values, "lookahead", tuner->lookahead);
    anc_status status = how.values.status;
    if (status == ANC_OK)
        status = anc_simulate(result, given->plant, controller, given->input, given->frames,
                              tuner->channels, &how);
    anc_record_clear(&how.values);
    anc_ctx_destroy(controller);
    return status;
}

anc_status anc_tuner_run(const anc_tuner *tuner, const anc_options *options, const anc_case *given,
                         anc_case_run *outcome)
{
    anc_result *result;
    if (tuner->estimate) {
        ANC_TRY(simulate(tuner, options, given, &result));
        *outcome = (anc_case_run){result, anc_result_floats(result, "error"),
                                  anc_result_floats(result, "disturbance"), given->plant->mics};
        return ANC_OK;
    }
    ANC_TRY(anc_enhance(&result, tuner->signature->name, given->input, given->frames,
                        tuner->channels, given->reference, tuner->references, tuner->rate,
                        options));
    *outcome =
        (anc_case_run){result, anc_result_floats(result, "samples"), given->clean, tuner->channels};
    return ANC_OK;
}

static anc_status check_tuned(const anc_tuner *tuner, bool as_controller)
{
    ANC_REQUIRE(tuner);
    if (!tuner->has_best || as_controller != (tuner->estimate != NULL))
        return ANC_FAIL(ANC_ERR_ARGUMENT, "this tuner has not tuned %s",
                        as_controller ? "a controller" : "an enhancer");
    return ANC_OK;
}

anc_status anc_tuner_enhancer(anc_enhancer **enhancer, const anc_tuner *tuner)
{
    ANC_TRY(check_tuned(tuner, false));
    return anc_enhancer_create(enhancer, tuner->signature->name, tuner->rate, tuner->channels,
                               tuner->references, &tuner->best);
}

anc_status anc_tuner_controller(anc_ctx **controller, const anc_tuner *tuner)
{
    ANC_TRY(check_tuned(tuner, true));
    return anc_ctx_create(controller, tuner->signature->name, tuner->estimate, &tuner->best);
}

static void release(void *self)
{
    anc_tuner *tuner = self;
    for (anc_cases *set = tuner->sets; set < tuner->sets + ANC_COUNT(tuner->sets); set++) {
        for (size_t n = 0; n < set->count; n++) {
            free(set->cases[n].input);
            anc_object_release((anc_plant *)set->cases[n].plant);
        }
        free(set->cases);
    }
    anc_object_release((anc_plant *)tuner->estimate);
    anc_record_clear(&tuner->start.values);
    anc_record_clear(&tuner->best.values);
    anc_record_clear(&tuner->searched);
}

static void describe(const void *self, anc_depth depth, anc_record *record)
{
    (void)depth;
    const anc_tuner *tuner = self;
    anc_record_text(record, "name", tuner->signature->name);
    anc_record_integer(record, "channels", tuner->channels);
    anc_record_integer(record, "references", tuner->references);
    anc_record_integer(record, "training", tuner->sets[ANC_CASE_TRAINING].count);
    anc_record_integer(record, "validation", tuner->sets[ANC_CASE_VALIDATION].count);
}

const anc_class anc_tuner_class = {"tuner", 0, release, describe, NULL};
