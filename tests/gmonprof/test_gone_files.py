"""Code is named from the file that really ran, whatever becomes of that."""
import os
import signal

from case import Case
from harness import GMONPROF, inclusive_ms

SOURCE = "gmonprof/programs/vanishing.c"


class GoneFiles(Case):
    def build(self, *flags, program="app", folder="."):
        for name, output in ("ran", "plugin.so"), ("nope", "newer.so"):
            self.compile(SOURCE, "-shared", "-fPIC", f"-DWORK={name}", *flags, output=f"{folder}/{output}")
        return self.compile(SOURCE, *flags, output=program)

    def assert_named(self, *functions):
        totals = inclusive_ms(self.stacks())
        for function in functions:
            self.assertGreater(totals[function], 50, f"{function} in {totals}")
        self.assertNotIn("nope", totals)

    def test_with_a_plain_preload(self):
        for way, flags in [("deleted", []), ("memfd", []), ("moved away", []), ("replaced", []), ("replaced and closed", []),
                           ("deleted", ["-Wl,--build-id=none"]), ("replaced", ["-Wl,--build-id=none"])]:
            with self.subTest(way=way, flags=flags):
                self.profile(self.build(*flags), way)
                self.assert_named("ran", "in_program")

    def test_record_keeps_the_lines_too_and_even_after_a_kill(self):
        for way, status in ("memfd", 0), ("replaced", 0), ("replaced and killed", -signal.SIGKILL):
            with self.subTest(way=way):
                self.assertEqual(self.execute(GMONPROF, "record", self.build(), way).status, status)
                self.assert_named("ran")
                self.assertEqual(self.gmonprof("report").err, "")
                files = {row["file"] for row in self.report("--by", "line")["lines"] if row["name"] == "ran"}
                self.assertIn("vanishing.c", str(files))

    def test_a_file_that_cannot_be_known_is_never_taken_for_another(self):
        self.profile(self.build(), "replaced and killed", status=-signal.SIGKILL)
        self.assertNotIn("nope", inclusive_ms(self.stacks()))
        self.assertIn("plugin.so was rebuilt", self.gmonprof("report").err)

    def test_inside_a_chroot(self):
        as_root = [] if os.geteuid() == 0 else ["unshare", "--map-root-user"]
        if self.execute(*as_root, "/usr/sbin/chroot", "/", "true").status:
            self.skipTest("chroot is not allowed here")
        (self.dir / "jail").mkdir()
        program = self.build(folder="jail")
        self.compile(SOURCE, "-shared", "-fPIC", "-DWORK=nope", output="plugin.so")
        self.profile(*as_root, program, "chroot")
        self.assert_named("ran", "in_program")

    def test_a_program_whose_name_says_deleted(self):
        self.profile(self.build(program="x (deleted)"))
        self.assert_named("in_program")
        self.assertIn("x (deleted)", [row["name"] for row in self.report()["modules"]])

    def test_generated_code_keeps_its_name_across_forks(self):
        program = self.compile("gmonprof/programs/generator.c")
        self.profile(program)
        self.assert_named("inherited_7")
        self.gmonprof("record", program)
        for perf_map in self.dir.glob("perf-*.map"):
            perf_map.unlink()
        self.assert_named("inherited_7")
        self.assertIn("inherited 7", self.self_s())
