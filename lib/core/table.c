#include "core/table.h"

#include "core/check.h"
#include "core/error.h"
#include "core/object.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_OPTIONS = 64 };

bool anc_option_is_number(const anc_option_spec *spec)
{
    return spec->type != ANC_OPTION_ARRAY && spec->type != ANC_OPTION_HANDLE;
}

static bool is_double(const anc_option_spec *spec)
{
    return spec->type == ANC_OPTION_REAL || isnan(spec->initial);
}

double anc_option_get(const anc_option_spec *spec, const void *settings)
{
    const void *field = (const char *)settings + spec->offset;
    if (is_double(spec))
        return *(const double *)field;
    if (spec->type == ANC_OPTION_FLAG)
        return *(const bool *)field;
    if (spec->type == ANC_OPTION_SEED)
        return (double)*(const uint64_t *)field;
    return (double)*(const size_t *)field;
}

static void store_number(const anc_option_spec *spec, void *settings, double value)
{
    void *field = (char *)settings + spec->offset;
    if (is_double(spec))
        *(double *)field = value;
    else if (spec->type == ANC_OPTION_FLAG)
        *(bool *)field = value != 0;
    else if (spec->type == ANC_OPTION_SEED)
        *(uint64_t *)field = (uint64_t)value;
    else
        *(size_t *)field = (size_t)value;
}

static void store_entry(const anc_option_spec *spec, void *settings, const anc_entry *entry)
{
    *(const anc_entry **)((char *)settings + spec->offset) = entry;
}

static anc_status wrong_type(const anc_option_spec *spec, const char *wanted)
{
    return ANC_FAIL(ANC_ERR_ARGUMENT, "the option %s must be %s", spec->name, wanted);
}

static anc_status check_range(const anc_option_spec *spec, double value)
{
    const char *space = spec->unit ? " " : "", *unit = spec->unit ? spec->unit : "";
    if (isnan(value))
        return ANC_FAIL(ANC_ERR_NONFINITE, "%s is NaN; give a finite number", spec->name);
    if (value > spec->max)
        return ANC_FAIL(ANC_ERR_LIMIT, "%s %.16g is past the limit of %.16g%s%s", spec->name, value,
                        spec->max, space, unit);
    if (value < spec->min || (spec->above_min && value == spec->min))
        return ANC_FAIL(ANC_ERR_ARGUMENT, "%s %.16g is too small; it must be %s %.16g%s%s",
                        spec->name, value, spec->above_min ? "above" : "at least", spec->min, space,
                        unit);
    return ANC_OK;
}

anc_status anc_option_set(const anc_option_spec *spec, void *settings, double value)
{
    if (spec->type == ANC_OPTION_CHOICE)
        return wrong_type(spec, "a name");
    if (spec->type != ANC_OPTION_FLAG)
        ANC_TRY(check_range(spec, value));
    else if (value != 0 && value != 1)
        return wrong_type(spec, "true or false (1 or 0)");
    if (spec->type != ANC_OPTION_REAL && value != floor(value))
        return ANC_FAIL(ANC_ERR_ARGUMENT, "%s %g must be a whole number", spec->name, value);
    store_number(spec, settings, value);
    return ANC_OK;
}

static anc_status parse_choice(const anc_option_spec *spec, void *settings, const anc_entry *entry)
{
    if (entry->type != ANC_VALUE_TEXT)
        return wrong_type(spec, "a name");
    size_t count = 0;
    for (; spec->choices[count]; count++) {
        if (strcmp(spec->choices[count], entry->data) == 0) {
            store_number(spec, settings, (double)count);
            return ANC_OK;
        }
    }
    anc_note_unknown(spec->name, entry->data, spec->choices, count);
    return ANC_ERR_NAME;
}

/* A lone number passes as an array without axes. */
static anc_status check_array(const anc_option_spec *spec, const anc_entry *entry)
{
    if (entry->type != ANC_VALUE_FLOATS && entry->type != ANC_VALUE_DOUBLES &&
        !anc_entry_is_number(entry))
        return wrong_type(spec, "an array of numbers");
    for (size_t n = 0; n < entry->count; n++)
        if (!(fabs(anc_entry_at(entry, n)) <= fmax(spec->max, ANC_MAX_SAMPLE)))
            return ANC_FAIL(ANC_ERR_NONFINITE,
                            "%s holds %s at index %zu; every value must be finite and within +-%g",
                            spec->name, anc_bad_value(anc_entry_at(entry, n)), n, ANC_MAX_SAMPLE);
    return ANC_OK;
}

static anc_status check_handles(const anc_option_spec *spec, const anc_entry *entry)
{
    bool right = entry->type == ANC_VALUE_HANDLES;
    for (size_t n = 0; right && n < entry->count; n++)
        right = strcmp(anc_class_of(((void **)entry->data)[n])->kind, spec->kind) == 0;
    return right
               ? ANC_OK
               : ANC_FAIL(ANC_ERR_ARGUMENT, "the option %s takes only %ss", spec->name, spec->kind);
}

static anc_status parse_entry(const anc_option_spec *spec, void *settings, const anc_entry *entry)
{
    if (spec->type == ANC_OPTION_CHOICE)
        return parse_choice(spec, settings, entry);
    if (anc_option_is_number(spec)) {
        if (!anc_entry_is_number(entry))
            return wrong_type(spec, spec->type == ANC_OPTION_FLAG ? "true or false" : "a number");
        return anc_option_set(spec, settings, entry->number);
    }
    ANC_TRY(spec->type == ANC_OPTION_ARRAY ? check_array(spec, entry) : check_handles(spec, entry));
    store_entry(spec, settings, entry);
    return ANC_OK;
}

static const anc_option_spec *row_named(const anc_signature *signature, const char *name,
                                        size_t *table)
{
    for (*table = 0; *table < ANC_MAX_TABLES; ++*table)
        for (const anc_option_spec *row = signature->tables[*table]; row && row->name; row++)
            if (strcmp(row->name, name) == 0)
                return row;
    return NULL;
}

anc_status anc_option_find(const anc_signature *signature, const char *name,
                           const anc_option_spec **spec, size_t *table)
{
    *spec = row_named(signature, name, table);
    if (*spec)
        return ANC_OK;
    const char *known[MOST_OPTIONS];
    size_t count = 0;
    for (size_t t = 0; t < ANC_MAX_TABLES; t++)
        for (const anc_option_spec *row = signature->tables[t]; row && row->name; row++)
            if (count < MOST_OPTIONS)
                known[count++] = row->name;
    char what[ANC_NAME_SIZE];
    (void)snprintf(what, sizeof what, "%s option", signature->name);
    anc_note_unknown(what, name, known, count);
    return ANC_ERR_NAME;
}

static anc_status find_number(const anc_signature *signature, const char *name,
                              const anc_option_spec **spec)
{
    size_t table;
    ANC_REQUIRE(name);
    ANC_TRY(anc_option_find(signature, name, spec, &table));
    if (!anc_option_is_number(*spec))
        return ANC_FAIL(ANC_ERR_ARGUMENT, "the option %s is not a number, as this call needs",
                        name);
    return ANC_OK;
}

anc_status anc_option_read(const anc_signature *signature, const void *settings, const char *name,
                           double *value)
{
    const anc_option_spec *spec;
    ANC_REQUIRE(value);
    ANC_TRY(find_number(signature, name, &spec));
    *value = anc_option_get(spec, settings);
    return ANC_OK;
}

anc_status anc_option_change(const anc_signature *signature, void *settings, const char *name,
                             double value)
{
    const anc_option_spec *spec;
    ANC_TRY(find_number(signature, name, &spec));
    if (!spec->live)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "the option %s is not live; create a new %s to change it",
                        name, signature->name);
    return anc_option_set(spec, settings, value);
}

anc_status anc_options_parse(const anc_options *options, const anc_signature *signature,
                             void *const *settings)
{
    for (size_t t = 0; t < ANC_MAX_TABLES; t++) {
        for (const anc_option_spec *row = signature->tables[t]; row && row->name; row++) {
            if (anc_option_is_number(row))
                store_number(row, settings[t], row->initial);
            else
                store_entry(row, settings[t], NULL);
        }
    }
    for (size_t n = 0; options && n < options->values.count; n++) {
        const anc_entry *entry = &options->values.entries[n];
        const anc_option_spec *spec;
        size_t table;
        ANC_TRY(anc_option_find(signature, entry->name, &spec, &table));
        ANC_TRY(parse_entry(spec, settings[table], entry));
    }
    return ANC_OK;
}

anc_status anc_options_split(const anc_options *options, const anc_signature *signature,
                             anc_options *own, anc_options *rest)
{
    if (!options)
        return ANC_OK;
    own->progress = options->progress;
    own->user = options->user;
    for (size_t n = 0; n < options->values.count; n++) {
        const anc_entry *entry = &options->values.entries[n];
        const bool is_own = row_named(signature, entry->name, &(size_t){0}) != NULL;
        anc_record_put(&(is_own ? own : rest)->values, entry->name, entry);
    }
    return own->values.status == ANC_OK ? rest->values.status : own->values.status;
}

void anc_option_record(anc_record *record, const char *name, const anc_option_spec *spec,
                       double value)
{
    if (spec->type == ANC_OPTION_REAL || value > (double)SIZE_MAX)
        anc_record_real(record, name, value);
    else if (spec->type == ANC_OPTION_FLAG)
        anc_record_flag(record, name, value != 0);
    else if (spec->type == ANC_OPTION_CHOICE)
        anc_record_text(record, name, spec->choices[(size_t)value]);
    else
        anc_record_integer(record, name, (size_t)value);
}

void anc_settings_record(anc_record *record, const anc_option_spec *table, const void *settings)
{
    anc_record_enter(record, "options");
    for (const anc_option_spec *row = table; row && row->name; row++)
        if (anc_option_is_number(row) && !isnan(anc_option_get(row, settings)))
            anc_option_record(record, row->name, row, anc_option_get(row, settings));
    anc_record_leave(record);
}
