/* Responses and plants for points in a room. */
#include "acoustics/images.h"
#include "acoustics/plant.h"
#include "core/error.h"
#include "core/limit.h"
#include "core/util.h"

#include <math.h>

#define NEAREST_METRES 1e-3

typedef struct {
    size_t taps, threads;
    bool feedback;
} settings;

static const anc_option_spec response_options[] = {
    {ANC_OPTION(settings, taps, INTEGER), .min = 1, .max = ANC_MAX_TAPS,
     .derived = "the longer of t60 and the direct sound", .description = "Length of each response"},
    {ANC_THREADS_OPTION(settings)},
    {0},
};

static const anc_option_spec plant_options[] = {
    {ANC_OPTION(settings, feedback, FLAG),
     .description = "Let the references hear the loudspeakers too"},
    {0},
};

const anc_signature anc_rir_signature = {
    "rir", "A room's impulse responses from one source", {response_options}};
const anc_signature anc_room_plant_signature = {
    "room_plant",
    "A plant from positions in a room",
    {response_options, plant_options, anc_drive_options}};

typedef struct {
    const char *name;
    const double *coordinates;
    size_t count;
} point_list;

/* The responses from each of some points to each of some others. */
typedef struct {
    point_list from, to;
    float *responses;
} path_set;

typedef struct {
    const anc_room *room;
    settings settings;
    path_set sets[ANC_PATH_COUNT];
    size_t set_count;
} path_request;

static const double *point_at(const point_list *points, size_t index)
{
    return points->coordinates + index * ANC_AXES;
}

static anc_status check_points(const anc_room *room, const point_list *points)
{
    for (size_t n = 0; n < points->count; n++) {
        const double *point = point_at(points, n);
        for (size_t axis = 0; axis < ANC_AXES; axis++)
            if (!(point[axis] >= 0 && point[axis] <= room->size[axis]))
                return ANC_FAIL(isfinite(point[axis]) ? ANC_ERR_ARGUMENT : ANC_ERR_NONFINITE,
                                "%s %zu at (%g, %g, %g) is outside the %g x %g x %g m room; each "
                                "coordinate must be finite and from 0 to that side's length",
                                points->name, n, point[0], point[1], point[2], room->size[0],
                                room->size[1], room->size[2]);
    }
    return ANC_OK;
}

/* Also raises `farthest` to the longest direct path, in metres. */
static anc_status check_set(const anc_room *room, const path_set *set, double *farthest)
{
    ANC_TRY(check_points(room, &set->from));
    ANC_TRY(check_points(room, &set->to));
    for (size_t from = 0; from < set->from.count; from++) {
        for (size_t to = 0; to < set->to.count; to++) {
            const double *a = point_at(&set->from, from), *b = point_at(&set->to, to);
            const double distance = hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
            if (distance < NEAREST_METRES)
                return ANC_FAIL(ANC_ERR_ARGUMENT,
                                "%s %zu is on %s %zu at (%g, %g, %g), where the sound is infinite; "
                                "move them at least 1 mm apart",
                                set->to.name, to, set->from.name, from, a[0], a[1], a[2]);
            *farthest = fmax(*farthest, distance);
        }
    }
    return ANC_OK;
}

static anc_status choose_taps(path_request *request, double farthest)
{
    const anc_room *room = request->room;
    const double arrival = farthest * anc_room_samples_per_metre(room);
    const double whole_pulse = floor(arrival) + 1 + (double)room->pulse_taps / 2;
    if (!request->settings.taps) {
        const double taps =
            fmax(round(room->settings.t60 * (double)room->settings.rate), whole_pulse);
        if (taps > ANC_MAX_TAPS)
            return ANC_FAIL(ANC_ERR_LIMIT,
                            "the whole response would have %.0f taps, past the limit "
                            "of %d; give taps",
                            taps, ANC_MAX_TAPS);
        request->settings.taps = (size_t)taps;
    }
    if (round(arrival) >= (double)request->settings.taps)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "%zu taps are too few to hold the direct sound, which takes %.1f samples "
                        "over %.3g m; give %.0f taps or more",
                        request->settings.taps, arrival, farthest, whole_pulse);
    return ANC_OK;
}

static anc_status check_request(path_request *request)
{
    double farthest = 0;
    for (size_t s = 0; s < request->set_count; s++)
        ANC_TRY(check_set(request->room, &request->sets[s], &farthest));
    ANC_TRY(choose_taps(request, farthest));
    const double images = anc_images_count(request->room, request->settings.taps);
    if (images > ANC_MAX_IMAGES)
        return ANC_FAIL(ANC_ERR_LIMIT,
                        "%zu taps in this room would take %.2g images per response, past the limit "
                        "of %g; use fewer taps",
                        request->settings.taps, images, ANC_MAX_IMAGES);
    return ANC_OK;
}

static size_t path_count(const path_set *set)
{
    return set->from.count * set->to.count;
}

static anc_status respond(void *context, const anc_task *task)
{
    const path_request *request = context;
    const path_set *set = request->sets;
    size_t path = task->index;
    while (path >= path_count(set))
        path -= path_count(set++);
    return anc_images_respond(request->room, point_at(&set->from, path / set->to.count),
                              point_at(&set->to, path % set->to.count),
                              set->responses + path * request->settings.taps,
                              request->settings.taps, task);
}

static anc_status respond_all(path_request *request, const anc_options *options)
{
    size_t paths = 0;
    for (size_t s = 0; s < request->set_count; s++)
        paths += path_count(&request->sets[s]);
    const size_t taps = request->settings.taps;
    const double nanoseconds = 2 * anc_images_count(request->room, taps) +
                               0.25 * (double)taps * (double)request->room->pulse_taps;
    anc_job job;
    anc_job_start(&job, options, request->settings.threads);
    const size_t workers = anc_job_workers(&job, paths, nanoseconds * (double)paths);
    return anc_job_finish(&job, anc_job_run(&job, paths, workers, respond, request));
}

anc_status anc_room_rir(anc_result **result, const anc_room *room, const double *source,
                        const double *mics, size_t mic_count, const anc_options *options)
{
    ANC_REQUIRE(result);
    ANC_REQUIRE(room);
    ANC_TRY(anc_check_count("microphones", mic_count, ANC_MAX_MICS));
    ANC_REQUIRE(source);
    ANC_REQUIRE(mics);
    path_request request = {
        room, .set_count = 1,
        .sets = {{{"source", source, 1}, {"microphone", mics, mic_count}, NULL}}};
    ANC_TRY(anc_options_parse(options, &anc_rir_signature, (void *[]){&request.settings}));
    ANC_TRY(check_request(&request));

    anc_record record = {0};
    request.sets[0].responses =
        anc_record_array(&record, "responses", ANC_VALUE_FLOATS, 2,
                         (size_t[]){mic_count, request.settings.taps}, NULL);
    const anc_status status =
        record.status == ANC_OK ? respond_all(&request, options) : record.status;
    return anc_record_finish(&record, status, result);
}

anc_status anc_room_plant(anc_plant **plant, const anc_room *room, const double *sources,
                          size_t source_count, const double *speakers, size_t speaker_count,
                          const double *mics, size_t mic_count, const anc_options *options)
{
    ANC_REQUIRE(plant);
    ANC_REQUIRE(room);
    ANC_TRY(anc_check_count("sources", source_count, ANC_MAX_REFERENCES));
    ANC_TRY(anc_check_count("loudspeakers", speaker_count, ANC_MAX_SPEAKERS));
    ANC_TRY(anc_check_count("microphones", mic_count, ANC_MAX_MICS));
    ANC_REQUIRE(sources);
    ANC_REQUIRE(speakers);
    ANC_REQUIRE(mics);
    const point_list noises = {"source", sources, source_count};
    const point_list drivers = {"loudspeaker", speakers, speaker_count};
    const point_list errors = {"microphone", mics, mic_count};
    const point_list references = {"the reference at source", sources, source_count};
    path_request request = {
        room,
        .sets = {{noises, errors, NULL}, {drivers, errors, NULL}, {drivers, references, NULL}}};
    anc_plant sizes = {.references = source_count,
                       .speakers = speaker_count,
                       .mics = mic_count,
                       .rate = (int)room->settings.rate};
    ANC_TRY(anc_options_parse(options, &anc_room_plant_signature,
                              (void *[]){&request.settings, &request.settings, &sizes.drive}));
    request.set_count = request.settings.feedback ? ANC_PATH_COUNT : ANC_PATH_FEEDBACK;
    ANC_TRY(check_request(&request));

    anc_plant *created;
    for (size_t s = 0; s < request.set_count; s++)
        sizes.paths[s].taps = request.settings.taps;
    ANC_TRY(anc_plant_allocate(&created, &sizes));
    for (size_t s = 0; s < request.set_count; s++)
        request.sets[s].responses = (float *)created->paths[s].values;
    const anc_status status = respond_all(&request, options);
    ANC_HAND_OVER(plant, created, status == ANC_OK ? anc_plant_check_values(created) : status);
}
