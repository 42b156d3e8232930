"""The GMON_ variables."""
from harness import Case


class Settings(Case):
    def setUp(self):
        super().setUp()
        self.program = self.compile("spine/burn.c")

    def run_with(self, ms=50, **env):
        run = self.preload(self.program, ms, env=env)
        self.assertEqual((run.status, run.out), (0, "done\n"))
        return run.err

    def test_a_bad_value_gets_one_line_and_the_default(self):
        for name, value in [("GMON_HZ", "0"), ("GMON_HZ", "10001"), ("GMON_HZ", "1k"), ("GMON_HZ", "-5"),
                            ("GMON_HZ", "9" * 300), ("GMON_DEPTH", "x\n\033[2J"), ("GMON_CLOCK", "sundial"),
                            ("GMON_START", "later"), ("GMON_MEMORY", "1.5"), ("GMON_VERBOSE", "loud"),
                            ("GMON_DIR", "d" * 5000)]:
            with self.subTest(name=name, value=value[:20]):
                (self.dir / "gmon.rec").unlink(missing_ok=True)
                self.assertRegex(self.run_with(**{name: value}), rf"\Agmonpreload: {name}[ -~]*\n\Z")
                summary = self.report()["summary"]
                self.assertEqual((summary["hz"], summary["clock"]), (250, "itimer"))

    def test_case_spaces_and_line_ends_do_not_matter(self):
        (self.dir / "é d").mkdir()
        self.assertEqual(self.run_with(GMON_HZ=" 100\r", GMON_CLOCK="Thread \r", GMON_DIR="é d\r",
                                       GMON_DEPTH="", GMON_VERBOSE="Off"), "")
        summary = self.report("é d")["summary"]
        self.assertEqual((summary["hz"], summary["clock"]), (100, "thread"))

    def test_an_unwritable_directory_gets_one_line(self):
        for directory in "/proc", "missing", "burn":
            with self.subTest(directory=directory):
                self.assertRegex(self.run_with(GMON_DIR=directory),
                                 rf"\Agmonpreload: cannot write in \S*{directory}: .*\n\Z")

    def test_verbose_names_the_files(self):
        self.assertRegex(self.run_with(GMON_VERBOSE=1), r"wrote \S+/gmon.out and \S+/gmon.rec")

    def test_prefix_names_each_process_by_pid(self):
        self.profile(self.compile("hosts/fork_child.c"), env={"GMON_OUT_PREFIX": "prof"})
        pids = {row["pid"] for row in self.report("--by", "process")["processes"]}
        self.assertEqual({path.name for path in self.dir.glob("prof*")}, {f"prof.{pid}" for pid in pids})
        self.assertEqual(list(self.dir.glob("gmon.out*")), [])
        flat = self.gprof_flat("fork_child", *self.dir.glob("prof.*"))
        self.assert_near(flat["parent"].self_s + flat["child"].self_s, 1.0, 0.1)

    def test_depth_keeps_the_innermost_frames(self):
        self.run_with(200, GMON_DEPTH=2)
        stacks = self.stacks("--no-inline")
        self.assertEqual({(len(stack), stack[0]) for stack in stacks}, {(3, "[cut]")})

    def test_paused_time_is_counted_but_not_charged(self):
        self.run_with(200, GMON_START="PAUSED")
        summary = self.report()["summary"]
        self.assertEqual(summary["seconds"], 0)
        self.assert_near(summary["paused_seconds"], 0.2, 0.1)
