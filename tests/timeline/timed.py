"""What the timeline's tests share: a program that says when it did what."""
import sys
from collections import defaultdict, namedtuple

from harness import GMONPROF, TESTS, inclusive_ms

sys.path.append(str(TESTS / "gmonprof"))
import case  # noqa: E402
from terminal import Screen  # noqa: E402, F401

# Between the run's start and the program's own, and for a busy machine.
SLACK_S = 0.06


class Told(namedtuple("Told", "start length")):
    @property
    def end(self):
        return self.start + self.length


class Case(case.Case):
    def record(self, *arguments, clock="auto", status=0, env=None):
        """Runs loops.c, and returns lists of what it told, by name, in seconds."""
        if not (self.dir / "loops").exists():
            self.compile("timeline/loops.c")
        result = self.execute(GMONPROF, "record", "--clock", clock, "./loops", *arguments, env=env)
        self.assertEqual(result.status, status, result.err)
        told = defaultdict(list)
        for name, start, length in map(str.split, result.out.splitlines()):
            told[name].append(Told(float(start) / 1000, float(length) / 1000))
        return told

    def total_ms(self, *arguments):
        return inclusive_ms(self.stacks(*arguments))

    def assert_is_at(self, found, told):
        self.assertAlmostEqual(found["start_seconds"], told.start, delta=SLACK_S, msg=found)
        self.assertAlmostEqual(found["end_seconds"], told.end, delta=SLACK_S, msg=found)
