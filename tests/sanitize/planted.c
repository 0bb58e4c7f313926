/* Faults that scripts/sanitize must catch. Each test's assertions hold, so only a sanitizer can
 * fail it. */
#include <criterion/criterion.h>
#include <limits.h>
#include <stdlib.h>

static char *volatile memory;
static volatile int number;

Test(planted, nothing)
{
    memory = malloc(16);
    free(memory);
}

Test(planted, leak)
{
    /* A stale register may still point at the last block, but not at them all. */
    for (int block = 0; block < 10; block++)
        memory = malloc(16);
}

Test(planted, overrun)
{
    memory = calloc(16, 1);
    char *volatile past = memory + 16;
    number = *past == 0;
    free(memory);
}

Test(planted, overflow)
{
    number = INT_MAX;
    number = number + 1;
}
