"""A port's profile in a saved console log. The log is also the kept one of format version 1."""
import json
import random

from case import Case
from harness import GMONPROF, TESTS
from synthetic import program_of_kept_log

LINES = (TESTS / "spine/recordings/version-1.log").read_text().splitlines()[:-1]


def text(lines, end="\n"):
    return "".join(line + end for line in lines)


class Logs(Case):
    def run_on(self, log):
        (self.dir / "serial.log").write_bytes(log if isinstance(log, bytes) else log.encode())
        return self.execute(GMONPROF, "report", "--json", "--exe", program_of_kept_log(self.dir / "app.elf"), "serial.log")

    def read(self, log):
        """Returns what was found, and the warnings."""
        result = self.run_on(log)
        self.assertEqual(result.status, 0, result.err)
        report = json.loads(result.out)
        return {"samples": report["summary"]["samples"],
                **{row["name"]: (row["samples"], row.get("calls")) for row in report["functions"]},
                **{row["name"]: (row["calls"], row["total_seconds"]) for row in report.get("timings", [])}}, result.err

    def test_version_1_opens_whole(self):
        found, warnings = self.read(text(LINES))
        self.assertEqual(warnings, "")
        self.assertEqual([found[name] for name in ("samples", "heavy", "light", "third_target", "frame")],
                         [1804, (1348, 100), (447, 100), (0, 300), (100, 0)])
        self.assertAlmostEqual(found["draw"][1], 1.347, places=3)

    def test_as_terminals_save_it(self):
        clean = self.read(text(LINES))
        for name, log in {
            "CRLF": text(LINES, "\r\n"),
            "CR": text(LINES, "\r"),
            "blank lines": text(LINES, "\r\r\n\n"),
            "no last newline": text(LINES)[:-1],
            "timestamps": text(f"[2026-01-02 03:04:{i:02}.5] {line}" for i, line in enumerate(LINES)),
            "other output": "gmon boot\n" + text(LINES, " \nfps=60 café @gmonitor\n"),
            "in mid-line": text(f"loading...{line}done" for line in LINES),
            "colour": text(f"\033[32m{line}\033[0m" for line in LINES),
            "upper case": text(LINES).upper(),
            "tabs": text(LINES).replace(" ", " \t"),
            "byte order mark": text(LINES).encode("utf-8-sig"),
            "UTF-16": text(LINES, "\r\n").encode("utf-16"),
            "line noise": b"\0\xff\xfe\x80" + text(LINES).encode(),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.read(log), clean)

    def test_a_damaged_line_is_named(self):
        found, warnings = self.read("boot\n" + text(LINES).replace("249 d4 c000", "249 d4 d000"))
        self.assertIn("serial.log:7: this line of the profile is damaged", warnings)
        self.assertEqual((found["samples"], found["third_target"]), (1804 - 0x47 - 0xc0 - 0xb4 - 1, (0, 300)))

    def test_no_damage_goes_unnoticed(self):
        clean, _ = self.read(text(LINES))
        chance = random.Random(1)
        for _ in range(100):
            log = list(text(LINES))
            at = chance.randrange(len(log))
            log[at:at + chance.choice([0, 1, 1, 50])] = chance.choice(["", "7", "\n", "?"])
            result = self.run_on("".join(log))
            self.assertIn(result.status, (0, 2))
            if not result.err:
                self.assertEqual(self.read("".join(log))[0], clean, at)

    def test_missing_and_repeated_lines_are_named(self):
        self.assertIn("serial.log:4: a line of the profile is missing", self.read(text(LINES[:3] + LINES[4:]))[1])
        found, warnings = self.read(text(LINES[:4] + LINES[3:]))
        self.assertIn("serial.log:5: this line of a profile is repeated", warnings)
        self.assertEqual(found["samples"], 1804)
        self.assertIn("cut short", self.read(text(LINES[:5]))[1])
        result = self.run_on(text(LINES[1:]))
        self.assertEqual(result.status, 2)
        self.assertIn("serial.log:1: the profile is damaged or missing lines at its start", result.err)

    def test_the_last_run_is_read(self):
        found, warnings = self.read(text(LINES + ["reset"] + LINES))
        self.assertEqual(found["samples"], 1804)
        self.assertIn("leaving out 1 profile from before the last run", warnings)

    def test_a_log_without_a_profile(self):
        self.assertIn("has no @gmon lines", self.run_on("booting\nready\n").err)

    def test_csv(self):
        self.read(text(LINES))
        rows = self.gmonprof("export", "--format", "csv", "--exe", "app.elf", "serial.log").out.splitlines()
        self.assertEqual(rows[:2], ["PC,PR,COUNT", "0x000000c8,0x00000000,231"])
        self.assertEqual(sum(int(row.split(",")[2]) for row in rows[1:]), 1804)
