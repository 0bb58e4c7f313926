#include "control/modeller.h"

#include "core/error.h"
#include "core/util.h"
#include "dsp/analysis.h"
#include "dsp/samples.h"

#define BLOCK_SECONDS 0.125
#define MOST_RISE 2.0    /* of the probe's level in a block, */
#define LEAST_SHARE 0.03 /* once it is this part of what it should be */
#define MOST_FALL 4      /* past this, the probe's echo would outweigh it */
#define WHITE 0.2F       /* the share of the probe that is so */
#define SUSPECT_RISE 3   /* of the residual's energy */
#define ALONE_STEP 0.05
#define SURE 100   /* twice the logarithm of how much likelier a jump is */
#define JUMPED 0.6 /* the gain at which the moved paths must fit */
#define FAR_LOUDER 2.0
#define DOUBTFUL 0.8 /* a fit below this may be the start of a jump */
#define CHANCE 2.5F  /* a band's difference over what chance gives, in power */
/* Of the probe's sound: a quiet past must not outweigh what follows a jump. */
#define LEAST_RESIDUAL 0.3
/* Of the paths' power, in a band that is mended. Under a tone there is more. */
#define MOST_CHANCE 0.1
#define WORTH_MENDING 1e-3
enum { SHORT, LONG, MENDING_BLOCKS = 16, BANDS = 128, CELLS = 4 };

static const float kept[] = {[SHORT] = 0.75F, [LONG] = 0.99F};

static const anc_filters *paths_of(const anc_modeller *self)
{
    return &self->estimate->current->paths[ANC_PATH_SECONDARY];
}

static size_t path_count(const anc_modeller *self)
{
    return paths_of(self)->inputs * paths_of(self)->outputs;
}

void anc_modeller_layout(anc_modeller *modeller, size_t turn, anc_state *state,
                         const anc_state_spec *spec)
{
    anc_modeller *self = modeller;
    const anc_filters *paths = paths_of(self);
    const size_t least = (size_t)(BLOCK_SECONDS * self->estimate->given->rate);
    self->tick = turn * anc_divide_up(ANC_GRID, turn);
    self->block = self->tick * anc_divide_up(anc_max(least, paths->taps), self->tick);
    self->size = anc_fft_size(self->block + paths->taps);
    self->bins = self->size / 2 + 1;
    const size_t spectra = anc_times(path_count(self), self->bins);
    ANC_TAKE(state, spec, self->clock, 1);
    ANC_TAKE(state, spec, self->probes, paths->inputs * (self->size + self->block));
    ANC_TAKE(state, spec, self->residuals, paths->outputs * 2 * self->block);
    ANC_TAKE(state, spec, self->spectra, paths->inputs * self->bins);
    ANC_TAKE(state, spec, self->colour, self->bins);
    ANC_TAKE(state, spec, self->shapes, 2 * self->bins);
    ANC_TAKE(state, spec, self->mending, path_count(self) * paths->taps);
    for (size_t record = SHORT; record <= LONG; record++) {
        ANC_TAKE(state, spec, self->crosses[record], spectra);
        ANC_TAKE(state, spec, self->weights[record], paths->outputs * self->bins);
    }
    ANC_TAKE(state, ANC_WORKSPACE, self->paths, spectra);
    ANC_TAKE(state, ANC_WORKSPACE, self->gains, self->bins);
    ANC_TAKE(state, ANC_WORKSPACE, self->powers, self->bins);
    ANC_TAKE(state, ANC_WORKSPACE, self->smooth, self->bins);
}

anc_status anc_modeller_start(anc_modeller *modeller)
{
    anc_path_measures measures;
    ANC_TRY(anc_measure_secondary(modeller->estimate->given, &measures));
    ANC_TRY(anc_fft_create(&modeller->fft, modeller->size));
    anc_modeller_take_paths(modeller);
    return ANC_OK;
}

static size_t spectrum_bytes(const anc_modeller *self)
{
    return self->bins * sizeof(anc_complex);
}

void anc_modeller_take_paths(anc_modeller *modeller)
{
    const anc_filters *paths = paths_of(modeller);
    modeller->energy =
        anc_kernels->dot(paths->values, paths->values, path_count(modeller) * paths->taps);
    for (size_t p = 0; p < path_count(modeller); p++) {
        anc_fft_padded(&modeller->fft, paths->values + p * paths->taps, paths->taps);
        memcpy(modeller->paths + p * modeller->bins, modeller->fft.spectrum,
               spectrum_bytes(modeller));
        anc_analysis_kernels->powers(modeller->powers, modeller->fft.spectrum, modeller->bins);
        for (size_t bin = 0; bin < modeller->bins; bin++)
            modeller->gains[bin] = modeller->powers[bin] + (p ? modeller->gains[bin] : 0);
    }
}

void anc_modeller_add_probe(const anc_modeller *modeller, float *output, size_t frames, bool hush)
{
    const size_t speakers = paths_of(modeller)->inputs, length = modeller->size + modeller->block;
    anc_modeller_clock *clock = modeller->clock;
    float *probes = modeller->probes + modeller->size + clock->probed;
    clock->hushed = hush ? 2 : clock->hushed; /* until a block has heard nothing of a howl */
    for (size_t t = 0; t < frames; t++)
        for (size_t j = 0; j < speakers; j++)
            *output++ += probes[j * length + t] *= clock->hushed ? 0 : (float)clock->level;
    clock->probed += frames;
}

/* The next block's, with an RMS of 1 and the spectrum of the residual. */
static void make_probes(const anc_modeller *self)
{
    const size_t bins = self->bins;
    const float total = anc_analysis_kernels->sum(self->colour, bins);
    const float scale = total > 0 ? (1 - WHITE) * (float)bins / total : 0;
    memcpy(self->shapes + bins, self->shapes, bins * sizeof(float));
    for (size_t bin = 0; bin < bins; bin++)
        self->shapes[bin] = total > 0 ? scale * self->colour[bin] + WHITE : 1;
    for (size_t j = 0; j < paths_of(self)->inputs; j++) {
        for (size_t bin = 0; bin < bins; bin++) {
            const uint64_t signs = anc_random_bits(&self->clock->random);
            const float size = sqrtf(self->shapes[bin] / (float)(2 * self->size));
            const bool is_real = bin == 0 || bin + 1 == bins;
            const float re = signs & 1 ? size : -size, im = signs & 2 ? size : -size;
            self->fft.spectrum[bin] = (anc_complex){re, is_real ? 0 : im};
        }
        anc_fft_inverse(&self->fft);
        memcpy(self->probes + j * (self->size + self->block) + self->size, self->fft.signal,
               self->block * sizeof(float));
    }
}

/* Leaves in `smooth` the mean of the FFT's powers within `reach` bins. */
static void smooth_powers(const anc_modeller *self, size_t reach)
{
    anc_analysis_kernels->powers(self->powers, self->fft.spectrum, self->bins);
    double sum = 0;
    for (size_t bin = 0, first = 0, end = 0; bin < self->bins; bin++) {
        for (; end < anc_min(bin + reach + 1, self->bins); end++)
            sum += self->powers[end];
        for (; first + reach < bin; first++)
            sum -= self->powers[first];
        self->smooth[bin] = (float)(anc_fmax(sum, self->powers[bin]) / (double)(end - first));
    }
}

/* Both sides are in units of the probe's level, and each bin is weighted by its own quietness. */
static void record_mic(const anc_modeller *self, size_t k)
{
    const size_t bins = self->bins, block = self->block, mics = paths_of(self)->outputs;
    const float unit = (float)(1 / self->clock->last_level), frames = (float)block;
    float *signal = memset(self->fft.signal, 0, self->size * sizeof *signal);
    for (size_t t = 0; t < block; t++)
        signal[self->size - block + t] = unit * self->residuals[2 * k * block + t];
    anc_fft_forward(&self->fft);
    smooth_powers(self, anc_max(bins / BANDS, 8));
    const float floor = (float)(LEAST_RESIDUAL * self->energy / (double)mics);
    const float share = (1 - kept[SHORT]) / (anc_analysis_kernels->sum(self->smooth, bins) + floor);
    const float *shape = self->shapes + bins, stays = k ? 1 : kept[SHORT];
    for (size_t bin = 0; bin < bins; bin++) {
        self->colour[bin] = stays * self->colour[bin] + share * self->smooth[bin];
        self->smooth[bin] = 1 / (self->smooth[bin] / frames + floor * shape[bin]);
    }
    anc_analysis_kernels->weigh(self->fft.spectrum, self->fft.spectrum, self->smooth, bins);
    for (size_t record = SHORT; record <= LONG; record++) {
        float *weights = self->weights[record] + k * bins;
        for (size_t bin = 0; bin < bins; bin++)
            weights[bin] = kept[record] * weights[bin] + frames * shape[bin] * self->smooth[bin];
        for (size_t j = 0; j < paths_of(self)->inputs; j++) {
            anc_complex *cross = self->crosses[record] + (j * mics + k) * bins;
            for (size_t bin = 0; bin < bins; bin++)
                cross[bin] =
                    (anc_complex){kept[record] * cross[bin].re, kept[record] * cross[bin].im};
            anc_kernels->multiply_add(cross, self->spectra + j * bins, self->fft.spectrum, bins,
                                      true);
        }
    }
}

static void transform_probe(const anc_modeller *self, size_t j)
{
    const float *probe = self->probes + j * (self->size + self->block);
    for (size_t t = 0; t < self->size; t++)
        self->fft.signal[t] = (float)(probe[t] / self->clock->last_level);
    anc_fft_forward(&self->fft);
    memcpy(self->spectra + j * self->bins, self->fft.spectrum, spectrum_bytes(self));
}

static void forget(const anc_modeller *self)
{
    for (size_t record = SHORT; record <= LONG; record++) {
        memset(self->crosses[record], 0, path_count(self) * spectrum_bytes(self));
        memset(self->weights[record], 0, paths_of(self)->outputs * self->bins * sizeof(float));
    }
    self->clock->left = self->clock->waited = 0;
    self->clock->skipped = 2;
}

/* Leaves in the FFT's signal how well the paths fit at each shift, and gives what a perfect
 * fit is. */
static double match_shifts(const anc_modeller *self)
{
    anc_complex *sums = memset(self->fft.spectrum, 0, spectrum_bytes(self));
    double perfect = 0;
    for (size_t p = 0; p < path_count(self); p++) {
        const anc_complex *path = self->paths + p * self->bins;
        const float *weights = self->weights[SHORT] + p % paths_of(self)->outputs * self->bins;
        anc_kernels->multiply_add(sums, path, self->crosses[SHORT] + p * self->bins, self->bins,
                                  true);
        anc_analysis_kernels->powers(self->powers, path, self->bins);
        for (size_t bin = 0; bin < self->bins; bin++)
            sums[bin].re += weights[bin] * self->powers[bin];
        perfect += 2 * anc_kernels->dot(weights, self->powers, self->bins);
    }
    anc_fft_inverse(&self->fft);
    return perfect;
}

/* A dropout delays the feedback as well. */
static bool find_jump(const anc_modeller *self)
{
    const double perfect = match_shifts(self);
    const float *fits = self->fft.signal;
    const size_t best =
        anc_analysis_kernels->find(fits, self->size, anc_analysis_kernels->peak(fits, self->size));
    if (!(perfect > 0) || best == self->size)
        return false;
    const double gain = fits[best] / perfect, same = self->clock->fit = fits[0] / perfect;
    const double evidence = (gain * gain - 2 * same + 1) * perfect / (double)self->size;
    const bool differs = best ? fabs(gain) > JUMPED : gain < -JUMPED || gain > FAR_LOUDER;
    if (!differs || evidence < SURE)
        return false;
    const ptrdiff_t shift = (ptrdiff_t)best - (ptrdiff_t)(best > self->size / 2 ? self->size : 0);
    for (anc_path kind = ANC_PATH_SECONDARY; kind <= ANC_PATH_FEEDBACK; kind++)
        anc_estimate_set(self->estimate, kind, &self->estimate->current->paths[kind], shift,
                         (float)(fabs(gain) > FAR_LOUDER ? gain : copysign(1, gain)));
    forget(self);
    return true;
}

static void cut_to_taps(const anc_modeller *self)
{
    anc_fft_inverse(&self->fft);
    for (size_t n = 0; n < self->size; n++)
        self->fft.signal[n] =
            n < paths_of(self)->taps ? self->fft.signal[n] / (float)self->size : 0;
    anc_fft_forward(&self->fft);
}

static void find_mending(const anc_modeller *self, size_t p)
{
    const size_t bins = self->bins, taps = paths_of(self)->taps;
    const float *weights = self->weights[LONG] + p % anc_max(paths_of(self)->outputs, 1) * bins;
    for (size_t bin = 0; bin < bins; bin++)
        self->smooth[bin] = 1 / sqrtf(weights[bin]);
    anc_analysis_kernels->weigh(self->fft.spectrum, self->crosses[LONG] + p * bins, self->smooth,
                                bins);
    cut_to_taps(self);
    smooth_powers(self, CELLS * self->size / taps);
    const float bearable = (float)(MOST_CHANCE * self->energy / (double)path_count(self));
    for (size_t bin = 0; bin < bins; bin++) {
        const float doubt = anc_fmaxf(CHANCE / self->smooth[bin], 1 / (weights[bin] * bearable));
        self->smooth[bin] = anc_fmaxf(1 - (float)taps * doubt, 0) / sqrtf(weights[bin]);
    }
    anc_analysis_kernels->weigh(self->fft.spectrum, self->fft.spectrum, self->smooth, bins);
    anc_fft_inverse(&self->fft);
    float *mending = self->mending + p * taps;
    for (size_t n = 0; n < taps; n++)
        mending[n] = self->fft.signal[n] / (float)self->size;
    self->clock->mended += anc_kernels->dot(mending, mending, taps);
}

/* What the paths take up leaves the records. */
static bool mend(const anc_modeller *self)
{
    const size_t bins = self->bins, taps = paths_of(self)->taps;
    const double mended = self->clock->mended;
    self->clock->waited = 0;
    if (!(mended > WORTH_MENDING * self->energy && mended < INFINITY))
        return false;
    for (size_t p = 0; p < path_count(self); p++) {
        for (size_t n = p * taps; n < (p + 1) * taps; n++)
            self->estimate->changes[ANC_PATH_SECONDARY][n] += self->mending[n];
        anc_fft_padded(&self->fft, self->mending + p * taps, taps);
        for (size_t record = SHORT; record <= LONG; record++) {
            const float *weights = self->weights[record] + p % paths_of(self)->outputs * bins;
            anc_complex *cross = self->crosses[record] + p * bins;
            for (size_t bin = 0; bin < bins; bin++) {
                cross[bin].re -= weights[bin] * self->fft.spectrum[bin].re;
                cross[bin].im -= weights[bin] * self->fft.spectrum[bin].im;
            }
        }
    }
    return true;
}

static size_t piece_count(const anc_modeller *self)
{
    return paths_of(self)->inputs + paths_of(self)->outputs + path_count(self) + 2;
}

static anc_modeller_news do_piece(const anc_modeller *self, size_t piece)
{
    anc_modeller_clock *clock = self->clock;
    const size_t speakers = paths_of(self)->inputs, judging = speakers + paths_of(self)->outputs;
    const size_t patience = (clock->fit < DOUBTFUL ? 2 : 1) * (size_t)MENDING_BLOCKS;
    if (piece < speakers)
        transform_probe(self, piece);
    else if (piece < judging)
        record_mic(self, piece - speakers);
    else if (piece == judging)
        return find_jump(self) ? ANC_PATHS_JUMPED : ANC_PATHS_SAME;
    else if (clock->waited < patience)
        clock->left = 0;
    else if (piece + 1 < piece_count(self))
        find_mending(self, piece - judging - 1);
    else if (mend(self))
        return ANC_PATHS_MENDED;
    return ANC_PATHS_SAME;
}

/* On wrong paths the probe is in the residual, and could drive its own level up. So a rise counts
 * only once a block with no probe has shown it. */
static double without_probe(anc_modeller_clock *clock, double energy)
{
    if (clock->hushed == 1 || clock->level == 0)
        clock->alone = energy;
    else if (energy < clock->alone)
        clock->alone += ALONE_STEP * (energy - clock->alone);
    return fmin(energy, clock->alone);
}

static void finish_block(const anc_modeller *self)
{
    anc_modeller_clock *clock = self->clock;
    const size_t block = self->block, length = self->size + block;
    double energy = 0;
    for (size_t j = 0; j < paths_of(self)->inputs; j++)
        memmove(self->probes + j * length, self->probes + j * length + block,
                self->size * sizeof(float));
    for (size_t k = 0; k < paths_of(self)->outputs; k++) {
        float *residual = self->residuals + 2 * k * block;
        energy += anc_centre(memcpy(residual, residual + block, block * sizeof(float)), block);
    }
    const bool doubts = !clock->hushed && clock->level > 0 && energy > SUSPECT_RISE * clock->alone;
    energy = without_probe(clock, energy);
    make_probes(self);
    const double gain = fmax(
        anc_kernels->dot(self->shapes, self->gains, self->bins) / (double)self->bins, self->energy);
    const double needed = pow(10, self->instance->probe / 20) * sqrt(energy / (double)block / gain);
    const double wanted = needed < ANC_MAX_SAMPLE ? needed : 0; /* paths too faint to probe */
    const bool is_useful = clock->level > LEAST_SHARE / 2 * wanted && energy > 0 &&
                           clock->last_level < MOST_FALL * clock->level && !clock->hushed &&
                           !clock->skipped;
    clock->last_level = clock->level;
    clock->level = fmin(wanted, fmax(MOST_RISE * clock->level, LEAST_SHARE * wanted));
    clock->skipped -= clock->skipped > 0;
    clock->hushed = doubts ? 1 : clock->hushed - (clock->hushed > 0);
    clock->waited += is_useful;
    clock->left = is_useful ? piece_count(self) : 0;
    clock->probed = clock->heard = clock->piece = 0;
    clock->mended = 0;
}

anc_modeller_news anc_modeller_hear(const anc_modeller *modeller, const float *residual,
                                    size_t frames)
{
    anc_modeller_clock *clock = modeller->clock;
    const size_t mics = paths_of(modeller)->outputs, block = modeller->block;
    anc_modeller_news news = ANC_PATHS_SAME;
    for (size_t k = 0; k < mics; k++)
        anc_copy_strided(modeller->residuals + (2 * k + 1) * block + clock->heard, 1, residual + k,
                         mics, frames);
    clock->heard += frames;
    if (clock->heard % modeller->tick != 0)
        return news;
    for (size_t due = anc_divide_up(piece_count(modeller), block / modeller->tick);
         due && clock->left; due--) {
        clock->left--;
        news = do_piece(modeller, clock->piece++);
    }
    if (clock->heard == block)
        finish_block(modeller);
    return news;
}
