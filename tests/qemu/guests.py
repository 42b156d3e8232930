"""What the emulator's tests share."""
import re
from collections import Counter, namedtuple

from harness import BUILD, GMONPROF, Case

PLUGIN = BUILD / "libgmonqemu.so"
ENTRIES = {"run": 1, "decide": 10000, "spin": 10000, "common": 9900, "rare": 100}  # in known.c, by default
Feedback = namedtuple("Feedback", "ranges addresses branches")
Instruction = namedtuple("Instruction", "address text")


class GuestCase(Case):
    triplet, emulator = "x86_64-linux-gnu", "qemu-x86_64"
    named_emulator = ()  # the start of the command, where gmonprof is not to choose

    def setUp(self):
        super().setUp()
        self.need_plugins(self.emulator)

    def build(self, source, *flags, output=None):
        return self.compile(f"qemu/{source}", *flags, compiler=f"{self.triplet}-gcc", output=output)

    def record(self, *command, options=(), status=0, **more):
        result = self.execute("timeout", "100", GMONPROF, "record", "--qemu", *options, "--", *self.named_emulator,
                              *command, **more)
        self.assertEqual(result.status, status, result.err)
        self.assertNotRegex(result.err, "gmon(qemu|prof):")
        return result

    def count_all(self, *command, **options):
        return self.record(*command, options=["--period", "1"], **options)

    def instructions(self, *arguments, by="functions"):
        totals = Counter()
        for row in self.report(*arguments)[by]:
            totals[row["name"]] += row["self_instructions"]
        return totals

    def disassemble(self, program):
        """The instructions of each function."""
        listing = self.succeed(f"{self.triplet}-objdump", "-dz", "--no-show-raw-insn", program).out
        return {name: [Instruction(int(address, 16), text) for address, text in re.findall(r"(?m)^ *(\w+):\t(.*)", body)]
                for name, body in re.findall(r"(?ms)^\w+ <(\S+)>:\n(.*?)(?:\n\n|\Z)", listing)}

    def feedback(self, program, *arguments):
        """The autofdo export, at link-time addresses."""
        base = int(re.search(r"LOAD +\S+ +(\S+)", self.succeed("readelf", "-lW", program).out)[1], 16)
        lines = iter(self.gmonprof("export", "--format", "autofdo", *arguments).out.splitlines())
        sections = []
        for separator in "-", None, "->":
            rows = [next(lines).split(":") for _ in range(int(next(lines)))]
            ends = [tuple(base + int(end, 16) for end in key.split(separator)) for key, _ in rows]
            sections.append({key if separator else key[0]: int(row[1]) for key, row in zip(ends, rows)})
        self.assertEqual(list(lines), [])
        return Feedback(*sections)
