#include "fuzz/use.h"

#include "fuzz/targets.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Enough for several blocks of any algorithm's default size. */
enum { USED_FRAMES = 700, SIGNAL_SIZE = MOST_FRAMES * MOST_CHANNELS };

static float output[SIGNAL_SIZE];
static char path[4096];
bool fuzz_is_patient;

void promise(bool holds, const char *what)
{
    if (holds)
        return;
    (void)fprintf(stderr, "A broken promise: %s. The last error: %s\n", what, anc_last_error());
    abort();
}

anc_status explained(anc_status status)
{
    promise(status == ANC_OK || *anc_last_error(), "a failure has a message");
    return status;
}

const float *test_signal(bool is_second, double level)
{
    static float signals[2][SIGNAL_SIZE];
    static double levels[2];
    uint32_t state = 1 + is_second;
    for (size_t n = 0; level != levels[is_second] && n < SIGNAL_SIZE; n++) {
        state = state * 1664525U + 1013904223U;
        const double value = level * (state / 2147483648.0 - 1) * (n % 2400 < 1700 ? 1 : 0.01);
        signals[is_second][n] = fabs(value) > 1e38 ? INFINITY : (float)value;
    }
    levels[is_second] = level;
    return signals[is_second];
}

static void remove_file(void)
{
    unlink(path);
}

const char *file_with(const void *bytes, size_t size)
{
    if (!*path) {
        const char *folder = getenv("TMPDIR");
        (void)snprintf(path, sizeof path, "%s/anc-fuzz-XXXXXX", folder ? folder : "/tmp");
        promise(close(mkstemp(path)) == 0 && atexit(remove_file) == 0, "a file can be made");
    }
    FILE *file = fopen(path, "wb");
    promise(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "it takes bytes");
    return path;
}

int impatient(void *user, double fraction)
{
    promise(fraction >= 0 && fraction <= 1, "progress is a fraction");
    return !fuzz_is_patient && ++*(int *)user > 8;
}

anc_status sum_of_squares(void *user, const double *x, size_t count, double *values)
{
    (void)user;
    for (size_t n = 0; n < count; n++)
        values[n] = x[n] * x[n];
    return ANC_OK;
}

static void check_finite(const float *samples, size_t count)
{
    for (size_t n = 0; n < count; n++)
        promise(isfinite(samples[n]), "audio is finite");
}

/* For a call that writes `count` samples whatever it was given. */
static void check_streamed(anc_status status, size_t count)
{
    promise(explained(status) == ANC_OK || status == ANC_ERR_NONFINITE ||
                status == ANC_ERR_DIVERGED,
            "a stream goes on");
    check_finite(output, count);
}

static bool is_small(const anc_plant *plant)
{
    return anc_plant_references(plant) <= MOST_CHANNELS &&
           anc_plant_speakers(plant) <= MOST_CHANNELS && anc_plant_mics(plant) <= MOST_CHANNELS;
}

static void use_room(void *room, double level)
{
    static const double source[] = {0.5, 0.5, 0.5}, mic[] = {1, 1, 1};
    anc_options *options;
    anc_result *result = NULL;
    (void)level;
    promise(anc_options_create(&options) == ANC_OK, "options can be made");
    anc_options_set_number(options, "taps", 200);
    anc_options_set_progress(options, impatient, &(int){0});
    const anc_status status = anc_room_rir(&result, room, source, mic, 1, options);
    use_result(status, result);
    anc_options_destroy(options);
}

static void use_plant(void *plant, double level)
{
    anc_stream *stream;
    if (!is_small(plant) || explained(anc_stream_create(&stream, plant)) != ANC_OK)
        return;
    const float *noise = anc_plant_paths(plant, ANC_PATH_PRIMARY, NULL) ? test_signal(0, level) : 0;
    check_streamed(anc_stream_process(stream, noise, test_signal(1, level), output, USED_FRAMES),
                   USED_FRAMES * anc_plant_mics(plant));
    anc_stream_destroy(stream);
}

static void use_controller(void *controller, double level)
{
    const anc_plant *plant = anc_ctx_plant(controller);
    if (!is_small(plant))
        return;
    const anc_status status = anc_ctx_process(controller, test_signal(0, level),
                                              test_signal(1, level), output, USED_FRAMES);
    if (explained(status) != ANC_ERR_ARGUMENT) /* a custom one has no callbacks */
        check_streamed(status, USED_FRAMES * anc_plant_speakers(plant));
    promise(anc_ctx_reset(controller, true) == ANC_OK, "a controller resets");
}

static void use_enhancer(void *enhancer, double level)
{
    const size_t channels = anc_enhancer_channels(enhancer),
                 references = anc_enhancer_references(enhancer);
    if (channels > MOST_CHANNELS || references > MOST_CHANNELS)
        return;
    check_streamed(anc_enhancer_process(enhancer, test_signal(0, level),
                                        references ? test_signal(1, level) : NULL, output,
                                        (size_t)3 * USED_FRAMES),
                   (size_t)3 * USED_FRAMES * channels);
}

static void use_optimizer(void *optimizer, double level)
{
    static double values[SIGNAL_SIZE];
    const double *points;
    size_t count;
    anc_result *about;
    promise(anc_describe(&about, optimizer) == ANC_OK, "an optimiser describes itself");
    const double *bounds = anc_result_doubles(about, "bounds");
    const size_t variables = anc_opt_variables(optimizer);
    for (int batch = 0; batch < 6; batch++) {
        promise(anc_opt_ask(optimizer, &points, &count) == ANC_OK, "an optimiser asks");
        if (count == 0 || count > SIGNAL_SIZE)
            break;
        for (size_t n = 0; n < count * variables; n++) {
            const double *own = bounds + 2 * (n % variables);
            promise(points[n] >= own[0] && points[n] <= own[1], "points are within the bounds");
            values[n / variables] = level * points[n];
        }
        explained(anc_opt_tell(optimizer, points, values, count));
    }
    anc_result_destroy(about);
    about = NULL;
    explained(anc_opt_result(&about, optimizer));
    anc_result_destroy(about);
}

static void use_model(void *model, double level)
{
    anc_result *result = NULL;
    const anc_status status = anc_model_run(&result, model, test_signal(0, level), 400, 1, NULL);
    use_result(status, result);
}

/* Whatever can be described whole must come back from that. */
static void check_copy(const void *thing)
{
    void *copy = NULL;
    const anc_status status = explained(anc_copy(&copy, thing));
    promise(status == ANC_OK || status == ANC_ERR_MEMORY || strstr(anc_last_error(), "be copied"),
            "a thing can be copied");
    anc_destroy(copy);
}

anc_status use_thing(anc_status status, void *thing, double level)
{
    static const struct {
        const char *kind;
        void (*use)(void *thing, double level);
    } uses[] = {
        {"room", use_room},         {"plant", use_plant},         {"controller", use_controller},
        {"enhancer", use_enhancer}, {"optimizer", use_optimizer}, {"model", use_model}};
    promise((explained(status) == ANC_OK) == (thing != NULL), "only success makes a handle");
    for (size_t n = 0; thing && n < sizeof uses / sizeof *uses; n++)
        if (strcmp(anc_kind(thing), uses[n].kind) == 0)
            uses[n].use(thing, level);
    if (thing)
        check_copy(thing);
    anc_destroy(thing);
    return status;
}

anc_status use_result(anc_status status, anc_result *result)
{
    promise((explained(status) == ANC_OK) == (result != NULL), "only success makes a result");
    const char *name;
    for (size_t n = 0; (name = anc_result_name(result, n)) != NULL; n++) {
        size_t count = 1;
        for (size_t axis = 0; axis < anc_result_rank(result, name); axis++)
            count *= anc_result_size(result, name, axis);
        if (anc_result_floats(result, name))
            check_finite(anc_result_floats(result, name), count);
        for (size_t m = 0; anc_result_doubles(result, name) && m < count; m++)
            promise(!isnan(anc_result_doubles(result, name)[m]), name);
    }
    anc_result_destroy(result);
    return status;
}
