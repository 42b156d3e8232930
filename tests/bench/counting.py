"""The cost of exact counts, beside glibc's mcount and uftrace."""
import os
from pathlib import Path

from bench import OURS, build, minima, number_from, run, show
from harness import children_cpu_s

CALLS = 18000000


def bare_hooks():
    return {"LD_PRELOAD": build("bare_hooks.c", "bare_hooks.so", "-shared", "-fPIC")}


def added_per_call(flag, peer_name, peer_cost, floor_name, rounds, most):
    bare, built, floor = build("call_bound.c", "bare"), build("call_bound.c", "built", flag), bare_hooks()
    cost = minima(rounds, bare=lambda: number_from([bare, 1]), peer=lambda: peer_cost(built),
                  floor=lambda: number_from([built, 1], floor), two=lambda: number_from([built, 2], OURS),
                  ours=lambda: number_from([built, 1], OURS))
    ours, peer, least = (cost[name] - cost["bare"] for name in ("ours", "peer", "floor"))
    show(f"added per call with {flag}", f"{ours:.1f} ns", f"{peer_name} {peer:.1f} ns", ours / peer, most)
    show(f"added per call with {flag}", f"{ours:.1f} ns", f"{floor_name} {least:.1f} ns", ours / least)
    show(f"per call with {flag}, two threads", f"{cost['two']:.1f} ns", f"one thread {cost['ours']:.1f} ns",
         cost["two"] / cost["ours"], 1.15)


def call_counts():
    added_per_call("-pg", "glibc", lambda built: number_from([built, 1]), "an empty hook", 15, 0.33)


def uftrace_cost(built):
    """With its recorder, which is a second process."""
    before = children_cpu_s()
    run(["uftrace", "record", "--no-libcall", "--no-event", built, 1])
    return (children_cpu_s() - before) * 1e9 / CALLS


def timed_functions():
    added_per_call("-finstrument-functions", "uftrace", uftrace_cost, "two counter reads", 5, 0.2)
    ours = os.path.getsize("gmon.rec") / 2**20
    peer = sum(file.stat().st_size for file in Path("uftrace.data").iterdir()) / 2**20
    show("file after 18 million calls, in MiB", f"{ours:.3f} MiB", f"uftrace {peer:.0f} MiB", ours, 1)


def blocks():
    host = build("block_bound.c", "block_bound")
    cost = minima(21, ours=lambda: number_from([host], OURS), reads=lambda: number_from([host, "reads"]),
                  without=lambda: number_from([host], OURS | {"GMON_TIMELINE": "0"}))
    for peer, label, most in ("reads", "two counter reads", 1.5), ("without", "no timeline", None):
        show("a pass through an empty block", f"{cost['ours']:.1f} ns", f"{label} {cost[peer]:.1f} ns",
             cost["ours"] / cost[peer], most)


PARTS = [call_counts, timed_functions, blocks]
