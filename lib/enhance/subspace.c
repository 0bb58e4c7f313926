/* Hu and Loizou's generalised subspace method (2003), for coloured noise.
 *
 * The covariances of vectors of `order` samples are Toeplitz, from the frame's spectrum and the
 * noise's. Applying the estimator to every such vector in the frame and averaging is a filter,
 * whose taps are the means along the estimator's diagonals (Hansen and Jensen, 1998). So it is a
 * gain. */
#include "core/error.h"
#include "core/util.h"
#include "dsp/eigen.h"
#include "dsp/samples.h"
#include "enhance/spectral.h"

#include <math.h>

#define NOISE_LOADING 1e-6 /* keeps the noise's covariance definite */

/* A symmetric Toeplitz matrix keeps symmetric and antisymmetric vectors apart, so the problem is
 * two of half the order. */
enum { USUAL_ORDER = 32, MOST_ORDER = 64, MOST_HALF = MOST_ORDER / 2 };

typedef double matrix[MOST_HALF * MOST_HALF];

typedef struct {
    double values[MOST_HALF], scratch[2 * MOST_HALF];
    matrix lower, whitened, vectors;
} half_problem;

typedef struct {
    anc_spectral spectral;
    size_t order;
    double factor;
    half_problem *halves; /* [2] */
    anc_complex *spectrum;
} subspace;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(subspace, order, INTEGER), .min = 2, .max = MOST_ORDER,
     .derived = "32, or 10 ms if that is less",
     .description = "Samples in each vector; even, and at most 10 ms"},
    {ANC_OPTION(subspace, factor, REAL), .initial = 4.2, .min = 1, .max = 100, .live = true,
     .search_min = 1, .search_max = 20,
     .description = "The weight of noise against distortion, at an SNR of 0 dB"},
    {0},
};

static void find_lags(const subspace *self, double *lags, const float *powers)
{
    const anc_fft *fft = &self->spectral.stft.fft;
    for (size_t k = 0; k < fft->bins; k++)
        fft->spectrum[k] = (anc_complex){powers[k], 0};
    anc_fft_inverse(fft);
    for (size_t lag = 0; lag < self->order; lag++)
        lags[lag] = fft->signal[lag];
}

/* The covariance of (x[n] + sign x[order - 1 - n]) / sqrt(2). */
static void fold(double *folded, const double *lags, size_t half, double sign)
{
    for (size_t i = 0; i < half; i++)
        for (size_t j = 0; j < half; j++)
            folded[i * half + j] = lags[i > j ? i - j : j - i] + sign * lags[2 * half - 1 - i - j];
}

static void transpose(double *values, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < i; j++) {
            const double value = values[i * size + j];
            values[i * size + j] = values[j * size + i];
            values[j * size + i] = value;
        }
    }
}

/* The eigenvalues become those of the speech, over the noise. */
static bool decompose(half_problem *problem, const double *noisy, const double *noise, size_t half,
                      double sign)
{
    fold(problem->lower, noise, half, sign);
    fold(problem->whitened, noisy, half, sign);
    if (!anc_cholesky(problem->lower, half))
        return false;
    anc_solve_lower(problem->lower, problem->whitened, half, false);
    transpose(problem->whitened, half);
    anc_solve_lower(problem->lower, problem->whitened, half, false);
    anc_eigen(problem->whitened, half, problem->values, problem->vectors, problem->scratch);
    for (size_t n = 0; n < half; n++)
        problem->values[n] = anc_fmax(problem->values[n] - 1, 0);
    return true;
}

/* The estimator is L U G U' inverse(L). This adds it, unfolded, along its diagonals. */
static void add_taps(double *taps, half_problem *problem, size_t half, double sign, double weight)
{
    double *analysis = problem->whitened; /* a column for each eigenvector */
    memcpy(analysis, problem->vectors, half * half * sizeof *analysis);
    transpose(analysis, half);
    anc_solve_lower(problem->lower, analysis, half, true);
    transpose(analysis, half);
    for (size_t n = 0; n < half; n++) {
        const double gain = problem->values[n] / (problem->values[n] + weight);
        for (size_t i = 0; gain > 0 && i < half; i++) {
            double synthesis = 0;
            for (size_t j = 0; j <= i; j++)
                synthesis += gain * problem->lower[i * half + j] * problem->vectors[n * half + j];
            for (size_t j = 0; j < half; j++) {
                taps[i > j ? i - j : j - i] += synthesis * analysis[n * half + j];
                taps[2 * half - 1 - i - j] += sign * synthesis * analysis[n * half + j];
            }
        }
    }
}

/* The weight falls in a line to 1 at 20 dB, and grows no more below -5 dB. */
static void find_taps(const subspace *self, double *taps, const double *noisy, const double *noise)
{
    const size_t half = self->order / 2;
    half_problem *even = &self->halves[0], *odd = &self->halves[1];
    if (!decompose(even, noisy, noise, half, 1) || !decompose(odd, noisy, noise, half, -1)) {
        taps[0] = (double)self->order;
        return;
    }
    double sum = 0;
    for (size_t n = 0; n < half; n++)
        sum += even->values[n] + odd->values[n];
    const double snr = anc_clamp(anc_decibels(sum, (double)self->order), -5, 20);
    const double weight = self->factor - (self->factor - 1) * snr / 20;
    add_taps(taps, even, half, 1, weight);
    add_taps(taps, odd, half, -1, weight);
}

static void find_gains(anc_spectral *spectral, const anc_spectral_channel *channel)
{
    const subspace *self = (subspace *)spectral;
    const anc_fft *fft = &spectral->stft.fft;
    double noisy[MOST_ORDER] = {0}, noise[MOST_ORDER] = {0}, taps[MOST_ORDER] = {0};
    memcpy(self->spectrum, fft->spectrum, fft->bins * sizeof *fft->spectrum);
    find_lags(self, noisy, spectral->powers);
    find_lags(self, noise, channel->noise);
    noise[0] *= 1 + NOISE_LOADING;
    find_taps(self, taps, noisy, noise);

    float filter[MOST_ORDER];
    for (size_t lag = 0; lag < self->order; lag++)
        filter[lag] = (float)(taps[lag] / (double)self->order);
    anc_fft_padded(fft, filter, self->order);
    for (size_t k = 0; k < fft->bins; k++)
        spectral->gains[k] = fft->spectrum[k].re;
    memcpy(fft->spectrum, self->spectrum, fft->bins * sizeof *fft->spectrum);
}

static anc_status configure(void *owner)
{
    subspace *self = owner;
    ANC_TRY(anc_spectral_configure(owner, true, find_gains));
    const size_t most = self->spectral.stft.hop / 2 * 2;
    self->order = self->order ? self->order : anc_min(most, USUAL_ORDER);
    if (self->order % 2 || self->order > most)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "order %zu must be even, and at most %zu at this rate",
                        self->order, anc_min(most, MOST_ORDER));
    return ANC_OK;
}

static void lay_out(void *owner, anc_state *state)
{
    subspace *self = owner;
    anc_spectral_layout(owner, state);
    ANC_TAKE(state, ANC_WORKSPACE, self->halves, 2);
    ANC_TAKE(state, ANC_WORKSPACE, self->spectrum, self->spectral.bins);
}

const anc_method anc_subspace = {
    {"subspace", "Hu and Loizou's subspace method", {options_table, anc_spectral_options}},
    .size = sizeof(subspace),
    .configure = configure,
    .layout = lay_out,
    .start = anc_spectral_start,
    .release = anc_spectral_release,
    .state = anc_spectral_state,
    .run = anc_spectral_run,
};
