/* One frame of the perceptual model: from samples to densities of power, to loudness, and to how
 * much the difference in loudness disturbs. */
#include "core/util.h"
#include "dsp/analysis.h"
#include "metric/pesq/pesq.h"

#include <math.h>

#define EACH_BAND(b) for (size_t b = 0; (b) < PESQ_BANDS; (b)++)

void anc_pesq_find_densities(const pesq *self, pesq_densities *densities, const float *samples)
{
    float powers[PESQ_MOST_PROBE / 4 + ANC_BANK_SPARE];
    const size_t bins = self->fft.size / 2;
    anc_fft_windowed(&self->fft, samples, self->window, self->fft.size);
    for (size_t n = 0; n < ANC_BANK_SPARE; n++)
        powers[bins + n] = 0;
    anc_analysis_kernels->powers(powers, self->fft.spectrum, bins);
    anc_analysis_kernels->sum_bands(densities->band, &self->bands.bank, powers);
}

/* Keeps the bands that are `above` times the threshold at this level, and gives their sum. */
float anc_pesq_audible(const pesq_bands *bands, pesq_densities *restrict audible,
                       const pesq_densities *densities, float level, float above)
{
    EACH_BAND (b) {
        const float density = level * densities->band[b];
        audible->band[b] = density > above * bands->threshold[b] ? density : 0;
    }
    return anc_analysis_kernels->sum(audible->band, PESQ_BANDS);
}

/* The three powers that a frame needs in each band, taken together. */
typedef union {
    struct {
        float clean[PESQ_BANDS], degraded[PESQ_BANDS], ratio[PESQ_BANDS];
    };
    float all[3 * PESQ_BANDS];
} raised;

static void raise_to_powers(raised *restrict powers, const pesq_bands *bands,
                            const float *restrict clean, const float *restrict degraded)
{
    const float offset = 50, asymmetry = 1.2F;
    EACH_BAND (b) {
        const float half = 0.5F / bands->threshold[b];
        powers->clean[b] = 0.5F + half * clean[b];
        powers->degraded[b] = 0.5F + half * degraded[b];
        powers->ratio[b] = (degraded[b] + offset) / (clean[b] + offset);
    }
    anc_analysis_kernels->logarithms(powers->all, powers->all, ANC_COUNT(powers->all));
    EACH_BAND (b) {
        powers->clean[b] *= bands->exponent[b];
        powers->degraded[b] *= bands->exponent[b];
        powers->ratio[b] *= asymmetry;
    }
    anc_analysis_kernels->exponentials(powers->all, powers->all, ANC_COUNT(powers->all));
}

/* A quarter of the softer sound masks the difference. What was added disturbs more than what was
 * lost, which the asymmetric disturbance counts. */
static void compare_loudness(pesq_frame *frame, const pesq_bands *bands, const raised *powers)
{
    const float masking = 0.25F, least_factor = 3, most_factor = 12;
    float differences[PESQ_BANDS], factors[PESQ_BANDS];
    EACH_BAND (b) {
        const float softer = anc_fmaxf(anc_fminf(powers->clean[b], powers->degraded[b]), 1) - 1;
        const float louder = anc_fmaxf(powers->clean[b], powers->degraded[b]) - 1;
        differences[b] =
            bands->width[b] * bands->loudness[b] * anc_fmaxf(louder - (1 + masking) * softer, 0);
        factors[b] = anc_fminf(powers->ratio[b] < least_factor ? 0 : powers->ratio[b], most_factor);
    }
    frame->symmetric = sqrtf(bands->total_width * anc_analysis_kernels->sum_products(
                                                      differences, differences, PESQ_BANDS));
    frame->asymmetric = anc_analysis_kernels->sum_products(differences, factors, PESQ_BANDS);
}

pesq_frame anc_pesq_disturbance(const pesq *self, ptrdiff_t frame, const pesq_densities *degraded,
                                float *gain)
{
    const float offset = 5000, memory = 0.2F, least_gain = 3e-4F, most_gain = 5;
    pesq_densities clean, levelled;
    anc_analysis_kernels->multiply(clean.band, self->clean_densities[frame].band,
                                   self->equaliser.band, PESQ_BANDS);
    pesq_frame result = {.audible = anc_pesq_audible(&self->bands, &levelled, &clean, 1, 1)};
    const float ratio =
        (result.audible + offset) /
        (anc_pesq_audible(&self->bands, &levelled, degraded, self->level, 1) + offset);
    *gain = frame > 0 ? memory * *gain + (1 - memory) * ratio : ratio;
    const float level = self->level * anc_fmaxf(anc_fminf(*gain, most_gain), least_gain);
    EACH_BAND (b)
        levelled.band[b] = level * degraded->band[b];

    raised powers;
    raise_to_powers(&powers, &self->bands, clean.band, levelled.band);
    compare_loudness(&result, &self->bands, &powers);
    return result;
}
