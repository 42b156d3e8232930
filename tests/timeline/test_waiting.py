"""A wall-clock profile says who ran, who waited, and for what."""
import json
import os
import re
import signal
import subprocess

from harness import GMONPROF, wait_until
from timed import SLACK_S, Case

KINDS = {"on_mutex": "lock", "on_member": "lock", "on_rwlock": "lock", "on_heap_lock": "lock",
         "on_condition": "condition", "on_sleep": "sleep", "on_pipe": "file", "on_socket": "socket",
         "on_polled_socket": "socket", "on_child": "child", "on_thread": "thread"}


class Waiting(Case):
    def longest_wait(self, function, *arguments):
        waits = self.report("--by", "wait", "--focus", f"^{function}$", "--thread", self.pid, *arguments)["waits"]
        return next(wait for wait in waits if wait["kind"] != "processor")

    def test_kinds_locks_states_and_idle_threads(self):
        program = self.compile("timeline/waiters.cc", "-fno-optimize-sibling-calls")
        out = self.gmonprof("record", "--clock", "wall", program).out
        self.pid = min(row["pid"] for row in self.report("--by", "process")["processes"])
        self.gmonprof("merge", "-o", "merged")
        for path in ".", "merged":
            found = {function: self.longest_wait(function, path) for function in KINDS}
            self.assertEqual({function: wait["kind"] for function, wait in found.items()}, KINDS)
            self.assertEqual([wait.get("lock") for wait in found.values()][:5],
                             ["plain_lock", "cache+0x40", "table_lock", re.search("heap (.*)", out)[1], None])
        for function, wait in found.items():
            self.assertGreater(wait["seconds"], 0.1, function)
        waiter, = found["on_mutex"]["waiters"]
        self.assertIn("on_mutex", waiter["name"])
        self.assertEqual(waiter["threads"], [f"waiters {self.pid}"])

        both, = (row for row in self.report()["functions"] if row["name"] == "half_and_half")
        self.assert_near(both["running_seconds"], 0.15, 0.25)
        self.assertGreater(both["waiting_seconds"], 0.14)
        for state in "running", "waiting":
            self.assertAlmostEqual(self.total_ms("--state", state.upper())["half_and_half"] / 1000,
                                   both[f"{state}_seconds"], places=4)
        summary = self.report()["summary"]
        self.assertAlmostEqual(summary["running_seconds"], summary["cpu_seconds"], delta=0.08)

        folded = self.gmonprof("report").out
        self.assertRegex(folded, r"s elapsed, .* of CPU time")
        self.assertRegex(folded, r"(?s)\d+ threads only idled.*running +waiting.*waiting for")
        self.assertNotIn("epoll_wait", folded)
        for words in ["--idle"], ["--thread", "idler"], ["--json"], ["--state", "waiting"]:
            self.assertIn("epoll_wait", self.gmonprof("report", *words).out, words)
        self.assertAlmostEqual(self.total_ms("--from", 0.5, "--to", 0.6)["epoll_wait"], 6 * 100, delta=1)

    def test_a_loop_that_does_the_work_is_not_idle_however_light(self):
        self.gmonprof("record", "--clock", "wall", self.compile("timeline/light_loop.c"))
        self.assertRegex(self.gmonprof("report").out, r"(?s)\b2 threads only idled.* main ")

    def test_the_most_contended_lock_comes_first_and_the_margin_holds(self):
        held_s = float(self.gmonprof("record", "--clock", "wall", self.compile("timeline/queue.c")).out) / 1000
        report = self.report()
        first = next(wait for wait in report["waits"] if wait["kind"] == "lock")
        self.assertEqual((first["lock"], first["waiters"][0]["name"], len(first["waiters"][0]["threads"])),
                         ("hot_lock", "take_turns", 6))
        work, = (row for row in report["functions"] if row["name"] == "work")
        self.assertAlmostEqual(work["total_percent"], 100 * held_s / report["summary"]["seconds"],
                               delta=2.5 * work["total_error"])

    def test_waiting_for_a_processor_leaves_events_in_order_and_unbroken(self):
        rounds, steps = 80, ["load_level", "usleep", "simulate"]
        processors = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, processors)
        os.sched_setaffinity(0, {min(processors)})
        self.start("sh", "-c", "while :; do :; done")
        told = self.record("naps", rounds, clock="wall", env={"GMON_HZ": "100"})
        document = json.loads(self.gmonprof("export", "-f", "speedscope", "--focus", "^(load_level|usleep|simulate)$").out)
        names = [frame["name"] for frame in document["shared"]["frames"]]
        thread, = document["profiles"]
        order = [steps.index(names[frame]) for sample in thread["samples"] for frame in sample if names[frame] in steps]
        rounds_seen = 1 + sum(later < earlier for earlier, later in zip(order, order[1:]))
        self.assertLessEqual(rounds_seen, rounds)
        self.assertGreater(rounds_seen, rounds / 2)
        events = json.loads(self.gmonprof("export", "-f", "chrome").out)["traceEvents"]
        longest = max(event["dur"] for event in events if event["name"] == "save") / 1e6
        self.assertAlmostEqual(longest, told["save"][0].length, delta=SLACK_S)

    def test_a_cpu_profile_of_a_sleeper_points_to_the_wall_clock(self):
        self.gmonprof("record", "sleep", 0.3)
        self.assertRegex(self.gmonprof("report").out, r"(?s)CPU time.* elapsed.*off the CPU.*--clock wall")

    def test_a_wait_that_never_ends_is_on_the_timeline(self):
        child = self.start(GMONPROF, "record", "--clock", "wall", "sleep", 100, stdout=subprocess.PIPE)
        wait_until(lambda: (self.dir / "gmon.rec").exists() and self.report()["summary"]["seconds"] > 0.5, "a wait")
        for _ in "live", "ended":
            wait, = self.report("--by", "wait", "--from", 0.3, "--to", 0.4)["waits"]
            self.assertEqual((wait["kind"], round(wait["seconds"], 3)), ("sleep", 0.1))
            child.send_signal(signal.SIGTERM)
            child.wait()
