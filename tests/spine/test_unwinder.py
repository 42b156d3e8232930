"""The cached rules give the stack that plain libunwind stepping gives, and kept frames the stack of a fresh walk."""
import json
from collections import Counter

from harness import SOURCE, Case
from sources import PRELOAD, UNWINDER

WALKER = [*UNWINDER, *PRELOAD.glob("process/thread*.c")]


class Agreement(Case):
    def check(self, compiler, language):
        self.compile("spine/agreement.c", "-shared", "-fPIC", "-D_GNU_SOURCE", "-Wl,-z,now",
                     "-iquote", PRELOAD, *WALKER, "-Wl,--wrap=memory_is_readable", "-lunwind",
                     output="libagreement.so")
        self.need(compiler)
        seen = Counter()
        # Unbound, each call through the PLT runs the loader's resolver, whose frame fits no rule.
        for flags, env in (["-O0"], {}), (["-O2"], {}), (["-Os"], {}), \
                (["-O2", "-no-pie", "-Wl,-z,lazy"], {"LD_BIND_NOT": 1}):
            with self.subTest(flags=flags):
                self.succeed(compiler, "-x", language, SOURCE / "tests/spine/frames.c", *flags,
                             "-L.", "-lagreement", f"-Wl,-rpath,{self.dir}", "-o", "frames")
                counts = json.loads(self.succeed("./frames", env=env).out)
                print(f"# {compiler} {flags}: {counts}")
                self.assertGreaterEqual(counts["agreed"], 0.999 * counts["samples"])
                # So half of the walks did take the fast path, and half the checked one.
                self.assertEqual(counts["stack_checks_with_bounds"], 0)
                self.assertGreater(counts["stack_checks_without"], counts["samples"] / 2)
                seen.update(counts)
        for place in "libc", "vdso", "stub", "signal":
            self.assertGreater(seen[place], 0, place)

    def test_gcc_c(self):
        self.check("gcc", "c")

    def test_gcc_cxx(self):
        self.check("g++", "c++")

    def test_clang_c(self):
        self.check("clang", "c")

    def test_clang_cxx(self):
        self.check("clang++", "c++")


class Reuse(Case):
    def setUp(self):
        super().setUp()
        self.preloaded = self.compile("spine/reuse.c", "-shared", "-fPIC", "-D_GNU_SOURCE", "-Wl,-z,now",
                                      "-fvisibility=hidden", "-iquote", PRELOAD, *WALKER)

    def check(self, *command):
        self.need(command[0])
        counts = json.loads(self.succeed(*command, env={"LD_PRELOAD": self.preloaded}).err)
        print(f"# {command[0]}: {counts}")
        self.assertEqual(counts["differed"], 0)
        return counts["joined"] / counts["samples"]

    def test_real_programs(self):
        (self.dir / "large.cc").write_text('#include <regex>\nbool f(char *s) { return regex_match(s, std::regex(s)); }\n')
        (self.dir / "large.ii").write_text(self.succeed("g++", "-E", "large.cc").out)
        compiler = self.succeed("g++", "-print-prog-name=cc1plus").out.strip()
        python = "import decimal, json\nwhile True: json.loads(json.dumps([str(decimal.Decimal(i).sqrt()) for i in range(9)]))"
        sql = "with recursive n(i) as (select 1 union select i + 1 from n) select max(hex(sha3(i))) from n"
        for command in ([compiler, "-quiet", "-O2", "large.ii"], ["/usr/bin/python3", "-c", python],
                        ["sqlite3", ":memory:", sql], ["node", "-e", "for (;;) JSON.stringify([Math.random()])"]):
            with self.subTest(command[0]):
                self.assertGreater(self.check(*command), 0.8)

    def test_stale_slots(self):
        for name in "first", "other":
            self.compile("spine/stale_slots.c", "-shared", "-fPIC", f"-DPLUGIN={name}", output=f"lib{name}.so")
        for flag in "-fomit-frame-pointer", "-fno-omit-frame-pointer":
            program = self.compile("spine/stale_slots.c", flag, "-fno-stack-clash-protection")
            for kind in "twins", "levels", "plugins":
                with self.subTest(flag=flag, kind=kind):
                    self.assertGreater(self.check(program, kind), 0)
