#include "dsp/correlation.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"

#include <math.h>
#include <string.h>

/* The recordings are cut into blocks of half the FFT's size. Those are dealt into shares by their
 * count alone, and the shares summed in order, so the result is the same on any number of
 * threads. */
enum { MOST_SHARES = 32, BLOCKS_PER_SHARE = 32, MOST_SHARED_BINS = 1 << 24 };

typedef struct {
    anc_fft fft;
    anc_complex *spectra; /* [2][channel][bin]: a block's, and the next one's */
} block_worker;

typedef struct {
    const anc_recording *recordings;
    size_t channels, size, blocks;
    size_t values;       /* in a share: [a][b][bin] */
    anc_complex *shares; /* of each block with itself and the next, so right for lags from 0 up */
    block_worker workers[MOST_SHARES];
} correlation_job;

void anc_add_cross_spectra(anc_complex *sums, const anc_complex *a, size_t a_count,
                           const anc_complex *b, size_t b_count, size_t bins)
{
    for (size_t m = 0; m < a_count; m++)
        for (size_t n = 0; n < b_count; n++, sums += bins)
            anc_kernels->multiply_add(sums, a + m * bins, b + n * bins, bins, true);
}

double anc_circle_mean(const anc_complex *spectrum, size_t bins)
{
    double sum = -0.5 * ((double)spectrum[0].re + spectrum[bins - 1].re);
    for (size_t bin = 0; bin < bins; bin++)
        sum += spectrum[bin].re;
    return sum / (double)(bins - 1);
}

double anc_triangular_lags(double lag)
{
    return 1 - lag;
}

double anc_hann_lags(double lag)
{
    return (1 - lag) * (2 + cos(2 * ANC_PI * lag)) / 3 + sin(2 * ANC_PI * lag) / (2 * ANC_PI);
}

void anc_smooth_spectrum(const anc_fft *fft, double (*window)(double), size_t length,
                         const anc_complex *spectrum, anc_complex *smoothed)
{
    memcpy(fft->spectrum, spectrum, fft->bins * sizeof *spectrum);
    anc_fft_inverse(fft);
    for (size_t lag = 0; lag < fft->bins; lag++) {
        const float gain =
            lag < length ? (float)(window((double)lag / (double)length) / (double)fft->size) : 0;
        fft->signal[lag] *= gain;
        if (lag && 2 * lag < fft->size)
            fft->signal[fft->size - lag] *= gain;
    }
    anc_fft_forward(fft);
    memcpy(smoothed, fft->spectrum, fft->bins * sizeof *spectrum);
}

static size_t blocks_in(const correlation_job *work, const anc_recording *recording)
{
    return anc_divide_up(recording->frames, work->size / 2);
}

/* A block past the end is silent. */
static void transform_block(const correlation_job *work, const anc_fft *fft,
                            const anc_recording *recording, size_t block, anc_complex *spectra)
{
    const size_t first = anc_min(block * (work->size / 2), recording->frames);
    const size_t length = anc_min(work->size / 2, recording->frames - first);
    const float gain = (float)sqrt(recording->weight);
    memset(fft->signal + length, 0, (work->size - length) * sizeof(float));
    for (size_t c = 0; c < work->channels; c++) {
        const float *samples = recording->samples + first * work->channels;
        for (size_t n = 0; n < length; n++)
            fft->signal[n] = gain * samples[n * work->channels + c];
        anc_fft_forward(fft);
        memcpy(spectra + c * fft->bins, fft->spectrum, fft->bins * sizeof *spectra);
    }
}

/* Half a turn of the FFT later, the next block's spectrum alternates in sign. */
static void add_block(const correlation_job *work, const anc_fft *fft, const anc_complex *own,
                      const anc_complex *next, anc_complex *sums)
{
    const size_t channels = work->channels, bins = fft->bins;
    anc_complex *restrict both = fft->spectrum;
    for (size_t b = 0; b < channels; b++) {
        for (size_t bin = 0, at = b * bins; bin < bins; bin++, at++) {
            const float sign = (float)(1 - 2 * (int)(bin & 1));
            both[bin].re = own[at].re + sign * next[at].re;
            both[bin].im = own[at].im + sign * next[at].im;
        }
        for (size_t a = 0; a < channels; a++)
            anc_kernels->multiply_add(sums + (a * channels + b) * bins, own + a * bins, both, bins,
                                      true);
    }
}

static anc_status add_share(void *context, const anc_task *task)
{
    const correlation_job *work = context;
    const block_worker *worker = &work->workers[task->worker];
    const size_t from = work->blocks * task->index / task->count;
    const size_t to = work->blocks * (task->index + 1) / task->count;
    const size_t half = work->channels * worker->fft.bins;
    const anc_recording *recording = work->recordings;
    for (size_t block = from, before = 0; block < to; block++) {
        while (block - before >= blocks_in(work, recording))
            before += blocks_in(work, recording++);
        anc_complex *own = worker->spectra + block % 2 * half;
        anc_complex *next = worker->spectra + (block + 1) % 2 * half;
        if (block == from || block == before)
            transform_block(work, &worker->fft, recording, block - before, own);
        transform_block(work, &worker->fft, recording, block - before + 1, next);
        add_block(work, &worker->fft, own, next, work->shares + task->index * work->values);
        ANC_TRY(anc_task_report(task, (double)(block - from) / (double)(to - from)));
    }
    return ANC_OK;
}

/* The negative lags of (a, b) are the positive ones of (b, a). */
static void join_sides(const correlation_job *work, const anc_fft *fft, anc_complex *spectra)
{
    const size_t channels = work->channels, bins = fft->bins, half = work->size / 2;
    for (size_t cell = 0; cell < channels * channels; cell++) {
        memcpy(fft->spectrum, work->shares + cell * bins, bins * sizeof *spectra);
        anc_fft_inverse(fft);
        for (size_t lag = 0; lag < half; lag++)
            fft->signal[lag] *= (lag ? 1.0F : 0.5F) / (float)work->size;
        memset(fft->signal + half, 0, half * sizeof(float));
        anc_fft_forward(fft);
        memcpy(work->shares + cell * bins, fft->spectrum, bins * sizeof *spectra);
    }
    for (size_t cell = 0; cell < channels * channels; cell++) {
        const anc_complex *later = work->shares + cell * bins;
        const anc_complex *earlier =
            work->shares + (cell % channels * channels + cell / channels) * bins;
        for (size_t bin = 0; bin < bins; bin++)
            *spectra++ =
                (anc_complex){later[bin].re + earlier[bin].re, later[bin].im - earlier[bin].im};
    }
}

static size_t most_shares(size_t values)
{
    return anc_min(MOST_SHARES, anc_divide_up(MOST_SHARED_BINS, values));
}

double anc_correlation_bytes(size_t channels, size_t size)
{
    const size_t shares = most_shares(anc_times(channels * channels, size / 2 + 1));
    return (double)(shares * (channels * channels + 2 * channels + 2)) * (double)size *
           sizeof(float);
}

static anc_status sum_blocks(correlation_job *work, anc_job *job)
{
    const size_t shares =
        anc_min(anc_divide_up(work->blocks, BLOCKS_PER_SHARE), most_shares(work->values));
    const size_t workers =
        anc_job_workers(job, shares, 4 * (double)work->blocks * (double)work->values);
    ANC_TRY(ANC_ALLOC(work->shares, shares * work->values));
    for (block_worker *worker = work->workers; worker < work->workers + workers; worker++) {
        ANC_TRY(anc_fft_create(&worker->fft, work->size));
        ANC_TRY(ANC_ALLOC(worker->spectra, 2 * work->channels * worker->fft.bins));
    }
    ANC_TRY(anc_job_run(job, shares, workers, add_share, work));
    for (size_t share = 1; share < shares; share++) {
        for (size_t n = 0; n < work->values; n++) {
            work->shares[n].re += work->shares[share * work->values + n].re;
            work->shares[n].im += work->shares[share * work->values + n].im;
        }
    }
    return ANC_OK;
}

anc_status anc_correlate_recordings(const anc_recording *recordings, size_t count, size_t channels,
                                    const anc_fft *fft, anc_job *job, anc_complex *spectra)
{
    correlation_job work = {recordings, channels, fft->size,
                            .values = channels * channels * fft->bins};
    for (size_t r = 0; r < count; r++)
        work.blocks += blocks_in(&work, &recordings[r]);
    const anc_status status = sum_blocks(&work, job);
    if (status == ANC_OK)
        join_sides(&work, fft, spectra);
    for (block_worker *worker = work.workers; worker < work.workers + MOST_SHARES; worker++) {
        anc_fft_release(&worker->fft);
        free(worker->spectra);
    }
    free(work.shares);
    return status;
}
