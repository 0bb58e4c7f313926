/* Welch's estimate of the mean spectrum: Hann windows that overlap by at least half. */
#ifndef ANC_DSP_WELCH_H
#define ANC_DSP_WELCH_H

#include "core/job.h"
#include "dsp/fft.h"

typedef struct {
    const float *samples;
    size_t frames; /* at least one */
    double weight; /* of its power */
} anc_recording;

typedef struct {
    const anc_recording *recordings;
    size_t count;
    size_t channels, stride; /* how many to analyse, and the floats from frame to frame */
    size_t segment;          /* a shorter recording is one segment */
    size_t size;             /* of the FFT, no less than the segment */
} anc_welch_plan;

/* Gives spectra[a][b][size / 2 + 1], the weighted sum over the recordings of the mean of
 * conj(channel a) * channel b. The mean of a spectrum around the circle is the signal's power. */
anc_status anc_welch(const anc_welch_plan *plan, anc_job *job, anc_complex *spectra);

/* sums[m][n] += conj(a[m]) * b[n], where each is a spectrum. */
void anc_add_cross_spectra(anc_complex *sums, const anc_complex *a, size_t a_count,
                           const anc_complex *b, size_t b_count, size_t bins);

#endif
