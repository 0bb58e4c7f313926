/* Points for a quiet zone. */
#include "acoustics/room.h"
#include "core/error.h"
#include "core/limit.h"
#include "core/random.h"
#include "core/util.h"

#include <math.h>

typedef struct {
    bool surface;
    uint64_t seed;
} settings;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(settings, surface, FLAG), .description = "Draw from the surface, not the volume"},
    {ANC_SEED_OPTION(settings, "the points")},
    {0},
};

const anc_signature anc_sphere_signature = {
    "sphere", "Points drawn uniformly from a sphere", {options_table}};

anc_status anc_sphere(anc_result **result, const double *centre, double radius, size_t count,
                      const anc_options *options)
{
    settings given;
    ANC_REQUIRE(result);
    ANC_REQUIRE(centre);
    ANC_TRY(anc_check_count("points", count, ANC_MAX_MICS));
    ANC_TRY(anc_options_parse(options, &anc_sphere_signature, (void *[]){&given}));
    if (!isfinite(fabs(centre[0]) + fabs(centre[1]) + fabs(centre[2]) + radius) || radius < 0)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "a sphere at (%g, %g, %g) with a radius of %g m is impossible; all must be "
                        "finite, and the radius not negative",
                        centre[0], centre[1], centre[2], radius);

    anc_record record = {0};
    double *point = anc_record_array(&record, "points", ANC_VALUE_DOUBLES, 2,
                                     (size_t[]){count, ANC_AXES}, NULL);
    anc_random random = anc_random_start(given.seed, 0);
    for (size_t n = 0; point && n < count; n++, point += ANC_AXES) {
        /* On a sphere, the height is uniform (Archimedes). */
        const double height = 2 * anc_random_uniform(&random) - 1;
        const double angle = 2 * ANC_PI * anc_random_uniform(&random);
        const double distance = given.surface ? radius : radius * cbrt(anc_random_uniform(&random));
        const double across = distance * sqrt(1 - height * height);
        point[0] = centre[0] + across * cos(angle);
        point[1] = centre[1] + across * sin(angle);
        point[2] = centre[2] + distance * height;
    }
    return anc_record_finish(&record, ANC_OK, result);
}
