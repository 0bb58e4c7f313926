/* Training a model on plants and noise.
 *
 *     anc_model_create(&model, "hybrid", NULL);
 *     anc_sampler_create(&clips, &plant, 1, &noise, &frames, 1, 1, NULL);
 *     anc_options_set_number(options, "steps", 500);
 *     anc_train(&history, model, clips, NULL, "run.safetensors", options); */
#ifndef ANC_TRAIN_H
#define ANC_TRAIN_H

#include <anc/model.h>
#include <anc/plant.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An endless list of batches, which depends only on what it was made from. It never changes, so
 * threads may share it. */
typedef struct anc_sampler anc_sampler;

/* Each clip is a random cut of the recordings, with a random level, plant, loudspeaker curve and
 * set of microphones. The recordings are as for anc_design(), and are copied. A short one is
 * repeated, and silence is passed over.
 * Options: batch, clip_seconds, level, spread, saturations, mic_share, seed. */
anc_status anc_sampler_create(anc_sampler **sampler, anc_plant *const *plants, size_t plant_count,
                              const float *const *recordings, const size_t *frames,
                              size_t recording_count, size_t channels, const anc_options *options);
void anc_sampler_destroy(anc_sampler *sampler);

/* Gives the batch of a step: for each of its B clips the `reference` (B, frames, I), the paths to
 * its K' microphones with any delay, as `primary` (B, I, K', taps) and `secondary` (B, J, K',
 * taps), and the `saturation` and `limit` (B). */
anc_status anc_sampler_draw(anc_result **result, const anc_sampler *sampler, size_t step);

/* Trains in place, by AMSGrad. A new model first takes its scales from the clips, and a new hybrid
 * its filter from anc_design(); with 0 steps that is all.
 *
 * Gives each step's NMSE in dB as `loss`, and its mean over the last 5 % of any steps as `nmse`.
 * With `validation`, which may be NULL, it also gives the NMSE on that as `validation`, after each
 * of the `validation_steps`.
 *
 * `checkpoint` is NULL or a file, which is replaced whole at intervals, at the end and on
 * cancellation. It loads as a model. If it is already there, training goes on from it exactly as
 * it would have; one from another run is refused.
 *
 * After any failure past the first step, such as ANC_ERR_CANCELLED or ANC_ERR_DIVERGED, the model
 * holds the last good weights.
 * Options: steps, learning_rate, decay, settle, relative, group, threads, and more. */
anc_status anc_train(anc_result **result, anc_model *model, const anc_sampler *clips,
                     const anc_sampler *validation, const char *checkpoint,
                     const anc_options *options);

/* Gives the `loss` that training would minimise on a step's batch, and its gradient for each of
 * the model's trained tensors under "gradients.". Options: relative, group, threads. */
anc_status anc_train_gradients(anc_result **result, const anc_model *model,
                               const anc_sampler *clips, size_t step, const anc_options *options);

#ifdef __cplusplus
}
#endif
#endif
