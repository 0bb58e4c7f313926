/* A tile of the result stays in registers while a panel of the packed matrix streams past. A block
 * of panels stays in the second cache while all the rows pass. */
#include "core/util.h"
#include "dsp/vector.h"
#include "neural/products.h"

#include <math.h>
#include <string.h>

#define PANEL (2 * LANES)
#define MOST_NARROW 32000.0F /* leaves room for the lower half of a pair to carry */
enum { TILE = 6, DEPTH = 512, BLOCK = 1 << 16, BATCH = 128, AHEAD = 512 };
enum { STRIP = 4 * TILE, PITCH = 32 };

typedef struct {
    const anc_rows *rows;
    float *group;
    size_t place;
} cursor;

static cursor first_row(const anc_rows *rows)
{
    return (cursor){rows, rows->values, 0};
}

INLINE float *next_row(cursor *at)
{
    if (at->place == at->rows->group) {
        at->group += at->rows->group_stride;
        at->place = 0;
    }
    return at->group + at->place++ * at->rows->stride;
}

typedef struct {
    const float *in[TILE];
    float *out[TILE];
    size_t rows, depth;
    bool add;
} tile;

INLINE void store(float *out, const vector *sums, size_t columns, bool add)
{
    if (columns >= PANEL) {
        UNROLL
        for (size_t n = 0; n < 2; n++) {
            if (add)
                AT(out + n * LANES) += sums[n];
            else
                AT(out + n * LANES) = sums[n];
        }
        return;
    }
    float values[PANEL];
    AT(values) = sums[0];
    AT(values + LANES) = sums[1];
    KEEP_LOOP
    for (size_t n = 0; n < columns; n++)
        out[n] = add ? out[n] + values[n] : values[n];
}

/* A row's values lie `step` apart. */
INLINE void run_panels(const tile *work, size_t rows, size_t step, const float *panel, size_t first,
                       size_t end)
{
    for (size_t column = first; column < end; column += PANEL) {
        vector sums[TILE][2];
        UNROLL
        for (size_t r = 0; r < rows; r++) {
            sums[r][0] = sums[r][1] = (vector){0};
            __builtin_prefetch(work->out[r] + column, 1);
        }
        KEEP_LOOP
        for (size_t k = 0; k < work->depth; k++, panel += PANEL) {
            vector left = AT(panel), right = AT(panel + LANES);
            KEEP_IN_REGISTER(left);
            KEEP_IN_REGISTER(right);
            __builtin_prefetch(panel + AHEAD);
            UNROLL
            for (size_t r = 0; r < rows; r++) {
                const float value = step == 1 ? work->in[r][k] : work->in[0][k * step + r];
                sums[r][0] += value * left;
                sums[r][1] += value * right;
                KEEP_IN_REGISTER(sums[r][0]);
                KEEP_IN_REGISTER(sums[r][1]);
            }
        }
        UNROLL
        for (size_t r = 0; r < rows; r++)
            store(work->out[r] + column, (vector[]){sums[r][0], sums[r][1]}, end - column,
                  work->add);
    }
}

INLINE void run_tile(const tile *work, size_t step, const float *panels, size_t first, size_t end)
{
    UNROLL
    for (size_t rows = 1; rows <= TILE; rows++)
        if (rows == work->rows)
            run_panels(work, rows, step, panels, first, end);
}

/* Two tiles share what would leave a short one, which could not keep the multipliers busy. */
static size_t tile_rows(size_t left)
{
    return left > TILE && left < 2 * TILE - 2 ? left / 2 : anc_min(left, TILE);
}

static size_t padded(size_t columns)
{
    return anc_divide_up(columns, PANEL) * PANEL;
}

static void multiply_narrow(float *out, const float *in, const anc_packed *packed, bool add)
{
    const int_vector *pairs = (const int_vector *)packed->values;
    for (size_t column = 0; column < packed->columns; column += PANEL) {
        vector upper[2] = {{0}, {0}}, lower[2] = {{0}, {0}};
        for (size_t k = 0; k < packed->inner; k += 2, pairs += 2) {
            __builtin_prefetch((const float *)pairs + AHEAD);
            UNROLL
            for (size_t n = 0; n < 2; n++) {
                const int_vector shifted = (int_vector)((bits_vector)pairs[n] << 16);
                upper[n] += in[k] * __builtin_convertvector(pairs[n], vector);
                lower[n] += in[k + 1] * __builtin_convertvector(shifted, vector);
            }
        }
        UNROLL
        for (size_t n = 0; n < 2; n++)
            upper[n] = (upper[n] + lower[n]) * AT(packed->scales + column + n * LANES);
        store(out + column, upper, packed->columns - column, add);
    }
}

static void multiply(const anc_rows *out, const anc_rows *in, size_t rows, const anc_packed *packed,
                     bool add)
{
    if (packed->scales) {
        cursor from = first_row(in), to = first_row(out);
        for (size_t r = 0; r < rows; r++)
            multiply_narrow(next_row(&to), next_row(&from), packed, add);
        return;
    }
    for (size_t k = 0; k < packed->inner; k += DEPTH) {
        tile work = {.depth = anc_min(packed->inner - k, DEPTH), .add = add || k > 0};
        const size_t width = BLOCK / work.depth / PANEL * PANEL;
        const float *panels = packed->values + k * padded(packed->columns);
        for (size_t first = 0; first < packed->columns; first += width) {
            cursor from = first_row(in), to = first_row(out);
            for (size_t left = rows; left; left -= work.rows) {
                work.rows = tile_rows(left);
                for (size_t r = 0; r < work.rows; r++) {
                    work.in[r] = next_row(&from) + k;
                    work.out[r] = next_row(&to);
                }
                run_tile(&work, 1, panels + first * work.depth, first,
                         anc_min(first + width, packed->columns));
            }
        }
    }
}

/* One row's columns from `first` to `end`, into panels of that depth. */
INLINE void pack_row(float *panels, size_t depth, const float *row, size_t first, size_t end)
{
    for (; first + PANEL <= end; first += PANEL, panels += depth * PANEL)
        memcpy(panels, row + first, PANEL * sizeof *row);
    for (size_t n = 0; first < end && n < PANEL; n++)
        panels[n] = first + n < end ? row[first + n] : 0;
}

INLINE void copy_strip(float *to, const float *from, size_t count)
{
    if (count == STRIP) {
        memcpy(to, from, STRIP * sizeof *to);
        __builtin_prefetch(from + STRIP + 16);
    } else {
        memcpy(to, from, count * sizeof *to);
    }
}

static void accumulate(float *sums, const anc_rows *a, size_t inner, const anc_rows *b,
                       size_t columns, size_t rows, float *scratch)
{
    cursor from_a = first_row(a), from_b = first_row(b);
    float *strips = scratch + BLOCK;
    for (size_t done = 0; done < rows; done += BATCH) {
        const float *rows_a[BATCH], *rows_b[BATCH];
        tile work = {.depth = anc_min(rows - done, BATCH), .add = true};
        for (size_t k = 0; k < work.depth; k++) {
            rows_a[k] = next_row(&from_a);
            rows_b[k] = next_row(&from_b);
        }
        for (size_t first = 0; first < columns; first += BLOCK / BATCH) {
            const size_t end = anc_min(first + BLOCK / BATCH, columns);
            for (size_t k = 0; k < work.depth; k++)
                pack_row(scratch + k * PANEL, work.depth, rows_b[k], first, end);
            for (size_t i = 0, start = 0, loaded = 0; i < inner; i += work.rows) {
                work.rows = tile_rows(inner - i);
                if (i == loaded) {
                    loaded = anc_min(inner - i < STRIP + TILE ? inner : i + STRIP, inner);
                    start = i;
                    for (size_t k = 0; k < work.depth; k++)
                        copy_strip(strips + k * PITCH, rows_a[k] + i, loaded - i);
                }
                work.in[0] = strips + i - start;
                for (size_t r = 0; r < work.rows; r++)
                    work.out[r] = sums + (i + r) * columns;
                run_tile(&work, PITCH, scratch, first, end);
            }
        }
    }
}

/* Two rows share each 32 bits. The upper one is read with the lower still in it, so it is rounded
 * to make up for that. The inner size is even. */
static void pack_narrow(const anc_packed *packed, const float *matrix)
{
    const size_t columns = packed->columns;
    for (size_t k = 0; k < packed->inner; k++)
        for (size_t n = 0; n < columns; n++)
            packed->scales[n] = anc_fmaxf(fabsf(matrix[k * columns + n]), packed->scales[n]);
    for (size_t k = 0; k < packed->inner; k += 2) {
        for (size_t n = 0; n < columns; n++) {
            const float scale = MOST_NARROW / anc_fmaxf(packed->scales[n], 1e-30F);
            const uint16_t lower = (uint16_t)lrintf(scale * matrix[(k + 1) * columns + n]);
            const long upper = lrintf(scale * matrix[k * columns + n] - (float)lower / 65536);
            const uint32_t pair = (uint32_t)upper << 16 | lower;
            memcpy(packed->values + (n / PANEL * packed->inner + k) / 2 * PANEL + n % PANEL, &pair,
                   sizeof pair);
        }
    }
    for (size_t n = 0; n < columns; n++)
        packed->scales[n] /= MOST_NARROW * 65536;
}

static void pack(const anc_packed *packed, const float *matrix, bool transposed)
{
    const size_t inner = packed->inner, columns = packed->columns;
    if (packed->scales) {
        pack_narrow(packed, matrix);
        return;
    }
    for (size_t first = 0; first < inner; first += DEPTH) {
        const size_t depth = anc_min(inner - first, DEPTH);
        float *panels = packed->values + first * padded(columns);
        for (size_t k = 0; !transposed && k < depth; k++)
            pack_row(panels + k * PANEL, depth, matrix + (first + k) * columns, 0, columns);
        for (size_t n = 0; transposed && n < padded(columns); n++) {
            float *column = panels + n / PANEL * depth * PANEL + n % PANEL;
            for (size_t k = 0; k < depth; k++)
                column[k * PANEL] = n < columns ? matrix[n * inner + first + k] : 0;
        }
    }
}

const anc_product_table TABLE_OF(anc_products, ANC_TIER) = {pack, multiply, accumulate};
