#include "core/random.h"

#include <math.h>

/* SplitMix64 (Steele, Lea and Flood 2014): a counter, scrambled. */
static uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

anc_random anc_random_start(uint64_t seed, uint64_t stream)
{
    return (anc_random){.counter = scramble(scramble(seed) + stream)};
}

uint64_t anc_random_bits(anc_random *random)
{
    random->counter += UINT64_C(0x9e3779b97f4a7c15);
    return scramble(random->counter);
}

double anc_random_uniform(anc_random *random)
{
    return (double)(anc_random_bits(random) >> 11) * 0x1p-53;
}

/* Marsaglia's polar method, which gives two at a time. */
double anc_random_normal(anc_random *random)
{
    random->has_spare = !random->has_spare;
    if (!random->has_spare)
        return random->spare;
    double x, y, square;
    do {
        x = 2 * anc_random_uniform(random) - 1;
        y = 2 * anc_random_uniform(random) - 1;
        square = x * x + y * y;
    } while (square >= 1 || square == 0);
    const double scale = sqrt(-2 * log(square) / square);
    random->spare = y * scale;
    return x * scale;
}
