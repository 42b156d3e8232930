"""Runs the hosts at 10 kHz until they have taken enough samples. Usage: soak.py [SAMPLES]"""
import itertools
import sys

from hosts import HOSTS, HostCase


def prepare(name):
    case = HostCase()
    case.setUp()
    program = case.build(name)
    return case, program, case.execute(program)


def soak(case, program, bare):
    profiled = case.preload(program, env={"GMON_CLOCK": "perf", "GMON_HZ": 10000})
    case.assert_unharmed(profiled, bare)
    samples = case.report()["summary"]["samples"]
    for file in case.dir.glob("gmon.*"):
        file.unlink()
    return samples


def main(wanted=10_000_000):
    hosts = {name: prepare(name) for name in HOSTS}
    samples = failures = 0
    for number in itertools.count(1):
        for name, host in hosts.items():
            try:
                samples += soak(*host)
            except AssertionError as failure:
                failures += 1
                print(f"{name}: {failure}")
        print(f"round {number}: {samples:,} samples, {failures} failures", flush=True)
        if samples >= int(wanted) or not samples:
            break
    for case, _, _ in hosts.values():
        case.doCleanups()
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
