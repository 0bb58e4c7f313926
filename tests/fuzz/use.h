/* What the fuzzer's targets share. */
#ifndef TESTS_FUZZ_USE_H
#define TESTS_FUZZ_USE_H

#include <anc/anc.h>
#include <stdbool.h>

enum { MOST_FRAMES = 6000, MOST_CHANNELS = 4 };

/* Aborts unless it `holds`. */
void promise(bool holds, const char *what);

/* Passes `status` on. A failure must have left a message. */
anc_status explained(anc_status status);

/* MOST_FRAMES x MOST_CHANNELS of one of two noises under a slow envelope, within +-level. */
const float *test_signal(bool is_second, double level);

/* A file of this process's own, which now holds these bytes. */
const char *file_with(const void *bytes, size_t size);

/* A progress callback that cancels a long job. `user` points at a count that starts at 0. */
int impatient(void *user, double fraction);

anc_status sum_of_squares(void *user, const double *x, size_t count, double *value);

/* After a call that gave `status`: each puts what it made to use, and destroys it. */
anc_status use_thing(anc_status status, void *thing, double level);
anc_status use_result(anc_status status, anc_result *result);

#endif
