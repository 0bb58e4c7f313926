/* The list of the algorithms, and the options that they share. */
#include "control/algorithm.h"
#include "core/limit.h"
#include "core/util.h"
#include "dsp/multirate.h"

#include <math.h>

static const anc_algorithm *const algorithms[] = {
    &anc_auto,      &anc_fxlms,           &anc_modified_fxlms, &anc_pml_fxlms,
    &anc_thf_fxlms, &anc_frequency_fxlms, &anc_tonal,          &anc_fixed,
    &anc_neural,    &anc_custom,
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
     .description = "Back off when it makes things louder, and slow adaptation where that would be "
                    "unstable; off gives the textbook algorithm"},
    {ANC_OPTION(anc_instance, frozen, FLAG), .live = true,
     .description = "Go on playing, but learn nothing"},
    {ANC_OPTION(anc_instance, lookahead, INTEGER), .unit = "frames", .max = ANC_MAX_TAPS,
     .description = "The look-ahead that it is made for; it answers that many frames late"},
    {ANC_OPTION(anc_instance, neutralise, FLAG), .initial = 1,
     .description =
         "Take the loudspeakers' sound off the reference, by the plant's feedback paths"},
    {ANC_OPTION(anc_instance, internal_model, FLAG),
     .description = "Hear no reference, but the disturbance as rebuilt at each microphone"},
    {ANC_OPTION(anc_instance, playback, FLAG),
     .description = "Take a signal, such as music, that is played and not cancelled"},
    {ANC_OPTION(anc_instance, decimation, INTEGER), .initial = 1, .min = 1,
     .max = ANC_MAX_DECIMATION,
     .description = "Control at the plant's rate over this; its taps are at that rate"},
    {ANC_OPTION(anc_instance, modelling, FLAG),
     .description = "Follow changes of the secondary paths, by playing a faint noise"},
    {ANC_OPTION(anc_instance, probe, REAL), .unit = "dB", .initial = -10, .min = -40, .max = -3,
     .live = true, .description = "That noise at the microphones, over the rest of the error"},
    {ANC_OPTION(anc_instance, slack, REAL), .unit = "s", .initial = NAN, .max = 10,
     .derived = "0.02 with modelling, else 0",
     .description = "How much longer its paths may grow; with none they cannot be changed"},
    {0},
};

const anc_option_spec anc_filter_options[] = {
    {ANC_OPTION(anc_instance, taps, INTEGER), .min = 1, .max = ANC_MAX_TAPS,
     .derived = "that of the coefficients, else 32 ms, or 128 ms for auto and frequency_fxlms "
                "(more if the noise comes much later), plus "
                "the look-ahead",
     .description = "Length of the filter"},
    {ANC_OPTION(anc_instance, coefficients, ARRAY),
     .description = "The filter to start with, (I, J, taps); zeros if not given"},
    {0},
};
