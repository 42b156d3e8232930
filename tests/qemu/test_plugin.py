"""The plugin's settings, its limits, and system mode."""
import os
import resource
from collections import Counter

from guests import ENTRIES, PLUGIN, GuestCase
from harness import GMONPROF, TESTS
from manual import follow, script


class ByHand(GuestCase):
    def emulate(self, settings, *command, **options):
        return self.execute("timeout", "100", self.emulator, "-plugin", f"{PLUGIN},{settings}", *command, **options)

    def test_writes_both_files_where_it_is_told(self):
        program = self.build("known.c")
        (self.dir / "é x").mkdir()
        self.assertEqual(self.emulate("Period= 1 ,dir=é x", program)[:3], (0, "", ""))
        self.assertEqual(sorted(os.listdir(self.dir / "é x")), ["gmon.out", "gmon.rec"])
        self.assertEqual(self.feedback(program, "é x").addresses[self.disassemble(program)["rare"][0].address], 100)
        self.assertIn("spin", self.gprof_flat(program, "é x/gmon.out"))

    def test_a_bad_setting_is_named(self):
        for settings, cause in ("period=0", "period takes"), ("burst=1e3", "burst takes"), ("perod=5", "'perod=5'"):
            result = self.emulate(settings, "/bin/true")
            self.assertNotEqual(result.status, 0)
            self.assertIn(f"gmonqemu: {cause}", result.err)

    def test_the_guest_runs_on_with_no_directory(self):
        result = self.emulate("dir=missing", "/bin/echo", "alive")
        self.assertEqual(result[:2], (0, "alive\n"))
        self.assertRegex(result.err, r"^gmonqemu: cannot record in .*missing: No such file or directory\n$")

    def test_a_full_recording_loses_detail_and_no_instructions(self):
        program = self.build("known.c")
        self.assertEqual(self.emulate("period=1", program).status, 0)
        whole = sum(self.instructions().values())
        result = self.emulate("period=1", program, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, [80000] * 2))
        self.assertEqual(result.status, 0)
        self.assertIn("the recording cannot grow", result.err)
        totals = self.instructions()
        self.assertGreater(totals["[dropped]"], whole / 2)
        self.assert_near(sum(totals.values()), whole, 0.01)


class NewerInterfaces(GuestCase):
    def check(self, *flags):
        emulator = self.build("stand_in.c", "-rdynamic", *flags)
        for ending in [], ["/bin/true"]:
            self.assertEqual(self.execute(emulator, PLUGIN, *ending)[:3], (0, "", ""))
            self.assertEqual(self.instructions(), {"guest_work": 3000})
            (self.dir / "gmon.out").unlink()  # which shows that the plugin heard of the ending

    def test_11_0_names_the_plugin_in_each_callback(self):
        self.check("-DBEFORE_11_1")

    def test_11_1_does_not(self):
        self.check()


class Settings(GuestCase):
    def test_period_and_burst(self):
        program = self.build("known.c")
        edges = {}
        for period, burst in (1000, 10), (1000, 40), (4000, 40):
            self.record(program, 1000000, options=["--period", period, "--burst", burst])
            edges[period, burst] = sum(self.feedback(program).branches.values())
        self.assert_near(edges[1000, 40], 4 * edges[1000, 10], 0.1)
        self.assert_near(edges[4000, 40], edges[1000, 10], 0.1)

    def test_bursts_do_not_lock_onto_a_loop(self):
        program = self.build("known.c")
        self.count_all(program, 100000)
        exact, executions, code = self.instructions(), self.feedback(program).addresses, self.disassemble(program)
        # known.c repeats itself every 100 rounds, and each block ends in a jump, a call or a return.
        cycle = round(sum(executions.get(address, 0) for name in ENTRIES for address, text in code[name]
                          if text.startswith(("j", "call", "ret"))) / 1000)
        self.record(program, 3000000, options=["--period", cycle, "--burst", 1])
        self.assert_near(self.instructions()["decide"], 30 * exact["decide"], 0.1)

    def test_paused(self):
        self.count_all(self.build("known.c"), env={"GMON_START": "Paused"})
        self.assertEqual(self.instructions(), {})

    def test_options_that_do_not_go_together(self):
        for options, cause in [("--qemu --hz 100", "takes --period"), ("--period 5", "need --qemu"),
                               ("--qemu --burst none", "--burst takes a whole number")]:
            result = self.execute(GMONPROF, "record", *options.split(), "true")
            self.assertEqual(result.status, 125)
            self.assertIn(cause, result.err)

    def test_a_static_emulator_is_refused(self):
        self.build("known.c", "-static", output="qemu-x86_64")
        result = self.execute(GMONPROF, "record", "--qemu", "/bin/true", env={"PATH": self.dir})
        self.assertEqual(result.status, 125)
        self.assertIn("cannot load a plugin", result.err)

    def test_a_missing_emulator_is_named(self):
        result = self.execute(GMONPROF, "record", "--qemu", "/bin/true", env={"PATH": self.dir})
        self.assertEqual(result.status, 125)
        self.assertIn("apt-get install qemu-user", result.err)


class Instructions(GuestCase):
    def test_a_repeated_string_instruction_counts_once_and_is_no_branch(self):
        program = self.build("repeats.c")
        self.count_all(program)
        address, = (address for address, text in self.disassemble(program)["main"] if text.startswith("rep"))
        ranges, executions, branches = self.feedback(program)
        self.assertEqual(executions[address], 100)
        self.assertEqual(sum(count for (start, end), count in ranges.items() if start <= address <= end), 100)
        self.assertNotIn(address, {source for source, _ in branches})


class Processes(GuestCase):
    def test_a_script_and_its_pipeline(self):
        self.build("known.c", "-static", output="a, b")
        script = self.dir / "a=b"
        script.write_text('#!/bin/sh\n"./a, b" | "./a, b"\necho "$1"\n')
        script.chmod(0o755)
        self.assertEqual(self.count_all("./a=b", "-x y").out, "-x y\n")
        address = self.disassemble("a, b")["rare"][0].address
        self.assertEqual(self.feedback("a, b", "--module", "a, b").addresses[address], 200)

    def test_a_signal_during_an_exec_is_not_lost(self):
        self.assertEqual(self.record(self.build("lives.c"), "terminate").out, "status = 15\n" * 20)

    def test_a_guest_with_no_descriptors_or_rights(self):
        self.succeed("timeout", "100", GMONPROF, "record", "--qemu", "--period", 1, self.build("lives.c"), "short")
        totals = self.instructions()
        self.assertAlmostEqual(totals["after"] / totals["before"], 2, 2)
        self.assertEqual(totals["[dropped]"], 0)

    def test_a_library_that_is_deleted_while_in_use(self):
        for name in "first", "other":
            self.build("lives.c", "-shared", "-fPIC", f"-DWORK={name}_work", output=f"lib{name}.so")
        self.count_all(self.build("lives.c"), "deleted")
        self.assertGreater(self.instructions(by="modules")["libfirst.so"], 300000)

    def test_a_child_of_a_resumed_process_is_not_paused(self):
        resume = self.dir / "resume"
        resume.write_text(f"#!/bin/sh\nexec '{GMONPROF}' resume gmon.rec\n")
        resume.chmod(0o755)
        self.count_all(self.build("lives.c"), "resumed", "./resume", env={"GMON_START": "paused"})
        self.assertEqual({"before", "in_child", "after"} & set(self.instructions()), {"in_child", "after"})

    def test_a_setuid_program_is_left_to_the_kernel(self):
        self.build("known.c").chmod(0o4755)
        self.count_all("env", "./known")
        self.assertNotIn("spin", self.instructions())
        (self.dir / "known").chmod(0o755)
        self.count_all("env", "./known")
        self.assertIn("spin", self.instructions())

    def test_hundreds_of_threads(self):
        self.count_all(self.build("lives.c"), "many threads")
        totals = self.instructions()
        self.assertAlmostEqual(totals["in_thread"] / totals["before"], 300, 1)


class Firmware(GuestCase):
    triplet, emulator = "arm-none-eabi", "qemu-system-arm"
    named_emulator = (emulator, "-M", "mps2-an385", "-nic", "none", "-display", "none", "-monitor", "none",
                      "-semihosting")

    def setUp(self):
        super().setUp()
        self.need("arm-none-eabi-gcc")
        self.succeed("arm-none-eabi-gcc", "-O2", "-g", "-mcpu=cortex-m3", "-nostdlib", "-DLIBRARY", TESTS / "qemu/known.c",
                     TESTS / "qemu/firmware.c", "-Wl,-e,reset,--section-start=.vectors=0", "-o", "app.elf")

    def check(self):
        code = self.disassemble("app.elf")
        counts = self.feedback("app.elf")
        arrivals = Counter()
        for (_, target), count in counts.branches.items():
            arrivals[target] += count
        for found in counts.addresses, arrivals:
            self.assertEqual({name: found[code[name][0].address] for name in ENTRIES}, ENTRIES)
        totals = self.instructions()
        self.assertAlmostEqual(self.gprof_flat("app.elf", gprof="arm-none-eabi-gprof")["spin"].percent,
                               100 * totals["spin"] / sum(totals.values()), delta=0.01)

    def follow(self, text):
        result = follow(self, text.replace("/usr/local/lib/gmonpreload", str(PLUGIN.parent)))
        self.assertEqual(result.status, 0, result.err)
        return result.out

    def test_the_manuals_commands(self):
        self.need_plugins("qemu-aarch64")
        self.compile("qemu/known.c", output="app")
        self.compile("qemu/known.c", compiler="aarch64-linux-gnu-gcc", output="app.arm64")
        self.follow(script("emulator.md", "Profiling under an emulator", "Choosing the emulator"))
        self.assertGreater(self.instructions()["spin"], 0)

    def test_its_elf_file_is_the_kernel(self):
        self.count_all("-kernel", "app.elf")
        self.check()

    def test_a_whole_system_has_its_processes_and_binaries(self):
        (self.dir / "root").mkdir()
        build = "arm-none-eabi-gcc", "-O2", "-g", "-mcpu=cortex-m3", "-nostdlib", TESTS / "qemu/system.c", "-Wl,-e,start"
        at_one_address = "-Wl,-n,-Ttext=0x20001000"
        for part, (name, *flags) in enumerate([("first", at_one_address), ("second", at_one_address),
                                               ("shared", "-shared", "-fPIC", "-Wl,-z,separate-code")], 1):
            self.succeed(*build, f"-DPART={part}", *flags, "-o", f"root/{name}")
            self.succeed("arm-none-eabi-objcopy", "-O", "binary", "-j", ".text", f"root/{name}", f"{name}.bin")
        self.succeed(*build, "-Wl,--section-start=.vectors=0,-Tdata=0x20008000", "-o", "kernel")
        self.assertRegex(self.follow(script("emulator.md", "A whole system")), r"(?s)first.*shared")
        self.record("-kernel", "kernel", options=["--period", 1, "--guest", "root"])
        for process, thousands in ("first", {"first": 5, "shared": 15}), ("second", {"second": 10, "shared": 30}):
            counts = self.instructions("--by", "module", "--thread", process, by="modules")
            scale = thousands[process] / counts[process]
            self.assertEqual({name: round(count * scale) for name, count in counts.items()}, thousands)
        self.assertEqual(set(self.instructions("--by", "thread", by="threads")), {"first", "second", "[kernel]"})
        refusal = self.execute(GMONPROF, "record", "--qemu", "--guest", "first.bin", *self.named_emulator, "-kernel", "kernel")
        self.assertIn("first.bin is not a readable ELF program", refusal.err)

    def test_a_raw_image_needs_its_elf_file(self):
        self.succeed("arm-none-eabi-objcopy", "-O", "binary", "app.elf", "app.bin")
        refusal = self.execute("timeout", "100", GMONPROF, "record", "--qemu", *self.named_emulator, "-kernel", "app.bin")
        self.assertIn("app.bin is not a readable ELF file", refusal.err)
        self.record("-kernel", "app.bin", options=["--period", 1, "--elf", "app.elf"])
        self.check()
