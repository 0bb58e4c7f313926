#include "support/check.h"

enum { POINTS = 4096 };
static const double centre[] = {1, -2, 3};

static const double *draw(const anc_options *options)
{
    return anc_result_doubles(RESULT(anc_sphere, centre, 2, POINTS, options), "points");
}

static double distance(const double *point)
{
    return hypot(hypot(point[0] - centre[0], point[1] - centre[1]), point[2] - centre[2]);
}

Test(sphere, an_eighth_of_the_volume_is_within_half_the_radius)
{
    const double *points = draw(NULL);
    double inner = 0;
    for (size_t n = 0; n < POINTS; n++) {
        cr_assert(distance(points + 3 * n) <= 2);
        inner += distance(points + 3 * n) < 1;
    }
    NEAR(inner / POINTS, 0.125, 0.02);
}

Test(sphere, the_surface_is_covered_alike_along_each_axis)
{
    const double *points = draw(with("surface=1"));
    for (size_t axis = 0; axis < 3; axis++) {
        double mean = 0, square = 0;
        for (size_t n = 0; n < POINTS; n++) {
            NEAR(distance(points + 3 * n), 2, 1e-12);
            mean += points[3 * n + axis] / POINTS;
            square += pow(points[3 * n + axis] - centre[axis], 2) / POINTS;
        }
        NEAR(mean, centre[axis], 0.07);
        NEAR(square, 4.0 / 3, 0.07);
    }
}

Test(sphere, the_seed_decides_the_points)
{
    cr_assert(draw(with("seed=7"))[100] == draw(with("seed=7"))[100]);
    cr_assert(draw(with("seed=7"))[100] != draw(with("seed=8"))[100]);
}

Test(sphere, an_impossible_one_is_refused)
{
    anc_result *result;
    REFUSED(anc_sphere(&result, centre, -1, 5, NULL), ANC_ERR_ARGUMENT, "radius of -1");
    REFUSED(anc_sphere(&result, centre, NAN, 5, NULL), ANC_ERR_ARGUMENT, "finite");
    REFUSED(anc_sphere(&result, centre, 1, 0, NULL), ANC_ERR_ARGUMENT, "at least one");
}
