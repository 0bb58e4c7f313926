#include "control/auto_judgement.h"

#include "core/util.h"

#include <math.h>

/* The sound's share of the disturbance at which a block settles half the worth. */
#define EVIDENCE 0.03
#define WORTHLESS 0.3
#define WORTHY 0.8

#define BURST 4 /* times the usual error, beyond which a block counts for less */
#define ERROR_STEP 0.1
#define HARMFUL 1.15 /* the error over the disturbance */
#define FAINT 10     /* a block this much below the memory's mean counts for less */

#define DRIFT_STEP 0.5
#define CHANCE_DRIFT 0.05
#define DRIFT_FADE 2
#define SURE_DRIFT 0.2
#define LEAST_KEPT 0.3

#define LEFT_STEP 0.3
#define PAID 0.5 /* the part of the error that is left, for growth to have paid */
#define MOST_GROWTH 0.15
#define CALM_SECONDS 30
#define SETTLING_SECONDS 1 /* in which the output grows only because the effort was lowered */
#define SLIGHT_CAUTION 4   /* which costs little, and is reached in longer steps */
#define MOST_CAUTION 10

static double error_of(const anc_block_energies *block)
{
    return anc_fmax(block->disturbance + 2 * block->cross + block->sound, 0);
}

void anc_judge_block(anc_judgement *judgement, const anc_block_energies *block, double remembered,
                     double fade)
{
    const double loudness =
        remembered > 0 ? fmin(FAINT * block->reference / (fade * remembered), 1) : 1;
    if (block->sound > 0) {
        const double best = anc_clamp(-block->cross / block->sound, 0, 1);
        const double trust = block->sound / (block->sound + EVIDENCE * block->disturbance);
        judgement->worth += loudness * trust * (best - judgement->worth);
    }

    const double left = error_of(block);
    const double error = block->reference > 0 ? left / block->reference : judgement->usual_error;
    const bool is_harmful = loudness == 1 && left > HARMFUL * block->disturbance;
    if (is_harmful || judgement->drift > SURE_DRIFT || judgement->usual_error == 0)
        judgement->usual_error = error;
    const double most = BURST * judgement->usual_error;
    judgement->weight = error > most ? most / error : 1;
    judgement->usual_error += ERROR_STEP * (fmin(error, most) - judgement->usual_error);

    const double drifted = DRIFT_FADE * anc_fmax(judgement->drift - CHANCE_DRIFT, 0);
    judgement->kept = anc_fmax(1 - loudness * fade - drifted, LEAST_KEPT);
    if (is_harmful && judgement->drift > -CHANCE_DRIFT)
        judgement->kept = LEAST_KEPT;
}

void anc_judge_step(anc_judgement *judgement, double gain, double echo)
{
    const double both = gain * judgement->last_gain;
    const double cosine = gain > 0 && both > 0 ? anc_clamp(echo / sqrt(both), -1, 1) : 0;
    judgement->drift += DRIFT_STEP * (cosine - judgement->drift);
    judgement->last_gain = gain;
}

void anc_judge_growth(anc_judgement *judgement, const anc_block_energies *block, double growth,
                      double seconds)
{
    if (block->disturbance > 0)
        judgement->left +=
            LEFT_STEP * (log(error_of(block) / block->disturbance + 1e-9) - judgement->left);
    judgement->worst = anc_fmax(judgement->left, judgement->worst);
    judgement->growth = anc_fmax(judgement->growth + log(growth), 0);
    judgement->calm += seconds;
    const bool has_paid =
        judgement->left < judgement->worst + log(PAID) || judgement->worth < WORTHY;
    const bool is_excused =
        has_paid || (judgement->was_eased && judgement->calm < SETTLING_SECONDS);
    const bool is_wasted = !is_excused && judgement->growth > MOST_GROWTH;
    if (is_excused || is_wasted) {
        judgement->growth = 0;
        judgement->worst = judgement->left;
    }
    if (is_wasted || judgement->calm > CALM_SECONDS) {
        const double change = !is_wasted ? -1 : judgement->caution < SLIGHT_CAUTION ? 2 : 1;
        judgement->was_eased = !is_wasted && judgement->caution > 0;
        judgement->caution = anc_clamp(judgement->caution + change, 0, MOST_CAUTION);
        judgement->calm = 0;
    }
}

double anc_judged_share(const anc_judgement *judgement)
{
    return judgement->worth < WORTHLESS ? 0 : fmin(judgement->worth / WORTHY, 1);
}
