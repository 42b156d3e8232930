AC_PREREQ([2.69])
AC_INIT([gmonpreload], [0.1.0])
AC_CONFIG_SRCDIR([lib/format.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability tar-ustar])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST

AC_ARG_WITH([port],
  [AS_HELP_STRING([--with-port=NAME],
    [build libgmonport.a alone, for cortex-m, dreamcast, embox, gamecube, gba, nds, ps2 or spu])],
  [with_port=`echo "$with_port" | tr 'A-Z_' 'a-z-' | tr -d ' '`], [with_port=no])
AC_ARG_WITH([sdk],
  [AS_HELP_STRING([--without-sdk], [leave out the part of the port that needs its SDK])],
  [], [with_sdk=yes])

dnl A port's flags.sh sets port_cflags and port_default_cflags, or says in port_error what it lacks.
AS_IF([test "$with_port" != no], [
  AS_IF([test ! -f "$srcdir/contrib/$with_port/flags.sh"],
    [AC_MSG_ERROR([there is no port "$with_port"; choose cortex-m, dreamcast, embox, gamecube, gba, nds, ps2 or spu])])
  AS_IF([test -z "$host_alias"], [AC_MSG_ERROR([a port needs its compiler's triplet: --host=TRIPLET])])
  . "$srcdir/contrib/$with_port/flags.sh"
  AS_IF([test -n "$port_error"], [AC_MSG_ERROR([$port_error])])
  : "${CFLAGS=$port_default_cflags}"
  dnl Not among the headers of the machine that builds.
  AS_IF([test "$prefix" = NONE], [prefix=$ac_default_prefix/$host_alias])
  enable_gmonprof=no
])
AC_SUBST([PORT_NAME], [$with_port])
AC_SUBST([PORT_CFLAGS], [$port_cflags])
AM_CONDITIONAL([PORT], [test "$with_port" != no])
AM_CONDITIONAL([WITH_SDK], [test "$with_sdk" != no])
m4_foreach_w([name], [cortex-m dreamcast embox gamecube gba nds ps2 spu],
  [AM_CONDITIONAL([PORT_]m4_translit(name, [a-z-], [A-Z_]), [test "$with_port" = name])])

dnl A port's compiler may be unable to link without a board's start-up code.
AC_NO_EXECUTABLES
AC_PROG_CC
AM_PROG_AS
AC_PROG_AWK
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_TOOL([NM], [nm])

dnl NEED(WHAT, DEBIAN-PACKAGE)
AC_DEFUN([NEED], [AC_MSG_ERROR([$1 is missing. On Debian or Ubuntu: apt-get install $2])])

AC_ARG_ENABLE([gmonprof],
  [AS_HELP_STRING([--disable-gmonprof], [build the library alone, as for another machine])],
  [], [enable_gmonprof=yes])
AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [make warnings errors, as CI does])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

dnl Not AS_IF, which would run these checks' prerequisites for a port too. They need a C library.
if test "$with_port" = no; then
  AS_CASE([$host],
    [x86_64-*-linux-gnu | aarch64-*-linux-gnu], [],
    [AC_MSG_ERROR([libgmonpreload runs on x86-64 and aarch64 Linux with glibc, not on $host; see --with-port])])
  AC_CHECK_FUNC([_dl_find_object], [], [AC_MSG_ERROR([glibc 2.35 or later is needed])])
  AC_CHECK_HEADER([libunwind.h], [], [NEED([libunwind], [libunwind-dev])])
  AC_CHECK_DECL([UNW_VERSION_MINOR], [],
    [NEED([libunwind (the libunwind.h here is LLVM's)], [libunwind-dev])], [#include <libunwind.h>])

  dnl A sample passes through many files, and takes twice the instructions if none is inlined.
  AC_MSG_CHECKING([for link-time optimization])
  given_cflags=$CFLAGS
  CFLAGS="$CFLAGS -flto=auto"
  AC_LINK_IFELSE([AC_LANG_PROGRAM()], [AC_SUBST([LTO_CFLAGS], [-flto=auto])])
  CFLAGS=$given_cflags
  AC_MSG_RESULT([${LTO_CFLAGS:-no}])
fi
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

PKG_PROG_PKG_CONFIG
AS_IF([test "$enable_gmonprof" = yes], [
  AS_IF([test -z "$PKG_CONFIG"], [NEED([pkg-config], [pkg-config])])
  PKG_CHECK_MODULES([LIBELF], [libelf], [], [NEED([libelf], [libelf-dev])])
  PKG_CHECK_MODULES([LIBDW], [libdw >= 0.178], [], [NEED([libdw], [libdw-dev])])
  PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.68], [], [NEED([GLib 2.68], [libglib2.0-dev])])
  PKG_CHECK_MODULES([JSON], [json-c >= 0.15], [], [NEED([json-c 0.15], [libjson-c-dev])])
  PKG_CHECK_MODULES([CURSES], [ncursesw], [], [NEED([ncurses], [libncurses-dev])])
  PKG_CHECK_MODULES([ZLIB], [zlib], [], [NEED([zlib], [zlib1g-dev])])
  AC_CHECK_HEADER([libiberty/demangle.h], [], [NEED([libiberty], [libiberty-dev])])
  AC_CHECK_LIB([iberty], [cplus_demangle], [:], [NEED([libiberty], [libiberty-dev])])
  PKG_CHECK_MODULES([CHECK], [check], [have_check=yes],
    [AC_MSG_WARN([make check needs the check library. On Debian or Ubuntu: apt-get install check])])
])
AM_CONDITIONAL([WITH_GMONPROF], [test "$enable_gmonprof" = yes])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_CONFIG_FILES([Makefile gmonpreload.pc])
AC_OUTPUT
