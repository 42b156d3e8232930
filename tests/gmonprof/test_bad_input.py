"""Broken files and hostile names."""
import gzip
import json
import random
import re
import struct

from case import SELF_S, TEXT_FORMATS, VIEWS, Case
from harness import GMONPROF
from synthetic import HOSTILE_NAMES as HOSTILE
from synthetic import HEADER_SIZE, NOTE_PROBLEM, Program, Recording, write_stacks


class BrokenFiles(Case):
    def setUp(self):
        super().setUp()
        self.path = self.write_example()
        self.whole = self.path.read_bytes()

    def warned(self, contents, warning, *arguments):
        self.path.write_bytes(contents)
        result = self.gmonprof("report", "--json", *arguments)
        self.assertRegex(result.err, f"warning: gmon.rec.*{warning}")
        return json.loads(result.out)["summary"]["seconds"]

    def test_errors_name_the_file_and_the_cause(self):
        for contents, cause in [(b"", "empty"), (self.whole[:50], "cut short"),
                                (b"hello\n" * 99, "not a recording"),
                                ((self.dir / "app").read_bytes(), "a program.*--exe"),
                                (self.whole[:8] + b"\x63" + self.whole[9:], "version 99.*newer"),
                                (self.whole[:10] + b"\3" + self.whole[11:], "damaged")]:
            self.path.write_bytes(contents)
            for path in (".", "gmon.rec"):
                self.refuse("report", path, saying=f"gmon.rec: .*{cause}")
        self.refuse("report", "absent", saying="absent: No such file")
        self.refuse("report", "/dev/zero", saying="/dev/zero: not a recording")
        self.path.unlink()
        self.refuse("report", saying="no recording.*gmonprof record")

    def test_a_cut_keeps_every_whole_stack(self):
        seconds = [self.warned(self.whole[:size], "cut short")
                   for size in range(HEADER_SIZE, len(self.whole), 37)]
        self.assertEqual(seconds, sorted(seconds))
        self.assertGreater(len(set(seconds)), 3)
        self.assertEqual(self.warned(self.whole[:-1], "cut short"), 3.92)

    def test_damage_is_reported(self):
        self.assertEqual(self.warned(self.whole[:-40] + bytes(40), "damaged"), 3.92)
        absurd = self.whole[:-32] + struct.pack("Q", 1 << 50) + self.whole[-24:]
        self.assertEqual(self.warned(absurd, "damaged"), 3.92)
        self.assertEqual(self.warned(self.whole + b"junk" * 99, "ignoring the rest"), 4)

    def test_claimed_sizes_are_not_allocated(self):
        self.write_example(used=0xfffffff8, capacity=0xfffffff8)
        program = Program(self.dir / "other", ["main"])
        contents = program.gmon_out({"main": 1})
        (self.dir / "gmon.out").write_bytes(contents[:37] + b"\xff" * 4 + contents[41:])
        for arguments in (["gmon.rec"], ["--exe", "other", "gmon.out"]):
            result = self.succeed("/usr/bin/time", "-f", "%M", GMONPROF, "report", *arguments)
            self.assertIn("cut short", result.err)
            self.assertLess(int(result.err.split()[-1]), 200 << 10)

    def test_one_bad_file_does_not_spoil_a_run(self):
        (self.dir / "gmon.rec.2").touch()
        self.assertIn("gmon.rec.2: the file is empty; leaving", self.gmonprof("report").err)
        self.assertEqual(self.self_s(), SELF_S)

    def test_unfinished_recording_with_room_to_grow(self):
        self.path.write_bytes(self.write_example(finished=0).read_bytes() + bytes(1 << 16))
        self.assertEqual((self.self_s(), self.gmonprof("report").err), (SELF_S, ""))

    def commands(self):
        return ([["report", "--by", view] for view in VIEWS] + [["html"], ["merge"], ["top"]]
                + [["diff", ".", "."], ["report", "--json"]]
                + [["export", "-f", name] for name in (*TEXT_FORMATS, "pprof", "gprof")])

    def test_no_samples(self):
        Recording().write(self.path)
        for command in self.commands():
            self.assertNotRegex(self.gmonprof(*command).out, r"\b(nan|inf)\b")

    def test_random_damage_never_crashes_a_command(self):
        chance, statuses = random.Random(4), []
        for command in (self.commands() + [["export", "-f", "gmon"], ["callers", "lex"]]) * 6:
            contents = bytearray(self.whole)
            for _ in range(chance.randint(1, 30)):
                contents[chance.randrange(12, len(contents))] = chance.choice([0, 8, 255, 0x80])
            self.path.write_bytes(contents)
            result = self.execute(GMONPROF, *command)
            self.assertIn(result.status, (0, 2), f"{command}: {result.err}")
            self.assertNotRegex(result.err, "CRITICAL|Sanitizer|runtime error")
            statuses.append(result.status)
        self.assertGreater(statuses.count(0), len(statuses) / 4, "few files got past the header")


class HostileNames(Case):
    def setUp(self):
        super().setUp()
        program = Program(self.dir / "a\033b\udcff<;", HOSTILE)
        write_stacks(self.dir / "gmon.rec", [program], {"\033]0;\udcfe": {tuple(HOSTILE): 250}},
                     command=" ".join(HOSTILE))
        recording = Recording(pid=7, is_first=0)
        recording.note(NOTE_PROBLEM, " ".join(HOSTILE))
        recording.write(self.dir / "gmon.rec.\033\udcff")

    def test_every_output_is_plain_text(self):
        commands = [["report", "--by", view] for view in VIEWS]
        commands += [["callers", "red"], ["annotate", "red"], ["diff", ".", "."]]
        commands += [[*command, "--json"] for command in commands]
        commands += [["top"], ["html"], *(["export", "-f", name] for name in TEXT_FORMATS)]
        for command in commands:
            result = self.gmonprof(*command)
            self.assertNotRegex(result.out + result.err,
                                "[\0-\t\v-\x1f\x7f-\x9f\u202e\udc80-\udcff]", command)
            if command[-1] in ("--json", "speedscope"):
                json.loads(result.out)
        self.refuse("report", "\033\udcff", saying=r"\\x1b\\xff: No such file")

    def test_names_keep_their_places(self):
        (stack, ms), = self.stacks().items()
        self.assertEqual((len(stack), stack[3:7], ms), (
            len(HOSTILE), ("semi:colon", r"\x1b[31mred\x07", r"bad\xff\xc0", r"new\x0aline"), 1000))
        page = self.gmonprof("html").out
        self.assertEqual(re.findall("</script|<!--|<img", page), ["</script"] * 2)
        self.gmonprof("export", "-f", "pprof", "-o", "out.gz")
        self.assertIn(rb"bad\xff\xc0", gzip.decompress((self.dir / "out.gz").read_bytes()))
        self.gmonprof("export", "-f", "gprof")
        self.assertIn(r"new\x0aline", self.gprof_flat("gprof/symbols.elf", "gprof/gmon.out"))
