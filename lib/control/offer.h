/* A filter or paths that another thread has prepared, and how the audio thread takes them over.
 *
 * The filter changes at once, while what the old one would have added fades out. That difference
 * needs the recent reference, so the change first listens for as long as the filter is. */
#ifndef ANC_CONTROL_OFFER_H
#define ANC_CONTROL_OFFER_H

#include "control/algorithm.h"

#include <anc/control.h>

typedef struct {
    /* While this is set the rest belongs to the audio thread, and else to the one that offers. */
    atomic_bool is_open;

    bool is_taken;
    anc_plant *plant; /* or NULL */
    anc_state state;  /* with memory only if there is a filter */
    float *filter, *piece;
    anc_filters difference;
    anc_convolver convolver;
    size_t to_hear, fading, fade; /* frames; the second counts down from the third */
} anc_offer;

static inline bool anc_offer_is_open(const anc_offer *offer)
{
    return atomic_load_explicit(&offer->is_open, memory_order_acquire);
}

/* For an open one: between frames, and on each run of output before the limit. */
void anc_offer_consider(anc_ctx *controller);
void anc_offer_blend(anc_offer *offer, const float *reference, float *output, size_t frames);

/* For a stream that starts anew, where nothing can click. */
void anc_offer_take_at_once(anc_ctx *controller);

void anc_offer_release(anc_offer *offer);

#endif
