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
        return ANC_FAIL(ANC_ERR_SHORT,
                        "%zu frames are too short to resolve any third-octave band; "
                        "give 32 or more",
                        pair->frames);
    return ANC_OK;
}

/* The edge below a row of powers, in bins. Besides the bands, there is a row for all that lies
 * below them and one for all above. */
static double edge_of(const anc_bands *bands, size_t row, const anc_fft *fft, double rate)
{
    if (row == 0 || row > bands->count + 1)
        return row ? (double)fft->bins : 0;
    return frequency_of(bands->first + (double)row - 1.5) * (double)fft->size / rate + 0.5;
}

/* A bin on an edge is shared between the two sides. */
static double power_between(const double *powers, double from, double to)
{
    double power = 0;
    for (size_t bin = (size_t)from; (double)bin < to; bin++)
        power += powers[bin] * (fmin(to, (double)bin + 1) - fmax(from, (double)bin));
    return power;
}

static void measure_channels(anc_signal *signal, const anc_pair *pair, anc_welch *welch)
{
    anc_bands *bands = &signal->bands;
    for (size_t c = 0; c < pair->channels; c++) {
        anc_welch_measure(welch, signal->samples + c, pair->channels, pair->frames);
        for (size_t row = 0; row < bands->count + 2; row++)
            bands->powers[row * pair->channels + c] =
                power_between(welch->powers, edge_of(bands, row, &welch->fft, pair->rate),
                              edge_of(bands, row + 1, &welch->fft, pair->rate));
    }
    bands->frames = pair->frames;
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
    ANC_TRY(ANC_ALLOC(bands->powers, (bands->count + 2) * pair->channels));
    anc_welch welch = {0};
    const anc_status status = anc_welch_create(&welch, segment);
    if (status == ANC_OK)
        measure_channels(signal, pair, &welch);
    anc_welch_release(&welch);
    return status;
}

static double disturbance_power(const anc_pair *pair, size_t channel)
{
    return pair->clean->energies[channel] / (double)pair->frames;
}

/* A band that is empty in both signals has not changed. */
static double reduction_at(const anc_pair *pair, size_t row, size_t channel)
{
    const double rounding = ROUNDING * disturbance_power(pair, channel);
    const size_t at = row * pair->channels + channel;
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
            *reduction++ = reduction_at(pair, b + 1, c);
    }
    return scores->status;
}

const anc_metric anc_band_reduction = {
    {.name = "band_reduction",
     "How much quieter each third octave is, with their centres as bands"},
    "dB",
    "higher",
    ANC_ANY_DECIBELS,
    .is_curve = true,
    .score = score_reduction};

static anc_status score_amplification(const anc_pair *pair, const char *name, anc_record *scores)
{
    ANC_TRY(measure(pair->clean, pair));
    ANC_TRY(measure(pair->degraded, pair));
    const anc_bands *error = &pair->degraded->bands;
    double *worst = anc_scores_add(scores, name, pair);
    for (size_t c = 0; worst && c < pair->channels; c++)
        for (size_t b = 0; b < error->count + 2; b++)
            if (error->powers[b * pair->channels + c] > NEGLIGIBLE * disturbance_power(pair, c))
                worst[c] = anc_fmax(-reduction_at(pair, b, c), worst[c]);
    return scores->status;
}

const anc_metric anc_worst_amplification = {
    {.name = "worst_amplification", "The most that any third octave grew; 0 if none did"},
    "dB",
    "lower",
    .min = 0,
    .max = 300,
    .score = score_amplification};
