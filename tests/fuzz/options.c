/* The target that reads a call from a line of text. */
#include "fuzz/calls.h"
#include "fuzz/targets.h"
#include "fuzz/use.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 512 };

static size_t within(double value, size_t most)
{
    return value > 0 ? (size_t)fmin(value, (double)most) : 0;
}

static void set_argument(fuzz_call *call, const char *name, double value)
{
    if (strcmp(name, "rate") == 0)
        call->rate = (value < 0 ? -1 : 1) * (int)within(fabs(value), INT_MAX);
    else if (strcmp(name, "frames") == 0)
        call->frames = within(value, MOST_FRAMES);
    else if (strcmp(name, "inputs") == 0)
        call->inputs = within(value, MOST_CHANNELS);
    else if (strcmp(name, "speakers") == 0)
        call->speakers = within(value, MOST_CHANNELS);
    else if (strcmp(name, "mics") == 0)
        call->mics = within(value, MOST_CHANNELS);
    else if (strcmp(name, "level") == 0)
        call->level = value;
    else
        call->number = value;
}

/* A list has one axis, or three if it starts with a comma. */
static void set_option(anc_options *options, const char *name, const char *value)
{
    double values[LONGEST_LINE];
    size_t count = 0;
    char *end;
    values[count++] = strtod(value + (*value == ','), &end);
    while (*end == ',')
        values[count++] = strtod(end + 1, &end);
    if (*end)
        explained(anc_options_set_text(options, name, value));
    else if (*value == ',')
        explained(anc_options_set_doubles(options, name, values, 3, (size_t[]){1, 1, count}));
    else if (count > 1)
        explained(anc_options_set_doubles(options, name, values, 1, &count));
    else
        explained(anc_options_set_number(options, name, *values));
}

anc_status fuzz_options(const unsigned char *bytes, size_t size)
{
    char line[LONGEST_LINE] = "", *rest, *word;
    memcpy(line, bytes, size < LONGEST_LINE ? size : LONGEST_LINE - 1);
    const char *group = strtok_r(line, " \n", &rest);
    fuzz_call call = {.name = group ? strtok_r(NULL, " \n", &rest) : NULL,
                      .rate = 8000,
                      .frames = MOST_FRAMES,
                      .inputs = 1,
                      .speakers = 1,
                      .mics = 1,
                      .level = 0.1,
                      .number = 1};
    if (!call.name || anc_options_create(&call.options) != ANC_OK)
        return ANC_ERR_ARGUMENT;
    int reports = 0;
    anc_options_set_progress(call.options, impatient, &reports);
    while ((word = strtok_r(NULL, " \n", &rest)) != NULL) {
        char *value = word + strcspn(word, "=");
        if (*value)
            *value++ = '\0';
        if (*word == '@')
            set_argument(&call, word + 1, strtod(value, NULL));
        else
            set_option(call.options, word, value);
    }
    const anc_status status = make_call(group, &call);
    anc_options_destroy(call.options);
    return status;
}
