#!/bin/sh
# The headers, the export list and the shared library name the same functions, all starting anc_.
# Usage: exports.sh SOURCE_DIR BUILD_DIR
set -eu
source_dir=$1 build_dir=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

${CC:-cc} -E -P -I"$source_dir/include" "$source_dir/include/anc/anc.h" |
    grep -o '\banc_[a-z0-9_]*(' | tr -d '(' | sort -u >"$work/declared"
sed -n 's/^ *\([A-Za-z_][A-Za-z0-9_]*\);$/\1/p' "$source_dir/lib/libanc.map" | sort >"$work/listed"
nm -D --defined-only "$build_dir/.libs/libanc.so" |
    awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort >"$work/exported"

cd "$work"
test -s declared
diff -u declared listed
diff -u listed exported
