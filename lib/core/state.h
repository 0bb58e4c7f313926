/* A handle's working memory: one allocation, divided by the rows of a state table.
 *
 * The owner writes one layout function, which takes all that it needs. That runs twice: first only
 * to measure, so that the limit is checked before anything is allocated, and then to get its
 * pointers. Reset, copy, save and load are written here once, over the rows. The memory under a
 * row holds no pointers, and all zeros there means silence. */
#ifndef ANC_CORE_STATE_H
#define ANC_CORE_STATE_H

#include "core/object.h"
#include "core/record.h"

typedef struct {
    const char *name; /* NULL ends a table */
    bool learned;     /* else transient */
    const char *description;
} anc_state_spec;

typedef struct {
    const anc_state_spec *spec;
    size_t offset, bytes, taken;
    size_t rank, shape[ANC_MAX_RANK]; /* of a learned array */
    bool is_double;
} anc_state_row;

enum { ANC_MAX_STATE_ROWS = 16 };

typedef struct {
    char *memory;
    size_t bytes, row_count;
    anc_state_row rows[ANC_MAX_STATE_ROWS];
} anc_state;

/* In place of a row: scratch memory, and values that the owner derives from the rest. */
#define ANC_WORKSPACE NULL

typedef void (*anc_layout_fn)(void *owner, anc_state *state);

/* Lays out a zeroed `state`. `what` names the owner in a message. */
anc_status anc_state_create(anc_state *state, const char *what, anc_layout_fn layout, void *owner);

/* The same for a handle. If its `options` are from a file, the file must hold every learned row at
 * its size before anything is allocated, so that a small file cannot ask for much. */
anc_status anc_state_create_from(anc_state *state, const char *what, anc_layout_fn layout,
                                 void *owner, const anc_options *options);
void anc_state_release(anc_state *state);

/* For layout functions: aligned, zeroed memory under a row, or NULL while measuring. A transient
 * row may be taken from any number of times; a learned one is one array of floats or doubles. */
void *anc_state_take(anc_state *state, const anc_state_spec *spec, size_t count, size_t size);
float *anc_state_learned(anc_state *state, const anc_state_spec *spec, size_t rank,
                         const size_t *shape);
double *anc_state_doubles(anc_state *state, const anc_state_spec *spec, size_t rank,
                          const size_t *shape);

#define ANC_TAKE(state, spec, pointer, count)                                                      \
    ((pointer) = anc_state_take(state, spec, count, sizeof *(pointer)))

/* The row of that name, or NULL. */
const anc_state_row *anc_state_find(const anc_state *state, const char *name);

static inline void *anc_state_memory(const anc_state *state, const anc_state_row *row)
{
    return state->memory + row->offset;
}

/* A copy of all its `bytes`, to be freed, from which a failed job can put it back. */
anc_status anc_state_snapshot(const anc_state *state, char **copy);

/* Zeroes the learned rows, or the transient ones. */
void anc_state_clear(anc_state *state, bool learned);

/* Zeroes the rows of one table, which may be NULL. */
void anc_state_clear_table(anc_state *state, const anc_state_spec *table);

/* Refuses learned rows that are not fit to run. */
anc_status anc_state_check_learned(const anc_state *state);

/* Writes the rows that belong to `depth` into a record, and reads them back. */
void anc_state_record(const anc_state *state, anc_depth depth, anc_record *record);
anc_status anc_state_restore(anc_state *state, anc_depth depth, const anc_record *record);

#endif
