#include "dsp/noise.h"

#include "core/error.h"
#include "core/limit.h"
#include "core/random.h"
#include "core/util.h"
#include "dsp/kernels.h"

#include <anc/noise.h>
#include <math.h>

typedef struct {
    size_t rate;
    double level;
    uint64_t seed;
} settings;

static const anc_option_spec options_table[] = {
    {ANC_RATE_OPTION(settings), .initial = 16000, .description = "Sample rate"},
    {ANC_OPTION(settings, level, REAL), .initial = 0.1, .max = 1e6, .description = "RMS level"},
    {ANC_SEED_OPTION(settings, "the noise")},
    {0},
};

const anc_signature anc_noise_signature = {
    "noise", "Synthesise white, pink or machine noise", {options_table}};

/* A one-pole low-pass with unit gain at DC. */
typedef struct {
    double step, value;
} one_pole;

static one_pole smoother_at(double hertz, double rate)
{
    return (one_pole){.step = 1 - exp(-2 * ANC_PI * hertz / rate)};
}

static double smooth(one_pole *smoother, double input)
{
    return smoother->value += smoother->step * (input - smoother->value);
}

static void white(float *samples, size_t frames, double rate, anc_random *random)
{
    (void)rate;
    for (size_t n = 0; n < frames; n++)
        samples[n] = (float)anc_random_normal(random);
}

/* From 5 Hz up, poles and zeros in turn an octave apart average a slope of 3 dB an octave. */
static void pink(float *samples, size_t frames, double rate, anc_random *random)
{
    white(samples, frames, rate, random);
    for (int octave = 0; ldexp(5, octave) < rate; octave += 2) {
        one_pole pole = smoother_at(ldexp(5, octave), rate);
        const double zero = 1 - smoother_at(ldexp(10, octave), rate).step;
        for (size_t n = 0; n < frames; n++) {
            const double previous = pole.value;
            samples[n] = (float)((smooth(&pole, samples[n]) - zero * previous) / (1 - zero));
        }
    }
}

/* The sum over h of sines[h] sin((h + 1) angle) + cosines[h] cos((h + 1) angle), by Chebyshev's
 * recurrence. */
static double series(const double *sines, const double *cosines, int count, double angle)
{
    const double twice = 2 * cos(angle);
    double sine[] = {0, sin(angle)}, cosine[] = {1, twice / 2}, sum = 0;
    for (int h = 0; h < count; h++) {
        sum += sines[h] * sine[1] + cosines[h] * cosine[1];
        const double next[] = {twice * sine[1] - sine[0], twice * cosine[1] - cosine[0]};
        sine[0] = sine[1], cosine[0] = cosine[1];
        sine[1] = next[0], cosine[1] = next[1];
    }
    return sum;
}

static void machine(float *samples, size_t frames, double rate, anc_random *random)
{
    enum { HARMONICS = 10 };
    const double fundamental = 50 + 20 * anc_random_uniform(random);
    double sines[HARMONICS], cosines[HARMONICS], angle = 0;
    for (int h = 0; h < HARMONICS; h++) {
        const bool audible = fundamental * (h + 1) < 0.45 * rate;
        const double amplitude = audible * (0.3 + anc_random_uniform(random)) / sqrt(h + 1);
        const double phase = 2 * ANC_PI * anc_random_uniform(random);
        sines[h] = amplitude * cos(phase);
        cosines[h] = amplitude * sin(phase);
    }
    one_pole wander = smoother_at(0.5, rate), rumble = smoother_at(300, rate);
    one_pole hiss = smoother_at(1500, rate);
    const double density = sqrt(rate); /* keeps the noise's level per hertz */
    for (size_t n = 0; n < frames; n++) {
        const double speed = 1 + 0.004 * smooth(&wander, density * anc_random_normal(random));
        angle += 2 * ANC_PI * fundamental / rate * speed;
        angle -= angle < 2 * ANC_PI ? 0 : 2 * ANC_PI;
        const double fan = smooth(&hiss, smooth(&rumble, density * anc_random_normal(random)));
        samples[n] = (float)(0.03 * fan + series(sines, cosines, HARMONICS, angle));
    }
}

static const struct {
    const char *name;
    void (*fill)(float *samples, size_t frames, double rate, anc_random *random);
} kinds[] = {{"white", white}, {"pink", pink}, {"machine", machine}, {0}};

static const char *kind_name(size_t index)
{
    return kinds[index].name;
}

anc_status anc_noise(anc_result **result, const char *kind, double seconds,
                     const anc_options *options)
{
    settings given;
    size_t index;
    ANC_REQUIRE(result);
    ANC_TRY(anc_find_name("noise", kind, kind_name, &index));
    ANC_TRY(anc_options_parse(options, &anc_noise_signature, (void *[]){&given}));
    if (!(seconds >= 0))
        return ANC_FAIL(ANC_ERR_ARGUMENT, "a noise of %g s is impossible; give 0 or more", seconds);
    ANC_TRY(anc_check_bytes("the noise", seconds * (double)given.rate * sizeof(float)));

    anc_record record = {0};
    const size_t frames = (size_t)round(seconds * (double)given.rate);
    float *samples = anc_record_audio(&record, "samples", frames, 1);
    anc_record_integer(&record, "rate", given.rate);
    if (samples && frames) {
        anc_random random = anc_random_start(given.seed, 0);
        kinds[index].fill(samples, frames, (double)given.rate, &random);
        const double power = anc_kernels->dot(samples, samples, frames) / (double)frames;
        const float gain = (float)(given.level / sqrt(power));
        for (size_t n = 0; n < frames; n++)
            samples[n] *= gain;
    }
    return anc_record_finish(&record, ANC_OK, result);
}
