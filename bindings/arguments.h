/* From a script's values to the library's arguments, in either language. Nothing that a script
 * passes is trusted. Each `name` is what a message calls the argument. */
#ifndef ANC_BINDINGS_ARGUMENTS_H
#define ANC_BINDINGS_ARGUMENTS_H

#include "host.h"

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const anc_status tried = (call);                                                           \
        if (tried != ANC_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

anc_status bind_real(host_value value, const char *name, double *real);
anc_status bind_whole(host_value value, const char *name, double most, double *whole);
anc_status bind_text(host_value value, const char *name, const char **text);
anc_status bind_bytes(host_value value, const void **bytes, size_t *size);

/* Each leaves the array zeroed for an argument that was left out. Audio always gets two axes, and
 * paths three. One point is a list of one, and bind_point() takes no more. */
anc_status bind_audio(host_value value, const char *name, host_access access, host_array *array);
anc_status bind_paths(host_value value, const char *name, host_access access, host_array *array);
anc_status bind_points(host_value value, const char *name, host_array *array);
anc_status bind_point(host_value value, const char *name, host_array *array);

/* Of any shape. */
anc_status bind_array(host_value value, const char *name, host_access access, host_array *array);
anc_status bind_doubles(host_value value, const char *name, host_array *array);

/* Audio to read, which cannot be left out. */
anc_status bind_needed_audio(host_value value, const char *name, host_array *array);

/* Finds an open handle of `kind`, busy or not. */
anc_status bind_open(host_value value, const char *kind, host_box **box);

/* Takes a handle of `kind` (NULL for any) for a call, so that it cannot be closed meanwhile. Only
 * rooms, plants and samplers, which never change, are lent to several calls at once. */
anc_status bind_borrow(host_value value, const char *kind, host_box **box);

/* The same for a call that may overlap another. */
anc_status bind_join(host_value value, const char *kind, host_box **box);
void bind_give_back(host_box *box);
anc_status bind_close(host_value value);

/* The key "progress" holds the callback; keys whose value is nothing are left at their default. */
typedef struct {
    anc_options *options;
    host_value progress;
    host_box *held; /* a handle among them, which is busy until the release */
} bind_options;

anc_status bind_options_get(host_value dictionary, bind_options *options);
void bind_options_release(bind_options *options);

typedef struct {
    size_t count;
    anc_plant **plants;
} bind_plants;

anc_status bind_plants_get(host_value list, bind_plants *plants);
void bind_plants_release(bind_plants *plants);

typedef struct {
    size_t count;
    host_array *arrays;
    const float **samples;
    size_t *frames, *channels;
} bind_recordings;

/* Any signals, and noises, which must have as many channels as each other. */
anc_status bind_recordings_get(host_value list, const char *name, bind_recordings *recordings);
anc_status bind_noises_get(host_value list, bind_recordings *recordings);
void bind_recordings_release(bind_recordings *recordings);

#endif
