#ifndef ANC_BINDINGS_HOST_TYPES_H
#define ANC_BINDINGS_HOST_TYPES_H

#include <anc/anc.h>
#include <lauxlib.h>
#include <lua.h>
#include <stdbool.h>

/* A place on the stack of the call in progress; index 0 is nothing. */
typedef struct {
    lua_State *state;
    int index;
} host_value;

typedef char host_hold; /* the stack holds an array until the call returns */

/* For host.i. Each host_from_...() takes over its argument, and pushes a value; or else
 * the error, and gives false. */
void host_start(lua_State *L);
void host_raise(lua_State *L, anc_status status);
bool host_from_thing(lua_State *L, void *thing);
bool host_from_result(lua_State *L, anc_result *result);
bool host_from_table(lua_State *L, const double *values, size_t rows, size_t columns);

#endif
