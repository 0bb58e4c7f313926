#include "metric/analyses.h"

#include "config.h"
#include "core/error.h"
#include "core/util.h"
#include "io/resampler.h"

#include <math.h>

static const anc_analysis *const table[] = {
#if HAVE_PESQ
    &anc_narrowband_analysis, &anc_wideband_analysis,
#endif
    &anc_si_sdr_analysis,     &anc_segment_analysis,  &anc_lpc_analysis,
    &anc_spectral_analysis,   &anc_stoi_analysis,
};

_Static_assert(ANC_COUNT(table) <= ANC_MOST_ANALYSES, "each analysis needs a place");

anc_status anc_analyses_available(anc_measures measures, const char *name)
{
    for (size_t n = 0; n < ANC_COUNT(table); n++)
        measures &= ~table[n]->gives;
    if (measures)
        return ANC_FAIL(ANC_ERR_MISSING,
                        "%s needs PESQ, which this build of libanc leaves out; build it again "
                        "without --disable-pesq",
                        name);
    return ANC_OK;
}

anc_status anc_analyses_check_length(anc_measures measures, const char *name, const char *what,
                                     size_t frames, int rate)
{
    double needed = 0;
    for (size_t n = 0; n < ANC_COUNT(table); n++) {
        const int own_rate = table[n]->rate_for(rate);
        const size_t shortest = table[n]->shortest(own_rate);
        if ((measures & table[n]->gives) && anc_resampled_length(frames, rate, own_rate) < shortest)
            needed = anc_fmax((double)shortest / own_rate, needed);
    }
    if (needed > 0)
        return ANC_FAIL(ANC_ERR_SHORT,
                        "%s is too short for %s: it has %zu frames, and needs %.0f (%.3g s)", what,
                        name, frames, ceil(needed * rate - 1e-6), needed);
    return ANC_OK;
}

static void forget(anc_analyses *analyses, size_t n)
{
    if (analyses->prepared[n].self && table[n]->release)
        table[n]->release(analyses->prepared[n].self);
    free(analyses->prepared[n].self);
    analyses->prepared[n].self = NULL;
}

/* Gives that part of the clean signal, with analysis n ready for it. */
static anc_status prepare(anc_analyses *analyses, size_t n, anc_part part, anc_speech *clean)
{
    const anc_analysis *analysis = table[n];
    ANC_TRY(anc_views_get(&analyses->clean, part,
                          analysis->rate_for(analyses->clean.whole.speech.rate), clean));
    if (analyses->prepared[n].self && anc_same_part(analyses->prepared[n].part, part))
        return ANC_OK;
    forget(analyses, n);
    void *self = analyses->prepared[n].self = anc_alloc(1, analysis->size);
    analyses->prepared[n].part = part;
    const anc_status status =
        self ? analysis->prepare(self, clean, analyses->wanted & analysis->gives) : ANC_ERR_MEMORY;
    if (status != ANC_OK)
        forget(analyses, n);
    return status;
}

anc_status anc_analyses_prepare(anc_analyses *analyses)
{
    anc_speech clean;
    for (size_t n = 0; n < ANC_COUNT(table); n++)
        if ((analyses->wanted & table[n]->gives) && table[n]->aligns_itself)
            ANC_TRY(prepare(analyses, n, analyses->clean.whole.part, &clean));
    return ANC_OK;
}

anc_status anc_analyses_run(anc_analyses *analyses, anc_part clean, anc_part degraded,
                            double *values)
{
    for (size_t n = 0; n < ANC_COUNT(table); n++) {
        if (!(analyses->wanted & table[n]->gives))
            continue;
        const bool whole = table[n]->aligns_itself;
        anc_speech ours, theirs;
        ANC_TRY(prepare(analyses, n, whole ? analyses->clean.whole.part : clean, &ours));
        ANC_TRY(anc_views_get(&analyses->degraded, whole ? analyses->degraded.whole.part : degraded,
                              ours.rate, &theirs));
        ANC_TRY(table[n]->compare(analyses->prepared[n].self, &ours, &theirs, values));
    }
    return ANC_OK;
}

void anc_analyses_release(anc_analyses *analyses)
{
    for (size_t n = 0; n < ANC_COUNT(table); n++)
        forget(analyses, n);
    anc_views_release(&analyses->clean);
    anc_views_release(&analyses->degraded);
}
