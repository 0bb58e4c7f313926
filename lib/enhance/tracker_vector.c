/* Follows the noise through speech, after Gerkmann and Hendriks (2012): each bin learns as far as
 * it is unlikely to hold speech. The constants were searched for with the default method's, as
 * doc/enhancement.md tells. Compiled once for each tier. */
#include "core/util.h"
#include "dsp/analysis.h"
#include "dsp/elementary.h"
#include "dsp/vector.h"
#include "enhance/bins.h"
#include "enhance/spectral.h"

enum { OPENING_FRAMES = 5, VALLEY_REACH = 4 };

#define OPENING_GAIN 1.75F
#define ABOVE_VALLEY 1.75F
#define ODDS 140.0F /* against speech in a bin with no power */
#define SLOPE 1.95F /* octaves of those odds, for each time the noise's power */
#define STEP 0.12F
#define PRESENCE_STEP 0.022F
#define SUREST 0.975F /* of speech, where there has long seemed to be some; else it could stall */
#define AVERAGE_STEP 0.63F
#define ABOVE_AVERAGE 4.0F /* the most that the noise can be, which brings it down at once */

enum { LOWEST_VOICE_BIN = 8, VOICE_BINS = 128, LONGEST_RUN = 40, STEADY_PART = 4 };
#define NO_GAP 0.8F /* a frame's mean probability of speech, over those bins */
#define STEADY_RANGE 30.0F
#define ABOVE_LOWEST 2.0F

/* The opening may hold speech. Between its harmonics there is only noise, so a bin is held to a
 * multiple of the least power near it. */
static void open_with(const anc_spectral *self, const anc_spectral_channel *channel)
{
    const float step = anc_opening_step(self, channel->frame), *powers = self->powers;
    float *smooth = self->scratch, *noise = channel->noise, *average = channel->average;
    EACH_BIN (k, self->bins)
        smooth[k] = (*(powers + k - 1) + powers[k] + powers[k + 1]) / 3;
    anc_mirror_bins(smooth, self->bins, VALLEY_REACH);
    EACH_BIN (k, self->bins) {
        const float mean = anc_mean_of_five(powers + k), *near = smooth + k - VALLEY_REACH;
        float valley = *near;
        UNROLL
        for (int n = 1; n <= 2 * VALLEY_REACH; n++)
            valley = anc_fminf(near[n], valley);
        average[k] += anc_fmaxf(step, AVERAGE_STEP) * (mean - average[k]);
        noise[k] += step * (OPENING_GAIN * anc_fminf(mean, ABOVE_VALLEY * valley) - noise[k]);
        noise[k] = anc_fminf(noise[k], ABOVE_AVERAGE * average[k]);
    }
}

/* Speech has gaps, in time and between its harmonics. If a long run of frames has none in which the
 * noise is as low as it was thought to be, then it has risen, or came after a fade or a dropout.
 * Unbroken speech is told from that by how few of its bins are steady. `speech` holds each bin's
 * probability. */
static void catch_up(const anc_spectral *self, const anc_spectral_channel *channel,
                     const float *speech)
{
    const size_t count = anc_min(VOICE_BINS, self->bins - 1 - LOWEST_VOICE_BIN);
    if (anc_analysis_kernels->sum(speech + LOWEST_VOICE_BIN, count) < NO_GAP * (float)count) {
        *channel->run = 0;
        return;
    }
    const bool is_rising = (*channel->run)++ < OPENING_FRAMES;
    float *lowest = channel->lowest, *highest = channel->highest, *noise = channel->noise;
    const float *average = channel->average;
    EACH_BIN (k, self->bins) {
        lowest[k] = is_rising ? average[k] : anc_fminf(lowest[k], average[k]);
        highest[k] = is_rising ? average[k] : anc_fmaxf(highest[k], average[k]);
    }
    if (*channel->run < LONGEST_RUN)
        return;
    *channel->run = 0;
    size_t steady = 0;
    for (size_t k = LOWEST_VOICE_BIN; k < LOWEST_VOICE_BIN + count; k++)
        steady += highest[k] < STEADY_RANGE * lowest[k];
    if (steady < count / STEADY_PART)
        return;
    EACH_BIN (k, self->bins)
        noise[k] = anc_fmaxf(noise[k], ABOVE_LOWEST * lowest[k]);
}

/* The last bin follows its neighbour, so that the others fill vectors. */
static void follow(const anc_spectral *self, const anc_spectral_channel *channel)
{
    const size_t bins = self->bins - 1;
    const float *powers = self->powers;
    float *noise = channel->noise, *average = channel->average, *presence = channel->presence;
    float *odds = self->scratch;
    EACH_BIN (k, bins)
        odds[k] = ODDS * anc_exp2(-SLOPE * anc_fminf(powers[k] / noise[k], 30));
    EACH_BIN (k, bins) {
        float speech = odds[k] = 1 / (1 + odds[k]);
        presence[k] += PRESENCE_STEP * (speech - presence[k]);
        speech = anc_fminf(speech, presence[k] > SUREST ? SUREST : 1);
        average[k] += AVERAGE_STEP * (anc_mean_of_five(powers + k) - average[k]);
        noise[k] = anc_fminf(noise[k] + STEP * (1 - speech) * (powers[k] - noise[k]),
                             ABOVE_AVERAGE * average[k]);
    }
    catch_up(self, channel, odds);
    noise[bins] = noise[bins - 1];
}

void TABLE_OF(anc_track_noise, ANC_TIER)(const anc_spectral *self,
                                         const anc_spectral_channel *channel)
{
    anc_mirror_bins(self->powers, self->bins, 2);
    (channel->frame < OPENING_FRAMES ? open_with : follow)(self, channel);
}
