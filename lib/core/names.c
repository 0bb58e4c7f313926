/* Finding a name, and suggesting the nearest for one that is unknown. */
#include "core/error.h"
#include "core/util.h"

#include <string.h>

enum { LONGEST_NAME = 63, MOST_NAMES = 64 };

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
    anc_append_error("; the nearest is \"");
    anc_append_error(nearest);
    for (size_t n = 0; n < count; n++) {
        anc_append_error(n ? ", " : "\" (known: ");
        anc_append_error(known[n]);
    }
    anc_append_error(")");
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
    return ANC_ERR_NAME;
}
