/* An IIR filter, as the reflection coefficients of each section's two polynomials. Within (-1, 1)
 * those put every pole inside the unit circle, so every candidate is stable. Zeros inside or on the
 * circle can give any magnitude response, with the least delay.
 *
 * The gain leaves the noisy signals' power as it was. It is a variable too only if the fitness can
 * tell. */
#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"
#include "dsp/iir_design.h"
#include "dsp/welch.h"
#include "tune/plan.h"

enum { FFT_SIZE = 512, BINS = FFT_SIZE / 2 + 1, PER_SECTION = 4 };
enum { STARTS = 2 }; /* the design, and all zeros, which is no filter */

#define MOST_POLE 0.999
#define MOST_GAIN 20.0 /* in dB, either way */

typedef struct {
    size_t sections;
    double cosines[BINS], shares[BINS]; /* of each bin's frequency, and of the power */
} filter;

static void to_polynomial(const double *reflections, double *polynomial)
{
    polynomial[0] = 1;
    polynomial[1] = reflections[0] * (1 + reflections[1]);
    polynomial[2] = reflections[1];
}

/* The nearest within the bounds. */
static void to_reflections(const double *polynomial, const double *bounds, double *reflections)
{
    const double first = polynomial[0], sum = first + polynomial[2];
    reflections[0] = sum == 0 ? 0 : anc_clamp(polynomial[1] / sum, bounds[0], bounds[1]);
    reflections[1] = first == 0 ? 0 : anc_clamp(polynomial[2] / first, bounds[2], bounds[3]);
}

static double square_magnitude(const double *p, double cosine)
{
    const double real = (p[0] + p[2]) * cosine + p[1], difference = p[0] - p[2];
    return real * real + difference * difference * (1 - cosine * cosine);
}

static double power_gain(const filter *self, const anc_section *sections)
{
    double sum = 0;
    for (size_t k = 0; k < BINS; k++) {
        double power = self->shares[k];
        for (const anc_section *each = sections; each < sections + self->sections; each++)
            power *= square_magnitude(each->b, self->cosines[k]) /
                     square_magnitude(each->a, self->cosines[k]);
        sum += power;
    }
    return sum;
}

static void write_sections(const anc_plan *plan, const double *point, anc_record *options)
{
    const filter *self = plan->own;
    anc_section *sections =
        anc_record_array(options, "sos", ANC_VALUE_DOUBLES, 2, (size_t[]){self->sections, 6}, NULL);
    if (!sections)
        return;
    for (size_t s = 0; s < self->sections; s++, point += PER_SECTION) {
        to_polynomial(point, sections[s].b);
        to_polynomial(point + 2, sections[s].a);
    }
    const double decibels = plan->variables > PER_SECTION * self->sections ? *point : 0;
    const double gain = pow(10, decibels / 20) / sqrt(power_gain(self, sections));
    for (size_t n = 0; n < 3; n++)
        sections->b[n] *= gain;
}

/* Every case counts the same, and a faint white floor keeps the gain finite. */
static anc_status measure_spectrum(filter *self, const anc_tuner *tuner, anc_welch *welch)
{
    const anc_cases *set = &tuner->sets[ANC_CASE_TRAINING];
    ANC_TRY(anc_welch_create(welch, FFT_SIZE));
    for (size_t k = 0; k < BINS; k++) {
        self->cosines[k] = cos(ANC_PI * (double)k / (BINS - 1));
        self->shares[k] = 1e-12;
    }
    for (const anc_case *each = set->cases; each < set->cases + set->count; each++) {
        double power = 0, powers[BINS] = {0};
        for (size_t c = 0; c < tuner->channels; c++) {
            anc_welch_measure(welch, each->input + c, tuner->channels, each->frames);
            for (size_t k = 0; k < BINS; k++) {
                powers[k] += welch->powers[k];
                power += welch->powers[k];
            }
        }
        for (size_t k = 0; power > 0 && k < BINS; k++)
            self->shares[k] += powers[k] / power / (double)set->count;
    }
    return ANC_OK;
}

static bool tells_level(const anc_fitness *fitness)
{
    bool tells = fitness->objective != NULL;
    for (size_t m = 0; m < fitness->list.count; m++)
        tells |= !fitness->list.metrics[m]->ignores_level;
    return tells;
}

/* A section of the first order stays so. */
static anc_status lay_out(anc_plan *plan, const anc_entry *sos)
{
    filter *self = plan->own;
    if (!sos)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "a filter is tuned as second-order sections; give it as sos, in place of b "
                        "and a");
    const anc_section *sections = sos->data;
    const size_t count = self->sections = sos->shape[0];
    const bool has_gain = tells_level(plan->fitness);
    double *start;
    ANC_TRY(anc_plan_open(plan, PER_SECTION * count + has_gain, STARTS, &start));
    double *bounds = plan->bounds;
    for (size_t s = 0; s < count; s++, start += PER_SECTION, bounds += (size_t)2 * PER_SECTION) {
        const double second = sections[s].b[2] != 0 || sections[s].a[2] != 0;
        const double most[PER_SECTION] = {1, second, MOST_POLE, second * MOST_POLE};
        for (size_t n = 0; n < PER_SECTION; n++) {
            bounds[2 * n] = -most[n];
            bounds[2 * n + 1] = most[n];
        }
        to_reflections(sections[s].b, bounds, start);
        to_reflections(sections[s].a, bounds + 4, start + 2);
    }
    if (has_gain) {
        bounds[0] = -MOST_GAIN;
        bounds[1] = MOST_GAIN;
        *start = anc_clamp(10 * log10(power_gain(self, sections)), -MOST_GAIN, MOST_GAIN);
    }
    return ANC_OK;
}

anc_status anc_plan_filter(anc_plan *plan, const double *range)
{
    const anc_tuner *tuner = plan->tuner;
    if (!isnan(*range))
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "an IIR filter's coefficients take no range; all stable ones are searched");
    plan->write = write_sections;
    plan->own = anc_alloc(1, sizeof(filter));
    if (!plan->own)
        return ANC_ERR_MEMORY;
    anc_welch welch = {0};
    anc_enhancer *start = NULL;
    anc_record about = {0};
    anc_status status = measure_spectrum(plan->own, tuner, &welch);
    if (status == ANC_OK)
        status = anc_enhancer_create(&start, "iir", tuner->rate, 1, 0, &tuner->start);
    if (status == ANC_OK) {
        anc_class_of(start)->describe(start, ANC_DEPTH_SUMMARY, &about);
        status =
            about.status == ANC_OK ? lay_out(plan, anc_record_find(&about, "sos")) : about.status;
    }
    anc_record_clear(&about);
    anc_enhancer_destroy(start);
    anc_welch_release(&welch);
    return status;
}
