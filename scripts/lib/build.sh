# shellcheck shell=bash
# Builds under build/: the C library in any configuration, and the Python package.
# shellcheck source=scripts/lib/system.sh
source "$(dirname "${BASH_SOURCE[0]}")/system.sh"

venv=$build/venv
python_packages="python3 python3-venv python3-dev"
test_packages="libcriterion-dev lua5.4 liblua5.4-dev"
export PYTHONDONTWRITEBYTECODE=1 PIP_DISABLE_PIP_VERSION_CHECK=1

has_stamp() {
    [[ -f $1 && $(<"$1") == "$2" ]]
}

# configure_c NAME CONFIGURE_FLAG...: prepares build/NAME, anew if the flags or the place changed.
configure_c() {
    local name=$1 folder=$build/$1 flags stamp
    shift
    read -ra flags <<<"--disable-static --prefix=$folder/prefix ${ANC_CONFIGURE_FLAGS:-}"
    flags+=("$@")
    need "$(library_packages "$@")" "$test_packages"
    stamp="${flags[*]} ${CC:-} ${CFLAGS:-} ${CPPFLAGS:-} ${LDFLAGS:-}"
    [[ -x $root/configure && -f $root/Makefile.in && -f $root/build-aux/ltmain.sh ]] ||
        quietly within "$root" autoreconf --force --install
    has_stamp "$folder/flags" "$stamp" && return
    say "Building the library in build/$name"
    rm -rf "$folder"
    mkdir -p "$folder"
    quietly within "$folder" ../../configure --enable-lua "${flags[@]}"
    echo "$stamp" >"$folder/flags"
}

# make_c NAME TARGET...
make_c() {
    quietly within "$build/$1" make -j"$(processors)" "${@:2}"
}

# build_c NAME CONFIGURE_FLAG...: the library, the Lua module, the examples and the C tests.
build_c() {
    configure_c "$@"
    make_c "$1"
    make_c "$1" tests/unit
}

source_checksum() {
    (
        cd "$root"
        echo "${ANC_CONFIGURE_FLAGS:-} ${CC:-} ${CFLAGS:-} ${CPPFLAGS:-} ${LDFLAGS:-}"
        find configure.ac Makefile.am pyproject.toml setup.py bindings include lib \
            \( -name '*.egg-info' -o -name __pycache__ \) -prune -o -type f -exec cksum {} + | sort
    ) | cksum
}

make_venv() {
    local stamp
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
        die "libanc needs Python 3.10 or later, not $("$python" -V); set PYTHON to a newer one"
    stamp="$venv $("$python" -VV)"
    has_stamp "$venv/made-for" "$stamp" && [[ -x $venv/bin/python ]] && return
    quietly "$python" -m venv --clear "$venv"
    echo "$stamp" >"$venv/made-for"
}

pip_install() {
    local output
    output=$("$venv/bin/python" -m pip install "$@" 2>&1 </dev/null) || die "$output"
    sed -n 's/^Successfully installed /  installed /p' <<<"$output" >&2
}

# build_python EXTRA...: build/venv, with the package as its source now stands, and these extras.
build_python() {
    local checksum extra
    need "$(library_packages)" "$python_packages"
    make_venv
    checksum=$(source_checksum)
    if ! has_stamp "$venv/source" "$checksum"; then
        say "Building the Python package in build/venv"
        rm -f "$venv/source"
        pip_install "$root"
        echo "$checksum" >"$venv/source"
    fi
    checksum=$(cksum <"$root/pyproject.toml")
    for extra in "$@"; do
        has_stamp "$venv/extra-$extra" "$checksum" && continue
        say "Installing with pip: what libanc[$extra] needs"
        pip_install "libanc[$extra]"
        echo "$checksum" >"$venv/extra-$extra"
    done
}
