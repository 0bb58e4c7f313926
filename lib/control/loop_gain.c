#include "control/loop_gain.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"

#include <math.h>

#define SMOOTHING 0.75F /* of the spectrum, at each update */

static size_t fft_size(const anc_loop_gain *gain)
{
    return anc_fft_size(2 * gain->taps); /* padded, so that a tone between bins is not missed */
}

void anc_loop_gain_layout(anc_loop_gain *gain, const anc_filters *paths, size_t taps,
                          anc_state *state, const anc_state_spec *spec)
{
    gain->paths = paths;
    gain->taps = taps;
    gain->bins = fft_size(gain) / 2 + 1;
    ANC_TAKE(state, ANC_WORKSPACE, gain->weights, gain->bins);
    ANC_TAKE(state, spec, gain->spectrum, gain->bins);
}

static double power_of(anc_complex value)
{
    return (double)value.re * value.re + (double)value.im * value.im;
}

/* Sums the power of each path's spectrum, or of its slope: the spectrum of time * path. */
static void add_path_powers(double *powers, const anc_fft *fft, const anc_filters *paths,
                            bool slope)
{
    for (size_t path = 0; path < paths->inputs * paths->outputs; path++) {
        anc_filters_read(paths, path / paths->outputs, path % paths->outputs, 0, fft->size,
                         fft->signal);
        for (size_t n = 0; slope && n < fft->size; n++)
            fft->signal[n] *= (float)(n + 1);
        anc_fft_forward(fft);
        for (size_t bin = 0; bin < fft->bins; bin++)
            powers[bin] += power_of(fft->spectrum[bin]);
    }
}

/* The paths may have finer detail than the filter resolves; each bin takes the worst near it. */
static void weigh(anc_loop_gain *gain, anc_fft *fine, double *powers)
{
    add_path_powers(powers, fine, gain->paths, false);
    add_path_powers(powers + fine->bins, fine, gain->paths, true);
    for (size_t bin = 0; bin < fine->bins; bin++) {
        float *weight =
            &gain->weights[lround((double)bin * (double)gain->fft.size / (double)fine->size)];
        *weight = fmaxf(*weight, (float)sqrt(powers[bin] * powers[fine->bins + bin]));
    }
}

anc_status anc_loop_gain_start(anc_loop_gain *gain)
{
    ANC_TRY(anc_fft_create(&gain->fft, fft_size(gain)));
    anc_fft fine = {0};
    double *powers = NULL;
    anc_status status = anc_fft_create(
        &fine, anc_fft_size(2 * anc_max(gain->taps, anc_filters_length(gain->paths))));
    if (status == ANC_OK)
        status = ANC_ALLOC(powers, 2 * fine.bins);
    if (status == ANC_OK)
        weigh(gain, &fine, powers);
    free(powers);
    anc_fft_release(&fine);
    return status;
}

void anc_loop_gain_release(anc_loop_gain *gain)
{
    anc_fft_release(&gain->fft);
}

double anc_loop_gain_update(anc_loop_gain *gain, const float *history, size_t references,
                            size_t stride)
{
    float *restrict spectrum = gain->spectrum;
    const anc_complex *bins = gain->fft.spectrum;
    const float fresh = (1 - SMOOTHING) / (float)gain->taps;
    for (size_t i = 0; i < references; i++) {
        const float kept = i ? 1 : SMOOTHING;
        anc_fft_padded(&gain->fft, history + i * stride, gain->taps, 0);
        for (size_t n = 0; n < gain->bins; n++)
            spectrum[n] =
                kept * spectrum[n] + fresh * (bins[n].re * bins[n].re + bins[n].im * bins[n].im);
    }
    return anc_kernels->largest_product(spectrum, gain->weights, gain->bins);
}

anc_status anc_mean_delay(const anc_filters *paths, double *delay)
{
    double energy = 0, moment = 0;
    const float *taps = paths->values;
    for (size_t path = 0; path < paths->inputs * paths->outputs; path++, taps += paths->taps) {
        for (size_t n = 0; n < paths->taps; n++) {
            energy += (double)taps[n] * taps[n];
            moment += (double)taps[n] * taps[n] * (double)n;
        }
    }
    if (energy == 0)
        return ANC_FAIL(ANC_ERR_SILENT, "the secondary paths are all zero, so no loudspeaker "
                                        "reaches a microphone; check their measurement");
    *delay = moment / energy + (double)paths->delay;
    return ANC_OK;
}
