/* What a filter is designed or a model trained on: a list of plants, and recordings of noise. */
#ifndef ANC_CONTROL_LESSONS_H
#define ANC_CONTROL_LESSONS_H

#include "acoustics/plant.h"
#include "core/job.h"

typedef struct {
    anc_plant *const *plants;
    size_t plant_count;
    const float *const *recordings;
    const size_t *frames;
    size_t recording_count, channels;
} anc_lessons;

/* Refuses plants that differ or lack what the `job` needs, and noise with other channels. */
anc_status anc_lessons_check(const anc_lessons *lessons, const char *job);

/* Gives each recording's sum of squares, and refuses one that is no audio. */
anc_status anc_lessons_measure(const anc_lessons *lessons, anc_job *job, double *energies);

/* Passes `status` on. If it is a failure, its message says which of several recordings it is of. */
anc_status anc_lessons_blame(const anc_lessons *lessons, size_t recording, anc_status status);

#endif
