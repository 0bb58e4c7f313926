#include "core/limit.h"

#include "core/error.h"

#include <stdint.h>

anc_status anc_check_count(const char *what, size_t count, size_t most)
{
    if (count == 0)
        return ANC_FAIL(ANC_ERR_ARGUMENT, "there are no %s; give at least one", what);
    if (count > most)
        return ANC_FAIL(ANC_ERR_LIMIT, "%zu %s is past the limit of %zu", count, what, most);
    return ANC_OK;
}

anc_status anc_check_rate(int rate)
{
    if (rate < ANC_MIN_RATE || rate > ANC_MAX_RATE)
        return ANC_FAIL(ANC_ERR_LIMIT, "a rate of %d Hz is outside the limits, %d to %d Hz", rate,
                        ANC_MIN_RATE, ANC_MAX_RATE);
    return ANC_OK;
}

anc_status anc_check_bytes(const char *what, double bytes)
{
    const double gibibyte = 1 << 30;
    if (bytes > ANC_MAX_BYTES || bytes >= (double)SIZE_MAX)
        return ANC_FAIL(ANC_ERR_LIMIT,
                        "%s would need %.3g GiB, past the limit of %g GiB; use fewer channels, "
                        "taps or frames",
                        what, bytes / gibibyte, ANC_MAX_BYTES / gibibyte);
    return ANC_OK;
}
