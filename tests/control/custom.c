#include "support/loop.h"

enum { FRAMES = 1000, BLOCK = 7 };

/* An algorithm that amplifies, and notes what it is told. */
typedef struct {
    float gain;
    size_t rendered, adapted, paused;
    bool out_of_turn;
    float error[FRAMES], output[FRAMES], disturbance[FRAMES];
} spy;

static anc_status render(void *user, const float *reference, float *output, size_t frames)
{
    spy *seen = user;
    if (seen->gain == 0)
        return anc_set_error(ANC_ERR_CALLBACK, "the gain is missing");
    seen->out_of_turn |= seen->rendered + frames > (seen->adapted / BLOCK + 1) * BLOCK;
    for (size_t n = 0; n < frames; n++)
        output[n] = seen->gain * reference[n];
    seen->rendered += frames;
    return ANC_OK;
}

static anc_status adapt(void *user, const float *error, const float *output,
                        const float *disturbance, size_t frames, int paused)
{
    spy *seen = user;
    seen->out_of_turn |= seen->adapted + frames > seen->rendered;
    memcpy(seen->error + seen->adapted, error, frames * sizeof *error);
    memcpy(seen->output + seen->adapted, output, frames * sizeof *error);
    memcpy(seen->disturbance + seen->adapted, disturbance, frames * sizeof *error);
    seen->adapted += frames;
    seen->paused += paused ? frames : 0;
    return ANC_OK;
}

static anc_ctx *watched(spy *seen)
{
    const anc_plant *plant = random_plant(1, 1, 1, 50, with("limit=0.5 saturation=0.4 delay=3"));
    anc_ctx *controller = new_controller("custom", plant, with("block=%d", BLOCK));
    OK(anc_ctx_set_callbacks(controller, render, adapt, seen));
    return controller;
}

Test(custom, sees_the_output_that_was_played_and_the_true_disturbance)
{
    spy seen = {.gain = 2};
    anc_ctx *controller = watched(&seen);
    const anc_plant *plant = anc_ctx_plant(controller);
    const float *noise = white(FRAMES, 1);
    const anc_result *run = RESULT(anc_simulate, plant, controller, noise, FRAMES, 1, NULL);
    for (size_t n = 0; n < FRAMES; n++)
        cr_assert(seen.output[n] == fmaxf(-0.5F, fminf(0.5F, 2 * noise[n])));
    cr_assert(identical(seen.error, anc_result_floats(run, "error"), FRAMES));
    CLOSE(seen.disturbance, add_path(doubles(FRAMES), plant, ANC_PATH_PRIMARY, 0, noise, FRAMES),
          FRAMES, -110);
    cr_assert(!seen.out_of_turn && seen.paused == 0);
}

Test(custom, no_call_crosses_the_end_of_a_block)
{
    spy seen = {.gain = 1};
    anc_ctx *controller = watched(&seen);
    const float *x = white(FRAMES, 1);
    cr_assert(anc_ctx_block(controller) == BLOCK);
    cr_assert(identical(process_in_pieces(controller, x, white(FRAMES, 2), FRAMES, 1), x, FRAMES));
    cr_assert(!seen.out_of_turn && identical(seen.error, white(FRAMES, 2), FRAMES));
}

Test(custom, is_spared_bad_samples_and_told_to_pause_while_they_echo)
{
    spy seen = {.gain = 1};
    float *error = white(FRAMES, 2);
    error[100] = NAN;
    REFUSED(anc_ctx_process(watched(&seen), white(FRAMES, 1), error, error, FRAMES),
            ANC_ERR_NONFINITE, "paused");
    cr_assert(seen.error[100] == 0 && seen.error[101] == white(FRAMES, 2)[101]);
    cr_assert(seen.paused >= 50 + 3 && seen.paused < FRAMES - 100, "%zu", seen.paused);
}

Test(custom, a_failure_ends_the_call_with_its_message_and_silence)
{
    spy seen = {0};
    anc_ctx *controller = watched(&seen);
    float *x = white(20, 1), *output = white(20, 2);
    REFUSED(anc_ctx_process(controller, x, x, output, 20), ANC_ERR_CALLBACK, "the gain is missing");
    cr_assert(energy(output, 20, 1) == 0);
    seen.gain = 1;
    cr_assert(identical(process(controller, x, x, 20), x, 20));
}

Test(custom, output_that_is_not_finite_is_played_as_silence)
{
    spy seen = {.gain = INFINITY};
    float *x = white(20, 1), *output = white(20, 2);
    REFUSED(anc_ctx_process(watched(&seen), x, x, output, 20), ANC_ERR_DIVERGED, "diverged");
    cr_assert(energy(output, 20, 1) == 0 && seen.adapted == 20 && energy(seen.output, 20, 1) == 0);
}

Test(custom, callbacks_belong_to_one_custom_controller)
{
    spy seen = {.gain = 1};
    anc_ctx *copy = MAKE(void, anc_copy, watched(&seen));
    REFUSED(anc_ctx_render(copy, floats(1), floats(1), 1), ANC_ERR_ARGUMENT,
            "anc_ctx_set_callbacks");
    REFUSED(anc_ctx_set_callbacks(new_controller("fixed", anc_ctx_plant(copy), NULL), render, NULL,
                                  NULL),
            ANC_ERR_ARGUMENT, "takes no callbacks");
}
