/* What a plant allows. Each figure is that of a designed filter, run on the noise. */
#include "acoustics/plant.h"
#include "control/jobs.h"
#include "core/error.h"
#include "core/job.h"
#include "core/limit.h"
#include "core/options.h"
#include "core/text.h"
#include "core/util.h"
#include "dsp/samples.h"
#include "dsp/welch.h"

#include <anc/design.h>
#include <anc/rig.h>
#include <anc/simulate.h>

#define LOWEST_BAND 31.25
#define RESOLUTION 4 /* Hz */
#define LEAST_COHERENCE 1e-3
enum { MOST_BANDS = 16, MOST_MILLISECONDS = 100 };

typedef struct {
    size_t taps, milliseconds, threads;
    const anc_entry *coherence;
} settings;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(settings, taps, INTEGER), .min = 1, .max = ANC_MAX_TAPS, .derived = "design's",
     .description = "Length of the filter"},
    {ANC_OPTION(settings, coherence, ARRAY),
     .description = "As identify measures it: (K, bins), from 0 Hz to half the rate. The rest of "
                    "the noise cannot be cancelled"},
    {ANC_OPTION(settings, milliseconds, INTEGER), .initial = 5, .max = MOST_MILLISECONDS,
     .description = "How many further ones of delay to try"},
    {ANC_THREADS_OPTION(settings)},
    {0},
};

const anc_signature anc_report_signature = {
    "report", "What control could do on a plant, and at what cost", {options_table}};

/* Powers in each band, and last in all. */
typedef struct {
    double before[MOST_BANDS + 1], after[MOST_BANDS + 1];
} spectrum;

typedef struct {
    settings settings;
    const anc_plant *plant;
    const float *noise;
    size_t frames, channels, bands;
    anc_job job;
    anc_welch welch;
    anc_options designing, simulating;
    anc_text text;
} reporting;

static double centre_of(size_t band)
{
    return ldexp(LOWEST_BAND, (int)band);
}

/* The noise that the references do not explain, over that which they do. */
static double unexplained(const reporting *self, size_t mic, size_t bin)
{
    const anc_entry *coherence = self->settings.coherence;
    if (!coherence)
        return 0;
    const size_t bins = coherence->shape[1];
    const size_t nearest = (2 * bin * (bins - 1) + self->welch.fft.bins - 1) / self->welch.fft.size;
    return 1 / anc_clamp(anc_entry_at(coherence, mic * bins + nearest), LEAST_COHERENCE, 1) - 1;
}

static void add_to_bands(const reporting *self, double *bands, size_t bin, double power)
{
    const double hertz = (double)bin * self->plant->rate / (double)self->welch.fft.size;
    bands[(size_t)anc_clamp(round(log2(hertz / LOWEST_BAND)), 0, (double)self->bands - 1)] += power;
    bands[MOST_BANDS] += power;
}

static void add_powers(reporting *self, const anc_result *run, size_t mic, spectrum *sums)
{
    const size_t mics = self->plant->mics;
    const double *powers = self->welch.powers;
    anc_welch_measure(&self->welch, anc_result_floats(run, "disturbance") + mic, mics,
                      self->frames);
    for (size_t bin = 1; bin < self->welch.fft.bins; bin++) {
        const double other = powers[bin] * unexplained(self, mic, bin);
        add_to_bands(self, sums->before, bin, powers[bin] + other);
        add_to_bands(self, sums->after, bin, other);
    }
    anc_welch_measure(&self->welch, anc_result_floats(run, "error") + mic, mics, self->frames);
    for (size_t bin = 1; bin < self->welch.fft.bins; bin++)
        add_to_bands(self, sums->after, bin, powers[bin]);
}

static anc_status try_delay(reporting *self, size_t milliseconds, spectrum *sums)
{
    anc_plant sizes = *self->plant, *plant = NULL;
    anc_ctx *controller = NULL;
    anc_result *run = NULL;
    double taps = 0;
    sizes.paths[ANC_PATH_FEEDBACK].taps = 0;
    sizes.drive = (anc_drive){sizes.drive.delay + (milliseconds * (size_t)sizes.rate + 500) / 1000,
                              INFINITY, INFINITY};
    const double done = (double)milliseconds / (double)(self->settings.milliseconds + 1);
    anc_job_span(&self->job, done, done);
    if (self->settings.taps)
        anc_record_integer(&self->designing.values, "taps", self->settings.taps);
    ANC_TRY(self->designing.values.status);
    anc_status status = anc_plant_copy(&plant, &sizes);
    if (status == ANC_OK)
        status = anc_design(&controller, &plant, 1, &self->noise, &self->frames, 1, self->channels,
                            &self->designing);
    if (status == ANC_OK)
        status = anc_ctx_set_option(controller, "guard", 0);
    if (status == ANC_OK)
        status = anc_ctx_get_option(controller, "taps", &taps);
    if (status == ANC_OK)
        status = anc_simulate(&run, plant, controller, self->noise, self->frames, self->channels,
                              &self->simulating);
    for (size_t k = 0; status == ANC_OK && k < sizes.mics; k++)
        add_powers(self, run, k, sums);
    self->settings.taps = (size_t)taps; /* so that every delay gets the same */
    anc_result_destroy(run);
    anc_ctx_destroy(controller);
    anc_plant_destroy(plant);
    return status;
}

/* Of the paths to a microphone that are not silent. */
static double first_arrival(const anc_filters *paths, size_t mic)
{
    double first = INFINITY;
    for (size_t p = mic; p < paths->inputs * paths->outputs; p += paths->outputs) {
        const float *taps = paths->values + p * paths->taps;
        if (anc_kernels->dot(taps, taps, paths->taps) > 0)
            first = fmin((double)anc_arrival(paths, p), first);
    }
    return first;
}

static void add_margin(reporting *self, anc_record *record)
{
    const anc_plant *plant = self->plant;
    double margin = INFINITY;
    for (size_t k = 0; k < plant->mics; k++)
        margin = fmin(margin, first_arrival(&plant->paths[ANC_PATH_PRIMARY], k) -
                                  first_arrival(&plant->paths[ANC_PATH_SECONDARY], k));
    anc_record_real(record, "margin", margin);
    anc_text_add(&self->text, "Causality margin: %.0f frames (%.2f ms)%s\n", margin,
                 1000 * margin / plant->rate,
                 margin > 0 ? "" : "; only what is predictable, such as tones, can be cancelled");
}

static anc_status add_best(reporting *self, anc_record *record)
{
    spectrum sums = {0};
    ANC_TRY(try_delay(self, 0, &sums));
    add_margin(self, record);
    const double nmse = anc_decibels(sums.after[MOST_BANDS], sums.before[MOST_BANDS]);
    double centres[MOST_BANDS], each[MOST_BANDS];
    anc_text_add(&self->text, "The best causal filter of %zu taps: NMSE %.1f dB, look-ahead 0%s\n",
                 self->settings.taps, nmse, self->settings.coherence ? ", with the coherence" : "");
    for (size_t band = 0; band < self->bands; band++) {
        centres[band] = centre_of(band);
        each[band] = anc_decibels(sums.after[band], sums.before[band]);
        anc_text_add(&self->text, "  %6.0f Hz %6.1f dB, on %4.1f %% of the noise\n", centres[band],
                     each[band], 100 * sums.before[band] / sums.before[MOST_BANDS]);
    }
    anc_record_real(record, "nmse", nmse);
    anc_record_array(record, "bands", ANC_VALUE_DOUBLES, 1, &self->bands, centres);
    anc_record_array(record, "band_nmse", ANC_VALUE_DOUBLES, 1, &self->bands, each);
    return ANC_OK;
}

static anc_status add_delays(reporting *self, anc_record *record)
{
    double each[MOST_MILLISECONDS];
    for (size_t n = 0; n < self->settings.milliseconds; n++) {
        spectrum sums = {0};
        ANC_TRY(try_delay(self, n + 1, &sums));
        each[n] = anc_decibels(sums.after[MOST_BANDS], sums.before[MOST_BANDS]);
        anc_text_add(&self->text, "With %zu ms more delay: %.1f dB\n", n + 1, each[n]);
    }
    anc_record_array(record, "delayed_nmse", ANC_VALUE_DOUBLES, 1, &self->settings.milliseconds,
                     each);
    return ANC_OK;
}

static void add_operations(reporting *self, anc_record *record)
{
    const anc_plant *plant = self->plant;
    const double pairs = (double)(plant->references * plant->speakers) * plant->rate;
    const double taps = (double)self->settings.taps;
    const double fixed = pairs * (taps + (double)plant->paths[ANC_PATH_FEEDBACK].taps);
    const double fxlms = fixed + pairs * (double)plant->mics *
                                     (taps + (double)plant->paths[ANC_PATH_SECONDARY].taps);
    anc_record_real(record, "operations.fixed", fixed);
    anc_record_real(record, "operations.fxlms", fxlms);
    anc_text_add(&self->text,
                 "Multiply-adds a second: %.0f million for that filter, %.0f million for FxLMS",
                 fixed / 1e6, fxlms / 1e6);
}

static anc_status report(reporting *self, anc_record *record)
{
    const anc_entry *coherence = self->settings.coherence;
    ANC_TRY(anc_plant_need_primary(self->plant, "a report"));
    if (coherence &&
        (coherence->rank != 2 || coherence->shape[0] != self->plant->mics || !coherence->count))
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "the coherence must have the shape (%zu, bins): a row for "
                        "each microphone",
                        self->plant->mics);
    while (centre_of(self->bands) <= self->plant->rate / 2.0)
        self->bands++;
    anc_job_lend(&self->job, &self->designing);
    anc_job_lend(&self->job, &self->simulating);
    ANC_TRY(self->simulating.values.status);
    ANC_TRY(anc_welch_create(&self->welch, anc_fft_size((size_t)self->plant->rate / RESOLUTION)));
    ANC_TRY(add_best(self, record));
    ANC_TRY(add_delays(self, record));
    add_operations(self, record);
    anc_record_integer(record, "taps", self->settings.taps);
    anc_record_integer(record, "rate", (size_t)self->plant->rate);
    anc_record_text(record, "text", anc_text_trimmed(&self->text));
    return ANC_OK;
}

anc_status anc_report(anc_result **result, const anc_plant *plant, const float *noise,
                      size_t frames, size_t channels, const anc_options *options)
{
    ANC_REQUIRE(result);
    ANC_REQUIRE(plant);
    reporting self = {.plant = plant, .noise = noise, .frames = frames, .channels = channels};
    ANC_TRY(anc_options_parse(options, &anc_report_signature, (void *[]){&self.settings}));
    anc_record record = {0};
    anc_job_start(&self.job, options, self.settings.threads);
    const anc_status status = anc_job_finish(&self.job, report(&self, &record));
    anc_welch_release(&self.welch);
    anc_record_clear(&self.designing.values);
    anc_record_clear(&self.simulating.values);
    return anc_record_finish(&record, status, result);
}
