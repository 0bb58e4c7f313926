/* Describing, copying, saving and loading a thing of any kind. */
#include "acoustics/room.h"
#include "acoustics/stream.h"
#include "control/controller.h"
#include "core/error.h"
#include "core/util.h"
#include "enhance/enhancer.h"
#include "io/safetensors.h"
#include "io/stored.h"
#include "metric/scorer.h"
#include "neural/model.h"
#include "opt/optimizer.h"

#include <anc/storage.h>

static const anc_class *const classes[] = {
    &anc_room_class,   &anc_plant_class,    &anc_stream_class,    &anc_ctx_class,
    &anc_scorer_class, &anc_enhancer_class, &anc_optimizer_class, &anc_model_class,
};

const char *anc_kind(const void *thing)
{
    return thing ? anc_class_of(thing)->kind : NULL;
}

void anc_destroy(void *thing)
{
    anc_object_release(thing);
}

anc_status anc_describe(anc_result **result, const void *thing)
{
    ANC_REQUIRE(result);
    ANC_REQUIRE(thing);
    anc_record record = {0};
    anc_class_of(thing)->describe(thing, ANC_DEPTH_SUMMARY, &record);
    return anc_record_finish(&record, ANC_OK, result);
}

anc_status anc_copy(void **copy, const void *thing)
{
    ANC_REQUIRE(copy);
    ANC_REQUIRE(thing);
    anc_record record = {0};
    anc_status status = anc_write_down(thing, ANC_DEPTH_WHOLE, &record);
    if (status == ANC_OK)
        status = anc_object_restore(copy, anc_class_of(thing), ANC_DEPTH_WHOLE, &record);
    anc_record_clear(&record);
    return status;
}

anc_status anc_freeze(anc_result **result, const void *thing)
{
    ANC_REQUIRE(result);
    ANC_REQUIRE(thing);
    anc_record record = {0}, encoded = {0};
    anc_status status = anc_write_down(thing, ANC_DEPTH_WHOLE, &record);
    if (status == ANC_OK)
        status = anc_safetensors_encode(&record, &encoded);
    anc_record_clear(&record);
    return anc_record_finish(&encoded, status, result);
}

anc_status anc_save(const void *thing, const char *path)
{
    ANC_REQUIRE(thing);
    ANC_REQUIRE(path);
    anc_record record = {0};
    anc_status status = anc_write_down(thing, ANC_DEPTH_STORED, &record);
    if (status == ANC_OK)
        status = anc_stored_save(&record, path);
    anc_record_clear(&record);
    return status;
}

static anc_stored_reading reading_of(const anc_class *const *wanted, anc_depth depth)
{
    return (anc_stored_reading){wanted ? wanted : classes, wanted ? 1 : ANC_COUNT(classes),
                                .depth = depth};
}

static anc_status restore(void **thing, anc_stored_reading *reading, anc_status status)
{
    if (status == ANC_OK)
        status = anc_object_restore(thing, reading->type, reading->depth, &reading->record);
    anc_record_clear(&reading->record);
    return status;
}

static anc_status decode(void **thing, anc_depth depth, const void *bytes, size_t size)
{
    ANC_REQUIRE(thing);
    ANC_REQUIRE(bytes);
    anc_stored_reading reading = reading_of(NULL, depth);
    return restore(thing, &reading, anc_stored_decode(&reading, bytes, size));
}

anc_status anc_thaw(void **thing, const void *bytes, size_t size)
{
    return decode(thing, ANC_DEPTH_WHOLE, bytes, size);
}

anc_status anc_model_bundled(anc_model **model)
{
    static const unsigned char bytes[] = {
#include "bundled_model.h"
    };
    return decode((void **)model, ANC_DEPTH_STORED, bytes, sizeof bytes);
}

static anc_status load_kind(void **thing, const anc_class *wanted, const char *path)
{
    ANC_REQUIRE(thing);
    ANC_REQUIRE(path);
    anc_stored_reading reading = reading_of(wanted ? &wanted : NULL, ANC_DEPTH_STORED);
    const anc_status status = restore(thing, &reading, anc_stored_load(&reading, path));
    if (status != ANC_OK)
        anc_prefix_error("cannot load %s", path);
    return status;
}

anc_status anc_load(void **thing, const char *path)
{
    return load_kind(thing, NULL, path);
}

anc_status anc_plant_load(anc_plant **plant, const char *path)
{
    return load_kind((void **)plant, &anc_plant_class, path);
}

anc_status anc_ctx_load(anc_ctx **controller, const char *path)
{
    return load_kind((void **)controller, &anc_ctx_class, path);
}

anc_status anc_enhancer_load(anc_enhancer **enhancer, const char *path)
{
    return load_kind((void **)enhancer, &anc_enhancer_class, path);
}

anc_status anc_opt_load(opt_ctx **optimizer, const char *path)
{
    return load_kind((void **)optimizer, &anc_optimizer_class, path);
}

anc_status anc_model_load(anc_model **model, const char *path)
{
    return load_kind((void **)model, &anc_model_class, path);
}
