/* Reading, through libsndfile. */
#include "io/sound_file.h"

#include "core/error.h"
#include "core/lock.h"
#include "io/sound_faults.h"

#include <sndfile.h>
#include <unistd.h>

/* The error of a failed open is kept in a global. A pipe is opened without that lock, since it may
 * wait for its writer, at the risk of another file's cause in the message. */
static bool open_handle(anc_sound_file *file, int descriptor, SF_INFO *info)
{
    const bool is_pipe = lseek(descriptor, 0, SEEK_CUR) < 0;
    if (!is_pipe)
        anc_lock(ANC_LOCK_SOUND_FILES);
    file->handle = sf_open_fd(descriptor, SFM_READ, info, SF_FALSE);
    if (!file->handle)
        anc_note_error("it is not a sound file, or is damaged: %s", sf_strerror(NULL));
    if (!is_pipe)
        anc_unlock(ANC_LOCK_SOUND_FILES);
    return file->handle != NULL;
}

anc_status anc_sound_file_open(anc_sound_file *file, int descriptor)
{
    SF_INFO info = {0};
    ANC_TRY(anc_check_compressed_sound(descriptor));
    if (!open_handle(file, descriptor, &info))
        return ANC_ERR_FORMAT;
    ANC_TRY(anc_check_open_sound(file->handle, descriptor, &info));
    /* The length of a pipe is unknown, and that of an MP3 may be an estimate. */
    const bool exact = info.seekable && info.frames != SF_COUNT_MAX &&
                       (info.format & SF_FORMAT_TYPEMASK) != SF_FORMAT_MPEG;
    file->frames = exact ? (uint64_t)info.frames : 0;
    file->channels = (size_t)info.channels;
    file->rate = info.samplerate;
    return ANC_OK;
}

anc_status anc_sound_file_read(anc_sound_file *file, float *samples, size_t *frames)
{
    *frames = (size_t)sf_readf_float(file->handle, samples, (sf_count_t)*frames);
    if (sf_error(file->handle) != SF_ERR_NO_ERROR)
        return ANC_FAIL(ANC_ERR_FORMAT, "it is damaged or truncated: %s",
                        sf_strerror(file->handle));
    return ANC_OK;
}
