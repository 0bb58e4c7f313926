/* The closed loop.
 *
 * With a look-ahead of L, the controller's frame m hears the reference at m and is played at m - L.
 * Its first L frames fall before the start and are not played; past the end it hears silence. */
#include "control/controller.h"
#include "control/jobs.h"
#include "control/scenario.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/random.h"
#include "core/util.h"
#include "dsp/samples.h"

#include <anc/simulate.h>

typedef struct {
    size_t lookahead, threads;
    const anc_entry *reference, *playback, *change_times, *change_plants;
    double sensor_noise;
    uint64_t seed;
} settings;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(settings, lookahead, INTEGER), .unit = "frames", .max = ANC_MAX_TAPS,
     .description = "Let the controller hear the reference this much early, as no real one can"},
    {ANC_OPTION(settings, reference, ARRAY),
     .description = "What the controller hears in place of the noise, such as a tachometer: "
                    "(frames, the controller's I)"},
    {ANC_OPTION(settings, playback, ARRAY),
     .description = "For a controller with that option: (frames, J). Its sound is given apart, and "
                    "is no part of the error"},
    {ANC_OPTION(settings, sensor_noise, REAL), .unit = "RMS", .max = 1e6,
     .description = "White noise in what the controller hears from each microphone; a separate "
                    "reference gets none"},
    {ANC_SEED_OPTION(settings, "the sensor noise")},
    {ANC_OPTION(settings, change_times, ARRAY), .unit = "s",
     .description = "When the paths change, in order"},
    {ANC_OPTION(settings, change_plants, HANDLE), .kind = "plant",
     .description = "The plant from each of those times on"},
    {ANC_THREADS_OPTION(settings)},
    {0},
};

const anc_signature anc_simulate_signature = {
    "simulate", "Run a controller and a plant in a closed loop", {options_table}};

enum { REPORT_FRAMES = 512 };

typedef struct {
    settings settings;
    anc_scenario scenario;
    anc_ctx *controller;
    anc_job job;
    anc_random reference_noise, error_noise;
    float *disturbance, *error, *output, *playback; /* the results */
    double *energies; /* [2][K]: of the disturbance, and of the error */

    /* For the current scene. */
    const anc_plant *plant;
    anc_state state;
    anc_speakers own, *speakers; /* those, or the controller's model if it is the same */
    anc_speakers alone;          /* for the playback by itself */
    float *music;                /* a span of that */
    float *heard_reference, *heard_error, *unplayed; /* a span of each */
    float *foreseen;                                 /* a grid block of sound */
} simulation;

static anc_status check_length(const simulation *run, const anc_entry *signal, const char *name)
{
    if (signal->rank < 1 || signal->rank > 2 || signal->shape[0] != run->scenario.frames)
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "the %s has %zu frames, but the noise has %zu; give (frames, channels) of "
                        "the same length",
                        name, signal->shape[0], run->scenario.frames);
    return ANC_OK;
}

static anc_status check_reference(const simulation *run, const anc_plant *plant)
{
    const anc_entry *reference = run->settings.reference;
    const anc_plant *own = anc_ctx_plant(run->controller);
    /* A separate reference need not have a channel for each noise source. */
    const anc_plant wanted = {.references = reference || run->controller->instance->internal_model
                                                ? own->references
                                                : plant->references,
                              .speakers = plant->speakers,
                              .mics = plant->mics,
                              .rate = plant->rate};
    ANC_TRY(anc_plant_match(&wanted, own, "the controller"));
    double hertz = 0;
    if (!reference && run->controller->algorithm->hears_frequency &&
        anc_ctx_get_option(run->controller, "frequency", &hertz) == ANC_OK && hertz == 0)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "a tonal controller needs the noise's frequency: give it in Hz at each "
                        "frame as the reference, or set the controller's option frequency");
    if (!reference)
        return ANC_OK;
    if (run->controller->instance->internal_model)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "a controller with an internal model hears no reference; leave it out");
    ANC_TRY(check_length(run, reference, "reference"));
    return anc_check_channels("the reference", reference->rank == 2 ? reference->shape[1] : 1,
                              own->references, "reference");
}

static anc_status check_playback(const simulation *run, const anc_plant *plant)
{
    const anc_entry *playback = run->settings.playback;
    if (!playback)
        return ANC_OK;
    if (!run->controller->instance->playback)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "this controller takes no playback; create it with that option");
    ANC_TRY(check_length(run, playback, "playback"));
    return anc_check_channels("the playback", playback->rank == 2 ? playback->shape[1] : 1,
                              plant->speakers, "loudspeaker");
}

static anc_status check_lookahead_and_feedback(const simulation *run)
{
    const size_t given = run->settings.lookahead, made_for = run->controller->instance->lookahead;
    for (size_t s = 0; s < run->scenario.scene_count; s++) {
        const anc_plant *plant = run->scenario.scenes[s].plant;
        if (!plant->paths[ANC_PATH_FEEDBACK].values)
            continue;
        if (given)
            return ANC_FAIL(
                ANC_ERR_MISMATCH,
                "a look-ahead of %zu frames is impossible with acoustic feedback, which "
                "would put future output in the reference; leave one of them out",
                given);
        if (!run->controller->instance->internal_model)
            ANC_TRY(anc_plant_match(plant, anc_ctx_plant(run->controller),
                                    "with feedback, the controller"));
    }
    if (given != made_for)
        return ANC_FAIL(
            ANC_ERR_MISMATCH,
            "the controller was made for a look-ahead of %zu frames, but the simulation "
            "gives %zu; pass the same lookahead to both",
            made_for, given);
    return ANC_OK;
}

static void lay_out(void *owner, anc_state *state)
{
    simulation *run = owner;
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

static void leave_scene(simulation *run)
{
    anc_speakers_release(&run->own);
    anc_speakers_release(&run->alone);
    anc_state_release(&run->state);
    run->own = run->alone = (anc_speakers){0};
}

/* Gives the playback of those frames, or NULL, and writes its sound. */
static const float *play_alone(simulation *run, size_t at, size_t frames, float *sound)
{
    const size_t speakers = run->plant->speakers;
    if (!run->playback)
        return NULL;
    anc_entry_read(run->settings.playback, at * speakers, frames * speakers, run->music);
    anc_speakers_play(&run->alone, run->music, sound, frames);
    return run->music;
}

/* Sets up the scene's loudspeakers, with the earlier output still in the air. */
static anc_status enter_scene(simulation *run, const anc_scene *scene)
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

static void add_sensor_noise(const simulation *run, anc_random *random, float *samples,
                             size_t count)
{
    for (size_t n = 0; run->settings.sensor_noise > 0 && n < count; n++)
        samples[n] += (float)(run->settings.sensor_noise * anc_random_normal(random));
}

static void listen(simulation *run, size_t step, size_t frames)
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

static anc_status answer_unheard(simulation *run, size_t frames)
{
    ANC_TRY(anc_shell_speak(run->controller, run->unplayed, frames));
    memset(run->heard_error, 0, frames * run->plant->mics * sizeof(float));
    return anc_shell_learn(run->controller, run->heard_error, frames);
}

static anc_status answer(simulation *run, size_t at, size_t frames)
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
static size_t longest_turn(simulation *run, size_t at, size_t frames)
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
static anc_status close_loop(simulation *run, size_t step, size_t end)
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

static anc_status play_scenes(simulation *run)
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

static anc_status measure_disturbance(simulation *run, size_t mics)
{
    ANC_TRY(anc_scenario_disturbance(&run->scenario, &run->job, run->disturbance));
    ANC_TRY(ANC_ALLOC(run->energies, 2 * mics));
    anc_channel_energy(run->energies, run->disturbance, run->scenario.frames, mics);
    for (size_t k = 0; k < mics; k++)
        if (run->energies[k] == 0)
            return ANC_FAIL(ANC_ERR_SILENT,
                            "the disturbance at microphone %zu is silent, so it has no NMSE; give "
                            "a noise that is loud and long enough to reach it",
                            k);
    return ANC_OK;
}

static anc_status fill(simulation *run, const anc_plant *plant, anc_record *record)
{
    const size_t frames = run->scenario.frames, mics = plant->mics;
    run->disturbance = anc_record_audio(record, "disturbance", frames, mics);
    run->error = anc_record_audio(record, "error", frames, mics);
    run->output = anc_record_audio(record, "output", frames, plant->speakers);
    if (run->settings.playback)
        run->playback = anc_record_audio(record, "playback", frames, mics);
    anc_record_integer(record, "lookahead", run->settings.lookahead);
    anc_record_integer(record, "rate", (size_t)plant->rate);
    double *nmse =
        frames ? anc_record_array(record, "nmse", ANC_VALUE_DOUBLES, 1, &mics, NULL) : NULL;
    if (!nmse)
        return record->status;

    anc_job_phase(&run->job, 0.2);
    ANC_TRY(measure_disturbance(run, mics));
    anc_job_phase(&run->job, 1);
    ANC_TRY(play_scenes(run));
    anc_ctx_record_status(run->controller, record);
    anc_channel_energy(run->energies + mics, run->error, frames, mics);
    for (size_t k = 0; k < mics; k++)
        nmse[k] = anc_decibels(run->energies[mics + k], run->energies[k]);
    return ANC_OK;
}

/* A run that fails leaves the controller as it was. */
static anc_status attempt(simulation *run, const anc_plant *plant, const anc_options *options,
                          anc_result **result)
{
    ANC_TRY(anc_scenario_plan(&run->scenario, plant, run->settings.change_times,
                              run->settings.change_plants));
    ANC_TRY(check_reference(run, plant));
    ANC_TRY(check_playback(run, plant));
    ANC_TRY(check_lookahead_and_feedback(run));
    const size_t channels = (run->settings.playback ? 4U : 3U) * plant->mics + plant->speakers;
    ANC_TRY(anc_check_bytes("the simulation's result",
                            (double)run->scenario.frames * (double)channels * sizeof(float)));
    anc_state *state = &run->controller->state;
    char *before;
    anc_offer_take_at_once(run->controller);
    ANC_TRY(anc_state_snapshot(state, &before));

    anc_record record = {0};
    anc_job_start(&run->job, options, run->settings.threads);
    const anc_status status =
        anc_record_finish(&record, anc_job_finish(&run->job, fill(run, plant, &record)), result);
    if (status != ANC_OK) {
        memcpy(state->memory, before, state->bytes);
        anc_ctx_take_paths(run->controller);
        memcpy(state->memory, before, state->bytes); /* as that may have disturbed it */
    }
    free(before);
    return status;
}

anc_status anc_simulate(anc_result **result, const anc_plant *plant, anc_ctx *controller,
                        const float *noise, size_t frames, size_t channels,
                        const anc_options *options)
{
    ANC_REQUIRE(result);
    ANC_REQUIRE(plant);
    ANC_REQUIRE(controller);
    simulation run = {.scenario = {.noise = noise, .frames = frames}, .controller = controller};
    ANC_TRY(anc_options_parse(options, &anc_simulate_signature, (void *[]){&run.settings}));
    ANC_TRY(anc_check_channels("the noise", channels, plant->references, "reference"));
    ANC_TRY(anc_check_audio("the noise", noise, frames, channels));
    const anc_status status = attempt(&run, plant, options, result);
    leave_scene(&run);
    free(run.scenario.scenes);
    free(run.energies);
    return status;
}
