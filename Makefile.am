ACLOCAL_AMFLAGS = -I build-aux/m4

AM_CPPFLAGS = -I$(top_srcdir)/include -I$(top_srcdir)/lib -D_XOPEN_SOURCE=700
AM_CFLAGS = -std=c11 -pthread -fno-math-errno -fno-trapping-math -fno-semantic-interposition \
	$(ANC_WARNINGS)

noinst_LTLIBRARIES =
noinst_PROGRAMS =
CLEANFILES =
EXTRA_DIST = CHANGELOG.md LICENSE README.md doc
EXTRA_DIST += MANIFEST.in pyproject.toml setup.py bindings/python/libanc
EXTRA_DIST += tests/lua tests/python

include lib/local.mk
include bindings/local.mk
include examples/local.mk
include tests/local.mk
include tools.mk

# Installing relinks the Lua module against the installed library, so `make -j install` needs this
# order. Naming the target directly would replace Automake's rule.
INSTALL_LUA_MODULE = install-luamoduleLTLIBRARIES
$(INSTALL_LUA_MODULE): install-libLTLIBRARIES

dist-hook:
	find "$(distdir)" -name __pycache__ -prune -exec rm -rf {} +
