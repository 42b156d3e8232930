AC_PREREQ([2.69])
AC_INIT([gmonpreload], [0.1.0])
AC_CONFIG_SRCDIR([lib/format.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability tar-ustar])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST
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

AS_CASE([$host],
  [x86_64-*-linux-gnu | aarch64-*-linux-gnu], [],
  [AC_MSG_ERROR([libgmonpreload runs on x86-64 and aarch64 Linux with glibc, not on $host])])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AC_CHECK_FUNC([_dl_find_object], [], [AC_MSG_ERROR([glibc 2.35 or later is needed])])
AC_CHECK_HEADER([libunwind.h], [], [NEED([libunwind], [libunwind-dev])])
AC_CHECK_DECL([UNW_VERSION_MINOR], [],
  [NEED([libunwind (the libunwind.h here is LLVM's)], [libunwind-dev])], [#include <libunwind.h>])

PKG_PROG_PKG_CONFIG
AS_IF([test "$enable_gmonprof" = yes], [
  AS_IF([test -z "$PKG_CONFIG"], [NEED([pkg-config], [pkg-config])])
  PKG_CHECK_MODULES([LIBELF], [libelf], [], [NEED([libelf], [libelf-dev])])
  PKG_CHECK_MODULES([LIBDW], [libdw >= 0.178], [], [NEED([libdw], [libdw-dev])])
  PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.68], [], [NEED([GLib 2.68], [libglib2.0-dev])])
  PKG_CHECK_MODULES([JSON], [json-c >= 0.15], [], [NEED([json-c 0.15], [libjson-c-dev])])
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
