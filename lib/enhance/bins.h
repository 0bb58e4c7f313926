/* Arithmetic on bins that several methods share. It is inline, to be vectorised with its caller. */
#ifndef ANC_ENHANCE_BINS_H
#define ANC_ENHANCE_BINS_H

#include "dsp/elementary.h"

#include <math.h>
#include <stddef.h>

/* A loop in which no pass reads what another writes. */
#define EACH_BIN(k, count) ANC_INDEPENDENT for (size_t k = 0; (k) < (count); (k)++)

/* Continues an array of bins past both ends, as a real signal's spectrum does. */
static inline void anc_mirror_bins(float *values, size_t bins, size_t reach)
{
    for (size_t n = 1; n <= reach; n++) {
        *(values - n) = values[n];
        values[bins - 1 + n] = values[bins - 1 - n];
    }
}

static inline float anc_mean_of_five(const float *centre)
{
    return 0.2F * (centre[-2] + centre[-1] + centre[0] + centre[1] + centre[2]);
}

/* For a bound that is not negative, floats compare as their bits do. That is one instruction, where
 * a comparison with a constant float is two, or a branch. */
static inline float anc_at_most(float value, float most)
{
    const anc_float_bits a = {value}, b = {most},
                         lesser = {.bits = a.bits < b.bits ? a.bits : b.bits};
    return lesser.value;
}

static inline float anc_at_least(float value, float least)
{
    const anc_float_bits a = {value}, b = {least},
                         greater = {.bits = a.bits > b.bits ? a.bits : b.bits};
    return greater.value;
}

/* Straight between the powers of two, so within 0.09 of an octave. Of a normal positive float. */
static inline float anc_rough_log2(float value)
{
    const anc_float_bits number = {value};
    return 0x1p-23F * (float)number.bits - 127;
}

/* Its inverse, for an exponent within +-126. */
static inline float anc_rough_exp2(float exponent)
{
    const anc_float_bits number = {.bits = (int32_t)(0x1p23F * (exponent + 127))};
    return number.value;
}

/* The squares of Ephraim and Malah's two gains are both w f(v) / posterior, with w = prior / (1 +
 * prior) and v = w posterior. Each f(v) - v is a rational function here, fitted to within 4e-6 of
 * f. */
#define ANC_LARGEST_V 1e6F

/* For the logarithm of the amplitude (1985): f = v exp(E1(v)). */
static inline float anc_log_mmse_square(float prior, float posterior)
{
    const float w = prior / (1 + prior), v = w * posterior,
                u = v < ANC_LARGEST_V ? v : ANC_LARGEST_V;
    const float above = 0.56146159F + u * (-0.10660044F + u * 0.0051830765F);
    const float below =
        1 + u * (0.59140672F +
                 u * (0.21962304F + u * (0.055736488F + u * (0.0063776904F + u * 0.0022503027F))));
    return w * (w + above / (below * posterior + 1e-20F));
}

/* For the amplitude (1984): f = pi / 4 exp(-v) ((1 + v) I0(v / 2) + v I1(v / 2))^2. */
static inline float anc_stsa_square(float prior, float posterior)
{
    const float w = prior / (1 + prior), v = w * posterior,
                u = v < ANC_LARGEST_V ? v : ANC_LARGEST_V;
    const float above =
        0.78539767F +
        u * (0.37886462F + u * (0.14015637F + u * (0.026657086F + u * 0.0038430711F)));
    const float below =
        1 + u * (0.75559347F + u * (0.26014206F + u * (0.051631262F + u * 0.0076833305F)));
    return w * (w + above / (below * posterior + 1e-20F));
}

#endif
