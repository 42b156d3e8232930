"""Fuzzes the readers: a quick seeded run, or for FUZZ_SECONDS each with a fresh seed."""
import os
import re
import tempfile
from pathlib import Path

from case import Case
from harness import BUILD, SOURCE, TESTS, TIME_LIMIT_S
from synthetic import EM_386, EM_MIPS, EM_PPC, EM_X86_64, Program, program_of_kept_log, write_counters

SECONDS = int(os.environ.get("FUZZ_SECONDS", 0))
EFFORT = [f"-max_total_time={SECONDS}"] if SECONDS else ["-seed=1", "-runs=10000"]
SOURCES = ["src/gmonprof/input/*_reader.c", "src/gmonprof/input/byte_order.c", "src/gmonprof/input/port_[cnpt]*.c",
           "src/gmonprof/input/open_ends.c", "src/gmonprof/model/*.c", "src/gmonprof/symbols/*.c",
           "src/gmonprof/unwind/*.c", "src/common/*.c", "lib/*.c"]


class Fuzz(Case):
    @classmethod
    def setUpClass(cls):
        directory = tempfile.TemporaryDirectory(prefix="gmon-test-")
        cls.addClassCleanup(directory.cleanup)
        cls.fuzzer = Path(directory.name) / "fuzzer"

    def setUp(self):
        super().setUp()
        self.need("clang")
        (self.dir / "corpus").mkdir()
        if self.fuzzer.exists():
            return
        libraries = self.succeed("pkg-config", "--cflags", "--libs", "glib-2.0", "libdw", "libelf", "zlib")
        self.succeed("clang", "-g", "-O1", "-fsanitize=fuzzer,address,undefined", "-D_GNU_SOURCE",
                     "-fno-sanitize-recover=all",
                     *(f"-I{SOURCE}/{folder}" for folder in ("include", "lib", "src", "src/gmonprof")),
                     *(path for pattern in SOURCES for path in sorted(SOURCE.glob(pattern))),
                     TESTS / "gmonprof/fuzz_readers.c", *libraries.out.split(), "-liberty", "-lm",
                     "-o", self.fuzzer)

    def fuzz(self, longest=4096, fewest_edges=200, **env):
        # Without address randomization, of which the sanitizers of clang 14 cannot take much.
        result = self.succeed(
            "setarch", "-R", self.fuzzer, "corpus", *EFFORT, f"-max_len={longest}", "-timeout=60",
            "-malloc_limit_mb=64", f"-artifact_prefix={BUILD}/fuzz-",
            timeout=SECONDS + TIME_LIMIT_S,
            env={"ASAN_OPTIONS": "detect_leaks=0", "G_SLICE": "always-malloc"} | env)
        runs, edges = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", result.err).groups()
        print(f"# {runs} inputs reached {edges} edges")
        self.assertGreater(int(edges), fewest_edges)

    def test_recording_reader(self):
        little = self.write_example("corpus/little", dropped_weight=5, rank=2)
        big = self.write_example("corpus/big", order=">", address_size=4, finished=0)
        (self.dir / "corpus/merged").write_bytes(big.read_bytes() + little.read_bytes())
        self.gmonprof("merge", little, "-o", "corpus/named")
        program = Program(self.dir / "counted", ["main", "work"])
        for name, order in ("little", "<"), ("big", ">"):
            write_counters(self.dir / f"corpus/counters-{name}", program, order=order)
        self.fuzz()

    def test_names_reader(self):
        (self.dir / "corpus/names").write_bytes(b"Smain\0Sa.c\0M 1000\0F 1 1 2 3 2 4\0F 1\0C 1040 8 1\0F 1\0L 4000\0")
        self.fuzz(fewest_edges=50, FUZZ_NAMES=1)

    def test_timeline_reader(self):
        self.preload(self.compile("timeline/loops.c"), "hang", env={"GMON_CLOCK": "wall", "GMON_HZ": 30})
        (self.dir / "corpus/killed").write_bytes((self.dir / "gmon.rec").read_bytes().rstrip(b"\0") + bytes(8192))
        self.fuzz(longest=1 << 16)

    def test_port_readers(self):
        log = (TESTS / "spine/recordings/version-1.log").read_text()
        (self.dir / "corpus/log").write_text(log)
        fields = [field for line in re.findall(r"@gmon \w+ (.*) \*", log) for field in line.split()]
        (self.dir / "corpus/raw").write_bytes(b"".join(
            bytes(4 * int(field, 16)) if field[0] == "+" else int(field, 16).to_bytes(4, "little") for field in fields))
        self.fuzz(FUZZ_PORT_PROGRAM=program_of_kept_log(self.dir / "app.elf"))

    def test_gmon_reader(self):
        programs = [Program(self.dir / f"app{machine}", ["a", "b"], order, size, machine)
                    for order, size, machine in [("<", 8, EM_X86_64), ("<", 4, EM_386),
                                                 (">", 4, EM_PPC), ("<", 4, EM_MIPS)]]
        for program in programs:
            for layout in ("gnu", "bsd", "ps2"):
                (self.dir / "corpus" / (program.path.name + layout)).write_bytes(
                    program.gmon_out({"a": 3, "b": 900}, [("a", "b", 5)], layout))
        self.fuzz(FUZZ_PROGRAMS=":".join(str(program.path) for program in programs))
