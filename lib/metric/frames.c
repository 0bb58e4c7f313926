#include "metric/frames.h"

#include "core/error.h"
#include "core/util.h"
#include "dsp/samples.h"

#include <float.h>
#include <math.h>

#define KEPT_FRACTION 0.95

static anc_frames frames_at(int rate)
{
    const size_t length = (30 * (size_t)rate + 500) / 1000;
    return (anc_frames){length, length / 4, 0};
}

/* As in Loizou's programs, the last frame that would fit is left out. */
anc_frames anc_frames_of(const anc_speech *speech)
{
    anc_frames frames = frames_at(speech->rate);
    frames.count = (speech->frames - frames.length) / frames.hop;
    return frames;
}

void anc_frames_window(const anc_frames *frames, float *window)
{
    anc_hann(window, frames->length, 1, frames->length + 1);
}

int anc_frames_rate(int rate)
{
    return rate < ANC_WIDEBAND_RATE ? rate : ANC_WIDEBAND_RATE;
}

size_t anc_frames_shortest(int rate)
{
    return frames_at(rate).length + frames_at(rate).hop;
}

/* The value that has `rank` values before it, by bisection on its bits: linear whatever the
 * values, and with no copy. */
static float value_of_rank(const float *values, size_t count, size_t rank)
{
    union {
        uint32_t bits;
        float value;
    } found = {0}, trial;
    for (uint32_t bit = 1U << 30; bit; bit /= 2) {
        trial.bits = found.bits | bit;
        uint32_t below = 0;
        for (size_t n = 0; n < count; n++)
            below += values[n] < trial.value;
        if (below <= rank && trial.value <= FLT_MAX)
            found = trial;
    }
    return found.value;
}

double anc_trimmed_mean(const float *values, size_t count, float most)
{
    const size_t kept = (size_t)round(KEPT_FRACTION * (double)count);
    const float last = fminf(value_of_rank(values, count, kept - 1), most);
    double sum = -(double)(count - kept) * last;
    for (size_t n = 0; n < count; n++)
        sum += values[n] < last ? values[n] : last;
    return anc_fmax(sum, 0) / (double)kept;
}

anc_status anc_frames_require(size_t heard)
{
    return heard ? ANC_OK
                 : ANC_FAIL(ANC_ERR_NO_SPEECH, "no speech was found in the clean signal: every "
                                               "30 ms frame of it is silent; give one with speech");
}
