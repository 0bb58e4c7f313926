/* Recursive least squares, plain and weighted, written as a Kalman filter: the matrix is the
 * weights' covariance, and each frame is a measurement with some variance.
 *
 * Forgetting would make the covariance grow without bound wherever the references are silent. So
 * silence is skipped, and a weight whose variance is well past what it started with is measured as
 * itself.
 *
 * The weighted form learns an offset too, as the first weight of the padding, whose input is 1.
 * Else an offset in any microphone would stay in the error, and no pause would seem quiet. */
#include "core/error.h"
#include "core/util.h"
#include "dsp/covariance.h"
#include "dsp/samples.h"
#include "enhance/canceller.h"
#include "enhance/credit.h"
#include "enhance/drift.h"

#include <math.h>
#include <string.h>

enum { USUAL_WEIGHTS = 256, MOST_WEIGHTS = 4096 };

#define LEVEL_SECONDS 4.0 /* for a level to fall */
#define MOST_NEWS 1e-9    /* of the prediction's variance: the least of a measurement's */
#define STALE 1e4         /* times the starting variance: worth less than starting again */
#define LEAST_ERROR 1e-7  /* of the primary's level */
#define MOST_GROWTH 4     /* of a variance, over the starting one */
#define FAINTEST 1e-12    /* of a reference's level, against the loudest */
#define DOUBT 16          /* by which a drift of the path multiplies the variances */

typedef struct {
    double scale; /* the covariance is this times the matrix; 0 before the start */
    size_t turn;  /* the weight whose variance is checked next */
    size_t heard; /* frames, up to the taps */
    double reference_level, level, error_power;
    anc_credit guard;
    anc_drift drift;
    _Alignas(32) double arrays[]; /* the drift's two, each reference's level, the weights, what is
                                     due to come off the matrix, and that */
} rls_channel;

typedef struct {
    anc_canceller canceller;
    double memory, regularisation, error_time;
    bool guard;

    bool is_weighted;
    size_t channel_bytes;
    char *channels;
    double *input, *product;
} rls;

#define MEMORY_OPTION                                                                              \
    ANC_OPTION(rls, memory, REAL),                                                                 \
        .unit = "s", .initial = 2, .min = 0.01, .max = INFINITY, .live = true, .search_min = 0.1,  \
        .search_max = 30, .search_log = true,                                                      \
        .description = "The forgetting factor is 1 - 1 / (memory * rate)"

static const anc_option_spec rls_options[] = {
    {MEMORY_OPTION},
    {ANC_OPTION(rls, regularisation, REAL), .initial = 1, .min = 1e-6, .max = 1e9,
     .description = "The correlation matrix starts at this times the first frame's mean square"},
    {0},
};

static const anc_option_spec weighted_options[] = {
    {MEMORY_OPTION},
    {ANC_OPTION(rls, error_time, REAL), .unit = "s", .initial = 0.0025, .min = 0.001, .max = 1,
     .live = true, .search_min = 0.001, .search_max = 0.05, .search_log = true,
     .description = "Over which the error's power is taken"},
    {ANC_OPTION(rls, guard, FLAG), .initial = 1, .live = true,
     .description = "Let the input through where the output would be louder"},
    {0},
};

static anc_status configure(void *owner)
{
    rls *self = owner;
    ANC_TRY(anc_canceller_configure(&self->canceller, USUAL_WEIGHTS, self->is_weighted));
    const size_t size = self->canceller.padded;
    ANC_TRY(anc_check_count("taps over all the references", self->canceller.count, MOST_WEIGHTS));
    self->channel_bytes = sizeof(rls_channel) + (5 * size + anc_tiled_count(size)) * sizeof(double);
    return ANC_OK;
}

static anc_status configure_weighted(void *owner)
{
    ((rls *)owner)->is_weighted = true;
    return configure(owner);
}

static void lay_out(void *owner, anc_state *state)
{
    rls *self = owner;
    anc_canceller_layout(owner, state);
    ANC_TAKE(state, &anc_canceller_state[ANC_CANCELLER_MEMORY], self->channels,
             self->canceller.stage.channels * self->channel_bytes);
    ANC_TAKE(state, ANC_WORKSPACE, self->input, self->canceller.padded);
    ANC_TAKE(state, ANC_WORKSPACE, self->product, self->canceller.padded);
}

static rls_channel *channel_at(const rls *self, size_t channel)
{
    return (rls_channel *)(self->channels + channel * self->channel_bytes);
}

static double *levels_of(const rls *self, rls_channel *channel)
{
    return channel->arrays + 2 * self->canceller.padded;
}

static double *weights_of(const rls *self, rls_channel *channel)
{
    return channel->arrays + 3 * self->canceller.padded;
}

/* The variance that weight `n` starts with. The padding keeps one of zero, and so stays zero. */
static double prior_of(const rls *self, rls_channel *channel, size_t n)
{
    const size_t first = self->canceller.padded - self->canceller.count;
    if (!self->is_weighted)
        return n < first ? 0 : 1 / (self->regularisation * channel->reference_level);
    if (n < first)
        return n == 0 ? channel->level : 0;
    const double level = levels_of(self, channel)[(n - first) % self->canceller.stage.references];
    return channel->level / anc_fmax(level, FAINTEST * channel->reference_level);
}

static void restart(const rls *self, rls_channel *channel)
{
    const size_t size = self->canceller.padded;
    double *due = weights_of(self, channel) + size, *matrix = due + size;
    memset(due, 0, (size + anc_tiled_count(size)) * sizeof *due);
    for (size_t n = 0; n < size; n++)
        matrix[anc_tile_place(n, n)] = prior_of(self, channel, n);
    channel->scale = 1;
}

/* The variance of the prediction from `input`. Leaves `product` for learn(). */
static double predict_variance(const rls *self, rls_channel *channel)
{
    const size_t size = self->canceller.padded;
    double *due = weights_of(self, channel) + size;
    return channel->scale *
           ANC_IN_USE(anc_downdate_and_multiply)(due + size, size, due, self->input, self->product);
}

static void learn(const rls *self, rls_channel *channel, double error, double variance)
{
    const size_t size = self->canceller.padded;
    const double share = channel->scale / variance, root = sqrt(share), gain = share * error;
    double *restrict weights = weights_of(self, channel), *restrict due = weights + size;
    for (size_t n = 0; n < size; n++) {
        weights[n] += gain * self->product[n];
        due[n] = root * self->product[n];
    }
}

static void bound_one_variance(const rls *self, rls_channel *channel)
{
    const size_t size = self->canceller.padded;
    const size_t n = channel->turn = channel->turn + 1 < size ? channel->turn + 1 : 0;
    const double *due = weights_of(self, channel) + size;
    const double most = MOST_GROWTH * prior_of(self, channel, n);
    if (channel->scale * (due[size + anc_tile_place(n, n)] - due[n] * due[n]) <= most)
        return;
    memset(self->input, 0, size * sizeof *self->input);
    self->input[n] = 1;
    learn(self, channel, 0, predict_variance(self, channel) + most / 4);
}

static void forget(const rls *self, rls_channel *channel, double factor)
{
    const size_t size = self->canceller.padded;
    double *due = weights_of(self, channel) + size, *matrix = due + size;
    channel->scale /= factor;
    if (channel->scale < 0x1p200)
        return;
    channel->scale *= 0x1p-200;
    for (size_t n = 0; n < size; n++)
        due[n] *= 0x1p100;
    for (size_t n = 0; n < anc_tiled_count(size); n++)
        matrix[n] *= 0x1p200;
}

static double product_of(const double *a, const double *b, size_t size)
{
    double sums[ANC_WEIGHT_GROUP] = {0}, sum = 0;
    for (size_t n = 0; n < size; n += ANC_WEIGHT_GROUP)
        for (size_t m = 0; m < ANC_WEIGHT_GROUP; m++)
            sums[m] += a[n + m] * b[n + m];
    for (size_t m = 0; m < ANC_WEIGHT_GROUP; m++)
        sum += sums[m];
    return sum;
}

/* A frame, whose references are in `input`. */
typedef struct {
    double period; /* in seconds */
    double sample, error;
    double energy; /* of the references */
} frame;

/* Gives the most that a prediction's variance can be at the start. */
static double follow_levels(const rls *self, rls_channel *channel, const frame *now)
{
    const double kept = 1 - now->period * (1 / LEVEL_SECONDS);
    const double power = now->energy / (double)self->canceller.count;
    channel->reference_level = anc_fmax(power, kept * channel->reference_level);
    channel->level = anc_fmax(now->sample * now->sample, kept * channel->level);
    if (!self->is_weighted)
        return now->energy / (self->regularisation * channel->reference_level);
    const size_t references = self->canceller.stage.references;
    const double *newest = self->input + self->canceller.padded - references;
    double *levels = levels_of(self, channel);
    for (size_t r = 0; r < references; r++)
        levels[r] = anc_fmax(newest[r] * newest[r], kept * levels[r]);
    return channel->level * (double)self->canceller.count;
}

/* A measurement's variance is the error's recent power, so the filter learns in the pauses of the
 * speech. In plain RLS it is 1. */
static double weigh(const rls *self, rls_channel *channel, const frame *now)
{
    const size_t size = self->canceller.padded;
    channel->error_power +=
        now->period / self->error_time * (now->error * now->error - channel->error_power);
    const double variance = channel->error_power + LEAST_ERROR * channel->level;
    if (anc_has_drifted(&channel->drift, channel->arrays, weights_of(self, channel), size,
                        now->error, product_of(channel->arrays, self->input, size), variance))
        channel->scale *= DOUBT;
    return variance;
}

static void adapt(const rls *self, rls_channel *channel, const frame *now)
{
    const double fresh = follow_levels(self, channel, now);
    /* Until the references fill the filter, the levels mean little, and no weights could fit. */
    if (self->is_weighted && channel->heard < self->canceller.taps) {
        channel->heard++;
        return;
    }
    const double variance = self->is_weighted ? weigh(self, channel, now) : 1;
    const double forgetting = 1 - now->period / self->memory;
    double uncertainty = channel->scale > 0 ? predict_variance(self, channel) : 0;
    if (!(uncertainty > 0 && uncertainty < STALE * fresh)) {
        restart(self, channel);
        uncertainty = predict_variance(self, channel);
    }
    learn(self, channel, now->error,
          uncertainty + anc_fmax(forgetting * variance, MOST_NEWS * uncertainty));
    forget(self, channel, forgetting);
    bound_one_variance(self, channel);
}

static bool run(void *owner, size_t index, float *samples, const float *references, size_t frames)
{
    const rls *self = owner;
    const size_t size = self->canceller.padded, first = size - self->canceller.count;
    rls_channel *channel = channel_at(self, index);
    frame now = {.period = 1.0 / self->canceller.stage.rate};
    references = anc_canceller_begin(owner, index, samples, references, frames);
    for (size_t t = 0; t < frames; t++, references += self->canceller.stage.references) {
        for (size_t n = 0; n < size; n++)
            self->input[n] = references[n];
        if (self->is_weighted)
            self->input[0] = 1;
        const double prediction = product_of(weights_of(self, channel), self->input, size);
        now.sample = samples[t];
        now.error = now.sample - prediction;
        now.energy = anc_kernels->dot(references + first, references + first, size - first);
        /* To the weighted form, a muted microphone would prove that there is no path. */
        if (now.energy > 0 && (now.sample != 0 || !self->is_weighted))
            adapt(self, channel, &now);
        samples[t] = (float)now.error;
        if (self->guard)
            samples[t] = anc_clip(
                (float)anc_credit_spend(&channel->guard, now.sample, prediction, now.period),
                ANC_MAX_SAMPLE);
    }
    anc_canceller_end(owner, index, frames);
    if (anc_copy_clean(samples, samples, frames))
        return true;
    memset(channel, 0, self->channel_bytes);
    return false;
}

static void publish(void *owner)
{
    const anc_canceller *canceller = owner;
    float *coefficient = canceller->coefficients;
    for (size_t c = 0; c < canceller->stage.channels; c++)
        for (size_t n = 0; n < canceller->count; n++)
            *coefficient++ =
                (float)weights_of(owner, channel_at(owner, c))[anc_weight_of(canceller, n)];
}

static void adopt(void *owner)
{
    const anc_canceller *canceller = owner;
    const float *coefficient = canceller->coefficients;
    for (size_t c = 0; c < canceller->stage.channels; c++)
        for (size_t n = 0; n < canceller->count; n++)
            weights_of(owner, channel_at(owner, c))[anc_weight_of(canceller, n)] = *coefficient++;
}

#define SHARED_FIELDS                                                                              \
    .state = anc_canceller_state, .size = sizeof(rls), .takes_references = true,                   \
    .layout = lay_out, .start = anc_canceller_start, .run = run, .publish = publish,               \
    .adopt = adopt

const anc_method anc_rls = {{"rls",
                             "Widrow's canceller, with recursive least squares",
                             {anc_canceller_options, rls_options}},
                            .configure = configure,
                            SHARED_FIELDS};

const anc_method anc_weighted_rls = {
    {"weighted_rls",
     "The default with references: RLS that learns in the pauses, so speech does not throw it off",
     {anc_canceller_options, weighted_options}},
    .configure = configure_weighted,
    SHARED_FIELDS};
