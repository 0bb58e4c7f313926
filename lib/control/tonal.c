/* Narrowband control. Each reference is a frequency in Hz, and each of its harmonics has one
 * complex weight for each loudspeaker. A tone needs no causality margin, since its phase can wrap.
 *
 * After each grid block, it works out the error that the weights would leave once their sound has
 * settled, which takes the paths' delay out of the loop. That is turned down to each harmonic's
 * frequency, and the weights take a small step of Newton's method. */
#include "control/algorithm.h"
#include "control/path_table.h"
#include "core/error.h"
#include "core/util.h"
#include "dsp/samples.h"

enum { MOST_HARMONICS = 256 };

#define DELAYS 2           /* of the paths, in the default response time */
#define QUICKEST 0.02      /* of that, in seconds */
#define FEWEST_PERIODS 1.0 /* likewise, so that the harmonics do not disturb each other */

typedef struct {
    size_t heard, rendered, adapted; /* frames of this grid block */
    bool is_spoiled;                 /* by a pause */
} tonal_clock;

typedef struct {
    anc_instance base;
    size_t harmonics;
    double frequency, response;

    anc_path_table table;
    tonal_clock *clock;
    double *phases, *speeds; /* [I], in turns and in turns a frame */
    anc_complex *weights;    /* [I][harmonic][J] */
    float *waves;            /* [I][harmonic][2][ANC_GRID]: the cosine and the sine */
    float *errors;           /* [K][ANC_GRID] */
} tonal;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(tonal, harmonics, INTEGER), .initial = 8, .min = 1, .max = MOST_HARMONICS,
     .description = "How many multiples of each frequency it cancels, from the first"},
    {ANC_OPTION(tonal, frequency, REAL), .unit = "Hz", .max = ANC_MAX_RATE / 2.0, .live = true,
     .description = "Takes the place of the references if it is above 0, for a steady machine"},
    {ANC_OPTION(tonal, response, REAL), .unit = "s", .initial = NAN, .min = 1e-3, .max = 1e3,
     .live = true, .derived = "from the secondary paths' delay", .search_min = 0.01,
     .search_max = 1, .search_log = true,
     .description = "In which a tone falls by 8.7 dB; less follows faster, and can ring"},
    {0},
};

static const anc_state_spec state_table[] = {
    {"oscillators", false, "Their phases, and the weights that belong to those"},
    {0},
};

static anc_status configure(void *owner)
{
    tonal *self = owner;
    const anc_plant *plant = self->base.plant;
    anc_path_measures paths;
    ANC_TRY(anc_measure_secondary(plant, &paths));
    if (isnan(self->response))
        self->response = fmin(fmax(DELAYS * (paths.delay + ANC_GRID) / plant->rate, QUICKEST), 1e3);
    self->base.span = self->base.block = ANC_GRID;
    return ANC_OK;
}

static size_t tone_count(const tonal *self)
{
    return self->base.plant->references * self->harmonics;
}

static void lay_out(void *owner, anc_state *state)
{
    tonal *self = owner;
    const anc_plant *plant = self->base.plant;
    anc_path_table_layout(&self->table, plant, state);
    ANC_TAKE(state, state_table, self->clock, 1);
    ANC_TAKE(state, state_table, self->phases, plant->references);
    ANC_TAKE(state, state_table, self->speeds, plant->references);
    ANC_TAKE(state, state_table, self->weights, tone_count(self) * plant->speakers);
    ANC_TAKE(state, state_table, self->waves, tone_count(self) * 2 * ANC_GRID);
    ANC_TAKE(state, state_table, self->errors, plant->mics * ANC_GRID);
}

static anc_status start(void *owner)
{
    return anc_path_table_start(&((tonal *)owner)->table);
}

static void release(void *owner)
{
    anc_fft_release(&((tonal *)owner)->table.fft);
}

static void take_paths(void *owner)
{
    anc_path_table_take_paths(&((tonal *)owner)->table);
}

static void add_product(anc_complex *sum, anc_complex a, anc_complex b)
{
    sum->re += a.re * b.re - a.im * b.im;
    sum->im += a.re * b.im + a.im * b.re;
}

static void add_wave(float *restrict sums, anc_complex weight, const float *waves, size_t frames)
{
    for (size_t t = 0; t < frames; t++)
        sums[t] += weight.re * waves[t] - weight.im * waves[ANC_GRID + t];
}

/* A harmonic at or past half the rate is silent, and so is a machine that has stopped. */
static void listen(void *owner, const float *reference, size_t frames)
{
    const tonal *self = owner;
    const size_t references = self->base.plant->references, first = self->clock->heard;
    for (size_t i = 0; i < references; i++) {
        for (size_t t = 0; t < frames; t++) {
            const double hertz =
                self->frequency > 0 ? self->frequency : reference[t * references + i];
            const double speed = self->speeds[i] =
                anc_clamp(hertz / self->base.plant->rate, 0, 0.5);
            self->phases[i] += speed - (self->phases[i] + speed >= 1);
            const float angle = (float)(2 * ANC_PI * self->phases[i]);
            const anc_complex turn = {cosf(angle), sinf(angle)};
            anc_complex wave = {speed > 0 ? 1.0F : 0.0F, 0};
            float *waves = self->waves + i * self->harmonics * 2 * ANC_GRID + first + t;
            for (size_t h = 1; h <= self->harmonics; h++, waves += (size_t)2 * ANC_GRID) {
                anc_complex next = {0};
                if (speed * (double)h < 0.5)
                    add_product(&next, wave, turn);
                wave = next;
                waves[0] = wave.re;
                waves[ANC_GRID] = wave.im;
            }
        }
    }
    self->clock->heard += frames;
}

static anc_status render(void *owner, const float *reference, float *output, size_t frames)
{
    (void)reference;
    const tonal *self = owner;
    const size_t speakers = self->base.plant->speakers;
    for (size_t j = 0; j < speakers; j++) {
        float sums[ANC_GRID] = {0};
        for (size_t tone = 0; tone < tone_count(self); tone++)
            add_wave(sums, self->weights[tone * speakers + j],
                     self->waves + tone * 2 * ANC_GRID + self->clock->rendered, frames);
        anc_copy_strided(output + j, speakers, sums, 1, frames);
    }
    self->clock->rendered += frames;
    return ANC_OK;
}

/* In turns a frame. */
static double speed_of(const tonal *self, size_t tone)
{
    return self->speeds[tone / self->harmonics] * (double)(tone % self->harmonics + 1);
}

static void add_settled_sound(const tonal *self, size_t tone)
{
    const anc_plant *plant = self->base.plant;
    const double speed = speed_of(self, tone);
    for (size_t k = 0; speed < 0.5 && k < plant->mics; k++) {
        anc_complex sound = {0};
        for (size_t j = 0; j < plant->speakers; j++)
            add_product(&sound, anc_path_at(&self->table, self->table.paths, j, k, speed),
                        self->weights[tone * plant->speakers + j]);
        add_wave(self->errors + k * ANC_GRID, sound, self->waves + tone * 2 * ANC_GRID, ANC_GRID);
    }
}

static void update_tone(const tonal *self, size_t tone)
{
    const anc_plant *plant = self->base.plant;
    const double fundamental = self->speeds[tone / self->harmonics];
    const double speed = speed_of(self, tone);
    const float *waves = self->waves + tone * 2 * ANC_GRID;
    anc_complex *weights = self->weights + tone * plant->speakers;
    if (speed == 0 || speed >= 0.5) {
        memset(weights, 0, plant->speakers * sizeof *weights);
        return;
    }
    const double rate = fmin(1 / (self->response * plant->rate), fundamental / FEWEST_PERIODS);
    const double step = 2 * anc_with_care(&self->base, rate);
    for (size_t k = 0; k < plant->mics; k++) {
        const float *error = self->errors + k * ANC_GRID;
        const anc_complex change = {
            (float)(-step * anc_kernels->dot(error, waves, ANC_GRID)),
            (float)(step * anc_kernels->dot(error, waves + ANC_GRID, ANC_GRID))};
        for (size_t j = 0; j < plant->speakers; j++)
            add_product(&weights[j], anc_path_at(&self->table, self->table.inverses, j, k, speed),
                        change);
    }
}

static anc_status adapt(void *owner, const anc_outcome *outcome, size_t frames)
{
    const tonal *self = owner;
    const anc_plant *plant = self->base.plant;
    tonal_clock *clock = self->clock;
    for (size_t k = 0; k < plant->mics; k++)
        anc_copy_strided(self->errors + k * ANC_GRID + clock->adapted, 1, outcome->disturbance + k,
                         plant->mics, frames);
    clock->is_spoiled |= outcome->paused;
    clock->adapted += frames;
    if (clock->adapted < ANC_GRID)
        return ANC_OK;
    for (size_t tone = 0; !clock->is_spoiled && tone < tone_count(self); tone++)
        add_settled_sound(self, tone);
    for (size_t tone = 0; !clock->is_spoiled && tone < tone_count(self); tone++)
        update_tone(self, tone);
    *clock = (tonal_clock){0};
    return ANC_OK;
}

const anc_algorithm anc_tonal = {
    .signature =
        {"tonal",
         "For fans and engines: it cancels the harmonics of references that are frequencies in Hz",
         {options_table, anc_shell_options}},
    .state = state_table,
    .size = sizeof(tonal),
    .needs_output = true,
    .hears_frequency = true,
    .configure = configure,
    .layout = lay_out,
    .start = start,
    .release = release,
    .take_paths = take_paths,
    .listen = listen,
    .render = render,
    .adapt = adapt,
};
