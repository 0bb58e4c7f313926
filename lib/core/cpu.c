#include "config.h" /* first, for sched_getaffinity */

#include "core/cpu.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *anc_tier_name(anc_tier tier)
{
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    return names[tier];
}

anc_tier anc_tier_supported(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq"))
        return ANC_TIER_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return ANC_TIER_AVX2;
#endif
    return ANC_TIER_BASELINE;
}

anc_tier anc_tier_chosen(void)
{
    const char *cap = getenv("ANC_SIMD");
    const anc_tier best = anc_tier_supported();
    for (anc_tier tier = ANC_TIER_BASELINE; cap && tier < best; tier++)
        if (strcmp(cap, anc_tier_name(tier)) == 0)
            return tier;
    return best;
}

size_t anc_processor_count(void)
{
#ifdef HAVE_SCHED_GETAFFINITY
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}
