#include "support/files.h"

#include <dirent.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_SIZE = 1024 };

static char folder[PATH_SIZE / 2];

static size_t visit_files(bool remove)
{
    DIR *listing = opendir(folder);
    size_t count = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing)) != NULL;) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        count++;
        if (remove)
            unlinkat(dirfd(listing), entry->d_name, 0);
    }
    if (listing)
        closedir(listing);
    return count;
}

static void remove_folder(void *path)
{
    visit_files(true);
    rmdir(path);
}

const char *scratch(const char *format, ...)
{
    if (!*folder) {
        const char *parent = getenv("TMPDIR");
        (void)snprintf(folder, sizeof folder, "%s/libanc-test-XXXXXX", parent ? parent : "/tmp");
        keep(mkdtemp(folder), remove_folder);
    }
    char *path = keep(malloc(PATH_SIZE), free);
    const int used = snprintf(path, PATH_SIZE, "%s/", folder);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(path + used, PATH_SIZE / 2, format, arguments);
    va_end(arguments);
    return path;
}

size_t scratch_count(void)
{
    return visit_files(false);
}

contents read_file(const char *path)
{
    struct stat about;
    cr_assert(stat(path, &about) == 0, "%s is missing", path);
    const contents file = {keep(calloc((size_t)about.st_size + 1, 1), free), (size_t)about.st_size};
    FILE *stream = fopen(path, "rb");
    cr_assert(stream && fread(file.bytes, 1, file.size, stream) == file.size &&
              fclose(stream) == 0);
    return file;
}

/* Some file systems flush a file that is overwritten, which is slow; so it is made anew. */
void write_file(const char *path, const void *bytes, size_t size)
{
    unlink(path);
    FILE *stream = fopen(path, "wb");
    cr_assert(stream && fwrite(bytes, 1, size, stream) == size && fclose(stream) == 0);
}

bool file_holds(const char *path, contents expected)
{
    const contents file = read_file(path);
    return file.size == expected.size && memcmp(file.bytes, expected.bytes, file.size) == 0;
}

unsigned char *find_text(contents file, const char *text)
{
    unsigned char *at = memmem(file.bytes, file.size, text, strlen(text));
    cr_assert(at != NULL, "the file has no %s", text);
    return at;
}

static struct rlimit usual;

void limit_file_size(size_t bytes)
{
    cr_assert(signal(SIGXFSZ, SIG_IGN) != SIG_ERR && getrlimit(RLIMIT_FSIZE, &usual) == 0);
    cr_assert(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max}) == 0);
}

void unlimit_file_size(void)
{
    cr_assert(setrlimit(RLIMIT_FSIZE, &usual) == 0);
}
