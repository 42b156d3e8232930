"""A timeline that fills grows coarser, and still covers the run."""
from timed import Case

MIB = 1 << 20


class Full(Case):
    def test_it_keeps_its_budget_its_sums_and_the_slowest_pass(self):
        settings = {"GMON_TIMELINE": 1, "GMON_HZ": 10000}
        told = self.record("crowd", 130000, clock="wall", env=settings)
        self.assertLess((self.dir / "gmon.rec").stat().st_size, MIB + MIB // 8)
        self.assertIn("the timeline filled", self.gmonprof("report", "--from", 0).err)
        self.assertEqual(self.gmonprof("report").err, "")
        self.assertEqual(self.report("--by", "timing")["timings"][0]["calls"], 130000)

        exact = self.total_ms()
        for words in ["--from", 0], ["--block", "request"]:
            for name in "simulate", "draw":
                self.assert_near(self.total_ms(*words)[name], exact[name], 0.08, (words, name))
        for row in self.report("--by", "time", "--slice", "500ms")["slices"]:
            self.assert_near(row["cpu_seconds"] + row["waiting_seconds"], row["end_seconds"] - row["start_seconds"], 0.15)

        early = "--to", told["collect"][0].start - 0.05
        part = self.report(*early)
        self.assertLess(part["summary"]["samples"], 0.8 * self.report()["summary"]["achieved_hz"] * early[1])
        self.assertNotIn("timings", part)  # those of only some passes would be wrong

        self.gmonprof("merge", "-o", "merged")
        for path in ".", "merged":
            slowest, = (found for found in self.json("spikes", "--block", "request", path)["spikes"]
                        if "collect" in (cause["name"] for cause in found["causes"]))
            self.assert_is_at(slowest, *told["collect"])
            self.assertEqual([spike["name"] for spike in self.json("spikes", path)["spikes"]], ["collect"])

    def test_threads_that_fill_it_at_once_lose_nothing(self):
        self.record("crowds", 40000, clock="wall", env={"GMON_TIMELINE": 1, "GMON_HZ": 10000})
        warning, = self.report("--from", 0)["summary"]["warnings"]
        self.assertIn("the timeline filled", warning)
        for row in self.report("--by", "thread")["threads"]:
            self.assert_near(self.report("--from", 0, "--thread", row["tid"])["summary"]["seconds"],
                             row["self_seconds"], 0.08, row["tid"])
