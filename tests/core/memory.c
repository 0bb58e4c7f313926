/* Each allocation is made to fail in turn. A leak checker adds to what this shows. */
#include "support/allocations.h"
#include "support/files.h"
#include "support/signals.h"

/* Repeats `call`, which stores through `&made`, until it runs without a failure. */
#define FAIL_EACH(type, destroy, call)                                                             \
    for (size_t successes = 0;; successes++) {                                                     \
        __typeof__(type) *made = NULL;                                                             \
        fail_allocation_after(successes);                                                          \
        const anc_status status = (call);                                                          \
        if (!allocation_failed()) {                                                                \
            OK(status);                                                                            \
            cr_assert(successes > 0);                                                              \
            destroy(made);                                                                         \
            break;                                                                                 \
        }                                                                                          \
        REFUSED(status, ANC_ERR_MEMORY, "out of memory");                                          \
        cr_assert(made == NULL);                                                                   \
        anc_set_error(ANC_OK, "");                                                                 \
    }
#define FAIL_EACH_FOR_HANDLE(type, call) FAIL_EACH(type, anc_destroy, call)
#define FAIL_EACH_FOR_RESULT(call) FAIL_EACH(anc_result, anc_result_destroy, call)

static anc_plant *full_plant(void)
{
    return random_plant(1, 2, 2, 900,
                        and_floats(with("delay=3"), "feedback", scaled(white(20, 1), 20, 0.01F), 3,
                                   SHAPE(2, 1, 10)));
}

Test(memory, acoustics_survive_each_failure)
{
    const double size[] = {3, 4, 2}, a[] = {1, 1, 1}, b[] = {1, 2, 1}, c[] = {1, 3, 1};
    const anc_options *rir = with("taps=200 threads=1"),
                      *fed = with("taps=200 threads=1 feedback=1");
    const anc_room *room = MAKE(anc_room, anc_room_create, size, NULL);
    const anc_plant *plant = full_plant();
    const float *zeros = floats(20);
    FAIL_EACH(anc_options, anc_options_destroy, anc_options_create(&made));
    FAIL_EACH_FOR_HANDLE(anc_room, anc_room_create(&made, size, NULL));
    FAIL_EACH_FOR_RESULT(anc_room_rir(&made, room, a, b, 1, rir));
    FAIL_EACH_FOR_HANDLE(anc_plant, anc_room_plant(&made, room, a, 1, b, 1, c, 1, fed));
    FAIL_EACH_FOR_HANDLE(anc_stream, anc_stream_create(&made, plant));
    const float *noise = white(200, 1);
    const anc_field *field =
        MAKE(anc_field, anc_field_create, room, a, 1, b, 1, noise, noise, 200, rir);
    const anc_options *shells = with("shells=1 count=1 threads=1");
    FAIL_EACH_FOR_HANDLE(anc_field,
                         anc_field_create(&made, room, a, 1, b, 1, noise, noise, 200, rir));
    FAIL_EACH_FOR_RESULT(anc_field_by_radius(&made, field, c, 0.1, shells));
    FAIL_EACH_FOR_RESULT(anc_field_at(&made, field, c, 1, NULL));
    FAIL_EACH_FOR_HANDLE(anc_plant, anc_plant_create(&made, noise, SHAPE(1, 2, 9), noise,
                                                     SHAPE(2, 2, 9), RATE, NULL));
    FAIL_EACH_FOR_HANDLE(anc_plant, anc_plant_decimate(&made, plant, 2));
    FAIL_EACH_FOR_RESULT(anc_sphere(&made, a, 1, 5, NULL));
    FAIL_EACH_FOR_RESULT(anc_plant_conform(&made, plant, zeros, 10, 2, RATE));
}

Test(memory, control_survives_each_failure)
{
    anc_plant *plant = full_plant();
    anc_ctx *controller = new_controller("fxlms", plant, with("taps=20"));
    const float *noise = white(300, 1);
    const anc_options *design = with("taps=20 threads=1");
    anc_options *changing = with("change_times=0.01 threads=1");
    OK(anc_options_set_handles(changing, "change_plants", (void *[]){plant}, 1));
    for (size_t n = 0; anc_catalog_name("controller", n); n++) {
        const char *name = anc_catalog_name("controller", n);
        const anc_options *needed = needed_options(name, plant);
        FAIL_EACH_FOR_HANDLE(anc_ctx, anc_ctx_create(&made, name, plant, needed));
    }
    FAIL_EACH_FOR_HANDLE(anc_ctx, anc_design(&made, &plant, 1, &noise, SHAPE(300), 1, 1, design));
    FAIL_EACH_FOR_RESULT(anc_simulate(&made, plant, controller, noise, 300, 1, changing));
    FAIL_EACH_FOR_HANDLE(void, anc_copy(&made, controller));
    FAIL_EACH_FOR_RESULT(anc_describe(&made, controller));
    FAIL_EACH_FOR_RESULT(anc_catalog_describe(&made, "controller", "fxlms"));
    FAIL_EACH_FOR_RESULT(anc_build_info(&made));
}

Test(memory, options_survive_each_failure)
{
    anc_options *options = no_options();
    void *const plants[] = {full_plant()};
    FAIL_EACH_FOR_HANDLE(void, anc_options_set_number(options, "number", 1));
    FAIL_EACH_FOR_HANDLE(void, anc_options_set_text(options, "text", "some"));
    FAIL_EACH_FOR_HANDLE(void,
                         anc_options_set_doubles(options, "array", (double[]){1}, 1, SHAPE(1)));
    FAIL_EACH_FOR_HANDLE(void, anc_options_set_handles(options, "handles", plants, 1));
    cr_assert(anc_options_number(options, "number") == 1);
}

Test(memory, enhancers_survive_each_failure)
{
    const float *noise = white(300, 1);
    for (size_t n = 0; anc_catalog_name("enhancer", n); n++) {
        const char *method = anc_catalog_name("enhancer", n);
        const size_t references = (size_t)anc_result_number(
            RESULT(anc_catalog_describe, "enhancer", method), "takes_references");
        const anc_enhancer *enhancer =
            MAKE(anc_enhancer, anc_enhancer_create, method, RATE, 1, references, NULL);
        FAIL_EACH_FOR_RESULT(
            anc_enhance(&made, method, noise, 300, 1, noise, references, RATE, NULL));
        FAIL_EACH_FOR_HANDLE(void, anc_copy(&made, enhancer));
    }
    FAIL_EACH_FOR_RESULT(anc_mix(&made, noise, 300, 1, noise, 100, 1, 0, NULL));
    const float *speech = syllables(RATE, 1);
    const anc_options *active = with("level=active rate=%d", RATE);
    FAIL_EACH_FOR_RESULT(anc_mix(&made, speech, RATE, 1, noise, 100, 1, 0, active));
    const anc_options *steep = with("design=elliptic order=5 band=highpass");
    FAIL_EACH_FOR_HANDLE(anc_enhancer, anc_enhancer_create(&made, "iir", RATE, 1, 0, steep));
}

Test(memory, metrics_survive_each_failure)
{
    const char *names = "nmse snr nmse_over_time band_reduction worst_amplification";
    const float *noise = white(600, 1);
    metric_ctx *scorer = MAKE(metric_ctx, anc_metric_create, noise, 300, 2, 1000, names, NULL);
    FAIL_EACH_FOR_HANDLE(metric_ctx, anc_metric_create(&made, noise, 300, 2, 1000, names, NULL));
    FAIL_EACH_FOR_RESULT(anc_metric_score(&made, scorer, noise, 300, 2));
    FAIL_EACH_FOR_RESULT(anc_noise(&made, "pink", 0.01, NULL));
}

Test(memory, speech_metrics_survive_each_failure)
{
    const char *names = HAVE_PESQ ? "fitness cbak lsd si_sdr estoi" : "llr segsnr lsd si_sdr estoi";
    const float *clean = syllables(RATE, 1), *gap = with_jump(clean, RATE, RATE / 2, 400);
    const float *late = with_jump(gap, RATE, 0, 99);
    const anc_options *align = with("align=1");
    metric_ctx *scorer = MAKE(metric_ctx, anc_metric_create, clean, RATE, 1, RATE, names, align);
    FAIL_EACH_FOR_HANDLE(metric_ctx, anc_metric_create(&made, clean, RATE, 1, RATE, names, align));
    FAIL_EACH_FOR_RESULT(anc_metric_score(&made, scorer, late, RATE, 1));
}

Test(memory, a_batch_survives_each_failure)
{
    const float *clean = white(1000, 1), *signals[] = {clean, clean, clean, clean};
    const anc_options *options = with("threads=1");
    for (size_t successes = 0, failed = true; failed; successes++) {
        anc_result *result = NULL;
        fail_allocation_after(successes);
        const anc_status status = anc_metric_batch(&result, signals, SHAPE(1000, 1000, 1000, 10),
                                                   SHAPE(1, 1, 1, 1), 2, RATE, "llr", options);
        failed = allocation_failed();
        if (status != ANC_OK)
            REFUSED(status, ANC_ERR_MEMORY, "out of memory");
        else
            cr_assert(anc_result_size(keep_result(result), "failed", 0) ==
                      1 + !anc_result_size(result, "llr", 0));
        cr_assert(failed || (status == ANC_OK && anc_result_size(result, "llr", 0) == 1));
    }
}

Test(memory, storage_survives_each_failure, .disabled = !HAVE_STORAGE)
{
    const anc_ctx *controller = new_controller("fxlms", full_plant(), with("taps=20"));
    const char *path = scratch("controller");
    FAIL_EACH_FOR_HANDLE(void, anc_save(controller, path));
    FAIL_EACH_FOR_HANDLE(void, anc_load(&made, path));
    cr_assert(scratch_count() == 1);
    FAIL_EACH_FOR_HANDLE(anc_model, anc_model_bundled(&made));
    const anc_result *frozen = RESULT(anc_freeze, controller);
    FAIL_EACH_FOR_RESULT(anc_freeze(&made, controller));
    FAIL_EACH_FOR_HANDLE(void, anc_thaw(&made, anc_result_bytes(frozen, "bytes"),
                                        anc_result_size(frozen, "bytes", 0)));
}

Test(memory, a_checkpoint_survives_each_failure, .disabled = !HAVE_STORAGE)
{
    anc_plant *plant = random_plant(1, 1, 1, 20, NULL);
    const float *noise = white(600, 1);
    const anc_sampler *clips = MAKE(anc_sampler, anc_sampler_create, &plant, 1, &noise, SHAPE(600),
                                    1, 1, with("batch=1 clip_seconds=0.01"));
    anc_model *model =
        MAKE(anc_model, anc_model_create, "hybrid", with("width=1 layers=1 taps=8 layer_taps=8"));
    const anc_options *training = with("steps=1 threads=1");
    const char *path = scratch("checkpoint");
    for (size_t round = 0; round < 2; round++) /* the first writes it, and the second resumes */
        FAIL_EACH_FOR_RESULT(anc_train(&made, model, clips, clips, path, training));
    cr_assert(scratch_count() == 1);
}

Test(memory, resampling_survives_each_failure, .disabled = !HAVE_SOXR)
{
    const float *sound = syllables(RATE, 1);
    const anc_options *second = with("channel=1");
    FAIL_EACH_FOR_RESULT(anc_resample(&made, sound, 100, 2, RATE, 8000));
    FAIL_EACH_FOR_HANDLE(metric_ctx,
                         anc_metric_create(&made, sound, RATE / 2, 2, 44100, "segsnr", second));
}

Test(memory, sound_files_survive_each_failure, .disabled = !HAVE_SNDFILE)
{
    const char *path = scratch("a.wav");
    const float *noise = white(100, 1);
    FAIL_EACH_FOR_HANDLE(void, anc_sound_write(path, noise, 100, 1, RATE, NULL));
    FAIL_EACH_FOR_RESULT(anc_sound_read(&made, path, NULL));
    FAIL_EACH_FOR_HANDLE(anc_reader, anc_reader_create(&made, path, NULL));
    FAIL_EACH_FOR_HANDLE(anc_writer, anc_writer_create(&made, path, 1, RATE, NULL));
    cr_assert(scratch_count() == 1);
}

static anc_status slope(void *user, const double *x, size_t count, double *value)
{
    (void)user, (void)count;
    *value = *x;
    return ANC_OK;
}

static anc_status seed_of(void *user, anc_options *settings, double *value)
{
    (void)user;
    *value = anc_options_number(settings, "seed");
    return ANC_OK;
}

Test(memory, optimizers_survive_each_failure)
{
    const double bounds[] = {0, 1};
    const anc_options *options = with("evaluations=50 start=0.5"), *grid = with("social=1");
    for (size_t n = 0; anc_catalog_name("optimizer", n); n++) {
        const char *method = anc_catalog_name("optimizer", n);
        const opt_ctx *optimizer = MAKE(opt_ctx, anc_opt_create, method, bounds, 1, options);
        FAIL_EACH_FOR_RESULT(anc_minimize(&made, method, slope, NULL, bounds, 1, options));
        FAIL_EACH_FOR_HANDLE(void, anc_copy(&made, optimizer));
        FAIL_EACH_FOR_HANDLE(opt_ctx, anc_opt_create(&made, method, bounds, 1, options));
    }
    FAIL_EACH_FOR_RESULT(anc_grid_search(&made, seed_of, NULL, grid, NULL));
}

Test(memory, tuning_survives_each_failure)
{
    const float *noise = white(600, 1), *noisy = white(600, 2);
    const anc_options *options = with("evaluations=4 threads=1");
    const char *const methods[] = {"iir", "wiener", "nlms"};
    for (size_t m = 0; m < COUNT(methods); m++) {
        const float *reference = m == 2 ? noise : NULL;
        const anc_enhancer *start = MAKE(anc_enhancer, anc_enhancer_create, methods[m], 4000, 1,
                                         m == 2, m == 2 ? with("taps=2") : NULL);
        anc_tuner *tuner = MAKE(anc_tuner, anc_tuner_create, start);
        FAIL_EACH_FOR_HANDLE(
            void, anc_tuner_add_pair(tuner, ANC_CASE_TRAINING, noise, 600, noisy, reference, 600));
        OK(anc_tuner_add_pair(tuner, ANC_CASE_VALIDATION, noise, 600, noisy, reference, 600));
        OK(anc_tuner_add_metric(tuner, "snr", 1));
        if (reference)
            OK(anc_tuner_set_range(tuner, "coefficients", NAN, NAN));
        FAIL_EACH_FOR_HANDLE(anc_tuner, anc_tuner_create(&made, start));
        FAIL_EACH_FOR_RESULT(anc_tune(&made, tuner, NULL, options));
        FAIL_EACH_FOR_HANDLE(anc_enhancer, anc_tuner_enhancer(&made, tuner));
    }
    const anc_plant *plant = random_plant(1, 1, 1, 20, NULL);
    anc_tuner *tuner =
        MAKE(anc_tuner, anc_tuner_create, new_controller("fxlms", plant, with("taps=8")));
    FAIL_EACH_FOR_HANDLE(void, anc_tuner_add_noise(tuner, ANC_CASE_TRAINING, plant, noise, 600, 1));
    FAIL_EACH_FOR_HANDLE(void, anc_tuner_set_range(tuner, "step", 0.01, 0.1));
    FAIL_EACH_FOR_RESULT(anc_tune(&made, tuner, NULL, options));
    FAIL_EACH_FOR_HANDLE(anc_ctx, anc_tuner_controller(&made, tuner));
}

Test(memory, models_and_training_survive_each_failure)
{
    anc_plant *plant = random_plant(1, 1, 1, 20, with("saturation=0.1"));
    const float *noise = white(600, 1);
    const anc_options *drawing = with("batch=2 clip_seconds=0.025 saturations=0.1");
    const anc_options *training = with("steps=1 threads=1");
    const anc_sampler *clips =
        MAKE(anc_sampler, anc_sampler_create, &plant, 1, &noise, SHAPE(600), 1, 1, drawing);
    FAIL_EACH_FOR_HANDLE(anc_sampler,
                         anc_sampler_create(&made, &plant, 1, &noise, SHAPE(600), 1, 1, drawing));
    FAIL_EACH_FOR_RESULT(anc_sampler_draw(&made, clips, 0));
    for (size_t n = 0; n < 2; n++) {
        const char *name = n ? "crn" : "hybrid";
        const anc_options *small = with(n ? "width=1" : "width=2 layers=1 taps=8 layer_taps=8");
        anc_model *model = MAKE(anc_model, anc_model_create, name, small);
        FAIL_EACH_FOR_HANDLE(anc_model, anc_model_create(&made, name, small));
        FAIL_EACH_FOR_RESULT(anc_train(&made, model, clips, clips, NULL, training));
        FAIL_EACH_FOR_RESULT(anc_train_gradients(&made, model, clips, 0, NULL));
        FAIL_EACH_FOR_RESULT(anc_model_run(&made, model, noise, 600, 1, NULL));
        FAIL_EACH_FOR_RESULT(anc_model_weights(&made, model));
        const anc_ctx *controller = new_controller("neural", plant, holding(model));
        FAIL_EACH_FOR_HANDLE(void, anc_copy(&made, controller));
    }
}

Test(memory, the_calls_for_a_rig_survive_each_failure)
{
    const anc_plant *plant = full_plant();
    const float *noise = white(1100, 1);
    anc_options *options = and_floats(with("taps=2"), "noise_reference", noise, 1, SHAPE(1100));
    and_floats(options, "noise_error", noise, 1, SHAPE(1100));
    const anc_options *all = with("taps=8 playback=1 modelling=1 decimation=2 internal_model=1");
    const anc_options *brief = with("taps=8 milliseconds=1 threads=1");
    FAIL_EACH_FOR_HANDLE(anc_ctx, anc_ctx_create(&made, "fxlms", plant, all));
    FAIL_EACH_FOR_RESULT(anc_excitation(&made, 1, 0.01, NULL));
    FAIL_EACH_FOR_RESULT(anc_identify(&made, noise, 1100, 1, noise, 1100, 1, RATE, options));
    FAIL_EACH_FOR_RESULT(anc_report(&made, plant, noise, 1100, 1, brief));
    const anc_result *found = RESULT(anc_identify, noise, 1100, 1, noise, 1100, 1, RATE, options);
    FAIL_EACH_FOR_HANDLE(anc_plant, anc_identified_plant(&made, found));
    anc_ctx *running = new_controller("fxlms", plant, with("taps=8 slack=0.01"));
    FAIL_EACH_FOR_HANDLE(void, anc_ctx_offer(running, plant, noise, 16));
    FAIL_EACH_FOR_HANDLE(anc_plant, anc_ctx_estimate(&made, running));
}
