#include "dsp/samples.h"

#include "core/util.h"
#include "dsp/analysis.h"

#include <math.h>

void anc_copy_padded(float *to, size_t count, const float *from, size_t length, ptrdiff_t first)
{
    const size_t start = (size_t)anc_within(-first, 0, (ptrdiff_t)count);
    const size_t end =
        (size_t)anc_within((ptrdiff_t)length - first, (ptrdiff_t)start, (ptrdiff_t)count);
    memset(to, 0, start * sizeof *to);
    if (end > start)
        memcpy(to + start, from + (first + (ptrdiff_t)start), (end - start) * sizeof *to);
    memset(to + end, 0, (count - end) * sizeof *to);
}

double anc_hann_at(size_t n, size_t period)
{
    return 0.5 - 0.5 * cos(2 * ANC_PI * (double)n / (double)period);
}

void anc_hann(float *window, size_t count, size_t first, size_t period)
{
    for (size_t n = first; n < first + count; n++)
        window[n - first] = 2 * n > period && period - n >= first ? window[period - n - first]
                                                                  : (float)anc_hann_at(n, period);
}

bool anc_copy_many_clean(float *to, const float *from, size_t count)
{
    if (count >= ANC_GRID && anc_kernels->in_range(from, count)) {
        if (to != from)
            memmove(to, from, count * sizeof *to);
        return true;
    }
    bool clean = true;
    for (size_t n = 0; n < count; n++) {
        const bool good = anc_is_sample(from[n]);
        to[n] = good ? from[n] : 0;
        clean &= good;
    }
    return clean;
}

void anc_channel_energy(double *restrict energy, const float *samples, size_t frames,
                        size_t channels)
{
    if (channels == 1) {
        *energy = anc_kernels->dot(samples, samples, frames);
        return;
    }
    memset(energy, 0, channels * sizeof *energy);
    for (size_t t = 0; t < frames; t++, samples += channels)
        for (size_t c = 0; c < channels; c++)
            energy[c] += (double)samples[c] * samples[c];
}

double anc_centre(float *samples, size_t count)
{
    const float mean = anc_analysis_kernels->sum(samples, count) / (float)count;
    for (size_t n = 0; n < count; n++)
        samples[n] -= mean;
    return anc_kernels->dot(samples, samples, count);
}

double anc_decibels(double power, double reference)
{
    const double most = 300;
    return power == reference ? 0 : fmax(-most, fmin(most, 10 * log10(power / reference)));
}
