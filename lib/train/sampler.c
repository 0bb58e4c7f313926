#include "train/sampler.h"

#include "control/lessons.h"
#include "core/check.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/options.h"
#include "core/random.h"
#include "core/util.h"
#include "dsp/analysis.h"

#include <anc/sound.h>
#include <string.h>

#define FAINT 1e-2 /* a cut's power over its recording's, below which another is drawn */
enum { TRIES = 16, MOST_CLIPS = 4096 };

static const anc_option_spec options_table[] = {
    {ANC_OPTION(anc_sampler, batch, INTEGER), .initial = 16, .min = 1, .max = MOST_CLIPS,
     .description = "Clips in each step"},
    {ANC_OPTION(anc_sampler, clip_seconds, REAL), .unit = "s", .initial = 3, .above_min = true,
     .max = 3600, .description = "Length of each"},
    {ANC_OPTION(anc_sampler, level, REAL), .unit = "RMS", .max = 1e6,
     .description = "Each clip is brought to this; 0 leaves it as it was recorded"},
    {ANC_OPTION(anc_sampler, spread, REAL), .unit = "dB", .initial = 4, .max = 60,
     .description = "Its level then moves at random, by up to this either way"},
    {ANC_OPTION(anc_sampler, saturations, ARRAY), .max = INFINITY,
     .description = "Each clip's eta squared is one of these, in place of its plant's"},
    {ANC_OPTION(anc_sampler, mic_share, REAL), .initial = 1, .above_min = true, .max = 1,
     .description = "Each clip is heard at this share of the microphones, as in the paper's loss "
                    "(4), which has 0.2"},
    {ANC_SEED_OPTION(anc_sampler, "the clips")},
    {0},
};

const anc_signature anc_sampler_signature = {
    "sampler", "Random clips of noise on plants, for training", {options_table}};

static size_t saturation_count(const anc_sampler *self)
{
    return self->saturations ? self->saturations->count : 0;
}

static anc_status take_settings(anc_sampler *self, anc_plant *const *plants,
                                const anc_options *options)
{
    ANC_TRY(anc_options_parse(options, &anc_sampler_signature, (void *[]){self}));
    for (size_t n = 0; n < saturation_count(self); n++)
        if (anc_entry_at(self->saturations, n) < ANC_LEAST_SATURATION)
            return ANC_FAIL(ANC_ERR_ARGUMENT, "saturations holds %g; each must be at least %g",
                            anc_entry_at(self->saturations, n), ANC_LEAST_SATURATION);
    for (size_t p = 0; p < self->plant_count; p++) {
        for (size_t kind = 0; kind < ANC_COUNT(self->taps); kind++)
            self->taps[kind] =
                anc_max(anc_filters_length(&plants[p]->paths[kind]), self->taps[kind]);
    }
    if (self->saturations)
        anc_record_put(&self->given, "saturations", self->saturations);
    self->plants =
        anc_record_array(&self->given, "plants", ANC_VALUE_HANDLES, 1, &self->plant_count, plants);
    self->saturations = anc_record_find(&self->given, "saturations");
    self->frames = (size_t)fmax(round(self->clip_seconds * plants[0]->rate), 1);
    self->mics = (size_t)fmax(round(self->mic_share * (double)plants[0]->mics), 1);
    return self->given.status;
}

static void add_recording(anc_sampler *self, const float *samples, size_t frames)
{
    const size_t channels = self->plants[0]->references, count = frames * channels;
    const double energy = anc_kernels->dot(samples, samples, count);
    if (energy == 0)
        return;
    const size_t first = self->count ? self->recordings[self->count - 1].end : 0;
    const float peak = anc_analysis_kernels->peak(samples, count);
    self->starts[self->count] =
        memcpy(self->samples + first * channels, samples, count * sizeof *samples);
    self->lengths[self->count] = frames;
    self->recordings[self->count++] =
        (anc_sampled){first + frames, anc_analysis_kernels->find(samples, count, peak) / channels,
                      energy / (double)count};
}

static anc_status take_recordings(anc_sampler *self, const anc_lessons *given)
{
    const size_t *frames = given->frames, count = given->recording_count;
    size_t total = 0;
    for (size_t r = 0; r < count; r++)
        total = anc_plus(total, anc_times(frames[r], given->channels));
    ANC_TRY(anc_check_bytes("the noise", (double)total * sizeof(float)));
    ANC_TRY(ANC_ALLOC(self->samples, total));
    ANC_TRY(ANC_ALLOC(self->starts, count));
    ANC_TRY(ANC_ALLOC(self->lengths, count));
    ANC_TRY(ANC_ALLOC(self->recordings, count));
    for (size_t r = 0; r < count; r++) {
        const float *samples = given->recordings[r];
        ANC_TRY(anc_lessons_blame(
            given, r, anc_check_audio("the noise", samples, frames[r], given->channels)));
        add_recording(self, samples, frames[r]);
    }
    return self->count ? ANC_OK
                       : ANC_FAIL(ANC_ERR_SILENT, "all the noise is silent or empty, so there is "
                                                  "nothing to learn from");
}

anc_status anc_sampler_create(anc_sampler **sampler, anc_plant *const *plants, size_t plant_count,
                              const float *const *recordings, const size_t *frames,
                              size_t recording_count, size_t channels, const anc_options *options)
{
    ANC_REQUIRE(sampler);
    const anc_lessons given = {plants, plant_count, recordings, frames, recording_count, channels};
    ANC_TRY(anc_lessons_check(&given, "training"));
    anc_sampler *self = anc_object_create(&anc_sampler_class, sizeof *self);
    if (!self)
        return ANC_ERR_MEMORY;
    self->plant_count = plant_count;
    anc_status status = take_settings(self, plants, options);
    if (status == ANC_OK)
        status = take_recordings(self, &given);
    ANC_HAND_OVER(sampler, self, status);
}

void anc_sampler_destroy(anc_sampler *sampler)
{
    anc_object_release(sampler);
}

static size_t below(anc_random *random, size_t count)
{
    return (size_t)(anc_random_bits(random) % count);
}

/* Every frame is as likely as another. */
static size_t choose_recording(const anc_sampler *self, anc_random *random)
{
    const size_t frame = below(random, self->recordings[self->count - 1].end);
    size_t low = 0;
    for (size_t high = self->count - 1; low < high;) {
        const size_t middle = (low + high) / 2;
        if (self->recordings[middle].end > frame)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Gives its power. The last try is around the loudest sample. */
static double cut(const anc_sampler *self, anc_random *random, float *reference)
{
    const size_t r = choose_recording(self, random), channels = self->plants[0]->references;
    const size_t length = self->lengths[r], count = self->frames * channels;
    const size_t loudest = self->recordings[r].loudest;
    const size_t places = length >= self->frames ? length - self->frames + 1 : length;
    double power = 0;
    for (size_t n = 1; n <= TRIES && power < FAINT * self->recordings[r].power; n++) {
        size_t at = n < TRIES ? below(random, places)
                              : anc_min(loudest - anc_min(loudest, self->frames / 2), places - 1);
        for (size_t done = 0, run; done < self->frames; done += run, at = 0) {
            run = anc_min(self->frames - done, length - at);
            memcpy(reference + done * channels, self->starts[r] + at * channels,
                   run * channels * sizeof *reference);
        }
        power = anc_kernels->dot(reference, reference, count) / (double)count;
    }
    return power;
}

anc_clip_setting anc_sampler_clip(const anc_sampler *sampler, uint64_t number, float *reference,
                                  size_t *mics)
{
    anc_random random = anc_random_start(sampler->seed, number);
    const anc_plant *plant = sampler->plants[below(&random, sampler->plant_count)];
    const double power = cut(sampler, &random, reference);
    const double level = sampler->level > 0 && power > 0 ? sampler->level / sqrt(power) : 1;
    const double move = pow(10, sampler->spread / 20 * (2 * anc_random_uniform(&random) - 1));
    const float gain = (float)(below(&random, 2) ? level * move : -level * move);
    for (size_t n = 0; n < sampler->frames * plant->references; n++)
        reference[n] *= gain;

    for (size_t k = 0; k < plant->mics; k++) {
        const size_t place = sampler->mics < plant->mics ? below(&random, k + 1) : k;
        mics[k] = mics[place];
        mics[place] = k;
    }
    const size_t curves = saturation_count(sampler);
    return (anc_clip_setting){plant,
                              curves ? anc_entry_at(sampler->saturations, below(&random, curves))
                                     : plant->drive.saturation};
}

static anc_status draw(const anc_sampler *self, size_t step, size_t *mics, anc_record *record)
{
    static const char *const names[] = {"primary", "secondary"};
    const anc_plant *first = self->plants[0];
    const size_t batch = self->batch, size = self->frames * first->references;
    const double each =
        (double)size + (double)self->mics * (double)(first->references * self->taps[0] +
                                                     first->speakers * self->taps[1]);
    ANC_TRY(anc_check_bytes("the batch", each * (double)batch * sizeof(float)));
    float *reference = anc_record_array(record, "reference", ANC_VALUE_FLOATS, 3,
                                        (size_t[]){batch, self->frames, first->references}, NULL);
    double *saturation = anc_record_array(record, "saturation", ANC_VALUE_DOUBLES, 1, &batch, NULL);
    double *limit = anc_record_array(record, "limit", ANC_VALUE_DOUBLES, 1, &batch, NULL);
    float *paths[2];
    for (size_t kind = 0; kind < 2; kind++)
        paths[kind] = anc_record_array(
            record, names[kind], ANC_VALUE_FLOATS, 4,
            (size_t[]){batch, first->paths[kind].inputs, self->mics, self->taps[kind]}, NULL);
    ANC_TRY(record->status);
    for (size_t b = 0; b < batch; b++) {
        const anc_clip_setting clip =
            anc_sampler_clip(self, (uint64_t)step * batch + b, reference + b * size, mics);
        saturation[b] = clip.saturation;
        limit[b] = clip.plant->drive.limit;
        for (size_t kind = 0; kind < 2; kind++) {
            const anc_filters *own = &clip.plant->paths[kind];
            for (size_t n = 0; n < own->inputs * self->mics; n++, paths[kind] += self->taps[kind])
                anc_filters_read(own, n / self->mics, mics[n % self->mics], 0, self->taps[kind],
                                 paths[kind]);
        }
    }
    return ANC_OK;
}

anc_status anc_sampler_draw(anc_result **result, const anc_sampler *sampler, size_t step)
{
    ANC_REQUIRE(result);
    ANC_REQUIRE(sampler);
    size_t *mics;
    ANC_TRY(ANC_ALLOC(mics, sampler->plants[0]->mics));
    anc_record record = {0};
    const anc_status status = draw(sampler, step, mics, &record);
    free(mics);
    return anc_record_finish(&record, status, result);
}

static void digest(uint64_t *sum, const void *values, size_t bytes)
{
    for (size_t at = 0; values && at < bytes; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)values + at, sizeof word);
        *sum = (*sum << 23 | *sum >> 41) * 0x9e3779b97f4a7c15 + word;
    }
}

double anc_sampler_digest(const anc_sampler *sampler)
{
    uint64_t sum = 0;
    for (size_t r = 0; r < sampler->count; r++, sum++)
        digest(&sum, sampler->starts[r],
               sampler->lengths[r] * sampler->plants[0]->references * sizeof(float));
    for (size_t p = 0; p < sampler->plant_count; p++) {
        const anc_plant *plant = sampler->plants[p];
        digest(&sum,
               (double[]){(double)plant->drive.delay, plant->drive.saturation, plant->drive.limit},
               3 * sizeof(double));
        for (const anc_filters *paths = plant->paths; paths <= &plant->paths[ANC_PATH_SECONDARY];
             paths++)
            digest(&sum, paths->values,
                   paths->inputs * paths->outputs * paths->taps * sizeof(float));
    }
    for (size_t n = 0; n < saturation_count(sampler); n++)
        digest(&sum, &(double){anc_entry_at(sampler->saturations, n)}, sizeof(double));
    return (double)(sum % (uint64_t)ANC_MAX_SEED);
}

static void release(void *owner)
{
    anc_sampler *self = owner;
    anc_record_clear(&self->given);
    free(self->samples);
    free((void *)self->starts);
    free(self->lengths);
    free(self->recordings);
}

static void describe(const void *owner, anc_depth depth, anc_record *record)
{
    (void)depth;
    const anc_sampler *self = owner;
    anc_settings_record(record, options_table, self);
    anc_record_integer(record, "plants", self->plant_count);
    anc_record_integer(record, "recordings", self->count);
    anc_record_integer(record, "rate", (size_t)self->plants[0]->rate);
}

const anc_class anc_sampler_class = {"sampler", 0, release, describe, NULL};
