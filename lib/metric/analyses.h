/* Runs the analyses that a set of measures needs, and keeps what they know of the clean signal. */
#ifndef ANC_METRIC_ANALYSES_H
#define ANC_METRIC_ANALYSES_H

#include "metric/views.h"

enum { ANC_MOST_ANALYSES = 8 };

/* Starts zeroed, and then gets what is `wanted` and a clean signal. */
typedef struct {
    anc_measures wanted;
    anc_views clean, degraded;
    struct {
        void *self; /* NULL until it is prepared */
        anc_part part;
    } prepared[ANC_MOST_ANALYSES];
} anc_analyses;

/* These refuse the metric `name` if this build lacks its measures, or `what` is too short for
 * them. */
anc_status anc_analyses_available(anc_measures measures, const char *name);
anc_status anc_analyses_check_length(anc_measures measures, const char *name, const char *what,
                                     size_t frames, int rate);

/* Prepares those that take the whole clean signal. The others wait until their part is known. */
anc_status anc_analyses_prepare(anc_analyses *analyses);

/* Sets values[measure], for the degraded signal that is in place and the parts that match. */
anc_status anc_analyses_run(anc_analyses *analyses, anc_part clean, anc_part degraded,
                            double *values);
void anc_analyses_release(anc_analyses *analyses);

#endif
