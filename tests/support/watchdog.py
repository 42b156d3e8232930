"""Holds a test and all that it starts to limits. Usage: watchdog.py PROGRAM [ARGUMENT...]

It counts for itself, because RLIMIT_NPROC does not bind root, and RLIMIT_AS breaks sanitizers, Java and Go.
GMON_TEST_LIMITS changes any of them, as in "seconds=900 tasks=100".
"""
import contextlib
import ctypes
import os
import resource
import select
import signal
import sys
import time
from collections import defaultdict, namedtuple

from harness import BUILD

JOURNAL = BUILD / "tests-started.log"
PR_SET_CHILD_SUBREAPER = 36
POLL_S = 0.2
MIB = 1 << 20

# Tasks are processes and threads; one host has 2,000. The plugin's recording is a sparse file of 1 GiB.
Limits = namedtuple("Limits", "tasks memory_mib file_mib seconds", defaults=(2500, 4096, 2048, 600))
Process = namedtuple("Process", "pid threads resident_bytes")

announcements = None  # in the guarded process, the pipe to its watchdog


def limits_from_environment():
    pairs = (word.split("=") for word in os.environ.get("GMON_TEST_LIMITS", "").split())
    return Limits(**{name: int(value) for name, value in pairs})


def announce(name):
    """Puts the name on the disk, in case the machine stops, and starts the time limit again."""
    with open(JOURNAL, "a") as journal:
        print(time.strftime("%F %T"), name, file=journal, flush=True)
        os.fsync(journal.fileno())
    os.write(announcements, f"{name}\n".encode())


def descendants():
    children = defaultdict(list)
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as stat:
            fields = stat.read().rpartition(b")")[2].split()
            children[int(fields[1])].append(Process(int(pid), int(fields[17]), int(fields[21]) * resource.getpagesize()))
    found = children.pop(os.getpid(), [])
    for process in found:
        found += children.pop(process.pid, [])
    return found


def reap():
    """The exit status of each child that has ended, by pid."""
    statuses = {}
    with contextlib.suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            statuses[ended[0]] = os.waitstatus_to_exitcode(ended[1])
    return statuses


def end_descendants():
    while processes := descendants():
        for process in processes:
            with contextlib.suppress(ProcessLookupError):
                os.kill(process.pid, signal.SIGKILL)
        time.sleep(0.01)
        reap()


def excess(limits, seconds):
    processes = descendants()
    used = {"tasks": sum(process.threads for process in processes), "seconds": seconds,
            "memory_mib": sum(process.resident_bytes for process in processes) / MIB}
    return ", ".join(f"{name}={getattr(limits, name)}" for name in used if used[name] > getattr(limits, name))


def latest_name(pipe):
    return os.read(pipe, 1 << 16).decode().splitlines()[-1]


def watch(child, pipe, name, limits):
    start, child_end = time.monotonic(), os.pidfd_open(child)
    while child not in (statuses := reap()):
        if pipe in select.select([pipe, child_end], [], [], POLL_S)[0]:
            name, start = latest_name(pipe), time.monotonic()
        if passed := excess(limits, time.monotonic() - start):
            end_descendants()
            if select.select([pipe], [], [], 0)[0]:
                name = latest_name(pipe)
            print(f"Bail out! {name} went over the limit {passed}", flush=True)
            return 1
    return statuses[child] if statuses[child] >= 0 else 128 - statuses[child]


def lower_limit(kind, most):
    resource.setrlimit(kind, [most if now == resource.RLIM_INFINITY else min(now, most) for now in resource.getrlimit(kind)])


def guard(name):
    """Returns in a child. The parent watches it, ends whatever it leaves running, and exits as it did."""
    global announcements
    limits = limits_from_environment()
    # Orphans come to us, so nothing leaves the count by losing its parent.
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1), 0, 0, 0):
        sys.exit("cannot become a subreaper")
    pipe, announcements = os.pipe()
    if child := os.fork():
        for number in signal.SIGHUP, signal.SIGTERM:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
        try:
            sys.exit(watch(child, pipe, name, limits))
        finally:
            end_descendants()
    lower_limit(resource.RLIMIT_FSIZE, limits.file_mib * MIB)
    lower_limit(resource.RLIMIT_CORE, 0)
    announce(name)


if __name__ == "__main__":
    guard(sys.argv[1])
    os.execvp(sys.argv[1], sys.argv[1:])
