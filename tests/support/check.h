/* What every test uses: checks of status, options from text, and owned memory and handles.
 * Whatever these give lasts until the test's process ends. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include "config.h"

#include <anc/anc.h>
#include <criterion/criterion.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#define STORED_DIR TESTS_DIR "/stored"
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define SHAPE(...) ((const size_t[]){__VA_ARGS__})
#define PI 3.14159265358979323846

void check_status(anc_status status, anc_status expected, const char *const *words,
                  const char *file, int line);
void check_near(double value, double expected, double tolerance, const char *file, int line);

#define OK(call) check_status(call, ANC_OK, (const char *[]){NULL}, __FILE__, __LINE__)
/* The call must give `status`, with each of the texts that follow in its message. */
#define REFUSED(call, status, ...)                                                                 \
    check_status(call, status, (const char *[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)
#define NEAR(value, expected, tolerance) check_near(value, expected, tolerance, __FILE__, __LINE__)

void *keep(void *thing, void (*destroy)(void *));
anc_result *keep_result(anc_result *result);

/* What a call that must succeed stores through its first argument. */
#define MAKE(type, call, ...)                                                                      \
    __extension__({                                                                                \
        type *made;                                                                                \
        OK(call(&made, __VA_ARGS__));                                                              \
        (type *)keep(made, anc_destroy);                                                           \
    })
#define RESULT(call, ...)                                                                          \
    __extension__({                                                                                \
        anc_result *given;                                                                         \
        OK(call(&given, __VA_ARGS__));                                                             \
        keep_result(given);                                                                        \
    })

/* Zeroed. */
float *floats(size_t count);
double *doubles(size_t count);

/* Options from a text such as "taps=32 encoding=pcm16". */
__attribute__((format(printf, 1, 2))) anc_options *with(const char *format, ...);
anc_options *no_options(void);
anc_options *and_floats(anc_options *options, const char *name, const float *values, size_t rank,
                        const size_t *shape);

#endif
