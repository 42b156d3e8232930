"""annotate --asm, and annotate FILE:LINE."""
import re

from harness import TESTS
from sampled import SampledCase
from synthetic import Recording

SQUARES = TESTS / "gmonprof/programs/squares.c"
# The cross tools, their flags, and the instruction that multiplies.
PROCESSORS = [("", "", "imul"), ("aarch64-linux-gnu-", "", "mul"), ("arm-none-eabi-", "-mthumb -mcpu=cortex-m4", "mul"),
              ("arm-none-eabi-", "-marm -mcpu=arm7tdmi", "mul"), ("sh4-linux-gnu-", "", r"mul\.l"),
              ("mipsel-linux-gnu-", "-march=r5900 -mfp32 -msingle-float -mno-abicalls -fno-pic", "mult"),
              ("powerpc-linux-gnu-", "", "mullw")]


def line_of(mark):
    return next(number for number, line in enumerate(SQUARES.read_text().splitlines(), 1) if f"/* {mark} */" in line)


class Instructions(SampledCase):
    def prepare(self, tools="", flags="", mnemonic="imul"):
        """Returns the program, and the address of its multiplication, which has 3 samples of 4."""
        program = self.compile(SQUARES, "-nostdlib", "-static", "-Wl,--build-id", *flags.split(), compiler=tools + "gcc")
        listing = self.succeed(tools + "objdump", "-d", "--no-show-raw-insn", program).out
        address = int(re.search(rf"(\w+):\s+{mnemonic}", listing)[1], 16)
        last = int(re.findall(r"(?m)^ *(\w+):\s+[a-z]", listing)[-1], 16)
        self.sample(program, [address] * 3 + [last])
        return program, address

    def compile(self, source, *flags, compiler=None, output=None):
        """Without -pthread, which a compiler for firmware refuses."""
        self.need(compiler)
        self.succeed(compiler, "-O2", "-g", source, *flags, "-o", "squares")
        return self.dir / "squares"

    def test_each_processors_samples_are_at_their_instruction_and_line(self):
        for tools, flags, mnemonic in PROCESSORS:
            with self.subTest(tools=tools, flags=flags):
                _, address = self.prepare(tools, flags, mnemonic)
                for function, mark in ("_start", "in start"), ("square", "in square"):
                    rows = self.json("annotate", "--asm", function, "run")["functions"][0]["instructions"]
                    hottest = max(rows, key=lambda row: row["self_seconds"])
                    self.assertEqual((hottest["address"], hottest["self_seconds"], hottest["line"]),
                                     (address, 0.012, line_of(mark)))
                    self.assertRegex(self.gmonprof("annotate", "--asm", function, "run").out,
                                     rf"/\* {mark} \*/\n(.*[0-9a-f]    .*\n)*75.0%.* {address:x} +{mnemonic}")

    def test_a_callers_time_is_at_its_call(self):
        program = super().compile("gmonprof/programs/two_steps.c")
        self.gmonprof("record", program, 100, 200)
        rows = self.json("annotate", "--asm", "main")["functions"][0]["instructions"]
        totals = {name: row["total_seconds"] for row in rows for name in re.findall(r"call.*<(parse|render)>", row["text"])}
        self.assertEqual(totals, {row["name"]: row["total_seconds"] for row in self.report()["functions"]
                                  if row["name"] in ("parse", "render")})

    def test_what_is_missing_is_named(self):
        program, _ = self.prepare(*PROCESSORS[4])
        self.refuse("annotate", "--asm", "_start", "run", saying="binutils-multiarch", env={"PATH": self.dir})
        self.refuse("annotate", "--asm", "_start", "run", saying="OBJDUMP names", env={"OBJDUMP": "true"})
        self.gmonprof("merge", "run", "-o", "named")
        program.rename(self.dir / "moved")
        self.refuse("annotate", "--asm", "_start", "named", saying="squares that ran.*--exe")
        self.assertIn("mul.l", self.gmonprof("annotate", "--asm", "_start", "named", "--exe", "moved").out)
        recording = Recording()
        recording.stack(recording.thread(), [(0, 0x1000)])
        self.refuse("annotate", "--asm", "generated", recording.write(self.dir / "jit"), saying="in no file")

    def test_a_file_and_a_line(self):
        self.prepare()
        for place, function in [(f"squares.c:{line_of('in square')}", "square"),
                                (f"{SQUARES}:{line_of('in start')}:9:", "_start"),
                                (f"./programs/squares.c:{line_of('no code')}", "_start")]:
            listing = self.gmonprof("annotate", place, "run").out
            self.assertEqual(re.findall(r"(?m)^(\w+) in squares: self", listing), [function])
            self.assertRegex(listing, r"% .*> " + re.search(r"c:(\d+)", place)[1])
        self.assertIn("imul", self.gmonprof("annotate", "--asm", f"squares.c:{line_of('in start')}", "run").out)
        self.refuse("annotate", "squares.c:900", "run", saying=r"nearest is at line \d+, in _start")
        self.refuse("annotate", "ares.c:6", "run", saying="no sample is in a file named ares.c")
