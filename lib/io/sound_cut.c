#include "io/sound_cut.h"

#include "core/util.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Programs that write to a pipe cannot go back to fill in the size, and leave one of these. */
static bool is_placeholder(unsigned long long size)
{
    return (size >= 0x7effff00 && size <= 0x80000100) || size == 0xffffffff;
}

/* libsndfile opens a file that was cut short as if it were whole, and says so only in its log. */
static bool log_shows_a_cut(SNDFILE *handle)
{
    static const char *const sizes[] = {
        "\ndata : ", "\n SSND : ", "\nriff : ", "Data Size   : ", "\n  Riff size : "};
    static const char *const phrases[] = {"lacks an end-of-stream bit", "ended unexpectedly"};
    static const char correction[] = " (should be ";
    char log[4096] = "";
    sf_command(handle, SFC_GET_LOG_INFO, log, sizeof log);
    for (size_t n = 0; n < ANC_COUNT(phrases); n++)
        if (strstr(log, phrases[n]))
            return true;
    for (size_t n = 0; n < ANC_COUNT(sizes); n++) {
        char *at = strstr(log, sizes[n]);
        const unsigned long long claimed = at ? strtoull(at + strlen(sizes[n]), &at, 10) : 0;
        if (at && strncmp(at, correction, strlen(correction)) == 0 && !is_placeholder(claimed) &&
            claimed > strtoull(at + strlen(correction), NULL, 10))
            return true;
    }
    return false;
}

static bool ends_before(int descriptor, off_t size)
{
    char last;
    return pread(descriptor, &last, 1, size - 1) == 0;
}

/* A chunk is a name of 4 bytes, a size and that many bytes. */
typedef struct {
    const char *audio; /* the name of the chunk that holds it */
    off_t first;
    size_t size_bytes, alignment;
    bool big_endian;
} chunk_layout;

static bool audio_chunk_is_cut(int descriptor, const chunk_layout *layout)
{
    unsigned char header[12];
    const size_t length = 4 + layout->size_bytes;
    for (off_t at = layout->first; pread(descriptor, header, length, at) == (ssize_t)length;) {
        uint64_t size = 0;
        for (size_t n = 0; n < layout->size_bytes; n++)
            size = size << 8 | header[layout->big_endian ? 4 + n : length - 1 - n];
        if (is_placeholder(size) || size >> 48)
            break;
        if (memcmp(header, layout->audio, 4) == 0)
            return ends_before(descriptor, at + (off_t)(length + size));
        at += (off_t)(length + size + size % layout->alignment);
    }
    return false;
}

/* Ogg's CRC, with the polynomial 0x04c11db7 and no reflection. */
static uint32_t add_to_checksum(uint32_t sum, const unsigned char *bytes, size_t count)
{
    for (size_t n = 0; n < count; n++) {
        sum ^= (uint32_t)bytes[n] << 24;
        for (int bit = 0; bit < 8; bit++)
            sum = sum << 1 ^ (sum >> 31) * 0x04c11db7U;
    }
    return sum;
}

enum { OGG_FLAGS = 5, OGG_END_OF_STREAM = 4, OGG_SUM = 22, OGG_SEGMENTS = 26, OGG_HEADER = 27 };

/* Moves `at` past the page with this header, unless that is cut or does not match its checksum. */
static bool page_is_whole(int descriptor, unsigned char *header, off_t *at)
{
    unsigned char bytes[4096];
    uint32_t claimed = 0;
    size_t left = 0;
    for (size_t n = 0; n < 4; n++)
        claimed |= (uint32_t)header[OGG_SUM + n] << 8 * n;
    for (size_t n = 0; n < header[OGG_SEGMENTS]; n++)
        left += header[OGG_HEADER + n];
    memset(header + OGG_SUM, 0, 4);
    uint32_t sum = add_to_checksum(0, header, (size_t)OGG_HEADER + header[OGG_SEGMENTS]);
    *at += OGG_HEADER + header[OGG_SEGMENTS];
    for (size_t run; left > 0; left -= run, *at += (off_t)run) {
        run = anc_min(left, sizeof bytes);
        if (pread(descriptor, bytes, run, *at) != (ssize_t)run)
            return false;
        sum = add_to_checksum(sum, bytes, run);
    }
    return sum == claimed;
}

/* Every page must be whole, and the last one marked as the end of its stream (RFC 3533). libsndfile
 * would leave a damaged page out without a word. */
bool anc_ogg_is_cut(int descriptor)
{
    unsigned char header[OGG_HEADER + UINT8_MAX] = {0};
    bool ended = true;
    for (off_t at = 0; pread(descriptor, header, sizeof header, at) >= OGG_HEADER &&
                       memcmp(header, "OggS", 4) == 0;) {
        ended = header[OGG_FLAGS] & OGG_END_OF_STREAM;
        if (!page_is_whole(descriptor, header, &at))
            return true;
    }
    return !ended;
}

/* Only a Xing or Info tag, in the first frame after any ID3 tag, says how long an MP3 is. */
static bool mp3_is_cut(int descriptor)
{
    enum { ID3_HEADER = 10, LAST_PLACE = 38, HAS_FRAMES = 1, HAS_BYTES = 2 };
    unsigned char head[64] = {0};
    if (pread(descriptor, head, sizeof head, 0) > 0 && memcmp(head, "ID3", 3) == 0) {
        const off_t tag = head[6] << 21 | head[7] << 14 | head[8] << 7 | head[9];
        if (pread(descriptor, head, sizeof head, ID3_HEADER + tag) != (ssize_t)sizeof head)
            return false;
    }
    for (const unsigned char *at = head; at <= head + LAST_PLACE; at++)
        if ((memcmp(at, "Xing", 4) == 0 || memcmp(at, "Info", 4) == 0) && at[7] & HAS_BYTES) {
            const unsigned char *size = at + (at[7] & HAS_FRAMES ? 12 : 8);
            return ends_before(descriptor,
                               (off_t)size[0] << 24 | size[1] << 16 | size[2] << 8 | size[3]);
        }
    return false;
}

/* The log misses some cuts: it fills up behind many chunks, and allows CAF a few bytes. */
static bool layout_shows_a_cut(int descriptor, int format)
{
    switch (format & SF_FORMAT_TYPEMASK) {
    case SF_FORMAT_WAV:
    case SF_FORMAT_WAVEX:
        return audio_chunk_is_cut(
            descriptor,
            &(chunk_layout){"data", 12, 4, 2, (format & SF_FORMAT_ENDMASK) == SF_ENDIAN_BIG});
    case SF_FORMAT_AIFF:
        return audio_chunk_is_cut(descriptor, &(chunk_layout){"SSND", 12, 4, 2, true});
    case SF_FORMAT_CAF:
        return audio_chunk_is_cut(descriptor, &(chunk_layout){"data", 8, 8, 1, true});
    case SF_FORMAT_MPEG:
        return mp3_is_cut(descriptor);
    default:
        return false;
    }
}

bool anc_sound_is_cut(SNDFILE *handle, int descriptor, int format)
{
    return log_shows_a_cut(handle) || layout_shows_a_cut(descriptor, format);
}
