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

dnl NEED(WHAT, DEBIAN-PACKAGE, FEDORA-PACKAGE)
AC_DEFUN([NEED], [AC_MSG_ERROR([$1 is missing.
  On Debian or Ubuntu: apt-get install $2
  On RHEL, Rocky, Alma, Amazon Linux or Fedora: dnf install $3])])

dnl FIRST_FLAG(VARIABLE, FLAGS...) sets it to the first with which a program links.
AC_DEFUN([FIRST_FLAG], [
  given_cflags=$CFLAGS
  for flag in $2; do
    AC_MSG_CHECKING([whether $CC takes $flag])
    CFLAGS="$given_cflags $flag"
    AC_LINK_IFELSE([AC_LANG_PROGRAM()], [AC_MSG_RESULT([yes]); $1=$flag; break], [AC_MSG_RESULT([no])])
  done
  CFLAGS=$given_cflags
  AC_SUBST([$1])])

AC_ARG_ENABLE([gmonprof],
  [AS_HELP_STRING([--disable-gmonprof], [build the library alone, as for another machine])],
  [], [enable_gmonprof=yes])
AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [make warnings errors, as CI does])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

dnl Not AS_IF, which would run these checks' prerequisites for a port too. They need a C library.
if test "$with_port" = no; then
  AS_CASE([$host],
    [x86_64-*-linux-gnu], [branch_protection=-fcf-protection],
    [aarch64-*-linux-gnu], [branch_protection=-mbranch-protection=standard],
    [AC_MSG_ERROR([libgmonpreload runs on x86-64 and aarch64 Linux with glibc, not on $host; see --with-port])])
  AC_CHECK_HEADER([threads.h], [], [AC_MSG_ERROR([glibc 2.28 or later is needed])])
  AC_CHECK_HEADER([libunwind.h], [], [NEED([libunwind], [libunwind-dev], [libunwind-devel])])
  AC_CHECK_DECL([UNW_VERSION_MINOR], [],
    [NEED([libunwind (the libunwind.h here is LLVM's)], [libunwind-dev], [libunwind-devel])],
    [#include <libunwind.h>])

  dnl These were apart from libc before 2.34.
  AC_CHECK_FUNC([pthread_key_create], [], [AC_SUBST([LIBC_PARTS], ['-ldl -lpthread'])])

  dnl A sample passes through many files, and takes twice the instructions if none is inlined.
  FIRST_FLAG([LTO_CFLAGS], [-flto=auto -flto])

  dnl One library without CET's or BTI's note can switch that off for its whole process.
  FIRST_FLAG([BRANCH_CFLAGS], [$branch_protection])
fi
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

PKG_PROG_PKG_CONFIG
AS_IF([test "$enable_gmonprof" = yes], [
  AS_IF([test -z "$PKG_CONFIG"], [NEED([pkg-config], [pkg-config], [pkgconf-pkg-config])])
  PKG_CHECK_MODULES([LIBELF], [libelf], [], [NEED([libelf], [libelf-dev], [elfutils-libelf-devel])])
  PKG_CHECK_MODULES([LIBDW], [libdw >= 0.176], [], [NEED([libdw], [libdw-dev], [elfutils-devel])])
  PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.56], [], [NEED([GLib], [libglib2.0-dev], [glib2-devel])])
  PKG_CHECK_MODULES([JSON], [json-c >= 0.13], [], [NEED([json-c], [libjson-c-dev], [json-c-devel])])
  PKG_CHECK_MODULES([CURSES], [ncursesw], [], [NEED([ncurses], [libncurses-dev], [ncurses-devel])])
  PKG_CHECK_MODULES([ZLIB], [zlib], [], [NEED([zlib], [zlib1g-dev], [zlib-devel])])
  AC_CHECK_HEADERS([libiberty/demangle.h demangle.h], [has_demangle=yes; break])
  AC_CHECK_LIB([iberty], [cplus_demangle], [:], [has_demangle=no])
  AS_IF([test "$has_demangle" != yes], [NEED([libiberty], [libiberty-dev], [binutils-devel])])
  PKG_CHECK_MODULES([CHECK], [check], [have_check=yes],
    [AC_MSG_WARN([make check needs the check library. Install it with apt-get install check, or dnf install check-devel])])
])
AM_CONDITIONAL([WITH_GMONPROF], [test "$enable_gmonprof" = yes])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_CONFIG_FILES([Makefile gmonpreload.pc])
AC_OUTPUT
