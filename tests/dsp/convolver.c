/* The convolver, through the controller that is nothing else. */
#include "support/loop.h"

/* Bursts among silence keep the direct sum cheap for long filters. */
static float *bursts(size_t count, size_t one_in)
{
    float *samples = white(count, 1);
    for (size_t n = 0; n < count; n++)
        samples[n] = n % one_in == 0 ? samples[n] : 0;
    return samples;
}

static void check(size_t inputs, size_t outputs, size_t taps)
{
    const size_t frames = 2 * taps + 700;
    const anc_plant *plant = random_plant(inputs, outputs, 1, 1, NULL);
    const float *filter = responses(inputs * outputs, taps, 2),
                *x = bursts(frames * inputs, taps / 400 * 2 + 1);
    const float *whole = process(fixed_controller(plant, filter, taps, NULL), x, NULL, frames);
    CLOSE(
        whole,
        add_filtered(doubles(frames * outputs), filter, SHAPE(inputs, outputs, taps), 0, x, frames),
        frames * outputs, -120);
    cr_assert(identical(whole,
                        process_in_pieces(fixed_controller(plant, filter, taps, NULL), x, NULL,
                                          frames, 3),
                        frames * outputs),
              "%zu taps", taps);
}

Test(convolver, equals_direct_convolution_around_every_power_of_two)
{
    for (size_t taps = 2; taps <= 16384; taps *= 2)
        for (size_t near = taps - 1; near <= taps + 2; near++)
            check(1, 1, near);
}

Test(convolver, equals_direct_convolution_for_matrices_and_long_filters)
{
    check(2, 3, 769);
    check(3, 2, 771);
    check(5, 7, 50);
    check(2, 2, 6146);
    check(1, 1, 60001);
}

Test(convolver, a_new_filter_acts_as_if_it_had_always_been_there)
{
    const size_t lengths[] = {1, 40, 1000, 9000}, changes[] = {1, 2048, 4391};
    const anc_plant *plant = random_plant(2, 2, 1, 1, NULL);
    const size_t frames = 7000;
    const float *x = white(2 * frames, 1);
    for (size_t l = 0; l < COUNT(lengths); l++) {
        const size_t taps = lengths[l];
        const float *next = responses(4, taps, 3);
        const float *expected = process(fixed_controller(plant, next, taps, NULL), x, NULL, frames);
        for (const size_t *at = changes; at < changes + COUNT(changes); at++) {
            anc_ctx *controller = fixed_controller(plant, responses(4, taps, 2), taps, NULL);
            process(controller, x, NULL, *at);
            OK(anc_ctx_set_coefficients(controller, next, 4 * taps));
            const float *rest = process(controller, x + 2 * *at, NULL, frames - *at);
            for (size_t n = 0; n < 2 * (frames - *at); n++)
                NEAR(rest[n], expected[2 * *at + n], 1e-5);
        }
    }
}
