/* Speech enhancement, with one microphone or with reference microphones that hear the noise.
 *
 *     anc_enhancer *enhancer;
 *     if (anc_enhancer_create(&enhancer, NULL, 16000, 1, 0, NULL) != ANC_OK)
 *         fprintf(stderr, "%s\n", anc_last_error());
 *     anc_enhancer_process(enhancer, noisy, NULL, output, frames);    (in the audio callback)
 *     anc_enhancer_destroy(enhancer);
 *
 * The output is anc_enhancer_latency() frames late, and does not depend on how the stream is cut
 * into calls. Each channel is enhanced on its own. doc/enhancement.md describes the methods. */
#ifndef ANC_ENHANCE_H
#define ANC_ENHANCE_H

#include <anc/options.h>
#include <anc/result.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anc_enhancer anc_enhancer;

/* `references` is the number of reference microphones, or 0. A NULL `method` is the default for
 * that: "cepstral" without them, and "weighted_rls" with. The options are the method's. */
anc_status anc_enhancer_create(anc_enhancer **enhancer, const char *method, int rate,
                               size_t channels, size_t references, const anc_options *options);
void anc_enhancer_destroy(anc_enhancer *enhancer);

/* Takes any number of frames. `reference` is NULL if there are no references, and `output` may be
 * the same memory as `noisy`. Audio cannot stop, so the output is also written in two cases:
 * - ANC_ERR_NONFINITE: a sample that was not finite counted as zero.
 * - ANC_ERR_DIVERGED: a filter's output grew without bound, and the method has started again.
 * Real-time safe. */
anc_status anc_enhancer_process(anc_enhancer *enhancer, const float *noisy, const float *reference,
                                float *output, size_t frames);

/* Ends a stream: writes the anc_enhancer_latency() frames that are still held, and then resets,
 * keeping what was learned. Real-time safe. */
anc_status anc_enhancer_flush(anc_enhancer *enhancer, float *output);

/* Starts a new stream, with a new estimate of the noise. A canceller's filter starts from zero too,
 * unless `keep_learned` or it is not adapting. Real-time safe. */
anc_status anc_enhancer_reset(anc_enhancer *enhancer, int keep_learned);

/* The latency is in frames. Each gives 0 for NULL, and is real-time safe. */
int anc_enhancer_rate(const anc_enhancer *enhancer);
size_t anc_enhancer_latency(const anc_enhancer *enhancer);
size_t anc_enhancer_channels(const anc_enhancer *enhancer);
size_t anc_enhancer_references(const anc_enhancer *enhancer);

/* Reads any numeric option, a derived default included, or sets a live one. Real-time safe.
 * anc_describe() also gives a canceller's `coefficients`, and an IIR filter's `sos`. */
anc_status anc_enhancer_get_option(const anc_enhancer *enhancer, const char *name, double *value);
anc_status anc_enhancer_set_option(anc_enhancer *enhancer, const char *name, double value);

/* Enhances a whole signal into `samples` (frames, channels), which are aligned with it. `reference`
 * has as many frames, or is NULL with 0 for `references`. Anything that is not finite is refused.
 * Options: the method's, and the progress callback. */
anc_status anc_enhance(anc_result **result, const char *method, const float *noisy, size_t frames,
                       size_t channels, const float *reference, size_t references, int rate,
                       const anc_options *options);

/* Adds noise to speech at `snr` dB, and gives `samples` of the speech's shape, with the noise's
 * `gain` and `offset`. The speech is not scaled. A noise that is too short is repeated; it has one
 * channel, or as many as the speech. Options: level, rate, seed, offset. */
anc_status anc_mix(anc_result **result, const float *speech, size_t frames, size_t channels,
                   const float *noise, size_t noise_frames, size_t noise_channels, double snr,
                   const anc_options *options);

#ifdef __cplusplus
}
#endif
#endif
