/* Measures each span of a controller's stream: the levels that the guard judges, and how much of
 * the output is lost to the limit. */
#ifndef ANC_CONTROL_MONITOR_H
#define ANC_CONTROL_MONITOR_H

#include "control/algorithm.h"
#include "control/guard.h"

typedef struct {
    anc_guard_state guard;
    anc_levels sums;         /* since the last judgement */
    size_t frames, measured; /* likewise, and in all */
    double wanted, lost;     /* smoothed powers of the output, before the limit and past it */
} anc_monitor_state;

typedef struct {
    anc_guard_setting setting;
    double gain;   /* of the paths from a loudspeaker, in power */
    float ceiling; /* past which more output gives no more sound */
    anc_monitor_state *state;
    double *means; /* of each channel of the error, the sound and the reference */
} anc_monitor;

/* One span of each. The reference is NULL if it is no sound. */
typedef struct {
    const float *reference, *wanted, *played, *sound, *error;
} anc_heard_span;

void anc_monitor_layout(anc_monitor *monitor, const anc_instance *instance, anc_state *state,
                        const anc_state_spec *spec);

/* Also after the paths have changed. */
void anc_monitor_start(anc_monitor *monitor, const anc_instance *instance);

/* True if the guard has just backed off. */
bool anc_monitor_span(const anc_monitor *monitor, const anc_instance *instance,
                      const anc_heard_span *span);

/* For a span that cannot be judged: the guard lets go, and will start afresh. */
void anc_monitor_skip(const anc_monitor *monitor);

/* The share of a filter to take off at each frame, while its output is overloaded; else 0. */
double anc_monitor_shrinkage(const anc_monitor *monitor, const anc_instance *instance);

#endif
