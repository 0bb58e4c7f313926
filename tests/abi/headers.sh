#!/bin/sh
# Each public header compiles alone as C99 and as C++, and anc.h includes it.
# Usage: headers.sh SOURCE_DIR BUILD_DIR
set -eu
include=$1/include
flags="-Wall -Wextra -pedantic -Werror -fsyntax-only"

for header in "$include"/anc/*.h; do
    line="#include <anc/${header##*/}>"
    echo "$line" | ${CC:-cc} -std=c99 $flags -I"$include" -x c -
    echo "$line" | ${CXX:-c++} -std=c++11 $flags -I"$include" -x c++ -
    if [ "${header##*/}" != anc.h ] && ! grep -qxF "$line" "$include/anc/anc.h"; then
        echo "anc.h lacks $line" >&2
        exit 1
    fi
done
