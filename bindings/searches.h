/* Optimisers and tuning for scripts: their functions as callbacks, and their arrays checked. */
#ifndef ANC_BINDINGS_SEARCHES_H
#define ANC_BINDINGS_SEARCHES_H

#include "checked.h"

typedef const host_array *doubles_in;

anc_status checked_opt_create(opt_ctx **created, const char *method, doubles_in bounds,
                              const anc_options *options);
anc_status checked_opt_ask(host_array *lent, const opt_ctx *optimizer);
anc_status checked_opt_tell(opt_ctx *optimizer, doubles_in points, doubles_in values);

/* A script's function runs only on the calling thread, so these set the option threads for it.
 *
 * This one takes a population, and gives its values. */
anc_status checked_opt_run(anc_result **result, opt_ctx *optimizer, host_value function,
                           anc_options *options);

/* This one takes the value of each of the `names`, with "seed" among them, and gives one. */
anc_status checked_grid_search(anc_result **result, host_value function, host_value names,
                               const anc_options *grid, const anc_options *options);

/* This one, if there is one, takes the output and any clean signal, and gives one value. */
anc_status checked_tune(anc_result **result, anc_tuner *tuner, host_value function,
                        const char *method, anc_options *options);

anc_status checked_tuner_add_pair(anc_tuner *tuner, int use, audio_in clean, audio_in noisy,
                                  audio_in reference);

#endif
