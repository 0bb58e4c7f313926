/* Paths from what was played and what was recorded. */
#include "acoustics/plant.h"
#include "control/faults.h"
#include "control/jobs.h"
#include "core/check.h"
#include "core/error.h"
#include "core/options.h"
#include "core/util.h"
#include "dsp/analysis.h"
#include "dsp/samples.h"
#include "dsp/welch.h"

#include <anc/rig.h>
#include <anc/sound.h>
#include <stdio.h>

#define DEFAULT_SECONDS 0.128
#define COHERENCE_HERTZ 16
enum { FRAMES_A_TAP = 6 };

typedef struct {
    size_t taps;
    const anc_entry *reference, *noise_reference, *noise_error;
} settings;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(settings, taps, INTEGER), .min = 1, .max = ANC_MAX_TAPS, .derived = "128 ms",
     .description = "Length of each path, with the sound card's round trip"},
    {ANC_OPTION(settings, reference, ARRAY),
     .description = "What the reference microphones recorded meanwhile, (frames, I), for the "
                    "feedback paths"},
    {ANC_OPTION(settings, noise_reference, ARRAY),
     .description = "What they recorded of the noise, with the loudspeakers off"},
    {ANC_OPTION(settings, noise_error, ARRAY),
     .description =
         "And the error microphones at the same time, (frames, K), for the primary paths"},
    {0},
};

const anc_signature anc_identify_signature = {
    "identify", "Paths from what was played and recorded", {options_table}};

typedef struct {
    const float *samples;
    size_t frames, channels;
} sound;

typedef struct {
    settings settings;
    int rate;
    sound played, recorded, reference, noise_reference, noise_error;
    anc_record copies, record;
    anc_text warning;
    anc_job job;
    size_t fitted; /* channels so far */
    anc_path_fit excited, disturbed;
    anc_welch welch;
} identification;

static anc_status take_sound(identification *self, const anc_entry *entry, sound *taken)
{
    if (!entry)
        return ANC_OK;
    if (entry->rank < 1 || entry->rank > 2)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "%s must be audio: (frames, channels)", entry->name);
    const size_t frames = entry->shape[0], channels = entry->rank == 2 ? entry->shape[1] : 1;
    ANC_TRY(anc_check_count("channels", channels, ANC_MAX_MICS));
    float *samples = anc_record_audio(&self->copies, entry->name, frames, channels);
    ANC_TRY(self->copies.status);
    anc_entry_read(entry, 0, entry->count, samples);
    *taken = (sound){samples, frames, channels};
    return ANC_OK;
}

static anc_status plan_fit(identification *self, anc_path_fit *fit, const sound *input,
                           size_t frames, const char *what)
{
    const size_t taps = self->settings.taps;
    const size_t least = anc_max(taps * (FRAMES_A_TAP * input->channels + 1), 1024);
    if (frames < least)
        return ANC_FAIL(ANC_ERR_SHORT,
                        "%s is too short: %zu frames, where %zu taps from %zu channels need %zu; "
                        "record for longer, or give fewer taps",
                        what, frames, taps, input->channels, least);
    *fit = (anc_path_fit){input->channels, taps, frames, .job = &self->job};
    return ANC_OK;
}

static anc_status check_same(const char *name, const sound *one, const char *other_name,
                             const sound *other)
{
    if (!one->samples || !other->samples || one->channels == other->channels)
        return ANC_OK;
    return ANC_FAIL(ANC_ERR_MISMATCH,
                    "%s has %zu channels, but %s has %zu; give the same microphones", name,
                    one->channels, other_name, other->channels);
}

static anc_status take_options(identification *self)
{
    settings *given = &self->settings;
    if (!given->taps)
        given->taps = (size_t)lround(DEFAULT_SECONDS * self->rate);
    if (!given->noise_reference != !given->noise_error)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "give noise_reference and noise_error together");
    ANC_TRY(take_sound(self, given->reference, &self->reference));
    ANC_TRY(take_sound(self, given->noise_reference, &self->noise_reference));
    ANC_TRY(take_sound(self, given->noise_error, &self->noise_error));
    const size_t references = anc_max(self->reference.channels, self->noise_reference.channels);
    if (references)
        ANC_TRY(anc_check_count("references", references, ANC_MAX_REFERENCES));
    ANC_TRY(check_same("noise_error", &self->noise_error, "what was recorded", &self->recorded));
    return check_same("noise_reference", &self->noise_reference, "reference", &self->reference);
}

static anc_status plan_fits(identification *self)
{
    size_t frames = anc_min(self->played.frames, self->recorded.frames);
    if (self->reference.samples)
        frames = anc_min(frames, self->reference.frames);
    ANC_TRY(plan_fit(self, &self->excited, &self->played, frames, "the excitation"));
    if (!self->noise_error.samples)
        return ANC_OK;
    return plan_fit(self, &self->disturbed, &self->noise_reference,
                    anc_min(self->noise_reference.frames, self->noise_error.frames), "the noise");
}

static anc_status run_fit(identification *self, anc_path_fit *fit, const sound *heard,
                          size_t channel)
{
    const size_t all =
        self->recorded.channels + self->reference.channels + self->noise_error.channels;
    const double done = (double)self->fitted++ / (double)all;
    anc_job_span(&self->job, done, done);
    return anc_path_fit_run(fit, heard->samples + channel, heard->channels);
}

static float *add_paths(identification *self, const char *name, size_t inputs, size_t outputs)
{
    const size_t shape[] = {inputs, outputs, self->settings.taps};
    anc_record_fail(&self->record,
                    anc_check_bytes("the paths", (double)anc_product(3, shape) * sizeof(float)));
    return anc_record_array(&self->record, name, ANC_VALUE_FLOATS, 3, shape, NULL);
}

static void write_path(const anc_path_fit *fit, size_t input, float *path)
{
    const double scale = fit->gains[input] / fit->gain;
    for (size_t n = 0; n < fit->taps; n++)
        path[n] = (float)(scale * fit->filters[input * fit->taps + n]);
}

static double fit_db(const anc_path_fit *fit)
{
    return anc_decibels(fit->left_unseen, fit->energy);
}

/* Leaves zeros for a path with no trace, and marks in `traced` the inputs that have one. */
static anc_status fit_channel(identification *self, const sound *heard, size_t k, const char *what,
                              float *paths, bool *traced)
{
    anc_path_fit *fit = &self->excited;
    bool is_heard = false;
    ptrdiff_t slip;
    ANC_TRY(run_fit(self, fit, heard, k));
    ANC_TRY(anc_check_delay(fit, what, &slip));
    for (size_t j = 0; j < fit->inputs; j++) {
        if (anc_has_trace(fit, j)) {
            is_heard = traced[j] = true;
            write_path(fit, j, paths + (j * heard->channels + k) * fit->taps);
        }
    }
    if (is_heard)
        anc_note_faults(fit, heard->samples + k, heard->channels, self->rate, slip, what,
                        &self->warning);
    else if (heard == &self->recorded)
        return ANC_FAIL(ANC_ERR_SILENT,
                        "%s %s no trace of the excitation; check the wiring, and that the "
                        "loudspeakers are well above the noise",
                        what, fit->gain == 0 ? "is silent, with" : "has");
    return ANC_OK;
}

static anc_status find_secondary(identification *self)
{
    const size_t speakers = self->played.channels, mics = self->recorded.channels;
    anc_filters paths = {add_paths(self, "paths", speakers, mics), speakers, mics,
                         .taps = self->settings.taps};
    double *fits = anc_record_array(&self->record, "fit_db", ANC_VALUE_DOUBLES, 1, &mics, NULL);
    ANC_TRY(self->record.status);
    bool traced[ANC_MAX_SPEAKERS] = {0};
    for (size_t k = 0; k < mics; k++) {
        char what[64];
        (void)snprintf(what, sizeof what, "microphone %zu", k);
        ANC_TRY(fit_channel(self, &self->recorded, k, what, (float *)paths.values, traced));
        fits[k] = fit_db(&self->excited);
    }
    size_t delay = SIZE_MAX;
    for (size_t p = 0; p < speakers * mics; p++) {
        if (!traced[p / mics])
            return ANC_FAIL(ANC_ERR_SILENT,
                            "the recording has no trace of loudspeaker %zu; check its wiring, and "
                            "that its delay is within the taps",
                            p / mics);
        if (anc_analysis_kernels->peak(paths.values + p * paths.taps, paths.taps) > 0)
            delay = anc_min(anc_arrival(&paths, p), delay);
    }
    anc_record_integer(&self->record, "delay", delay);
    return ANC_OK;
}

static anc_status find_feedback(identification *self)
{
    float *paths = add_paths(self, "feedback", self->played.channels, self->reference.channels);
    ANC_TRY(self->record.status);
    bool traced[ANC_MAX_SPEAKERS];
    for (size_t i = 0; i < self->reference.channels; i++) {
        char what[64];
        (void)snprintf(what, sizeof what, "reference %zu", i);
        ANC_TRY(fit_channel(self, &self->reference, i, what, paths, traced));
    }
    return ANC_OK;
}

static void measure_coherence(identification *self, double *coherence)
{
    const anc_path_fit *fit = &self->disturbed;
    const size_t bins = self->welch.fft.bins, frames = fit->frames - fit->first;
    anc_welch_measure(&self->welch, fit->target + fit->first, 1, frames);
    memcpy(coherence, self->welch.powers, bins * sizeof *coherence);
    anc_welch_measure(&self->welch, fit->residual + fit->first, 1, frames);
    const double unseen = fit->left > 0 ? sqrt(fit->left_unseen / fit->left) : 1;
    for (size_t bin = 0; bin < bins; bin++)
        coherence[bin] =
            coherence[bin] > 0
                ? anc_clamp(1 - unseen * self->welch.powers[bin] / coherence[bin], 0, 1)
                : 0;
}

static anc_status find_primary(identification *self)
{
    anc_path_fit *fit = &self->disturbed;
    const sound *error = &self->noise_error;
    const size_t mics = error->channels;
    ANC_TRY(anc_path_fit_start(fit, self->noise_reference.samples));
    ANC_TRY(anc_welch_create(&self->welch, anc_fft_size((size_t)self->rate / COHERENCE_HERTZ)));
    const size_t bins = self->welch.fft.bins;
    float *paths = add_paths(self, "primary", fit->inputs, mics);
    double *fits =
        anc_record_array(&self->record, "primary_fit_db", ANC_VALUE_DOUBLES, 1, &mics, NULL);
    double *coherence = anc_record_array(&self->record, "coherence", ANC_VALUE_DOUBLES, 2,
                                         (size_t[]){mics, bins}, NULL);
    ANC_TRY(self->record.status);
    for (size_t k = 0; k < mics; k++) {
        ANC_TRY(run_fit(self, fit, error, k));
        if (!(fit->left_unseen < fit->energy))
            return ANC_FAIL(ANC_ERR_SILENT,
                            "the noise at microphone %zu is silent, or has no trace of what the "
                            "references heard before; move them nearer to its source",
                            k);
        ANC_TRY(anc_path_fit_shrink(fit));
        for (size_t i = 0; i < fit->inputs; i++)
            write_path(fit, i, paths + (i * mics + k) * fit->taps);
        fits[k] = fit_db(fit);
        measure_coherence(self, coherence + k * bins);
    }
    return ANC_OK;
}

static anc_status identify(identification *self)
{
    ANC_TRY(take_options(self));
    ANC_TRY(plan_fits(self));
    anc_job_span(&self->job, 0, 0);
    ANC_TRY(anc_path_fit_start(&self->excited, self->played.samples));
    ANC_TRY(anc_check_excitation(&self->excited));
    anc_note_repeats(&self->excited, &self->warning);
    ANC_TRY(find_secondary(self));
    if (self->reference.samples)
        ANC_TRY(find_feedback(self));
    if (self->noise_error.samples)
        ANC_TRY(find_primary(self));
    anc_record_text(&self->record, "warning", anc_text_trimmed(&self->warning));
    anc_record_integer(&self->record, "rate", (size_t)self->rate);
    return ANC_OK;
}

anc_status anc_identify(anc_result **result, const float *played, size_t played_frames,
                        size_t speakers, const float *recorded, size_t recorded_frames, size_t mics,
                        int rate, const anc_options *options)
{
    ANC_REQUIRE(result);
    identification self = {.rate = rate,
                           .played = {played, played_frames, speakers},
                           .recorded = {recorded, recorded_frames, mics}};
    ANC_TRY(anc_options_parse(options, &anc_identify_signature, (void *[]){&self.settings}));
    ANC_TRY(anc_check_rate(rate));
    ANC_TRY(anc_check_count("loudspeakers", speakers, ANC_MAX_SPEAKERS));
    ANC_TRY(anc_check_audio("what was played", played, played_frames, speakers));
    ANC_TRY(anc_check_audio("what was recorded", recorded, recorded_frames, mics));
    anc_job_start(&self.job, options, 1);
    const anc_status status = anc_job_finish(&self.job, identify(&self));
    anc_path_fit_release(&self.excited);
    anc_path_fit_release(&self.disturbed);
    anc_welch_release(&self.welch);
    anc_record_clear(&self.copies);
    return anc_record_finish(&self.record, status, result);
}

anc_status anc_identified_plant(anc_plant **plant, const anc_result *identified)
{
    ANC_REQUIRE(plant);
    ANC_REQUIRE(identified);
    const anc_entry *secondary, *primary = anc_record_find(identified, "primary");
    const anc_entry *feedback = anc_record_find(identified, "feedback");
    ANC_TRY(anc_record_expect(identified, "paths", ANC_VALUE_FLOATS, 3, &secondary));
    anc_options options = {0};
    anc_record_real(&options.values, "limit", 1);
    if (feedback)
        anc_record_put(&options.values, "feedback", feedback);
    anc_status status = options.values.status;
    if (status == ANC_OK)
        status = anc_plant_create(plant, primary ? primary->data : NULL,
                                  primary ? primary->shape : NULL, secondary->data,
                                  secondary->shape, anc_record_rate(identified), &options);
    anc_record_clear(&options.values);
    return status;
}
