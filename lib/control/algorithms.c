#include "control/algorithm.h"
#include "core/limit.h"
#include "core/util.h"

#include <math.h>

static const anc_algorithm *const algorithms[] = {
    &anc_fxlms,
    &anc_fixed,
    &anc_custom,
};

const anc_algorithm *anc_algorithm_at(size_t index)
{
    return index < ANC_COUNT(algorithms) ? algorithms[index] : NULL;
}

const char *anc_algorithm_name(size_t index)
{
    return index < ANC_COUNT(algorithms) ? algorithms[index]->signature.name : NULL;
}

const anc_option_spec anc_shell_options[] = {
    {ANC_OPTION(anc_instance, limit, REAL), .initial = NAN, .above_min = true, .max = INFINITY,
     .derived = "the plant's", .live = true, .description = "The output is clipped to this"},
    {ANC_OPTION(anc_instance, guard, FLAG), .initial = 1, .live = true,
     .description = "Slow adaptation where it would be unstable; off gives the textbook algorithm"},
    {ANC_OPTION(anc_instance, lookahead, INTEGER), .unit = "frames", .max = ANC_MAX_TAPS,
     .description = "The look-ahead that it is made for; it answers that many frames late"},
    {0},
};

const anc_option_spec anc_filter_options[] = {
    {ANC_OPTION(anc_instance, taps, INTEGER), .min = 1, .max = ANC_MAX_TAPS,
     .derived = "that of the coefficients, else 32 ms (more if the noise comes much later), plus "
                "the look-ahead",
     .description = "Length of the filter"},
    {ANC_OPTION(anc_instance, coefficients, ARRAY),
     .description = "The filter to start with, (I, J, taps); zeros if not given"},
    {0},
};
