#include "support/files.h"
#include "support/signals.h"

#include <sys/stat.h>
#include <unistd.h>

TestSuite(writer, .disabled = !HAVE_SNDFILE);

enum { FRAMES = 20001 };

/* The lossless ones first. */
static const char *const extensions[] = {"wav", "aiff", "aif",  "caf", "rf64",
                                         "w64", "au",   "flac", "ogg"};
enum { LOSSLESS = COUNT(extensions) - 1 };

static const float *read_back(const char *path, size_t frames, size_t channels)
{
    const anc_result *sound = RESULT(anc_sound_read, path, NULL);
    cr_assert(anc_result_size(sound, "samples", 0) == frames, "%s: %zu frames", path,
              anc_result_size(sound, "samples", 0));
    cr_assert(anc_result_size(sound, "samples", 1) == channels &&
              anc_result_number(sound, "rate") == RATE);
    return anc_result_floats(sound, "samples");
}

static void check_round_trip(const char *extension, const char *encoding, double tolerance)
{
    float *samples = scaled(white(3 * 999, 1), 3 * 999, 2);
    samples[0] = 1, samples[1] = -1;
    const char *path = scratch("a.%s", extension);
    OK(anc_sound_write(path, samples, 999, 3, RATE, with("encoding=%s", encoding)));
    const float *read = read_back(path, 999, 3);
    for (size_t n = 0; n < 3 * 999; n++)
        cr_assert(fabsf(read[n] - samples[n]) <= tolerance, "%s, %s: %.9g for %.9g", extension,
                  encoding, read[n], samples[n]);
}

Test(writer, each_format_returns_the_samples_to_within_its_step)
{
    for (size_t e = 0; e < LOSSLESS; e++) {
        const bool flac = strcmp(extensions[e], "flac") == 0;
        check_round_trip(extensions[e], "best", flac ? 0x1p-23 : 0);
        check_round_trip(extensions[e], "pcm16", 0x1p-15);
        check_round_trip(extensions[e], "pcm24", 0x1p-23);
    }
    check_round_trip("WAV", "pcm32", 0x1p-24);
}

Test(writer, ogg_returns_a_tone_in_place)
{
    const float *tone = sine(FRAMES, 440, RATE, 0.5);
    OK(anc_sound_write(scratch("a.ogg"), tone, FRAMES, 1, RATE, NULL));
    CLOSE(read_back(scratch("a.ogg"), FRAMES, 1),
          add_filtered(doubles(FRAMES), (float[]){1}, SHAPE(1, 1, 1), 0, tone, FRAMES), FRAMES,
          -25);
}

Test(writer, zero_frames_or_a_few_come_back_as_just_as_many)
{
    for (size_t e = 0; e < COUNT(extensions); e++) {
        for (size_t frames = 0; frames < 4; frames++) {
            for (size_t channels = 1; channels < 3; channels++) {
                const char *path = scratch("a.%s", extensions[e]);
                OK(anc_sound_write(path, frames ? white(6, 1) : NULL, frames, channels, RATE,
                                   NULL));
                read_back(path, frames, channels);
            }
        }
    }
}

Test(writer, blocks_give_the_same_audio_as_one_call_and_appear_only_when_finished)
{
    const float *samples = white(2 * FRAMES, 1);
    for (size_t e = 0; e < LOSSLESS; e++) {
        const char *whole = scratch("whole.%s", extensions[e]),
                   *cut = scratch("cut.%s", extensions[e]);
        OK(anc_sound_write(whole, samples, FRAMES, 2, RATE, NULL));
        anc_writer *writer = MAKE(anc_writer, anc_writer_create, cut, 2, RATE, NULL);
        for (size_t n = 0, run; n < FRAMES; n += run) {
            run = next_cut(n, FRAMES, 1);
            OK(anc_writer_write(writer, samples + 2 * n, run));
        }
        cr_assert(access(cut, F_OK) != 0);
        OK(anc_writer_finish(writer));
        REFUSED(anc_writer_write(writer, samples, 1), ANC_ERR_ARGUMENT, "finished");
        cr_assert(identical(read_back(cut, FRAMES, 2), read_back(whole, FRAMES, 2), 2 * FRAMES));
    }
}

Test(writer, equal_audio_gives_equal_bytes_with_no_time_stamp)
{
    for (size_t e = 0; e < LOSSLESS; e++) {
        const char *first = scratch("a.%s", extensions[e]),
                   *second = scratch("b.%s", extensions[e]);
        OK(anc_sound_write(first, white(100, 1), 100, 1, RATE, NULL));
        OK(anc_sound_write(second, white(100, 1), 100, 1, RATE, NULL));
        const contents file = read_file(first);
        cr_assert(file_holds(second, file), "%s", extensions[e]);
        cr_assert(memmem(file.bytes, file.size, "PEAK", 4) == NULL, "%s", extensions[e]);
    }
}

Test(writer, samples_past_full_scale_are_kept_refused_or_clipped_but_never_wrap)
{
    const float loud[] = {0.5F, 1.5F, -3};
    OK(anc_sound_write(scratch("a.wav"), loud, 3, 1, RATE, NULL));
    cr_assert(identical(read_back(scratch("a.wav"), 3, 1), loud, 3));
    REFUSED(anc_sound_write(scratch("a.flac"), loud, 3, 1, RATE, NULL), ANC_ERR_ARGUMENT,
            "peak of 3", "option clip");
    for (size_t e = 0; e < LOSSLESS; e++) {
        const char *path = scratch("b.%s", extensions[e]);
        OK(anc_sound_write(path, loud, 3, 1, RATE, with("encoding=pcm16 clip=1")));
        NEAR(read_back(path, 3, 1)[1], 1, 0x1p-15);
        NEAR(read_back(path, 3, 1)[2], -1, 0x1p-15);
    }
}

Test(writer, what_is_refused_or_abandoned_leaves_only_the_old_file)
{
    const char *path = scratch("a.flac");
    write_file(path, "old", 3);
    const contents old = read_file(path);
    REFUSED(anc_sound_write(path, (float[]){0, 0, 0, NAN}, 2, 2, RATE, NULL), ANC_ERR_NONFINITE,
            "frame 1, channel 1");
    REFUSED(anc_sound_write(path, floats(9), 1, 9, RATE, NULL), ANC_ERR_ARGUMENT, "9 channels",
            ".wav");
    REFUSED(anc_sound_write(scratch("a.wv"), floats(1), 1, 1, RATE, NULL), ANC_ERR_NAME,
            "nearest is \"wav\"");
    REFUSED(anc_sound_write(scratch("no/a.wav"), floats(1), 1, 1, RATE, NULL), ANC_ERR_IO,
            "no/a.wav", "No such file");
    anc_writer *writer;
    OK(anc_writer_create(&writer, path, 1, RATE, NULL));
    OK(anc_writer_write(writer, white(100, 1), 100));
    anc_writer_destroy(writer);
    cr_assert(file_holds(path, old) && scratch_count() == 1);
}

Test(writer, a_disk_that_fills_at_any_point_leaves_the_old_file_whole)
{
    const float *samples = white(FRAMES, 1);
    for (size_t e = 0; e < COUNT(extensions); e++) {
        const char *path = scratch("a.%s", extensions[e]);
        OK(anc_sound_write(path, samples, FRAMES, 1, RATE, NULL));
        const contents old = read_file(path);
        const size_t limits[] = {0, 20, old.size / 2, old.size - 100, old.size - 1};
        for (size_t l = 0; l < COUNT(limits); l++) {
            limit_file_size(limits[l]);
            const anc_status status = anc_sound_write(path, samples, FRAMES, 1, RATE, NULL);
            unlimit_file_size();
            cr_expect(status == ANC_ERR_IO && strstr(anc_last_error(), "too large"),
                      "%s with room for %zu of %zu bytes: status %d, %s", extensions[e], limits[l],
                      old.size, status, anc_last_error());
            cr_expect(file_holds(path, old) && scratch_count() == e + 1);
        }
    }
}

Test(writer, a_link_is_followed_and_permissions_are_kept)
{
    const char *target = scratch("a.wav"), *link = scratch("link.wav");
    struct stat about;
    write_file(target, "old", 3);
    cr_assert(chmod(target, 0640) == 0 && symlink(target, link) == 0);
    OK(anc_sound_write(link, floats(5), 5, 1, RATE, NULL));
    read_back(target, 5, 1);
    cr_assert(stat(target, &about) == 0 && (about.st_mode & 0777) == 0640);
}
