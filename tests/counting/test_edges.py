"""Awkward programs, and what becomes of their figures."""
import platform
import re
import shutil
import sys

from harness import TESTS, Case

sys.path.append(str(TESTS / "gmonprof"))
from browser import Browser  # noqa: E402
from synthetic import Program, write_counters  # noqa: E402


class Totals(Case):
    def totals(self, scenario):
        """Pairs of what was recorded and what the program measured, by name."""
        run = self.preload(self.compile("counting/edges.c", "-finstrument-functions"), scenario)
        self.assertEqual((run.status, run.err), (0, ""))
        self.rows = {row["name"]: row for row in self.report()["timings"]}
        self.assertTrue(run.out)
        return {name: (self.rows[name]["total_seconds"], float(seconds))
                for name, seconds in map(str.split, run.out.splitlines())}

    def check(self, scenario):
        for name, (recorded, measured) in self.totals(scenario).items():
            self.assert_near(recorded, measured, 0.25, name)

    def test_a_reset_holds_for_a_waiting_thread(self):
        self.check("reset")

    def test_a_pause_holds_for_a_waiting_thread(self):
        self.check("pause")

    def test_stops_and_resets_beside_a_busy_thread(self):
        recorded, measured = self.totals("busy")["spinner"]
        self.assertLess(recorded, measured + 0.15)

    def test_a_running_block_is_reset(self):
        self.check("open_block")

    def test_a_large_frame_in_a_coroutine(self):
        self.check("large_frame")

    def test_alloca_in_mutual_recursion(self):
        self.check("alloca")

    def test_siglongjmp_out_of_handlers_that_interrupt_hooks(self):
        self.check("siglongjmp")
        self.assertEqual(self.rows["jumper"]["calls"], 200)


class Hosts(Case):
    def test_an_ifunc_resolver_in_an_instrumented_library(self):
        (self.dir / "pick.c").write_text("""static int seven(void) { return 7; }
            static int (*pick(void))(void) { return seven; }
            static int picked(void) __attribute__((ifunc("pick")));
            int ask(void) { return picked(); }""")
        (self.dir / "main.c").write_text("int ask(void); int main(void) { return ask(); }")
        for flags in [["-pg"], ["-finstrument-functions"]] + [["-pg", "-mfentry"]] * (platform.machine() == "x86_64"):
            with self.subTest(flags=flags):
                library = self.compile(self.dir / "pick.c", *flags, "-shared", "-fPIC", "-Wl,-z,now", output="libpick.so")
                self.assertEqual(self.preload(self.compile(self.dir / "main.c", library)).status, 7)
                self.assertEqual([row["calls"] for row in self.report()["functions"] if row["name"] == "ask"], [1])

    def test_blocks_in_a_full_arena_are_counted_as_lost(self):
        (self.dir / "full.c").write_text("#include <gmonprof.h>\nvoid f(void) {}\nint main(void) {\n" + "f();\n" * 12000
                                         + 'for (int i = 0; i < 50000; i++) { GMON_BLOCK("late"); } }')
        self.assertEqual(self.preload(self.compile(self.dir / "full.c", "-pg", "-O0"), env={"GMON_MEMORY": 1}).status, 0)
        report = self.report()
        kept = sum(row.get("calls", 0) for row in report["functions"] + report.get("timings", []))
        self.assertEqual(kept + report["summary"]["dropped_calls"], 62001)


class Views(Case):
    def write(self, **options):
        write_counters(self.dir / "gmon.rec", Program(self.dir / "app", ["main", "work"]), **options)

    def test_either_byte_order(self):
        for order in "<>":
            self.write(order=order)
            report = self.report()
            self.assertEqual([(row["name"], row["calls"], row["self_seconds"], row["total_seconds"], row["longest_seconds"])
                              for row in report["timings"]],
                             [("work", 5, 2, 3, 1), ("main", 1, 0.5, 4, 4), ("<b>frame", 7, 1, 1.5, 0.25)])
            self.assertEqual(report["summary"]["untimed_calls"], 9)

    def test_what_is_shorter_than_its_hooks_is_named_however_long_main_waits(self):
        program = Program(self.dir / "app", ["main", "wo\033rk"])
        for hook_ms, warning in (50, None), (60, "<b>frame. 840.0 ms"), (160, "<b>frame and 1 more. 3.84 s"):
            write_counters(self.dir / "gmon.rec", program, hook_ms)
            found = re.search("too short to time well: (.*) of the hooks' own cost was taken out",
                              self.gmonprof("report", "--by", "timing").out)
            self.assertEqual(found and found[1], warning)
            self.assertEqual("too short to time well" in self.gmonprof("html").out, bool(warning))
            self.gmonprof("merge", "-o", "merged")
            self.assertEqual("too short to time well" in self.gmonprof("report", "merged").out, bool(warning))
        self.assertIn(r"well: wo\x1brk. 1.60 s", self.gmonprof("report", "--by", "timing", "--ignore", "frame").out)

    def test_gmon_export_keeps_true_counts(self):
        program = self.compile("counting/calls.c", "-pg")
        for name, run, source in ("ours", self.profile, ["."]), ("glibc's", self.succeed, ["--exe", program, "gmon.out"]):
            with self.subTest(name):
                run(program)
                self.gmonprof("export", "--format", "gmon", "-o", "exported.out", *source)
                rows = self.gprof_flat(program, "exported.out")
                self.assertEqual((rows["hot"].calls, rows["cheap_caller"].calls), (100, 1))

    def test_the_pages_timed_table(self):
        if not shutil.which("chromedriver"):
            self.skipTest("chromedriver is not installed")
        self.write()
        self.gmonprof("html", "-o", "page.html")
        browser = Browser(self.addCleanup)
        browser.open(self.dir / "page.html", "light")

        def table():
            return browser.evaluate("[...document.querySelectorAll('tbody tr')]"
                                    ".map(row => [...row.cells].map(cell => cell.textContent))")

        browser.click("#show-timings")
        self.assertEqual(table()[0][:7], ["2.00 s", "3.00 s", "600.0 ms", "1.00 s", "5", "work", "function"])
        browser.click("th:nth-child(5) button")
        self.assertEqual([row[5] for row in table()], ["<b>frame", "work", "main"])
        browser.press("/", *"frame")
        self.assertEqual([row[5:] for row in table()], [["<b>frame", "block", "game.c:12"]])
        self.assertEqual(browser.errors(), [])
