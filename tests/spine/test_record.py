"""gmonprof record"""
import os
import shutil
import signal
import subprocess

from harness import GMONPROF, LIBRARY, Case, clean_environment, inclusive_ms


class Record(Case):
    def record(self, *arguments, **options):
        return self.execute(GMONPROF, "record", *arguments, **options)

    def test_passes_on_arguments_streams_and_status(self):
        run = self.record("sh", "-c", 'cat; echo "$@" >&2; exit 7', "sh", "--hz", "--", "é", stdin=b"in")
        self.assertEqual(run[:3], (7, "in", "--hz -- é\n"))

    def test_options_reach_the_library(self):
        self.gmonprof("record", "-o", "a b/c", "--hz", "100", "--clock", "THREAD", "--", self.compile("spine/burn.c"), 100)
        summary = self.report("a b/c")["summary"]
        self.assertEqual((summary["hz"], summary["clock"]), (100, "thread"))

    def test_dies_as_the_command_did_and_writes_its_gmon_out(self):
        program = self.compile("hosts/sigkill.c")
        self.assertEqual(self.record(program).status, -signal.SIGKILL)
        self.assert_near(self.gprof_flat(program)["hot"].self_s, 0.5, 0.15)
        self.assertLess((self.dir / "gmon.rec").stat().st_size, 100000)
        self.assertNotIn("gmon.out", self.gmonprof("report").out)

    def test_a_report_does_not_ask_for_the_gmon_out_that_record_has_written(self):
        self.assertIn("cannot write", self.record(self.compile("hosts/tight_limits.c")).err)
        self.assertIn("hot", self.gprof_flat("tight_limits"))
        self.assertNotIn("export", "".join(self.gmonprof("report")[1:3]))

    def test_repeated_runs_keep_their_threads_and_a_gmon_out_that_is_not_theirs(self):
        (self.dir / "gmon.out").write_text("mine")
        program = self.compile("hosts/threads.c")
        self.gmonprof("record", "-o", "one", program, env={"HOST_IS_HURRIED": 1})
        self.gmonprof("record", "--runs", 2, program, env={"HOST_IS_HURRIED": 1, "GMON_OUT_PREFIX": "out"})
        self.assertGreater(self.report("one")["summary"]["threads"], 2)
        self.assertGreater(self.report()["summary"]["threads"], self.report("one")["summary"]["threads"])
        self.assertEqual((self.dir / "gmon.out").read_text(), "mine")

    def test_a_report_on_a_running_master_points_to_its_workers(self):
        script = f"{self.compile('spine/burn.c')} 100; '{GMONPROF}' report $$ > /dev/null; exit"
        self.assertRegex(self.gmonprof("record", "bash", "-c", script).err, r"other processes of this run are not shown \([12]\)")

    def test_passes_on_signals(self):
        script = "trap 'exit 42' TERM; echo ready; while :; do :; done"
        with subprocess.Popen([GMONPROF, "record", "bash", "-c", script], cwd=self.dir,
                              env=clean_environment(), stdout=subprocess.PIPE) as child:
            child.stdout.readline()
            child.terminate()
            self.assertEqual(child.wait(60), 42)

    def test_names_what_it_cannot_run(self):
        (self.dir / "plain").write_text("")
        for arguments, status, message in (["./absent"], 127, "absent: No such file"), (["./plain"], 126, "denied"), \
                (["--hz", "0", "true"], 125, "--hz"), (["--clock", "x", "true"], 125, "--clock"), \
                (["-o", "plain/d", "true"], 125, "plain/d"), ([], 125, "needs a command"):
            with self.subTest(arguments=arguments):
                run = self.record(*arguments)
                self.assertEqual(run.status, status)
                self.assertIn(message, run.err)

    def test_says_that_a_static_program_cannot_be_profiled(self):
        for flag in "-static", "-static-pie":
            run = self.record(self.compile("spine/burn.c", flag), 1)
            self.assertEqual((run.status, run.out), (0, "done\n"))
            self.assertRegex(run.err, r"\Agmonprof: .*statically linked.*cannot be profiled.*\n\Z")

    def test_says_that_a_setuid_program_cannot_be_profiled(self):
        command = ["/usr/bin/passwd", "--help"]
        if os.geteuid() == 0:
            command = [self.compile("spine/burn.c"), 1]
            shutil.chown(command[0], "nobody")
            command[0].chmod(0o4755)
        self.assertRegex(self.record(*command).err, "setuid.*cannot be profiled")

    def test_finds_its_library_in_a_moved_prefix_with_a_space(self):
        for folder, file in ("bin", GMONPROF), ("lib", LIBRARY):
            (self.dir / "my tools" / folder).mkdir(parents=True)
            shutil.copy(file, self.dir / "my tools" / folder)
        self.succeed("my tools/bin/gmonprof", "record", self.compile("spine/burn.c"), 200)
        self.assert_near(inclusive_ms(self.stacks())["hot"], 200, 0.15)
