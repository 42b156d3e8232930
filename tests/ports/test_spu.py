"""The Cell SPU port. Its assembly goes through the real assembler. Its C and newlib's timer library are built for
PowerPC against newlib's SPU headers, and run under qemu-ppc on what spu/machine.c and spu/ppe.c supply."""
import re
import shutil
import struct
import tempfile
from collections import Counter
from pathlib import Path

from harness import SOURCE, execute, self_ms
from portcase import CALLS, PORTS, PortCase
from spu import toolchain

TICKING = "-fsanitize-coverage=trace-pc"
TIMER_LIBRARY = ("spu_clock_stop.c", "spu_clock_svcs.c", "spu_timer_slih.c", "spu_timer_slih_reg.c",
                 "spu_timer_stop.c", "spu_timer_svcs.c")
# As in spu/ppe.c, spu/machine.c and spu/main.c.
TIMEBASE, CONTEXT, IMAGE, OWN_INTERVAL = 100000, 0x100200300, 0x10012345680, 9973
LOCAL_STORE = 256 * 1024
MEASURED_SHARE = 400 / 420  # the workload is paused for the rest


class Spu(PortCase):
    port, host, programs = "spu", "powerpc-linux-gnu", ["qemu-ppc"]

    @classmethod
    def setUpClass(cls):
        if all(map(shutil.which, [f"{cls.host}-gcc", *cls.programs])):
            cls.prepare_options()
        super().setUpClass()
        cls.build_programs()

    @classmethod
    def prepare_options(cls):
        cls.work = Path(tempfile.mkdtemp(prefix="gmon-spu-"))
        cls.addClassCleanup(shutil.rmtree, cls.work)
        cls.newlib = toolchain.newlib() / "machine/spu"
        own_headers = cls.tool("gcc", "-print-file-name=include").strip()
        cls.flags = ["-nostdinc", "-D__SPU__", "-fno-pie"] + [
            f"-isystem{path}" for path in (own_headers, cls.newlib / "include", cls.newlib,
                                           toolchain.newlib() / "include")]
        cls.options = (f"CCAS={toolchain.write_ccas(cls.work / 'ccas')}", f"CPPFLAGS={' '.join(cls.flags)}",
                       f"CFLAGS=-O1 -g {TICKING}", "--disable-dependency-tracking")

    @classmethod
    def tool(cls, name, *arguments):
        result = execute([f"{cls.host}-{name}", *arguments], cls.work)
        assert result.status == 0, result.err
        return result.out

    @classmethod
    def build_programs(cls):
        """machine.c has all that channels.s has, so the linker leaves the library's one SPU object alone."""
        flags = *cls.flags, "-std=c11", "-O2", "-g", "-ffreestanding", f"-I{cls.prefix}/include", f"-I{PORTS}/spu"
        board = [PORTS / "spu" / name for name in ("start.S", "machine.c", "ppe.c")]
        board += [cls.newlib / name for name in TIMER_LIBRARY]
        cls.tool("gcc", *flags, f"-I{SOURCE}/contrib/spu", "-c", *board)
        cls.program, cls.example = cls.work / "app.elf", cls.work / "example.elf"
        for program, sources in ((cls.program, [PORTS / "workload.c", PORTS / "spu/main.c"]),
                                 (cls.example, [SOURCE / "contrib/spu/example/example.c"])):
            cls.tool("gcc", *flags, "-pg", TICKING, "-static", "-nostdlib", *sources,
                     *(f"{source.stem}.o" for source in board), f"-L{cls.prefix}/lib", "-lgmonport", "-lgcc",
                     "-o", program)

    def run_spu(self, *options, program=None, status=0):
        """Returns what it said on standard error."""
        result = self.execute("timeout", "60", "qemu-ppc", program or self.program, *options)
        self.assertEqual(result.status, status, result.err)
        self.figures = {name: int(value) for name, value in re.findall(r"^(\w+) (\d{10})$", result.out, re.M)}
        return result.err

    def name(self, suffix, context=CONTEXT):
        return f"gmon-{self.figures['process']}-{context}-{IMAGE}{suffix}"

    def assert_files(self, *names):
        self.assertEqual({path.name for path in self.dir.iterdir()}, set(names))

    def calls(self, report):
        return {row["name"]: row.get("calls") for row in report["functions"] if row["name"] in CALLS}

    def check_tables(self, *paths, runs=1):
        """PortCase.check_recording expects callers, which gmonprof does not work out from PowerPC code."""
        self.assert_three_to_one(self_ms(self.stacks("--exe", self.program, *paths)))
        report = self.report("--exe", self.program, *paths)
        self.assertGreater(report["summary"]["samples"], 5000 * runs)
        self.assertEqual(self.calls(report), {name: count * runs for name, count in CALLS.items()})
        return report

    def check_profile(self, path):
        self.check_gprof(self.program, path, True)
        report = self.check_tables(f"{path}.rec")
        times = self_ms(self.stacks("--exe", self.program, f"{path}.rec"))
        timings = {row["name"]: row for row in report["timings"]}
        self.assertEqual([timings[name]["calls"] for name in ("frame", "draw", "update")], [100, 100, 100])
        for block, function in ("draw", "heavy"), ("update", "light"):
            self.assert_near(timings[block]["total_seconds"] * 1000, times[function], 0.03, block)

    def check_whole_run(self, *options):
        self.assertEqual(self.run_spu(*options), "")
        self.assert_files(self.name(".out"), self.name(".out.rec"))
        self.check_profile(self.name(".out"))

    def symbols(self, path):
        return set(self.tool("nm", "-gj", "--defined-only", path).split())

    def spu_code(self, path, section):
        self.assertRegex(self.tool("readelf", "-h", path), r"Machine: +SPU")
        lines = re.findall(r"^  0x\w+ (.{35})", self.tool("readelf", "-x", section, path), re.M)
        return [int(word, 16) for line in lines for word in line.split()]

    def channels_object(self):
        self.tool("ar", "x", self.prefix / "lib/libgmonport.a", "libgmonport_a-channels.o")
        return self.work / "libgmonport_a-channels.o"

    def test_offers_all_that_was_released(self):
        self.check_offers()

    def test_the_assembly_has_what_the_machine_stands_in_for(self):
        self.assertTrue(self.spu_code(self.channels_object(), ".text"))
        self.assertEqual(self.symbols(self.channels_object()),
                         {name for name in self.symbols("machine.o") if name.startswith("gmon_")})

    def test_the_link_register_is_read_from_where_newlib_saves_it(self):
        def stack_accesses(code, opcode):
            """By register, in quadwords from the stack pointer."""
            return {word & 0x7f: word >> 14 & 0x3ff for word in code if word >> 24 == opcode and word >> 7 & 0x7f == 1}

        load, store, link, stack_pointer = 0x34, 0x24, 0, 1
        self.succeed(toolchain.assembler(), self.newlib / "spu_timer_flih.S", "-o", "flih.o")
        saved = stack_accesses(self.spu_code(self.dir / "flih.o", ".interrupt"), store)
        loaded = stack_accesses(self.spu_code(self.channels_object(), ".text"), load)
        self.assertEqual(list(loaded.values()), [saved[link] - saved[stack_pointer]])

    def test_the_entry_points_come_in_together(self):
        owners = re.findall(r":(\S+\.o):\w+ T (?:__monstartup|__mcleanup|__mcount_internal)$",
                            self.tool("nm", "-A", self.prefix / "lib/libgmonport.a"), re.M)
        self.assertEqual(list(Counter(owners).values()), [3])

    def test_a_context(self):
        self.check_whole_run()
        self.assertGreater(self.figures["transfers"], sum(CALLS.values()))
        self.assert_near(self.figures["shortest_period"], TIMEBASE / 100 * 0.75, 0.01)
        self.assert_near(self.figures["longest_period"], TIMEBASE / 100 * 1.25, 0.01)

    def test_two_contexts(self):
        self.run_spu("two-contexts")
        paths = [self.name(".out", context) for context in (CONTEXT, CONTEXT + 1)]
        self.assert_files(*paths, *(f"{path}.rec" for path in paths))
        for path in paths:
            self.check_gprof(self.program, path, True)
        self.check_tables(*(f"{path}.rec" for path in paths), runs=2)

    def test_a_crash(self):
        self.run_spu("crash", status=-9)
        self.assert_files(self.name(".live"))
        self.check_tables(self.name(".live"))
        self.gmonprof("export", "--format", "gmon", "--exe", self.program, "-o", "exported.out", self.name(".live"))
        self.check_gprof(self.program, "exported.out", True)

    def test_a_sample_has_the_link_register(self):
        self.run_spu("crash", status=-9)
        extents = {name: range(int(start, 16), int(start, 16) + int(size, 16)) for start, size, name in
                   re.findall(r"^(\w+) (\w+) t (\w+)$", self.tool("nm", "-S", self.program), re.M)}
        words = (self.dir / self.name(".live")).read_bytes()
        slots = struct.iter_unpack(">3I", words[len(words) % 12:])
        links = [link for link, pc, count in slots if pc in extents["heavy"] and count > 100 << 8]
        self.assertTrue(links)
        self.assertTrue(all(link in extents["draw"] for link in links))

    def test_the_tables_are_outside_local_store(self):
        self.run_spu("crash", status=-9)
        self.assertGreater((self.dir / self.name(".live")).stat().st_size, LOCAL_STORE)
        library = self.prefix / "lib/libgmonport.a"
        _, data, bss = self.tool("size", "-t", library).splitlines()[-1].split()[:3]
        self.assertLess(int(data) + int(bss), 8 * 1024)
        self.assertNotRegex(self.tool("nm", "-uj", library), r"(?m)^(malloc|calloc|realloc|sbrk)$")

    def test_dma_leaves_the_programs_tag_status_alone(self):
        self.check_whole_run("tag-status")

    def test_a_failed_mapping(self):
        self.check_whole_run("no-mapping")

    def test_dma_can_be_turned_off(self):
        self.check_whole_run("avoid-dma")
        self.assertEqual(self.figures["transfers"], 0)

    def test_the_program_keeps_its_own_timer(self):
        self.check_whole_run("own-timer")
        self.assertAlmostEqual(self.figures["own_expiries"], self.figures["ticks"] / OWN_INTERVAL, delta=5)

    def test_setting_up_by_hand(self):
        self.run_spu("own-setup")
        self.assert_files("own.out", "own.out.rec")
        self.check_profile("own.out")

    def test_a_flush(self):
        self.run_spu("flush")
        self.assertGreater((self.dir / self.name(".out.rec")).stat().st_size, 3 * LOCAL_STORE)
        self.check_tables(self.name(".out.rec"), runs=2)

    def test_with_no_writable_file_the_profile_goes_to_standard_error(self):
        log = self.run_spu("read-only")
        self.assert_files()
        (self.dir / "log").write_text(log)
        self.check_tables("log")

    def test_a_profile_that_cannot_be_written_stays_in_the_live_file(self):
        (self.dir / "gmon.out").mkdir()
        complaint = self.run_spu("standalone")
        live = self.name(".live", self.figures["process"])
        self.assertIn(f"cannot write gmon.out\ngmonport: the samples and calls are in {live}\n", complaint)
        self.check_tables(live)

    def test_failed_reads_are_counted_and_wipe_out_nothing(self):
        self.run_spu("bad-reads", "avoid-dma")
        report = self.report("--exe", self.program, self.name(".out.rec"))
        lost = sum(CALLS.values()) - sum(self.calls(report).values())
        self.assertGreater(lost, 0)
        self.assertEqual(report["summary"]["dropped_calls"], lost)
        self.assertGreater(report["summary"]["dropped_stacks"], 0)
        self.assert_near(report["summary"]["seconds"], self.figures["ticks"] / TIMEBASE * MEASURED_SHARE, 0.005)

    def test_the_program_runs_on_if_there_can_be_no_profile(self):
        for option, reason in ("no-timebase", "the timebase is unknown"), ("full-disk", "there is no room"):
            with self.subTest(option):
                self.assertIn(f"not profiling: {reason}", self.run_spu(option))
                self.assert_files()

    def test_the_example_as_a_standalone_program(self):
        self.run_spu("standalone", program=self.example)
        self.assert_files("gmon.out", "gmon.out.rec")
        self.assertEqual(self.gprof_flat(self.example, "gmon.out", gprof=f"{self.host}-gprof")["stir"].calls, 200)
        self.check_readme("stir", {"example": self.example, "gmon.out": "gmon.out", "gmon.out.rec": "gmon.out.rec"})
