"""What the end-to-end tests share. They run against the build in $GMON_BUILD."""
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from collections import Counter, namedtuple
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
SOURCE = TESTS.parent
BUILD = Path(os.environ.get("GMON_BUILD", SOURCE if (SOURCE / "config.status").exists() else SOURCE / "build")).resolve()
LIBRARY = BUILD / "libgmonpreload.so"
GMONPROF = Path(os.environ.get("GMON_COMMAND", BUILD / "gmonprof"))
TIME_LIMIT_S = 120
GLIBC = tuple(map(int, os.confstr("CS_GNU_LIBC_VERSION").split()[1].split(".")))
LIBC_PARTS = ("-Wl,--as-needed", "-ldl", "-lrt", "-lanl", "-lutil") if GLIBC < (2, 34) else ()

Result = namedtuple("Result", "status out err cpu_s")
GprofRow = namedtuple("GprofRow", "percent self_s calls")


def clean_environment():
    unwanted = re.compile("GMON_|LD_PRELOAD|DEBUGINFOD_|MAKE|MFLAGS")
    no_cache = {"XDG_CACHE_HOME": os.devnull}  # or one test's names would reach the next
    return {name: value for name, value in os.environ.items() if not unwanted.match(name)} | no_cache


def children_cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def execute(command, cwd, env=None, stdin=b"", timeout=TIME_LIMIT_S, **options):
    """Runs a command in a process group of its own, which is killed if it hangs."""
    before = children_cpu_s()
    child = subprocess.Popen(
        [str(word) for word in command], cwd=cwd, start_new_session=True,
        env=clean_environment() | {name: str(value) for name, value in (env or {}).items()},
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
    try:
        out, err = child.communicate(stdin, timeout)
    except subprocess.TimeoutExpired:
        os.killpg(child.pid, signal.SIGKILL)
        child.communicate()
        raise AssertionError(f"hung: {command}") from None
    out, err = (text.decode(errors="surrogateescape") for text in (out, err))
    return Result(child.returncode, out, err, children_cpu_s() - before)


def wait_until(condition, what):
    deadline = time.monotonic() + TIME_LIMIT_S
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.02)
    return result


def inclusive_ms(stacks):
    totals = Counter()
    for stack, ms in stacks.items():
        for function in set(stack):
            totals[function] += ms
    return totals


def self_ms(stacks):
    totals = Counter()
    for stack, ms in stacks.items():
        totals[stack[-1]] += ms
    return totals


class Case(unittest.TestCase):
    """Each test has an empty directory, `self.dir`, in which its commands run."""
    library_path = LIBRARY
    gmonprof_path = GMONPROF

    def setUp(self):
        self.dir = Path(tempfile.mkdtemp(prefix="gmon-test-"))
        self.addCleanup(shutil.rmtree, self.dir, ignore_errors=True)

    def need(self, *programs):
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")

    def need_plugins(self, emulator="qemu-x86_64"):
        self.need(emulator)
        if "-plugin" not in self.execute(emulator, "-h").out:
            self.skipTest(f"this {emulator} cannot load plugins")

    def execute(self, *command, **options):
        return execute(command, options.pop("cwd", self.dir), **options)

    def succeed(self, *command, **options):
        result = self.execute(*command, **options)
        self.assertEqual(result.status, 0, f"{command}: {result.err}")
        return result

    def compile(self, source, *flags, compiler=None, output=None):
        """Builds a file, given relative to tests/, and returns the result's path."""
        source = TESTS / source
        compiler = compiler or ("g++" if source.suffix == ".cc" else "gcc")
        self.need(compiler)
        output = self.dir / (output or source.stem)
        self.succeed(compiler, "-O2", "-g", "-pthread", f"-I{TESTS}/hosts", f"-I{SOURCE}/include", f"-I{SOURCE}/lib",
                     source, *flags, *LIBC_PARTS, "-o", output)
        return output

    def preload(self, *command, env=None, **options):
        return self.execute(*command, env={"LD_PRELOAD": self.library_path} | (env or {}), **options)

    def profile(self, *command, status=0, **options):
        """Preloads the library into a command, which must end with `status`."""
        result = self.preload(*command, **options)
        self.assertEqual(result.status, status, f"{command}: {result.err}")
        return result

    def gmonprof(self, *arguments, **options):
        return self.succeed(self.gmonprof_path, *arguments, **options)

    def report(self, *arguments):
        return json.loads(self.gmonprof("report", "--json", *arguments).out)

    def stacks(self, *arguments):
        """Milliseconds by stack, which is a tuple of names from the outermost in."""
        stacks = Counter()
        for line in self.gmonprof("export", "--format", "folded", *arguments).out.splitlines():
            stack, _, microseconds = line.rpartition(" ")
            stacks[tuple(stack.split(";"))] += int(microseconds) / 1000
        return stacks

    def gprof_flat(self, program, *files, gprof="gprof"):
        rows = re.findall(r"^ *([\d.]+) +[\d.]+ +([\d.]+) +(?:(\d+) +[\d.]+ +[\d.]+ +)?(\S.*)$",
                          self.succeed(gprof, "-b", "-p", program, *files).out, re.M)
        return {name: GprofRow(float(percent), float(seconds), int(calls or 0))
                for percent, seconds, calls, name in rows}

    def gprof_inclusive_s(self, program, *files):
        rows = re.findall(r"^\[\d+\] +[\d.]+ +([\d.]+) +([\d.]+) +[\d+]* +(.*) \[\d+\]$",
                          self.succeed("gprof", "-b", "-q", program, *files).out, re.M)
        return {name: float(own) + float(children) for own, children, name in rows}

    def assert_near(self, value, expected, share, what=""):
        self.assertLessEqual(abs(value - expected), share * expected,
                             f"{what}: {value:.4g} is not within {share:.0%} of {expected:.4g}")
