-- In a checkout: luarocks --lua-version 5.4 make
-- Beside the tarball of `make dist`: luarocks --lua-version 5.4 build libanc-0.1.0-1.rockspec
rockspec_format = "3.0"
package = "libanc"
version = "0.1.0-1"
source = { url = "libanc-0.1.0.tar.gz" }
description = {
  summary = "Active noise control and speech enhancement",
  detailed = "It needs SWIG, and the libraries in doc/building.md. The module links FFTW, "
    .. "so the GPL applies to it; see doc/licences.md.",
  license = "MIT",
}
dependencies = { "lua >= 5.4, < 5.5" }
build = {
  type = "command",
  build_command = [[
    { test -x configure || autoreconf --install; } && mkdir -p build/rock && cd build/rock &&
    ../../configure --enable-lua --disable-static LUA_CFLAGS='-I$(LUA_INCDIR)' LUA_LIBS=-lm &&
    make -j"`getconf _NPROCESSORS_ONLN`" rock/anc.la]],
  install = { lib = { anc = "build/rock/rock/.libs/anc.so" } },
  copy_directories = { "doc" },
}
