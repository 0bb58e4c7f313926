#include "control/loop_gain.h"

#include "core/error.h"
#include "core/util.h"

#include <math.h>
#include <string.h>

#define WINDOW_DELAYS 3
#define HOLD 0.9 /* of the worst so far, at each update: a siren soon comes back */

/* Padded, so that a tone between two bins is not missed. */
static size_t fft_size(const anc_loop_gain *gain)
{
    return anc_power_of_two(gain->window * 5 / 4 + 4);
}

static size_t fine_size(const anc_loop_gain *gain)
{
    return anc_max(fft_size(gain), anc_fft_size(2 * anc_filters_length(gain->paths)));
}

void anc_loop_gain_layout(anc_loop_gain *gain, const anc_filters *paths, double delay, size_t taps,
                          anc_state *state, const anc_state_spec *spec)
{
    gain->paths = paths;
    gain->taps = taps;
    gain->window = anc_min(taps, anc_max((size_t)(WINDOW_DELAYS * delay), ANC_GRID));
    gain->bins = fft_size(gain) / 2 + 1;
    ANC_TAKE(state, ANC_WORKSPACE, gain->weights, gain->bins);
    ANC_TAKE(state, ANC_WORKSPACE, gain->spectrum, gain->bins);
    ANC_TAKE(state, ANC_WORKSPACE, gain->sizes, fine_size(gain) + 2);
    ANC_TAKE(state, spec, gain->worst, 1);
}

/* The root of the summed powers of each path's spectrum, or of its slope: that of time * path. */
static void measure_paths(double *sizes, const anc_fft *fft, const anc_filters *paths, bool slope)
{
    for (size_t path = 0; path < paths->inputs * paths->outputs; path++) {
        anc_filters_read(paths, path / paths->outputs, path % paths->outputs, 0, fft->size,
                         fft->signal);
        for (size_t n = 0; slope && n < anc_filters_length(paths); n++)
            fft->signal[n] *= (float)(n + 1);
        anc_fft_forward(fft);
        for (size_t bin = 0; bin < fft->bins; bin++) {
            const double re = fft->spectrum[bin].re, im = fft->spectrum[bin].im;
            sizes[bin] += re * re + im * im;
        }
    }
    for (size_t bin = 0; bin < fft->bins; bin++)
        sizes[bin] = sqrt(sizes[bin]);
}

/* A chord to another bin is as steep as the slope there when that is near, and as twice the gain
 * there over the distance when it is far. This matters where the paths are weak. */
static double steepest_chord(const double *gains, const double *slopes, const anc_fft *fft,
                             size_t bin)
{
    double steepest = slopes[bin];
    for (size_t away = 1; away < fft->bins; away += 1 + away / 2) {
        const double half_distance = ANC_PI * (double)away / (double)fft->size;
        const size_t others[] = {bin - anc_min(bin, away), anc_min(bin + away, fft->bins - 1)};
        for (size_t n = 0; n < ANC_COUNT(others); n++) {
            const double gain = gains[others[n]], slope = slopes[others[n]];
            if (gain * slope > steepest * (gain + half_distance * slope))
                steepest = gain * slope / (gain + half_distance * slope);
        }
    }
    return steepest;
}

/* The paths may have finer detail than the window resolves; each bin takes the worst near it. */
void anc_loop_gain_take_paths(anc_loop_gain *gain)
{
    const anc_fft *fine = &gain->fine;
    double *gains = memset(gain->sizes, 0, 2 * fine->bins * sizeof *gains),
           *slopes = gains + fine->bins;
    memset(gain->weights, 0, gain->bins * sizeof(float));
    measure_paths(gains, fine, gain->paths, false);
    measure_paths(slopes, fine, gain->paths, true);
    for (size_t bin = 0; bin < fine->bins; bin++) {
        const double nearest = (double)bin * (double)gain->fft.size / (double)fine->size + 0.5;
        float *weight = &gain->weights[(size_t)nearest];
        *weight = fmaxf(*weight, (float)(gains[bin] * steepest_chord(gains, slopes, fine, bin)));
    }
}

anc_status anc_loop_gain_start(anc_loop_gain *gain)
{
    ANC_TRY(anc_fft_create(&gain->fft, fft_size(gain)));
    ANC_TRY(anc_fft_create(&gain->fine, fine_size(gain)));
    anc_loop_gain_take_paths(gain);
    return ANC_OK;
}

void anc_loop_gain_release(anc_loop_gain *gain)
{
    anc_fft_release(&gain->fft);
    anc_fft_release(&gain->fine);
}

/* What is held is relative to the reference's power, so that it follows the level at once. */
double anc_loop_gain_update(anc_loop_gain *gain, const float *history, size_t references,
                            size_t stride)
{
    const size_t window = gain->window, older = gain->taps - window;
    float *restrict spectrum = memset(gain->spectrum, 0, gain->bins * sizeof(float));
    const anc_complex *bins = gain->fft.spectrum;
    double recent = 0, earlier = 0;
    for (size_t i = 0; i < references; i++, history += stride) {
        anc_fft_padded(&gain->fft, history + older, window);
        for (size_t n = 0; n < gain->bins; n++)
            spectrum[n] += bins[n].re * bins[n].re + bins[n].im * bins[n].im;
        recent += anc_kernels->dot(history + older, history + older, window);
        earlier += anc_kernels->dot(history, history, older);
    }
    const double worst = anc_kernels->largest_product(spectrum, gain->weights, gain->bins);
    *gain->worst = anc_fmax(recent > 0 ? worst / recent : 0, HOLD * *gain->worst);
    return *gain->worst * (recent + earlier) / (double)window;
}
