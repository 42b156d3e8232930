WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)
AM_CPPFLAGS = -D_GNU_SOURCE -iquote $(srcdir)/include -iquote $(srcdir)/lib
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
	lib/hash.h \
	lib/hits.h \
	lib/merge.c \
	lib/merge.h \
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
	lib/traces.h

include_HEADERS = include/gmonprof.h

include contrib/common/local.am

noinst_LIBRARIES =
if !PORT
noinst_LIBRARIES += libcore.a
libcore_a_SOURCES = $(core_sources)
libcore_a_CFLAGS = $(AM_CFLAGS) -ffreestanding -fPIC -fvisibility=hidden -fno-stack-protector

PRELOAD_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden -fasynchronous-unwind-tables
PRELOAD_CPPFLAGS = $(AM_CPPFLAGS) -iquote $(srcdir)/src/preload -U_FORTIFY_SOURCE

# The part of the library that keeps and names files. The QEMU plugin uses it too.

noinst_LIBRARIES += libfiles.a
libfiles_a_SOURCES = \
	src/preload/os/system_calls.c \
	src/preload/os/system_calls.h \
	src/preload/os/text.c \
	src/preload/os/text.h \
	src/preload/recording/file_names.c \
	src/preload/recording/file_names.h \
	src/preload/recording/file_writer.c \
	src/preload/recording/file_writer.h \
	src/preload/recording/mapped_file.c \
	src/preload/recording/mapped_file.h
libfiles_a_CFLAGS = $(PRELOAD_CFLAGS)
libfiles_a_CPPFLAGS = $(PRELOAD_CPPFLAGS)

# The preload library. It is linked as a program, since it needs nothing of libtool.

preloaddir = $(libdir)
preload_PROGRAMS = libgmonpreload.so
libgmonpreload_so_SOURCES = \
	src/preload/count/cycle_clock.c \
	src/preload/count/cycle_clock.h \
	src/preload/count/hook_cost.c \
	src/preload/count/hook_cost.h \
	src/preload/count/hooks.c \
	src/preload/count/hooks.h \
	src/preload/count/thread_counters.c \
	src/preload/count/thread_counters.h \
	src/preload/lifecycle/control.c \
	src/preload/lifecycle/control.h \
	src/preload/lifecycle/process_life.c \
	src/preload/lifecycle/process_life.h \
	src/preload/lifecycle/readers.c \
	src/preload/lifecycle/readers.h \
	src/preload/lifecycle/sandbox.c \
	src/preload/lifecycle/sandbox.h \
	src/preload/lifecycle/start.c \
	src/preload/lifecycle/start.h \
	src/preload/lifecycle/thread_life.c \
	src/preload/lifecycle/thread_life.h \
	src/preload/os/arch.h \
	src/preload/os/arch/aarch64.h \
	src/preload/os/arch/x86_64.h \
	src/preload/os/chance.h \
	src/preload/os/checked_memory.c \
	src/preload/os/checked_memory.h \
	src/preload/os/gate.h \
	src/preload/os/interpose.c \
	src/preload/os/interpose.h \
	src/preload/os/message.c \
	src/preload/os/message.h \
	src/preload/os/settings.c \
	src/preload/os/settings.h \
	src/preload/os/shared_lock.c \
	src/preload/os/shared_lock.h \
	src/preload/os/signal_safe.h \
	src/preload/os/string_functions.c \
	src/preload/process/host_memory.c \
	src/preload/process/host_memory.h \
	src/preload/process/profiling_stage.c \
	src/preload/process/profiling_stage.h \
	src/preload/process/run.c \
	src/preload/process/run.h \
	src/preload/process/run_environment.c \
	src/preload/process/signal_stack.c \
	src/preload/process/signal_stack.h \
	src/preload/process/thread.c \
	src/preload/process/thread.h \
	src/preload/process/thread_memory.c \
	src/preload/process/thread_memory.h \
	src/preload/recording/arc_tables.c \
	src/preload/recording/arc_tables.h \
	src/preload/recording/cpu_totals.c \
	src/preload/recording/cpu_totals.h \
	src/preload/recording/open_waits.c \
	src/preload/recording/open_waits.h \
	src/preload/recording/pause.c \
	src/preload/recording/pause.h \
	src/preload/recording/reader_pipe.h \
	src/preload/recording/storage.c \
	src/preload/recording/storage.h \
	src/preload/recording/thread_names.c \
	src/preload/recording/thread_names.h \
	src/preload/sample/budget.c \
	src/preload/sample/budget.h \
	src/preload/sample/estimate.c \
	src/preload/sample/estimate.h \
	src/preload/sample/sampler.c \
	src/preload/sample/sampler.h \
	src/preload/source/chooser.c \
	src/preload/source/chooser.h \
	src/preload/source/cpu_timer.c \
	src/preload/source/cpu_timer.h \
	src/preload/source/handler.c \
	src/preload/source/handler.h \
	src/preload/source/interval_timer.c \
	src/preload/source/interval_timer.h \
	src/preload/source/kernel_share.c \
	src/preload/source/kernel_share.h \
	src/preload/source/lockstep.c \
	src/preload/source/lockstep.h \
	src/preload/source/perf_descriptor.c \
	src/preload/source/perf_descriptor.h \
	src/preload/source/perf_event.c \
	src/preload/source/perf_event.h \
	src/preload/source/posix_timer.c \
	src/preload/source/posix_timer.h \
	src/preload/source/tick_source.h \
	src/preload/source/wall_timer.c \
	src/preload/source/wall_timer.h \
	src/preload/source/watched_calls.c \
	src/preload/source/watched_calls.h \
	src/preload/unwind/code_paths.c \
	src/preload/unwind/code_paths.h \
	src/preload/unwind/cursor.h \
	src/preload/unwind/debug_frames.c \
	src/preload/unwind/debug_frames.h \
	src/preload/unwind/guesses.c \
	src/preload/unwind/guesses.h \
	src/preload/unwind/instruction.h \
	src/preload/unwind/instruction_aarch64.c \
	src/preload/unwind/instruction_x86_64.c \
	src/preload/unwind/library_file.c \
	src/preload/unwind/library_file.h \
	src/preload/unwind/libunwind_api.h \
	src/preload/unwind/libunwind_load.c \
	src/preload/unwind/libunwind_start.c \
	src/preload/unwind/libunwind_start.h \
	src/preload/unwind/loaded_elf.c \
	src/preload/unwind/loaded_elf.h \
	src/preload/unwind/markers.h \
	src/preload/unwind/modules.c \
	src/preload/unwind/modules.h \
	src/preload/unwind/private_library.c \
	src/preload/unwind/private_library.h \
	src/preload/unwind/rules.c \
	src/preload/unwind/rules.h \
	src/preload/unwind/stepper.c \
	src/preload/unwind/stepper.h \
	src/preload/unwind/walk.c \
	src/preload/unwind/walk.h \
	src/preload/wrap/api.c \
	src/preload/wrap/descriptors.c \
	src/preload/wrap/descriptors.h \
	src/preload/wrap/jumps.c \
	src/preload/wrap/processes.c \
	src/preload/wrap/sanitizers.c \
	src/preload/wrap/signals.c \
	src/preload/wrap/start_up.c \
	src/preload/wrap/syscall.c \
	src/preload/wrap/threads.c \
	src/preload/wrap/waiting_calls.h \
	src/preload/wrap/waits.c \
	src/preload/wrap/wrap.h
if X86_64
libgmonpreload_so_SOURCES += src/preload/count/x86_64_stubs.S
else
libgmonpreload_so_SOURCES += src/preload/count/aarch64_stubs.S
endif
libgmonpreload_so_CFLAGS = $(PRELOAD_CFLAGS)
libgmonpreload_so_CPPFLAGS = $(PRELOAD_CPPFLAGS)
PRELOAD_SONAME = libgmonpreload.so
libgmonpreload_so_LDFLAGS = -shared -Wl,-soname,$(PRELOAD_SONAME) \
	-Wl,-z,now,-z,defs,-z,nodelete,--version-script=$(srcdir)/src/preload/libgmonpreload.sym
libgmonpreload_so_LDADD = libfiles.a libcore.a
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
# What it shares with the QEMU plugin.
noinst_LIBRARIES += libcommon.a
libcommon_a_SOURCES = \
	src/common/elf_identity.c \
	src/common/elf_identity.h \
	src/common/script.c \
	src/common/script.h
libcommon_a_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden
libcommon_a_CPPFLAGS = $(GMONPROF_INCLUDES)

GMONPROF_INCLUDES = $(AM_CPPFLAGS) -iquote $(srcdir)/src -iquote $(srcdir)/src/gmonprof \
	$(patsubst -I%,-isystem %,$(GLIB_CFLAGS) $(JSON_CFLAGS) $(LIBDW_CFLAGS) $(ZLIB_CFLAGS)) \
	-DBINDIR='"$(bindir)"' -DLIBDIR='"$(libdir)"' -DPAGE_DIRECTORY='"$(srcdir)/src/gmonprof/page"'
GMONPROF_LIBS = libgmonprof.a libcommon.a libcore.a \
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
	src/gmonprof/input/liveness.c \
	src/gmonprof/input/liveness.h \
	src/gmonprof/input/load.c \
	src/gmonprof/input/load.h \
	src/gmonprof/input/log_reader.c \
	src/gmonprof/input/log_reader.h \
	src/gmonprof/input/open_ends.c \
	src/gmonprof/input/open_ends.h \
	src/gmonprof/input/port_parts.c \
	src/gmonprof/input/port_parts.h \
	src/gmonprof/input/recording_reader.c \
	src/gmonprof/input/recording_reader.h \
	src/gmonprof/model/advice.c \
	src/gmonprof/model/advice.h \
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
	src/gmonprof/report/json_fields.c \
	src/gmonprof/report/json_fields.h \
	src/gmonprof/report/json_writer.c \
	src/gmonprof/report/json_writer.h \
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
gmonprof_DEPENDENCIES = libgmonprof.a libcommon.a libcore.a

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
include tests/ports/local.am
include tests/qemu/local.am
include tests/released/local.am

# TESTS is what `make check` runs. These take too long for it.
other_tests = $(install_tests) $(port_tests) $(slow_tests) $(qemu_tests)

.PHONY: check-all check-install check-ports check-qemu check-slow
check-all: chosen_tests = $(other_tests) $(TESTS)
check-install: chosen_tests = $(install_tests)
check-ports: chosen_tests = $(port_tests)
check-qemu: chosen_tests = $(qemu_tests)
check-slow: chosen_tests = $(slow_tests)
check-all check-install check-ports check-qemu check-slow:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(chosen_tests)'

# What the tests build for themselves, and keep between runs.
clean-local:
	rm -rf aarch64 spu-toolchain
	rm -f $(other_tests:.py=.log) $(other_tests:.py=.trs)
include docs/local.am
endif

# `dist` copies whole folders, in which the build and Python may have left things.
dist-hook:
	find $(distdir) \( -name __pycache__ -o -name .deps -o -name .dirstamp -o -name '*.o' \
		-o -name 'test_*.log' -o -name unit.log -o -name '*.trs' \) -prune -exec rm -rf {} +
	cd $(distdir) && rm -f $(check_PROGRAMS)
