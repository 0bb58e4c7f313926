/* Sound files, whole or in blocks, and resampling.
 *
 *     anc_result *sound;
 *     anc_sound_read(&sound, "fan.flac", NULL);
 *     anc_sound_write("fan.wav", anc_result_floats(sound, "samples"),
 *                     anc_result_size(sound, "samples", 0), anc_result_size(sound, "samples", 1),
 *                     (int)anc_result_number(sound, "rate"), NULL);
 *     anc_result_destroy(sound); */
#ifndef ANC_SOUND_H
#define ANC_SOUND_H

#include <anc/options.h>
#include <anc/result.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anc_reader anc_reader;
typedef struct anc_writer anc_writer;

/* Reads any format that libsndfile knows into `samples` (frames, channels) and `rate`. A truncated
 * file, and one that holds NaN or infinity, is refused. Options: rate, channel, mono. */
anc_status anc_sound_read(anc_result **result, const char *path, const anc_options *options);

/* Writes the format that the extension names: as float where it has that, else as 24-bit. Samples
 * past full scale are refused where they would clip. If this fails, a file that was at `path` is
 * left whole. Options: encoding, clip. */
anc_status anc_sound_write(const char *path, const float *samples, size_t frames, size_t channels,
                           int rate, const anc_options *options);

/* Refuses audio that holds NaN, infinity or a sample past +-1e12, and says where; `name` is what
 * the message calls it. For turning a block away before a streaming call. Real-time safe. */
anc_status anc_check_audio(const char *name, const float *samples, size_t frames, size_t channels);

/* Gives `samples` (frames, channels) at `new_rate`, aligned with the input, and that `rate`. */
anc_status anc_resample(anc_result **result, const float *samples, size_t frames, size_t channels,
                        int rate, int new_rate);

/* anc_sound_read() in blocks, in constant memory. The rate and channels are those after the
 * options. A read gives fewer frames than were asked for only at the end. */
anc_status anc_reader_create(anc_reader **reader, const char *path, const anc_options *options);
int anc_reader_rate(const anc_reader *reader);
size_t anc_reader_channels(const anc_reader *reader);
anc_status anc_reader_read(anc_reader *reader, float *samples, size_t frames, size_t *frames_read);
void anc_reader_destroy(anc_reader *reader);

/* anc_sound_write() in blocks. The file appears at `path` when anc_writer_finish() succeeds;
 * destroying an unfinished writer discards what it wrote. */
anc_status anc_writer_create(anc_writer **writer, const char *path, size_t channels, int rate,
                             const anc_options *options);
size_t anc_writer_channels(const anc_writer *writer);
anc_status anc_writer_write(anc_writer *writer, const float *samples, size_t frames);
anc_status anc_writer_finish(anc_writer *writer);
void anc_writer_destroy(anc_writer *writer);

#ifdef __cplusplus
}
#endif
#endif
