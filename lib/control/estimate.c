#include "control/estimate.h"

#include "core/error.h"
#include "core/util.h"

#include <string.h>

const anc_state_spec anc_estimate_state[] = {
    {"secondary_change", true, "With slack: what has been added to the secondary paths"},
    {"feedback_change", true, "Likewise for the feedback paths"},
    {0},
};

static void write_current(const anc_estimate *estimate)
{
    for (size_t kind = 0; kind < ANC_PATH_COUNT; kind++) {
        const anc_filters *paths = &estimate->current->paths[kind];
        float *values = (float *)paths->values;
        for (size_t p = 0; values && p < paths->inputs * paths->outputs; p++)
            anc_filters_read(&estimate->given->paths[kind], p / paths->outputs, p % paths->outputs,
                             0, paths->taps, values + p * paths->taps);
        for (size_t n = 0; values && estimate->changes[kind] && n < anc_filters_count(paths); n++)
            values[n] += estimate->changes[kind][n];
    }
}

static anc_status loosen(anc_estimate *estimate, size_t slack)
{
    anc_plant sizes = *estimate->given;
    for (size_t kind = ANC_PATH_SECONDARY; kind < ANC_PATH_COUNT; kind++)
        sizes.paths[kind].taps += sizes.paths[kind].taps ? sizes.drive.delay + slack : 0;
    sizes.drive.delay = 0;
    ANC_TRY(anc_plant_allocate(&estimate->current, &sizes));
    write_current(estimate);
    return ANC_OK;
}

static void copy_secondary(const anc_plant *to, const anc_plant *from)
{
    const anc_filters *paths = &from->paths[ANC_PATH_SECONDARY];
    memcpy((float *)to->paths[ANC_PATH_SECONDARY].values, paths->values,
           anc_filters_count(paths) * sizeof(float));
}

/* With an internal model, each microphone gives a reference. */
static anc_status listen_to_mics(anc_estimate *estimate)
{
    anc_plant *before = estimate->seen, sizes = *before;
    sizes.references = sizes.mics;
    sizes.paths[ANC_PATH_PRIMARY].taps = sizes.paths[ANC_PATH_FEEDBACK].taps = 0;
    ANC_TRY(anc_plant_copy(&estimate->seen, &sizes));
    anc_plant_destroy(before);
    return ANC_OK;
}

anc_status anc_estimate_create(anc_estimate *estimate, const anc_instance *instance)
{
    const int rate = estimate->given->rate;
    if (instance->slack > 0)
        ANC_TRY(loosen(estimate, (size_t)ceil(instance->slack * rate)));
    else
        estimate->current = anc_plant_retain(estimate->given);
    if (instance->decimation > 1)
        ANC_TRY(anc_decimator_start(&estimate->decimator, instance->decimation, rate));
    ANC_TRY(anc_plant_decimate(&estimate->seen, estimate->current, instance->decimation));
    return instance->internal_model ? listen_to_mics(estimate) : ANC_OK;
}

void anc_estimate_layout(anc_estimate *estimate, anc_state *state)
{
    for (size_t kind = ANC_PATH_SECONDARY; kind < ANC_PATH_COUNT; kind++) {
        const anc_filters *paths = &estimate->current->paths[kind];
        if (anc_estimate_can_change(estimate) && paths->values)
            estimate->changes[kind] =
                anc_state_learned(state, &anc_estimate_state[kind - ANC_PATH_SECONDARY], 3,
                                  (size_t[]){paths->inputs, paths->outputs, paths->taps});
    }
}

void anc_estimate_release(anc_estimate *estimate)
{
    anc_plant_destroy(estimate->given);
    anc_plant_destroy(estimate->current);
    anc_plant_destroy(estimate->seen);
}

static float tap_at(const anc_filters *paths, size_t path, ptrdiff_t frame)
{
    const ptrdiff_t tap = frame - (ptrdiff_t)paths->delay;
    return tap >= 0 && (size_t)tap < paths->taps ? paths->values[path * paths->taps + (size_t)tap]
                                                 : 0;
}

void anc_estimate_set(const anc_estimate *estimate, anc_path kind, const anc_filters *paths,
                      ptrdiff_t shift, float gain)
{
    const anc_filters *own = &estimate->current->paths[kind],
                      *given = &estimate->given->paths[kind];
    float *change = estimate->changes[kind];
    for (size_t p = 0; change && p < own->inputs * own->outputs; p++)
        for (ptrdiff_t n = 0; n < (ptrdiff_t)own->taps; n++)
            *change++ = gain * tap_at(paths, p, n - shift) - tap_at(given, p, n);
}

void anc_estimate_refresh(const anc_estimate *estimate)
{
    write_current(estimate);
    if (estimate->decimator.factor > 1)
        anc_decimate_paths(&estimate->decimator, &estimate->current->paths[ANC_PATH_SECONDARY],
                           &estimate->seen->paths[ANC_PATH_SECONDARY]);
    else if (estimate->seen != estimate->current)
        copy_secondary(estimate->seen, estimate->current);
}
