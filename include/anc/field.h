/* What a controller's output does away from its microphones, as for a quiet zone.
 *
 *     anc_simulate(&run, plant, controller, noise, frames, 1, NULL);
 *     const float *output = anc_result_floats(run, "output");
 *     anc_field_create(&field, room, source, 1, speakers, 2, noise, output, frames, NULL);
 *     anc_field_by_radius(&scores, field, centre, 0.05, NULL); */
#ifndef ANC_FIELD_H
#define ANC_FIELD_H

#include <anc/room.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anc_field anc_field;

/* The sound in a room whose sources play `noise` (frames, I), and whose loudspeakers play `output`
 * (frames, J). Options: those of anc_room_plant(), as for the controller's plant. They and the
 * positions are checked when the field is first scored. */
anc_status anc_field_create(anc_field **field, const anc_room *room, const double *sources,
                            size_t source_count, const double *speakers, size_t speaker_count,
                            const float *noise, const float *output, size_t frames,
                            const anc_options *options);
void anc_field_destroy(anc_field *field);

/* Gives the `nmse` (count) at each point, in dB. Options: threads. */
anc_status anc_field_at(anc_result **result, const anc_field *field, const double *points,
                        size_t count, const anc_options *options);

/* Scores a sphere as Zhang and Wang (2021) do: at its centre, and at random points on shells that
 * are evenly spaced out to `radius`. Gives the `radii`, the mean `nmse` in dB at each, and the
 * `mean` of those. Options: shells, count, seed, threads. */
anc_status anc_field_by_radius(anc_result **result, const anc_field *field, const double *centre,
                               double radius, const anc_options *options);

#ifdef __cplusplus
}
#endif
#endif
