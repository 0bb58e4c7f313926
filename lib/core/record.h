/* A record of named values. Results, options and stored files are all records.
 *
 * The first failure sticks to the record and makes later additions do nothing, so a writer adds
 * everything and checks once, with anc_record_finish(). */
#ifndef ANC_CORE_RECORD_H
#define ANC_CORE_RECORD_H

#include "core/object.h"

#include <stdbool.h>

enum { ANC_MAX_RANK = 4, ANC_NAME_SIZE = 96 };

typedef struct {
    char name[ANC_NAME_SIZE];
    anc_value_type type;
    double number; /* of a real, integer or flag */
    size_t rank, shape[ANC_MAX_RANK], count;
    void *data; /* of a text or an array */
} anc_entry;

typedef struct anc_result {
    anc_object object; /* only in one that a user holds */
    anc_entry *entries;
    size_t count, capacity;
    anc_status status;
    char group[ANC_NAME_SIZE]; /* goes in front of the names being added */
} anc_record;

/* For the class of results and of options. */
void anc_record_release(void *record);
void anc_record_describe(const void *self, anc_depth depth, anc_record *record);

/* Frees the contents, and leaves an empty record. */
void anc_record_clear(anc_record *record);

/* Moves the contents into a new result if the record and `status` are good, else frees them. */
anc_status anc_record_finish(anc_record *record, anc_status status, anc_result **result);

/* Makes the record fail, unless it has already. */
void anc_record_fail(anc_record *record, anc_status status);

/* Until the matching leave, names are added under "group.". Groups nest. */
void anc_record_enter(anc_record *record, const char *group);
void anc_record_leave(anc_record *record);

/* Each replaces an entry of the same name. */
void anc_record_real(anc_record *record, const char *name, double value);
void anc_record_integer(anc_record *record, const char *name, size_t value);
void anc_record_flag(anc_record *record, const char *name, bool value);
void anc_record_text(anc_record *record, const char *name, const char *text);

/* Adds a copy of `values`, or zeros if that is NULL, and gives the record's own array to fill in;
 * NULL on failure. */
void *anc_record_array(anc_record *record, const char *name, anc_value_type type, size_t rank,
                       const size_t *shape, const void *values);
float *anc_record_audio(anc_record *record, const char *name, size_t frames, size_t channels);

/* Changes the first size of the latest array, keeping its values; NULL on failure. */
void *anc_record_resize(anc_record *record, size_t size);

/* Copies one entry under a new name, or all of another record's. */
void anc_record_put(anc_record *record, const char *name, const anc_entry *entry);
void anc_record_merge(anc_record *record, const anc_record *source);

/* Copies the entries under "group." in `source`, without that prefix. */
void anc_record_select(anc_record *record, const anc_record *source, const char *group);

/* NULL if there is no such entry. */
const anc_entry *anc_record_find(const anc_record *record, const char *name);

/* For reading stored things: fails with ANC_ERR_FORMAT unless it has this type and rank. */
anc_status anc_record_expect(const anc_record *record, const char *name, anc_value_type type,
                             size_t rank, const anc_entry **entry);

/* An integer entry as a rate; 0, which is past the limits, if it is no such thing. */
int anc_record_rate(const anc_record *record);

/* An integer entry as a count; SIZE_MAX, which is past the limits, if it is no such thing. */
size_t anc_record_count(const anc_record *record, const char *name);

bool anc_entry_is_number(const anc_entry *entry);
size_t anc_value_size(anc_value_type type);

/* Value `index` of an array of floats or doubles, and `count` of them as floats. */
double anc_entry_at(const anc_entry *entry, size_t index);
void anc_entry_read(const anc_entry *entry, size_t first, size_t count, float *values);

#endif
