#include "core/error.h"

#include "config.h"
#include "core/util.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_SIZE = 1024, LONGEST_NAME = 63, MOST_NAMES = 64 };

static _Thread_local char last_message[MESSAGE_SIZE];

const char *anc_version(void)
{
    return PACKAGE_VERSION;
}

const char *anc_last_error(void)
{
    return last_message;
}

anc_status anc_set_error(anc_status status, const char *message)
{
    if (message != last_message)
        anc_note_error("%s", message ? message : "");
    return status;
}

void anc_note_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(last_message, MESSAGE_SIZE, format, arguments);
    va_end(arguments);
}

static void append(const char *text)
{
    const size_t used = strlen(last_message);
    const size_t length = anc_min(strlen(text), MESSAGE_SIZE - 1 - used);
    memcpy(last_message + used, text, length);
    last_message[used + length] = '\0';
}

void anc_prefix_error(const char *format, ...)
{
    char cause[MESSAGE_SIZE];
    memcpy(cause, last_message, MESSAGE_SIZE);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(last_message, MESSAGE_SIZE / 2, format, arguments);
    va_end(arguments);
    append(": ");
    append(cause);
}

/* Levenshtein's distance, over the start of each name. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t rows = strnlen(a, LONGEST_NAME), columns = strnlen(b, LONGEST_NAME);
    size_t cost[LONGEST_NAME + 1];
    for (size_t column = 0; column <= columns; column++)
        cost[column] = column;
    for (size_t row = 1; row <= rows; row++) {
        size_t diagonal = cost[0]++;
        for (size_t column = 1; column <= columns; column++) {
            const size_t replace = diagonal + (a[row - 1] != b[column - 1]);
            diagonal = cost[column];
            cost[column] = anc_min(replace, 1 + anc_min(cost[column], cost[column - 1]));
        }
    }
    return cost[columns];
}

void anc_note_unknown(const char *what, const char *name, const char *const *known, size_t count)
{
    anc_note_error("unknown %s \"%.*s\"", what, LONGEST_NAME, name);
    if (count == 0)
        return;
    const char *nearest = known[0];
    for (size_t n = 1; n < count; n++)
        if (edit_distance(name, known[n]) < edit_distance(name, nearest))
            nearest = known[n];
    append("; the nearest is \"");
    append(nearest);
    for (size_t n = 0; n < count; n++) {
        append(n ? ", " : "\" (known: ");
        append(known[n]);
    }
    append(")");
}

anc_status anc_find_name(const char *what, const char *name, const char *(*name_at)(size_t),
                         size_t *index)
{
    const char *known[MOST_NAMES];
    size_t count = 0;
    ANC_REQUIRE(name);
    for (; count < MOST_NAMES && (known[count] = name_at(count)) != NULL; count++) {
        if (strcmp(known[count], name) == 0) {
            *index = count;
            return ANC_OK;
        }
    }
    anc_note_unknown(what, name, known, count);
    return ANC_ERR_UNKNOWN;
}
