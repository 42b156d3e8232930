"""The browser and the pager, on a pseudo-terminal."""
import re
import signal
import termios

from case import Case
from harness import GMONPROF
from synthetic import HOSTILE_NAMES, Program, write_distinct_stacks, write_stacks
from terminal import DOWN, END, ENTER, ESCAPE, LEFT, RIGHT, Screen, Terminal


class View(Case):
    def open(self, *arguments, **options):
        screen = Screen(self, "view", *arguments, **options)
        screen.wait(r"\? keys")
        return screen

    def test_callers_and_callees(self):
        self.write_example()
        screen = self.open()
        screen.press(DOWN, ENTER).wait(r"^37.0%.* - lex .*\n35.0%.* \+ <- parse .*\n 2.0%.* <- \[cut\]")
        screen.press(DOWN, RIGHT).wait(r"- <- parse .*\n30.0%.* <- main .*\n 5.0%.* \+ <- parse")
        screen.press("e").wait(r"- parse .*\n30.0%.* 30.0%.* -> lex .*\n 0.0%.* 5.0%.* \+ -> parse", selected="- parse")
        screen.press(DOWN, LEFT, LEFT).wait(selected=r"\+ parse", without="->")
        screen.press("S").wait(selected=r"60.0%.*\+ main")
        screen.press("c").wait("no caller of it is known")

    def test_search_hide_focus_thread_and_undo(self):
        self.write_example()
        screen = self.open()
        screen.press("/zz").wait("no function matches")
        screen.press("\x7f\x7fLEX", ENTER).wait(selected="lex", without="deflate")
        screen.press("h").wait("hidden: lex", "no function matches")
        screen.press(ESCAPE).wait(r"^45.0%.* parse")
        screen.press("/deflate", ENTER, "f").wait("focus: deflate; hidden: lex", "^2.12 s", selected="^28.3%")
        screen.press("H").wait("hidden: libz.so.1")
        screen.press("uuu").wait("^4.00 s", without="hidden|focus: ")
        screen.press(ESCAPE).wait("longest_match")
        screen.press("t").wait("Enter picks", selected="main 100")
        screen.press(DOWN, ENTER).wait("thread: worker 101", r"^95.0%.* longest_match", without="parse")
        screen.press("T").wait("picking a stretch .*timeline")

    def test_a_stretch_of_time_own_code_source_and_instructions(self):
        self.gmonprof("record", self.compile("gmonprof/programs/two_steps.c"), 300, 300)
        screen = self.open(rows=40)
        screen.press("T").wait("leading functions")
        screen.press(" ", DOWN, DOWN, ENTER).wait(r"0.000 s to \d", selected="parse", without="render")
        screen.press("o").wait("own code", without="libc.so")
        screen.press("s").wait(r"%.* BURNER\(parse\)", "q goes back")
        screen.press("qa").wait(r"\d: BURNER\(parse\)", "source and instructions")
        screen.press("n").wait(selected=r"%.* [0-9a-f]+ +\w+")
        screen.press("q?").wait("pick a thread")

    def test_it_follows_the_terminals_size(self):
        names = [f"scope::Class<Argument{i}, {'Long' * 30}>::method(int)" for i in range(60)]
        write_stacks(self.dir / "gmon.rec", [Program(self.dir / "app", names)],
                     {"main": {(name,): 100 - rank for rank, name in enumerate(names)}})
        screen = self.open(columns=220, rows=30)
        screen.press(END).wait(selected="Argument59, (Long){30}")
        for columns, rows, shown in (80, 24, r"method\(.*#\w+ +app$"), (40, 8, r"#\w+$"), (220, 70, "Argument59, (Long){30}"):
            screen.set_size(columns, rows)
            text = screen.wait(r"\? keys.*\Z", selected=shown)
            listed = re.findall(r"(?m)% .*?\+ (.*)$", text)
            self.assertEqual((len(set(listed)), len(listed)), (len(listed), min(60, rows - (6 if rows > 9 else 3))))
        for columns, rows in (1, 1), (12, 3), (100, 24):
            screen.set_size(columns, rows)
            screen.press("ct", DOWN, ENTER, "sqiq")
        screen.wait("thread: main")
        screen.press("q").read()
        self.assertEqual(screen.child.returncode, 0)

    def test_hostile_names_stay_text(self):
        names = [*HOSTILE_NAMES, "漢字" * 9]
        write_stacks(self.dir / "gmon.rec", [Program(self.dir / "app", names)], {"main": {tuple(names): 9}})
        screen = self.open(env={"LC_ALL": "C"})
        screen.wait(r"\\x1b\[31mred\\x07", "%s%n", "±", "(漢字){9}")
        self.assertNotIn("\a", screen.text)

    def test_it_leaves_the_terminal_as_it_was(self):
        self.write_example()
        for ending in lambda: terminal.press("q"), lambda: terminal.press("i\x03"), lambda: terminal.child.terminate():
            terminal = Terminal(self, "view")
            terminal.read(until="keys")
            ending()
            self.assertIn("\033[?1049l", terminal.read())
            self.assertTrue(termios.tcgetattr(terminal.master)[3] & termios.ECHO)
        terminal = Terminal(self, "view")
        terminal.read(until="keys")
        terminal.hang_up()
        self.assertIn(terminal.child.wait(), (0, 2, -signal.SIGHUP))

    def test_without_a_terminal_or_a_profile_it_says_so(self):
        self.assertRegex(Terminal(self, "view").read(), r"(?s)\033\[\?1049l.*gmonprof: .*no recording")
        self.write_example()
        self.refuse("view", saying="needs a terminal")
        self.assertIn("TERM=dumb", Terminal(self, "view", env={"TERM": "dumb"}).read())
        self.assertIn("longest_match", Terminal(self, "top", env={"TERM": "dumb"}).read())


class Pager(Case):
    def setUp(self):
        super().setUp()
        write_distinct_stacks(self.dir / "gmon.rec", Program(self.dir / "app", [f"f{i}" for i in range(50)]), 300)

    def test_only_long_output_on_a_terminal_is_paged(self):
        marking = {"PAGER": "sed 's/^/paged: /'"}
        for command in ["report"], ["diff", ".", "."]:
            self.assertIn("paged: ", Terminal(self, *command, env=marking).read(), command)
        self.assertNotIn("paged: ", Terminal(self, "report", "-n", 2, env=marking).read())
        self.assertNotIn("paged: ", Terminal(self, "report", rows=200, env=marking).read())
        self.assertNotIn("paged: ", self.execute(GMONPROF, "report", env=marking).out)

    def test_less_keeps_the_colours(self):
        self.need("less")
        screen = Screen(self, "report", "-n", 0, env={"PAGER": "less"})
        self.assertNotIn("ESC", screen.wait("samples", "^:$"))
        self.assertTrue(screen.screen.buffer[0][0].bold)
        screen.press("q").read()
        self.assertEqual(screen.child.returncode, 0)

    def test_a_pager_that_is_missing_or_leaves_early_is_no_error(self):
        for pager, shows in ("no-such-pager", True), ("true", False):
            terminal = Terminal(self, "report", env={"PAGER": pager})
            self.assertEqual(("samples" in terminal.read(), terminal.child.returncode), (shows, 0))
