"""How gmonprof report grows with its input."""
from pathlib import Path

from bench import elapsed, medians, run, show
from harness import GMONPROF
from synthetic import Program, write_distinct_stacks


def compare(what, small, large):
    time = medians(5, small=lambda: elapsed([GMONPROF, "report", small]),
                   large=lambda: elapsed([GMONPROF, "report", large]))
    show(f"report on {what}", f"{time['large']:.2f} s", f"a tenth of that {time['small']:.3f} s",
         time["large"] / time["small"], 12)
    peak = int(run(["/usr/bin/time", "-f", "%M", GMONPROF, "report", large]).stderr) / 1024
    show("its peak memory, in MiB", f"{peak:.0f} MiB", "", peak, 500)


def program():
    return Program(Path("app").resolve(), [f"function_{i}" for i in range(2000)])


def many_recordings():
    app = program()
    for count in 100, 1000:
        Path(f"run{count}").mkdir()
        for pid in range(1, count + 1):
            write_distinct_stacks(Path(f"run{count}/gmon.rec.{pid}"), app, 1000, pid=pid, is_first=pid == 1)
    compare("1,000 recordings of 1,000 stacks", "run100", "run1000")


def many_stacks():
    app = program()
    for count in 100000, 1000000:
        write_distinct_stacks(Path(f"{count}.rec"), app, count)
    compare("1,000,000 distinct stacks", "100000.rec", "1000000.rec")


PARTS = [many_recordings, many_stacks]
