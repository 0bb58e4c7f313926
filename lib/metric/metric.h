/* What a metric gives the scorer. A new one is an anc_metric and a row in metrics.c. */
#ifndef ANC_METRIC_METRIC_H
#define ANC_METRIC_METRIC_H

#include "core/object.h"
#include "core/table.h"

typedef struct {
    double window;
} anc_metric_settings;

/* Third-octave powers, [band][channel], with a further row at each end for what lies beyond. */
typedef struct {
    size_t frames; /* that they were measured over; 0 if not yet */
    size_t count;
    int first; /* the lowest band's number; 0 is at 1 kHz */
    double *powers;
} anc_bands;

/* One signal, with the analyses that metrics share. Each is made when first asked for, and the
 * clean signal's last from one score to the next. */
typedef struct {
    const float *samples;
    double *energies; /* [channel], over the frames being scored */
    anc_bands bands;
} anc_signal;

typedef struct {
    anc_signal *clean, *degraded;
    size_t frames, channels;
    int rate;
    const anc_metric_settings *settings;
} anc_pair;

typedef struct anc_metric {
    anc_signature signature;
    const char *unit;
    const char *better; /* "lower" or "higher" */
    anc_status (*score)(const anc_pair *pair, const char *name, anc_record *scores);
} anc_metric;

/* NULL past the last. */
const anc_metric *anc_metric_at(size_t index);
const char *anc_metric_name(size_t index);

/* Adds a score with one value for each channel, and gives it to fill in; NULL on failure. */
double *anc_scores_add(anc_record *scores, const char *name, const anc_pair *pair);

extern const anc_metric anc_nmse, anc_snr, anc_nmse_over_time, anc_band_reduction,
    anc_worst_amplification;
extern const anc_class anc_scorer_class;
extern const anc_signature anc_score_signature;

#endif
