/* Sound files of which libsndfile would read only a part, without a word: those that were cut
 * short, never finished, damaged, or joined end to end. */
#ifndef ANC_IO_SOUND_FAULTS_H
#define ANC_IO_SOUND_FAULTS_H

#include <anc/status.h>
#include <sndfile.h>

/* Before it is opened, since the decoders of Ogg and MP3 leak or print on such files. */
anc_status anc_check_compressed_sound(int descriptor);

/* Once it is open, with what libsndfile found. */
anc_status anc_check_open_sound(SNDFILE *handle, int descriptor, const SF_INFO *info);

#endif
