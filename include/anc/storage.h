/* What works on a handle of any kind: describing, copying, saving and loading.
 *
 *     anc_save(controller, "filter.safetensors");
 *     anc_ctx_load(&controller, "filter.safetensors");
 *
 * A `thing` is any handle. */
#ifndef ANC_STORAGE_H
#define ANC_STORAGE_H

#include <anc/control.h>
#include <anc/enhance.h>
#include <anc/model.h>
#include <anc/opt.h>
#include <anc/plant.h>
#include <anc/result.h>
#include <anc/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "plant", "controller" or "model"; NULL for NULL. */
const char *anc_kind(const void *thing);

/* The same as the kind's own destroy function. */
void anc_destroy(void *thing);

/* A thing's sizes and options, derived defaults included, without its large arrays. */
anc_status anc_describe(anc_result **result, const void *thing);

/* An independent copy with the whole state, which carries on exactly as the original would.
 * Options, results, readers, writers, tuners, fields and samplers cannot be copied. */
anc_status anc_copy(void **copy, const void *thing);

/* Saves a room, plant, controller, model, enhancer or optimiser as a safetensors file: its options
 * and what it learned, but no delay lines. A failure leaves an older file at `path` whole. */
anc_status anc_save(const void *thing, const char *path);

/* Loads a saved thing of any kind, or of the named kind only. A damaged, truncated or newer file
 * is refused with ANC_ERR_FORMAT. */
anc_status anc_load(void **thing, const char *path);
anc_status anc_plant_load(anc_plant **plant, const char *path);
anc_status anc_ctx_load(anc_ctx **controller, const char *path);
anc_status anc_enhancer_load(anc_enhancer **enhancer, const char *path);
anc_status anc_model_load(anc_model **model, const char *path);
anc_status anc_opt_load(opt_ctx **optimizer, const char *path);

/* The whole state as `bytes`, and back, for handing a thing to another process that runs the same
 * version. The bytes hold internals, so thaw only what you trust; use anc_save() for keeping. */
anc_status anc_freeze(anc_result **result, const void *thing);
anc_status anc_thaw(void **thing, const void *bytes, size_t size);

#ifdef __cplusplus
}
#endif
#endif
