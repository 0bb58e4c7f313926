/* Score an algorithm of your own: here, FxLMS that uses only the sign of the error.
 *
 *     cc 03_own_algorithm.c $(pkg-config --cflags --libs libanc) -lm && ./a.out */
#include <anc/anc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TAPS 512
#define STEP 0.001f

typedef struct {
    const float *secondary_path;
    float weights[TAPS];
    float heard[TAPS];    /* the reference, newest first */
    float filtered[TAPS]; /* the same, through the secondary path */
} sign_error_fxlms;

static float dot(const float *a, const float *b)
{
    float sum = 0;
    for (size_t tap = 0; tap < TAPS; tap++)
        sum += a[tap] * b[tap];
    return sum;
}

static void push(float *history, float value)
{
    memmove(history + 1, history, (TAPS - 1) * sizeof *history);
    history[0] = value;
}

/* With a block of 1, each call is for one frame. */
static anc_status render(void *user, const float *reference, float *output, size_t frames)
{
    sign_error_fxlms *self = user;
    (void)frames;
    push(self->heard, reference[0]);
    push(self->filtered, dot(self->secondary_path, self->heard));
    output[0] = dot(self->weights, self->heard);
    return ANC_OK;
}

static anc_status adapt(void *user, const float *error, const float *output,
                        const float *disturbance, size_t frames, int paused)
{
    sign_error_fxlms *self = user;
    (void)output, (void)disturbance, (void)frames;
    if (paused)
        return ANC_OK;
    const float norm = sqrtf(dot(self->filtered, self->filtered) + 1e-6f);
    const float step = copysignf(STEP / norm, error[0]);
    for (size_t tap = 0; tap < TAPS; tap++)
        self->weights[tap] -= step * self->filtered[tap];
    return ANC_OK;
}

static void check(anc_status status)
{
    if (status != ANC_OK) {
        fprintf(stderr, "%s\n", anc_last_error());
        exit(EXIT_FAILURE);
    }
}

static anc_plant *make_plant(void)
{
    const double size[] = {3, 4, 2};
    const double source[] = {1.5, 1, 1}, speaker[] = {1.5, 2.5, 1}, mic[] = {1.5, 3, 1};
    anc_options *options;
    anc_room *room;
    anc_plant *plant;
    check(anc_options_create(&options));
    check(anc_options_set_number(options, "taps", TAPS));
    check(anc_room_create(&room, size, NULL));
    check(anc_room_plant(&plant, room, source, 1, speaker, 1, mic, 1, options));
    anc_room_destroy(room);
    anc_options_destroy(options);
    return plant;
}

int main(void)
{
    anc_plant *plant = make_plant();
    sign_error_fxlms state = {.secondary_path = anc_plant_paths(plant, ANC_PATH_SECONDARY, NULL)};
    anc_options *options;
    anc_ctx *controller;
    check(anc_options_create(&options));
    check(anc_options_set_number(options, "block", 1));
    check(anc_ctx_create(&controller, "custom", plant, options));
    check(anc_ctx_set_callbacks(controller, render, adapt, &state));

    anc_result *sound, *run;
    check(anc_noise(&sound, "machine", 1, NULL));
    check(anc_simulate(&run, plant, controller, anc_result_floats(sound, "samples"),
                       anc_result_size(sound, "samples", 0), 1, NULL));
    printf("sign-error: NMSE %.2f dB, look-ahead %g\n", anc_result_doubles(run, "nmse")[0],
           anc_result_number(run, "lookahead"));

    anc_result_destroy(run);
    anc_result_destroy(sound);
    anc_ctx_destroy(controller);
    anc_options_destroy(options);
    anc_plant_destroy(plant);
    return 0;
}
