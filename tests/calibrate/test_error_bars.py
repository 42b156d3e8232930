"""The quick part of make calibrate. Twice a margin is four standard errors."""
import random
import sys
from pathlib import Path
from statistics import median

from families import FAMILIES, RATES, Bench, Program, coverage, error_ratios

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "preload"))
from harness import GMONPROF, LIBRARY, SOURCE  # noqa: E402
from hosts import HostCase  # noqa: E402

WARNING = "cannot be trusted"


class Families(HostCase):
    def setUp(self):
        super().setUp()
        self.bench = Bench(self.dir)

    def run_family(self, family, turns, refuses_perf=False):
        dice = random.Random(family)
        return [self.bench.ours(FAMILIES[family](turn, dice, 1), refuses_perf) for turn in range(turns)]

    def assert_hold(self, outcomes, widest=100):
        self.assertLessEqual(sum(max(error_ratios([outcome])) > 2 for outcome in outcomes), 1, outcomes)
        self.assertGreaterEqual(coverage(outcomes), 0.5, outcomes)
        self.assertLess(median(margin for outcome in outcomes for margin in outcome.margins), widest)

    def test_steady_and_bursty(self):
        self.assert_hold(self.run_family("steady", 4) + self.run_family("bursty", 4), 20)

    def test_short_lived(self):
        self.assert_hold(self.run_family("short-lived", 8))

    def test_system_calls(self):
        self.assert_hold(self.run_family("system-calls", 6))

    def test_time_in_the_kernel_on_the_perf_clock(self):
        self.need_kernel("perf events")
        programs = [Program("calls", 10**6 // round_us, 0, round_us, 1) for round_us in (100, 300, 1000, 3000)]
        outcomes = [self.bench.ours(program, options=["--hz", 10000]) for program in programs]
        self.assertEqual({outcome.summary["clock"] for outcome in outcomes}, {"perf"})
        # The samples' own cost may be 5 points, and the margins leave that out.
        self.assertLess(median(max(outcome.errors) - 2 * max(outcome.margins) for outcome in outcomes), 5)

    def test_margins_allow_for_the_uneven_weights_of_the_kernels_samples(self):
        self.need_kernel("perf events")
        self.bench.run(Program("calls", 1000, 0, 1000, 1), self.dir, [GMONPROF, "record", "--hz", 10000, "--"])
        from_sums, from_moments = (next(row["total_error"] for row in self.report(*part)["functions"] if row["name"] == "part_2")
                                   for part in ([], ["--from", "1ms"]))
        self.assert_near(from_sums, from_moments, 0.1)

    def test_ticks_correct_the_firings_only_where_those_are_wrong(self):
        program = self.compile("calibrate/split.c", "-D_GNU_SOURCE", "-iquote", SOURCE / "src/preload", "-ffunction-sections",
                               "-Wl,--gc-sections")
        for firings, truth, signals in (40, 40, 0), (48, 40, 0), (100, 100, 5):
            self.assertAlmostEqual(float(self.succeed(program, firings, truth, signals).out), truth, delta=0.7)

    def test_paced(self):
        self.need_unasked_perf_events()
        self.assert_hold(self.run_family("paced", len(RATES)) + self.run_family("threaded", 4), 20)

    def test_paced_with_perf_events_refused(self):
        self.assert_hold(self.run_family("paced", len(RATES), refuses_perf=True))

    def run_in_step(self, refuses_perf):
        """Frames of 20 ms keep step with a tick of 100, 250, 300 or 1,000 Hz, and these are shorter than any."""
        return self.bench.ours(Program("paced", 250, 20_000_000, 900, 1), refuses_perf)

    def test_a_loop_in_step_is_moved_off_the_tick(self):
        self.need_unasked_perf_events()
        outcome = self.run_in_step(False)
        self.assertEqual(outcome.summary["clock"], "perf")
        self.assertLess(max(error_ratios([outcome])), 2.5)
        self.assertLess(outcome.summary["doubtful_seconds"], 0.25 * outcome.summary["seconds"])

    def test_a_loop_that_cannot_be_moved_has_a_warning_and_no_narrow_margin(self):
        self.succeed("./refuse_perf", "env", f"LD_PRELOAD={LIBRARY}", "./shapes", "paced", self.bench.turns_per_ms,
                     1, 100, 20_000_000, 2000, 2000, 0)
        self.assertRegex(self.gmonprof("report").out, f"{WARNING}.*--clock perf")
        report = self.report()
        self.assertGreater(min(row["total_error"] for row in report["functions"]), 10)

    def test_a_batch_job_that_seldom_sleeps_is_hardly_doubted(self):
        self.profile(self.compile("calibrate/batch.c"))
        self.assertLess(self.report()["summary"]["doubtful_seconds"], 0.11)

    def test_steady_work_has_no_warning(self):
        for outcome in self.run_family("steady", 2, refuses_perf=True):
            self.assertEqual(outcome.summary["advice"], [])
