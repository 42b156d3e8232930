"""Builds and judges the programs of tests/hosts, as the comment at the head of each directs.

expect:  inclusive CPU time of functions in milliseconds, true to within a quarter
warns:   the only messages that the library may print, as a pattern
ends:    its exit status if that is not 0, or minus the signal that kills it
needs:   what the kernel must allow, as kernel_allows.c names it
gently:  compiler flags for fewer threads, at rates where each has a fast timer or a perf event
flags:   for the compiler
library: a shared library to build from the same file, and its flags
"""
import re
from contextlib import suppress
from pathlib import Path

from harness import LIBRARY, TESTS, Case, inclusive_ms

HOSTS = {path.stem: path for path in sorted((TESTS / "hosts").glob("*.c*")) if path.name[0] != "."}
TOLERANCE = 0.25
NEGLIGIBLE_MS = 40
FASTEST_TICK_HZ = 1000
RUNS_IF_UNSURE = 3


class Unsure(AssertionError):
    """A time is off, but by no more than the profile itself calls estimated or doubtful."""


def run_until_sure(check, *arguments):
    """On a crowded machine the ticks can miss a thread. Any other miss fails at once."""
    for _ in range(RUNS_IF_UNSURE - 1):
        with suppress(Unsure):
            return check(*arguments)
    return check(*arguments)


def directives(name, kind):
    return re.findall(rf"\* {kind}: (.*?)(?: \*/)?$", HOSTS[name].read_text(), re.M)


def ending(name):
    return int(*directives(name, "ends"))


def for_each(names):
    """Gives a class one test for each name, which calls its `check`."""
    def add_tests(case):
        for name in names:
            setattr(case, f"test_{name}", lambda self, name=name: run_until_sure(self.check, name))
        return case
    return add_tests


class HostCase(Case):
    slack_ms = 0

    def build(self, name, compiler=None, gently=False, extra_flags=()):
        for feature in directives(name, "needs"):
            self.need_kernel(feature)
        for line in directives(name, "library"):
            output, *flags = line.split()
            (self.dir / output).parent.mkdir(exist_ok=True)
            self.compile(HOSTS[name], "-shared", "-fPIC", *flags, compiler=compiler, output=output)
        flags = directives(name, "flags") + directives(name, "gently") * gently
        self.compile(HOSTS[name], *" ".join(flags).split(), *extra_flags, compiler=compiler)
        return f"./{name}"

    def kernel_allows(self, feature):
        status = self.execute(self.compile("preload/kernel_allows.c"), feature).status
        self.assertIn(status, (0, 1), feature)
        return status == 0

    def need_kernel(self, feature):
        if not self.kernel_allows(feature):
            self.skipTest(f"the kernel refuses {feature}")

    def need_unasked_perf_events(self):
        """Under any seccomp filter, the library opens none by itself."""
        self.need_kernel("perf events")
        if not re.search(r"Seccomp:\s*0", Path("/proc/self/status").read_text()):
            self.skipTest("the kernel refuses perf events")

    def run_bare(self, name):
        """A host that gave up early would do the same under the profiler, and prove nothing."""
        bare = self.execute(f"./{name}")
        self.assertEqual(bare.status, ending(name), bare.out + bare.err)
        return bare

    def check_host(self, name):
        profiled = self.preload(self.build(name))
        self.assertEqual(profiled.status, ending(name), profiled.out + profiled.err)
        if profiled[:2] != self.execute(f"./{name}", env={"HOST_IS_HURRIED": 1})[:2]:  # some need their whole time
            self.assert_unharmed(profiled, self.run_bare(name))
        for message in re.findall("gmonpreload: .*", profiled.err):
            self.assertRegex(message, "".join(directives(name, "warns")) or "^$")
        self.assert_true_to(name)

    def under_strace(self, *arguments, **settings):
        """Profiles the command that ends `arguments`. The trace goes to the file `trace`."""
        self.need("strace")
        variables = [f"-E{name}={value}" for name, value in settings.items()]
        return self.execute("strace", "-f", "-o", "trace", "-e", "signal=none",
                            f"-ELD_PRELOAD={LIBRARY}", *variables, *arguments)

    def assert_unharmed(self, profiled, bare):
        self.assertEqual((profiled.status, profiled.out), (bare.status, bare.out), profiled.err)

    def assert_times(self, expected, *paths):
        measured = inclusive_ms(self.stacks(*paths))
        for function, ms in expected.items():
            miss = abs(measured[function] - ms) - (TOLERANCE * ms + self.slack_ms if ms else NEGLIGIBLE_MS)
            if miss > 0:
                summary = self.report(*paths)["summary"]
                unsure_ms = 1000 * (summary["estimated_seconds"] + summary["doubtful_seconds"])
                raise (Unsure if miss <= unsure_ms else AssertionError)(
                    f"{function} has {measured[function]:.0f} ms, not {ms}; {unsure_ms:.0f} ms of the run are unsure")

    def assert_true_to(self, name):
        pairs = re.findall(r"(\w+)=(\d+)", directives(name, "expect")[0])
        self.assertTrue(pairs, f"{name} expects nothing")
        self.assert_times({function: int(ms) for function, ms in pairs})

    def assert_outran_the_tick(self, summary):
        """A CPU-time timer runs beside each perf event, so only the rate shows that the event fired."""
        self.assertGreater(summary["samples"], 2 * FASTEST_TICK_HZ * summary["sampled_seconds"])

    def assert_told(self, result, text):
        self.assertRegex(result.err, f"(?m)^gmonpreload: .*{text}")
