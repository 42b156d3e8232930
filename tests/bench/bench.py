"""What the benchmarks share."""
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

sys.path[:0] = [str(Path(__file__).resolve().parent.parent / name) for name in ("support", "gmonprof")]
from harness import LIBRARY, SOURCE, TESTS, clean_environment  # noqa: E402

OURS = {"LD_PRELOAD": str(LIBRARY)}
GPERFTOOLS = {"LD_PRELOAD": "libprofiler.so.0", "CPUPROFILE": "gperftools.prof", "CPUPROFILE_FREQUENCY": "250"}
PERF = ["perf", "record", "-q", "-e", "cpu-clock", "-F", "250", "--call-graph", "dwarf", "-o", "perf.data", "--"]
misses = []


def run(command, env=None, stdin=""):
    return subprocess.run([str(word) for word in command], env=clean_environment() | (env or {}),
                          input=stdin, capture_output=True, text=True, check=True)


def number_from(command, env=None):
    return float(run(command, env).stdout)


def elapsed(command, env=None):
    environment = clean_environment() | (env or {})
    quiet = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_WRONLY, 0) for descriptor in (1, 2)]
    start = time.perf_counter()
    child = os.posix_spawnp(str(command[0]), [str(word) for word in command], environment, file_actions=quiet)
    if os.waitpid(child, 0)[1]:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start


def build(source, output, *flags):
    run(["gcc", "-O2", "-g", "-D_GNU_SOURCE", "-pthread", f"-I{TESTS}/hosts", f"-I{SOURCE}/include", f"-I{SOURCE}/lib",
         "-iquote", SOURCE / "src/preload", TESTS / "bench" / source, *flags, "-o", output])
    return str(Path(output).resolve())


def take_turns(summarize, rounds, measures):
    """So that the machine's moods reach all measures alike."""
    results = [{name: measure() for name, measure in measures.items()} for _ in range(rounds)]
    return {name: summarize(result[name] for result in results) for name in measures}


def medians(rounds, **measures):
    return take_turns(median, rounds, measures)


def minima(rounds, **measures):
    """For fixed work on the processor, which a guest's neighbours can slow by half but never speed up."""
    return take_turns(min, rounds, measures)


def median_excess(rounds, bare, **measures):
    """Each measure less the mean of a bare one just before and just after it."""
    excess = {name: [] for name in measures}
    before = bare()
    for _ in range(rounds):
        for name, measure in measures.items():
            value, after = measure(), bare()
            excess[name].append(value - (before + after) / 2)
            before = after
    return {name: median(values) for name, values in excess.items()}


def show(measure, ours, peer, ratio=None, most=None):
    verdict = "" if most is None else f"at most {round(most, 3):g}: {'met' if ratio <= most else 'MISSED'}"
    if most is not None and not ratio <= most:
        misses.append(measure)
    figure = "" if ratio is None else f"{ratio:.3g}" if ratio < 999 else f"{ratio:.0f}"
    print(f"| {measure} | {ours} | {peer} | {figure} | {verdict} |", flush=True)
