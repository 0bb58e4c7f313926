/* Plain operations on arrays of samples. */
#ifndef ANC_DSP_SAMPLES_H
#define ANC_DSP_SAMPLES_H

#include "core/check.h"
#include "dsp/kernels.h"

#include <string.h>

/* Copies samples that lie `stride` floats apart, without the set-up that a single one would not
 * repay. */
static inline void anc_copy_strided(float *to, size_t to_stride, const float *from,
                                    size_t from_stride, size_t count)
{
    if (count == 1)
        *to = *from;
    else if (count == ANC_GRID && to_stride == 1 && from_stride == 1)
        memcpy(to, from, ANC_GRID * sizeof *to);
    else if (count > ANC_GRID && to_stride == 1 && from_stride == 1)
        memcpy(to, from, count * sizeof *to);
    else
        for (size_t n = 0; n < count; n++)
            to[n * to_stride] = from[n * from_stride];
}

static inline float anc_clip(float sample, float limit)
{
    const float below = sample < limit ? sample : limit;
    return below > -limit ? below : -limit;
}

/* Copies samples, with zero for any that is not finite. Tells whether all were. */
bool anc_copy_many_clean(float *to, const float *from, size_t count);

static inline bool anc_copy_clean(float *to, const float *from, size_t count)
{
    if (count != 1 || !anc_is_sample(*from))
        return anc_copy_many_clean(to, from, count);
    *to = *from;
    return true;
}

/* Each channel's sum of squares. */
void anc_channel_energy(double *energy, const float *samples, size_t frames, size_t channels);

/* A ratio of powers in dB, kept within +-300 so that it is finite when one of them is zero. */
double anc_decibels(double power, double reference);

#endif
