#include "core/object.h"

#include "core/memory.h"
#include "core/options.h"

void *anc_object_create(const anc_class *type, size_t size)
{
    anc_object *object = anc_alloc(1, size);
    if (object) {
        object->type = type;
        atomic_init(&object->references, 1);
    }
    return object;
}

void *anc_object_retain(const void *thing)
{
    anc_object *object = (anc_object *)thing;
    atomic_fetch_add(&object->references, 1);
    return object;
}

void anc_object_release(void *thing)
{
    anc_object *object = thing;
    if (!object || atomic_fetch_sub(&object->references, 1) > 1)
        return;
    if (object->type->release)
        object->type->release(object);
    free(object);
}

anc_status anc_object_restore(void **thing, const anc_class *type, anc_depth depth,
                              const anc_result *record)
{
    anc_options options = {.source = record};
    anc_record_select(&options.values, record, "options");
    anc_status status = options.values.status;
    if (status == ANC_OK)
        status = type->restore(thing, depth, record, &options);
    anc_record_clear(&options.values);
    return status;
}

void anc_object_record(const void *thing, anc_depth depth, anc_result *record)
{
    anc_record_enter(record, anc_class_of(thing)->kind);
    anc_class_of(thing)->describe(thing, depth, record);
    anc_record_leave(record);
}

anc_status anc_object_restore_within(void **thing, const anc_class *type, const anc_result *record)
{
    anc_record own = {0};
    anc_record_select(&own, record, type->kind);
    const anc_status status =
        own.status == ANC_OK ? anc_object_restore(thing, type, ANC_DEPTH_STORED, &own) : own.status;
    anc_record_clear(&own);
    return status;
}
