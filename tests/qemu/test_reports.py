"""Every report and export gives an emulator's profile in instructions."""
import json
import re
from collections import Counter

from guests import ENTRIES, GuestCase
from harness import GMONPROF, self_ms


class Reports(GuestCase):
    def setUp(self):
        super().setUp()
        self.program = self.build("known.c")
        self.count_all(self.program)
        self.totals = self.instructions()
        self.assertLessEqual(set(ENTRIES), set(+self.totals))

    def assert_agrees(self, found):
        self.assertEqual({name: found[name] for name in ENTRIES}, {name: self.totals[name] for name in ENTRIES})

    def test_no_text_speaks_of_time(self):
        views = [("report", "--by", view) for view in "function module thread process line top-down bottom-up".split()]
        for command in *views, ("annotate", "decide"), ("callers", "decide"), ("diff", ".", "."), ("top", "--count", 1):
            text = self.gmonprof(*command).out
            self.assertIn("instructions", text, command)
            self.assertNotRegex(text, r"\d (s|ms|us|ns)\b|CPU time", command)

    def test_folded(self):
        self.assert_agrees({name: round(1000 * amount) for name, amount in self_ms(self.stacks()).items()})

    def test_pprof(self):
        self.need("go")
        self.gmonprof("export", "--format", "pprof", "-o", "cpu.pb.gz")
        text = self.succeed("go", "tool", "pprof", "-top", "-nodefraction=0", "cpu.pb.gz").out
        self.assertIn("Type: instructions", text)
        self.assert_agrees({name: int(own) for own, name in re.findall(r"(?m)^ *(\d+) +\S+% +\S+% +\d+ +\S+% +(\S+)", text)})

    def test_callgrind(self):
        self.need("callgrind_annotate")
        self.gmonprof("export", "--format", "callgrind", "-o", "callgrind.out")
        text = self.succeed("callgrind_annotate", "--threshold=100", "--auto=no", "callgrind.out").out
        self.assert_agrees({name: int(count.replace(",", "")) for count, name in
                            re.findall(r"(?m)^ *([\d,]+) \(.*?%\) +\S+:(\S+)", text)})

    def test_speedscope(self):
        document, found = json.loads(self.gmonprof("export", "--format", "speedscope").out), Counter()
        profile, = document["profiles"]
        for stack, count in zip(profile["samples"], profile["weights"], strict=True):
            found[document["shared"]["frames"][stack[-1]]["name"]] += count
        self.assertEqual(profile["unit"], "none")
        self.assert_agrees(found)

    def test_gprof_with_libraries(self):
        self.gmonprof("export", "--format", "gprof")
        rows = self.gprof_flat("gprof/symbols.elf", "gprof/gmon.out")
        self.assertAlmostEqual(rows["spin"].percent, 100 * self.totals["spin"] / sum(self.totals.values()), delta=0.01)

    def test_its_gmon_out_is_read_back(self):
        self.assert_agrees(self.instructions("--exe", self.program, "gmon.out"))

    def test_merge_adds_branches(self):
        once = self.feedback(self.program).branches
        self.assertTrue(once)
        self.record(self.program, options=["--period", 1, "-o", "second"])
        for filters in (), ("--module", "known"):
            self.gmonprof("merge", *filters, ".", "second", "-o", "both")
            self.assertEqual(self.feedback(self.program, "both").branches, {pair: 2 * count for pair, count in once.items()})

    def test_diff_gates_on_a_small_exact_change(self):
        self.record(self.program, 10300, options=["--period", 1, "-o", "more"])
        self.assertEqual(self.execute(GMONPROF, "diff", "--fail-above", 1, ".", "more").status, 1)
        self.assertEqual(self.execute(GMONPROF, "diff", "--fail-above", 4, ".", "more").status, 0)

    def test_the_total_of_bursts_has_its_error(self):
        for directory in "old", "new":
            self.record(self.program, 1000000, options=["-o", directory])
        rows = json.loads(self.gmonprof("diff", "--json", "--focus", "^spin$", "old", "new").out)["functions"]
        bursts = self.report("--focus", "^spin$", "old")["summary"]["samples"]
        self.assert_near(rows[0]["noise_percent"], 100 * 3 * (2 / bursts) ** 0.5, 0.15)

    def test_different_periods_are_pointed_out(self):
        self.record(self.program, 1000000, options=["-o", "bursts"])
        self.assertIn("different periods", self.gmonprof("export", "--format", "profgen", ".", "bursts").err)

    def test_time_and_instructions_do_not_mix(self):
        self.gmonprof("record", "-o", "timed", self.program, 10000000)
        for command in ("report", ".", "timed"), ("diff", ".", "timed"), ("html", "--base", ".", "timed"):
            result = self.execute(GMONPROF, *command)
            self.assertEqual(result.status, 2, command)
            self.assertIn("instructions", result.err)
