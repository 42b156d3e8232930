"""The counting stubs of aarch64, under qemu-user."""
import test_calls
from aarch64 import EmulatedCase, cross_build


class Aarch64(EmulatedCase):
    def test_counts_arguments_and_longjmp_under_qemu(self):
        def emulate(program, *arguments):
            return self.emulate(program, f"LD_PRELOAD={cross_build()}", arguments=arguments)

        cross = {"compiler": "aarch64-linux-gnu-gcc"}
        sysroot = ["--sysroot", "/usr/aarch64-linux-gnu"]
        run = emulate(self.compile("counting/calls.c", "-pg", **cross))
        test_calls.CallCounts.check_counts(self, test_calls.CallCounts.calls(self, *sysroot), run)
        bare = self.succeed(self.compile("counting/arguments.c")).out
        self.assertEqual(emulate(self.compile("counting/arguments.c", "-pg", **cross)).out, bare)
        run = emulate(self.compile("counting/timed.cc", "-finstrument-functions", compiler="aarch64-linux-gnu-g++"), "longjmp")
        rows = {row["name"]: row for row in self.report(*sysroot)["timings"]}
        self.assertEqual((run.status, bool(run.out)), (0, True), run.err)
        for name, seconds in map(str.split, run.out.splitlines()):
            self.assert_near(rows[name]["self_seconds"], float(seconds), 0.25, name)
