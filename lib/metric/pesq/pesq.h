/* PESQ, after ITU-T P.862 and P.862.2. What the files of this folder share, in the order in which
 * a score uses them.
 *
 * A signal is held with a margin of silence at each end, and padding after that. Places in it are
 * in samples, or in steps of 4 ms. The integer divisions round toward zero, as the standard's
 * conformance scores require. */
#ifndef ANC_METRIC_PESQ_PESQ_H
#define ANC_METRIC_PESQ_PESQ_H

#include "core/state.h"
#include "dsp/bank.h"
#include "dsp/correlator.h"
#include "metric/speech.h"

enum {
    PESQ_MARGIN = 75,       /* steps */
    PESQ_PADDING = 80,      /* steps */
    PESQ_UTTERANCE = 50,    /* steps of speech, at least */
    PESQ_MOST_PROBE = 1024, /* samples in a frame of the fine alignment */
    PESQ_BANDS = 48,        /* without the band at DC, which counts for nothing */
};

typedef struct {
    ptrdiff_t from, to;
} pesq_range;

typedef struct {
    ptrdiff_t length; /* with the margins */
    ptrdiff_t steps;
    double energy;   /* in the telephone band */
    float *heard;    /* through the listener's earpiece: for the model */
    float *probed;   /* and through a filter that favours what aligns well */
    float *activity; /* [step]: positive in speech */
    float *envelope; /* [step]: how far that is above the noise, as a logarithm */
} pesq_signal;

typedef struct {
    ptrdiff_t coarse, delay; /* in samples, by the envelopes and by the waveforms */
    float confidence;
} pesq_estimate;

typedef struct {
    pesq_range steps;
    pesq_estimate estimate;
    ptrdiff_t takes_over; /* the sample from which it, or a later one, gives the delay */
} pesq_utterance;

/* Padded to PESQ_BANDS with bands that nobody hears. */
typedef struct {
    anc_bank bank;
    float threshold[PESQ_BANDS], width[PESQ_BANDS];
    float exponent[PESQ_BANDS], loudness[PESQ_BANDS]; /* of Zwicker's law, and its factor */
    float total_width;
} pesq_bands;

typedef struct {
    float band[PESQ_BANDS];
} pesq_densities;

typedef struct {
    float symmetric, asymmetric;
    float audible; /* the clean frame's power */
} pesq_frame;

typedef struct {
    bool wideband;
    anc_measures wanted;
    int rate;
    ptrdiff_t step, margin, padding; /* in samples */
    ptrdiff_t capacity;              /* of a signal */
    pesq_signal clean, degraded;
    anc_correlator correlator;
    anc_state state;

    /* Filtering. */
    anc_fft block;
    float *telephone_gains, *earpiece_gains;
    anc_complex *block_spectrum;
    anc_complex response[PESQ_MOST_PROBE / 2 + 1]; /* before the alignment, reversed in time */

    /* Alignment. */
    anc_fft probe;
    float probe_window[PESQ_MOST_PROBE];
    anc_complex probe_spectrum[PESQ_MOST_PROBE / 2 + 1];
    float *lags;      /* [2 * steps] */
    pesq_range *runs; /* of speech in the clean signal */
    size_t run_count;
    pesq_utterance *utterances;
    size_t utterance_count;

    /* The model. */
    anc_fft fft;
    float window[PESQ_MOST_PROBE / 2];
    pesq_bands bands;
    ptrdiff_t hop, longest;                      /* in samples; the longer of the two signals */
    pesq_densities *clean_densities, *densities; /* [frame], at the signals' own levels */
    float clean_level, level;                    /* the gains in power that make those standard */
    pesq_densities equaliser;                    /* the clean level, with the system's response */
    pesq_range scored;                           /* the frames between the silent ends */
    pesq_frame *frames;
    bool *bad;
    anc_buffer interval;
} pesq;

/* filters.c: fills in a signal, up to its activity. The gains are designed first. */
size_t anc_pesq_block_size(const pesq *self, ptrdiff_t frames);
void anc_pesq_design_filters(pesq *self);
void anc_pesq_filter(const pesq *self, pesq_signal *signal, const anc_speech *speech);

/* activity.c. A run of speech ends before `to`, and the search starts at the `to` given. */
void anc_pesq_detect_activity(const pesq *self, pesq_signal *signal);
bool anc_pesq_next_run(const pesq_signal *signal, pesq_range *run);

/* coarse.c: the delay of a range of the clean signal's steps, by the envelopes, starting from a
 * guess. Widening the range reuses the work done. One search goes on at a time. */
typedef struct {
    ptrdiff_t guess;  /* in steps */
    ptrdiff_t reach;  /* the widest that the range will get */
    pesq_range range; /* what is in the sums */
} pesq_coarse_search;

anc_status anc_pesq_overall_delay(pesq *self, ptrdiff_t *delay);
pesq_coarse_search anc_pesq_start_coarse(const pesq *self, ptrdiff_t guess, pesq_range widest);
anc_status anc_pesq_widen_coarse(pesq *self, pesq_coarse_search *search, pesq_range range,
                                 ptrdiff_t *delay);
/* The sums so far, from the most negative lag at which the envelopes overlap to the most
 * positive. */
anc_span anc_pesq_coarse_sums(const pesq *self, const pesq_coarse_search *search);

/* fine.c: the delay by the waveforms. Each frame votes for the lags at which it matches best. */
typedef struct {
    const float *window;
    ptrdiff_t coarse;
    ptrdiff_t next; /* where the next frame starts in the clean signal */
    float total;
    float votes[PESQ_MOST_PROBE];
} pesq_poll;

/* A poll starts with its window set. */
void anc_pesq_start_poll(const pesq *self, pesq_poll *poll, ptrdiff_t coarse, ptrdiff_t step,
                         bool backward);
pesq_estimate anc_pesq_poll_until(pesq *self, pesq_poll *poll, ptrdiff_t step, bool backward);

/* utterances.c and split.c. */
size_t anc_pesq_most_utterances(size_t runs);
anc_status anc_pesq_align(pesq *self);
anc_status anc_pesq_split_utterances(pesq *self);
void anc_pesq_keep_inside(const pesq *self, pesq_utterance *first, pesq_utterance *last);
const pesq_utterance *anc_pesq_utterance_at(const pesq *self, ptrdiff_t sample);

/* bands.c and hearing.c: one frame of the perceptual model. */
void anc_pesq_make_bands(pesq_bands *bands, int rate);
void anc_pesq_find_densities(const pesq *self, pesq_densities *densities, const float *samples);
float anc_pesq_audible(const pesq_bands *bands, pesq_densities *audible,
                       const pesq_densities *densities, float level, float above);
/* `gain` is the degraded signal's short-term gain, from frame to frame. */
pesq_frame anc_pesq_disturbance(const pesq *self, ptrdiff_t frame, const pesq_densities *degraded,
                                float *gain);

/* model.c and realign.c: the raw score, for an earpiece with this much more gain. */
void anc_pesq_study_clean(pesq *self);
anc_status anc_pesq_score(pesq *self, double gain, double *score);
anc_status anc_pesq_realign(pesq *self);

#endif
