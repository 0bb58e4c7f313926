/* The part of Criterion's interface that the tests use. Criterion starts each test by exec(), which
 * under qemu-user would need a change to the machine's kernel settings; runner.c forks. */
#ifndef TESTS_EMULATED_CRITERION_H
#define TESTS_EMULATED_CRITERION_H

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *suite, *name; /* with no name, these are a suite's settings */
    void (*run)(void), (*init)(void);
    int disabled, timeout;
} plain_test;

void plain_register(plain_test test);
_Noreturn void plain_fail(const char *file, int line);
_Noreturn void plain_skip(void);

#define PLAIN_ENTRY(id, ...)                                                                       \
    __attribute__((constructor)) static void id(void)                                              \
    {                                                                                              \
        plain_register((plain_test){__VA_ARGS__});                                                 \
    }
#define TestSuite(id, ...) PLAIN_ENTRY(id##_suite, .suite = #id, __VA_ARGS__) struct id##_suite
#define Test(id, test, ...)                                                                        \
    static void id##_##test(void);                                                                 \
    PLAIN_ENTRY(id##_##test##_entry, .suite = #id, .name = #test, .run = id##_##test, __VA_ARGS__) \
    static void id##_##test(void)

#define cr_assert(holds, ...) ((holds) ? (void)0 : plain_fail(__FILE__, __LINE__))
#define cr_expect cr_assert
#define cr_assert_not(holds, ...) cr_assert(!(holds))
#define cr_assert_eq(a, b, ...) cr_assert((a) == (b))
#define cr_assert_str_eq(a, b, ...) cr_assert(strcmp(a, b) == 0)
#define cr_assert_arr_eq(a, b, size, ...) cr_assert(memcmp(a, b, size) == 0)
#define cr_assert_fail(...) cr_assert(0)
#define cr_skip_test(...) plain_skip()

#endif
