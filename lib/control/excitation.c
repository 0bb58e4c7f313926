/* The noise to play for identification. */
#include "control/jobs.h"
#include "core/error.h"
#include "core/limit.h"
#include "core/random.h"

#include <anc/rig.h>
#include <math.h>

#define RISE_SECONDS 0.02

typedef struct {
    size_t rate;
    double level;
    uint64_t seed;
} settings;

static const anc_option_spec options_table[] = {
    {ANC_RATE_OPTION(settings), .initial = 16000, .description = "Sample rate"},
    {ANC_OPTION(settings, level, REAL), .unit = "RMS", .initial = 0.05, .above_min = true,
     .max = 0.57, .description = "Its peaks are 1.73 times this"},
    {ANC_SEED_OPTION(settings, "the noise")},
    {0},
};

const anc_signature anc_excitation_signature = {
    "excitation", "Noise to play for identify", {options_table}};

anc_status anc_excitation(anc_result **result, size_t speakers, double seconds,
                          const anc_options *options)
{
    ANC_REQUIRE(result);
    settings given;
    ANC_TRY(anc_options_parse(options, &anc_excitation_signature, (void *[]){&given}));
    ANC_TRY(anc_check_count("loudspeakers", speakers, ANC_MAX_SPEAKERS));
    if (!(seconds > 0))
        return ANC_FAIL(ANC_ERR_ARGUMENT, "seconds is %g; it must be above 0", seconds);
    const double rate = (double)given.rate, length = round(seconds * rate);
    ANC_TRY(anc_check_bytes("the excitation", length * (double)speakers * sizeof(float)));
    anc_record record = {0};
    anc_random random = anc_random_start(given.seed, ANC_MAX_SPEAKERS);
    float *samples = anc_record_audio(&record, "samples", (size_t)length, speakers);
    for (size_t t = 0; samples && t < (size_t)length; t++) {
        const double peak = sqrt(3) * given.level * fmin((double)t / rate / RISE_SECONDS, 1);
        for (size_t j = 0; j < speakers; j++)
            *samples++ = (float)(peak * (2 * anc_random_uniform(&random) - 1));
    }
    anc_record_integer(&record, "rate", given.rate);
    return anc_record_finish(&record, ANC_OK, result);
}
