/* The mean auto- and cross-correlations of recordings, each taken whole with silence around it.
 * That estimate is positive semi-definite, and resolves tones as finely as the recordings do. */
#ifndef ANC_DSP_CORRELATION_H
#define ANC_DSP_CORRELATION_H

#include "core/job.h"
#include "dsp/fft.h"

typedef struct {
    const float *samples;
    size_t frames;
    double weight; /* of each product of two samples */
} anc_recording;

/* Gives spectra[a][b][bin], at the FFT's size, of the weighted sum of channel a times channel b at
 * a later frame, for the lags within half that size. */
anc_status anc_correlate_recordings(const anc_recording *recordings, size_t count, size_t channels,
                                    const anc_fft *fft, anc_job *job, anc_complex *spectra);

/* The memory that this takes, for the limit. */
double anc_correlation_bytes(size_t channels, size_t size);

/* Multiplies the correlation behind a spectrum by window(|lag| / length), up to that length, which
 * smooths the spectrum. Both windows keep a correlation semi-definite. */
void anc_smooth_spectrum(const anc_fft *fft, double (*window)(double), size_t length,
                         const anc_complex *spectrum, anc_complex *smoothed);
double anc_triangular_lags(double lag);
double anc_hann_lags(double lag); /* as in Welch's method with Hann segments of that length */

/* sums[m][n] += conj(a[m]) * b[n], where each is a spectrum. */
void anc_add_cross_spectra(anc_complex *sums, const anc_complex *a, size_t a_count,
                           const anc_complex *b, size_t b_count, size_t bins);

/* The mean of a real signal's spectrum around the whole circle: its correlation at lag 0. */
double anc_circle_mean(const anc_complex *spectrum, size_t bins);

#endif
