"""The Game Boy Advance port, on mGBA."""
from harness import SOURCE, self_ms
from portcase import PORTS, PortCase

CPU = "-mcpu=arm7tdmi", "-O2"
FRAME_CYCLES = 228 * 1232
FRAMES_SECONDS = 600 * FRAME_CYCLES / 2**24


class Gba(PortCase):
    port, host = "gba", "arm-none-eabi"
    loading = 150  # it has the time for a stack only every 16 ms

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

    def run_game(self, *flags):
        program, text = self.boot(self.cross_compile("game.c", *CPU, "-DSPINS=300", "-DFRAMES=5000",
                                                     f"-DLOADING={self.loading}", *flags),
                                  self.cross_compile("gba/board.c", *CPU, "-mthumb"))
        self.assertEqual(text, "workload ok\nhandler ok\n")
        return program

    def test_whole_stacks_and_slow_frames(self):
        program = self.run_game("-mthumb")
        self.check_totals(program, "app.sav")
        self.check_slow_frames(program, "app.sav")

    def test_whole_stacks_without_debug_information(self):
        for state in "-marm", "-mthumb":
            self.check_totals(self.run_game(state, "-g0"), "app.sav")

    def run_scenario(self, name, *flags):
        """Returns the report, and the functions' own seconds."""
        self.program, self.text = self.boot(self.cross_compile("gba/scenarios.c", *CPU, "-mthumb", f"-DSCENARIO={name}", *flags))
        report = self.report("--exe", self.program, "app.sav")
        return report, {row["name"]: row["self_seconds"] for row in report["functions"]}

    def test_time_in_the_games_handler_and_with_interrupts_masked(self):
        for scenario, name, lines in (("long_handler", "gmon_in_vblank_interrupt", 65),
                                      ("masked_code", "gmon_interrupts_held_off", 57),
                                      ("short_handler", "gmon_in_vblank_interrupt", 7)):
            for size in 4096, 32768:
                report, seconds = self.run_scenario(scenario, f"-DBUFFER_SIZE={size}")
                self.assert_near(report["summary"]["seconds"], FRAMES_SECONDS, 0.01, scenario)
                self.assert_near(report["timings"][0]["total_seconds"], FRAMES_SECONDS, 0.02, scenario)
                self.assertAlmostEqual(100 * seconds[name] / FRAMES_SECONDS, 100 * lines / 228, delta=3, msg=scenario)

    def test_the_bios_has_its_callers(self):
        self.run_scenario("masked_code", "-DBUFFER_SIZE=32768")
        stacks = [stack for stack, _ in self.stacks("--exe", self.program, "app.sav").most_common(2)]
        self.assertEqual([(stack[0], *stack[-3:]) for stack in stacks],
                         [("main", "run_frames", "wait_for_blank", "gmon_in_bios"),
                          ("main", "run_frames", "masked", "gmon_interrupts_held_off")])

    def test_overlays_have_their_own_names(self):
        for size in 4096, 32768:
            _, seconds = self.run_scenario("overlays", f"-DBUFFER_SIZE={size}")
            self.assert_three_to_one({"heavy": seconds["mix_sound"], "light": seconds["draw_level"],
                                      "other": seconds.get("[overlay]", 0)})
        self.assertEqual(self.stacks("--exe", self.program, "app.sav").most_common(1)[0][0], ("main", "overlays", "mix_sound"))
        self.assertRegex(self.gmonprof("annotate", "--asm", "mix_sound", "--exe", self.program, "app.sav").out,
                         r"[1-9]\d*\.\d% .* 8[0-9a-f]{6} +[a-z]+ ")

    def test_a_block_takes_at_most_a_two_hundredth_of_a_frame(self):
        for size in 4096, 32768:
            self.run_scenario("block_cost", f"-DBUFFER_SIZE={size}")
            print(f"# with {size} bytes, a block takes {int(self.text, 16)} cycles")
            self.assertTrue(100 < int(self.text, 16) <= FRAME_CYCLES / 200, self.text)

    def test_blocks_that_recurse_or_are_left_open_or_paused(self):
        report, _ = self.run_scenario("odd_blocks")
        rows = {row["name"]: row for row in report["timings"]}
        self.assertEqual([rows[name]["calls"] for name in ("frame", "empty", "nest", "left open")], [100, 100, 75, 25])
        for name, field, lines in (("frame", "self", 5700), ("nest", "total", 3000), ("left open", "total", 1000),
                                   ("frame", "total", 9700)):
            self.assert_near(rows[name][f"{field}_seconds"], lines * 1232 / 2**24, 0.08, name)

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
        self.check_readme("move_sprites", {"game.elf": program, "game.sav": "app.sav"})
