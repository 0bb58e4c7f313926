/* Opening files, and replacing them in one step. */
#ifndef ANC_IO_FILE_H
#define ANC_IO_FILE_H

#include <anc/status.h>
#include <stddef.h>
#include <sys/types.h>

/* Notes the text of an errno as the cause. */
void anc_note_system_error(int error);

/* Writes all the bytes at `offset`. Gives 0, or errno as it then stands. */
int anc_file_write(int descriptor, const void *bytes, size_t size, off_t offset);

/* Fails with ANC_ERR_IO and errno's text: "cannot `action` path: ...". */
anc_status anc_file_failure(const char *action, const char *path);

/* Opens for reading; refuses a folder. */
anc_status anc_file_open(int *descriptor, const char *path);

/* A temporary file beside `path`, which takes its place on commit. So a crash or a full disk
 * leaves the old file whole. Releasing one that is not committed removes it, except in a child of
 * the process that began it. */
typedef struct {
    int descriptor;
    pid_t owner;
    char *path, *temporary; /* absolute; NULL before it is begun */
} anc_replacement;

anc_status anc_replacement_begin(anc_replacement *file, const char *path);
anc_status anc_replacement_commit(anc_replacement *file);
void anc_replacement_release(anc_replacement *file);

#endif
