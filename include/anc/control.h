/* A controller: it hears I references and K errors, and drives J loudspeakers.
 *
 *     anc_ctx *controller;
 *     if (anc_ctx_create(&controller, "auto", plant, NULL) != ANC_OK)
 *         fprintf(stderr, "%s\n", anc_last_error());
 *     anc_ctx_process(controller, reference, error, output, frames);    (in the audio callback)
 *     anc_ctx_destroy(controller);
 *
 * output[n] depends on reference[<= n] and error[< n], and goes to the loudspeaker as it is. It
 * does not depend on how the stream is cut into calls. Calls on one controller must not overlap,
 * but for anc_ctx_offer() and those that say so. */
#ifndef ANC_CONTROL_H
#define ANC_CONTROL_H

#include <anc/plant.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anc_ctx anc_ctx;

/* `algorithm` is one of those in doc/controllers.md, or NULL for "auto". `plant` is the
 * controller's estimate of the paths; it gives the channel counts, the rate and the limit. */
anc_status anc_ctx_create(anc_ctx **controller, const char *algorithm, const anc_plant *plant,
                          const anc_options *options);
void anc_ctx_destroy(anc_ctx *controller);

/* Renders and adapts over any number of frames. `error` may be NULL if the algorithm does not
 * adapt, and `output` may be the same memory as an input with as many channels.
 *
 * Audio cannot stop for bad data, so the output is written all the same in two cases:
 * - ANC_ERR_NONFINITE: a sample that was not finite counted as zero. Adaptation pauses from that
 *   frame until the sample has left the secondary path and the filter, which for a custom
 *   algorithm is taken to have the default length.
 * - ANC_ERR_DIVERGED: the algorithm's output was not finite, and silence took its place.
 * After any other failure the output holds silence, if it could be written. Real-time safe. */
anc_status anc_ctx_process(anc_ctx *controller, const float *reference, const float *error,
                           float *output, size_t frames);

/* The two halves of anc_ctx_process(), for closing the loop around a plant of your own. The
 * stream is divided into blocks of anc_ctx_block() frames, and a block can be rendered once all
 * earlier frames have had their error. Real-time safe. */
anc_status anc_ctx_render(anc_ctx *controller, const float *reference, float *output,
                          size_t frames);
anc_status anc_ctx_adapt(anc_ctx *controller, const float *error, size_t frames);

/* The same for a controller with the option `playback`. That signal (frames, J), or silence for
 * NULL, is added to the output and is not cancelled. With the option `internal_model`, every one of
 * these calls ignores the reference, which may be NULL. */
anc_status anc_ctx_process_with(anc_ctx *controller, const float *reference, const float *error,
                                const float *playback, float *output, size_t frames);
anc_status anc_ctx_render_with(anc_ctx *controller, const float *reference, const float *playback,
                               float *output, size_t frames);

/* From any one other thread, while audio runs: prepares new paths, a new filter or both, which the
 * streaming calls then take over with no lock, allocation or click. Give NULL for what stays.
 *
 * Of `plant`, the secondary and feedback paths and the delay count, and they need the option
 * `slack`. A filter is as for anc_ctx_set_coefficients(); it starts after as many frames as it has
 * taps, and fades in over 50 ms. Until then the controller is changing, and refuses another offer.
 * Any thread may call anc_ctx_is_changing(). A reset takes an offer over at once. Copies and files
 * hold only what has been taken over. The streaming call that takes paths over transforms them, and
 * so costs as much as several others. */
anc_status anc_ctx_offer(anc_ctx *controller, const anc_plant *plant, const float *coefficients,
                         size_t count);
int anc_ctx_is_changing(const anc_ctx *controller);

/* A new plant, with the paths as modelling and offers have left them. */
anc_status anc_ctx_estimate(anc_plant **plant, const anc_ctx *controller);

/* What the guard is doing. It judges every 32 frames, or every block if that is longer. It can
 * watch a "fixed" controller only through anc_ctx_process() with the error. */
typedef enum anc_ctx_state {
    ANC_CTX_RUNNING = 0,
    ANC_CTX_FROZEN = 1,     /* running, with the option of that name */
    ANC_CTX_CHECKING = 2,   /* muted for a moment, to hear whether that is quieter */
    ANC_CTX_BACKED_OFF = 3, /* it was: silent, and an adaptive filter is back at zero */
    ANC_CTX_RETRYING = 4    /* fading in again */
} anc_ctx_state;

/* anc_ctx_reason() gives the cause of the current check or the last back-off, and what to look at,
 * or "". That text lasts for good. Each is real-time safe. */
anc_ctx_state anc_ctx_status(const anc_ctx *controller);
const char *anc_ctx_reason(const anc_ctx *controller);

/* 1 for "fxlms"; 2^31 - 1 for an algorithm that never needs the error. Any thread may ask. */
size_t anc_ctx_block(const anc_ctx *controller);

/* The channels of reference that its algorithm hears: I, or K with an internal model. Any thread
 * may ask. */
size_t anc_ctx_inputs(const anc_ctx *controller);

/* The plant that it was made for, valid as long as the controller. Any thread may ask. */
const anc_plant *anc_ctx_plant(const anc_ctx *controller);

/* Clears the delay lines, as for a new stream. Unless `keep_learned`, an adaptive algorithm also
 * starts again from zero coefficients, and the option `modelling` from the first paths. Without
 * that option, offered paths stay. Real-time safe. */
anc_status anc_ctx_reset(anc_ctx *controller, int keep_learned);

/* Reads any numeric option, a derived default included, or sets a live one. Real-time safe. */
anc_status anc_ctx_get_option(const anc_ctx *controller, const char *name, double *value);
anc_status anc_ctx_set_option(anc_ctx *controller, const char *name, double value);

/* The filter (I, J, taps), such that output j is the sum over i of filter[i][j] * reference i.
 * `count` must be I x J x taps, with anc_ctx_inputs() for I. Reading leaves the stream exactly as
 * it was; a new filter holds from the next frame rendered. Real-time safe, at a cost that grows
 * with the filter. */
anc_status anc_ctx_get_coefficients(const anc_ctx *controller, float *coefficients, size_t count);
anc_status anc_ctx_set_coefficients(anc_ctx *controller, const float *coefficients, size_t count);

/* Your own algorithm: create a "custom" controller with its `block` option, then give it these.
 *
 * `render` writes `frames` of output for the reference. `adapt` follows with the same frames of
 * error, of the output that was really played (after the limit), and of the disturbance as
 * rebuilt through the controller's plant. No call crosses the end of a block. Frames for which
 * adaptation is paused come with `paused` set. `adapt` may be NULL.
 *
 * A callback's failure ends the call with that status; see anc_set_error(). Callbacks run with
 * denormals flushed to zero, and must not call into their own controller. A copy of the controller
 * has no callbacks until it is given some. Neither a reset nor the guard clears your own state. */
typedef anc_status (*anc_render_fn)(void *user, const float *reference, float *output,
                                    size_t frames);
typedef anc_status (*anc_adapt_fn)(void *user, const float *error, const float *output,
                                   const float *disturbance, size_t frames, int paused);
anc_status anc_ctx_set_callbacks(anc_ctx *controller, anc_render_fn render, anc_adapt_fn adapt,
                                 void *user);

#ifdef __cplusplus
}
#endif
#endif
