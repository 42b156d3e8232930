"""The Cortex-M port, on QEMU's mps2 boards."""
from portcase import QEMU, PortCase

PICOLIBC = "--specs=picolibc.specs", "--oslib=semihost", "--crt0=hosted"
MEMORY = "-Wl,--defsym=__flash=0,--defsym=__flash_size=0x400000,--defsym=__ram=0x20000000,--defsym=__ram_size=0x400000"


class Mps2(PortCase):
    port, host, programs = "cortex-m", "arm-none-eabi", ["qemu-system-arm"]
    cpu = "-mcpu=cortex-m3", "-mthumb"
    board = "mps2-an385"

    def boot(self, program, *options):
        self.emulate("qemu-system-arm", "-M", self.board, *QEMU, "-serial", "file:serial.log", "-icount", "shift=5",
                     "-semihosting-config", "enable=on,target=native", "-kernel", program, *options)
        return (self.dir / "serial.log").read_text()

    def run_workload(self, *flags, board_flags=()):
        program = self.link(*self.cpu, *PICOLIBC, MEMORY,
                            self.cross_compile("workload.c", *self.cpu, "-O2", *flags),
                            self.cross_compile("cortex-m/mps2.c", *self.cpu, "-O2", *board_flags),
                            self.cross_compile("cortex-m/uart.c", *self.cpu, "-O2"), libraries=())
        self.assertIn("workload ok", self.boot(program))
        return program


class CortexM3(Mps2):
    def test_samples_to_a_uart(self):
        self.check_recording(self.run_workload(), "serial.log", False)

    def test_counts_by_semihosting(self):
        program = self.run_workload("-pg", board_flags=["-DSEMIHOSTING"])
        self.check_gprof(program, "gmon.out", True)
        self.check_recording(program, "gmon.out.rec", True)
