#include "dsp/samples.h"

#include <math.h>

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

double anc_decibels(double power, double reference)
{
    const double most = 300;
    return power == reference ? 0 : fmax(-most, fmin(most, 10 * log10(power / reference)));
}
