#include "control/closed_loop.h"

#include "core/error.h"
#include "core/util.h"
#include "dsp/samples.h"

enum { REPORT_FRAMES = 512 };

static void lay_out(void *owner, anc_state *state)
{
    anc_simulation *run = owner;
    const size_t span =
        anc_max(anc_max(run->controller->instance->span, run->controller->front.block), ANC_GRID);
    if (run->speakers == &run->own)
        anc_speakers_layout(&run->own, run->plant, true, state, ANC_WORKSPACE);
    if (run->playback) {
        anc_speakers_layout(&run->alone, run->plant, false, state, ANC_WORKSPACE);
        ANC_TAKE(state, ANC_WORKSPACE, run->music, span * run->plant->speakers);
    }
    ANC_TAKE(state, ANC_WORKSPACE, run->heard_reference,
             span * anc_ctx_plant(run->controller)->references);
    ANC_TAKE(state, ANC_WORKSPACE, run->heard_error, anc_times(span, run->plant->mics));
    ANC_TAKE(state, ANC_WORKSPACE, run->foreseen, ANC_GRID * run->plant->mics);
    ANC_TAKE(state, ANC_WORKSPACE, run->unplayed, span * run->plant->speakers);
}

static void leave_scene(anc_simulation *run)
{
    anc_speakers_release(&run->own);
    anc_speakers_release(&run->alone);
    anc_state_release(&run->state);
    run->own = run->alone = (anc_speakers){0};
}

/* Gives the playback of those frames, or NULL, and writes its sound. */
static const float *play_alone(anc_simulation *run, size_t at, size_t frames, float *sound)
{
    const size_t speakers = run->plant->speakers;
    if (!run->playback)
        return NULL;
    anc_entry_read(run->settings.playback, at * speakers, frames * speakers, run->music);
    anc_speakers_play(&run->alone, run->music, sound, frames);
    return run->music;
}

/* Sets up the scene's loudspeakers, with the earlier output still in the air. */
static anc_status enter_scene(anc_simulation *run, const anc_scene *scene)
{
    const anc_plant *plant = run->plant = scene->plant;
    const bool is_modelled = plant == run->controller->instance->plant &&
                             !run->controller->front.is_active && run->scenario.scene_count == 1 &&
                             !run->settings.lookahead && !plant->paths[ANC_PATH_FEEDBACK].values;
    run->speakers = is_modelled ? &run->controller->model : &run->own;
    ANC_TRY(anc_state_create(&run->state, "the simulation", lay_out, run));
    if (is_modelled)
        return ANC_OK;
    ANC_TRY(anc_speakers_start(run->speakers));
    if (run->playback)
        ANC_TRY(anc_speakers_start(&run->alone));
    const size_t memory = anc_max(anc_filters_length(&plant->paths[ANC_PATH_SECONDARY]),
                                  anc_filters_length(&plant->paths[ANC_PATH_FEEDBACK]));
    for (size_t at = scene->from - anc_min(scene->from, memory); at < scene->from; at += ANC_GRID) {
        const size_t frames = anc_min(ANC_GRID, scene->from - at);
        anc_speakers_play(run->speakers, run->output + at * plant->speakers, run->heard_error,
                          frames);
        play_alone(run, at, frames, run->heard_error);
    }
    return ANC_OK;
}

static void add_sensor_noise(const anc_simulation *run, anc_random *random, float *samples,
                             size_t count)
{
    for (size_t n = 0; run->settings.sensor_noise > 0 && n < count; n++)
        samples[n] += (float)(run->settings.sensor_noise * anc_random_normal(random));
}

static void listen(anc_simulation *run, size_t step, size_t frames)
{
    const size_t channels = anc_ctx_plant(run->controller)->references;
    const size_t total = run->scenario.frames;
    const size_t known = anc_min(frames, total - anc_min(step, total)) * channels;
    float *heard = run->heard_reference;
    if (run->controller->instance->internal_model)
        return;
    if (run->settings.reference)
        anc_entry_read(run->settings.reference, step * channels, known, heard);
    else if (known)
        memcpy(heard, run->scenario.noise + step * channels, known * sizeof *heard);
    if (known < frames * channels)
        memset(heard + known, 0, (frames * channels - known) * sizeof *heard);
    if (!run->controller->algorithm->hears_frequency)
        anc_speakers_leak(run->speakers, heard, frames, 1);
    if (!run->settings.reference)
        add_sensor_noise(run, &run->reference_noise, heard, known);
    run->controller->clock->is_pretended |= step < run->settings.lookahead || step + frames > total;
    if (!run->controller->front.is_active)
        anc_shell_listen(run->controller, heard, frames);
}

static anc_status answer_unheard(anc_simulation *run, size_t frames)
{
    ANC_TRY(anc_shell_speak(run->controller, run->unplayed, frames));
    memset(run->heard_error, 0, frames * run->plant->mics * sizeof(float));
    return anc_shell_learn(run->controller, run->heard_error, frames);
}

static anc_status answer(anc_simulation *run, size_t at, size_t frames)
{
    const size_t speakers = run->plant->speakers, mics = run->plant->mics;
    float *output = run->output + at * speakers, *error = run->error + at * mics;
    float *playback = run->playback ? run->playback + at * mics : NULL;
    ANC_TRY(run->controller->front.is_active
                ? anc_front_render(run->controller, run->heard_reference,
                                   play_alone(run, at, frames, playback), output, frames, true)
                : anc_shell_speak(run->controller, output, frames));
    if (run->speakers->limit < INFINITY)
        for (size_t n = 0; n < frames * speakers; n++)
            output[n] = anc_clip(output[n], run->speakers->limit);
    const float *sound = error;
    if (run->speakers == &run->own)
        anc_speakers_play(&run->own, output, error, frames);
    else
        sound = anc_shell_sound(run->controller, frames);
    const float *disturbance = run->disturbance + at * mics;
    for (size_t n = 0; n < frames * mics; n++)
        error[n] = sound[n] + disturbance[n];
    if (run->settings.sensor_noise == 0 && !playback)
        return anc_front_adapt(run->controller, error, frames);
    memcpy(run->heard_error, error, frames * mics * sizeof *error);
    add_sensor_noise(run, &run->error_noise, run->heard_error, frames * mics);
    for (size_t n = 0; playback && n < frames * mics; n++)
        error[n] -= playback[n];
    return anc_front_adapt(run->controller, run->heard_error, frames);
}

/* How many of the frames from `at`, which it has heard, the controller can answer in one turn. */
static size_t longest_turn(anc_simulation *run, size_t at, size_t frames)
{
    if (run->controller->front.is_active)
        return frames;
    const size_t block = anc_min(frames, anc_shell_block_left(run->controller));
    if (!run->controller->algorithm->foresee || block == frames)
        return block;
    anc_loop loop;
    frames = anc_min(frames, anc_speakers_foresee(run->speakers, &loop, run->foreseen));
    loop.rest = run->disturbance + at * run->plant->mics;
    if (run->settings.sensor_noise > 0) {
        anc_random same_noise = run->error_noise;
        loop.rest = memcpy(run->heard_error, loop.rest, frames * run->plant->mics * sizeof(float));
        add_sensor_noise(run, &same_noise, run->heard_error, frames * run->plant->mics);
    }
    return anc_shell_foresee(run->controller, &loop, frames) ? frames : anc_min(block, frames);
}

/* Runs the controller's frames from `step` to `end`: all before the start, or all after it. */
static anc_status close_loop(anc_simulation *run, size_t step, size_t end)
{
    const size_t lookahead = run->settings.lookahead;
    for (size_t report = step; step < end;) {
        const size_t frames =
            anc_min(anc_min(end - step, run->speakers->block),
                    (run->controller->front.is_active ? anc_ctx_block_left(run->controller)
                                                      : anc_shell_span_left(run->controller)));
        listen(run, step, frames);
        for (size_t heard = step + frames, turn; step < heard; step += turn) {
            if (step < lookahead) {
                turn = anc_min(heard - step, anc_shell_block_left(run->controller));
                ANC_TRY(answer_unheard(run, turn));
            } else {
                turn = longest_turn(run, step - lookahead, heard - step);
                ANC_TRY(answer(run, step - lookahead, turn));
            }
        }
        if (run->controller->notice != ANC_OK)
            return ANC_FAIL(
                ANC_ERR_DIVERGED,
                "the controller diverged at %.3f s: its output has grown without bound; "
                "check its step, its estimate of the plant, and any feedback",
                (double)(step - anc_min(step, lookahead)) / run->plant->rate);
        if (step >= report) {
            ANC_TRY(anc_job_report(&run->job,
                                   (double)step / (double)(run->scenario.frames + lookahead)));
            report = step + REPORT_FRAMES;
        }
    }
    return ANC_OK;
}

static anc_status play_scenes(anc_simulation *run)
{
    const size_t lookahead = run->settings.lookahead;
    ANC_TRY(anc_ctx_reset(run->controller, true));
    run->controller->notice = ANC_OK;
    run->reference_noise = anc_random_start(run->settings.seed, 0);
    run->error_noise = anc_random_start(run->settings.seed, 1);
    for (size_t s = 0; s < run->scenario.scene_count; s++) {
        const anc_scene *scene = &run->scenario.scenes[s];
        leave_scene(run);
        ANC_TRY(enter_scene(run, scene));
        if (s == 0)
            ANC_TRY(close_loop(run, 0, lookahead));
        ANC_TRY(close_loop(run, scene->from + lookahead, scene->to + lookahead));
    }
    return ANC_OK;
}

anc_status anc_simulation_play(anc_simulation *run)
{
    const anc_status status = play_scenes(run);
    leave_scene(run);
    return status;
}
