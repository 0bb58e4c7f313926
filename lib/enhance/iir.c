/* A fixed recursive filter: designed, or the user's own. */
#include "core/error.h"
#include "core/util.h"
#include "dsp/samples.h"
#include "dsp/sections.h"
#include "enhance/method.h"

#include <math.h>
#include <string.h>

enum { MOST_ORDER = 128, MOST_TAPS = 4096, BUTTERWORTH = 0, ELLIPTIC };

typedef struct {
    anc_stage stage;
    size_t design, order, band;
    double ripple, attenuation;
    const anc_entry *cutoff, *sos, *b, *a;

    enum { DESIGNED, SECTIONS, POLYNOMIALS } form;
    anc_iir_design designed;
    double cutoffs[2];
    size_t count; /* of sections; 0 if the polynomials are too long for one, and run as they are */
    anc_section *sections;
    anc_block_section *blocks;
    size_t taps; /* of the longer polynomial */
    double *numerator, *denominator, *scratch;
    size_t memory_bytes; /* of a channel */
    char *memory;
} iir;

enum { DESIGN_ROW, BAND_ROW = 2, RIPPLE_ROW = 4, ATTENUATION_ROW };

static const anc_option_spec options_table[] = {
    {ANC_OPTION(iir, design, CHOICE),
     .choices = (const char *const[]){"butterworth", "elliptic", NULL},
     .description = "Flat, or with ripples and a steeper edge"},
    {ANC_OPTION(iir, order, INTEGER), .initial = 2, .min = 1, .max = MOST_ORDER, .search_min = 1,
     .search_max = 8, .description = "A band-pass or band-stop filter has twice as many poles"},
    {ANC_OPTION(iir, band, CHOICE),
     .choices = (const char *const[]){"lowpass", "highpass", "bandpass", "bandstop", NULL},
     .description = "What is kept, or for bandstop taken out"},
    {ANC_OPTION(iir, cutoff, ARRAY), .unit = "Hz", .derived = "a quarter of the rate",
     .description = "The edge of the passband, or a band's two edges"},
    {ANC_OPTION(iir, ripple, REAL), .unit = "dB", .initial = 0.5, .min = 1e-6, .max = 100,
     .description = "In an elliptic filter's passband"},
    {ANC_OPTION(iir, attenuation, REAL), .unit = "dB", .initial = 20, .above_min = true, .max = 300,
     .description = "The least in an elliptic filter's stopband"},
    {ANC_OPTION(iir, sos, ARRAY),
     .description = "In place of a design: sections as in SciPy, (sections, 6)"},
    {ANC_OPTION(iir, b, ARRAY), .description = "In place of a design: the numerator, as in SciPy"},
    {ANC_OPTION(iir, a, ARRAY), .derived = "1", .description = "The denominator that goes with b"},
    {0},
};

static const anc_state_spec state_table[] = {{"delay_lines", false, "The recent sound"}, {0}};

static size_t edges_of(size_t band)
{
    return band <= ANC_HIGH_PASS ? 1 : 2;
}

static anc_status settle_design(iir *self)
{
    const size_t edges = edges_of(self->band), given = self->cutoff ? self->cutoff->count : 1;
    const double nyquist = self->stage.rate / 2.0;
    if (given != edges)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "a %s filter needs %s as its cutoff",
                        options_table[BAND_ROW].choices[self->band],
                        edges == 1 ? "one frequency" : "two frequencies, (low, high),");
    if (self->design == ELLIPTIC && self->attenuation <= self->ripple)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "attenuation %g dB must be more than the ripple, %g dB",
                        self->attenuation, self->ripple);
    self->designed =
        (anc_iir_design){self->order,  (anc_band)self->band, {0}, self->design == ELLIPTIC,
                         self->ripple, self->attenuation};
    for (size_t n = 0; n < edges; n++) {
        const double hertz = self->cutoffs[n] =
            self->cutoff ? anc_entry_at(self->cutoff, n) : nyquist / 2;
        if (hertz <= (n ? self->cutoffs[0] : 0) || hertz >= nyquist)
            return ANC_FAIL(
                ANC_ERR_ARGUMENT,
                "cutoff %g Hz must be above %g Hz and below the Nyquist frequency, %g Hz", hertz,
                n ? self->cutoffs[0] : 0, nyquist);
        self->designed.edges[n] = hertz / nyquist;
    }
    self->count = anc_iir_section_count(&self->designed);
    return ANC_OK;
}

static anc_status settle_own(iir *self)
{
    if (self->sos) {
        self->form = SECTIONS;
        self->count = self->sos->count / 6;
        if (self->sos->rank == 0 || self->sos->rank > 2 ||
            self->sos->shape[self->sos->rank - 1] != 6)
            return ANC_FAIL(ANC_ERR_ARGUMENT, "sos must have the shape (sections, 6)");
        return anc_check_count("sections", self->count, MOST_ORDER);
    }
    self->form = POLYNOMIALS;
    if (!self->b || !self->b->count || self->b->rank > 1 || (self->a && self->a->rank > 1))
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "b, and a if it is given, must each be a list of coefficients");
    self->taps = anc_max(anc_max(self->b->count, self->a ? self->a->count : 1), 3);
    self->count = self->taps == 3;
    return anc_check_count("coefficients", self->taps, MOST_TAPS);
}

/* Refuses any of these rows that is not at its default, since it would do nothing. */
static anc_status refuse_unused(const iir *self, size_t first, size_t last, const char *reason)
{
    for (const anc_option_spec *row = options_table + first; row <= options_table + last; row++) {
        if (anc_option_is_number(row) && anc_option_get(row, self) != row->initial)
            return ANC_FAIL(ANC_ERR_ARGUMENT, "%s is only for %s", row->name, reason);
    }
    return ANC_OK;
}

static anc_status configure(void *owner)
{
    iir *self = owner;
    const bool has_polynomials = self->b || self->a;
    if (!!self->cutoff + !!self->sos + has_polynomials > 1)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "give only one of these: cutoff, sos, or b with a");
    if (self->sos || has_polynomials)
        ANC_TRY(refuse_unused(self, DESIGN_ROW, ATTENUATION_ROW,
                              "a design; leave it out beside your own coefficients"));
    else if (self->design == BUTTERWORTH)
        ANC_TRY(refuse_unused(self, RIPPLE_ROW, ATTENUATION_ROW,
                              "an elliptic filter; give design=elliptic too"));
    ANC_TRY(self->sos || has_polynomials ? settle_own(self) : settle_design(self));
    self->memory_bytes = self->count ? anc_cascade_bytes(self->count) : self->taps * sizeof(double);
    return ANC_OK;
}

static void lay_out(void *owner, anc_state *state)
{
    iir *self = owner;
    ANC_TAKE(state, ANC_WORKSPACE, self->sections, self->count);
    ANC_TAKE(state, ANC_WORKSPACE, self->blocks, self->count);
    ANC_TAKE(state, ANC_WORKSPACE, self->numerator, self->taps);
    ANC_TAKE(state, ANC_WORKSPACE, self->denominator, self->taps);
    ANC_TAKE(state, ANC_WORKSPACE, self->scratch, anc_max(self->taps, 3));
    ANC_TAKE(state, state_table, self->memory, self->stage.channels * self->memory_bytes);
}

static void read_doubles(double *values, const anc_entry *entry)
{
    for (size_t n = 0; n < entry->count; n++)
        values[n] = anc_entry_at(entry, n);
}

/* Divides by a[0], and checks the poles. */
static anc_status normalise(const iir *self, double *b, double *a, size_t taps)
{
    const double first = a[0];
    if (first == 0)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "a denominator's first coefficient must not be 0");
    for (size_t n = 0; n < taps; n++) {
        b[n] /= first;
        self->scratch[n] = a[n] /= first;
        if (!(fabs(b[n]) <= ANC_MAX_SAMPLE))
            return ANC_FAIL(ANC_ERR_ARGUMENT,
                            "the numerator is past %g times the denominator's first coefficient",
                            ANC_MAX_SAMPLE);
    }
    if (anc_is_stable(self->scratch, taps - 1))
        return ANC_OK;
    return ANC_FAIL(
        ANC_ERR_ARGUMENT, "the filter is unstable: a pole is on or outside the unit circle; %s",
        self->form == DESIGNED ? "that comes of rounding, so give a lower order or a wider band"
                               : "check its denominator");
}

static anc_status start(void *owner)
{
    iir *self = owner;
    if (self->form == DESIGNED) {
        anc_iir_design_sections(&self->designed, self->sections);
    } else if (self->form == SECTIONS) {
        read_doubles((double *)self->sections, self->sos);
    } else {
        self->denominator[0] = self->a ? 0 : 1;
        read_doubles(self->numerator, self->b);
        if (self->a)
            read_doubles(self->denominator, self->a);
        ANC_TRY(normalise(self, self->numerator, self->denominator, self->taps));
    }
    for (size_t s = 0; s < self->count; s++) {
        anc_section *section = &self->sections[s];
        if (self->form == POLYNOMIALS) {
            memcpy(section->b, self->numerator, sizeof section->b);
            memcpy(section->a, self->denominator, sizeof section->a);
        }
        ANC_TRY(normalise(self, section->b, section->a, 3));
        anc_block_section_set(&self->blocks[s], section);
    }
    return ANC_OK;
}

/* Factoring long polynomials into sections would lose more than it gained. The memory's last value
 * stays zero. */
static void run_transposed(const iir *self, double *restrict memory, float *samples, size_t frames)
{
    const double *b = self->numerator, *a = self->denominator;
    for (size_t t = 0; t < frames; t++) {
        const double input = samples[t], output = b[0] * input + memory[0];
        for (size_t n = 1; n < self->taps; n++)
            memory[n - 1] = memory[n] + b[n] * input - a[n] * output;
        samples[t] = (float)output;
    }
}

static bool run(void *owner, size_t channel, float *samples, const float *references, size_t frames)
{
    (void)references;
    const iir *self = owner;
    void *memory = self->memory + channel * self->memory_bytes;
    if (self->count)
        ANC_IN_USE(anc_run_cascade)(self->blocks, self->count, memory, samples, frames);
    else
        run_transposed(self, memory, samples, frames);
    if (anc_copy_clean(samples, samples, frames))
        return true;
    memset(memory, 0, self->memory_bytes);
    return false;
}

static void describe(const void *owner, anc_depth depth, anc_record *record)
{
    const iir *self = owner;
    const size_t shape[] = {self->count, 6}, edges = edges_of(self->band);
    if (depth == ANC_DEPTH_SUMMARY && self->count)
        anc_record_array(record, "sos", ANC_VALUE_DOUBLES, 2, shape, self->sections);
    anc_record_enter(record, "options");
    if (self->form == DESIGNED) {
        anc_record_array(record, "cutoff", ANC_VALUE_DOUBLES, 1, &edges, self->cutoffs);
    } else if (self->form == SECTIONS) {
        anc_record_array(record, "sos", ANC_VALUE_DOUBLES, 2, shape, self->sections);
    } else {
        anc_record_array(record, "b", ANC_VALUE_DOUBLES, 1, &self->taps, self->numerator);
        anc_record_array(record, "a", ANC_VALUE_DOUBLES, 1, &self->taps, self->denominator);
    }
    anc_record_leave(record);
}

const anc_method anc_iir = {
    .signature = {"iir", "A Butterworth or elliptic filter, or your own", {options_table}},
    .state = state_table,
    .size = sizeof(iir),
    .configure = configure,
    .layout = lay_out,
    .start = start,
    .run = run,
    .describe = describe,
};
