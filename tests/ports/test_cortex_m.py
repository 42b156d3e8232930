"""The Cortex-M port, and through it what all ports share, on QEMU's boards."""
import random
import re
import statistics
from itertools import groupby

from harness import GMONPROF, SOURCE, self_ms
from portcase import QEMU, PortCase

PICOLIBC = "--specs=picolibc.specs", "--oslib=semihost", "--crt0=hosted"
MEMORY = "-Wl,--defsym=__flash=0,--defsym=__flash_size=0x400000,--defsym=__ram=0x20000000,--defsym=__ram_size=0x400000"


class Mps2(PortCase):
    port, host, programs = "cortex-m", "arm-none-eabi", ["qemu-system-arm"]
    cpu = "-mcpu=cortex-m3", "-mthumb"
    board = "mps2-an385"

    def build(self, *objects):
        return self.link(*self.cpu, *PICOLIBC, MEMORY, "-Wl,--gc-sections,-Map=app.map", *objects,
                         self.cross_compile("cortex-m/uart.c", *self.cpu, "-O2"), libraries=())

    def boot(self, program, *options):
        result = self.execute("timeout", "60", "qemu-system-arm", "-M", self.board, *QEMU, "-serial", "file:serial.log",
                              "-icount", "shift=5", "-semihosting-config", "enable=on,target=native", "-kernel", program,
                              *options)
        log = (self.dir / "serial.log").read_text(errors="replace")
        self.assertEqual(result.status, 0, result.err + log[-200:])
        return log

    def run_workload(self, *flags, board_flags=()):
        program = self.build(self.cross_compile("workload.c", *self.cpu, "-O2", *flags),
                             self.cross_compile("cortex-m/mps2.c", *self.cpu, "-O2", *board_flags))
        self.assertIn("workload ok", self.boot(program))
        return program

    def run_game(self, *flags, board_flags=()):
        program = self.build(self.cross_compile("game.c", *self.cpu, "-DSPINS=4000", "-DFRAMES=1000", *flags),
                             self.cross_compile("cortex-m/mps2.c", *self.cpu, "-O2", *board_flags))
        self.assertIn("workload ok", self.boot(program))
        return program

    def run_scenario(self, name, *flags, options=()):
        program = self.build(self.cross_compile("cortex-m/scenarios.c", *self.cpu, "-O2", f"-DSCENARIO={name}", *flags))
        self.boot(program, *options)
        return program


class CortexM0(Mps2):
    """QEMU has no such board with an M0, so its code runs on the M3."""
    cpu = "-mcpu=cortex-m0", "-mthumb"
    options = ["CFLAGS=-Os -g -mcpu=cortex-m0"]

    def test_counts(self):
        self.check_recording(self.run_workload("-pg"), "serial.log", True)

    def test_whole_stacks(self):
        for flags in ["-O2"], ["-Os", "-g0"]:
            self.check_totals(self.run_game(*flags), "serial.log")


class CortexM4F(Mps2):
    cpu = "-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"
    options = ["CFLAGS=-O2 -g " + " ".join(cpu)]
    board = "mps2-an386"

    def test_counts_on_the_process_stack(self):
        self.check_recording(self.run_workload("-pg", board_flags=["-DPROCESS_STACK"]), "serial.log", True)

    def test_whole_stacks_on_the_process_stack(self):
        self.check_totals(self.run_game("-O2", board_flags=["-DPROCESS_STACK"]), "serial.log")


class CortexM3(Mps2):
    def shares(self, program, path):
        times = self_ms(self.stacks("--exe", program, path))
        return [100 * times[name] / sum(times.values()) for name in ("wide_heavy", "wide_light")]

    def assert_wide_three_to_one(self, heavy, light, delta=3):
        self.assertAlmostEqual(heavy, 75, delta=delta)
        self.assertAlmostEqual(light, 25, delta=delta)

    def test_offers_all_that_was_released(self):
        self.check_offers()

    def test_samples_to_a_uart_with_4_kib(self):
        self.check_recording(self.run_workload("-DBUFFER_SIZE=4096"), "serial.log", False)

    def test_counts_by_semihosting_with_4_kib(self):
        program = self.run_workload("-pg", "-DBUFFER_SIZE=4096", board_flags=["-DSEMIHOSTING"])
        self.check_gprof(program, "gmon.out", True)
        self.check_recording(program, "gmon.out.rec", True)
        self.gmonprof("merge", "--exe", program, "-o", "merged.rec", "gmon.out.rec", "gmon.out.rec")
        self.assert_near(sum(self.stacks("merged.rec").values()),
                         2 * sum(self.stacks("--exe", program, "gmon.out.rec").values()), 0.001)
        self.assertEqual(self.stacks("merged.rec"), self.stacks("--exe", program, "gmon.out.rec", "gmon.out.rec"))

    def test_whole_stacks_and_slow_frames(self):
        program = self.run_game("-O2")
        self.check_totals(program, "serial.log")
        self.check_slow_frames(program, "serial.log")
        self.gmonprof("export", "--format", "gmon", "--exe", program, "-o", "exported.out", "serial.log")
        graph = self.succeed(f"{self.host}-gprof", "-b", "-q", program, "exported.out").out
        self.assertAlmostEqual(float(re.search(r"^\[\d+\] +([\d.]+) .* render ", graph, re.M)[1]), 59, delta=3)

    def test_whole_stacks_without_debug_information(self):
        for flags in ["-O2"], ["-O0"], ["-Os", "-pg"]:
            self.check_totals(self.run_game("-g0", *flags), "serial.log")

    def test_a_merged_profile_keeps_its_margins_and_slow_frames(self):
        program = self.run_game("-O2")
        self.gmonprof("merge", "--exe", program, "-o", "merged.rec", "serial.log")
        before, after = (self.report("--exe", program, path)["functions"] for path in ("serial.log", "merged.rec"))
        for first, second in zip(before, after, strict=True):
            self.assertAlmostEqual(first["total_error"], second["total_error"], delta=0.01)
        self.check_slow_frames(program, "merged.rec")

    def test_stacks_of_two_give_lower_bounds(self):
        program = self.run_game("-O2", "-DBUFFER_SIZE=4096")
        self.assertTrue(self.report("--exe", program, "serial.log")["summary"]["totals_are_lower_bounds"])
        self.assertRegex(self.gmonprof("report", "--exe", program, "serial.log").out, r"≥[\d.]+% +\? .* work ")
        self.assertIn("a buffer of 32 KiB", self.execute(GMONPROF, "spikes", "--exe", program, "serial.log").err)

    def test_percentiles_are_right_or_absent(self):
        for flags, has_percentiles in ([], True), (['-DRESET_NAME="reset"'], False), (["-DMANY_TRACES"], False):
            report = self.report("--exe", self.run_scenario("lengths", *flags), "serial.log")
            block = next(row for row in report["timings"] if row["name"] == "reset")
            self.assertEqual((block["calls"], report["summary"]["dropped_calls"], report["summary"]["warnings"]), (50, 0, []))
            self.assertEqual("median_seconds" in block, has_percentiles, flags)
            self.assert_near(block.get("median_seconds", block["mean_seconds"]), block["total_seconds"] / 50, 0.1)

    def test_damaged_stacks_never_stop_the_reader(self):
        program = self.run_game("-O2", board_flags=["-DSEMIHOSTING"])
        whole, chance = (self.dir / "gmon.out.rec").read_bytes(), random.Random(15)
        for _ in range(25):
            damaged = bytearray(whole)
            for place in chance.sample(range(400, len(whole)), 300):
                damaged[place] = chance.randrange(256)
            (self.dir / "damaged.rec").write_bytes(damaged)
            for command in ["report"], ["spikes", "--block", "frame"]:
                self.assertIn(self.execute(GMONPROF, *command, "--exe", program, "damaged.rec").status, (0, 2))

    def test_stacks_too_many_for_the_buffer(self):
        program = self.build(self.cross_compile("cortex-m/maze.c", *self.cpu, "-O2"))
        self.boot(program)
        rows = {row["name"]: row for row in self.report("--exe", program, "serial.log")["functions"]}
        self.assertGreater(rows["main"]["total_percent"], 97)  # the block's own code may be left with no stack
        for name, share in ("heavy", 75), ("light", 25):
            self.assertLess(abs(rows[name]["total_percent"] - share), 2 * rows[name]["total_error"])
            self.assertTrue(3 < rows[name]["total_error"] < 25, rows[name])

    def run_with_a_tick(self, *flags):
        """The program fails if its tick has been disturbed."""
        program = self.build(self.cross_compile("cortex-m/ticks.c", *self.cpu, "-O2", *flags))
        self.boot(program)
        report = self.report("--no-inline", "--exe", program, "serial.log")
        self.assert_near(report["summary"]["seconds"], 4, 0.01)
        return report

    def test_a_timer_of_its_own_sees_handlers_masked_code_and_work_that_the_tick_starts(self):
        for size in 4096, 32768:
            report = self.run_with_a_tick("-DOWN_TIMER", f"-DBUFFER_SIZE={size}")
            shares = {row["name"]: row["self_percent"] for row in report["functions"]}
            for name, share in ("woken", 40), ("in_handler", 10), ("gmon_interrupts_held_off", 20):
                self.assertAlmostEqual(shares[name], share, delta=2.5, msg=name)
        self.assertLess(report["summary"]["cut_seconds"], 0.02)

    def test_a_shared_tick_is_left_alone_and_not_trusted(self):
        for flags in [], ["-DTICK_STARTS_LATER"], ["-DBUFFER_SIZE=32768"]:
            report = self.run_with_a_tick(*flags)
            self.assertEqual(report["functions"][0]["self_error"], 100)
            self.assertIn("define gmon_timer", report["summary"]["advice"][0])

    def test_a_raw_capture_of_swo(self):
        itm = "-DGMON_ITM=0x20200000"
        folders = (f"-I{SOURCE}/{folder}" for folder in ("lib", "contrib/common", "contrib/cortex-m"))
        program = self.build(self.cross_compile("cortex-m/scenarios.c", *self.cpu, "-O2", "-DSCENARIO=through_swo", itm),
                             self.cross_compile(SOURCE / "contrib/cortex-m/swo.c", *self.cpu, "-O2", itm, *folders))
        self.assertNotIn("@gmon", self.boot(program))
        self.assertEqual(self.gmonprof("report", "--exe", program, "serial.log").err, "")
        self.assertEqual(self_ms(self.stacks("--exe", program, "serial.log")).most_common(1)[0][0], "spin")

    def test_a_full_table_loses_detail_and_no_time(self):
        program = self.run_scenario("crowded")
        report = self.report("--exe", program, "serial.log")
        self.assert_near(report["summary"]["seconds"], 20000 * 8000 * 32e-9, 0.02)
        self.assertGreater(report["summary"]["estimated_seconds"], 1)
        self.assert_wide_three_to_one(*self.shares(program, "serial.log"), delta=report["functions"][0]["self_error"] * 1.5)

    def test_flushes_append(self):
        for scenario, path in ("flushed_to_the_console", "serial.log"), ("flushed_to_files", "gmon.out.rec"):
            program = self.run_scenario(scenario, "-pg")
            report = self.report("--exe", program, path)
            self.assert_near(report["summary"]["seconds"], 20000 * 8100 * 32e-9, 0.03)
            self.assertLess(report["summary"]["estimated_seconds"], 0.1)
            self.assertEqual((report["summary"]["processes"], report["functions"][0]["calls"]), (1, 20000))
            self.assert_wide_three_to_one(*self.shares(program, path))
        rows = self.gprof_flat(program, "gmon.out", gprof=f"{self.host}-gprof")
        self.assert_wide_three_to_one(rows["wide_heavy"].percent, rows["wide_light"].percent)
        self.assertEqual(rows["wide_light"].calls, 20000)

    def test_calls_that_find_no_room_are_counted(self):
        report = self.report("--exe", self.run_scenario("too_many_call_sites", "-pg", "-O0"), "serial.log")
        self.assertGreater(report["summary"]["dropped_calls"], 0)
        self.assertEqual(sum(row.get("calls", 0) for row in report["functions"]) + report["summary"]["dropped_calls"],
                         100 * 257)

    def test_timed_functions(self):
        program = self.run_scenario("timed_functions", "-finstrument-functions")
        rows = {row["name"]: row for row in self.report("--exe", program, "serial.log")["timings"]}
        self.assertEqual((rows["recurse"]["calls"], rows["spin"]["calls"]), (200, 200))
        self.assert_near(rows["spin"]["self_seconds"] * 1000, self_ms(self.stacks("--exe", program, "serial.log"))["spin"], 0.05)
        self.assert_near(rows["recurse"]["total_seconds"], rows["spin"]["total_seconds"], 0.01)

    def test_a_debuggers_copy_of_memory(self):
        program = self.run_scenario("copied")
        self.assertEqual(self_ms(self.stacks("--exe", program, "ram.bin")).most_common(1)[0][0], "spin")
        self.check_readme("spin", {"app.elf": program, "ram.bin": "ram.bin"}, ending="ram.bin")

    def test_misuse_gives_errors_and_loses_nothing(self):
        program = self.run_scenario("misuse")
        self.assertGreater(self.gprof_flat(program, "gmon.out", gprof=f"{self.host}-gprof")["spin"].percent, 99)
        self.check_readme("spin", {"app.elf": program, "gmon.out": "gmon.out"}, ending="gmon.out")

    def test_example(self):
        program = self.build(self.cross_compile(SOURCE / "contrib/cortex-m/example.c", *self.cpu, "-O2"))
        self.boot(program)
        self.assertEqual(self_ms(self.stacks("--exe", program, "serial.log")).most_common(1)[0][0], "filter")
        self.check_readme("filter", {"app.elf": program, "serial.log": "serial.log"}, ending="serial.log")

    def test_the_program_must_be_the_one_that_ran(self):
        self.run_workload()
        (self.dir / "serial.log").rename(self.dir / "old.log")
        other = self.run_workload("-O0")
        for arguments, message in ((), "pass --exe PROGRAM.elf"), (("--exe", other), "is not the build that wrote old.log"):
            result = self.execute(GMONPROF, "report", *arguments, "old.log")
            self.assertEqual(result.status, 2)
            self.assertIn(message, result.err)

    def test_code_size(self):
        self.run_scenario("flushed_to_files")
        memory_map = (self.dir / "app.map").read_text().partition("Linker script and memory map")[2]
        sections = re.findall(r"^ \.(?:text|rodata)\S*\s+0x\w+\s+(0x\w+) .*(?:libgmonport|libgcc)\.a.*"
                              r"(?:\s+(0x\w+) \(size before relaxing)?", memory_map, re.M)
        # A newer linker puts the whole program's strings in the first section that has any.
        size = sum(min(int(linked, 16), int(own or linked, 16)) for linked, own in sections)
        print(f"# sampling and all the writers take {size} bytes")
        self.assertTrue(1000 < size <= 4096, size)

    def test_instructions_per_sample_and_call(self):
        is_old = "-singlestep" in self.succeed("qemu-system-arm", "-h").out
        one_by_one = ["-singlestep"] if is_old else ["-accel", "tcg,one-insn-per-tb=on"]
        self.run_scenario("traced", "-pg", options=[*one_by_one, "-d", "exec,nochain", "-D", "trace"])
        # An instruction that touches a device or is interrupted is logged twice.
        steps = [step for step, _ in groupby(re.findall(r"/(\w+)/\w+/\w+\] (\w+)$", (self.dir / "trace").read_text(), re.M))]
        in_tick = re.compile("SysTick_Handler|\\w+_isr|sys_tick_handler|gmon_systick\\w*|gmon_sample|restart").fullmatch
        steps = [name for _, name in steps if name != "gmon_systick_hook"]
        ticks = [list(run) for inside, run in groupby(steps, lambda name: bool(in_tick(name))) if inside]
        samples = [len(tick) for tick in ticks if "gmon_sample" in tick and "gmon_systick_slowly" not in tick]
        late = [len(tick) for tick in ticks if "gmon_systick_slowly" in tick]
        in_call = "__gnu_mcount_nc", "gmon_count_call", "count_further_on"
        calls = [len(list(run)) for inside, run in groupby((name for name in steps if not in_tick(name)), in_call.__contains__)
                 if inside]
        print(f"# a sample takes {min(samples)} to {max(samples)} instructions, "
              f"a late one up to {max(late, default=0)}, a call {statistics.median(calls)}")
        self.assertGreater(min(len(samples), len(calls)), 50)
        self.assertLess(len(late), len(samples) / 10)
        self.assertLessEqual(max(samples), 150)
        self.assertLessEqual(statistics.median(calls), 40)
