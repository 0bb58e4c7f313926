#include "support/loop.h"

enum { FRAMES = 1200, TAPS = 45, FILTER = 4 * TAPS };

static anc_ctx *adaptive(void)
{
    return new_controller("fxlms", random_plant(2, 2, 2, 30, NULL),
                          with("taps=%d leak=1e-4", TAPS));
}

static float *feed(anc_ctx *controller, size_t from, size_t to)
{
    return process(controller, white(2 * to, 1) + 2 * from, white(2 * to, 2) + 2 * from, to - from);
}

Test(controller, reading_the_coefficients_leaves_the_stream_as_it_was)
{
    const float *expected = feed(adaptive(), 0, FRAMES);
    anc_ctx *controller = adaptive();
    for (size_t at = 0; at < FRAMES; at += 25) {
        cr_assert(identical(feed(controller, at, at + 25), expected + 2 * at, 50), "frame %zu", at);
        coefficients_of(controller);
    }
}

static void check_next_frame(anc_ctx *controller, size_t at, const float *filter)
{
    const double *expected = add_filtered(doubles(2 * at + 2), filter, SHAPE(2, 2, TAPS), 0,
                                          white(2 * at + 2, 1), at + 1);
    CLOSE(feed(controller, at, at + 1), expected + 2 * at, 2, -90);
}

Test(controller, the_coefficients_read_are_those_of_the_next_frame)
{
    anc_ctx *controller = adaptive();
    feed(controller, 0, 200);
    for (size_t at = 200; at < 270; at++)
        check_next_frame(controller, at, coefficients_of(controller));
}

Test(controller, coefficients_that_are_set_hold_from_the_next_frame_and_adapt_from_there)
{
    const float *filter = responses(4, TAPS, 5);
    for (size_t at = 250; at < 290; at += 3) {
        anc_ctx *controller = adaptive();
        feed(controller, 0, at);
        OK(anc_ctx_set_coefficients(controller, filter, FILTER));
        cr_assert(identical(coefficients_of(controller), filter, FILTER));
        check_next_frame(controller, at, filter);
        feed(controller, at + 1, at + 9);
        cr_assert(!identical(coefficients_of(controller), filter, FILTER));
        check_next_frame(controller, at + 9, coefficients_of(controller));
    }
}

Test(controller, coefficients_can_be_set_between_render_and_adapt)
{
    const float *filter = responses(4, TAPS, 5), silence[2] = {0};
    for (size_t at = 250; at < 290; at++) {
        anc_ctx *controller = adaptive();
        feed(controller, 0, at);
        OK(anc_ctx_set_option(controller, "leak", 0));
        OK(anc_ctx_render(controller, white(2 * at + 2, 1) + 2 * at, floats(2), 1));
        OK(anc_ctx_set_coefficients(controller, filter, FILTER));
        OK(anc_ctx_adapt(controller, silence, 1));
        check_next_frame(controller, at + 1, filter);
    }
}

Test(controller, bad_coefficients_are_refused_and_change_nothing)
{
    anc_ctx *controller = adaptive(), *other;
    feed(controller, 0, 100);
    float *filter = white(FILTER, 1);
    REFUSED(anc_ctx_set_coefficients(controller, filter, 7), ANC_ERR_MISMATCH, "(2, 2, 45)");
    REFUSED(anc_ctx_create(&other, "fixed", anc_ctx_plant(controller),
                           and_floats(no_options(), "coefficients", filter, 3, SHAPE(1, 4, TAPS))),
            ANC_ERR_MISMATCH, "(2, 2, taps)");
    filter[FILTER - 1] = NAN;
    REFUSED(anc_ctx_set_coefficients(controller, filter, FILTER), ANC_ERR_NONFINITE, "NaN");
    cr_assert(identical(feed(controller, 100, 200), feed(adaptive(), 0, 200) + 200, 200));
}

Test(controller, live_options_act_from_the_next_frame)
{
    anc_ctx *controller = adaptive();
    feed(controller, 0, 301);
    OK(anc_ctx_set_option(controller, "step", 0));
    OK(anc_ctx_set_option(controller, "leak", 0.01));
    OK(anc_ctx_set_option(controller, "limit", 0x1p-10));
    const float *before = coefficients_of(controller), *output = feed(controller, 301, 401);
    double expected[FILTER];
    float peak = 0;
    for (size_t n = 0; n < FILTER; n++) {
        expected[n] = before[n] * pow(0.99, 100);
        peak = fmaxf(peak, fabsf(output[n]));
    }
    CLOSE(coefficients_of(controller), expected, FILTER, -100);
    cr_assert(peak == 0x1p-10);
}

Test(controller, a_refused_option_keeps_its_value)
{
    anc_ctx *controller = adaptive();
    const double step = option_of(controller, "step");
    REFUSED(anc_ctx_set_option(controller, "taps", 8), ANC_ERR_ARGUMENT, "not live");
    REFUSED(anc_ctx_set_option(controller, "step", 3), ANC_ERR_LIMIT, "limit of 2");
    REFUSED(anc_ctx_set_option(controller, "step", NAN), ANC_ERR_NONFINITE, "NaN");
    REFUSED(anc_ctx_set_option(controller, "stpe", 1), ANC_ERR_NAME, "nearest is \"step\"");
    cr_assert(step > 0 && option_of(controller, "step") == step &&
              option_of(controller, "taps") == TAPS);
}

Test(controller, reset_starts_afresh_with_or_without_what_was_learned)
{
    anc_ctx *controller = adaptive(), *fresh = adaptive();
    const float *first = feed(controller, 0, 777);
    OK(anc_ctx_set_coefficients(fresh, coefficients_of(controller), FILTER));
    OK(anc_ctx_reset(controller, true));
    cr_assert(identical(feed(controller, 0, 777), feed(fresh, 0, 777), 2 * 777));
    OK(anc_ctx_reset(controller, false));
    cr_assert(identical(feed(controller, 0, 777), first, 2 * 777));
}

Test(controller, reset_leaves_a_fixed_filter_in_place)
{
    anc_ctx *controller =
        fixed_controller(random_plant(2, 2, 2, 1, NULL), white(4000, 3), 1000, NULL);
    const float *first = feed(controller, 0, 777);
    OK(anc_ctx_reset(controller, false));
    cr_assert(identical(feed(controller, 0, 777), first, 2 * 777));
}

static void check_carries_on(void *(*duplicate)(const void *))
{
    anc_ctx *controllers[] = {
        adaptive(), fixed_controller(random_plant(2, 2, 2, 1, NULL), white(4000, 3), 1000, NULL)};
    for (size_t c = 0; c < COUNT(controllers); c++) {
        feed(controllers[c], 0, 333);
        OK(anc_ctx_render(controllers[c], white(2, 4), floats(2), 1));
        anc_ctx *twin = duplicate(controllers[c]);
        OK(anc_ctx_adapt(twin, white(2, 5), 1));
        OK(anc_ctx_adapt(controllers[c], white(2, 5), 1));
        cr_assert(identical(feed(twin, 0, FRAMES), feed(controllers[c], 0, FRAMES), 2 * FRAMES));
    }
}

static void *by_copying(const void *thing)
{
    return MAKE(void, anc_copy, thing);
}

static void *by_freezing(const void *thing)
{
    const anc_result *frozen = RESULT(anc_freeze, thing);
    return MAKE(void, anc_thaw, anc_result_bytes(frozen, "bytes"),
                anc_result_size(frozen, "bytes", 0));
}

Test(controller, a_copy_carries_on_bit_for_bit)
{
    check_carries_on(by_copying);
}

Test(controller, a_thawed_one_carries_on_bit_for_bit, .disabled = !HAVE_STORAGE)
{
    check_carries_on(by_freezing);
}
