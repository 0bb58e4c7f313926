/* Compiled once for each tier. A vector holds the same frame of as many segments as it has
 * lanes. */
#include "core/util.h"
#include "dsp/vector.h"
#include "metric/envelopes.h"

#include <math.h>

enum { BANDS = ANC_STOI_BANDS, LENGTH = ANC_STOI_SEGMENT };

#define CLIPPING 6.623413251903491F /* 1 + 10^(15 / 20): distortion of at most 15 dB */

/* From a sum of squares to the scale that makes it 1. Something with no length stays zero. */
INLINE void normalise(vector *squares)
{
    float *lanes = (float *)squares;
    KEEP_LOOP
    for (size_t n = 0; n < LANES; n++)
        lanes[n] = 1 / (sqrtf(lanes[n]) + 1e-18F);
}

/* Of `count` vectors that lie `stride` floats apart. */
typedef struct {
    const float *first;
    size_t stride;
} rows;

#define ROW(of, n) AT((of).first + (n) * (of).stride)

INLINE void add_correlations(vector *sums, rows a, rows b, size_t count)
{
    vector a_mean = {0}, b_mean = {0}, a_scale = {0}, b_scale = {0}, both = {0};
    for (size_t n = 0; n < count; n++) {
        a_mean += ROW(a, n);
        b_mean += ROW(b, n);
    }
    a_mean /= (float)count;
    b_mean /= (float)count;
    for (size_t n = 0; n < count; n++) {
        const vector x = ROW(a, n) - a_mean, y = ROW(b, n) - b_mean;
        a_scale += x * x;
        b_scale += y * y;
        both += x * y;
    }
    normalise(&a_scale);
    normalise(&b_scale);
    *sums += both * a_scale * b_scale;
}

/* Each degraded envelope is brought to the clean one's energy, and clipped. */
static void add_stoi(vector *sums, const float *clean, const float *degraded, size_t stride)
{
    for (size_t b = 0; b < BANDS; b++, clean += stride, degraded += stride) {
        vector clean_scale = {0}, scale = {0}, clipped[LENGTH];
        for (size_t n = 0; n < LENGTH; n++) {
            clean_scale += AT(clean + n) * AT(clean + n);
            scale += AT(degraded + n) * AT(degraded + n);
        }
        normalise(&clean_scale);
        normalise(&scale);
        scale /= clean_scale;
        for (size_t n = 0; n < LENGTH; n++) {
            const vector scaled = scale * AT(degraded + n), most = CLIPPING * AT(clean + n);
            const int_vector below = scaled < most;
            clipped[n] = (vector)(((int_vector)scaled & below) | ((int_vector)most & ~below));
        }
        add_correlations(sums, (rows){clean, 1}, (rows){(float *)clipped, LANES}, LENGTH);
    }
}

static void standardise_bands(vector (*spectra)[BANDS], const float *envelopes, size_t stride)
{
    for (size_t b = 0; b < BANDS; b++, envelopes += stride) {
        vector mean = {0}, scale = {0};
        for (size_t n = 0; n < LENGTH; n++)
            mean += AT(envelopes + n);
        mean /= (float)LENGTH;
        for (size_t n = 0; n < LENGTH; n++)
            scale += (AT(envelopes + n) - mean) * (AT(envelopes + n) - mean);
        normalise(&scale);
        for (size_t n = 0; n < LENGTH; n++)
            spectra[n][b] = scale * (AT(envelopes + n) - mean);
    }
}

static void add_estoi(vector *sums, const float *clean, const float *degraded, size_t stride)
{
    vector x[LENGTH][BANDS], y[LENGTH][BANDS];
    standardise_bands(x, clean, stride);
    standardise_bands(y, degraded, stride);
    for (size_t n = 0; n < LENGTH; n++)
        add_correlations(sums, (rows){(float *)x[n], LANES}, (rows){(float *)y[n], LANES}, BANDS);
}

double TABLE_OF(anc_correlate_envelopes, ANC_TIER)(const float *clean, const float *degraded,
                                                   size_t stride, size_t frames, bool extended)
{
    const size_t segments = frames - LENGTH + 1;
    double sum = 0;
    for (size_t first = 0; first < segments; first += LANES) {
        vector sums = {0};
        (extended ? add_estoi : add_stoi)(&sums, clean + first, degraded + first, stride);
        for (size_t s = 0; s < anc_min(LANES, segments - first); s++)
            sum += sums[s];
    }
    return anc_clamp(sum / (double)(segments * (extended ? LENGTH : BANDS)), -1, 1);
}
