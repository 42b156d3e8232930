"""What linkers and the packers of debug information make gets the right names, or a warning that says why not."""
import re

from sampled import SampledCase

AARCH64 = "aarch64-linux-gnu-"
IMPORTS = ["getpgrp", "getpid", "getppid"]


class Toolchains(SampledCase):
    def elfutils_version(self):
        return int(self.succeed("pkg-config", "--modversion", "libdw").out.split(".")[1])

    def test_each_plt_stub_has_its_own_name(self):
        self.need("mold", "ld.lld")
        protected = "-mbranch-protection=standard -Wl,-z,force-bti"
        for tools, flags in [("", "-Wl,-z,lazy"), ("", "-fcf-protection -Wl,-z,ibtplt"), ("", "-fuse-ld=gold"),
                             ("", "-fuse-ld=lld"), ("", "-fuse-ld=mold"), (AARCH64, ""), (AARCH64, protected),
                             (AARCH64, f"{protected},-z,pac-plt"), (AARCH64, f"{protected} -no-pie")]:
            with self.subTest(tools=tools, flags=flags):
                kind = ["-nostartfiles", "-Wl,-e,exported"] if "-no-pie" in flags else ["-shared", "-fPIC"]
                binary = self.compile("gmonprof/programs/library.c", *kind, *flags.split(), compiler=tools + "gcc")
                listing = self.succeed(tools + "objdump", "-d", binary).out
                self.succeed(tools + "strip", binary)
                for name in IMPORTS:
                    stub = int(re.search(rf"(?:call|bl)\s+(\w+) <{name}[@$]plt>", listing)[1], 16)
                    self.sample(binary, [stub, stub + 4, stub + 12])
                    self.assertEqual(self.outermost(), ({f"{name}@plt"}, ""))

    def test_molds_own_symbol_for_a_stub_is_not_used(self):
        self.need("mold")
        binary = self.build("-fuse-ld=mold")
        stub = re.search(r"call\s+(\w+) <getppid.plt>", self.succeed("objdump", "-d", binary).out)
        self.sample(binary, [int(stub[1], 16)])
        self.assertEqual(self.outermost(), ({"getppid@plt"}, ""))

    def test_folded_functions_are_listed_and_an_alias_is_not(self):
        for linker in "gold", "lld":
            program = self.compile("gmonprof/programs/identical.c", "-ffunction-sections", f"-fuse-ld={linker}",
                                   "-Wl,--icf=all")
            extents = self.extents(program)
            self.assertEqual(extents["first"], extents["second"])
            self.sample(program, [extents["first"][0], extents["single"][0]])
            self.assertEqual(set(self.self_s("run")), {"[folded: first, second]", "single"})
            self.assertIn("100.0%", self.gmonprof("report", "run", "--focus", "second").out)

    def test_aliases_in_the_c_library_are_not_called_folded(self):
        libc = self.dir / self.succeed("gcc", "-print-file-name=libc.so.6").out.strip()
        starts = re.findall(r"(?m)^(\w+) [TW] ", self.succeed("nm", "-D", "--defined-only", libc).out)
        self.sample(libc.resolve(), {int(start, 16) for start in starts})
        names = self.outermost()[0]
        self.assertLessEqual({"malloc", "free", "qsort"}, names)
        self.assertEqual([name for name in names if "folded" in name], [])

    def test_dwz_changes_no_name(self):
        self.need("dwz")
        copies = [self.build(source="gmonprof/programs/shared_types.cc", output=name) for name in ("one.so", "two.so")]
        self.sample(copies[0], self.extents(copies[0])["run"])
        before = self.self_s("run")
        self.assertLessEqual({"(anonymous namespace)::Counter::bump", "shapes::Grid::area() const"}, set(before))
        self.succeed("dwz", "-m", self.dir / "shared.debug", *copies)
        self.assertIn("Grid", self.succeed("readelf", "--debug-dump=info", "shared.debug").out)
        self.assertEqual(self.self_s("run"), before)
        (self.dir / "shared.debug").unlink()
        self.assertRegex(self.outermost()[1], "shared.debug, which is missing")

    def assert_has_lines_since(self, version, warning):
        if self.elfutils_version() >= version:
            self.assert_has_lines()
        else:
            names, warnings = self.outermost()
            self.assertEqual(names, {"hidden"})
            self.assertRegex(warnings, f"{warning}.*0.{version}")

    def test_zstd(self):
        self.sample_hidden(self.build("-Wl,--compress-debug-sections=zstd"))
        self.assert_has_lines_since(189, "zstd")

    def test_a_package_of_split_dwarf(self):
        self.need("llvm-dwp")
        self.sample_hidden(self.build(source=self.build("-c", "-gsplit-dwarf", compiler="clang", output="part.o")))
        self.succeed("llvm-dwp", "part.dwo", "-o", "package")
        (self.dir / "part.dwo").unlink()
        self.assertRegex(self.outermost()[1], "part.dwo is gone")
        (self.dir / "package").rename(self.dir / "libdemo.so.dwp")
        self.assert_has_lines_since(191, "libdemo.so.dwp")

    def sample_symbol(self, symbol):
        source = self.dir / "long.c"
        source.write_text(f'void f(void) __asm__("{symbol}");\nvoid f(void) {{}}\n')
        binary = self.build("-g0", source=source)
        self.sample(binary, self.extents(binary)[symbol][:1])

    def test_a_long_name_is_demangled(self):
        parts = [f"Policy{number:04}" for number in range(300)]
        self.sample_symbol("_Z3hot" + "".join(f"10{part}" for part in parts))
        self.assertEqual(list(self.self_s("run")), [f"hot({', '.join(parts)})"])

    def test_a_name_that_doubles_at_each_step_is_cut(self):
        steps = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
        symbol = "_Z1f1AIiiE" + "".join(f"S_IS{step}_S{step}_E" for step in steps)
        self.sample_symbol(symbol)
        result = self.gmonprof("report", "run")
        self.assertIn("f(A<int, int>, A<A<int, int>, A<int, int> >", result.out)
        self.assertLess(len(result.out), 200000)
        self.assertLess(result.cpu_s, 10)
