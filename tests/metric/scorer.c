#include "support/signals.h"

static metric_ctx *new_scorer(const float *clean, size_t frames)
{
    return MAKE(metric_ctx, anc_metric_create, clean, frames, 1, RATE, "nmse band_reduction", NULL);
}

Test(scorer, a_silent_disturbance_is_an_error_and_not_a_number)
{
    metric_ctx *scorer;
    REFUSED(anc_metric_create(&scorer, (float[]){1, 0, 1, 0}, 2, 2, RATE, "nmse", NULL),
            ANC_ERR_SILENT, "channel 1", "silent");
    REFUSED(anc_metric_create(&scorer, NULL, 0, 1, RATE, "nmse", NULL), ANC_ERR_SILENT, "empty");
}

Test(scorer, unknown_names_and_signals_that_do_not_match_are_refused)
{
    float *x = white(2000, 1);
    metric_ctx *scorer = new_scorer(x, 1000);
    anc_result *result;
    REFUSED(anc_metric_create(&scorer, x, 9, 1, RATE, "snr,nsme", NULL), ANC_ERR_NAME,
            "nearest is \"nmse\"");
    REFUSED(anc_metric_create(&scorer, x, 9, 1, RATE, " , ", NULL), ANC_ERR_ARGUMENT, "no metrics");
    REFUSED(anc_metric_score(&result, scorer, x, 1000, 2), ANC_ERR_MISMATCH, "2 channels");
    REFUSED(anc_metric_score(&result, scorer, x, 949, 1), ANC_ERR_MISMATCH, "949 frames", "5 %");
    x[3] = NAN;
    REFUSED(anc_metric_score(&result, scorer, x, 1000, 1), ANC_ERR_NONFINITE, "frame 3");
}

Test(scorer, scores_the_common_part_whatever_it_scored_before)
{
    const float *clean = white(1000, 1);
    metric_ctx *scorer = new_scorer(clean, 1000);
    const size_t lengths[] = {1000, 950, 1050, 1000, 990};
    for (unsigned n = 0; n < COUNT(lengths); n++) {
        const size_t common = lengths[n] < 1000 ? lengths[n] : 1000;
        const float *degraded = white(lengths[n], n + 2);
        const anc_result *scores = RESULT(anc_metric_score, scorer, degraded, lengths[n], 1);
        const anc_result *fresh =
            RESULT(anc_metric_score, new_scorer(clean, common), degraded, common, 1);
        NEAR(*anc_result_doubles(scores, "nmse"),
             10 * log10(energy(degraded, common, 1) / energy(clean, common, 1)), 1e-5);
        cr_assert(*anc_result_doubles(scores, "band_reduction") ==
                  *anc_result_doubles(fresh, "band_reduction"));
    }
}

Test(scorer, a_copy_holds_the_clean_signal)
{
    metric_ctx *copy = MAKE(void, anc_copy, new_scorer(white(1000, 1), 1000));
    const anc_result *scores =
        RESULT(anc_metric_score, copy, scaled(white(1000, 1), 1000, 10), 1000, 1);
    NEAR(*anc_result_doubles(scores, "nmse"), 20, 1e-4);
}
