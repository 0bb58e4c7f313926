/* Lua's type for audio and filters: floats with a shape. Indexing is from 1, and gives a number
 * from a buffer with one axis, or else a buffer that shares the memory of that row. */
#ifndef ANC_BINDINGS_LUA_BUFFER_H
#define ANC_BINDINGS_LUA_BUFFER_H

#include "host.h"

void buffer_register(lua_State *L);

/* NULL if the value is no buffer. */
const host_array *buffer_at(lua_State *L, int index);

/* Pushes a buffer of zeros, or a copy of `values`. */
host_array *buffer_push(lua_State *L, size_t rank, const size_t *shape, const float *values);

/* anc.buffer(sizes...) and anc.buffer(table or buffer). */
int buffer_create(lua_State *L);

/* Reads a buffer or nested tables of numbers. What has to be converted is left on the stack. */
anc_status buffer_convert(lua_State *L, int index, bool doubles, host_array *array);

/* Calls `push` with `argument` as light user data. Running out of memory then gives false and
 * leaves the error on the stack, where a jump would pass over the release of a call's arguments. */
bool buffer_push_safely(lua_State *L, lua_CFunction push, void *argument);

/* Pushes an array as nested tables. */
void buffer_push_tables(lua_State *L, const host_array *array);

#endif
