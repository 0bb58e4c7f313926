/* Least-squares filters from some signals to another, over any of its samples.
 *
 * The signals' Toeplitz equations are right only for a recording that is whole and ends in silence.
 * So they give a direction, and the exact residual gives the step, a few times over. */
#ifndef ANC_CONTROL_PATH_FIT_H
#define ANC_CONTROL_PATH_FIT_H

#include "core/job.h"
#include "dsp/fir.h"

typedef struct {
    size_t inputs, taps, frames; /* set by the owner */
    anc_job *job;

    anc_state state;
    anc_fir fir;
    anc_fft fft;
    size_t first;                  /* the frames before it may hold sound from before the start */
    double *gains;                 /* [input]: what each was multiplied by, for an RMS of 1 */
    float *signals, *woven;        /* [input][frame], and interleaved */
    anc_complex *spectra, *ones;   /* [input][input][bin], [bin] */
    float *gradient, *step, *half; /* [input][tap] */
    float *sound, *trial, *masked; /* [frame] */

    /* Of the last target. */
    double gain;                      /* as `gains` */
    float *target;                    /* [frame], without its mean, times that */
    float *filters;                   /* [input][tap], between the scaled signals */
    float *residual;                  /* [frame] */
    float *unseen;                    /* the same, each from a fit to other samples */
    double energy, left, left_unseen; /* of those three, from `first` on */
} anc_path_fit;

/* From interleaved samples. A silent input gets a gain of 0. */
anc_status anc_path_fit_start(anc_path_fit *fit, const float *samples);
void anc_path_fit_release(anc_path_fit *fit);

/* To samples that lie `stride` apart. */
anc_status anc_path_fit_run(anc_path_fit *fit, const float *samples, size_t stride);

/* After a run, brings `filters` towards zero in the bands that the inputs say too little about. */
anc_status anc_path_fit_shrink(anc_path_fit *fit);

/* Leaves in `gradient` the inputs' correlations with some frames of a signal. */
void anc_path_fit_correlate(const anc_path_fit *fit, const float *signal, size_t first, size_t end);

#endif
