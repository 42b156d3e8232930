"""No command replaces a recording that it is reading, or cuts one that is live."""
import os
import shlex
import subprocess

from harness import GMONPROF, LIBRARY, clean_environment, wait_until
from hosts import HostCase


class Reading(HostCase):
    def setUp(self):
        super().setUp()
        self.profile(self.compile("preload/ends.c"), status=7)
        self.kept = self.profile_files()

    def profile_files(self):
        return {path.name: path.read_bytes() for path in self.dir.glob("gmon.*")}

    def shell(self, script):
        return self.execute("bash", "-c", script.replace("gmonprof", shlex.quote(str(GMONPROF))))

    def test_no_output_names_an_input(self):
        (self.dir / "link").symlink_to("gmon.rec")
        (self.dir / "same").hardlink_to(self.dir / "gmon.rec")
        for command in ("merge -o gmon.rec", "merge -o ./gmon.rec gmon.rec", "html -o link", "export -f folded -o same",
                        "html --base gmon.out --exe ends -o gmon.out", "export -f gmon --exe ends -o gmon.out gmon.out",
                        "export -f gprof --exe ends -o . gmon.out", "report >>gmon.rec", "merge 1<>link",
                        "merge -o gmon.rec /dev/stdin <gmon.rec"):
            with self.subTest(command):
                result = self.shell(f"gmonprof {command}")
                self.assertEqual(result.status, 2)
                self.assertIn("is being read", result.err)
                self.assertEqual(self.profile_files(), self.kept)

    def test_with_the_preload_exported(self):
        busy = "awk '{ print } END { while (i++ < 2e6); }'"
        for script in ("gmonprof report | head -n 9", f"gmonprof export -f folded | sort | {busy}", f"gprof -b ends | {busy}",
                       "gprof -b ends | xargs -d '\\n' /bin/echo", "cat gmon.rec | gmonprof report /dev/stdin",
                       "timeout 60 env LC_ALL=C gmonprof report", "paste <(gmonprof report) <(gprof -b ends)",
                       "cp gmon.out copy && gprof -b ends copy", "cat <gmon.out >copy && gprof -b ends copy"):
            with self.subTest(script):
                self.assertIn("hot", self.shell(f"export LD_PRELOAD={LIBRARY}; {script}").out)
                self.assertEqual(self.profile_files(), self.kept)

    def test_with_the_preload_given_to_a_reader_or_its_pipe(self):
        for script in (f"gmonprof report | LD_PRELOAD={LIBRARY} cat", "gmonprof record -- gmonprof report",
                       "gmonprof report | gmonprof record -- cat"):
            with self.subTest(script):
                result = self.shell(script)
                self.assertIn("hot", result.out)
                self.assert_told(result, "is not profiled: .* set GMON_DIR")
                self.assertEqual(self.profile_files(), self.kept)

    def test_other_pipes_and_other_directories_are_profiled(self):
        for script, place in ((f"gmonprof report | GMON_DIR=other LD_PRELOAD={LIBRARY} cat", "other"),
                              (f"echo | LD_PRELOAD={LIBRARY} cat", "."), (f"sleep 0.5 | LD_PRELOAD={LIBRARY} cat", ".")):
            (self.dir / place).mkdir(exist_ok=True)
            self.assertEqual(self.shell(script).err, "")
            self.assertEqual(self.report(place)["summary"]["command"], "cat")


class Live(HostCase):
    def check_record(self, before, after):
        self.compile("preload/without_locks.c")
        self.succeed(*before, GMONPROF, "record", "--", *after, self.compile("preload/outlives.c"))
        self.assertIn("still running: 1 ", self.succeed(*before, GMONPROF, "report").out)
        (self.dir / "go").touch()
        wait_until(lambda: "still running" not in self.gmonprof("report").out, "the child's end")
        self.assertTrue((self.dir / "ended").exists())
        self.assert_times({"early": 100, "late": 200})

    def test_record_spares_a_child_where_locks_are_refused(self):
        self.check_record(["./without_locks"], [])

    def test_record_spares_a_child_that_alone_was_refused_its_lock(self):
        self.check_record([], ["./without_locks"])

    def test_record_still_writes_gmon_out_after_a_kill(self):
        program = self.compile("preload/ends.c")
        self.execute(self.compile("preload/without_locks.c"), GMONPROF, "record", "--", program, "kill")
        self.assert_near(self.gprof_flat(program)["hot"].self_s, 0.2, 0.3)

    def test_neither_a_run_nor_an_output_replaces_a_live_recording(self):
        launcher = self.compile("preload/without_locks.c")
        for before in [], [launcher]:
            with subprocess.Popen([*before, "env", f"LD_PRELOAD={LIBRARY}", "cat"], cwd=self.dir, env=clean_environment(),
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
                os.write(first.stdin.fileno(), b"started\n")
                first.stdout.readline()
                self.assert_told(self.succeed(*before, "env", f"LD_PRELOAD={LIBRARY}", "true"), "another run is using it")
                second = next(self.dir.glob("gmon.rec.*"))
                self.assertIn("still running", self.execute(*before, GMONPROF, "merge", "-o", "gmon.rec", second).err)
            self.assertEqual(self.report("gmon.rec")["summary"]["command"], "cat")
