/* Streaming calls never allocate, and neither does the FFT library under them. */
#include "support/allocations.h"
#include "support/signals.h"

#include "dsp/fft.h"

#include <stdlib.h>

static void start_counting(void)
{
    if (!start_counting_allocations())
        cr_skip_test("allocations are counted only with glibc or AddressSanitizer");
}

Test(real_time, the_counter_sees_each_allocator_and_other_libraries)
{
    void *volatile memory[5];
    void *aligned;
    start_counting();
    memory[0] = malloc(8);
    memory[1] = calloc(1, 8);
    memory[0] = realloc(memory[0], 100000);
    memory[2] = aligned_alloc(64, 64);
    memory[3] = posix_memalign(&aligned, 64, 64) == 0 ? aligned : NULL;
    memory[4] = realpath(".", NULL);
    cr_assert(allocations_counted() >= 6);
    for (size_t n = 0; n < COUNT(memory); n++)
        free(memory[n]);

    anc_fft fft = {0};
    OK(anc_fft_create(&fft, 64));
    anc_fft again = fft;
    start_counting();
    anc_fft_plan(&again);
    cr_assert(allocations_counted() >= 2, "planning went unseen");
    anc_fft_unplan(again.forward);
    anc_fft_unplan(again.inverse);
    anc_fft_release(&fft);
}

static void check_controller(const char *algorithm, size_t channels, size_t taps, size_t path_taps)
{
    const size_t frames = 4500, count = channels * channels * taps;
    anc_ctx *controller = new_controller(
        algorithm, random_plant(channels, channels, channels, path_taps, with("delay=3")),
        with("taps=%zu", taps));
    float *x = white(frames * channels, 1), *e = white(frames * channels, 2);
    float *y = floats(frames * channels), *filter = floats(count);
    double limit;
    start_counting();
    OK(anc_ctx_process(controller, x, e, y, frames));
    OK(anc_ctx_render(controller, x, y, 1));
    OK(anc_ctx_adapt(controller, e, 1));
    OK(anc_ctx_get_coefficients(controller, filter, count));
    OK(anc_ctx_set_coefficients(controller, filter, count));
    OK(anc_ctx_set_option(controller, "limit", 0.5));
    OK(anc_ctx_get_option(controller, "limit", &limit));
    REFUSED(anc_ctx_set_option(controller, "limit", -0.123), ANC_ERR_ARGUMENT, "-0.123");
    REFUSED(anc_ctx_set_option(controller, "limt", 1), ANC_ERR_NAME, "limit");
    OK(anc_ctx_reset(controller, true));
    x[5] = NAN;
    REFUSED(anc_check_audio("x", x, frames, channels), ANC_ERR_NONFINITE, "NaN");
    REFUSED(anc_ctx_process(controller, x, e, y, 100), ANC_ERR_NONFINITE, "NaN");
    OK(anc_ctx_reset(controller, false));
    const size_t allocations = allocations_counted();
    cr_assert(allocations == 0, "%s with %zu taps allocated %zu times", algorithm, taps,
              allocations);
}

Test(real_time, controllers_do_not_allocate)
{
    const size_t cases[][3] = {{1, 1, 1},       {1, 512, 512},   {3, 37, 101},  {2, 1001, 777},
                               {1, 4099, 7001}, {1, 300, 70001}, {1, 66001, 50}};
    for (size_t c = 0; c < COUNT(cases); c++) {
        check_controller("fxlms", cases[c][0], cases[c][1], cases[c][2]);
        check_controller("fixed", cases[c][0], cases[c][1], cases[c][2]);
    }
    const char *const others[] = {"auto", "modified_fxlms", "pml_fxlms", "thf_fxlms",
                                  "frequency_fxlms"};
    for (size_t n = 0; n < COUNT(others); n++)
        for (size_t c = 0; c < 4; c++)
            check_controller(others[n], cases[c][0], cases[c][1], cases[c][2]);
}

/* The loudspeaker is reversed, and the tone's frequency is the reference of "tonal" alone. */
Test(real_time, backing_off_and_trying_again_do_not_allocate)
{
    const anc_plant *plant = delay_plant(40, 1, 5, -0.5F, NULL);
    const float *noise = sine(RATE, 400, RATE, 0.1);
    for (size_t n = 0; strcmp(anc_catalog_name("controller", n), "fixed") != 0; n++) {
        const char *name = anc_catalog_name("controller", n);
        anc_ctx *controller =
            new_controller(name, delay_plant(40, 1, 5, 0.5F, NULL),
                           with(strcmp(name, "tonal") ? "taps=64" : "frequency=400"));
        anc_stream *stream = MAKE(anc_stream, anc_stream_create, plant);
        unsigned seen = 0;
        start_counting();
        for (size_t t = 0; t < (size_t)5 * RATE / 2; t++) {
            float output, error;
            OK(anc_ctx_render(controller, noise + t % RATE, &output, 1));
            OK(anc_stream_process(stream, noise + t % RATE, &output, &error, 1));
            OK(anc_ctx_adapt(controller, &error, 1));
            seen |= 1U << anc_ctx_status(controller);
        }
        cr_assert(allocations_counted() == 0, "%s", name);
        cr_assert(seen == (1 << ANC_CTX_RUNNING | 1 << ANC_CTX_CHECKING | 1 << ANC_CTX_BACKED_OFF |
                           1 << ANC_CTX_RETRYING),
                  "%s: %u", name, seen);
        cr_assert(strstr(anc_ctx_reason(controller), "polarity"), "%s", name);
    }
}

static anc_status echo(void *user, const float *reference, float *output, size_t frames)
{
    (void)user;
    memcpy(output, reference, frames * sizeof *output);
    return ANC_OK;
}

Test(real_time, a_loop_of_a_stream_and_a_custom_controller_does_not_allocate)
{
    const size_t lengths[] = {1, 333, 5001, 70001};
    for (const size_t *taps = lengths; taps < lengths + COUNT(lengths); taps++) {
        const anc_plant *plant =
            random_plant(1, 1, 2, *taps,
                         and_floats(with("delay=50 saturation=0.1"), "feedback",
                                    responses(1, *taps, 1), 3, SHAPE(1, 1, *taps)));
        anc_stream *stream = MAKE(anc_stream, anc_stream_create, plant);
        anc_ctx *controller = new_controller("custom", plant, with("block=50"));
        OK(anc_ctx_set_callbacks(controller, echo, NULL, NULL));
        float *noise = white(50, 1), reference[50], output[50], error[100];
        start_counting();
        for (int block = 0; block < 100; block++) {
            OK(anc_stream_reference(stream, noise, reference, 50));
            OK(anc_ctx_render(controller, reference, output, 50));
            OK(anc_stream_process(stream, noise, output, error, 50));
            OK(anc_ctx_adapt(controller, error, 50));
        }
        OK(anc_stream_reset(stream));
        cr_assert(allocations_counted() == 0, "%zu taps", *taps);
    }
}
