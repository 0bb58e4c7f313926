#include "control/controller.h"
#include "core/check.h"
#include "core/error.h"
#include "core/util.h"
#include "dsp/samples.h"

#define FADE_SECONDS 0.05

void anc_offer_release(anc_offer *offer)
{
    anc_plant_destroy(offer->plant);
    anc_convolver_release(&offer->convolver);
    anc_state_release(&offer->state);
    offer->plant = NULL;
    offer->filter = NULL;
    offer->convolver = (anc_convolver){0};
}

static void lay_out(void *owner, anc_state *state)
{
    anc_offer *offer = owner;
    ANC_TAKE(state, ANC_WORKSPACE, offer->filter, anc_filters_count(&offer->difference));
    offer->difference.values =
        anc_state_take(state, ANC_WORKSPACE, anc_filters_count(&offer->difference), sizeof(float));
    ANC_TAKE(state, ANC_WORKSPACE, offer->piece, ANC_GRID * offer->difference.outputs);
    anc_convolver_layout(&offer->convolver, &offer->difference, state, ANC_WORKSPACE);
}

static anc_status prepare_filter(anc_ctx *controller, const float *coefficients, size_t count)
{
    anc_offer *offer = &controller->offer;
    const anc_instance *instance = controller->instance;
    float *own;
    ANC_TRY(anc_ctx_find_coefficients(controller, count, &own));
    ANC_TRY(anc_check_coefficients(coefficients, count));
    offer->difference = (anc_filters){NULL, instance->plant->references, instance->plant->speakers,
                                      .taps = instance->taps};
    ANC_TRY(anc_state_create(&offer->state, "the offer", lay_out, offer));
    memcpy(offer->filter, coefficients, count * sizeof *coefficients);
    offer->to_hear = instance->taps;
    offer->fading = offer->fade = (size_t)(FADE_SECONDS * instance->plant->rate);
    return anc_convolver_start(&offer->convolver, NULL);
}

static anc_status prepare_paths(anc_ctx *controller, const anc_plant *plant)
{
    const anc_estimate *estimate = &controller->estimate;
    anc_path_measures measures;
    ANC_TRY(anc_plant_match(estimate->given, plant, "the new plant"));
    ANC_TRY(anc_measure_secondary(plant, &measures));
    if (!anc_estimate_can_change(estimate))
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "this controller's paths cannot change; create it with some slack");
    for (size_t kind = ANC_PATH_SECONDARY; kind < ANC_PATH_COUNT; kind++) {
        const size_t length = anc_filters_length(&plant->paths[kind]);
        const size_t room = estimate->current->paths[kind].taps;
        if (length > room)
            return ANC_FAIL(ANC_ERR_MISMATCH,
                            "the new %s paths take %zu frames with their delay, but the controller "
                            "has room for %zu; create it with such paths, or with more slack",
                            kind == ANC_PATH_SECONDARY ? "secondary" : "feedback", length, room);
    }
    controller->offer.plant = anc_plant_retain(plant);
    return ANC_OK;
}

anc_status anc_ctx_offer(anc_ctx *controller, const anc_plant *plant, const float *coefficients,
                         size_t count)
{
    ANC_REQUIRE(controller);
    anc_offer *offer = &controller->offer;
    if (!plant)
        ANC_REQUIRE(coefficients);
    if (anc_offer_is_open(offer))
        return ANC_FAIL(ANC_ERR_ARGUMENT, "the controller is still taking over the last offer; let "
                                          "audio run until it is no longer changing");
    anc_offer_release(offer);
    offer->is_taken = false;
    offer->to_hear = offer->fading = 0;
    if (plant)
        ANC_TRY(prepare_paths(controller, plant));
    if (coefficients)
        ANC_TRY(prepare_filter(controller, coefficients, count));
    atomic_store_explicit(&offer->is_open, true, memory_order_release);
    return ANC_OK;
}

int anc_ctx_is_changing(const anc_ctx *controller)
{
    return controller && anc_offer_is_open(&controller->offer);
}

static void take_filter(anc_ctx *controller)
{
    anc_offer *offer = &controller->offer;
    const size_t count = anc_filters_count(&offer->difference);
    float *difference = (float *)offer->difference.values;
    anc_ctx_get_coefficients(controller, difference, count);
    for (size_t n = 0; n < count; n++)
        difference[n] -= offer->filter[n];
    anc_convolver_load(&offer->convolver, &offer->difference);
    anc_ctx_set_coefficients(controller, offer->filter, count);
}

void anc_offer_consider(anc_ctx *controller)
{
    anc_offer *offer = &controller->offer;
    if (!offer->is_taken && offer->to_hear == 0) {
        offer->is_taken = true;
        for (anc_path kind = ANC_PATH_SECONDARY; offer->plant && kind <= ANC_PATH_FEEDBACK; kind++)
            anc_estimate_set(&controller->estimate, kind, &offer->plant->paths[kind], 0, 1);
        if (offer->plant)
            anc_ctx_take_paths(controller);
        if (offer->filter)
            take_filter(controller);
    }
    if (offer->is_taken && offer->fading == 0)
        atomic_store_explicit(&offer->is_open, false, memory_order_release);
}

void anc_offer_take_at_once(anc_ctx *controller)
{
    if (!anc_offer_is_open(&controller->offer))
        return;
    controller->offer.to_hear = controller->offer.fading = 0;
    anc_offer_consider(controller);
}

void anc_offer_blend(anc_offer *offer, const float *reference, float *output, size_t frames)
{
    const size_t references = offer->difference.inputs, speakers = offer->difference.outputs;
    for (size_t done = 0, run; offer->filter && done < frames; done += run) {
        run = anc_min(frames - done, ANC_GRID);
        anc_convolver_run(&offer->convolver, reference + done * references, offer->piece, run);
        offer->to_hear -= anc_min(offer->to_hear, run);
        for (size_t t = 0; offer->is_taken && offer->fading && t < run; t++) {
            const float share = (float)anc_hann_at(--offer->fading, 2 * offer->fade);
            for (size_t j = 0; j < speakers; j++)
                output[(done + t) * speakers + j] += share * offer->piece[t * speakers + j];
        }
    }
}
