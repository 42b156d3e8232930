"""Programs built with -pg."""
import json
import platform
from pathlib import Path

from harness import Case

EXPECTED = {"first_target": 1000, "second_target": 2000, "hot": 100, "cheap_caller": 1, "call_leaf": 4, "main": 1}


class CallCounts(Case):
    def calls(self, *arguments):
        return {row["name"]: row["calls"] for row in self.report(*arguments)["functions"] if "calls" in row}

    def check_counts(self, calls, run):
        self.assertEqual((run.status, run.err), (0, ""))
        expected = EXPECTED | {"relay": int(run.out), "leaf": 8000000 + int(run.out), "while_off": 0}
        self.assertEqual({name: calls.get(name, 0) for name in expected}, expected)

    def test_gprof_and_gmonprof_show_exact_counts(self):
        builds = [("gcc", []), ("gcc", ["-O0", "-no-pie"]), ("clang", ["-Dnoipa=noinline"])]
        builds += [("gcc", ["-mfentry"])] * (platform.machine() == "x86_64")
        for compiler, flags in builds:
            with self.subTest(compiler=compiler, flags=flags):
                program = self.compile("counting/calls.c", "-pg", *flags, compiler=compiler)
                run = self.preload(program)
                self.check_counts({name: row.calls for name, row in self.gprof_flat(program).items()}, run)
                self.check_counts(self.calls(), run)
                self.assertEqual(sorted(path.name for path in self.dir.glob("gmon*")), ["gmon.out", "gmon.rec"])

    def test_recursive_calls_stand_apart_as_in_gprof(self):
        (self.dir / "fib.c").write_text("int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
                                        "int main(void) { return fib(10) + fib(10) != 110; }\n")
        program = self.compile(self.dir / "fib.c", "-pg", "-O0")
        self.profile(program)
        self.assertRegex(self.succeed("gprof", "-b", "-q", program).out, r" 2\+352 +fib")
        self.assertRegex(self.gmonprof("report").out, r" 2\+352 +fib")
        (row,) = [row for row in self.report()["functions"] if row["name"] == "fib"]
        self.assertEqual((row["calls"], row["recursive_calls"]), (354, 352))

    def test_a_callers_share_comes_from_stacks_not_counts(self):
        self.profile(self.compile("counting/calls.c", "-pg"))
        rows = json.loads(self.gmonprof("callers", "--json", "hot").out)["functions"][0]["callers"]
        self.assertEqual([(row["name"], row["calls"]) for row in rows], [("costly_caller", 1), ("cheap_caller", 99)])
        self.assert_near(rows[0]["seconds"], 0.45, 0.15)

    def test_libraries_that_share_addresses_forks_and_merge(self):
        plugins = [self.compile("counting/calls.c", "-pg", "-shared", "-fPIC", f"-DLIBRARY=plugin_{name}",
                                output=f"lib{name}.so") for name in "ab"]
        run = self.preload(self.compile("counting/calls.c", "-pg"), *plugins)
        self.gmonprof("merge", "-o", "all.rec")
        for path in ".", "all.rec":
            calls = self.calls(path)
            self.check_counts(calls, run)
            self.assertEqual([calls[name] for name in ("plugin_a", "plugin_b", "in_child")], [100, 150, 1])
        self.assertLess((self.dir / "gmon.rec").stat().st_size, 100000)

    def many_arcs(self):
        (self.dir / "many.c").write_text("void f(void) {}\nint main(void) {\n" + "f();\n" * 20000 + "}\n")
        return self.compile(self.dir / "many.c", "-pg", "-O0")

    def test_there_is_no_limit_like_glibcs(self):
        program = self.many_arcs()
        self.assertEqual(self.profile(program).err, "")
        self.assertEqual(self.gprof_flat(program)["f"].calls, 20000)

    def test_a_full_arena_counts_what_it_loses(self):
        run = self.preload(self.many_arcs(), env={"GMON_MEMORY": 1})
        self.assertEqual(run.status, 0)
        self.assertIn("is full", run.err)
        lost = self.report()["summary"]["dropped_calls"]
        self.assertGreater(lost, 0)
        self.assertEqual(self.calls()["f"] + lost, 20000)

    def test_arguments_are_kept(self):
        features = Path("/proc/cpuinfo").read_text().split()
        for feature, size in ("", 16), ("avx", 32), ("avx512f", 64):
            for hook in ([], ["-mfentry"]) if platform.machine() == "x86_64" else ([],):
                if not feature or feature in features:
                    with self.subTest(feature=feature, hook=hook):
                        flags = [f"-DVECTOR_BYTES={size}", *[f"-m{feature}"] * bool(feature)]
                        bare = self.succeed(self.compile("counting/arguments.c", *flags)).out
                        self.assertEqual(self.profile(self.compile("counting/arguments.c", "-pg", *flags, *hook)).out, bare)
                        self.assertEqual(self.calls()["vectors"], 2)
