/* A simulation as users call it: its options, its checks and its scores. */
#include "control/closed_loop.h"
#include "control/jobs.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"
#include "dsp/samples.h"

#include <anc/simulate.h>

static const anc_option_spec options_table[] = {
    {ANC_OPTION(anc_simulation_settings, lookahead, INTEGER), .unit = "frames", .max = ANC_MAX_TAPS,
     .description = "Let the controller hear the reference this much early, as no real one can"},
    {ANC_OPTION(anc_simulation_settings, reference, ARRAY),
     .description = "What the controller hears in place of the noise, such as a tachometer: "
                    "(frames, the controller's I)"},
    {ANC_OPTION(anc_simulation_settings, playback, ARRAY),
     .description = "For a controller with that option: (frames, J). Its sound is given apart, and "
                    "is no part of the error"},
    {ANC_OPTION(anc_simulation_settings, sensor_noise, REAL), .unit = "RMS", .max = 1e6,
     .description = "White noise in what the controller hears from each microphone; a separate "
                    "reference gets none"},
    {ANC_SEED_OPTION(anc_simulation_settings, "the sensor noise")},
    {ANC_OPTION(anc_simulation_settings, change_times, ARRAY), .unit = "s",
     .description = "When the paths change, in order"},
    {ANC_OPTION(anc_simulation_settings, change_plants, HANDLE), .kind = "plant",
     .description = "The plant from each of those times on"},
    {ANC_THREADS_OPTION(anc_simulation_settings)},
    {0},
};

const anc_signature anc_simulate_signature = {
    "simulate", "Run a controller and a plant in a closed loop", {options_table}};

static anc_status check_length(const anc_simulation *run, const anc_entry *signal, const char *name)
{
    if (signal->rank < 1 || signal->rank > 2 || signal->shape[0] != run->scenario.frames)
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "the %s has %zu frames, but the noise has %zu; give (frames, channels) of "
                        "the same length",
                        name, signal->shape[0], run->scenario.frames);
    return ANC_OK;
}

static anc_status check_reference(const anc_simulation *run, const anc_plant *plant)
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

static anc_status check_playback(const anc_simulation *run, const anc_plant *plant)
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

static anc_status check_lookahead_and_feedback(const anc_simulation *run)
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

static anc_status measure_disturbance(anc_simulation *run, size_t mics)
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

static anc_status fill(anc_simulation *run, const anc_plant *plant, anc_record *record)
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
    ANC_TRY(anc_simulation_play(run));
    anc_ctx_record_status(run->controller, record);
    anc_channel_energy(run->energies + mics, run->error, frames, mics);
    for (size_t k = 0; k < mics; k++)
        nmse[k] = anc_decibels(run->energies[mics + k], run->energies[k]);
    return ANC_OK;
}

/* A run that fails leaves the controller as it was. */
static anc_status attempt(anc_simulation *run, const anc_plant *plant, const anc_options *options,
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
    anc_simulation run = {.scenario = {.noise = noise, .frames = frames}, .controller = controller};
    ANC_TRY(anc_options_parse(options, &anc_simulate_signature, (void *[]){&run.settings}));
    ANC_TRY(anc_check_channels("the noise", channels, plant->references, "reference"));
    ANC_TRY(anc_check_audio("the noise", noise, frames, channels));
    const anc_status status = attempt(&run, plant, options, result);
    free(run.scenario.scenes);
    free(run.energies);
    return status;
}
