"""Real binaries, sampled at chosen addresses, get the right names."""
import os
import random
import re
import shutil
import urllib.request
from subprocess import DEVNULL

from case import column, free_port
from harness import TESTS, inclusive_ms, wait_until
from sampled import SampledCase, line_of
from synthetic import PLACE_NO_MODULE, Recording


class Names(SampledCase):
    def test_inlines_and_lines(self):
        for compiler in ("gcc", "clang"):
            for flags in ("-gdwarf-4", "-gdwarf-5", "-gsplit-dwarf", "-flto -fuse-ld=gold",
                          "-ffunction-sections -Wl,--gc-sections -gz"):
                with self.subTest(compiler=compiler, flags=flags):
                    self.sample_hidden(self.build(*flags.split(), compiler=compiler))
                    self.assert_has_lines()

    def test_symbol_table_alone(self):
        self.sample_hidden(self.build("-g0"))
        self.assertEqual(list(self.stacks("run")), [("hidden",)])

    def test_stripped_code_is_grouped_and_never_a_neighbour(self):
        for option in ("--strip-all", "--discard-all"):
            binary = self.build("-fno-toplevel-reorder")
            extents = self.extents(binary)
            self.assertLess(extents["before"].start, extents["hidden"].start)
            self.sample(binary, [*extents["hidden"], *extents["exported"]])
            self.succeed("strip", "--strip-debug", option, binary)
            self.assertEqual(self.outermost(),
                             ({"exported", f"libdemo.so+{extents['hidden'].start:#x}"}, ""))
            self.assertIn("libdemo.so is stripped", self.gmonprof("report", "run").out)

    def test_a_stripped_static_program_is_grouped_too(self):
        program = self.compile("qemu/known.c", "-static")
        extent = self.extents(program)["decide"]
        self.succeed("strip", program)
        self.sample(program, extent)
        self.assertEqual(self.outermost()[0], {f"known+{extent.start:#x}"})

    def test_lines_of_discarded_code_are_not_used(self):
        source = self.dir / "lines.c"
        source.write_text("volatile long s;\nvoid unused(void)\n{\n" + "s += 3;\n" * 600 +
                          "}\nint main(void)\n{\n" + "s *= s + 5;\n" * 9 + "}\n")
        for compiler in "gcc", "clang":
            program = self.compile(source, "-ffunction-sections", "-Wl,--gc-sections", compiler=compiler)
            self.sample(program, self.extents(program)["main"])
            lines = {row["line"] for row in self.json("annotate", "main", "run")["functions"][0]["lines"]}
            self.assertEqual(lines - {606, 616}, set(range(607, 616)), compiler)

    def test_assembly_labels_reach_to_the_next_symbol_unless_stripped(self):
        binary = self.build(source="gmonprof/programs/labels.S")
        first = int(re.search(r"(\w+) T first", self.succeed("nm", binary).out)[1], 16)
        self.sample(binary, [first + 4, first + 20, first + 40])
        self.assertEqual(self.self_s("run"), {"first": 0.008, "second": 0.004})
        self.succeed("strip", binary)
        self.assertEqual(self.outermost()[0],
                         {f"libdemo.so+{first + offset:#x}" for offset in (4, 20, 40)})

    def test_cold_part_folds_into_its_function(self):
        for flag in ("-g", "-g0"):
            binary = self.build(flag)
            extents = self.extents(binary)
            self.sample(binary, [extents["exported"][0], extents["exported.cold"][0]])
            self.assertEqual(self.self_s("run"), {"exported": 0.008})

    def test_debuglink(self):
        for flag in ("-Wl,--build-id", "-Wl,--build-id=none"):
            binary = self.build(flag)
            addresses = self.extents(binary)["hidden"]
            self.split_debug_file(binary, self.dir / ".debug/demo.dbg")
            self.succeed("objcopy", "--add-gnu-debuglink=.debug/demo.dbg", binary)
            self.sample(binary, addresses)
            self.assert_has_lines()
            self.build(flag, "-O0", output=".debug/demo.dbg")
            self.assertEqual(self.outermost()[0], {f"libdemo.so+{addresses.start:#x}"})

    def test_debug_file_by_build_id_even_without_the_binary(self):
        binary = self.build()
        build_id = self.sample_hidden(binary)
        self.split_debug_file(
            binary, self.dir / f"root/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug")
        self.assert_has_lines("--sysroot", "root")
        binary.unlink()
        self.assert_has_lines("--sysroot", "root")

    def test_mini_debug_info(self):
        self.need("xz")
        binary = self.build("-g0")
        self.sample_hidden(binary)
        self.split_debug_file(binary, self.dir / "mini")
        self.succeed("xz", "mini")
        self.succeed("objcopy", "--add-section", ".gnu_debugdata=mini.xz", binary)
        self.assertEqual(self.outermost(), ({"hidden"}, ""))

    def test_debuginfod(self):
        """The client is the real one. The server is a folder, which listens on loopback alone."""
        binary, port = self.build(), free_port()
        served = self.dir / "served/buildid" / self.sample_hidden(binary)
        self.split_debug_file(binary, served / "debuginfo")
        self.start("python3", "-m", "http.server", "-b", "127.0.0.1", "-d", "served", port,
                   stdout=DEVNULL, stderr=DEVNULL)
        url = f"http://127.0.0.1:{port}"

        def is_up():
            try:
                opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                return opener.open(url).read()
            except OSError:
                return False

        def names(cache):
            return self.outermost(env={"DEBUGINFOD_URLS": url, "no_proxy": "127.0.0.1",
                                       "DEBUGINFOD_CACHE_PATH": self.dir / cache})

        wait_until(is_up, "the server")
        self.assertNotIn("hidden", self.outermost()[0])
        self.assertEqual(names("stripped"), ({"hidden"}, ""))
        binary.rename(self.dir / "moved")
        self.assertEqual(names("debug file alone"), ({"hidden"}, ""))
        (self.dir / "moved").rename(served / "executable")
        self.assertEqual(names("both"), ({"hidden"}, ""))

    def test_foreign_binary_under_a_sysroot(self):
        (self.dir / "root/opt").mkdir(parents=True)
        binary = self.build(compiler="aarch64-linux-gnu-gcc", output="root/opt/libdemo.so")
        self.sample_hidden(binary, recorded_as="/opt/libdemo.so")
        self.assertRegex(self.outermost()[1], "/opt/libdemo.so: no such file.*--sysroot")
        self.assert_has_lines("--sysroot", "root")

    def test_cplusplus(self):
        for compiler in ("g++", "clang++"):
            binary = self.build(source="gmonprof/programs/templates.cc", compiler=compiler)
            self.sample(binary, self.extents(binary)["_ZNK6shapes4GridIiE4areaEPVi"])
            self.assertEqual(set(self.self_s("run")),
                             {"shapes::Grid<int>::area(int volatile*) const",
                              "shapes::Grid<int>::twice(int volatile*)"})
            self.assertEqual(self.outermost()[0], {"shapes::Grid<int>::area"})

    def test_local_cplusplus_functions_have_one_full_name(self):
        for compiler in ("g++", "clang++"):
            binary = self.build(source="gmonprof/programs/locals.cc", compiler=compiler)
            extents = self.extents(binary)
            self.sample(binary, [*extents["run"], *extents["_ZL5scalei"]])
            self.assertEqual(sorted(row["name"].removesuffix("()")
                                    for row in self.report("run")["functions"]),
                             ["(anonymous namespace)::Counter::bump", "run", "scale(int)"])

    def test_inlined_overloads_and_lambdas_stay_apart_and_copies_join(self):
        copy = self.build("-c", "-DCOPY", source="gmonprof/programs/twins.cc", output="copy.o")
        binary = self.build(copy, source="gmonprof/programs/twins.cc")
        extents = self.extents(binary)
        self.sample(binary, [*extents["_ZN5Owner3runEi"], *extents["_ZL4worki"]])
        self.assertEqual(sorted(row["name"] for row in self.report("run")["functions"]),
                         ["Owner::run(int)", "Owner::run::{line 25}::operator()", "Owner::run::{line 26}::operator()",
                          "work", "work(int)"])
        self.assertIn("--no-inline", self.gmonprof("report", "run").out)

    def test_rust(self):
        self.need("/usr/bin/rustc")
        for flags, name in [((), "demo::shapes::Grid::area"),
                            (("-Csymbol-mangling-version=v0",), "<demo::shapes::Grid>::area")]:
            self.succeed("/usr/bin/rustc", "-O", "-g", "--crate-type=lib", "--crate-name=demo",
                         "--emit=obj", *flags, TESTS / "gmonprof/programs/crate.rs")
            binary = self.build(source=self.dir / "demo.o")
            self.sample(binary, *[extent for symbol, extent in self.extents(binary).items()
                                  if "area" in symbol])
            self.assertEqual(list(self.self_s("run")), [name])

    def test_without_a_build_id_a_rebuild_of_the_same_size_is_noticed(self):
        binary = self.build("-Wl,--build-id=none")
        self.sample_hidden(binary)
        self.assertEqual(self.outermost(), ({"hidden"}, ""))
        os.utime(binary, (0, binary.stat().st_mtime + 1))
        self.assertIn("libdemo.so was rebuilt", self.outermost()[1])

    def test_missing_or_rebuilt_binary_is_reported_and_not_used(self):
        for flag in ("-Wl,--build-id", "-Wl,--build-id=none"):
            binary = self.build(flag)
            self.sample_hidden(binary)
            binary.rename(self.dir / "kept")
            self.assertRegex(self.outermost()[1], "libdemo.so: no such file.*--exe.*install")
            self.build(flag, "-O0")
            names, warning = self.outermost()
            self.assertIn("libdemo.so was rebuilt", warning)
            self.assertEqual({name.partition("+")[0] for name in names}, {"libdemo.so"})
            self.assertIn("not the build", self.outermost("--exe", binary)[1])
            self.assertEqual(self.outermost("--exe", "kept"), ({"hidden"}, ""))

    def test_damaged_binary_never_crashes(self):
        binary, chance = self.build(), random.Random(4)
        extents, whole = self.extents(binary), binary.read_bytes()
        self.sample(binary, range(0x1000, extents["exported"].stop, 3))
        for _ in range(40):
            contents = bytearray(whole)
            for _ in range(chance.randint(1, 60)):
                contents[-chance.randrange(1, len(whole) - 0x3000)] = chance.randrange(256)
            binary.write_bytes(contents)
            self.assertEqual(self.report("run")["summary"]["processes"], 1)

    def test_binary_beside_the_recording(self):
        binary = self.build()
        self.sample_hidden(binary)
        shutil.move(binary, self.dir / "run")
        self.assertEqual(self.outermost(), ({"hidden"}, ""))

    def test_annotate_shows_the_source(self):
        self.sample_hidden(self.build(f"-fdebug-prefix-map={TESTS}=/nowhere"))
        self.assertIn("pass --source-dir", self.gmonprof("annotate", "inner", "run").out)
        listing = self.gmonprof("annotate", "inner", "run", "--source-dir", TESTS).out
        self.assertRegex(listing, rf"(?m)^ *\d+\.\d%.* {line_of('inner')} +sink \+= value \* 3;")
        function, = self.json("annotate", "hidden", "run")["functions"]
        self.assertAlmostEqual(sum(line["total_seconds"] for line in function["lines"]),
                               function["total_seconds"])

    def test_vdso(self):
        self.gmonprof("record", "--", self.compile("gmonprof/programs/clock_reader.c"))
        rows = [row for row in self.report()["functions"] if row["module"] == "[vdso]"]
        self.assertGreater(sum(column(rows, "self_percent").values()), 30)
        hottest = max(rows, key=lambda row: row["total_percent"])
        self.assertRegex(hottest["name"], "clock_gettime")

    def test_newest_perf_map_entry_wins_and_a_stale_map_is_ignored(self):
        recording = Recording(pid=2**31)
        thread = recording.thread()
        for address in (0x1008, 0x2000):
            recording.stack(thread, [(PLACE_NO_MODULE, address)])
        recording.write(self.dir / "run/gmon.rec")
        path = self.dir / f"run/perf-{2**31}.map"
        path.write_text("1000 20 old\nnonsense\n0x1000 0x10 new code\r\n")
        self.assertEqual(self.outermost()[0], {"new code", "[generated code]"})
        os.utime(path, (1, 1))
        self.assertEqual(self.outermost()[0], {"[generated code]"})

    def test_node(self):
        self.need("node")
        script = """function spin(x) { for (let i = 0; i < 1e6; i++) x = x * 3 + 1 | 0; return x; }
            console.log(process.pid);
            for (const start = process.cpuUsage(); process.cpuUsage(start).user < 6e5;) spin(1);"""
        pid = self.gmonprof("record", "--", "node", "--perf-basic-prof", "-e", script).out
        self.addCleanup(os.unlink, f"/tmp/perf-{int(pid)}.map")
        self.assertGreater(sum(ms for name, ms in inclusive_ms(self.stacks()).items()
                               if "spin" in name), 250)
