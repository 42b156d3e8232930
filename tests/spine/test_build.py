"""What the build promises about the core and the library."""
import graphlib
import re

from harness import BUILD, LIBRARY, SOURCE, TESTS, Case

CORE = sorted((SOURCE / "lib").glob("*.c"))
# All that a file marked signal_safe.h may call outside such files and lib/. None takes a lock or allocates.
SAFE_IN_HANDLERS = {
    "_dl_find_object", "__errno_location", "getauxval", "sigismember", "strerrordesc_np", "__stack_chk_fail",
    "next_resolve",  # which only a wrapper that runs before start-up reaches
}


class Core(Case):
    def test_needs_nothing_from_any_target(self):
        self.need("clang")
        # Multiplication, division and barriers are the compiler's own routines.
        allowed = re.compile(r"gmon_|__aeabi_(u?l|u?idiv)|__u?(div|mod|mul)[sd]i3|__sync_synchronize")
        for target in "x86_64-elf", "i386-elf", "thumbv7m-none-eabi", "powerpc-elf", "mips-elf", "aarch64_be-elf":
            for level in "-O1", "-O2":
                with self.subTest(target=target, level=level):
                    self.succeed("clang", f"--target={target}", "-std=c11", "-ffreestanding", "-nostdlibinc",
                                 "-fno-pic", "-Wall", "-Wextra", "-Wconversion", "-Werror", level, "-c", *CORE)
                    symbols = self.succeed("readelf", "-sW", *self.dir.glob("*.o")).out
                    needed = re.findall(r" UND (\S+)", symbols)
                    self.assertEqual([name for name in needed if not allowed.match(name)], [])

    def run_unit_tests(self, sanitizers):
        flags = self.succeed("pkg-config", "--cflags", "--libs", "check").out.split()
        self.succeed("gcc", "-g", "-O1", "-D_GNU_SOURCE", f"-fsanitize={sanitizers}", "-fno-sanitize-recover=all",
                     f"-I{SOURCE}/lib", *CORE, *TESTS.glob("spine/unit*.c"), *flags, "-o", "unit")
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
        api = set(re.findall(r"\bgmon_\w+", (SOURCE / "lib/gmonprof.h").read_text()))
        self.assertEqual(self.symbols(LIBRARY) - self.symbols(libc) - api, {"__gmon_start__", "__asan_default_options"})

    def test_links_libc_alone(self):
        needed = re.findall(r"NEEDED.*\[(.*)\]", self.succeed("readelf", "-d", LIBRARY).out)
        self.assertEqual([name for name in needed if not name.startswith("ld-")], ["libc.so.6"])


class Structure(Case):
    def read_objects(self):
        """For each source of the library, the symbols that it defines, with their kind, and those that it needs."""
        objects = {}
        for source in (SOURCE / "src/preload").rglob("*.[cS]"):
            path = BUILD / source.relative_to(SOURCE).with_name(f"libgmonpreload_so-{source.stem}.o")
            if source.suffix == ".c" or path.exists():
                kinds = {name: kind for name, kind, *_ in map(str.split, self.succeed("nm", "-gP", path).out.splitlines())}
                objects[source] = ({name: kind for name, kind in kinds.items() if kind not in "Uw"},
                                   {name for name, kind in kinds.items() if kind == "U"})
        return objects

    def test_handler_code_calls_only_what_is_safe(self):
        objects = self.read_objects()
        marked = {source for source in objects if source.suffix == ".c" and '"signal_safe.h"' in source.read_text()}
        entries = "handler count_hooks api wrap_counting wrap_process wrap_signals wrap_syscall wrap_waits"
        self.assertLessEqual(set(entries.split()), {source.stem for source in marked})
        allowed = SAFE_IN_HANDLERS | {"environ", "__libc_single_threaded", "_GLOBAL_OFFSET_TABLE_"}
        for source, (defined, _) in objects.items():
            allowed |= {name for name, kind in defined.items() if kind != "T" or source in marked or source.suffix == ".S"}
        for source in marked:
            calls = {name for name in objects[source][1] - allowed if not name.startswith(("gmon_", "__aarch64_"))}
            self.assertEqual(calls, set(), source.name)

    def assert_one_way(self, needs):
        try:
            graphlib.TopologicalSorter({user: used - {user} for user, used in needs.items()}).prepare()
        except graphlib.CycleError as error:
            self.fail(f"these need each other: {error.args[1]}")

    def test_the_librarys_files_depend_one_way(self):
        objects = self.read_objects()
        homes = {name: source.name for source, (defined, _) in objects.items() for name in defined}
        self.assert_one_way({source.name: {homes[name] for name in needed & set(homes)}
                             for source, (_, needed) in objects.items()})

    def test_the_commands_folders_depend_one_way(self):
        include = re.compile(r'#include "(\w+)/')
        needs = {folder.name: {used for file in folder.glob("*.[ch]") for used in include.findall(file.read_text())}
                 for folder in (SOURCE / "src/gmonprof").iterdir()}
        self.assertIn("model", needs["report"])
        self.assert_one_way(needs)
