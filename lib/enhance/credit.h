/* The default canceller's guard. It starts zeroed. */
#ifndef ANC_ENHANCE_CREDIT_H
#define ANC_ENHANCE_CREDIT_H

/* The guard lets the output spend only the energy that it has saved, so from the start of a stream
 * it never has more than the input. Nor does it cancel a noise that the input has stopped holding,
 * as when its microphone is muted. */
typedef struct {
    double credit;
    double power, error_power; /* recent */
    double held_back;          /* the part of the prediction that is not being taken off */
} anc_credit;

/* Gives the output. `period` is that of a frame, in seconds. */
double anc_credit_spend(anc_credit *guard, double sample, double prediction, double period);

#endif
