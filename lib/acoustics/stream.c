#include "acoustics/stream.h"

#include "acoustics/speakers.h"
#include "core/error.h"
#include "core/util.h"
#include "dsp/samples.h"

struct anc_stream {
    anc_object object;
    anc_plant *plant;
    anc_state state;
    anc_convolver primary;
    anc_speakers speakers;
    float *noise, *output, *disturbance; /* a grid block of each */
};

static const anc_state_spec sound = {"sound", false, "What is still travelling along the paths"};

static const anc_filters *primary_paths(const anc_stream *stream)
{
    const anc_filters *paths = &stream->plant->paths[ANC_PATH_PRIMARY];
    return paths->values ? paths : NULL;
}

static void lay_out(void *owner, anc_state *state)
{
    anc_stream *stream = owner;
    const anc_plant *plant = stream->plant;
    if (primary_paths(stream))
        anc_convolver_layout(&stream->primary, primary_paths(stream), state, &sound);
    anc_speakers_layout(&stream->speakers, plant, true, state, &sound);
    ANC_TAKE(state, ANC_WORKSPACE, stream->noise, ANC_GRID * plant->references);
    ANC_TAKE(state, ANC_WORKSPACE, stream->output, ANC_GRID * plant->speakers);
    ANC_TAKE(state, ANC_WORKSPACE, stream->disturbance, ANC_GRID * plant->mics);
}

static anc_status start(anc_stream *stream)
{
    ANC_TRY(anc_state_create(&stream->state, "the plant's stream", lay_out, stream));
    if (primary_paths(stream))
        ANC_TRY(anc_convolver_start(&stream->primary, primary_paths(stream)));
    return anc_speakers_start(&stream->speakers);
}

anc_status anc_stream_create(anc_stream **stream, const anc_plant *plant)
{
    ANC_REQUIRE(stream);
    ANC_REQUIRE(plant);
    anc_stream *created = anc_object_create(&anc_stream_class, sizeof *created);
    if (!created)
        return ANC_ERR_MEMORY;
    created->plant = anc_object_retain(plant);
    ANC_HAND_OVER(stream, created, start(created));
}

void anc_stream_destroy(anc_stream *stream)
{
    anc_object_release(stream);
}

const anc_plant *anc_stream_plant(const anc_stream *stream)
{
    return stream ? stream->plant : NULL;
}

size_t anc_stream_block(const anc_stream *stream)
{
    return stream ? stream->speakers.block : 0;
}

static anc_status status_for(bool clean)
{
    return clean ? ANC_OK
                 : anc_set_error(ANC_ERR_NONFINITE, "NaN or infinity in the plant's input counted "
                                                    "as zero; check where it comes from");
}

anc_status anc_stream_reference(const anc_stream *stream, const float *noise, float *reference,
                                size_t frames)
{
    ANC_REQUIRE(stream);
    if (frames == 0)
        return ANC_OK;
    ANC_REQUIRE(noise);
    ANC_REQUIRE(reference);
    if (frames > stream->speakers.block)
        return ANC_FAIL(
            ANC_ERR_ARGUMENT,
            "the feedback is known %zu frames ahead, not %zu; step by the stream's block",
            stream->speakers.block, frames);
    const bool clean = anc_copy_clean(reference, noise, frames * stream->plant->references);
    anc_speakers_leak(&stream->speakers, reference, frames, 1);
    return status_for(clean);
}

/* Copies the frames from `first` on, or silence for NULL. */
static bool take(float *block, const float *samples, size_t channels, size_t first, size_t frames)
{
    if (samples)
        return anc_copy_clean(block, samples + first * channels, frames * channels);
    memset(block, 0, frames * channels * sizeof *block);
    return true;
}

anc_status anc_stream_process(anc_stream *stream, const float *noise, const float *output,
                              float *error, size_t frames)
{
    ANC_REQUIRE(stream);
    if (frames == 0)
        return ANC_OK;
    ANC_REQUIRE(error);
    const anc_plant *plant = stream->plant;
    if (noise)
        ANC_TRY(anc_plant_need_primary(plant, "playing a noise"));

    const anc_float_mode mode = anc_flush_denormals();
    bool clean = true;
    for (size_t done = 0, run; done < frames; done += run, error += run * plant->mics) {
        run = anc_min(frames - done, ANC_GRID);
        clean &= take(stream->noise, noise, plant->references, done, run);
        clean &= take(stream->output, output, plant->speakers, done, run);
        anc_speakers_play(&stream->speakers, stream->output, error, run);
        if (!primary_paths(stream))
            continue;
        anc_convolver_run(&stream->primary, stream->noise, stream->disturbance, run);
        for (size_t n = 0; n < run * plant->mics; n++)
            error[n] += stream->disturbance[n];
    }
    anc_float_mode_set(mode);
    return status_for(clean);
}

anc_status anc_stream_reset(anc_stream *stream)
{
    ANC_REQUIRE(stream);
    anc_state_clear(&stream->state, false);
    return ANC_OK;
}

static void release(void *self)
{
    anc_stream *stream = self;
    anc_convolver_release(&stream->primary);
    anc_speakers_release(&stream->speakers);
    anc_state_release(&stream->state);
    anc_plant_destroy(stream->plant);
}

static void describe(const void *self, anc_depth depth, anc_record *record)
{
    const anc_stream *stream = self;
    anc_record_integer(record, "block", stream->speakers.block);
    anc_object_record(stream->plant, depth, record);
    anc_state_record(&stream->state, depth, record);
}

static anc_status restore(void **self, anc_depth depth, const anc_record *record,
                          const anc_options *options)
{
    (void)options;
    anc_plant *plant;
    anc_stream *stream;
    ANC_TRY(anc_object_restore_within((void **)&plant, &anc_plant_class, record));
    const anc_status status = anc_stream_create(&stream, plant);
    anc_plant_destroy(plant);
    ANC_TRY(status);
    ANC_HAND_OVER(self, stream, anc_state_restore(&stream->state, depth, record));
}

const anc_class anc_stream_class = {"stream", 0, release, describe, restore};
