"""Seeded programs that measure their own true shares, and how far a profiler is from those."""
import json
import random
import re
import struct
import subprocess
import sys
import tempfile
from bisect import bisect_right
from collections import namedtuple
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "support"))
from harness import GMONPROF, LIBRARY, TESTS, execute  # noqa: E402

PARTS = ["part_0", "part_1", "part_2"]
RATES = [50, 60, 100, 125, 250, 1000]
HZ = 250

Program = namedtuple("Program", "shape count period_ns round_us seed")
Outcome = namedtuple("Outcome", "errors margins summary")  # in points of share, for each part


def looping(shape, cpu_s, round_us, dice, period_ns=0):
    return Program(shape, round(cpu_s * 1e6 / round_us), period_ns, round_us, dice.getrandbits(30))


def paced(shape, seconds, hz, dice):
    return Program(shape, round(seconds * hz), 10**9 // hz, dice.uniform(0.2, 0.6) * 1e6 / hz, dice.getrandbits(30))


def rate_of(turn):
    return RATES[turn % len(RATES)]


# Each makes the family's program for a turn, from dice and a scale of its length.
FAMILIES = {
    "steady": lambda turn, dice, scale: looping("steady", 0.4 * scale, dice.uniform(300, 6000), dice),
    "paced": lambda turn, dice, scale: paced("paced", scale, rate_of(turn), dice),
    "bursty": lambda turn, dice, scale: looping("bursty", 0.4 * scale, us := dice.uniform(500, 8000), dice,
                                                round(us * 1000)),
    "threaded": lambda turn, dice, scale: (paced("workers", scale, rate_of(turn // 2), dice) if turn % 2 else
                                           looping("threads", 0.15 * scale, dice.uniform(300, 6000), dice)),
    "short-lived": lambda turn, dice, scale: looping(("short-threads", "short-processes")[turn % 2], 0.5 * scale,
                                                     dice.uniform(1000, 6000), dice),
    "system-calls": lambda turn, dice, scale: (paced("paced-calls", scale, rate_of(turn // 2), dice) if turn % 2 else
                                               looping("calls", 0.4 * scale, dice.uniform(300, 6000), dice)),
}


def output_of(command, cwd, env=None):
    result = execute(command, cwd, env)
    if result.status:
        raise RuntimeError(f"{command}: {result.err}")
    return result.out


def shares(amounts):
    return [100 * amount / (sum(amounts) or 1) for amount in amounts]


class Bench:
    def __init__(self, directory):
        self.shapes, self.refuse_perf = (Path(directory) / name for name in ("shapes", "refuse_perf"))
        for program in self.shapes, self.refuse_perf:
            subprocess.run(["gcc", "-O2", "-g", "-pthread", "-no-pie", "-fno-omit-frame-pointer",
                            TESTS / "calibrate" / f"{program.name}.c", "-o", program], check=True)
        self.turns_per_ms = int(output_of([self.shapes, "rate"], directory))
        self.symbols = [(int(address, 16), name) for address, name in
                        re.findall(r"^(\w+) \w (\S+)$", output_of(["nm", "-n", self.shapes], directory), re.M)]

    def run(self, program, directory, prefix=(), env=None):
        """The true shares."""
        dice = random.Random(program.seed)
        lengths = [round(share * program.round_us / 100) for share in shares([dice.uniform(1, 4) for _ in PARTS])]
        out = output_of([*prefix, self.shapes, program.shape, self.turns_per_ms, program.seed, program.count,
                         program.period_ns, *lengths], directory, env)
        return shares([sum(column) for column in zip(*(map(int, line.split()) for line in out.splitlines()))])

    def ours(self, program, refuses_perf=False, options=()):
        with tempfile.TemporaryDirectory() as directory:
            prefix = [self.refuse_perf] * refuses_perf
            prefix += [GMONPROF, "record", *options, "--"] if options else ["env", f"LD_PRELOAD={LIBRARY}"]
            truth = self.run(program, directory, prefix)
            result = execute([GMONPROF, "report", "--json", "--focus", "^part_"], directory)
        if result.status or not result.out:  # it saw none of the parts, and claims nothing of them
            return Outcome(truth, [100] * len(PARTS), {})
        report = json.loads(result.out)
        rows = {row["name"]: row for row in report["functions"]}
        # A part with no sample has no row. Its margin is that of the share of 100%.
        unseen = {"total_percent": 0, "total_error": rows["main" if "main" in rows else max(
            rows, key=lambda name: rows[name]["total_percent"])]["total_error"] if rows else 100}
        found = [rows.get(part, unseen) for part in PARTS]
        return Outcome([abs(row["total_percent"] - true) for row, true in zip(found, truth)],
                       [row["total_error"] for row in found], report["summary"])

    def errors_of(self, addresses, truth):
        names = [self.symbols[bisect_right(self.symbols, (address, "~")) - 1][1] for address in addresses]
        return [abs(share - true) for share, true in zip(shares([names.count(part) for part in PARTS]), truth)]

    def perf(self, program):
        with tempfile.TemporaryDirectory() as directory:
            truth = self.run(program, directory, ["perf", "record", "-q", "-N", "-B", "-e", "cpu-clock", "-F", HZ,
                                                  "--call-graph", "dwarf,1024", "-o", "perf.data", "--"])
            frames = output_of(["perf", "script", "-i", "perf.data", "-F", "ip,sym", "--no-inline"], directory).split()
        return [abs(share - true) for share, true in zip(shares([frames.count(part) for part in PARTS]), truth)]

    def gperftools(self, program):
        addresses = []
        with tempfile.TemporaryDirectory() as directory:
            truth = self.run(program, directory, ["env", "LD_PRELOAD=libprofiler.so.0", "CPUPROFILE=profile",
                                                  f"CPUPROFILE_FREQUENCY={HZ}"])
            for file in Path(directory).glob("profile*"):
                addresses += gperftools_addresses(file.read_bytes())
        return self.errors_of(addresses, truth)


def gperftools_addresses(data):
    """After a header of five words, each stack is its count, its depth and its addresses."""
    words = struct.unpack_from(f"{len(data) // 8}Q", data)
    at = 5
    while at < len(words) and words[at]:
        count, depth = words[at:at + 2]
        yield from words[at + 2:at + 2 + depth] * count
        at += 2 + depth


def quantile(values, share):
    return sorted(values)[min(int(share * len(values)), len(values) - 1)]


def error_ratios(outcomes):
    """Each error over its margin. Up to 1, the interval holds the truth."""
    return [error / margin for outcome in outcomes for error, margin in zip(outcome.errors, outcome.margins)]


def coverage(outcomes):
    ratios = error_ratios(outcomes)
    return sum(ratio <= 1 for ratio in ratios) / len(ratios)
