/* Lua's side of host.h. An error in a script's callback is caught, waits on top of the stack while
 * the library unwinds, and is then raised again as it was. */
#include "buffer.h"

#include <string.h>

static const char box_name[] = "anc.handle";
static const char waiting = 0; /* its address lies above an error that waits */

static bool is_box(lua_State *L, int index)
{
    return luaL_testudata(L, index, box_name) != NULL;
}

host_kind host_kind_of(host_value value)
{
    lua_State *L = value.state;
    const int type = value.index ? lua_type(L, value.index) : LUA_TNIL;
    if (type == LUA_TNIL || type == LUA_TNONE)
        return HOST_NOTHING;
    if (type == LUA_TNUMBER || type == LUA_TBOOLEAN)
        return HOST_NUMBER;
    if (type == LUA_TSTRING)
        return HOST_TEXT;
    if (type != LUA_TTABLE)
        return is_box(L, value.index) ? HOST_BOX : HOST_OTHER;
    lua_rawgeti(L, value.index, 1);
    const bool boxes = is_box(L, -1);
    lua_pop(L, 1);
    return boxes ? HOST_BOXES : HOST_OTHER;
}

double host_number(host_value value)
{
    return lua_isboolean(value.state, value.index) ? lua_toboolean(value.state, value.index)
                                                   : lua_tonumber(value.state, value.index);
}

const char *host_text(host_value value, size_t *length)
{
    return lua_tolstring(value.state, value.index, length);
}

host_box *host_box_of(host_value value)
{
    return lua_touserdata(value.state, value.index);
}

bool host_is_callable(host_value value)
{
    if (luaL_getmetafield(value.state, value.index, "__call") == LUA_TNIL)
        return lua_isfunction(value.state, value.index);
    lua_pop(value.state, 1);
    return true;
}

size_t host_length(host_value list)
{
    return lua_istable(list.state, list.index) ? lua_rawlen(list.state, list.index) : 0;
}

host_value host_item(host_value list, size_t index)
{
    if (!lua_checkstack(list.state, LUA_MINSTACK))
        return (host_value){list.state, 0};
    lua_rawgeti(list.state, list.index, (lua_Integer)index + 1);
    return (host_value){list.state, lua_gettop(list.state)};
}

/* Keys and values are left on the stack, where they stay valid. */
anc_status host_each(host_value dictionary,
                     anc_status (*visit)(void *context, host_value key, host_value value),
                     void *context)
{
    lua_State *L = dictionary.state;
    if (host_kind_of(dictionary) == HOST_NOTHING)
        return ANC_OK;
    if (!lua_istable(L, dictionary.index))
        return BIND_FAIL(ANC_ERR_ARGUMENT, "the options must be a table, such as {taps = 512}");
    for (lua_pushnil(L); lua_next(L, dictionary.index);) {
        const int key = lua_gettop(L) - 1;
        if (!lua_checkstack(L, LUA_MINSTACK))
            return BIND_FAIL(ANC_ERR_LIMIT, "there are too many options");
        const anc_status status = visit(context, (host_value){L, key}, (host_value){L, key + 1});
        if (status != ANC_OK)
            return status;
        lua_pushvalue(L, key);
    }
    return ANC_OK;
}

anc_status host_array_get(host_value value, host_access access, host_array *array)
{
    const bool is_buffer = buffer_at(value.state, value.index) != NULL;
    if (access == HOST_WRITABLE_FLOATS && !is_buffer)
        return BIND_FAIL(ANC_ERR_ARGUMENT, "must be a buffer");
    return buffer_convert(value.state, value.index,
                          access == HOST_DOUBLES || (access == HOST_EITHER && !is_buffer), array);
}

void host_array_release(host_array *array)
{
    (void)array;
}

static bool call_safely(lua_State *L, int arguments)
{
    if (lua_pcall(L, arguments, 1, 0) == LUA_OK)
        return true;
    lua_pushlightuserdata(L, (void *)&waiting);
    return false;
}

int host_progress(void *function, double fraction)
{
    const host_value *callable = function;
    if (!callable->index)
        return 0;
    lua_pushvalue(callable->state, callable->index);
    lua_pushnumber(callable->state, fraction);
    if (!call_safely(callable->state, 1))
        return 1;
    const int stop = lua_isboolean(callable->state, -1) && lua_toboolean(callable->state, -1);
    lua_pop(callable->state, 1);
    return stop;
}

void host_attach(host_value box, host_value algorithm)
{
    lua_pushvalue(box.state, algorithm.index);
    lua_setiuservalue(box.state, box.index, 1);
}

/* Audio with one channel has one axis. */
static void push_audio(lua_State *L, const size_t *shape, const float *samples)
{
    buffer_push(L, shape[1] == 1 ? 1 : 2, shape, samples);
}

typedef struct {
    const char *method;
    const host_array *signals;
    size_t count;
    host_array *output;
    anc_status status;
} method_call;

/* All that can raise an error is in here, so that none unwinds through the library. */
static int call_method(lua_State *L)
{
    method_call *call = lua_touserdata(L, 2);
    if (call->method)
        lua_getfield(L, 1, call->method);
    lua_pushvalue(L, 1);
    for (const host_array *each = call->signals; each < call->signals + call->count; each++) {
        if (each->doubles)
            buffer_push_tables(L, each);
        else
            push_audio(L, each->shape, each->data);
    }
    lua_call(L, (int)call->count + (call->method != NULL), 1);
    if (call->output)
        call->status = bind_take_output((host_value){L, lua_gettop(L)}, call->output);
    return 0;
}

anc_status host_call(host_value box, const char *method, const host_array *signals, size_t count,
                     host_array *output)
{
    method_call call = {method, signals, count, output, ANC_OK};
    lua_pushcfunction(box.state, call_method);
    if (method)
        lua_getiuservalue(box.state, box.index, 1);
    else
        lua_pushvalue(box.state, box.index);
    lua_pushlightuserdata(box.state, &call);
    if (!call_safely(box.state, 2))
        return ANC_ERR_CALLBACK;
    lua_pop(box.state, 1);
    return call.status;
}

bool host_has_error(host_value any)
{
    return lua_touserdata(any.state, -1) == &waiting;
}

void host_raise(lua_State *L, anc_status status)
{
    (void)status;
    if (host_has_error((host_value){L, 0}))
        lua_pop(L, 1);
    else
        lua_pushfstring(L, "anc: %s", anc_last_error());
}

static void push_array(lua_State *L, const anc_result *result, const char *name)
{
    host_array array = {.data = (double *)anc_result_doubles(result, name),
                        .rank = anc_result_rank(result, name),
                        .doubles = true};
    for (size_t axis = 0; axis < array.rank; axis++)
        array.shape[axis] = anc_result_size(result, name, axis);
    if (array.data)
        buffer_push_tables(L, &array);
    else if (array.rank == 2 && strcmp(name, "responses") != 0)
        push_audio(L, array.shape, anc_result_floats(result, name));
    else
        buffer_push(L, array.rank, array.shape, anc_result_floats(result, name));
}

static void push_value(lua_State *L, const anc_result *result, const char *name)
{
    const anc_value_type type = anc_result_type(result, name);
    const double number = anc_result_number(result, name);
    if (type == ANC_VALUE_REAL)
        lua_pushnumber(L, number);
    else if (type == ANC_VALUE_INTEGER)
        lua_pushinteger(L, (lua_Integer)number);
    else if (type == ANC_VALUE_FLAG)
        lua_pushboolean(L, number != 0);
    else if (type == ANC_VALUE_TEXT)
        lua_pushstring(L, anc_result_text(result, name));
    else if (type == ANC_VALUE_BYTES)
        lua_pushlstring(L, anc_result_bytes(result, name), anc_result_size(result, name, 0));
    else
        push_array(L, result, name);
}

static int push_result(lua_State *L)
{
    const anc_result *result = lua_touserdata(L, 1);
    lua_newtable(L);
    const char *name;
    for (size_t n = 0; (name = anc_result_name(result, n)) != NULL; n++) {
        push_value(L, result, name);
        lua_setfield(L, -2, name);
    }
    return 1;
}

bool host_from_result(lua_State *L, anc_result *result)
{
    const bool is_pushed = buffer_push_safely(L, push_result, result);
    anc_result_destroy(result);
    return is_pushed;
}

static int push_tables(lua_State *L)
{
    buffer_push_tables(L, lua_touserdata(L, 1));
    return 1;
}

bool host_from_table(lua_State *L, const double *values, size_t rows, size_t columns)
{
    return buffer_push_safely(L, push_tables,
                              &(host_array){(double *)values, 2, {rows, columns}, .doubles = true});
}

static int push_box(lua_State *L)
{
    *(host_box *)lua_newuserdatauv(L, sizeof(host_box), 1) =
        (host_box){.thing = lua_touserdata(L, 1)};
    luaL_setmetatable(L, box_name);
    return 1;
}

/* The collector cannot see a handle's memory, so each new one counts as some work to do. */
bool host_from_thing(lua_State *L, void *thing)
{
    enum { TYPICAL_KILOBYTES = 256 };
    const bool is_pushed = buffer_push_safely(L, push_box, thing);
    if (!is_pushed)
        anc_destroy(thing);
    else if (lua_gc(L, LUA_GCISRUNNING) == 1)
        lua_gc(L, LUA_GCSTEP, TYPICAL_KILOBYTES);
    return is_pushed;
}

static int collect_box(lua_State *L)
{
    host_box *box = luaL_checkudata(L, 1, box_name);
    if (box->users) { /* another finaliser revived it; this one is to run again */
        lua_settop(L, 1);
        luaL_setmetatable(L, box_name);
        return 0;
    }
    anc_destroy(box->thing);
    box->thing = NULL;
    return 0;
}

void host_start(lua_State *L)
{
    buffer_register(L);
    luaL_newmetatable(L, box_name);
    lua_pushcfunction(L, collect_box);
    lua_setfield(L, -2, "__gc");
    lua_pushboolean(L, 0);
    lua_setfield(L, -2, "__metatable");
    lua_pop(L, 1);
}
