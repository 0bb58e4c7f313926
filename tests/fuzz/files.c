/* The targets that read a file. */
#include "config.h"
#include "fuzz/targets.h"
#include "fuzz/use.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if HAVE_STORAGE
#define XXH_INLINE_ALL
#include <xxhash.h>

/* The format is that of doc/files.md. The header ends with its last tensor, and then spaces. */
static void repair(unsigned char *file, size_t size)
{
    enum { LENGTH_BYTES = 8, DIGITS_AT = 37, DIGITS = 16, SUMMED_AT = DIGITS_AT + DIGITS };
    size_t end = SUMMED_AT;
    while (end <= size && memcmp(file + end - 3, "]}}", 3) != 0)
        end++;
    if (end > size)
        return;
    while (end < size && file[end] == ' ')
        end++;
    const uint64_t length = end - LENGTH_BYTES;
    char digits[DIGITS + 1];
    (void)snprintf(digits, sizeof digits, "%016llx",
                   (unsigned long long)XXH64(file + SUMMED_AT, size - SUMMED_AT, length));
    memcpy(file, &length, LENGTH_BYTES);
    memcpy(file + DIGITS_AT, digits, DIGITS);
}
#else
#define repair(file, size) (void)0
#endif

anc_status fuzz_stored(const unsigned char *bytes, size_t size)
{
    unsigned char *file = malloc(size + 1);
    if (!file)
        return ANC_ERR_MEMORY;
    memcpy(file, bytes, size);
    repair(file, size);
    void *thing = NULL;
    anc_set_error(ANC_OK, "");
    const anc_status status = anc_load(&thing, file_with(file, size));
    free(file);
    return use_thing(status, thing, 0.1);
}

anc_status fuzz_sound(const unsigned char *bytes, size_t size)
{
    anc_result *sound = NULL;
    anc_set_error(ANC_OK, "");
    const anc_status status = anc_sound_read(&sound, file_with(bytes, size), NULL);
    return use_result(status, sound);
}
