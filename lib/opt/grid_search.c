/* A search over an optimiser's own parameters: every combination, averaged over seeds. */
#include "core/error.h"
#include "core/limit.h"
#include "core/util.h"
#include "opt/optimizer.h"

#include <string.h>

typedef struct {
    size_t seeds;
    uint64_t seed;
} settings;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(settings, seeds, INTEGER), .initial = 5, .min = 1, .max = ANC_MAX_LIST,
     .description = "Trials of each combination"},
    {ANC_SEED_OPTION(settings, "the first trial; the others count up from it")},
    {0},
};

const anc_signature anc_grid_search_signature = {
    "grid_search", "Compare an optimiser's own parameters", {options_table}};

typedef struct {
    settings settings;
    anc_job job;
    anc_trial_fn trial;
    void *user;
    const anc_record *grid;
    size_t cells;
} survey;

static anc_status count_cells(survey *self)
{
    self->cells = 1;
    for (size_t n = 0; n < self->grid->count; n++) {
        const anc_entry *axis = &self->grid->entries[n];
        const bool is_array = axis->type == ANC_VALUE_FLOATS || axis->type == ANC_VALUE_DOUBLES;
        if (!(is_array ? axis->rank <= 1 && axis->count : anc_entry_is_number(axis)))
            return ANC_FAIL(ANC_ERR_ARGUMENT, "the grid's %s must be a list of one or more numbers",
                            axis->name);
        for (size_t m = 0; m < axis->count; m++)
            if (isnan(anc_entry_at(axis, m)))
                return ANC_FAIL(ANC_ERR_NONFINITE, "the grid's %s holds NaN", axis->name);
        if (strcmp(axis->name, "seed") == 0)
            return ANC_FAIL(ANC_ERR_ARGUMENT, "the grid cannot hold seed; give the option seeds");
        self->cells = anc_times(self->cells, axis->count);
    }
    return anc_check_count("trials", anc_times(self->cells, self->settings.seeds), ANC_MAX_LIST);
}

/* The axis whose name comes last in the alphabet varies fastest. */
static double value_in_cell(const survey *self, size_t cell, size_t axis)
{
    const anc_entry *axes = self->grid->entries;
    for (size_t n = 0; n < self->grid->count; n++)
        if (strcmp(axes[n].name, axes[axis].name) > 0)
            cell /= axes[n].count;
    return anc_entry_at(&axes[axis], cell % axes[axis].count);
}

static void record_cell(const survey *self, size_t cell, anc_record *record)
{
    for (size_t axis = 0; axis < self->grid->count; axis++)
        anc_record_real(record, self->grid->entries[axis].name, value_in_cell(self, cell, axis));
}

static anc_status try_cell(survey *self, size_t cell, size_t seed, double *value)
{
    const size_t seeds = self->settings.seeds;
    ANC_TRY(
        anc_job_report(&self->job, (double)(cell * seeds + seed) / (double)(self->cells * seeds)));
    anc_options chosen = {0};
    record_cell(self, cell, &chosen.values);
    anc_record_real(&chosen.values, "seed", (double)(self->settings.seed + seed));
    anc_float_mode_set(self->job.caller_mode);
    *value = NAN;
    const anc_status status = chosen.values.status == ANC_OK
                                  ? self->trial(self->user, &chosen, value)
                                  : chosen.values.status;
    anc_record_clear(&chosen.values);
    return status;
}

static void record_grid(const survey *self, anc_record *record)
{
    anc_record_enter(record, "grid");
    for (size_t axis = 0; axis < self->grid->count; axis++) {
        double *column = anc_record_array(record, self->grid->entries[axis].name, ANC_VALUE_DOUBLES,
                                          1, &self->cells, NULL);
        for (size_t cell = 0; column && cell < self->cells; cell++)
            column[cell] = value_in_cell(self, cell, axis);
    }
    anc_record_leave(record);
}

static anc_status fill(survey *self, anc_record *record)
{
    const size_t seeds = self->settings.seeds, shape[] = {self->cells, seeds};
    double *values = anc_record_array(record, "values", ANC_VALUE_DOUBLES, 2, shape, NULL);
    double *means = anc_record_array(record, "means", ANC_VALUE_DOUBLES, 1, shape, NULL);
    record_grid(self, record);
    if (!values || !means)
        return record->status;
    size_t best = 0;
    for (size_t cell = 0; cell < self->cells; cell++) {
        for (size_t seed = 0; seed < seeds; seed++, values++) {
            ANC_TRY(try_cell(self, cell, seed, values));
            means[cell] += isfinite(*values) ? *values / (double)seeds : INFINITY;
        }
        best = means[cell] < means[best] ? cell : best;
    }
    if (means[best] == INFINITY)
        return ANC_FAIL(ANC_ERR_NONFINITE,
                        "every combination had a trial that was NaN or infinite");
    anc_record_real(record, "fun", means[best]);
    anc_record_enter(record, "best");
    record_cell(self, best, record);
    anc_record_leave(record);
    return ANC_OK;
}

anc_status anc_grid_search(anc_result **result, anc_trial_fn trial, void *user,
                           const anc_options *grid, const anc_options *options)
{
    ANC_REQUIRE(result);
    ANC_REQUIRE(trial);
    ANC_REQUIRE(grid);
    survey self = {.trial = trial, .user = user, .grid = &grid->values};
    ANC_TRY(anc_options_parse(options, &anc_grid_search_signature, (void *[]){&self.settings}));
    ANC_TRY(count_cells(&self));
    anc_record record = {0};
    anc_job_start(&self.job, options, 1);
    return anc_record_finish(&record, anc_job_finish(&self.job, fill(&self, &record)), result);
}
