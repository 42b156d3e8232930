"""The cost of sampling, beside gperftools and perf, at 250 Hz unless a row says otherwise."""
import json
import math
import os
import platform
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from statistics import median

from bench import GPERFTOOLS, OURS, PERF, build, elapsed, median_excess, medians, minima, number_from, run, show
from harness import GMONPROF, TESTS

SQL = """create table t(a, b, c);
with recursive n(i) as (select 1 union all select i + 1 from n where i < {rows})
insert into t select i, hex(randomblob(8)), i * 7919 % 10007 from n;
create index ib on t(b);
select count(distinct c) from t;
select count(*) from t x join t y on x.b = y.b where x.c < 3000;
"""


def around_handler(probe, command, env):
    """What the probe says of the handler's mean cost."""
    library = Path(f"{probe}.so").resolve()
    if not library.exists():
        build(f"{probe}.c", library, "-shared", "-fPIC")
    # The loader runs the constructors of later preloads first; ours starts before any.
    errors = run(command, env | {"LD_PRELOAD": f"{library}:{env['LD_PRELOAD']}"}).stderr
    return int(re.search(r"handler (\d+) ", errors)[1])


def handler_us(command, env):
    return around_handler("handler_time", command, env) / 1000


def empty_handler():
    return {"LD_PRELOAD": build("empty_handler.c", "empty.so", "-shared", "-fPIC")}


def instructions():
    if platform.machine() != "x86_64":
        return
    host = build("warm.c", "warm", TESTS / "bench/chain.c")
    for where, arguments in ("in the program", []), ("through a library", [build("chain.c", "chain.so", "-shared", "-fPIC")]):
        count = median(around_handler("handler_steps", [host, *arguments], OURS) for _ in range(3))
        show(f"instructions of a warm sample, 33 frames {where}", f"{count:,}", "", count, 1000)


def show_stolen(what, command, peers):
    """The peers are a label, a measure and a target each."""
    lost = median_excess(41, lambda: number_from(command), ours=lambda: number_from(command, OURS),
                         **{label: measure for label, measure, _ in peers})
    for label, _, most in peers:
        show(f"time taken from the host, {what}", f"{lost['ours']:.0f} us/s", f"{label} {lost[label]:.0f} us/s",
             lost["ours"] / lost[label] if min(lost["ours"], lost[label]) > 0 else math.nan, most)
    own = medians(15, ours=lambda: handler_us(command, OURS), empty=lambda: handler_us(command, empty_handler()))
    show("the handler's own time there", f"{own['ours']:.1f} us", f"empty handler {own['empty']:.1f} us")


def stolen_time():
    host, empty = build("stolen.c", "stolen"), empty_handler()
    show_stolen("32 frames deep", [host], [("gperftools", lambda: number_from([host], GPERFTOOLS), 1 / 6),
                                           ("perf", lambda: number_from([*PERF, host]), 1),
                                           ("empty handler", lambda: number_from([host], empty), 1.3)])
    trip = minima(21, ours=lambda: number_from([host, "signals"], OURS),
                  empty=lambda: number_from([host, "signals"], empty))
    show("signal round trip in a tight loop, warm rules", f"{trip['ours']:.0f} ns",
         f"empty handler {trip['empty']:.0f} ns", trip["ours"] / trip["empty"], 1.75)


def changing_stacks():
    names = ["first", "second", "third"]
    libraries = [build("chain.c", f"lib{name}.so", "-shared", "-fPIC", f"-DSELF=chain_{name}", f"-DNEXT=chain_{following}")
                 for name, following in zip(names, names[1:] + names[:1])]
    command, empty = [build("stolen.c", "changing", "-DCHANGING", "-Wl,--no-as-needed", *libraries), -26], empty_handler()
    show_stolen("a changing stack in three libraries", command, [("empty handler", lambda: number_from(command, empty), 1.6),
                                                                 ("perf", lambda: number_from([*PERF, *command]), None)])


def timeline():
    host, without = build("stolen.c", "stolen"), OURS | {"GMON_TIMELINE": "0"}
    steady = ["taskset", "-c", min(os.sched_getaffinity(0)), build("resident.c", "resident"), 2000]
    handler_us(steady, OURS)
    with ThreadPoolExecutor() as pool:  # side by side, since the machine's moods differ by more than they do
        pairs = [list(pool.map(lambda env: handler_us(steady, env), (OURS, without))) for _ in range(15)]
    ours, peer = (median(side) for side in zip(*pairs))
    show("mean handler time at real ticks, with a timeline", f"{ours:.1f} us", f"none {peer:.1f} us",
         median(one / other for one, other in pairs), 1.05)
    trip = minima(41, ours=lambda: number_from([host, "signals"], OURS),
                  without=lambda: number_from([host, "signals"], without))
    show("signal round trip, with a timeline", f"{trip['ours']:.0f} ns", f"none {trip['without']:.0f} ns",
         trip["ours"] / trip["without"], 1.05)


def budget():
    host = build("stolen.c", "stolen")
    fastest = OURS | {"GMON_HZ": "10000", "GMON_DEPTH": "65536"}
    for more in 0, 3000:
        lost = median_excess(21, lambda: number_from([host, more]), ours=lambda: number_from([host, more], fastest))["ours"]
        rate = json.loads(run([GMONPROF, "report", "--json"]).stdout)["summary"]["achieved_hz"]
        show(f"time taken with 10 kHz asked for, {32 + more:,} frames deep", f"{lost:.0f} us/s at {rate:.0f} Hz",
             "the host's own", lost / 1e6, 1 / 20)


def cold_rules():
    Path("large.cc").write_text('#include <bits/stdc++.h>\n'
                                'bool f(const char *s) { return std::regex_match(s, std::regex("a+")); }\n')
    Path("large.ii").write_text(run(["g++", "-E", "large.cc"]).stdout)
    command = [run(["g++", "-print-prog-name=cc1plus"]).stdout.strip(), "-quiet", "-O2", "-fpreprocessed", "large.ii"]

    cost = medians(3, ours=lambda: handler_us(command, OURS), gperftools=lambda: handler_us(command, GPERFTOOLS),
                   leaf=lambda: handler_us(command, OURS | {"GMON_DEPTH": "1"}))
    for what, name, most in (("mean handler time in cc1plus, rules mostly cold", "ours", 0.2),
                             ("the same, one frame deep", "leaf", None)):
        show(what, f"{cost[name]:.1f} us", f"gperftools {cost['gperftools']:.1f} us", cost[name] / cost["gperftools"], most)


def start_up():
    empty = empty_handler()
    time = medians(201, bare=lambda: elapsed(["/bin/true"]), ours=lambda: elapsed(["/bin/true"], OURS),
                   gperftools=lambda: elapsed(["/bin/true"], GPERFTOOLS), empty=lambda: elapsed(["/bin/true"], empty))
    ours, peer, least = (1000 * (time[name] - time["bare"]) for name in ("ours", "gperftools", "empty"))
    show("start-up and exit added to /bin/true", f"{ours:.2f} ms", f"gperftools {peer:.2f} ms", ours / peer, 0.08)
    show("start-up and exit added to /bin/true", f"{ours:.2f} ms", f"empty handler {least:.2f} ms", ours / least)


def lateness_of_record(command):
    result = run([GMONPROF, "record", "-o", "named", "sh", "-c", '"$@"; date +%s.%N', "sh", *command])
    return datetime.now().timestamp() - float(result.stdout.split()[-1])


def sqlite():
    command = ["sqlite3", ":memory:", ".read work.sql"]
    rows = 1000000
    for _ in range(2):
        Path("work.sql").write_text(SQL.format(rows=rows))
        rows = int(rows * 5 / elapsed(command))
    seconds = elapsed(command, OURS)
    run([*PERF, *command])
    ours, peer = (os.path.getsize(name) / 1024 for name in ("gmon.rec", "perf.data"))
    show(f"recording of sqlite3, {seconds:.1f} s", f"{ours:.0f} KiB", f"perf {peer:.0f} KiB", ours / peer, 1 / 50)
    time = medians(5, ours=lambda: elapsed([GMONPROF, "report"]),
                   perf=lambda: elapsed(["perf", "report", "--stdio", "--no-inline"]))
    show("report on that run", f"{time['ours'] * 1000:.0f} ms", f"perf report {time['perf'] * 1000:.0f} ms",
         time["ours"] / time["perf"], 1)
    late = median(lateness_of_record(command) for _ in range(5))
    run([GMONPROF, "record", "-o", "named", *command])
    named = os.path.getsize("named/gmon.rec") / 1024
    show("the same with its names, in KiB", f"{named:.0f} KiB", "", named, 300)
    show("end of record, after the program's", f"{late * 1000:.0f} ms", f"that report {time['ours'] * 1000:.0f} ms",
         late / time["ours"], 1)


def resident_memory():
    host = build("resident.c", "resident")
    size = medians(3, bare=lambda: number_from([host, 100]), ours=lambda: number_from([host, 1000], OURS),
                   long=lambda: number_from([host, 10000], OURS),
                   gperftools=lambda: number_from([host, 1000], GPERFTOOLS))
    added = {name: (value - size["bare"]) / 1024 for name, value in size.items()}
    show("resident memory added, in MiB", f"{added['ours']:.2f} MiB", f"gperftools {added['gperftools']:.2f} MiB",
         added["ours"], 3)
    show("the same, ten times longer", f"{added['long']:.2f} MiB", "the short run", added["long"] / added["ours"], 1.15)


PARTS = [instructions, stolen_time, changing_stacks, timeline, budget, cold_rules, start_up, sqlite, resident_memory]
