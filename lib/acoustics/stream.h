#ifndef ANC_ACOUSTICS_STREAM_H
#define ANC_ACOUSTICS_STREAM_H

#include "core/object.h"

extern const anc_class anc_stream_class;

#endif
