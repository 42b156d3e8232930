"""The profile is kept however the host ends, and the user is told when it cannot be."""
import os
import resource
import signal
import subprocess

from harness import GMONPROF, LIBRARY, clean_environment, inclusive_ms
from hosts import HostCase, ending, for_each


class EndsCase(HostCase):
    def setUp(self):
        super().setUp()
        self.program = self.compile("preload/ends.c")

    def assert_gprof_reads(self, ms=200):
        self.assert_near(self.gprof_flat(self.program)["hot"].self_s * 1000, ms, 0.3, "gprof")


@for_each(["exit", "_exit", "_Exit", "quick_exit", "exit_group", "pthread_exit"])
class Exits(EndsCase):
    def check(self, way):
        self.assert_unharmed(self.preload(self.program, way), self.execute(self.program, way))
        self.assert_gprof_reads()

    def test_exec_of_a_static_program(self):
        static = self.compile("preload/ends.c", "-static", output="static")
        self.assertEqual(self.preload(self.program, static).status, 7)
        self.assert_gprof_reads()


@for_each(["abort", "kill"])
class Deaths(EndsCase):
    def check(self, way):
        self.assert_unharmed(self.preload(self.program, way), self.execute(self.program, way))
        self.gmonprof("export", "--format", "gmon", "-o", "gmon.out")
        self.assert_gprof_reads()

    def test_an_earlier_runs_gmon_out_does_not_pass_for_this_ones(self):
        self.profile(self.program, "exit", status=7)
        self.assertTrue((self.dir / "gmon.out").exists())
        self.profile(self.program, "kill", status=-signal.SIGKILL)
        self.assertFalse((self.dir / "gmon.out").exists())

    def test_record_writes_gmon_out(self):
        self.assertEqual(self.execute(GMONPROF, "record", "--", self.program, "kill").status, -signal.SIGKILL)
        self.assert_gprof_reads()


class Resources(EndsCase):
    def limited(self, kind, value):
        result = self.preload(self.program,
                              preexec_fn=lambda: resource.setrlimit(kind, (value, value)))
        self.assertEqual(result.status, 7, result.err)
        return result

    def in_tmpfs(self, options, script):
        """Runs a script in a small file system that nobody else sees."""
        self.need("unshare", "mount")
        (self.dir / "disk").mkdir(exist_ok=True)
        mount = ["unshare", "-rm", "sh", "-c", f"mount -t tmpfs -o {options} none disk && $0"]
        if self.execute(*mount, "true").status:
            self.skipTest("the kernel refuses a mount namespace")
        (self.dir / "script").write_text(f"cd disk; {script}")
        return self.execute(*mount, "sh script")

    def test_file_size_limit(self):
        self.assert_told(self.limited(resource.RLIMIT_FSIZE, 0), "File too large")
        self.limited(resource.RLIMIT_FSIZE, 64 << 10)
        self.assert_times({"hot": 200})

    def test_address_space_limit(self):
        self.limited(resource.RLIMIT_AS, 16 << 20)
        self.assert_times({"hot": 200})

    def test_read_only_directory(self):
        result = self.in_tmpfs("ro", f"LD_PRELOAD={LIBRARY} ../ends")
        self.assertEqual(result.status, 7)
        self.assert_told(result, "Read-only file system")

    def test_disk_that_fills(self):
        deep = self.build("deep_recursion")
        for free_kib, program, status, what in (0, "ends", 7, "in memory only"), (4, "ends", 7, ""), (8, deep, 0, "new stacks"):
            result = self.in_tmpfs(
                "size=64k", f"head -c {64 - free_kib}k /dev/zero >filler; LD_PRELOAD={LIBRARY} ../{program}")
            self.assertEqual(result.status, status)
            self.assert_told(result, f"No space left.*{what}")

    def test_two_runs_in_one_directory(self):
        environment = clean_environment() | {"LD_PRELOAD": str(LIBRARY)}
        with subprocess.Popen(["cat"], cwd=self.dir, env=environment, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as first:
            os.write(first.stdin.fileno(), b"started\n")
            first.stdout.readline()
            self.assert_told(self.preload(self.program), "another run is using it")
        self.assertEqual(first.returncode, 0)
        self.assertEqual(self.report("gmon.rec")["summary"]["command"], "cat")
        second, = self.dir.glob("gmon.rec.*")
        self.assert_times({"hot": 200}, second)

    def test_directory_that_is_removed(self):
        (self.dir / "gone").mkdir()
        result = self.preload("bash", "-c", "LD_PRELOAD= rm -r ../gone; exit 7", cwd=self.dir / "gone")
        self.assertEqual(result.status, 7)
        self.assert_told(result, "No such file")

    def test_a_file_that_has_taken_the_recordings_name_is_not_cut(self):
        self.profile("bash", "-c", "mv gmon.rec moved; head -c 1000000 /dev/zero >gmon.rec; exit")
        self.assertEqual((self.dir / "gmon.rec").stat().st_size, 1000000)

    def test_no_message_goes_to_a_file_that_the_host_made_its_stderr(self):
        for script, told in ("", True), ("exec 2>../own;", False):
            (self.dir / "gone").mkdir()
            self.succeed("sh", "-c", f"LD_PRELOAD={LIBRARY} bash -c '{script} LD_PRELOAD= rm -r ../gone; exit' 2>../first",
                         cwd=self.dir / "gone")
            self.assertEqual("gmonpreload: " in (self.dir / "first").read_text(), told)
        self.assertEqual((self.dir / "own").read_text(), "")


class Honesty(HostCase):
    def summary(self, host, **settings):
        self.profile(self.build(host), env=settings, status=ending(host))
        return self.report()["summary"]

    def test_sampled_share(self):
        summary = self.summary("short_threads")
        self.assertGreater(summary["estimated_seconds"], 0)
        self.assert_near(summary["sampled_seconds"] + summary["estimated_seconds"],
                         summary["available_seconds"], 0.15, "time accounted for")
        self.assertRegex(self.gmonprof("report").out, r"\d% of the CPU time was sampled")

    def test_a_childs_short_threads_borrow_no_stack_of_its_parents(self):
        self.profile(self.compile("preload/fork_after_threads.c"))
        child, = self.dir.glob("gmon.rec.*")
        self.assertGreater(inclusive_ms(self.stacks(child))["work"], 0)

    def test_cut_stacks(self):
        summary = self.summary("two_callers", GMON_DEPTH=2)
        self.assertGreater(summary["cut_stacks"], 0.9 * summary["samples"])

    def test_dropped_stacks(self):
        limit = (16 << 10, 16 << 10)
        result = self.profile(self.build("many_threads"),
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
        self.assert_told(result, "is full")
        self.assertGreater(self.report()["summary"]["dropped_stacks"], 0)

    def test_thread_names(self):
        self.profile(self.build("exit_among_threads"), status=ending("exit_among_threads"))
        for name in "first", "second":
            self.assert_times({"hot": 200}, "--thread", name)
