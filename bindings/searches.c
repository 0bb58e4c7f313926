#include "searches.h"

#include "arguments.h"

enum { MOST_AXES = 64 };

static host_array doubles_of(const double *values, size_t rows, size_t columns)
{
    return (host_array){(double *)values, 2, {rows, columns}, rows * columns, .doubles = true};
}

anc_status checked_opt_create(opt_ctx **created, const char *method, doubles_in bounds,
                              const anc_options *options)
{
    if (bounds->rank != 2 || bounds->shape[1] != 2)
        return BIND_FAIL(ANC_ERR_ARGUMENT,
                         "bounds must be a list with (low, high) for each variable");
    return anc_opt_create(created, method, bounds->data, bounds->shape[0], options);
}

anc_status checked_opt_ask(host_array *lent, const opt_ctx *optimizer)
{
    const double *points;
    size_t count;
    TRY(anc_opt_ask(optimizer, &points, &count));
    *lent = doubles_of(points, count, anc_opt_variables(optimizer));
    return ANC_OK;
}

anc_status checked_opt_tell(opt_ctx *optimizer, doubles_in points, doubles_in values)
{
    const size_t variables = anc_opt_variables(optimizer);
    if (points->rank != 2 || points->shape[1] != variables)
        return BIND_FAIL(ANC_ERR_MISMATCH,
                         "the points must be a list of those that were asked for, each with %zu "
                         "values",
                         variables);
    if (values->count != points->shape[0])
        return BIND_FAIL(ANC_ERR_MISMATCH, "%zu values were told for %zu points; give one for each",
                         values->count, points->shape[0]);
    return anc_opt_tell(optimizer, points->data, values->data, values->count);
}

/* A search that is cancelled succeeds, but not if that was by an error or by Ctrl-C. */
static anc_status unless_interrupted(anc_status status, anc_result **result, host_value any)
{
    if (status != ANC_OK || !host_has_error(any))
        return status;
    anc_result_destroy(*result);
    return ANC_ERR_CANCELLED;
}

static anc_status check_function(host_value function)
{
    return host_kind_of(function) != HOST_NOTHING && host_is_callable(function)
               ? ANC_OK
               : BIND_FAIL(ANC_ERR_ARGUMENT, "the objective must be a function");
}

typedef struct {
    host_value function;
    size_t count;                 /* of the variables, or of the names */
    const char *names[MOST_AXES]; /* of a trial's options */
} script;

static anc_status script_objective(void *user, const double *points, size_t count, double *values)
{
    const script *self = user;
    const host_array population = doubles_of(points, count, self->count);
    host_array output = doubles_of(values, count, 1);
    return host_call(self->function, NULL, &population, 1, &output);
}

anc_status checked_opt_run(anc_result **result, opt_ctx *optimizer, host_value function,
                           anc_options *options)
{
    script self = {.function = function, .count = anc_opt_variables(optimizer)};
    TRY(check_function(function));
    TRY(anc_options_set_number(options, "threads", 1));
    TRY(anc_options_set_number(options, "vectorized", 1));
    return unless_interrupted(anc_opt_run(result, optimizer, script_objective, &self, options),
                              result, function);
}

static anc_status script_trial(void *user, anc_options *settings, double *value)
{
    const script *self = user;
    double values[MOST_AXES];
    for (size_t n = 0; n < self->count; n++)
        values[n] = anc_options_number(settings, self->names[n]);
    const host_array cell = doubles_of(values, 1, self->count);
    host_array output = doubles_of(value, 1, 1);
    return host_call(self->function, NULL, &cell, 1, &output);
}

anc_status checked_grid_search(anc_result **result, host_value function, host_value names,
                               const anc_options *grid, const anc_options *options)
{
    script self = {.function = function, .count = host_length(names)};
    TRY(check_function(function));
    if (self.count > MOST_AXES)
        return BIND_FAIL(ANC_ERR_LIMIT, "a grid of %zu options is past the limit of %d",
                         self.count - 1, MOST_AXES - 1);
    for (size_t n = 0; n < self.count; n++)
        TRY(bind_text(host_item(names, n), "an option's name", &self.names[n]));
    return anc_grid_search(result, script_trial, &self, grid, options);
}

static anc_status script_measure(void *user, const float *output, const float *clean, size_t frames,
                                 size_t channels, double *value)
{
    const host_array signals[] = {bind_audio_of(output, frames, channels),
                                  bind_audio_of(clean, frames, channels)};
    host_array measured = doubles_of(value, 1, 1);
    return host_call(*(host_value *)user, NULL, signals, clean ? 2 : 1, &measured);
}

anc_status checked_tune(anc_result **result, anc_tuner *tuner, host_value function,
                        const char *method, anc_options *options)
{
    const bool has_function = host_kind_of(function) != HOST_NOTHING;
    if (has_function) {
        TRY(check_function(function));
        TRY(anc_options_set_number(options, "threads", 1));
    }
    TRY(anc_tuner_set_measure(tuner, has_function ? script_measure : NULL, &function));
    return unless_interrupted(anc_tune(result, tuner, method, options), result, function);
}

/* Refuses a signal that does not have as many channels as the tuner's `count` says. */
static anc_status check_channels(const anc_tuner *tuner, const char *count, const char *what,
                                 audio_in signal)
{
    anc_result *about;
    TRY(anc_describe(&about, tuner));
    const size_t expected = (size_t)anc_result_number(about, count);
    anc_result_destroy(about);
    if (signal->rank && expected && signal->shape[1] != expected)
        return BIND_FAIL(ANC_ERR_MISMATCH, "%s has %zu channels, but what is being tuned takes %zu",
                         what, signal->shape[1], expected);
    return ANC_OK;
}

anc_status checked_tuner_add_pair(anc_tuner *tuner, int use, audio_in clean, audio_in noisy,
                                  audio_in reference)
{
    if (!noisy->rank)
        return BIND_FAIL(ANC_ERR_ARGUMENT, "the noisy signal is missing");
    TRY(check_channels(tuner, "channels", "the noisy signal", noisy));
    TRY(check_channels(tuner, "channels", "the clean signal", clean));
    TRY(check_channels(tuner, "references", "the reference", reference));
    TRY(checked_reference_length(reference, noisy->shape[0]));
    return anc_tuner_add_pair(tuner, (anc_case_use)use, clean->data, clean->shape[0], noisy->data,
                              reference->data, noisy->shape[0]);
}
