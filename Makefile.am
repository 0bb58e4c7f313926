ACLOCAL_AMFLAGS = -I build-aux/m4

AM_CPPFLAGS = -I$(top_srcdir)/include -I$(top_srcdir)/lib -D_XOPEN_SOURCE=700
AM_CFLAGS = -std=c11 -pthread -fno-math-errno -fno-semantic-interposition $(ANC_WARNINGS)

noinst_LTLIBRARIES =
CLEANFILES =
EXTRA_DIST = LICENSE README.md

include lib/local.mk
include bindings/local.mk
include tests/local.mk
include tools.mk
