"""Each value of GMON_CLOCK, and what happens where one is refused."""
import re
import resource
import time

from harness import inclusive_ms
from hosts import HostCase, ending


def no_queued_signals():
    resource.setrlimit(resource.RLIMIT_SIGPENDING, (0, 0))


class Clocks(HostCase):
    def summary(self, host, clock, **settings):
        result = self.profile(self.build(host), env={"GMON_CLOCK": clock} | settings, status=ending(host))
        self.assertEqual(result.err, "")
        self.assert_true_to(host)
        return self.report()["summary"]

    def test_auto_starts_with_itimer(self):
        self.assertEqual(self.summary("two_callers", "auto")["clock"], "itimer")

    def test_auto_hands_over_for_threads(self):
        self.assertEqual(self.summary("threads", "auto")["clock"], "thread")

    def test_auto_takes_perf_for_a_high_rate(self):
        self.need_kernel("perf events")
        summary = self.summary("two_callers", "auto", GMON_HZ=5000)
        self.assertEqual(summary["clock"], "perf")
        self.assert_outran_the_tick(summary)

    def test_itimer_stays_with_threads(self):
        self.assertEqual(self.summary("threads", "itimer")["clock"], "itimer")

    def test_thread(self):
        self.assertEqual(self.summary("two_callers", "thread")["clock"], "thread")

    def test_the_report_says_when_the_tick_gives_few_samples(self):
        summary = self.summary("two_callers", "thread", GMON_HZ=10000)
        rate = re.search(r"samples came at only (\d+) Hz", self.gmonprof("report").out)[1]
        self.assert_near(int(rate), summary["samples"] / summary["seconds"], 0.1)
        self.summary("two_callers", "thread", GMON_HZ=100)
        self.assertNotIn("samples came at only", self.gmonprof("report").out)

    def test_perf_gives_the_rate_that_is_asked_for(self):
        self.need_kernel("perf events")
        summary = self.summary("threads", "perf", GMON_HZ=2000)
        self.assertEqual(summary["clock"], "perf")
        self.assert_near(summary["samples"] / summary["seconds"], 2000, 0.3, "rate")

    def test_refused_perf_falls_back(self):
        result = self.under_strace("-e", "inject=perf_event_open:error=EACCES",
                                   self.build("threads"), GMON_CLOCK="perf")
        self.assert_told(result, "perf clock is refused.*Permission denied")
        self.assertEqual(self.report()["summary"]["clock"], "thread")
        self.assert_true_to("threads")

    def test_refused_timers_leave_the_time_unsampled(self):
        program = self.build("plugin")
        for clock in "thread", "perf", "wall":
            result = self.preload(program, env={"GMON_CLOCK": clock, "GMON_HZ": 1000},
                                  preexec_fn=no_queued_signals)
            self.assertEqual(result.status, 0, clock)
            self.assert_told(result, "a timer is refused")
            self.assertGreater(inclusive_ms(self.stacks())["[unsampled]"], 450)

    def check_waits_are_whole(self, clocks):
        """`clocks` gives, for each that is asked for, the one in use at the end."""
        program = self.compile("preload/sleeps.c")
        bare = self.succeed(program)
        for asked, used in clocks.items():
            with self.subTest(asked):
                self.assert_unharmed(self.preload(program, env={"GMON_CLOCK": asked, "GMON_HZ": 5000}), bare)
                self.assertEqual(self.report()["summary"]["clock"], used)
                self.assertGreater(inclusive_ms(self.stacks())["hot"], 150)

    def test_no_timer_cuts_a_wait_short(self):
        # The program blocks SIGPROF for its last wait.
        self.check_waits_are_whole({"itimer": "thread", "thread": "thread", "wall": "wall"})

    def test_perf_cuts_no_wait_short(self):
        self.need_kernel("perf events")
        self.check_waits_are_whole({"perf": "perf"})
        hot, = (row for row in self.report()["functions"] if row["name"] == "hot")
        self.assert_outran_the_tick({"samples": hot["samples"], "sampled_seconds": hot["self_seconds"]})

    def test_wall_charges_waits(self):
        program = self.compile("preload/sleeps.c")
        start = time.monotonic()
        self.profile(program, env={"GMON_CLOCK": "wall"})
        elapsed_ms = (time.monotonic() - start) * 1000
        measured = inclusive_ms(self.stacks())
        self.assertGreater(measured["waits"], 780)
        self.assertGreater(measured["hot"], 170)
        self.assertLess(measured["main"], elapsed_ms)

    def test_wall_samples_work_that_waits_keep_interrupting(self):
        self.profile(self.compile("preload/short_steps.c"), env={"GMON_CLOCK": "wall"})
        self.assertGreater(inclusive_ms(self.stacks())["hot"], 300)

    def test_wall_harms_no_host(self):
        for name in "no_eintr", "every_child", "thread_endings", "many_threads":
            program = self.build(name, gently=True)
            settings = {"GMON_CLOCK": "wall", "GMON_HZ": 10000}
            self.assert_unharmed(self.preload(program, env=settings), self.run_bare(name))
            summary = self.report()["summary"]
            self.assertEqual(summary["clock"], "wall")
            self.assertGreater(summary["samples"], 0)
