/* A plant: the acoustic paths between I references, J loudspeakers and K microphones.
 *
 *     error     = primary * noise + secondary * f(output)
 *     reference = noise           + feedback  * f(output)
 *
 * Here * is convolution, and f clips to the plant's limit and then applies the loudspeaker's
 * curve. Sounds add, as in air. The plant's delay comes on top of the secondary and feedback
 * paths. Feedback sees only earlier output, so with no delay its tap 0 has no effect. */
#ifndef ANC_PLANT_H
#define ANC_PLANT_H

#include <anc/options.h>
#include <anc/result.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anc_plant anc_plant;
typedef struct anc_stream anc_stream;

typedef enum anc_path {
    ANC_PATH_PRIMARY = 0,   /* (I, K, taps) */
    ANC_PATH_SECONDARY = 1, /* (J, K, taps) */
    ANC_PATH_FEEDBACK = 2   /* (J, I, taps) */
} anc_path;

/* Makes a plant from impulse responses, each with the three sizes given above. On a real rig
 * `primary` and its shape may be NULL. Options: feedback, references, delay, saturation, limit. */
anc_status anc_plant_create(anc_plant **plant, const float *primary, const size_t *primary_shape,
                            const float *secondary, const size_t *secondary_shape, int rate,
                            const anc_options *options);

/* Takes a further reference, and gives one up. Controllers and streams hold their own. */
anc_plant *anc_plant_retain(const anc_plant *plant);
void anc_plant_destroy(anc_plant *plant);

/* Each gives 0 for NULL. Real-time safe. */
size_t anc_plant_references(const anc_plant *plant);
size_t anc_plant_speakers(const anc_plant *plant);
size_t anc_plant_mics(const anc_plant *plant);
int anc_plant_rate(const anc_plant *plant);

/* One set of paths as it was given, without the delay, valid as long as the plant; NULL if the
 * plant has none. `shape` receives three sizes, unless it is NULL. Real-time safe. */
const float *anc_plant_paths(const anc_plant *plant, anc_path which, size_t *shape);

/* The plant that the algorithm sees in a controller with that `decimation`: at a fraction of the
 * rate, with the filters' delay in its secondary paths, and with no feedback. Design or train on
 * it. */
anc_status anc_plant_decimate(anc_plant **decimated, const anc_plant *plant, size_t factor);

/* Makes a recording fit to be this plant's noise: `samples` (frames, I) at the plant's `rate`.
 * Identical channels count as one; any other mismatch of channels is refused. */
anc_status anc_plant_conform(anc_result **result, const anc_plant *plant, const float *samples,
                             size_t frames, size_t channels, int rate);

/* A plant in motion, starting from silence. To close a loop around it:
 *
 *     anc_stream_reference(stream, noise, reference, frames);
 *     anc_ctx_render(controller, reference, output, frames);
 *     anc_stream_process(stream, noise, output, error, frames);
 *     anc_ctx_adapt(controller, error, frames); */
anc_status anc_stream_create(anc_stream **stream, const anc_plant *plant);
void anc_stream_destroy(anc_stream *stream);

/* The stream's plant, valid as long as the stream. Real-time safe. */
const anc_plant *anc_stream_plant(const anc_stream *stream);

/* The most frames that anc_stream_reference() can see ahead: the feedback's delay, up to 256, or
 * 2^31 - 1 without feedback. Real-time safe. */
size_t anc_stream_block(const anc_stream *stream);

/* What the references hear over the next `frames`, given the noise (both have I channels). This
 * does not move the stream on. Real-time safe. */
anc_status anc_stream_reference(const anc_stream *stream, const float *noise, float *reference,
                                size_t frames);

/* Plays `noise` (I channels) and `output` (J) and writes the `error` (K). Either input may be NULL
 * for silence, and `noise` must be NULL if the plant has no primary paths. A sample that is not
 * finite counts as zero: the error is still written, and the status is ANC_ERR_NONFINITE. The
 * result does not depend on how the stream is cut. Real-time safe. */
anc_status anc_stream_process(anc_stream *stream, const float *noise, const float *output,
                              float *error, size_t frames);

/* Back to silence. Real-time safe. */
anc_status anc_stream_reset(anc_stream *stream);

#ifdef __cplusplus
}
#endif
#endif
