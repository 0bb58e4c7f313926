#include "support/loop.h"

#include <float.h>

enum { FRAMES = 600, TAPS = 40, PATH_TAPS = 25 };

static anc_ctx *adaptive(void)
{
    return new_controller("fxlms", random_plant(1, 1, 1, PATH_TAPS, NULL), with("taps=%d", TAPS));
}

Test(shell, the_output_may_overwrite_either_input)
{
    const anc_plant *plant = random_plant(2, 2, 2, 20, NULL);
    const char *const algorithms[] = {"fxlms", "fixed"};
    for (size_t a = 0; a < COUNT(algorithms); a++) {
        const anc_options *options =
            and_floats(no_options(), "coefficients", white(200, 3), 3, SHAPE(2, 2, 50));
        const float *expected = process(new_controller(algorithms[a], plant, options),
                                        white(2 * FRAMES, 1), white(2 * FRAMES, 2), FRAMES);
        for (size_t which = 0; which < 2; which++) {
            float *inputs[] = {white(2 * FRAMES, 1), white(2 * FRAMES, 2)};
            OK(anc_ctx_process(new_controller(algorithms[a], plant, options), inputs[0], inputs[1],
                               inputs[which], FRAMES));
            cr_assert(identical(inputs[which], expected, 2 * FRAMES));
        }
    }
}

Test(shell, a_bad_sample_pauses_adaptation_until_it_has_left_the_filter_and_the_path)
{
    const size_t bad = 203, resumed = bad + TAPS + PATH_TAPS;
    for (size_t which = 0; which < 2; which++) {
        float *inputs[] = {white(FRAMES, 1), white(FRAMES, 2)}, *x = inputs[0], *e = inputs[1];
        inputs[which][bad] = which ? INFINITY : NAN;
        anc_ctx *controller = adaptive();
        process(controller, x, e, bad);
        const float *filter = coefficients_of(controller);
        float *paused = floats(resumed - bad);
        REFUSED(anc_ctx_process(controller, x + bad, e + bad, paused, resumed - bad),
                ANC_ERR_NONFINITE, "counted as zero", "paused");
        inputs[which][bad] = 0;
        CLOSE(paused,
              add_filtered(doubles(resumed), filter, SHAPE(1, 1, TAPS), 0, x, resumed) + bad,
              resumed - bad, -110);
        process(controller, x + resumed, e + resumed, 1);
        double change = 0;
        const float *later = coefficients_of(controller);
        for (size_t n = 0; n < TAPS; n++)
            change += pow(later[n] - filter[n], 2);
        cr_assert(change > 1e-9 * energy(filter, TAPS, 1) && isfinite(change));
    }
}

Test(shell, bad_samples_give_the_same_output_however_the_stream_is_cut)
{
    float *x = white(FRAMES, 1), *e = white(FRAMES, 2), whole[FRAMES], cut[FRAMES];
    x[70] = e[100] = x[319] = e[448] = NAN;
    REFUSED(anc_ctx_process(adaptive(), x, e, whole, FRAMES), ANC_ERR_NONFINITE, "NaN");
    anc_ctx *controller = adaptive();
    for (size_t n = 0; n < FRAMES; n++) {
        cr_assert(anc_ctx_render(controller, x + n, cut + n, 1) ==
                  (isnan(x[n]) ? ANC_ERR_NONFINITE : ANC_OK));
        cr_assert(anc_ctx_adapt(controller, e + n, 1) ==
                  (isnan(e[n]) ? ANC_ERR_NONFINITE : ANC_OK));
    }
    cr_assert(identical(whole, cut, FRAMES));
}

Test(shell, halves_out_of_turn_are_refused_with_silence_and_change_nothing)
{
    anc_ctx *controller = adaptive();
    const float *x = white(FRAMES, 1), *e = white(FRAMES, 2);
    float output[2] = {1, 1};
    cr_assert(anc_ctx_block(controller) == 1);
    REFUSED(anc_ctx_adapt(controller, e, 1), ANC_ERR_ARGUMENT, "render first");
    REFUSED(anc_ctx_render(controller, x, output, 2), ANC_ERR_ARGUMENT, "block is 1");
    cr_assert(output[0] == 0 && output[1] == 0);
    REFUSED(anc_ctx_process(controller, x, NULL, output, 1), ANC_ERR_ARGUMENT, "needs the error");
    OK(anc_ctx_render(controller, x, output, 1));
    REFUSED(anc_ctx_render(controller, x, output, 1), ANC_ERR_ARGUMENT, "call adapt");
    REFUSED(anc_ctx_process(controller, x, e, output, 1), ANC_ERR_ARGUMENT, "await their error");
    OK(anc_ctx_adapt(controller, e, 1));
    OK(anc_ctx_process(controller, NULL, NULL, NULL, 0));
    cr_assert(identical(process(controller, x + 1, e + 1, FRAMES - 1),
                        process(adaptive(), x, e, FRAMES) + 1, FRAMES - 1));
}

static bool denormals_work(void)
{
    volatile float tiny = FLT_MIN;
    tiny /= 4;
    return tiny * 4 == FLT_MIN;
}

Test(shell, the_callers_float_mode_is_restored)
{
    anc_ctx *controller = adaptive();
    const float *x = white(FRAMES, 1);
    cr_assert(denormals_work());
    process(controller, x, x, FRAMES);
    process_in_halves(controller, x, x, 3);
    OK(anc_ctx_reset(controller, true));
    REFUSED(anc_ctx_render(controller, x, floats(2), 2), ANC_ERR_ARGUMENT, "block");
    close_loop(controller, anc_ctx_plant(controller), x, floats(3), 3);
    RESULT(anc_simulate, anc_ctx_plant(controller), controller, x, FRAMES, 1, NULL);
    cr_assert(denormals_work());
}
