/* Inside a plant. */
#ifndef ANC_ACOUSTICS_PLANT_H
#define ANC_ACOUSTICS_PLANT_H

#include "core/object.h"
#include "core/table.h"
#include "dsp/convolver.h"

#include <anc/plant.h>

/* What lies between a controller's output and the air. */
typedef struct {
    size_t delay;
    double saturation, limit;
} anc_drive;

enum { ANC_PATH_COUNT = 3 };

struct anc_plant {
    anc_object object;
    size_t references, speakers, mics;
    int rate;
    anc_drive drive;
    /* By anc_path, with the delay where it applies. `values` is NULL for a set that is absent. */
    anc_filters paths[ANC_PATH_COUNT];
};

extern const anc_class anc_plant_class;
extern const anc_signature anc_plant_signature;
extern const anc_option_spec anc_drive_options[];

/* Building one in place: fill in the channel counts, rate and drive of `sizes`, and each set's
 * taps (0 for none). Allocating checks those and gives a plant of zeroed paths. Once they are
 * filled in, it is ready. */
anc_status anc_plant_allocate(anc_plant **plant, const anc_plant *sizes);
anc_status anc_plant_check_values(const anc_plant *plant);

/* A new plant of those sizes, with the values of `sizes` for each set of paths that has taps. */
anc_status anc_plant_copy(anc_plant **plant, const anc_plant *sizes);

/* The frame at which a path's first sound arrives, which need not be its peak. */
size_t anc_arrival(const anc_filters *paths, size_t path);

/* Refuses `other`, named as `what`, unless its rate and channel counts are those of `plant`. */
anc_status anc_plant_match(const anc_plant *plant, const anc_plant *other, const char *what);

/* Refuses a plant without primary paths, which a `job` needs. */
anc_status anc_plant_need_primary(const anc_plant *plant, const char *job);

/* A filter's length where the user gives none: `seconds`, or more where the noise takes so much
 * longer than the loudspeakers' sound that the filter must wait for it. */
size_t anc_plant_default_taps(const anc_plant *plant, double seconds);

/* Of the secondary paths: their summed energy, and its mean delay in frames. */
typedef struct {
    double energy, delay;
} anc_path_measures;

/* Refuses silent ones. */
anc_status anc_measure_secondary(const anc_plant *plant, anc_path_measures *measures);

#endif
