#include "core/check.h"

#include "core/error.h"
#include "core/util.h"

/* The index of the first value that is no sample, or `count`. The inner loop has no exit, so that
 * it is vectorised. */
static size_t first_bad(const float *samples, size_t count)
{
    enum { RUN = 64 };
    size_t n = 0;
    for (; n + RUN <= count; n += RUN) {
        int bad = 0;
        for (size_t m = 0; m < RUN; m++)
            bad |= !anc_is_sample(samples[n + m]);
        if (bad)
            break;
    }
    while (n < count && anc_is_sample(samples[n]))
        n++;
    return n;
}

anc_status anc_check_shape(const char *what, const float *samples, size_t frames, size_t channels)
{
    if (channels > ANC_MAX_MICS && frames && frames < channels)
        return ANC_FAIL(ANC_ERR_LIMIT,
                        "%s has %zu channels, past the limit of %d, and only %zu frames; audio is "
                        "(frames, channels), so it may need transposing",
                        what, channels, ANC_MAX_MICS, frames);
    ANC_TRY(anc_check_count("channels", channels, ANC_MAX_MICS));
    ANC_TRY(anc_check_bytes(what, (double)frames * (double)channels * sizeof *samples));
    return frames && !samples ? ANC_FAIL(ANC_ERR_ARGUMENT, "%s is NULL", what) : ANC_OK;
}

anc_status anc_check_part(const char *what, const float *samples, size_t frames, size_t channels,
                          size_t first)
{
    ANC_TRY(anc_check_shape(what, samples, frames, channels));
    if (frames == 0)
        return ANC_OK;
    const size_t bad = first_bad(samples, frames * channels);
    if (bad < frames * channels)
        return ANC_FAIL(ANC_ERR_NONFINITE,
                        "%s holds %s at frame %zu, channel %zu (from 0); samples must be finite "
                        "and within +-%g, so repair or cut that part",
                        what, anc_bad_value(samples[bad]), first + bad / channels, bad % channels,
                        ANC_MAX_SAMPLE);
    return ANC_OK;
}

anc_status anc_check_audio(const char *name, const float *samples, size_t frames, size_t channels)
{
    return anc_check_part(name ? name : "the audio", samples, frames, channels, 0);
}

anc_status anc_check_coefficients(const float *coefficients, size_t count)
{
    if (first_bad(coefficients, count) == count)
        return ANC_OK;
    return ANC_FAIL(ANC_ERR_NONFINITE, "the coefficients hold NaN, infinity or a huge value, as "
                                       "those of a diverged filter do; all must be finite");
}

const char *anc_bad_value(double value)
{
    if (isnan(value))
        return "NaN";
    return isinf(value) ? "infinity" : "a huge value";
}

anc_status anc_check_channels(const char *what, size_t channels, size_t expected, const char *kind)
{
    if (channels == expected)
        return ANC_OK;
    return ANC_FAIL(ANC_ERR_MISMATCH,
                    "%s has %zu channel%s, but the plant has %zu %s%s; give (frames, %zu)", what,
                    channels, channels == 1 ? "" : "s", expected, kind, expected == 1 ? "" : "s",
                    expected);
}
