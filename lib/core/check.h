/* Checks on the signals that users hand over. */
#ifndef ANC_CORE_CHECK_H
#define ANC_CORE_CHECK_H

#include "core/limit.h"

#include <anc/sound.h>
#include <math.h>
#include <stdbool.h>

static inline bool anc_is_sample(float value)
{
    return fabsf(value) <= ANC_MAX_SAMPLE;
}

/* All of anc_check_audio() that does not read the samples. */
anc_status anc_check_shape(const char *what, const float *samples, size_t frames, size_t channels);

/* anc_check_audio() for a part of something longer, which starts at frame `first`. */
anc_status anc_check_part(const char *what, const float *samples, size_t frames, size_t channels,
                          size_t first);

/* "NaN", "infinity" or "a huge value", for a message about what is no sample. */
const char *anc_bad_value(double value);

/* Refuses a filter that holds what is no sample. Real-time safe. */
anc_status anc_check_coefficients(const float *coefficients, size_t count);

/* Refuses `what` unless it has one channel for each of the `expected` things of a `kind`. */
anc_status anc_check_channels(const char *what, size_t channels, size_t expected, const char *kind);

#endif
