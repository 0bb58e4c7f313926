#ifndef ANC_DSP_NOISE_H
#define ANC_DSP_NOISE_H

#include "core/table.h"

extern const anc_signature anc_noise_signature;

#endif
