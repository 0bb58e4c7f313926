/* Ways to drive a controller. Each gives its output. */
#ifndef TESTS_SUPPORT_LOOP_H
#define TESTS_SUPPORT_LOOP_H

#include "support/signals.h"

/* In one call, and in irregular pieces. `error` may be NULL as for anc_ctx_process(). */
float *process(anc_ctx *controller, const float *reference, const float *error, size_t frames);
float *process_in_pieces(anc_ctx *controller, const float *reference, const float *error,
                         size_t frames, unsigned seed);

/* By render and adapt, a frame at a time. */
float *process_in_halves(anc_ctx *controller, const float *reference, const float *error,
                         size_t frames);

/* Around a stream of the plant, a frame at a time; `error` receives what the microphones hear. */
float *close_loop(anc_ctx *controller, const anc_plant *plant, const float *noise, float *error,
                  size_t frames);

#endif
