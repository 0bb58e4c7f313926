#include "core/check.h"
#include "core/error.h"
#include "core/object.h"
#include "io/file.h"
#include "io/sound.h"
#include "io/sound_file.h"

#include <anc/sound.h>
#include <errno.h>

typedef struct {
    size_t encoding;
    bool clip;
} settings;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(settings, encoding, CHOICE),
     .choices = (const char *const[]){"best", "float", "pcm16", "pcm24", "pcm32", NULL},
     .description = "How samples are stored; best is float, 24-bit in FLAC, and Vorbis in Ogg"},
    {ANC_OPTION(settings, clip, FLAG),
     .description = "Clip samples past full scale where they cannot be stored, rather than refuse"},
    {0},
};

const anc_signature anc_write_signature = {"write", "Write a sound file", {options_table}};

struct anc_writer {
    anc_object object;
    settings settings;
    anc_replacement target;
    anc_sound_file file; /* closed once finished, or after a failure that left it incomplete */
    size_t position;
};

static anc_status named(const anc_writer *writer, anc_status status)
{
    if (status != ANC_OK)
        anc_prefix_error("cannot write %s", writer->target.path);
    return status;
}

static void release(void *self)
{
    anc_writer *writer = self;
    writer->file.output.error =
        ECANCELED; /* no more bytes: after fork(), the file is the parent's */
    anc_sound_file_close(&writer->file);
    anc_replacement_release(&writer->target);
}

static void describe(const void *self, anc_depth depth, anc_record *record)
{
    (void)depth;
    const anc_writer *writer = self;
    anc_record_integer(record, "rate", (size_t)writer->file.rate);
    anc_record_integer(record, "channels", writer->file.channels);
    anc_record_integer(record, "frames", writer->position);
}

static const anc_class writer_class = {"writer", 0, release, describe, NULL};

static anc_status start(anc_writer *writer, const char *path, const anc_options *options)
{
    ANC_TRY(anc_options_parse(options, &anc_write_signature, (void *[]){&writer->settings}));
    ANC_TRY(anc_check_count("channels", writer->file.channels, ANC_MAX_MICS));
    ANC_TRY(anc_check_rate(writer->file.rate));
    ANC_TRY(anc_replacement_begin(&writer->target, path));
    return named(writer, anc_sound_file_create(&writer->file, writer->target.descriptor, path,
                                               (anc_encoding)writer->settings.encoding));
}

static anc_status open_writer(anc_writer **writer, const char *path, anc_sound_file file,
                              const anc_options *options)
{
    ANC_REQUIRE(writer);
    ANC_REQUIRE(path);
    anc_writer *created = anc_object_create(&writer_class, sizeof *created);
    if (!created)
        return ANC_ERR_MEMORY;
    created->file = file;
    ANC_HAND_OVER(writer, created, start(created, path, options));
}

anc_status anc_writer_create(anc_writer **writer, const char *path, size_t channels, int rate,
                             const anc_options *options)
{
    const anc_sound_file file = {.channels = channels, .rate = rate, .frames = UINT64_MAX};
    return open_writer(writer, path, file, options);
}

void anc_writer_destroy(anc_writer *writer)
{
    anc_object_release(writer);
}

size_t anc_writer_channels(const anc_writer *writer)
{
    return writer ? writer->file.channels : 0;
}

static anc_status check_open(const anc_writer *writer)
{
    return writer->file.handle ? ANC_OK
                               : ANC_FAIL(ANC_ERR_ARGUMENT, "its writer has finished or failed");
}

static anc_status check_fits(const anc_writer *writer, const float *samples, size_t count)
{
    float peak = 0;
    for (size_t n = 0; !writer->file.is_float && !writer->settings.clip && n < count; n++)
        peak = fabsf(samples[n]) > peak ? fabsf(samples[n]) : peak;
    if (peak <= 1)
        return ANC_OK;
    return ANC_FAIL(ANC_ERR_ARGUMENT,
                    "a peak of %g would clip at full scale, 1; scale the samples down, write a "
                    "float .wav, or set the option clip",
                    peak);
}

static anc_status write_frames(anc_writer *writer, const float *samples, size_t frames)
{
    ANC_TRY(check_open(writer));
    ANC_TRY(anc_check_part("the audio", samples, frames, writer->file.channels, writer->position));
    ANC_TRY(check_fits(writer, samples, frames * writer->file.channels));
    const anc_status status = anc_sound_file_write(&writer->file, samples, frames);
    if (status != ANC_OK)
        anc_sound_file_close(&writer->file);
    writer->position += frames;
    return status;
}

anc_status anc_writer_write(anc_writer *writer, const float *samples, size_t frames)
{
    ANC_REQUIRE(writer);
    return named(writer, write_frames(writer, samples, frames));
}

anc_status anc_writer_finish(anc_writer *writer)
{
    ANC_REQUIRE(writer);
    ANC_TRY(named(writer, check_open(writer)));
    ANC_TRY(named(writer, anc_sound_file_close(&writer->file)));
    return anc_replacement_commit(&writer->target);
}

anc_status anc_sound_write(const char *path, const float *samples, size_t frames, size_t channels,
                           int rate, const anc_options *options)
{
    const anc_sound_file file = {.channels = channels, .rate = rate, .frames = frames};
    anc_writer *writer;
    ANC_TRY(open_writer(&writer, path, file, options));
    anc_status status = anc_writer_write(writer, samples, frames);
    if (status == ANC_OK)
        status = anc_writer_finish(writer);
    anc_writer_destroy(writer);
    return status;
}
