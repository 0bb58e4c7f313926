/* Small arithmetic that every layer uses. */
#ifndef ANC_CORE_UTIL_H
#define ANC_CORE_UTIL_H

#include <stddef.h>
#include <stdint.h>

#define ANC_PI 3.14159265358979323846
#define ANC_COUNT(array) (sizeof(array) / sizeof *(array))

/* Before a loop whose turns do not depend on each other, so that it is vectorised. */
#ifdef __clang__
#define ANC_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define ANC_INDEPENDENT _Pragma("GCC ivdep")
#endif

static inline size_t anc_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t anc_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* The same for places that may lie before the start of a signal. */
static inline ptrdiff_t anc_earlier(ptrdiff_t a, ptrdiff_t b)
{
    return a < b ? a : b;
}

static inline ptrdiff_t anc_later(ptrdiff_t a, ptrdiff_t b)
{
    return a > b ? a : b;
}

static inline ptrdiff_t anc_within(ptrdiff_t place, ptrdiff_t first, ptrdiff_t last)
{
    return anc_earlier(anc_later(place, first), last);
}

/* fmax() without its care for NaN, so that it is one instruction. */
static inline double anc_fmax(double a, double b)
{
    return a > b ? a : b;
}

static inline float anc_fmaxf(float a, float b)
{
    return a > b ? a : b;
}

static inline float anc_fminf(float a, float b)
{
    return a < b ? a : b;
}

static inline double anc_clamp(double value, double least, double most)
{
    return value < most ? anc_fmax(value, least) : most;
}

static inline size_t anc_divide_up(size_t a, size_t b)
{
    return a / b + (a % b != 0);
}

/* These stick at SIZE_MAX, which is past every limit. */
static inline size_t anc_times(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static inline size_t anc_plus(size_t a, size_t b)
{
    size_t sum;
    return __builtin_add_overflow(a, b, &sum) ? SIZE_MAX : sum;
}

static inline size_t anc_product(size_t rank, const size_t *shape)
{
    size_t product = 1;
    for (size_t axis = 0; axis < rank; axis++)
        product = anc_times(product, shape[axis]);
    return product;
}

static inline size_t anc_power_of_two(size_t at_least)
{
    size_t power = 1;
    while (power < at_least)
        power *= 2;
    return power;
}

#endif
