#include "core/memory.h"
#include "core/record.h"

#include <math.h>

void anc_result_destroy(anc_result *result)
{
    anc_object_release(result);
}

const char *anc_result_name(const anc_result *result, size_t index)
{
    return result && index < result->count ? result->entries[index].name : NULL;
}

anc_value_type anc_result_type(const anc_result *result, const char *name)
{
    const anc_entry *entry = anc_record_find(result, name);
    return entry ? entry->type : ANC_VALUE_NONE;
}

double anc_result_number(const anc_result *result, const char *name)
{
    const anc_entry *entry = anc_record_find(result, name);
    return entry && anc_entry_is_number(entry) ? entry->number : NAN;
}

static const void *data_of(const anc_result *result, const char *name, anc_value_type type)
{
    const anc_entry *entry = anc_record_find(result, name);
    return entry && entry->type == type ? entry->data : NULL;
}

const char *anc_result_text(const anc_result *result, const char *name)
{
    return data_of(result, name, ANC_VALUE_TEXT);
}

const float *anc_result_floats(const anc_result *result, const char *name)
{
    return data_of(result, name, ANC_VALUE_FLOATS);
}

const double *anc_result_doubles(const anc_result *result, const char *name)
{
    return data_of(result, name, ANC_VALUE_DOUBLES);
}

const void *anc_result_bytes(const anc_result *result, const char *name)
{
    return data_of(result, name, ANC_VALUE_BYTES);
}

size_t anc_result_rank(const anc_result *result, const char *name)
{
    const anc_entry *entry = anc_record_find(result, name);
    return entry && entry->type != ANC_VALUE_TEXT ? entry->rank : 0;
}

size_t anc_result_size(const anc_result *result, const char *name, size_t axis)
{
    return axis < anc_result_rank(result, name) ? anc_record_find(result, name)->shape[axis] : 0;
}
