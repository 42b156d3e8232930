"""The GameCube port without libogc, on Dolphin."""
from harness import SOURCE
from portcase import PortCase

CPU = "-mcpu=750", "-O2", "-ffreestanding", "-fno-pic", "-msdata=none"
SETTINGS = {"Logger.ini": "[Logs]\nOSREPORT = True\n[Options]\nVerbosity = 3\nWriteToConsole = True\n",
            "Dolphin.ini": "[Core]\nEmulationSpeed = 0\nCPUThread = False\n[DSP]\nBackend = No Audio Output\n"
                           "[Analytics]\nEnabled = False\nPermissionAsked = True\n"}


class Gamecube(PortCase):
    port, host, programs = "gamecube", "powerpc-linux-gnu", ["dolphin-emu-nogui"]
    options = ["--without-sdk"]

    def boot(self, source, *flags, extra=()):
        program = self.link(*CPU, "-nostdlib", "-static", "-no-pie", "-Wl,-Ttext-segment=0x80100000,--gc-sections",
                            self.cross_compile("gamecube/start.S", *CPU), self.cross_compile(source, *CPU, *flags),
                            self.cross_compile("gamecube/board.c", *CPU, *(flag for flag in flags if flag.startswith("-D"))),
                            self.cross_compile("memset.c", *CPU), *extra)
        (self.dir / "user/Config").mkdir(parents=True, exist_ok=True)
        for name, text in SETTINGS.items():
            (self.dir / "user/Config" / name).write_text(text)
        self.log = self.emulate_until("ended", "dolphin-emu-nogui", "-u", "user", "-p", "headless", "-v", "Null", "-e", program)
        return program

    def test_counts(self):
        program = self.boot("workload.c", "-DSPINS=250000", "-pg")
        self.assertIn("workload ok", self.log)
        self.check_recording(program, "serial.log", True)

    def test_whole_stacks_and_slow_frames(self):
        for debug in ["-g"], ["-g0", "-fno-asynchronous-unwind-tables"]:
            program = self.boot("game.c", "-DSPINS=50000", *debug)
            self.check_totals(program, "serial.log")
        self.check_slow_frames(program, "serial.log")

    def test_a_crowded_buffer(self):
        """The stacks that come again and again take most of the cells, and then more than all."""
        for spins in range(50000, 50200, 50):
            program = self.boot("game.c", f"-DSPINS={spins}", "-DDEPTH=30")
            self.check_totals(program, "serial.log")
            self.check_slow_frames(program, "serial.log")
            report, errors = self.find_errors(self.boot("game.c", f"-DSPINS={spins}", "-DDEPTH=60"), "serial.log")
            margin = next(row["total_error"] for row in report["functions"] if row["name"] == "render")
            self.assertTrue(abs(errors["render"]) / 2 < margin < 35, (errors, margin))

    def test_example(self):
        program = self.boot(SOURCE / "contrib/gamecube/example.c", "-DEXAMPLE", extra=["-Wl,--wrap=gmon_setup"])
        self.assertEqual(self.stacks("--exe", program, "serial.log").most_common(1)[0][0], ("main", "move_sprites"))
        self.check_readme("move_sprites", {"game.elf": program, "dolphin.log": "serial.log"})
