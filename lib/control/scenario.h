/* The world of a simulation: a noise, and the plants that follow one another as it plays. */
#ifndef ANC_CONTROL_SCENARIO_H
#define ANC_CONTROL_SCENARIO_H

#include "acoustics/plant.h"
#include "core/job.h"

/* One plant's time. It hears all that was played before, as if it had always been there. */
typedef struct {
    const anc_plant *plant;
    size_t from, to; /* in frames */
} anc_scene;

typedef struct {
    const float *noise;
    size_t frames;
    anc_scene *scenes;
    size_t scene_count;
} anc_scenario;

/* Lays out the scenes for the options change_times and change_plants, or NULL. Free them after. */
anc_status anc_scenario_plan(anc_scenario *scenario, const anc_plant *first, const anc_entry *times,
                             const anc_entry *plants);

/* Writes what the microphones hear without control. */
anc_status anc_scenario_disturbance(const anc_scenario *scenario, anc_job *job, float *disturbance);

#endif
