/* Records as safetensors; doc/storage.md describes the form. Texts go in the metadata, and all
 * else into tensors. */
#ifndef ANC_IO_SAFETENSORS_H
#define ANC_IO_SAFETENSORS_H

#include "core/record.h"

/* Adds the encoded record to `encoded`, as the array "bytes". */
anc_status anc_safetensors_encode(const anc_record *record, anc_record *encoded);

/* Reads the entries into an empty record, trusting no size, and tells whether the checksum holds.
 * That is left for the caller to judge, since a newer format may sum otherwise. */
anc_status anc_safetensors_decode(const void *bytes, size_t size, anc_record *record, bool *intact);

/* Refuses what cannot be such a file, from its first 9 bytes or all that there are. */
anc_status anc_safetensors_check_start(const void *bytes, size_t size);

enum { ANC_SAFETENSORS_START = 9 };

#endif
