/* The calls that take bare pointers in C, with their sizes checked for scripts. A block that is
 * not finite is refused before it can leave a trace. */
#ifndef ANC_BINDINGS_CHECKED_H
#define ANC_BINDINGS_CHECKED_H

#include "host.h"

/* The names choose the conversion, in typemaps.i. */
typedef const host_array *audio_in, *audio_out, *paths_in, *paths_out;

host_array bind_audio_of(const float *samples, size_t frames, size_t channels);
anc_status checked_input(audio_in audio, const char *name, size_t frames, size_t channels);
anc_status checked_reference_length(audio_in reference, size_t frames);

anc_status checked_process(anc_ctx *controller, audio_in reference, audio_in error,
                           audio_in playback, audio_out output);
anc_status checked_render(anc_ctx *controller, audio_in reference, audio_in playback,
                          audio_out output);
anc_status checked_offer(anc_ctx *controller, const anc_plant *plant, paths_in coefficients);
anc_status checked_is_changing(double *number, const anc_ctx *controller);
anc_status checked_adapt(anc_ctx *controller, audio_in error);
anc_status checked_get_coefficients(const anc_ctx *controller, paths_out coefficients);
anc_status checked_set_coefficients(anc_ctx *controller, paths_in coefficients);
anc_status checked_attach(host_box *controller_box, host_value algorithm);
anc_status checked_simulate(anc_result **result, const anc_plant *plant, anc_ctx *controller,
                            const float *noise, size_t frames, size_t channels,
                            const anc_options *options);

/* The plant of a controller or a stream. */
anc_status checked_plant_of(anc_plant **created, const void *thing);
anc_status checked_paths(const anc_plant *plant, int which, paths_out paths);
anc_status checked_stream_reference(const anc_stream *stream, audio_in noise, audio_out reference);
anc_status checked_stream_process(anc_stream *stream, audio_in noise, audio_in output,
                                  audio_out error);
anc_status checked_field_create(anc_field **created, const anc_room *room, const double *sources,
                                size_t source_count, const double *speakers, size_t speaker_count,
                                audio_in noise, audio_in output, const anc_options *options);

anc_status checked_enhancer_process(anc_enhancer *enhancer, audio_in noisy, audio_in reference,
                                    audio_out output);
anc_status checked_enhancer_flush(anc_enhancer *enhancer, audio_out output);
anc_status checked_enhance(anc_result **result, const char *method, audio_in noisy,
                           audio_in reference, int rate, const anc_options *options);

anc_status checked_read(double *number, anc_reader *reader, audio_out samples);
anc_status checked_write(anc_writer *writer, audio_in samples);

#endif
