"""diff and compare judge by the spread between runs, and say when they cannot."""
import html
import json
import random
import re
import signal

from case import Case
from harness import GMONPROF, inclusive_ms, wait_until
from manual import follow, script
from synthetic import HOSTILE_NAMES, Program, write_stacks

WALL_CLOCK = 4
USUAL = {"parse": 1000, "render": 2000}


class Verdicts(Case):
    def write_runs(self, name, runs, turn=None, **header):
        """With a `turn`, the runs come between those of the other side."""
        program = Program(self.dir / "app", sorted({*USUAL, *runs[0]}))
        first = 1000 * (name == "new") if turn is None else turn
        contents = b"".join(
            write_stacks(self.dir / name, [program], {"main": {(key,): round(count) for key, count in run.items()}},
                         run_id=1 + first + 2 * i, start_time=10**18 + (first + 2 * i) * 10**9, **header).read_bytes()
            for i, run in enumerate(runs))
        (self.dir / name).write_bytes(contents)

    def gate(self, *options, threshold=2):
        return self.execute(GMONPROF, "diff", "--fail-above", threshold, *options, "old", "new")

    def assert_unjudged(self, saying):
        result = self.gate()
        self.assertEqual(result.status, 2, result.out)
        self.assertRegex(result.err, f"cannot judge: .*{saying}")

    def test_three_runs_against_four_are_compared_per_run(self):
        self.write_runs("old", [USUAL] * 3)
        self.write_runs("new", [USUAL] * 4)
        for name in "old", "new":
            self.gmonprof("merge", name, "-o", "merged")
            (self.dir / "merged").rename(self.dir / name)
        result = self.gate()
        self.assertEqual(result.status, 0)
        self.assertIn("12.00 s -> 12.00 s (+0.0%", result.out)
        self.assertIn("from 3 old and 4 new", result.out)

    def test_noise_is_students_interval(self):
        self.write_runs("old", [{"parse": count} for count in (9000, 10000, 11000)])
        self.write_runs("new", [{"parse": count} for count in (9500, 10500, 11500)])
        row, = json.loads(self.gate("--json").out)["functions"]
        self.assertEqual((row["change_percent"], row["significant"]), (5, False))
        self.assertAlmostEqual(row["noise_percent"], 6.620 * 10 * (2 / 3) ** 0.5, 1)

    def count_failures(self, slowdown, turns, seed):
        """The machine's speed wanders, by far more than the sampling error."""
        chance, failures = random.Random(seed), 0
        for _ in range(20):
            speed, sides = 1, ([], [])
            for i in range(24):
                speed = chance.uniform(1, 1.6) if not turns or i % 2 == 0 else speed
                factor = speed * chance.gauss(1, 0.01)
                sides[i % 2].append({"parse": 4000 * factor * (slowdown if i % 2 else 1), "render": 8000 * factor})
            for turn, name in enumerate(("old", "new")):
                self.write_runs(name, sides[turn], turn if turns else None)
            failures += self.gate().status == 1
        return failures

    def test_a_moody_machine_raises_no_alarm(self):
        for turns in False, True:
            self.assertEqual(self.count_failures(1, turns, seed=1), 0)

    def test_runs_in_turns_show_a_small_change_through_the_moods(self):
        self.assertGreaterEqual(self.count_failures(1.1, True, seed=2), 18)

    def test_what_cannot_be_judged(self):
        self.write_runs("old", [USUAL])
        self.write_runs("new", [{"parse": 1, "render": 0}])
        self.assert_unjudged("new profile has too few samples")
        self.write_runs("new", [USUAL], clock=WALL_CLOCK)
        self.assert_unjudged("clocks differ")
        self.write_runs("new", [USUAL], finished=0)
        self.assert_unjudged("new command was killed")
        self.assertEqual(self.gate("--ignore-failure").status, 0)
        self.assertIn("warning", self.gmonprof("diff", "old", "new").err)
        self.write_runs("old", [USUAL] * 2)
        self.write_runs("new", [USUAL, {"parse": 3000, "render": 2000}])
        self.assert_unjudged("runs differ too much")

    def test_a_great_gain_needs_few_samples(self):
        self.write_runs("old", [USUAL])
        self.write_runs("new", [{"parse": 4, "render": 4}])
        self.assertEqual(self.gate().status, 0)

    def test_markdown_keeps_names_as_text(self):
        self.need("cmark-gfm")
        names = ["a|b", "`tick``", "*bold* _x_", "[link](x)", "<b>&amp;", "@someone #1", "http://a.invalid", HOSTILE_NAMES[0]]
        self.write_runs("old", [dict.fromkeys(names, 1000)])
        self.write_runs("new", [dict.fromkeys(names, 1000) | {names[1]: 3000}])
        result = self.gate("--format", "Markdown")
        self.assertEqual(result.status, 1)
        page = self.succeed("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", stdin=result.out.encode()).out
        self.assertEqual(set(re.findall(r"<(\w+)", page)), {"p", "strong", "code", "table", "thead", "tbody", "tr", "th", "td"})
        rows = [re.findall(r"<td.*?>(?:<code>)?(.*?)(?:</code>)?</td>", row) for row in page.split("<tr>")[2:]]
        self.assertEqual({html.unescape(row[-2]) for row in rows}, set(names))
        self.assertRegex(page, f"gmonprof failed.*<code>{names[1]} grew by 25.0%")


class RealRuns(Case):
    def setUp(self):
        super().setUp()
        self.compile("gmonprof/programs/two_steps.c", output="app")

    def test_record_repeats_a_command_on_the_same_input(self):
        (self.dir / "input").write_text("line\n")
        result = self.succeed("sh", "-c", f"'{GMONPROF}' record --runs 3 -o run sh -c 'cat; ./app 40 40' < input")
        self.assertEqual((result.out, result.err), ("line\n" * 3, ""))
        self.assertEqual([path.name for path in (self.dir / "run").glob("gmon.r*")], ["gmon.rec"])
        (self.dir / "app").unlink()
        self.assertIn("parse", inclusive_ms(self.stacks("run")))
        whole = self.json("diff", "run", "run")["whole"]
        self.assertEqual(whole["old_runs"], 3)
        self.assert_near(whole["old_self_seconds"], 0.09, 0.3)

    def test_a_failure_ends_the_runs_and_is_not_judged(self):
        self.gmonprof("record", "-o", "old", "./app", 100, 100)
        result = self.execute(GMONPROF, "record", "--runs", 5, "-o", "new", "./app", 100, 100, 3)
        self.assertEqual(result.status, 3)
        self.assertIn("after run 1 of 5", result.err)
        self.refuse("diff", "--fail-above", 50, "old", "new", saying="cannot judge: the new command .*3")

    def compare(self, *arguments):
        result = self.execute(GMONPROF, "compare", "--json", "--max-runs", 30, *arguments, env={"TMPDIR": self.dir})
        return result.status, json.loads(result.out)

    def test_compare_names_what_changed_and_by_how_much(self):
        status, changes = self.compare("--fail-above", 10, "-o", "kept", "./app 30 60", "./app 60 60")
        rows = {row["name"]: row for row in changes["functions"]}
        self.assertEqual((status, changes["whole"]["paired"], rows["parse"]["significant"]), (1, True, True))
        self.assertAlmostEqual(rows["parse"]["change_percent"], 33, delta=12)
        self.assertLess(changes["whole"]["old_runs"], 30)
        self.assertEqual(self.json("diff", "kept/old", "kept/new")["whole"], changes["whole"])

    def test_compare_passes_the_same_program_and_leaves_nothing(self):
        status, changes = self.compare("--fail-above", 25, "./app 30 30", "./app 30 30")
        self.assertEqual((status, changes["verdict"]), (0, "passed"))
        self.assertEqual([path.name for path in self.dir.iterdir()], ["app"])

    def test_compare_says_why_it_cannot_judge(self):
        result = self.execute(GMONPROF, "compare", "./app 1 1", "echo out of cheese >&2; exit 4")
        self.assertEqual(result.status, 2)
        self.assertRegex(result.err, "(?s)> out of cheese.*cannot judge: .*4")
        self.refuse("compare", "--max-runs", 3, "./app 30 30", "true", saying="cannot judge: .*too few samples")
        self.refuse("compare", "./app", "1", "1", saying="two commands, each in quotes")
        self.refuse("compare", "--max-runs", "many", "true", "true", saying="whole number")

    def test_compare_cleans_up_when_it_is_told_to_stop(self):
        child = self.start(GMONPROF, "compare", "touch begun; exec ./app 100000 1", "true", env={"TMPDIR": str(self.dir)})
        wait_until((self.dir / "begun").exists, "the first run")
        child.terminate()
        self.assertEqual(child.wait(), -signal.SIGTERM)
        self.assertEqual(sorted(path.name for path in self.dir.iterdir()), ["app", "begun"])

    def test_the_manuals_recipe(self):
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        project = self.dir / "project"
        self.succeed("git", "init", "-b", "main", project)
        for ms in 30, 90:
            (project / "Makefile").write_text(
                f"bench:\n\tprintf '#!/bin/sh\\nexec {self.dir}/app {ms} 30\\n' > bench; chmod +x bench\n")
            self.succeed(*git, "add", "Makefile", cwd=project)
            self.succeed(*git, "commit", "-m", ms, cwd=project)
            if ms == 30:
                self.succeed(*git, "update-ref", "refs/remotes/origin/main", "HEAD", cwd=project)
        result = follow(self, script("comparing.md", "In CI"), cwd=project)
        self.assertEqual(result.status, 1, result.err)
        self.assertRegex((project / "changes.md").read_text(), r"(?s)gmonprof failed.*\| `parse`")
