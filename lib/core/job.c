#include "core/job.h"

#include "core/error.h"
#include "core/limit.h"
#include "core/util.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>

#define REPORT_SECONDS 0.02
#define NANOSECONDS_PER_WORKER 3e5

void anc_job_start(anc_job *job, const anc_options *options, size_t threads)
{
    *job = (anc_job){.threads = threads, .to = 1, .last_report = -REPORT_SECONDS};
    if (options) {
        job->progress = options->progress;
        job->user = options->user;
    }
    job->caller_mode = anc_flush_denormals();
}

static anc_status tell(anc_job *job, double fraction)
{
    anc_float_mode_set(job->caller_mode);
    if (job->progress(job->user, fraction) != 0)
        job->stop = true;
    job->caller_mode = anc_flush_denormals();
    return job->stop ? ANC_FAIL(ANC_ERR_CANCELLED, "cancelled by the progress callback") : ANC_OK;
}

anc_status anc_job_finish(anc_job *job, anc_status status)
{
    if (status == ANC_OK && job->progress)
        status = tell(job, 1);
    anc_float_mode_set(job->caller_mode);
    return status;
}

void anc_job_phase(anc_job *job, double to)
{
    anc_job_span(job, job->to < 1 ? job->to : 0, to);
}

void anc_job_span(anc_job *job, double from, double to)
{
    job->from = from;
    job->to = to;
}

static int relay(void *job, double fraction)
{
    return anc_job_report(job, fraction) != ANC_OK;
}

void anc_job_lend(anc_job *job, anc_options *options)
{
    options->progress = job->progress ? relay : NULL;
    options->user = job;
    anc_record_integer(&options->values, "threads", job->threads);
}

anc_status anc_job_report(anc_job *job, double fraction)
{
    if (!job->progress)
        return ANC_OK;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if (now - job->last_report < REPORT_SECONDS)
        return ANC_OK;
    job->last_report = now;
    return tell(job, job->from + fraction * (job->to - job->from));
}

anc_status anc_task_report(const anc_task *task, double fraction)
{
    if (task->job->stop)
        return ANC_ERR_CANCELLED;
    if (task->worker != 0)
        return ANC_OK;
    return anc_job_report(task->job, ((double)task->index + fraction) / (double)task->count);
}

size_t anc_job_workers(const anc_job *job, size_t tasks, double nanoseconds)
{
    const double worthwhile = nanoseconds / NANOSECONDS_PER_WORKER;
    if (tasks < 2 || worthwhile < 2)
        return 1;
    const size_t threads = job->threads ? job->threads : anc_processor_count();
    const size_t most = anc_min(anc_min(threads, tasks), ANC_MAX_THREADS);
    return worthwhile < (double)most ? (size_t)worthwhile : most;
}

typedef struct {
    anc_job *job;
    anc_task_fn run;
    void *context;
    size_t tasks;
    atomic_size_t next_task, next_worker;
    atomic_flag failed;
    anc_status status; /* of the first failure; messages are per thread, so it is carried too */
    char message[512];
} task_crew;

static void work(task_crew *crew, size_t worker)
{
    anc_task task = {.job = crew->job, .count = crew->tasks, .worker = worker};
    while ((task.index = crew->next_task++) < crew->tasks) {
        anc_status status = anc_task_report(&task, 0);
        if (status == ANC_OK)
            status = crew->run(crew->context, &task);
        if (status == ANC_OK)
            continue;
        /* A helper that was only told to stop leaves the reason to whoever told it. */
        if ((status != ANC_ERR_CANCELLED || worker == 0) &&
            !atomic_flag_test_and_set(&crew->failed)) {
            crew->status = status;
            (void)snprintf(crew->message, sizeof crew->message, "%s", anc_last_error());
        }
        crew->job->stop = true;
        return;
    }
}

static void *help(void *argument)
{
    task_crew *crew = argument;
    anc_flush_denormals();
    work(crew, ++crew->next_worker);
    return NULL;
}

anc_status anc_job_run(anc_job *job, size_t tasks, size_t workers, anc_task_fn run, void *context)
{
    task_crew crew = {
        .job = job, .run = run, .context = context, .tasks = tasks, .failed = ATOMIC_FLAG_INIT};
    pthread_t helpers[ANC_MAX_THREADS];
    size_t started = 0;
    /* If the system refuses a thread, the others do its share. */
    while (started + 1 < workers && pthread_create(&helpers[started], NULL, help, &crew) == 0)
        started++;
    work(&crew, 0);
    while (started)
        pthread_join(helpers[--started], NULL);
    return crew.status == ANC_OK ? ANC_OK : anc_set_error(crew.status, crew.message);
}
