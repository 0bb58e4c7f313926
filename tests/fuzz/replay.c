/* The fuzzer's targets on fixed inputs: what it once found, and the ends of every range. A broken
 * promise aborts. */
#include "fuzz/targets.h"
#include "support/allocations.h"
#include "support/files.h"

#include <dirent.h>
#include <stdarg.h>
#include <stdio.h>

static void cap(void)
{
    cap_allocations(FUZZ_MOST_BYTES);
}

TestSuite(replay, .init = cap);

__attribute__((format(printf, 1, 2))) static anc_status call(const char *format, ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    return fuzz_options((const unsigned char *)line, strlen(line));
}

Test(replay, what_the_fuzzer_found_is_fixed)
{
    DIR *folder = opendir(TESTS_DIR "/fuzz/finds");
    size_t count = 0;
    cr_assert(folder);
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        char path[4096];
        if (*entry->d_name == '.')
            continue;
        (void)snprintf(path, sizeof path, TESTS_DIR "/fuzz/finds/%s", entry->d_name);
        const contents find = read_file(path);
        if (strncmp(entry->d_name, "stored", 6) == 0)
            fuzz_stored(find.bytes, find.size);
        else if (strncmp(entry->d_name, "sound", 5) == 0)
            fuzz_sound(find.bytes, find.size);
        else
            fuzz_options(find.bytes, find.size);
        count++;
    }
    closedir(folder);
    cr_assert(count > 0);
}

/* Keeps what is large by default within the cap, and quick. */
static const char *small(const char *name)
{
    static const char *const sizes[][2] = {{"crn", "width=1"},
                                           {"auto", "taps=32"},
                                           {"train", "steps=2"},
                                           {"report", "taps=32"},
                                           {"identify", "taps=32"},
                                           {"sampler", "batch=2 clip_seconds=0.1"},
                                           {"field_by_radius", "count=1 shells=1"}};
    for (size_t n = 0; n < COUNT(sizes); n++)
        if (strcmp(name, sizes[n][0]) == 0)
            return sizes[n][1];
    return "";
}

static void try_option(const char *group, const char *name, const anc_result *about,
                       const char *field)
{
    char option[64], end[8];
    if (sscanf(field, "options.%63[^.].%7s", option, end) != 2 ||
        (strcmp(end, "min") != 0 && strcmp(end, "max") != 0))
        return;
    const double value = anc_result_number(about, field);
    const double past = end[1] == 'a' ? INFINITY : -INFINITY;
    call("%s %s %s %s=%.17g", group, name, small(name), option, value);
    cr_assert(call("%s %s %s=nan", group, name, option) != ANC_OK, "%s %s", name, field);
    cr_assert(value == past || call("%s %s %s=%g", group, name, option, past) != ANC_OK, "%s %s",
              name, field);
}

static void try_arguments(const char *group, const char *name)
{
    static const char *const extremes[] = {
        "rate=0",     "rate=-8000",  "rate=1000",  "rate=768000",   "rate=2147483647",
        "frames=0",   "frames=1",    "inputs=0",   "speakers=0",    "mics=0",
        "level=0",    "level=1e-42", "level=1e12", "level=1e30",    "level=inf",
        "level=nan",  "number=0",    "number=-1",  "number=1e-300", "number=1e300",
        "number=inf", "number=-inf", "number=nan"};
    for (size_t n = 0; n < COUNT(extremes); n++)
        call("%s %s %s @%s", group, name, small(name), extremes[n]);
}

static void try_group(const char *group)
{
    const char *name, *field;
    for (size_t n = 0; (name = anc_catalog_name(group, n)) != NULL; n++) {
        fuzz_is_patient = true;
        const anc_status plain = call("%s %s %s", group, name, small(name));
        fuzz_is_patient = false;
        cr_assert(plain == ANC_OK || plain == ANC_ERR_MISSING || strstr(name, "pesq_wb"), "%s: %s",
                  name, anc_last_error());
        try_arguments(group, name);
        const anc_result *about = RESULT(anc_catalog_describe, group, name);
        for (size_t f = 0; (field = anc_result_name(about, f)) != NULL; f++)
            try_option(group, name, about, field);
    }
    cr_assert(anc_catalog_name(group, 0));
}

Test(replay, controllers_bear_extreme_options_and_arguments)
{
    try_group("controller");
}

Test(replay, enhancers_bear_extreme_options_and_arguments)
{
    try_group("enhancer");
}

Test(replay, optimizers_bear_extreme_options_and_arguments)
{
    try_group("optimizer");
}

Test(replay, models_bear_extreme_options_and_arguments)
{
    try_group("model");
}

Test(replay, metrics_bear_extreme_arguments)
{
    try_group("metric");
}

Test(replay, calls_bear_extreme_options_and_arguments)
{
    try_group("call");
}
