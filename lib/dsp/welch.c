#include "dsp/welch.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"

#include <math.h>
#include <string.h>

/* The segments are dealt into shares by their count alone, and the shares summed in order, so the
 * result is the same on any number of threads. */
enum { MOST_SHARES = 32, SEGMENTS_PER_SHARE = 64, MOST_SHARED_BINS = 1 << 24 };

typedef struct {
    anc_fft fft;
    anc_complex *spectra; /* [channel][bin] */
    float *window;
    size_t window_length;
    double window_energy;
} welch_worker;

typedef struct {
    const anc_welch_plan *plan;
    size_t segments, bins;
    anc_complex *shares; /* [share][a][b][bin] */
    welch_worker workers[MOST_SHARES];
} welch_job;

/* Fills a Hann window that has no zero at either end, and gives its sum of squares. */
static double hann(float *window, size_t length)
{
    for (size_t n = 0; n < (length + 1) / 2; n++) {
        const double sine = sin(ANC_PI * ((double)n + 0.5) / (double)length);
        window[n] = window[length - 1 - n] = (float)(sine * sine);
    }
    return anc_kernels->dot(window, window, length);
}

void anc_add_cross_spectra(anc_complex *sums, const anc_complex *a, size_t a_count,
                           const anc_complex *b, size_t b_count, size_t bins)
{
    for (size_t m = 0; m < a_count; m++)
        for (size_t n = 0; n < b_count; n++, sums += bins)
            anc_kernels->multiply_add(sums, a + m * bins, b + n * bins, bins, true);
}

static size_t segments_in(const anc_welch_plan *plan, const anc_recording *recording)
{
    const size_t spare = recording->frames - anc_min(recording->frames, plan->segment);
    return 1 + anc_divide_up(spare, anc_divide_up(plan->segment, 2));
}

/* The segments are spread evenly, from the first frame to the last. */
static void add_segment(const anc_welch_plan *plan, welch_worker *worker,
                        const anc_recording *recording, size_t index, anc_complex *sums)
{
    const size_t length = anc_min(plan->segment, recording->frames), bins = worker->fft.bins;
    const size_t count = segments_in(plan, recording);
    const size_t first =
        (size_t)((uint64_t)(recording->frames - length) * index / anc_max(count - 1, 1));
    if (worker->window_length != length)
        worker->window_energy = hann(worker->window, length);
    worker->window_length = length;
    const float gain = (float)sqrt(recording->weight / worker->window_energy / (double)count);

    float *restrict signal = worker->fft.signal;
    memset(signal + length, 0, (plan->size - length) * sizeof *signal);
    for (size_t c = 0; c < plan->channels; c++) {
        const float *samples = recording->samples + first * plan->stride + c;
        for (size_t n = 0; n < length; n++)
            signal[n] = gain * samples[n * plan->stride] * worker->window[n];
        anc_fft_forward(&worker->fft);
        memcpy(worker->spectra + c * bins, worker->fft.spectrum, bins * sizeof *sums);
    }
    anc_add_cross_spectra(sums, worker->spectra, plan->channels, worker->spectra, plan->channels,
                          bins);
}

static anc_status add_share(void *context, const anc_task *task)
{
    welch_job *estimate = context;
    const anc_welch_plan *plan = estimate->plan;
    const size_t from = estimate->segments * task->index / task->count;
    const size_t to = estimate->segments * (task->index + 1) / task->count;
    anc_complex *sums =
        estimate->shares + task->index * plan->channels * plan->channels * estimate->bins;
    const anc_recording *recording = plan->recordings;
    for (size_t segment = from, before = 0; segment < to; segment++) {
        while (segment - before >= segments_in(plan, recording))
            before += segments_in(plan, recording++);
        add_segment(plan, &estimate->workers[task->worker], recording, segment - before, sums);
        ANC_TRY(anc_task_report(task, (double)(segment - from) / (double)(to - from)));
    }
    return ANC_OK;
}

static anc_status run(welch_job *estimate, anc_job *job, anc_complex *spectra)
{
    const anc_welch_plan *plan = estimate->plan;
    const size_t values = plan->channels * plan->channels * estimate->bins;
    const size_t shares = anc_min(anc_divide_up(estimate->segments, SEGMENTS_PER_SHARE),
                                  anc_min(MOST_SHARES, anc_divide_up(MOST_SHARED_BINS, values)));
    const size_t workers =
        anc_job_workers(job, shares, 4 * (double)estimate->segments * (double)values);
    ANC_TRY(ANC_ALLOC(estimate->shares, shares * values));
    for (welch_worker *w = estimate->workers; w < estimate->workers + workers; w++) {
        ANC_TRY(anc_fft_create(&w->fft, plan->size));
        ANC_TRY(ANC_ALLOC(w->spectra, plan->channels * estimate->bins));
        ANC_TRY(ANC_ALLOC(w->window, plan->segment));
    }
    ANC_TRY(anc_job_run(job, shares, workers, add_share, estimate));

    memset(spectra, 0, values * sizeof *spectra);
    for (size_t share = 0; share < shares; share++) {
        for (size_t n = 0; n < values; n++) {
            spectra[n].re += estimate->shares[share * values + n].re;
            spectra[n].im += estimate->shares[share * values + n].im;
        }
    }
    return ANC_OK;
}

anc_status anc_welch(const anc_welch_plan *plan, anc_job *job, anc_complex *spectra)
{
    welch_job estimate = {.plan = plan, .bins = plan->size / 2 + 1};
    for (size_t r = 0; r < plan->count; r++)
        estimate.segments += segments_in(plan, &plan->recordings[r]);
    const anc_status status = run(&estimate, job, spectra);
    for (welch_worker *w = estimate.workers; w < estimate.workers + MOST_SHARES; w++) {
        anc_fft_release(&w->fft);
        free(w->spectra);
        free(w->window);
    }
    free(estimate.shares);
    return status;
}
