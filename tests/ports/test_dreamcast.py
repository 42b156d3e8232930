"""The Dreamcast port without its SDK, on QEMU's r2d board and on GXemul's Dreamcast."""
import csv
import re
import unittest
from collections import Counter
from pathlib import Path

from harness import Case, execute, inclusive_ms
from portcase import PORTS, QEMU, PortCase
from sources import configure_script

HOST = "sh4-linux-gnu"
# Debian's compiler makes wrong code above -O0.
FLAGS = "-O0", "-ffreestanding", "-fno-pic", "-Wall", "-Wextra", "-Werror"
SPINS = 20000
LINUX_ENTRY = re.compile(r"\tmov\.l\t1f,r1\n.*?\.long\tmcount\n2:\tlds\.l\t@r15\+,pr\n", re.S)
ELF_ENTRY = "\t.align\t2\n\ttrapa\t#33\n\t.align\t2\n\t.long\t0xfffdfffd\n"  # a label that faults if it is run

# GXemul wants a window for the serial port. Its last argument ends in the descriptors to read and to write.
TERMINAL = """#!/bin/bash
descriptors=${*: -1}
descriptors=${descriptors#*@S}
eval "exec cat <&${descriptors%,*}"
"""


class Board(PortCase):
    port, host, programs = "dreamcast", HOST, ["qemu-system-sh4"]

    def build(self, main, *objects, defines=()):
        board = [self.cross_compile(f"dreamcast/{name}", *FLAGS, *defines)
                 for name in ("start.S", "r2d.c", "serial_files.c", main)]
        return self.link("-nostdlib", "-static", "-no-pie", f"-T{PORTS}/dreamcast/r2d.ld", *board, *objects)

    def boot(self, main, *objects, defines=()):
        """Runs dreamcast/MAIN on r2d, and saves the files that it writes under self.dir."""
        program = self.build(main, *objects, defines=defines)
        self.succeed(f"{HOST}-objcopy", "-O", "binary", program, "app.bin")
        # QEMU can take an interrupt that fell due in a handler 65,536 instructions late, so they must be short.
        self.emulate("qemu-system-sh4", "-M", "r2d", *QEMU, "-serial", "null", "-serial", "file:serial.log",
                     "-icount", "shift=4,sleep=off", "-kernel", "app.bin")
        self.log = (self.dir / "serial.log").read_text()
        self.assertTrue(self.log.endswith("workload ok\n"), self.log[-200:])
        for mode, path, digits in re.findall(r"^file (\w+) /(\S+) (\w*)$", self.log, re.M):
            (self.dir / path).parent.mkdir(exist_ok=True)
            with open(self.dir / path, mode) as file:
                file.write(bytes.fromhex(digits.replace("z", "00" * 64)))
        return program


class Optimized(Board):
    programs = "qemu-system-sh4", "gxemul", "g++"

    @classmethod
    def prepare(cls, directory):
        headers = Path(execute([f"{HOST}-gcc", "-print-file-name=plugin"], directory).out.strip(), "include")
        if not headers.exists():
            raise unittest.SkipTest(f"the plugin headers of {HOST}-gcc are not installed")
        result = execute(["g++", "-shared", "-fPIC", "-fno-rtti", f"-I{headers}", PORTS / "host/mend_sh_gcc.cc", "-o", "mend.so"],
                         directory)
        assert result.status == 0, result.err
        cls.flags = *FLAGS, "-O2", f"-fplugin={directory}/mend.so"
        return "--without-sdk", f"CFLAGS=-O2 -g -fno-delayed-branch -fplugin={directory}/mend.so"

    def for_qemu(self, source, *flags):
        """QEMU goes wrong when an interrupt comes in a filled delay slot."""
        return self.cross_compile(source, *self.flags, "-fno-delayed-branch", *flags)

    def test_counts(self):
        workload = self.for_qemu("workload.c", "-DSPINS=40000", "-pg", "-fno-omit-frame-pointer")
        self.check_recording(self.boot("run_workload.c", workload), "serial.log", True)

    def test_whole_stacks_and_slow_frames(self):
        for debug in "-g", "-g0":
            program = self.boot("run_workload.c", self.for_qemu("game.c", "-DSPINS=7000", debug), defines=["-DSTACKS"])
            self.check_totals(program, "serial.log")
        self.check_slow_frames(program, "serial.log")

    def test_on_gxemul(self):
        """Its timers move about a hundred times a second of the host's time, so there are few samples."""
        game = self.cross_compile("game.c", *self.flags, "-DSPINS=40000", "-g0")
        program = self.build("run_workload.c", game, defines=["-DGXEMUL", "-DSTACKS"])
        (self.dir / "terminal").write_text(TERMINAL)
        (self.dir / "terminal").chmod(0o755)
        self.emulate_until("workload ok", "gxemul", "-q", "-x", "-E", "dreamcast", program, env={"XTERM": "./terminal"})
        self.check_totals_by_chance(program, "serial.log")


class R2d(Board):
    options = "--without-sdk", "CFLAGS=-O2 -g"  # which configure must overrule

    def workload(self, *flags, spins=SPINS):
        return self.cross_compile("workload.c", *FLAGS, f"-DSPINS={spins}", *flags)

    def workload_with_traps(self):
        """Debian has no sh-elf-gcc, so its -pg entry is put in place of sh-linux's."""
        self.succeed(f"{HOST}-gcc", f"-I{self.prefix}/include", *FLAGS, f"-DSPINS={SPINS}", "-pg", "-S",
                     PORTS / "workload.c")
        assembly = self.dir / "workload.s"
        assembly.write_text(LINUX_ENTRY.sub(ELF_ENTRY, assembly.read_text()))
        self.assertNotIn("mcount", assembly.read_text())
        return self.cross_compile(assembly)

    def functions_at(self, program, addresses):
        return self.succeed(f"{HOST}-addr2line", "-f", "-e", program, *addresses).out.splitlines()[::2]

    def check_csv(self, program, path):
        table = self.gmonprof("export", "--format", "csv", "--exe", program, path).out
        header, *rows = csv.reader(table.splitlines())
        self.assertEqual(header, ["PC", "PR", "COUNT"])
        pcs, prs, counts = zip(*rows)
        pairs = Counter()
        for callee, caller, count in zip(self.functions_at(program, pcs), self.functions_at(program, prs), counts):
            pairs[caller, callee] += int(count)
        self.assertEqual(sum(pairs.values()), self.report("--exe", program, path)["summary"]["samples"])
        self.assertAlmostEqual(100 * pairs["draw", "heavy"] / sum(pairs.values()), 75, delta=3)
        self.assertAlmostEqual(100 * pairs["frame", "light"] / sum(pairs.values()), 25, delta=3)

    def test_offers_all_that_was_released(self):
        self.check_offers()

    def test_samples_go_to_the_console_when_no_file_opens(self):
        program = self.boot("run_workload.c", self.workload())
        self.check_recording(program, "serial.log", False)
        self.check_csv(program, "serial.log")

        rows = [line.split() for line in self.log.partition("COUNT\n")[2].splitlines() if line.startswith("0x")]
        counts = Counter()
        for name, (_, _, count) in zip(self.functions_at(program, [pc for pc, _, _ in rows]), rows):
            counts[name] += int(count)
        self.assert_three_to_one(counts)
        self.assertEqual(sum(counts.values()), self.report("--exe", program, "serial.log")["summary"]["samples"])

    def test_gprof_has_sampled_callers_without_pg(self):
        program = self.boot("run_workload.c", self.workload(), defines=["-DFILES"])
        self.check_gprof(program, "pc/gmon.out", False)
        graph = self.succeed(f"{HOST}-gprof", "-b", "-q", program, "pc/gmon.out").out
        for caller, callee in ("draw", "heavy"), ("frame", "light"):
            self.assertRegex(graph, rf"(\d+)/\1 +{caller} .*\n\[\d+\] .* {callee} ")
        self.check_readme("heavy", {"example.elf": program, "gmon.out": "pc/gmon.out", "gmon.out.rec": "pc/gmon.out.rec"})

    def test_gldc_interface_flushes_by_itself_and_shows_a_blocked_thread(self):
        program = self.boot("run_long.c", defines=["-DSTACKS", "-DFLUSHES"])
        stacks = self.stacks("--exe", program, "pc/game.out.rec")
        self.assert_near(sum(stacks.values()), 4000, 0.01)
        self.assert_near(stacks["main", "play", "sleep_ms", "gmon_thread_blocked"], 1000, 0.08)

        program = self.boot("run_long.c", defines=["-DSTACKS", "-DFLUSHES", "-DSTOPS"])
        report = self.report("--exe", program, "pc/game.out.rec")
        self.assertEqual(report["summary"]["warnings"], [])
        self.assert_near(report["summary"]["seconds"], 6, 0.01)
        self.assertEqual([(row["calls"], round(row["median_seconds"], 3)) for row in report["timings"]], [(300, 0.02)])
        rows = self.gprof_flat(program, "pc/game.out", gprof=f"{HOST}-gprof")
        self.assert_near(rows["gmon_thread_blocked"].self_s, 1.5, 0.08)

    def test_mcount_counts_to_files_in_pc(self):
        program = self.boot("run_workload.c", self.workload("-pg"), self.cross_compile("dreamcast/spoil.S"),
                            "-Wl,--wrap=gmon_count_call", defines=["-DFILES"])
        self.check_gprof(program, "pc/gmon.out", True)
        self.check_recording(program, "pc/gmon.out.rec", True)

    def test_traps_count(self):
        program = self.boot("run_workload.c", self.workload_with_traps(), defines=["-DTRAPS"])
        self.check_recording(program, "serial.log", True)

    def check_last_stop_has_everything(self, program, path):
        timings = {row["name"]: row["calls"] for row in self.report("--exe", program, path)["timings"]}
        self.assertEqual([timings.get(name, 0) for name in ("early", "frame", "last")], [0, 100, 1])

    def test_gldc_interface_to_files(self):
        program = self.boot("run_gldc.c", self.workload("-pg"), defines=["-DFILES"])
        self.assertEqual(self.log.count("file wb /pc/game.out "), 3)
        self.check_gprof(program, "pc/game.out", True)
        self.check_recording(program, "pc/game.out.rec", True)
        self.check_last_stop_has_everything(program, "pc/game.out.rec")

    def test_gldc_interface_to_the_console(self):
        self.check_last_stop_has_everything(self.boot("run_gldc.c", self.workload(spins=100)), "serial.log")

    def test_threads_are_told_apart(self):
        program = self.boot("run_threads.c")
        total_ms = sum(self.stacks("--exe", program, "serial.log").values())
        for thread, caller, share in ("render", "main", 75), ("9", "run_sound", 25):
            stacks = self.stacks("--exe", program, "--thread", thread, "serial.log")
            self.assertAlmostEqual(100 * sum(stacks.values()) / total_ms, share, delta=3)
            self.assertEqual(stacks.most_common(1)[0][0][-2:], (caller, "spin"))

    def test_samples_do_not_lock_onto_a_frame_loop(self):
        times = inclusive_ms(self.stacks("--exe", self.boot("run_in_step.c"), "serial.log"))
        self.assert_three_to_one({name: times[name] for name in ("heavy", "light")})

    def test_timer_keeps_time_while_masked_and_is_given_back(self):
        program = self.boot("run_timer.c")
        self.assertEqual(re.findall("^profiler_.*", self.log, re.M), [
            "profiler_init: TMU1 is in use", "profiler_init: the path must have 1 to 199 characters",
            "profiler_start: call profiler_init first"])
        report = self.report("--exe", program, "serial.log")
        timed = {row["name"]: row["total_seconds"] for row in report["timings"]}
        sampled = {row["name"]: row["self_seconds"] for row in report["functions"]}
        for block, function, seconds in ("open", "wait_ms", 0.3), ("masked", "gmon_interrupts_held_off", 0.1):
            self.assert_near(timed[block], seconds, 0.005, block)
            self.assert_near(sampled[function], seconds, 0.06, function)

    def test_no_name_can_clash_with_libgprof(self):
        symbols = self.succeed(f"{HOST}-nm", "-g", "--defined-only", "-j", self.prefix / "lib/libgmonport.a").out
        self.assertEqual({name for name in symbols.split() if not name.startswith("gmon_")},
                         {"mcount", "__cyg_profile_func_enter", "__cyg_profile_func_exit",
                          "profiler_init", "profiler_start", "profiler_stop", "profiler_clean_up"})


class Configure(Case):
    def refusal(self, **env):
        result = self.execute(configure_script(self.dir), "--host=sh-elf", "--with-port=dreamcast", env=env)
        self.assertNotEqual(result.status, 0)
        return result.err

    def test_names_what_is_wrong_with_kos_base(self):
        self.assertIn("KOS_BASE is not set", self.refusal(KOS_BASE=""))
        self.assertIn(f"KOS_BASE is {self.dir}, which is not KallistiOS", self.refusal(KOS_BASE=self.dir))
