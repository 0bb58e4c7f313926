/* A size past a limit is refused before any work. The arrays here are far too short for the sizes
 * that they claim, so reading one would show. */
#include "support/signals.h"

#include <stdint.h>
#include <sys/resource.h>

static const float one[1] = {1};
static const double point[3] = {1, 1, 1};

static void check_little_memory_was_touched(void)
{
    struct rusage usage;
    cr_assert(getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss < 1000000 /* KiB */);
}

Test(limit, oversized_plants_are_refused)
{
    anc_plant *plant;
    REFUSED(anc_plant_create(&plant, one, SHAPE(65, 1, 1), one, SHAPE(1, 1, 1), RATE, NULL),
            ANC_ERR_LIMIT, "65 references", "64");
    REFUSED(anc_plant_create(&plant, NULL, NULL, one, SHAPE(65, 1, 1), RATE, NULL), ANC_ERR_LIMIT,
            "65 loudspeakers", "64");
    REFUSED(anc_plant_create(&plant, NULL, NULL, one, SHAPE(1, 4097, 1), RATE, NULL), ANC_ERR_LIMIT,
            "4097 microphones", "4096");
    REFUSED(anc_plant_create(&plant, NULL, NULL, one, SHAPE(1, 1, SIZE_MAX), RATE, NULL),
            ANC_ERR_LIMIT, "taps", "1048576");
    REFUSED(anc_plant_create(&plant, NULL, NULL, one, SHAPE(1, 1, 1), RATE, with("delay=1048576")),
            ANC_ERR_LIMIT, "with the delay");
    REFUSED(anc_plant_create(&plant, NULL, NULL, one, SHAPE(64, 4096, 1 << 20), RATE, NULL),
            ANC_ERR_LIMIT, "8 GiB");
    REFUSED(anc_plant_create(&plant, NULL, NULL, one, SHAPE(1, 1, 1), 999, NULL), ANC_ERR_LIMIT,
            "999 Hz", "1000 to 768000");
    REFUSED(anc_plant_create(&plant, NULL, NULL, one, SHAPE(1, 1, 1), 768001, NULL), ANC_ERR_LIMIT,
            "768001 Hz");
}

Test(limit, oversized_rooms_are_refused)
{
    const anc_room *room = MAKE(anc_room, anc_room_create, (double[]){3, 4, 2}, with("t60=100"));
    anc_result *result;
    REFUSED(anc_room_rir(&result, room, point, (double[]){2, 2, 1}, 1, NULL), ANC_ERR_LIMIT,
            "1600000 taps", "give taps");
    REFUSED(anc_room_rir(&result, room, point, (double[]){2, 2, 1}, 1, with("taps=1e6")),
            ANC_ERR_LIMIT, "images", "fewer taps");
    REFUSED(anc_room_rir(&result, room, point, point, 4097, NULL), ANC_ERR_LIMIT,
            "4097 microphones");
    REFUSED(anc_sphere(&result, point, 1, SIZE_MAX, NULL), ANC_ERR_LIMIT, "points");
}

Test(limit, oversized_controllers_streams_and_designs_are_refused)
{
    anc_plant *plant = random_plant(64, 64, 64, 1, with("delay=1000000"));
    anc_ctx *controller;
    anc_stream *stream;
    REFUSED(anc_ctx_create(&controller, "fixed", plant, with("taps=1048576")), ANC_ERR_LIMIT,
            "8 GiB");
    REFUSED(anc_ctx_create(&controller, "fxlms", random_plant(64, 64, 1, 1, NULL),
                           with("taps=1048576")),
            ANC_ERR_LIMIT, "8 GiB");
    REFUSED(anc_stream_create(&stream, plant), ANC_ERR_LIMIT, "8 GiB");
    REFUSED(anc_design(&controller, &plant, 1, (const float *[]){one}, SHAPE(1000), 1, 64, NULL),
            ANC_ERR_LIMIT, "8 GiB");
    check_little_memory_was_touched();
}

Test(limit, oversized_signals_are_refused)
{
    const anc_plant *plant = random_plant(1, 1, 1, 1, NULL);
    anc_result *result;
    metric_ctx *scorer;
    REFUSED(
        anc_simulate(&result, plant, new_controller("fixed", plant, NULL), one, SIZE_MAX, 1, NULL),
        ANC_ERR_LIMIT, "8 GiB");
    REFUSED(anc_metric_create(&scorer, one, SIZE_MAX / 2 + 1, 2, RATE, "nmse", NULL), ANC_ERR_LIMIT,
            "8 GiB");
    REFUSED(anc_resample(&result, one, 1, 1, RATE, 0), ANC_ERR_LIMIT, "0 Hz");
    REFUSED(anc_noise(&result, "white", INFINITY, NULL), ANC_ERR_LIMIT, "8 GiB");
    REFUSED(anc_options_set_floats(no_options(), "a", one, 2, SHAPE(SIZE_MAX / 2 + 1, 2)),
            ANC_ERR_LIMIT, "8 GiB");
    check_little_memory_was_touched();
}
