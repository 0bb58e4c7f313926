/* A sanitiser has hooks for this. Otherwise the program's own malloc() stands in front of glibc's,
 * for shared libraries too. */
#include "support/allocations.h"

#include <errno.h>

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

/* Per thread, since the test framework has threads of its own. */
static _Thread_local volatile size_t counted;

size_t allocations_counted(void)
{
    return counted;
}

#if defined __SANITIZE_ADDRESS__ || __has_feature(address_sanitizer)

int __sanitizer_install_malloc_and_free_hooks(void (*allocated)(const volatile void *, size_t),
                                              void (*freed)(const volatile void *));

static void note_allocation(const volatile void *memory, size_t size)
{
    (void)memory, (void)size;
    counted++;
}

static void note_free(const volatile void *memory)
{
    (void)memory;
}

static bool install(void)
{
    static bool installed;
    if (!installed)
        installed = __sanitizer_install_malloc_and_free_hooks(note_allocation, note_free) != 0;
    return installed;
}

#elif defined __GLIBC__

#define STAND_IN(name, original, parameters, arguments)                                            \
    void *original parameters;                                                                     \
    void *name parameters;                                                                         \
    void *name parameters                                                                          \
    {                                                                                              \
        counted++;                                                                                 \
        return original arguments;                                                                 \
    }

STAND_IN(malloc, __libc_malloc, (size_t size), (size))
STAND_IN(calloc, __libc_calloc, (size_t count, size_t size), (count, size))
STAND_IN(realloc, __libc_realloc, (void *memory, size_t size), (memory, size))
STAND_IN(memalign, __libc_memalign, (size_t alignment, size_t size), (alignment, size))
STAND_IN(aligned_alloc, __libc_memalign, (size_t alignment, size_t size), (alignment, size))

int posix_memalign(void **memory, size_t alignment, size_t size);

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    *memory = memalign(alignment, size);
    return *memory ? 0 : ENOMEM;
}

static bool install(void)
{
    return true;
}

#else

static bool install(void)
{
    return false;
}

#endif

bool start_counting_allocations(void)
{
    const bool installed = install();
    counted = 0;
    return installed;
}
