/* How a call ended, and why. */
#ifndef ANC_STATUS_H
#define ANC_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum anc_status {
    ANC_OK = 0,
    ANC_ERR_ARGUMENT = 1,   /* a value that the call cannot take */
    ANC_ERR_NAME = 2,       /* no option, algorithm or metric has this name */
    ANC_ERR_LIMIT = 3,      /* a size past one of the limits in doc/limits.md */
    ANC_ERR_MEMORY = 4,     /* the system has too little memory */
    ANC_ERR_MISMATCH = 5,   /* rates, channel counts, lengths or look-aheads that differ */
    ANC_ERR_NONFINITE = 6,  /* NaN, infinity, or a sample past +-1e12 */
    ANC_ERR_SILENT = 7,     /* silence where a signal is needed */
    ANC_ERR_DIVERGED = 8,   /* a controller's output grew without bound */
    ANC_ERR_IO = 9,         /* a file could not be read or written */
    ANC_ERR_FORMAT = 10,    /* a file is damaged, truncated, too new or of another kind */
    ANC_ERR_MISSING = 11,   /* this build lacks the library that the call needs */
    ANC_ERR_CANCELLED = 12, /* the progress callback asked to stop */
    ANC_ERR_CALLBACK = 13,  /* a user's algorithm failed */
    ANC_ERR_SHORT = 14,     /* a signal is too short for a measure */
    ANC_ERR_NO_SPEECH = 15, /* a measure found no speech in the clean signal */
    ANC_ERR_DELAYED = 16    /* two signals are too far apart in time to be compared */
} anc_status;

/* The cause of this thread's latest failure, with the value and the remedy; "" before the first.
 * The text is valid until the thread's next call into the library. Real-time safe, except that a
 * program which loads the library with dlopen() should call it once on its audio thread
 * beforehand, since the loader then allocates a thread's storage on first use. */
const char *anc_last_error(void);

/* Sets what anc_last_error() gives, and returns `status`: for callbacks that fail.
 * Real-time safe. */
anc_status anc_set_error(anc_status status, const char *message);

/* The library's version, as "major.minor.patch". */
const char *anc_version(void);

#ifdef __cplusplus
}
#endif
#endif
