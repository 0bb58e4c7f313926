/* Counting allocations, and making them fail. */
#ifndef TESTS_SUPPORT_ALLOCATIONS_H
#define TESTS_SUPPORT_ALLOCATIONS_H

#include <stdbool.h>
#include <stddef.h>

/* Counts what this thread allocates from now on, in any library. False where that is impossible. */
bool start_counting_allocations(void);
size_t allocations_counted(void);

/* Lets `successes` of libanc's own allocations through on this thread, and fails the next. */
void fail_allocation_after(size_t successes);

/* From now on, any of them that is larger than this fails, on any thread. */
void cap_allocations(size_t bytes);

/* Ends fail_allocation_after(), and tells whether the failure took place. */
bool allocation_failed(void);

#endif
