/* libFuzzer's way in. ANC_FUZZ_TARGET is stored, options or sound. */
#include "fuzz/targets.h"
#include "support/allocations.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const unsigned char *bytes, size_t size);

int LLVMFuzzerTestOneInput(const unsigned char *bytes, size_t size)
{
    const char *target = getenv("ANC_FUZZ_TARGET");
    cap_allocations(FUZZ_MOST_BYTES);
    if (!target || strcmp(target, "stored") == 0)
        fuzz_stored(bytes, size);
    else if (strcmp(target, "options") == 0)
        fuzz_options(bytes, size);
    else
        fuzz_sound(bytes, size);
    return 0;
}
