"""Counts under QEMU's user mode, on each machine."""
import re
import shutil
from collections import Counter

from guests import ENTRIES, GuestCase
from harness import BUILD


class Machine:
    branch = None  # a pattern for the mnemonics that can jump

    def check_exact(self, *flags):
        program = self.build("known.c", *flags)
        self.count_all(program)
        code = {name: body for name, body in self.disassemble(program).items() if name in ENTRIES}
        texts = {address: text for body in code.values() for address, text in body}
        ranges, executions, branches = self.feedback(program)

        self.assertEqual({name: executions[body[0].address] for name, body in code.items()}, ENTRIES)
        arrivals = Counter()
        for (source, target), count in branches.items():
            arrivals[target] += count
            if source in texts:
                self.assertRegex(texts[source], self.branch)
        self.assertEqual({name: arrivals[body[0].address] for name, body in code.items()}, ENTRIES)
        # What the compilers' tools work out from the ranges is what was counted.
        covered = {address: sum(count for (start, end), count in ranges.items() if start <= address <= end)
                   for address in texts}
        self.assertEqual(covered, {address: executions.get(address, 0) for address in texts})
        self.assertLessEqual({address for address in executions if min(texts) <= address <= max(texts)}, set(texts))

        totals = self.instructions()
        rows = self.gprof_flat(program, gprof=f"{self.triplet}-gprof")
        for name, body in code.items():
            self.assertEqual(totals[name], sum(covered[address] for address, _ in body), name)
        for name in "decide", "spin", "common":
            self.assertAlmostEqual(rows[name].percent, 100 * totals[name] / sum(totals.values()), delta=0.01)

    def test_exact_counts_of_a_dynamic_program(self):
        self.check_exact("-fPIE", "-pie")
        modules = " ".join(self.instructions(by="modules"))
        self.assertRegex(modules, r"libc\.so")
        self.assertRegex(modules, r"\bld[-.]")

    def test_exact_counts_of_a_static_program(self):
        self.check_exact("-static")
        self.assertEqual(set(self.instructions(by="modules")), {"known"})

    def test_default_bursts_are_within_two_points(self):
        program = self.build("known.c")
        self.count_all(program, 300000)
        exact = self.instructions()
        self.record(program, 30000000)
        sampled = self.instructions()
        for name in ENTRIES:
            share, true_share = (100 * totals[name] / sum(totals[name] for name in ENTRIES) for totals in (sampled, exact))
            self.assertAlmostEqual(share, true_share, delta=2, msg=name)
        self.assert_near(sum(sampled[name] for name in ENTRIES), 100 * sum(exact[name] for name in ENTRIES), 0.02)

    def live(self, *arguments, **options):
        """Runs lives.c, and returns the units of work by function."""
        self.out = self.count_all(self.build("lives.c", "-ldl"), *arguments, **options).out
        totals = self.instructions()
        return {name: round(count / totals["before"], 2) for name, count in totals.items()
                if re.fullmatch(r"before|after|in_\w+|\w+_work", name)}

    def test_threads(self):
        self.assertEqual(self.live("threads"), {"before": 1, "in_thread": 4, "after": 2})
        threads = self.instructions("--by", "thread", "--focus", "^in_thread$", by="threads")
        self.assertEqual(set(threads), {"small", "large"})
        self.assertAlmostEqual(threads["large"] / threads["small"], 3, 2)

    def test_libraries_that_take_turns_at_an_address(self):
        for name in "first", "other":
            self.build("lives.c", "-shared", "-fPIC", f"-DWORK={name}_work", output=f"lib{name}.so")
        units = self.live("libraries")
        self.assertAlmostEqual(units["other_work"] / units["first_work"], 2, 2)
        self.assertEqual(set(self.instructions("--module", "libother")) & set(units), {"other_work"})

    def test_a_thread_that_outlives_main(self):
        self.assertEqual(self.live("main ends"), {"before": 1, "after": 2})

    def test_fork(self):
        self.assertEqual(self.live("fork"), {"before": 1, "in_child": 3, "after": 2})
        self.assertEqual(len(self.report("--by", "process")["processes"]), 2)
        self.assertNotIn("in_child", self.instructions("gmon.rec"))

    def test_exec(self):
        self.assertEqual(self.live("exec", status=7), {"before": 1, "after": 2})
        self.assertEqual(self.out, "[new name]\n[second image]\n[a,b c]\n[]\nA=1,2\ndup(0) = 3\n")
        self.assertEqual({"before", "after"} & set(self.instructions("gmon.rec")), {"after"})

    def test_a_shell_of_the_host(self):
        self.assertEqual(self.live("system"), {"before": 1, "after": 2})
        self.assertEqual(self.out, f'system("exit 3") = {3 << 8}\n')

    def test_a_killed_emulator_keeps_its_profile(self):
        for signal in 9, 15:
            self.assertEqual(self.live("signal", signal, status=-signal), {"before": 1})
            self.assertIn("before", self.gprof_flat("lives", gprof=f"{self.triplet}-gprof"))


class X86_64(Machine, GuestCase):
    branch = r"^(j|call|ret)"


class Aarch64(Machine, GuestCase):
    triplet, emulator = "aarch64-linux-gnu", "qemu-aarch64"
    branch = r"^(b|bl|b\.\w+|[ct]bn?z|ret)\b"


class Mipsel(Machine, GuestCase):
    triplet, emulator = "mipsel-linux-gnu", "qemu-mipsel"
    branch = r"^(b|j)"


class Powerpc(Machine, GuestCase):
    triplet, emulator = "powerpc-linux-gnu", "qemu-ppc"
    branch = r"^b"


class Aarch64OnQemu10(Aarch64):
    emulator = BUILD / "qemu10/bin/qemu-execve-aarch64"  # from tools/fetch-qemu-10, which needs micromamba
    named_emulator = emulator, "-L", "/usr/aarch64-linux-gnu"

    def setUp(self):
        if not self.emulator.exists() and not shutil.which("micromamba"):
            self.skipTest("there is no micromamba to fetch QEMU 10")
        super().setUp()

    def test_the_vdso_has_names_wherever_each_run_has_it(self):
        self.record(self.build("../gmonprof/programs/clock_reader.c"), options=["--runs", "2", "--period", "100"])
        rows = self.report()["functions"]
        self.assertEqual({row["name"] for row in rows if row["module"] == "[vdso]"}, {"__kernel_clock_gettime"})
        self.assertNotIn("[generated code]", [row["name"] for row in rows])
