#include "support/signals.h"

static const float *noise(const char *kind, double seconds, const anc_options *options)
{
    return anc_result_floats(RESULT(anc_noise, kind, seconds, options), "samples");
}

/* The mean periodogram near a frequency, over many short Hann windows, in dB. */
static double density(const float *samples, size_t frames, double hertz)
{
    enum { WINDOW = 512 };
    double power = 0;
    for (size_t start = 0; start + WINDOW <= frames; start += WINDOW) {
        double re = 0, im = 0;
        for (size_t n = 0; n < WINDOW; n++) {
            const double value = samples[start + n] * (1 - cos(2 * PI * (double)n / WINDOW));
            re += value * cos(2 * PI * hertz * (double)n / RATE);
            im += value * sin(2 * PI * hertz * (double)n / RATE);
        }
        power += re * re + im * im;
    }
    return 10 * log10(power);
}

Test(noise, every_kind_has_the_level_asked_for_and_follows_its_seed)
{
    const char *const kinds[] = {"white", "pink", "machine"};
    for (size_t k = 0; k < COUNT(kinds); k++) {
        const float *samples = noise(kinds[k], 0.5, with("rate=8000 level=0.3 seed=1"));
        NEAR(sqrt(energy(samples, 4000, 1) / 4000), 0.3, 1e-5);
        cr_assert(
            identical(samples, noise(kinds[k], 0.5, with("rate=8000 level=0.3 seed=1")), 4000));
        cr_assert(
            !identical(samples, noise(kinds[k], 0.5, with("rate=8000 level=0.3 seed=2")), 4000));
    }
}

Test(noise, white_is_flat)
{
    const size_t frames = 15 * RATE;
    const float *flat = noise("white", 15, NULL);
    NEAR(density(flat, frames, 125) - density(flat, frames, 2000), 0, 1);
}

Test(noise, zero_seconds_are_fine_and_fewer_are_not)
{
    anc_result *result = RESULT(anc_noise, "machine", 0, NULL);
    cr_assert(anc_result_size(result, "samples", 0) == 0 &&
              anc_result_rank(result, "samples") == 2);
    REFUSED(anc_noise(&result, "white", -1, NULL), ANC_ERR_ARGUMENT, "-1 s");
    REFUSED(anc_noise(&result, "white", NAN, NULL), ANC_ERR_ARGUMENT, "0 or more");
    REFUSED(anc_noise(&result, "pnk", 1, NULL), ANC_ERR_NAME, "nearest is \"pink\"");
}
