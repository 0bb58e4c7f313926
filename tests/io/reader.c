#include "support/files.h"
#include "support/signals.h"

#include <stdlib.h>

TestSuite(reader, .disabled = !HAVE_SNDFILE);

enum { FRAMES = 30001 };

static const char *written(const char *extension, size_t channels, const anc_options *options)
{
    const char *path = scratch("sound.%s", extension);
    OK(anc_sound_write(path, white(FRAMES * channels, 1), FRAMES, channels, RATE, options));
    return path;
}

Test(reader, pcm_that_was_not_written_here_is_scaled_to_full_scale)
{
    static const char wav[] =
        "RIFF\x2a\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1f\0\0\x80\x3e\0\0\2\0\x10\0"
        "data\6\0\0\0\0\x80\0\x40\1\0";
    write_file(scratch("a.wav"), wav, sizeof wav - 1);
    const anc_result *sound = RESULT(anc_sound_read, scratch("a.wav"), NULL);
    cr_assert(anc_result_number(sound, "rate") == 8000 &&
              anc_result_size(sound, "samples", 0) == 3);
    cr_assert(identical(anc_result_floats(sound, "samples"), (float[]){-1, 0.5F, 0x1p-15F}, 3));
}

static void check_blocks(const anc_options *options, size_t frames)
{
    const char *path = written("wav", 3, NULL);
    const anc_result *whole = RESULT(anc_sound_read, path, options);
    cr_assert(anc_result_size(whole, "samples", 0) == frames);
    anc_reader *reader = MAKE(anc_reader, anc_reader_create, path, options);
    cr_assert(anc_reader_channels(reader) == 3 &&
              anc_reader_rate(reader) == anc_result_number(whole, "rate"));
    float *samples = floats(3 * (frames + 1000));
    size_t done = 0;
    for (size_t asked = 0, got = 0; got == asked; done += got) {
        asked = next_cut(done, frames + 1000, 1);
        OK(anc_reader_read(reader, samples + 3 * done, asked, &got));
    }
    cr_assert(done == frames &&
              identical(samples, anc_result_floats(whole, "samples"), 3 * frames));
}

Test(reader, blocks_equal_the_whole)
{
    check_blocks(NULL, FRAMES);
}

Test(reader, resampled_blocks_equal_the_whole, .disabled = !HAVE_SOXR)
{
    check_blocks(with("rate=48000"), 3 * FRAMES);
    check_blocks(with("rate=11025"), 20673);
}

Test(reader, takes_one_channel_or_their_mean)
{
    const char *path = written("wav", 3, NULL);
    const float *all = white(3 * FRAMES, 1);
    const float *last =
        anc_result_floats(RESULT(anc_sound_read, path, with("channel=2")), "samples");
    const float *mean = anc_result_floats(RESULT(anc_sound_read, path, with("mono=1")), "samples");
    for (size_t n = 0; n < FRAMES; n++, all += 3) {
        cr_assert(last[n] == all[2]);
        NEAR(mean[n], (all[0] + all[1] + all[2]) / 3, 1e-7);
    }
    anc_result *result;
    REFUSED(anc_sound_read(&result, path, with("channel=3")), ANC_ERR_MISMATCH, "no channel 3");
    REFUSED(anc_sound_read(&result, path, with("channel=0 mono=1")), ANC_ERR_ARGUMENT, "not both");
}

static void check_truncations(const char *extension, const char *encoding)
{
    const contents file = read_file(written(extension, 2, with("encoding=%s", encoding)));
    const char *path = scratch("cut.%s", extension);
    RESULT(anc_sound_read, scratch("sound.%s", extension), NULL);
    const size_t sizes[] = {0,
                            10,
                            30,
                            200,
                            file.size / 3,
                            file.size / 2,
                            file.size - 1000,
                            file.size - 8,
                            file.size - 1};
    for (size_t s = 0; s < COUNT(sizes); s++) {
        anc_result *result = NULL;
        write_file(path, file.bytes, sizes[s]);
        const anc_status status = anc_sound_read(&result, path, NULL);
        cr_expect(status == ANC_ERR_FORMAT && strstr(anc_last_error(), path),
                  "%s (%s) cut to %zu of %zu bytes: status %d", extension, encoding, sizes[s],
                  file.size, status);
        anc_result_destroy(result);
    }
}

Test(reader, a_truncated_file_of_any_format_is_refused)
{
    const char *const extensions[] = {"wav", "aiff", "caf", "rf64", "w64", "au", "flac"};
    for (size_t e = 0; e < COUNT(extensions); e++) {
        check_truncations(extensions[e], "best");
        check_truncations(extensions[e], "pcm16");
    }
    check_truncations("ogg", "best");
}

Test(reader, a_truncated_wav_is_refused_behind_many_other_chunks)
{
    enum { EXTRA = 300 * 12 };
    const contents file = read_file(written("wav", 1, with("encoding=pcm16")));
    unsigned char *longer = keep(malloc(file.size + EXTRA), free);
    const size_t header = (size_t)(find_text(file, "data") - file.bytes);
    memcpy(longer, file.bytes, header);
    for (size_t at = 0; at < EXTRA; at += 12)
        memcpy(longer + header + at, (char[12]){"JUNK\4"}, 12);
    memcpy(longer + header + EXTRA, file.bytes + header, file.size - header);
    for (size_t n = 0; n < 4; n++)
        longer[4 + n] = (unsigned char)((file.size + EXTRA - 8) >> 8 * n);
    anc_result *result;
    write_file(scratch("tagged.wav"), longer, file.size + EXTRA);
    RESULT(anc_sound_read, scratch("tagged.wav"), NULL);
    write_file(scratch("tagged.wav"), longer, file.size / 2);
    REFUSED(anc_sound_read(&result, scratch("tagged.wav"), NULL), ANC_ERR_FORMAT, "truncated");
}

Test(reader, a_wav_from_a_pipe_with_a_placeholder_for_its_size_is_accepted)
{
    const contents file = read_file(written("wav", 1, with("encoding=pcm16")));
    const char *const placeholders[] = {"\xff\xff\xff\xff", "\xff\xff\xff\x7f", "\x00\xf0\xff\x7f"};
    for (size_t p = 0; p < COUNT(placeholders); p++) {
        memcpy(file.bytes + 4, placeholders[p], 4);
        memcpy(find_text(file, "data") + 4, placeholders[p], 4);
        write_file(scratch("piped.wav"), file.bytes, file.size);
        cr_assert(anc_result_size(RESULT(anc_sound_read, scratch("piped.wav"), NULL), "samples",
                                  0) == FRAMES);
    }
}

Test(reader, nan_in_a_file_is_refused_by_frame)
{
    const contents file = read_file(written("wav", 1, NULL));
    anc_result *result;
    memset(file.bytes + file.size - sizeof(float), 0xff, sizeof(float));
    write_file(scratch("nan.wav"), file.bytes, file.size);
    REFUSED(anc_sound_read(&result, scratch("nan.wav"), NULL), ANC_ERR_NONFINITE, "nan.wav",
            "frame 30000");
}

Test(reader, what_is_no_sound_file_is_refused_by_name)
{
    anc_result *result;
    REFUSED(anc_sound_read(&result, scratch("a.wav"), NULL), ANC_ERR_IO, "a.wav", "No such file");
    REFUSED(anc_sound_read(&result, scratch("."), NULL), ANC_ERR_IO, "folder");
    write_file(scratch("a.wav"), "a few words, and no sound", 25);
    REFUSED(anc_sound_read(&result, scratch("a.wav"), NULL), ANC_ERR_FORMAT, "a.wav",
            "not a sound file");
}
