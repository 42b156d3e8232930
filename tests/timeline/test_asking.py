"""Parts of a run, and passes through a block, in every command."""
import json
import re
import signal

from harness import LIBRARY, TESTS, wait_until
from timed import SLACK_S, Case, Screen

PHASES = "load_level", "simulate", "save"


def around(told):
    return "--from", max(told.start - 0.01, 0), "--to", told.end + 0.01


class Parts(Case):
    def test_each_phase_is_in_its_own_part_and_a_child_shares_the_axis(self):
        told = self.record("phases")
        for name, phase in zip(PHASES, ("load_level", "simulate", "child")):
            found = self.total_ms(*around(*told[phase]))
            self.assert_near(found[name], 300, 0.25, name)
            self.assertLess(sum(found[other] for other in PHASES if other != name), 40, found)
        whole, middle = self.report()["summary"], told["simulate"][0].start + 0.1
        halves = [self.report(option, middle)["summary"] for option in ("--to", "--from")]
        self.assertAlmostEqual(sum(half["seconds"] for half in halves), whole["seconds"], places=5)
        self.assertEqual(sum(half["samples"] for half in halves), whole["samples"])

        slices = self.report("--by", "time", "--slice", "50ms")["slices"]
        self.assertAlmostEqual(sum(row["cpu_seconds"] for row in slices), whole["seconds"], places=5)
        for phase, leader in ("load_level", "load_level"), ("sleep", None), ("child", "save"):
            (start, length), = told[phase]
            inside = [row for row in slices
                      if start + SLACK_S <= row["start_seconds"] and row["end_seconds"] <= start + length - 0.02]
            self.assertGreater(len(inside), 2)
            leaders = {row["functions"][0]["name"] for row in inside if row["functions"]}
            self.assertEqual(leaders & set(PHASES), {leader} - {None})
        self.assertRegex(self.gmonprof("report", "--by", "time").out, r"(?s)CPU.*load_level.* 0% .*simulate.*save")

    def test_every_command_takes_a_part(self):
        part = around(*self.record("phases")["simulate"])
        for command in (["report"], ["callers", "phases"], ["annotate", "simulate"], ["top"],
                        ["export", "-f", "callgrind"], ["export", "-f", "chrome", "--process", "loops"]):
            self.assertIn("simulate", self.gmonprof(*command, *part).out, command)
        asleep = "--to", 0.2
        self.assertNotIn("simulate", self.gmonprof("report", *asleep).out)
        changes = self.json("diff", ".", ".", *part)
        self.assert_near(changes["new"]["seconds"], 0.3, 0.3)
        self.assertEqual(changes["old"]["seconds"], changes["new"]["seconds"])
        page = json.loads(re.search(r'id="data">(.*?)</script>', self.gmonprof("html", *part).out, re.S)[1])
        self.assertAlmostEqual(sum(page["profile"]["nodes"][2::4]) / 1e9, changes["new"]["seconds"], places=5)
        self.gmonprof("export", "-f", "gmon", "-o", "part.out", *part)
        self.assertGreater(self.gprof_flat("loops", "part.out")["simulate"].percent, 80)

    def test_times_as_people_type_them(self):
        self.record("phases")
        expected = self.report("--from", "0.12")["summary"]
        self.assertEqual(expected["from_seconds"], 0.12)
        for text in "0.12s", "120ms", " 120 MS ", "120000us", "120000µs", "0.002min", ".12":
            self.assertEqual(self.report("--from", text)["summary"], expected, text)
        for text in "", "soon", "-1", "1,5", "1.5 days", "nan", "inf", "1e30":
            self.refuse("report", "--from", text, saying="--from takes a time such as")
        self.refuse("report", "--from", "1h", saying="the run lasts only")
        self.refuse("report", "--from", 1, "--to", 1, saying="--to must be later than --from")
        self.refuse("report", "--to", 0, saying="--to must be later than the start")
        self.refuse("report", "--slower-than", "1ms", saying="needs --block")
        self.refuse("report", "--block", "frame", saying="has no blocks")
        self.refuse("report", "--by", "time", "--slice", "1ns", saying="over 100000 rows")
        self.refuse("report", "--state", "waiting", saying="--clock wall")
        self.refuse("report", "--by", "wait", saying="--clock wall")

    def test_a_recording_with_no_timeline_says_why(self):
        self.record("frames", 0, env={"GMON_TIMELINE": 0})
        self.assert_near(self.total_ms()["load_level"], 100, 0.4)
        self.assertIn("median_seconds", self.report("--by", "timing")["timings"][0])
        released = TESTS / "released/0.1.0"
        for path, why in (".", "GMON_TIMELINE=0"), (released / "sampled.rec", "older version"), \
                         (released / "qemu.rec", "emulator"):
            for words in (["report", "--from", 1], ["report", "--by", "time"], ["spikes"], ["html", "--to", 1],
                          ["export", "-f", "chrome"], ["export", "-f", "speedscope", "--order", "time"],
                          ["report", "--block", "frame"]):
                self.refuse(*words, path, saying=f"needs a timeline.*{why}")
            self.gmonprof("export", "-f", "speedscope", path)


class Blocks(Case):
    def test_passes(self):
        told = self.record("frames", 80)
        inside = self.total_ms("--block", "frame")
        self.assertEqual(inside["load_level"], 0)
        self.assert_near(inside["step"], self.total_ms()["step"], 0.15)
        inner = self.total_ms("--block", " Draw ")
        self.assertGreater(inner["draw"], 0.95 * inner["main"])
        self.refuse("report", "--block", "fram", saying="the profile has (frame, draw|draw, frame)")

        slow = "--block", "frame", "--slower-than", "100ms"
        self.assert_near(self.total_ms(*slow)["collect"], 120, 0.4)
        self.assertLess(self.total_ms(*slow)["step"], 60)
        timing, = self.report("--by", "timing", *slow)["timings"]
        self.assertEqual(timing["calls"], sum(frame.length > 0.1 for frame in told["frame"]))
        self.refuse("report", "--block", "frame", "--slower-than", "1h", saying="nothing in the profile")

        first = {row["name"]: row for row in self.report("--to", told["frame"][50].start)["timings"]}
        self.assertAlmostEqual(first["frame"]["calls"], 50, delta=8)
        self.assertNotIn("self_seconds", first["frame"])

        self.gmonprof("merge", "-o", "merged")
        for words in slow, ("--from", 0.5, "--to", 0.9):
            self.assertEqual(self.stacks(*words, "merged"), self.stacks(*words))
        for before, after in zip(self.report()["timings"], self.report("merged")["timings"], strict=True):
            self.assertEqual(after["calls"], before["calls"])
            self.assert_near(after["p95_seconds"], before["p95_seconds"], 0.02)

    def test_percentiles_are_within_three_percent(self):
        passes = self.record("spread", 20000)["pass"]
        timing, = self.report("--by", "timing")["timings"]
        for key, share in ("median_seconds", 0.5), ("p95_seconds", 0.95), ("p99_seconds", 0.99):
            inside, outside = (sorted(side)[round(share * len(passes)) - 1] for side in zip(*passes))
            self.assertGreater(timing[key], 0.97 * inside - 1e-7, key)
            self.assertLess(timing[key], 1.03 * outside, key)
        self.assertRegex(self.gmonprof("report", "--by", "timing").out, "median +95% +99%")

    def test_a_reset_starts_the_axis_and_the_histogram_again(self):
        self.record("reset")
        self.assertEqual(self.total_ms("--from", 0)["step"], 0)
        self.assert_near(self.total_ms("--block", "frame")["save"], 200, 0.25)
        frame, = (row for row in self.report("--by", "timing")["timings"] if row["calls"])
        self.assertGreater(frame["median_seconds"], 0.19)


class Endings(Case):
    def test_it_survives_a_kill_inside_a_pass(self):
        self.record("hang", status=-signal.SIGKILL)
        self.assertEqual(self.stacks("--from", 0), self.stacks())
        last = self.json("spikes", "--block", "frame")["spikes"][0]
        self.assertEqual((last["ended"], last["causes"][0]["name"]), (False, "sweep"))

    def test_top_shows_what_is_recent_and_on_a_key_the_whole_run(self):
        self.start(self.compile("timeline/loops.c"), "endless", env={"LD_PRELOAD": str(LIBRARY)})
        wait_until(lambda: (self.dir / "gmon.rec").exists() and self.total_ms()["simulate"] > 300, "the second phase")
        self.assert_near(self.total_ms("--from", 0)["load_level"], 400, 0.25)
        screen = Screen(self, "top", "--last", "200ms", "-i", 0.05)
        self.assertNotIn("load_level", screen.wait("in the last 0.2 s", "simulate", r"\? keys"))
        screen.press("w").wait("in the whole run", "load_level")
        self.assertIn("in the last 3 s", self.gmonprof("top", "--count", 1).out)
