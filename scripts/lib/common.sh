# shellcheck shell=bash
# What every script starts with: where things are, and how to speak and to fail.
set -euo pipefail
unset CDPATH MAKEFLAGS MAKELEVEL MFLAGS

say() {
    printf '%s\n' "$*" >&2
}

die() {
    say "$*"
    exit 1
}

# Libtool cannot work under a path with spaces or the like, so such a checkout gets a second name.
plain_path() {
    local links=/tmp/libanc-$UID link
    if [[ $1 != *[!A-Za-z0-9/._+-]* ]]; then
        echo "$1"
        return
    fi
    [[ -e $links ]] || mkdir -m 700 "$links"
    [[ -O $links && ! -L $links ]] || die "$links is not yours; remove it, or rename $1"
    link=$links/$(cksum <<<"$1" | cut -d' ' -f1)
    ln -sfn "$1" "$link"
    echo "$link"
}

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
root=$(plain_path "$checkout")
# shellcheck disable=SC2034 # for the scripts that source this
build=$root/build

# quietly COMMAND...: shows the output only if the command fails, which ends the script.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) || die "$output"$'\n'"Failed: $*"
}

# within FOLDER COMMAND...
within() {
    (cd "$1" && shift && "$@")
}

processors() {
    nproc 2>/dev/null || getconf _NPROCESSORS_ONLN
}

# Tests run from the root, but the caller may name the corpus from anywhere.
resolve_corpus() {
    [[ -n ${ANC_CORPUS:-} ]] || return 0
    [[ -d $ANC_CORPUS ]] || die "ANC_CORPUS is $ANC_CORPUS, which is not a folder"
    ANC_CORPUS=$(cd "$ANC_CORPUS" && pwd)
}
