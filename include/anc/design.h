/* The best fixed filter, by least squares. */
#ifndef ANC_DESIGN_H
#define ANC_DESIGN_H

#include <anc/control.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives the "fixed" controller whose causal filter leaves the least error power, summed over the
 * microphones of all the plants, for the mean spectrum of the recordings.
 *
 * Recording r has `frames[r]` frames of `channels` (I) channels at the plants' rate; see
 * anc_plant_conform(). Each counts equally, whatever its level and length, and a silent one is
 * refused. The design is linear: it takes account of the plants' delay, but not of their feedback,
 * saturation or limit. The controller's own plant is the first.
 * Options: taps, lookahead, effort, noise_floor, resolution, threads. */
anc_status anc_design(anc_ctx **controller, anc_plant *const *plants, size_t plant_count,
                      const float *const *recordings, const size_t *frames, size_t recording_count,
                      size_t channels, const anc_options *options);

#ifdef __cplusplus
}
#endif
#endif
