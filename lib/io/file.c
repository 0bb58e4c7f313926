#include "io/file.h"

#include "core/error.h"
#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void anc_note_system_error(int error)
{
    char reason[128] = "unknown error";
    (void)strerror_r(error, reason, sizeof reason);
    anc_note_error("%s", reason);
}

int anc_file_write(int descriptor, const void *bytes, size_t size, off_t offset)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written =
            pwrite(descriptor, (const char *)bytes + done, size - done, offset + (off_t)done);
        if (written < 0 && errno != EINTR)
            return errno;
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

anc_status anc_file_failure(const char *action, const char *path)
{
    anc_note_system_error(errno);
    anc_prefix_error("cannot %s %s", action, path);
    return ANC_ERR_IO;
}

anc_status anc_file_open(int *descriptor, const char *path)
{
    struct stat about;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode))
        return ANC_FAIL(ANC_ERR_IO, "cannot read %s: it is a folder; name a file in it", path);
    *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return *descriptor < 0 ? anc_file_failure("read", path) : ANC_OK;
}

/* The name is short whatever the target's is, and unique among threads and processes. */
static anc_status open_temporary(anc_replacement *file)
{
    enum { NAME_SIZE = 48 };
    static atomic_uint counter;
    const char *slash = strrchr(file->path, '/');
    const size_t folder = slash ? (size_t)(slash + 1 - file->path) : 0;
    char *name;
    ANC_TRY(ANC_ALLOC(name, folder + NAME_SIZE));
    memcpy(name, file->path, folder);
    do {
        (void)snprintf(name + folder, NAME_SIZE, ".anc-%ld-%u.tmp", (long)getpid(), counter++);
        file->descriptor = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (file->descriptor < 0 && errno == EEXIST);
    if (file->descriptor < 0) {
        const anc_status status = anc_file_failure("write", file->path);
        free(name);
        return status;
    }
    file->temporary = name;
    return ANC_OK;
}

/* A link is followed and permissions are kept, as if the file had been written in place. */
anc_status anc_replacement_begin(anc_replacement *file, const char *path)
{
    struct stat old;
    char resolved[PATH_MAX] = "";
    const int exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return ANC_FAIL(ANC_ERR_IO, "cannot write %s: it is a folder or a device; name a file",
                        path);
    if (exists && (access(path, W_OK) != 0 || !realpath(path, resolved)))
        return anc_file_failure("write", path);
    /* The working folder may change before the commit. */
    const bool is_relative = !exists && *path != '/';
    if (is_relative && !getcwd(resolved, sizeof resolved))
        return anc_file_failure("write", path);
    const size_t size = strlen(resolved) + strlen(path) + 2;
    ANC_TRY(ANC_ALLOC(file->path, size));
    (void)snprintf(file->path, size, "%s%s%s", resolved, is_relative ? "/" : "",
                   exists ? "" : path);
    file->owner = getpid();
    ANC_TRY(open_temporary(file));
    if (exists)
        (void)fchmod(file->descriptor, old.st_mode & 0777); /* some file systems have no modes */
    return ANC_OK;
}

anc_status anc_replacement_commit(anc_replacement *file)
{
    if (fsync(file->descriptor) != 0 || rename(file->temporary, file->path) != 0)
        return anc_file_failure("write", file->path);
    close(file->descriptor);
    free(file->temporary);
    file->temporary = NULL;
    return ANC_OK;
}

void anc_replacement_release(anc_replacement *file)
{
    if (file->temporary)
        close(file->descriptor);
    if (file->temporary && file->owner == getpid())
        unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (anc_replacement){0};
}
