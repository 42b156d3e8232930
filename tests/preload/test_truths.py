"""What a profile must show of waits, pauses and short work, and what it must say when it is poor."""
import signal
import subprocess
import time

from harness import GMONPROF, LIBRARY, TESTS, clean_environment, inclusive_ms, wait_until
from hosts import HostCase


class TruthCase(HostCase):
    def setUp(self):
        super().setUp()
        self.compile("preload/truths.c")

    def start(self, *command, **settings):
        """Returns once the program is ready."""
        child = subprocess.Popen(command, cwd=self.dir, env=clean_environment() | settings)
        self.addCleanup(child.wait)
        self.addCleanup(child.kill)
        wait_until((self.dir / "ready").exists, "the program")
        return child

    def start_preloaded(self, case, **settings):
        return self.start("./truths", case, LD_PRELOAD=str(LIBRARY), **settings)

    def build_go(self, name, *flags):
        self.need("go")
        self.succeed("go", "build", *flags, TESTS / f"preload/programs/{name}.go",
                     env={"GOCACHE": self.dir / "cache", "GOPROXY": "off"})

    def summary(self):
        return self.report()["summary"]


class Waits(TruthCase):
    def test_a_hang_that_ends_in_a_kill(self):
        start = time.monotonic()
        record = self.start(GMONPROF, "record", "--clock", "wall", "--", "./truths", "hangs")
        time.sleep(1)
        self.assertGreater(inclusive_ms(self.stacks())["hang"], 500, "while it hangs")
        record.send_signal(signal.SIGTERM)
        record.wait()
        most_ms = 1000 * (time.monotonic() - start)
        time.sleep(0.5)
        self.assertTrue(500 < inclusive_ms(self.stacks())["hang"] < most_ms)

    def test_with_nobody_to_see_the_end_the_report_names_the_wait(self):
        child = self.start_preloaded("hangs", GMON_CLOCK="wall")
        time.sleep(0.5)
        child.kill()
        child.wait()
        self.assertRegex(self.gmonprof("report").out, "ended while hang waited in .*poll.*not known")

    def test_a_wait_that_began_while_paused(self):
        child = self.start_preloaded("waits_across_a_resume", GMON_CLOCK="wall", GMON_START="paused")
        time.sleep(0.4)
        before = time.monotonic()
        self.gmonprof("resume", child.pid)
        after = time.monotonic()
        child.wait()
        end = time.monotonic()
        times = inclusive_ms(self.stacks())
        self.assertEqual(times["[dropped]"], 0)
        self.assertTrue(1000 * (end - after) - 500 < times["hang"] < 1000 * (end - before), times)
        self.assertGreater(times["hang"], 0)


class Pauses(TruthCase):
    def assert_only_the_resumed_requests(self):
        self.assert_times({"serve": 200, "hidden": 0})
        (block,) = self.report()["timings"]
        self.assertEqual((block["name"], block["calls"]), ("request", 2))

    def test_the_commands_reach_forked_workers(self):
        server = self.start_preloaded("workers_told_from_outside", GMON_START="paused")
        self.gmonprof("resume", server.pid)
        (self.dir / "told to resume").touch()
        wait_until((self.dir / "served").exists, "the requests")
        self.gmonprof("pause", server.pid)
        (self.dir / "told to pause").touch()
        self.assertEqual(server.wait(), 0)
        self.assert_only_the_resumed_requests()

    def test_the_api_reaches_forked_workers(self):
        self.profile("./truths", "workers_told_by_the_api", env={"GMON_START": "paused"})
        self.assert_only_the_resumed_requests()

    def test_calls_are_counted_only_while_resumed(self):
        self.compile("preload/truths.c", "-pg")
        self.profile("./truths", "workers_told_by_the_api", env={"GMON_START": "paused"})
        calls = {row["name"]: row.get("calls", 0) for row in self.report()["functions"]}
        self.assertEqual((calls["serve"], calls.get("hidden", 0)), (2, 0))


class ShortWork(TruthCase):
    def test_threads_are_all_counted(self):
        self.profile("./truths", "many_threads")
        self.assertIn(self.summary()["threads"], (1000, 1001))

    def test_a_chain_of_execs_is_seen_or_said_to_be_unseen(self):
        result = self.profile("./truths", "exec_chain", 100)
        summary = self.summary()
        self.assertEqual((summary["processes"], summary["threads"]), (1, 1))
        self.assert_near(summary["available_seconds"] + summary["unrecorded_earlier_seconds"], result.cpu_s, 0.2)

    def test_programs_under_a_cgo_programs_shells(self):
        self.build_go("shells")
        self.profile("./shells", "./truths sleeps_then_works; true")
        self.assert_times({"hot": 300})
        self.assertNotIn("Go program", self.gmonprof("report").out)

    def test_elapsed_time_includes_sleep(self):
        start = time.monotonic()
        self.profile("./truths", "sleeps_then_works")
        most_s = time.monotonic() - start
        self.assertTrue(0.59 < self.summary()["elapsed_seconds"] < most_s)


class PerfEvents(TruthCase):
    """Those that the user did not ask for."""

    def setUp(self):
        super().setUp()
        self.need_unasked_perf_events()

    def test_they_are_seldom_opened_and_the_interval_timer_is_armed_first(self):
        self.under_strace("-e", "trace=setitimer,perf_event_open", "-qq", "./truths", "paced")
        calls = [line.split()[1].partition("(")[0] for line in (self.dir / "trace").read_text().splitlines()]
        self.assertEqual(calls[0], "setitimer")
        self.assertTrue(0 < calls.count("perf_event_open") < 30, calls)

    def test_none_is_opened_under_a_filter_that_kills_for_it(self):
        self.assertIn("= 0", self.profile("./truths", "paced_into_a_sandbox").out)
        self.assert_times({"hot": 350})

    def test_one_cannot_fill_the_signal_queue(self):
        before, after = map(int, self.profile("./truths", "paced_with_signals_blocked").out.split())
        self.assertEqual(self.summary()["clock"], "perf")
        self.assertLess(after - before, 100)


class Advice(TruthCase):
    def assert_advice(self, pattern):
        (line,) = self.summary()["advice"]
        self.assertRegex(line, pattern)
        self.assertIn(line, self.gmonprof("report").out.splitlines())

    def test_none_for_a_good_profile(self):
        self.profile("./truths", "sleeps_then_works")
        self.assertEqual(self.summary()["advice"], [])

    def test_a_crowded_recording(self):
        self.profile("./truths", "ever_new_stacks", 2500, env={"GMON_MEMORY": 1})
        self.assert_advice("full.*GMON_MEMORY")

    def test_cut_stacks(self):
        self.profile("./truths", "ever_new_stacks", 200, env={"GMON_DEPTH": 50})
        self.assert_advice("most stacks are cut.*GMON_DEPTH")

    def test_generated_code(self):
        self.profile(self.build("generated_code"))
        self.assert_advice("generated code.*--perf-basic-prof")

    def test_pure_go(self):
        self.build_go("pure", "-buildmode=pie")
        self.profile("./pure")
        self.assert_advice("pure has no samples: it is a Go program.*runtime/pprof")
        # It takes the thread pointer for itself, and the first tick comes at a random moment.
        self.profile("sh", "-ec", "for turn in $(seq 200); do ./pure briefly; done")
