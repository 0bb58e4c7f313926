#include "fuzz/calls.h"

#include "fuzz/use.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FIRST test_signal(0, call->level)
#define SECOND test_signal(1, call->level)
#define THING(type, function, ...)                                                                 \
    type *made = NULL;                                                                             \
    const anc_status making = function(&made, __VA_ARGS__);                                        \
    const anc_status status = use_thing(making, made, call->level)
#define RESULT(function, ...)                                                                      \
    anc_result *given = NULL;                                                                      \
    const anc_status giving = function(&given, __VA_ARGS__);                                       \
    const anc_status status = use_result(giving, given)

static const double size[] = {3, 4, 2}, centre[] = {2, 3, 1};
static const double sources[] = {1, 1, 1, 2, 1, 1, 1, 1, 1.5, 2, 1, 1.5};
static const double speakers[] = {1, 2, 1, 2, 2, 1, 1, 2, 1.5, 2, 2, 1.5};
static const double mics[] = {1, 3, 1, 2, 3, 1, 1, 3, 1.5, 2, 3, 1.5};

/* What a call needs beside its options. Each is NULL if it was refused, which the call must bear.
 */
static struct {
    anc_room *room;
    anc_plant *plant;
} around;

static anc_options *numbers(const char *const *names, const double *values)
{
    anc_options *options;
    promise(anc_options_create(&options) == ANC_OK, "options can be made");
    for (; *names; names++)
        anc_options_set_number(options, *names, *values++);
    return options;
}

static anc_model *small_model(const fuzz_call *call)
{
    anc_model *model = NULL;
    anc_options *options =
        numbers((const char *[]){"references", "speakers", "rate", "width", "layers", "taps",
                                 "layer_taps", NULL},
                (double[]){(double)call->inputs, (double)call->speakers, call->rate, 2, 1, 8, 8});
    explained(anc_model_create(&model, "hybrid", options));
    anc_options_destroy(options);
    return model;
}

static anc_status make_plant(anc_plant **plant, const fuzz_call *call, const anc_options *options)
{
    return anc_plant_create(plant, test_signal(0, 0.3), (size_t[]){call->inputs, call->mics, 40},
                            test_signal(1, 0.3), (size_t[]){call->speakers, call->mics, 20},
                            call->rate, options);
}

static anc_status make_clips(anc_sampler **clips, const fuzz_call *call, const anc_options *options)
{
    return anc_sampler_create(clips, &around.plant, 1, (const float *[]){FIRST}, &call->frames, 1,
                              call->inputs, options);
}

static anc_status call_controller(const fuzz_call *call)
{
    anc_model *model = strcmp(call->name, "neural") == 0 ? small_model(call) : NULL;
    if (model)
        anc_options_set_handles(call->options, "model", (void *[]){model}, 1);
    anc_model_destroy(model);
    THING(anc_ctx, anc_ctx_create, call->name, around.plant, call->options);
    return status;
}

static anc_status call_enhancer(const fuzz_call *call)
{
    anc_result *about = NULL;
    anc_catalog_describe(&about, "enhancer", call->name);
    const size_t references = anc_result_number(about, "takes_references") > 0 ? call->inputs : 0;
    anc_result_destroy(about);
    RESULT(anc_enhance, call->name, FIRST, call->frames, call->mics, references ? SECOND : NULL,
           references, call->rate, call->options);
    anc_enhancer *enhancer = NULL;
    const anc_status making = anc_enhancer_create(&enhancer, call->name, call->rate, call->mics,
                                                  references, call->options);
    use_thing(making, enhancer, call->level);
    return status;
}

static anc_status call_optimizer(const fuzz_call *call)
{
    const double bounds[] = {1, call->number + 4, -call->number, call->number, 2, 2, 1, 9};
    THING(opt_ctx, anc_opt_create, call->name, bounds,
          call->inputs + call->mics > 4 ? 4 : call->inputs + call->mics, call->options);
    return status;
}

static anc_status call_model(const fuzz_call *call)
{
    THING(anc_model, anc_model_create, call->name, call->options);
    return status;
}

/* The degraded signal is the clean one, `number` frames early and with some of another. */
static anc_status call_metric(const fuzz_call *call)
{
    static float degraded[MOST_FRAMES * MOST_CHANNELS];
    const size_t early = call->number > 0 && call->number < MOST_FRAMES ? (size_t)call->number : 0;
    const size_t count = call->frames * call->mics;
    const float *clean = FIRST, *other = test_signal(1, 0.01);
    for (size_t n = 0; n < count; n++)
        degraded[n] = other[n] + (n + early < count ? clean[n + early] : 0);
    metric_ctx *scorer = NULL;
    const anc_status making = explained(anc_metric_create(&scorer, clean, call->frames, call->mics,
                                                          call->rate, call->name, call->options));
    if (making != ANC_OK)
        return making;
    RESULT(anc_metric_score, scorer, degraded, call->frames, call->mics);
    use_thing(making, scorer, 0);
    return status;
}

static anc_status call_score(const fuzz_call *call)
{
    fuzz_call named = *call;
    named.name = "snr nmse_over_time";
    return call_metric(&named);
}

static anc_status call_score_batch(const fuzz_call *call)
{
    RESULT(anc_metric_batch, (const float *[]){FIRST, SECOND},
           (size_t[]){call->frames, call->frames}, (size_t[]){call->mics, call->inputs}, 1,
           call->rate, "segsnr", call->options);
    return status;
}

static anc_status call_room(const fuzz_call *call)
{
    THING(anc_room, anc_room_create, (double[]){3, 4, 2 * call->number}, call->options);
    return status;
}

static anc_status call_rir(const fuzz_call *call)
{
    RESULT(anc_room_rir, around.room, (double[]){1, 1, call->number}, mics, call->mics,
           call->options);
    return status;
}

static anc_status call_room_plant(const fuzz_call *call)
{
    THING(anc_plant, anc_room_plant, around.room, sources, call->inputs, speakers, call->speakers,
          mics, call->mics, call->options);
    return status;
}

static anc_status call_sphere(const fuzz_call *call)
{
    RESULT(anc_sphere, (double[]){call->level, 0, 0}, call->number, call->mics, call->options);
    return status;
}

static anc_status call_plant(const fuzz_call *call)
{
    THING(anc_plant, make_plant, call, call->options);
    return status;
}

static anc_status call_design(const fuzz_call *call)
{
    THING(anc_ctx, anc_design, &around.plant, 1, (const float *[]){FIRST}, &call->frames, 1,
          call->inputs, call->options);
    return status;
}

static anc_status call_simulate(const fuzz_call *call)
{
    anc_ctx *controller = NULL;
    anc_options *short_filter = numbers((const char *[]){"taps", NULL}, (double[]){16});
    explained(anc_ctx_create(&controller, "fxlms", around.plant, short_filter));
    anc_options_destroy(short_filter);
    RESULT(anc_simulate, around.plant, controller, FIRST, call->frames, call->inputs,
           call->options);
    anc_ctx_destroy(controller);
    return status;
}

static anc_status call_mix(const fuzz_call *call)
{
    RESULT(anc_mix, FIRST, call->frames, call->mics, SECOND, call->frames / 2, call->inputs,
           call->number, call->options);
    return status;
}

static anc_status call_noise(const fuzz_call *call)
{
    static const char *const kinds[] = {"white", "pink", "machine"};
    RESULT(anc_noise, kinds[call->mics % 3], call->number / 10, call->options);
    return status;
}

static anc_status write_and_read(const fuzz_call *call, const anc_options *writing,
                                 const anc_options *reading)
{
    char path[4200];
    (void)snprintf(path, sizeof path, "%s.wav", file_with("", 0));
    const anc_status written =
        explained(anc_sound_write(path, FIRST, call->frames, call->mics, call->rate, writing));
    if (written != ANC_OK)
        return written;
    RESULT(anc_sound_read, path, reading);
    unlink(path);
    return status;
}

static anc_status call_read(const fuzz_call *call)
{
    return write_and_read(call, NULL, call->options);
}

static anc_status call_write(const fuzz_call *call)
{
    return write_and_read(call, call->options, NULL);
}

static anc_status call_minimize(const fuzz_call *call)
{
    RESULT(anc_minimize, "pso", sum_of_squares, NULL, (double[]){-1, call->number}, 1,
           call->options);
    return status;
}

static anc_status seed_of(void *user, anc_options *settings, double *value)
{
    *value = anc_options_number(settings, "seed");
    return ++*(int *)user < 1000 ? ANC_OK : anc_set_error(ANC_ERR_CALLBACK, "enough");
}

static anc_status call_grid_search(const fuzz_call *call)
{
    anc_options *grid = numbers((const char *[]){"social", NULL}, &call->number);
    RESULT(anc_grid_search, seed_of, &(int){0}, grid, call->options);
    anc_options_destroy(grid);
    return status;
}

static anc_status call_tune(const fuzz_call *call)
{
    anc_enhancer *start = NULL;
    anc_tuner *tuner = NULL;
    explained(anc_enhancer_create(&start, "iir", call->rate, call->mics, 0, NULL));
    explained(anc_tuner_create(&tuner, start));
    explained(anc_tuner_add_pair(tuner, ANC_CASE_TRAINING, FIRST, call->frames, SECOND, NULL,
                                 call->frames));
    explained(anc_tuner_add_metric(tuner, "snr", call->number));
    if (isnan(anc_options_number(call->options, "evaluations")))
        anc_options_set_number(call->options, "evaluations", 12);
    RESULT(anc_tune, tuner, NULL, call->options);
    anc_tuner_destroy(tuner);
    anc_enhancer_destroy(start);
    return status;
}

static anc_status call_field(const fuzz_call *call)
{
    anc_field *field = NULL;
    anc_result *result = NULL;
    explained(anc_field_create(&field, around.room, sources, call->inputs, speakers, call->speakers,
                               FIRST, SECOND, call->frames, NULL));
    const anc_status status =
        strcmp(call->name, "field_at") == 0
            ? anc_field_at(&result, field, (double[]){2, 3, call->number}, 1, call->options)
            : anc_field_by_radius(&result, field, centre, call->number / 10, call->options);
    anc_field_destroy(field);
    return use_result(status, result);
}

static anc_status call_excitation(const fuzz_call *call)
{
    RESULT(anc_excitation, call->speakers, call->number / 10, call->options);
    return status;
}

static anc_status call_identify(const fuzz_call *call)
{
    anc_result *found = NULL;
    anc_plant *plant = NULL;
    const anc_status status =
        anc_identify(&found, test_signal(0, 0.1), MOST_FRAMES, call->speakers, FIRST, call->frames,
                     call->mics, call->rate, call->options);
    if (found) {
        const anc_status making = anc_identified_plant(&plant, found);
        use_thing(making, plant, 0.1);
    }
    return use_result(status, found);
}

static anc_status call_report(const fuzz_call *call)
{
    RESULT(anc_report, around.plant, FIRST, call->frames, call->inputs, call->options);
    return status;
}

static anc_status call_sampler(const fuzz_call *call)
{
    anc_sampler *clips = NULL;
    const anc_status making = explained(make_clips(&clips, call, call->options));
    if (making != ANC_OK)
        return making;
    RESULT(anc_sampler_draw, clips, (size_t)-1);
    anc_sampler_destroy(clips);
    return status;
}

static anc_status call_training(const fuzz_call *call)
{
    anc_sampler *clips = NULL;
    anc_result *result = NULL;
    anc_model *model = small_model(call);
    anc_options *few =
        numbers((const char *[]){"batch", "clip_seconds", NULL}, (double[]){2, 0.05});
    explained(make_clips(&clips, call, few));
    const anc_status status = strcmp(call->name, "train") == 0
                                  ? anc_train(&result, model, clips, clips, NULL, call->options)
                                  : anc_train_gradients(&result, model, clips, 0, call->options);
    anc_options_destroy(few);
    anc_sampler_destroy(clips);
    use_thing(model ? ANC_OK : ANC_ERR_ARGUMENT, model, 0.1);
    return use_result(status, result);
}

#define CALL(name)                                                                                 \
    {                                                                                              \
#name, call_##name                                                                         \
    }
static const struct {
    const char *name; /* of a group, or of a call */
    anc_status (*make)(const fuzz_call *call);
} calls[] = {CALL(controller),
             CALL(enhancer),
             CALL(optimizer),
             CALL(model),
             CALL(metric),
             CALL(score),
             CALL(score_batch),
             CALL(room),
             CALL(rir),
             CALL(room_plant),
             CALL(sphere),
             CALL(plant),
             CALL(design),
             CALL(simulate),
             CALL(mix),
             CALL(noise),
             CALL(read),
             CALL(write),
             CALL(minimize),
             CALL(grid_search),
             CALL(tune),
             CALL(excitation),
             CALL(identify),
             CALL(report),
             CALL(sampler),
             {"field_at", call_field},
             {"field_by_radius", call_field},
             {"train", call_training},
             {"gradients", call_training}};

anc_status make_call(const char *group, const fuzz_call *call)
{
    const char *name = strcmp(group, "call") == 0 ? call->name : group;
    anc_options *dry = numbers((const char *[]){"t60", "rate", NULL}, (double[]){0.08, call->rate});
    explained(anc_room_create(&around.room, size, dry));
    explained(make_plant(&around.plant, call, NULL));
    anc_status status = anc_set_error(ANC_ERR_NAME, "");
    for (size_t n = 0; n < sizeof calls / sizeof *calls; n++)
        if (strcmp(calls[n].name, name) == 0)
            status = calls[n].make(call);
    anc_options_destroy(dry);
    anc_room_destroy(around.room);
    anc_plant_destroy(around.plant);
    memset(&around, 0, sizeof around);
    return status;
}
