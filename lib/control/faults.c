#include "control/faults.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"
#include "dsp/analysis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ALIKE 0.9 /* the correlation of two loudspeakers' signals */
#define REPEATING 0.995
#define PAST_CHANCE 3
#define POOR_FIT 0.3
#define PERFECT_FIT 1e-6
#define CLEAR_PEAK 10 /* times a correlation's RMS */
#define SUDDEN 30     /* times the usual residual's power */
#define MATCHING 0.7
#define LIVE_TAIL 0.01 /* of the energy, in the last tenth of the taps */
#define BENT 0.1       /* of the residual, that the cube of the sound explains */
#define DRIFTING 0.05  /* of the residual or of the sound, that a drift explains */
#define HARMLESS_FIT 3e-3
#define NO_LAG PTRDIFF_MAX
enum { LEAST_CLIPPED = 8, PARTS = 8, RUN = 64, LEAST_GAP = 24 };

static size_t peak_place(const float *values, size_t count)
{
    return anc_analysis_kernels->find(values, count, anc_analysis_kernels->peak(values, count));
}

anc_status anc_check_excitation(const anc_path_fit *fit)
{
    const anc_fft *fft = &fit->fft;
    for (size_t a = 0; a < fit->inputs; a++) {
        if (fit->gains[a] == 0)
            return ANC_FAIL(ANC_ERR_SILENT,
                            "what loudspeaker %zu played is silent; play an excitation on each", a);
        for (size_t b = 0; b < a; b++) {
            memcpy(fft->spectrum, fit->spectra + (a * fit->inputs + b) * fft->bins,
                   fft->bins * sizeof(anc_complex));
            anc_fft_inverse(fft);
            if (anc_analysis_kernels->peak(fft->signal, fft->size) > ALIKE * (double)fft->size)
                return ANC_FAIL(ANC_ERR_ARGUMENT,
                                "loudspeakers %zu and %zu played the same signal, so their paths "
                                "cannot be told apart; give each its own excitation",
                                b, a);
        }
    }
    return ANC_OK;
}

void anc_note_repeats(const anc_path_fit *fit, anc_text *warning)
{
    const anc_fft *fft = &fit->fft;
    for (size_t i = 0; i < fit->inputs; i++) {
        memcpy(fft->spectrum, fit->spectra + i * (fit->inputs + 1) * fft->bins,
               fft->bins * sizeof(anc_complex));
        anc_fft_inverse(fft);
        bool has_turned = false, repeats = false;
        for (size_t lag = 1; lag < fit->taps; lag++) {
            const double overlap = 1 - (double)lag / (double)fit->frames;
            has_turned |= fft->signal[lag] < 0;
            repeats |= has_turned && fft->signal[lag] > REPEATING * overlap * fft->signal[0];
        }
        if (repeats)
            anc_text_add(warning,
                         "what loudspeaker %zu played repeats within the taps, so its paths are "
                         "right only at its tones; play noise. ",
                         i);
    }
}

bool anc_has_trace(const anc_path_fit *fit, size_t input)
{
    const anc_fft *fft = &fit->fft;
    const anc_complex *own = fit->spectra + input * (fit->inputs + 1) * fft->bins;
    anc_fft_padded(fft, fit->filters + input * fit->taps, fit->taps);
    double power = 0;
    for (size_t bin = 0; bin < fft->bins; bin++)
        power += own[bin].re * ((double)fft->spectrum[bin].re * fft->spectrum[bin].re +
                                (double)fft->spectrum[bin].im * fft->spectrum[bin].im);
    const double sound = power / (double)fft->bins * (double)fit->frames;
    const double chance = (double)(fit->taps + 8) / (double)fit->frames * fit->left_unseen;
    return sound > PAST_CHANCE * chance + PERFECT_FIT * fit->energy;
}

/* The lag of the clearest echo of any input in some frames of the target, or NO_LAG. Each bin
 * counts alike, so that a hum does not hide it. */
static ptrdiff_t find_lag(const anc_path_fit *fit, const anc_fft *fft, anc_complex *target,
                          size_t first, size_t frames)
{
    ptrdiff_t lag = NO_LAG;
    double clearest = CLEAR_PEAK;
    memset(fft->signal, 0, fft->size * sizeof(float));
    memcpy(fft->signal + first, fit->target + first, frames * sizeof(float));
    anc_fft_forward(fft);
    memcpy(target, fft->spectrum, fft->bins * sizeof *target);
    for (size_t i = 0; i < fit->inputs; i++) {
        anc_fft_padded(fft, fit->signals + i * fit->frames, fit->frames);
        anc_analysis_kernels->cross(fft->spectrum, fft->spectrum, target, fft->bins);
        for (anc_complex *bin = fft->spectrum; bin < fft->spectrum + fft->bins; bin++) {
            const float size = hypotf(bin->re, bin->im) + 1e-3F * (float)fit->frames;
            *bin = (anc_complex){bin->re / size, bin->im / size};
        }
        anc_fft_inverse(fft);
        const size_t place = peak_place(fft->signal, fft->size);
        const double power =
            anc_kernels->dot(fft->signal, fft->signal, fft->size) / (double)fft->size;
        if (fabsf(fft->signal[place]) > clearest * sqrt(power)) {
            clearest = fabsf(fft->signal[place]) / sqrt(power);
            lag = (ptrdiff_t)place - (ptrdiff_t)(place > fft->size / 2 ? fft->size : 0);
        }
    }
    return lag;
}

static bool is_within(const anc_path_fit *fit, ptrdiff_t lag)
{
    return lag >= 0 && lag < (ptrdiff_t)fit->taps;
}

/* How far the echo has moved, if it starts within the taps and ends outside them. */
static ptrdiff_t find_far_slip(const anc_path_fit *fit, const anc_fft *fft, anc_complex *target)
{
    const size_t part = fit->frames / PARTS;
    const ptrdiff_t first = find_lag(fit, fft, target, 0, part);
    const ptrdiff_t last =
        is_within(fit, first) ? find_lag(fit, fft, target, fit->frames - part, part) : NO_LAG;
    return last == NO_LAG || is_within(fit, last) ? 0 : last - first;
}

anc_status anc_check_delay(const anc_path_fit *fit, const char *what, ptrdiff_t *slip)
{
    *slip = 0;
    if (fit->left_unseen < POOR_FIT * fit->energy || fit->energy == 0)
        return ANC_OK;
    anc_fft fft = {0};
    anc_complex *target = NULL;
    anc_status status = anc_fft_create(&fft, anc_fft_size(2 * fit->frames));
    if (status == ANC_OK)
        status = ANC_ALLOC(target, fft.bins);
    const ptrdiff_t lag = status == ANC_OK ? find_lag(fit, &fft, target, 0, fit->frames) : NO_LAG;
    if (lag != NO_LAG)
        *slip = find_far_slip(fit, &fft, target);
    anc_fft_release(&fft);
    free(target);
    if (*slip && !anc_has_trace(fit, 0))
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "%s had a dropout: its delay changed by %td frames; measure again", what,
                        *slip);
    if (lag == NO_LAG || *slip)
        return status;
    if (lag >= (ptrdiff_t)fit->taps)
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "%s has a delay of about %td frames, which is longer than the %zu taps; "
                        "give more taps, or shorten the sound card's buffers",
                        what, lag, fit->taps);
    if (lag < 0)
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "%s has the excitation %td frames before it was played; start recording "
                        "and playing at the same moment",
                        what, -lag);
    return status;
}

static size_t count_clipped(const float *samples, size_t stride, size_t frames)
{
    float top = *samples, bottom = *samples;
    for (size_t t = 0; t < frames; t++) {
        top = anc_fmaxf(samples[t * stride], top);
        bottom = anc_fminf(samples[t * stride], bottom);
    }
    size_t count = 0;
    for (size_t t = 0; t < frames; t++)
        count += samples[t * stride] == top || samples[t * stride] == bottom;
    return count;
}

/* The geometric mean of its power, which a few loud runs do not move. */
static double usual_residual(const anc_path_fit *fit)
{
    const size_t runs = (fit->frames - fit->first) / RUN;
    double sum = 0;
    for (const float *run = fit->residual + fit->first;
         run < fit->residual + fit->first + runs * RUN; run += RUN)
        sum += log(anc_kernels->dot(run, run, RUN) / RUN + PERFECT_FIT);
    return exp(sum / (double)runs);
}

/* The first frame of a gap of zeros or of a sudden residual; 0 if there is none. */
static size_t find_break(const anc_path_fit *fit, const float *samples, size_t stride)
{
    const double usual = usual_residual(fit);
    for (size_t t = fit->first, zeros = 0; t < fit->frames; t++) {
        zeros = samples[t * stride] == 0 ? zeros + 1 : 0;
        const bool is_gap = zeros >= LEAST_GAP;
        if (t < RUN || (t % RUN && !is_gap))
            continue;
        const size_t run = is_gap ? LEAST_GAP : RUN;
        const float *part = fit->residual + t + 1 - run;
        if (t + 1 - run >= fit->first &&
            anc_kernels->dot(part, part, run) > (is_gap ? 2 : SUDDEN) * (double)run * usual)
            return t + 1 - run;
    }
    return 0;
}

/* How much later the response is in the last part of the recording than in the first. */
static ptrdiff_t find_slip(const anc_path_fit *fit)
{
    const anc_fft *fft = &fit->fft;
    const size_t part = (fit->frames - fit->first) / PARTS, taps = fit->taps;
    anc_complex *before = (anc_complex *)fit->woven;
    anc_path_fit_correlate(fit, fit->target, fit->first, fit->first + part);
    const double first = anc_kernels->dot(fit->gradient, fit->gradient, taps);
    anc_fft_padded(fft, fit->gradient, taps);
    memcpy(before, fft->spectrum, fft->bins * sizeof *before);
    anc_path_fit_correlate(fit, fit->target, fit->frames - part, fit->frames);
    const double last = anc_kernels->dot(fit->gradient, fit->gradient, taps);
    anc_fft_padded(fft, fit->gradient, taps);
    anc_analysis_kernels->cross(fft->spectrum, before, fft->spectrum, fft->bins);
    anc_fft_inverse(fft);
    const size_t place = peak_place(fft->signal, fft->size);
    if (place == fft->size ||
        fft->signal[place] < MATCHING * sqrt(first * last) * (double)fft->size)
        return 0;
    return (ptrdiff_t)place - (ptrdiff_t)(place > fft->size / 2 ? fft->size : 0);
}

/* Whether the peaks are lower than the paths give. That finds clipping which a filter has
 * smoothed. */
static bool is_bent(const anc_path_fit *fit)
{
    double second = 0, fourth = 0, sixth = 0, along = 0;
    for (size_t t = fit->first; t < fit->frames; t++) {
        const double sound = fit->target[t] - fit->residual[t], square = sound * sound;
        second += square;
        fourth += square * square;
        sixth += square * square * square;
        along += square * sound * fit->residual[t];
    }
    return fit->left > HARMLESS_FIT * fit->energy && along < 0 &&
           along * along > BENT * (sixth - fourth * fourth / second) * fit->left;
}

/* Whether the residual follows the sound's slope, with a weight that turns from one sign to the
 * other through the recording. That is a delay which grows evenly. */
static bool is_drifting(const anc_path_fit *fit)
{
    const double middle = 0.5 * (double)(fit->first + fit->frames);
    double size = 0, along = 0;
    for (size_t t = fit->first + 1; t + 1 < fit->frames; t++) {
        const double slope = (double)(fit->target[t + 1] - fit->residual[t + 1]) -
                             (fit->target[t - 1] - fit->residual[t - 1]);
        const double shift = ((double)t - middle) * slope;
        size += shift * shift;
        along += shift * fit->residual[t];
    }
    const double chance = fit->left / (double)(fit->frames - fit->first);
    const double least = DRIFTING * fmin(fit->left, fit->energy - fit->left) + 100 * chance;
    return fit->left > HARMLESS_FIT * fit->energy && along * along > least * size;
}

static bool is_cut_short(const anc_path_fit *fit)
{
    double tail = 0;
    for (size_t i = 1; i <= fit->inputs; i++) {
        const float *end = fit->filters + i * fit->taps - fit->taps / 10;
        tail += anc_kernels->dot(end, end, fit->taps / 10);
    }
    const double all = anc_kernels->dot(fit->filters, fit->filters, fit->inputs * fit->taps);
    return tail > LIVE_TAIL * all && fit->left > LIVE_TAIL * fit->energy &&
           tail > PAST_CHANCE * (double)(fit->inputs * fit->taps) / 10 * fit->left / fit->energy /
                      (double)fit->frames * fmax(all, 1);
}

void anc_note_faults(const anc_path_fit *fit, const float *samples, size_t stride, int rate,
                     ptrdiff_t slip, const char *what, anc_text *warning)
{
    if (fit->left_unseen < PERFECT_FIT * fit->energy)
        return;
    const size_t clipped = count_clipped(samples, stride, fit->frames);
    const size_t gap = find_break(fit, samples, stride);
    slip = slip ? slip : find_slip(fit);
    if (clipped >= LEAST_CLIPPED)
        anc_text_add(warning, "%s is clipped in %zu samples; lower its gain. ", what, clipped);
    else if (labs(slip) < LEAST_GAP / 2 && !gap && is_drifting(fit))
        anc_text_add(warning,
                     "%s drifts against the loudspeakers, as two clocks do; play and record on one "
                     "sound card. ",
                     what);
    else if (slip)
        anc_text_add(warning, "%s had a dropout: its delay changed by %td frames. ", what, slip);
    else if (gap)
        anc_text_add(warning, "%s has a dropout or another sound at %.2f s. ", what,
                     (double)gap / rate);
    else if (is_bent(fit))
        anc_text_add(warning, "%s is clipped or distorted; play more quietly. ", what);
    else if (is_cut_short(fit))
        anc_text_add(warning, "%s still rings at the last tap; give more taps. ", what);
}
