/* A short text for people to read, built a piece at a time. It starts zeroed. */
#ifndef ANC_CORE_TEXT_H
#define ANC_CORE_TEXT_H

#include <stdarg.h>
#include <stddef.h>

/* vsnprintf() with a decimal point, whatever the program's locale. It does not allocate. */
__attribute__((format(printf, 3, 0))) int anc_format(char *text, size_t size, const char *format,
                                                     va_list arguments);

typedef struct {
    size_t length;
    char characters[8192];
} anc_text;

/* A piece that does not fit is left out. */
__attribute__((format(printf, 2, 3))) void anc_text_add(anc_text *text, const char *format, ...);

/* Without a last space. */
const char *anc_text_trimmed(anc_text *text);

#endif
