#!/bin/sh
# Each public header compiles alone as C99 and as C++, and anc.h includes it.
# Usage: headers.sh SOURCE_DIR BUILD_DIR
set -eu
include=$1/include
set -- -Wall -Wextra -pedantic -Werror -fsyntax-only -I"$include"

for header in "$include"/anc/*.h; do
    line="#include <anc/${header##*/}>"
    echo "$line" | ${CC:-cc} -std=c99 "$@" -x c -
    echo "$line" | ${CXX:-c++} -std=c++11 "$@" -x c++ -
    if [ "${header##*/}" != anc.h ] && ! grep -qxF "$line" "$include/anc/anc.h"; then
        echo "anc.h lacks $line" >&2
        exit 1
    fi
done

echo '#include <anc/plant.h>
static_assert(ANC_PATH_PRIMARY == 0 && ANC_PATH_SECONDARY == 1 && ANC_PATH_FEEDBACK == 2, "ABI");' |
    ${CXX:-c++} -std=c++11 "$@" -x c++ -
