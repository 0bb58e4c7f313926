#include "support/signals.h"

#include <stdio.h>

Test(check, a_bad_sample_is_found_wherever_it_is)
{
    const float values[] = {NAN, -INFINITY, 1.1e12F};
    const char *const names[] = {"NaN", "infinity", "a huge value"};
    for (size_t at = 0; at < 3 * 50; at++) {
        float *samples = white(3 * 50, 1);
        char place[64];
        samples[at] = -1e12F;
        OK(anc_check_audio("the block", samples, 50, 3));
        samples[at] = values[at / 7 % 3];
        (void)snprintf(place, sizeof place, "frame %zu, channel %zu", at / 3, at % 3);
        REFUSED(anc_check_audio("the block", samples, 50, 3), ANC_ERR_NONFINITE, "the block",
                names[at / 7 % 3], place);
    }
}
