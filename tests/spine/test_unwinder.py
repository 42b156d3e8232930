"""The cached rules give the stack that plain libunwind stepping gives."""
import json
from collections import Counter

from harness import SOURCE, Case

PRELOAD = SOURCE / "src/preload"
WALKER = [*PRELOAD.glob("unwind/*.c"), *PRELOAD.glob("process/thread*.c"), SOURCE / "lib/recording.c",
          *(PRELOAD / f"os/{name}.c" for name in ("checked_memory", "message", "settings", "system_calls", "text"))]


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
