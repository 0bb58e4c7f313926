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

/* With w = -log(1 - x^2), erfinv(x) / x is smooth. This is its fit in w / 3 - 1, for w up to 6. */
float anc_unsaturated(const anc_saturation *curve, float drive)
{
    static const float terms[] = {1.62354201e+00F,  7.24891249e-01F, -5.16434962e-02F,
                                  -2.25775724e-02F, 1.58032553e-02F, -3.08687417e-03F,
                                  -1.28850622e-03F, 9.78829444e-04F, -1.27458650e-04F,
                                  -1.06891003e-04F, 3.98694208e-05F};
    if (curve->outer == 0)
        return drive;
    const float x = anc_fminf(fabsf(drive) / curve->outer, ANC_MOST_DRIVE);
    const float place = -logf((1 - x) * (1 + x)) / 3 - 1;
    float sum = 0;
    for (size_t n = ANC_COUNT(terms); n-- > 0;)
        sum = sum * place + terms[n];
    return copysignf(x * sum, drive) / curve->inner;
}
