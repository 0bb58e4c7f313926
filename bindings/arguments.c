#include "arguments.h"

#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void bind_note(const char *format, ...)
{
    char message[512];
    va_list arguments;
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), own = uselocale(plain);
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    uselocale(own);
    if (plain)
        freelocale(plain);
    anc_set_error(ANC_ERR_ARGUMENT, message);
}

anc_status bind_real(host_value value, const char *name, double *real)
{
    if (host_kind_of(value) != HOST_NUMBER)
        return BIND_FAIL(ANC_ERR_ARGUMENT, "%s must be a number", name);
    *real = host_number(value);
    return ANC_OK;
}

anc_status bind_whole(host_value value, const char *name, double most, double *whole)
{
    const anc_status status = bind_real(value, name, whole);
    if (status == ANC_OK && *whole > most)
        return BIND_FAIL(ANC_ERR_LIMIT, "%s %g is too large, and past every limit", name, *whole);
    if (status == ANC_OK && !(*whole >= 0 && *whole == floor(*whole)))
        return BIND_FAIL(ANC_ERR_ARGUMENT, "%s %.10g must be a whole number, and not negative",
                         name, *whole);
    return status;
}

anc_status bind_bytes(host_value value, const void **bytes, size_t *size)
{
    *bytes = host_kind_of(value) == HOST_TEXT ? host_text(value, size) : NULL;
    return *bytes ? ANC_OK : BIND_FAIL(ANC_ERR_ARGUMENT, "a string of bytes is needed");
}

anc_status bind_text(host_value value, const char *name, const char **text)
{
    size_t length = 0;
    if (bind_bytes(value, (const void **)text, &length) != ANC_OK || strlen(*text) != length)
        return BIND_FAIL(ANC_ERR_ARGUMENT, "%s must be a string, with no zero byte in it", name);
    return ANC_OK;
}

anc_status bind_array(host_value value, const char *name, host_access access, host_array *array)
{
    const anc_status status = host_array_get(value, access, array);
    return status == ANC_OK ? status : BIND_FAIL(status, "%s %s", name, anc_last_error());
}

static anc_status wrong_shape(const host_array *array, const char *name, const char *wanted)
{
    char shape[128] = "";
    for (size_t axis = 0, used = 0; axis < array->rank; axis++)
        used += (size_t)snprintf(shape + used, sizeof shape - used, axis ? ", %zu" : "%zu",
                                 array->shape[axis]);
    return BIND_FAIL(ANC_ERR_ARGUMENT, "%s has the shape (%s), but must be %s", name, shape,
                     wanted);
}

anc_status bind_audio(host_value value, const char *name, host_access access, host_array *array)
{
    if (host_kind_of(value) == HOST_NOTHING)
        return ANC_OK;
    const anc_status status = bind_array(value, name, access, array);
    if (status != ANC_OK)
        return status;
    if (array->rank == 1)
        array->shape[array->rank++] = 1;
    return array->rank == 2 ? ANC_OK : wrong_shape(array, name, "(frames, channels) or (frames)");
}

anc_status bind_needed_audio(host_value value, const char *name, host_array *array)
{
    if (host_kind_of(value) == HOST_NOTHING)
        return BIND_FAIL(ANC_ERR_ARGUMENT, "%s is missing", name);
    return bind_audio(value, name, HOST_FLOATS, array);
}

anc_status bind_paths(host_value value, const char *name, host_access access, host_array *array)
{
    if (host_kind_of(value) == HOST_NOTHING)
        return ANC_OK;
    const anc_status status = bind_array(value, name, access, array);
    if (status != ANC_OK || array->rank == 3)
        return status;
    if (array->rank != 1)
        return wrong_shape(array, name, "(from, to, taps), with all three axes, or (taps) for one");
    memcpy(array->shape, (size_t[]){1, 1, array->count}, 3 * sizeof(size_t));
    array->rank = 3;
    return ANC_OK;
}

anc_status bind_doubles(host_value value, const char *name, host_array *array)
{
    return bind_array(value, name, HOST_DOUBLES, array);
}

anc_status bind_points(host_value value, const char *name, host_array *array)
{
    const anc_status status = bind_array(value, name, HOST_DOUBLES, array);
    if (status != ANC_OK || array->count == 0 ||
        (array->rank >= 1 && array->rank <= 2 && array->shape[array->rank - 1] == 3))
        return status;
    return wrong_shape(array, name, "x, y and z in metres, or a list of those");
}

anc_status bind_point(host_value value, const char *name, host_array *array)
{
    const anc_status status = bind_array(value, name, HOST_DOUBLES, array);
    return status != ANC_OK || array->count == 3 ? status
                                                 : wrong_shape(array, name, "x, y and z in metres");
}

static anc_status out_of_memory(void)
{
    return BIND_FAIL(ANC_ERR_MEMORY, "out of memory for a list of arguments");
}

anc_status bind_plants_get(host_value list, bind_plants *plants)
{
    const size_t count = host_length(list);
    plants->plants = calloc(count + 1, sizeof(anc_plant *));
    if (!plants->plants)
        return out_of_memory();
    for (; plants->count < count; plants->count++) {
        host_box *box;
        const anc_status status = bind_open(host_item(list, plants->count), "plant", &box);
        if (status != ANC_OK)
            return status;
        plants->plants[plants->count] = anc_plant_retain(box->thing);
    }
    return ANC_OK;
}

void bind_plants_release(bind_plants *plants)
{
    while (plants->count)
        anc_plant_destroy(plants->plants[--plants->count]);
    free(plants->plants);
}

anc_status bind_recordings_get(host_value list, const char *name, bind_recordings *recordings)
{
    const size_t count = host_length(list);
    recordings->arrays = calloc(count + 1, sizeof *recordings->arrays);
    recordings->samples = calloc(count + 1, sizeof *recordings->samples);
    recordings->frames = calloc(count + 1, sizeof *recordings->frames);
    recordings->channels = calloc(count + 1, sizeof *recordings->channels);
    if (!recordings->arrays || !recordings->samples || !recordings->frames || !recordings->channels)
        return out_of_memory();
    for (size_t n = 0; n < count; n++) {
        host_array *array = &recordings->arrays[recordings->count++];
        const anc_status status = bind_audio(host_item(list, n), name, HOST_FLOATS, array);
        if (status != ANC_OK)
            return status;
        recordings->samples[n] = array->data;
        recordings->frames[n] = array->shape[0];
        recordings->channels[n] = array->shape[1];
    }
    return ANC_OK;
}

anc_status bind_noises_get(host_value list, bind_recordings *recordings)
{
    const anc_status status = bind_recordings_get(list, "the noise", recordings);
    for (size_t n = 1; status == ANC_OK && n < recordings->count; n++)
        if (recordings->channels[n] != recordings->channels[0])
            return BIND_FAIL(ANC_ERR_MISMATCH,
                             "the recordings have %zu and %zu channels; all must have the same",
                             recordings->channels[0], recordings->channels[n]);
    return status;
}

void bind_recordings_release(bind_recordings *recordings)
{
    while (recordings->count)
        host_array_release(&recordings->arrays[--recordings->count]);
    free(recordings->arrays);
    free(recordings->samples);
    free(recordings->frames);
    free(recordings->channels);
}
