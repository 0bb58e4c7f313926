/* The measures that compare all-pole models: LLR, Itakura-Saito and cepstral distance (Loizou,
 * "Speech Enhancement", chapter 11). Frames go in batches, with the frame as the inner index, so
 * that the recursions are vectorised. */
#include "core/error.h"
#include "core/state.h"
#include "core/util.h"
#include "dsp/analysis.h"
#include "dsp/samples.h"
#include "metric/frames.h"

#include <math.h>
#include <string.h>

enum { MOST_ORDER = 16, BATCH = 8 };
enum { MOST_LLR = 2, MOST_ITAKURA_SAITO = 100, MOST_CEP = 10 }; /* in one frame */

#define LLR_MEASURES (ANC_ONLY(ANC_LLR) | ANC_ONLY(ANC_LLR_UNCLIPPED))
#define WHITE_FLOOR 1e-13 /* keeps the recursion definite on a tone or a constant */
#define EACH_FRAME(f) for (size_t f = 0; (f) < BATCH; (f)++)

typedef double batch[BATCH];

typedef struct {
    batch lags[MOST_ORDER + 1]; /* over lag 0; a silent frame has those of white noise */
    batch energy;               /* lag 0 */
    batch error;                /* of the prediction, over lag 0 */
    batch cepstrum[MOST_ORDER + 1];
} models;

typedef struct {
    anc_frames frames;
    size_t order;
    anc_measures wanted;
    double *window, *scratch;
    models *clean;
    float *llr, *itakura_saito, *cep; /* [frame with sound in it] */
    anc_state state;
} lpc;

static void correlate(const lpc *self, models *model, const float *samples, size_t first)
{
    EACH_FRAME (f) {
        double lags[MOST_ORDER + 1] = {0};
        if (first + f < self->frames.count)
            anc_analysis_kernels->autocorrelate(lags, self->order + 1,
                                                samples + (first + f) * self->frames.hop,
                                                self->window, self->frames.length, self->scratch);
        const double scale = lags[0] > 0 ? 1 / (lags[0] * (1 + WHITE_FLOOR)) : 0;
        model->energy[f] = lags[0];
        model->lags[0][f] = 1;
        for (size_t lag = 1; lag <= self->order; lag++)
            model->lags[lag][f] = scale * lags[lag];
    }
}

/* Levinson and Durbin's recursion, for the whitening filter 1 + a[1] / z + ... */
static void predict(models *restrict model, batch *restrict a, size_t order)
{
    EACH_FRAME (f)
        a[0][f] = model->error[f] = 1;
    for (size_t m = 1; m <= order; m++) {
        batch reflection = {0}, before[MOST_ORDER];
        for (size_t k = 0; k < m; k++)
            EACH_FRAME (f)
                reflection[f] -= a[k][f] * model->lags[m - k][f];
        EACH_FRAME (f)
            a[m][f] = reflection[f] /= model->error[f];
        memcpy(before, a, m * sizeof *a);
        for (size_t k = 1; k < m; k++)
            EACH_FRAME (f)
                a[k][f] += reflection[f] * before[m - k][f];
        EACH_FRAME (f)
            model->error[f] =
                anc_fmax(model->error[f] * (1 - reflection[f] * reflection[f]), WHITE_FLOOR);
    }
}

static void find_cepstrum(batch *restrict cepstrum, batch *restrict a, size_t order)
{
    for (size_t m = 1; m <= order; m++) {
        batch sum = {0};
        for (size_t k = 1; k < m; k++)
            EACH_FRAME (f)
                sum[f] += (double)k * cepstrum[k][f] * a[m - k][f];
        EACH_FRAME (f)
            cepstrum[m][f] = -a[m][f] - sum[f] / (double)m;
    }
}

static void fit(const lpc *self, models *model, batch *filter, const float *samples, size_t first)
{
    correlate(self, model, samples, first);
    predict(model, filter, self->order);
    if (self->wanted & ANC_ONLY(ANC_CEP))
        find_cepstrum(model->cepstrum, filter, self->order);
}

/* How much more of the clean frame a filter leaves than the frame's own filter does. */
static void find_excess(double *restrict excess, const models *clean, batch *a, size_t order)
{
    EACH_FRAME (f)
        excess[f] = 0;
    for (size_t lag = 0; lag <= order; lag++) {
        batch sum = {0};
        for (size_t k = lag; k <= order; k++)
            EACH_FRAME (f)
                sum[f] += a[k][f] * a[k - lag][f];
        EACH_FRAME (f)
            excess[f] += (lag ? 2 : 1) * sum[f] * clean->lags[lag][f];
    }
    EACH_FRAME (f)
        excess[f] = anc_fmax(excess[f] / clean->error[f], 1);
}

static float itakura_saito(const models *clean, const models *degraded, size_t f, double excess,
                           double level)
{
    const double most = MOST_ITAKURA_SAITO,
                 theirs = level * degraded->energy[f] * degraded->error[f];
    const double gains = clean->energy[f] * clean->error[f] / theirs;
    return (float)(theirs > 0 ? anc_clamp(gains * excess - log(gains) - 1, 0, most) : most);
}

static float cepstral_distance(const models *clean, const models *degraded, size_t f, size_t order)
{
    double sum = 0;
    for (size_t m = 1; m <= order; m++) {
        const double difference = clean->cepstrum[m][f] - degraded->cepstrum[m][f];
        sum += difference * difference;
    }
    return (float)(10 / M_LN10 * sqrt(2 * sum));
}

static void lay_out(void *owner, anc_state *state)
{
    lpc *self = owner;
    ANC_TAKE(state, ANC_WORKSPACE, self->window, self->frames.length);
    ANC_TAKE(state, ANC_WORKSPACE, self->scratch, self->frames.length + (size_t)2 * ANC_MOST_LAGS);
    ANC_TAKE(state, ANC_WORKSPACE, self->clean, anc_divide_up(self->frames.count, BATCH));
    ANC_TAKE(state, ANC_WORKSPACE, self->llr, self->frames.count);
    ANC_TAKE(state, ANC_WORKSPACE, self->itakura_saito, self->frames.count);
    ANC_TAKE(state, ANC_WORKSPACE, self->cep, self->frames.count);
}

static anc_status prepare(void *owner, const anc_speech *clean, anc_measures wanted)
{
    lpc *self = owner;
    self->frames = anc_frames_of(clean);
    self->order = clean->rate < 10000 ? 10 : MOST_ORDER;
    self->wanted = wanted;
    ANC_TRY(anc_state_create(&self->state, "linear prediction", lay_out, self));
    for (size_t n = 0; n < self->frames.length; n++)
        self->window[n] = anc_hann_at(n + 1, self->frames.length + 1);
    size_t heard = 0;
    for (size_t first = 0; first < self->frames.count; first += BATCH) {
        batch filter[MOST_ORDER + 1];
        fit(self, &self->clean[first / BATCH], filter, clean->samples, first);
        EACH_FRAME (f)
            heard += self->clean[first / BATCH].energy[f] > 0;
    }
    return anc_frames_require(heard);
}

/* A silent clean frame has no model, and is left out. Gives how many others there are. */
static size_t compare_frames(const lpc *self, const float *samples, double level)
{
    size_t heard = 0;
    for (size_t first = 0; first < self->frames.count; first += BATCH) {
        const models *clean = &self->clean[first / BATCH];
        models degraded;
        batch filter[MOST_ORDER + 1], excess;
        fit(self, &degraded, filter, samples, first);
        find_excess(excess, clean, filter, self->order);
        EACH_FRAME (f) {
            if (clean->energy[f] == 0)
                continue;
            self->llr[heard] = (float)excess[f];
            if (self->wanted & ANC_ONLY(ANC_ITAKURA_SAITO))
                self->itakura_saito[heard] = itakura_saito(clean, &degraded, f, excess[f], level);
            if (self->wanted & ANC_ONLY(ANC_CEP))
                self->cep[heard] = cepstral_distance(clean, &degraded, f, self->order);
            heard++;
        }
    }
    return heard;
}

static anc_status compare(void *owner, const anc_speech *clean, const anc_speech *degraded,
                          double *values)
{
    const lpc *self = owner;
    if (degraded->gain == 0) { /* with no model at all, it is as far off as can be */
        values[ANC_LLR] = MOST_LLR;
        values[ANC_LLR_UNCLIPPED] = -log(WHITE_FLOOR);
        values[ANC_ITAKURA_SAITO] = MOST_ITAKURA_SAITO;
        values[ANC_CEP] = MOST_CEP;
        return ANC_OK;
    }
    const double gain = clean->gain / degraded->gain;
    const size_t heard = compare_frames(self, degraded->samples, gain * gain);
    if (self->wanted & LLR_MEASURES) {
        anc_analysis_kernels->logarithms(self->llr, self->llr, heard);
        values[ANC_LLR] =
            fmin(M_LN2 * anc_trimmed_mean(self->llr, heard, (float)(MOST_LLR / M_LN2)), MOST_LLR);
        values[ANC_LLR_UNCLIPPED] = M_LN2 * anc_trimmed_mean(self->llr, heard, INFINITY);
    }
    if (self->wanted & ANC_ONLY(ANC_ITAKURA_SAITO))
        values[ANC_ITAKURA_SAITO] = anc_trimmed_mean(self->itakura_saito, heard, INFINITY);
    if (self->wanted & ANC_ONLY(ANC_CEP))
        values[ANC_CEP] = anc_trimmed_mean(self->cep, heard, MOST_CEP);
    return ANC_OK;
}

static void release(void *owner)
{
    anc_state_release(&((lpc *)owner)->state);
}

const anc_analysis anc_lpc_analysis = {
    .gives = LLR_MEASURES | ANC_ONLY(ANC_ITAKURA_SAITO) | ANC_ONLY(ANC_CEP),
    .size = sizeof(lpc),
    .rate_for = anc_frames_rate,
    .shortest = anc_frames_shortest,
    .prepare = prepare,
    .compare = compare,
    .release = release,
};
