#include "core/text.h"

#include <locale.h>
#include <stdio.h>

static locale_t plain_locale;

__attribute__((constructor)) static void make_plain_locale(void)
{
    plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

int anc_format(char *text, size_t size, const char *format, va_list arguments)
{
    const locale_t own = uselocale(plain_locale);
    const int length = vsnprintf(text, size, format, arguments);
    uselocale(own);
    return length;
}

void anc_text_add(anc_text *text, const char *format, ...)
{
    const size_t room = sizeof text->characters - text->length;
    va_list arguments;
    va_start(arguments, format);
    const int added = anc_format(text->characters + text->length, room, format, arguments);
    va_end(arguments);
    text->length += added > 0 && (size_t)added < room ? (size_t)added : 0;
    text->characters[text->length] = '\0';
}

const char *anc_text_trimmed(anc_text *text)
{
    if (text->length && text->characters[text->length - 1] == ' ')
        text->characters[--text->length] = '\0';
    return text->characters;
}
