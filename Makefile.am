WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)
AM_CPPFLAGS = -D_GNU_SOURCE -iquote $(srcdir)/lib
AM_CFLAGS = -std=gnu11 $(WARNINGS)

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
	lib/hits.h \
	lib/merge.c \
	lib/merge.h \
	lib/port.h \
	lib/publish.h \
	lib/recording.c \
	lib/recording.h \
	lib/stopwatch.c \
	lib/stopwatch.h \
	lib/table.c \
	lib/table.h \
	lib/tallies.c \
	lib/tallies.h \
	lib/timer.c \
	lib/timer.h \
	lib/traces.c \
	lib/traces.h

include_HEADERS = lib/gmonprof.h

include contrib/common/local.am

noinst_LIBRARIES =
if !PORT
noinst_LIBRARIES += libcore.a
libcore_a_SOURCES = $(core_sources)
libcore_a_CFLAGS = $(AM_CFLAGS) -ffreestanding -fPIC -fvisibility=hidden -fno-stack-protector

# The preload library. It is linked as a program, since it needs nothing of libtool.

preloaddir = $(libdir)
preload_PROGRAMS = libgmonpreload.so
libgmonpreload_so_SOURCES = \
	src/preload/api.c \
	src/preload/arch.h \
	src/preload/arch/aarch64.h \
	src/preload/arch/x86_64.h \
	src/preload/bytes.c \
	src/preload/clocks.c \
	src/preload/clocks.h \
	src/preload/count_clock.c \
	src/preload/count_clock.h \
	src/preload/count_cost.c \
	src/preload/count_cost.h \
	src/preload/count_hooks.c \
	src/preload/count_hooks.h \
	src/preload/count_state.c \
	src/preload/count_state.h \
	src/preload/estimate.c \
	src/preload/estimate.h \
	src/preload/handler.c \
	src/preload/handler.h \
	src/preload/image.c \
	src/preload/image.h \
	src/preload/interpose.c \
	src/preload/interpose.h \
	src/preload/label.c \
	src/preload/label.h \
	src/preload/libunwind_api.h \
	src/preload/libunwind_load.c \
	src/preload/life.c \
	src/preload/life.h \
	src/preload/lock.c \
	src/preload/lock.h \
	src/preload/memory.c \
	src/preload/memory.h \
	src/preload/message.c \
	src/preload/message.h \
	src/preload/modules.c \
	src/preload/modules.h \
	src/preload/names.c \
	src/preload/names.h \
	src/preload/output.c \
	src/preload/output.h \
	src/preload/rules.c \
	src/preload/rules.h \
	src/preload/run.c \
	src/preload/run.h \
	src/preload/run_start.c \
	src/preload/sampler.c \
	src/preload/sampler.h \
	src/preload/sandbox.c \
	src/preload/sandbox.h \
	src/preload/settings.c \
	src/preload/settings.h \
	src/preload/signal_safe.h \
	src/preload/signal_stack.c \
	src/preload/signal_stack.h \
	src/preload/stage.c \
	src/preload/stage.h \
	src/preload/start.c \
	src/preload/stepper.c \
	src/preload/stepper.h \
	src/preload/storage.c \
	src/preload/storage.h \
	src/preload/sys.c \
	src/preload/sys.h \
	src/preload/text.c \
	src/preload/text.h \
	src/preload/thread.c \
	src/preload/thread.h \
	src/preload/thread_life.c \
	src/preload/thread_life.h \
	src/preload/ticks.c \
	src/preload/ticks.h \
	src/preload/timers.c \
	src/preload/timers.h \
	src/preload/usage.c \
	src/preload/usage.h \
	src/preload/waits.c \
	src/preload/waits.h \
	src/preload/walk.c \
	src/preload/walk.h \
	src/preload/wrap.h \
	src/preload/wrap_counting.c \
	src/preload/wrap_process.c \
	src/preload/wrap_signals.c \
	src/preload/wrap_syscall.c \
	src/preload/wrap_threads.c \
	src/preload/wrap_waits.c
if X86_64
libgmonpreload_so_SOURCES += src/preload/arch/x86_64_count.S
else
libgmonpreload_so_SOURCES += src/preload/arch/aarch64_count.S
endif
libgmonpreload_so_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden -fasynchronous-unwind-tables
libgmonpreload_so_CPPFLAGS = $(AM_CPPFLAGS) -U_FORTIFY_SOURCE
PRELOAD_SONAME = libgmonpreload.so
libgmonpreload_so_LDFLAGS = -shared -Wl,-soname,$(PRELOAD_SONAME) \
	-Wl,-z,now,-z,defs,-z,nodelete,--version-script=$(srcdir)/src/preload/libgmonpreload.sym
libgmonpreload_so_LDADD = libcore.a
EXTRA_libgmonpreload_so_DEPENDENCIES = src/preload/libgmonpreload.sym
EXTRA_DIST += src/preload/libgmonpreload.sym

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = gmonpreload.pc
endif

# The command.

page_files = \
	src/gmonprof/page/flame.js \
	src/gmonprof/page/main.js \
	src/gmonprof/page/model.js \
	src/gmonprof/page/page.css \
	src/gmonprof/page/page.html \
	src/gmonprof/page/table.js
EXTRA_DIST += $(page_files)

if WITH_GMONPROF
GMONPROF_INCLUDES = $(AM_CPPFLAGS) -iquote $(srcdir)/src/gmonprof \
	$(patsubst -I%,-isystem %,$(GLIB_CFLAGS) $(JSON_CFLAGS) $(LIBDW_CFLAGS) $(ZLIB_CFLAGS)) \
	-DBINDIR='"$(bindir)"' -DLIBDIR='"$(libdir)"' -DPAGE_DIRECTORY='"$(srcdir)/src/gmonprof/page"'
GMONPROF_LIBS = libgmonprof.a libcore.a \
	$(GLIB_LIBS) $(JSON_LIBS) $(LIBDW_LIBS) $(LIBELF_LIBS) $(ZLIB_LIBS) -liberty -lm

noinst_LIBRARIES += libgmonprof.a
libgmonprof_a_SOURCES = \
	src/gmonprof/export/autofdo.c \
	src/gmonprof/export/bolt.c \
	src/gmonprof/export/callgrind.c \
	src/gmonprof/export/csv.c \
	src/gmonprof/export/exports.c \
	src/gmonprof/export/exports.h \
	src/gmonprof/export/feedback.c \
	src/gmonprof/export/feedback.h \
	src/gmonprof/export/folded.c \
	src/gmonprof/export/gmon.c \
	src/gmonprof/export/gprof.c \
	src/gmonprof/export/pprof.c \
	src/gmonprof/export/speedscope.c \
	src/gmonprof/input/byte_order.c \
	src/gmonprof/input/byte_order.h \
	src/gmonprof/input/counts_reader.c \
	src/gmonprof/input/counts_reader.h \
	src/gmonprof/input/files.c \
	src/gmonprof/input/files.h \
	src/gmonprof/input/gmon_reader.c \
	src/gmonprof/input/gmon_reader.h \
	src/gmonprof/input/hits_reader.c \
	src/gmonprof/input/hits_reader.h \
	src/gmonprof/input/load.c \
	src/gmonprof/input/load.h \
	src/gmonprof/input/log_reader.c \
	src/gmonprof/input/log_reader.h \
	src/gmonprof/input/port_parts.c \
	src/gmonprof/input/port_parts.h \
	src/gmonprof/input/recording_reader.c \
	src/gmonprof/input/recording_reader.h \
	src/gmonprof/model/brevity.c \
	src/gmonprof/model/brevity.h \
	src/gmonprof/model/changes.c \
	src/gmonprof/model/changes.h \
	src/gmonprof/model/filter.c \
	src/gmonprof/model/filter.h \
	src/gmonprof/model/profile.c \
	src/gmonprof/model/profile.h \
	src/gmonprof/model/progress.c \
	src/gmonprof/model/progress.h \
	src/gmonprof/model/rebuild.c \
	src/gmonprof/model/rebuild.h \
	src/gmonprof/model/stacks.c \
	src/gmonprof/model/stacks.h \
	src/gmonprof/model/summary.c \
	src/gmonprof/model/summary.h \
	src/gmonprof/model/summary_text.c \
	src/gmonprof/model/text.c \
	src/gmonprof/model/text.h \
	src/gmonprof/model/timings.c \
	src/gmonprof/model/timings.h \
	src/gmonprof/model/totals.c \
	src/gmonprof/model/totals.h \
	src/gmonprof/model/tree.c \
	src/gmonprof/model/tree.h \
	src/gmonprof/model/walk.c \
	src/gmonprof/model/walk.h \
	src/gmonprof/report/annotate.c \
	src/gmonprof/report/callers.c \
	src/gmonprof/report/diff.c \
	src/gmonprof/report/flat.c \
	src/gmonprof/report/html.c \
	src/gmonprof/report/json.c \
	src/gmonprof/report/json.h \
	src/gmonprof/report/report.c \
	src/gmonprof/report/reports.h \
	src/gmonprof/report/screen.c \
	src/gmonprof/report/screen.h \
	src/gmonprof/report/table.c \
	src/gmonprof/report/table.h \
	src/gmonprof/report/timings.c \
	src/gmonprof/report/trees.c \
	src/gmonprof/symbols/binary.c \
	src/gmonprof/symbols/binary.h \
	src/gmonprof/symbols/debug_info.c \
	src/gmonprof/symbols/debug_info.h \
	src/gmonprof/symbols/demangle.c \
	src/gmonprof/symbols/demangle.h \
	src/gmonprof/symbols/elf_tables.c \
	src/gmonprof/symbols/elf_tables.h \
	src/gmonprof/symbols/link_register.c \
	src/gmonprof/symbols/link_register.h \
	src/gmonprof/symbols/locate.c \
	src/gmonprof/symbols/locate.h \
	src/gmonprof/symbols/perf_map.c \
	src/gmonprof/symbols/perf_map.h \
	src/gmonprof/symbols/plt.c \
	src/gmonprof/symbols/qualify.c \
	src/gmonprof/symbols/qualify.h \
	src/gmonprof/symbols/ranges.c \
	src/gmonprof/symbols/ranges.h \
	src/gmonprof/symbols/symbolize.c \
	src/gmonprof/symbols/symbolize.h
libgmonprof_a_CPPFLAGS = $(GMONPROF_INCLUDES)
src/gmonprof/report/libgmonprof_a-html.$(OBJEXT): $(page_files)

bin_PROGRAMS = gmonprof
gmonprof_SOURCES = \
	src/gmonprof/commands/cli.c \
	src/gmonprof/commands/cli.h \
	src/gmonprof/commands/diff.c \
	src/gmonprof/commands/emulate.c \
	src/gmonprof/commands/emulate.h \
	src/gmonprof/commands/export.c \
	src/gmonprof/commands/function.c \
	src/gmonprof/commands/html.c \
	src/gmonprof/commands/launch.c \
	src/gmonprof/commands/launch.h \
	src/gmonprof/commands/merge.c \
	src/gmonprof/commands/output.c \
	src/gmonprof/commands/output.h \
	src/gmonprof/commands/pause.c \
	src/gmonprof/commands/preflight.c \
	src/gmonprof/commands/preflight.h \
	src/gmonprof/commands/program.c \
	src/gmonprof/commands/program.h \
	src/gmonprof/commands/record.c \
	src/gmonprof/commands/report.c \
	src/gmonprof/commands/top.c \
	src/gmonprof/main.c
gmonprof_CPPFLAGS = $(GMONPROF_INCLUDES)
gmonprof_LDADD = $(GMONPROF_LIBS)
gmonprof_DEPENDENCIES = libgmonprof.a libcore.a

include contrib/qemu/local.am
endif

# Tests. Each reports in TAP, so that `make check` counts cases.

TEST_EXTENSIONS = .py
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = python3 $(srcdir)/tests/support/tap.py
AM_TESTS_ENVIRONMENT = export GMON_BUILD='$(abs_builddir)' CK_TAP_LOG_FILE_NAME=-;
TESTS =
check_PROGRAMS =
EXTRA_PROGRAMS =
EXTRA_DIST += tests

if WITH_GMONPROF
include tests/install/local.am
include tests/spine/local.am
include tests/preload/local.am
include tests/gmonprof/local.am
include tests/counting/local.am
include tests/ports/local.am
include tests/qemu/local.am

# What the tests build for themselves, and keep between runs.
clean-local:
	rm -rf aarch64 spu-toolchain
include docs/local.am
endif

# `dist` copies whole folders, in which the build and Python may have left things.
dist-hook:
	find $(distdir) \( -name __pycache__ -o -name .deps -o -name .dirstamp -o -name '*.o' \
		-o -name 'test_*.log' -o -name unit.log -o -name '*.trs' \) -prune -exec rm -rf {} +
	cd $(distdir) && rm -f $(check_PROGRAMS)
