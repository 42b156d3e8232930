"""Builds and judges the programs of tests/hosts, as the comment at the head of each directs.

expect:  inclusive CPU time of functions in milliseconds, true to within a quarter
warns:   the only messages that the library may print, as a pattern
flags:   for the compiler
library: a shared library to build from the same file, and its flags
"""
import re

from harness import LIBRARY, TESTS, Case, inclusive_ms

HOSTS = {path.stem: path for path in sorted((TESTS / "hosts").glob("*.c*")) if path.name[0] != "."}
TOLERANCE = 0.25
NEGLIGIBLE_MS = 40


def directives(name, kind):
    return re.findall(rf"\* {kind}: (.*?)(?: \*/)?$", HOSTS[name].read_text(), re.M)


def for_each(names):
    """Gives a class one test for each name, which calls its `check`."""
    def add_tests(case):
        for name in names:
            setattr(case, f"test_{name}", lambda self, name=name: self.check(name))
        return case
    return add_tests


class HostCase(Case):
    slack_ms = 0

    def build(self, name, compiler=None):
        for line in directives(name, "library"):
            output, *flags = line.split()
            (self.dir / output).parent.mkdir(exist_ok=True)
            self.compile(HOSTS[name], "-shared", "-fPIC", *flags, compiler=compiler, output=output)
        self.compile(HOSTS[name], *" ".join(directives(name, "flags")).split(), compiler=compiler)
        return f"./{name}"

    def need_perf_events(self):
        self.need("perf")
        if self.execute("perf", "stat", "-e", "task-clock:u", "true").status:
            self.skipTest("the kernel refuses perf events")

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
            self.assertAlmostEqual(measured[function], ms, msg=function,
                                   delta=TOLERANCE * ms + self.slack_ms if ms else NEGLIGIBLE_MS)

    def assert_true_to(self, name):
        pairs = re.findall(r"(\w+)=(\d+)", directives(name, "expect")[0])
        self.assert_times({function: int(ms) for function, ms in pairs})

    def assert_told(self, result, text):
        self.assertRegex(result.err, f"(?m)^gmonpreload: .*{text}")
