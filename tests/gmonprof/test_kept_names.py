"""A recording outlives its binaries: by the names that it holds, or through the cache."""
import os
import re
import shutil
import signal
import struct

from case import VIEWS, Case
from harness import GMONPROF, LIBRARY, SOURCE, inclusive_ms
from synthetic import Program, write_stacks

EXPORTS = "folded pprof callgrind speedscope chrome gmon csv autofdo profgen bolt".split()


class Stored(Case):
    def record(self, *options, repeats=3):
        shutil.copy(SOURCE / "docs/wordcount.c", self.dir)
        self.program = self.compile(self.dir / "wordcount.c")
        self.words = "".join(f"{number}\n" for number in range(30000)).encode() * repeats
        self.gmonprof("record", "-o", "run", "--hz", 1000, *options, self.program, stdin=self.words)
        return self.dir / "run/gmon.rec"

    def everything(self, path):
        commands = [*(["report", "--by", view] for view in VIEWS), ["report", "--json"], ["report", "--no-inline"],
                    ["callers", "find"], ["annotate", "find"], ["spikes"], ["html"], ["diff", path],
                    *(["export", "-f", name] for name in EXPORTS)]
        results = {" ".join(command): self.execute(GMONPROF, *command, path)[:3] for command in commands}
        self.gmonprof("export", "-f", "gprof", path)
        return results | {file.name: file.read_bytes() for file in (self.dir / "gprof").iterdir()}

    def hide_binaries(self, recording):
        """Gives each module another build id and folder, as on a machine that has none of them."""
        contents, at, found = bytearray(recording.read_bytes()), 136, []
        while at < len(contents):
            _, size, kind = struct.unpack_from("3I", contents, at)
            if kind == 2 and contents[at + 96] == ord("/"):
                contents[at + 64] ^= 1
                contents[at + 97] = ord("?")
                found.append(contents[at + 96:contents.index(0, at + 96)].decode())
            at += size
        recording.write_bytes(contents)
        return found

    def test_every_report_and_export_is_the_same_without_the_program(self):
        recording = self.record()
        self.gmonprof("merge", "run", "-o", "merged")
        contents = recording.read_bytes()
        before = {path: self.everything(path) for path in ("run", "merged")}
        self.assertRegex(before["run"]["report --by line"][1], "wordcount.c:28")
        self.program.unlink()
        for path, results in before.items():
            after = self.everything(path)
            self.assertEqual([name for name in results if results[name] != after[name]], [], path)
        self.assertEqual(recording.read_bytes(), contents)

    def test_libraries_are_not_needed_either(self):
        recording = self.record()
        before = self.stacks("run"), self.report("--by", "line", "run")["lines"]
        self.assertRegex(str(self.hide_binaries(recording)), "libc.so")
        self.program.unlink()
        self.assertEqual((self.stacks("run"), self.report("--by", "line", "run")["lines"]), before)
        self.assertEqual(self.gmonprof("report", "run").err, "")

    def test_merge_gives_names_to_a_plain_recording(self):
        self.write_example()
        before = self.stacks()
        self.gmonprof("merge", "-o", "merged")
        for name in "app", "libz.so.1":
            (self.dir / name).unlink()
        self.assertEqual(self.stacks("merged"), before)
        self.assertNotEqual(self.stacks(), before)

    def test_a_kill_or_a_full_disk_while_adding_to_it_loses_nothing(self):
        self.need("strace")
        self.record()
        for fault, status in [("signal=KILL:when=1", -signal.SIGKILL), ("signal=KILL:when=2", -signal.SIGKILL),
                              ("error=ENOSPC:when=2", 0)]:
            shutil.rmtree(self.dir / "run")
            result = self.execute("strace", "-f", "-o", "trace", "-e", "trace=pwrite64", "-e", f"inject=pwrite64:{fault}",
                                  GMONPROF, "record", "-o", "run", self.program, stdin=self.words)
            self.assertEqual(result.status, status)
            self.assertIn("find", inclusive_ms(self.stacks("run")))
            self.assertEqual(self.gmonprof("report", "run").err, "")
        self.assertRegex(result.err, "keep the binaries: .*No space")

    def test_damaged_names_give_way_to_the_binary(self):
        recording = self.record()
        before = self.stacks("run")
        contents = bytearray(recording.read_bytes())
        contents[-40:-20] = bytes(20)
        recording.write_bytes(contents)
        self.assertEqual(self.stacks("run"), before)

    def test_diff_alone_compares_the_last_two_runs(self):
        self.record(repeats=12)
        self.refuse("diff", "run", saying="run twice")
        source = self.dir / "wordcount.c"
        source.write_text(re.sub(r"\bfind\b", "look_up", source.read_text()))
        self.compile(source)
        self.gmonprof("record", "-o", "run", self.program, stdin=self.words)
        self.assertEqual(self.execute(GMONPROF, "record", "-o", "run", "./absent").status, 127)
        self.program.unlink()
        result = self.gmonprof("diff", cwd=self.dir / "run")
        rows = {row["name"]: row for row in self.json("diff", "run")["functions"]}
        self.assertEqual((result.err, rows["find"]["new_total_seconds"], rows["look_up"]["old_total_seconds"]), ("", 0, 0))
        self.assertGreater(min(rows["find"]["old_total_seconds"], rows["look_up"]["new_total_seconds"]), 0)
        self.assertNotIn("find", inclusive_ms(self.stacks("run")))


class Cache(Case):
    def setUp(self):
        super().setUp()
        self.cached = {"XDG_CACHE_HOME": self.dir / "caché"}
        self.folder = self.dir / "caché/gmonprof/names"

    def folded(self, *arguments):
        return self.gmonprof("export", "-f", "folded", *arguments, env=self.cached)[:3]

    def test_a_plain_recording_keeps_its_names_once_read(self):
        program = self.compile("hosts/two_callers.c")
        self.execute(program, env={"LD_PRELOAD": LIBRARY})
        contents = (self.dir / "gmon.rec").read_bytes()
        before = self.folded(), self.gmonprof("report", "--by", "line", env=self.cached).out
        self.compile("hosts/two_callers.c", "-O0")
        self.assertEqual((self.folded(), self.gmonprof("report", "--by", "line", env=self.cached).out), before)
        self.assertEqual((self.dir / "gmon.rec").read_bytes(), contents)
        self.assertIn("was rebuilt", self.gmonprof("report").err)

    def test_an_address_that_it_lacks_gets_no_neighbours_name(self):
        program = Program(self.dir / "app", ["seen", "unseen"])
        write_stacks(self.dir / "first", [program], {"main": {"seen": 1}})
        write_stacks(self.dir / "second", [program], {"main": {"seen": 1, "unseen": 1}})
        self.folded("first")
        program.path.unlink()
        _, out, err = self.folded("second")
        self.assertEqual(sorted(out.split()[::2]), ["app+0x10048", "seen"])
        self.assertIn("a part of app", err)

    def test_one_that_is_damaged_or_cannot_be_written_is_no_error(self):
        self.write_example()
        before = self.folded()
        for file in self.folder.iterdir():
            file.write_bytes(file.read_bytes()[:20] + b"nonsense")
        self.assertEqual(self.folded(), before)
        shutil.rmtree(self.folder)
        self.folder.touch()
        self.assertEqual(self.folded(), before)

    def test_the_least_used_go_when_it_is_full(self):
        self.folder.mkdir(parents=True)
        for count, size in (2100, 0), (70, 1 << 20):
            for age in range(count):
                with open(self.folder / f"old{age}", "wb") as file:
                    file.truncate(size)
                os.utime(file.name, (0, 10**6 - age))
            program = Program(self.dir / "app", [f"of{count}"])
            write_stacks(self.dir / "gmon.rec", [program], {"main": {f"of{count}": 1}})
            self.folded()
            sizes = {file.name: file.stat().st_size for file in self.folder.iterdir()}
            self.assertLessEqual({"old0", program.build_id.hex()}, set(sizes))
            self.assertNotIn(f"old{count - 1}", sizes)
            self.assertLessEqual(len(sizes), 2048)
            self.assertLessEqual(sum(sizes.values()), 64 << 20)
