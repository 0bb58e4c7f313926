#include "enhance/spectral.h"

#include "core/util.h"
#include "dsp/analysis.h"
#include "dsp/samples.h"

#include <math.h>
#include <string.h>

#define HOP_SECONDS 0.01

/* The noise is at least this part of a frame's strongest bin, and this power. */
#define NOISE_RANGE 1e-12F
#define LEAST_NOISE 1e-32F

/* Loizou's constants. */
enum { OPENING_FRAMES = 12 };
#define MOST_POSTERIOR 40.0F
#define PAUSE_LIKELIHOOD                                                                           \
    0.075 /* the mean logarithm over the bins, below which there is no speech */
#define PAUSE_SMOOTHING 0.98F

enum { SHARED_ARRAYS = 6 };

const anc_option_spec anc_spectral_options[] = {
    {ANC_OPTION(anc_spectral, noise, CHOICE),
     .choices = (const char *const[]){"tracker", "opening", NULL},
     .description =
         "The noise is tracked all the time, or taken from the opening 120 ms, which must "
         "hold no speech, and from later pauses"},
    {0},
};

const anc_state_spec anc_spectral_state[] = {
    {"frames", false, "The recent sound, and the estimates of the noise and the speech"},
    {0},
};

anc_status anc_spectral_configure(anc_spectral *self, bool is_textbook,
                                  void (*find_gains)(anc_spectral *, const anc_spectral_channel *))
{
    const size_t size = anc_fft_size(4 * (size_t)round(HOP_SECONDS * self->stage.rate));
    const size_t hop = is_textbook ? (size_t)(HOP_SECONDS * self->stage.rate) : size / 4;
    self->stft = (anc_stft){is_textbook ? 2 * hop : size, hop, size, self->stage.channels,
                            .is_tight = !is_textbook};
    self->stage.latency = self->stft.length;
    self->bins = size / 2 + 1;
    self->stride = (anc_divide_up(self->bins, ANC_BIN_MARGIN) + 2) * ANC_BIN_MARGIN;
    self->find_gains = find_gains;
    if (!self->needs_prior) {
        self->smoothing = ANC_PRIOR_SMOOTHING;
        self->least_snr = ANC_LEAST_PRIOR_DB;
    }
    return ANC_OK;
}

static float *take_arrays(const anc_spectral *self, anc_state *state, const anc_state_spec *row,
                          size_t count)
{
    float *arrays;
    return ANC_TAKE(state, row, arrays, count * self->stride) ? arrays + ANC_BIN_MARGIN : NULL;
}

void anc_spectral_layout(void *owner, anc_state *state)
{
    anc_spectral *self = owner;
    anc_stft_layout(&self->stft, state, anc_spectral_state);
    ANC_TAKE(state, anc_spectral_state, self->frames, self->stage.channels);
    ANC_TAKE(state, anc_spectral_state, self->runs, self->stage.channels);
    self->arrays = take_arrays(self, state, anc_spectral_state,
                               self->stage.channels * (SHARED_ARRAYS + self->own_arrays));
    self->powers = take_arrays(self, state, ANC_WORKSPACE, 1);
    self->gains = take_arrays(self, state, ANC_WORKSPACE, 1);
    self->posterior = take_arrays(self, state, ANC_WORKSPACE, 1);
    self->prior = take_arrays(self, state, ANC_WORKSPACE, 1);
    self->scratch = take_arrays(self, state, ANC_WORKSPACE, anc_max(self->scratch_arrays, 2));
}

anc_status anc_spectral_start(void *owner)
{
    return anc_stft_start(&((anc_spectral *)owner)->stft);
}

void anc_spectral_release(void *owner)
{
    anc_stft_release(&((anc_spectral *)owner)->stft);
}

/* The square of the mean magnitude, as Loizou has it. */
static void average_opening(const anc_spectral *self, const anc_spectral_channel *channel)
{
    const float step = anc_opening_step(self, channel->frame);
    for (size_t k = 0; k < self->bins; k++) {
        const float mean = (1 - step) * sqrtf(channel->noise[k]) + step * sqrtf(self->powers[k]);
        channel->noise[k] = mean * mean;
    }
}

/* Sohn's detector: the likelihood of speech against that of noise alone. */
static void learn_from_pause(const anc_spectral *self, const anc_spectral_channel *channel)
{
    float *evidence = self->scratch, *cost = evidence + self->stride;
    for (size_t k = 0; k < self->bins; k++) {
        cost[k] = 1 + self->prior[k];
        evidence[k] = self->posterior[k] * self->prior[k] / cost[k];
    }
    anc_analysis_kernels->logarithms(cost, cost, self->bins);
    if (anc_analysis_kernels->sum(evidence, self->bins) -
            M_LN2 * anc_analysis_kernels->sum(cost, self->bins) >=
        PAUSE_LIKELIHOOD * (double)self->bins)
        return;
    for (size_t k = 0; k < self->bins; k++)
        channel->noise[k] += (1 - PAUSE_SMOOTHING) * (self->powers[k] - channel->noise[k]);
}

/* Ephraim and Malah's decision-directed estimate. */
static void find_snrs(const anc_spectral *self, const anc_spectral_channel *channel)
{
    const float memory = (float)self->smoothing;
    const float least = exp2f((float)(self->least_snr / ANC_OCTAVE_DB));
    const float *speech = channel->frame ? channel->speech : channel->noise;
    float *restrict posterior = self->posterior, *restrict prior = self->prior;
    for (size_t k = 0; k < self->bins; k++) {
        const float scale = 1 / channel->noise[k];
        posterior[k] = anc_fminf(scale * self->powers[k], MOST_POSTERIOR);
        prior[k] = anc_fmaxf(
            memory * scale * speech[k] + (1 - memory) * anc_fmaxf(posterior[k] - 1, 0), least);
    }
}

static void change_frame(void *owner, size_t index)
{
    anc_spectral *self = owner;
    const size_t bins = self->bins, stride = self->stride;
    anc_complex *spectrum = self->stft.fft.spectrum;
    anc_analysis_kernels->powers(self->powers, spectrum, bins);
    const float peak = anc_analysis_kernels->peak(self->powers, bins);
    if (peak == 0) /* digital silence tells nothing of the noise */
        return;
    float *arrays = self->arrays + index * (SHARED_ARRAYS + self->own_arrays) * stride;
    const anc_spectral_channel channel = {.frame = self->frames[index]++,
                                          .noise = arrays,
                                          .speech = arrays + stride,
                                          .average = arrays + 2 * stride,
                                          .presence = arrays + 3 * stride,
                                          .lowest = arrays + 4 * stride,
                                          .highest = arrays + 5 * stride,
                                          .run = self->runs + index,
                                          .own = arrays + SHARED_ARRAYS * stride};
    const bool tracks = self->noise == ANC_NOISE_TRACKER, opens = channel.frame < OPENING_FRAMES;
    if (tracks)
        ANC_IN_USE(anc_track_noise)(self, &channel);
    else if (opens)
        average_opening(self, &channel);
    const float least = NOISE_RANGE * peak + LEAST_NOISE;
    for (size_t k = 0; k < bins; k++)
        channel.noise[k] = anc_fmaxf(channel.noise[k], least);

    const bool has_prior = self->needs_prior || !tracks;
    if (has_prior)
        find_snrs(self, &channel);
    self->find_gains(self, &channel);
    anc_analysis_kernels->weigh(spectrum, spectrum, self->gains, bins);
    if (has_prior)
        anc_analysis_kernels->powers(channel.speech, spectrum, bins);
    if (!tracks && !opens)
        learn_from_pause(self, &channel);
}

bool anc_spectral_run(void *owner, size_t channel, float *samples, const float *references,
                      size_t frames)
{
    (void)references;
    anc_stft_run(&((anc_spectral *)owner)->stft, channel, samples, frames, change_frame, owner);
    return true;
}
