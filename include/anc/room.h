/* Shoebox rooms, by the image method of Allen and Berkley as Habets's RIR generator defines it.
 *
 *     const double size[] = {3, 4, 2};
 *     const double source[] = {1.5, 1, 1}, speaker[] = {1.5, 2.5, 1}, mic[] = {1.5, 3, 1};
 *     anc_room_create(&room, size, NULL);
 *     anc_room_plant(&plant, room, source, 1, speaker, 1, mic, 1, NULL);
 *
 * A point is x, y and z in metres from one corner, and a list of points is those in a row. A point
 * outside the room, a microphone within 1 mm of a source, and too few taps to hold the direct
 * sound are refused. */
#ifndef ANC_ROOM_H
#define ANC_ROOM_H

#include <anc/plant.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anc_room anc_room;

/* Options: t60 or absorption, rate, speed_of_sound, high_pass. */
anc_status anc_room_create(anc_room **room, const double *size, const anc_options *options);
void anc_room_destroy(anc_room *room);

/* Gives the `responses` (mics, taps) from one source. Options: taps, threads. */
anc_status anc_room_rir(anc_result **result, const anc_room *room, const double *source,
                        const double *mics, size_t mic_count, const anc_options *options);

/* Makes the plant for these positions. Each source is a noise, with a reference microphone at it.
 * Options: taps, threads, feedback, delay, saturation, limit. */
anc_status anc_room_plant(anc_plant **plant, const anc_room *room, const double *sources,
                          size_t source_count, const double *speakers, size_t speaker_count,
                          const double *mics, size_t mic_count, const anc_options *options);

/* Gives `points` (count, 3) drawn uniformly from a sphere. Options: surface, seed. */
anc_status anc_sphere(anc_result **result, const double *centre, double radius, size_t count,
                      const anc_options *options);

#ifdef __cplusplus
}
#endif
#endif
