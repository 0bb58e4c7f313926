/* How the default canceller notices that a path has moved. It starts zeroed. */
#ifndef ANC_ENHANCE_DRIFT_H
#define ANC_ENHANCE_DRIFT_H

#include <stdbool.h>
#include <stddef.h>

/* A filter that is sure of itself takes a change of path for speech, and only creeps after it. But
 * then the way that it crept in one stretch foretells the error in the next, which speech does
 * not. */
typedef struct {
    size_t frames;
    double both, error, foretold; /* sums of products, each over the error's variance */
} anc_drift;

/* Notes a frame. `memory` holds twice `size` values, and `foretold` is the product of its first
 * half with the references. True at the end of a stretch in which the path has moved. */
bool anc_has_drifted(anc_drift *drift, double *memory, const double *weights, size_t size,
                     double error, double foretold, double variance);

#endif
