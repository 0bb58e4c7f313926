/* The processor: which vector instructions it has, how many there are, and denormals. */
#ifndef ANC_CORE_CPU_H
#define ANC_CORE_CPU_H

#include <stddef.h>
#include <stdint.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

/* The baseline is SSE2 on x86-64 and NEON on 64-bit Arm. */
typedef enum { ANC_TIER_BASELINE, ANC_TIER_AVX2, ANC_TIER_AVX512, ANC_TIER_COUNT } anc_tier;

const char *anc_tier_name(anc_tier tier);

/* The best that the processor has, and that capped by the environment variable ANC_SIMD. */
anc_tier anc_tier_supported(void);
anc_tier anc_tier_chosen(void);

/* How many this process may run on. */
size_t anc_processor_count(void);

typedef uint64_t anc_float_mode;

static inline void anc_float_mode_set(anc_float_mode mode)
{
#if defined __SSE__
    _mm_setcsr((unsigned)mode);
#elif defined __aarch64__
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
#else
    (void)mode;
#endif
}

/* Makes this thread treat denormals as zero, since a decaying signal would otherwise slow to a
 * crawl. Gives the caller's mode, to be set again before returning to them. */
static inline anc_float_mode anc_flush_denormals(void)
{
    anc_float_mode mode = 0;
#if defined __SSE__
    mode = _mm_getcsr();
    anc_float_mode_set(mode | 0x8040); /* flush-to-zero and denormals-are-zero */
#elif defined __aarch64__
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    anc_float_mode_set(mode | 1 << 24);
#endif
    return mode;
}

#endif
