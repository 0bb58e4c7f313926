/* Stored files that were edited and given a good checksum. */
#include "fuzz/targets.h"
#include "support/allocations.h"
#include "support/files.h"

#include <dirent.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void cap(void)
{
    cap_allocations(FUZZ_MOST_BYTES);
}

TestSuite(forged, .init = cap, .disabled = !HAVE_STORAGE);

static contents stored(const char *name)
{
    char path[4096];
    (void)snprintf(path, sizeof path, STORED_DIR "/%s", name);
    return read_file(path);
}

static unsigned char *data_of(contents file)
{
    uint64_t length;
    memcpy(&length, file.bytes, sizeof length);
    return file.bytes + sizeof length + length;
}

/* Loads it with the 8-byte value `index` of a tensor replaced. */
static anc_status load_with(const char *name, const char *tensor, size_t index, const void *value)
{
    const contents file = stored(name);
    const char *offsets = strstr((char *)find_text(file, tensor), "offsets\":[");
    OK(fuzz_stored(file.bytes, file.size));
    memcpy(data_of(file) + strtoul(strchr(offsets, '[') + 1, NULL, 10) + 8 * index, value, 8);
    return fuzz_stored(file.bytes, file.size);
}

Test(forged, a_size_that_the_file_does_not_hold_is_refused_before_it_is_allocated)
{
    const int64_t taps = 1 << 20, population = 4096;
    REFUSED(load_with("controller-fxlms-1.safetensors", "\"options.taps", 0, &taps), ANC_ERR_FORMAT,
            "coefficients", "size");
    REFUSED(load_with("enhancer-nlms-1.safetensors", "\"options.taps", 0, &taps), ANC_ERR_FORMAT,
            "coefficients", "size");
    REFUSED(load_with("optimizer-gsa-1.safetensors", "\"options.population", 0, &population),
            ANC_ERR_FORMAT, "size");
}

Test(forged, an_optimizer_whose_clock_or_best_point_is_impossible_is_refused)
{
    static const char name[] = "optimizer-pso-1.safetensors";
    for (size_t field = 0; field < 7; field++)
        REFUSED(load_with(name, "\"clock", field, &(double){NAN}), ANC_ERR_FORMAT, "impossible");
    REFUSED(load_with(name, "\"clock", 3, &(double){-1e300}), ANC_ERR_FORMAT, "impossible");
    REFUSED(load_with(name, "\"best_point", 0, &(double){1e9}), ANC_ERR_FORMAT, "impossible");
}

/* Each is a number of every width: 0, 1, a huge count, NaN, and a huge real of either sign. */
static size_t try_each_word(contents file)
{
    static const uint64_t words[] = {
        0, 1, INT64_MAX / 2, UINT64_MAX, 0x7e37e43c7e37e43c, 0xfe37e43cfe37e43c};
    enum { MOST_WORDS = 150 };
    size_t refusals = 0;
    unsigned char *word = data_of(file), kept[8];
    for (size_t n = 0; n < MOST_WORDS && word + 8 <= file.bytes + file.size; n++, word += 8) {
        memcpy(kept, word, 8);
        for (size_t w = 0; w < COUNT(words); w++) {
            memcpy(word, &words[w], 8);
            refusals += fuzz_stored(file.bytes, file.size) != ANC_OK;
        }
        memcpy(word, kept, 8);
    }
    return refusals;
}

Test(forged, any_number_in_any_file_is_refused_or_gives_a_thing_that_works)
{
    DIR *folder = opendir(STORED_DIR);
    cr_assert(folder);
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;)
        cr_assert(*entry->d_name == '.' || try_each_word(stored(entry->d_name)) > 0, "%s",
                  entry->d_name);
    closedir(folder);
}
