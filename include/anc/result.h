/* The named numbers, texts and arrays that a job gives back.
 *
 *     const double *nmse = anc_result_doubles(run, "nmse");
 *     size_t frames = anc_result_size(run, "error", 0);
 *     anc_result_destroy(run);
 *
 * Pointers into a result are valid until it is destroyed. A dot in a name marks a group, as in
 * "options.taps". */
#ifndef ANC_RESULT_H
#define ANC_RESULT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anc_result anc_result;

typedef enum anc_value_type {
    ANC_VALUE_NONE = 0, /* there is no such name */
    ANC_VALUE_REAL = 1,
    ANC_VALUE_INTEGER = 2,
    ANC_VALUE_FLAG = 3,
    ANC_VALUE_TEXT = 4,
    ANC_VALUE_FLOATS = 5,
    ANC_VALUE_DOUBLES = 6,
    ANC_VALUE_BYTES = 7,
    ANC_VALUE_HANDLES = 8 /* in options only */
} anc_value_type;

void anc_result_destroy(anc_result *result);

/* The names in order, from index 0; NULL past the last. */
const char *anc_result_name(const anc_result *result, size_t index);
anc_value_type anc_result_type(const anc_result *result, const char *name);

/* A real, integer or flag; NaN if `name` is none of these. */
double anc_result_number(const anc_result *result, const char *name);

/* Each gives NULL if `name` is absent or of another type. */
const char *anc_result_text(const anc_result *result, const char *name);
const float *anc_result_floats(const anc_result *result, const char *name);
const double *anc_result_doubles(const anc_result *result, const char *name);
const void *anc_result_bytes(const anc_result *result, const char *name);

/* An array's number of axes, and its size along one; 0 where there is none. The last axis varies
 * fastest, so audio is (frames, channels). */
size_t anc_result_rank(const anc_result *result, const char *name);
size_t anc_result_size(const anc_result *result, const char *name, size_t axis);

#ifdef __cplusplus
}
#endif
#endif
