"""Runs the hosts on the perf clock at 10 kHz, round after round, and starts none after SOAK_SECONDS."""
import itertools
import os
import time
from collections import Counter

import watchdog
from hosts import HOSTS, HostCase, directives

SECONDS = int(os.environ.get("SOAK_SECONDS", 420))
SETTINGS = {"GMON_CLOCK": "perf", "GMON_HZ": 10000}
CANNOT_OPEN_EVENTS = {"no_descriptors_left"}


class Soak(HostCase):
    def prepare(self, name):
        host = HostCase()
        host.setUp()
        self.addCleanup(host.doCleanups)
        program = host.build(name, gently=True)
        return host, program, host.run_bare(name)

    def soak(self, name, host, program, bare):
        for file in host.dir.glob("gmon.*"):
            file.unlink()
        profiled = host.preload(program, env=SETTINGS)
        self.assert_unharmed(profiled, bare)
        summary = host.report()["summary"]
        self.assertEqual(summary["clock"], "perf")
        self.assertEqual("perf clock is refused" in profiled.err, name in CANNOT_OPEN_EVENTS, profiled.err)
        return {key: summary[key] for key in ("samples", "sampled_seconds")}

    def test_hosts_are_unharmed(self):
        self.need_kernel("perf events")
        deadline, hosts, totals = time.monotonic() + SECONDS, {}, Counter()
        names = [name for name in HOSTS if all(map(self.kernel_allows, directives(name, "needs")))]
        for name in itertools.cycle(names):
            watchdog.announce(f"soak of {name}")
            with self.subTest(name):
                hosts[name] = hosts.get(name) or self.prepare(name)
                totals.update(self.soak(name, *hosts[name]), runs=1)
            if time.monotonic() > deadline:
                break
        print(f"# {totals['samples']:,} samples in {totals['runs']} runs of {len(hosts)} hosts, out of {len(HOSTS)}")
        self.assert_outran_the_tick(totals)
