/* One frame of the default method. Compiled once for each tier. */
#include "core/util.h"
#include "dsp/analysis.h"
#include "dsp/elementary.h"
#include "dsp/samples.h"
#include "dsp/vector.h"
#include "enhance/bins.h"
#include "enhance/cepstral.h"

#define LEAST_SPEECH 0.0013F /* as parts of the noise: before the smoothing, */
#define LEAST_PRIOR 0.0019F  /* and above the FFT's band */
#define VOICED 0.155F        /* a pitch's height in the cepstrum of natural logarithms */

/* The new frame's share in the smoothed cepstrum. At a pitch, that fades back to the usual one. */
#define ENVELOPE_STEP 0.47F
#define PITCH_STEP 0.77F
#define PITCH_FADE 0.75F
#define EARLY_HASTE 0.78F /* more at every quefrency, for these frames */
enum { EARLY_FRAMES = 9 };

#define RECENT_STEP 0.4F    /* of each bin's mean posterior SNR, in octaves */
#define ACTIVITY_STEP 0.02F /* of each bin's mean first gain */
#define OVERSHOOT 1.02F     /* lets a gain reach 1, so that clean speech keeps its level */

/* The speech's level is its peak power. It fades, and only this much over the noise is kept. */
#define LEVEL_FADE 0.993F
#define LEVEL_ABOVE_NOISE 1000

/* The voice is 1 from this SNR up, 0 that far below it, and fades no faster than this. */
#define VOICE_DB 7
#define VOICE_RANGE_DB 62
#define VOICE_FADE 0.91F

/* What the network is told of a bin. Ratios are in octaves, and powers are against the noise. */
enum {
    POSTERIOR,
    NEAR_POSTERIOR, /* of five bins */
    PRIOR,
    RECENT_POSTERIOR,
    LEVEL, /* the speech's, over all bins */
    FREQUENCY,
    ACTIVITY,
    LAST_GAIN,
    NEAR_LAST_GAIN,
    BIN_INPUTS
};

/* And of the frame, over the band of the voice. */
enum {
    SNR,
    LEVEL_SNR,
    LOUDNESS, /* the speech now, against its level */
    PITCH_HEIGHT,
    MEAN_LAST_GAIN,
    YOUTH, /* falls from 1 as the noise becomes known */
    FRAME_INPUTS
};

/* One layer of rectifiers. Their weighted sum is the odds for keeping the bin, in octaves. The
 * weights were fitted to these very inputs, as doc/enhancement.md tells, so a change to one needs a
 * new fit. */
typedef struct {
    float of_bin[BIN_INPUTS], of_frame[FRAME_INPUTS], bias, weight;
} unit;

static const unit units[] = {
    {{0.04152F, 0.2205F, -0.8333F, 0.2565F, 0.4812F, 0.4876F, -5.350F, 2.315F, 5.451F},
     {-0.2046F, -0.04152F, 0.5936F, 0.7198F, 3.043F, -8.058F},
     -5.541F,
     -0.4154F},
    {{1.122F, -0.03080F, -0.05881F, 0.1789F, -0.5730F, 0.8307F, -2.359F, 4.855F, 4.167F},
     {0.1189F, 0.3811F, -0.2094F, 0.3070F, -3.876F, 0.6770F},
     -6.173F,
     0.6561F},
    {{0.8671F, -0.1757F, 0.07881F, -0.2978F, 0.03326F, 1.836F, 2.115F, 0.7780F, -7.210F},
     {-0.04828F, -0.1363F, -0.2751F, -2.343F, 3.588F, 2.004F},
     -5.452F,
     -0.7092F},
    {{0.2607F, 1.443F, -0.2415F, -0.6387F, -0.1979F, 1.142F, 6.335F, -9.362F, 3.731F},
     {0.2242F, 0.1088F, -0.2322F, -2.059F, -3.336F, 7.330F},
     -5.359F,
     0.7264F},
    {{-0.08680F, 0.3603F, -0.2153F, -0.1792F, 0.08061F, 3.638F, -15.27F, 3.716F, 6.169F},
     {0.05561F, 0.3511F, 0.3670F, 0.2177F, -8.520F, -7.851F},
     -22.43F,
     -0.5648F},
    {{0.04820F, -0.5370F, 0.4671F, -0.8057F, 0.6121F, 0.9102F, 0.02931F, -4.298F, -5.374F},
     {0.01284F, -0.1588F, 0.3481F, -0.4410F, 9.318F, -3.034F},
     -4.125F,
     0.5361F},
    {{-0.2744F, 0.4387F, -0.4446F, 0.4122F, -0.2212F, -1.581F, -4.669F, -2.044F, -2.215F},
     {0.4931F, 0.07525F, -0.5480F, 0.3402F, -3.386F, 0.8481F},
     10.55F,
     -0.4864F},
    {{-0.4815F, 0.7928F, 0.04416F, -0.4544F, -0.06134F, 0.02568F, -13.48F, -0.9155F, -1.562F},
     {-0.5466F, -0.01073F, -0.05778F, -0.1236F, 8.583F, -10.36F},
     0.9739F,
     -0.6153F},
};
enum { UNITS = ANC_COUNT(units) };

typedef struct {
    const anc_cepstral_method *method;
    const anc_fft *fft;
    size_t bins; /* that the FFT covers, without the last, so that they fill vectors */
    const float *powers;
    float *gains, *last_gains;
    float *per_noise; /* the reciprocal of the noise that the gains reckon with */
    float *posterior, *prior, *scratch;
    size_t all_bins; /* likewise; the last follows its neighbour */
} frame;

/* Leaves the cepstrum of the speech's likeliest power in the FFT's signal, times its size. */
static void find_cepstrum(const frame *at, float *noise)
{
    float *per_noise = at->per_noise, *posterior = at->posterior, *levels = at->scratch;
    const float *powers = at->powers, gain = (float)at->method->noise_gain;
    anc_mirror_bins(noise, at->all_bins + 1, 2);
    EACH_BIN (k, at->all_bins) {
        const float level = gain * anc_mean_of_five(noise + k);
        per_noise[k] = 1 / level;
        posterior[k] = powers[k] * per_noise[k];
        levels[k] = anc_fmaxf(powers[k] - level, LEAST_SPEECH * level);
    }
    anc_mirror_bins(posterior, at->all_bins, 2);
    float *spectrum = (float *)at->fft->spectrum;
    EACH_BIN (k, at->bins) {
        spectrum[2 * k] = anc_log2(levels[k]);
        spectrum[2 * k + 1] = 0 * levels[k]; /* a constant would not be vectorised */
    }
    spectrum[2 * at->bins] = spectrum[2 * at->bins - 2];
    anc_fft_inverse(at->fft);
}

/* A triangle over the quefrencies keeps the harmonics below 4 kHz, where they are clear. Gives 0 if
 * the frame is not voiced. */
static size_t find_pitch(const frame *at, float *height)
{
    const anc_cepstral_method *method = at->method;
    const size_t width = method->pitch_width,
                 count = method->highest_pitch + 1 - method->lowest_pitch;
    const size_t padded = anc_divide_up(count, LANES) * LANES;
    const float *cepstrum = at->fft->signal + method->lowest_pitch;
    float *heights = at->scratch;
    for (size_t q = 0; q < padded; q += LANES) {
        vector sum = AT(cepstrum + q);
        for (size_t n = 1; n < 2 * width; n++)
            sum +=
                (1 - (float)n / (float)(2 * width)) * (AT(cepstrum + q - n) + AT(cepstrum + q + n));
        AT(heights + q) = (vector)((int_vector)sum & (sum > 0));
    }
    memset(heights + count, 0, LANES * sizeof *heights);
    const float peak = anc_analysis_kernels->peak(heights, padded);
    *height = peak / (float)at->fft->size;
    if (*height <= VOICED / (float)M_LN2)
        return 0;
    return method->lowest_pitch + anc_analysis_kernels->find(heights, count, peak);
}

/* Breithaupt, Gerkmann and Martin (2008). Speech is in the envelope and the pitch, which may move
 * quickly. The rest is chance, which would be heard as musical noise. `haste` is each quefrency's
 * step beyond the usual one. Leaves the smoothed logarithms in the FFT's spectrum. */
static void smooth_cepstrum(const frame *at, float *smooth, float *haste, size_t pitch,
                            bool is_early)
{
    const anc_cepstral_method *method = at->method;
    const size_t size = at->fft->size;
    const float usual = 1 - (float)method->smoothing, scale = 1 / (float)size;
    const float base = usual + (is_early ? EARLY_HASTE : 0);
    float *signal = at->fft->signal;
    EACH_BIN (q, at->bins)
        haste[q] *= PITCH_FADE;
    for (size_t q = pitch - method->pitch_width; pitch && q <= pitch + method->pitch_width; q++)
        haste[q] = PITCH_STEP - usual;
    for (size_t q = 0; q < method->envelope; q++)
        haste[q] = ENVELOPE_STEP - usual;
    /* Early steps are whole for the envelope, so the level owes nothing to where it started. */
    EACH_BIN (q, at->bins)
        signal[q] = smooth[q] += anc_fminf(base + haste[q], 1) * (scale * signal[q] - smooth[q]);
    EACH_BIN (q, at->bins)
        signal[size - 1 - q] = smooth[q + 1];
    /* A higher peak at the pitch brings out harmonics that the noise had hidden. */
    for (size_t q = pitch - method->pitch_width; pitch && q <= pitch + method->pitch_width; q++)
        signal[size - q] = signal[q] *= 1 + (float)method->harmonics;
    anc_fft_forward(at->fft);
}

/* Wiener's. */
static void find_first_gains(const frame *at)
{
    const anc_complex *levels = at->fft->spectrum;
    const float *per_noise = at->per_noise, gain = (float)at->method->speech_gain;
    float *gains = at->gains, *prior = at->prior;
    EACH_BIN (k, at->bins)
        gains[k] = anc_exp2(anc_fminf(anc_fmaxf(levels[k].re, -120), 120));
    EACH_BIN (k, at->bins) {
        prior[k] = anc_fminf(gain * gains[k] * per_noise[k], 1e15F);
        gains[k] = prior[k] / (1 + prior[k]);
    }
}

/* Bounded, so that the network sees nothing far from what it was fitted to. */
INLINE float octaves_of(float ratio)
{
    return anc_rough_log2(anc_at_most(ratio + 0.004F, 1e5F));
}

static float voice_mean(const frame *at, const float *values)
{
    const size_t first = at->method->lowest_voice, count = at->method->voice_bins;
    return anc_analysis_kernels->sum(values + first, count) / (float)count;
}

/* The same, of what the first gains keep. */
static float kept_mean(const frame *at, const float *values)
{
    const size_t first = at->method->lowest_voice, count = at->method->voice_bins;
    return anc_analysis_kernels->sum_products(at->gains + first, values + first, count) /
           (float)count;
}

/* Gives the power of the speech at its level together with the noise. */
static float describe_frame(const frame *at, const anc_spectral_channel *channel, float *level,
                            float *inputs)
{
    const float speech = kept_mean(at, at->powers), noise = voice_mean(at, channel->noise);
    *level = anc_fmaxf(speech, anc_fminf(LEVEL_FADE * *level, LEVEL_ABOVE_NOISE * noise));
    inputs[SNR] = anc_log2(kept_mean(at, at->posterior) + 1e-10F);
    inputs[LEVEL_SNR] = octaves_of(1 + *level / noise);
    inputs[LOUDNESS] = octaves_of(10 * speech / (*level + noise));
    inputs[MEAN_LAST_GAIN] = voice_mean(at, at->last_gains);
    inputs[YOUTH] = 10 / (10 + (float)channel->frame);
    return *level + noise;
}

/* The frame's part in each unit, which is the same for every bin. */
static void find_biases(float *biases, const float *inputs)
{
    UNROLL
    for (size_t u = 0; u < UNITS; u++) {
        biases[u] = units[u].bias;
        UNROLL
        for (size_t n = 0; n < FRAME_INPUTS; n++)
            biases[u] += units[u].of_frame[n] * inputs[n];
    }
}

INLINE float odds_of(const float *biases, const float *inputs)
{
    float odds = 0;
    UNROLL
    for (size_t u = 0; u < UNITS; u++) {
        float sum = biases[u];
        UNROLL
        for (size_t n = 0; n < BIN_INPUTS; n++)
            sum += units[u].of_bin[n] * inputs[n];
        odds += units[u].weight * anc_at_least(sum, 0);
    }
    return odds;
}

static void find_final_gains(const frame *at, const float *frame_inputs, float level, float *recent,
                             float *activity)
{
    const float *per_noise = at->per_noise, *posterior = at->posterior, *prior = at->prior;
    float *gains = at->gains, *last = at->last_gains, biases[UNITS];
    find_biases(biases, frame_inputs);
    anc_mirror_bins(last, at->bins, 2);
    EACH_BIN (k, at->bins) {
        const float now = octaves_of(posterior[k]);
        recent[k] += RECENT_STEP * (now - recent[k]);
        activity[k] += ACTIVITY_STEP * (gains[k] - activity[k]);
        const float inputs[BIN_INPUTS] = {
            [POSTERIOR] = now,
            [NEAR_POSTERIOR] = octaves_of(anc_mean_of_five(posterior + k)),
            [PRIOR] = octaves_of(prior[k]),
            [RECENT_POSTERIOR] = recent[k],
            [LEVEL] = octaves_of(level * per_noise[k]),
            [FREQUENCY] = anc_rough_log2((float)((int)k + 2)),
            [ACTIVITY] = activity[k],
            [LAST_GAIN] = last[k],
            [NEAR_LAST_GAIN] = anc_mean_of_five(last + k),
        };
        gains[k] = odds_of(biases, inputs);
    }
    EACH_BIN (k, at->bins) {
        last[k] = 1 / (1 + anc_rough_exp2(-anc_fminf(anc_fmaxf(gains[k], -40), 40)));
        gains[k] = anc_at_most(OVERSHOOT * last[k], 1);
    }
}

/* Above the FFT's band, speech has no harmonics to keep, and plain smoothing does. */
static void find_upper_gains(const frame *at, float *smooth)
{
    const float *posterior = at->posterior + at->bins;
    float *gains = at->gains + at->bins;
    EACH_BIN (k, at->all_bins - at->bins) {
        smooth[k] += ENVELOPE_STEP * (anc_mean_of_five(posterior + k) - smooth[k]);
        const float prior = anc_fmaxf(smooth[k] - 1, LEAST_PRIOR);
        gains[k] = sqrtf(anc_fminf(anc_log_mmse_square(prior, posterior[k]), 1));
    }
}

static float amplitude_of(double decibels)
{
    return anc_exp2((float)(decibels / (2 * ANC_OCTAVE_DB)));
}

/* Takes more off where nobody has spoken for a while. */
static void finish_gains(const frame *at, float snr, float *voice)
{
    const anc_cepstral_method *method = at->method;
    *voice = anc_fmaxf(VOICE_FADE * *voice, anc_fminf(1 + (snr - VOICE_DB) / VOICE_RANGE_DB, 1));
    const float deeper = amplitude_of(method->pause_reduction * (*voice - 1));
    const float least = amplitude_of(-method->reduction);
    float *gains = at->gains;
    EACH_BIN (k, at->all_bins)
        gains[k] = deeper * anc_fmaxf(gains[k], least);
    gains[at->all_bins] = gains[at->all_bins - 1];
}

void TABLE_OF(anc_cepstral_gains, ANC_TIER)(anc_spectral *spectral,
                                            const anc_spectral_channel *channel)
{
    const anc_cepstral_method *method = (anc_cepstral_method *)spectral;
    const size_t stride = spectral->stride;
    const frame at = {.method = method,
                      .fft = &method->fft,
                      .bins = method->fft.bins - 1,
                      .all_bins = spectral->bins - 1,
                      .powers = spectral->powers,
                      .gains = spectral->gains,
                      .scratch = spectral->scratch,
                      .per_noise = spectral->scratch + stride,
                      .posterior = spectral->scratch + 2 * stride,
                      .prior = spectral->scratch + 3 * stride,
                      .last_gains = channel->own + ANC_LAST_GAINS * stride};
    float inputs[FRAME_INPUTS];
    find_cepstrum(&at, channel->noise);
    smooth_cepstrum(&at, channel->own + ANC_CEPSTRUM * stride, channel->own + ANC_HASTE * stride,
                    find_pitch(&at, &inputs[PITCH_HEIGHT]), channel->frame < EARLY_FRAMES);
    find_first_gains(&at);
    const float level = describe_frame(&at, channel, channel->own + ANC_LEVEL * stride, inputs);
    find_final_gains(&at, inputs, level, channel->own + ANC_RECENT * stride,
                     channel->own + ANC_ACTIVITY * stride);
    find_upper_gains(&at, channel->own + ANC_UPPER * stride);
    finish_gains(&at, (float)ANC_OCTAVE_DB * inputs[SNR], channel->own + ANC_VOICE * stride);
}
