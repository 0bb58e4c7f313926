/* A matrix of FIR filters, streamed with no latency.
 *
 * Time is divided into grid blocks. Within a block, each frame feeds the later ones directly,
 * and so does the first block of a pair feed the second. What earlier pairs give to a pair is
 * worked out by FFT just before it starts. For long filters, blocks nest in larger ones in the same
 * way: each stage serves its blocks from the earlier ones within the next stage's block, and the
 * last stage from all of the past.
 *
 * A block of B frames takes a complex FFT of only B points, twisted by a quarter turn, which gives
 * the product modulo z^2B + 1 (Crandall and Fagin's right-angle convolution). That is twice as fast
 * as a real FFT of 2B.
 *
 * An output never depends on later input, not even in its rounding, nor on how the stream is
 * cut into calls. */
#ifndef ANC_DSP_CONVOLVER_H
#define ANC_DSP_CONVOLVER_H

#include "core/state.h"
#include "dsp/fft.h"

/* Impulse responses [input][output][taps], of which the first `skip` taps are dropped and the rest
 * come `delay` frames late. */
typedef struct {
    const float *values;
    size_t inputs, outputs, taps;
    size_t skip, delay;
    size_t unused; /* further outputs of each input, which a convolver passes over */
} anc_filters;

/* The length with the skip and delay. */
static inline size_t anc_filters_length(const anc_filters *filters)
{
    return filters->taps - filters->skip + filters->delay;
}

static inline size_t anc_filters_count(const anc_filters *filters)
{
    return filters->inputs * filters->outputs * filters->taps;
}

/* The sum of the squares of all their values. */
static inline double anc_filters_energy(const anc_filters *filters)
{
    return anc_kernels->dot(filters->values, filters->values, anc_filters_count(filters));
}

/* Taps `first` to `first + count` of one filter, with the skip and delay; zero past its end. */
void anc_filters_read(const anc_filters *filters, size_t input, size_t output, size_t first,
                      size_t count, float *taps);

enum {
    ANC_CONVOLVER_STAGES = 3,
    ANC_CONVOLVER_PERIOD = 4096, /* the largest block */
};

typedef struct {
    size_t block, partitions;
    anc_fft fft;
    float *turns;   /* a quarter circle in `block` steps */
    float *filters; /* [output][chunk][partition][input], split spectra */
    float *ring;    /* [chunk][partition][input], those of recent blocks, the newest first */
    float *ahead;   /* [output][block]: what this stage and those above give to the current block */
} anc_convolver_stage;

typedef struct {
    anc_heads heads;
    float *bridge; /* as the heads' taps, for the block after */
    size_t stage_count;
    anc_convolver_stage stages[ANC_CONVOLVER_STAGES];
    float *recent;      /* [the last stage's block][input] */
    uint64_t *position; /* in frames */
} anc_convolver;

/* Takes the memory for filters of this size; the delay lines go under the row `spec`. */
void anc_convolver_layout(anc_convolver *convolver, const anc_filters *filters, anc_state *state,
                          const anc_state_spec *spec);

/* After the layout: plans the FFTs, and loads the filters unless they are NULL. */
anc_status anc_convolver_start(anc_convolver *convolver, const anc_filters *filters);
void anc_convolver_release(anc_convolver *convolver);

/* Changes to other filters of the same size, from the next frame on, as if they had always been
 * there. Real-time safe. */
void anc_convolver_load(anc_convolver *convolver, const anc_filters *filters);

/* Changes one filter, at a small part of that cost. What is already on its way through the old one
 * stays. Real-time safe. */
void anc_convolver_change(anc_convolver *convolver, const anc_filters *filters, size_t input,
                          size_t output);

/* How many frames of the current grid block have come. */
static inline size_t anc_convolver_phase(const anc_convolver *convolver)
{
    return (size_t)(*convolver->position % ANC_GRID);
}

/* Sample t of channel c lies at samples[t * frame + c * channel]. */
typedef struct {
    float *samples;
    size_t frame, channel;
} anc_strided;

/* Filters frames that lie `stride` floats apart. Real-time safe. */
void anc_convolver_run_strided(anc_convolver *convolver, const float *input, size_t stride,
                               const anc_strided *output, size_t frames);

/* The same for interleaved audio. `output` may be `input` if they have as many channels. */
static inline void anc_convolver_run(anc_convolver *convolver, const float *input, float *output,
                                     size_t frames)
{
    anc_convolver_run_strided(convolver, input, convolver->heads.inputs,
                              &(anc_strided){output, convolver->heads.outputs, 1}, frames);
}

#endif
