"""Profiles go through the compilers' own tools. Those take a wrong one silently, so their output is read."""
import re
import shutil
from collections import Counter
from glob import glob

from guests import ENTRIES, GuestCase
from harness import GMONPROF, TESTS
from manual import follow, script

# Debian has these on the path only with a version in their names, and perf2bolt goes by its name.
BOLT, PROFGEN = (min(glob(f"/usr/lib/llvm-*/bin/{name}"), default=name) for name in ("perf2bolt", "llvm-profgen"))
BOLT = BOLT.removesuffix("perf2bolt")
FLAGS = "-gdwarf-4", "-fdebug-info-for-profiling", "-Wl,--emit-relocs"
CALLED = {name: count for name, count in ENTRIES.items() if name != "run"}


class Tools:
    flags = module = ()

    def setUp(self):
        super().setUp()
        self.binary = self.program = self.compile("qemu/known.c", *FLAGS, *self.flags, compiler="clang")

    def export(self, format):
        return self.gmonprof("export", "--format", format, *self.module, "-o", "profile.txt")

    def run_profgen(self):
        self.need(PROFGEN)
        self.export("profgen")
        self.succeed(PROFGEN, f"--binary={self.binary}", "--unsymbolized-profile=profile.txt", "--use-offset=0",
                     "--format=text", "-o", "app.prof")
        return {name: (int(total), int(head)) for name, total, head in
                re.findall(r"(?m)^(\w+):(\d+):(\d+)$", (self.dir / "app.prof").read_text())}

    def run_autofdo(self, *options):
        self.need("create_gcov")
        self.export("autofdo")
        self.succeed("create_gcov", f"--binary={self.binary}", "--profile=profile.txt", "--profiler=text", "--gcov=app.gcov",
                     "-gcov_version=1", *options)
        return {name: (int(total), int(head)) for name, total, head in
                re.findall(r"(?m)^(\w+) total:(\d+) head:(\d+)$", self.succeed("dump_gcov", "-gcov_version=1", "app.gcov").out)}

    def run_bolt(self, profile, *options):
        """Returns how many functions it has a profile of, and checks that what it makes runs."""
        self.need(BOLT + "llvm-bolt")
        text = self.succeed(BOLT + "llvm-bolt", self.binary, "-data", profile, *options,
                            "-reorder-blocks=ext-tsp", "-o", "bolted").out
        shutil.copy(self.dir / "bolted", self.binary)
        self.succeed(self.program)
        return int(re.search(r"(\d+) out of \d+ functions in the binary", text)[1])

    def branch_weights(self):
        code = self.succeed("clang", "-O2", *FLAGS[:2], "-fprofile-sample-use=app.prof", "-S", "-emit-llvm", "-o", "-",
                            TESTS / "qemu/known.c").out
        label = re.search(r"(?s)define [^\n]*@decide\(.*?br i1 [^\n]*!prof (!\d+)", code)[1]
        return [int(weight) for weight in re.search(f'(?m)^{label} = .*"branch_weights", i32 (\\d+), i32 (\\d+)', code).groups()]

    def test_profgen_and_clang_from_exact_counts(self):
        self.count_all(self.program)
        functions = self.run_profgen()
        self.assertEqual({name: functions[name][1] for name in CALLED}, CALLED)
        self.assertEqual(self.branch_weights(), [100 + 1, 9900 + 1])  # clang adds one to each

    def test_profgen_and_clang_from_bursts(self):
        self.record(self.program, 30000000)
        self.run_profgen()
        rare, common = self.branch_weights()
        self.assertAlmostEqual(100 * rare / (rare + common), 1, delta=0.4)

    def test_create_gcov_from_exact_counts(self):
        self.count_all(self.program)
        functions = self.run_autofdo()
        self.assertEqual({name: functions[name][1] for name in CALLED}, CALLED)

    def test_perf2bolt_from_exact_counts(self):
        self.need(BOLT + "perf2bolt")
        self.count_all(self.program)
        self.export("bolt")
        text = self.succeed(BOLT + "perf2bolt", self.binary, "--pa", "-p", "profile.txt", "-o", "app.fdata").out
        self.assertRegex(text, r"mismatching disassembled function contents: \d+( \(0.0%\))?\n")
        calls, within_decide = Counter(), []
        for _, source, _, _, target, offset, _, count in map(str.split, (self.dir / "app.fdata").read_text().splitlines()):
            calls[target.split("/")[0]] += int(count) * (offset == "0")
            within_decide += [int(count)] * (source == target == "decide/1")
        self.assertEqual({name: calls[name] for name in CALLED}, CALLED)
        self.assertEqual(set(within_decide), {100, 9900})
        self.assertGreaterEqual(self.run_bolt("app.fdata"), len(ENTRIES))

    def test_plain_samples(self):
        self.gmonprof("record", "--", self.program, 150000000)
        for functions in self.run_profgen(), self.run_autofdo("--use_lbr=false"):
            self.assertGreater(functions["spin"][0], functions.get("rare", [0])[0])
        self.assertIn("--use_lbr=false", self.export("autofdo").err)
        self.assertIn("llvm-bolt -data, with -lite=0", self.export("bolt").err)
        self.assertGreaterEqual(self.run_bolt("profile.txt", "-lite=0"), 3)


class Pie(Tools, GuestCase):
    flags = "-fPIE", "-pie"


class NotPie(Tools, GuestCase):
    flags = "-fno-PIE", "-no-pie"


class SharedLibrary(Tools, GuestCase):
    flags, module = ("-DLIBRARY", "-shared", "-fPIC"), ("--module", "known")

    def setUp(self):
        super().setUp()
        self.program = self.compile("qemu/known.c", "-DCALLER", self.binary, output="caller")

    def test_the_default_is_the_program(self):
        self.count_all(self.program)
        addresses = {address for body in self.disassemble(self.program).values() for address, _ in body}
        counted = set(self.feedback(self.program).addresses)
        self.assertIn(self.disassemble(self.program)["main"][0].address, counted)
        self.assertLessEqual(counted, addresses)

    def test_a_pattern_must_pick_one_binary(self):
        self.count_all(self.program)
        result = self.execute(GMONPROF, "export", "--format", "profgen", "--module", r"\.so")
        self.assertEqual(result.status, 2)
        self.assertRegex(result.err, r"for one binary.*libc\.so")


class Guide(GuestCase):
    def test_its_commands_give_the_compiler_a_profile(self):
        self.need("clang", PROFGEN, "create_gcov", BOLT + "llvm-bolt")
        shutil.copy(TESTS / "qemu/known.c", self.dir / "app.c")
        result = follow(self, script("feedback.md").replace("typical-input", "3000000").replace("/usr/lib/llvm-16/bin/", BOLT))
        self.assertEqual(result.status, 0, result.err)
        self.assertRegex(self.succeed("llvm-profdata", "show", "--sample", "app.prof").out, r"Function: decide: [1-9]")
        for program in "app-fast", "app-bolted":
            self.succeed(f"./{program}")
