/* What the fuzzer drives, and the tests replay. Each takes any bytes, and aborts on a broken
 * promise: a refusal with no message, audio that is not finite, a file that does not save again. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <anc/anc.h>
#include <stdbool.h>

/* Callers cap each allocation at this, so that the time goes to many small cases. */
enum { FUZZ_MOST_BYTES = 3 << 20 };

/* Long calls are cancelled after a few reports of their progress, unless this is set. */
extern bool fuzz_is_patient;

/* A stored file. Its header's length and its checksum are repaired first, as a forger would. */
anc_status fuzz_stored(const unsigned char *bytes, size_t size);

/* A line such as "controller fxlms taps=32 @rate=8000": a group and a name from the catalog, and
 * options. A value is a number, a name, or numbers with commas. Those with @ set the call's own
 * arguments: rate, frames, inputs, speakers, mics, the signals' level, and any other `number`. */
anc_status fuzz_options(const unsigned char *bytes, size_t size);

/* A sound file. */
anc_status fuzz_sound(const unsigned char *bytes, size_t size);

#endif
