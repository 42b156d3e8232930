"""No seccomp filter makes the library harm its host."""
import re

from harness import LIBRARY, inclusive_ms
from hosts import HostCase

KILL, TRAP, REFUSE, FEIGN, TRACE = "0x80000000", "0x30000", "0x50001", "0x50000", "0x7ff00000"


class Sandboxes(HostCase):
    def setUp(self):
        super().setUp()
        self.program = self.compile("preload/confined.c")

    def number(self, call):
        return self.succeed("gcc", "-E", "-P", "-", stdin=f"#include <sys/syscall.h>\nSYS_{call}".encode()).out.split()[-1]

    def check(self, *arguments, status=0, ends=True, **settings):
        bare = self.execute(self.program, *arguments)
        self.assertEqual(bare.status, status)
        profiled = self.preload(self.program, *arguments, env=settings)
        self.assert_unharmed(profiled, bare)
        self.assertEqual(profiled.err.count("the profile ends here"), ends)
        self.assertGreater(inclusive_ms(self.stacks())["before"], 70)

    def test_strict_mode_on_every_clock(self):
        for clock in "auto", "thread", "perf", "wall":
            with self.subTest(clock):
                self.check("strict", status=5, GMON_CLOCK=clock)

    def test_a_short_list_of_allowed_calls_whatever_the_rest_get(self):
        for action in KILL, TRAP, REFUSE, FEIGN, TRACE:
            with self.subTest(action):
                self.check("only", action)

    def test_an_error_for_a_call_that_stops_the_timer(self):
        self.check("exec", REFUSE, self.number("setitimer"), "env", "-i", "awk", "BEGIN { while (i++ < 1e6); }")

    def test_an_error_for_a_lesser_call_leaves_sampling_on(self):
        self.check("one", REFUSE, self.number("truncate"), "work", ends=False)
        self.assert_times({"after": 200})

    def test_a_program_that_inherits_the_filter_stands_down_too(self):
        self.check("exec", KILL, self.number("setitimer"), "sh", "-c", "sleep 0; echo done")

    def test_a_filter_that_comes_during_another_threads_exec(self):
        for _ in range(5):
            self.check("race", KILL, self.number("rt_sigreturn"))

    def calls_after_the_filter(self, *variables):
        """For each process or thread. How long one waits for another varies."""
        self.need("strace")
        self.succeed("strace", "-ff", "-o", "trace", "-e", "signal=none", "-e", "trace=!futex",
                     *(f"-E{variable}" for variable in variables), self.program, "one", KILL, self.number("getcwd"))
        traces = [path.read_text().rpartition("PR_SET_SECCOMP")[2] for path in self.dir.glob("trace.*")]
        for path in self.dir.glob("trace.*"):
            path.unlink()
        return sorted(re.findall(r"(?m)^(\w+)\(", trace) for trace in traces)

    def test_after_standing_down_it_makes_no_call(self):
        bare = self.calls_after_the_filter()
        self.assertEqual(len(bare), 3)
        for clock in "auto", "perf", "wall":
            with self.subTest(clock):
                self.assertEqual(self.calls_after_the_filter(f"LD_PRELOAD={LIBRARY}", f"GMON_CLOCK={clock}"), bare)
