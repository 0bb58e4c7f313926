#include "core/util.h"
#include "metric/metric.h"

static const anc_metric *const metrics[] = {
    &anc_nmse, &anc_nmse_over_time, &anc_band_reduction, &anc_worst_amplification, &anc_snr,
};

const anc_metric *anc_metric_at(size_t index)
{
    return index < ANC_COUNT(metrics) ? metrics[index] : NULL;
}

const char *anc_metric_name(size_t index)
{
    return index < ANC_COUNT(metrics) ? metrics[index]->signature.name : NULL;
}

double *anc_scores_add(anc_record *scores, const char *name, const anc_pair *pair)
{
    return anc_record_array(scores, name, ANC_VALUE_DOUBLES, 1, &pair->channels, NULL);
}
