/* What lies between a sound card and the shell, at the card's rate.
 *
 * On the way in it takes the loudspeakers' feedback off the reference, or makes a reference of the
 * rebuilt disturbance. On the way out it adds the playback and the probe, whose sound it then takes
 * off the error. In between, the shell may run at a fraction of the rate. */
#ifndef ANC_CONTROL_FRONT_H
#define ANC_CONTROL_FRONT_H

#include "acoustics/speakers.h"
#include "control/modeller.h"

#include <anc/control.h>

typedef struct {
    size_t rendered, adapted; /* frames of the current block */
} anc_front_clock;

typedef struct {
    bool is_active; /* without it, nothing else here is set */
    bool neutralises, adds;
    size_t block, piece; /* the second is the most frames that it works on at once */
    anc_front_clock *clock;

    anc_speakers air;    /* for all that is played */
    anc_convolver added; /* for what the playback and the probe add to the drive */
    anc_multirate references, errors, outputs;
    anc_modeller modeller;

    float *added_sound;                        /* [block][K] */
    float *sound, *rebuilt;                    /* [K], with an internal model: of the last frame */
    float *reference, *error, *extra, *low[3]; /* a piece of each */
} anc_front;

extern const anc_state_spec anc_front_state[];

/* Once the algorithm is configured: refuses options that do not go together. */
anc_status anc_front_check(const anc_ctx *controller);

void anc_front_layout(anc_ctx *controller, anc_state *state);
anc_status anc_front_start(anc_ctx *controller);
void anc_front_release(anc_front *front);
void anc_front_take_paths(anc_ctx *controller);

/* As the public calls, unchecked, for any controller. Render at most what is left of the block, if
 * the error `is_heard`. */
anc_status anc_front_process(anc_ctx *controller, const float *reference, const float *error,
                             const float *playback, float *output, size_t frames);
anc_status anc_front_render(anc_ctx *controller, const float *reference, const float *playback,
                            float *output, size_t frames, bool is_heard);
anc_status anc_front_adapt(anc_ctx *controller, const float *error, size_t frames);

#endif
