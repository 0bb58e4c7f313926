/* Telling whether a sound file was cut short, which libsndfile does not. */
#ifndef ANC_IO_SOUND_CUT_H
#define ANC_IO_SOUND_CUT_H

#include <sndfile.h>
#include <stdbool.h>

/* Before it is opened; false for a file of another format. */
bool anc_ogg_is_cut(int descriptor);

/* Once it is open, with the format that libsndfile found. */
bool anc_sound_is_cut(SNDFILE *handle, int descriptor, int format);

#endif
