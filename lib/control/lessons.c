#include "control/lessons.h"

#include "core/check.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"

#include <string.h>

enum { PIECE = 1 << 18 }; /* samples: the sums must not depend on the number of threads */
#define NANOSECONDS_A_SAMPLE 0.25

anc_status anc_lessons_check(const anc_lessons *lessons, const char *job)
{
    anc_plant *const *plants = lessons->plants;
    const float *const *recordings = lessons->recordings;
    const size_t *frames = lessons->frames;
    ANC_TRY(anc_check_count("plants", lessons->plant_count, ANC_MAX_LIST));
    ANC_TRY(anc_check_count("recordings", lessons->recording_count, ANC_MAX_LIST));
    ANC_REQUIRE(plants);
    ANC_REQUIRE(recordings);
    ANC_REQUIRE(frames);
    for (size_t p = 0; p < lessons->plant_count; p++) {
        const anc_plant *plant = plants[p];
        ANC_REQUIRE(plant);
        ANC_TRY(anc_plant_need_primary(plant, job));
        ANC_TRY(anc_plant_match(plants[0], plant, "another plant in the list"));
    }
    ANC_TRY(anc_check_channels("the noise", lessons->channels, plants[0]->references, "reference"));
    for (size_t r = 0; r < lessons->recording_count; r++)
        ANC_TRY(anc_lessons_blame(
            lessons, r, anc_check_shape("the noise", recordings[r], frames[r], lessons->channels)));
    return ANC_OK;
}

anc_status anc_lessons_blame(const anc_lessons *lessons, size_t recording, anc_status status)
{
    if (status != ANC_OK && lessons->recording_count > 1)
        anc_prefix_error("recording %zu of %zu (from 0)", recording, lessons->recording_count);
    return status;
}

typedef struct {
    const float *samples;
    size_t count, recording;
    double energy;
} piece;

/* Gives how many there are, and lists them unless `pieces` is NULL. */
static size_t cut(const anc_lessons *lessons, piece *pieces)
{
    size_t count = 0;
    for (size_t r = 0; r < lessons->recording_count; r++) {
        const size_t total = lessons->frames[r] * lessons->channels;
        for (size_t at = 0; pieces && at < total; at += PIECE)
            *pieces++ = (piece){lessons->recordings[r] + at, anc_min(PIECE, total - at), r, 0};
        count += anc_divide_up(total, PIECE);
    }
    return count;
}

static anc_status measure_piece(void *pieces, const anc_task *task)
{
    piece *own = (piece *)pieces + task->index;
    own->energy = anc_kernels->dot(own->samples, own->samples, own->count);
    return ANC_OK;
}

anc_status anc_lessons_measure(const anc_lessons *lessons, anc_job *job, double *energies)
{
    const size_t count = cut(lessons, NULL);
    piece *pieces;
    double samples = 0;
    ANC_TRY(ANC_ALLOC(pieces, count));
    cut(lessons, pieces);
    for (size_t n = 0; n < count; n++)
        samples += (double)pieces[n].count;
    const size_t workers = anc_job_workers(job, count, NANOSECONDS_A_SAMPLE * samples);
    const anc_status status = anc_job_run(job, count, workers, measure_piece, pieces);
    memset(energies, 0, lessons->recording_count * sizeof *energies);
    for (size_t n = 0; n < count; n++)
        energies[pieces[n].recording] += pieces[n].energy;
    free(pieces);
    ANC_TRY(status);

    /* A small sum of squares shows that every sample is in range. */
    for (size_t r = 0; r < lessons->recording_count; r++)
        if (!(energies[r] < (double)ANC_MAX_SAMPLE * ANC_MAX_SAMPLE))
            ANC_TRY(anc_lessons_blame(lessons, r,
                                      anc_check_audio("the noise", lessons->recordings[r],
                                                      lessons->frames[r], lessons->channels)));
    return ANC_OK;
}
