#include "control/guard.h"

#include "core/util.h"

#include <math.h>

/* In seconds. */
#define BRIEF 0.01
#define RECENT 0.1
#define BASELINE 2.0
#define OPENING 0.03 /* in which the error counts as the noise, whatever is played */
#define SURE_BASELINE 0.05
#define USUAL 1.0
#define LOUDEST 5.0
#define PATIENCE 0.4
#define LONG_PATIENCE 1.5
#define FADE_OUT 0.002
#define LISTENING 0.15
#define WARNING 0.5
#define FADE_IN 0.02
#define FIRST_REST 1.0 /* it is four times as long with each strike */
#define LONGEST_REST 64.0
#define CAREFUL_FADE_IN 2.0
#define FORGIVENESS 300.0 /* of a strike */
enum { MOST_STRIKES = 8, WARY_FACTOR = 4 };

/* Ratios of powers. */
#define NO_BETTER 1.1
#define LOUDER 1.26
#define CLEARLY_LOUDER 1.6
#define FAR_LOUDER 10.0
#define STEADY 2.0 /* of the reference, against its usual power */
#define SUDDEN 40.0
#define NEGLIGIBLE 1e-3   /* against the noise at its recent loudest */
#define QUIET 0.01        /* the loudspeakers' sound, against the error */
#define MODEST 0.25       /* likewise */
#define IN_STEP 0.36      /* the squared correlation of the two */
#define OVERWHELMING 16.0 /* their sound, against the noise */

#define MUCH_PINNED 0.2 /* of the samples that were free */

enum { NO_SUSPICION, BY_ITS_PLANT, AGAINST_ITS_PLANT, OVERDRIVEN, CLIPPED, UNBOUNDED };

const char *anc_guard_reason(const anc_guard_state *guard)
{
    static const char *const reasons[] = {
        [NO_SUSPICION] = "",
        [BY_ITS_PLANT] =
            "the output made the error louder, as its own plant shows; check the step, any "
            "feedback into the reference, and whether the filter suits this noise and room",
        [AGAINST_ITS_PLANT] =
            "the error grew louder where its plant says that it should have fallen; check the "
            "loudspeakers' polarity and the secondary paths, above all their delay",
        [OVERDRIVEN] = "the output grew far past the noise, and the error did not fall; check for "
                       "a dead loudspeaker",
        [CLIPPED] = "the output made a microphone clip more; lower its gain, and check the "
                    "loudspeakers' polarity",
        [UNBOUNDED] = "the output grew without bound; check the step and the plant",
    };
    return reasons[guard->suspicion];
}

static void smooth(anc_levels *mean, const anc_levels *levels, double step)
{
    mean->error += step * (levels->error - mean->error);
    mean->sound += step * (levels->sound - mean->sound);
    mean->cross += step * (levels->cross - mean->cross);
    mean->reference += step * (levels->reference - mean->reference);
    mean->pinned += step * (levels->pinned - mean->pinned);
    mean->drive += step * (levels->drive - mean->drive);
}

static void enter(anc_guard_state *guard, anc_ctx_state state)
{
    guard->state = state;
    guard->age = guard->doubt = 0;
}

static double rebuilt_of(const anc_levels *levels)
{
    return levels->error - 2 * levels->cross + levels->sound;
}

/* A wrong plant howls where it has a notch, and so claims little sound. */
static double most_sound(const anc_levels *levels)
{
    return anc_fmax(levels->sound, MODEST * levels->drive);
}

/* Whether the error is largely the loudspeakers' sound, whatever its gain and sign. */
static bool is_in_step(const anc_levels *levels)
{
    return levels->cross * levels->cross > IN_STEP * levels->error * levels->sound;
}

/* A clipped microphone hides how loud the error has grown. */
static bool clips_more(const anc_levels *levels, const anc_levels *than)
{
    return levels->pinned - than->pinned > MUCH_PINNED * (1 - than->pinned);
}

/* The rebuilt disturbance where the error is a fair guide to it, and else the error. */
static double noise_in(const anc_levels *levels)
{
    return levels->pinned < MUCH_PINNED ? rebuilt_of(levels) : levels->error;
}

/* What the error would be without control. */
static double noise_for(const anc_guard_state *guard, double reference)
{
    return guard->baseline.error > 0 ? reference * guard->baseline.error / guard->baseline.reference
                                     : INFINITY;
}

static bool is_cancelling(const anc_guard_state *guard)
{
    const anc_levels *now = &guard->recent;
    return now->error < fmin(MODEST * now->sound, noise_for(guard, now->reference)) &&
           !is_in_step(now);
}

/* At the opening it takes what it can: the error while the output is modest, or the rebuilt
 * disturbance while the error is. Later it trusts the rebuilt one only where that is nearly
 * cancelled. */
static void follow_baseline(anc_guard_state *guard, const anc_guard_setting *setting,
                            double seconds)
{
    const anc_levels *brief = &guard->brief;
    anc_levels *baseline = &guard->baseline;
    if (brief->reference == 0)
        return;
    const double sound = setting->is_blind
                             ? anc_fmax(brief->sound, guard->recent.sound)
                             : anc_fmax(most_sound(brief), most_sound(&guard->recent));
    const bool is_quiet = sound < QUIET * brief->error;
    guard->heard += seconds;
    if (guard->heard < OPENING + setting->arrival) {
        const double noise = brief->sound < MODEST * brief->error ? brief->error
                             : brief->error < brief->sound        ? noise_in(brief)
                                                                  : 0;
        baseline->error = anc_fmax(noise, baseline->error);
        if (brief->sound < MODEST * brief->error)
            baseline->pinned = anc_fmax(brief->pinned, baseline->pinned);
        baseline->reference = anc_fmax(brief->reference, baseline->reference);
    } else if (is_quiet && setting->is_blind && brief->error > baseline->error) {
        *baseline = *brief;
    } else if (is_quiet) {
        guard->quiet += seconds;
        smooth(baseline, brief, seconds / fmin(guard->quiet + OPENING, BASELINE));
    } else if (is_cancelling(guard)) {
        smooth(baseline, &(anc_levels){noise_in(brief), .reference = brief->reference},
               seconds / (BASELINE + seconds));
    }
}

/* At an onset, the loudspeakers' sound can come before the noise. A blind controller plays on after
 * the noise has stopped, which is no fault while it is dying away. */
static int suspect_by_plant(const anc_guard_state *guard, const anc_guard_setting *setting,
                            double *patience)
{
    const anc_levels *now = &guard->recent;
    const double opening = OPENING + setting->arrival;
    const bool is_loud = guard->heard > opening && now->error > noise_for(guard, now->reference);
    if (setting->is_blind && guard->brief.sound < now->sound / STEADY)
        return NO_SUSPICION;
    if (!setting->is_blind && now->error > CLEARLY_LOUDER * CLEARLY_LOUDER * rebuilt_of(now))
        *patience = is_loud ? 0 : fmin(opening, *patience);
    return now->error > LOUDER * rebuilt_of(now) ? BY_ITS_PLANT : NO_SUSPICION;
}

/* Learning leaves an error that is unrelated to the loudspeakers' sound. While it is so, and the
 * reference is not steady, a rise is more likely a change of the noise to where the room is louder.
 * A small rise must last for long. */
static bool has_risen(const anc_guard_state *guard, const anc_guard_setting *setting, double noise,
                      double *patience)
{
    const anc_levels *now = &guard->recent;
    const bool is_sure = guard->quiet >= SURE_BASELINE;
    const bool is_steady =
        now->reference < STEADY * guard->usual && guard->usual < STEADY * now->reference;
    const double most = guard->strikes ? CLEARLY_LOUDER
                        : is_sure      ? CLEARLY_LOUDER * CLEARLY_LOUDER
                                       : FAR_LOUDER;
    if (now->error <= most * noise) {
        *patience = LONG_PATIENCE;
        return !setting->is_blind && now->error > (is_sure ? LOUDER : CLEARLY_LOUDER) * noise;
    }
    if (now->error > SUDDEN * (is_steady ? 1 : FAR_LOUDER) * noise)
        *patience = 0;
    else if (!guard->strikes)
        *patience = is_steady ? PATIENCE / 2 : LONG_PATIENCE;
    return true;
}

/* Without a sure baseline, the sign of a reversed filter is an error that stays in step with its
 * sound, and louder. */
static int suspect_by_baseline(const anc_guard_state *guard, const anc_guard_setting *setting,
                               double *patience)
{
    const anc_levels *now = &guard->recent, *brief = &guard->brief;
    const double noise = noise_for(guard, now->reference);
    const double large = (guard->strikes ? CLEARLY_LOUDER : FAR_LOUDER) * noise;
    const bool is_strong = most_sound(now) > fmin(MODEST * now->error, large);
    if (is_strong && clips_more(now, &guard->baseline) && now->error > noise / 2)
        return CLIPPED;
    if (!is_in_step(now))
        return is_strong && has_risen(guard, setting, noise, patience) ? AGAINST_ITS_PLANT
                                                                       : NO_SUSPICION;
    const double peak = noise_for(guard, anc_fmax(brief->reference, now->reference));
    if (brief->error > SUDDEN * peak || (is_strong && now->error > FAR_LOUDER * noise)) {
        *patience = 0;
        return AGAINST_ITS_PLANT;
    }
    if (now->sound > OVERWHELMING * noise && now->error > noise / 2)
        return OVERDRIVEN;
    const double usual = guard->quiet >= SURE_BASELINE ? noise : now->sound;
    return now->error > CLEARLY_LOUDER * usual ? AGAINST_ITS_PLANT : NO_SUSPICION;
}

/* Output that is strong from the start may be all that the error holds. Where the plant itself
 * claims no good of it, muting it once costs next to nothing. */
static bool is_unaccounted_for(const anc_guard_state *guard)
{
    const anc_levels *now = &guard->recent;
    const bool is_strong = anc_fmax(now->drive, now->sound) > MODEST * now->error;
    const bool is_unheard = FAR_LOUDER * now->sound < fmin(now->error, now->drive);
    return guard->quiet < SURE_BASELINE && is_strong &&
           (is_unheard || rebuilt_of(now) < NO_BETTER * now->error);
}

/* Gives a suspicion, and how long it must last. */
static int suspect(const anc_guard_state *guard, const anc_guard_setting *setting, double *patience)
{
    const anc_levels *now = &guard->recent;
    const bool is_negligible =
        guard->baseline.error > 0 && now->error < NEGLIGIBLE * noise_for(guard, guard->loudest);
    if (most_sound(now) <= QUIET * now->error || is_negligible)
        return NO_SUSPICION;
    double other = *patience =
        guard->state == ANC_CTX_RETRYING ? 0 : PATIENCE / (guard->strikes ? WARY_FACTOR : 1);
    const int by_plant = suspect_by_plant(guard, setting, patience);
    const int by_baseline =
        guard->heard < OPENING ? NO_SUSPICION : suspect_by_baseline(guard, setting, &other);
    if (by_baseline)
        *patience = by_plant ? fmin(*patience, other) : other;
    if (by_plant || by_baseline)
        return by_plant ? by_plant : by_baseline;
    return is_unaccounted_for(guard) ? AGAINST_ITS_PLANT : NO_SUSPICION;
}

static void watch(anc_guard_state *guard, const anc_guard_setting *setting, double seconds)
{
    double patience = 0;
    const int suspicion = suspect(guard, setting, &patience);
    guard->doubt = suspicion ? guard->doubt + seconds / (patience + seconds)
                             : anc_fmax(guard->doubt - seconds / PATIENCE, 0);
    guard->calm += seconds;
    guard->warning = anc_fmax(guard->warning - seconds, 0);
    if (guard->doubt >= 1) {
        guard->suspicion = suspicion;
        guard->before = guard->recent;
        guard->muted = (anc_levels){0};
        enter(guard, ANC_CTX_CHECKING);
    } else if (guard->state == ANC_CTX_RETRYING && guard->cut == 0) {
        guard->state = ANC_CTX_RUNNING;
    } else if (guard->strikes && guard->calm > FORGIVENESS) {
        guard->strikes--;
        guard->calm = 0;
    }
}

static void back_off(anc_guard_state *guard)
{
    guard->strikes = anc_min(guard->strikes + 1, MOST_STRIKES);
    guard->backoffs++;
    guard->calm = 0;
    enter(guard, ANC_CTX_BACKED_OFF);
}

void anc_guard_trip(anc_guard_state *guard)
{
    guard->suspicion = UNBOUNDED;
    guard->cut = 1;
    guard->brief = guard->recent = (anc_levels){0};
    back_off(guard);
}

void anc_guard_pardon(anc_guard_state *guard)
{
    guard->strikes = 0;
    guard->suspicion = NO_SUSPICION;
    guard->recent = guard->brief = guard->baseline;
    enter(guard, ANC_CTX_RUNNING);
}

/* In a howl through the reference, that falls with the error. */
static bool was_harmful(const anc_guard_state *guard)
{
    const anc_levels *before = &guard->before, *muted = &guard->muted;
    const double noise =
        muted->reference > 0 ? muted->error * before->reference / muted->reference : muted->error;
    if (before->error > LOUDER * noise ||
        (before->error > muted->error && clips_more(before, muted)))
        return true;
    if (guard->suspicion == BY_ITS_PLANT)
        return before->error > muted->error;
    return before->sound > noise / MODEST && before->error > noise / 2;
}

/* Someone who talks near a microphone and then pauses looks the same. */
static bool may_be_chance(const anc_guard_state *guard)
{
    const anc_levels *before = &guard->before;
    return !guard->strikes && guard->warning == 0 && guard->suspicion == AGAINST_ITS_PLANT &&
           !is_in_step(before) && before->error < FAR_LOUDER * guard->muted.error;
}

/* What it hears while muted is the new baseline. */
static bool check(anc_guard_state *guard, const anc_guard_setting *setting,
                  const anc_levels *levels, double seconds)
{
    const double listened = guard->age - FADE_OUT - setting->decay;
    if (listened < seconds)
        return false;
    smooth(&guard->muted, levels, listened < 2 * seconds ? 1 : seconds / listened);
    if (listened < LISTENING)
        return false;
    guard->brief = guard->recent = guard->baseline = guard->muted;
    guard->baseline.error *= guard->muted.reference > 0;
    guard->loudest = guard->muted.reference;
    guard->quiet = LISTENING;
    const bool is_harmful = was_harmful(guard);
    if (is_harmful && !may_be_chance(guard)) {
        back_off(guard);
        return true;
    }
    guard->warning = is_harmful ? WARNING : 0;
    guard->suspicion = NO_SUSPICION;
    enter(guard, ANC_CTX_RUNNING);
    return false;
}

/* What was harmful beside a faint noise may not be beside a loud one. */
static bool has_rested(const anc_guard_state *guard)
{
    const bool is_new_noise =
        guard->age > FIRST_REST && guard->recent.reference > SUDDEN * guard->muted.reference;
    return is_new_noise ||
           guard->age > fmin(ldexp(FIRST_REST, 2 * ((int)guard->strikes - 1)), LONGEST_REST);
}

bool anc_guard_judge(anc_guard_state *guard, const anc_guard_setting *setting,
                     const anc_levels *levels, double seconds)
{
    smooth(&guard->brief, levels, seconds / (BRIEF + seconds));
    smooth(&guard->recent, levels, seconds / (RECENT + seconds));
    guard->loudest =
        anc_fmax(guard->recent.reference, guard->loudest * LOUDEST / (LOUDEST + seconds));
    guard->usual +=
        seconds / (fmin(guard->heard, USUAL) + seconds) * (levels->reference - guard->usual);
    guard->age += seconds;
    if (guard->state == ANC_CTX_CHECKING)
        return check(guard, setting, levels, seconds);
    follow_baseline(guard, setting, seconds);
    if (guard->state != ANC_CTX_BACKED_OFF)
        watch(guard, setting, seconds);
    else if (has_rested(guard))
        enter(guard, ANC_CTX_RETRYING);
    return false;
}

void anc_guard_apply(anc_guard_state *guard, float *output, size_t frames, size_t channels,
                     double period)
{
    const double fade_in = guard->state == ANC_CTX_RETRYING ? CAREFUL_FADE_IN : FADE_IN;
    const double change = anc_guard_is_muting(guard) ? period / FADE_OUT : -period / fade_in;
    for (size_t t = 0; t < frames; t++) {
        guard->cut = anc_clamp(guard->cut + change, 0, 1);
        for (size_t c = 0; c < channels; c++)
            *output++ *= (float)(1 - guard->cut);
    }
}
