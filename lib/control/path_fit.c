#include "control/path_fit.h"

#include "core/error.h"
#include "core/limit.h"
#include "core/util.h"
#include "dsp/analysis.h"
#include "dsp/correlation.h"
#include "dsp/samples.h"
#include "dsp/toeplitz.h"

#define FLOOR 1e-6F /* of white noise in the directions' equations */
#define ENOUGH 0.1  /* a step that gains this share of what chance would is the last */
#define PRECISION 1e-12
enum { MOST_STEPS = 24, RIDGES = 4, RUN = 64, BOTH_HALVES = 2 };

static size_t unknowns(const anc_path_fit *fit)
{
    return fit->inputs * fit->taps;
}

static size_t fft_size(const anc_path_fit *fit)
{
    return anc_fft_size(2 * fit->taps + 2);
}

static void lay_out(void *owner, anc_state *state)
{
    anc_path_fit *fit = owner;
    const size_t bins = fft_size(fit) / 2 + 1;
    fit->fir = (anc_fir){fit->inputs, 1, fit->taps, .frames = fit->frames};
    anc_fir_layout(&fit->fir, state, true);
    ANC_TAKE(state, ANC_WORKSPACE, fit->gains, fit->inputs);
    ANC_TAKE(state, ANC_WORKSPACE, fit->signals, anc_times(fit->inputs, fit->frames));
    ANC_TAKE(state, ANC_WORKSPACE, fit->woven, anc_times(fit->inputs, fit->frames));
    ANC_TAKE(state, ANC_WORKSPACE, fit->spectra, anc_times(fit->inputs * fit->inputs, bins));
    ANC_TAKE(state, ANC_WORKSPACE, fit->ones, bins);
    float **filters[] = {&fit->gradient, &fit->step, &fit->half, &fit->filters};
    for (size_t n = 0; n < ANC_COUNT(filters); n++)
        ANC_TAKE(state, ANC_WORKSPACE, *filters[n], unknowns(fit));
    float **signals[] = {&fit->sound,  &fit->trial,    &fit->masked,
                         &fit->target, &fit->residual, &fit->unseen};
    for (size_t n = 0; n < ANC_COUNT(signals); n++)
        ANC_TAKE(state, ANC_WORKSPACE, *signals[n], fit->frames);
}

/* Takes the mean off, brings the RMS to 1, and gives that gain. */
static double standardise(float *to, const float *samples, size_t stride, size_t frames)
{
    double sum = 0, energy = 0;
    for (size_t t = 0; t < frames; t++)
        sum += samples[t * stride];
    const float mean = (float)(sum / (double)frames);
    for (size_t t = 0; t < frames; t++)
        to[t] = samples[t * stride] - mean;
    energy = anc_kernels->dot(to, to, frames);
    const double gain = energy > 0 ? sqrt((double)frames / energy) : 0;
    for (size_t t = 0; t < frames; t++)
        to[t] = (float)(gain * to[t]);
    return gain;
}

static void add_floor(const anc_path_fit *fit, float power)
{
    for (size_t i = 0; i < fit->inputs; i++)
        for (size_t bin = 0; bin < fit->fft.bins; bin++)
            fit->spectra[i * (fit->inputs + 1) * fit->fft.bins + bin].re += power;
}

anc_status anc_path_fit_start(anc_path_fit *fit, const float *samples)
{
    const size_t inputs = fit->inputs, frames = fit->frames;
    ANC_TRY(anc_check_bytes("identification", anc_toeplitz_bytes(inputs, 1, fft_size(fit)) +
                                                  anc_correlation_bytes(inputs, fft_size(fit))));
    ANC_TRY(anc_state_create(&fit->state, "identification", lay_out, fit));
    ANC_TRY(anc_fir_start(&fit->fir));
    ANC_TRY(anc_fft_create(&fit->fft, fft_size(fit)));
    fit->first = fit->taps;
    for (size_t i = 0; i < inputs; i++) {
        fit->gains[i] = standardise(fit->signals + i * frames, samples + i, inputs, frames);
        anc_copy_strided(fit->woven + i, inputs, fit->signals + i * frames, 1, frames);
    }
    ANC_TRY(anc_correlate_recordings(&(anc_recording){fit->woven, frames, 1 / (double)frames}, 1,
                                     inputs, &fit->fft, fit->job, fit->spectra));
    for (size_t bin = 0; bin < fit->fft.bins; bin++)
        fit->ones[bin].re = (float)frames;
    add_floor(fit, FLOOR);
    anc_fir_hear(&fit->fir, fit->signals);
    return ANC_OK;
}

void anc_path_fit_release(anc_path_fit *fit)
{
    anc_fft_release(&fit->fir.fft);
    anc_fft_release(&fit->fft);
    anc_state_release(&fit->state);
}

static void correlate_masked(const anc_path_fit *fit)
{
    memset(fit->gradient, 0, unknowns(fit) * sizeof(float));
    anc_fir_backward(&fit->fir, fit->masked, NULL, fit->gradient, 1);
}

void anc_path_fit_correlate(const anc_path_fit *fit, const float *signal, size_t first, size_t end)
{
    memset(fit->masked, 0, fit->frames * sizeof(float));
    memcpy(fit->masked + first, signal + first, (end - first) * sizeof(float));
    correlate_masked(fit);
}

/* Short runs of samples fall in the two halves by lot, so that each half hears all of a sweep. */
static bool is_in(size_t half, size_t frame)
{
    uint64_t bits = (frame / RUN + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
    return half == BOTH_HALVES || half == bits >> 63;
}

static size_t run_end(const anc_path_fit *fit, size_t frame)
{
    return anc_min(frame - frame % RUN + RUN, fit->frames);
}

/* Keeps a half's samples in `masked`, without their mean, and gives their energy. */
static double mask(const anc_path_fit *fit, const float *signal, size_t half)
{
    double sum = 0, count = 0;
    memset(fit->masked, 0, fit->frames * sizeof(float));
    for (size_t at = fit->first; at < fit->frames; at = run_end(fit, at)) {
        if (is_in(half, at)) {
            sum += anc_analysis_kernels->sum(signal + at, run_end(fit, at) - at);
            count += (double)(run_end(fit, at) - at);
        }
    }
    const float mean = count > 0 ? (float)(sum / count) : 0;
    for (size_t at = fit->first; at < fit->frames; at = run_end(fit, at))
        for (size_t t = at, end = is_in(half, at) ? run_end(fit, at) : at; t < end; t++)
            fit->masked[t] = signal[t] - mean;
    return anc_kernels->dot(fit->masked, fit->masked, fit->frames);
}

/* Moves the filters, and their residual with them. `ridge` is the cost of the filters' energy. */
static anc_status descend(anc_path_fit *fit, float *filters, float *residual, size_t half,
                          float ridge)
{
    const size_t count = unknowns(fit);
    anc_toeplitz system = {
        &fit->fft, fit->taps, {fit->inputs, fit->spectra}, {1, fit->ones}, .target = fit->gradient};
    for (size_t n = 0; n < MOST_STEPS; n++) {
        double gain;
        system.cost = mask(fit, residual, half);
        if (system.cost <= PRECISION * (double)fit->frames)
            break;
        correlate_masked(fit);
        anc_kernels->correlate(fit->gradient, count, &(float){-ridge}, 1, filters);
        ANC_TRY(anc_toeplitz_solve(&system, fit->job, memset(fit->step, 0, count * sizeof(float)),
                                   &gain));
        anc_fir_load(&fit->fir, 0, &(anc_filters){fit->step, fit->inputs, 1, .taps = fit->taps}, 0,
                     1);
        anc_fir_sound(&fit->fir, memset(fit->sound, 0, fit->frames * sizeof(float)));
        const double slope = anc_kernels->dot(fit->step, fit->gradient, count);
        const double curvature =
            mask(fit, fit->sound, half) + ridge * anc_kernels->dot(fit->step, fit->step, count);
        if (!(curvature > 0))
            break;
        const float length = (float)(slope / curvature);
        anc_kernels->correlate(filters, count, &length, 1, fit->step);
        anc_kernels->correlate(residual, fit->frames, &(float){-length}, 1, fit->sound);
        if (length * slope < ENOUGH * (double)count / (double)fit->frames * system.cost)
            break;
    }
    return ANC_OK;
}

anc_status anc_path_fit_run(anc_path_fit *fit, const float *samples, size_t stride)
{
    const size_t bytes = fit->frames * sizeof(float);
    fit->gain = standardise(fit->target, samples, stride, fit->frames);
    memset(fit->filters, 0, unknowns(fit) * sizeof(float));
    ANC_TRY(descend(fit, fit->filters, memcpy(fit->residual, fit->target, bytes), BOTH_HALVES, 0));
    for (size_t half = 0; half < 2; half++) {
        memcpy(fit->half, fit->filters, unknowns(fit) * sizeof(float));
        ANC_TRY(descend(fit, fit->half, memcpy(fit->trial, fit->residual, bytes), half, 0));
        for (size_t t = fit->first; t < fit->frames; t++)
            fit->unseen[t] = is_in(half, t) ? fit->unseen[t] : fit->trial[t];
    }
    fit->energy = mask(fit, fit->target, BOTH_HALVES);
    fit->left = mask(fit, fit->residual, BOTH_HALVES);
    fit->left_unseen = mask(fit, fit->unseen, BOTH_HALVES);
    return ANC_OK;
}

/* The first ridge suits filters with an energy of 1. It is too strong if it costs more of the fit
 * than chance can have given. */
anc_status anc_path_fit_shrink(anc_path_fit *fit)
{
    const size_t bytes = unknowns(fit) * sizeof(float);
    const double share = (double)unknowns(fit) / (double)(fit->frames - fit->first);
    for (size_t n = 0; n < RIDGES; n++) {
        const float ridge = (float)(share * fit->left * pow(0.1, (double)n));
        add_floor(fit, ridge / (float)fit->frames);
        memcpy(fit->trial, fit->target, fit->frames * sizeof(float));
        ANC_TRY(descend(fit, memset(fit->half, 0, bytes), fit->trial, BOTH_HALVES, ridge));
        add_floor(fit, -ridge / (float)fit->frames);
        if (mask(fit, fit->trial, BOTH_HALVES) <= (1 + 1.5 * share) * fit->left) {
            memcpy(fit->filters, fit->half, bytes);
            break;
        }
    }
    return ANC_OK;
}
