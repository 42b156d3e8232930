"""The reports and the other commands, on profiles whose numbers are known."""
import math
import os
import random
import re
import subprocess
import termios
import unicodedata
from collections import Counter

from case import SELF_S, TEXT_FORMATS, TOTAL_S, VIEWS, Case, column
from harness import GMONPROF, LIBRARY, wait_until
from synthetic import Program, Recording, write_distinct_stacks, write_stacks
from terminal import Screen, Terminal


class Reports(Case):
    def setUp(self):
        super().setUp()
        self.write_example()

    def test_flat_in_every_byte_order_and_width(self):
        for order, size in ("<", 8), (">", 8), ("<", 4), (">", 4):
            self.write_example(order=order, address_size=size)
            report = self.report()
            self.assertEqual(column(report["functions"], "self_seconds"), SELF_S)
            self.assertEqual(column(report["functions"], "total_seconds"), TOTAL_S)
            self.assertEqual([report["summary"][key] for key in ("seconds", "cut_stacks")], [4, 20])

    def test_groupings(self):
        for view, key, expected in [("module", "modules", {"app": 1.88, "libz.so.1": 2.12}),
                                    ("thread", "threads", {"main": 2.4, "worker": 1.6}),
                                    ("process", "processes", {"app 100": 4})]:
            self.assertEqual(column(self.report("--by", view)[key], "self_seconds"), expected)

    def test_trees(self):
        def tree(view):
            rows = self.report("--by", view, "--min-percent", 10)["tree"]
            return " ".join(f"{row['depth']}:{row['name']}:{row['total_percent']}" for row in rows)

        self.assertEqual(tree("top-down"), "0:main:60 1:parse:45 2:lex:30 1:save:15 2:deflate:15 "
                         "0:work:38 1:deflate:38 2:longest_match:38")
        self.assertEqual(tree("bottom-up"), "0:longest_match:38 1:deflate:38 2:work:38 0:lex:37 "
                         "1:parse:35 2:main:30 0:deflate:15 1:save:15 2:main:15 0:parse:10 "
                         "1:main:10")

    def test_text_has_shares_with_their_sampling_error(self):
        text = self.gmonprof("report", "--sort", "total", "-n", 3).out
        self.assertEqual(re.findall(r"(\w+) +(?:app|libz.so.1)\n", text)[:3],
                         ["main", "deflate", "parse"])
        margin = 196 * math.sqrt(0.6 * 0.4 / 1000)
        self.assertRegex(text, rf"60.0% +±{margin:.1f} +2.40 s +main")
        self.assertIn("and 5 more", text)
        self.assertNotIn("\033", text)

    def test_callers_count_recursion_once(self):
        function, = self.json("callers", "parse")["functions"]
        self.assertEqual(column(function["callers"], "seconds"), {"main": 1.8, "parse": 0.2})
        self.assertEqual(column(function["callees"], "seconds"), {"lex": 1.4, "parse": 0.2})
        self.assertRegex(self.gmonprof("callers", "longest").out, r"38.0%.*deflate")
        self.refuse("callers", "a", saying="functions match 'a'")
        self.refuse("annotate", "absent", saying="no function")

    def test_a_shortened_name_is_taken_back(self):
        compare = "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7compareEPKc"
        names = [compare, "_ZN5Token5MatchEPKc", "_ZN5Token11simpleMatchEPKc", "_ZN16ForwardTraversal5Inner11updateRangeEv"]
        write_stacks(self.dir / "gmon.rec", [Program(self.dir / "app", names)],
                     {"main": {name: 5 + index for index, name in enumerate(names)}})
        for pattern in "std::basic_string<>::compare", "basic_string::compare", "..basic_string<>::compare()":
            self.assertIn("::compare(char const*)", self.json("callers", pattern)["functions"][0]["name"])
            self.assertEqual(self.report("--focus", pattern)["summary"]["samples"], 5)
        self.assertEqual(self.json("callers", "Match")["functions"][0]["name"], "Token::Match(char const*)")
        self.refuse("callers", "atch", saying="'atch': Token::simpleMatch, Token::Match\n")
        self.assertIn("updateRange()", Terminal(self, "report", columns=64).read())

    def test_the_id_of_record_stands_for_its_command(self):
        record = self.start(GMONPROF, "record", "cat", stdin=subprocess.PIPE)
        wait_until(lambda: self.execute(GMONPROF, "pause", record.pid).status == 0, "the recording")
        self.assertEqual(self.report(record.pid)["summary"]["command"], "cat")

    def test_a_pattern_prefers_a_function_to_its_stub(self):
        names = ["strcmp@plt", "__strcmp_evex"]
        write_stacks(self.dir / "gmon.rec", [Program(self.dir / "app", names)],
                     {"main": dict.fromkeys(names, 5)})
        for pattern, name in zip(("plt", "strcmp"), names):
            self.assertEqual(self.json("callers", pattern)["functions"][0]["name"], name)

    def test_every_command_takes_the_filters(self):
        self.write_example("gmon.rec.2", {"other": {"main lex": 500}}, pid=200, rank=4, is_first=0)
        for *filters, seconds in [
                ("--process", 200, 2), ("--process", "rank 3", 2), ("--thread", "work", 1.6),
                ("--thread", 100, 2.4), ("--module", r"^app$", 3.88), ("--focus", "pars|save", 2.4),
                ("--ignore", "deflate", "--process", 100, 1.88)]:
            with self.subTest(filters):
                self.gmonprof("merge", "-o", "merged", *filters)
                summaries = [self.report("merged")["summary"],
                             self.json("diff", ".", ".", *filters)["old"]]
                summaries += [self.json(*command, *filters)["summary"] for command in
                              (["report"], ["callers", "lex"], ["annotate", "lex"])]
                self.assertEqual([summary["seconds"] for summary in summaries], [seconds] * 5)
                self.assertAlmostEqual(sum(self.stacks(*filters).values()), seconds * 1000)
                for command in ("html", "top"):
                    self.assertIn(f"{seconds:.2f} s of CPU", self.gmonprof(command, *filters).out)
        self.refuse("report", "--focus", "absent", saying="nothing in the profile passes")
        self.refuse("top", "--process", "absent", saying="no process matches")

    def test_random_profiles_add_up(self):
        chance, names = random.Random(4), list("abcdef")
        program = Program(self.dir / "letters", names)
        for _ in range(10):
            stacks = {tuple(chance.choices(names, k=chance.randint(1, 9))): chance.randint(1, 50)
                      for _ in range(40)}
            write_stacks(self.dir / "gmon.rec", [program], {"main": stacks})
            kept = {stack: count for stack, count in stacks.items() if "f" not in stack}
            totals = Counter()
            for stack, count in kept.items():
                totals.update(dict.fromkeys(stack, count))
            self.assertEqual(self.stacks("--ignore", "f"), {s: 4 * n for s, n in kept.items()})
            self.assertEqual(column(self.report("--ignore", "f")["functions"], "total_seconds"),
                             {name: count / 250 for name, count in totals.items()})

    def test_a_directory_is_its_newest_run(self):
        self.write_example("gmon.rec.old", run_id=7, start_time=5, pid=9)
        self.write_example("gmon.rec.bak")
        self.assertEqual(self.self_s(), SELF_S)

    def test_merge_keeps_runs_and_processes_apart(self):
        self.write_example("b/gmon.rec", run_id=2, pid=200, order=">", finished=0)
        self.write_example("c/gmon.rec", run_id=3, pid=300, dropped_weight=10**9)
        self.gmonprof("merge", "-o", "all.rec", ".", "b", "c")
        for view in ("function", "thread", "process"):
            self.assertEqual(self.report("--by", view, "all.rec"),
                             self.report("--by", view, ".", "b", "c"))
        self.assertEqual(self.report("all.rec")["summary"]["seconds"], 13)

    def test_each_process_is_held_to_its_own_rate(self):
        """Each recording has 250 samples a second, whatever was asked for."""
        itimer, perf = 1, 3
        for first, second, is_low in [((perf, 10000), (itimer, 250), False), ((itimer, 600), (itimer, 100), False),
                                      ((perf, 250), (itimer, 1000), True), ((itimer, 250), (itimer, 1000), True)]:
            self.write_example(clock=first[0], rate=first[1])
            self.write_example("gmon.rec.2", clock=second[0], rate=second[1], pid=200, is_first=0)
            self.assertEqual("samples came at only 250 Hz" in self.gmonprof("report").out, is_low, (first, second))

    def test_the_deepest_stacks_do_not_hang(self):
        program, recording = Program(self.dir / "deep", ["dive"]), Recording()
        place, arc = recording.module(program.path, program.build_id), recording.thread()
        for _ in range(65536):
            arc = recording.arc(arc, place, program.start, 1)
        recording.write(self.dir / "gmon.rec")
        for command in (["report", "--focus", "dive"], ["callers", "dive"], ["html"],
                        ["report", "--by", "top-down"]):
            self.assertIn("dive", self.gmonprof(*command).out, command)

    def test_mistakes_are_explained(self):
        for *arguments, saying in [
                ("reprot", "not a command"), ("report", "--bogus", "--help"),
                ("report", "--by", "x", "one of function"), ("export", "--format takes one of"),
                ("diff", ".", "two profiles"), ("callers", "name of a function"),
                ("diff", "--fail-above", "x", ".", ".", "percentage"),
                ("report", "--sysroot", "app", "not a directory"), ("pause", "not running")]:
            self.refuse(*arguments, saying=saying)


class OnATerminal(Case):
    def test_everything_fits_and_has_colour(self):
        names = ["main", "long::" * 40, "漢字" * 50]
        write_stacks(self.dir / "gmon.rec", [Program(self.dir / ("p" * 90), names)],
                     {"main": {tuple(names): 900, tuple(names[:2]): 100}}, command="word " * 50)
        commands = [["report", "--by", view] for view in VIEWS]
        commands += [["callers", "long"], ["annotate", "main"], ["diff", ".", "."]]
        for columns in (60, 80, 200):
            for command in commands:
                terminal = Terminal(self, *command, columns=columns)
                text = terminal.read()
                self.assertEqual(terminal.child.returncode, 0, text)
                self.assertIn("\033[1m", text)
                for line in terminal.plain.splitlines():
                    width = sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line)
                    self.assertLessEqual(width, columns, f"{command}: {line}")
        plain = Terminal(self, "report", env={"NO_COLOR": "1"}).read()
        self.assertIn("100.0%", plain)
        self.assertNotIn("\033", plain)

    def test_long_cplusplus_names_keep_their_ends(self):
        text = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
        name = f"{text}::operator<({text} const&) const"
        write_stacks(self.dir / "gmon.rec", [Program(self.dir / "app", [name])],
                     {"main": {(name,): 9}})
        self.assertIn(" std::string::operator<(..) const", Terminal(self, "report").read())
        self.assertIn(name, self.gmonprof("report").out)

    def test_binary_output_is_refused_and_html_goes_to_a_file(self):
        self.write_example()
        self.assertIn("give -o FILE", Terminal(self, "export", "-f", "pprof").read())
        self.assertIn("wrote gmon.html", Terminal(self, "html").read())
        self.assertIn("<canvas", (self.dir / "gmon.html").read_text())

    def test_slow_work_shows_progress(self):
        recording = self.write_example()
        os.mkfifo(self.dir / "slow")
        terminal = Terminal(self, "report", "gmon.rec", "slow", "gmon.rec")
        with open(self.dir / "slow", "wb") as slow:
            self.succeed("sleep", 0.6)
            slow.write(recording.read_bytes())
        self.assertRegex(terminal.read(), "(?s)\rreading recordings: 2 of 3.*\r\033\\[K.*12.00 s")


class Diff(Case):
    def gate(self, old, new, *arguments):
        for name, stacks in ("old", old), ("new", new):
            names = sorted({function for stack in stacks for function in stack.split()})
            program = Program(self.dir / name / "app", names, start=0x10000 + 0x100 * len(stacks))
            write_stacks(self.dir / name / "gmon.rec", [program], {"main": stacks})
        return self.execute(GMONPROF, "diff", "old", "new", *arguments)

    def test_marks_only_what_exceeds_sampling_error(self):
        text = self.gate({"a": 1000, "b": 500, "c": 500},
                         {"a": 1010, "b": 900, "added": 2, "c": 88}).out
        self.assertEqual(re.findall(r"(?m)^\* +(\S+)%.* (\w+) +app", text),
                         [("-20.6", "c"), ("+20.0", "b")])

    def test_fail_above(self):
        old = {"a": 1000, "b": 1000}
        for new, threshold, status in [({"a": 1400, "b": 1000}, "15", 1), (old, "0", 0),
                                       ({"a": 1400, "b": 1000}, "25%", 0),
                                       ({"a": 1400, "b": 600}, "15", 1),
                                       ({"a": 1080, "b": 1080}, "5", 1),
                                       ({"a": 1030, "b": 970}, "1", 0), ({"a": 500}, "0", 0)]:
            result = self.gate(old, new, "--fail-above", threshold)
            self.assertEqual((result.status, "grew by" in result.err), (status, bool(status)), new)
        self.assertEqual(self.gate(old, {"a": 0}, "--fail-above", 5).status, 2)

    def test_focus_on_a_function_that_one_side_lacks(self):
        with_it, without = {"a": 1000, "slow": 1000}, {"a": 1000}
        options = ("--focus", "slow", "--fail-above", 5)
        self.assertRegex(self.gate(with_it, without, *options).out, r"\* +-100.0%.*slow")
        self.assertEqual(self.gate(without, with_it, *options).status, 1)
        self.refuse("diff", "old", "new", "--focus", "absent", saying="either profile")

    def test_unnamed_code_that_moved_is_not_judged(self):
        self.gate({"a": 1000}, {"a": 500, "b": 500})
        for name in ("old", "new"):
            (self.dir / name / "app").unlink()
            result = self.execute(GMONPROF, "diff", "--fail-above", 1, "old", "new")
            self.assertIn("[unmatched code in app]", result.out)
            self.assertRegex(result.err, "cannot judge: .* no names")
            self.assertEqual(result.status, 2)
        self.assertIn("app+0x", self.gmonprof("diff", "old", "old").out)


class Live(Case):
    def launch(self, **env):
        program = self.compile("gmonprof/programs/counted.c")
        child = self.start(program, "forever", env={"LD_PRELOAD": str(LIBRARY)} | env)
        wait_until(lambda: self.execute(GMONPROF, "report").status == 0, "the recording")
        return child

    def test_top_follows_the_program_and_restores_the_terminal(self):
        child = self.launch()
        terminal = Terminal(self, "top", child.pid, "-i", 0.05)
        terminal.read(until=r"(?s)heavy.*light")
        self.assertFalse(termios.tcgetattr(terminal.master)[3] & termios.ECHO)
        terminal.press("q")
        self.assertIn("\033[?1049l", terminal.read())
        self.assertEqual(terminal.child.returncode, 0)
        self.assertTrue(termios.tcgetattr(terminal.master)[3] & termios.ECHO)
        self.assertEqual(self.gmonprof("top", "--count", 3, "-i", 0.01).out.count("overall"), 3)
        terminal = Terminal(self, "top", "-i", 0.05)
        terminal.read(until="q quits")
        child.kill()
        self.assertIn("the program has ended", terminal.read())

    def test_top_keeps_what_is_open_and_needs_no_timeline(self):
        self.launch(GMON_TIMELINE="0")
        screen = Screen(self, "top", "-i", 0.1)
        screen.wait("since the last update", r"\+ heavy")
        screen.press("/heavy\rc").wait("- heavy.*\n.*<- main")
        seen = set()
        while len(seen) < 3:
            screen.receive()
            seen.update(re.findall(r"in \d+ samples", screen.wait("- heavy.*\n.*<- main")))
        updates = re.findall(r"in ([\d,]+) samples(?s:.*?)\n *([\d.]+)% +±([\d.]+) +[\d.]+% .*heavy",
                             self.gmonprof("top", "--count", 2, "-i", 0.1).out)
        self.assertGreater(float(updates[1][2]), float(updates[0][2]))

    def test_pause_and_resume(self):
        def summary_after_pause(seconds):
            wait_until(lambda: self.report()["summary"]["paused_seconds"] > seconds, "paused time")
            return self.report()["summary"]

        child = self.launch(GMON_START="paused")
        self.assertEqual(summary_after_pause(0.1)["samples"], 0)
        self.gmonprof("resume", child.pid)
        wait_until(lambda: self.report()["summary"]["samples"] > 10, "samples")
        self.gmonprof("pause")
        first = summary_after_pause(self.report()["summary"]["paused_seconds"] + 0.05)
        later = summary_after_pause(first["paused_seconds"] + 0.2)
        self.assertEqual((later["samples"], later["warnings"]), (first["samples"], []))
        self.assertIn("still running", self.gmonprof("report").out)


class Output(Case):
    COMMANDS = [["report"], ["report", "--json"], ["html"], ["merge"], ["diff", ".", "."], ["top"],
                ["callers", "f1"], ["annotate", "f1"], ["--help"], ["report", "--help"]]
    COMMANDS += [["export", "-f", name] for name in (*TEXT_FORMATS, "pprof", "gmon")]

    def setUp(self):
        super().setUp()
        program = Program(self.dir / "app", [f"f{i}" for i in range(500)])
        write_distinct_stacks(self.dir / "gmon.rec", program, 3000)

    def run_into(self, descriptor, command):
        with open(self.dir / "errors", "w+") as errors:
            status = self.start(GMONPROF, *command, stdout=descriptor, stderr=errors).wait()
        return status, (self.dir / "errors").read_text()

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            for command in self.COMMANDS:
                self.assertEqual(self.run_into(full, command), (2, "gmonprof: cannot write standard"
                                 " output: No space left on device\n"), command)
        self.refuse("html", "-o", "absent/page.html", saying="absent/page.html: No such file")

    def test_a_failed_write_keeps_the_old_file(self):
        (self.dir / "page").write_text("old")
        result = self.execute("prlimit", "--fsize=4096", GMONPROF, "html", "-o", "page")
        self.assertEqual((result.status, (self.dir / "page").read_text()), (2, "old"))
        self.assertEqual(list(self.dir.glob("page?*")), [])

    def test_a_closed_pipe_is_not_an_error(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for command in self.COMMANDS:
            self.assertEqual(self.run_into(writer, command), (0, ""), command)
