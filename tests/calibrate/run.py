"""Checks that the printed 95% intervals hold, and prints the table of docs/benchmarks.md."""
import argparse
import os
import random
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from math import sqrt
from statistics import fmean

from families import FAMILIES, Bench, coverage, error_ratios, quantile

LEAST_COVERAGE = 0.9
MOST_EXCESS_WIDTH = 2
REFUSED = "paced-no-perf"


@contextmanager
def machine(is_busy):
    """A busy one has a spinning process for each processor."""
    spinners = [subprocess.Popen(["sh", "-c", "while kill -0 $PPID; do :; done"])
                for _ in os.sched_getaffinity(0) if is_busy]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def typical(errors):
    return f"{sqrt(fmean(error ** 2 for error in errors)):.1f}" if errors else "-"


def measure(bench, family, is_busy, options):
    """Prints a row, and returns whether it meets the targets."""
    dice = random.Random(f"{options.seed} {family} {is_busy}")
    make = FAMILIES["paced" if family == REFUSED else family]
    programs = [make(turn, dice, options.scale) for turn in range(options.runs // 2)]
    for_peers = programs[:0 if family == REFUSED else options.peer_runs // 2]
    with machine(is_busy):
        outcomes = [bench.ours(program, family == REFUSED, options.record) for program in programs]
        peers = [[error for program in for_peers for error in peer(program)] for peer in (bench.perf, bench.gperftools)]
    for program, outcome in zip(programs, outcomes) if options.verbose else ():
        print(program.shape, program.period_ns, round(program.round_us), outcome.summary.get("clock"),
              *(f"{error:.1f}/{margin:.1f}" for error, margin in zip(outcome.errors, outcome.margins)), file=sys.stderr)
    held = coverage(outcomes)
    width = 1 / quantile(error_ratios(outcomes), LEAST_COVERAGE)
    is_met = held >= LEAST_COVERAGE and (width <= MOST_EXCESS_WIDTH or family == REFUSED)
    print(f"| {family} | {'busy' if is_busy else 'idle'} | {held:.0%} | {width:.2f} | "
          f"{typical([error for outcome in outcomes for error in outcome.errors])} | "
          f"{' | '.join(map(typical, peers))} |{'' if is_met else ' MISSED'}", flush=True)
    return is_met


def main():
    names = [*FAMILIES, REFUSED]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=f"of {', '.join(names)}; default: all")
    parser.add_argument("--runs", type=int, default=200, help="for each family, half of them on a busy machine")
    parser.add_argument("--peer-runs", type=int, default=48, help="how many of those programs the peers run too")
    parser.add_argument("--scale", type=float, default=1, help="makes each program that many times as long")
    parser.add_argument("--record", type=str.split, default=[], help="options for gmonprof record")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--verbose", action="store_true", help="show each run's errors and margins")
    options = parser.parse_args()
    if unknown := set(options.families) - set(names):
        parser.error(f"no such family: {', '.join(unknown)}")
    if options.runs < 2:
        parser.error("--runs must be 2 or more")
    print("| family | machine | interval holds | width over need | our error | perf's | gperftools' |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as directory:
        bench = Bench(directory)
        results = [measure(bench, family, is_busy, options)
                   for family in options.families or names for is_busy in (False, True)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
