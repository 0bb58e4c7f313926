/* Spectral subtraction: Boll's (1979), Berouti's (1979), and Kamath and Loizou's (2002). */
#include "core/util.h"
#include "dsp/analysis.h"
#include "dsp/samples.h"
#include "enhance/spectral.h"

#include <float.h>
#include <math.h>

typedef struct {
    anc_spectral spectral;
    double factor, floor;
    size_t bands;
} subtraction;

#define FACTOR_OPTION(usual, what)                                                                 \
    ANC_OPTION(subtraction, factor, REAL), .initial = (usual), .max = 100, .live = true,           \
                                           .search_min = 0.25 * (usual),                           \
                                           .search_max = 3 * (usual), .description = what
#define FLOOR_OPTION(usual, what)                                                                  \
    ANC_OPTION(subtraction, floor, REAL), .initial = (usual), .max = 1, .live = true,              \
                                          .search_min = 1e-4, .search_max = 0.3,                   \
                                          .search_log = true, .description = what

static const anc_option_spec plain_options[] = {
    {FACTOR_OPTION(1, "How many times the noise's magnitude is taken off")},
    {FLOOR_OPTION(0, "The least that is left, as a part of the noisy power")},
    {0},
};

static const anc_option_spec over_options[] = {
    {FACTOR_OPTION(4, "How many times the noise's power is taken off, at an SNR of 0 dB")},
    {FLOOR_OPTION(0.01, "The least that is left, as a part of the noise's power")},
    {0},
};

static const anc_option_spec multiband_options[] = {
    {FACTOR_OPTION(4, "How many times the noise's power is taken off, at a band's SNR of 0 dB")},
    {FLOOR_OPTION(0.002, "The least that is left, as a part of the noisy power")},
    {ANC_OPTION(subtraction, bands, INTEGER), .initial = 4, .min = 1, .max = 16, .live = true,
     .search_min = 1, .search_max = 16, .description = "Of equal width"},
    {0},
};

static float ratio_at(const anc_spectral *spectral, const anc_spectral_channel *channel, size_t k)
{
    return anc_fminf(channel->noise[k] / (spectral->powers[k] + FLT_MIN), 1e20F);
}

static void find_plain(anc_spectral *spectral, const anc_spectral_channel *channel)
{
    const subtraction *self = (subtraction *)spectral;
    const float factor = (float)self->factor, least = (float)sqrt(self->floor);
    for (size_t k = 0; k < spectral->bins; k++)
        spectral->gains[k] = anc_fmaxf(1 - factor * sqrtf(ratio_at(spectral, channel, k)), least);
}

/* It falls in a line to 1 at 20 dB, and grows no more below -5 dB. */
static float factor_for(const subtraction *self, const anc_spectral_channel *channel, size_t first,
                        size_t count)
{
    const double snr = anc_decibels(anc_analysis_kernels->sum(self->spectral.powers + first, count),
                                    anc_analysis_kernels->sum(channel->noise + first, count));
    return (float)anc_fmax(self->factor - (self->factor - 1) * anc_clamp(snr, -5, 20) / 20, 0);
}

static void find_over(anc_spectral *spectral, const anc_spectral_channel *channel)
{
    const subtraction *self = (subtraction *)spectral;
    const float factor = factor_for(self, channel, 0, spectral->bins), least = (float)self->floor;
    for (size_t k = 0; k < spectral->bins; k++) {
        const float ratio = ratio_at(spectral, channel, k);
        spectral->gains[k] = sqrtf(anc_fmaxf(1 - factor * ratio, least * ratio));
    }
}

/* The paper takes off less where speech has most of its energy, and at the very top. */
static float emphasis_of(double top, int rate)
{
    if (top <= 1000)
        return 1;
    return top <= 0.5 * rate - 2000 ? 2.5F : 1.5F;
}

static void find_multiband(anc_spectral *spectral, const anc_spectral_channel *channel)
{
    const subtraction *self = (subtraction *)spectral;
    const int rate = spectral->stage.rate;
    const float least = (float)self->floor;
    for (size_t b = 0, first = 0, end; b < self->bands; b++, first = end) {
        end = (b + 1) * spectral->bins / self->bands;
        const float factor = factor_for(self, channel, first, end - first) *
                             emphasis_of(0.5 * rate * (double)(b + 1) / (double)self->bands, rate);
        for (size_t k = first; k < end; k++)
            spectral->gains[k] =
                sqrtf(anc_fmaxf(1 - factor * ratio_at(spectral, channel, k), least));
    }
}

#define SUBTRACTION_METHOD(name, summary, options, find_gains)                                     \
    static anc_status configure_##name(void *self)                                                 \
    {                                                                                              \
        return anc_spectral_configure(self, true, find_gains);                                     \
    }                                                                                              \
    const anc_method anc_##name = {{#name, summary, {options, anc_spectral_options}},              \
                                   .size = sizeof(subtraction),                                    \
                                   .configure = configure_##name,                                  \
                                   ANC_SPECTRAL_METHOD}

SUBTRACTION_METHOD(spectral_subtraction, "Boll's subtraction of magnitudes", plain_options,
                   find_plain);
SUBTRACTION_METHOD(over_subtraction, "Berouti's subtraction of powers, with more at a low SNR",
                   over_options, find_over);
SUBTRACTION_METHOD(multiband, "Kamath and Loizou's over-subtraction, band by band",
                   multiband_options, find_multiband);
