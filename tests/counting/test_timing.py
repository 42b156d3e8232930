"""Programs built with -finstrument-functions. Each says how long its waits really took."""
import json

from harness import Case


class TimedFunctions(Case):
    def scenario(self, name, calls, totals, status=0):
        """`totals` gives, for a function, the functions whose waits make up its total."""
        for compiler in "g++", "clang++":
            with self.subTest(compiler=compiler):
                run = self.preload(self.compile("counting/timed.cc", "-finstrument-functions", compiler=compiler), name)
                self.assertEqual((run.status, run.err), (status, ""))
                self.waits = waits = {name: float(value) for name, value in map(str.split, run.out.splitlines())}
                self.rows = rows = {row["name"]: row for row in self.report()["timings"]}
                expected = calls | ({"tiny": waits.pop("tiny_calls")} if "tiny_calls" in waits else {})
                self.assertEqual({name: rows[name]["calls"] for name in expected}, expected)
                for function, seconds in waits.items():
                    self.assert_near(rows[function]["self_seconds"], seconds, 0.2, f"self of {function}")
                for function, parts in totals.items():
                    self.assert_near(rows[function]["total_seconds"], sum(waits[part] for part in parts.split()),
                                     0.2, f"total of {function}")

    def test_calls_total_self_mean_and_longest(self):
        self.scenario("plain", {"outer": 1, "inner": 10}, {"outer": "outer inner", "main": "outer inner"})
        inner = self.rows["inner"]
        self.assertAlmostEqual(inner["mean_seconds"], inner["total_seconds"] / 10, places=6)
        self.assertTrue(0.109 < inner["longest_seconds"] < inner["total_seconds"] - 0.089)

    def test_the_hooks_cost_is_taken_out(self):
        self.profile(self.compile("bench/call_bound.c", "-finstrument-functions"), 1)
        totals = {row["name"]: row["total_seconds"] for row in self.report()["timings"]}
        # The main thread waits for all 36 million hooks of the other, and none can be under a nanosecond.
        self.assertGreater(totals["run_threads"] - totals["work"], 36e6 * 1e-9)

    def test_a_few_short_calls_are_not_worth_a_warning(self):
        self.profile(self.compile("counting/timed.cc", "-finstrument-functions"), "longjmp")
        text = self.gmonprof("report", "--by", "timing").out
        self.assertIn("catcher", text)
        self.assertNotIn("hooks' own cost", text)

    def test_recursion_counts_once(self):
        self.scenario("recursion", {"recurse": 20}, {"recurse": "recurse inner"})

    def test_deeper_than_the_shadow_stack(self):
        self.scenario("deep", {"recurse": 50001, "inner": 1}, {"inner": "inner"})
        self.assertTrue(self.waits["inner"] * 0.95 < self.rows["recurse"]["total_seconds"] <= self.rows["main"]["total_seconds"])
        self.assertLess((self.dir / "gmon.rec").stat().st_size, 200000)

    def test_longjmp(self):
        self.scenario("longjmp", {"passed": 10, "inner": 10}, {"passed": "leaver", "catcher": "catcher leaver inner"})

    def test_exceptions(self):
        self.scenario("exception", {"passed": 10, "inner": 10}, {"passed": "leaver", "catcher": "leaver inner"})

    def test_a_suspended_coroutine_is_charged_nothing(self):
        self.scenario("coroutines", {"yield": 20, "light": 1}, {"light": "light", "heavy": "inner", "schedule": "schedule"})

    def test_signal_handlers_that_interrupt_hooks(self):
        for name in "signals", "altstack":
            self.scenario(name, {"handler": 200}, {"handler": "handler"})

    def test_an_exit_with_no_entry(self):
        self.scenario("unmatched", {"outer": 1}, {"unmatched": "outer inner"})
        self.assertNotIn("tiny", self.rows)

    def test_threads(self):
        self.scenario("threads", {"tiny": 2000000, "worker": 4}, {})

    def test_calls_that_are_open_at_a_kill(self):
        self.scenario("killed", {"dies": 1}, {"dies": "outer inner", "main": "outer inner"}, status=-9)

    def test_a_hosts_own_hooks_still_run(self):
        (self.dir / "hooks.c").write_text("""#include <unistd.h>
            void __cyg_profile_func_enter(void *f, void *s) { write(1, "(", 1); }
            void __cyg_profile_func_exit(void *f, void *s) { write(1, ")", 1); }""")
        hooks = self.compile(self.dir / "hooks.c", "-shared", "-fPIC", output="libhooks.so")
        self.assertEqual(self.preload(self.compile("counting/timed.cc", "-finstrument-functions", hooks), "none").out, "()")

    def test_every_view_shows_the_figures(self):
        self.need("go", "callgrind_annotate")
        program = self.compile("counting/timed.cc", "-finstrument-functions")
        self.profile(program, "recursion")
        self.gmonprof("merge", "-o", "old.rec")
        self.assertEqual(self.report("old.rec")["timings"], self.report()["timings"])
        self.profile(program, "plain")
        self.assertRegex(self.gmonprof("report").out, r"(?m)^ *10 .* inner +timed.cc:\d+$")
        self.assertEqual([row["name"] for row in self.report("--focus", "^inner")["timings"]], ["inner"])
        counted = {row["name"]: (row["old_calls"], row["new_calls"])
                   for row in json.loads(self.gmonprof("diff", "--json", "old.rec", ".").out)["counted"]}
        self.assertEqual((counted["inner"], counted["recurse"]), ((1, 10), (20, 0)))
        for name in "pprof", "callgrind", "speedscope":
            self.gmonprof("export", "--format", name, "-o", name)
        self.assertRegex(self.succeed("go", "tool", "pprof", "-top", "-sample_index=timed_calls", "pprof").out,
                         r"(?m)^ +10 .* inner$")
        self.assertRegex(self.succeed("callgrind_annotate", "--auto=no", "--show=timed_calls", "--sort=timed_calls",
                                      "--threshold=100", "callgrind").out, r"(?m)^ *10 .*:inner")
        flat = json.loads((self.dir / "speedscope").read_text())["profiles"][-1]
        self.assertEqual(flat["name"], "self time of timed functions")
        self.assertAlmostEqual(flat["endValue"] / 1e9, sum(row["self_seconds"] for row in self.report()["timings"]), places=5)
