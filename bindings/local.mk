INTERFACE = bindings/anc.i bindings/typemaps.i
GLUE = bindings/arguments.c bindings/arguments.h bindings/callbacks.c bindings/checked.c \
	bindings/checked.h bindings/handles.c bindings/host.h bindings/options.c \
	bindings/searches.c bindings/searches.h
LUA_LAYER = \
	bindings/lua/anc/acoustics.lua \
	bindings/lua/anc/control.lua \
	bindings/lua/anc/enhancement.lua \
	bindings/lua/anc/handle.lua \
	bindings/lua/anc/init.lua \
	bindings/lua/anc/metrics.lua \
	bindings/lua/anc/models.lua \
	bindings/lua/anc/noises.lua \
	bindings/lua/anc/optimizers.lua \
	bindings/lua/anc/rig.lua \
	bindings/lua/anc/sound.lua \
	bindings/lua/anc/tuning.lua \
	bindings/lua/anc/zones.lua
EXTRA_DIST += $(INTERFACE) $(LUA_LAYER) bindings/lua/host.i bindings/python/host.i
EXTRA_DIST += libanc-$(VERSION)-1.rockspec
CLEANFILES += lua_wrap.c lua_layer.h python_wrap.c

# SWIG's output is not held to our warnings, so each wrapper is a library of its own.
WRAPPER_CFLAGS = -w -Werror=incompatible-pointer-types -Werror=implicit-function-declaration
BINDING_CPPFLAGS = -I$(top_srcdir)/include -I$(top_srcdir)/bindings

if LUA
LUA_CPPFLAGS = $(BINDING_CPPFLAGS) -D_XOPEN_SOURCE=700 -I$(top_srcdir)/bindings/lua $(LUA_CFLAGS)
luamoduledir = $(libdir)/lua/5.4
luamodule_LTLIBRARIES = lua/anc.la
lua_anc_la_SOURCES =
lua_anc_la_LDFLAGS = -module -avoid-version -shared -export-symbols-regex '^luaopen_anc$$'
lua_anc_la_LIBADD = libluaglue.la libluawrap.la libanc.la -lm

# The rock's module holds the whole library. It is never installed from here: LuaRocks takes it.
EXTRA_LTLIBRARIES = rock/anc.la
rock_anc_la_SOURCES =
rock_anc_la_LDFLAGS = $(lua_anc_la_LDFLAGS) $(KEEP_LOADED) -rpath /nowhere
rock_anc_la_LIBADD = libluaglue.la libluawrap.la libinternal.la $(FFT_LIBS) $(OTHER_LIBS)

noinst_LTLIBRARIES += libluaglue.la libluawrap.la
libluaglue_la_SOURCES = $(GLUE) bindings/lua/buffer.c bindings/lua/buffer.h bindings/lua/host.c \
	bindings/lua/host_types.h bindings/lua/module.c
libluaglue_la_CPPFLAGS = $(LUA_CPPFLAGS)
nodist_libluawrap_la_SOURCES = lua_wrap.c
libluawrap_la_CPPFLAGS = $(LUA_CPPFLAGS)
libluawrap_la_CFLAGS = $(WRAPPER_CFLAGS)
LAYER_OBJECT = bindings/lua/libluaglue_la-module.lo
$(LAYER_OBJECT): lua_layer.h

lua_wrap.c: $(INTERFACE) bindings/lua/host.i
	$(AM_V_GEN)$(SWIG) -lua -nomoduleglobal -no-old-metatable-bindings \
		-I$(top_srcdir)/bindings/lua -o $@ $(top_srcdir)/bindings/anc.i

# Each file of the layer, as {"anc.name", "its source"}.
lua_layer.h: $(LUA_LAYER)
	$(AM_V_GEN)for file in $(LUA_LAYER); do \
		echo "{\"anc.$$(basename $$file .lua)\","; \
		$(SED) 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$(top_srcdir)/$$file"; echo "},"; \
	done > $@
endif

# The extension holds the whole library. It is never installed from here: setup.py takes it.
if PYTHON
PYTHON_CPPFLAGS = $(BINDING_CPPFLAGS) -I$(top_srcdir)/bindings/python $(PYTHON_CFLAGS)
noinst_LTLIBRARIES += python/_core.la libpythonwrap.la
python__core_la_SOURCES = $(GLUE) bindings/python/host.c bindings/python/host_types.h
python__core_la_CPPFLAGS = $(PYTHON_CPPFLAGS)
python__core_la_LDFLAGS = -module -avoid-version -shared -rpath /nowhere \
	-export-symbols-regex '^PyInit__core$$'
python__core_la_LIBADD = libpythonwrap.la libinternal.la $(PYTHON_FFT_LIBS) $(OTHER_LIBS)
nodist_libpythonwrap_la_SOURCES = python_wrap.c
libpythonwrap_la_CPPFLAGS = $(PYTHON_CPPFLAGS)
libpythonwrap_la_CFLAGS = $(WRAPPER_CFLAGS)

python_wrap.c: $(INTERFACE) bindings/python/host.i
	$(AM_V_GEN)$(SWIG) -python -threads -noproxy -module _core \
		-I$(top_srcdir)/bindings/python -o $@ $(top_srcdir)/bindings/anc.i
endif
