"""The Nintendo DS port without libnds, on DeSmuME."""
import shutil
import struct

from harness import SOURCE
from portcase import PATH, PORTS, PortCase

CPU = "-mcpu=arm946e-s", "-O2"
ARM7 = struct.pack("<2I", 0xef060000, 0xeafffffd)  # halts for ever


def cartridge(arm9):
    """Code below 0x4000 marks it as homebrew, which is not encrypted."""
    arm9 += bytes(-len(arm9) % 512)
    header = b"GMON".ljust(12, b"\0") + b"####".ljust(20, b"\0")
    header += struct.pack("<8I", 0x200, 0x02000000, 0x02000000, len(arm9), 0x200 + len(arm9), 0x03800000, 0x03800000, len(ARM7))
    return header.ljust(0x200, b"\0") + arm9 + ARM7.ljust(0x8000, b"\0")


class Nds(PortCase):
    port, host, programs = "nds", "arm-none-eabi", ["desmume-cli"]
    options = ["--without-sdk"]

    def boot(self, source, *flags):
        defines = [flag for flag in flags if flag.startswith("-D")]
        program = self.link(*CPU, "-nostdlib", "-Wl,--gc-sections", f"-T{PORTS}/nds/board.ld",
                            self.cross_compile(source, *CPU, *flags),
                            *(self.cross_compile(name, *CPU, *defines) for name in ("nds/start.S", "nds/board.c", "memset.c")))
        self.succeed(f"{self.host}-objcopy", "-O", "binary", program, "app.bin")
        (self.dir / "app.nds").write_bytes(cartridge((self.dir / "app.bin").read_bytes()))
        # The one that is built with SDL 2 needs OpenGL, which the dummy driver lacks.
        screen = "offscreen" if "libSDL2" in self.succeed("ldd", shutil.which("desmume-cli", path=PATH)).out else "dummy"
        self.log = self.emulate_until("ended", "stdbuf", "-oL", "desmume-cli", "--disable-sound", "--disable-limiter",
                                      "./app.nds", env={"SDL_VIDEODRIVER": screen, "SDL_AUDIODRIVER": "dummy"})
        return program

    def test_counts(self):
        program = self.boot("workload.c", "-mthumb", "-pg", "-DSPINS=20000")
        self.assertIn("workload ok\nhandler ok\n", self.log)
        self.check_recording(program, "serial.log", True)

    def test_whole_stacks_and_slow_frames(self):
        for flags in ["-mthumb"], ["-marm", "-g0", "-DCALICO"]:
            program = self.boot("game.c", "-DSPINS=4000", *flags)
            self.assertIn("workload ok\nhandler ok\n", self.log)
            self.check_totals(program, "serial.log")
            self.check_slow_frames(program, "serial.log")

    def test_example(self):
        program = self.boot(SOURCE / "contrib/nds/example.c", "-mthumb", "-DEXAMPLE")
        self.assertEqual(self.stacks("--exe", program, "serial.log").most_common(1)[0][0], ("main", "move_sprites"))
        self.check_readme("move_sprites", {"game.elf": program, "game.log": "serial.log"})
