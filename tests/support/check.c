#include "support/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void check_status(anc_status status, anc_status expected, const char *const *words,
                  const char *file, int line)
{
    cr_assert(status == expected, "%s:%d: status %d, not %d: %s", file, line, status, expected,
              anc_last_error());
    for (; *words; words++)
        cr_assert(strstr(anc_last_error(), *words) != NULL, "%s:%d: no \"%s\" in: %s", file, line,
                  *words, anc_last_error());
}

void check_near(double value, double expected, double tolerance, const char *file, int line)
{
    cr_assert(fabs(value - expected) <= tolerance, "%s:%d: %.9g is not within %g of %.9g", file,
              line, value, tolerance, expected);
}

static struct kept {
    void *thing;
    void (*destroy)(void *);
    struct kept *earlier;
} * latest;

/* Everything is destroyed, so that a leak checker sees what the library forgot. */
static void destroy_all(void)
{
    while (latest) {
        struct kept *entry = latest;
        latest = entry->earlier;
        entry->destroy(entry->thing);
        free(entry);
    }
}

void *keep(void *thing, void (*destroy)(void *))
{
    struct kept *entry = malloc(sizeof *entry);
    if (!thing || !entry || (!latest && atexit(destroy_all) != 0))
        abort();
    *entry = (struct kept){thing, destroy, latest};
    latest = entry;
    return thing;
}

static void destroy_result(void *result)
{
    anc_result_destroy(result);
}

anc_result *keep_result(anc_result *result)
{
    return keep(result, destroy_result);
}

float *floats(size_t count)
{
    return keep(calloc(count ? count : 1, sizeof(float)), free);
}

double *doubles(size_t count)
{
    return keep(calloc(count ? count : 1, sizeof(double)), free);
}

static void destroy_options(void *options)
{
    anc_options_destroy(options);
}

anc_options *no_options(void)
{
    anc_options *options;
    OK(anc_options_create(&options));
    return keep(options, destroy_options);
}

anc_options *with(const char *format, ...)
{
    char text[256], name[64], value[64], *end;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    anc_options *options = no_options();
    int used;
    for (char *at = text; sscanf(at, " %63[^=]=%63s%n", name, value, &used) == 2; at += used) {
        const double number = strtod(value, &end);
        OK(*end ? anc_options_set_text(options, name, value)
                : anc_options_set_number(options, name, number));
    }
    return options;
}

anc_options *and_floats(anc_options *options, const char *name, const float *values, size_t rank,
                        const size_t *shape)
{
    OK(anc_options_set_floats(options, name, values, rank, shape));
    return options;
}
