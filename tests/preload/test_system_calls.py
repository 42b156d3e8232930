"""The library's own system calls: any may fail, and a sandbox is checked against them all."""
import errno
import platform
import re
import time
from collections import Counter, defaultdict

from harness import LIBRARY, SOURCE
from hosts import HostCase

PRELOAD = SOURCE / "src/preload"
MMAP, FCNTL, TIMER_CREATE, TIMER_SETTIME, RT_TGSIGQUEUEINFO, PERF_EVENT_OPEN = (
    9, 72, 222, 223, 297, 298)

# A call that is made for each sample is failed this often, and then only its last few times.
MOST_TURNS = 14
WORK_MS, CHILD_MS, TASKS = 60, 15, 3  # of whole_life.c
MOST_TRIES = 4


class FailedCalls(HostCase):
    def run_failing(self, clock, number, nth):
        for file in self.dir.glob("gmon.*"):
            file.unlink()
        result = self.execute("./fail_call", number, nth, errno.ENOMEM, "env",
                              f"LD_PRELOAD={LIBRARY}", f"GMON_CLOCK={clock}", "./whole_life")
        return result, (self.dir / "calls").read_text().split()

    def fail_each(self, clock, only=None):
        if platform.machine() != "x86_64":
            self.skipTest("fail_call.c knows the registers of x86-64 only")
        self.compile("preload/fail_call.c")
        bare = self.execute(self.compile("preload/whole_life.c"))
        self.assertEqual(bare.status, 3)
        calls = Counter(self.run_failing(clock, -1, 0)[1])
        if only:
            calls = {number: calls[str(number)] for number in only}
        self.assertGreater(min(calls.values()), 0)
        quiet_failures = 0
        for number, count in calls.items():
            for nth in sorted({*range(1, count + 1)[:MOST_TURNS], *range(1, count + 1)[-3:]}):
                with self.subTest(f"call {number}, turn {nth}"):
                    quiet_failures += self.fail_one(clock, number, nth, bare)
        self.assertGreater(quiet_failures, 0)

    def fail_one(self, clock, number, nth, bare):
        """With no message it must have all the work, and no more time than the run took. A short child's time is
        right only on average, so a run that falls short there is tried again. True if the call failed quietly."""
        for _ in range(MOST_TRIES):
            start = time.monotonic()
            result, made = self.run_failing(clock, number, nth)
            # The kernel runs a CPU timer that is due as it stops a call for a tracer, and the call then fails.
            if clock != "wall" and "usleep(10000) = -1" in result.out:
                continue
            most_s = TASKS * (time.monotonic() - start) if clock == "wall" else result.cpu_s
            self.assert_unharmed(result, bare)
            # How often a call is made varies, so a late turn may not come.
            self.assertEqual(f"{number}*" in made, sum(call.rstrip("*") == str(number) for call in made) >= nth)
            if "gmonpreload: " in result.err:
                return False
            self.assertTrue((self.dir / "gmon.out").exists())
            total_ms = sum(self.stacks().values())
            self.assertGreater(total_ms, 0.9 * (WORK_MS - CHILD_MS))
            self.assertLess(total_ms, 1000 * most_s)
            if total_ms > 0.9 * WORK_MS:
                return f"{number}*" in made
        self.fail(f"too little time, or a sleep cut short, in each try: {result.out}")

    def test_default_clock(self):
        self.fail_each("auto")

    def test_perf_clock(self):
        self.need_kernel("perf events")
        self.fail_each("perf", only=[MMAP, FCNTL, PERF_EVENT_OPEN])

    def test_wall_clock(self):
        self.fail_each("wall", only=[TIMER_CREATE, TIMER_SETTIME, RT_TGSIGQUEUEINFO])


class Source(HostCase):
    def test_sandbox_knows_every_call(self):
        of_one_source = {"getsockopt", "perf_event_open"}
        never_under_a_filter = {"ioctl"}
        source = "".join(file.read_text() for file in PRELOAD.rglob("*.[ch]"))
        made = set(re.findall(r"(?<!define )\bSYS\((\w+)", source)) | {"rt_sigreturn"}
        listed = set(re.findall(r"\bSYS_(\w+)", (PRELOAD / "lifecycle/sandbox.c").read_text()))
        self.assertEqual(set(re.findall(r"own_system_call = SYS_(\w+)", source)), of_one_source)
        self.assertEqual(made - of_one_source - never_under_a_filter, listed)

    def test_handler_imports_only_what_is_safe_in_it(self):
        code = self.succeed("objdump", "-d", LIBRARY).out
        references = defaultdict(set)
        for name, body in re.findall(r"^\w+ <([^>]+)>:\n((?:.+\n)+)", code, re.M):
            references[name] |= set(re.findall(r"<([\w.]+(?:@plt)?)>", body))
        # libunwind calls read_memory and find_procedure; a host's handler may call _exit.
        waiting = ["on_signal", "on_tick", "start_thread", "stop_thread", "charge_wait",
                   "relay", "read_memory", "find_procedure", "life_finish"]
        reached = set()
        while waiting:
            reached.add(name := waiting.pop())
            waiting += references[name] - reached
        self.assertIn("gmon_table_find", reached)
        self.assertEqual({name.removesuffix("@plt") for name in reached if "@" in name},
                         {"_dl_find_object", "getauxval", "strerrordesc_np", "__errno_location"})
