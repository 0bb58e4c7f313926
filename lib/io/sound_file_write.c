/* Writing, through libsndfile. */
#include "core/error.h"
#include "core/lock.h"
#include "core/util.h"
#include "io/file.h"
#include "io/sound_file.h"

#include <errno.h>
#include <sndfile.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* libsndfile loses the errors of what FLAC and Ogg write on closing, and prints others. So it
 * writes through these, which always succeed and keep the first error for write_status(). */
static sf_count_t output_length(void *user)
{
    return ((anc_sound_output *)user)->length;
}

static sf_count_t output_tell(void *user)
{
    return ((anc_sound_output *)user)->position;
}

static sf_count_t output_seek(sf_count_t offset, int whence, void *user)
{
    anc_sound_output *output = user;
    if (whence != SEEK_SET)
        offset += whence == SEEK_END ? output->length : output->position;
    return output->position = offset;
}

static sf_count_t output_write(const void *bytes, sf_count_t size, void *user)
{
    anc_sound_output *output = user;
    if (!output->error)
        output->error = anc_file_write(output->descriptor, bytes, (size_t)size, output->position);
    output->position += size;
    if (output->length < output->position)
        output->length = output->position;
    return size;
}

static anc_status write_status(const anc_sound_output *output)
{
    if (output->length > output->most)
        return ANC_FAIL(ANC_ERR_LIMIT, "this format ends at 4 GiB; write a .wav or a .caf");
    if (!output->error)
        return ANC_OK;
    anc_note_system_error(output->error);
    return ANC_ERR_IO;
}

static anc_status open_handle(anc_sound_file *file, int descriptor, SF_INFO *info)
{
    SF_VIRTUAL_IO calls = {output_length, output_seek, NULL, output_write, output_tell};
    const bool is_aiff = (info->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_AIFF;
    file->output = (anc_sound_output){descriptor, .most = is_aiff ? UINT32_MAX : INT64_MAX};
    anc_lock(ANC_LOCK_SOUND_FILES);
    file->handle = sf_open_virtual(&calls, SFM_WRITE, info, &file->output);
    if (!file->handle)
        anc_note_error("%s", sf_strerror(NULL));
    anc_unlock(ANC_LOCK_SOUND_FILES);
    return file->handle ? ANC_OK : ANC_ERR_FORMAT;
}

static const struct {
    const char *extension;
    int container, best;
} formats[] = {
    {"wav", SF_FORMAT_WAV, SF_FORMAT_FLOAT},   {"flac", SF_FORMAT_FLAC, SF_FORMAT_PCM_24},
    {"aiff", SF_FORMAT_AIFF, SF_FORMAT_FLOAT}, {"aif", SF_FORMAT_AIFF, SF_FORMAT_FLOAT},
    {"caf", SF_FORMAT_CAF, SF_FORMAT_FLOAT},   {"rf64", SF_FORMAT_RF64, SF_FORMAT_FLOAT},
    {"w64", SF_FORMAT_W64, SF_FORMAT_FLOAT},   {"au", SF_FORMAT_AU, SF_FORMAT_FLOAT},
    {"ogg", SF_FORMAT_OGG, SF_FORMAT_VORBIS},  {0},
};

static const char *extension_at(size_t index)
{
    return formats[index].extension;
}

static anc_status choose_format(SF_INFO *info, const anc_sound_file *file, const char *path,
                                anc_encoding encoding)
{
    static const int encodings[] = {0, SF_FORMAT_FLOAT, SF_FORMAT_PCM_16, SF_FORMAT_PCM_24,
                                    SF_FORMAT_PCM_32};
    const char *dot = strrchr(path, '.');
    char extension[16] = "";
    /* Not tolower(), which in Turkish does not take I to i. */
    for (size_t n = 1; dot && dot[n] && n < sizeof extension; n++)
        extension[n - 1] = (char)(dot[n] + ('a' - 'A') * (dot[n] >= 'A' && dot[n] <= 'Z'));
    size_t index;
    ANC_TRY(anc_find_name("sound file extension", extension, extension_at, &index));

    /* WAV ends at 4 GiB. RF64 is its long form, and turns back into WAV if it stays short. */
    int container = formats[index].container;
    if (container == SF_FORMAT_WAV && (double)file->frames * (double)file->channels > 1e9)
        container = SF_FORMAT_RF64;
    *info = (SF_INFO){.samplerate = file->rate,
                      .channels = (int)file->channels,
                      .format = container | (encoding ? encodings[encoding] : formats[index].best)};
    if (!sf_format_check(info))
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "a .%s file cannot hold this encoding, or %zu channels of it; use .wav",
                        extension, file->channels);
    return ANC_OK;
}

anc_status anc_sound_file_create(anc_sound_file *file, int descriptor, const char *path,
                                 anc_encoding encoding)
{
    SF_INFO info;
    ANC_TRY(choose_format(&info, file, path, encoding));
    const int format = info.format;
    ANC_TRY(open_handle(file, descriptor, &info));
    file->is_float = (format & SF_FORMAT_SUBMASK) == SF_FORMAT_FLOAT;
    /* Without clipping, full scale would wrap around. */
    sf_command(file->handle, SFC_SET_CLIPPING, NULL, SF_TRUE);
    /* A PEAK chunk holds the time, so equal audio would give unequal files. RF64 has none until
     * this command is given, with either value. */
    if ((format & SF_FORMAT_TYPEMASK) != SF_FORMAT_RF64)
        sf_command(file->handle, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
    else if (file->frames > 1000000000 / file->channels)
        sf_command(file->handle, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
    /* A FLAC file gets its header with the first frame, and would otherwise be left empty. */
    if ((format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC)
        sf_command(file->handle, SFC_UPDATE_HEADER_NOW, NULL, 0);
    /* The header may have shrunk, and what is left of the old one would count as audio. */
    file->output.length = file->output.position;
    if (ftruncate(descriptor, file->output.length) != 0 && !file->output.error)
        file->output.error = errno;
    return write_status(&file->output);
}

anc_status anc_sound_file_write(anc_sound_file *file, const float *samples, size_t frames)
{
    enum { RUN = 16384 }; /* the Vorbis encoder puts a whole write on the stack */
    for (size_t done = 0; done < frames; done += RUN) {
        const sf_count_t run = (sf_count_t)anc_min(RUN, frames - done);
        if (sf_writef_float(file->handle, samples + done * file->channels, run) != run ||
            sf_error(file->handle) != SF_ERR_NO_ERROR)
            return ANC_FAIL(ANC_ERR_IO, "%s", sf_strerror(file->handle));
        ANC_TRY(write_status(&file->output));
    }
    return ANC_OK;
}

anc_status anc_sound_file_close(anc_sound_file *file)
{
    if (!file->handle)
        return ANC_OK;
    const bool reported = file->output.error != 0; /* by the call that met it */
    const int error = sf_close(file->handle);
    file->handle = NULL;
    if (!reported)
        ANC_TRY(write_status(&file->output));
    return error ? ANC_FAIL(ANC_ERR_IO, "libsndfile could not finish it (error %d)", error)
                 : ANC_OK;
}
