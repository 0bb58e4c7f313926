#include "core/error.h"
#include "core/limit.h"
#include "core/util.h"
#include "metric/analyses.h"
#include "metric/metric.h"

#include <stdio.h>
#include <string.h>

static const anc_metric *const per_channel[] = {
    &anc_nmse, &anc_nmse_over_time, &anc_band_reduction, &anc_worst_amplification, &anc_snr,
};

const anc_metric *anc_metric_at(size_t index)
{
    if (index < ANC_COUNT(per_channel))
        return per_channel[index];
    index -= ANC_COUNT(per_channel);
    return index < anc_speech_metric_count ? &anc_speech_metrics[index] : NULL;
}

const char *anc_metric_name(size_t index)
{
    const anc_metric *metric = anc_metric_at(index);
    return metric ? metric->signature.name : NULL;
}

static anc_status add_metric(anc_metric_list *list, const char *name)
{
    size_t index;
    if (strcmp(name, "pesq") == 0)
        return ANC_FAIL(ANC_ERR_NAME,
                        "\"pesq\" could be any of four scales; choose pesq_raw (P.862), pesq_nb "
                        "(P.862.1), pesq_wb (P.862.2, as in most papers) or pesq_wb_c2 (that with "
                        "Corrigendum 2)");
    ANC_TRY(anc_find_name("metric", name, anc_metric_name, &index));
    ANC_TRY(anc_check_count("metrics", list->count + 1, ANC_COUNT(list->metrics)));
    list->metrics[list->count++] = anc_metric_at(index);
    return ANC_OK;
}

anc_status anc_metric_list_parse(anc_metric_list *list, const char *names, int rate)
{
    static const char separators[] = " ,\t\r\n";
    list->count = 0;
    for (const char *at = names + strspn(names, separators); *at; at += strspn(at, separators)) {
        const size_t length = strcspn(at, separators);
        char name[ANC_NAME_SIZE];
        (void)snprintf(name, sizeof name, "%.*s", (int)anc_min(length, sizeof name - 1), at);
        ANC_TRY(add_metric(list, name));
        at += length;
    }
    ANC_TRY(anc_check_count("metrics", list->count, ANC_COUNT(list->metrics)));
    ANC_TRY(anc_check_rate(rate));
    for (size_t m = 0; m < list->count; m++) {
        const anc_metric *metric = list->metrics[m];
        if (rate < metric->min_rate)
            return ANC_FAIL(ANC_ERR_ARGUMENT, "%s needs a rate of at least %d Hz, not %d; %s",
                            metric->signature.name, metric->min_rate, rate,
                            rate < ANC_NARROWBAND_RATE ? "speech has more than that carries"
                                                       : "use pesq_nb or pesq_raw for narrowband");
        ANC_TRY(anc_analyses_available(anc_metric_needs(metric, rate), metric->signature.name));
    }
    return ANC_OK;
}

double *anc_scores_add(anc_record *scores, const char *name, const anc_pair *pair)
{
    return anc_record_array(scores, name, ANC_VALUE_DOUBLES, 1, &pair->channels, NULL);
}
