/* The image method.
 *
 * Every image arrives as the same pulse, a Hann-windowed sinc 8 ms long, at a delay between two
 * samples. Each of the pulse's taps is a smooth function of that fraction, and a polynomial of
 * degree 7 matches it to -100 dB. So an image adds only its 8 terms to the sample at which it
 * arrives, and the 8 sequences are filtered once at the end (Farrow's structure). */
#ifndef ANC_ACOUSTICS_IMAGES_H
#define ANC_ACOUSTICS_IMAGES_H

#include "acoustics/room.h"
#include "core/job.h"

/* Fills in the room's pulse: [term][pulse_taps], last tap first. */
anc_status anc_images_prepare(anc_room *room);

/* About how many images a response of this length holds. */
double anc_images_count(const anc_room *room, size_t taps);

/* Writes one response into zeroed memory. */
anc_status anc_images_respond(const anc_room *room, const double *source, const double *mic,
                              float *response, size_t taps, const anc_task *task);

#endif
