/* Nelder and Mead's simplex (1965), with Gao and Han's factors for many dimensions (2012).
 *
 * A simplex can collapse, on a wall or far from any minimum. So it runs only until it has shrunk by
 * a set factor, and a new one then starts from its best vertex, turned at random. That one is as
 * large as the way that the last one came. Past the finest, it starts
 * from a random point. */
#include "core/util.h"
#include "opt/strategy.h"

#include <string.h>

#define FINEST 1e-11
#define DEEPENING 0.25 /* a simplex ends at no more than this part of where the last did */
enum { MOST_MIRRORS = 4 };

/* What the batch is for. */
enum { OPENING, BUILDING, REFLECTING, EXPANDING, OUTSIDE, INSIDE };

typedef struct {
    double move, turns;
    double end;             /* the size at which this simplex ends */
    double reflected_value; /* while a second point is tried */
} counters;

typedef struct {
    anc_search search;
    double size, shrinkage;

    counters *now;
    double *vertices, *heights; /* [dimensions + 1][dimensions], and their values */
    double *sum, *origin, *reflected;
    double *scratch;
} simplex;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(simplex, size, REAL), .initial = 0.25, .above_min = true, .max = 1,
     .description = "Of the first simplex, as a part of each range"},
    {ANC_OPTION(simplex, shrinkage, REAL), .initial = 0.08, .max = 0.5, .live = true,
     .description = "It starts again when it has shrunk to this part of its size"},
    {0},
};

enum { COUNTERS, VERTICES, HEIGHTS, SUM, ORIGIN, REFLECTED };

static const anc_state_spec state_table[] = {
    [COUNTERS] = {"counters", true, "Which move is being made, and on what scale"},
    [VERTICES] = {"vertices", true, "Of the simplex"},
    [HEIGHTS] = {"heights", true, "Their values"},
    [SUM] = {"sum", true, "Of the vertices"},
    [ORIGIN] = {"origin", true, "Where this simplex started"},
    [REFLECTED] = {"reflected", true, "The last reflection"},
    {0},
};

static anc_status configure(void *owner)
{
    anc_search *search = owner;
    search->opening = 1;
    search->capacity = search->dimensions;
    return ANC_OK;
}

static void lay_out(void *owner, anc_state *state)
{
    simplex *self = owner;
    const size_t size = self->search.dimensions;
    ANC_COUNTERS(state, state_table + COUNTERS, self->now);
    self->vertices = ANC_MATRIX(state, state_table + VERTICES, size + 1, size);
    self->heights = ANC_VECTOR(state, state_table + HEIGHTS, size + 1);
    self->sum = ANC_VECTOR(state, state_table + SUM, size);
    self->origin = ANC_VECTOR(state, state_table + ORIGIN, size);
    self->reflected = ANC_VECTOR(state, state_table + REFLECTED, size);
    ANC_TAKE(state, ANC_WORKSPACE, self->scratch, size);
}

static double *vertex(const simplex *self, size_t index)
{
    return self->vertices + index * self->search.dimensions;
}

static void set_vertex(const simplex *self, size_t index, const double *place, double value)
{
    double *old = vertex(self, index);
    for (size_t d = 0; d < self->search.dimensions; d++) {
        self->sum[d] += place[d] - old[d];
        old[d] = place[d];
    }
    self->heights[index] = value;
}

static size_t lowest(const double *values, size_t count)
{
    size_t best = 0;
    for (size_t n = 1; n < count; n++)
        best = values[n] < values[best] ? n : best;
    return best;
}

/* Of all the vertices but one. */
static size_t highest(const simplex *self, size_t except)
{
    size_t worst = except == 0;
    for (size_t n = 0; n <= self->search.dimensions; n++)
        worst = n != except && self->heights[n] >= self->heights[worst] ? n : worst;
    return worst;
}

static double separation(const simplex *self, const double *a, const double *b)
{
    double most = 0;
    for (size_t d = 0; d < self->search.dimensions; d++)
        most = anc_fmax(fabs(a[d] - b[d]), most);
    return most;
}

/* Writes orthonormal rows, by reflecting the axes in a few random mirrors. */
static void turn_axes(simplex *self, double *rows)
{
    const size_t size = self->search.dimensions;
    double *normal = self->scratch;
    memset(rows, 0, size * size * sizeof *rows);
    for (size_t n = 0; n < size; n++)
        rows[n * size + n] = anc_random_bits(&self->search.random) & 1 ? 1 : -1;
    for (size_t mirror = 0; mirror < anc_min(size, MOST_MIRRORS); mirror++) {
        double square = 0;
        anc_random_normals(&self->search.random, normal, size);
        for (size_t d = 0; d < size; d++)
            square += normal[d] * normal[d];
        for (double *row = rows; row < rows + size * size; row += size) {
            double along = 0;
            for (size_t d = 0; d < size; d++)
                along += row[d] * normal[d];
            for (size_t d = 0; d < size; d++)
                row[d] -= 2 * along / square * normal[d];
        }
    }
}

/* Around the first vertex. A step that would cross a wall is taken the other way. */
static size_t build(simplex *self, double length)
{
    const size_t size = self->search.dimensions;
    double *points = self->search.points;
    memcpy(self->origin, self->vertices, size * sizeof *self->origin);
    turn_axes(self, points);
    for (size_t n = 0; n < size; n++, points += size) {
        for (size_t d = 0; d < size; d++) {
            const double from = self->origin[d], to = from + length * points[d];
            points[d] = to == anc_in_cube(to) ? to : anc_in_cube(2 * from - to);
        }
    }
    const double finer = self->now->move == OPENING ? 1 : DEEPENING * self->now->end;
    self->now->end = fmin(self->shrinkage * length, finer);
    self->now->turns = 0;
    self->now->move = BUILDING;
    return size;
}

static void make_best_first(const simplex *self)
{
    const size_t best = lowest(self->heights, self->search.dimensions + 1);
    double *first = self->vertices, *other = vertex(self, best);
    for (size_t d = 0; d < self->search.dimensions; d++) {
        const double place = first[d];
        first[d] = other[d];
        other[d] = place;
    }
    const double height = self->heights[0];
    self->heights[0] = self->heights[best];
    self->heights[best] = height;
}

static size_t restart(simplex *self)
{
    make_best_first(self);
    const double moved = separation(self, self->vertices, self->origin);
    const double next = anc_clamp(moved, self->now->end, self->size);
    if (next > FINEST && self->heights[0] < INFINITY)
        return build(self, next);
    anc_random_uniforms(&self->search.random, self->search.points, self->search.dimensions);
    self->now->move = OPENING;
    return 1;
}

static bool has_shrunk(const simplex *self)
{
    const double end = anc_fmax(self->now->end, FINEST);
    const double *best = vertex(self, lowest(self->heights, self->search.dimensions + 1));
    for (size_t n = 0; n <= self->search.dimensions; n++)
        if (separation(self, vertex(self, n), best) > end)
            return false;
    return true;
}

/* Asks for the point that lies `reach` times as far past the others' centre as the worst vertex
 * lies before it. */
static size_t try_move(simplex *self, int move, double reach)
{
    const size_t size = self->search.dimensions;
    const double *worst = vertex(self, highest(self, SIZE_MAX));
    for (size_t d = 0; d < size; d++) {
        const double centre = (self->sum[d] - worst[d]) / (double)size;
        self->search.points[d] = anc_in_cube(centre + reach * (centre - worst[d]));
    }
    self->now->move = move;
    return 1;
}

/* Walls can make a simplex go round in circles, so its turns are counted too. */
static size_t next_turn(simplex *self)
{
    const double size = (double)self->search.dimensions;
    if (has_shrunk(self) || ++self->now->turns > 100 * (size + 1))
        return restart(self);
    return try_move(self, REFLECTING, 1);
}

static size_t replace_worst(simplex *self, const double *place, double value)
{
    set_vertex(self, highest(self, SIZE_MAX), place, value);
    return next_turn(self);
}

/* One over the dimensions; with two or fewer, the factors are the classic ones. */
static double boldness(const simplex *self)
{
    return 1 / (double)anc_max(self->search.dimensions, 2);
}

static size_t shrink(simplex *self)
{
    const size_t size = self->search.dimensions;
    make_best_first(self);
    for (size_t n = 0; n < size * size; n++) {
        const double best = self->vertices[n % size];
        self->search.points[n] = best + (1 - boldness(self)) * (self->vertices[size + n] - best);
    }
    self->now->move = BUILDING;
    return size;
}

static size_t take_vertices(simplex *self)
{
    const anc_search *search = &self->search;
    const size_t size = search->dimensions;
    memcpy(vertex(self, 1), search->points, size * size * sizeof(double));
    memcpy(self->heights + 1, search->values, size * sizeof(double));
    memset(self->sum, 0, size * sizeof *self->sum);
    for (size_t n = 0; n <= size; n++)
        for (size_t d = 0; d < size; d++)
            self->sum[d] += vertex(self, n)[d];
    return next_turn(self);
}

static size_t judge_reflection(simplex *self, double value)
{
    const size_t size = self->search.dimensions, worst = highest(self, SIZE_MAX);
    const double contraction = 0.75 - boldness(self) / 2;
    memcpy(self->reflected, self->search.points, size * sizeof *self->reflected);
    self->now->reflected_value = value;
    if (value < self->heights[lowest(self->heights, size + 1)])
        return try_move(self, EXPANDING, 1 + 2 * boldness(self));
    if (value < self->heights[highest(self, worst)])
        return replace_worst(self, self->reflected, value);
    return value < self->heights[worst] ? try_move(self, OUTSIDE, contraction)
                                        : try_move(self, INSIDE, -contraction);
}

static size_t step(void *owner, size_t count)
{
    simplex *self = owner;
    const anc_search *search = owner;
    const double value = search->values[0], reflected = self->now->reflected_value;
    switch (anc_counted(self->now->move, INSIDE)) {
    case OPENING: {
        const size_t best = lowest(search->values, count);
        set_vertex(self, 0, search->points + best * search->dimensions, search->values[best]);
        return build(self, self->size);
    }
    case BUILDING:
        return take_vertices(self);
    case REFLECTING:
        return judge_reflection(self, value);
    case EXPANDING:
        return value < reflected ? replace_worst(self, search->points, value)
                                 : replace_worst(self, self->reflected, reflected);
    case OUTSIDE:
        return value <= reflected ? replace_worst(self, search->points, value) : shrink(self);
    default:
        return value < self->heights[highest(self, SIZE_MAX)]
                   ? replace_worst(self, search->points, value)
                   : shrink(self);
    }
}

const anc_strategy anc_nelder_mead = {
    .signature = {"nelder_mead",
                  "The downhill simplex with restarts, for few variables and few evaluations",
                  {options_table, anc_search_options}},
    .state = state_table,
    .size = sizeof(simplex),
    .configure = configure,
    .layout = lay_out,
    .step = step,
};
