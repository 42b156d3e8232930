"""Stacks through code with no table, fibers and runtimes: whole, or cut, but never wrong."""
import os
import re
from pathlib import Path

from aarch64 import TARGET, EmulatedCase, cross_build
from harness import BUILD, GMONPROF, TESTS, Case, inclusive_ms
from hosts import ending

CUT = "[cut]"
NO_TABLES = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
READABLE = ["frameless", "pushing", "realigning", "using_fp", "calling"]
UNREADABLE = ["jumping", "jumping_frameless", "moving_sp"]
FIBERS = ["made_on_heap", "made_on_stack", "over_null", "over_mark", "over_exit", "called"]


def callers_of(function, stacks):
    """Milliseconds by what lies outside the function. A few cuts right at it are left out: lazy binding makes them."""
    found = {}
    for stack, ms in stacks.items():
        if function in stack:
            outside = stack[:stack.index(function)]
            found[outside] = found.get(outside, 0) + ms
    if found.get((CUT,), 0) < 0.1 * sum(found.values()):
        found.pop((CUT,), None)
    return found


class Shapes:
    """For each processor."""

    def assert_callers(self, function, expected, may_be_cut=False):
        found = callers_of(function, self.stacks())
        self.assertGreater(sum(found.values()), 50, function)
        for outside in found:
            if not (may_be_cut and outside == (CUT,)):
                self.assertEqual(outside[-len(expected):], expected, function)
                self.assertNotIn(CUT, outside, function)

    def test_assembly_with_no_table(self):
        for flag in "-fomit-frame-pointer", "-fno-omit-frame-pointer":
            self.run_built(self.build("preload/no_tables.c", flag))
            for function in READABLE + UNREADABLE:
                with self.subTest(f"{function} {flag}"):
                    self.assert_callers(function, ("main", "outer", "caller"), function in UNREADABLE)

    def test_compiled_code_with_no_table(self):
        for flags in ["-O0"], ["-O2", "-fomit-frame-pointer"], ["-Os", "-fstack-protector-all"]:
            with self.subTest(flags):
                self.run_built(self.build("hosts/two_callers.c", "-g0", *NO_TABLES, *flags), ending("two_callers"))
                stacks = self.stacks()
                whole = sum(ms for stack, ms in stacks.items() if stack[0] == "_start" and "main" in stack)
                self.assertGreater(whole, 0.85 * sum(stacks.values()))

    def test_debug_frame(self):
        self.run_built(self.build("preload/endless.c", *NO_TABLES, "-fomit-frame-pointer"))
        self.assert_callers("hot", ("main", "outer", "serve"))

    def test_fibers_are_whole_at_their_entry(self):
        self.run_built(self.build("preload/fibers.c"))
        stacks = self.stacks()
        for fiber in FIBERS:
            # From glibc 2.41 on, makecontext's entry is called from a frame of libc's.
            callers = {tuple(name for name in stack if not name.startswith("libc.so")) for stack in callers_of(fiber, stacks)}
            self.assertEqual(callers, {("call_on",) if fiber == "called" else ()}, fiber)


class Native(Shapes, Case):
    def build(self, source, *flags):
        return self.compile(source, *flags)

    def run_built(self, program, status=0):
        self.profile(program, status=status)

    def test_debug_frame_of_clang(self):
        self.profile(self.compile("preload/endless.c", *NO_TABLES, "-no-pie", compiler="clang"))
        self.assert_callers("hot", ("main", "outer", "serve"))

    def build_with_library(self):
        self.compile("preload/endless.c", "-DLIBRARY", "-shared", "-fPIC", *NO_TABLES, output="libendless.so")
        return self.compile("preload/endless.c", "-DMAIN", "-L.", "-lendless", f"-Wl,-rpath,{self.dir}")

    def test_debug_frame_of_a_library(self):
        self.profile(self.build_with_library())
        self.assert_callers("hot", ("main", "outer", "serve"))

    def test_debug_frame_of_a_plugin_at_an_old_ones_address(self):
        for name, size in ("small", 256), ("large", 1024):
            self.compile("preload/plugins_in_turn.c", f"-DPLUGIN={name}", f"-DFRAME={size}", "-shared", "-fPIC", *NO_TABLES,
                         output=f"{name}.so")
        self.profile(self.compile("preload/plugins_in_turn.c"), "./small.so", "small", "./large.so", "large")
        self.assertEqual({stack[-2:] for stack in callers_of("hot", self.stacks())}, {("main", "small"), ("main", "large")})

    def test_a_new_build_at_the_same_path_is_not_read(self):
        program = self.build_with_library()
        self.succeed("cp", "libendless.so", "kept.so")
        self.compile("preload/endless.c", "-DLIBRARY", "-shared", "-fPIC", *NO_TABLES, "-Wl,--build-id=0x" + "ab" * 20,
                     output="new.so")
        # With these, it would read the file that is mapped.
        unprivileged = ["setpriv", "--bounding-set", "-all", "--inh-caps", "-all"] * (os.geteuid() == 0)
        self.profile(*unprivileged, program, "new.so", "libendless.so")
        self.succeed("mv", "kept.so", "libendless.so")
        self.assertEqual(set(callers_of("hot", self.stacks())), {(CUT, "serve")})

    def test_code_that_never_returns_is_cut(self):
        self.profile(self.compile("preload/endless.c", "-g0", *NO_TABLES, "-fomit-frame-pointer"))
        self.assertEqual(set(callers_of("hot", self.stacks())), {(CUT, "serve")})


class Aarch64(Shapes, EmulatedCase):
    def build(self, source, *flags):
        return self.compile(source, *flags, compiler=f"{TARGET}-gcc")

    def run_built(self, program, status=0):
        result = self.emulate(program, f"LD_PRELOAD={cross_build()}", "GMON_CLOCK=thread")
        self.assertEqual(result.status, status, result.err)

    def test_frames_that_hold_scalable_vectors(self):
        program = self.build("preload/scalable_vectors.c", "-march=armv8.2-a+sve", "-fomit-frame-pointer")
        self.assertIn("DW_OP_bregx: 46", self.succeed("readelf", "--debug-dump=frames", program).out)
        for self.packages in BUILD / "arm64", BUILD / "arm64-13":
            with self.subTest(self.packages.name):
                self.run_built(program)
                self.assert_callers("inner", ("main", "outer"))
                self.assertGreater(inclusive_ms(self.stacks())["inner"], 300)


class Runtimes(Case):
    def record(self, *command):
        pid = self.succeed(GMONPROF, "record", "--", "sh", "-c", 'echo $$; exec "$@"', "-", *command).out.split()[0]
        self.addCleanup(Path(f"/tmp/perf-{pid}.map").unlink)
        summary = self.report()["summary"]
        self.assertLess(summary["cut_seconds"], 0.1 * summary["seconds"])
        return self.stacks()

    def test_java(self):
        self.need("java", "javac")
        self.succeed("javac", "-d", ".", TESTS / "preload/programs/Chain.java")
        stacks = self.record("java", "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit", "-XX:-Inline", "Chain")
        seen = {"leaf": 0, "oneLongLoop": 0}
        for stack, ms in stacks.items():
            names = [re.sub(r".*Chain\.(\w+).*", r"\1", name) for name in stack]
            if names[-1] in seen and CUT not in stack:
                seen[names[-1]] += ms
                entry = max(at for at, name in enumerate(names) if "call_helper" in name) + 2
                chain = ["main", "top", "middle", "leaf"] if names[-1] == "leaf" else ["main", "oneLongLoop"]
                self.assertEqual(len(names[entry:]), len(chain), names)
                for name, true in zip(names[entry:], chain):
                    self.assertIn(name, (true, "Interpreter"), names)
        self.assertGreater(min(seen.values()), 50, seen)

    def test_python_with_perf_trampolines(self):
        python = BUILD / "python312/bin/python3.12"  # from tools/fetch-python-3.12
        if not python.exists():
            self.skipTest("there is no micromamba")
        stacks = self.record(python, "-X", "perf", "-c",
                             "def inner(): return sum(range(100))\n"
                             "def outer():\n for _ in range(400_000): inner()\nouter()")
        found = callers_of("py::inner:<string>", stacks)
        self.assertGreater(sum(found.values()), 0.4 * sum(stacks.values()))
        for outside in found:
            self.assertEqual([name for name in outside if name.startswith(("py::", CUT))],
                             ["py::<module>:<string>", "py::outer:<string>"])
