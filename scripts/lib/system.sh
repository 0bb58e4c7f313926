# shellcheck shell=bash
# The system's packages. They go by Debian's names, but are looked for by what they provide.
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

python=${PYTHON:-python3}

python_headers() {
    "$python" -c 'import sysconfig; print(sysconfig.get_path("include"))'
}

has_library() {
    pkg-config --exists "$@"
}

# shellcheck disable=SC2086 # CC and CXX may hold arguments
is_present() {
    case $1 in
    gcc) ${CC:-cc} --version ;;
    g++) ${CXX:-c++} --version ;;
    libc6-dev) ${CC:-cc} -E - <<<'#include <stdio.h>' ;;
    libtool) command -v libtoolize || command -v glibtoolize ;;
    abigail-tools) command -v abidiff ;;
    gcc-aarch64-linux-gnu) command -v aarch64-linux-gnu-gcc ;;
    libc6-dev-arm64-cross) aarch64-linux-gnu-gcc -E - <<<'#include <stdio.h>' ;;
    qemu-user) command -v qemu-aarch64 ;;
    locales) [[ -f /usr/share/i18n/locales/de_DE ]] ;;
    binutils) command -v readelf ;;
    codec2-examples) [[ -f /usr/share/codec2/raw/speech_orig_16k.wav ]] ;;
    lua-check) command -v luacheck ;;
    libclang-rt-dev) [[ -f $(clang -print-runtime-dir)/libclang_rt.fuzzer-$(uname -m).a ]] ;;
    libcriterion-dev) has_library criterion ;;
    libfftw3-dev) has_library fftw3f ;;
    libjansson-dev) has_library jansson ;;
    jackd2) command -v jackd && command -v jack_wait ;;
    libjack-jackd2-dev) has_library jack ;;
    libkissfft-dev) has_library kissfft-float ;;
    liblua5.4-dev) has_library lua5.4 || has_library 'lua >= 5.4' 'lua < 5.5' ;;
    libliquid-dev) ${CC:-cc} -E - <<<'#include <liquid/liquid.h>' ;;
    libmp3lame-dev) ${CC:-cc} -E - <<<'#include <lame/lame.h>' ;;
    libopenblas-dev) has_library openblas ;;
    libsndfile1-dev) has_library sndfile ;;
    libsoxr-dev) has_library soxr ;;
    libspeexdsp-dev) has_library speexdsp ;;
    libxxhash-dev) has_library libxxhash ;;
    python3) command -v "$python" ;;
    python3-venv) "$python" -c 'import ensurepip, venv' ;;
    python3-dev) [[ -f $(python_headers)/Python.h ]] ;;
    *) command -v "$1" ;;
    esac
}

# library_packages CONFIGURE_FLAG...: what the library and its bindings are built with.
library_packages() {
    local flags=" $* ${ANC_CONFIGURE_FLAGS:-} "
    echo gcc libc6-dev make autoconf automake libtool pkg-config swig
    case $flags in
    *" --with-fft=kissfft "*) echo libkissfft-dev ;;
    *) echo libfftw3-dev ;;
    esac
    [[ $flags == *" --without-sndfile "* ]] || echo libsndfile1-dev
    [[ $flags == *" --without-soxr "* ]] || echo libsoxr-dev
    [[ $flags == *" --without-storage "* ]] || echo libjansson-dev libxxhash-dev
}

# missing_packages LIST...: each list holds one name or several.
missing_packages() {
    local package missing=""
    # shellcheck disable=SC2048
    for package in $*; do
        [[ "$missing " == *" $package "* ]] || is_present "$package" &>/dev/null ||
            missing+=" $package"
    done
    echo "${missing# }"
}

has_apt() {
    command -v apt-get >/dev/null && [[ -f /etc/debian_version ]]
}

ask_for_packages() {
    has_apt && die "libanc needs more packages. As root, run: apt-get install $1"
    die "libanc needs your system's equivalents of these Debian packages: $1"
}

# need LIST...: installs those that are missing, or else says what to install.
need() {
    local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120)
    missing=$(missing_packages "$@")
    [[ -n $missing ]] || return 0
    has_apt || ask_for_packages "$missing"
    say "Installing with apt: $missing"
    if ((EUID != 0)); then
        sudo true 2>/dev/null || ask_for_packages "$missing"
        apt=(sudo "${apt[@]}")
    fi
    # One unreachable source fails the update, though the others may have all that is needed.
    (quietly "${apt[@]}" update) || say "Trying with the package lists as they are"
    # shellcheck disable=SC2086
    quietly "${apt[@]}" install --yes --no-install-recommends $missing
    hash -r
    missing=$(missing_packages "$missing")
    [[ -z $missing ]] || die "Installed, but not found; check PATH, CC and PYTHON: $missing"
}
