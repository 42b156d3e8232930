"""The PlayStation 2 port but for its SDK adapter, as MIPS III n32 code on QEMU's Malta board and R5900 code on GXemul."""
import json
import re
import struct

from harness import SOURCE, self_ms
from portcase import CALLS, QEMU, PortCase
from sources import configure_script

CPU = "-march=mips3", "-mabi=n32", "-mno-abicalls", "-fno-pic", "-G0", "-ffreestanding", "-O2"
ENTRY_OFFSET = 24
INTERNALS = [f"-I{SOURCE}/{folder}" for folder in ("include", "lib", "contrib/common", "contrib/ps2")]


class Board(PortCase):
    port, host = "ps2", "mipsel-linux-gnu"
    cpu = CPU

    def build(self, scenario, *flags, workload=("workload.c", "-DSPINS=90000", "-pg"), extra=()):
        return self.link(*self.cpu, "-nostdlib", "-static", "-no-pie", "-Wl,-Ttext-segment=0xffffffff80100000,-e,_start,-n",
                         self.cross_compile("ps2/start.S", *self.cpu), self.cross_compile("ps2/board.c", *self.cpu, *INTERNALS),
                         self.cross_compile("ps2/scenarios.c", *self.cpu, f"-DSCENARIO={scenario}", *flags),
                         self.cross_compile(workload[0], *self.cpu, *workload[1:], *flags), *extra, libraries=self.libraries)

    def read_log(self, log):
        self.log = log
        self.assertIn("workload ok", log)
        self.files = re.findall(r"^create (\S+) (\w*)$", log, re.M)
        for name, digits in self.files:
            (self.dir / name).write_bytes(bytes.fromhex(digits))


class R5900(Board):
    """GXemul's timer follows the host's time."""
    programs = ["gxemul"]
    options = "--without-sdk", "CFLAGS=-O2 -g -march=r5900 -msingle-float"
    cpu = "-march=r5900", "-msingle-float", *CPU[1:], "-DGXEMUL"
    libraries = "-Wl,--no-warn-mismatch", "-lgcc"

    def boot(self, scenario, last, *workload):
        program = self.build(scenario, workload=workload, extra=[self.cross_compile("ps2/divide.c", *self.cpu)])
        self.read_log(self.emulate_until(last, "gxemul", "-q", "-E", "testmips", "-C", "R5900", program))
        return program

    def test_whole_stacks(self):
        self.check_totals_by_chance(self.boot("own_vector", "workload ok", "game.c", "-DSPINS=20000", "-g0"), "serial.log")

    def test_counts_in_gprof(self):
        program = self.boot("whole_run", "create gmon.out ", "workload.c", "-DSPINS=200000", "-pg")
        rows = self.gprof_flat(program, "gmon.out", gprof=f"{self.host}-gprof")
        self.assertEqual({name: rows[name].calls for name in CALLS}, CALLS)
        self.assertGreater(rows["heavy"].self_s, rows["light"].self_s)


class Ps2(Board):
    programs = ["qemu-system-mips64el"]
    options = "--without-sdk", "CFLAGS=-O2 -g -march=mips3"
    libraries = ["-lgcc"]
    hottest_stacks = {("[cut]", "heavy"), ("[cut]", "light")}  # the SDK's alarm gives no link register

    def boot(self, scenario, *flags, **parts):
        """Returns the program. The files that it sent over the UART are then in the directory."""
        program = self.build(scenario, *flags, **parts)
        # QEMU 10 does not sign-extend the entry point of a 32-bit file.
        entry, = struct.unpack_from("<i", program.read_bytes(), ENTRY_OFFSET)
        self.succeed(f"{self.host}-objcopy", "-S", "-O", "elf64-tradlittlemips", f"--set-start={entry % 2**64:#x}",
                     program, "kernel.elf")
        self.emulate("qemu-system-mips64el", "-M", "malta", "-cpu", "5KEf", "-vga", "none", "-no-reboot", *QEMU,
                     "-serial", "file:serial.log", "-icount", "shift=3,sleep=off", "-kernel", "kernel.elf")
        self.read_log((self.dir / "serial.log").read_text())
        return program

    def test_offers_all_that_was_released(self):
        self.check_offers()

    def test_control_api_with_callers_from_counts_alone(self):
        program = self.boot("control_api")
        self.check_recording(program, "serial.log", True)
        for callee, caller in ("heavy", "draw"), ("light", "frame"):
            function, = json.loads(self.gmonprof("callers", "--json", "--exe", program, callee, "serial.log").out)["functions"]
            self.assertEqual([(row["name"], row["calls"], row["seconds"]) for row in function["callers"] if row.get("calls")],
                             [(caller, 100, 0)])

    def test_whole_stacks_and_slow_frames_from_a_vector_of_its_own(self):
        for debug in "-g", "-g0":
            program = self.boot("own_vector", workload=("game.c", "-DSPINS=15000", debug))
            self.check_totals(program, "serial.log")
        self.check_slow_frames(program, "serial.log")

    def test_start_up_and_exit_hooks(self):
        program = self.boot("whole_run")
        self.check_gprof(program, "gmon.out", True)
        self.assert_three_to_one(self_ms(self.stacks("--exe", program, "gmon.out.rec")))
        self.assertEqual(self.report("--exe", program, "gmon.out.rec")["summary"]["hz"], 1000)
        self.check_readme("heavy", {"game.elf": program, "gmon.out": "gmon.out", "gmon.out.rec": "gmon.out.rec"})

    def test_gprof_start_and_stop(self):
        self.check_gprof(self.boot("sessions"), "kept.out", True)
        self.assertEqual([name for name, _ in self.files], ["kept.out.rec", "kept.out"])
        self.assertNotIn("still on", self.log)

    def test_bsd_file(self):
        program = self.boot("bsd")
        self.assertEqual(struct.unpack_from("<2I", (self.dir / "gmon.out").read_bytes(), 12), (0x51879, 1000))
        self.check_gprof(program, "gmon.out", True)
        self.assert_three_to_one(self_ms(self.stacks("--exe", program, "gmon.out")))
        calls = {row["name"]: row.get("calls") for row in self.report("--exe", program, "gmon.out")["functions"]}
        self.assertEqual({name: calls[name] for name in CALLS}, CALLS)

    def test_bsd_bin_past_65535(self):
        program = self.boot("bsd_overflow", "-DRATE=10000")
        summary = self.report("--exe", program, "gmon.out.rec")["summary"]
        self.assertGreater(summary["seconds"], 7)
        self.assert_near(self.gprof_flat(program, "gmon.out", gprof=f"{self.host}-gprof")["gmon_unattributed"].self_s,
                         summary["seconds"], 0.01)

    def test_addresses_outside_the_program_are_counted(self):
        program = self.boot("wrong_addresses")
        times = self_ms(self.stacks("--exe", program, "gmon.out.rec"))
        self.assert_near(times["[dropped]"], sum(times.values()) / 2, 0.01)
        self.assertAlmostEqual(self.gprof_flat(program, "gmon.out", gprof=f"{self.host}-gprof")["gmon_unattributed"].percent,
                               50, delta=1)

    def test_example(self):
        example = self.cross_compile(SOURCE / "contrib/ps2/example.c", *CPU, "-pg")
        program = self.boot("example", "-DEXAMPLE", extra=[example])
        self.assertEqual(self_ms(self.stacks("--exe", program, "serial.log")).most_common(1)[0][0], "simulate")

    def test_mcount_brings_in_the_hooks_over_weak_ones(self):
        (self.dir / "weak.c").write_text("__attribute__((weak)) void __gprof_init(void) {} void _start(void) { __gprof_init(); }")
        self.succeed(f"{self.host}-gcc", *CPU, "-nostdlib", "-r", self.cross_compile(self.dir / "weak.c", *CPU, "-pg"),
                     f"-L{self.prefix}/lib", "-lprofglue", "-o", "linked.o")
        self.assertIn(" T __gprof_init", self.succeed(f"{self.host}-nm", "linked.o").out)

    def test_a_missing_sdk_is_named(self):
        result = self.execute(configure_script(self.dir), f"--host={self.host}", "--with-port=PS2", env={"PS2SDK": "/no where"})
        self.assertNotEqual(result.status, 0)
        self.assertIn("PS2SDK must name an installed ps2sdk, but there is no /no where/", result.err)
