AC_PREREQ([2.69])
AC_INIT([libanc], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AC_CONFIG_SRCDIR([include/anc/anc.h])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl libtool's current:revision:age. Adding symbols raises current and age; changing or removing one
dnl raises current and zeroes age, and so changes the soname.
AC_SUBST([ANC_ABI], [0:0:0])

: ${CFLAGS="-O3 -g"}
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_CC
AM_PROG_AR
LT_INIT([pic-only])
PKG_PROG_PKG_CONFIG
AC_CHECK_FUNCS([sched_getaffinity])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
ANC_WARNINGS="-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla"
AS_IF([test "$enable_werror" = yes], [ANC_WARNINGS="$ANC_WARNINGS -Werror"])
AC_SUBST([ANC_WARNINGS])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

AC_CACHE_CHECK([whether the linker takes a version script], [anc_cv_version_script], [
  saved_ldflags=$LDFLAGS
  LDFLAGS="$LDFLAGS -Wl,--version-script=conftest.map"
  echo '{ global: *; };' > conftest.map
  AC_LINK_IFELSE([AC_LANG_PROGRAM], [anc_cv_version_script=yes], [anc_cv_version_script=no])
  LDFLAGS=$saved_ldflags])
AM_CONDITIONAL([VERSION_SCRIPT], [test "$anc_cv_version_script" = yes])

AC_ARG_WITH([fft], [AS_HELP_STRING([--with-fft=fftw|kissfft], [the FFT library (default: fftw)])],
  [], [with_fft=fftw])
AS_CASE([$with_fft],
  [fftw], [PKG_CHECK_MODULES([FFT], [fftw3f >= 3.3.6], [FFT_LIBS="-lfftw3f_threads $FFT_LIBS"],
    [AC_MSG_ERROR([FFTW3 is missing: install libfftw3-dev, or use --with-fft=kissfft])])],
  [kissfft], [PKG_CHECK_MODULES([FFT], [kissfft-float], [],
    [AC_MSG_ERROR([KissFFT is missing: install libkissfft-dev])])],
  [AC_MSG_ERROR([--with-fft takes fftw or kissfft, not $with_fft])])
AM_CONDITIONAL([FFTW], [test "$with_fft" = fftw])

AC_SUBST([ANC_REQUIRES]) dnl for static linking

dnl ANC_FEATURE(option, PREFIX, pkg-config modules, Debian packages, what it is for)
dnl A feature is left out only when asked, never because a library happened to be missing.
AC_DEFUN([ANC_FEATURE], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $5])])
  have_$1=0
  AS_IF([test "$with_$1" != no], [PKG_CHECK_MODULES([$2], [$3],
    [have_$1=1; ANC_REQUIRES="$ANC_REQUIRES $3"],
    [AC_MSG_ERROR([$5 need $3: install $4, or use --without-$1])])])
  AC_DEFINE_UNQUOTED([HAVE_$2], [$have_$1], [1 to build $5, else 0])
  AM_CONDITIONAL([$2], [test "$have_$1" = 1])])
ANC_FEATURE([sndfile], [SNDFILE], [sndfile], [libsndfile1-dev], [sound files])
ANC_FEATURE([soxr], [SOXR], [soxr], [libsoxr-dev], [changes of rate])
ANC_FEATURE([storage], [STORAGE], [jansson libxxhash], [libjansson-dev libxxhash-dev],
  [saving and loading])

AC_ARG_ENABLE([pesq], [AS_HELP_STRING([--disable-pesq],
  [leave out PESQ, whose owners ask for a licence, and the metrics made of it])])
AS_IF([test "$enable_pesq" = no], [have_pesq=0], [have_pesq=1])
AC_DEFINE_UNQUOTED([HAVE_PESQ], [$have_pesq], [1 to build PESQ, else 0])
AM_CONDITIONAL([PESQ], [test "$have_pesq" = 1])

dnl The bindings and the tests are built where their tools are found, unless asked for or ruled out.
AC_PATH_PROG([SWIG], [swig])
AC_ARG_ENABLE([lua], [AS_HELP_STRING([--enable-lua], [the Lua 5.4 module (default: if possible)])])
have_lua=no
AS_IF([test "$enable_lua" != no && test -n "$SWIG"],
  [PKG_CHECK_MODULES([LUA], [lua5.4], [have_lua=yes],
    [PKG_CHECK_MODULES([LUA], [lua >= 5.4 lua < 5.5], [have_lua=yes], [:])])])
AS_IF([test "$enable_lua$have_lua" = yesno],
  [AC_MSG_ERROR([the Lua module needs SWIG and Lua 5.4: install swig liblua5.4-dev])])
AM_CONDITIONAL([LUA], [test "$have_lua" = yes])

AC_ARG_WITH([python], [AS_HELP_STRING([--with-python=INTERPRETER],
  [build the Python extension, as pip does (default: no)])], [], [with_python=no])
AS_IF([test "$with_python" != no], [
  AS_IF([test "$with_python" = yes], [with_python=python3])
  AS_IF([test -z "$SWIG"], [AC_MSG_ERROR([the Python extension needs SWIG: install swig])])
  python_include=`"$with_python" -c 'import sysconfig; print(sysconfig.get_path("include"))'`
  AS_IF([test ! -f "$python_include/Python.h"],
    [AC_MSG_ERROR([Python.h is missing for $with_python: install python3-dev])])
  AC_SUBST([PYTHON_CFLAGS], ["-isystem '$python_include'"])])
AM_CONDITIONAL([PYTHON], [test "$with_python" != no])

dnl MKL, which PyTorch loads, exports FFTW's names and would capture the calls. So the extension
dnl gets a private copy of FFTW wherever a static one can go into a shared object; its export list
dnl then hides that copy.
PYTHON_FFT_LIBS=$FFT_LIBS
AS_IF([test "$with_python" != no && test "$with_fft" = fftw], [
  AC_MSG_CHECKING([whether FFTW links statically into a shared object])
  private_fftw="`$PKG_CONFIG --libs-only-L fftw3f` -Wl,-l:libfftw3f_threads.a,-l:libfftw3f.a"
  saved_libs=$LIBS
  LIBS="-fPIC -shared $private_fftw -Wl,--exclude-libs,ALL"
  AC_LINK_IFELSE([AC_LANG_CALL([], [fftwf_make_planner_thread_safe])],
    [PYTHON_FFT_LIBS="$private_fftw"; AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])])
  LIBS=$saved_libs])
AC_SUBST([PYTHON_FFT_LIBS])

PKG_CHECK_MODULES([CRITERION], [criterion], [have_criterion=yes], [have_criterion=no])
AM_CONDITIONAL([CRITERION], [test "$have_criterion" = yes])

AC_CONFIG_FILES([Makefile pkgconfig/libanc.pc])
AC_OUTPUT
