#include "core/record.h"

#include "core/error.h"
#include "core/limit.h"
#include "core/memory.h"
#include "core/object.h"
#include "core/util.h"

#include <stdio.h>
#include <string.h>

size_t anc_value_size(anc_value_type type)
{
    if (type == ANC_VALUE_TEXT || type == ANC_VALUE_BYTES)
        return 1;
    if (type == ANC_VALUE_HANDLES)
        return sizeof(void *);
    return type == ANC_VALUE_FLOATS ? sizeof(float) : sizeof(double);
}

bool anc_entry_is_number(const anc_entry *entry)
{
    return entry->type == ANC_VALUE_REAL || entry->type == ANC_VALUE_INTEGER ||
           entry->type == ANC_VALUE_FLAG;
}

double anc_entry_at(const anc_entry *entry, size_t index)
{
    if (anc_entry_is_number(entry))
        return entry->number;
    return entry->type == ANC_VALUE_FLOATS ? ((const float *)entry->data)[index]
                                           : ((const double *)entry->data)[index];
}

void anc_entry_read(const anc_entry *entry, size_t first, size_t count, float *values)
{
    for (size_t n = 0; n < count; n++)
        values[n] = (float)anc_entry_at(entry, first + n);
}

static void entry_release(anc_entry *entry)
{
    if (entry->type == ANC_VALUE_HANDLES)
        for (size_t n = 0; n < entry->count; n++)
            anc_object_release(((void **)entry->data)[n]);
    free(entry->data);
}

void anc_record_clear(anc_record *record)
{
    for (size_t n = 0; n < record->count; n++)
        entry_release(&record->entries[n]);
    free(record->entries);
    *record = (anc_record){0};
}

void anc_record_fail(anc_record *record, anc_status status)
{
    if (record->status == ANC_OK)
        record->status = status;
}

void anc_record_release(void *record)
{
    anc_record_clear(record);
}

void anc_record_describe(const void *self, anc_depth depth, anc_record *record)
{
    (void)depth;
    anc_record_merge(record, self);
}

static const anc_class result_class = {"result", 0, anc_record_release, anc_record_describe, NULL};

anc_status anc_record_finish(anc_record *record, anc_status status, anc_result **result)
{
    anc_result *finished = NULL;
    if (status == ANC_OK)
        status = record->status;
    if (status == ANC_OK)
        status = ANC_ALLOC(finished, 1);
    if (status != ANC_OK) {
        anc_record_clear(record);
        return status;
    }
    *finished = *record;
    finished->object = (anc_object){&result_class, 1};
    *record = (anc_record){0};
    *result = finished;
    return ANC_OK;
}

static bool full_name(anc_record *record, const char *name, const char *suffix, char *full)
{
    if (record->status != ANC_OK)
        return false;
    if (snprintf(full, ANC_NAME_SIZE, "%s%s%s", record->group, name, suffix) >= ANC_NAME_SIZE)
        record->status =
            ANC_FAIL(ANC_ERR_LIMIT, "the name \"%.40s...\" is past the limit of %d bytes", name,
                     ANC_NAME_SIZE - 1);
    return record->status == ANC_OK;
}

void anc_record_enter(anc_record *record, const char *group)
{
    char full[ANC_NAME_SIZE];
    if (full_name(record, group, ".", full))
        memcpy(record->group, full, ANC_NAME_SIZE);
}

void anc_record_leave(anc_record *record)
{
    size_t length = strlen(record->group);
    do
        record->group[length ? --length : 0] = '\0';
    while (length && record->group[length - 1] != '.');
}

const anc_entry *anc_record_find(const anc_record *record, const char *name)
{
    for (size_t n = 0; record && name && n < record->count; n++)
        if (strcmp(record->entries[n].name, name) == 0)
            return &record->entries[n];
    return NULL;
}

static anc_entry *new_slot(anc_record *record)
{
    if (record->count == record->capacity) {
        const size_t capacity = 2 * record->capacity + 8;
        anc_entry *entries = anc_resize(record->entries, capacity, sizeof *entries);
        if (!entries)
            return NULL;
        record->entries = entries;
        record->capacity = capacity;
    }
    return &record->entries[record->count++];
}

/* Takes over what `entry` owns. */
static bool put(anc_record *record, const char *name, anc_entry *entry)
{
    if (full_name(record, name, "", entry->name)) {
        anc_entry *slot = (anc_entry *)anc_record_find(record, entry->name);
        if (slot)
            entry_release(slot);
        else
            slot = new_slot(record);
        if (slot) {
            *slot = *entry;
            return true;
        }
        record->status = ANC_ERR_MEMORY;
    }
    entry_release(entry);
    return false;
}

static void put_number(anc_record *record, const char *name, anc_value_type type, double value)
{
    put(record, name, &(anc_entry){.type = type, .number = value, .count = 1});
}

void anc_record_real(anc_record *record, const char *name, double value)
{
    put_number(record, name, ANC_VALUE_REAL, value);
}

void anc_record_integer(anc_record *record, const char *name, size_t value)
{
    put_number(record, name, ANC_VALUE_INTEGER, (double)value);
}

void anc_record_flag(anc_record *record, const char *name, bool value)
{
    put_number(record, name, ANC_VALUE_FLAG, value);
}

void anc_record_text(anc_record *record, const char *name, const char *text)
{
    anc_record_array(record, name, ANC_VALUE_TEXT, 1, (size_t[]){strlen(text) + 1}, text);
}

static bool fits(anc_record *record, const char *name, const anc_entry *entry)
{
    if (record->status == ANC_OK)
        record->status =
            anc_check_bytes(name, (double)entry->count * (double)anc_value_size(entry->type));
    return record->status == ANC_OK;
}

void *anc_record_array(anc_record *record, const char *name, anc_value_type type, size_t rank,
                       const size_t *shape, const void *values)
{
    anc_entry entry = {.type = type, .rank = rank, .count = anc_product(rank, shape)};
    for (size_t axis = 0; axis < rank; axis++)
        entry.shape[axis] = shape[axis];
    if (!fits(record, name, &entry))
        return NULL;
    entry.data = anc_alloc(entry.count, anc_value_size(type));
    if (!entry.data) {
        record->status = ANC_ERR_MEMORY;
        return NULL;
    }
    if (values)
        memcpy(entry.data, values, entry.count * anc_value_size(type));
    if (type == ANC_VALUE_HANDLES)
        for (size_t n = 0; n < entry.count; n++)
            anc_object_retain(((void **)entry.data)[n]);
    return put(record, name, &entry) ? entry.data : NULL;
}

float *anc_record_audio(anc_record *record, const char *name, size_t frames, size_t channels)
{
    return anc_record_array(record, name, ANC_VALUE_FLOATS, 2, (size_t[]){frames, channels}, NULL);
}

void *anc_record_resize(anc_record *record, size_t size)
{
    if (record->status != ANC_OK)
        return NULL;
    anc_entry resized = record->entries[record->count - 1];
    resized.shape[0] = size;
    resized.count = anc_product(resized.rank, resized.shape);
    if (!fits(record, resized.name, &resized))
        return NULL;
    resized.data = anc_resize(resized.data, resized.count, anc_value_size(resized.type));
    if (resized.data)
        record->entries[record->count - 1] = resized;
    else
        record->status = ANC_ERR_MEMORY;
    return resized.data;
}

void anc_record_put(anc_record *record, const char *name, const anc_entry *entry)
{
    if (anc_entry_is_number(entry))
        put_number(record, name, entry->type, entry->number);
    else if (entry->type == ANC_VALUE_TEXT)
        anc_record_text(record, name, entry->data);
    else
        anc_record_array(record, name, entry->type, entry->rank, entry->shape, entry->data);
}

void anc_record_merge(anc_record *record, const anc_record *source)
{
    for (size_t n = 0; n < source->count; n++)
        anc_record_put(record, source->entries[n].name, &source->entries[n]);
}

void anc_record_select(anc_record *record, const anc_record *source, const char *group)
{
    const size_t length = strlen(group);
    for (size_t n = 0; n < source->count; n++) {
        const anc_entry *entry = &source->entries[n];
        if (strncmp(entry->name, group, length) != 0 || entry->name[length] != '.')
            continue;
        anc_record_put(record, entry->name + length + 1, entry);
    }
}

anc_status anc_record_expect(const anc_record *record, const char *name, anc_value_type type,
                             size_t rank, const anc_entry **entry)
{
    const anc_entry *found = anc_record_find(record, name);
    if (!found || found->type != type || found->rank != rank)
        return ANC_FAIL(ANC_ERR_FORMAT, "its \"%s\" is missing or has the wrong form", name);
    *entry = found;
    return ANC_OK;
}

int anc_record_rate(const anc_record *record)
{
    const double rate = anc_result_number(record, "rate");
    return rate > 0 && rate <= ANC_MAX_RATE ? (int)rate : 0;
}

size_t anc_record_count(const anc_record *record, const char *name)
{
    const double count = anc_result_number(record, name);
    return count >= 0 && count <= INT32_MAX ? (size_t)count : SIZE_MAX;
}
