"""The cost of exact counts, beside glibc's mcount and uftrace."""
import os
from pathlib import Path

from bench import OURS, build, minima, number_from, run, show
from harness import children_cpu_s

CALLS = 18000000


def added_per_call(flag, peer_name, peer_cost, rounds, most):
    bare, built = build("call_bound.c", "bare"), build("call_bound.c", "built", flag)
    cost = minima(rounds, bare=lambda: number_from([bare, 1]), peer=lambda: peer_cost(built),
                  two=lambda: number_from([built, 2], OURS), ours=lambda: number_from([built, 1], OURS))
    ours, peer = cost["ours"] - cost["bare"], cost["peer"] - cost["bare"]
    show(f"added per call with {flag}", f"{ours:.1f} ns", f"{peer_name} {peer:.1f} ns", ours / peer, most)
    show(f"per call with {flag}, two threads", f"{cost['two']:.1f} ns", f"one thread {cost['ours']:.1f} ns",
         cost["two"] / cost["ours"], 1.15)


def call_counts():
    added_per_call("-pg", "glibc", lambda built: number_from([built, 1]), 15, 1 / 3)


def uftrace_cost(built):
    """With its recorder, which is a second process."""
    before = children_cpu_s()
    run(["uftrace", "record", "--no-libcall", "--no-event", built, 1])
    return (children_cpu_s() - before) * 1e9 / CALLS


def timed_functions():
    added_per_call("-finstrument-functions", "uftrace", uftrace_cost, 5, 1 / 8)
    ours = os.path.getsize("gmon.rec") / 2**20
    peer = sum(file.stat().st_size for file in Path("uftrace.data").iterdir()) / 2**20
    show("file after 18 million calls, in MiB", f"{ours:.3f} MiB", f"uftrace {peer:.0f} MiB", ours, 1)


PARTS = [call_counts, timed_functions]
