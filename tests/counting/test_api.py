"""gmonprof.h"""
import shlex
from collections import namedtuple

from harness import BUILD, TESTS, Case, self_ms

Figures = namedtuple("Figures", "file line is_block is_enabled count total self mean longest")
STRICT = ["-Wall", "-Wextra", "-Werror", "-Dnoipa=noinline"]


def figures_in(output):
    rows = [line.split("|") for line in output.splitlines()[1:]]
    return {(label, name): Figures(file, *map(int, numbers)) for label, name, file, *numbers in rows}


class Header(Case):
    def check_traces(self, run):
        self.assertEqual((run.status, run.err, run.out.splitlines()[0]), (0, "", "present 1, resolution 1"))
        figures = figures_in(run.out)
        for label, expected in {"tick off": [(10, 1), (0, 0), (5, 1)], "only tick": [(10, 0), (10, 1), (5, 0)],
                                "rest reset": [(20, 1), (20, 1), (5, 1)], "all reset": [(10, 1), (10, 1), (5, 1)]}.items():
            rows = [figures[label, name] for name in ("frame", "tick", "rest")]
            self.assertEqual([(row.count, row.is_enabled) for row in rows], expected, label)
        frame, rest, tick = figures["all reset", "frame"], figures["all reset", "rest"], figures["read", "tick"]
        self.assertIn('GMON_POINT("tick")', (TESTS / "counting" / tick.file).read_text().splitlines()[tick.line - 1])
        self.assertEqual((tick.is_block, tick.count, rest.is_block, rest.mean), (0, 10, 1, rest.total // 5))
        self.assertTrue(0.0099e9 < rest.mean <= rest.longest < rest.total)
        self.assertAlmostEqual(frame.total, frame.self + rest.total, delta=1e5)
        rows = {row["name"]: row for row in self.report()["timings"]}
        self.assertEqual((rows["in thread </script>"]["calls"], rows["tick"]["kind"]), (300000, "point"))
        self.assertAlmostEqual(rows["rest"]["total_seconds"], rest.total / 1e9, places=6)

    def test_points_and_blocks_in_c_and_cxx_with_and_without_the_library(self):
        for compiler, flags in [("gcc", ["-std=gnu99"]), ("gcc", ["-O0", "-no-pie", "-fno-pic"]), ("clang", []),
                                ("g++", ["-std=c++11", "-finstrument-functions"]), ("clang++", ["-Wno-deprecated"])]:
            with self.subTest(compiler=compiler, flags=flags):
                program = self.compile("counting/traced.c", *STRICT, *flags, compiler=compiler)
                self.assertEqual(self.succeed(program).out, "present 0, resolution 0\n")
                self.check_traces(self.preload(program))

    def test_one_define_compiles_it_away(self):
        program = self.compile("counting/traced.c", *STRICT, "-DGMON_DISABLE")
        self.assertEqual(self.profile(program).out, "present 0, resolution 0\n")
        enabled = self.compile("counting/traced.c", *STRICT, output="enabled")
        for trace in b"gmon_library", b"in thread":
            self.assertEqual([trace in self.succeed("strings", "-d", file).out.encode() for file in (enabled, program)],
                             [True, False], trace)

    def test_linked_through_pkg_config(self):
        flags = self.succeed("pkg-config", "--libs", f"--define-variable=libdir={BUILD}", BUILD / "gmonpreload.pc").out
        self.check_traces(self.execute(self.compile("counting/traced.c", "-Wl,--as-needed", *shlex.split(flags))))

    def test_one_profile_for_each_level(self):
        program = self.compile("counting/traced.c")
        self.assertEqual(self.profile(program, "levels").out.splitlines()[1], "stop -2 0 0 0")
        for file, function, ms, ticks in ("one.out", "level_one", 200, [1]), ("two.out", "level_two", 300, [0]):
            self.assert_near(self.gprof_flat(program, file)[function].self_s * 1000, ms, 0.15)
            self.assert_near(sum(self_ms(self.stacks(f"{file}.rec")).values()), ms, 0.15)
            self.assertEqual([row["calls"] for row in self.report(f"{file}.rec")["timings"] if row["name"] == "tick"], ticks)
        self.assertEqual(self.stacks(), {})
