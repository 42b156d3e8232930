"""Programs under a sanitizer or valgrind run as they do bare."""
import platform
import re
from pathlib import Path

from harness import LIBRARY
from hosts import HostCase, for_each

# For each build: its compiler, flags, and the mistakes that it must still find.
BUILDS = {
    "gcc_address": ("gcc", "-fsanitize=address", "heap leak"),
    "gcc_address_with_own_options": ("gcc", "-fsanitize=address -DOWN_OPTIONS", "heap"),
    "gcc_address_static": ("gcc", "-fsanitize=address -static-libasan", "heap leak"),
    "gcc_leak": ("gcc", "-fsanitize=leak", "leak"),
    "gcc_thread": ("gcc", "-fsanitize=thread", "race"),
    "gcc_undefined": ("gcc", "-fsanitize=undefined", "shift"),
    "clang_address": ("clang", "-fsanitize=address -DOWN_OPTIONS", "heap leak"),
    "clang_address_shared": ("clang", "-fsanitize=address -shared-libasan -DOWN_OPTIONS", "heap leak"),
    "clang_memory": ("clang", "-fsanitize=memory", "uninitialized"),
    "clang_thread": ("clang", "-fsanitize=thread", "race"),
    "clang_undefined": ("clang", "-fsanitize=undefined", "shift"),
}
STRICT = "verify_asan_link_order=1:detect_stack_use_after_return=1:strict_string_checks=1:handle_abort=1"


def findings(result):
    return set(re.findall(r"SUMMARY: \w+: (\d+ byte|[a-zA-Z-]+)|(runtime error: \w+)", result.err))


@for_each(BUILDS)
class Sanitizers(HostCase):
    def both_ways(self, *arguments, **settings):
        """Without address randomization, of which the sanitizers of clang 14 cannot take much."""
        bare, profiled = (self.execute("setarch", "-R", "env", f"LD_PRELOAD={preload}", "./sanitized", *arguments,
                                       env=settings) for preload in ("", LIBRARY))
        self.assert_unharmed(profiled, bare)
        self.assertEqual(findings(profiled), findings(bare), profiled.err[:2000])
        return bare, profiled

    def check(self, name):
        compiler, flags, mistakes = BUILDS[name]
        self.need(compiler)
        runtime = Path(self.succeed(compiler, f"-print-file-name=libclang_rt.asan-{platform.machine()}.so").out).parent
        self.compile("preload/sanitized.c", *flags.split(), f"-Wl,-rpath,{runtime}", compiler=compiler)
        for settings in {}, {"ASAN_OPTIONS": STRICT, "GMON_CLOCK": "wall"}:
            bare, profiled = self.both_ways(**settings)
            self.assertEqual((bare.status, bare.err, profiled.err), (0, "", ""))
            if not settings:
                self.assert_times({"hot": 300})
        for mistake in mistakes.split():
            with self.subTest(mistake):
                self.assertTrue(findings(self.both_ways(mistake)[0]))
        if "address" in name:  # no leak, though gcc 10 alone would call it one
            self.profile("setarch", "-R", "./sanitized", "given")
        # Some have a handler for this, and no stack to run it on.
        self.assertNotEqual(self.both_ways("stack")[0].status, 0)


class Valgrind(HostCase):
    def test_it_stands_down_with_one_line(self):
        self.need("valgrind")
        command = "valgrind", "-q", self.compile("preload/sanitized.c")
        profiled = self.preload(*command)
        self.assert_unharmed(profiled, self.succeed(*command))
        self.assertEqual(profiled.err, "gmonpreload: sanitized is not profiled: valgrind is running it\n")


class OldEmulator(HostCase):
    def test_it_stands_down_where_every_address_seems_readable(self):
        program = self.build("two_callers")
        result = self.under_strace("-e", "inject=rt_sigprocmask:error=EINVAL", program, HOST_IS_HURRIED=1)
        self.assertEqual(result.status, 3)
        self.assert_told(result, "which addresses can be read")
