/* Voice activity: which steps hold speech. While it is being decided, a step's power is negative
 * if it is taken for noise. */
#include "core/util.h"
#include "dsp/analysis.h"
#include "metric/pesq/pesq.h"

#include <math.h>

enum {
    ROUNDS = 12,       /* of the search for the threshold */
    LONGEST_CLICK = 4, /* steps */
    LONGEST_GAP = 50,  /* steps within one utterance */
};

typedef struct {
    float floor, threshold;
    double speech, noise; /* the mean powers above the threshold and below */
} levels;

bool anc_pesq_next_run(const pesq_signal *signal, pesq_range *run)
{
    for (run->from = run->to; run->from < signal->steps && signal->activity[run->from] <= 0;)
        run->from++;
    for (run->to = run->from; run->to < signal->steps && signal->activity[run->to] > 0;)
        run->to++;
    return run->from < run->to;
}

typedef struct {
    double count, sum, squares;
} moments;

static moments moments_up_to(const pesq_signal *signal, float threshold)
{
    enum { RUN = 256 };
    moments total = {0};
    for (ptrdiff_t first = 0; first < signal->steps; first += RUN) {
        const size_t run = (size_t)anc_earlier(RUN, signal->steps - first);
        const float *powers = signal->activity + first;
        float below[RUN];
        int count = 0;
        for (size_t n = 0; n < run; n++) {
            below[n] = powers[n] <= threshold ? powers[n] : 0;
            count += powers[n] <= threshold;
        }
        total.count += count;
        total.sum += anc_analysis_kernels->sum(below, run);
        total.squares += anc_kernels->dot(below, below, run);
    }
    return total;
}

/* The threshold settles two standard deviations above the mean of what lies below it. */
static levels find_levels(const pesq_signal *signal)
{
    float *powers = signal->activity;
    const float loudest = anc_analysis_kernels->peak(powers, (size_t)signal->steps);
    levels found = {.floor = loudest > 1e-30F ? 1e-4F * loudest : 1};
    found.threshold = (float)(moments_up_to(signal, INFINITY).sum / (double)signal->steps);
    found.threshold = fmaxf(found.threshold, found.floor);
    for (ptrdiff_t n = 0; n < signal->steps; n++)
        powers[n] = powers[n] > found.floor ? powers[n] : found.floor;
    moments noise = moments_up_to(signal, found.threshold);
    for (int round = 0; round < ROUNDS; round++) {
        const double mean = noise.sum / noise.count, count = noise.count;
        const double deviation = sqrt(anc_fmax(noise.squares / count - mean * mean, 0));
        found.threshold = (float)(1.001 * (mean + 2 * deviation));
        noise = moments_up_to(signal, found.threshold);
        if (noise.count == count)
            break;
    }
    const moments all = moments_up_to(signal, INFINITY);
    found.noise = noise.sum / noise.count;
    if (all.count > noise.count)
        found.speech = (all.sum - noise.sum) / (all.count - noise.count);
    else
        found.threshold = -1; /* nothing stands out, so all of it counts */
    return found;
}

static void drop_weak_runs(const pesq_signal *signal, const levels *found)
{
    const bool is_clear = found->speech >= 1000 * found->noise;
    for (pesq_range run = {0}; anc_pesq_next_run(signal, &run);) {
        const size_t length = (size_t)(run.to - run.from);
        const float sum = anc_analysis_kernels->sum(signal->activity + run.from, length);
        if (length <= LONGEST_CLICK || (is_clear && sum < 3 * found->threshold * (float)length))
            for (ptrdiff_t n = run.from; n < run.to; n++)
                signal->activity[n] = -signal->activity[n];
    }
}

/* Tells whether there is any speech. */
static bool bridge_gaps(const pesq_signal *signal, float floor)
{
    ptrdiff_t last_end = 0;
    for (pesq_range run = {0}; anc_pesq_next_run(signal, &run); last_end = run.to)
        if (last_end && run.from - last_end <= LONGEST_GAP)
            for (ptrdiff_t n = last_end; n < run.from; n++)
                signal->activity[n] = floor;
    return last_end;
}

static void soften_edges(float *powers, ptrdiff_t steps)
{
    for (ptrdiff_t n = 3; n < steps - 2; n++) {
        if (powers[n] > 0 && powers[n - 2] <= 0) {
            powers[n - 2] = 0.1F * powers[n];
            powers[n - 1] = 0.3F * powers[n];
            n++;
        }
        if (powers[n] <= 0 && powers[n - 1] > 0) {
            powers[n] = 0.3F * powers[n - 1];
            powers[n + 1] = 0.1F * powers[n - 1];
            n += 3;
        }
    }
}

static void mark_speech(const pesq_signal *signal, float threshold, float floor)
{
    float *powers = signal->activity;
    for (ptrdiff_t n = 0; n < signal->steps; n++)
        powers[n] = fabsf(powers[n]) > threshold ? fabsf(powers[n]) : -fabsf(powers[n]);
    powers[0] = powers[signal->steps - 1] = -floor;
}

void anc_pesq_detect_activity(const pesq *self, pesq_signal *signal)
{
    float *powers = signal->activity;
    for (ptrdiff_t n = 0; n < signal->steps; n++) {
        const float *samples = signal->probed + n * self->step;
        powers[n] = anc_analysis_kernels->sum_products(samples, samples, (size_t)self->step);
    }
    const levels found = find_levels(signal);
    mark_speech(signal, found.threshold, found.floor);
    drop_weak_runs(signal, &found);
    if (!bridge_gaps(signal, found.floor))
        mark_speech(signal, 0, found.floor);
    soften_edges(powers, signal->steps);

    const float threshold = found.threshold > 0 ? found.threshold : found.floor;
    for (ptrdiff_t n = 0; n < signal->steps; n++)
        signal->envelope[n] = (powers[n] > threshold ? powers[n] : threshold) / threshold;
    anc_analysis_kernels->logarithms(signal->envelope, signal->envelope, (size_t)signal->steps);
}
