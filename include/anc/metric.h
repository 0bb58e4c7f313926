/* A scorer: it holds one clean signal and scores others against it. For noise control, the clean
 * signal is the disturbance and the degraded one is the error.
 *
 *     anc_metric_create(&scorer, disturbance, frames, mics, rate, "nmse band_reduction", NULL);
 *     anc_metric_score(&scores, scorer, error, frames, mics);
 *
 * doc/metrics.md defines each metric. */
#ifndef ANC_METRIC_H
#define ANC_METRIC_H

#include <anc/options.h>
#include <anc/result.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct metric_ctx metric_ctx;

/* `names` lists the metrics, separated by spaces or commas. A silent channel is refused.
 * Options: window. */
anc_status anc_metric_create(metric_ctx **scorer, const float *clean, size_t frames,
                             size_t channels, int rate, const char *names,
                             const anc_options *options);
void anc_metric_destroy(metric_ctx *scorer);

/* Gives doubles under each metric's name: (channels), or (points, channels) for a curve, whose
 * axis comes as `times` or `bands`. Lengths may differ by 5 %; the common part is scored. */
anc_status anc_metric_score(anc_result **result, metric_ctx *scorer, const float *degraded,
                            size_t frames, size_t channels);

#ifdef __cplusplus
}
#endif
#endif
