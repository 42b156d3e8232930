"""No tick ends a wait early or leaves a transfer short."""
import re

from harness import LIBRARY, SOURCE, inclusive_ms
from hosts import HostCase


class Waits(HostCase):
    def test_by_name_and_by_number_on_the_wall_clock(self):
        program = self.compile("preload/every_wait.c")
        bare = self.succeed(program)
        self.assertNotRegex(bare.out, "Interrupted|Bad |Invalid")
        self.assert_unharmed(self.preload(program, env={"GMON_CLOCK": "wall", "GMON_HZ": 10000}), bare)
        measured = inclusive_ms(self.stacks())
        self.assertGreater(measured["wait_for_time"], 150)
        self.assertGreater(measured["wait_for_sockets"], 200)

    def test_each_function_of_the_table_is_exported(self):
        table = (SOURCE / "src/preload/wrap/waiting_calls.h").read_text()
        functions = set(re.findall(r"(?m)^ +(?:BOTH|FUNCTION|OLD)\((\w+)", table))
        self.assertLess({"sleep", "poll", "io_uring_enter"}, functions)
        self.assertEqual(functions - set(self.succeed("nm", "-Dj", "--defined-only", LIBRARY).out.split()), set())

    def test_a_failed_exec_wakes_no_other_thread(self):
        program = self.build("failing_execs")
        self.assert_unharmed(self.preload(program, env={"GMON_CLOCK": "wall"}), self.run_bare("failing_execs"))

    def test_bad_pointers_on_the_wall_clock(self):
        program = self.build("bad_pointers")
        self.assert_unharmed(self.preload(program, env={"GMON_CLOCK": "wall"}), self.run_bare("bad_pointers"))


class Rings(HostCase):
    def setUp(self):
        super().setUp()
        self.need_kernel("io_uring")
        if self.execute("pkg-config", "liburing").status:
            self.skipTest("liburing is not installed")

    def check(self, program, clock):
        result = self.profile(program, env={"GMON_CLOCK": clock})
        self.assertEqual(result.out, "by name: 0 early\nby number: 0 early\n")
        if clock != "wall":
            report = self.report()
            rows = {row["name"]: row for row in report["functions"]}
            for row in rows["by_name"], rows["by_number"]:
                # On a quick machine the loop comes close to keeping step with the tick. The margin must then show that.
                margin_s = row["total_error"] / 100 * report["summary"]["seconds"]
                self.assertAlmostEqual(row["total_seconds"], 0.3, delta=max(2 * margin_s, 0.1))
            self.assertGreater(inclusive_ms(self.stacks())["hot"], int(re.search(r"(\d+) ms of hot", result.err)[1]) / 2)

    def test_on_every_clock(self):
        program = self.compile("preload/ring_waits.c", "-luring")
        for clock in "auto", "itimer", "perf", "wall":
            with self.subTest(clock):
                self.check(program, clock)

    def test_in_a_plugin_that_alone_has_liburing(self):
        self.compile("preload/ring_waits.c", "-shared", "-fPIC", "-luring", output="ring_waits.so")
        self.check(self.compile("preload/ring_waits.c", "-DLOADER"), "auto")
