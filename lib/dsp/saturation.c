#include "dsp/saturation.h"

#include "core/util.h"

#include <math.h>

anc_saturation anc_saturation_curve(double eta_squared)
{
    const double as_good_as_linear = 1e40; /* for every sample that the library accepts */
    if (eta_squared > as_good_as_linear)
        return (anc_saturation){0, 0};
    return (anc_saturation){(float)sqrt(0.5 / eta_squared), (float)sqrt(eta_squared * ANC_PI / 2)};
}
