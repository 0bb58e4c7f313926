/* Seeded test noises. */
#ifndef ANC_NOISE_H
#define ANC_NOISE_H

#include <anc/options.h>
#include <anc/result.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Synthesises `samples` (frames, 1) and gives their `rate`. `kind` is "white", "pink", or
 * "machine": a motor's harmonics, wandering slightly in speed, over the rumble of a fan.
 * Options: rate, level (RMS), seed. */
anc_status anc_noise(anc_result **result, const char *kind, double seconds,
                     const anc_options *options);

#ifdef __cplusplus
}
#endif
#endif
