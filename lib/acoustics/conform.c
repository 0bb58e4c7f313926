/* Fitting a recording to a plant. */
#include "acoustics/plant.h"
#include "core/check.h"
#include "core/error.h"
#include "core/memory.h"
#include "dsp/samples.h"

#include <anc/sound.h>

static bool channels_are_identical(const float *samples, size_t frames, size_t channels)
{
    for (size_t t = 0; t < frames; t++, samples += channels)
        for (size_t c = 1; c < channels; c++)
            if (samples[c] != samples[0])
                return false;
    return true;
}

anc_status anc_plant_conform(anc_result **result, const anc_plant *plant, const float *samples,
                             size_t frames, size_t channels, int rate)
{
    ANC_REQUIRE(plant);
    ANC_TRY(anc_check_audio("the noise", samples, frames, channels));
    if (plant->references > 1 || channels == 1) {
        ANC_TRY(anc_check_channels("the noise", channels, plant->references, "reference"));
        return anc_resample(result, samples, frames, channels, rate, plant->rate);
    }
    if (!channels_are_identical(samples, frames, channels))
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "the noise has %zu different channels, but the plant has 1 reference; "
                        "choose one, or read the file with the option channel or mono",
                        channels);
    float *mono;
    ANC_TRY(ANC_ALLOC(mono, frames));
    anc_copy_strided(mono, 1, samples, channels, frames);
    const anc_status status = anc_resample(result, mono, frames, 1, rate, plant->rate);
    free(mono);
    return status;
}
