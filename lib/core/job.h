/* A long call: its threads, its progress and its cancellation.
 *
 * Threads are started and joined within each call, because a pool would hang after fork(). */
#ifndef ANC_CORE_JOB_H
#define ANC_CORE_JOB_H

#include "core/cpu.h"
#include "core/options.h"

#include <stdatomic.h>

typedef struct {
    anc_progress_fn progress;
    void *user;
    size_t threads;
    double from, to;    /* the part of the whole that the current phase stands for */
    double last_report; /* in seconds */
    anc_float_mode caller_mode;
    atomic_bool stop;
} anc_job;

/* Between these, denormals are flushed. Finishing reports completion, and passes `status` on. */
void anc_job_start(anc_job *job, const anc_options *options, size_t threads);
anc_status anc_job_finish(anc_job *job, anc_status status);

/* Starts the phase that takes the whole up to the fraction `to`. */
void anc_job_phase(anc_job *job, double to);

/* Starts one from `from`. If they are equal, its reports can only cancel: that is for work whose
 * parts each count from 0 to 1. */
void anc_job_span(anc_job *job, double from, double to);

/* Makes a call with these options, from within the job, report to the job's current phase. */
void anc_job_lend(anc_job *job, anc_options *options);

/* On the calling thread: notes the `fraction` of the phase that is done. Gives ANC_ERR_CANCELLED
 * if the job is to stop. Cheap enough to call every few microseconds. */
anc_status anc_job_report(anc_job *job, double fraction);

typedef struct {
    anc_job *job;
    size_t index, count; /* which task of how many */
    size_t worker;       /* below anc_job_workers(); 0 is the calling thread */
} anc_task;

/* As anc_job_report(), from within a task on any thread, with the fraction of that task. */
anc_status anc_task_report(const anc_task *task, double fraction);

/* How many workers repay their start, for `tasks` that take about `nanoseconds` in all. */
size_t anc_job_workers(const anc_job *job, size_t tasks, double nanoseconds);

/* Runs all the tasks, or stops at the first failure and gives that. What a task computes must not
 * depend on its worker. */
typedef anc_status (*anc_task_fn)(void *context, const anc_task *task);
anc_status anc_job_run(anc_job *job, size_t tasks, size_t workers, anc_task_fn run, void *context);

#endif
