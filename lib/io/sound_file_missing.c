#include "core/error.h"
#include "io/sound_file.h"

static anc_status missing(void)
{
    return ANC_FAIL_MISSING("a sound file", "libsndfile");
}

anc_status anc_sound_file_open(anc_sound_file *file, int descriptor)
{
    (void)file, (void)descriptor;
    return missing();
}

anc_status anc_sound_file_create(anc_sound_file *file, int descriptor, const char *path,
                                 anc_encoding encoding)
{
    (void)file, (void)descriptor, (void)path, (void)encoding;
    return missing();
}

anc_status anc_sound_file_read(anc_sound_file *file, float *samples, size_t *frames)
{
    (void)file, (void)samples, (void)frames;
    return missing();
}

anc_status anc_sound_file_write(anc_sound_file *file, const float *samples, size_t frames)
{
    (void)file, (void)samples, (void)frames;
    return missing();
}

anc_status anc_sound_file_close(anc_sound_file *file)
{
    (void)file;
    return ANC_OK;
}
