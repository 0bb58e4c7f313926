#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"
#include "dsp/samples.h"
#include "metric/metric.h"

#include <anc/metric.h>
#include <stdio.h>

enum { MOST_METRICS = 64 };
#define MOST_LENGTH_DIFFERENCE 0.05

struct metric_ctx {
    anc_object object;
    anc_metric_settings settings;
    char *names;
    const anc_metric *metrics[MOST_METRICS];
    size_t metric_count;
    size_t frames, channels;
    int rate;
    anc_signal clean, degraded;
    size_t measured_frames; /* what the clean signal's energies cover */
};

static const anc_option_spec options_table[] = {
    {ANC_OPTION(anc_metric_settings, window, REAL), .unit = "s", .initial = 0.1, .above_min = true,
     .max = 1e6, .description = "Length of each window of nmse_over_time"},
    {0},
};

const anc_signature anc_score_signature = {
    "score", "Score a signal against a clean one", {options_table}};

static anc_status choose_metrics(metric_ctx *scorer, const char *names)
{
    static const char separators[] = " ,\t\n";
    for (const char *at = names + strspn(names, separators); *at; at += strspn(at, separators)) {
        const size_t length = strcspn(at, separators);
        char name[ANC_NAME_SIZE];
        size_t index;
        (void)snprintf(name, sizeof name, "%.*s", (int)anc_min(length, sizeof name - 1), at);
        ANC_TRY(anc_find_name("metric", name, anc_metric_name, &index));
        ANC_TRY(anc_check_count("metrics", scorer->metric_count + 1, MOST_METRICS));
        scorer->metrics[scorer->metric_count++] = anc_metric_at(index);
        at += length;
    }
    ANC_TRY(anc_check_count("metrics", scorer->metric_count, MOST_METRICS));
    ANC_TRY(ANC_ALLOC(scorer->names, strlen(names) + 1));
    memcpy(scorer->names, names, strlen(names) + 1);
    return ANC_OK;
}

static anc_status measure_clean(metric_ctx *scorer, size_t frames)
{
    if (scorer->measured_frames != frames)
        anc_channel_energy(scorer->clean.energies, scorer->clean.samples, frames, scorer->channels);
    scorer->measured_frames = frames;
    for (size_t c = 0; c < scorer->channels; c++)
        if (scorer->clean.energies[c] == 0)
            return ANC_FAIL(ANC_ERR_SILENT,
                            "channel %zu of the clean signal (the disturbance) is %s, so nothing "
                            "can be measured against it; give one with sound in it",
                            c, frames ? "silent" : "empty");
    return ANC_OK;
}

static anc_status build(metric_ctx *scorer, const float *clean, const char *names,
                        const anc_options *options)
{
    ANC_TRY(choose_metrics(scorer, names));
    ANC_TRY(anc_options_parse(options, &anc_score_signature, (void *[]){&scorer->settings}));
    ANC_TRY(anc_check_rate(scorer->rate));
    ANC_TRY(anc_check_audio("the clean signal", clean, scorer->frames, scorer->channels));
    ANC_TRY(ANC_ALLOC(scorer->clean.samples, scorer->frames * scorer->channels));
    ANC_TRY(ANC_ALLOC(scorer->clean.energies, scorer->channels));
    ANC_TRY(ANC_ALLOC(scorer->degraded.energies, scorer->channels));
    if (scorer->frames)
        memcpy((float *)scorer->clean.samples, clean,
               scorer->frames * scorer->channels * sizeof *clean);
    return measure_clean(scorer, scorer->frames);
}

anc_status anc_metric_create(metric_ctx **scorer, const float *clean, size_t frames,
                             size_t channels, int rate, const char *names,
                             const anc_options *options)
{
    ANC_REQUIRE(scorer);
    ANC_REQUIRE(names);
    metric_ctx *created = anc_object_create(&anc_scorer_class, sizeof *created);
    if (!created)
        return ANC_ERR_MEMORY;
    created->frames = frames;
    created->channels = channels;
    created->rate = rate;
    ANC_HAND_OVER(scorer, created, build(created, clean, names, options));
}

void anc_metric_destroy(metric_ctx *scorer)
{
    anc_object_release(scorer);
}

static anc_status check_degraded(const metric_ctx *scorer, const float *degraded, size_t frames,
                                 size_t channels)
{
    if (channels != scorer->channels)
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "the degraded signal has %zu channels, but the clean one has %zu; give "
                        "both as (frames, channels)",
                        channels, scorer->channels);
    if (fabs((double)frames - (double)scorer->frames) >
        MOST_LENGTH_DIFFERENCE * (double)scorer->frames)
        return ANC_FAIL(
            ANC_ERR_MISMATCH,
            "the degraded signal has %zu frames, but the clean one has %zu; the lengths "
            "may differ by 5 %% at most, so cut them to the same part",
            frames, scorer->frames);
    return anc_check_audio("the degraded signal", degraded, frames, channels);
}

anc_status anc_metric_score(anc_result **result, metric_ctx *scorer, const float *degraded,
                            size_t frames, size_t channels)
{
    ANC_REQUIRE(result);
    ANC_REQUIRE(scorer);
    ANC_TRY(check_degraded(scorer, degraded, frames, channels));
    const anc_pair pair = {&scorer->clean, &scorer->degraded, anc_min(frames, scorer->frames),
                           channels,       scorer->rate,      &scorer->settings};
    ANC_TRY(measure_clean(scorer, pair.frames));
    scorer->degraded.samples = degraded;
    scorer->degraded.bands.frames = 0;
    anc_channel_energy(scorer->degraded.energies, degraded, pair.frames, channels);

    anc_record scores = {0};
    anc_status status = ANC_OK;
    for (size_t m = 0; m < scorer->metric_count && status == ANC_OK; m++)
        status = scorer->metrics[m]->score(&pair, scorer->metrics[m]->signature.name, &scores);
    return anc_record_finish(&scores, status, result);
}

static void release(void *self)
{
    metric_ctx *scorer = self;
    void *owned[] = {scorer->names,
                     (float *)scorer->clean.samples,
                     scorer->clean.energies,
                     scorer->clean.bands.powers,
                     scorer->degraded.energies,
                     scorer->degraded.bands.powers};
    for (size_t n = 0; n < ANC_COUNT(owned); n++)
        free(owned[n]);
}

static void describe(const void *self, anc_depth depth, anc_record *record)
{
    const metric_ctx *scorer = self;
    anc_record_text(record, "names", scorer->names);
    anc_record_integer(record, "rate", (size_t)scorer->rate);
    anc_record_integer(record, "frames", scorer->frames);
    anc_record_integer(record, "channels", scorer->channels);
    anc_settings_record(record, options_table, &scorer->settings);
    if (depth != ANC_DEPTH_SUMMARY)
        anc_record_array(record, "clean", ANC_VALUE_FLOATS, 2,
                         (size_t[]){scorer->frames, scorer->channels}, scorer->clean.samples);
}

static anc_status restore(void **self, anc_depth depth, const anc_record *record,
                          const anc_options *options)
{
    (void)depth;
    const anc_entry *clean, *names;
    ANC_TRY(anc_record_expect(record, "clean", ANC_VALUE_FLOATS, 2, &clean));
    ANC_TRY(anc_record_expect(record, "names", ANC_VALUE_TEXT, 1, &names));
    return anc_metric_create((metric_ctx **)self, clean->data, clean->shape[0], clean->shape[1],
                             anc_record_rate(record), names->data, options);
}

const anc_class anc_scorer_class = {"scorer", 0, release, describe, restore};
