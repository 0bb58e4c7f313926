#include "dsp/kernels.h"

const anc_kernel_table *anc_kernels = &anc_kernels_baseline;
static anc_tier tier_in_use = ANC_TIER_BASELINE;

const anc_kernel_table *anc_kernels_for(anc_tier tier)
{
    static const anc_kernel_table *const tables[ANC_TIER_COUNT] = {
        &anc_kernels_baseline,
#ifdef __x86_64__
        &anc_kernels_avx2,
        &anc_kernels_avx512,
#endif
    };
    return tier <= anc_tier_supported() ? tables[tier] : NULL;
}

__attribute__((constructor)) static void choose_kernels(void)
{
    tier_in_use = anc_tier_chosen();
    anc_kernels = anc_kernels_for(tier_in_use);
}

anc_tier anc_kernels_tier(void)
{
    return tier_in_use;
}
