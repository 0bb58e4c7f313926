/* What a control algorithm gives the shell. A new one is a file that defines an anc_algorithm, and
 * a row in algorithms.c.
 *
 * The stream is divided into spans, and those into blocks. The shell hands over each frame three
 * times, in runs that never cross the end of a span: to listen, to render, and to adapt. Listening
 * may run ahead of rendering, so that work on the reference alone is done in bulk. Every sample
 * that an algorithm sees is finite, and denormals are flushed. */
#ifndef ANC_CONTROL_ALGORITHM_H
#define ANC_CONTROL_ALGORITHM_H

#include "acoustics/plant.h"
#include "core/state.h"
#include "core/table.h"

/* The first member of every algorithm's instance. */
typedef struct {
    const anc_plant *plant; /* at its own rate */

    /* From anc_shell_options. */
    size_t lookahead;
    double limit;
    bool guard, frozen;
    bool neutralise, internal_model, playback, modelling; /* these are the front's alone */
    size_t decimation;
    double probe, slack;
    const size_t *strikes; /* the guard's recent back-offs */

    /* From anc_filter_options, for an algorithm that lists those. The shell settles the taps, and
     * writes the coefficients to the learned row "coefficients". */
    size_t taps;
    const anc_entry *coefficients;

    /* Set by configure(). */
    size_t span, block; /* the block divides the span */
} anc_instance;

extern const anc_option_spec anc_shell_options[], anc_filter_options[];

#define ANC_LEAK_OPTION(settings)                                                                  \
    ANC_OPTION(settings, leak, REAL),                                                              \
        .max = 0.1, .live = true, .search_min = 1e-8, .search_max = 1e-3, .search_log = true,      \
        .description = "The share of the filter that is forgotten at each frame"

/* A step, halved for each of the guard's first few strikes. */
static inline double anc_with_care(const anc_instance *instance, double step)
{
    return *instance->strikes ? step / (1 << (*instance->strikes < 4 ? *instance->strikes : 4))
                              : step;
}

/* What came of a run of frames. */
typedef struct {
    const float *error;
    const float *output, *disturbance; /* as played, and as rebuilt; NULL unless `needs_output` */
    bool paused;                       /* learn nothing from these frames */
    double shrinkage; /* if `winds_up`: a share to take off the filter at each paused frame */
} anc_outcome;

/* The leak of paused frames. A filter that a step of 0 holds cannot wind up. */
static inline double anc_paused_leak(const anc_outcome *outcome, double step, double leak)
{
    return outcome->shrinkage > 0 ? leak + (step > 0 ? outcome->shrinkage : 0) : 0;
}

typedef struct {
    anc_signature signature; /* every table's offsets are within the instance */
    const anc_state_spec *state;
    size_t size; /* of the instance */

    /* Without this, adapt() may get a run's errors before render() is asked for it. That saves a
     * turn per frame when the errors are already known. */
    bool needs_output;

    bool winds_up; /* it learns from the error as it is, so an overloaded output would mislead it */
    bool hears_frequency;  /* its references are no sound */
    double filter_seconds; /* its default length, or 0 for the usual one */

    /* A handle that it takes as the option named by its kind, and that is stored with it. */
    const anc_class *held_class;
    const void *(*held)(const void *self);

    /* The life cycle, in order. Only configure() and start() may allocate. */
    anc_status (*configure)(void *self); /* derives defaults */
    anc_layout_fn layout;
    anc_status (*start)(void *self);
    void (*release)(void *self); /* may come at any stage */

    /* Real time. Any but render() may be NULL. */
    void (*listen)(void *self, const float *reference, size_t frames);
    anc_status (*render)(void *self, const float *reference, float *output, size_t frames);
    anc_status (*adapt)(void *self, const anc_outcome *outcome, size_t frames);
    void (*publish)(void *self); /* brings the learned rows up to date, and changes nothing else */
    void (*take_paths)(void *self); /* the values of its plant's secondary paths have changed */
    void (*adopt)(void *self);      /* takes up learned rows that were changed */

    /* Optional, and only for speed. A simulation tells how the errors of the next frames, already
     * heard, will follow from their output. The algorithm works them out for itself,
     * and is then asked to render and adapt them in one run, whatever its block. */
    void (*foresee)(void *self, const anc_loop *loop, size_t frames);
} anc_algorithm;

/* NULL past the last. */
const anc_algorithm *anc_algorithm_at(size_t index);
const char *anc_algorithm_name(size_t index);

extern const anc_algorithm anc_auto, anc_fxlms, anc_modified_fxlms, anc_pml_fxlms, anc_thf_fxlms,
    anc_frequency_fxlms, anc_tonal, anc_fixed, anc_neural, anc_custom;

#endif
