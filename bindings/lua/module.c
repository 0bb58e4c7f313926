/* require "anc". The Lua layer is compiled in, so the module is one file. */
#include "buffer.h"

#include <string.h>

int luaopen_core(lua_State *L); /* SWIG's */
int luaopen_anc(lua_State *L);

static const struct {
    const char *name, *source;
} layer[] = {
#include "lua_layer.h"
};

static int open_core(lua_State *L)
{
    luaopen_core(L);
    lua_pushcfunction(L, buffer_create);
    lua_setfield(L, -2, "buffer");
    return 1;
}

int luaopen_anc(lua_State *L)
{
    host_start(L);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    lua_pushcfunction(L, open_core);
    lua_setfield(L, -2, "anc.core");
    for (size_t n = 0; n < sizeof layer / sizeof *layer; n++) {
        const char *source = layer[n].source;
        const char *chunk = lua_pushfstring(L, "=%s", layer[n].name);
        if (luaL_loadbufferx(L, source, strlen(source), chunk, "t") != LUA_OK)
            return lua_error(L);
        lua_setfield(L, -3, layer[n].name);
        lua_pop(L, 1);
    }
    lua_getfield(L, -1, "anc.init");
    lua_call(L, 0, 1);
    return 1;
}
