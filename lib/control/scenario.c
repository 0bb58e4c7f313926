#include "control/scenario.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"

#include <math.h>

static anc_status add_change(anc_scenario *scenario, double seconds, const anc_plant *plant)
{
    anc_scene *last = &scenario->scenes[scenario->scene_count - 1];
    ANC_TRY(anc_plant_match(last->plant, plant, "a plant to change to"));
    ANC_TRY(anc_plant_need_primary(plant, "simulate"));
    const double frame = round(seconds * plant->rate);
    if (frame < (double)last->from || frame > (double)scenario->frames)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "a change at %g s is out of place: the times are in seconds, in order, and "
                        "within the noise, so here from %g to %g s",
                        seconds, (double)last->from / plant->rate,
                        (double)scenario->frames / plant->rate);
    last->to = (size_t)frame;
    scenario->scenes[scenario->scene_count++] = (anc_scene){plant, last->to, scenario->frames};
    return ANC_OK;
}

anc_status anc_scenario_plan(anc_scenario *scenario, const anc_plant *first, const anc_entry *times,
                             const anc_entry *plants)
{
    const size_t changes = times ? times->count : 0;
    if (changes != (plants ? plants->count : 0))
        return ANC_FAIL(ANC_ERR_MISMATCH, "change_times and change_plants must be of one length");
    ANC_TRY(anc_plant_need_primary(first, "simulate"));
    ANC_TRY(ANC_ALLOC(scenario->scenes, changes + 1));
    scenario->scenes[0] = (anc_scene){first, 0, scenario->frames};
    scenario->scene_count = 1;
    for (size_t n = 0; plants && n < changes; n++)
        ANC_TRY(add_change(scenario, anc_entry_at(times, n), ((anc_plant **)plants->data)[n]));
    return ANC_OK;
}

/* Each scene is cut into pieces, one for each thread. */
typedef struct {
    const anc_scenario *scenario;
    size_t pieces;
    float *disturbance;
} work_split;

typedef struct {
    const anc_filters *paths;
    anc_convolver convolver;
    float *discard; /* a grid block */
} piece_filter;

static void lay_out(void *owner, anc_state *state)
{
    piece_filter *piece = owner;
    anc_convolver_layout(&piece->convolver, piece->paths, state, ANC_WORKSPACE);
    ANC_TAKE(state, ANC_WORKSPACE, piece->discard, ANC_GRID * piece->paths->outputs);
}

/* The convolver starts on its own grid, early enough to forget that it did. So every sample comes
 * out the same to the last bit, however the work was divided. */
static anc_status filter_piece(const work_split *division, piece_filter *piece, size_t from,
                               size_t to, const anc_task *task)
{
    const size_t inputs = piece->paths->inputs, outputs = piece->paths->outputs;
    const size_t lead = anc_min(from, piece->paths->taps + (size_t)2 * ANC_CONVOLVER_PERIOD);
    const float *noise = division->scenario->noise;
    ANC_TRY(anc_convolver_start(&piece->convolver, piece->paths));
    for (size_t at = (from - lead) / ANC_CONVOLVER_PERIOD * ANC_CONVOLVER_PERIOD; at < from;
         at += ANC_GRID)
        anc_convolver_run(&piece->convolver, noise + at * inputs, piece->discard,
                          anc_min(ANC_GRID, from - at));
    for (size_t at = from; at < to; at += ANC_CONVOLVER_PERIOD) {
        anc_convolver_run(&piece->convolver, noise + at * inputs,
                          division->disturbance + at * outputs,
                          anc_min(ANC_CONVOLVER_PERIOD, to - at));
        ANC_TRY(anc_task_report(task, (double)(at - from) / (double)(to - from)));
    }
    return ANC_OK;
}

static anc_status run_piece(void *context, const anc_task *task)
{
    const work_split *division = context;
    const anc_scene *scene = &division->scenario->scenes[task->index / division->pieces];
    const size_t length = anc_divide_up(scene->to - scene->from, division->pieces);
    const size_t from = scene->from + task->index % division->pieces * length;
    if (from >= scene->to)
        return ANC_OK;
    piece_filter piece = {.paths = &scene->plant->paths[ANC_PATH_PRIMARY]};
    anc_state state = {0};
    anc_status status = anc_state_create(&state, "the simulation", lay_out, &piece);
    if (status == ANC_OK)
        status = filter_piece(division, &piece, from, anc_min(from + length, scene->to), task);
    anc_convolver_release(&piece.convolver);
    anc_state_release(&state);
    return status;
}

anc_status anc_scenario_disturbance(const anc_scenario *scenario, anc_job *job, float *disturbance)
{
    const anc_filters *paths = &scenario->scenes[0].plant->paths[ANC_PATH_PRIMARY];
    /* A piece must be long beside the lead that it needs. */
    const size_t most =
        scenario->frames / scenario->scene_count / (4 * (paths->taps + ANC_CONVOLVER_PERIOD));
    const size_t workers = anc_job_workers(
        job, most, 10 * (double)scenario->frames * (double)(paths->inputs * paths->outputs));
    work_split division = {scenario, workers, disturbance};
    return anc_job_run(job, scenario->scene_count * workers, workers, run_piece, &division);
}
