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
#pragma GCC unroll 4
        for (size_t n = 0; n < count; n++)
            to[n * to_stride] = from[n * from_stride];
}

/* Copies `count` samples from the place `first` on, with zeros for those outside the `length`. */
void anc_copy_padded(float *to, size_t count, const float *from, size_t length, ptrdiff_t first);

/* (1 - cos(2 pi n / period)) / 2, and `count` of those from n = `first` on, within one period. */
double anc_hann_at(size_t n, size_t period);
void anc_hann(float *window, size_t count, size_t first, size_t period);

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

/* Takes the mean off, and gives the energy that is left. */
double anc_centre(float *samples, size_t count);

#define ANC_OCTAVE_DB 3.0102999566398120 /* a doubling of power */

/* A ratio of powers in dB, kept within +-300 so that it is finite when one of them is zero. */
double anc_decibels(double power, double reference);

#endif
