/* Before control on a real rig: measuring its paths, and finding what they allow.
 *
 *     anc_excitation(&sound, speakers, 4, options);        (play it, and record the microphones)
 *     anc_identify(&found, played, frames, speakers, recorded, frames, mics, rate, options);
 *     anc_identified_plant(&plant, found);
 *     anc_ctx_create(&controller, "auto", plant, NULL); */
#ifndef ANC_RIG_H
#define ANC_RIG_H

#include <anc/plant.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives `samples` (frames, speakers): white noise of its own for each loudspeaker, which starts
 * gently and has low peaks. Options: rate, level, seed. */
anc_status anc_excitation(anc_result **result, size_t speakers, double seconds,
                          const anc_options *options);

/* Finds, by least squares, the paths from all that was `played` (frames, J) to what was `recorded`
 * (frames, K) from the same moment on. Of different lengths, the common part counts. Gives:
 *
 *     paths     (J, K, taps)  with the sound card's round trip in them
 *     delay                   the frame at which the first sound arrives
 *     fit_db    (K)           what they leave unexplained of samples that they were not fitted to
 *     warning                 any clipping, dropout, drift or cut tail, in words; else ""
 *     rate
 *
 * With the option `reference`, which is what the reference microphones recorded meanwhile, it also
 * gives `feedback` (J, I, taps). With `noise_reference` and `noise_error`, recorded together with
 * the noise on and the loudspeakers off, it gives `primary` (I, K, taps), `primary_fit_db` (K), and
 * the `coherence` (K, bins): the share of the noise that those explain, from 0 Hz to half the rate.
 * Options: those, and taps. */
anc_status anc_identify(anc_result **result, const float *played, size_t played_frames,
                        size_t speakers, const float *recorded, size_t recorded_frames, size_t mics,
                        int rate, const anc_options *options);

/* The plant of all those paths, with its limit at full scale. */
anc_status anc_identified_plant(anc_plant **plant, const anc_result *identified);

/* What control could do with `noise` (frames, I) on a plant, if its loudspeakers were linear and
 * its feedback neutralised. Gives:
 *
 *     margin             the frames by which the loudspeakers' sound can come before the noise, at
 *                        the worst microphone; below 0, only what is predictable can be cancelled
 *     nmse               in dB, of the best causal filter over all the microphones
 *     bands, band_nmse   the same in each octave, by its centre in Hz
 *     delayed_nmse       the same with 1 ms more delay, 2 ms and so on
 *     taps, rate
 *     operations.fixed, operations.fxlms
 *                        multiply-adds a second, done directly as on a DSP board
 *     text               all of that, to be read
 *
 * Options: taps, coherence, milliseconds, threads. */
anc_status anc_report(anc_result **result, const anc_plant *plant, const float *noise,
                      size_t frames, size_t channels, const anc_options *options);

#ifdef __cplusplus
}
#endif
#endif
