/* The linker's --wrap sends the library's allocations here, and leaves its dependencies' alone. */
#include "support/allocations.h"

#include <errno.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__wrap_realloc(void *memory, size_t size);
int __real_posix_memalign(void **memory, size_t alignment, size_t size);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

static _Thread_local size_t countdown; /* the allocation that takes this to zero fails */
static size_t cap = SIZE_MAX;

void cap_allocations(size_t bytes)
{
    cap = bytes;
}

void fail_allocation_after(size_t successes)
{
    countdown = successes + 1;
}

bool allocation_failed(void)
{
    const bool failed = countdown == 0;
    countdown = 0;
    return failed;
}

static bool fails(size_t bytes)
{
    return bytes > cap || (countdown && --countdown == 0);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails(count * size) ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    return fails(size) ? NULL : __real_realloc(memory, size);
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size)
{
    return fails(size) ? ENOMEM : __real_posix_memalign(memory, alignment, size);
}
