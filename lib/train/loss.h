/* A clip's error at its microphones, through the limit, the loudspeaker's curve and the secondary
 * paths, and that error's gradient. With a look-ahead of L, the noise comes L frames late, and the
 * first L frames of output are not played. */
#ifndef ANC_TRAIN_LOSS_H
#define ANC_TRAIN_LOSS_H

#include "dsp/fir.h"
#include "train/sampler.h"

typedef struct {
    const anc_sampler *sampler;
    size_t lookahead;
    bool is_relative; /* the clip's NMSE in dB; else it is the paper's mean square */
    anc_fir paths[2]; /* by anc_path, over the frames that are scored */
    float *signals, *errors;
} anc_loss;

/* Mean powers. */
typedef struct {
    double error, disturbance, loss;
} anc_clip_loss;

void anc_loss_layout(anc_loss *loss, anc_state *state);
anc_status anc_loss_start(anc_loss *loss);
void anc_loss_release(anc_loss *loss);

/* With a `weight` above 0, the gradient of the loss times that takes the output's place. */
anc_clip_loss anc_loss_of(const anc_loss *loss, const anc_clip_setting *clip, const size_t *mics,
                          const float *reference, float *output, double weight);

#endif
