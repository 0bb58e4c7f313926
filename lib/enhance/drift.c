#include "enhance/drift.h"

#include <math.h>

#define FRAMES_PER_WEIGHT 4 /* in a stretch */
#define CORRELATED 0.4

bool anc_has_drifted(anc_drift *drift, double *memory, const double *weights, size_t size,
                     double error, double foretold, double variance)
{
    drift->both += error * foretold / variance;
    drift->error += error * error / variance;
    drift->foretold += foretold * foretold / variance;
    if (++drift->frames < FRAMES_PER_WEIGHT * size)
        return false;
    double *crept = memory, *before = memory + size;
    for (size_t n = 0; n < size; n++) {
        crept[n] = weights[n] - before[n];
        before[n] = weights[n];
    }
    const bool has_drifted = drift->both > CORRELATED * sqrt(drift->error * drift->foretold);
    *drift = (anc_drift){0};
    return has_drifted;
}
