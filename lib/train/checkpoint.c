/* A checkpoint is a model's file, with the state of its run under "training.". */
#include "core/error.h"
#include "core/util.h"
#include "io/stored.h"
#include "train/run.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The numbers that make it the same run. The count of steps may change. */
static void identify(const anc_training *run, anc_record *record)
{
    const anc_model *model = run->model;
    anc_record_enter(record, "model");
    for (size_t t = 0; t < ANC_MAX_TABLES; t++)
        anc_settings_record(record, model->architecture->signature.tables[t], model);
    anc_record_leave(record);
    anc_settings_record(record, anc_sampler_signature.tables[0], run->crew.sampler);
    anc_record_real(record, "noise_and_plants", anc_sampler_digest(run->crew.sampler));
    anc_record_real(record, "learning_rate", run->settings.learning_rate);
    anc_record_real(record, "decay", run->settings.decay);
    anc_record_real(record, "settle", run->settings.settle);
    anc_record_integer(record, "group", run->crew.settings.group);
    anc_record_flag(record, "relative", run->crew.settings.relative);
}

anc_status anc_checkpoint_save(const anc_training *run, const char *path)
{
    anc_record record = {0};
    anc_status status = anc_write_down(run->model, ANC_DEPTH_STORED, &record);
    anc_record_enter(&record, "training");
    anc_record_merge(&record, &run->identity);
    anc_record_array(&record, "moments", ANC_VALUE_FLOATS, 1, (size_t[]){3 * run->model->size},
                     run->moments);
    anc_record_array(&record, "norms", ANC_VALUE_DOUBLES, 1, (size_t[]){2},
                     (double[]){run->unit, run->usual_norm});
    anc_record_array(&record, "losses", ANC_VALUE_DOUBLES, 1, &run->step, run->losses);
    anc_record_array(&record, "validations", ANC_VALUE_DOUBLES, 1, (size_t[]){run->step + 1},
                     run->validations);
    if (status == ANC_OK)
        status = record.status == ANC_OK ? anc_stored_save(&record, path) : record.status;
    anc_record_clear(&record);
    return status;
}

static anc_status check_identity(const anc_training *run, const anc_record *stored)
{
    for (size_t n = 0; n < run->identity.count; n++) {
        const anc_entry *own = &run->identity.entries[n],
                        *other = anc_record_find(stored, own->name);
        const char *dot = strrchr(own->name, '.');
        if (!other || other->number != own->number)
            return ANC_FAIL(ANC_ERR_MISMATCH,
                            "it is %s (%s); give the same settings, or another file",
                            stored->count ? "from a run that differs" : "a model, not a checkpoint",
                            !stored->count ? "it has no training state"
                            : dot          ? dot + 1
                                           : own->name);
    }
    return ANC_OK;
}

static anc_status read_array(const anc_record *stored, const char *name, anc_value_type type,
                             size_t count, void *values)
{
    const anc_entry *entry;
    ANC_TRY(anc_record_expect(stored, name, type, 1, &entry));
    if (entry->count != count)
        return ANC_FAIL(ANC_ERR_FORMAT, "its \"%s\" does not have the size of this run's", name);
    memcpy(values, entry->data, count * anc_value_size(type));
    return ANC_OK;
}

/* The first third of the moments have signs, and the rest are powers. */
static bool can_step_with(const anc_training *run, const double *norms)
{
    const size_t size = run->model->size;
    bool can = norms[0] >= 0 && norms[1] >= 0 && isfinite(norms[0] + norms[1]);
    for (size_t n = 0; n < 3 * size; n++)
        can &= isfinite(run->moments[n]) && (n < size || run->moments[n] >= 0);
    return can;
}

static anc_status read_state(anc_training *run, const anc_record *stored)
{
    double norms[2];
    ANC_TRY(check_identity(run, stored));
    const size_t step = anc_result_size(stored, "losses", 0);
    if (step > run->settings.steps)
        return ANC_FAIL(ANC_ERR_MISMATCH, "it has already taken %zu steps, more than the %zu asked",
                        step, run->settings.steps);
    ANC_TRY(read_array(stored, "moments", ANC_VALUE_FLOATS, 3 * run->model->size, run->moments));
    ANC_TRY(read_array(stored, "norms", ANC_VALUE_DOUBLES, 2, norms));
    ANC_TRY(read_array(stored, "losses", ANC_VALUE_DOUBLES, step, run->losses));
    ANC_TRY(read_array(stored, "validations", ANC_VALUE_DOUBLES, step + 1, run->validations));
    if (!can_step_with(run, norms))
        return ANC_FAIL(ANC_ERR_FORMAT, "its \"moments\" or \"norms\" are impossible");
    run->step = step;
    run->unit = norms[0];
    run->usual_norm = norms[1];
    return ANC_OK;
}

static anc_status resume(anc_training *run, const char *path)
{
    const anc_class *type = &anc_model_class;
    anc_stored_reading reading = {.classes = &type, .count = 1, .depth = ANC_DEPTH_STORED};
    anc_record state = {0};
    anc_status status = anc_stored_load(&reading, path);
    anc_record_select(&state, &reading.record, "training");
    if (status == ANC_OK)
        status = state.status == ANC_OK ? read_state(run, &state) : state.status;
    if (status == ANC_OK)
        status = anc_model_read_weights(run->model, &reading.record);
    anc_record_clear(&state);
    anc_record_clear(&reading.record);
    return status;
}

anc_status anc_checkpoint_resume(anc_training *run, const char *path)
{
    identify(run, &run->identity);
    ANC_TRY(run->identity.status);
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return ANC_OK;
    const anc_status status = resume(run, path);
    if (status != ANC_OK)
        anc_prefix_error("cannot go on from %s", path);
    return status;
}
