"""Hiding frames, and shortening names."""
import random
import re
from collections import Counter

from case import SELF_S, TOTAL_S, Case, column
from harness import self_ms
from synthetic import Program, write_stacks
from terminal import Terminal

STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"


class Hiding(Case):
    def test_time_goes_to_the_nearest_caller_that_is_left(self):
        self.write_example()
        for options, expected in [
                (["--hide", "lex"], {"longest_match": 1.52, "parse": 1.8, "deflate": 0.6, "[cut]": 0.08}),
                (["--hide", "lex", "--hide", "^parse$"], {"longest_match": 1.52, "main": 1.8, "deflate": 0.6, "[cut]": 0.08}),
                (["--hide", "libz.so"], {"work": 1.52, "lex": 1.48, "save": 0.6, "parse": 0.4}),
                (["--hide", "main|work"], SELF_S),
                (["--show", "deflate", "--show", "lex"], {"deflate": 2.12, "lex": 1.48, "[hidden]": 0.4})]:
            report = self.report(*options)
            self.assertEqual(column(report["functions"], "self_seconds"), expected, options)
            self.assertEqual((report["summary"]["seconds"], report["summary"]["samples"]), (4, 1000))
            totals = column(report["functions"], "total_seconds")
            self.assertEqual({name: totals[name] for name in totals if name in TOTAL_S},
                             {name: TOTAL_S[name] for name in totals if name in TOTAL_S})
            self.gmonprof("merge", *options, "-o", "merged")
            self.assertEqual(self.stacks("merged"), self.stacks(*options))

    def test_random_stacks_lose_just_the_hidden_frames(self):
        chance, names = random.Random(5), list("abcdefg")
        stacks = {tuple(chance.choices(names, k=chance.randint(1, 9))): chance.randint(1, 9) for _ in range(300)}
        write_stacks(self.dir / "gmon.rec", [Program(self.dir / "app", names)], {"main": stacks})
        for _ in range(10):
            hidden, expected = chance.sample(names, chance.randint(1, 7)), Counter()
            for stack, samples in stacks.items():
                expected[tuple(name for name in stack if name not in hidden) or ("[hidden]",)] += 4 * samples
            self.assertEqual(self.stacks("--hide", "|".join(hidden)), expected)

    def test_other_filters_see_whole_stacks_and_a_pattern_for_nothing_is_noticed(self):
        self.write_example()
        self.assertEqual(self.self_s("--focus", "longest", "--hide", "libz.so.1"), {"work": 1.52})
        self.assertIn("--hide 'lexer' matches no function", self.gmonprof("report", "--hide", "lexer").err)

    def test_a_type_in_a_name_does_not_hide_it(self):
        stack = ("main", "_Z5parseRKSt6vectorIiSaIiEE", "_ZNSt6vectorIiSaIiEE5clearEv")
        write_stacks(self.dir / "gmon.rec", [Program(self.dir / "app", stack)], {"main": {stack: 9}})
        for options in ["--hide", "std::"], ["--own"], ["--hide", "std::vector<int"]:
            expected = "main" if "<" in options[-1] else "parse"
            self.assertEqual(list(self_ms(self.stacks(*options))), [expected], options)

    def test_process_matches_a_command_line_unless_it_names_a_program(self):
        shell = Program(self.dir / "sh", ["wait"])
        write_stacks(self.dir / "gmon.rec", [shell], {"sh": {"wait": 1}}, command="sh -c app")
        for pid, word in (101, "one"), (102, "(two)"):
            self.write_example(f"gmon.rec.{pid}", command=f"./app --input {word}", pid=pid, is_first=0)
        for which, pids in ("app", [101, 102]), ("./app --input (two)", [102]), ("-c app", [100]), ("app 101", [101]):
            self.assertEqual(sorted(row["pid"] for row in self.report("--by", "process", f"--process={which}")["processes"]),
                             pids, which)


class RealCplusplus(Case):
    def record(self, *flags, compiler=None):
        self.gmonprof("record", "--hz", 1000, self.compile("gmonprof/programs/library_user.cc", *flags, compiler=compiler))

    def assert_only_own_code(self, *arguments):
        totals = self_ms(self.stacks("--own", *arguments))
        own = r"shop::|main|\[|(has_cpu_left|clock_ms|thread_cpu_ms)$"
        self.assertEqual([name for name in totals if not re.match(own, name)], [])
        self.assert_near(sum(ms for name, ms in totals.items() if name.startswith("shop::tally")), 600, 0.15)
        self.assert_near(sum(totals.values()), sum(self.stacks(*arguments).values()), 0.001)

    def test_with_clang_and_without_debug_information(self):
        for flags, compiler in ([], "clang++"), (["-g0"], "g++"):
            self.record(*flags, compiler=compiler)
            self.assert_only_own_code()

    def test_own_code_comes_first_on_a_terminal(self):
        self.record()
        self.assert_only_own_code()
        self.gmonprof("merge", "--own", "-o", "own.rec")
        self.assertEqual(self.stacks("own.rec"), self.stacks("--own"))

        terminal = Terminal(self, "report", columns=140)
        terminal.read()
        unasked = re.search(r"(?s)% is in library code.*?module\n(.*?)\n\nAll functions", terminal.plain)[1].splitlines()
        asked = self.report("--own")["functions"]
        self.assertEqual([row.split()[0] for row in unasked[:3]], [f"{row['self_percent']:.1f}%" for row in asked[:3]])
        self.assertEqual(sum("shop::tally<" in row for row in unasked[:3]), 2)
        piped = self.gmonprof("report").out
        self.assertNotIn("library code", piped)
        self.assertGreater(max(map(len, piped.splitlines())), 500)
        for view in "function", "top-down", "line":
            self.assertLess(max(map(len, self.gmonprof("report", "--by", view, "--short-names").out.splitlines())), 160)

        instances = [row for row in self.report()["functions"] if re.match(r"unsigned long shop::tally<", row["name"])]
        merged, = (row for row in self.report("--merge-templates")["functions"] if row["name"].startswith("shop::tally"))
        self.assertEqual((len(instances), merged["name"]), (2, "shop::tally<..>(..)"))
        self.assertAlmostEqual(merged["total_seconds"], sum(row["total_seconds"] for row in instances))


class ShortNames(Case):
    def shown(self, columns, *arguments):
        """By falling time, which is the order in which they were written."""
        terminal = Terminal(self, "report", "--by", "function", "-n", 0, *arguments, columns=columns)
        terminal.read()
        return re.findall(r"(?m)^ *[\d.]+%.*±[\d.]+  (?:.*?[\d.]+ m?s  )?(\S.*?)(?: +app)?$", terminal.plain)

    def write(self, names):
        write_stacks(self.dir / "gmon.rec", [Program(self.dir / "app", names)],
                     {"main": {(name,): len(names) - rank for rank, name in enumerate(names)}})

    def test_operators_and_arguments_stay_true(self):
        long = "Policy<" + ", ".join(["SomeArgument"] * 9) + ">"
        cases = {
            f"Log& operator<< <{long} >(Log&, {long} const&)": "operator<< <Policy<..> >(Log&, Policy<..> const&)",
            f"{long}::operator<({long} const&) const": "Policy<..>::operator<(Policy<..> const&) const",
            f"{long}::operator>>=(int)": "Policy<..>::operator>>=(int)",
            f"{long}::operator->() const": "Policy<..>::operator->() const",
            f"{long}::operator<=>(int)": "Policy<..>::operator<=>(int)",
            f"void {long}::operator()<{long} >()": "Policy<..>::operator()<..>()",
            f"{long}::operator {long}() const": "Policy<..>::operator Policy<..>() const",
            f"{long}::operator new[](unsigned long)": "Policy<..>::operator new[](unsigned long)",
            "draw(" + ", ".join(["Shape const&"] * 9) + ")": "draw(..)",
            f"std::enable_if<(1)<(2), {long} >::type pick<{long} >(int)": "pick<Policy<..> >(int)",
            f"{long}::run() const::{{lambda(int)#1}}::operator()(int) const": "..{lambda(int)#1}::operator()(..) const",
            f"(anonymous namespace)::join[abi:cxx11]({STRING} const&, {STRING}&)": "join(std::string const&, std::string&)",
            "<demo::Grid<" + "demo::Cell, " * 9 + "u8> as demo::Shape>::area": "<demo::Grid<..> as demo::Shape>::area",
        }
        self.write(list(cases))
        self.assertEqual([pair for pair in zip(self.shown(92), cases.values(), strict=True) if pair[0] != pair[1]], [])

    def test_no_two_functions_of_the_standard_library_print_alike_and_each_is_taken_back(self):
        library = self.succeed("g++", "-print-file-name=libstdc++.so").out.strip()
        symbols = re.findall(r"(?m)^\w+ [TW] (_Z\w+)", self.succeed("nm", "-D", library).out)
        self.write(sorted(set(symbols)))
        names = [row["name"] for row in self.report()["functions"]]
        self.assertGreater(len(names), 3000)
        chance = random.Random(6)
        for columns in 56, 70, 90:
            shown = self.shown(columns)
            self.assertEqual(len(shown), len(names))
            self.assertEqual([name for name, count in Counter(shown).items() if count > 1], [])
            for short, name in chance.sample(list(zip(shown, names)), 6):
                self.assertEqual([row["name"] for row in self.json("callers", short)["functions"]], [name], short)

    def test_static_functions_of_one_name_are_told_apart(self):
        for name in "one", "two":
            (self.dir / f"{name}.c").write_text(
                f'#include "host.h"\nstatic BURNER(helper)\nvoid {name}(void) {{ helper(100); }}\n')
        (self.dir / "app.c").write_text("void one(void), two(void);\nint main(void) { one(); two(); }\n")
        self.gmonprof("record", self.compile(self.dir / "app.c", "one.c", "two.c"))
        files = [row["lines"][0]["file"] for name in self.shown(90)[:2] for row in self.json("annotate", name)["functions"]]
        self.assertEqual(sorted(file[-5:] for file in files), ["one.c", "two.c"])
