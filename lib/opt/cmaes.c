/* The covariance matrix adaptation evolution strategy, with the constants and the negative weights
 * of Hansen's tutorial (2016). It restarts with twice the population (Auger and Hansen 2005).
 *
 * Steps are drawn through a Cholesky factor in place of the covariance's symmetric root, which
 * needs no eigenvectors (Krause, Arbonès and Igel 2016). They are drawn in a space without walls,
 * which is folded smoothly into the cube. */
#include "core/limit.h"
#include "core/util.h"
#include "dsp/eigen.h"
#include "opt/strategy.h"

#include <string.h>

enum { MOST_DOUBLINGS = 5, FLAT_GENERATIONS = 10 };

#define BEND 0.05        /* how far from a wall the fold's curve starts */
#define WIDEST 0.3       /* of a deviation */
#define FINEST 1e-13     /* likewise */
#define SAME_VALUE 1e-13 /* relative */

typedef struct {
    double restarts, generation; /* 0 until a run has started */
    double sigma;
    double factored;       /* the generation that the factor is from */
    double best, improved; /* of this run, and its generation */
    double flat;           /* generations in a row that had one value */
} counters;

/* What follows from the population and the dimensions. */
typedef struct {
    size_t population, parents;
    double effective; /* number of parents */
    double path_rate, sigma_rate, damping, rank_one, rank_many;
    double weight_sum, usual_length;
} constants;

typedef struct {
    anc_search search;
    size_t population;
    double sigma;

    counters *now;
    double *mean, *path, *sigma_path;
    double *covariance, *factor; /* lower triangles, by rows and by columns */
    double *draws, *steps;       /* [capacity][dimensions]: z, and the factor times that */

    constants rates;
    double *weights, *scratch;
    anc_rank *ranks;
} cmaes;

static const anc_option_spec options_table[] = {
    {ANC_POPULATION_OPTION(cmaes), .derived = "4 + 3 ln(variables), until the first restart"},
    {ANC_OPTION(cmaes, sigma, REAL), .initial = 0.2, .above_min = true, .max = 1,
     .description = "The first steps' deviation, as a part of each range"},
    {0},
};

enum { COUNTERS, MEAN, PATH, SIGMA_PATH, COVARIANCE, FACTOR, DRAWS, STEPS };

static const anc_state_spec state_table[] = {
    [COUNTERS] = {"counters", true, "The step size, and the progress of this run"},
    [MEAN] = {"mean", true, "Of the distribution, before it is folded into the cube"},
    [PATH] = {"path", true, "The evolution path of the covariance"},
    [SIGMA_PATH] = {"sigma_path", true, "And of the step size"},
    [COVARIANCE] = {"covariance", true, "Its lower triangle"},
    [FACTOR] = {"factor", true, "Its last Cholesky factor, transposed"},
    [DRAWS] = {"draws", true, "The batch's normal numbers"},
    [STEPS] = {"steps", true, "Those times the factor"},
    {0},
};

static anc_status configure(void *owner)
{
    cmaes *self = owner;
    anc_search *search = owner;
    if (!self->population)
        self->population = 4 + (size_t)(3 * log((double)search->dimensions));
    search->opening = 1;
    search->capacity = anc_min(self->population << MOST_DOUBLINGS, ANC_MAX_POPULATION);
    return ANC_OK;
}

static void lay_out(void *owner, anc_state *state)
{
    cmaes *self = owner;
    const size_t size = self->search.dimensions, capacity = self->search.capacity;
    ANC_COUNTERS(state, state_table + COUNTERS, self->now);
    self->mean = ANC_VECTOR(state, state_table + MEAN, size);
    self->path = ANC_VECTOR(state, state_table + PATH, size);
    self->sigma_path = ANC_VECTOR(state, state_table + SIGMA_PATH, size);
    self->covariance = ANC_MATRIX(state, state_table + COVARIANCE, size, size);
    self->factor = ANC_MATRIX(state, state_table + FACTOR, size, size);
    self->draws = ANC_MATRIX(state, state_table + DRAWS, capacity, size);
    self->steps = ANC_MATRIX(state, state_table + STEPS, capacity, size);
    ANC_TAKE(state, ANC_WORKSPACE, self->weights, capacity);
    ANC_TAKE(state, ANC_WORKSPACE, self->scratch, 2 * size);
    ANC_TAKE(state, ANC_WORKSPACE, self->ranks, capacity);
}

static double folded(double place)
{
    const double period = 2 * (1 + 2 * BEND);
    double from_wall = place + BEND;
    if (from_wall < 0 || from_wall > period / 2)
        from_wall = fabs(remainder(from_wall, period));
    const double to_wall = period / 2 - from_wall;
    if (from_wall < 2 * BEND)
        return from_wall * from_wall / (4 * BEND);
    return to_wall < 2 * BEND ? 1 - to_wall * to_wall / (4 * BEND) : from_wall - BEND;
}

static double unfolded(double place)
{
    if (place < BEND)
        return sqrt(4 * BEND * place) - BEND;
    return place > 1 - BEND ? 1 + BEND - sqrt(4 * BEND * (1 - place)) : place;
}

/* Scales weights of one sign to a sum of that sign, and gives their effective number. */
static double normalise(double *weights, size_t count, double wanted)
{
    double sum = 0, squares = 0;
    for (size_t n = 0; n < count; n++) {
        sum += weights[n];
        squares += weights[n] * weights[n];
    }
    for (size_t n = 0; n < count; n++)
        weights[n] *= wanted / sum;
    return sum * sum / squares;
}

static void find_constants(cmaes *self)
{
    const size_t count = anc_min(
        self->population << anc_counted(self->now->restarts, MOST_DOUBLINGS), ANC_MAX_POPULATION);
    if (self->rates.population == count)
        return;
    const size_t parents = count / 2;
    for (size_t k = 0; k < count; k++)
        self->weights[k] = log(((double)count + 1) / 2 / ((double)k + 1));
    const double n = (double)self->search.dimensions, mu = normalise(self->weights, parents, 1);
    const double one = 2 / ((n + 1.3) * (n + 1.3) + mu);
    const double many = fmin(1 - one, 2 * (0.25 + mu - 2 + 1 / mu) / ((n + 2) * (n + 2) + mu));
    const double losers = normalise(self->weights + parents, count - parents, -1);
    const double negative =
        fmin(fmin(1 + one / many, 1 + 2 * losers / (mu + 2)), (1 - one - many) / (n * many));
    for (size_t k = parents; k < count; k++)
        self->weights[k] *= negative;
    const double sigma_rate = (mu + 2) / (n + mu + 3);
    self->rates = (constants){
        .population = count,
        .parents = parents,
        .effective = mu,
        .path_rate = (4 + mu / n) / (n + 4 + 2 * mu / n),
        .sigma_rate = sigma_rate,
        .damping = 1 + 2 * fmax(sqrt((mu - 1) / (n + 1)) - 1, 0) + sigma_rate,
        .rank_one = one,
        .rank_many = many,
        .weight_sum = 1 - negative,
        .usual_length = sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n)),
    };
}

static void begin_run(cmaes *self, const double *from, double restarts)
{
    const size_t size = self->search.dimensions;
    *self->now = (counters){restarts, .generation = 1, .sigma = self->sigma, .best = INFINITY};
    memset(self->covariance, 0, size * size * sizeof(double));
    memset(self->factor, 0, size * size * sizeof(double));
    for (size_t d = 0; d < size; d++) {
        self->mean[d] =
            from ? unfolded(from[d]) : 0.1 + 0.8 * anc_random_uniform(&self->search.random);
        self->path[d] = self->sigma_path[d] = 0;
        self->covariance[d * size + d] = self->factor[d * size + d] = 1;
    }
    find_constants(self);
}

static void add_scaled(double *restrict sums, double weight, const double *values, size_t count)
{
    for (size_t n = 0; n < count; n++)
        sums[n] += weight * values[n];
}

static double square_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t n = 0; n < count; n++)
        sum += values[n] * values[n];
    return sum;
}

static size_t sample(cmaes *self)
{
    const size_t size = self->search.dimensions, count = self->rates.population;
    anc_random_normals(&self->search.random, self->draws, count * size);
    memset(self->steps, 0, count * size * sizeof *self->steps);
    for (size_t k = 0; k < count; k++) {
        double *step = self->steps + k * size, *point = self->search.points + k * size;
        for (size_t d = 0; d < size; d++)
            add_scaled(step + d, self->draws[k * size + d], self->factor + d * size + d, size - d);
        for (size_t d = 0; d < size; d++)
            point[d] = folded(self->mean[d] + self->now->sigma * step[d]);
    }
    return count;
}

/* Moves the mean and both paths, and adapts the step size. False if the path of that is so long
 * that the covariance is not to follow it. */
static bool move(cmaes *self)
{
    const constants *rates = &self->rates;
    const size_t size = self->search.dimensions;
    double *step = memset(self->scratch, 0, 2 * size * sizeof *step), *draw = step + size;
    for (size_t k = 0; k < rates->parents; k++) {
        add_scaled(step, self->weights[k], self->steps + self->ranks[k].index * size, size);
        add_scaled(draw, self->weights[k], self->draws + self->ranks[k].index * size, size);
    }
    add_scaled(self->mean, self->now->sigma, step, size);

    const double cs = rates->sigma_rate, cc = rates->path_rate;
    const double sigma_gain = sqrt(cs * (2 - cs) * rates->effective);
    for (size_t d = 0; d < size; d++)
        self->sigma_path[d] = (1 - cs) * self->sigma_path[d] + sigma_gain * draw[d];
    const double length = sqrt(square_of(self->sigma_path, size)) / rates->usual_length;
    self->now->sigma *= exp(fmin(cs / rates->damping * (length - 1), 1));

    const bool follows =
        length < (1.4 + 2 / ((double)size + 1)) * sqrt(1 - pow(1 - cs, 2 * self->now->generation));
    const double gain = follows ? sqrt(cc * (2 - cc) * rates->effective) : 0;
    for (size_t d = 0; d < size; d++)
        self->path[d] = (1 - cc) * self->path[d] + gain * step[d];
    return follows;
}

static void add_outer(const cmaes *self, double weight, const double *vector)
{
    const size_t size = self->search.dimensions;
    for (size_t d = 0; d < size; d++)
        add_scaled(self->covariance + d * size, weight * vector[d], vector, d + 1);
}

static void adapt_covariance(const cmaes *self, bool follows)
{
    const constants *rates = &self->rates;
    const size_t size = self->search.dimensions;
    const double missed = follows ? 0 : rates->path_rate * (2 - rates->path_rate);
    const double kept = 1 - rates->rank_one * (1 - missed) - rates->rank_many * rates->weight_sum;
    for (size_t d = 0; d < size; d++)
        for (size_t e = 0; e <= d; e++)
            self->covariance[d * size + e] *= kept;
    add_outer(self, rates->rank_one, self->path);
    for (size_t k = 0; k < rates->population; k++) {
        const size_t first = self->ranks[k].index * size;
        const double scale =
            k < rates->parents ? 1 : (double)size / square_of(self->draws + first, size);
        add_outer(self, rates->rank_many * self->weights[k] * scale, self->steps + first);
    }
}

/* Only as often as the covariance can have changed much. False if it is no longer definite. */
static bool factor_if_due(const cmaes *self)
{
    const size_t size = self->search.dimensions;
    counters *now = self->now;
    const double change = self->rates.rank_one + self->rates.rank_many;
    if ((now->generation - now->factored) * change * (double)size < 0.1)
        return true;
    now->factored = now->generation;
    double *factor = memcpy(self->factor, self->covariance, size * size * sizeof *factor);
    if (!anc_cholesky(factor, size))
        return false;
    for (size_t d = 0; d < size; d++)
        for (size_t e = 0; e < d; e++)
            factor[e * size + d] = factor[d * size + e];
    return true;
}

/* Keeps the steps within the cube's size, and widens them on a plateau. False once they are too
 * fine to matter. */
static bool bound_sigma(const cmaes *self)
{
    const size_t size = self->search.dimensions;
    double variance = 0;
    for (size_t d = 0; d < size; d++)
        variance = anc_fmax(self->covariance[d * size + d], variance);
    if (self->ranks[0].value == self->ranks[self->rates.population * 3 / 4].value)
        self->now->sigma *= 1.5;
    self->now->sigma = fmin(self->now->sigma, WIDEST / sqrt(variance));
    return self->now->sigma * sqrt(variance) > FINEST;
}

static bool is_stuck(const cmaes *self)
{
    counters *now = self->now;
    const size_t count = self->rates.population;
    const double best = self->ranks[0].value, middle = self->ranks[count / 2].value;
    if (best < now->best) {
        now->best = best;
        now->improved = now->generation;
    }
    now->flat = middle - best > SAME_VALUE * fabs(best) ? 0 : now->flat + 1;
    const double patience = 100 + 30 * (double)self->search.dimensions / (double)count;
    return now->flat >= FLAT_GENERATIONS ||
           now->generation - now->improved > patience + 0.2 * now->generation;
}

static size_t step(void *owner, size_t count)
{
    (void)count;
    cmaes *self = owner;
    const anc_search *search = owner;
    if (self->now->generation == 0) {
        begin_run(self, search->starts ? search->best : NULL, 0);
        return sample(self);
    }
    find_constants(self);
    anc_rank_values(self->ranks, search->values, self->rates.population);
    adapt_covariance(self, move(self));
    if (factor_if_due(self) && bound_sigma(self) && !is_stuck(self))
        self->now->generation++;
    else
        begin_run(self, NULL, self->now->restarts + 1);
    return sample(self);
}

static void start(void *owner)
{
    anc_search *search = owner;
    if (!search->starts)
        search->clock->count = (double)step(owner, 0);
}

const anc_strategy anc_cmaes = {
    .signature = {"cmaes",
                  "The default: covariance matrix adaptation, with restarts",
                  {options_table, anc_search_options}},
    .state = state_table,
    .size = sizeof(cmaes),
    .configure = configure,
    .layout = lay_out,
    .start = start,
    .step = step,
};
