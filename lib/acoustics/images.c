#include "acoustics/images.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"
#include "dsp/samples.h"

#include <math.h>

#define PULSE_HALF_SECONDS 0.004
#define HIGH_PASS_HERTZ 100
#define INAUDIBLE 1e-15 /* a gain below which all images together are lost in rounding */

enum { TERMS = ANC_IMAGE_TERMS };

/* Writes, over zeros, the polynomial that is 1 at nodes[which] and 0 at the other nodes. */
static void lagrange(double *polynomial, const double *nodes, size_t which)
{
    polynomial[0] = 1;
    for (size_t other = 0; other < TERMS; other++) {
        if (other == which)
            continue;
        for (size_t p = TERMS; p-- > 0;)
            polynomial[p] = ((p ? polynomial[p - 1] : 0) - nodes[other] * polynomial[p]) /
                            (nodes[which] - nodes[other]);
    }
}

/* Interpolates each tap through Chebyshev's nodes. */
anc_status anc_images_prepare(anc_room *room)
{
    const size_t half = (size_t)round(PULSE_HALF_SECONDS * (double)room->settings.rate);
    room->pulse_taps = 2 * half;
    ANC_TRY(ANC_ALLOC(room->pulse, TERMS * room->pulse_taps));
    double nodes[TERMS], sines[TERMS], bases[TERMS][TERMS] = {{0}};
    for (size_t node = 0; node < TERMS; node++) {
        nodes[node] = 0.5 * cos(ANC_PI * ((double)node + 0.5) / TERMS);
        sines[node] = cos(ANC_PI * nodes[node]);
    }
    for (size_t node = 0; node < TERMS; node++)
        lagrange(bases[node], nodes, node);

    for (size_t tap = 0; tap < room->pulse_taps; tap++) {
        double terms[TERMS] = {0};
        for (size_t node = 0; node < TERMS; node++) {
            const double time = (double)half - (double)tap - (nodes[node] + 0.5);
            const double sinc = ((half + tap) % 2 ? 1 : -1) * sines[node] / (ANC_PI * time);
            const double value = sinc * (0.5 + 0.5 * cos(ANC_PI * time / (double)half));
            for (size_t p = 0; p < TERMS; p++)
                terms[p] += value * bases[node][p];
        }
        for (size_t p = 0; p < TERMS; p++)
            room->pulse[p * room->pulse_taps + tap] = (float)terms[p];
    }
    return ANC_OK;
}

static double reflection(const anc_room *room, size_t wall)
{
    return sqrt(1 - room->absorption[wall]);
}

/* A bound on the images along one axis: within reach, and not yet inaudible. */
static double images_along(const anc_room *room, size_t axis, size_t taps)
{
    const double side = room->size[axis] * anc_room_samples_per_metre(room);
    const double round_trip = reflection(room, 2 * axis) * reflection(room, 2 * axis + 1);
    const double audible = round_trip < 1 ? 2 * log(INAUDIBLE) / log(round_trip) : INFINITY;
    return 2 * fmin((double)taps / side, audible + 1) + 3;
}

double anc_images_count(const anc_room *room, size_t taps)
{
    double count = ANC_PI / 6; /* a sphere's share of its cube */
    for (size_t axis = 0; axis < ANC_AXES; axis++)
        count *= images_along(room, axis, taps);
    return count;
}

/* The images along one axis, nearest first: the squared distance in samples, and the walls'
 * gain. */
typedef struct {
    double *squares;
    float *gains;
    size_t count;
} image_row;

/* Going outward through either wall, the images come in order, so the two runs are merged. */
static anc_status list_row(image_row *row, const anc_room *room, size_t axis, double source,
                           double mic, size_t taps)
{
    const size_t capacity = (size_t)images_along(room, axis, taps) + 2;
    ANC_TRY(ANC_ALLOC(row->squares, capacity));
    ANC_TRY(ANC_ALLOC(row->gains, capacity));
    const double side = room->size[axis], scale = anc_room_samples_per_metre(room);
    const double walls[] = {reflection(room, 2 * axis), reflection(room, 2 * axis + 1)};
    const double to_wall[] = {source, side - source};
    double distances[] = {to_wall[0] + mic, to_wall[1] + side - mic};
    double gains[] = {walls[0], walls[1]};
    size_t next_walls[] = {1, 0};
    double distance = fabs(source - mic), gain = 1;
    while (distance * scale < (double)taps && row->count < capacity) {
        row->squares[row->count] = distance * scale * distance * scale;
        row->gains[row->count++] = (float)gain;
        for (size_t way = 0; way < 2; way++)
            if (gains[way] < INAUDIBLE)
                distances[way] = INFINITY;
        const size_t way = distances[1] < distances[0], wall = next_walls[way];
        distance = distances[way];
        gain = gains[way];
        distances[way] += 2 * to_wall[wall];
        gains[way] *= walls[wall];
        next_walls[way] = !wall;
    }
    return ANC_OK;
}

typedef struct {
    image_row rows[ANC_AXES]; /* the longest last */
    float *terms;             /* [taps + 1][TERMS]; rounding can put an image at the very end */
    float *sequence;          /* one term's, with half a pulse of zeros at each end */
} workspace;

static anc_status add_images(const workspace *work, float scale, size_t taps, const anc_task *task)
{
    const image_row *outer = &work->rows[0], *middle = &work->rows[1], *inner = &work->rows[2];
    const double reach = (double)taps * (double)taps;
    size_t unreported = 0;
    for (size_t a = 0; a < outer->count; a++) {
        size_t within = inner->count;
        for (size_t b = 0; b < middle->count && within; b++) {
            const double square = outer->squares[a] + middle->squares[b];
            const float gain = outer->gains[a] * middle->gains[b];
            while (within && square + inner->squares[within - 1] >= reach)
                within--;
            anc_kernels->add_images(work->terms, square, scale * gain, inner->squares, inner->gains,
                                    within);
            unreported += within;
            if (unreported > 1 << 20) {
                ANC_TRY(anc_task_report(task, (double)a / (double)outer->count));
                unreported = 0;
            }
        }
    }
    return ANC_OK;
}

static void high_pass(float *response, size_t taps, double rate)
{
    const double angle = 2 * ANC_PI * HIGH_PASS_HERTZ / rate, radius = exp(-angle);
    const double a1 = 2 * radius * cos(angle), a2 = -radius * radius;
    double previous = 0, earlier = 0;
    for (size_t n = 0; n < taps; n++) {
        const double current = a1 * previous + (a2 * earlier + response[n]);
        response[n] = (float)(current - (1 + radius) * previous + radius * earlier);
        earlier = previous;
        previous = current;
    }
}

static anc_status respond(workspace *work, const anc_room *room, const double *source,
                          const double *mic, float *response, size_t taps, const anc_task *task)
{
    for (size_t axis = 0; axis < ANC_AXES; axis++) {
        image_row *rows = work->rows;
        ANC_TRY(list_row(&rows[axis], room, axis, source[axis], mic[axis], taps));
        if (axis && rows[axis].count < rows[axis - 1].count) {
            const image_row longer = rows[axis - 1];
            rows[axis - 1] = rows[axis];
            rows[axis] = longer;
        }
    }
    work->terms = anc_alloc_aligned((taps + 1) * TERMS, sizeof *work->terms);
    if (!work->terms)
        return ANC_ERR_MEMORY;
    ANC_TRY(ANC_ALLOC(work->sequence, taps + room->pulse_taps));
    ANC_TRY(add_images(work, (float)(anc_room_samples_per_metre(room) / (4 * ANC_PI)), taps, task));
    for (size_t p = 0; p < TERMS; p++) {
        anc_copy_strided(work->sequence + room->pulse_taps / 2, 1, work->terms + p, TERMS, taps);
        anc_kernels->correlate(response, taps, room->pulse + p * room->pulse_taps, room->pulse_taps,
                               work->sequence);
    }
    if (room->settings.high_pass)
        high_pass(response, taps, (double)room->settings.rate);
    return ANC_OK;
}

anc_status anc_images_respond(const anc_room *room, const double *source, const double *mic,
                              float *response, size_t taps, const anc_task *task)
{
    workspace work = {0};
    const anc_status status = respond(&work, room, source, mic, response, taps, task);
    for (size_t axis = 0; axis < ANC_AXES; axis++) {
        free(work.rows[axis].squares);
        free(work.rows[axis].gains);
    }
    free(work.terms);
    free(work.sequence);
    return status;
}
