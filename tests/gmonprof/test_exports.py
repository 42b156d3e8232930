"""Each export, read by the tool that it is for, and gmon.out files that others wrote."""
import json
import re
from collections import Counter

from case import SELF_S, TOTAL_S, Case, column
from harness import BUILD
from synthetic import EM_386, EM_MIPS, EM_PPC, EM_S390, EM_X86_64, Program

SPEEDSCOPE_SCHEMA = BUILD / "speedscope/file-format-schema.json"


class Exports(Case):
    def profiles(self):
        """Yields self and total seconds by function: of the example, then of a real run."""
        self.write_example()
        yield SELF_S, TOTAL_S
        program = self.compile("gmonprof/programs/counted.c")
        self.gmonprof("record", "--", program)
        # Viewers go by name, and both libc and the vDSO have a clock_gettime.
        self.gmonprof("merge", "--focus", "^main$", "--ignore", "clock_gettime", "-o", "merged")
        (self.dir / "merged").replace(self.dir / "gmon.rec")
        rows = self.report()["functions"]
        self.assertLessEqual({"heavy", "light"}, set(column(rows, "self_seconds")))
        yield column(rows, "self_seconds"), column(rows, "total_seconds")

    def assert_same(self, found, expected, tolerance=1e-6):
        for name in {*found, *expected}:
            self.assertAlmostEqual(found.get(name, 0), expected.get(name, 0), delta=tolerance,
                                   msg=f"{name} in {found}")

    def test_pprof(self):
        self.need("go")
        for self_s, total_s in self.profiles():
            self.gmonprof("export", "--format", "pprof", "-o", "cpu.pb.gz")
            result = self.succeed("go", "tool", "pprof", "-top", "-unit=ns", "-nodefraction=0",
                                  "cpu.pb.gz")
            rows = re.findall(r"(?m)^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)ns +\S+% +(\S+)", result.out)
            self.assertEqual(result.err, "")
            self.assertRegex(result.out, "^File: (app|counted)\n")
            self.assert_same({name: int(own) / 1e9 for own, _, name in rows}, self_s)
            self.assert_same({name: int(total) / 1e9 for _, total, name in rows}, total_s)

    def test_callgrind(self):
        self.need("callgrind_annotate")
        for self_s, total_s in self.profiles():
            self.gmonprof("export", "--format", "callgrind", "-o", "callgrind.out")
            for inclusive, expected in ("no", self_s), ("yes", total_s):
                result = self.succeed("callgrind_annotate", "--threshold=100", "--auto=no",
                                      f"--inclusive={inclusive}", "callgrind.out")
                rows = re.findall(r"(?m)^ *([\d,]+) \(.*?%\) +\S+:(\S+)", result.out)
                self.assertEqual(result.err, "")
                self.assert_same({name: int(ns.replace(",", "")) / 1e9 for ns, name in rows},
                                 expected)

    def test_callgrind_lists_a_function_once_in_its_source_folder(self):
        self.need("callgrind_annotate")
        (self.dir / "main.c").write_text("void work(double);\nint main(void) { work(100); return 0; }\n")
        (self.dir / "work.c").write_text('#include "host.h"\nBURNER(leaf)\nvoid work(double ms) { leaf(ms); KEEP_FRAME(); }\n')
        self.gmonprof("record", self.compile(self.dir / "main.c", self.dir / "work.c"))
        self.gmonprof("export", "--format", "callgrind", "-o", "callgrind.out")
        listing = self.succeed("callgrind_annotate", "--threshold=100", "--auto=no", "--inclusive=yes", "callgrind.out").out
        self.assertEqual(sorted(re.findall(r"\.c:(main|work|leaf)\b", listing)), ["leaf", "main", "work"])

    def test_a_pprof_mapping_has_no_end(self):
        self.need("go")
        self.write_example()
        self.gmonprof("export", "--format", "pprof", "-o", "cpu.pb.gz")
        self.assertIn("/0xffffffffffffffff/", self.succeed("go", "tool", "pprof", "-raw", "cpu.pb.gz").out)

    def test_speedscope(self):
        if not SPEEDSCOPE_SCHEMA.exists():
            self.skipTest(f"run tools/fetch-speedscope {SPEEDSCOPE_SCHEMA.parent}")
        for self_s, _ in self.profiles():
            self.gmonprof("export", "--format", "speedscope", "-o", "out.json")
            self.succeed("/usr/bin/python3", "-m", "jsonschema", "-i", "out.json",
                         SPEEDSCOPE_SCHEMA)
            document, found = json.loads((self.dir / "out.json").read_text()), Counter()
            for profile in document["profiles"]:
                self.assertEqual(sum(profile["weights"]), profile["endValue"])
                for stack, ns in zip(profile["samples"], profile["weights"], strict=True):
                    found[document["shared"]["frames"][stack[-1]]["name"]] += ns / 1e9
            self.assert_same(found, self_s)

    def test_gprof_shows_libraries(self):
        files = ("gprof/symbols.elf", "gprof/gmon.out")
        for self_s, total_s in self.profiles():
            self.gmonprof("export", "--format", "gprof")
            flat = self.gprof_flat(*files)
            self.assert_same({name.partition("@")[0]: row.self_s for name, row in flat.items()},
                             self_s, 0.011)
            self.assertAlmostEqual(self.gprof_inclusive_s(*files)["main"], total_s["main"],
                                   delta=0.021)
            self.assertTrue({"deflate@libz.so.1", "__libc_start_main@libc.so.6"} & set(flat))

    def test_gmon_charges_libraries_to_their_callers(self):
        self.write_example()
        self.gmonprof("export", "--format", "gmon", "-o", "gmon.out")
        expected = {"lex": 1.48, "parse": 0.4, "save": 0.6, "work": 1.52}
        self.assert_same({name: row.self_s for name, row
                          in self.gprof_flat("app", "gmon.out").items()}, expected, 0.011)
        self.assert_same(self.self_s("--exe", "app", "gmon.out"), expected, 0.001)


class ForeignFiles(Case):
    NAMES, CALLS = ["main", "draw", "mix"], [("main", "draw", 7), ("draw", "mix", 70000)]

    def read(self, program, contents):
        (self.dir / "gmon.out").write_bytes(contents)
        report = self.report("--exe", program.path)
        self.assertEqual(report["summary"]["warnings"], [])
        return {row["name"]: (row["self_seconds"], row.get("calls", 0))
                for row in report["functions"]}

    def test_glibc_agrees_with_gprof(self):
        for flags in (["-pie"], ["-no-pie"], ["-static"]):
            program = self.compile("gmonprof/programs/counted.c", "-pg", *flags)
            self.succeed(program)
            report = self.report("--no-inline", "--exe", program)  # gprof sees no inlined frames
            ours = {row["name"]: row for row in report["functions"]}
            theirs = self.gprof_flat(program)
            for name, calls in ("light", 10), ("heavy", 20):
                self.assertEqual((ours[name]["calls"], theirs[name].calls), (calls, calls))
                self.assertAlmostEqual(ours[name]["self_seconds"], theirs[name].self_s, delta=0.011)
            function, = self.json("callers", "heavy", "--exe", program)["functions"]
            self.assertEqual(column(function["callers"], "calls"), {"main": 20})

    def test_every_layout_agrees_with_gprof(self):
        expected = {"draw": (3, 7), "mix": (1.5, 70000)}
        for order, size, machine, start in [
                ("<", 4, EM_386, 0x8c010000), (">", 4, EM_PPC, 0x1000), (">", 8, EM_S390, 0x1000),
                ("<", 4, EM_MIPS, 0x100000), ("<", 8, EM_X86_64, 0xffffffff81000000)]:
            for layout in ("gnu", "bsd"):
                with self.subTest(machine=machine, layout=layout):
                    program = Program(self.dir / "app", [*self.NAMES, "end"], order, size, machine,
                                      start)
                    contents = program.gmon_out({"draw": 300, "mix": 150}, self.CALLS, layout)
                    self.assertEqual(self.read(program, contents), expected)
                    self.assertEqual({name: row[1:] for name, row
                                      in self.gprof_flat("app").items()}, expected)

    def test_ps2sdk_bins_pass_65535(self):
        program = Program(self.dir / "app", self.NAMES, "<", 4, EM_MIPS)
        contents = program.gmon_out({"draw": 200000, "mix": 5}, self.CALLS, "ps2", rate=1000)
        self.assertEqual(self.read(program, contents), {"draw": (200, 7), "mix": (0.005, 70000)})

    def test_every_export_takes_one(self):
        program = Program(self.dir / "app", self.NAMES)
        before = self.read(program, program.gmon_out({"draw": 300, "mix": 150}, self.CALLS))
        for name in ("folded", "pprof", "callgrind", "speedscope", "gprof", "gmon"):
            self.gmonprof("export", "--exe", "app", "-f", name, "-o", name)
        flat = self.gprof_flat("gprof/symbols.elf", "gprof/gmon.out")
        self.assertEqual({name: row[1:] for name, row in flat.items()}, before)
        self.assertEqual(self.gprof_flat("app", "gmon")["draw"].self_s, 3)

    def test_the_wrong_program_is_noticed(self):
        program = Program(self.dir / "app", self.NAMES)
        self.read(program, program.gmon_out({"draw": 300}))
        self.refuse("report", saying="pass --exe")
        Program(self.dir / "other", self.NAMES, ">")
        self.refuse("report", "--exe", "other", saying="not from a 64-bit big-endian")
        Program(self.dir / "other", self.NAMES, start=0x900000)
        self.assertIn("is it the program", self.gmonprof("report", "--exe", "other").err)
