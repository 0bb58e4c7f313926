#include "buffer.h"

#include "arguments.h"

#include <math.h>
#include <string.h>

static const char type_name[] = "anc.buffer";

static double most_bytes; /* the library's own limit */

__attribute__((constructor)) static void read_limit(void)
{
    anc_result *about = NULL;
    anc_build_info(&about);
    most_bytes = anc_result_number(about, "limits.bytes");
    anc_result_destroy(about);
}

const host_array *buffer_at(lua_State *L, int index)
{
    return luaL_testudata(L, index, type_name);
}

static void check(lua_State *L, anc_status status)
{
    if (status != ANC_OK) {
        host_raise(L, status);
        lua_error(L);
    }
}

static size_t whole_at(lua_State *L, int index, const char *name)
{
    double whole = 0;
    check(L, bind_whole((host_value){L, index}, name, INT_MAX, &whole));
    return (size_t)whole;
}

/* Empty rows count as one value each, so that no shape takes for ever to walk. */
static bool is_too_large(size_t rank, const size_t *shape, size_t value_size)
{
    double bytes = (double)value_size;
    for (size_t axis = 0; axis < rank; axis++)
        bytes *= fmax((double)shape[axis], 1);
    return !(bytes <= most_bytes);
}

static double count_of(size_t rank, const size_t *shape)
{
    double count = 1;
    for (size_t axis = 0; axis < rank; axis++)
        count *= (double)shape[axis];
    return count;
}

static host_array *push_header(lua_State *L, size_t rank, const size_t *shape, size_t own_floats)
{
    host_array *array = lua_newuserdatauv(L, sizeof *array + own_floats * sizeof(float), 1);
    *array = (host_array){.data = array + 1, .rank = rank, .count = (size_t)count_of(rank, shape)};
    memcpy(array->shape, shape, rank * sizeof *shape);
    luaL_setmetatable(L, type_name);
    return array;
}

host_array *buffer_push(lua_State *L, size_t rank, const size_t *shape, const float *values)
{
    if (is_too_large(rank, shape, sizeof(float)))
        check(L, BIND_FAIL(ANC_ERR_LIMIT, "a buffer of this shape is past the limit of 8 GiB"));
    host_array *array = push_header(L, rank, shape, (size_t)count_of(rank, shape));
    if (values)
        memcpy(array->data, values, array->count * sizeof(float));
    else
        memset(array->data, 0, array->count * sizeof(float));
    return array;
}

/* Pushes a buffer over the memory of the one at index 1, from its row `first`. */
static void push_view(lua_State *L, const host_array *whole, size_t first, size_t rank,
                      const size_t *shape)
{
    const size_t row = (size_t)count_of(whole->rank - 1, whole->shape + 1);
    push_header(L, rank, shape, 0)->data = (float *)whole->data + first * row;
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1);
}

static double value_at(const host_array *array, size_t index)
{
    return array->doubles ? ((double *)array->data)[index] : ((float *)array->data)[index];
}

static void store(const host_array *array, size_t index, double value)
{
    if (array->doubles)
        ((double *)array->data)[index] = value;
    else
        ((float *)array->data)[index] = (float)value;
}

/* The shape that the first item at each depth shows. */
static bool measure_tables(lua_State *L, int index, host_array *array)
{
    lua_pushvalue(L, index);
    for (array->rank = 0; lua_istable(L, -1) && array->rank < HOST_MAX_RANK; lua_remove(L, -2)) {
        array->shape[array->rank++] = lua_rawlen(L, -1);
        lua_rawgeti(L, -1, 1);
    }
    const host_array *inner = buffer_at(L, -1);
    const bool fits = !inner || array->rank + inner->rank <= HOST_MAX_RANK;
    for (size_t axis = 0; fits && inner && axis < inner->rank; axis++)
        array->shape[array->rank++] = inner->shape[axis];
    lua_pop(L, 1);
    return fits && array->rank > 0;
}

/* Copies the value on top of the stack, which must have the shape from `axis` on. */
// NOLINTNEXTLINE(misc-no-recursion): at most HOST_MAX_RANK deep
static bool fill(lua_State *L, const host_array *array, size_t axis, size_t *done)
{
    if (axis == array->rank) {
        store(array, (*done)++, lua_tonumber(L, -1));
        return lua_type(L, -1) == LUA_TNUMBER;
    }
    const host_array *inner = buffer_at(L, -1);
    bool good =
        inner ? inner->rank == array->rank - axis &&
                    memcmp(inner->shape, array->shape + axis, inner->rank * sizeof(size_t)) == 0
              : lua_istable(L, -1) && lua_rawlen(L, -1) == array->shape[axis];
    for (size_t n = 0; good && inner && n < inner->count; n++)
        store(array, (*done)++, value_at(inner, n));
    for (size_t n = 0; good && !inner && n < array->shape[axis]; n++) {
        lua_rawgeti(L, -1, (lua_Integer)n + 1);
        good = fill(L, array, axis + 1, done);
        lua_pop(L, 1);
    }
    return good;
}

bool buffer_push_safely(lua_State *L, lua_CFunction push, void *argument)
{
    lua_pushcfunction(L, push);
    lua_pushlightuserdata(L, argument);
    return lua_pcall(L, 1, 1, 0) == LUA_OK;
}

static int push_memory(lua_State *L)
{
    lua_newuserdatauv(L, *(size_t *)lua_touserdata(L, 1), 0);
    return 1;
}

anc_status buffer_convert(lua_State *L, int index, bool doubles, host_array *array)
{
    const host_array *own = buffer_at(L, index);
    if (own && !doubles) {
        *array = *own;
        return ANC_OK;
    }
    if (!lua_checkstack(L, LUA_MINSTACK))
        return BIND_FAIL(ANC_ERR_LIMIT, "comes in too long a list");
    const size_t size = doubles ? sizeof(double) : sizeof(float);
    if (measure_tables(L, index, array)) {
        if (is_too_large(array->rank, array->shape, size))
            return BIND_FAIL(ANC_ERR_LIMIT, "is past the limit of 8 GiB");
        array->doubles = doubles;
        array->count = (size_t)count_of(array->rank, array->shape);
        if (!buffer_push_safely(L, push_memory, &(size_t){array->count * size}))
            return BIND_FAIL(ANC_ERR_MEMORY, "does not fit: out of memory");
        array->data = lua_touserdata(L, -1);
        lua_pushvalue(L, index);
        const bool good = fill(L, array, 0, &(size_t){0});
        lua_pop(L, 1);
        if (good)
            return ANC_OK;
    }
    return BIND_FAIL(ANC_ERR_ARGUMENT,
                     "must be a buffer, or tables of numbers with rows of one length");
}

// NOLINTNEXTLINE(misc-no-recursion): at most HOST_MAX_RANK deep
static void push_rows(lua_State *L, const host_array *array, size_t axis, size_t *done)
{
    if (axis == array->rank || axis == HOST_MAX_RANK) {
        lua_pushnumber(L, value_at(array, (*done)++));
        return;
    }
    lua_newtable(L);
    for (size_t n = 0; n < array->shape[axis]; n++) {
        push_rows(L, array, axis + 1, done);
        lua_rawseti(L, -2, (lua_Integer)n + 1);
    }
}

void buffer_push_tables(lua_State *L, const host_array *array)
{
    push_rows(L, array, 0, &(size_t){0});
}

int buffer_create(lua_State *L)
{
    host_array array = {.rank = (size_t)lua_gettop(L)};
    if (lua_type(L, 1) != LUA_TNUMBER) {
        lua_settop(L, 1);
        if (buffer_convert(L, 1, false, &array) != ANC_OK)
            check(L, BIND_FAIL(ANC_ERR_ARGUMENT, "the values %s", anc_last_error()));
    } else if (array.rank > HOST_MAX_RANK) {
        check(L, BIND_FAIL(ANC_ERR_LIMIT, "a buffer has at most %d axes", HOST_MAX_RANK));
    } else {
        for (size_t axis = 0; axis < array.rank; axis++)
            array.shape[axis] = whole_at(L, (int)axis + 1, "the size");
    }
    buffer_push(L, array.rank, array.shape, array.data);
    return 1;
}

static const host_array *self(lua_State *L)
{
    if (!buffer_at(L, 1))
        check(L, BIND_FAIL(ANC_ERR_ARGUMENT, "call a buffer's methods on it, with a colon"));
    return lua_touserdata(L, 1);
}

static int slice(lua_State *L)
{
    host_array part = *self(L);
    const size_t rows = part.shape[0], first = whole_at(L, 2, "the first row");
    const size_t last = lua_isnoneornil(L, 3) ? rows : whole_at(L, 3, "the last row");
    if (first < 1 || last < first - 1 || last > rows)
        check(L, BIND_FAIL(ANC_ERR_ARGUMENT, "rows %zu to %zu are outside a buffer of %zu", first,
                           last, rows));
    part.shape[0] = last + 1 - first;
    push_view(L, self(L), first - 1, part.rank, part.shape);
    return 1;
}

static int to_table(lua_State *L)
{
    buffer_push_tables(L, self(L));
    return 1;
}

static void push_shape(lua_State *L, const host_array *array)
{
    lua_createtable(L, (int)array->rank, 0);
    for (size_t axis = 0; axis < array->rank; axis++) {
        lua_pushinteger(L, (lua_Integer)array->shape[axis]);
        lua_rawseti(L, -2, (lua_Integer)axis + 1);
    }
}

/* The row that argument 2 names, from 0; the length if there is none. */
static size_t row_index(lua_State *L, const host_array *array)
{
    const lua_Integer index = lua_type(L, 2) == LUA_TNUMBER ? lua_tointeger(L, 2) : 0;
    return index >= 1 && (size_t)index <= array->shape[0] ? (size_t)index - 1 : array->shape[0];
}

static int get(lua_State *L)
{
    const host_array *array = self(L);
    const size_t row = row_index(L, array);
    const char *key = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
    if (row < array->shape[0] && array->rank == 1)
        lua_pushnumber(L, value_at(array, row));
    else if (row < array->shape[0])
        push_view(L, array, row, array->rank - 1, array->shape + 1);
    else if (strcmp(key, "shape") == 0)
        push_shape(L, array);
    else if (strcmp(key, "slice") == 0)
        lua_pushcfunction(L, slice);
    else if (strcmp(key, "totable") == 0)
        lua_pushcfunction(L, to_table);
    else
        lua_pushnil(L);
    return 1;
}

static int set(lua_State *L)
{
    const host_array *array = self(L);
    const size_t row = row_index(L, array);
    if (array->rank != 1)
        check(L,
              BIND_FAIL(ANC_ERR_ARGUMENT,
                        "this buffer has several axes; set one value, as buffer[frame][channel]"));
    if (row == array->shape[0])
        check(L, BIND_FAIL(ANC_ERR_ARGUMENT, "index %s is outside a buffer of %zu",
                           luaL_tolstring(L, 2, NULL), row));
    double value = 0;
    check(L, bind_real((host_value){L, 3}, "a buffer's value", &value));
    store(array, row, value);
    return 0;
}

static int length(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)self(L)->shape[0]);
    return 1;
}

static int to_string(lua_State *L)
{
    const host_array *array = self(L);
    for (size_t axis = 0; axis < array->rank; axis++)
        lua_pushfstring(L, axis ? ", %I" : "anc.buffer(%I", (lua_Integer)array->shape[axis]);
    lua_pushliteral(L, ")");
    lua_concat(L, (int)array->rank + 1);
    return 1;
}

void buffer_register(lua_State *L)
{
    static const luaL_Reg methods[] = {
        {"__index", get}, {"__newindex", set}, {"__len", length}, {"__tostring", to_string}, {0},
    };
    luaL_newmetatable(L, type_name);
    luaL_setfuncs(L, methods, 0);
    lua_pop(L, 1);
}
