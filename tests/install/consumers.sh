#!/usr/bin/env bash
# Usage: consumers.sh SOURCE_DIR LIBDIR
# For make installcheck: builds the main job against the installed library in each way, and runs it.
set -euxo pipefail
sources=$(cd "$1" && pwd)
libdir=$2
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
cd "$outside"
export PKG_CONFIG_PATH=$libdir/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}

# shellcheck disable=SC2046,SC2086 # compilers and flags are several words
builds() {
    ${CC:-cc} -std=c99 -o shared "$sources/examples/c/01_cancel.c" $(pkg-config --cflags --libs libanc)
    ${CXX:-c++} -std=c++17 -o cxx "$sources/tests/install/consumer/cancel.cpp" \
        $(pkg-config --cflags --libs libanc)
    [[ -f $libdir/libanc.a ]] || return 0
    ${CC:-cc} -o static "$sources/examples/c/01_cancel.c" \
        $(pkg-config --static --cflags --libs libanc | sed 's/-lanc\b/-l:libanc.a/')
    [[ $(ldd static) != *libanc* ]]
    ./static | "$sources/tests/install/reduced.awk"
    # Its internal names are in the program's own namespace here, so they must keep to the prefix.
    nm --extern-only --defined-only --format=just-symbols "$libdir/libanc.a" >symbols
    ! grep -Ev '^(anc_|$)|:$' symbols
}

builds
for program in shared cxx; do
    LD_LIBRARY_PATH=$libdir "./$program" | "$sources/tests/install/reduced.awk"
done

if command -v cmake; then
    cmake -S "$sources/tests/install/consumer" -B cmake -Dlibanc_DIR="$libdir/cmake/libanc"
    cmake --build cmake
    cmake/cancel | "$sources/tests/install/reduced.awk"
else
    echo "SKIP: the CMake consumer needs cmake"
fi
