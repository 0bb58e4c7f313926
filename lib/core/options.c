#include "core/options.h"

#include "core/error.h"
#include "core/limit.h"

static const anc_class options_class = {"set of options", 0, anc_record_release,
                                        anc_record_describe, NULL};

anc_status anc_options_create(anc_options **options)
{
    ANC_REQUIRE(options);
    anc_options *created = anc_object_create(&options_class, sizeof *created);
    ANC_HAND_OVER(options, created, created ? ANC_OK : ANC_ERR_MEMORY);
}

void anc_options_destroy(anc_options *options)
{
    anc_object_release(options);
}

/* A failure to set one option must not stick to the next. */
static anc_status outcome(anc_options *options)
{
    const anc_status status = options->values.status;
    options->values.status = ANC_OK;
    return status;
}

anc_status anc_options_set_number(anc_options *options, const char *name, double value)
{
    ANC_REQUIRE(options);
    ANC_REQUIRE(name);
    anc_record_real(&options->values, name, value);
    return outcome(options);
}

anc_status anc_options_set_text(anc_options *options, const char *name, const char *value)
{
    ANC_REQUIRE(options);
    ANC_REQUIRE(name);
    ANC_REQUIRE(value);
    anc_record_text(&options->values, name, value);
    return outcome(options);
}

static anc_status set_array(anc_options *options, const char *name, anc_value_type type,
                            const void *values, size_t rank, const size_t *shape)
{
    ANC_REQUIRE(options);
    ANC_REQUIRE(name);
    ANC_REQUIRE(values);
    ANC_REQUIRE(shape);
    ANC_TRY(anc_check_count("axes", rank, ANC_MAX_RANK));
    anc_record_array(&options->values, name, type, rank, shape, values);
    return outcome(options);
}

anc_status anc_options_set_floats(anc_options *options, const char *name, const float *values,
                                  size_t rank, const size_t *shape)
{
    return set_array(options, name, ANC_VALUE_FLOATS, values, rank, shape);
}

anc_status anc_options_set_doubles(anc_options *options, const char *name, const double *values,
                                   size_t rank, const size_t *shape)
{
    return set_array(options, name, ANC_VALUE_DOUBLES, values, rank, shape);
}

anc_status anc_options_set_handles(anc_options *options, const char *name, void *const *handles,
                                   size_t count)
{
    ANC_REQUIRE(handles);
    ANC_TRY(anc_check_count("handles", count, ANC_MAX_LIST));
    for (size_t n = 0; n < count; n++)
        ANC_REQUIRE(handles[n]);
    return set_array(options, name, ANC_VALUE_HANDLES, handles, 1, &count);
}

double anc_options_number(const anc_options *options, const char *name)
{
    return anc_result_number(options ? &options->values : NULL, name);
}

anc_status anc_options_set_progress(anc_options *options, anc_progress_fn progress, void *user)
{
    ANC_REQUIRE(options);
    options->progress = progress;
    options->user = user;
    return ANC_OK;
}
