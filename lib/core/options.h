/* What is inside an anc_options: values that nobody has checked yet. */
#ifndef ANC_CORE_OPTIONS_H
#define ANC_CORE_OPTIONS_H

#include "core/record.h"

#include <anc/options.h>

struct anc_options {
    anc_record values;
    anc_progress_fn progress;
    void *user;
    const anc_record *source; /* the stored thing that they were taken from, or NULL */
};

#endif
