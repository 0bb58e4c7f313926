#include "support/signals.h"

static anc_status fxlms_with(const anc_options *options)
{
    anc_ctx *controller = NULL;
    const anc_status status =
        anc_ctx_create(&controller, "fxlms", random_plant(1, 1, 1, 4, NULL), options);
    cr_assert((controller != NULL) == (status == ANC_OK));
    anc_ctx_destroy(controller);
    return status;
}

Test(options, an_unknown_name_is_refused_with_the_nearest_and_the_rest)
{
    REFUSED(fxlms_with(with("tap=3")), ANC_ERR_NAME, "\"tap\"", "nearest is \"taps\"", "leak");
    REFUSED(fxlms_with(with("look_ahead=3")), ANC_ERR_NAME, "nearest is \"lookahead\"");
    REFUSED(anc_sound_write("a.wav", floats(1), 1, 1, RATE, with("encoding=pcm15")), ANC_ERR_NAME,
            "nearest is \"pcm16\"");
}

Test(options, a_range_includes_its_ends_unless_it_says_otherwise)
{
    OK(fxlms_with(with("taps=1 step=2 leak=0 limit=inf")));
    REFUSED(fxlms_with(with("taps=0")), ANC_ERR_ARGUMENT, "taps 0", "at least 1");
    REFUSED(fxlms_with(with("limit=0")), ANC_ERR_ARGUMENT, "above 0");
    REFUSED(fxlms_with(with("step=2.5")), ANC_ERR_LIMIT, "step 2.5", "limit of 2");
    REFUSED(fxlms_with(with("taps=1e30")), ANC_ERR_LIMIT, "1048576");
    REFUSED(fxlms_with(with("taps=-inf")), ANC_ERR_ARGUMENT, "at least 1");
    REFUSED(fxlms_with(with("step=nan")), ANC_ERR_NONFINITE, "step is NaN");
}

Test(options, a_value_of_the_wrong_type_is_refused)
{
    REFUSED(fxlms_with(with("taps=2.5")), ANC_ERR_ARGUMENT, "whole number");
    REFUSED(fxlms_with(with("taps=many")), ANC_ERR_ARGUMENT, "must be a number");
    REFUSED(fxlms_with(with("guard=2")), ANC_ERR_ARGUMENT, "true or false");
    REFUSED(fxlms_with(with("coefficients=zero")), ANC_ERR_ARGUMENT, "array of numbers");
    REFUSED(fxlms_with(and_floats(no_options(), "step", floats(2), 1, SHAPE(2))), ANC_ERR_ARGUMENT,
            "must be a number");
    REFUSED(fxlms_with(and_floats(no_options(), "coefficients", (float[]){0, NAN}, 1, SHAPE(2))),
            ANC_ERR_NONFINITE, "index 1");
    REFUSED(anc_sound_write("a.wav", floats(1), 1, 1, RATE, with("encoding=1")), ANC_ERR_ARGUMENT,
            "must be a name");
}

Test(options, setting_again_replaces_and_arrays_are_copied_in_either_precision)
{
    anc_options *options = with("coefficients=none step=9 step=0.5");
    double filter[] = {1, -2, 3};
    OK(anc_options_set_doubles(options, "coefficients", filter, 1, SHAPE(3)));
    filter[0] = 9;
    const anc_ctx *controller = new_controller("fxlms", random_plant(1, 1, 1, 4, NULL), options);
    cr_assert(option_of(controller, "step") == 0.5 &&
              identical(coefficients_of(controller), (float[]){1, -2, 3}, 3));
}

Test(options, a_refused_setting_leaves_them_usable)
{
    anc_options *options = no_options();
    char name[200] = {0};
    memset(name, 'x', sizeof name - 1);
    REFUSED(anc_options_set_number(options, name, 1), ANC_ERR_LIMIT, "name");
    REFUSED(anc_options_set_floats(options, "a", floats(1), 5, SHAPE(1, 1, 1, 1, 1)), ANC_ERR_LIMIT,
            "5 axes");
    OK(anc_options_set_number(options, "taps", 3));
    OK(fxlms_with(options));
}
