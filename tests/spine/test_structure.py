"""What a file's folder says that it may call."""
import graphlib
import re
from collections import namedtuple

from harness import BUILD, SOURCE, Case

PRELOAD = SOURCE / "src/preload"
# Each calls only those before it.
FOLDERS = "os process recording unwind count sample source lifecycle wrap".split()
# All that a file marked signal_safe.h may call outside such files and lib/. None takes a lock or allocates.
SAFE_IN_HANDLERS = {
    "__errno_location", "getauxval", "sigismember", "strerrordesc_np", "__stack_chk_fail",
    "next_resolve",  # which only a wrapper that runs before start-up reaches
    "next_search",  # and this only the first call of a function of liburing's
}

Symbols = namedtuple("Symbols", "defined needed")


def folder_of(path):
    return path.relative_to(PRELOAD).parts[0]


def includes_of(path):
    return re.findall(r'#include "(\w+/[\w/]+\.h)"', path.read_text())


class Structure(Case):
    def assert_one_way(self, needs):
        try:
            graphlib.TopologicalSorter({user: used - {user} for user, used in needs.items()}).prepare()
        except graphlib.CycleError as error:
            self.fail(f"these need each other: {error.args[1]}")


class Library(Structure):
    def read_objects(self):
        """For each source that is built, the symbols that it defines, with their kind, and those that it needs."""
        objects = {}
        for source in PRELOAD.rglob("*.[cS]"):
            built = list((BUILD / source.relative_to(SOURCE).parent).glob(f"lib*-{source.stem}.o"))
            self.assertTrue(built or source.suffix == ".S", f"{source} is not built")
            if built:
                lines = self.succeed("nm", "-gP", built[0]).out.splitlines()
                kinds = {name: kind for name, kind, *_ in map(str.split, lines)}
                objects[source] = Symbols({name: kind for name, kind in kinds.items() if kind not in "Uw"},
                                          {name for name, kind in kinds.items() if kind == "U"})
        return objects

    def read_calls(self):
        """For each source, those whose symbols it needs."""
        objects = self.read_objects()
        homes = {name: source for source, symbols in objects.items() for name in symbols.defined}
        return {source: {homes[name] for name in symbols.needed & set(homes)} for source, symbols in objects.items()}

    def test_each_folder_uses_only_those_before_it(self):
        calls = self.read_calls()
        files = list(PRELOAD.rglob("*.[chS]"))
        self.assertEqual({folder_of(file) for file in files}, set(FOLDERS))
        self.assertIn(PRELOAD / "unwind/walk.c", calls[PRELOAD / "sample/sampler.c"])
        for file in files:
            allowed = FOLDERS[:FOLDERS.index(folder_of(file)) + 1]
            used = calls.get(file, set()) | {PRELOAD / name for name in includes_of(file)}
            self.assertEqual([path for path in used if folder_of(path) not in allowed], [], file)

    def test_the_architecture_page_has_the_folders_in_order(self):
        rows = re.findall(r"(?m)^\| `(\w+)/` ", (SOURCE / "docs/architecture.md").read_text())
        self.assertEqual([name for name in rows if (PRELOAD / name).is_dir()], FOLDERS)

    def test_files_depend_one_way(self):
        self.assert_one_way(self.read_calls())

    def test_only_its_own_folder_names_a_source_of_ticks(self):
        texts = {file: file.read_text() for file in PRELOAD.rglob("*.[ch]")}
        sources = [name for text in texts.values() for name in re.findall(r"struct tick_source (\w+) = ", text)]
        self.assertGreaterEqual(len(sources), 4)
        for source, symbols in self.read_objects().items():
            self.assertEqual(symbols.defined.keys() & sources, {source.stem} & set(sources), source)
            if folder_of(source) != "source":
                self.assertEqual(symbols.needed & set(sources), set(), source)
                self.assertNotRegex(texts.get(source, ""), r"GMON_CLOCK_(ITIMER|THREAD|PERF|WALL)", source)

    def test_handler_code_calls_only_what_is_safe(self):
        objects = self.read_objects()
        marked = {source for source in objects if "os/signal_safe.h" in includes_of(source)}
        entries = "source/handler count/hooks wrap/api wrap/jumps wrap/processes wrap/signals wrap/syscall wrap/waits"
        self.assertLessEqual({PRELOAD / f"{name}.c" for name in entries.split()}, marked)
        # These are reached through pointers.
        self.assertLessEqual(set(PRELOAD.glob("source/*.c")), marked)
        allowed = SAFE_IN_HANDLERS | {"environ", "_sys_errlist", "_sys_nerr", "_r_debug",
                                      "_DYNAMIC", "__ehdr_start", "_end", "_GLOBAL_OFFSET_TABLE_"}
        for source, symbols in objects.items():
            allowed |= {name for name, kind in symbols.defined.items()
                        if kind != "T" or source in marked or source.suffix == ".S"}
        for source in marked:
            calls = {name for name in objects[source].needed - allowed
                     if not name.startswith(("gmon_", "__aarch64_", "__start_", "__stop_"))}
            self.assertEqual(calls, set(), source)

    def test_each_header_starts_with_its_invariants(self):
        headers = [*PRELOAD.glob("*/*.h"), *SOURCE.glob("src/qemu/*.h"), *SOURCE.glob("src/common/*.h")]
        self.assertIn(PRELOAD / "sample/sampler.h", headers)
        for header in headers:
            comment = header.read_text().partition("*/")[0]
            self.assertRegex(comment, r"(?s)^/\* \w.*\n \* Callers: .*\n \* Context: .*\n \* Holding: ", header)


class Command(Structure):
    def test_folders_depend_one_way(self):
        needs = {folder.name: {name.partition("/")[0] for file in folder.glob("*.[ch]") for name in includes_of(file)}
                 for folder in (SOURCE / "src/gmonprof").iterdir()}
        self.assertIn("model", needs["report"])
        self.assert_one_way(needs)
