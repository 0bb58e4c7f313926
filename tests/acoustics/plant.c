#include "support/signals.h"

Test(plant, keeps_its_own_copy_of_the_paths)
{
    float *primary = white(2 * 4 * 5, 1), *secondary = white(3 * 4 * 7, 2);
    const anc_plant *plant = MAKE(anc_plant, anc_plant_create, primary, SHAPE(2, 4, 5), secondary,
                                  SHAPE(3, 4, 7), 8000, with("delay=9"));
    primary[0] = secondary[0] = 9;
    cr_assert(anc_plant_references(plant) == 2 && anc_plant_speakers(plant) == 3);
    cr_assert(anc_plant_mics(plant) == 4 && anc_plant_rate(plant) == 8000);
    cr_assert(identical(anc_plant_paths(plant, ANC_PATH_PRIMARY, NULL), white(40, 1), 40));
    cr_assert(identical(anc_plant_paths(plant, ANC_PATH_SECONDARY, NULL), white(84, 2), 84));
    cr_assert(anc_plant_paths(plant, ANC_PATH_FEEDBACK, NULL) == NULL);
    cr_assert(anc_plant_paths(plant, (anc_path)3, NULL) == NULL);
}

Test(plant, a_rig_is_limited_to_full_scale_and_a_simulation_is_not)
{
    const anc_plant *rig = MAKE(anc_plant, anc_plant_create, NULL, NULL, white(4, 1),
                                SHAPE(1, 1, 4), RATE, with("references=3"));
    cr_assert(anc_plant_references(rig) == 3);
    cr_assert(option_of(new_controller("fxlms", rig, NULL), "limit") == 1);
    cr_assert(isinf(option_of(new_controller("fxlms", random_plant(1, 1, 1, 4, NULL), NULL),
                              "limit")) != 0);
}

Test(plant, paths_that_do_not_fit_together_are_refused)
{
    anc_plant *plant;
    const float *taps = white(100, 1);
    REFUSED(anc_plant_create(&plant, taps, SHAPE(1, 2, 5), taps, SHAPE(1, 3, 5), RATE, NULL),
            ANC_ERR_MISMATCH, "(1, 2, 5)", "(1, 3, taps)");
    REFUSED(anc_plant_create(&plant, taps, SHAPE(1, 1, 5), taps, SHAPE(2, 1, 5), RATE,
                             and_floats(no_options(), "feedback", taps, 3, SHAPE(1, 2, 5))),
            ANC_ERR_MISMATCH, "feedback", "(2, 1, taps)");
    REFUSED(anc_plant_create(&plant, taps, SHAPE(1, 1, 5), taps, SHAPE(1, 1, 0), RATE, NULL),
            ANC_ERR_ARGUMENT, "no taps");
}

Test(plant, a_tap_that_is_not_finite_is_refused_by_place)
{
    anc_plant *plant;
    float *taps = white(2 * 3 * 50, 1);
    taps[(1 * 3 + 2) * 50 + 49] = INFINITY;
    REFUSED(anc_plant_create(&plant, NULL, NULL, taps, SHAPE(2, 3, 50), RATE, NULL),
            ANC_ERR_NONFINITE, "secondary path [1][2]", "infinity", "tap 49");
}

Test(plant, feedback_that_arrives_at_once_is_refused)
{
    anc_plant *plant;
    const float path[] = {1, 0.1F};
    REFUSED(anc_plant_create(&plant, NULL, NULL, path, SHAPE(1, 1, 2), RATE,
                             and_floats(no_options(), "feedback", path, 3, SHAPE(1, 1, 2))),
            ANC_ERR_ARGUMENT, "tap 0", "delay of 1");
}

Test(plant, outlives_its_handle_in_a_controller_and_a_stream)
{
    anc_plant *plant;
    OK(anc_plant_create(&plant, NULL, NULL, (float[]){2}, SHAPE(1, 1, 1), RATE, NULL));
    const anc_ctx *controller = new_controller("fxlms", plant, NULL);
    anc_stream *stream = MAKE(anc_stream, anc_stream_create, plant);
    anc_plant_destroy(anc_plant_retain(plant));
    anc_plant_destroy(plant);
    float error;
    OK(anc_stream_process(stream, NULL, (float[]){0.25F}, &error, 1));
    cr_assert(error == 0.5F && anc_plant_rate(anc_ctx_plant(controller)) == RATE);
}

Test(plant, conforming_merges_identical_channels_and_refuses_others)
{
    const anc_plant *plant = random_plant(1, 1, 1, 4, NULL);
    anc_result *result = RESULT(anc_plant_conform, plant, (float[]){1, 1, 2, 2, 3, 3}, 3, 2, RATE);
    cr_assert(anc_result_size(result, "samples", 0) == 3 &&
              anc_result_size(result, "samples", 1) == 1);
    cr_assert(identical(anc_result_floats(result, "samples"), (float[]){1, 2, 3}, 3));
    REFUSED(anc_plant_conform(&result, plant, white(6, 1), 3, 2, RATE), ANC_ERR_MISMATCH,
            "2 different channels", "mono");
    REFUSED(anc_plant_conform(&result, random_plant(2, 1, 1, 4, NULL), white(6, 1), 2, 3, RATE),
            ANC_ERR_MISMATCH, "3 channels", "2 references");
}
