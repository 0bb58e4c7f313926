#include "support/signals.h"

static const anc_result *score(const char *names, const float *clean, const float *degraded,
                               size_t frames, size_t channels, const anc_options *options)
{
    metric_ctx *scorer =
        MAKE(metric_ctx, anc_metric_create, clean, frames, channels, RATE, names, options);
    return RESULT(anc_metric_score, scorer, degraded, frames, channels);
}

Test(power, nmse_and_snr_of_a_scaled_copy_follow_from_the_gain_at_any_level)
{
    const float gains[] = {0.1F, -1, 1.5F}, levels[] = {1, 1e-25F, 1e11F};
    for (size_t l = 0; l < COUNT(levels); l++) {
        float *clean = scaled(white(3 * 2500, 1), 3 * 2500, levels[l]),
              *degraded = floats(3 * 2500);
        for (size_t n = 0; n < 3 * 2500; n++)
            degraded[n] = gains[n % 3] * clean[n];
        const anc_result *scores = score("nmse, snr", clean, degraded, 2500, 3, NULL);
        for (size_t c = 0; c < 3; c++) {
            NEAR(anc_result_doubles(scores, "nmse")[c], 20 * log10(fabs((double)gains[c])), 1e-4);
            NEAR(anc_result_doubles(scores, "snr")[c], -20 * log10(fabs(gains[c] - 1.0)), 1e-4);
        }
    }
}

Test(power, perfection_scores_a_finite_300_db)
{
    const float *clean = white(100, 1);
    cr_assert(*anc_result_doubles(score("nmse", clean, floats(100), 100, 1, NULL), "nmse") == -300);
    cr_assert(*anc_result_doubles(score("snr", clean, clean, 100, 1, NULL), "snr") == 300);
}

Test(power, nmse_over_time_skips_silence_and_gives_the_remainder_to_the_last_window)
{
    float *clean = white(2 * 700, 1), *degraded = floats(2 * 700);
    memset(clean + 2 * 160, 0, 2 * 160 * sizeof *clean);
    for (size_t n = 0; n < 2 * 700; n++)
        degraded[n] = clean[n] * (n < 2 * 480 ? 1.0F : 0.1F) * (n % 2 ? 0.01F : 1.0F);
    const anc_result *scores =
        score("nmse_over_time", clean, degraded, 700, 2, with("window=0.01"));
    const double centres[] = {80, 400, 590}, curve[] = {0, -40, 0, -40, -20, -60};
    cr_assert(anc_result_size(scores, "nmse_over_time", 0) == 3 &&
              anc_result_size(scores, "times", 0) == 3);
    for (size_t n = 0; n < 6; n++) {
        NEAR(anc_result_doubles(scores, "times")[n / 2], centres[n / 2] / RATE, 1e-12);
        NEAR(anc_result_doubles(scores, "nmse_over_time")[n], curve[n], 1e-4);
    }
}
