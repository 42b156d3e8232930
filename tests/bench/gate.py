"""How often gmonprof compare is right, on sqlite3 with another processor kept busy. Takes up to a minute a trial."""
import json
import os
import subprocess
import time
from collections import Counter
from statistics import median

from bench import run, show
from harness import GMONPROF, clean_environment

SELF_TRIALS, SLOWER_TRIALS = (int(count) for count in os.environ.get("GATE_TRIALS", "50 20").split())
THRESHOLD = "2"
WORK = """create table t(a, b);
with recursive c(x) as (select 1 union all select x + 1 from c where x < 60000)
    insert into t select x, hex(x * 2654435761 % 1000003) from c;
create index i on t(b);
select count(*) from t a join t b on a.b = b.b;
"""


def command(rounds):
    """One function does the hashing, so a tenth more rounds make it a tenth slower."""
    hashing = f"select count(sha3(zeroblob(50000 + value % 2))) from generate_series(1, {round(rounds)})"
    return f"sqlite3 :memory: '.read work.sql' '{hashing}'"


def find_a_third():
    size = 280
    for _ in range(2):
        run([GMONPROF, "record", "--hz", 2000, "--runs", 20, "--", "sh", "-c", command(size)])
        hasher = json.loads(run([GMONPROF, "report", "--json"]).stdout)["functions"][0]
        size *= (100 - hasher["self_percent"]) / hasher["self_percent"] / 2
    return size, hasher["name"]


def trials(count, old, new, hasher):
    outcomes, seconds = Counter(), []
    for _ in range(count):
        start = time.monotonic()
        result = subprocess.run([GMONPROF, "compare", "--json", "--fail-above", THRESHOLD, old, new],
                                env=clean_environment(), capture_output=True, text=True)
        seconds.append(time.monotonic() - start)
        changes = json.loads(result.stdout)
        row, = (row for row in changes["functions"] if row["name"] == hasher)
        outcomes[result.returncode] += 1
        outcomes["named"] += result.returncode == 1 and row["significant"]
        print(f"<!-- status {result.returncode}, {changes['whole']['old_runs']} runs in {seconds[-1]:.0f} s; the function has "
              f"{row['old_self_seconds'] / changes['whole']['old_self_seconds']:.0%} and changed by "
              f"{row['change_percent']:+.1f} ±{row['noise_percent']:.1f} -->", flush=True)
    return outcomes, median(seconds)


def gate():
    with open("work.sql", "w") as work:
        work.write(WORK)
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as rival:
        try:
            size, hasher = find_a_third()
            if SELF_TRIALS:
                outcomes, seconds = trials(SELF_TRIALS, command(size), command(size), hasher)
                wrong = SELF_TRIALS - outcomes[0]
                show("false alarms of compare", f"{wrong} of {SELF_TRIALS}, in {seconds:.0f} s each", "",
                     wrong / SELF_TRIALS, 1 / 50)
            if SLOWER_TRIALS:
                outcomes, seconds = trials(SLOWER_TRIALS, command(size), command(1.1 * size), hasher)
                missed = SLOWER_TRIALS - outcomes["named"]
                show("slowdowns that it missed", f"{missed} of {SLOWER_TRIALS}, in {seconds:.0f} s each", "",
                     missed / SLOWER_TRIALS, 1 / 10)
        finally:
            rival.kill()


PARTS = [gate]
