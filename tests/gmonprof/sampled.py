"""Builds real binaries, and writes recordings that have a sample at each of some addresses."""
import re
import time

from case import Case
from harness import TESTS
from synthetic import Recording

LIBRARY = TESTS / "gmonprof/programs/library.c"


def line_of(mark):
    return next(number for number, line in enumerate(LIBRARY.read_text().splitlines(), 1)
                if f"/* in {mark} */" in line)


class SampledCase(Case):
    def build(self, *flags, source=LIBRARY, compiler=None, output="libdemo.so"):
        return self.compile(source, "-shared", "-fPIC", *flags, compiler=compiler, output=output)

    def extents(self, binary):
        rows = re.findall(r"^(\w+) (\w+) [tTW] (.+)$", self.succeed("nm", "-S", binary).out, re.M)
        return {name: range(int(start, 16), int(start, 16) + int(size, 16))
                for start, size, name in rows}

    def sample(self, binary, addresses, recorded_as=None):
        build_id = re.search(r"Build ID: (\w+)", self.succeed("readelf", "-n", binary).out)
        recording = Recording(start_time=time.time_ns())
        identity = (dict(build_id=bytes.fromhex(build_id[1])) if build_id else
                    dict(size=binary.stat().st_size, time=binary.stat().st_mtime_ns))
        place, thread = recording.module(recorded_as or binary, **identity), recording.thread()
        for address in addresses:
            recording.stack(thread, [(place, address)])
        recording.write(self.dir / "run/gmon.rec")
        return build_id and build_id[1]

    def sample_hidden(self, binary, **options):
        return self.sample(binary, self.extents(binary)["hidden"], **options)

    def outermost(self, *arguments, **options):
        """The function names, without inlined ones, and the warnings."""
        result = self.gmonprof("export", "-f", "folded", "--no-inline", "run", *arguments,
                               **options)
        return {line.rpartition(" ")[0] for line in result.out.splitlines()}, result.err

    def assert_has_lines(self, *arguments):
        self.assertIn(("hidden", "middle", "inner"), self.stacks("run", *arguments))
        lines = {(row["name"], row["file"], row["line"])
                 for row in self.report("--by", "line", "run", *arguments)["lines"]}
        self.assertLessEqual({(name, str(LIBRARY), line_of(name))
                              for name in ("hidden", "middle", "inner")}, lines)

    def split_debug_file(self, binary, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.succeed("objcopy", "--only-keep-debug", "--compress-debug-sections", binary, path)
        self.succeed("strip", binary)
