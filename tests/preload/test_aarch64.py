"""Cross-builds the library and runs hosts under qemu-user."""
from aarch64 import TARGET, EmulatedCase, cross_build
from harness import BUILD
from hosts import HOSTS, HostCase, ending, for_each

# The others exec, or need what qemu-user lacks or a library that is not unpacked.
EMULATED = """alternate_stack before_main busy_handler closes_fds coroutines deep_recursion
    dlopen_churn exceptions exit_among_threads fork_child generated_code masked_workers own_sigprof
    plugin reset_signals reused_addresses segfault sigkill signal_storm small_stack thread_endings
    threads two_callers underscore_exit wrong_tables""".split()


class EmulatedHosts:
    slack_ms = 60  # translating code, ours too, is CPU time that no host asked for

    def check(self, name, *variables):
        program = self.build(name, f"{TARGET}-{'g++' if HOSTS[name].suffix == '.cc' else 'gcc'}")
        profiled = self.emulate(program, f"LD_PRELOAD={cross_build()}", *variables)
        if profiled[:2] != self.emulate(program, "HOST_IS_HURRIED=1")[:2]:
            self.assert_unharmed(profiled, self.emulate(program))
        self.assertEqual(profiled.status, ending(name))
        self.assertNotIn("libunwind", profiled.err)
        self.assert_true_to(name)

    def test_stacks_are_whole(self):
        self.check("two_callers", "GMON_CLOCK=thread")
        summary = self.report()["summary"]
        self.assertLess(summary["cut_seconds"], 0.05 * summary["seconds"])

    def test_stacks_with_signed_return_addresses_are_whole(self):
        program = self.compile(HOSTS["two_callers"], "-mbranch-protection=standard", compiler=f"{TARGET}-gcc")
        self.emulate(program, f"LD_PRELOAD={cross_build()}", "GMON_CLOCK=thread")
        self.assert_true_to("two_callers")
        summary = self.report()["summary"]
        self.assertLess(summary["cut_seconds"], 0.05 * summary["seconds"])


@for_each(EMULATED)
class Aarch64(EmulatedHosts, EmulatedCase, HostCase):
    pass


@for_each(["busy_handler", "exceptions", "generated_code", "wrong_tables"])
class WithLibunwindOfDebian13(EmulatedHosts, EmulatedCase, HostCase):
    packages = BUILD / "arm64-13"
