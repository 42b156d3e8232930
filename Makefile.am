# Our constants are enumerators, and a newer clang would warn of each sum that has one.
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-enum-float-conversion -Wno-enum-enum-conversion $(WERROR)
AM_CPPFLAGS = -D_GNU_SOURCE -iquote $(srcdir)/include -iquote $(srcdir)/lib
AM_CFLAGS = -std=gnu11 $(WARNINGS) $(BRANCH_CFLAGS)
AM_CCASFLAGS = $(BRANCH_CFLAGS)

ARFLAGS = cr

EXTRA_DIST = README.md LICENSE bootstrap docs tools .clang-format .clang-tidy .flake8
CLEANFILES =

# The core: the same files on every target.

core_sources = \
	lib/conventions.h \
	lib/counters.c \
	lib/counters.h \
	lib/format.h \
	lib/gmon_writer.c \
	lib/gmon_writer.h \
	lib/hash.h \
	lib/cells.h \
	lib/hits.h \
	lib/lengths.c \
	lib/lengths.h \
	lib/merge.c \
	lib/merge.h \
	lib/moments.h \
	lib/open_calls.h \
	lib/port.h \
	lib/pauses.h \
	lib/publish.h \
	lib/recording.c \
	lib/recording.h \
	lib/stopwatch.c \
	lib/stopwatch.h \
	lib/table.c \
	lib/table.h \
	lib/tallies.c \
	lib/tallies.h \
	lib/traces.c \
	lib/traces.h \
	lib/usual_calls.h

include_HEADERS = include/gmonprof.h

include contrib/common/local.am

noinst_LIBRARIES =
if !PORT
noinst_LIBRARIES += libcore.a
libcore_a_SOURCES = $(core_sources)
libcore_a_CFLAGS = $(AM_CFLAGS) -ffreestanding -fPIC -fvisibility=hidden -fno-stack-protector

include src/preload/local.am

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = gmonpreload.pc
endif

# The command.

page_files = \
	src/gmonprof/page/address.js \
	src/gmonprof/page/changes.js \
	src/gmonprof/page/colours.js \
	src/gmonprof/page/columns.js \
	src/gmonprof/page/flame.js \
	src/gmonprof/page/main.js \
	src/gmonprof/page/model.js \
	src/gmonprof/page/page.css \
	src/gmonprof/page/page.html \
	src/gmonprof/page/panel.js \
	src/gmonprof/page/search.js \
	src/gmonprof/page/table.js \
	src/gmonprof/page/text.js \
	src/gmonprof/page/timeline.js
EXTRA_DIST += $(page_files)

if WITH_GMONPROF
# What it shares with the QEMU plugin.
noinst_LIBRARIES += libcommon.a
libcommon_a_SOURCES = \
	src/common/elf_identity.c \
	src/common/elf_identity.h \
	src/common/older_glib.h \
	src/common/script.c \
	src/common/script.h
libcommon_a_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden
libcommon_a_CPPFLAGS = $(GMONPROF_INCLUDES)

include src/gmonprof/local.am
include src/qemu/local.am
endif

# Tests. Each reports in TAP, so that `make check` counts cases.

TEST_EXTENSIONS = .py
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
LOG_COMPILER = python3 -B $(srcdir)/tests/support/watchdog.py
PY_LOG_DRIVER = $(LOG_DRIVER) --ignore-exit
PY_LOG_COMPILER = python3 -B $(srcdir)/tests/support/tap.py
AM_TESTS_ENVIRONMENT = export GMON_BUILD='$(abs_builddir)' CK_TAP_LOG_FILE_NAME=-;
TESTS =
slow_tests =
check_PROGRAMS =
EXTRA_PROGRAMS =
EXTRA_DIST += tests
CLEANFILES += tests-started.log

# On all processors, unless make was told how many.
AM_MAKEFLAGS = $(if $(filter check%,$(MAKECMDGOALS)),$(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)))

if WITH_GMONPROF
include tests/install/local.am
include tests/preload/local.am
include tests/spine/local.am
include tests/calibrate/local.am
include tests/gmonprof/local.am
include tests/counting/local.am
include tests/timeline/local.am
include tests/ports/local.am
include tests/qemu/local.am
include tests/released/local.am

# TESTS is what `make check` runs. These take too long for it.
other_tests = $(old_glibc_tests) $(install_tests) $(port_tests) $(slow_tests) $(qemu_tests)

.PHONY: check-all check-install check-old-glibc check-ports check-qemu check-slow
check-all: chosen_tests = $(other_tests) $(TESTS)
check-install: chosen_tests = $(install_tests)
check-old-glibc: chosen_tests = $(old_glibc_tests)
check-ports: chosen_tests = $(port_tests)
check-qemu: chosen_tests = $(qemu_tests)
check-slow: chosen_tests = $(slow_tests)
check-all check-install check-old-glibc check-ports check-qemu check-slow:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(chosen_tests)'

# From a copy, since these sources may be configured in place.
portable_name = $(PACKAGE)-$(VERSION)-$(host_cpu)
.PHONY: portable
portable:
	$(MKDIR_P) portable
	$(MAKE) -s distdir distdir=portable/source
	+portable/source/tools/build-portable portable $(portable_name)
	@echo "made portable/$(portable_name).tar.gz"

# What the tests build for themselves, and keep between runs.
clean-local:
	rm -rf aarch64 portable spu-toolchain
	rm -f $(other_tests:.py=.log) $(other_tests:.py=.trs)
include docs/local.am
endif

# `dist` copies whole folders, in which the build and Python may have left things.
dist-hook:
	find $(distdir) \( -name __pycache__ -o -name .deps -o -name .dirstamp -o -name '*.o' \
		-o -name 'test_*.log' -o -name unit.log -o -name '*.trs' \) -prune -exec rm -rf {} +
	cd $(distdir) && rm -f $(check_PROGRAMS)
