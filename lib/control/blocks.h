/* What the algorithms that learn by FFT share. They play through a convolver, with no delay, and
 * collect the sound in long blocks. The work on each block is cut into pieces of about one FFT,
 * which are dealt evenly over the grid blocks of the next. */
#ifndef ANC_CONTROL_BLOCKS_H
#define ANC_CONTROL_BLOCKS_H

#include "control/algorithm.h"

/* A block's work is a list of these, which ends with a zeroed one. */
typedef struct {
    size_t (*pieces)(const void *owner); /* stays the same through a block */
    void (*run)(void *owner, size_t piece);
} anc_phase;

typedef struct {
    size_t heard, collected;          /* frames of the current block */
    size_t start;                     /* its place in the references' rings */
    size_t half;                      /* and in the microphones' */
    bool is_spoiled;                  /* by a pause */
    bool was_spoiled, follows_gap;    /* the last block, and the one before that */
    size_t phase, piece, left, share; /* of the last block's work */
} anc_blocks_clock;

typedef struct {
    const anc_phase *phases;
    size_t block; /* a multiple of the grid */
    size_t size;  /* of the FFT; set by the owner before the layout */

    anc_fft fft;
    size_t bins;
    double gain, delay; /* the root of the secondary paths' energy, and its mean delay */
    anc_complex *paths; /* [J][K][bin], divided by that */
    anc_filters filters;
    anc_convolver convolver;
    float *coefficients;
    float *references; /* [I][size + block] */
    float *mics;       /* [K][2 * block] */
    anc_blocks_clock *clock;
} anc_blocks;

enum { ANC_BLOCKS_COEFFICIENTS, ANC_BLOCKS_MEMORY };
extern const anc_state_spec anc_blocks_state[];

/* The start of such an algorithm's instance. The calls below take that. */
typedef struct {
    anc_instance base;
    anc_blocks blocks;
} anc_block_learner;

void anc_blocks_configure(void *owner, const anc_phase *phases, double block_seconds);
void anc_blocks_layout(void *owner, anc_state *state);
anc_status anc_blocks_start(void *owner);
void anc_blocks_take_paths(void *owner);
void anc_blocks_release(void *owner);
void anc_blocks_listen(void *owner, const float *reference, size_t frames);
anc_status anc_blocks_render(void *owner, const float *reference, float *output, size_t frames);

/* Plays the coefficients from the next frame on. */
void anc_blocks_load(void *owner);

/* Collects what the microphones heard, and does the work that is due. A block in which adaptation
 * was paused gets none. */
void anc_blocks_collect(void *owner, const float *sound, size_t frames, bool paused);

/* For the phases. This leaves in the FFT's signal `count` frames of a reference, up to `before`
 * frames from the end of the last block, placed so that the block's end is the signal's. */
void anc_blocks_reference(const anc_blocks *blocks, size_t reference, size_t count, size_t before);

/* A microphone's last block. */
float *anc_blocks_mic(const anc_blocks *blocks, size_t mic);

/* Adds a microphone's block, with the mean taken off, to each loudspeaker's sum
 * [J][bin] through the reverse of its path. The first microphone starts the sums. */
void anc_blocks_project(const anc_block_learner *self, size_t mic, anc_complex *sums);

/* The count of pieces for a phase with one for each of these. */
size_t anc_each_reference(const void *owner);
size_t anc_each_filter(const void *owner);
size_t anc_each_mic(const void *owner);
size_t anc_just_once(const void *owner);

#endif
