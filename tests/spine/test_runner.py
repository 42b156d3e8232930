"""The runner's own promises: limits that bite, a journal, and no quiet skips in CI."""
import os
import subprocess
import sys
import textwrap

from harness import SOURCE, TESTS, Case

TAP, WATCHDOG = TESTS / "support/tap.py", TESTS / "support/watchdog.py"
SKIPS = 'def test_it(self): self.skipTest("{}")'


class RunnerCase(Case):
    def write(self, body, module="test_clocks"):
        path = self.dir / f"{module}.py"
        path.write_text("import os, subprocess, threading, time, unittest\nclass Sample(unittest.TestCase):\n"
                        + textwrap.indent(body, "    "))
        return path

    def python(self, *arguments, limits="", ci=""):
        return self.execute(sys.executable, "-B", *arguments, env={"GMON_BUILD": self.dir, "GMON_TEST_LIMITS": limits, "CI": ci})


class Limits(RunnerCase):
    def check(self, statement, too_small, enough):
        """The statement is followed by a wait that only the watchdog cuts short."""
        stopped = self.python(TAP, self.write(f"def test_it(self): {statement}; time.sleep(60)"), limits=too_small)
        self.assertEqual(stopped[:2], (1, f"Bail out! test_clocks.Sample.test_it went over the limit {too_small}\n"))
        finished = self.python(TAP, self.write(f"def test_it(self): {statement}; time.sleep(0.5)"), limits=enough)
        self.assertEqual(finished.status, 0, finished.out)

    def test_threads(self):
        self.check("[threading.Thread(target=time.sleep, args=[60], daemon=True).start() for _ in range(10)]",
                   "tasks=8", "tasks=20")

    def test_processes_that_have_left_their_session_and_parent(self):
        self.check("[os.system('setsid sleep 60 &') for _ in range(10)]", "tasks=8", "tasks=20")

    def test_memory(self):
        self.check("block = b'x' * (80 << 20)", "memory_mib=70", "memory_mib=200")

    def test_file_size(self):
        path = self.write("def test_it(self): subprocess.run(['truncate', '-s', '2M', 'large'], check=True)")
        self.assertIn("SIGXFSZ", self.python(TAP, path, limits="file_mib=1").out)
        self.assertEqual(self.python(TAP, path, limits="file_mib=3").status, 0)

    def test_time_of_a_program(self):
        self.assertEqual(self.python(WATCHDOG, "sleep", 60, limits="seconds=1")[:2],
                         (1, "Bail out! sleep went over the limit seconds=1\n"))
        self.assertEqual(self.python(WATCHDOG, "sh", "-c", "exit 7").status, 7)

    def test_each_test_has_its_own_time(self):
        path = self.write("\n".join(f"def test_{number}(self): time.sleep(0.3)" for number in range(9)))
        self.assertEqual(self.python(TAP, path, limits="seconds=2").status, 0)

    def test_it_ends_what_a_test_leaves_and_nothing_else(self):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
            left = int(self.python(WATCHDOG, "sh", "-c", "setsid sleep 600 >/dev/null 2>&1 & echo $!").out)
            self.assertFalse(os.path.exists(f"/proc/{left}"))
            self.assertIsNone(bystander.poll())


class Journal(RunnerCase):
    def test_a_name_is_on_the_disk_before_its_test_starts(self):
        self.need("strace")
        path = self.write("def test_it(self): os.mkdir('started')")
        self.succeed("strace", "-fy", "-s200", "-o", "trace", "-e", "trace=write,fsync,/mkdir", sys.executable, "-B", TAP, path,
                     env={"GMON_BUILD": self.dir})
        self.assertRegex((self.dir / "trace").read_text(),
                         r"(?s)tests-started.log>, [^\n]*Sample.test_it.*fsync\(\d+<\S*tests-started.log>.*mkdir[^\n]*\"started")


class Skips(RunnerCase):
    def results(self, body, ci="true", **options):
        """As `make check` records them and `bootstrap` counts them."""
        self.succeed("sh", SOURCE / "build-aux/tap-driver.sh", "--test-name", "sample", "--log-file", "log", "--trs-file", "trs",
                     "--ignore-exit", "--", sys.executable, "-B", TAP, self.write(body, **options),
                     env={"GMON_BUILD": self.dir, "CI": ci})
        return [line.split()[1] for line in (self.dir / "trs").read_text().splitlines() if line.startswith(":test-result:")]

    def test_an_unlisted_skip_fails_in_ci_alone(self):
        self.assertEqual(self.results(SKIPS.format("gcc is not installed")), ["FAIL"])
        self.assertEqual(self.results(SKIPS.format("gcc is not installed"), ci=""), ["SKIP"])

    def test_a_listed_skip_is_allowed_to_its_tests_alone(self):
        self.assertEqual(self.results(SKIPS.format("the kernel refuses perf events")), ["SKIP"])
        self.assertEqual(self.results(SKIPS.format("the kernel refuses perf events"), module="test_other"), ["FAIL"])

    def test_a_skip_of_a_subtest(self):
        self.assertEqual(self.results("def test_it(self):\n    with self.subTest(): self.skipTest('why not')"), ["FAIL"])

    def test_a_skip_of_a_class(self):
        body = "def test_it(self): pass\n@classmethod\ndef setUpClass(cls): raise unittest.SkipTest('why not')"
        self.assertEqual(self.results(body), ["FAIL"])
        self.assertEqual(self.results(body, ci=""), ["SKIP"])

    def test_a_file_with_no_tests_fails(self):
        self.assertEqual(self.results("pass"), ["FAIL"])

    def test_a_runner_that_is_killed_fails(self):
        self.assertEqual(self.results("def test_it(self): os.kill(os.getpid(), 9)"), ["ERROR"])
