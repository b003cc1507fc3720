AC_PREREQ([2.69])
AC_INIT([taihusim], [0.2.0])
AC_CONFIG_SRCDIR([src/taihusim.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([disable-static])
AC_OPENMP
AC_SEARCH_LIBS([sqrt], [m])

PKG_CHECK_MODULES([DEPS], [glib-2.0 >= 2.68 gio-2.0 gio-unix-2.0 gmodule-2.0 json-glib-1.0 gdk-pixbuf-2.0
                           libxml-2.0 libpng libtiff-4 libarchive icu-i18n icu-uc cminpack gsl >= 2.6
                           simgrid >= 3.32])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([CMocka is missing: make check will not build])])

AC_LANG_PUSH([C++])
AC_CHECK_HEADER([boost/context/detail/fcontext.hpp], [], [AC_MSG_ERROR([Boost.Context is missing: install libboost-context-dev])])
AC_LANG_POP([C++])

dnl Only `taihusim cc` needs LLVM, with its clang and libclang.
AC_ARG_WITH([llvm], [AS_HELP_STRING([--without-llvm], [build no compiler for Sunway programs])], [], [with_llvm=check])
AC_ARG_VAR([LLVM_CONFIG], [the llvm-config of LLVM 14 or later, for taihusim cc])
have_llvm=no
dnl AC_PATH_PROG would pass over an LLVM_CONFIG that is no absolute path.
AS_IF([test "x$with_llvm" != xno], [AC_CHECK_PROGS([LLVM_CONFIG], [llvm-config])])
AS_IF([test "x$with_llvm" != xno && test -n "$LLVM_CONFIG"], [
  llvm_clang=$($LLVM_CONFIG --bindir)/clang
  llvm_includedir=$($LLVM_CONFIG --includedir)
  AS_IF([test "$($LLVM_CONFIG --version | cut -d. -f1)" -ge 14 && test -x "$llvm_clang" &&
         test -f "$llvm_includedir/llvm-c/Core.h" && test -f "$llvm_includedir/clang-c/Index.h"], [have_llvm=yes])])
AS_IF([test $have_llvm = yes], [
  AC_SUBST([LLVM_CPPFLAGS], ["-isystem $llvm_includedir"])
  AC_SUBST([LLVM_LIBS], ["-L$($LLVM_CONFIG --libdir) -R$($LLVM_CONFIG --libdir) -lclang $($LLVM_CONFIG --libs)"])],
  [test "x$with_llvm" = xyes], [AC_MSG_ERROR([--with-llvm needs clang, llvm-dev and libclang-dev, 14 or later])],
  [AC_MSG_NOTICE([building without taihusim cc, which needs clang, llvm-dev and libclang-dev, 14 or later])])
dnl `taihusim lab check` looks for it again when it runs.
AC_PATH_PROG([BWRAP], [bwrap])
AS_IF([test -z "$BWRAP"], [AC_MSG_NOTICE([marking a class needs bubblewrap])])
AM_CONDITIONAL([HAVE_LLVM], [test $have_llvm = yes])
helpers=$(test "x$prefix" != xNONE || prefix=$ac_default_prefix; test "x$exec_prefix" != xNONE || exec_prefix=$prefix
          eval "folder=$libexecdir"; eval "echo $folder/$PACKAGE")
AC_DEFINE_UNQUOTED([TS_PKGLIBEXECDIR], ["$helpers"], [Where the compiler and the stand-ins are installed.])
AC_DEFINE_UNQUOTED([TS_CLANG], ["$llvm_clang"], [The clang that goes with the LLVM that is linked.])
AC_DEFINE_UNQUOTED([TS_SIMGRID_PREFIX], ["$($PKG_CONFIG --variable=prefix simgrid)"], [Which a sandbox must show.])

dnl The tests and benchmarks need a Python that has NumPy and scikit-learn. The product does not.
AC_ARG_VAR([PYTHON], [Python 3 with NumPy and scikit-learn, for make check and make bench])
AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3],
  [AS_IF([$ac_path_PYTHON -c 'import sklearn' 2>/dev/null],
         [ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:])],
  [ac_cv_path_PYTHON=python3], [$PATH$PATH_SEPARATOR/usr/bin])
AC_SUBST([PYTHON], [$ac_cv_path_PYTHON])

for flag in -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla -Wundef \
            -Wno-missing-field-initializers; do
  saved_CFLAGS=$CFLAGS
  CFLAGS="$CFLAGS -Werror $flag"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([int main(void) { return 0; }])], [WARN_CFLAGS="$WARN_CFLAGS $flag"])
  CFLAGS=$saved_CFLAGS
done
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "x$enable_werror" = xyes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
AC_SUBST([WARN_CFLAGS])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with AddressSanitizer and UBSan])])
AS_IF([test "x$enable_sanitizers" = xyes],
      [SANITIZER_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZER_FLAGS])

dnl A program that is not installed finds platforms/ and experiments/ through this link beside it.
AC_CONFIG_COMMANDS([taihusim-data], [rm -f taihusim-data && ln -s "$ac_abs_top_srcdir" taihusim-data])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
