#include "support/check.h"

Test(result, lists_its_names_in_order_with_types_and_shapes)
{
    const anc_result *noise = RESULT(anc_noise, "white", 0.01, NULL);
    cr_assert_str_eq(anc_result_name(noise, 0), "samples");
    cr_assert_str_eq(anc_result_name(noise, 1), "rate");
    cr_assert(anc_result_name(noise, 2) == NULL);
    cr_assert(anc_result_type(noise, "samples") == ANC_VALUE_FLOATS &&
              anc_result_type(noise, "rate") == ANC_VALUE_INTEGER);
    cr_assert(anc_result_rank(noise, "samples") == 2 && anc_result_rank(noise, "rate") == 0);
    cr_assert(anc_result_size(noise, "samples", 0) == 160 &&
              anc_result_size(noise, "samples", 1) == 1);
    cr_assert(anc_result_size(noise, "samples", 2) == 0 &&
              anc_result_size(noise, "samples", 99) == 0);
}

Test(result, gives_nothing_for_another_name_or_type)
{
    const anc_result *noise = RESULT(anc_noise, "white", 0.01, NULL);
    cr_assert(anc_result_type(noise, "absent") == ANC_VALUE_NONE &&
              anc_result_size(noise, "absent", 0) == 0);
    cr_assert(isnan(anc_result_number(noise, "samples")) && isnan(anc_result_number(noise, NULL)));
    cr_assert(!anc_result_doubles(noise, "samples") && !anc_result_bytes(noise, "samples"));
    cr_assert(!anc_result_text(noise, "rate") && !anc_result_floats(noise, "rate"));
}
