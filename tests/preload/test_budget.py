"""Sampling takes at most a twentieth of a thread's time, stays true, and says what rate it got."""
import re

from hosts import HostCase

DEEP = {"GMON_DEPTH": 65536, "GMON_HZ": 10000}


class Budget(HostCase):
    def check(self, clock):
        program = self.compile("preload/deep_work.c")
        bare = int(self.succeed(program, 8000).out)
        taken = int(self.profile(program, 8000, env=DEEP | {"GMON_CLOCK": clock}).out) - bare
        self.assertLess(taken, 100, "thousandths of the time; with no budget it is over 500")
        report = self.report()
        self.assertEqual(report["summary"]["clock"], clock)
        return report

    def assert_says_rate(self, summary):
        rate = re.search(r"samples came at only (\d+) Hz, so as to take at most a twentieth", self.gmonprof("report").out)
        self.assert_near(int(rate[1]), summary["samples"] / summary["sampled_seconds"], 0.02)
        self.assert_near(summary["achieved_hz"], int(rate[1]), 0.02)
        self.assertLess(int(rate[1]), 5000)

    def test_perf_clock(self):
        self.need_kernel("perf events")
        report = self.check("perf")
        self.assert_says_rate(report["summary"])
        time = {row["name"]: row["total_seconds"] for row in report["functions"]}
        error = 0.5 / report["summary"]["samples"] ** 0.5
        self.assertAlmostEqual(time["deep"] / (time["deep"] + time["shallow"]), 0.5, delta=0.05 + 4 * error)

    def test_wall_clock(self):
        self.assert_says_rate(self.check("wall")["summary"])

    def test_the_kernels_tick(self):
        program = self.compile("preload/deep_work.c")
        bare = int(self.succeed(program, 60000).out)
        self.assertLess(int(self.profile(program, 60000, env=DEEP | {"GMON_CLOCK": "thread"}).out) - bare, 100)
        self.assert_says_rate(self.report()["summary"])

    def test_what_a_slowed_thread_leaves_stays_out_of_its_earlier_work(self):
        self.profile(self.compile("preload/costly_ending.c"), env={"GMON_DEPTH": 65536, "GMON_CLOCK": "thread"})
        time = {row["name"]: row["total_seconds"] for row in self.report()["functions"]}
        self.assertAlmostEqual(time["shallow"], 0.48, delta=0.04)

    def test_a_cheap_run_keeps_its_rate_and_says_nothing(self):
        self.profile(self.compile("preload/deep_work.c"), 10)
        self.assertNotIn("twentieth", self.gmonprof("report").out)
