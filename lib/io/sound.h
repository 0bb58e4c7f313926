#ifndef ANC_IO_SOUND_H
#define ANC_IO_SOUND_H

#include "core/table.h"

extern const anc_signature anc_read_signature, anc_write_signature;

#endif
