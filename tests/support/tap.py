"""Runs a unittest file under the watchdog, and reports in TAP. Usage: tap.py FILE [PATTERN...]"""
import configparser
import os
import sys
import time
import unittest
from fnmatch import fnmatchcase
from pathlib import Path

import watchdog
from harness import TESTS

ALLOWED_SKIPS = TESTS / "allowed-skips.ini"


def may_skip(name, reason):
    if os.environ.get("CI") != "true":
        return True
    allowed = configparser.ConfigParser()
    allowed.read_string(ALLOWED_SKIPS.read_text())
    return (allowed.has_section(reason) and bool(allowed[reason]["because"])
            and any(fnmatchcase(name, pattern) for pattern in allowed[reason]["tests"].split()))


class TapResult(unittest.TestResult):
    """Prints one line for each test, whatever its subtests do."""

    def __init__(self):
        super().__init__()
        self.lines = self.failed_lines = 0
        self.start = time.monotonic()

    def startTest(self, test):
        self.report_fixtures()
        watchdog.announce(test.id())
        super().startTest(test)

    def stopTest(self, test):
        super().stopTest(test)
        self.report(test.id())

    def report_fixtures(self):
        """What became of a class's set-up or clean-up is not the next test's result."""
        if outcomes := self.errors + self.skipped:
            self.report(outcomes[0][0].id())

    def report(self, name):
        troubles = self.errors + self.failures + self.expectedFailures
        troubles += [(test, f"skipped, which {ALLOWED_SKIPS.name} does not allow in CI: {reason}")
                     for test, reason in self.skipped if not may_skip(test.id(), reason)]
        skip = f" # SKIP {self.skipped[0][1]}" if self.skipped and not troubles else ""
        self.lines += 1
        self.failed_lines += bool(troubles)
        seconds, self.start = time.monotonic() - self.start, time.monotonic()
        print(f"{'not ok' if troubles else 'ok'} {self.lines} - {name} ({seconds:.1f} s){skip}")
        for test, trace in troubles:
            print("".join(f"# {line}\n" for line in [str(test), *trace.splitlines()]), end="")
        self.errors, self.failures, self.expectedFailures, self.skipped = [], [], [], []


def main(path, *patterns):
    watchdog.guard(path)
    sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    sys.path.insert(0, str(Path(path).resolve().parent))
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{pattern}*" for pattern in patterns] or None
    result = TapResult()
    loader.loadTestsFromModule(__import__(Path(path).stem)).run(result)
    result.report_fixtures()
    if not result.lines:
        result.errors.append((path, "no test ran"))
        result.report(path)
    print(f"1..{result.lines}")
    return bool(result.failed_lines)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
