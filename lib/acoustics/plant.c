#include "acoustics/plant.h"

#include "core/check.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"
#include "dsp/analysis.h"

#include <string.h>

static const char *const path_names[ANC_PATH_COUNT] = {"primary", "secondary", "feedback"};

const anc_option_spec anc_drive_options[] = {
    {ANC_OPTION(anc_drive, delay, INTEGER), .unit = "frames", .max = ANC_MAX_TAPS,
     .description = "A sound card's round trip, added to the secondary and feedback paths"},
    {ANC_OPTION(anc_drive, saturation, REAL), .initial = INFINITY, .min = ANC_LEAST_SATURATION,
     .max = INFINITY,
     .description = "Eta squared of the loudspeaker's curve, the integral of exp(-z^2 / (2 eta^2)) "
                    "from 0 to the output; infinity is linear"},
    {ANC_OPTION(anc_drive, limit, REAL), .initial = NAN, .above_min = true, .max = INFINITY,
     .derived = "none with primary paths, else 1 (full scale)",
     .description = "Largest output that a loudspeaker is given"},
    {0},
};

typedef struct {
    const anc_entry *feedback;
    size_t references;
} settings;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(settings, feedback, ARRAY),
     .description = "Paths from the loudspeakers to the references, (J, I, taps)"},
    {ANC_OPTION(settings, references, INTEGER), .min = 1, .max = ANC_MAX_REFERENCES,
     .derived = "what the paths show, else 1",
     .description = "I, for a plant with no primary paths"},
    {0},
};

const anc_signature anc_plant_signature = {
    "plant", "A plant from impulse responses", {options_table, anc_drive_options}};

static size_t value_count(const anc_filters *paths)
{
    return paths->inputs * paths->outputs * paths->taps;
}

static anc_status check_sizes(anc_plant *plant)
{
    ANC_TRY(anc_check_rate(plant->rate));
    ANC_TRY(anc_check_count("references", plant->references, ANC_MAX_REFERENCES));
    ANC_TRY(anc_check_count("loudspeakers", plant->speakers, ANC_MAX_SPEAKERS));
    ANC_TRY(anc_check_count("microphones", plant->mics, ANC_MAX_MICS));
    const size_t inputs[] = {plant->references, plant->speakers, plant->speakers};
    const size_t outputs[] = {plant->mics, plant->mics, plant->references};
    double values = 0;
    for (size_t p = 0; p < ANC_PATH_COUNT; p++) {
        const size_t taps = plant->paths[p].taps;
        const size_t delay = p == ANC_PATH_PRIMARY || !taps ? 0 : plant->drive.delay;
        if (taps)
            ANC_TRY(anc_check_count(delay ? "taps, with the delay," : "taps", anc_plus(taps, delay),
                                    ANC_MAX_TAPS));
        plant->paths[p] = (anc_filters){NULL, inputs[p], outputs[p], taps, .delay = delay};
        values += (double)inputs[p] * (double)outputs[p] * (double)taps;
    }
    return anc_check_bytes("the plant", values * sizeof(float));
}

static anc_status allocate_paths(anc_plant *plant)
{
    ANC_TRY(check_sizes(plant));
    for (anc_filters *paths = plant->paths; paths < plant->paths + ANC_PATH_COUNT; paths++)
        if (paths->taps)
            ANC_TRY(ANC_ALLOC(paths->values, value_count(paths)));
    if (isnan(plant->drive.limit))
        plant->drive.limit = plant->paths[ANC_PATH_PRIMARY].taps ? INFINITY : 1;
    return ANC_OK;
}

anc_status anc_plant_allocate(anc_plant **plant, const anc_plant *sizes)
{
    anc_plant *created = anc_object_create(&anc_plant_class, sizeof *created);
    if (!created)
        return ANC_ERR_MEMORY;
    created->references = sizes->references;
    created->speakers = sizes->speakers;
    created->mics = sizes->mics;
    created->rate = sizes->rate;
    created->drive = sizes->drive;
    for (size_t p = 0; p < ANC_PATH_COUNT; p++)
        created->paths[p].taps = sizes->paths[p].taps;
    ANC_HAND_OVER(plant, created, allocate_paths(created));
}

anc_status anc_plant_copy(anc_plant **plant, const anc_plant *sizes)
{
    ANC_TRY(anc_plant_allocate(plant, sizes));
    for (size_t kind = 0; kind < ANC_PATH_COUNT; kind++) {
        const anc_filters *paths = &(*plant)->paths[kind];
        if (paths->values && sizes->paths[kind].values)
            memcpy((float *)paths->values, sizes->paths[kind].values,
                   value_count(paths) * sizeof(float));
    }
    return ANC_OK;
}

/* Feedback cannot act within the frame that causes it. Losing the first ripple of a fractional
 * delay to that rule is harmless; losing the arrival itself would be a silent error. */
static anc_status check_feedback_is_late(const anc_filters *feedback)
{
    for (size_t path = 0; !feedback->delay && path < feedback->inputs * feedback->outputs; path++) {
        const float *taps = feedback->values + path * feedback->taps;
        if (2.0 * taps[0] * taps[0] > anc_kernels->dot(taps, taps, feedback->taps))
            return ANC_FAIL(ANC_ERR_ARGUMENT,
                            "the feedback from loudspeaker %zu to reference %zu arrives at tap 0, "
                            "but a reference hears only earlier output; give a delay of 1 or more",
                            path / feedback->outputs, path % feedback->outputs);
    }
    return ANC_OK;
}

anc_status anc_plant_check_values(const anc_plant *plant)
{
    for (size_t p = 0; p < ANC_PATH_COUNT; p++) {
        const anc_filters *paths = &plant->paths[p];
        if (!paths->values || anc_kernels->in_range(paths->values, value_count(paths)))
            continue;
        size_t n = 0;
        while (anc_is_sample(paths->values[n]))
            n++;
        return ANC_FAIL(ANC_ERR_NONFINITE,
                        "the %s path [%zu][%zu] holds %s at tap %zu; every tap must be finite",
                        path_names[p], n / paths->taps / paths->outputs,
                        n / paths->taps % paths->outputs, anc_bad_value(paths->values[n]),
                        n % paths->taps);
    }
    const anc_filters *feedback = &plant->paths[ANC_PATH_FEEDBACK];
    return feedback->values ? check_feedback_is_late(feedback) : ANC_OK;
}

static anc_status check_shape(anc_path which, const size_t *shape, size_t inputs, size_t outputs)
{
    static const char *const axes[] = {"references, microphones", "loudspeakers, microphones",
                                       "loudspeakers, references"};
    if (shape[0] != inputs || shape[1] != outputs)
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "the %s paths have the shape (%zu, %zu, %zu), but the rest of the plant "
                        "needs (%zu, %zu, taps): that is (%s, taps)",
                        path_names[which], shape[0], shape[1], shape[2], inputs, outputs,
                        axes[which]);
    return anc_check_count("taps", shape[2], ANC_MAX_TAPS);
}

static anc_status find_sizes(anc_plant *sizes, const size_t *primary, const size_t *secondary,
                             const settings *given)
{
    if (given->feedback && given->feedback->rank != 3)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "the feedback paths must have the shape (loudspeakers, "
                                          "references, taps), with all three axes");
    const size_t *feedback = given->feedback ? given->feedback->shape : NULL;
    sizes->speakers = secondary[0];
    sizes->mics = secondary[1];
    sizes->references = given->references;
    if (!sizes->references && primary)
        sizes->references = primary[0];
    else if (!sizes->references)
        sizes->references = feedback ? feedback[1] : 1;

    const size_t *shapes[] = {primary, secondary, feedback};
    for (anc_path p = 0; p < (anc_path)ANC_PATH_COUNT; p++) {
        if (!shapes[p])
            continue;
        ANC_TRY(check_shape(p, shapes[p],
                            p == ANC_PATH_PRIMARY ? sizes->references : sizes->speakers,
                            p == ANC_PATH_FEEDBACK ? sizes->references : sizes->mics));
        sizes->paths[p].taps = shapes[p][2];
    }
    return ANC_OK;
}

anc_status anc_plant_create(anc_plant **plant, const float *primary, const size_t *primary_shape,
                            const float *secondary, const size_t *secondary_shape, int rate,
                            const anc_options *options)
{
    ANC_REQUIRE(plant);
    ANC_REQUIRE(secondary);
    ANC_REQUIRE(secondary_shape);
    if (primary)
        ANC_REQUIRE(primary_shape);
    anc_plant sizes = {.rate = rate}, *created;
    settings given;
    ANC_TRY(anc_options_parse(options, &anc_plant_signature, (void *[]){&given, &sizes.drive}));
    ANC_TRY(find_sizes(&sizes, primary ? primary_shape : NULL, secondary_shape, &given));
    ANC_TRY(anc_plant_allocate(&created, &sizes));

    const float *sources[] = {primary, secondary};
    for (size_t p = 0; p < ANC_COUNT(sources); p++)
        if (sources[p] && created->paths[p].values)
            memcpy((float *)created->paths[p].values, sources[p],
                   value_count(&created->paths[p]) * sizeof(float));
    if (given.feedback)
        anc_entry_read(given.feedback, 0, given.feedback->count,
                       (float *)created->paths[ANC_PATH_FEEDBACK].values);
    ANC_HAND_OVER(plant, created, anc_plant_check_values(created));
}

anc_plant *anc_plant_retain(const anc_plant *plant)
{
    return plant ? anc_object_retain(plant) : NULL;
}

void anc_plant_destroy(anc_plant *plant)
{
    anc_object_release(plant);
}

size_t anc_plant_references(const anc_plant *plant)
{
    return plant ? plant->references : 0;
}

size_t anc_plant_speakers(const anc_plant *plant)
{
    return plant ? plant->speakers : 0;
}

size_t anc_plant_mics(const anc_plant *plant)
{
    return plant ? plant->mics : 0;
}

int anc_plant_rate(const anc_plant *plant)
{
    return plant ? plant->rate : 0;
}

const float *anc_plant_paths(const anc_plant *plant, anc_path which, size_t *shape)
{
    if (!plant || (unsigned)which >= ANC_PATH_COUNT)
        return NULL;
    const anc_filters *paths = &plant->paths[which];
    if (shape)
        memcpy(shape, (size_t[]){paths->inputs, paths->outputs, paths->taps}, 3 * sizeof *shape);
    return paths->values;
}

anc_status anc_plant_match(const anc_plant *plant, const anc_plant *other, const char *what)
{
    if (other->rate != plant->rate)
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "%s has a rate of %d Hz, but the plant has %d Hz; make both at one rate",
                        what, other->rate, plant->rate);
    if (other->references != plant->references || other->speakers != plant->speakers ||
        other->mics != plant->mics)
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "%s has %zu x %zu x %zu channels (references x loudspeakers x "
                        "microphones), but the plant has %zu x %zu x %zu; they must be the same",
                        what, other->references, other->speakers, other->mics, plant->references,
                        plant->speakers, plant->mics);
    return ANC_OK;
}

anc_status anc_plant_need_primary(const anc_plant *plant, const char *job)
{
    if (plant->paths[ANC_PATH_PRIMARY].values)
        return ANC_OK;
    return ANC_FAIL(ANC_ERR_ARGUMENT,
                    "%s needs primary paths, and this plant has none; measure or simulate them",
                    job);
}

/* The top of the first rise past a quarter of the peak. A fractional delay ripples before it. */
size_t anc_arrival(const anc_filters *paths, size_t path)
{
    const float *taps = paths->values + path * paths->taps;
    const float peak = anc_analysis_kernels->peak(taps, paths->taps);
    size_t arrival = anc_analysis_kernels->find(taps, paths->taps, peak / 4);
    while (arrival + 1 < paths->taps && fabsf(taps[arrival + 1]) > fabsf(taps[arrival]))
        arrival++;
    return arrival + paths->delay;
}

static double last_arrival(const anc_filters *paths)
{
    size_t latest = 0;
    for (size_t path = 0; paths->values && path < paths->inputs * paths->outputs; path++)
        latest = anc_max(latest, anc_arrival(paths, path));
    return (double)latest;
}

size_t anc_plant_default_taps(const anc_plant *plant, double seconds)
{
    const double usual = round(seconds * plant->rate);
    const double margin = last_arrival(&plant->paths[ANC_PATH_PRIMARY]) -
                          last_arrival(&plant->paths[ANC_PATH_SECONDARY]);
    return (size_t)fmax(usual, margin + round(usual / 2));
}

anc_status anc_measure_secondary(const anc_plant *plant, anc_path_measures *measures)
{
    const anc_filters *paths = &plant->paths[ANC_PATH_SECONDARY];
    double energy = 0, moment = 0;
    const float *path = paths->values;
    for (size_t p = 0; p < paths->inputs * paths->outputs; p++, path += paths->taps) {
        for (size_t n = 0; n < paths->taps; n++) {
            energy += (double)path[n] * path[n];
            moment += (double)path[n] * path[n] * (double)n;
        }
    }
    if (energy == 0)
        return ANC_FAIL(ANC_ERR_SILENT,
                        "the secondary paths are silent (all zero), so no "
                        "loudspeaker reaches a microphone; check their measurement");
    *measures = (anc_path_measures){energy, moment / energy + (double)paths->delay};
    return ANC_OK;
}

static void release(void *self)
{
    anc_plant *plant = self;
    for (size_t p = 0; p < ANC_PATH_COUNT; p++)
        free((float *)plant->paths[p].values);
}

static void describe(const void *self, anc_depth depth, anc_record *record)
{
    /* Under "options.", the feedback paths come back as that option. */
    static const char *const stored_names[] = {"primary", "secondary", "options.feedback"};
    const anc_plant *plant = self;
    anc_record_integer(record, "rate", (size_t)plant->rate);
    anc_record_integer(record, "options.references", plant->references);
    anc_settings_record(record, anc_drive_options, &plant->drive);
    if (depth == ANC_DEPTH_SUMMARY) {
        anc_record_integer(record, "speakers", plant->speakers);
        anc_record_integer(record, "mics", plant->mics);
        anc_record_enter(record, "taps");
        for (size_t p = 0; p < ANC_PATH_COUNT; p++)
            anc_record_integer(record, path_names[p], plant->paths[p].taps);
        anc_record_leave(record);
        return;
    }
    for (anc_path p = 0; p < (anc_path)ANC_PATH_COUNT; p++) {
        size_t shape[3];
        const float *values = anc_plant_paths(plant, p, shape);
        if (values)
            anc_record_array(record, stored_names[p], ANC_VALUE_FLOATS, 3, shape, values);
    }
}

static anc_status restore(void **self, anc_depth depth, const anc_record *record,
                          const anc_options *options)
{
    (void)depth;
    const anc_entry *primary = &(anc_entry){0}, *secondary;
    if (anc_record_find(record, "primary"))
        ANC_TRY(anc_record_expect(record, "primary", ANC_VALUE_FLOATS, 3, &primary));
    ANC_TRY(anc_record_expect(record, "secondary", ANC_VALUE_FLOATS, 3, &secondary));
    return anc_plant_create((anc_plant **)self, primary->data, primary->shape, secondary->data,
                            secondary->shape, anc_record_rate(record), options);
}

const anc_class anc_plant_class = {"plant", 1, release, describe, restore};
