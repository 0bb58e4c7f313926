/* Every entry of the catalog, called with any options and arguments. */
#ifndef TESTS_FUZZ_CALLS_H
#define TESTS_FUZZ_CALLS_H

#include <anc/anc.h>

typedef struct {
    const char *name;
    anc_options *options;
    int rate;
    size_t frames, inputs, speakers, mics; /* within MOST_FRAMES and MOST_CHANNELS, and may be 0 */
    double level, number;
} fuzz_call;

/* ANC_ERR_NAME with no message if there is no way here to call it. */
anc_status make_call(const char *group, const fuzz_call *call);

#endif
