/* The one interface behind Python's libanc and Lua's anc. It is private to them: their thin layers
 * give the public names. The compiler holds these declarations to the real headers; the names of
 * the parameters choose conversions and appear in messages. */
%module core

%{
#include "arguments.h"
#include "checked.h"
#include "searches.h"

#include <limits.h>
%}

%include "host.i"
%include "typemaps.i"

%rename("%(regex:/^(anc|checked|bind)_(.*)/\\2/)s", %$isfunction) "";

%define AUDIO(name) const float *name, size_t frames, size_t channels %enddef
%define PATHS(name) const float *name, const size_t *shape %enddef
%define POINTS(name) const double *name, size_t count %enddef
%define OPTIONS const anc_options *options %enddef

%apply (const float *AUDIO, size_t frames, size_t channels) {
    (AUDIO(samples)), (AUDIO(noise)), (AUDIO(speech)), (AUDIO(clean)), (AUDIO(degraded)),
    (AUDIO(reference)), (AUDIO(played)), (AUDIO(recorded))
};
%apply (const float *PATHS, const size_t *shape) { (PATHS(primary)), (PATHS(secondary)) };
%apply (const double *POINTS, size_t count) { (POINTS(sources)), (POINTS(speakers)), (POINTS(mics)),
                                                (POINTS(points)) };

/* These touch the script's own values, so they keep Python's lock. */
%feature("nothread") bind_close;
%feature("nothread") checked_attach;

/* These take a controller that is busy on another thread; they count its users under the lock. */
%feature("nothread") checked_offer;
%feature("nothread") checked_is_changing;

const char *anc_catalog_name(const char *group, size_t index);
anc_status anc_catalog_describe(anc_result **result, const char *group, const char *name);
anc_status anc_build_info(anc_result **result);

anc_status bind_close(host_value handle);
const char *anc_kind(const void *thing);
anc_status anc_describe(anc_result **result, const void *thing);
anc_status anc_copy(void **created, const void *thing);
anc_status anc_save(const void *thing, const char *path);
anc_status anc_load(void **created, const char *path);
anc_status anc_freeze(anc_result **result, const void *thing);
anc_status anc_thaw(void **created, const void *bytes, size_t size);

anc_status anc_noise(anc_result **result, const char *kind, double seconds, OPTIONS);
anc_status anc_resample(anc_result **result, AUDIO(samples), int rate, int new_rate);
anc_status anc_sound_read(anc_result **result, const char *path, OPTIONS);
anc_status anc_sound_write(const char *path, AUDIO(samples), int rate, OPTIONS);
anc_status anc_reader_create(anc_reader **created, const char *path, OPTIONS);
anc_status checked_read(double *number, anc_reader *reader, audio_out block);
anc_status anc_writer_create(anc_writer **created, const char *path, size_t channels, int rate, OPTIONS);
anc_status checked_write(anc_writer *writer, audio_in block);
anc_status anc_writer_finish(anc_writer *writer);

anc_status anc_room_create(anc_room **created, const double *size, OPTIONS);
anc_status anc_room_rir(anc_result **result, const anc_room *room, const double *source, POINTS(mics), OPTIONS);
anc_status anc_room_plant(anc_plant **created, const anc_room *room, POINTS(sources), POINTS(speakers),
                          POINTS(mics), OPTIONS);
anc_status anc_sphere(anc_result **result, const double *centre, double radius, size_t count, OPTIONS);
anc_status checked_field_create(anc_field **created, const anc_room *room, POINTS(sources), POINTS(speakers),
                                audio_in noise, audio_in output, OPTIONS);
anc_status anc_field_at(anc_result **result, const anc_field *field, POINTS(points), OPTIONS);
anc_status anc_field_by_radius(anc_result **result, const anc_field *field, const double *centre, double radius,
                               OPTIONS);

anc_status anc_plant_create(anc_plant **created, PATHS(primary), PATHS(secondary), int rate, OPTIONS);
anc_status anc_plant_conform(anc_result **result, const anc_plant *plant, AUDIO(noise), int rate);
anc_status anc_plant_decimate(anc_plant **created, const anc_plant *plant, size_t factor);
anc_status checked_paths(const anc_plant *plant, int which, paths_out paths);
anc_status checked_plant_of(anc_plant **created, const void *thing);
anc_status anc_stream_create(anc_stream **created, const anc_plant *plant);
anc_status anc_stream_reset(anc_stream *stream);
anc_status checked_stream_reference(const anc_stream *stream, audio_in noise, audio_out reference);
anc_status checked_stream_process(anc_stream *stream, audio_in noise, audio_in output, audio_out error);

anc_status anc_ctx_create(anc_ctx **created, const char *algorithm, const anc_plant *plant, OPTIONS);
anc_status anc_ctx_reset(anc_ctx *controller, int keep_learned);
anc_status anc_ctx_set_option(anc_ctx *controller, const char *name, double value);
anc_status checked_process(anc_ctx *controller, audio_in reference, audio_in error, audio_in playback,
                           audio_out output);
anc_status checked_render(anc_ctx *controller, audio_in reference, audio_in playback, audio_out output);
anc_status checked_offer(anc_ctx *running, const anc_plant *new_plant, paths_in coefficients);
anc_status checked_is_changing(double *number, const anc_ctx *running);
anc_status anc_ctx_estimate(anc_plant **created, const anc_ctx *controller);
anc_status checked_adapt(anc_ctx *controller, audio_in error);
anc_status checked_get_coefficients(const anc_ctx *controller, paths_out coefficients);
anc_status checked_set_coefficients(anc_ctx *controller, paths_in coefficients);
anc_status checked_attach(host_box *controller_box, host_value algorithm);

anc_status anc_design(anc_ctx **created, anc_plant *const *plants, size_t count,
                      const float *const *recordings, const size_t *frames, size_t count,
                      size_t channels, OPTIONS);
anc_status checked_simulate(anc_result **result, const anc_plant *plant, anc_ctx *controller, AUDIO(noise), OPTIONS);

anc_status anc_excitation(anc_result **result, size_t speakers, double seconds, OPTIONS);
anc_status anc_identify(anc_result **result, AUDIO(played), AUDIO(recorded), int rate, OPTIONS);
anc_status anc_report(anc_result **result, const anc_plant *plant, AUDIO(noise), OPTIONS);

anc_status anc_model_create(anc_model **created, const char *name, OPTIONS);
anc_status anc_model_bundled(anc_model **created);
anc_status anc_model_run(anc_result **result, const anc_model *model, AUDIO(reference), OPTIONS);
anc_status anc_model_weights(anc_result **result, const anc_model *model);
anc_status anc_model_set_weights(anc_model *model, OPTIONS);
anc_status anc_sampler_create(anc_sampler **created, anc_plant *const *plants, size_t count,
                              const float *const *recordings, const size_t *frames, size_t count,
                              size_t channels, OPTIONS);
anc_status anc_sampler_draw(anc_result **result, const anc_sampler *sampler, size_t step);
anc_status anc_train(anc_result **result, anc_model *model, const anc_sampler *clips,
                     const anc_sampler *validation, const char *checkpoint, OPTIONS);
anc_status anc_train_gradients(anc_result **result, const anc_model *model, const anc_sampler *clips,
                               size_t step, OPTIONS);

anc_status anc_enhancer_create(anc_enhancer **created, const char *method, int rate, size_t channels,
                               size_t references, OPTIONS);
anc_status anc_enhancer_reset(anc_enhancer *enhancer, int keep_learned);
anc_status anc_enhancer_set_option(anc_enhancer *enhancer, const char *name, double value);
anc_status checked_enhancer_process(anc_enhancer *enhancer, audio_in noisy, audio_in reference,
                                    audio_out output);
anc_status checked_enhancer_flush(anc_enhancer *enhancer, audio_out output);
anc_status checked_enhance(anc_result **result, const char *method, audio_in noisy, audio_in reference,
                           int rate, OPTIONS);
anc_status anc_mix(anc_result **result, AUDIO(speech), AUDIO(noise), double snr, OPTIONS);

anc_status anc_metric_create(metric_ctx **created, AUDIO(clean), int rate, const char *names, OPTIONS);
anc_status anc_metric_score(anc_result **result, metric_ctx *scorer, AUDIO(degraded));
anc_status anc_metric_batch(anc_result **result, PAIRS, int rate, const char *names, OPTIONS);

anc_status checked_opt_create(opt_ctx **created, const char *method, doubles_in bounds, OPTIONS);
anc_status checked_opt_ask(host_array *lent, const opt_ctx *optimizer);
anc_status checked_opt_tell(opt_ctx *optimizer, doubles_in points, doubles_in values);
anc_status anc_opt_set_option(opt_ctx *optimizer, const char *name, double value);
anc_status anc_opt_result(anc_result **result, const opt_ctx *optimizer);
anc_status checked_opt_run(anc_result **result, opt_ctx *optimizer, host_value objective, anc_options *options);
anc_status checked_grid_search(anc_result **result, host_value search, host_value names,
                               const anc_options *grid, OPTIONS);

anc_status anc_tuner_create(anc_tuner **created, const void *start);
anc_status checked_tuner_add_pair(anc_tuner *tuner, int use, audio_in clean, audio_in noisy, audio_in reference);
anc_status anc_tuner_add_noise(anc_tuner *tuner, int use, const anc_plant *plant, AUDIO(noise));
anc_status anc_tuner_set_range(anc_tuner *tuner, const char *name, double low, double high);
anc_status anc_tuner_add_metric(anc_tuner *tuner, const char *metric, double weight);
anc_status checked_tune(anc_result **result, anc_tuner *tuner, host_value objective, const char *method,
                        anc_options *options);
anc_status anc_tuner_enhancer(anc_enhancer **created, const anc_tuner *tuner);
anc_status anc_tuner_controller(anc_ctx **created, const anc_tuner *tuner);
