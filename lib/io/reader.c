#include "core/check.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/object.h"
#include "core/util.h"
#include "io/file.h"
#include "io/resampler.h"
#include "io/sound.h"
#include "io/sound_file.h"

#include <anc/sound.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_SAMPLES = 16384, ALL_CHANNELS = ANC_MAX_MICS };

typedef struct {
    size_t rate, channel;
    bool mono;
} settings;

static const anc_option_spec options_table[] = {
    {ANC_RATE_OPTION(settings), .derived = "the file's", .description = "Resample to this rate"},
    {ANC_OPTION(settings, channel, INTEGER), .initial = ALL_CHANNELS, .max = ALL_CHANNELS - 1,
     .derived = "all", .description = "Read only this channel, counted from 0"},
    {ANC_OPTION(settings, mono, FLAG), .description = "Average the channels into one"},
    {0},
};

const anc_signature anc_read_signature = {"read", "Read a sound file", {options_table}};

struct anc_reader {
    anc_object object;
    settings settings;
    char *path;
    int descriptor;
    anc_sound_file file;
    anc_resampler resampler;
    float *block;      /* from the file, with the channels chosen */
    size_t held, used; /* frames of it */
    uint64_t position; /* in the file */
    bool ended;
    anc_status failure; /* once failed, it has lost its place */
};

static anc_status named(const anc_reader *reader, anc_status status)
{
    if (status != ANC_OK)
        anc_prefix_error("cannot read %s", reader->path);
    return status;
}

static anc_status start(anc_reader *reader)
{
    settings *given = &reader->settings;
    ANC_TRY(anc_sound_file_open(&reader->file, reader->descriptor));
    const size_t channels = reader->file.channels;
    const bool one = given->channel != ALL_CHANNELS;
    ANC_TRY(anc_check_count("channels", channels, ANC_MAX_MICS));
    if (one && given->mono)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "give the option channel or mono, not both");
    if (one && given->channel >= channels)
        return ANC_FAIL(ANC_ERR_MISMATCH, "it has no channel %zu; its %zu are counted from 0",
                        given->channel, channels);
    if (!given->rate)
        given->rate = (size_t)reader->file.rate;
    ANC_TRY(ANC_ALLOC(reader->block, BLOCK_SAMPLES));
    return anc_resampler_start(&reader->resampler, one || given->mono ? 1 : channels,
                               reader->file.rate, (int)given->rate);
}

static anc_status open_file(anc_reader *reader, const char *path, const anc_options *options)
{
    reader->descriptor = -1;
    ANC_TRY(anc_options_parse(options, &anc_read_signature, (void *[]){&reader->settings}));
    ANC_TRY(ANC_ALLOC(reader->path, strlen(path) + 1));
    memcpy(reader->path, path, strlen(path) + 1);
    ANC_TRY(anc_file_open(&reader->descriptor, path));
    return named(reader, start(reader));
}

static void release(void *self)
{
    anc_reader *reader = self;
    anc_sound_file_close(&reader->file);
    anc_resampler_release(&reader->resampler);
    if (reader->descriptor >= 0)
        close(reader->descriptor);
    free(reader->block);
    free(reader->path);
}

static void describe(const void *self, anc_depth depth, anc_record *record)
{
    (void)depth;
    anc_record_integer(record, "rate", (size_t)anc_reader_rate(self));
    anc_record_integer(record, "channels", anc_reader_channels(self));
}

static const anc_class reader_class = {"reader", 0, release, describe, NULL};

anc_status anc_reader_create(anc_reader **reader, const char *path, const anc_options *options)
{
    ANC_REQUIRE(reader);
    ANC_REQUIRE(path);
    anc_reader *created = anc_object_create(&reader_class, sizeof *created);
    if (!created)
        return ANC_ERR_MEMORY;
    ANC_HAND_OVER(reader, created, open_file(created, path, options));
}

void anc_reader_destroy(anc_reader *reader)
{
    anc_object_release(reader);
}

int anc_reader_rate(const anc_reader *reader)
{
    return reader ? (int)reader->settings.rate : 0;
}

size_t anc_reader_channels(const anc_reader *reader)
{
    return reader ? reader->resampler.channels : 0;
}

static void choose_channels(anc_reader *reader)
{
    const size_t channels = reader->file.channels;
    for (size_t t = 0; reader->resampler.channels < channels && t < reader->held; t++) {
        const float *frame = reader->block + t * channels;
        double sum = 0;
        for (size_t c = 0; reader->settings.mono && c < channels; c++)
            sum += frame[c];
        reader->block[t] = reader->settings.mono ? (float)(sum / (double)channels)
                                                 : frame[reader->settings.channel];
    }
}

static anc_status next_block(anc_reader *reader)
{
    anc_sound_file *file = &reader->file;
    reader->used = 0;
    reader->held = BLOCK_SAMPLES / file->channels;
    ANC_TRY(anc_sound_file_read(file, reader->block, &reader->held));
    ANC_TRY(anc_check_part("it", reader->block, reader->held, file->channels,
                           (size_t)reader->position));
    choose_channels(reader);
    reader->position += reader->held;
    reader->ended = reader->held == 0;
    if (reader->ended && reader->position < file->frames)
        return ANC_FAIL(ANC_ERR_FORMAT,
                        "it is truncated, with %llu of the %llu frames that its header gives; copy "
                        "or record it again",
                        (unsigned long long)reader->position, (unsigned long long)file->frames);
    return ANC_OK;
}

static anc_status read_frames(anc_reader *reader, float *samples, size_t frames, size_t *done)
{
    const size_t channels = reader->resampler.channels;
    while (*done < frames) {
        if (reader->used == reader->held && !reader->ended)
            ANC_TRY(next_block(reader));
        size_t used = reader->held - reader->used, made = frames - *done;
        ANC_TRY(anc_resampler_run(&reader->resampler,
                                  reader->ended ? NULL : reader->block + reader->used * channels,
                                  &used, samples + *done * channels, &made));
        reader->used += used;
        *done += made;
        if (reader->ended && made == 0)
            break;
    }
    return ANC_OK;
}

anc_status anc_reader_read(anc_reader *reader, float *samples, size_t frames, size_t *frames_read)
{
    ANC_REQUIRE(reader);
    ANC_REQUIRE(frames_read);
    if (frames)
        ANC_REQUIRE(samples);
    *frames_read = 0;
    if (reader->failure != ANC_OK)
        anc_note_error("an earlier read failed");
    else
        reader->failure = read_frames(reader, samples, frames, frames_read);
    return named(reader, reader->failure);
}

/* Grows as it reads, since a header's length is not to be trusted with memory. */
static anc_status read_all(anc_reader *reader, anc_record *record)
{
    const size_t channels = anc_reader_channels(reader);
    const double claimed =
        (double)reader->file.frames * anc_reader_rate(reader) / reader->file.rate;
    ANC_TRY(named(reader, anc_check_bytes("all of it at once, rather than in blocks,",
                                          claimed * (double)channels * sizeof(float))));
    const size_t whole = (size_t)claimed + 2;
    size_t room = anc_min(whole, (1 << 24) / channels), frames = 0;
    anc_record_integer(record, "rate", (size_t)anc_reader_rate(reader));
    for (float *samples = anc_record_audio(record, "samples", room, channels); samples;) {
        size_t got;
        ANC_TRY(anc_reader_read(reader, samples + frames * channels, room - frames, &got));
        frames += got;
        if (frames < room)
            break;
        room = room < whole ? anc_min(2 * room, whole) : 2 * room;
        samples = anc_record_resize(record, room);
    }
    anc_record_resize(record, frames);
    return named(reader, record->status);
}

anc_status anc_sound_read(anc_result **result, const char *path, const anc_options *options)
{
    anc_reader *reader;
    ANC_REQUIRE(result);
    ANC_TRY(anc_reader_create(&reader, path, options));
    anc_record record = {0};
    const anc_status status = read_all(reader, &record);
    anc_reader_destroy(reader);
    return anc_record_finish(&record, status, result);
}
