#include "support/signals.h"

static const double size[] = {3, 4, 2}, source[] = {1.5, 1, 1}, mic[] = {1.5, 3, 1};

static anc_room *papers_room(void)
{
    return MAKE(anc_room, anc_room_create, size, NULL);
}

Test(room, too_short_a_t60_is_refused_with_a_shortest_that_works)
{
    anc_room *room;
    REFUSED(anc_room_create(&room, size, with("t60=0.05")), ANC_ERR_ARGUMENT, "0.05 s", "3 x 4 x 2",
            "shortest is 0.0744");
    MAKE(anc_room, anc_room_create, size, with("t60=0.0744"));
}

Test(room, impossible_sizes_and_walls_are_refused)
{
    anc_room *room = NULL;
    const double sides[] = {0, -1, NAN, INFINITY, 1e9};
    for (size_t n = 0; n < COUNT(sides); n++)
        REFUSED(anc_room_create(&room, (double[]){3, sides[n], 2}, NULL), ANC_ERR_ARGUMENT,
                "each side must be");
    REFUSED(anc_room_create(&room, size, with("absorption=1.5")), ANC_ERR_ARGUMENT, "1.5",
            "0 to 1");
    REFUSED(anc_room_create(&room, size, with("absorption=0.5 t60=1")), ANC_ERR_ARGUMENT,
            "not both");
    REFUSED(anc_room_create(&room, size,
                            and_floats(no_options(), "absorption", floats(3), 1, SHAPE(3))),
            ANC_ERR_ARGUMENT, "3 values", "6 walls");
    cr_assert(room == NULL);
}

Test(room, misplaced_points_are_refused_by_name)
{
    const anc_room *room = papers_room();
    anc_result *result;
    anc_plant *plant;
    REFUSED(anc_room_rir(&result, room, source, (double[]){1, 1, 1, 1, 4.5, 1}, 2, NULL),
            ANC_ERR_ARGUMENT, "microphone 1", "4.5", "outside", "from 0 to");
    REFUSED(anc_room_rir(&result, room, (double[]){1, NAN, 1}, mic, 1, NULL), ANC_ERR_NONFINITE,
            "source 0", "finite");
    REFUSED(anc_room_rir(&result, room, source, source, 1, NULL), ANC_ERR_ARGUMENT,
            "microphone 0 is on source 0", "1 mm");
    REFUSED(anc_room_plant(&plant, room, source, 1, mic, 1, mic, 1, NULL), ANC_ERR_ARGUMENT,
            "is on loudspeaker 0");
    REFUSED(anc_room_plant(&plant, room, source, 1, (double[]){-0.1, 1, 1}, 1, mic, 1, NULL),
            ANC_ERR_ARGUMENT, "loudspeaker 0", "outside");
}

Test(room, too_few_taps_for_the_direct_sound_are_refused_with_a_remedy)
{
    anc_result *result;
    REFUSED(anc_room_rir(&result, papers_room(), source, mic, 1, with("taps=64")), ANC_ERR_ARGUMENT,
            "64 taps", "93.3 samples", "158 taps or more");
}

Test(room, responses_last_the_t60_by_default)
{
    const anc_result *result = RESULT(anc_room_rir, papers_room(), source, mic, 1, NULL);
    cr_assert(anc_result_size(result, "responses", 0) == 1);
    cr_assert(anc_result_size(result, "responses", 1) == 3200);
}

static void check_paths(const anc_plant *plant, anc_path which, const double *from, size_t inputs,
                        const double *to, size_t outputs)
{
    size_t shape[3];
    const float *paths = anc_plant_paths(plant, which, shape);
    cr_assert(shape[0] == inputs && shape[1] == outputs && shape[2] == 400);
    for (size_t n = 0; n < inputs; n++) {
        const anc_result *rir =
            RESULT(anc_room_rir, papers_room(), from + 3 * n, to, outputs, with("taps=400"));
        cr_assert(identical(paths + n * outputs * 400, anc_result_floats(rir, "responses"),
                            outputs * 400));
    }
}

Test(room, a_plant_holds_the_response_between_each_pair_of_points)
{
    const double sources[] = {1, 1, 1, 2, 1, 1.2}, speakers[] = {1, 2, 1, 1.5, 2, 1, 2, 2.2, 0.5};
    const double mics[] = {1, 3, 1, 1.3, 3, 1, 1.6, 3, 1.4, 2, 3.5, 1};
    const anc_plant *plant = MAKE(anc_plant, anc_room_plant, papers_room(), sources, 2, speakers, 3,
                                  mics, 4, with("taps=400 feedback=1 delay=5"));
    check_paths(plant, ANC_PATH_PRIMARY, sources, 2, mics, 4);
    check_paths(plant, ANC_PATH_SECONDARY, speakers, 3, mics, 4);
    check_paths(plant, ANC_PATH_FEEDBACK, speakers, 3, sources, 2);
}
