/* Files in a folder of the test's own, which goes when its process ends. */
#ifndef TESTS_SUPPORT_FILES_H
#define TESTS_SUPPORT_FILES_H

#include "support/check.h"

typedef struct {
    unsigned char *bytes; /* followed by a zero */
    size_t size;
} contents;

/* The path of a file in that folder, and how many it holds. */
__attribute__((format(printf, 1, 2))) const char *scratch(const char *format, ...);
size_t scratch_count(void);

contents read_file(const char *path);
void write_file(const char *path, const void *bytes, size_t size);
bool file_holds(const char *path, contents expected);

/* Where `text` first occurs; it must. */
unsigned char *find_text(contents file, const char *text);

/* Makes writes past this size fail, as on a full disk; and lifts that. */
void limit_file_size(size_t bytes);
void unlimit_file_size(void);

#endif
