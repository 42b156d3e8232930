"""The Game Boy Advance port, on mGBA."""
from harness import SOURCE, self_ms
from portcase import PORTS, PortCase

CPU = "-mcpu=arm7tdmi", "-O2"


class Gba(PortCase):
    port, host = "gba", "arm-none-eabi"

    def boot(self, *objects):
        """Returns the program and what it printed."""
        if self.execute("gcc", PORTS / "host/run_gba.c", "-lmgba", "-o", "run_gba").status:
            self.assertNotEqual(self.execute("dpkg", "-s", "libmgba-dev").status, 0, "run_gba.c does not compile")
            self.skipTest("libmgba-dev is not installed")
        program = self.link(*CPU, "-mthumb", "-nostdlib", "-Wl,--gc-sections", f"-T{PORTS}/gba/board.ld",
                            self.cross_compile("gba/start.S", *CPU), self.cross_compile("memset.c", *CPU), *objects)
        self.succeed(f"{self.host}-objcopy", "-O", "binary", program, "app.gba")
        return program, self.emulate("./run_gba", "app.gba", "app.sav").out

    def run_workload(self, *flags):
        program, text = self.boot(self.cross_compile("workload.c", *CPU, "-DSPINS=4000", *flags),
                                  self.cross_compile("gba/board.c", *CPU, "-mthumb"))
        self.assertEqual(text, "workload ok\nhandler ok\n")
        return program

    def test_offers_all_that_was_released(self):
        self.check_offers()

    def test_thumb(self):
        self.check_recording(self.run_workload("-mthumb"), "app.sav", False)

    def test_thumb_counts(self):
        self.check_recording(self.run_workload("-mthumb", "-pg"), "app.sav", True)

    def test_arm(self):
        self.check_recording(self.run_workload("-marm"), "app.sav", False)

    def test_arm_counts_with_a_buffer_larger_than_the_save_ram(self):
        self.check_recording(self.run_workload("-marm", "-pg", "-DBUFFER_SIZE=65536"), "app.sav", True)

    def test_sampling_at_the_frame_rate_does_not_lock_on(self):
        program, text = self.boot(self.cross_compile("gba/board.c", *CPU, "-mthumb", "-DFRAME_LOOP"))
        self.assertEqual(text, "workload ok\nhandler ok\n")
        times = self_ms(self.stacks("--exe", program, "app.sav"))
        self.assert_near(sum(times.values()), 1800 / 59.73 * 1000, 0.02)
        [block] = self.report("--exe", program, "app.sav")["timings"]
        self.assert_near(times["play"], block["total_seconds"] * 1000, 0.15)
        self.assertGreater(times["gmon_in_bios"], 0.95 * (sum(times.values()) - times["play"]))

    def test_example_leaves_the_games_own_save(self):
        own = bytes(range(256)) * 64
        (self.dir / "app.sav").write_bytes(own + own)
        program, _ = self.boot(self.cross_compile(SOURCE / "contrib/gba/example.c", *CPU, "-mthumb"))
        self.assertEqual((self.dir / "app.sav").read_bytes()[:len(own)], own)
        self.assertIn(b"SRAM_V", (self.dir / "app.gba").read_bytes())
        self.assertEqual(self_ms(self.stacks("--exe", program, "app.sav")).most_common(1)[0][0], "move_sprites")
