#!/usr/bin/env bash
# Usage: prefix.sh SOURCE_DIR BUILD_DIR, where the build was configured for BUILD_DIR/prefix.
# Installs the library afresh, and runs the main job from C and Lua outside the checkout.
set -euxo pipefail
sources=$(cd "$1" && pwd)
build=$(cd "$2" && pwd)
prefix=$build/prefix
outside=$(mktemp -d)
trap 'rm -rf "$outside" "$prefix"' EXIT

grep -qxF "prefix=$prefix" "$build/pkgconfig/libanc.pc"
rm -rf "$prefix"
(cd "$build" && make -j2 install)

cp "$sources/examples/c/01_cancel.c" "$sources/examples/lua/01_cancel.lua" "$outside"
cd "$outside"
read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs libanc)
read -ra compiler <<<"${CC:-cc}"
"${compiler[@]}" -std=c99 -o cancel 01_cancel.c "${flags[@]}"
LD_LIBRARY_PATH=$prefix/lib ldd cancel | grep -F "$prefix/lib/libanc.so"
LD_LIBRARY_PATH=$prefix/lib ./cancel | "$sources/tests/install/reduced.awk"

ldd "$prefix/lib/lua/5.4/anc.so" | grep -F "$prefix/lib/libanc.so"
LUA_PATH_5_4='' LUA_CPATH_5_4="$prefix/lib/lua/5.4/?.so" lua5.4 01_cancel.lua |
    "$sources/tests/install/reduced.awk"
