/* A batch's loss and gradient, on threads.
 *
 * The batch is dealt into groups, each of which one worker takes through the model and back. The
 * groups' gradients are added in order, so the count of workers changes no bit. */
#ifndef ANC_TRAIN_CREW_H
#define ANC_TRAIN_CREW_H

#include "core/job.h"
#include "neural/model.h"
#include "train/loss.h"

typedef struct {
    size_t group, threads;
    bool relative;
} anc_crew_settings;

extern const anc_option_spec anc_crew_options[];

typedef struct anc_worker anc_worker;

typedef struct {
    anc_crew_settings settings;
    const anc_model *model;
    const anc_sampler *sampler;
    anc_job *job;
    double bytes_elsewhere; /* that the job holds */
    bool learns;            /* else it only measures */

    double least_bytes; /* with one worker */
    anc_state state;
    anc_worker *workers;
    size_t worker_count;
    anc_clip_loss *losses; /* [batch] */
    float *gradient;       /* as the model's values */

    /* Of the current batch. */
    size_t step, first_group, wave;
    bool is_normalising, wants_gradient;
} anc_crew;

/* With the first six members set. Refuses a model that does not fit the sampler. */
anc_status anc_crew_check(anc_crew *crew);
anc_status anc_crew_start(anc_crew *crew);
void anc_crew_release(anc_crew *crew);

/* Gives the means over a step's batch, and the gradient. Averaged tensors get the batch's values if
 * `is_normalising`. */
anc_status anc_crew_learn(anc_crew *crew, size_t step, bool is_normalising, anc_clip_loss *mean);

/* The NMSE in dB of the sum of some batches' means. */
double anc_crew_nmse(const anc_crew *crew, const anc_clip_loss *sum, size_t batches);

/* The NMSE in dB of the first batches. */
anc_status anc_crew_score(anc_crew *crew, size_t batches, double *nmse);

/* Runs a task for each of the model's tensors, which cannot be cancelled. */
void anc_crew_each_tensor(const anc_crew *crew, anc_task_fn run, void *context);

/* Whether the model is still to normalise by each batch's statistics. */
bool anc_is_unsettled(const anc_model *model);

#endif
