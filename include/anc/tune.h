/* Tuning: an optimiser searches an enhancer's or a controller's options, for the best score on your
 * own recordings.
 *
 *     anc_enhancer_create(&start, "iir", 8000, 1, 0, NULL);
 *     anc_tuner_create(&tuner, start);
 *     anc_tuner_add_pair(tuner, ANC_CASE_TRAINING, clean, frames, noisy, NULL, frames);
 *     anc_tune(&found, tuner, NULL, NULL);
 *     anc_tuner_enhancer(&tuned, tuner);
 *
 * doc/tuning.md tells what is searched, and how. */
#ifndef ANC_TUNE_H
#define ANC_TUNE_H

#include <anc/control.h>
#include <anc/enhance.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anc_tuner anc_tuner;

/* `start` is an enhancer or a controller. It is the baseline, and gives every option that is not
 * searched. It is not kept or changed. Each candidate meets each case with nothing learned. */
anc_status anc_tuner_create(anc_tuner **tuner, const void *start);
void anc_tuner_destroy(anc_tuner *tuner);

/* The search never sees a validation case. */
typedef enum anc_case_use { ANC_CASE_TRAINING = 0, ANC_CASE_VALIDATION = 1 } anc_case_use;

/* A case for an enhancer, at its rate and with its channels. `reference` is as long as `noisy`, or
 * NULL if the enhancer takes none. `clean` may be 5 % longer or shorter, or NULL if there are no
 * metrics. */
anc_status anc_tuner_add_pair(anc_tuner *tuner, anc_case_use use, const float *clean,
                              size_t clean_frames, const float *noisy, const float *reference,
                              size_t frames);

/* A case for a controller: a noise (frames, I) for anc_simulate() on `plant`. The disturbance
 * stands for the clean signal, and the error for the output. */
anc_status anc_tuner_add_noise(anc_tuner *tuner, anc_case_use use, const anc_plant *plant,
                               const float *noise, size_t frames, size_t channels);

/* Searches this option from `low` to `high`, or over its usual range if both are NaN. The name
 * "coefficients" stands for an IIR filter's, or the taps of "lms" or "nlms". If nothing is named,
 * all options that have a usual range are searched, or an IIR filter's coefficients. */
anc_status anc_tuner_set_range(anc_tuner *tuner, const char *name, double low, double high);

/* Adds `weight` times a metric to the fitness, which is minimised: a metric that is better when
 * higher counts against it. With none, and no objective, the fitness is the metric "fitness" for an
 * enhancer and "nmse" for a controller. */
anc_status anc_tuner_add_metric(anc_tuner *tuner, const char *metric, double weight);

/* Adds your own measure of one case's output, lower being better. Both signals are (frames,
 * channels), and `clean` is NULL if the case has none. NaN ranks last, and a failure ends the
 * tuning with that status. */
typedef anc_status (*anc_measure_fn)(void *user, const float *output, const float *clean,
                                     size_t frames, size_t channels, double *value);
anc_status anc_tuner_set_measure(anc_tuner *tuner, anc_measure_fn objective, void *user);

/* Searches with the optimiser `method`, or the default for NULL. The first evaluation is the
 * baseline's, and the result is never worse than that. Cancelling it from the progress callback
 * gives the best so far, without validation. Gives:
 *
 *     options.NAME       the tuned thing's options
 *     fitness, baseline  its mean over the training cases, and the start's
 *     nfev, history, stopped, method    as from anc_opt_result()
 *     validation.NAME    (cases, 2): each validation case's score, untuned and tuned. NAME is
 *                        fitness, and for speech with a clean signal also stoi and si_sdr.
 *
 * Options: the optimiser's, threads, align and channel. */
anc_status anc_tune(anc_result **result, anc_tuner *tuner, const char *method,
                    const anc_options *options);

/* A new enhancer or controller with the options that the last anc_tune() found. */
anc_status anc_tuner_enhancer(anc_enhancer **enhancer, const anc_tuner *tuner);
anc_status anc_tuner_controller(anc_ctx **controller, const anc_tuner *tuner);

#ifdef __cplusplus
}
#endif
#endif
