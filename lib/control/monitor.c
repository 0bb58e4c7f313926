#include "control/monitor.h"

#include "core/util.h"
#include "dsp/samples.h"

#define OFFSET_SECONDS 0.1
#define OVERLOAD_SECONDS 0.05
#define MOST_LOST 0.05 /* of the output's power */
#define SHRINK_SECONDS 0.5
#define CEILINGS 2   /* of a saturating loudspeaker's curve, that count as its limit */
#define DECAYED 0.99 /* of a path's energy */

void anc_monitor_layout(anc_monitor *monitor, const anc_instance *instance, anc_state *state,
                        const anc_state_spec *spec)
{
    ANC_TAKE(state, spec, monitor->state, 1);
    ANC_TAKE(state, spec, monitor->means, 2 * instance->plant->mics + instance->plant->references);
}

/* The frames in which the slowest of the paths gives that share of its energy. */
static double frames_to_reach(const anc_filters *paths, double share)
{
    size_t most = 0;
    for (size_t p = 0; paths->values && p < paths->inputs * paths->outputs; p++) {
        const float *path = paths->values + p * paths->taps;
        double left = share * anc_kernels->dot(path, path, paths->taps);
        size_t n = 0;
        for (; n < paths->taps && left > 0; n++)
            left -= (double)path[n] * path[n];
        most = anc_max(most, n);
    }
    return (double)(paths->delay + most);
}

void anc_monitor_start(anc_monitor *monitor, const anc_instance *instance)
{
    const anc_plant *plant = instance->plant;
    const float outer = anc_saturation_curve(plant->drive.saturation).outer;
    const anc_filters *paths = &plant->paths[ANC_PATH_SECONDARY];
    monitor->gain = anc_filters_energy(paths) / (double)paths->inputs;
    monitor->ceiling = outer != 0 ? CEILINGS * outer : INFINITY;
    monitor->setting = (anc_guard_setting){
        frames_to_reach(&plant->paths[ANC_PATH_SECONDARY], DECAYED) / plant->rate,
        ((double)instance->lookahead + frames_to_reach(&plant->paths[ANC_PATH_PRIMARY], 0.5)) /
            plant->rate,
        monitor->setting.is_blind};
}

static double total_of(const float *samples, size_t frames, size_t stride)
{
    float sums[4] = {0};
    size_t t = 0;
    for (; t + 4 <= frames; t += 4)
        for (size_t n = 0; n < 4; n++)
            sums[n] += samples[(t + n) * stride];
    for (; t < frames; t++)
        sums[0] += samples[t * stride];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* A channel's running mean, and its total over this span. */
typedef struct {
    double mean, total;
} offset;

static offset follow_mean(double *mean, const float *samples, size_t frames, size_t stride,
                          double step)
{
    const double total = total_of(samples, frames, stride);
    *mean += step * (total / (double)frames - *mean);
    return (offset){*mean, total};
}

/* What the two means add to the sum of two channels' products. */
static double offset_product(offset a, offset b, size_t frames)
{
    return a.mean * b.total + b.mean * a.total - a.mean * b.mean * (double)frames;
}

static size_t count_pinned(const float *samples, size_t count, size_t stride)
{
    unsigned pinned = 0;
    for (size_t n = stride; n < count; n++)
        pinned += (samples[n] == samples[n - stride]) & (samples[n] != 0);
    return pinned;
}

static void add_levels(const anc_monitor *monitor, const anc_instance *instance,
                       const anc_heard_span *span)
{
    const anc_plant *plant = instance->plant;
    anc_monitor_state *state = monitor->state;
    anc_levels *sums = &state->sums;
    const size_t frames = instance->span, mics = plant->mics, count = frames * mics;
    const double step = (double)frames / ((double)frames + fmin((double)state->measured,
                                                                OFFSET_SECONDS * plant->rate));
    sums->error += anc_kernels->dot(span->error, span->error, count);
    sums->sound += anc_kernels->dot(span->sound, span->sound, count);
    sums->cross += anc_kernels->dot(span->error, span->sound, count);
    sums->drive +=
        monitor->gain * anc_kernels->dot(span->played, span->played, frames * plant->speakers);
    sums->pinned += (double)count_pinned(span->error, count, mics) / (double)mics;
    double *mean = monitor->means;
    for (size_t k = 0; k < mics; k++, mean += 2) {
        const offset error = follow_mean(mean, span->error + k, frames, mics, step);
        const offset sound = follow_mean(mean + 1, span->sound + k, frames, mics, step);
        sums->error -= offset_product(error, error, frames);
        sums->sound -= offset_product(sound, sound, frames);
        sums->cross -= offset_product(error, sound, frames);
    }
    sums->reference += span->reference ? anc_kernels->dot(span->reference, span->reference,
                                                          frames * plant->references)
                                       : (double)frames;
    for (size_t i = 0; span->reference && i < plant->references; i++) {
        const offset heard =
            follow_mean(mean + i, span->reference + i, frames, plant->references, step);
        sums->reference -= offset_product(heard, heard, frames);
    }
    state->frames += frames;
    state->measured += state->measured < SIZE_MAX - frames ? frames : 0;
}

static void follow_overload(const anc_monitor *monitor, const anc_instance *instance,
                            const float *wanted)
{
    const anc_plant *plant = instance->plant;
    anc_monitor_state *state = monitor->state;
    const float limit = fminf((float)instance->limit, monitor->ceiling);
    float power = 0, lost = 0;
    for (size_t n = 0; limit < INFINITY && n < instance->span * plant->speakers; n++) {
        const float past = wanted[n] - anc_clip(wanted[n], limit);
        power += wanted[n] * wanted[n];
        lost += past * past;
    }
    const double step =
        (double)instance->span / ((double)instance->span + OVERLOAD_SECONDS * plant->rate);
    state->wanted += step * (power - state->wanted);
    state->lost += (limit < INFINITY ? step : 1) * (lost - state->lost);
}

bool anc_monitor_span(const anc_monitor *monitor, const anc_instance *instance,
                      const anc_heard_span *span)
{
    anc_monitor_state *state = monitor->state;
    add_levels(monitor, instance, span);
    follow_overload(monitor, instance, span->wanted);
    if (state->frames < ANC_GRID)
        return false;
    const double frames = (double)state->frames, share = 1 / frames;
    const anc_levels *sums = &state->sums;
    const anc_levels levels = {anc_fmax(share * sums->error, 0),
                               anc_fmax(share * sums->sound, 0),
                               share * sums->cross,
                               anc_fmax(share * sums->reference, 0),
                               share * sums->pinned,
                               share * sums->drive};
    state->sums = (anc_levels){0};
    state->frames = 0;
    return anc_guard_judge(&state->guard, &monitor->setting, &levels,
                           frames / instance->plant->rate);
}

void anc_monitor_skip(const anc_monitor *monitor)
{
    if (monitor->state->measured)
        *monitor->state =
            (anc_monitor_state){.guard = {.cut = monitor->state->guard.cut,
                                          .backoffs = monitor->state->guard.backoffs}};
}

double anc_monitor_shrinkage(const anc_monitor *monitor, const anc_instance *instance)
{
    const anc_monitor_state *state = monitor->state;
    return state->lost > MOST_LOST * state->wanted ? 1 / (SHRINK_SECONDS * instance->plant->rate)
                                                   : 0;
}
