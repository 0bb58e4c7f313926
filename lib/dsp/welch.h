/* Welch's estimate of a spectrum. The Hann windows overlap by two thirds and run off both ends of
 * the signal, so that every sample counts the same. */
#ifndef ANC_DSP_WELCH_H
#define ANC_DSP_WELCH_H

#include "dsp/fft.h"

typedef struct {
    anc_fft fft;
    size_t hop;
    float *window;  /* [3 * hop], just within the FFT's size */
    double *powers; /* [bin]: the result, whose sum is the signal's mean power */
} anc_welch;

/* For a zeroed one, which can be released at any stage. */
anc_status anc_welch_create(anc_welch *welch, size_t size);
void anc_welch_release(anc_welch *welch);

void anc_welch_measure(anc_welch *welch, const float *samples, size_t stride, size_t frames);

#endif
