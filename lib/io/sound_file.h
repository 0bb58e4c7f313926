/* The little that is needed of libsndfile. A build without it fails to open, and nothing more. */
#ifndef ANC_IO_SOUND_FILE_H
#define ANC_IO_SOUND_FILE_H

#include <anc/status.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef enum {
    ANC_ENCODING_BEST,
    ANC_ENCODING_FLOAT,
    ANC_ENCODING_PCM16,
    ANC_ENCODING_PCM24,
    ANC_ENCODING_PCM32,
} anc_encoding;

typedef struct {
    int descriptor, error; /* the errno of the first write that failed */
    int64_t position, length, most;
} anc_sound_output;

typedef struct {
    void *handle;
    size_t channels;
    int rate;
    uint64_t frames; /* reading: as the header says, or 0 if unknown. Writing: UINT64_MAX if so. */
    bool is_float;   /* writing: samples past full scale are kept */
    anc_sound_output output; /* libsndfile points here, so an open file must not move */
} anc_sound_file;

/* Both leave the descriptor open. Messages do not name the file. */
anc_status anc_sound_file_open(anc_sound_file *file, int descriptor);

/* Takes the channels, rate and frames from `file`, and the format from the path's extension. */
anc_status anc_sound_file_create(anc_sound_file *file, int descriptor, const char *path,
                                 anc_encoding encoding);

/* `frames` goes in as the room, and comes back as those read: fewer only at the end. */
anc_status anc_sound_file_read(anc_sound_file *file, float *samples, size_t *frames);
anc_status anc_sound_file_write(anc_sound_file *file, const float *samples, size_t frames);

/* Closing twice, or what was never opened, is fine. */
anc_status anc_sound_file_close(anc_sound_file *file);

#endif
