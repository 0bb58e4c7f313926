/* A layer of FIR filters from every input to every output, over whole clips by overlap-save.
 * Signals are [channel][frame], and start from silence. */
#ifndef ANC_DSP_FIR_H
#define ANC_DSP_FIR_H

#include "dsp/convolver.h"

typedef struct {
    size_t inputs, outputs, taps, frames; /* set by the owner */
    size_t size, bins, hop, segments;
    anc_fft fft;
    anc_complex *filters, *sums; /* [input][output][bin] */
    anc_complex *heard;          /* [segment][input][bin] */
    anc_complex *pulls;          /* [output][bin] */
} anc_fir;

void anc_fir_layout(anc_fir *layer, anc_state *state, bool is_trained);
anc_status anc_fir_start(anc_fir *layer);

/* Takes the filters to one of its outputs from those to `column`, times `gain`. */
void anc_fir_load(const anc_fir *layer, size_t output, const anc_filters *filters, size_t column,
                  float gain);

/* The forward pass: it takes its input, and adds what the filters make of that to `out`. */
void anc_fir_hear(const anc_fir *layer, const float *in);
void anc_fir_sound(const anc_fir *layer, float *out);

/* Adds to each gradient that is not NULL. The filters' is [input][output][tap], times `gain`. */
void anc_fir_backward(const anc_fir *layer, const float *out_gradient, float *in_gradient,
                      float *filter_gradient, float gain);

#endif
