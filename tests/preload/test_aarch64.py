"""Cross-builds the library and runs hosts under qemu-user."""
import functools
import shutil
import tempfile
import unittest

from harness import BUILD, SOURCE, execute
from hosts import HOSTS, HostCase, for_each

TARGET = "aarch64-linux-gnu"
PACKAGES = BUILD / "arm64"

# The others exec, or need what qemu-user lacks or a library that is not unpacked.
EMULATED = """alternate_stack before_main busy_handler closes_fds coroutines deep_recursion
    dlopen_churn exceptions exit_among_threads fork_child generated_code masked_workers own_sigprof
    plugin reset_signals reused_addresses segfault sigkill signal_storm small_stack thread_endings
    threads two_callers underscore_exit wrong_tables""".split()


@functools.cache
def cross_build():
    folder = tempfile.mkdtemp(prefix="gmon-aarch64-")
    unittest.addModuleCleanup(shutil.rmtree, folder)
    configure = [SOURCE / "configure", f"--host={TARGET}", "--disable-gmonprof", "--enable-werror",
                 f"CC={TARGET}-gcc", "CFLAGS=-O2 -g", "LDFLAGS=",
                 f"CPPFLAGS=-isystem {PACKAGES}/usr/include/{TARGET}"]
    for command in configure, ["make", "-j2", "libgmonpreload.so"]:
        result = execute(command, folder)
        assert result.status == 0, result.err
    return f"{folder}/libgmonpreload.so"


@functools.cache
def without_network():
    command = ["unshare", "--net"]
    return command if execute([*command, "true"], "/").status == 0 else []


@for_each(EMULATED)
class Aarch64(HostCase):
    def setUp(self):
        super().setUp()
        self.need("qemu-aarch64", f"{TARGET}-gcc")
        if not (PACKAGES / "complete").exists():
            self.skipTest(f"run tools/fetch-arm64-libs {PACKAGES}")

    def emulate(self, program, *variables):
        path = f"LD_LIBRARY_PATH={PACKAGES}/usr/lib/{TARGET}:{PACKAGES}/lib/{TARGET}"
        options = [word for variable in (path, *variables) for word in ("-E", variable)]
        return self.execute(*without_network(), "timeout", "--foreground", "-sKILL", 60,
                            "qemu-aarch64", "-L", f"/usr/{TARGET}", *options, program)

    def check(self, name, *variables):
        program = self.build(name, f"{TARGET}-{'g++' if HOSTS[name].suffix == '.cc' else 'gcc'}")
        profiled = self.emulate(program, f"LD_PRELOAD={cross_build()}", *variables)
        self.assert_unharmed(profiled, self.emulate(program))
        self.assert_true_to(name)

    def test_stacks_are_whole(self):
        self.check("two_callers", "GMON_CLOCK=thread")
        summary = self.report()["summary"]
        self.assertLess(summary["cut_seconds"], 0.05 * summary["seconds"])
