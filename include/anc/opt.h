/* A minimiser for any function of bounded variables, without derivatives.
 *
 *     static anc_status bowl(void *user, const double *x, size_t count, double *value)
 *     {
 *         *value = pow(x[0] - 1, 2) + pow(x[1] + 20, 2);
 *         return ANC_OK;
 *     }
 *
 *     const double bounds[] = {-5, 5, -100, 100};
 *     anc_minimize(&found, NULL, bowl, NULL, bounds, 2, NULL);
 *     const double *x = anc_result_doubles(found, "x");
 *
 * No point outside the bounds is ever asked for, nor more points than the option `evaluations`. A
 * value that is NaN or infinite ranks last. doc/tuning.md describes the methods. */
#ifndef ANC_OPT_H
#define ANC_OPT_H

#include <anc/options.h>
#include <anc/result.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct opt_ctx opt_ctx;

/* `bounds` holds each variable's low and high in turn; equal ones fix it. A NULL `method` is
 * "cmaes". The options are the method's. */
anc_status anc_opt_create(opt_ctx **optimizer, const char *method, const double *bounds,
                          size_t variables, const anc_options *options);
void anc_opt_destroy(opt_ctx *optimizer);

size_t anc_opt_variables(const opt_ctx *optimizer);

/* Gives the points to evaluate next, (count, variables), and the same again until they are told.
 * They are valid until then. `count` is 0 once the search has stopped. */
anc_status anc_opt_ask(const opt_ctx *optimizer, const double **points, size_t *count);

/* Gives the value of each point. Anything but all the asked points, in their order, is refused. */
anc_status anc_opt_tell(opt_ctx *optimizer, const double *points, const double *values,
                        size_t count);

/* Reads any numeric option, or sets a live one. Raising `evaluations` lets a search that has spent
 * them go on. */
anc_status anc_opt_get_option(const opt_ctx *optimizer, const char *name, double *value);
anc_status anc_opt_set_option(opt_ctx *optimizer, const char *name, double value);

/* What it has found so far. ANC_ERR_NONFINITE if no value was finite.
 *
 *     x        (variables)  the best point, exactly as it was evaluated
 *     fun                   its value
 *     nfev                  how many points were evaluated
 *     history  (nfev)       the best value after each of them; infinity before the first finite one
 *     stopped               "budget", "target", "stagnation", "cancelled", "complete" (no point is
 *                           left, as at the end of a grid), or "" if it has not
 *     method */
anc_status anc_opt_result(anc_result **result, const opt_ctx *optimizer);

/* Writes one value for each of `count` points, (count, variables). That is one point, unless the
 * option `vectorized` is set. A failure ends the call with that status; see anc_set_error(). */
typedef anc_status (*anc_objective_fn)(void *user, const double *points, size_t count,
                                       double *values);

/* Asks, evaluates and tells until the search stops, and gives anc_opt_result(). Being cancelled by
 * the progress callback is one way to stop, and no failure. After that, or a failure of the
 * objective, the optimiser keeps every whole population and can go on.
 * Options: threads (1 by default; with more, `objective` must be safe on them), vectorized. */
anc_status anc_opt_run(anc_result **result, opt_ctx *optimizer, anc_objective_fn objective,
                       void *user, const anc_options *options);

/* anc_opt_create() and anc_opt_run() in one, with the options of both. */
anc_status anc_minimize(anc_result **result, const char *method, anc_objective_fn objective,
                        void *user, const double *bounds, size_t variables,
                        const anc_options *options);

/* Runs a search, such as anc_minimize() or anc_tune(), with `settings` as its options, and writes
 * the value that it reached. It may add to them. */
typedef anc_status (*anc_trial_fn)(void *user, anc_options *settings, double *value);

/* Compares an optimiser's own parameters. Each entry of `grid` is an array of values for the option
 * of that name. There is a trial for every combination and seed, and every combination meets the
 * same seeds. Options: seeds, seed. Gives:
 *
 *     values      (cells, seeds)  what each trial reached
 *     means       (cells)         over the seeds; infinity if any value was not finite
 *     grid.NAME   (cells)         the option's value in each cell
 *     best.NAME, fun              the cell with the lowest mean, and that mean */
anc_status anc_grid_search(anc_result **result, anc_trial_fn trial, void *user,
                           const anc_options *grid, const anc_options *options);

#ifdef __cplusplus
}
#endif
#endif
