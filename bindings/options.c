/* A script's keywords, as options. */
#include "arguments.h"

#include <string.h>

static anc_status set_plants(anc_options *options, const char *name, host_value list)
{
    bind_plants plants = {0};
    anc_status status = bind_plants_get(list, &plants);
    if (status == ANC_OK)
        status = anc_options_set_handles(options, name, (void *const *)plants.plants, plants.count);
    bind_plants_release(&plants);
    return status;
}

static anc_status set_handle(bind_options *bound, const char *name, host_value value)
{
    if (bound->held)
        return BIND_FAIL(ANC_ERR_ARGUMENT, "only one option of a call can be a handle");
    TRY(bind_borrow(value, NULL, &bound->held));
    return anc_options_set_handles(bound->options, name, &bound->held->thing, 1);
}

static anc_status set_array(anc_options *options, const char *name, host_value value)
{
    host_array array = {0};
    anc_status status = bind_array(value, name, HOST_EITHER, &array);
    if (status == ANC_OK)
        status = array.doubles
                     ? anc_options_set_doubles(options, name, array.data, array.rank, array.shape)
                     : anc_options_set_floats(options, name, array.data, array.rank, array.shape);
    host_array_release(&array);
    return status;
}

static anc_status set_option(void *context, host_value key, host_value value)
{
    bind_options *bound = context;
    const host_kind kind = host_kind_of(value);
    const char *name, *text;
    anc_status status = bind_text(key, "an option's name", &name);
    if (status != ANC_OK || kind == HOST_NOTHING)
        return status;
    if (strcmp(name, "progress") == 0) {
        bound->progress = value;
        return host_is_callable(value)
                   ? ANC_OK
                   : BIND_FAIL(ANC_ERR_ARGUMENT,
                               "progress must be a function of the fraction done");
    }
    if (kind == HOST_NUMBER)
        return anc_options_set_number(bound->options, name, host_number(value));
    if (kind == HOST_BOX)
        return set_handle(bound, name, value);
    if (kind == HOST_BOXES)
        return set_plants(bound->options, name, value);
    if (kind != HOST_TEXT)
        return set_array(bound->options, name, value);
    status = bind_text(value, name, &text);
    return status == ANC_OK ? anc_options_set_text(bound->options, name, text) : status;
}

anc_status bind_options_get(host_value dictionary, bind_options *options)
{
    anc_status status = anc_options_create(&options->options);
    if (status == ANC_OK)
        status = anc_options_set_progress(options->options, host_progress, &options->progress);
    return status == ANC_OK ? host_each(dictionary, set_option, options) : status;
}

void bind_options_release(bind_options *options)
{
    anc_options_destroy(options->options);
    bind_give_back(options->held);
}
