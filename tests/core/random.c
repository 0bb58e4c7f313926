#include "support/check.h"

#include "core/random.h"

enum { DRAWS = 200000 };

Test(random, gives_the_published_splitmix64_sequence)
{
    anc_random random = {.counter = 1234567};
    cr_assert(anc_random_bits(&random) == UINT64_C(6457827717110365317));
    cr_assert(anc_random_bits(&random) == UINT64_C(3203168211198807973));
}

Test(random, uniform_numbers_fill_the_unit_interval_evenly)
{
    anc_random random = anc_random_start(1, 0);
    double shares[10] = {0};
    for (int n = 0; n < DRAWS; n++) {
        const double value = anc_random_uniform(&random);
        cr_assert(value >= 0 && value < 1);
        shares[(int)(10 * value)] += 1.0 / DRAWS;
    }
    for (size_t tenth = 0; tenth < 10; tenth++)
        NEAR(shares[tenth], 0.1, 0.003);
}

Test(random, normal_numbers_have_a_gaussians_moments)
{
    const double expected[] = {0, 1, 0, 3}, tolerances[] = {0.01, 0.015, 0.04, 0.1};
    for (int power = 1; power <= 4; power++) {
        anc_random random = anc_random_start(2, 0);
        double sum = 0;
        for (int n = 0; n < DRAWS; n++)
            sum += pow(anc_random_normal(&random), power);
        NEAR(sum / DRAWS, expected[power - 1], tolerances[power - 1]);
    }
}

Test(random, neighbouring_seeds_and_streams_are_uncorrelated)
{
    anc_random a = anc_random_start(0, 1), b = anc_random_start(1, 0), c = anc_random_start(0, 0);
    double ab = 0, ac = 0;
    for (int n = 0; n < DRAWS; n++) {
        const double value = anc_random_normal(&a);
        ab += value * anc_random_normal(&b) / DRAWS;
        ac += value * anc_random_normal(&c) / DRAWS;
    }
    NEAR(ab, 0, 0.01);
    NEAR(ac, 0, 0.01);
}
