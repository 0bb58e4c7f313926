#include "train/crew.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"
#include "dsp/samples.h"

#define NANOSECONDS_A_FRAME 100 /* at the least */

struct anc_worker {
    anc_pass *pass;
    anc_loss loss;
    anc_clip_setting *clips;
    size_t *mics;
    float *reference, *output;
};

const anc_option_spec anc_crew_options[] = {
    {ANC_OPTION(anc_crew_settings, relative, FLAG), .initial = 1,
     .description = "Minimise the mean of the clips' NMSE in dB, so that all count alike; false is "
                    "the paper's mean square"},
    {ANC_OPTION(anc_crew_settings, group, INTEGER), .min = 1, .max = ANC_MAX_LIST,
     .derived = "half the batch, and at most 8",
     .description = "Clips of a CRN that one thread takes together, and that share their batch "
                    "statistics; it divides the batch"},
    {ANC_THREADS_OPTION(anc_crew_settings)},
    {0},
};

static size_t default_group(size_t batch, size_t most)
{
    size_t group = anc_min(anc_divide_up(batch, 2), most);
    while (group > 1 && batch % group)
        group--;
    return group;
}

static anc_status check_settings(anc_crew *crew)
{
    const anc_sampler *sampler = crew->sampler;
    const anc_plant *plant = sampler->plants[0];
    const size_t most = crew->model->architecture->group;
    size_t *group = &crew->settings.group;
    ANC_TRY(
        anc_model_match(crew->model, "the plant", plant->references, plant->speakers, plant->rate));
    if (sampler->frames <= crew->model->lookahead)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "a clip of %zu frames leaves nothing after a look-ahead of %zu; raise "
                        "clip_seconds",
                        sampler->frames, crew->model->lookahead);
    if (!*group || most == 1)
        *group = default_group(sampler->batch, most);
    else if (sampler->batch % *group)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "a group of %zu does not divide a batch of %zu", *group,
                        sampler->batch);
    return ANC_OK;
}

static void lay_out_worker(const anc_crew *crew, anc_worker *worker, anc_state *state)
{
    const anc_model *model = crew->model;
    const size_t clips = crew->settings.group, frames = anc_times(clips, crew->sampler->frames);
    model->architecture->layout(worker->pass, state);
    anc_loss_layout(&worker->loss, state);
    ANC_TAKE(state, ANC_WORKSPACE, worker->clips, clips);
    ANC_TAKE(state, ANC_WORKSPACE, worker->mics, clips * crew->sampler->plants[0]->mics);
    ANC_TAKE(state, ANC_WORKSPACE, worker->reference, anc_times(frames, model->references));
    ANC_TAKE(state, ANC_WORKSPACE, worker->output, anc_times(frames, model->speakers));
    ANC_TAKE(state, ANC_WORKSPACE, worker->pass->gradient, crew->learns ? model->size : 0);
}

static void lay_out(void *owner, anc_state *state)
{
    anc_crew *crew = owner;
    ANC_TAKE(state, ANC_WORKSPACE, crew->losses, crew->sampler->batch);
    ANC_TAKE(state, ANC_WORKSPACE, crew->gradient, crew->learns ? crew->model->size : 0);
    for (size_t w = 0; w < crew->worker_count; w++)
        lay_out_worker(crew, &crew->workers[w], state);
}

static anc_status make_worker(const anc_crew *crew, anc_worker *worker)
{
    worker->loss =
        (anc_loss){crew->sampler, crew->model->lookahead, .is_relative = crew->settings.relative};
    worker->pass = anc_pass_create(&(anc_pass){crew->model, ANC_PASS_LEARN, crew->settings.group,
                                               .frames = crew->sampler->frames});
    return worker->pass ? ANC_OK : ANC_ERR_MEMORY;
}

/* Of a crew with one worker, which must fit beside what the job holds elsewhere. */
static anc_status measure(anc_crew *crew)
{
    anc_worker worker = {0};
    anc_crew alone = *crew;
    anc_state measured = {0};
    ANC_TRY(make_worker(crew, &worker));
    alone.workers = &worker;
    alone.worker_count = 1;
    lay_out(&alone, &measured);
    anc_pass_destroy(worker.pass);
    crew->least_bytes = (double)measured.rows->taken;
    return anc_check_bytes("training", crew->bytes_elsewhere + crew->least_bytes);
}

anc_status anc_crew_check(anc_crew *crew)
{
    ANC_TRY(check_settings(crew));
    return measure(crew);
}

/* Workers that would pass the limit on memory are left out. */
anc_status anc_crew_start(anc_crew *crew)
{
    const anc_sampler *sampler = crew->sampler;
    ANC_TRY(measure(crew)); /* again, since a hybrid's scales decide its layers */
    const size_t wanted = anc_min(
        anc_job_workers(crew->job, sampler->batch / crew->settings.group,
                        NANOSECONDS_A_FRAME * (double)sampler->batch * (double)sampler->frames),
        (size_t)((ANC_MAX_BYTES - crew->bytes_elsewhere) / crew->least_bytes));
    ANC_TRY(ANC_ALLOC(crew->workers, wanted));
    while (crew->worker_count < wanted)
        ANC_TRY(make_worker(crew, &crew->workers[crew->worker_count++]));
    ANC_TRY(anc_state_create(&crew->state, "training", lay_out, crew));
    for (size_t w = 0; w < crew->worker_count; w++) {
        ANC_TRY(crew->model->architecture->start(crew->workers[w].pass));
        ANC_TRY(anc_loss_start(&crew->workers[w].loss));
    }
    return ANC_OK;
}

void anc_crew_release(anc_crew *crew)
{
    for (size_t w = 0; w < crew->worker_count; w++) {
        anc_pass_destroy(crew->workers[w].pass);
        anc_loss_release(&crew->workers[w].loss);
    }
    free(crew->workers);
    anc_state_release(&crew->state);
}

static anc_status run_group(void *context, const anc_task *task)
{
    const anc_crew *crew = context;
    const anc_model *model = crew->model;
    const anc_sampler *sampler = crew->sampler;
    const anc_worker *worker = &crew->workers[task->index];
    const size_t clips = crew->settings.group, first = (crew->first_group + task->index) * clips;
    const size_t in = sampler->frames * model->references, out = sampler->frames * model->speakers;
    const size_t mics = sampler->plants[0]->mics;
    for (size_t c = 0; c < clips; c++)
        worker->clips[c] =
            anc_sampler_clip(sampler, (uint64_t)crew->step * sampler->batch + first + c,
                             worker->reference + c * in, worker->mics + c * mics);
    if (crew->wants_gradient)
        memset(worker->pass->gradient, 0, model->size * sizeof(float));
    worker->pass->is_normalising = crew->is_normalising;
    model->architecture->forward(worker->pass, worker->reference, worker->output, sampler->frames);
    for (size_t c = 0; c < clips; c++)
        crew->losses[first + c] = anc_loss_of(
            &worker->loss, &worker->clips[c], worker->mics + c * mics, worker->reference + c * in,
            worker->output + c * out, crew->wants_gradient / (double)sampler->batch);
    ANC_TRY(anc_task_report(task, 0));
    if (crew->wants_gradient)
        model->architecture->backward(worker->pass, worker->output);
    return ANC_OK;
}

static anc_status add_gradients(void *context, const anc_task *task)
{
    const anc_crew *crew = context;
    const anc_tensor *tensor = &crew->model->tensors[task->index];
    const float share = tensor->role == ANC_TENSOR_AVERAGED
                            ? (float)crew->settings.group / (float)crew->sampler->batch
                            : 1;
    float *restrict sums = crew->gradient + tensor->offset;
    for (size_t w = 0; w < crew->wave; w++) {
        const float *own = crew->workers[w].pass->gradient + tensor->offset;
        const bool adds = w || crew->first_group;
        for (size_t n = 0; n < tensor->count; n++)
            sums[n] = share * own[n] + (adds ? sums[n] : 0);
    }
    return ANC_OK;
}

void anc_crew_each_tensor(const anc_crew *crew, anc_task_fn run, void *context)
{
    anc_job quiet = {.threads = crew->job->threads};
    const size_t count = crew->model->tensor_count;
    anc_job_run(&quiet, count, anc_job_workers(&quiet, count, (double)crew->model->size), run,
                context);
}

static anc_status run_batch(anc_crew *crew, anc_clip_loss *mean)
{
    const size_t batch = crew->sampler->batch, groups = batch / crew->settings.group;
    for (crew->first_group = 0; crew->first_group < groups; crew->first_group += crew->wave) {
        crew->wave = anc_min(groups - crew->first_group, crew->worker_count);
        ANC_TRY(anc_job_run(crew->job, crew->wave, crew->wave, run_group, crew));
        if (crew->wants_gradient)
            anc_crew_each_tensor(crew, add_gradients, crew);
    }
    for (size_t c = 0; c < batch; c++) {
        mean->disturbance += crew->losses[c].disturbance / (double)batch;
        mean->loss += crew->losses[c].loss / (double)batch;
    }
    return mean->disturbance != 0
               ? ANC_OK
               : ANC_FAIL(ANC_ERR_SILENT, "no noise reaches the microphones within a clip; check "
                                          "the primary paths, or raise clip_seconds");
}

anc_status anc_crew_learn(anc_crew *crew, size_t step, bool is_normalising, anc_clip_loss *mean)
{
    crew->step = step;
    crew->wants_gradient = true;
    crew->is_normalising = is_normalising;
    *mean = (anc_clip_loss){0};
    return run_batch(crew, mean);
}

double anc_crew_nmse(const anc_crew *crew, const anc_clip_loss *sum, size_t batches)
{
    if (isnan(sum->loss))
        return NAN;
    return crew->settings.relative ? sum->loss / (double)batches
                                   : anc_decibels(sum->loss, sum->disturbance);
}

anc_status anc_crew_score(anc_crew *crew, size_t batches, double *nmse)
{
    anc_clip_loss sum = {0};
    crew->wants_gradient = crew->is_normalising = false;
    for (crew->step = 0; crew->step < batches; crew->step++)
        ANC_TRY(run_batch(crew, &sum));
    *nmse = anc_crew_nmse(crew, &sum, batches);
    return ANC_OK;
}

bool anc_is_unsettled(const anc_model *model)
{
    const size_t settled = anc_offset_of(model, "settled");
    return settled != SIZE_MAX && model->values[settled] == 0;
}
