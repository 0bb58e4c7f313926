/* What a new model takes from its clips before the first step. */
#include "core/error.h"
#include "core/memory.h"
#include "core/options.h"
#include "core/util.h"
#include "dsp/saturation.h"
#include "train/run.h"

#include <anc/design.h>
#include <string.h>

#define LEAD_SECONDS 0.0025
enum { SURVEYED = 65, JUDGED_CLIPS = 16 };

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
    qsort(values, SURVEYED, sizeof *values, compare);
    return values[SURVEYED / 2];
}

static void set(const anc_model *model, const char *name, double value)
{
    if (anc_offset_of(model, "%s", name) != SIZE_MAX)
        *ANC_VALUES(model, "%s", name) = value <= ANC_MAX_SAMPLE ? (float)value : 0;
}

static anc_status survey(const anc_training *run, float *reference, size_t *mics)
{
    const anc_sampler *sampler = run->crew.sampler;
    const size_t count = sampler->frames * run->model->references;
    double levels[SURVEYED], gains[SURVEYED], saturations[SURVEYED], limits[SURVEYED];
    for (size_t n = 0; n < SURVEYED; n++) {
        const anc_clip_setting clip = anc_sampler_clip(sampler, n, reference, mics);
        const anc_filters *paths = clip.plant->paths;
        levels[n] = sqrt(anc_kernels->dot(reference, reference, count) / (double)count);
        gains[n] = sqrt(anc_filters_energy(&paths[ANC_PATH_PRIMARY]) /
                        anc_filters_energy(&paths[ANC_PATH_SECONDARY]));
        saturations[n] = clip.saturation;
        limits[n] = clip.plant->drive.limit;
        if (!(gains[n] > 0 && gains[n] < ANC_MAX_SAMPLE))
            return ANC_FAIL(ANC_ERR_SILENT,
                            "the %s paths are silent (all zero); check their measurement",
                            gains[n] == 0 ? "primary" : "secondary");
    }
    const anc_saturation curve = anc_saturation_curve(median(saturations));
    const double most = anc_saturated(&curve, (float)median(limits));
    set(run->model, "level", median(levels));
    set(run->model, "gain", median(gains));
    set(run->model, "saturation", median(saturations));
    set(run->model, "ceiling", curve.outer != 0 ? fmin(ANC_MOST_DRIVE * curve.outer, most) : most);
    return ANC_OK;
}

anc_status anc_calibrate(anc_training *run)
{
    const anc_sampler *sampler = run->crew.sampler;
    ANC_TRY(anc_check_bytes("a clip", (double)sampler->frames * (double)run->model->references *
                                          sizeof(float)));
    float *reference = anc_alloc(anc_times(sampler->frames, run->model->references), sizeof(float));
    size_t *mics = anc_alloc(sampler->plants[0]->mics, sizeof *mics);
    const anc_status status = reference && mics ? survey(run, reference, mics) : ANC_ERR_MEMORY;
    free(reference);
    free(mics);
    return status;
}

/* Gives the filter [I][J][taps]. An effort of 0 stands for the default. */
static anc_status design(anc_training *run, anc_plant *const *plants, size_t plant_count,
                         size_t lookahead, double effort, float *filter)
{
    const anc_sampler *sampler = run->crew.sampler;
    const anc_model *model = run->model;
    anc_options options = {0};
    anc_ctx *designed = NULL;
    anc_record_integer(&options.values, "taps", model->taps);
    anc_record_integer(&options.values, "lookahead", lookahead);
    anc_job_lend(&run->job, &options);
    if (effort > 0)
        anc_record_real(&options.values, "effort", effort);
    anc_status status = options.values.status;
    if (status == ANC_OK)
        status = anc_design(&designed, plants, plant_count, sampler->starts, sampler->lengths,
                            sampler->count, model->references, &options);
    if (status == ANC_OK)
        status = anc_ctx_get_coefficients(designed, filter,
                                          model->references * model->speakers * model->taps);
    anc_ctx_destroy(designed);
    anc_record_clear(&options.values);
    return status;
}

static void put(const anc_model *model, size_t lead, const float *filter, float sign)
{
    const size_t each = model->speakers * model->taps;
    const float scale = sign / *ANC_VALUES(model, "gain");
    for (size_t i = 0; i < model->references; i++)
        for (size_t n = 0; n < each; n++)
            model->values[(i * model->width + lead) * each + n] = scale * filter[i * each + n];
}

/* A loudspeaker with a ceiling may do better from a filter that spares it. */
static anc_status choose_filter(anc_training *run, float *best, float *trial)
{
    static const double efforts[] = {0, 3e-3, 1e-2, 3e-2, 0.1};
    const anc_sampler *sampler = run->crew.sampler;
    const anc_model *model = run->model;
    const size_t count = *ANC_VALUES(model, "ceiling") > 0 ? ANC_COUNT(efforts) : 1;
    double least = INFINITY, nmse = 0;
    for (size_t n = 0; n < count; n++) {
        ANC_TRY(design(run, sampler->plants, sampler->plant_count, model->lookahead, efforts[n],
                       trial));
        put(model, 0, trial, 1);
        if (count > 1)
            ANC_TRY(anc_crew_score(&run->crew, anc_divide_up(JUDGED_CLIPS, sampler->batch), &nmse));
        if (nmse >= least)
            break;
        least = nmse;
        memcpy(best, trial, model->references * model->speakers * model->taps * sizeof *best);
    }
    put(model, 0, best, 1);
    return ANC_OK;
}

/* To foresee the filter's output is to cancel it through a pure delay. */
static anc_status foresee(anc_training *run, size_t lead, const float *filter, float *foreseen)
{
    const anc_model *model = run->model;
    const size_t speakers = model->speakers;
    const size_t delay = (size_t)lround(LEAD_SECONDS * (double)(lead * model->rate));
    anc_plant *plant;
    ANC_TRY(
        anc_plant_allocate(&plant, &(anc_plant){.references = model->references,
                                                .speakers = speakers,
                                                .mics = speakers,
                                                .rate = (int)model->rate,
                                                .drive = {delay, INFINITY, INFINITY},
                                                .paths = {{.taps = model->taps}, {.taps = 1}}}));
    memcpy((float *)plant->paths[ANC_PATH_PRIMARY].values, filter,
           model->references * speakers * model->taps * sizeof *filter);
    for (size_t j = 0; j < speakers; j++)
        ((float *)plant->paths[ANC_PATH_SECONDARY].values)[j * (speakers + 1)] = 1;
    const anc_status status = design(run, &plant, 1, 0, 0, foreseen);
    anc_plant_destroy(plant);
    put(model, lead, foreseen, -1);
    return status;
}

anc_status anc_start_from_design(anc_training *run)
{
    const anc_model *model = run->model;
    const size_t count = model->references * model->speakers * model->taps;
    const size_t leads = *ANC_VALUES(model, "ceiling") > 0 ? model->width : 1;
    float *filters;
    ANC_TRY(ANC_ALLOC(filters, 2 * count));
    anc_status status = choose_filter(run, filters, filters + count);
    for (size_t lead = 1; lead < leads && status == ANC_OK; lead++)
        status = foresee(run, lead, filters, filters + count);
    free(filters);
    return status;
}
