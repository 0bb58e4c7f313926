/* The speech measures that compare samples: SI-SDR and segmental SNR. */
#include "core/error.h"
#include "core/state.h"
#include "core/util.h"
#include "dsp/analysis.h"
#include "dsp/samples.h"
#include "metric/frames.h"

#include <math.h>

static int own_rate(int rate)
{
    return rate;
}

static size_t two_frames(int rate)
{
    (void)rate;
    return 2;
}

static anc_status prepare_energy(void *self, const anc_speech *clean, anc_measures wanted)
{
    (void)wanted;
    *(double *)self = anc_kernels->dot(clean->samples, clean->samples, clean->frames);
    return ANC_OK;
}

/* Le Roux and others (2019), equation (5). */
static anc_status compare_si_sdr(void *self, const anc_speech *clean, const anc_speech *degraded,
                                 double *values)
{
    const double product = anc_kernels->dot(clean->samples, degraded->samples, clean->frames);
    const double energy = anc_kernels->dot(degraded->samples, degraded->samples, clean->frames);
    const double target = product * (product / *(double *)self);
    values[ANC_SI_SDR] = anc_decibels(target, energy > 0 ? anc_fmax(energy - target, 0) : 1);
    return ANC_OK;
}

const anc_analysis anc_si_sdr_analysis = {.gives = ANC_ONLY(ANC_SI_SDR),
                                          .size = sizeof(double),
                                          .rate_for = own_rate,
                                          .shortest = two_frames,
                                          .prepare = prepare_energy,
                                          .compare = compare_si_sdr};

typedef struct {
    anc_frames frames;
    float *weights;  /* the window's squares */
    float *squares;  /* of a stretch of the signal */
    float *energies; /* [frame], of the clean signal */
    float *ratios;   /* [frame] */
    anc_state state;
} segments;

enum { RUN = 32 }; /* frames in that stretch */

static void lay_out(void *owner, anc_state *state)
{
    segments *self = owner;
    ANC_TAKE(state, ANC_WORKSPACE, self->weights, self->frames.length);
    ANC_TAKE(state, ANC_WORKSPACE, self->squares, self->frames.length + RUN * self->frames.hop);
    ANC_TAKE(state, ANC_WORKSPACE, self->energies, self->frames.count);
    ANC_TAKE(state, ANC_WORKSPACE, self->ratios, self->frames.count);
}

/* Each frame's energy in a - gain * b. */
static void measure_frames(const segments *self, float *energies, const float *a, float gain,
                           const float *b)
{
    const size_t length = self->frames.length, hop = self->frames.hop;
    for (size_t first = 0; first < self->frames.count; first += RUN) {
        const size_t count = anc_min(RUN, self->frames.count - first);
        for (size_t n = 0; n < (count - 1) * hop + length; n++) {
            const float difference = a[first * hop + n] - gain * b[first * hop + n];
            self->squares[n] = difference * difference;
        }
        for (size_t f = 0; f < count; f++)
            energies[first + f] =
                anc_analysis_kernels->sum_products(self->squares + f * hop, self->weights, length);
    }
}

static anc_status prepare_segments(void *owner, const anc_speech *clean, anc_measures wanted)
{
    (void)wanted;
    segments *self = owner;
    self->frames = anc_frames_of(clean);
    ANC_TRY(anc_state_create(&self->state, "segmental SNR", lay_out, self));
    anc_frames_window(&self->frames, self->weights);
    anc_analysis_kernels->multiply(self->weights, self->weights, self->weights,
                                   self->frames.length);
    measure_frames(self, self->energies, clean->samples, 0, clean->samples);
    return ANC_OK;
}

static anc_status compare_segments(void *owner, const anc_speech *clean, const anc_speech *degraded,
                                   double *values)
{
    const double least = 0.1, most = 3162.2776601683795; /* -10 and 35 dB */
    const segments *self = owner;
    const size_t count = self->frames.count;
    const double gain = degraded->gain > 0 ? fmin(clean->gain / degraded->gain, 0x1p40) : 0;
    measure_frames(self, self->ratios, clean->samples, (float)gain, degraded->samples);
    for (size_t f = 0; f < count; f++)
        self->ratios[f] =
            (float)anc_clamp(self->energies[f] / (self->ratios[f] + 1e-60), least, most);
    anc_analysis_kernels->logarithms(self->ratios, self->ratios, count);
    double sum = 0;
    for (size_t f = 0; f < count; f++)
        sum += self->ratios[f];
    values[ANC_SEGSNR] = anc_clamp(ANC_OCTAVE_DB * sum / (double)count, -10, 35);
    return ANC_OK;
}

static void release_segments(void *owner)
{
    anc_state_release(&((segments *)owner)->state);
}

const anc_analysis anc_segment_analysis = {.gives = ANC_ONLY(ANC_SEGSNR),
                                           .size = sizeof(segments),
                                           .rate_for = anc_frames_rate,
                                           .shortest = anc_frames_shortest,
                                           .prepare = prepare_segments,
                                           .compare = compare_segments,
                                           .release = release_segments};
