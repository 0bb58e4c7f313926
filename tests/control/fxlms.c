#include "support/loop.h"

typedef struct {
    size_t i, j, k, taps, path_taps, delay;
    double leak;
} setup;

enum { FRAMES = 3000 };
#define STEP 0.01

static const setup setups[] = {
    {1, 1, 1, 512, 100, 0, 0},    {1, 4, 4, 64, 30, 0, 0},  {2, 2, 3, 37, 45, 11, 1e-3},
    {1, 1, 1, 5, 20, 0, 0},       {1, 2, 2, 1, 9, 0, 0},    {3, 1, 2, 2, 1, 3, 0.1},
    {1, 1, 1, 33, 900, 40, 1e-5}, {1, 3, 1, 129, 17, 0, 0}, {1, 1, 5, 31, 8, 1, 0},
};

static anc_plant *plant_for(const setup *s)
{
    return random_plant(s->i, s->j, s->k, s->path_taps, with("delay=%zu", s->delay));
}

static anc_ctx *fxlms_for(const setup *s, int guard)
{
    return new_controller("fxlms", plant_for(s),
                          with("taps=%zu step=%g leak=%g guard=%d", s->taps, STEP, s->leak, guard));
}

/* [I][frame][J][K]: each reference through each secondary path. */
static double *filtered_references(const setup *s, const float *x)
{
    const float *paths = anc_plant_paths(plant_for(s), ANC_PATH_SECONDARY, NULL);
    double *f = doubles(s->i * FRAMES * s->j * s->k);
    for (size_t i = 0; i < s->i; i++) {
        float channel[FRAMES];
        for (size_t n = 0; n < FRAMES; n++)
            channel[n] = x[n * s->i + i];
        add_filtered(f + i * FRAMES * s->j * s->k, paths, SHAPE(1, s->j * s->k, s->path_taps),
                     s->delay, channel, FRAMES);
    }
    return f;
}

/* The textbook's loop: gives the output, and leaves the filter in `w`. */
static double *plain_fxlms(const setup *s, const float *x, const float *e, double *w)
{
    const double *f = filtered_references(s, x);
    const size_t count = s->i * s->j * s->taps;
    double *y = doubles(FRAMES * s->j), *gradient = doubles(count);
    for (size_t n = 0; n < FRAMES; n++) {
        double power = 0;
        memset(gradient, 0, count * sizeof *gradient);
        for (size_t filter = 0; filter < s->i * s->j; filter++) {
            const size_t i = filter / s->j, j = filter % s->j;
            for (size_t tap = 0; tap < s->taps && tap <= n; tap++) {
                const double *at = f + ((i * FRAMES + n - tap) * s->j + j) * s->k;
                y[n * s->j + j] += w[filter * s->taps + tap] * x[(n - tap) * s->i + i];
                for (size_t k = 0; k < s->k; k++) {
                    power += at[k] * at[k];
                    gradient[filter * s->taps + tap] += e[n * s->k + k] * at[k];
                }
            }
        }
        for (size_t m = 0; m < count; m++)
            w[m] = (1 - s->leak) * w[m] - (power > 0 ? STEP / power * gradient[m] : 0);
    }
    return y;
}

Test(fxlms, without_its_guard_equals_a_plain_double_loop)
{
    for (const setup *s = setups; s < setups + COUNT(setups); s++) {
        float *x = white(FRAMES * s->i, 1), *e = white(FRAMES * s->k, 2);
        /* Until the reference has crossed a delay, the textbook would divide an error by next to
         * nothing; there the library has a floor, even without its guard. */
        memset(e, 0, (s->delay ? s->delay + 4 : 0) * s->k * sizeof *e);
        double *w = doubles(s->i * s->j * s->taps);
        anc_ctx *controller = fxlms_for(s, 0);
        CLOSE(process(controller, x, e, FRAMES), plain_fxlms(s, x, e, w), FRAMES * s->j, -90);
        CLOSE(coefficients_of(controller), w, coefficient_count(controller), -90);
    }
}

Test(fxlms, gives_the_same_bits_however_it_is_driven)
{
    for (const setup *s = setups; s < setups + COUNT(setups); s++) {
        const float *x = white(FRAMES * s->i, 1), *e = white(FRAMES * s->k, 2);
        for (int guard = 0; guard < 2; guard++) {
            const float *whole = process(fxlms_for(s, guard), x, e, FRAMES);
            cr_assert(identical(whole, process_in_pieces(fxlms_for(s, guard), x, e, FRAMES, 1),
                                FRAMES * s->j),
                      "in pieces: setup %td, guard %d", s - setups, guard);
            cr_assert(identical(whole, process_in_halves(fxlms_for(s, guard), x, e, FRAMES),
                                FRAMES * s->j),
                      "in halves: setup %td, guard %d", s - setups, guard);
        }
    }
}

Test(fxlms, output_depends_on_no_later_reference_and_only_on_earlier_error)
{
    const setup *s = &setups[0];
    const float *before = process(fxlms_for(s, 1), white(FRAMES, 1), white(FRAMES, 2), FRAMES);
    for (size_t at = 1020; at < 1060; at += 3) {
        float *x = white(FRAMES, 1), *e = white(FRAMES, 2);
        e[at] = x[at + 1] = 100;
        const float *after = process(fxlms_for(s, 1), x, e, FRAMES);
        cr_assert(identical(before, after, at + 1) && before[at + 1] != after[at + 1]);
    }
}

Test(fxlms, learns_the_filter_that_cancels_a_delayed_noise)
{
    const anc_plant *plant = delay_plant(12, 0.8F, 3, 0.5F, with("delay=2"));
    anc_ctx *controller = new_controller("fxlms", plant, with("taps=16"));
    close_loop(controller, plant, white(8000, 1), floats(8000), 8000);
    const double expected[16] = {[7] = -1.6};
    CLOSE(coefficients_of(controller), expected, 16, -80);
}

Test(fxlms, behaves_alike_at_any_level)
{
    const setup *s = &setups[2];
    const float *x = white(FRAMES * s->i, 1), *e = white(FRAMES * s->k, 2);
    const float gains[] = {1e-6F, 32768, 1e9F};
    for (int guard = 0; guard < 2; guard++) {
        const float *usual = process(fxlms_for(s, guard), x, e, FRAMES);
        for (size_t g = 0; g < COUNT(gains); g++) {
            double *expected = doubles(FRAMES * s->j);
            for (size_t n = 0; n < FRAMES * s->j; n++)
                expected[n] = (double)gains[g] * usual[n];
            CLOSE(process(fxlms_for(s, guard), scaled(x, FRAMES * s->i, gains[g]),
                          scaled(e, FRAMES * s->k, gains[g]), FRAMES),
                  expected, FRAMES * s->j, -90);
        }
    }
}

Test(fxlms, the_default_step_is_stable_for_a_tone_behind_a_long_delay)
{
    enum { LONG = 40000 };
    const anc_plant *plant = delay_plant(400, 1, 10, 0.1F, with("delay=300"));
    const float *tone = sine(LONG, 233, RATE, 0.5);
    float *error = floats(LONG);
    close_loop(new_controller("fxlms", plant, NULL), plant, tone, error, LONG);
    cr_assert(energy(error + LONG - 2000, 2000, 1) < 1e-3 * energy(tone, 2000, 1));
}

Test(fxlms, a_silent_reference_teaches_nothing)
{
    for (int guard = 0; guard < 2; guard++) {
        anc_ctx *controller = fxlms_for(&setups[0], guard);
        cr_assert(
            energy(process(controller, floats(FRAMES), white(FRAMES, 1), FRAMES), FRAMES, 1) == 0);
        cr_assert(energy(coefficients_of(controller), 512, 1) == 0);
    }
}

/* Until the onset has crossed the delay, the filtered reference holds only an FFT's rounding. */
Test(fxlms, an_onset_behind_a_delay_does_not_amplify_the_microphones_own_noise)
{
    enum { LONG = 6000, ONSET = 3001 };
    const size_t delays[] = {0, 11, 31, 40, 100, 300, 1000};
    const float *hiss = scaled(white(LONG, 2), LONG, 1e-3F);
    float *late = white(LONG, 1);
    memset(late, 0, ONSET * sizeof *late);
    for (size_t n = 0; n < 4 * COUNT(delays); n++) {
        const anc_plant *plant = random_plant(1, 1, 1, 50, with("delay=%zu", delays[n / 4]));
        const float *output = process(new_controller("fxlms", plant, with("guard=%zu", n % 2)),
                                      n / 2 % 2 ? late : white(LONG, 1), hiss, LONG);
        cr_expect(energy(output, LONG, 1) < 1e3 * energy(hiss, LONG, 1),
                  "delay %zu, guard %zu: a power of %g", delays[n / 4], n % 2,
                  energy(output, LONG, 1) / LONG);
    }
}
