/* What exists, by name. The groups are "controller", "enhancer", "metric", "model",
 * "optimizer" and "call". */
#ifndef ANC_CATALOG_H
#define ANC_CATALOG_H

#include <anc/result.h>
#include <anc/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The names in a group, from index 0; NULL past the last. A NULL `group` lists the groups. */
const char *anc_catalog_name(const char *group, size_t index);

/* Describes one entry of a group:
 *
 *     summary
 *     options.NAME.type           integer, real, flag, choice, array or handle
 *     options.NAME.description, .unit, .live
 *     options.NAME.default        or .derived, which says what takes a default's place
 *     options.NAME.min, .max      for numbers; .above_min where min itself is refused
 *     options.NAME.choices        separated by spaces
 *     options.NAME.search_min, .search_max, .search_log    where it is worth tuning
 *     state.NAME.description, .learned                     for a controller
 *     unit, better                                         for a metric */
anc_status anc_catalog_describe(anc_result **result, const char *group, const char *name);

/* Describes this build: `version`, `fft` ("fftw" or "kissfft"), `simd` (the tier in use),
 * `features.NAME` for each optional library, and `limits.NAME`. The environment variable ANC_SIMD
 * (baseline, avx2 or avx512) caps the tier; it is read once. */
anc_status anc_build_info(anc_result **result);

#ifdef __cplusplus
}
#endif
#endif
