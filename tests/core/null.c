/* Every public function, with NULL for each pointer in turn. */
#include "support/files.h"
#include "support/signals.h"

#define NO(call) REFUSED(call, ANC_ERR_ARGUMENT, "NULL")

static float x[4] = {1, 1, 1, 1};
static const double a[] = {1, 1, 1}, b[] = {1, 2, 1}, c[] = {3, 4, 2};
static const size_t ones[] = {1, 1, 1};
static anc_result *result;
static void *thing;

Test(null, destroying_it_does_nothing_and_asking_it_gives_nothing)
{
    anc_destroy(NULL);
    anc_options_destroy(NULL);
    anc_result_destroy(NULL);
    anc_room_destroy(NULL);
    anc_plant_destroy(NULL);
    anc_stream_destroy(NULL);
    anc_ctx_destroy(NULL);
    anc_metric_destroy(NULL);
    anc_reader_destroy(NULL);
    anc_writer_destroy(NULL);
    cr_assert(!anc_kind(NULL) && !anc_plant_retain(NULL) && !anc_plant_paths(NULL, 0, NULL));
    cr_assert(!anc_plant_references(NULL) && !anc_plant_speakers(NULL) && !anc_plant_mics(NULL) &&
              !anc_plant_rate(NULL));
    cr_assert(!anc_stream_plant(NULL) && !anc_stream_block(NULL) && !anc_ctx_plant(NULL) &&
              !anc_ctx_block(NULL));
    cr_assert(!anc_reader_rate(NULL) && !anc_reader_channels(NULL) && !anc_writer_channels(NULL));
    cr_assert(!anc_result_name(NULL, 0) && !anc_result_type(NULL, "a") &&
              isnan(anc_result_number(NULL, "a")));
    cr_assert(!anc_result_text(NULL, "a") && !anc_result_floats(NULL, "a") &&
              !anc_result_doubles(NULL, "a"));
    cr_assert(!anc_result_bytes(NULL, "a") && !anc_result_rank(NULL, "a") &&
              !anc_result_size(NULL, "a", 0));
    cr_assert(anc_set_error(ANC_ERR_IO, NULL) == ANC_ERR_IO && !*anc_last_error());
}

Test(null, is_refused_by_options_and_the_catalog)
{
    anc_options *options = no_options();
    NO(anc_options_create(NULL));
    NO(anc_options_set_number(NULL, "a", 1));
    NO(anc_options_set_number(options, NULL, 1));
    NO(anc_options_set_text(NULL, "a", "b"));
    NO(anc_options_set_text(options, NULL, "b"));
    NO(anc_options_set_text(options, "a", NULL));
    NO(anc_options_set_floats(NULL, "a", x, 1, ones));
    NO(anc_options_set_floats(options, NULL, x, 1, ones));
    NO(anc_options_set_doubles(options, "a", NULL, 1, ones));
    NO(anc_options_set_doubles(options, "a", a, 1, NULL));
    NO(anc_options_set_handles(options, "a", NULL, 1));
    NO(anc_options_set_handles(options, "a", (void *[]){NULL}, 1));
    NO(anc_options_set_progress(NULL, NULL, NULL));
    NO(anc_catalog_describe(NULL, "metric", "snr"));
    NO(anc_catalog_describe(&result, NULL, "snr"));
    NO(anc_catalog_describe(&result, "metric", NULL));
    NO(anc_build_info(NULL));
}

Test(null, is_refused_by_rooms)
{
    anc_room *room = MAKE(anc_room, anc_room_create, c, NULL);
    anc_plant *plant;
    NO(anc_room_create(NULL, c, NULL));
    NO(anc_room_create(&room, NULL, NULL));
    NO(anc_room_rir(NULL, room, a, b, 1, NULL));
    NO(anc_room_rir(&result, NULL, a, b, 1, NULL));
    NO(anc_room_rir(&result, room, NULL, b, 1, NULL));
    NO(anc_room_rir(&result, room, a, NULL, 1, NULL));
    NO(anc_room_plant(NULL, room, a, 1, b, 1, c, 1, NULL));
    NO(anc_room_plant(&plant, NULL, a, 1, b, 1, c, 1, NULL));
    NO(anc_room_plant(&plant, room, NULL, 1, b, 1, c, 1, NULL));
    NO(anc_room_plant(&plant, room, a, 1, NULL, 1, c, 1, NULL));
    NO(anc_room_plant(&plant, room, a, 1, b, 1, NULL, 1, NULL));
    NO(anc_sphere(NULL, a, 1, 1, NULL));
    NO(anc_sphere(&result, NULL, 1, 1, NULL));
}

Test(null, is_refused_by_plants_and_streams)
{
    anc_plant *plant = random_plant(1, 1, 1, 1, NULL);
    anc_stream *stream = MAKE(anc_stream, anc_stream_create, plant);
    NO(anc_plant_create(NULL, x, ones, x, ones, RATE, NULL));
    NO(anc_plant_create(&plant, x, NULL, x, ones, RATE, NULL));
    NO(anc_plant_create(&plant, x, ones, NULL, ones, RATE, NULL));
    NO(anc_plant_create(&plant, x, ones, x, NULL, RATE, NULL));
    NO(anc_plant_conform(NULL, plant, x, 1, 1, RATE));
    NO(anc_plant_conform(&result, NULL, x, 1, 1, RATE));
    NO(anc_plant_conform(&result, plant, NULL, 1, 1, RATE));
    NO(anc_stream_create(NULL, plant));
    NO(anc_stream_create(&stream, NULL));
    NO(anc_stream_reference(NULL, x, x, 1));
    NO(anc_stream_reference(stream, NULL, x, 1));
    NO(anc_stream_reference(stream, x, NULL, 1));
    NO(anc_stream_process(NULL, x, x, x, 1));
    NO(anc_stream_process(stream, x, x, NULL, 1));
    NO(anc_stream_reset(NULL));
}

Test(null, is_refused_by_controllers)
{
    const anc_plant *plant = random_plant(1, 1, 1, 1, NULL);
    anc_ctx *controller = new_controller("fxlms", plant, with("taps=1"));
    double value;
    NO(anc_ctx_create(NULL, "fxlms", plant, NULL));
    cr_assert(anc_ctx_status(NULL) == ANC_CTX_RUNNING && !*anc_ctx_reason(NULL));
    NO(anc_ctx_create(&controller, "fxlms", NULL, NULL));
    NO(anc_ctx_process(NULL, x, x, x, 1));
    NO(anc_ctx_process(controller, NULL, x, x, 1));
    NO(anc_ctx_process(controller, x, x, NULL, 1));
    NO(anc_ctx_render(NULL, x, x, 1));
    NO(anc_ctx_render(controller, NULL, x, 1));
    NO(anc_ctx_render(controller, x, NULL, 1));
    NO(anc_ctx_process_with(NULL, x, x, NULL, x, 1));
    NO(anc_ctx_render_with(NULL, x, NULL, x, 1));
    NO(anc_ctx_adapt(NULL, x, 1));
    NO(anc_ctx_adapt(controller, NULL, 1));
    NO(anc_ctx_reset(NULL, 0));
    NO(anc_ctx_get_option(NULL, "step", &value));
    NO(anc_ctx_get_option(controller, NULL, &value));
    NO(anc_ctx_get_option(controller, "step", NULL));
    NO(anc_ctx_set_option(NULL, "step", 1));
    NO(anc_ctx_set_option(controller, NULL, 1));
    NO(anc_ctx_get_coefficients(NULL, x, 1));
    NO(anc_ctx_get_coefficients(controller, NULL, 1));
    NO(anc_ctx_set_coefficients(NULL, x, 1));
    NO(anc_ctx_set_coefficients(controller, NULL, 1));
    NO(anc_ctx_set_callbacks(NULL, NULL, NULL, NULL));
    NO(anc_ctx_set_callbacks(new_controller("custom", plant, NULL), NULL, NULL, NULL));
}

Test(null, is_refused_by_enhancers)
{
    anc_enhancer *enhancer = MAKE(anc_enhancer, anc_enhancer_create, NULL, RATE, 1, 1, NULL);
    double value;
    anc_enhancer_destroy(NULL);
    cr_assert(!anc_enhancer_latency(NULL) && !anc_enhancer_rate(NULL) &&
              !anc_enhancer_channels(NULL) && !anc_enhancer_references(NULL));
    NO(anc_enhancer_create(NULL, NULL, RATE, 1, 0, NULL));
    NO(anc_enhancer_load(NULL, "file"));
    NO(anc_enhancer_process(NULL, x, x, x, 1));
    NO(anc_enhancer_process(enhancer, NULL, x, x, 1));
    NO(anc_enhancer_process(enhancer, x, NULL, x, 1));
    NO(anc_enhancer_process(enhancer, x, x, NULL, 1));
    NO(anc_enhancer_flush(NULL, x));
    NO(anc_enhancer_flush(enhancer, NULL));
    NO(anc_enhancer_reset(NULL, 0));
    NO(anc_enhancer_get_option(NULL, "taps", &value));
    NO(anc_enhancer_get_option(enhancer, NULL, &value));
    NO(anc_enhancer_get_option(enhancer, "taps", NULL));
    NO(anc_enhancer_set_option(NULL, "memory", 1));
    NO(anc_enhancer_set_option(enhancer, NULL, 1));
    NO(anc_enhance(NULL, NULL, x, 1, 1, NULL, 0, RATE, NULL));
    NO(anc_enhance(&result, NULL, NULL, 1, 1, NULL, 0, RATE, NULL));
    NO(anc_enhance(&result, NULL, x, 1, 1, NULL, 1, RATE, NULL));
    NO(anc_mix(NULL, x, 1, 1, x, 1, 1, 0, NULL));
    NO(anc_mix(&result, NULL, 1, 1, x, 1, 1, 0, NULL));
    NO(anc_mix(&result, x, 1, 1, NULL, 1, 1, 0, NULL));
}

Test(null, is_refused_by_jobs_and_metrics)
{
    anc_plant *plant = random_plant(1, 1, 1, 1, NULL);
    anc_ctx *controller = new_controller("fixed", plant, NULL);
    metric_ctx *scorer = MAKE(metric_ctx, anc_metric_create, x, 1, 1, RATE, "snr", NULL);
    const float *noise = x;
    NO(anc_design(NULL, &plant, 1, &noise, ones, 1, 1, NULL));
    NO(anc_design(&controller, NULL, 1, &noise, ones, 1, 1, NULL));
    NO(anc_design(&controller, (anc_plant *[]){NULL}, 1, &noise, ones, 1, 1, NULL));
    NO(anc_design(&controller, &plant, 1, NULL, ones, 1, 1, NULL));
    NO(anc_design(&controller, &plant, 1, (const float *[]){NULL}, ones, 1, 1, NULL));
    NO(anc_design(&controller, &plant, 1, &noise, NULL, 1, 1, NULL));
    NO(anc_simulate(NULL, plant, controller, x, 1, 1, NULL));
    NO(anc_simulate(&result, NULL, controller, x, 1, 1, NULL));
    NO(anc_simulate(&result, plant, NULL, x, 1, 1, NULL));
    NO(anc_simulate(&result, plant, controller, NULL, 1, 1, NULL));
    NO(anc_noise(NULL, "white", 1, NULL));
    NO(anc_noise(&result, NULL, 1, NULL));
    NO(anc_metric_create(NULL, x, 1, 1, RATE, "snr", NULL));
    NO(anc_metric_create(&scorer, NULL, 1, 1, RATE, "snr", NULL));
    NO(anc_metric_create(&scorer, x, 1, 1, RATE, NULL, NULL));
    const float *signals[] = {x, x};
    NO(anc_metric_batch(NULL, signals, SHAPE(1, 1), SHAPE(1, 1), 1, RATE, "snr", NULL));
    NO(anc_metric_batch(&result, NULL, SHAPE(1, 1), SHAPE(1, 1), 1, RATE, "snr", NULL));
    NO(anc_metric_batch(&result, signals, NULL, SHAPE(1, 1), 1, RATE, "snr", NULL));
    NO(anc_metric_batch(&result, signals, SHAPE(1, 1), NULL, 1, RATE, "snr", NULL));
    NO(anc_metric_batch(&result, signals, SHAPE(1, 1), SHAPE(1, 1), 1, RATE, NULL, NULL));
    NO(anc_metric_score(NULL, scorer, x, 1, 1));
    NO(anc_metric_score(&result, NULL, x, 1, 1));
    NO(anc_metric_score(&result, scorer, NULL, 1, 1));
}

Test(null, is_refused_by_storage)
{
    anc_plant *plant = random_plant(1, 1, 1, 1, NULL);
    const char *path = scratch("a");
    NO(anc_describe(NULL, plant));
    NO(anc_describe(&result, NULL));
    NO(anc_copy(NULL, plant));
    NO(anc_copy(&thing, NULL));
    NO(anc_save(NULL, path));
    NO(anc_save(plant, NULL));
    NO(anc_load(NULL, path));
    NO(anc_load(&thing, NULL));
    NO(anc_plant_load(&plant, NULL));
    NO(anc_ctx_load(NULL, path));
    NO(anc_freeze(NULL, plant));
    NO(anc_freeze(&result, NULL));
    NO(anc_thaw(NULL, x, sizeof x));
    NO(anc_thaw(&thing, NULL, 1));
}

Test(null, is_refused_by_sound_files, .disabled = !HAVE_SNDFILE)
{
    const char *path = scratch("a.wav");
    OK(anc_sound_write(path, x, 1, 1, RATE, NULL));
    anc_reader *reader = MAKE(anc_reader, anc_reader_create, path, NULL);
    anc_writer *writer = MAKE(anc_writer, anc_writer_create, path, 1, RATE, NULL);
    size_t frames;
    NO(anc_sound_read(NULL, path, NULL));
    NO(anc_sound_read(&result, NULL, NULL));
    NO(anc_sound_write(NULL, x, 1, 1, RATE, NULL));
    NO(anc_sound_write(path, NULL, 1, 1, RATE, NULL));
    NO(anc_check_audio(NULL, NULL, 1, 1));
    NO(anc_resample(NULL, x, 1, 1, RATE, RATE));
    NO(anc_resample(&result, NULL, 1, 1, RATE, RATE));
    NO(anc_reader_create(NULL, path, NULL));
    NO(anc_reader_create(&reader, NULL, NULL));
    NO(anc_reader_read(NULL, x, 1, &frames));
    NO(anc_reader_read(reader, NULL, 1, &frames));
    NO(anc_reader_read(reader, x, 1, NULL));
    NO(anc_writer_create(NULL, path, 1, RATE, NULL));
    NO(anc_writer_create(&writer, NULL, 1, RATE, NULL));
    NO(anc_writer_write(NULL, x, 1));
    NO(anc_writer_write(writer, NULL, 1));
    NO(anc_writer_finish(NULL));
}

static anc_status no_objective(void *user, const double *points, size_t count, double *values)
{
    (void)user, (void)points, (void)count;
    *values = 0;
    return ANC_OK;
}

Test(null, is_refused_by_optimizers)
{
    opt_ctx *optimizer = MAKE(opt_ctx, anc_opt_create, NULL, b, 1, NULL);
    const double *points;
    size_t count;
    anc_opt_destroy(NULL);
    cr_assert(!anc_opt_variables(NULL) && isnan(anc_options_number(NULL, "seed")) &&
              isnan(anc_options_number(no_options(), NULL)));
    NO(anc_opt_create(NULL, NULL, b, 1, NULL));
    NO(anc_opt_create(&optimizer, NULL, NULL, 1, NULL));
    NO(anc_opt_load(NULL, "file"));
    NO(anc_opt_ask(NULL, &points, &count));
    NO(anc_opt_ask(optimizer, NULL, &count));
    NO(anc_opt_ask(optimizer, &points, NULL));
    NO(anc_opt_tell(NULL, a, a, 1));
    NO(anc_opt_tell(optimizer, NULL, a, 1));
    NO(anc_opt_tell(optimizer, a, NULL, 1));
    NO(anc_opt_get_option(NULL, "target", &(double){0}));
    NO(anc_opt_get_option(optimizer, "target", NULL));
    NO(anc_opt_set_option(NULL, "target", 1));
    NO(anc_opt_set_option(optimizer, NULL, 1));
    NO(anc_opt_result(NULL, optimizer));
    NO(anc_opt_result(&result, NULL));
    NO(anc_opt_run(NULL, optimizer, no_objective, NULL, NULL));
    NO(anc_opt_run(&result, NULL, no_objective, NULL, NULL));
    NO(anc_minimize(&result, NULL, NULL, NULL, b, 1, NULL));
    NO(anc_minimize(&result, NULL, no_objective, NULL, NULL, 1, NULL));
    NO(anc_grid_search(NULL, NULL, NULL, no_options(), NULL));
    NO(anc_grid_search(&result, NULL, NULL, no_options(), NULL));
}

Test(null, is_refused_by_tuners)
{
    anc_enhancer *enhancer = MAKE(anc_enhancer, anc_enhancer_create, NULL, RATE, 1, 0, NULL);
    anc_tuner *tuner = MAKE(anc_tuner, anc_tuner_create, enhancer);
    anc_tuner_destroy(NULL);
    NO(anc_tuner_create(NULL, enhancer));
    NO(anc_tuner_create(&tuner, NULL));
    NO(anc_tuner_add_pair(NULL, ANC_CASE_TRAINING, x, 1, x, NULL, 1));
    NO(anc_tuner_add_pair(tuner, ANC_CASE_TRAINING, x, 1, NULL, NULL, 1));
    NO(anc_tuner_add_noise(NULL, ANC_CASE_TRAINING, NULL, x, 1, 1));
    NO(anc_tuner_add_noise(tuner, ANC_CASE_TRAINING, NULL, x, 1, 1));
    NO(anc_tuner_set_range(NULL, "reduction", 0, 1));
    NO(anc_tuner_set_range(tuner, NULL, 0, 1));
    NO(anc_tuner_add_metric(NULL, "snr", 1));
    NO(anc_tuner_add_metric(tuner, NULL, 1));
    NO(anc_tuner_set_measure(NULL, NULL, NULL));
    NO(anc_tune(NULL, tuner, NULL, NULL));
    NO(anc_tune(&result, NULL, NULL, NULL));
    NO(anc_tuner_enhancer(&enhancer, NULL));
    NO(anc_tuner_controller(NULL, NULL));
}

Test(null, is_refused_by_fields)
{
    const anc_room *room = MAKE(anc_room, anc_room_create, c, NULL);
    anc_field *field = MAKE(anc_field, anc_field_create, room, a, 1, b, 1, x, x, 4, NULL);
    anc_field_destroy(NULL);
    NO(anc_field_create(NULL, room, a, 1, b, 1, x, x, 4, NULL));
    NO(anc_field_create(&field, NULL, a, 1, b, 1, x, x, 4, NULL));
    NO(anc_field_create(&field, room, NULL, 1, b, 1, x, x, 4, NULL));
    NO(anc_field_create(&field, room, a, 1, NULL, 1, x, x, 4, NULL));
    NO(anc_field_create(&field, room, a, 1, b, 1, NULL, x, 4, NULL));
    NO(anc_field_create(&field, room, a, 1, b, 1, x, NULL, 4, NULL));
    NO(anc_field_at(NULL, field, a, 1, NULL));
    NO(anc_field_at(&result, NULL, a, 1, NULL));
    NO(anc_field_at(&result, field, NULL, 1, NULL));
    NO(anc_field_by_radius(NULL, field, a, 0.1, NULL));
    NO(anc_field_by_radius(&result, NULL, a, 0.1, NULL));
    NO(anc_field_by_radius(&result, field, NULL, 0.1, NULL));
}

Test(null, is_refused_by_models_and_training)
{
    anc_plant *plant = random_plant(1, 1, 1, 1, NULL);
    const float *noise = x;
    anc_model *model = MAKE(anc_model, anc_model_create, "hybrid", NULL);
    anc_sampler *clips = MAKE(anc_sampler, anc_sampler_create, &plant, 1, &noise, ones, 1, 1, NULL);
    anc_model_destroy(NULL);
    anc_sampler_destroy(NULL);
    NO(anc_model_create(NULL, "crn", NULL));
    NO(anc_model_create(&model, NULL, NULL));
    NO(anc_model_bundled(NULL));
    NO(anc_model_load(NULL, "file"));
    NO(anc_model_run(NULL, model, x, 1, 1, NULL));
    NO(anc_model_run(&result, NULL, x, 1, 1, NULL));
    NO(anc_model_run(&result, model, NULL, 1, 1, NULL));
    NO(anc_model_weights(NULL, model));
    NO(anc_model_weights(&result, NULL));
    NO(anc_model_set_weights(NULL, no_options()));
    NO(anc_model_set_weights(model, NULL));
    NO(anc_sampler_create(NULL, &plant, 1, &noise, ones, 1, 1, NULL));
    NO(anc_sampler_create(&clips, NULL, 1, &noise, ones, 1, 1, NULL));
    NO(anc_sampler_create(&clips, (anc_plant *[]){NULL}, 1, &noise, ones, 1, 1, NULL));
    NO(anc_sampler_create(&clips, &plant, 1, NULL, ones, 1, 1, NULL));
    NO(anc_sampler_create(&clips, &plant, 1, (const float *[]){NULL}, ones, 1, 1, NULL));
    NO(anc_sampler_create(&clips, &plant, 1, &noise, NULL, 1, 1, NULL));
    NO(anc_sampler_draw(NULL, clips, 0));
    NO(anc_sampler_draw(&result, NULL, 0));
    NO(anc_train(NULL, model, clips, NULL, NULL, NULL));
    NO(anc_train(&result, NULL, clips, NULL, NULL, NULL));
    NO(anc_train(&result, model, NULL, NULL, NULL, NULL));
    NO(anc_train_gradients(NULL, model, clips, 0, NULL));
    NO(anc_train_gradients(&result, NULL, clips, 0, NULL));
    NO(anc_train_gradients(&result, model, NULL, 0, NULL));
}

Test(null, is_refused_by_the_calls_for_a_rig)
{
    anc_plant *plant = random_plant(1, 1, 1, 1, NULL);
    anc_ctx *controller = new_controller("fixed", plant, NULL);
    cr_assert(!anc_ctx_inputs(NULL) && !anc_ctx_is_changing(NULL));
    NO(anc_excitation(NULL, 1, 1, NULL));
    NO(anc_identify(NULL, x, 4, 1, x, 4, 1, RATE, NULL));
    NO(anc_identify(&result, NULL, 4, 1, x, 4, 1, RATE, NULL));
    NO(anc_identify(&result, x, 4, 1, NULL, 4, 1, RATE, NULL));
    NO(anc_identified_plant(NULL, RESULT(anc_describe, plant)));
    NO(anc_identified_plant(&plant, NULL));
    NO(anc_report(NULL, plant, x, 4, 1, NULL));
    NO(anc_report(&result, NULL, x, 4, 1, NULL));
    NO(anc_report(&result, plant, NULL, 4, 1, NULL));
    NO(anc_plant_decimate(NULL, plant, 2));
    NO(anc_plant_decimate(&plant, NULL, 2));
    NO(anc_ctx_offer(NULL, plant, x, 1));
    NO(anc_ctx_offer(controller, NULL, NULL, 1));
    NO(anc_ctx_estimate(NULL, controller));
    NO(anc_ctx_estimate(&plant, NULL));
}
