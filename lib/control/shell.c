/* What surrounds every algorithm as it streams: clean the input, render, limit, rebuild the
 * disturbance, adapt, and at the end of each span let the guard judge. */
#include "control/controller.h"
#include "core/check.h"
#include "core/error.h"
#include "core/util.h"
#include "dsp/samples.h"

const anc_state_spec anc_shell_state[] = {
    {"shell", false, "The frames that await their error, and the output on its way to the mics"},
    {0},
};

void anc_shell_layout(anc_ctx *controller, anc_state *state)
{
    const anc_plant *plant = controller->instance->plant;
    const size_t span = controller->instance->span;
    ANC_TAKE(state, anc_shell_state, controller->clock, 1);
    ANC_TAKE(state, anc_shell_state, controller->bad, span);
    ANC_TAKE(state, anc_shell_state, controller->reference, span * plant->references);
    ANC_TAKE(state, anc_shell_state, controller->wanted, span * plant->speakers);
    ANC_TAKE(state, anc_shell_state, controller->played, span * plant->speakers);
    ANC_TAKE(state, anc_shell_state, controller->error, anc_times(span, plant->mics));
    ANC_TAKE(state, anc_shell_state, controller->sound, anc_times(span, plant->mics));
    if (controller->algorithm->needs_output)
        ANC_TAKE(state, ANC_WORKSPACE, controller->disturbance, anc_times(span, plant->mics));
    anc_speakers_layout(&controller->model, plant, false, state, anc_shell_state);
    anc_monitor_layout(&controller->monitor, controller->instance, state, anc_shell_state);
}

static anc_guard_state *guard_of(const anc_ctx *controller)
{
    return &controller->monitor.state->guard;
}

anc_status anc_shell_start(anc_ctx *controller)
{
    controller->monitor.setting.is_blind =
        controller->algorithm->hears_frequency || controller->instance->internal_model;
    anc_monitor_start(&controller->monitor, controller->instance);
    controller->instance->strikes = &guard_of(controller)->strikes;
    return anc_speakers_start(&controller->model);
}

/* Copies frames into the span from `first` on, and marks those with a bad sample. */
static inline const float *take_in(anc_ctx *controller, float *span, const float *samples,
                                   size_t channels, size_t first, size_t frames)
{
    float *clean = span + first * channels;
    if (anc_copy_clean(clean, samples, frames * channels))
        return clean;
    for (size_t n = 0; n < frames * channels; n++)
        controller->bad[first + n / channels] |= !anc_is_sample(samples[n]);
    controller->clock->any_bad = true;
    if (controller->notice == ANC_OK)
        controller->notice = ANC_ERR_NONFINITE;
    return clean;
}

/* What an adaptive algorithm had learned was harmful. A frozen one could not learn it again. */
static void start_algorithm_again(anc_ctx *controller)
{
    if (!controller->algorithm->adapt || controller->instance->frozen)
        return;
    anc_state_clear_table(&controller->state, controller->algorithm->state);
    anc_ctx_adopt(controller);
}

const float *anc_shell_sound(anc_ctx *controller, size_t frames)
{
    const anc_plant *plant = controller->instance->plant;
    anc_shell_clock *clock = controller->clock;
    const size_t first = clock->sounded;
    clock->sounded = anc_max(clock->adapted + frames, first);
    anc_speakers_play(&controller->model, controller->played + first * plant->speakers,
                      controller->sound + first * plant->mics, clock->sounded - first);
    return controller->sound + clock->adapted * plant->mics;
}

static void judge_span(anc_ctx *controller)
{
    const anc_instance *instance = controller->instance;
    if (!instance->guard || controller->clock->is_unheard) {
        anc_monitor_skip(&controller->monitor);
        return;
    }
    anc_shell_sound(controller, 0);
    if (controller->clock->is_pretended)
        return;
    const anc_heard_span span = {
        controller->monitor.setting.is_blind ? NULL : controller->reference, controller->wanted,
        controller->played, controller->sound, controller->error};
    const bool trips =
        controller->clock->has_diverged && !anc_guard_is_muting(guard_of(controller));
    if (trips)
        anc_guard_trip(guard_of(controller));
    if (trips || anc_monitor_span(&controller->monitor, instance, &span))
        start_algorithm_again(controller);
}

static void finish_span_if_done(anc_ctx *controller)
{
    anc_shell_clock *clock = controller->clock;
    const size_t span = controller->instance->span;
    if (clock->rendered < span || clock->adapted < span)
        return;
    judge_span(controller);
    if (clock->starts_again) {
        start_algorithm_again(controller);
        anc_guard_pardon(guard_of(controller));
    }
    if (clock->any_bad)
        memset(controller->bad, 0, span * sizeof *controller->bad);
    *clock = (anc_shell_clock){.pause = clock->pause};
}

void anc_shell_listen(anc_ctx *controller, const float *reference, size_t frames)
{
    if (anc_offer_is_open(&controller->offer))
        anc_offer_consider(controller);
    reference = take_in(controller, controller->reference, reference,
                        controller->instance->plant->references, controller->clock->heard, frames);
    if (controller->algorithm->listen)
        controller->algorithm->listen(controller->instance, reference, frames);
    controller->clock->heard += frames;
}

static double shrinkage_of(const anc_ctx *controller)
{
    return controller->algorithm->winds_up
               ? anc_monitor_shrinkage(&controller->monitor, controller->instance)
               : 0;
}

static bool is_held(const anc_ctx *controller)
{
    return controller->instance->frozen || anc_guard_is_muting(guard_of(controller));
}

bool anc_shell_foresee(anc_ctx *controller, anc_loop *loop, size_t frames)
{
    if (controller->clock->pause || controller->clock->any_bad || is_held(controller) ||
        guard_of(controller)->cut > 0 || anc_offer_is_open(&controller->offer) ||
        shrinkage_of(controller) > 0)
        return false;
    loop->limit = fminf(loop->limit, (float)controller->instance->limit);
    controller->algorithm->foresee(controller->instance, loop, frames);
    return true;
}

/* An algorithm that the guard has muted may give what it likes. */
static void limit(anc_ctx *controller, float *output, size_t frames)
{
    const anc_plant *plant = controller->instance->plant;
    const size_t first = controller->clock->rendered * plant->speakers,
                 count = frames * plant->speakers;
    const float most = (float)controller->instance->limit;
    anc_guard_state *guard = guard_of(controller);
    if (!anc_copy_clean(controller->wanted + first, output, count)) {
        memcpy(output, controller->wanted + first, count * sizeof *output);
        controller->clock->has_diverged = true;
        controller->notice = anc_guard_is_muting(guard) ? controller->notice : ANC_ERR_DIVERGED;
    }
    if (most < INFINITY)
        for (size_t n = 0; n < count; n++)
            output[n] = anc_clip(output[n], most);
    if (guard->cut > 0 || anc_guard_is_muting(guard))
        anc_guard_apply(guard, output, frames, plant->speakers, 1.0 / plant->rate);
    anc_copy_strided(controller->played + first, 1, output, 1, count);
}

anc_status anc_shell_speak(anc_ctx *controller, float *output, size_t frames)
{
    const anc_plant *plant = controller->instance->plant;
    anc_shell_clock *clock = controller->clock;
    const anc_status status = controller->algorithm->render(
        controller->instance, controller->reference + clock->rendered * plant->references, output,
        frames);
    if (status != ANC_OK) {
        clock->heard = clock->rendered;
        return status;
    }
    if (anc_offer_is_open(&controller->offer))
        anc_offer_blend(&controller->offer,
                        controller->reference + clock->rendered * plant->references, output,
                        frames);
    limit(controller, output, frames);
    clock->rendered += frames;
    finish_span_if_done(controller);
    return ANC_OK;
}

static void rebuild_disturbance(anc_ctx *controller, const float *error, size_t frames)
{
    const anc_plant *plant = controller->instance->plant;
    const size_t first = controller->clock->adapted;
    float *disturbance = controller->disturbance + first * plant->mics;
    const float *sound = anc_shell_sound(controller, frames);
    for (size_t n = 0; n < frames * plant->mics; n++)
        disturbance[n] = error[n] - sound[n];
}

static size_t pause_length(const anc_instance *instance)
{
    return instance->taps + anc_filters_length(&instance->plant->paths[ANC_PATH_SECONDARY]);
}

void anc_shell_pause(anc_ctx *controller)
{
    controller->clock->pause = pause_length(controller->instance) + ANC_GRID;
    if (controller->notice == ANC_OK)
        controller->notice = ANC_ERR_NONFINITE;
}

/* How many of the frames from `first` are all paused, or all not. A bad sample pauses adaptation
 * until the zero that took its place has passed through the filter and the secondary path. */
static size_t run_of_one_kind(anc_ctx *controller, size_t first, size_t frames, bool *paused)
{
    anc_shell_clock *clock = controller->clock;
    *paused = clock->pause || (clock->any_bad && controller->bad[first]);
    if (!*paused && !clock->any_bad)
        return frames;
    size_t run = 0;
    for (; run < frames && *paused == (clock->pause || controller->bad[first + run]); run++) {
        if (controller->bad[first + run])
            clock->pause = pause_length(controller->instance);
        clock->pause -= *paused;
    }
    return run;
}

anc_status anc_shell_learn(anc_ctx *controller, const float *error, size_t frames)
{
    const anc_algorithm *algorithm = controller->algorithm;
    const anc_plant *plant = controller->instance->plant;
    const size_t first = controller->clock->adapted, end = first + frames;
    error = take_in(controller, controller->error, error, plant->mics, first, frames);
    if (algorithm->needs_output)
        rebuild_disturbance(controller, error, frames);

    anc_status status = ANC_OK;
    for (size_t at = first, run; algorithm->adapt && at < end && status == ANC_OK; at += run) {
        anc_outcome outcome = {.error = controller->error + at * plant->mics};
        if (algorithm->needs_output) {
            outcome.output = controller->played + at * plant->speakers;
            outcome.disturbance = controller->disturbance + at * plant->mics;
        }
        run = run_of_one_kind(controller, at, end - at, &outcome.paused);
        outcome.paused |= is_held(controller);
        outcome.shrinkage = outcome.paused ? 0 : shrinkage_of(controller);
        outcome.paused |= outcome.shrinkage > 0;
        status = algorithm->adapt(controller->instance, &outcome, run);
    }
    controller->clock->adapted = end;
    finish_span_if_done(controller);
    return status;
}

/* One run of frames within a span. Without `error`, it is only rendered. */
static anc_status run_frames(anc_ctx *controller, const float *reference, const float *error,
                             float *output, size_t frames, bool is_heard)
{
    const anc_plant *plant = controller->instance->plant;
    anc_shell_listen(controller, reference, frames);
    if (!is_heard) {
        controller->clock->adapted += frames;
        controller->clock->is_unheard = true;
    }
    if (!error || !controller->algorithm->needs_output) {
        if (error)
            ANC_TRY(anc_shell_learn(controller, error, frames));
        return anc_shell_speak(controller, output, frames);
    }
    /* The output may be about to overwrite the error. */
    error = take_in(controller, controller->error, error, plant->mics, controller->clock->adapted,
                    frames);
    for (size_t done = 0, run; done < frames; done += run) {
        run = anc_min(frames - done, anc_shell_block_left(controller));
        ANC_TRY(anc_shell_speak(controller, output + done * plant->speakers, run));
        ANC_TRY(anc_shell_learn(controller, error + done * plant->mics, run));
    }
    return ANC_OK;
}

anc_status anc_shell_run(anc_ctx *controller, const float *reference, const float *error,
                         float *output, size_t frames, bool is_heard)
{
    const anc_plant *plant = controller->instance->plant;
    for (size_t done = 0, run; done < frames; done += run) {
        run = anc_min(frames - done, anc_shell_span_left(controller));
        ANC_TRY(run_frames(controller, reference + done * plant->references,
                           error ? error + done * plant->mics : NULL,
                           output + done * plant->speakers, run, is_heard));
    }
    return ANC_OK;
}

anc_ctx_state anc_ctx_status(const anc_ctx *controller)
{
    if (!controller)
        return ANC_CTX_RUNNING;
    const anc_ctx_state state = guard_of(controller)->state;
    return state == ANC_CTX_RUNNING && controller->instance->frozen ? ANC_CTX_FROZEN : state;
}

const char *anc_ctx_reason(const anc_ctx *controller)
{
    return controller ? anc_guard_reason(guard_of(controller)) : "";
}
