/* Seeded random numbers: the same seed gives the same stream. */
#ifndef ANC_CORE_RANDOM_H
#define ANC_CORE_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t counter;
    double spare;
    bool has_spare;
} anc_random;

/* Streams of one seed are independent of each other, so that each task can have its own. */
anc_random anc_random_start(uint64_t seed, uint64_t stream);

uint64_t anc_random_bits(anc_random *random);
double anc_random_uniform(anc_random *random); /* in [0, 1) */
double anc_random_normal(anc_random *random);

#endif
