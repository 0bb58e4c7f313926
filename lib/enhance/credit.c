#include "enhance/credit.h"

#include "core/util.h"

#define CREDIT_SECONDS 2.0   /* for which a saving counts */
#define RETURN_SECONDS 0.002 /* from letting the input through to cancelling in full */
#define POWER_SECONDS 0.01
#define MOST_GAIN 10 /* in recent power */

double anc_credit_spend(anc_credit *guard, double sample, double prediction, double period)
{
    guard->held_back = anc_fmax(guard->held_back - period * (1 / RETURN_SECONDS), 0);
    guard->credit *= 1 - period * (1 / CREDIT_SECONDS);
    const double output = sample - (1 - guard->held_back) * prediction;
    const double left = guard->credit + sample * sample - output * output;
    const double step = period * (1 / POWER_SECONDS), error = sample - prediction;
    guard->power += step * (sample * sample - guard->power);
    guard->error_power += step * (error * error - guard->error_power);
    if (left < 0 || guard->error_power > MOST_GAIN * guard->power) {
        guard->held_back = 1;
        return sample;
    }
    guard->credit = left;
    return output;
}
