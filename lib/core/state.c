#include "core/state.h"

#include "core/check.h"
#include "core/error.h"
#include "core/limit.h"
#include "core/memory.h"
#include "core/options.h"
#include "core/util.h"

#include <string.h>

/* To AddressSanitizer the state is one allocation, so it gets a forbidden gap after each array. The
 * rows that are cleared and copied whole can have none. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define GAP(spec) ((spec) == ANC_WORKSPACE)
#else
#define GAP(spec) 0
#define ASAN_POISON_MEMORY_REGION(memory, bytes) (void)0
#define ASAN_UNPOISON_MEMORY_REGION(memory, bytes) (void)0
#endif

static anc_state_row *row_for(anc_state *state, const anc_state_spec *spec)
{
    for (size_t n = 0; n < state->row_count; n++)
        if (state->rows[n].spec == spec)
            return &state->rows[n];
    if (state->row_count == ANC_MAX_STATE_ROWS) {
        state->rows[0].taken = SIZE_MAX; /* fails the creation */
        return &state->rows[0];
    }
    state->rows[state->row_count].spec = spec;
    return &state->rows[state->row_count++];
}

void *anc_state_take(anc_state *state, const anc_state_spec *spec, size_t count, size_t size)
{
    anc_state_row *row = row_for(state, spec);
    const size_t start = row->taken;
    const size_t lines = anc_divide_up(anc_times(count, size), ANC_ALIGNMENT) + GAP(spec);
    row->taken = anc_plus(start, anc_times(lines, ANC_ALIGNMENT));
    if (!state->memory)
        return NULL;
    char *memory = state->memory + row->offset + start;
    if (GAP(spec))
        ASAN_POISON_MEMORY_REGION(memory + count * size, lines * ANC_ALIGNMENT - count * size);
    return memory;
}

static void *take_learned(anc_state *state, const anc_state_spec *spec, size_t rank,
                          const size_t *shape, size_t size)
{
    anc_state_row *row = row_for(state, spec);
    row->rank = rank;
    memcpy(row->shape, shape, rank * sizeof *shape);
    row->is_double = size == sizeof(double);
    return anc_state_take(state, spec, anc_product(rank, shape), size);
}

float *anc_state_learned(anc_state *state, const anc_state_spec *spec, size_t rank,
                         const size_t *shape)
{
    return take_learned(state, spec, rank, shape, sizeof(float));
}

double *anc_state_doubles(anc_state *state, const anc_state_spec *spec, size_t rank,
                          const size_t *shape)
{
    return take_learned(state, spec, rank, shape, sizeof(double));
}

void anc_state_release(anc_state *state)
{
    free(state->memory);
    *state = (anc_state){0};
}

const anc_state_row *anc_state_find(const anc_state *state, const char *name)
{
    for (const anc_state_row *row = state->rows; row < state->rows + state->row_count; row++)
        if (row->spec && strcmp(row->spec->name, name) == 0)
            return row;
    return NULL;
}

anc_status anc_state_snapshot(const anc_state *state, char **copy)
{
    ANC_TRY(ANC_ALLOC(*copy, state->bytes));
    ASAN_UNPOISON_MEMORY_REGION(state->memory, state->bytes);
    memcpy(*copy, state->memory, state->bytes);
    return ANC_OK;
}

void anc_state_clear(anc_state *state, bool learned)
{
    for (const anc_state_row *row = state->rows; row < state->rows + state->row_count; row++)
        if (row->spec && row->spec->learned == learned)
            memset(anc_state_memory(state, row), 0, row->bytes);
}

void anc_state_clear_table(anc_state *state, const anc_state_spec *table)
{
    for (; table && table->name; table++)
        for (const anc_state_row *row = state->rows; row < state->rows + state->row_count; row++)
            if (row->spec == table)
                memset(anc_state_memory(state, row), 0, row->bytes);
}

anc_status anc_state_check_learned(const anc_state *state)
{
    for (const anc_state_row *row = state->rows; row < state->rows + state->row_count; row++)
        if (row->spec && row->spec->learned && !row->is_double)
            ANC_TRY(anc_check_coefficients(anc_state_memory(state, row),
                                           anc_product(row->rank, row->shape)));
    return ANC_OK;
}

static bool belongs(const anc_state_row *row, anc_depth depth)
{
    return row->spec && depth >= (row->spec->learned ? ANC_DEPTH_STORED : ANC_DEPTH_WHOLE);
}

/* A row as a record holds it: a learned one as numbers, a transient one as bytes. */
static anc_entry entry_for(const anc_state_row *row)
{
    anc_entry entry = {.type = ANC_VALUE_BYTES, .rank = 1, .shape = {row->bytes}};
    if (row->spec->learned) {
        entry.type = row->is_double ? ANC_VALUE_DOUBLES : ANC_VALUE_FLOATS;
        entry.rank = row->rank;
        memcpy(entry.shape, row->shape, sizeof entry.shape);
    }
    return entry;
}

void anc_state_record(const anc_state *state, anc_depth depth, anc_record *record)
{
    for (const anc_state_row *row = state->rows; row < state->rows + state->row_count; row++) {
        if (belongs(row, depth)) {
            const anc_entry own = entry_for(row);
            anc_record_array(record, row->spec->name, own.type, own.rank, own.shape,
                             anc_state_memory(state, row));
        }
    }
}

static anc_status find_row(const anc_record *record, const anc_state_row *row,
                           const anc_entry **stored)
{
    const anc_entry own = entry_for(row);
    ANC_TRY(anc_record_expect(record, row->spec->name, own.type, own.rank, stored));
    if (memcmp((*stored)->shape, own.shape, own.rank * sizeof *own.shape) != 0)
        return ANC_FAIL(ANC_ERR_FORMAT, "its \"%s\" does not have the size that its options give",
                        row->spec->name);
    return ANC_OK;
}

anc_status anc_state_restore(anc_state *state, anc_depth depth, const anc_record *record)
{
    for (const anc_state_row *row = state->rows; row < state->rows + state->row_count; row++) {
        if (!belongs(row, depth))
            continue;
        const anc_entry *stored;
        ANC_TRY(find_row(record, row, &stored));
        memcpy(anc_state_memory(state, row), stored->data,
               stored->count * anc_value_size(stored->type));
    }
    return ANC_OK;
}

anc_status anc_state_create_from(anc_state *state, const char *what, anc_layout_fn layout,
                                 void *owner, const anc_options *options)
{
    layout(owner, state);
    for (anc_state_row *row = state->rows; row < state->rows + state->row_count; row++) {
        row->offset = state->bytes;
        row->bytes = row->taken;
        row->taken = 0;
        state->bytes = anc_plus(state->bytes, row->bytes);
        if (options && options->source && belongs(row, ANC_DEPTH_STORED))
            ANC_TRY(find_row(options->source, row, &(const anc_entry *){0}));
    }
    ANC_TRY(anc_check_bytes(what, (double)state->bytes));
    state->memory = anc_alloc_aligned(state->bytes, 1);
    if (!state->memory)
        return ANC_ERR_MEMORY;
    layout(owner, state);
    return ANC_OK;
}

anc_status anc_state_create(anc_state *state, const char *what, anc_layout_fn layout, void *owner)
{
    return anc_state_create_from(state, what, layout, owner, NULL);
}
