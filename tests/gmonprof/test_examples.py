"""The manual's commands work. Those that need a build or an emulator are run beside the tests of those."""
import re
import shutil

from case import Case
from harness import BUILD, SOURCE, TESTS
from manual import PAGES, follow, read_commands, script


class Examples(Case):
    def setUp(self):
        super().setUp()
        for source in SOURCE.glob("docs/*.c"):
            shutil.copy(source, self.dir)
        # A sixth of the demo is enough.
        (self.dir / "app.c").write_text((self.dir / "demo.c").read_text().replace("3000000", "500000"))
        self.compile(self.dir / "app.c")

    def follow(self, text):
        result = follow(self, text)
        self.assertEqual(result.status, 0, result.err)
        return result.out

    def test_the_first_screen(self):
        self.compile(self.dir / "game.c")
        out = self.follow(script("README.md"))
        self.assertRegex(out, r"ms at .* in rebuild_index")
        self.assertRegex(out, r"(?s)Flat profile.*collatz_steps.*±.*collatz_steps.*\? keys")

    def test_tutorial_finds_and_fixes_its_hot_spot(self):
        self.follow(script("tutorial.md"))
        changes = self.json("diff", "before", "after")
        self.assertEqual(changes["old"]["warnings"], [])
        find, = (row for row in changes["functions"] if row["name"] == "find")
        self.assertGreater(find["old_total_seconds"], 3 * find["new_total_seconds"])

    def test_tutorial_finds_its_slow_frames(self):
        out = self.follow(script("slow-frame.md"))
        self.assertRegex(out, r"\+.* in rebuild_index")
        self.assertRegex(out, r"\+.* in load_texture, waiting: sleep")

    def test_timeline(self):
        self.compile(self.dir / "game.c")
        self.assertRegex(self.follow(script("timeline.md")), r"(?s)leading functions.*in load_texture.*sleep")

    def test_settings(self):
        (self.dir / "server").write_text("#!/bin/sh\nwhile :; do :; done\n")
        (self.dir / "server").chmod(0o755)
        self.assertRegex(self.follow(script("settings.md") + "\nwait"), r"(?s)collatz_steps.*Flat profile.*collatz_steps")
        self.assertGreater(self.report()["summary"]["samples"], 0)

    def test_commands_and_browsing(self):
        self.assertIn("number = number % 2", self.follow(script("commands.md")))
        self.assertIn("main;collatz_steps ", (self.dir / "stacks.txt").read_text())
        self.follow(script("browsing.md"))
        self.assertIn("collatz_steps", (self.dir / "profile.html").read_text())

    def test_comparing(self):
        burn = self.compile("spine/burn.c")
        for name, ms in ("old", 40), ("new", 120):
            (self.dir / name).write_text(f"#!/bin/sh\nexec {burn} {ms}\n")
            (self.dir / name).chmod(0o755)
        text = script("comparing.md", "Comparing two builds").replace("compare ", "compare --max-runs 6 ")
        self.assertGreaterEqual(len(re.findall(r"(?m)^\*.* hot ", self.follow(text))), 2)

    def test_counting_and_linking(self):
        self.assertRegex(self.follow(script("counting.md")), r"(?s) 500000 [^\n]*collatz_steps.* 500,?000 [^\n]*collatz_steps")
        (self.dir / "gmon.rec").unlink()
        self.assertIn("collatz_steps", self.follow(script("c-api.md")))


class HelpExamples(Case):
    def examples(self, *command):
        lines = self.gmonprof(*command, "--help").out.partition("Examples:\n")[2].strip().splitlines()
        self.assertIn(len(lines), (1, 2), command)
        return "\n".join(line.strip() for line in lines)

    def follow(self, text):
        result = follow(self, text)
        self.assertEqual(result.status, 0, text + result.err)
        return result.out + result.err

    def test_each_works(self):
        program = self.compile("gmonprof/programs/parser.c", f"-I{SOURCE}/include")
        for name in "app", "old", "new":
            shutil.copy(program, self.dir / name)
        (self.dir / "server").write_text("#!/bin/sh\nwhile :; do :; done\n")
        (self.dir / "server").chmod(0o755)
        self.assertIn("parse_line", self.follow(self.examples() + "\n" + self.examples("record")))
        for name in "before", "after", "run1", "run2":
            (self.dir / name).mkdir()
            shutil.copy(self.dir / "gmon.rec", self.dir / name)
        commands = re.findall(r"(?m)^  ([a-z]+)  +[A-Z]", self.gmonprof("--help").out)
        self.assertIn("export", commands)
        for command in (name for name in commands if name not in ("record", "top", "pause", "resume")):
            with self.subTest(command):
                text = self.examples(command).replace("compare ", "compare --max-runs 3 ")
                self.assertRegex(self.follow(text), "parse_line|^$|wrote")

        live = "\n".join(self.examples(command) for command in ("resume", "pause", "top"))
        live = live.replace("sleep 10", "trap 'kill $!; wait' EXIT; until gmonprof report $!; do sleep 0.01; done")
        self.assertIn("overall", self.follow(live.replace("4242", "$!").replace("top", "top --count 1").replace("l 5", "l 0.1")))


class Coverage(Case):
    def test_each_command_is_run_by_a_test(self):
        tests = "".join(path.read_text() for path in TESTS.rglob("test_*.py"))
        calls = [re.findall('"(.*?)"', arguments) for arguments in re.findall(r'\bscript\(("[^()]*")\)', tests)]
        followed = {(page, heading) for page, *headings in calls for heading in headings or read_commands(page)}
        self.assertEqual({(page, heading) for page in PAGES for heading in read_commands(page)}, followed)

    def test_no_command_stands_outside_a_console_block(self):
        """But for those that run the tests and the benchmarks."""
        for name, path in PAGES.items():
            text = re.sub(r"(?ms)^```(console|c|text)$.*?^```$", "", path.read_text())
            self.assertNotRegex(text, r"(?m)^(```|(?<=\n\n)    (?!\./bootstrap |.*make .*(bench|calibrate)))", name)

    def test_each_link_leads_somewhere(self):
        def anchors(page):
            headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
            return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

        for page in *PAGES.values(), *SOURCE.glob("contrib/*/README.md"):
            for name, anchor in re.findall(r"\]\((?!https:)([^()# ]*)#?([^() ]*)\)", re.sub(r"`[^`]*`", "", page.read_text())):
                target = page.parent / (name or page.name)
                self.assertTrue(target.exists(), f"{page}: {name}")
                if anchor:
                    self.assertIn(anchor, anchors(target), page)

    def test_each_make_target_exists(self):
        text = "".join(path.read_text() for path in PAGES.values())
        targets = set(re.findall(r"(?:make -C build |`(?=check-))([a-z-]+)", text))
        self.assertIn("check-old-glibc", targets)
        rules = re.findall(r"(?m)^([a-z -]+):", (BUILD / "Makefile").read_text())
        self.assertLessEqual(targets, set(" ".join(rules).split()))

    def test_the_list_of_packages_is_the_one_that_is_installed(self):
        packages = re.search(r"(?s)build_packages=\((.*?)\)", (SOURCE / "bootstrap").read_text())[1]
        self.assertIn(f"`{' '.join(packages.split())}`", PAGES["install.md"].read_text())
