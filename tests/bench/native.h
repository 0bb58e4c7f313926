/* What native.py calls. */
#ifndef TESTS_BENCH_NATIVE_H
#define TESTS_BENCH_NATIVE_H

#include <stddef.h>

/* One reference. Filters have their last tap first. The reference and each channel of the filtered
 * reference and the output have `taps` zeros in front, so that no history is ever moved. */
typedef struct {
    int speakers, mics, taps, frames;
    int matrices; /* use sgemv, rather than sdot and saxpy */
    float step;
    const float *primary; /* if given, the loop is closed and writes the error */
    const float *secondary, *reference;
    float *error, *filtered, *weights, *output;
} blas_loop;

void blas_fxlms(const blas_loop *loop);

/* Streams two signals through a saved thing, by one of the sets of `calls` that native.py names.
 * The output has the second signal's `channels`, and `block` divides `frames`. */
int anc_in_blocks(int calls, const char *path, const float *first, const float *second,
                  float *output, size_t frames, size_t references, size_t channels, size_t block);

/* Minimises a sphere within -5 to 5. */
int anc_on_sphere(const char *method, size_t dimensions, size_t evaluations);

#endif
