#include "support/signals.h"

#include "core/job.h"

#include <float.h>
#include <pthread.h>
#include <sched.h>

typedef struct {
    pthread_t caller;
    size_t calls;
    double latest, cancel_from;
    bool wrong;
} watcher;

static int watch(void *user, double fraction)
{
    watcher *seen = user;
    volatile float tiny = FLT_MIN;
    seen->wrong |= !pthread_equal(pthread_self(), seen->caller) ||
                   !(fraction >= seen->latest && fraction <= 1) || tiny / 4 == 0;
    seen->latest = fraction;
    seen->calls++;
    return fraction >= seen->cancel_from;
}

/* Each gives a fingerprint of its result: enough work for several threads. */
enum { FRAMES = 150000, PRINT = 2000 };

static anc_status room_job(anc_options *options, float *print)
{
    const anc_room *room = MAKE(anc_room, anc_room_create, (double[]){3, 4, 2}, NULL);
    const double *mics =
        anc_result_doubles(RESULT(anc_sphere, (double[]){1, 3, 1}, 0.3, 20, NULL), "points");
    anc_result *result;
    const anc_status status = anc_room_rir(&result, room, (double[]){1, 1, 1}, mics, 20, options);
    for (size_t n = 0; status == ANC_OK && n < 20 * 3200; n++)
        print[n % PRINT] += anc_result_floats(result, "responses")[n];
    anc_result_destroy(status == ANC_OK ? result : NULL);
    return status;
}

static anc_status design_job(anc_options *options, float *print)
{
    anc_plant *plant = random_plant(2, 2, 3, 100, NULL);
    anc_ctx *controller;
    OK(anc_options_set_number(options, "taps", PRINT / 4.0));
    const anc_status status =
        anc_design(&controller, &plant, 1, (const float *[]){white(2 * FRAMES, 1), white(9000, 2)},
                   SHAPE(FRAMES, 4500), 2, 2, options);
    if (status == ANC_OK)
        OK(anc_ctx_get_coefficients(keep(controller, anc_destroy), print, PRINT));
    return status;
}

static anc_status simulate_job(anc_options *options, float *print)
{
    const anc_plant *plant = random_plant(1, 1, 2, 7000, NULL);
    anc_result *result;
    const anc_status status =
        anc_simulate(&result, plant, fixed_controller(plant, white(9, 2), 9, NULL),
                     white(FRAMES, 1), FRAMES, 1, options);
    const float *error = status == ANC_OK ? anc_result_floats(keep_result(result), "error") : NULL;
    for (size_t n = 0; error && n < 2 * FRAMES; n++)
        print[n % PRINT] += error[n];
    return status;
}

static anc_status (*const jobs[])(anc_options *, float *) = {room_job, design_job, simulate_job};

Test(job, the_result_is_the_same_at_any_thread_count)
{
    for (size_t j = 0; j < COUNT(jobs); j++) {
        float *alone = floats(PRINT);
        OK(jobs[j](with("threads=1"), alone));
        cr_assert(energy(alone, PRINT, 1) > 0);
        for (int threads = 0; threads < 8; threads += 3) {
            float *together = floats(PRINT);
            OK(jobs[j](with("threads=%d", threads), together));
            cr_assert(identical(alone, together, PRINT), "job %zu on %d threads", j, threads);
        }
    }
}

static anc_status run_watched(size_t job, watcher *seen)
{
    anc_options *options = with("threads=3");
    OK(anc_options_set_progress(options, watch, seen));
    seen->caller = pthread_self();
    return jobs[job](options, floats(PRINT));
}

Test(job, progress_rises_to_one_on_the_calling_thread_in_its_float_mode)
{
    for (size_t j = 0; j < COUNT(jobs); j++) {
        watcher seen = {.cancel_from = 2};
        OK(run_watched(j, &seen));
        cr_assert(!seen.wrong && seen.latest == 1, "job %zu", j);
    }
}

Test(job, progress_can_cancel_at_its_first_or_last_call)
{
    for (size_t j = 0; j < COUNT(jobs); j++) {
        watcher first = {.cancel_from = 0}, last = {.cancel_from = 1};
        REFUSED(run_watched(j, &first), ANC_ERR_CANCELLED, "cancelled");
        cr_assert(first.calls == 1);
        REFUSED(run_watched(j, &last), ANC_ERR_CANCELLED, "cancelled");
    }
}

static anc_status count_run(void *runs, const anc_task *task)
{
    ((atomic_int *)runs)[task->index]++;
    return ANC_OK;
}

Test(job, each_task_runs_once)
{
    atomic_int runs[1000] = {0};
    anc_job job;
    anc_job_start(&job, NULL, 4);
    OK(anc_job_finish(&job, anc_job_run(&job, COUNT(runs), 4, count_run, runs)));
    for (size_t n = 0; n < COUNT(runs); n++)
        cr_assert(runs[n] == 1);
}

/* The calling thread holds its task until another has failed. */
static anc_status fail_on_another_thread(void *context, const anc_task *task)
{
    (void)context;
    if (task->worker != 0)
        return anc_set_error(ANC_ERR_MEMORY, "from another thread");
    while (!task->job->stop)
        sched_yield();
    return anc_task_report(task, 0.5);
}

Test(job, a_failure_on_another_thread_reaches_the_caller_with_its_message, .timeout = 60)
{
    anc_job job;
    anc_job_start(&job, NULL, 2);
    REFUSED(anc_job_finish(&job, anc_job_run(&job, 10, 2, fail_on_another_thread, NULL)),
            ANC_ERR_MEMORY, "from another thread");
}
