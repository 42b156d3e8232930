"""Runs a unittest file and reports in TAP. Usage: tap.py FILE [PATTERN...]"""
import sys
import time
import unittest
from pathlib import Path


class TapResult(unittest.TestResult):
    """Prints one line for each test, whatever its subtests do."""

    def __init__(self):
        super().__init__()
        self.lines = 0
        self.start = time.monotonic()

    def stopTest(self, test):
        super().stopTest(test)
        self.report(test.id())

    def report(self, name):
        troubles = self.errors + self.failures
        skip = f" # SKIP {self.skipped[0][1]}" if self.skipped and not troubles else ""
        self.lines += 1
        seconds, self.start = time.monotonic() - self.start, time.monotonic()
        print(f"{'not ok' if troubles else 'ok'} {self.lines} - {name} ({seconds:.1f} s){skip}")
        for test, trace in troubles:
            print("".join(f"# {line}\n" for line in [str(test), *trace.splitlines()]), end="")
        self.errors, self.failures, self.skipped = [], [], []


def main(path, *patterns):
    sys.dont_write_bytecode = True
    sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    sys.path.insert(0, str(Path(path).resolve().parent))
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{pattern}*" for pattern in patterns] or None
    result = TapResult()
    loader.loadTestsFromModule(__import__(Path(path).stem)).run(result)
    if result.errors or result.skipped or not result.lines:
        result.errors += [] if result.lines or result.skipped else [(path, "no test ran")]
        result.report("set-up or clean-up")
    print(f"1..{result.lines}")


if __name__ == "__main__":
    main(*sys.argv[1:])
