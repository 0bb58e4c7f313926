#include "control/normaliser.h"

#include "control/algorithm.h"
#include "core/error.h"
#include "core/util.h"

#include <math.h>

/* Without the guard, the floors only keep rounding and an onset from being amplified. */
static const struct {
    double peak, on_its_way;
} shares[] = {[false] = {1e-6, 1e-6}, [true] = {1e-2, 0.3}};

#define PEAK_SECONDS 2.0
#define PULSE_SHARE 0.5
#define PULSE_DELAYS 20
/* A lone tone bears pi / 2, but the harmonics of a pulse train add up. */
#define MOST_LOOP_GAIN 0.85
#define LEAST_ENERGY 1e-36 /* below this, a float cannot hold the inverse times a step */
enum { LOOP_GAIN_PERIOD = 256 };

anc_status anc_normaliser_configure(anc_normaliser *normaliser, const anc_plant *plant, size_t taps)
{
    anc_path_measures paths;
    ANC_TRY(anc_measure_secondary(plant, &paths));
    normaliser->gain = paths.energy;
    normaliser->delay = paths.delay;
    normaliser->peak_decay = exp(-ANC_GRID / fmax(PEAK_SECONDS * plant->rate, 8 * (double)taps));
    normaliser->pulse_decay = exp(-ANC_GRID / (PULSE_DELAYS * normaliser->delay + ANC_GRID));
    normaliser->way_decay = exp(-ANC_GRID / (normaliser->delay + ANC_GRID));
    return ANC_OK;
}

void anc_normaliser_layout(anc_normaliser *normaliser, const anc_plant *plant, size_t taps,
                           anc_state *state, const anc_state_spec *spec)
{
    anc_loop_gain_layout(&normaliser->loop, &plant->paths[ANC_PATH_SECONDARY], normaliser->delay,
                         taps, state, spec);
    ANC_TAKE(state, spec, normaliser->levels, 1);
}

anc_status anc_normaliser_start(anc_normaliser *normaliser)
{
    return anc_loop_gain_start(&normaliser->loop);
}

void anc_normaliser_release(anc_normaliser *normaliser)
{
    anc_loop_gain_release(&normaliser->loop);
}

/* The loop gain is measured at intervals, and at once when the reference has doubled in power. */
static void begin_block(anc_normaliser *normaliser, const anc_lms *lms, bool guard)
{
    const anc_lms_block *block = &lms->block;
    anc_normaliser_levels *levels = normaliser->levels;
    levels->peak *= normaliser->peak_decay;
    levels->on_its_way *= normaliser->way_decay;
    levels->pulse = anc_fmax(levels->pulse * normaliser->pulse_decay, lms->energies[0]);
    levels->age = anc_min(levels->age + ANC_GRID, LOOP_GAIN_PERIOD);
    if (guard &&
        (levels->age == LOOP_GAIN_PERIOD || levels->on_its_way > 2 * levels->on_its_way_then)) {
        levels->loop_gain = anc_loop_gain_update(
            &normaliser->loop, block->reference + *block->shift, block->references, block->stride);
        levels->on_its_way_then = levels->on_its_way;
        levels->age = 0;
    }
}

void anc_normaliser_run(anc_normaliser *normaliser, const anc_lms *lms, size_t frames, double step,
                        bool guard)
{
    const size_t end = lms->clock->heard, first = end - frames;
    anc_normaliser_levels *levels = normaliser->levels;
    if (first == 0)
        begin_block(normaliser, lms, guard && !normaliser->is_undelayed);

    const double guarded =
        anc_fmax(step * levels->loop_gain / MOST_LOOP_GAIN, PULSE_SHARE * levels->pulse);
    const double stable = anc_fmax(guard ? guarded : 0, LEAST_ENERGY);
    const double peak_share = shares[guard].peak,
                 way_share = shares[guard].on_its_way * normaliser->gain;
    double peak = levels->peak, on_its_way = levels->on_its_way;
    for (size_t t = first; t < end; t++) {
        const double energy = lms->energies[t];
        peak = anc_fmax(peak, energy);
        on_its_way += lms->reference_powers[t];
        const double floor = anc_fmax(anc_fmax(peak_share * peak, way_share * on_its_way), stable);
        levels->inverses[t] = 1 / (float)anc_fmax(energy, floor);
    }
    levels->peak = peak;
    levels->on_its_way = on_its_way;
}
