/* Metrics by third-octave band. */
#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"
#include "dsp/samples.h"
#include "dsp/welch.h"
#include "metric/metric.h"

enum { LOWEST_BAND = -17 }; /* 20 Hz */

#define SEGMENT_SECONDS 0.5
#define NARROWEST_BINS 2
#define ROUNDING 1e-14  /* of the total power: all that a float signal resolves */
#define NEGLIGIBLE 1e-6 /* of the disturbance's power: a band of error that nobody hears */

/* Base-ten bands, as in IEC 61260: a band reaches half a number to each side. */
static double frequency_of(double band)
{
    return 1000 * pow(10, band / 10);
}

static anc_status choose_bands(anc_bands *bands, const anc_pair *pair, size_t segment)
{
    const double narrowest =
        NARROWEST_BINS * (double)pair->rate / (double)anc_min(segment, pair->frames);
    bands->first = LOWEST_BAND;
    while (frequency_of(bands->first + 0.5) - frequency_of(bands->first - 0.5) < narrowest)
        bands->first++;
    bands->count = 0;
    while (frequency_of(bands->first + (double)bands->count + 0.5) <= pair->rate / 2.0)
        bands->count++;
    if (bands->count == 0)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "%zu frames are too short to resolve any third-octave band; "
                        "give 32 or more",
                        pair->frames);
    return ANC_OK;
}

/* A bin on a band's edge is shared between the two sides. */
static double band_power(const anc_complex *spectrum, size_t size, double rate, double band)
{
    const double from = frequency_of(band - 0.5) * (double)size / rate + 0.5;
    const double to = frequency_of(band + 0.5) * (double)size / rate + 0.5;
    double power = 0;
    for (size_t bin = (size_t)from; (double)bin < to; bin++)
        power += spectrum[bin].re * (fmin(to, (double)bin + 1) - fmax(from, (double)bin));
    return 2 * power / (double)size;
}

/* Powers are relative to the signal's own total, so that no level overflows a float. */
static anc_status measure_channels(anc_signal *signal, const anc_pair *pair, size_t segment,
                                   anc_complex *spectrum)
{
    anc_bands *bands = &signal->bands;
    anc_job job;
    anc_status status = ANC_OK;
    anc_job_start(&job, NULL, 1);
    for (size_t c = 0; c < pair->channels && status == ANC_OK; c++) {
        const double power = signal->energies[c] / (double)pair->frames;
        const anc_recording channel = {signal->samples + c, pair->frames,
                                       power > 0 ? 1 / power : 0};
        const anc_welch_plan plan = {&channel, 1, 1, pair->channels, segment, segment};
        status = anc_welch(&plan, &job, spectrum);
        for (size_t b = 0; status == ANC_OK && b < bands->count; b++)
            bands->powers[b * pair->channels + c] =
                power * band_power(spectrum, segment, pair->rate, bands->first + (double)b);
    }
    return anc_job_finish(&job, status);
}

static anc_status measure(anc_signal *signal, const anc_pair *pair)
{
    anc_bands *bands = &signal->bands;
    if (bands->frames == pair->frames)
        return ANC_OK;
    const size_t segment = anc_power_of_two((size_t)(SEGMENT_SECONDS * pair->rate));
    free(bands->powers);
    *bands = (anc_bands){0};
    ANC_TRY(choose_bands(bands, pair, segment));
    ANC_TRY(ANC_ALLOC(bands->powers, bands->count * pair->channels));
    anc_complex *spectrum;
    ANC_TRY(ANC_ALLOC(spectrum, segment / 2 + 1));
    const anc_status status = measure_channels(signal, pair, segment, spectrum);
    free(spectrum);
    bands->frames = status == ANC_OK ? pair->frames : 0;
    return status;
}

static double disturbance_power(const anc_pair *pair, size_t channel)
{
    return pair->clean->energies[channel] / (double)pair->frames;
}

/* A band that is empty in both signals has not changed. */
static double reduction_at(const anc_pair *pair, size_t band, size_t channel)
{
    const double rounding = ROUNDING * disturbance_power(pair, channel);
    const size_t at = band * pair->channels + channel;
    return anc_decibels(pair->clean->bands.powers[at] + rounding,
                        pair->degraded->bands.powers[at] + rounding);
}

static anc_status score_reduction(const anc_pair *pair, const char *name, anc_record *scores)
{
    ANC_TRY(measure(pair->clean, pair));
    ANC_TRY(measure(pair->degraded, pair));
    const anc_bands *bands = &pair->clean->bands;
    double *reduction = anc_record_array(scores, name, ANC_VALUE_DOUBLES, 2,
                                         (size_t[]){bands->count, pair->channels}, NULL);
    double *centres = anc_record_array(scores, "bands", ANC_VALUE_DOUBLES, 1, &bands->count, NULL);
    for (size_t b = 0; reduction && centres && b < bands->count; b++) {
        centres[b] = frequency_of(bands->first + (double)b);
        for (size_t c = 0; c < pair->channels; c++)
            *reduction++ = reduction_at(pair, b, c);
    }
    return scores->status;
}

const anc_metric anc_band_reduction = {
    {.name = "band_reduction",
     "How much quieter each third octave is, with their centres as bands"},
    "dB",
    "higher",
    score_reduction};

static anc_status score_amplification(const anc_pair *pair, const char *name, anc_record *scores)
{
    ANC_TRY(measure(pair->clean, pair));
    ANC_TRY(measure(pair->degraded, pair));
    const anc_bands *error = &pair->degraded->bands;
    double *worst = anc_scores_add(scores, name, pair);
    for (size_t c = 0; worst && c < pair->channels; c++)
        for (size_t b = 0; b < error->count; b++)
            if (error->powers[b * pair->channels + c] > NEGLIGIBLE * disturbance_power(pair, c))
                worst[c] = anc_larger(-reduction_at(pair, b, c), worst[c]);
    return scores->status;
}

const anc_metric anc_worst_amplification = {
    {.name = "worst_amplification", "The most that any third octave grew; 0 if none did"},
    "dB",
    "lower",
    score_amplification};
