"""What the build promises about the core and the library."""
import re
from pathlib import Path

from aarch64 import TARGET, EmulatedCase, cross_build
from harness import LIBRARY, SOURCE, TESTS, Case
from sources import configure_script

CORE = sorted((SOURCE / "lib").glob("*.c"))


class Core(Case):
    def test_needs_nothing_from_any_target(self):
        self.need("clang")
        # Multiplication, division and barriers are the compiler's own routines.
        allowed = re.compile(r"gmon_|__aeabi_(u?l|u?idiv)|__u?(div|mod|mul)[sd]i3|__sync_synchronize")
        for target in "x86_64-elf", "i386-elf", "thumbv7m-none-eabi", "powerpc-elf", "mips-elf", "aarch64_be-elf":
            for level in "-O1", "-O2":
                with self.subTest(target=target, level=level):
                    self.succeed("clang", f"--target={target}", "-std=c11", "-ffreestanding", "-nostdlibinc",
                                 "-fno-pic", "-Wall", "-Wextra", "-Wconversion", "-Werror", level,
                                 f"-I{SOURCE}/include", "-c", *CORE)
                    symbols = self.succeed("readelf", "-sW", *self.dir.glob("*.o")).out
                    needed = re.findall(r" UND (\S+)", symbols)
                    self.assertEqual([name for name in needed if not allowed.match(name)], [])

    def run_unit_tests(self, sanitizers):
        flags = self.succeed("pkg-config", "--cflags", "--libs", "check").out.split()
        self.succeed("gcc", "-g", "-O1", "-D_GNU_SOURCE", f"-fsanitize={sanitizers}", "-fno-sanitize-recover=all",
                     f"-I{SOURCE}/lib", f"-I{SOURCE}/include", *CORE,
                     *TESTS.glob("spine/unit*.c"), *flags, "-o", "unit")
        # Older sanitizer runtimes cannot cope with the wide address randomisation of new kernels.
        run = self.succeed("setarch", "-R", "./unit", env={"CK_FORK": "no", "CK_TAP_LOG_FILE_NAME": "-"})
        self.assertRegex(run.out, r"ok \d+ .*a_reader_runs_beside_the_writers")

    def test_under_address_and_undefined_behaviour_sanitizers(self):
        self.run_unit_tests("address,undefined")

    def test_under_thread_sanitizer(self):
        self.run_unit_tests("thread")


class Library(Case):
    def symbols(self, library):
        return set(re.findall(r" [A-Za-z] (\w+)", self.succeed("nm", "-D", "--defined-only", library).out))

    def test_exports_only_the_api_and_interposers(self):
        libc = self.succeed("gcc", "-print-file-name=libc.so.6").out.strip()
        api = set(re.findall(r"\bgmon_\w+", (SOURCE / "include/gmonprof.h").read_text()))
        liburing = {name for name in self.symbols(LIBRARY) if "io_uring_" in name}
        self.assertEqual(self.symbols(LIBRARY) - self.symbols(libc) - liburing - api,
                         {"__gmon_start__", "__asan_default_options"})

    def test_links_libc_alone(self):
        needed = re.findall(r"NEEDED.*\[(.*)\]", self.succeed("readelf", "-d", LIBRARY).out)
        self.assertEqual([name for name in needed if not name.startswith(("ld-", "libdl.", "libpthread."))], ["libc.so.6"])


class BranchProtection(EmulatedCase):
    """Debian 12's start files have no note, and would take the library's. So it is linked without them."""

    def notes(self, library, compiler):
        folder = Path(library).parent
        objects = [*folder.glob("src/preload/**/libgmonpreload_so-*.o"), *folder.glob("lib/libgmonpreload_so-*.o")]
        self.succeed(compiler, "-r", "-flto=1", "-flinker-output=nolto-rel", "-nostdlib", *objects, "-Wl,--whole-archive",
                     folder / "libfiles.a", "-Wl,--no-whole-archive", folder / "libcore.a", "-o", "all.o")
        return self.succeed("readelf", "-n", "all.o").out

    def test_cet(self):
        self.assertIn("IBT, SHSTK", self.notes(LIBRARY, "gcc"))

    def test_bti(self):
        self.assertIn("BTI, PAC", self.notes(cross_build(), f"{TARGET}-gcc"))


class Configure(Case):
    def test_names_a_missing_package_for_apt_and_for_dnf(self):
        result = self.execute(configure_script(self.dir), env={"PKG_CONFIG_LIBDIR": self.dir, "PKG_CONFIG_PATH": ""})
        self.assertRegex(result.err, "libelf is missing.\n.*apt-get install libelf-dev\n.*dnf install elfutils-libelf-devel")
