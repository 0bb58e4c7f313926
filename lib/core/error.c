#include "core/error.h"

#include "config.h"
#include "core/text.h"
#include "core/util.h"

#include <stdarg.h>
#include <string.h>

enum { MESSAGE_SIZE = 1024 };

static _Thread_local char last_message[MESSAGE_SIZE];

const char *anc_version(void)
{
    return PACKAGE_VERSION;
}

const char *anc_last_error(void)
{
    return last_message;
}

anc_status anc_set_error(anc_status status, const char *message)
{
    if (message != last_message)
        anc_note_error("%s", message ? message : "");
    return status;
}

void anc_note_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    anc_format(last_message, MESSAGE_SIZE, format, arguments);
    va_end(arguments);
}

void anc_append_error(const char *text)
{
    const size_t used = strlen(last_message);
    const size_t length = anc_min(strlen(text), MESSAGE_SIZE - 1 - used);
    memcpy(last_message + used, text, length);
    last_message[used + length] = '\0';
}

void anc_prefix_error(const char *format, ...)
{
    char cause[MESSAGE_SIZE];
    memcpy(cause, last_message, MESSAGE_SIZE);
    va_list arguments;
    va_start(arguments, format);
    anc_format(last_message, MESSAGE_SIZE / 2, format, arguments);
    va_end(arguments);
    anc_append_error(": ");
    anc_append_error(cause);
}
