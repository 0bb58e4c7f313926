#include "support/signals.h"

TestSuite(resampler, .disabled = !HAVE_SOXR);

Test(resampler, a_sine_stays_the_same_sine_in_the_same_place)
{
    const int rates[][2] = {{44100, 16000}, {8000, 48000}, {16000, 16001}, {768000, 1000}};
    for (size_t r = 0; r < COUNT(rates); r++) {
        const size_t from = (size_t)rates[r][0], to = (size_t)rates[r][1];
        const anc_result *result = RESULT(anc_resample, sine(from, 300, rates[r][0], 1), from, 1,
                                          rates[r][0], rates[r][1]);
        cr_assert(anc_result_size(result, "samples", 0) == to &&
                  anc_result_number(result, "rate") == rates[r][1]);
        const float *expected = sine(to, 300, rates[r][1], 1),
                    *samples = anc_result_floats(result, "samples");
        for (size_t n = to / 4; n < 3 * to / 4; n++)
            NEAR(samples[n], expected[n], 2e-3);
    }
}

Test(resampler, what_the_new_rate_cannot_hold_is_removed)
{
    const anc_result *result =
        RESULT(anc_resample, sine(48000, 8500, 48000, 1), 48000, 1, 48000, 16000);
    cr_assert(energy(anc_result_floats(result, "samples") + 4000, 8000, 1) / 8000 < 1e-10);
}

Test(resampler, channels_stay_apart_and_the_end_is_flushed)
{
    float *stereo = floats(2 * 100);
    stereo[2 * 98 + 1] = 1;
    const float *samples =
        anc_result_floats(RESULT(anc_resample, stereo, 100, 2, 8000, 16000), "samples");
    cr_assert(energy(samples, 200, 2) == 0 && samples[2 * 196 + 1] > 0.9);
}

Test(resampler, zero_frames_are_fine)
{
    cr_assert(anc_result_size(RESULT(anc_resample, NULL, 0, 2, 8000, 16000), "samples", 0) == 0);
}

Test(resampler, conforming_gives_the_plants_rate)
{
    const anc_result *result =
        RESULT(anc_plant_conform, random_plant(2, 1, 1, 1, NULL), white(882, 1), 441, 2, 44100);
    cr_assert(anc_result_size(result, "samples", 0) == 160 &&
              anc_result_number(result, "rate") == RATE);
}
