/* A controller's life cycle, options and coefficients. Streaming is in shell.c. */
#include "control/controller.h"

#include "core/check.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/options.h"
#include "core/util.h"

#include <string.h>

#define DEFAULT_FILTER_SECONDS 0.032
#define DEFAULT_SLACK_SECONDS 0.02

static void publish(const anc_ctx *controller)
{
    if (controller->algorithm->publish)
        controller->algorithm->publish(controller->instance);
}

void anc_ctx_adopt(anc_ctx *controller)
{
    const anc_float_mode mode = anc_flush_denormals();
    if (controller->algorithm->adopt)
        controller->algorithm->adopt(controller->instance);
    anc_float_mode_set(mode);
}

void anc_ctx_take_paths(anc_ctx *controller)
{
    if (!anc_estimate_can_change(&controller->estimate))
        return;
    const anc_float_mode mode = anc_flush_denormals();
    anc_estimate_refresh(&controller->estimate);
    anc_front_take_paths(controller);
    anc_speakers_load(&controller->model);
    anc_monitor_start(&controller->monitor, controller->instance);
    if (controller->algorithm->take_paths)
        controller->algorithm->take_paths(controller->instance);
    anc_float_mode_set(mode);
}

static anc_status settle_taps(anc_instance *instance, double seconds)
{
    const anc_plant *plant = instance->plant;
    const anc_entry *given = instance->coefficients;
    if (!given) {
        if (!instance->taps)
            instance->taps =
                anc_plant_default_taps(plant, seconds > 0 ? seconds : DEFAULT_FILTER_SECONDS) +
                instance->lookahead;
        return anc_check_count("taps", instance->taps, ANC_MAX_TAPS);
    }
    const bool single = given->rank == 1 && plant->references * plant->speakers == 1;
    if (!single && (given->rank != 3 || given->shape[0] != plant->references ||
                    given->shape[1] != plant->speakers))
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "the coefficients must have the shape (%zu, %zu, taps) for this plant: "
                        "that is (references, loudspeakers, taps)",
                        plant->references, plant->speakers);
    const size_t taps = given->shape[given->rank - 1];
    if (instance->taps && instance->taps != taps)
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "taps is %zu, but the coefficients have %zu; leave taps out",
                        instance->taps, taps);
    instance->taps = taps;
    return anc_check_count("taps", taps, ANC_MAX_TAPS);
}

/* Refuses what is plainly too large, before the paths are copied with their slack. The filter is
 * held at least once, and those paths as they are, as changes and as spectra of twice the size. */
static anc_status check_least_size(const anc_instance *instance, const anc_plant *plant)
{
    const double filter = (double)plant->references * (double)instance->taps;
    const double paths = 4 * (double)plant->mics * instance->slack * plant->rate;
    return anc_check_bytes("the controller",
                           (double)plant->speakers * (filter + paths) * sizeof(float));
}

static void lay_out(void *owner, anc_state *state)
{
    anc_ctx *controller = owner;
    anc_estimate_layout(&controller->estimate, state);
    anc_front_layout(controller, state);
    anc_shell_layout(controller, state);
    if (controller->algorithm->layout)
        controller->algorithm->layout(controller->instance, state);
}

static anc_status build(anc_ctx *controller, const anc_plant *plant, const anc_options *options)
{
    const anc_algorithm *algorithm = controller->algorithm;
    anc_instance *instance = controller->instance = anc_alloc(1, algorithm->size);
    if (!instance)
        return ANC_ERR_MEMORY;
    controller->estimate.given = anc_plant_retain(plant);
    ANC_TRY(anc_options_parse(options, &algorithm->signature,
                              (void *[]){instance, instance, instance}));
    if (isnan(instance->limit))
        instance->limit = plant->drive.limit;
    if (isnan(instance->slack))
        instance->slack = instance->modelling ? DEFAULT_SLACK_SECONDS : 0;
    ANC_TRY(check_least_size(instance, plant));
    ANC_TRY(anc_estimate_create(&controller->estimate, instance));
    instance->plant = controller->estimate.seen;
    ANC_TRY(settle_taps(instance, algorithm->filter_seconds));
    ANC_TRY(algorithm->configure(instance));
    ANC_TRY(anc_front_check(controller));

    ANC_TRY(
        anc_state_create_from(&controller->state, "the controller", lay_out, controller, options));
    ANC_TRY(anc_shell_start(controller));
    ANC_TRY(anc_front_start(controller));
    if (algorithm->start)
        ANC_TRY(algorithm->start(instance));
    if (instance->coefficients) {
        const anc_state_row *row = anc_state_find(&controller->state, "coefficients");
        anc_entry_read(instance->coefficients, 0, instance->coefficients->count,
                       anc_state_memory(&controller->state, row));
        instance->coefficients = NULL;
    }
    anc_ctx_adopt(controller);
    return ANC_OK;
}

anc_status anc_ctx_create(anc_ctx **controller, const char *algorithm, const anc_plant *plant,
                          const anc_options *options)
{
    size_t index = 0;
    ANC_REQUIRE(controller);
    ANC_REQUIRE(plant);
    if (algorithm)
        ANC_TRY(anc_find_name("controller", algorithm, anc_algorithm_name, &index));
    anc_ctx *created = anc_object_create(&anc_ctx_class, sizeof *created);
    if (!created)
        return ANC_ERR_MEMORY;
    created->algorithm = anc_algorithm_at(index);
    ANC_HAND_OVER(controller, created, build(created, plant, options));
}

void anc_ctx_destroy(anc_ctx *controller)
{
    anc_object_release(controller);
}

const anc_plant *anc_ctx_plant(const anc_ctx *controller)
{
    return controller ? controller->estimate.given : NULL;
}

size_t anc_ctx_inputs(const anc_ctx *controller)
{
    return controller ? controller->instance->plant->references : 0;
}

anc_status anc_ctx_estimate(anc_plant **plant, const anc_ctx *controller)
{
    ANC_REQUIRE(plant);
    ANC_REQUIRE(controller);
    return anc_plant_copy(plant, controller->estimate.current);
}

anc_status anc_ctx_reset(anc_ctx *controller, int keep_learned)
{
    ANC_REQUIRE(controller);
    anc_offer_take_at_once(controller);
    publish(controller);
    if (!keep_learned && controller->algorithm->adapt)
        anc_state_clear_table(&controller->state, controller->algorithm->state);
    if (!keep_learned && controller->instance->modelling)
        anc_state_clear_table(&controller->state, anc_estimate_state);
    anc_state_clear(&controller->state, false);
    anc_ctx_take_paths(controller);
    anc_ctx_adopt(controller);
    return ANC_OK;
}

anc_status anc_ctx_get_option(const anc_ctx *controller, const char *name, double *value)
{
    ANC_REQUIRE(controller);
    return anc_option_read(&controller->algorithm->signature, controller->instance, name, value);
}

anc_status anc_ctx_set_option(anc_ctx *controller, const char *name, double value)
{
    ANC_REQUIRE(controller);
    return anc_option_change(&controller->algorithm->signature, controller->instance, name, value);
}

anc_status anc_ctx_find_coefficients(const anc_ctx *controller, size_t count, float **coefficients)
{
    ANC_REQUIRE(controller);
    const anc_state_row *row = anc_state_find(&controller->state, "coefficients");
    if (!row)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "a %s controller has no coefficients",
                        controller->algorithm->signature.name);
    if (count != anc_product(row->rank, row->shape))
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "%zu coefficients do not fit a filter of the shape (%zu, %zu, %zu): that "
                        "is (references, loudspeakers, taps)",
                        count, row->shape[0], row->shape[1], row->shape[2]);
    *coefficients = anc_state_memory(&controller->state, row);
    return ANC_OK;
}

anc_status anc_ctx_get_coefficients(const anc_ctx *controller, float *coefficients, size_t count)
{
    float *own;
    ANC_REQUIRE(coefficients);
    ANC_TRY(anc_ctx_find_coefficients(controller, count, &own));
    publish(controller);
    memcpy(coefficients, own, count * sizeof *own);
    return ANC_OK;
}

anc_status anc_ctx_set_coefficients(anc_ctx *controller, const float *coefficients, size_t count)
{
    float *own;
    ANC_REQUIRE(coefficients);
    ANC_TRY(anc_ctx_find_coefficients(controller, count, &own));
    ANC_TRY(anc_check_coefficients(coefficients, count));
    publish(controller);
    memcpy(own, coefficients, count * sizeof *own);
    anc_ctx_adopt(controller);
    return ANC_OK;
}

/* What a file holds must be fit to run: this stands before saving, and after loading. */
static anc_status check_stored(const anc_ctx *controller)
{
    if (controller->algorithm == &anc_custom)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "a custom controller cannot be saved, since its algorithm "
                        "is your own code; save its filter as a fixed one");
    return anc_state_check_learned(&controller->state);
}

static void release(void *self)
{
    anc_ctx *controller = self;
    anc_offer_release(&controller->offer);
    anc_front_release(&controller->front);
    anc_speakers_release(&controller->model);
    anc_state_release(&controller->state);
    if (!controller->instance)
        return;
    if (controller->algorithm->release)
        controller->algorithm->release(controller->instance);
    anc_estimate_release(&controller->estimate);
    free(controller->instance);
}

void anc_ctx_record_status(const anc_ctx *controller, anc_record *record)
{
    static const char *const names[] = {"running", "frozen", "checking", "backed_off", "retrying"};
    anc_record_text(record, "status", names[anc_ctx_status(controller)]);
    anc_record_text(record, "reason", anc_ctx_reason(controller));
    anc_record_integer(record, "backoffs", controller->monitor.state->guard.backoffs);
}

static void describe(const void *self, anc_depth depth, anc_record *record)
{
    const anc_ctx *controller = self;
    const anc_signature *signature = &controller->algorithm->signature;
    anc_record_text(record, "algorithm", signature->name);
    for (size_t t = 0; t < ANC_MAX_TABLES; t++)
        anc_settings_record(record, signature->tables[t], controller->instance);
    anc_object_record(controller->estimate.given, depth, record);
    if (controller->algorithm->held)
        anc_object_record(controller->algorithm->held(controller->instance), depth, record);
    if (depth == ANC_DEPTH_SUMMARY) {
        anc_record_integer(record, "block", anc_ctx_block(controller));
        anc_record_integer(record, "inputs", anc_ctx_inputs(controller));
        anc_ctx_record_status(controller, record);
        return;
    }
    publish(controller);
    if (depth == ANC_DEPTH_STORED)
        anc_record_fail(record, check_stored(controller));
    anc_state_record(&controller->state, depth, record);
}

static anc_status restore_state(anc_ctx *controller, anc_depth depth, const anc_record *record)
{
    ANC_TRY(anc_state_restore(&controller->state, ANC_DEPTH_STORED, record));
    if (depth == ANC_DEPTH_STORED)
        ANC_TRY(check_stored(controller));
    anc_ctx_take_paths(controller);
    anc_ctx_adopt(controller);
    return depth == ANC_DEPTH_STORED ? ANC_OK
                                     : anc_state_restore(&controller->state, depth, record);
}

/* Copies the options, and adds the handle that the algorithm holds. */
static anc_status restore_options(anc_options *all, const char *algorithm, const anc_record *record,
                                  const anc_options *options)
{
    size_t index;
    ANC_TRY(anc_find_name("controller", algorithm, anc_algorithm_name, &index));
    const anc_class *type = anc_algorithm_at(index)->held_class;
    anc_record_merge(&all->values, &options->values);
    if (type) {
        void *held;
        ANC_TRY(anc_object_restore_within(&held, type, record));
        anc_record_array(&all->values, type->kind, ANC_VALUE_HANDLES, 1, (size_t[]){1}, &held);
        anc_object_release(held);
    }
    return all->values.status;
}

static anc_status restore(void **self, anc_depth depth, const anc_record *record,
                          const anc_options *options)
{
    const anc_entry *algorithm;
    anc_plant *plant;
    ANC_TRY(anc_record_expect(record, "algorithm", ANC_VALUE_TEXT, 1, &algorithm));
    ANC_TRY(anc_object_restore_within((void **)&plant, &anc_plant_class, record));
    anc_ctx *controller = NULL;
    anc_options all = {.source = record};
    anc_status status = restore_options(&all, algorithm->data, record, options);
    if (status == ANC_OK)
        status = anc_ctx_create(&controller, algorithm->data, plant, &all);
    anc_record_clear(&all.values);
    anc_plant_destroy(plant);
    ANC_TRY(status);
    ANC_HAND_OVER(self, controller, restore_state(controller, depth, record));
}

const anc_class anc_ctx_class = {"controller", 1, release, describe, restore};
