"""Rules that are read from code agree with the tables of real libraries, and our reading of those with libunwind's."""
import re
from collections import Counter
from pathlib import Path

from aarch64 import PACKAGES, TARGET, EmulatedCase
from harness import Case
from sources import PRELOAD, UNWINDER

READER = [file for file in UNWINDER if file.name != "walk.c"]


class Reading:
    def build(self, *flags):
        return self.compile("spine/read_code.c", "-D_GNU_SOURCE", "-iquote", PRELOAD, *READER, *flags,
                            compiler=f"{self.prefix}gcc")

    def compare(self, name, stride):
        library = Path(self.succeed(f"{self.prefix}gcc", f"-print-file-name={name}").out.strip()).resolve()
        listing = self.succeed(f"{self.prefix}objdump", "-dwz", "-j", ".text", library).out
        lines, follows_call = [], False
        for turn, (address, code, text) in enumerate(re.findall(r"^ *(\w+):\t([^\t]+)\t(.*)$", listing, re.M)):
            is_padding = re.search(r"nop|xchg +%ax,%ax|int3", text)
            if follows_call or (turn % stride == 0 and not is_padding):
                lines.append(f"{address} {len(code.replace(' ', '')) // 2} {follows_call:d}\n")
            follows_call = bool(re.match(r"(call|blr?)\s", text))
        words = self.read(library, stdin="".join(lines).encode()).split()
        verdicts, readings = Counter(words[1::3]), Counter(words[2::3])
        print(f"# {verdicts} {readings}")
        self.assertEqual(readings["differs"], 0)
        self.assertGreater(readings["same"], 0.98 * len(lines))
        return lines, verdicts

    def test_libc(self):
        lines, verdicts = self.compare("libc.so.6", self.stride)
        self.assertEqual(sum(verdicts.values()), len(lines))
        self.assertEqual(verdicts["wrong-length"] + verdicts["missed-call"], 0)
        self.assertGreater(verdicts["right"], 0.8 * len(lines))
        # Code that aborts runs on into another function's, and some of libc's tables are wrong.
        self.assertLess(verdicts["wrong"], 0.002 * len(lines))

    def test_random_code_and_damaged_tables_are_read_safely(self):
        returning, answered = map(int, self.read().split())
        self.assertGreater(min(returning, answered), 0)


class Native(Reading, Case):
    prefix, stride = "", 1

    def read(self, *arguments, **options):
        return self.succeed(self.build(), *arguments, **options).out

    def test_tables_with_exceptions(self):
        self.compare("libstdc++.so.6", 5)


class Aarch64(Reading, EmulatedCase):
    prefix, stride = f"{TARGET}-", 7

    def read(self, *arguments, **options):
        result = self.emulate(self.build("-isystem", PACKAGES / "usr/include" / TARGET), arguments=arguments, **options)
        self.assertEqual(result.status, 0, result.err)
        return result.out
