/* Failing with a message. A message names the cause, the value and the remedy. */
#ifndef ANC_CORE_ERROR_H
#define ANC_CORE_ERROR_H

#include <anc/status.h>
#include <stddef.h>

__attribute__((format(printf, 1, 2), cold)) void anc_note_error(const char *format, ...);

/* Puts context, such as a file's name, in front of the current message. */
__attribute__((format(printf, 1, 2), cold)) void anc_prefix_error(const char *format, ...);

void anc_append_error(const char *text);

/* Notes that `name` is no known `what`, with the nearest of the `known` names and their list. */
void anc_note_unknown(const char *what, const char *name, const char *const *known, size_t count);

/* Finds `name` among those that `name_at` gives before its first NULL. */
anc_status anc_find_name(const char *what, const char *name, const char *(*name_at)(size_t),
                         size_t *index);

#define ANC_FAIL(status, ...) (anc_note_error(__VA_ARGS__), (status))

#define ANC_TRY(call)                                                                              \
    do {                                                                                           \
        const anc_status tried = (call);                                                           \
        if (tried != ANC_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

#define ANC_REQUIRE(pointer)                                                                       \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return ANC_FAIL(ANC_ERR_ARGUMENT, "%s: %s is NULL", __func__, #pointer);               \
    } while (0)

#define ANC_FAIL_MISSING(feature, library)                                                         \
    ANC_FAIL(ANC_ERR_MISSING,                                                                      \
             "%s needs %s, which this build of libanc lacks; install it and build again", feature, \
             library)

#endif
