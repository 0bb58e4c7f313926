/* Resampling of whole signals through the filter that Octave's resample() designs: a
 * Kaiser-windowed sinc that is 60 dB down, with a transition a tenth as wide as its passband. It is
 * for measures whose published values depend on that filter; libsoxr's is better for anything
 * else. */
#ifndef ANC_DSP_POLYPHASE_H
#define ANC_DSP_POLYPHASE_H

#include "core/state.h"

/* A period is `down` input samples, and `up` output samples, which are its phases. */
typedef struct {
    size_t up, down;
    size_t half;    /* the filter has twice this and one taps, at up times the input's rate */
    size_t groups;  /* of phases; those of a group start at the same input */
    size_t taps;    /* that any phase of a group needs */
    size_t before;  /* input samples that precede a period's own */
    float *filters; /* [phase][tap] */
    float *input;   /* of a run of periods, or the filter while it is designed */
    float *output;  /* [period][phase], with whole groups of phases */
    anc_state state;
} anc_polyphase;

/* Whether the rates' ratio has terms small enough, as all the usual rates have. */
bool anc_polyphase_suits(int rate, int new_rate);

/* Sets up a zeroed one for such rates. Releasing one that is zeroed is fine. */
anc_status anc_polyphase_create(anc_polyphase *resampler, int rate, int new_rate);
void anc_polyphase_release(anc_polyphase *resampler);

size_t anc_polyphase_length(const anc_polyphase *resampler, size_t frames);
void anc_polyphase_run(const anc_polyphase *resampler, float *output, const float *input,
                       size_t frames);

#endif
