#include "io/sound_faults.h"

#include "core/error.h"
#include "core/util.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static anc_status truncated(void)
{
    return ANC_FAIL(ANC_ERR_FORMAT, "it is truncated, with less audio than its header gives; "
                                    "copy or record it again");
}

static anc_status joined(void)
{
    return ANC_FAIL(ANC_ERR_FORMAT, "it is several files joined end to end, of which only the "
                                    "first could be read; split it, or convert it to one");
}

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

enum { LONGEST_HEADER = 12 };

/* Reads the header of the chunk at `at`, and gives where that ends; 0 if nothing says so. */
static off_t chunk_end(int descriptor, const chunk_layout *layout, off_t at, unsigned char *header)
{
    const size_t length = 4 + layout->size_bytes;
    uint64_t size = 0;
    if (pread(descriptor, header, length, at) != (ssize_t)length)
        return 0;
    for (size_t n = 0; n < layout->size_bytes; n++)
        size = size << 8 | header[layout->big_endian ? 4 + n : length - 1 - n];
    return is_placeholder(size) || size >> 48 ? 0 : at + (off_t)(length + size);
}

static bool starts_chunk_or_tag(int descriptor, const chunk_layout *layout, off_t at)
{
    unsigned char header[LONGEST_HEADER] = {0};
    const off_t end = chunk_end(descriptor, layout, at, header);
    bool is_name = true;
    for (size_t n = 0; n < 4; n++)
        is_name &= header[n] >= ' ' && header[n] <= '~';
    return (is_name && end && !ends_before(descriptor, end)) || memcmp(header, "ID3", 3) == 0 ||
           memcmp(header, "TAG", 3) == 0 || memcmp(header, "APET", 4) == 0;
}

/* A recorder that stops suddenly leaves the size that it last wrote, often 0, and more audio. Other
 * programs leave a little padding, or zeros. */
static anc_status check_after_audio(int descriptor, const chunk_layout *layout, off_t end,
                                    bool is_empty)
{
    enum { MOST_PADDING = 1 << 16 };
    static const unsigned char zeros[64];
    unsigned char next[sizeof zeros] = {0};
    if (pread(descriptor, next, sizeof next, end) <= LONGEST_HEADER)
        return ANC_OK;
    if (memcmp(next, "RIFF", 4) == 0 || memcmp(next, "FORM", 4) == 0)
        return joined();
    const bool is_padding =
        ends_before(descriptor, end + MOST_PADDING) || memcmp(next, zeros, sizeof next) == 0;
    if ((is_padding && !is_empty) || starts_chunk_or_tag(descriptor, layout, end) ||
        starts_chunk_or_tag(descriptor, layout, end + 1))
        return ANC_OK;
    return ANC_FAIL(ANC_ERR_FORMAT, "it has more audio than its header gives, as when a recorder "
                                    "stops suddenly; repair it, as with sox --ignore-length");
}

static anc_status check_chunks(int descriptor, const chunk_layout *layout, bool is_empty)
{
    enum { EMPTY_CHUNK = 16 }; /* with the fields that AIFF and CAF put before the audio */
    unsigned char header[LONGEST_HEADER];
    for (off_t at = layout->first, end; (end = chunk_end(descriptor, layout, at, header)) != 0;
         at = end + end % (off_t)layout->alignment) {
        if (memcmp(header, layout->audio, 4) != 0)
            continue;
        if (ends_before(descriptor, end))
            return truncated();
        /* libsndfile reads to the end of some that were never finished. */
        const bool is_mended = end - at <= EMPTY_CHUNK && !is_empty;
        return is_mended ? ANC_OK : check_after_audio(descriptor, layout, end, is_empty);
    }
    return ANC_OK;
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

enum { OGG_FLAGS = 5, OGG_SERIAL = 14, OGG_NUMBER = 18, OGG_SUM = 22, OGG_SEGMENTS = 26 };
enum { OGG_HEADER = 27, OGG_START_OF_STREAM = 2, OGG_END_OF_STREAM = 4 };

static uint32_t ogg_field(const unsigned char *header, size_t place)
{
    uint32_t value = 0;
    for (size_t n = 0; n < 4; n++)
        value |= (uint32_t)header[place + n] << 8 * n;
    return value;
}

/* Moves `at` past the page with this header, unless that is cut or does not match its checksum. */
static bool page_is_whole(int descriptor, unsigned char *header, off_t *at)
{
    unsigned char bytes[4096];
    const uint32_t claimed = ogg_field(header, OGG_SUM);
    size_t left = 0;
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

/* Every page must be whole, a stream's pages numbered in turn, and the last one marked as the end
 * of its stream (RFC 3533). */
static anc_status check_ogg(int descriptor)
{
    unsigned char header[OGG_HEADER + UINT8_MAX] = {0};
    bool ended = true, is_whole = true;
    uint32_t serial = 0, number = 0;
    for (off_t at = 0; is_whole && pread(descriptor, header, sizeof header, at) >= OGG_HEADER &&
                       memcmp(header, "OggS", 4) == 0;) {
        const bool is_first = at == 0;
        const bool skips = !is_first && ogg_field(header, OGG_SERIAL) == serial &&
                           ogg_field(header, OGG_NUMBER) != number + 1;
        is_whole = page_is_whole(descriptor, header, &at);
        if (is_whole && !is_first && ended && header[OGG_FLAGS] & OGG_START_OF_STREAM)
            return joined();
        is_whole &= !skips;
        ended = header[OGG_FLAGS] & OGG_END_OF_STREAM;
        serial = ogg_field(header, OGG_SERIAL);
        number = ogg_field(header, OGG_NUMBER);
    }
    if (ended && is_whole)
        return ANC_OK;
    return ANC_FAIL(ANC_ERR_FORMAT, "it is truncated or damaged, with an Ogg page that is missing "
                                    "or fails its checksum; copy it again");
}

enum { MP3_HEAD = 64 };

/* Reads the start of the MP3 frame at `at`, or after ID3 tags there. False if there is none. */
static bool find_mp3_frame(int descriptor, off_t *at, unsigned char *head)
{
    enum { ID3V1 = 128, ID3V2_HEADER = 10, MOST_TAGS = 4 };
    for (size_t n = 0; n < MOST_TAGS && pread(descriptor, head, MP3_HEAD, *at) == MP3_HEAD; n++) {
        if (memcmp(head, "TAG", 3) == 0)
            *at += ID3V1;
        else if (memcmp(head, "ID3", 3) == 0)
            *at += ID3V2_HEADER + (head[6] << 21 | head[7] << 14 | head[8] << 7 | head[9]);
        else
            return head[0] == 0xff && head[1] >= 0xe0;
    }
    return false;
}

/* Only a Xing or Info tag, in the first frame, says how long an MP3 is. Encoders differ in what
 * they count, so a few frames may lie past that. */
static anc_status check_mp3(int descriptor)
{
    enum { LAST_PLACE = 38, HAS_FRAMES = 1, HAS_BYTES = 2, FEW_FRAMES = 4096 };
    unsigned char head[MP3_HEAD];
    off_t start = 0;
    if (!find_mp3_frame(descriptor, &start, head))
        return ANC_OK;
    for (const unsigned char *at = head; at <= head + LAST_PLACE; at++) {
        if ((memcmp(at, "Xing", 4) != 0 && memcmp(at, "Info", 4) != 0) || !(at[7] & HAS_BYTES))
            continue;
        const unsigned char *field = at + (at[7] & HAS_FRAMES ? 12 : 8);
        const off_t size = (off_t)field[0] << 24 | field[1] << 16 | field[2] << 8 | field[3];
        off_t end = start + size;
        if (ends_before(descriptor, size))
            return truncated();
        const bool goes_on = size > 0 && find_mp3_frame(descriptor, &end, head);
        return goes_on && !ends_before(descriptor, end + FEW_FRAMES) ? joined() : ANC_OK;
    }
    return ANC_OK;
}

anc_status anc_check_compressed_sound(int descriptor)
{
    ANC_TRY(check_ogg(descriptor));
    return check_mp3(descriptor);
}

/* The log misses some cuts: it fills up behind many chunks, and allows CAF a few bytes. */
anc_status anc_check_open_sound(SNDFILE *handle, int descriptor, const SF_INFO *info)
{
    const bool is_empty = info->frames == 0;
    const bool is_big = (info->format & SF_FORMAT_ENDMASK) == SF_ENDIAN_BIG;
    if (log_shows_a_cut(handle))
        return truncated();
    switch (info->format & SF_FORMAT_TYPEMASK) {
    case SF_FORMAT_WAV:
    case SF_FORMAT_WAVEX:
        return check_chunks(descriptor, &(chunk_layout){"data", 12, 4, 2, is_big}, is_empty);
    case SF_FORMAT_AIFF:
        return check_chunks(descriptor, &(chunk_layout){"SSND", 12, 4, 2, true}, is_empty);
    case SF_FORMAT_CAF:
        return check_chunks(descriptor, &(chunk_layout){"data", 8, 8, 1, true}, is_empty);
    default:
        return ANC_OK;
    }
}
