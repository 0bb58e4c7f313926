/* An optimiser's life cycle and options. Asking and telling are in shell.c. */
#include "opt/optimizer.h"

#include "core/error.h"
#include "core/limit.h"
#include "core/memory.h"
#include "core/util.h"

#include <string.h>

enum { CLOCK, POINTS, VALUES, BEST_PLACE, BEST_POINT };

const anc_state_spec anc_optimizer_state[] = {
    [CLOCK] = {"clock", true, "How far the search has come"},
    [POINTS] = {"points", true, "The batch that is being evaluated, in the unit cube"},
    [VALUES] = {"values", true, "Its values so far"},
    [BEST_PLACE] = {"best_place", true, "The best point, in the unit cube"},
    [BEST_POINT] = {"best_point", true, "And as it was evaluated"},
    {0},
};

static void lay_out(void *owner, anc_state *state)
{
    opt_ctx *optimizer = owner;
    anc_search *search = optimizer->search;
    const anc_state_spec *rows = anc_optimizer_state;
    ANC_COUNTERS(state, rows + CLOCK, search->clock);
    search->points = ANC_MATRIX(state, rows + POINTS, search->capacity, search->dimensions);
    search->values = ANC_VECTOR(state, rows + VALUES, search->capacity);
    search->best = ANC_VECTOR(state, rows + BEST_PLACE, search->dimensions);
    optimizer->best = ANC_VECTOR(state, rows + BEST_POINT, optimizer->space.count);
    ANC_TAKE(state, ANC_WORKSPACE, optimizer->asked, search->capacity * optimizer->space.count);
    ANC_TAKE(state, ANC_WORKSPACE, optimizer->values, search->capacity);
    optimizer->strategy->layout(search, state);
}

static anc_status take_options(const opt_ctx *optimizer, const anc_options *options)
{
    const anc_strategy *strategy = optimizer->strategy;
    anc_search *search = optimizer->search;
    ANC_TRY(anc_options_parse(options, &strategy->signature, (void *[]){search, search, search}));
    for (const anc_setting *row = strategy->thesis; search->preset && row->name; row++) {
        const anc_option_spec *spec;
        size_t table;
        ANC_TRY(anc_option_find(&strategy->signature, row->name, &spec, &table));
        if (!anc_record_find(&options->values, row->name))
            ANC_TRY(anc_option_set(spec, search, row->value));
    }
    return ANC_OK;
}

static anc_status keep_given(opt_ctx *optimizer, const double *bounds, const anc_options *options)
{
    anc_record *given = &optimizer->given;
    anc_record_array(given, "bounds", ANC_VALUE_DOUBLES, 2, (size_t[]){optimizer->space.count, 2},
                     bounds);
    anc_record_enter(given, "options");
    for (size_t n = 0; options && n < options->values.count; n++) {
        const anc_entry *entry = &options->values.entries[n];
        const anc_option_spec *spec;
        size_t table;
        ANC_TRY(anc_option_find(&optimizer->strategy->signature, entry->name, &spec, &table));
        if (spec->type == ANC_OPTION_ARRAY)
            anc_record_put(given, entry->name, entry);
    }
    anc_record_leave(given);
    return given->status;
}

static anc_status count_starts(anc_search *search, size_t variables)
{
    const anc_entry *start = search->start;
    if (!start)
        return ANC_OK;
    if (start->rank > 2 || (start->rank ? start->shape[start->rank - 1] : 1) != variables)
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "start must be a point with a value for each of the %zu variables, or a "
                        "list of such points",
                        variables);
    search->starts = start->count / variables;
    return anc_check_count("starts", search->starts, ANC_MAX_POPULATION);
}

/* With nothing free, the method has a dimension to be built on, and is never asked to step. */
static anc_status configure(opt_ctx *optimizer)
{
    anc_search *search = optimizer->search;
    search->dimensions = anc_max(optimizer->space.dimensions, 1);
    search->space = &optimizer->space;
    ANC_TRY(count_starts(search, optimizer->space.count));
    ANC_TRY(optimizer->strategy->configure(search));
    search->evaluations = anc_search_budget(search);
    search->opening = anc_max(search->opening, search->starts);
    search->capacity = anc_max(search->capacity, search->opening);
    return ANC_OK;
}

static anc_status open_search(opt_ctx *optimizer)
{
    anc_search *search = optimizer->search;
    search->random = anc_random_start(search->seed, 0);
    anc_random_uniforms(&search->random, search->points, search->opening * search->dimensions);
    memcpy(search->best, search->points, search->dimensions * sizeof *search->best);
    *search->clock =
        (anc_search_clock){.count = (double)search->opening, .best = INFINITY, .mark = INFINITY};
    if (optimizer->strategy->start)
        optimizer->strategy->start(search);
    anc_opt_place_batch(optimizer);
    for (size_t n = 0; n < search->starts; n++)
        ANC_TRY(anc_space_locate(&optimizer->space, optimizer->asked + n * optimizer->space.count,
                                 search->points + n * search->dimensions));
    if (!optimizer->space.dimensions)
        search->clock->count = 1;
    return ANC_OK;
}

static anc_status build(opt_ctx *optimizer, const double *bounds, size_t variables,
                        const anc_options *options)
{
    anc_search *search = optimizer->search = anc_alloc(1, optimizer->strategy->size);
    if (!search)
        return ANC_ERR_MEMORY;
    ANC_TRY(take_options(optimizer, options));
    ANC_TRY(anc_space_create(&optimizer->space, bounds, variables, search->integer, search->log));
    ANC_TRY(configure(optimizer));
    ANC_TRY(keep_given(optimizer, bounds, options));
    search->start = anc_record_find(&optimizer->given, "options.start");
    ANC_TRY(anc_state_create_from(&optimizer->state, "the optimiser", lay_out, optimizer, options));
    return open_search(optimizer);
}

anc_status anc_opt_create(opt_ctx **optimizer, const char *method, const double *bounds,
                          size_t variables, const anc_options *options)
{
    size_t index = 0;
    ANC_REQUIRE(optimizer);
    ANC_REQUIRE(bounds);
    if (method)
        ANC_TRY(anc_find_name("optimizer", method, anc_strategy_name, &index));
    opt_ctx *created = anc_object_create(&anc_optimizer_class, sizeof *created);
    if (!created)
        return ANC_ERR_MEMORY;
    created->strategy = anc_strategy_at(index);
    ANC_HAND_OVER(optimizer, created, build(created, bounds, variables, options));
}

void anc_opt_destroy(opt_ctx *optimizer)
{
    anc_object_release(optimizer);
}

size_t anc_opt_variables(const opt_ctx *optimizer)
{
    return optimizer ? optimizer->space.count : 0;
}

anc_status anc_opt_get_option(const opt_ctx *optimizer, const char *name, double *value)
{
    ANC_REQUIRE(optimizer);
    return anc_option_read(&optimizer->strategy->signature, optimizer->search, name, value);
}

anc_status anc_opt_set_option(opt_ctx *optimizer, const char *name, double value)
{
    ANC_REQUIRE(optimizer);
    return anc_option_change(&optimizer->strategy->signature, optimizer->search, name, value);
}

static void release(void *self)
{
    opt_ctx *optimizer = self;
    anc_space_release(&optimizer->space);
    anc_record_clear(&optimizer->given);
    anc_state_release(&optimizer->state);
    free(optimizer->gains);
    free(optimizer->search);
}

static void describe_progress(const opt_ctx *optimizer, anc_record *record)
{
    const anc_search_clock *clock = optimizer->search->clock;
    anc_record_text(record, "method", optimizer->strategy->signature.name);
    anc_record_text(record, "stopped", anc_opt_stopped(optimizer));
    anc_record_integer(record, "nfev", anc_counted(clock->spent, ANC_MAX_EVALUATIONS));
    if (clock->best < INFINITY) {
        anc_record_array(record, "x", ANC_VALUE_DOUBLES, 1, &optimizer->space.count,
                         optimizer->best);
        anc_record_real(record, "fun", clock->best);
    }
}

anc_status anc_opt_result(anc_result **result, const opt_ctx *optimizer)
{
    ANC_REQUIRE(result);
    ANC_REQUIRE(optimizer);
    const size_t spent = anc_counted(optimizer->search->clock->spent, ANC_MAX_EVALUATIONS);
    if (!spent)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "no point has been evaluated yet; ask and tell first");
    if (!optimizer->gain_count)
        return ANC_FAIL(ANC_ERR_NONFINITE,
                        "the objective was NaN or infinite at all %zu points; check it, and the "
                        "bounds",
                        spent);
    anc_record record = {0};
    describe_progress(optimizer, &record);
    double *history = anc_record_array(&record, "history", ANC_VALUE_DOUBLES, 1, &spent, NULL);
    for (size_t g = 0, at = 0; history && g <= optimizer->gain_count; g++) {
        const size_t end =
            g < optimizer->gain_count ? anc_counted(optimizer->gains[g].number - 1, spent) : spent;
        while (at < end)
            history[at++] = g ? optimizer->gains[g - 1].value : INFINITY;
    }
    return anc_record_finish(&record, ANC_OK, result);
}

static void describe(const void *self, anc_depth depth, anc_record *record)
{
    const opt_ctx *optimizer = self;
    const anc_signature *signature = &optimizer->strategy->signature;
    for (size_t t = 0; t < ANC_MAX_TABLES; t++)
        anc_settings_record(record, signature->tables[t], optimizer->search);
    anc_record_merge(record, &optimizer->given);
    describe_progress(optimizer, record);
    if (depth == ANC_DEPTH_SUMMARY)
        return;
    anc_state_record(&optimizer->state, depth, record);
    anc_record_array(record, "gains", ANC_VALUE_DOUBLES, 2, (size_t[]){optimizer->gain_count, 2},
                     optimizer->gains);
}

static anc_status expect_pairs(const anc_record *record, const char *name, const anc_entry **entry)
{
    ANC_TRY(anc_record_expect(record, name, ANC_VALUE_DOUBLES, 2, entry));
    return (*entry)->shape[1] == 2
               ? ANC_OK
               : ANC_FAIL(ANC_ERR_FORMAT, "its \"%s\" does not have two columns", name);
}

static bool is_count(double count, double most)
{
    return count >= 0 && count <= most && count == floor(count);
}

/* A search whose clock stood still would never stop. */
static anc_status check_progress(const opt_ctx *optimizer)
{
    const anc_search_clock *clock = optimizer->search->clock;
    bool is_sound = is_count(clock->spent, ANC_MAX_EVALUATIONS) &&
                    is_count(clock->batch, clock->spent) && is_count(clock->marked, clock->spent) &&
                    is_count(clock->count, (double)optimizer->search->capacity) &&
                    is_count(clock->told, clock->count) && !isnan(clock->mark) &&
                    (optimizer->gain_count ? isfinite(clock->best) : clock->best == INFINITY);
    for (size_t n = 0; n < optimizer->gain_count; n++)
        is_sound &= is_count(optimizer->gains[n].number, clock->spent) &&
                    isfinite(optimizer->gains[n].value);
    for (size_t n = 0; optimizer->gain_count && n < optimizer->space.count; n++)
        is_sound &= optimizer->best[n] >= optimizer->space.variables[n].low &&
                    optimizer->best[n] <= optimizer->space.variables[n].high;
    return is_sound ? ANC_OK
                    : ANC_FAIL(ANC_ERR_FORMAT, "its clock, gains or best point are impossible");
}

static anc_status restore_state(opt_ctx *optimizer, const anc_record *record)
{
    const anc_entry *gains;
    ANC_TRY(anc_state_restore(&optimizer->state, ANC_DEPTH_STORED, record));
    ANC_TRY(expect_pairs(record, "gains", &gains));
    ANC_TRY(ANC_ALLOC(optimizer->gains, gains->shape[0]));
    optimizer->gain_count = optimizer->gain_capacity = gains->shape[0];
    memcpy(optimizer->gains, gains->data, gains->count * sizeof(double));
    ANC_TRY(check_progress(optimizer));
    anc_opt_place_batch(optimizer);
    return ANC_OK;
}

static anc_status restore(void **self, anc_depth depth, const anc_record *record,
                          const anc_options *options)
{
    (void)depth;
    const anc_entry *method, *bounds;
    ANC_TRY(anc_record_expect(record, "method", ANC_VALUE_TEXT, 1, &method));
    ANC_TRY(expect_pairs(record, "bounds", &bounds));
    opt_ctx *optimizer = NULL;
    ANC_TRY(anc_opt_create(&optimizer, method->data, bounds->data, bounds->shape[0], options));
    ANC_HAND_OVER(self, optimizer, restore_state(optimizer, record));
}

const anc_class anc_optimizer_class = {"optimizer", 1, release, describe, restore};
