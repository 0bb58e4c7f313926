/* The closed loop.
 *
 * With a look-ahead of L, the controller's frame m hears the reference at m and is played at m - L.
 * Its first L frames fall before the start and are not played; past the end it hears silence. */
#ifndef ANC_CONTROL_CLOSED_LOOP_H
#define ANC_CONTROL_CLOSED_LOOP_H

#include "control/controller.h"
#include "control/scenario.h"
#include "core/random.h"

typedef struct {
    size_t lookahead, threads;
    const anc_entry *reference, *playback, *change_times, *change_plants;
    double sensor_noise;
    uint64_t seed;
} anc_simulation_settings;

typedef struct {
    anc_simulation_settings settings;
    anc_scenario scenario;
    anc_ctx *controller;
    anc_job job;
    anc_random reference_noise, error_noise;
    float *disturbance, *error, *output, *playback; /* the results */
    double *energies; /* [2][K]: of the disturbance, and of the error */

    /* For the current scene. */
    const anc_plant *plant;
    anc_state state;
    anc_speakers own, *speakers; /* those, or the controller's model if it is the same */
    anc_speakers alone;          /* for the playback by itself */
    float *music;                /* a span of that */
    float *heard_reference, *heard_error, *unplayed; /* a span of each */
    float *foreseen;                                 /* a grid block of sound */
} anc_simulation;

/* Given the disturbance, runs the controller through every scene and fills in the other results. */
anc_status anc_simulation_play(anc_simulation *run);

#endif
