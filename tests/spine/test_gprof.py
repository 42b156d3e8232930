"""LD_PRELOAD=libgmonpreload.so ./app && gprof ./app"""
import shutil

from harness import Case


class StockGprof(Case):
    def test_two_callers_split_25_to_75(self):
        for compiler, flags in ("gcc", []), ("gcc", ["-no-pie", "-fno-pic"]), ("clang", ["-Dnoipa=noinline"]):
            with self.subTest(compiler=compiler, flags=flags):
                program = self.compile("hosts/two_callers.c", *flags, compiler=compiler)
                self.assertEqual(self.preload(program)[:3], (3, "", ""))
                total = self.gprof_inclusive_s(program)
                self.assertAlmostEqual(total["cheap_caller"] / total["main"], 0.25, delta=0.04)
                self.assertAlmostEqual(total["costly_caller"] / total["main"], 0.75, delta=0.04)
                self.assertGreater(self.gprof_flat(program)["hot"].percent, 97)

    def test_threads(self):
        program = self.compile("hosts/threads.c")
        self.profile(program)
        flat = self.gprof_flat(program)
        self.assert_near(flat["light"].self_s, 0.4, 0.1)
        self.assert_near(flat["heavy"].self_s, 1.2, 0.1)

    def test_library_time_goes_to_the_call_site(self):
        program = self.compile("spine/library_time.c")
        self.profile(program)
        self.assert_near(self.gprof_flat(program)["fills"].self_s, 0.9, 0.1)
        self.assert_near(self.gprof_inclusive_s(program)["sorts"], 0.3, 0.15)
        modules = {row["name"]: row["self_seconds"] for row in self.report()["modules"]}
        self.assertGreater(modules["libc.so.6"], 0.7)

    def test_total_is_the_cpu_time_at_any_rate(self):
        program = self.compile("spine/burn.c")
        for rate, clock, arguments in (1, "auto", [2300]), (3, "auto", [700, 3]), (250, "auto", [2000]), \
                (1000, "itimer", [2000]), (10000, "auto", [1000, 2]), (10000, "thread", [2000]):
            with self.subTest(rate=rate, clock=clock):
                run = self.profile(program, *arguments, env={"GMON_HZ": rate, "GMON_CLOCK": clock})
                self.assert_near(sum(self.stacks().values()) / 1000, run.cpu_s, 0.03, "gmonprof")
                flat = self.gprof_flat(program)
                self.assert_near(sum(row.self_s for row in flat.values()), run.cpu_s, 0.03, "gprof")

    def test_a_run_too_short_for_a_sample_still_opens(self):
        program = self.compile("spine/burn.c")
        (self.dir / "gmon.out").write_text("stale")
        self.profile(program, 0)
        self.assertIn("Call graph", self.succeed("gprof", program).out)
        self.assertEqual(self.report()["summary"]["processes"], 1)

    def test_export_gives_the_profile_that_the_library_wrote(self):
        program = self.compile("hosts/two_callers.c")
        self.profile(program, status=3)
        self.assertIn("hot", self.gprof_flat(program))
        self.gmonprof("export", "--format", "gmon", "-o", "again.out")
        self.assertEqual((self.dir / "again.out").read_bytes(), (self.dir / "gmon.out").read_bytes())

    def test_readers_do_not_replace_the_profile_when_the_preload_is_exported(self):
        program = self.compile("spine/burn.c")
        self.profile(program, 100)
        self.assertIn("hot", self.preload("gprof", "-b", program).out)
        self.assertIn("hot", self.gprof_flat(program))


class DebianPrograms(Case):
    def shares(self, command, stdin=b""):
        self.need(command[0])
        run = self.preload(*command, stdin=stdin)
        self.assertEqual((run.status, run.err), (0, ""))
        report = self.report()
        self.assert_near(report["summary"]["seconds"], run.cpu_s, 0.1)
        self.assertLess(report["summary"]["cut_seconds"], 0.02 * run.cpu_s)
        return ({row["name"]: row["total_percent"] for row in report["functions"]}, report["modules"][0]["name"])

    def test_sqlite3(self):
        total, module = self.shares(["sqlite3"], b"with recursive n(i) as (select 1 union all select i+1 "
                                    b"from n where i < 5000000) select sum(i * i % 7) from n;")
        self.assertRegex(module, "sqlite3")
        self.assertGreater(total["sqlite3_step"], 90)

    def test_xz(self):
        total, module = self.shares(["xz", "-c", "-T1", shutil.which("bash"), shutil.which("perl")])
        self.assertRegex(module, "^liblzma")
        self.assertGreater(total["lzma_code"], 90)

    def test_python3(self):
        total, module = self.shares(["/usr/bin/python3", "-c", "sum(i * i % 7 for i in range(15000000))"])
        self.assertRegex(module, "python3")
        self.assertGreater(total["_PyEval_EvalFrameDefault"], 90)
