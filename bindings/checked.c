#include "checked.h"

#include "arguments.h"

#include <string.h>

static size_t frames_of(const host_array *audio)
{
    return audio->shape[0];
}

static anc_status check_size(const host_array *audio, const char *name, size_t frames,
                             size_t channels)
{
    if (!audio->rank)
        return BIND_FAIL(ANC_ERR_ARGUMENT, "%s is missing", name);
    if (frames_of(audio) != frames || (frames && audio->shape[1] != channels))
        return BIND_FAIL(
            ANC_ERR_MISMATCH,
            "%s has %zu frames of %zu channel%s, but needs %zu of %zu; give (frames, channels)",
            name, frames_of(audio), audio->shape[1], audio->shape[1] == 1 ? "" : "s", frames,
            channels);
    return ANC_OK;
}

anc_status checked_input(const host_array *audio, const char *name, size_t frames, size_t channels)
{
    TRY(check_size(audio, name, frames, channels));
    return anc_check_audio(name, audio->data, frames, channels);
}

/* An output that lies across an input would overwrite frames before they are read. */
static anc_status check_apart(const host_array *output, const host_array *input)
{
    const float *to = output->data, *from = input->data;
    if (!from || (to == from && output->count == input->count) || to >= from + input->count ||
        from >= to + output->count)
        return ANC_OK;
    return BIND_FAIL(ANC_ERR_ARGUMENT, "the output overlaps an input; give it memory of its own");
}

/* The library says whether it can do without each input that is missing. */
static anc_status check_streaming(const anc_ctx *controller, audio_in reference, audio_in error,
                                  audio_in playback, audio_out output)
{
    const anc_plant *plant = anc_ctx_plant(controller);
    const size_t frames = frames_of(reference->rank ? reference : error);
    const struct {
        audio_in audio;
        const char *name;
        size_t channels;
    } inputs[] = {{reference, "the reference", anc_plant_references(plant)},
                  {error, "the error", anc_plant_mics(plant)},
                  {playback, "the playback", anc_plant_speakers(plant)}};
    if (!reference->rank && !error->rank)
        return BIND_FAIL(ANC_ERR_ARGUMENT, "the reference is missing");
    for (size_t n = 0; n < sizeof inputs / sizeof *inputs; n++) {
        if (!inputs[n].audio->rank)
            continue;
        TRY(checked_input(inputs[n].audio, inputs[n].name, frames, inputs[n].channels));
        TRY(check_apart(output, inputs[n].audio));
    }
    return check_size(output, "the output", frames, anc_plant_speakers(plant));
}

anc_status checked_process(anc_ctx *controller, audio_in reference, audio_in error,
                           audio_in playback, audio_out output)
{
    TRY(check_streaming(controller, reference, error, playback, output));
    return anc_ctx_process_with(controller, reference->data, error->data, playback->data,
                                output->data, frames_of(output));
}

anc_status checked_render(anc_ctx *controller, audio_in reference, audio_in playback,
                          audio_out output)
{
    TRY(check_streaming(controller, reference, &(host_array){0}, playback, output));
    return anc_ctx_render_with(controller, reference->data, playback->data, output->data,
                               frames_of(output));
}

anc_status checked_adapt(anc_ctx *controller, audio_in error)
{
    TRY(checked_input(error, "the error", frames_of(error),
                      anc_plant_mics(anc_ctx_plant(controller))));
    return anc_ctx_adapt(controller, error->data, frames_of(error));
}

anc_status checked_get_coefficients(const anc_ctx *controller, paths_out coefficients)
{
    return anc_ctx_get_coefficients(controller, coefficients->data, coefficients->count);
}

static anc_status check_coefficients(const anc_ctx *controller, paths_in coefficients)
{
    const size_t references = anc_ctx_inputs(controller);
    const size_t speakers = anc_plant_speakers(anc_ctx_plant(controller));
    if (coefficients->shape[0] != references || coefficients->shape[1] != speakers)
        return BIND_FAIL(ANC_ERR_MISMATCH,
                         "the coefficients must have the shape (%zu, %zu, taps): that is "
                         "(references, loudspeakers, taps)",
                         references, speakers);
    return ANC_OK;
}

anc_status checked_set_coefficients(anc_ctx *controller, paths_in coefficients)
{
    TRY(check_coefficients(controller, coefficients));
    return anc_ctx_set_coefficients(controller, coefficients->data, coefficients->count);
}

anc_status checked_offer(anc_ctx *controller, const anc_plant *plant, paths_in coefficients)
{
    if (coefficients->data)
        TRY(check_coefficients(controller, coefficients));
    else if (!plant)
        return BIND_FAIL(ANC_ERR_ARGUMENT, "an offer needs a plant, coefficients or both");
    return anc_ctx_offer(controller, plant, coefficients->data, coefficients->count);
}

anc_status checked_is_changing(double *number, const anc_ctx *controller)
{
    *number = anc_ctx_is_changing(controller);
    return ANC_OK;
}

host_array bind_audio_of(const float *samples, size_t frames, size_t channels)
{
    return (host_array){.data = (float *)samples,
                        .rank = 2,
                        .shape = {frames, channels},
                        .count = frames * channels};
}

/* An empty list does not show its channels. */
anc_status checked_simulate(anc_result **result, const anc_plant *plant, anc_ctx *controller,
                            const float *noise, size_t frames, size_t channels,
                            const anc_options *options)
{
    return anc_simulate(result, plant, controller, noise, frames,
                        frames ? channels : anc_plant_references(plant), options);
}

anc_status checked_plant_of(anc_plant **created, const void *thing)
{
    if (strcmp(anc_kind(thing), "controller") == 0)
        *created = anc_plant_retain(anc_ctx_plant(thing));
    else if (strcmp(anc_kind(thing), "stream") == 0)
        *created = anc_plant_retain(anc_stream_plant(thing));
    else
        return BIND_FAIL(ANC_ERR_ARGUMENT, "a %s has no plant", anc_kind(thing));
    return ANC_OK;
}

anc_status checked_paths(const anc_plant *plant, int which, paths_out paths)
{
    size_t shape[3];
    const float *values = anc_plant_paths(plant, (anc_path)which, shape);
    if (!values || memcmp(shape, paths->shape, sizeof shape) != 0)
        return BIND_FAIL(ANC_ERR_MISMATCH, "the plant has no such paths");
    memcpy(paths->data, values, paths->count * sizeof *values);
    return ANC_OK;
}

anc_status checked_stream_reference(const anc_stream *stream, audio_in noise, audio_out reference)
{
    const size_t frames = frames_of(noise),
                 channels = anc_plant_references(anc_stream_plant(stream));
    TRY(checked_input(noise, "the noise", frames, channels));
    TRY(check_size(reference, "the reference", frames, channels));
    TRY(check_apart(reference, noise));
    return anc_stream_reference(stream, noise->data, reference->data, frames);
}

anc_status checked_stream_process(anc_stream *stream, audio_in noise, audio_in output,
                                  audio_out error)
{
    const anc_plant *plant = anc_stream_plant(stream);
    const size_t frames = frames_of(noise->rank ? noise : output);
    if (noise->rank || !output->rank)
        TRY(checked_input(noise, "the noise", frames, anc_plant_references(plant)));
    if (output->rank)
        TRY(checked_input(output, "the output", frames, anc_plant_speakers(plant)));
    TRY(check_size(error, "the error", frames, anc_plant_mics(plant)));
    TRY(check_apart(error, noise));
    TRY(check_apart(error, output));
    return anc_stream_process(stream, noise->data, output->data, error->data, frames);
}

anc_status checked_field_create(anc_field **created, const anc_room *room, const double *sources,
                                size_t source_count, const double *speakers, size_t speaker_count,
                                audio_in noise, audio_in output, const anc_options *options)
{
    TRY(check_size(noise, "the noise", frames_of(noise), source_count));
    TRY(check_size(output, "the output", frames_of(noise), speaker_count));
    return anc_field_create(created, room, sources, source_count, speakers, speaker_count,
                            noise->data, output->data, frames_of(noise), options);
}

anc_status checked_reference_length(audio_in reference, size_t frames)
{
    if (!reference->rank || frames_of(reference) == frames)
        return ANC_OK;
    return BIND_FAIL(
        ANC_ERR_MISMATCH,
        "the reference has %zu frames, but the noisy signal has %zu; their lengths must "
        "be the same, as (frames, references) and (frames, channels)",
        frames_of(reference), frames);
}

anc_status checked_enhancer_process(anc_enhancer *enhancer, audio_in noisy, audio_in reference,
                                    audio_out output)
{
    const size_t frames = frames_of(noisy), channels = anc_enhancer_channels(enhancer);
    const size_t references = anc_enhancer_references(enhancer);
    TRY(checked_input(noisy, "the noisy signal", frames, channels));
    if (reference->rank && !references)
        return BIND_FAIL(ANC_ERR_ARGUMENT,
                         "this enhancer was made without references; give it none");
    TRY(checked_reference_length(reference, frames));
    if (references)
        TRY(checked_input(reference, "the reference", frames, references));
    TRY(check_size(output, "the output", frames, channels));
    TRY(check_apart(output, noisy));
    TRY(check_apart(output, reference));
    return anc_enhancer_process(enhancer, noisy->data, reference->data, output->data, frames);
}

anc_status checked_enhancer_flush(anc_enhancer *enhancer, audio_out output)
{
    TRY(check_size(output, "the output", anc_enhancer_latency(enhancer),
                   anc_enhancer_channels(enhancer)));
    return anc_enhancer_flush(enhancer, output->data);
}

anc_status checked_enhance(anc_result **result, const char *method, audio_in noisy,
                           audio_in reference, int rate, const anc_options *options)
{
    TRY(check_size(noisy, "the noisy signal", frames_of(noisy), noisy->shape[1]));
    TRY(checked_reference_length(reference, frames_of(noisy)));
    if (reference->rank && !reference->shape[1])
        return BIND_FAIL(ANC_ERR_ARGUMENT,
                         "the reference has no channels; give it one, or leave it out");
    return anc_enhance(result, method, noisy->data, frames_of(noisy), noisy->shape[1],
                       reference->data, reference->rank ? reference->shape[1] : 0, rate, options);
}

anc_status checked_read(double *number, anc_reader *reader, audio_out samples)
{
    size_t frames;
    TRY(check_size(samples, "the block", frames_of(samples), anc_reader_channels(reader)));
    TRY(anc_reader_read(reader, samples->data, frames_of(samples), &frames));
    *number = (double)frames;
    return ANC_OK;
}

anc_status checked_write(anc_writer *writer, audio_in samples)
{
    TRY(check_size(samples, "the block", frames_of(samples), anc_writer_channels(writer)));
    return anc_writer_write(writer, samples->data, frames_of(samples));
}
