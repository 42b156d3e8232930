"""A thread's CPU time is predicted only while that is safe, and what was wrong is called doubtful."""
import random
from collections import namedtuple

from harness import SOURCE, Case

Tick = namedtuple("Tick", "true given is_predicted doubtful")


def ticks(count, period=4000, share=1.0, slept=False):
    """Each comes a little early or late."""
    numbers = random.Random(count)
    lags = [numbers.randrange(60) for _ in range(count)]
    gaps = [period + lag - before for lag, before in zip(lags, [0, *lags])]
    return [(gap, int(gap * share), slept) for gap in gaps]


class SteadyRun(Case):
    def follow(self, life, kernel_period=4000, period=4000):
        preload = SOURCE / "src/preload"
        program = self.compile("spine/steady_run.c", "-D_GNU_SOURCE", "-iquote", preload, preload / "source/steady_run.c")
        text = "".join(f"{gap} {ran} {slept:d}\n" for gap, ran, slept in life)
        lines = self.succeed(program, kernel_period, period, stdin=text.encode()).out.splitlines()
        self.assertEqual(len(lines), len(life))
        return [Tick(*map(int, line.split())) for line in lines]

    def test_a_thread_that_never_stops_is_seldom_measured(self):
        for kernel_period, gap, share in (4000, 4000, 1), (1000, 4000, 0.96), (10000, 10000, 1):
            result = self.follow(ticks(1000, gap, share), kernel_period)
            self.assertLess(sum(not tick.is_predicted for tick in result), 1000 * gap / 60000 + 10)
            self.assertLess(max(abs(tick.given - tick.true) for tick in result), 100)
            self.assertEqual(result[-1].doubtful, 0)

    def test_one_that_sleeps_or_shares_its_processor_is_always_measured(self):
        for life in ticks(200, share=0.5), ticks(200, slept=True), ticks(200, period=8000), ticks(200, period=5500):
            self.assertFalse(any(tick.is_predicted for tick in self.follow(life)))

    def test_a_late_tick_or_a_sleep_is_measured(self):
        for odd in (8000, 4000, False), (5200, 4000, False), (4000, 1000, True):
            for before in range(100, 116):
                last = self.follow([*ticks(before), odd])[-1]
                self.assertEqual((last.given, last.is_predicted, last.doubtful), (last.true, 0, 0))

    def test_a_turn_to_unseen_sleeps_in_step_with_the_tick_is_admitted(self):
        for before in 8, *range(100, 116):
            result = self.follow(ticks(before) + ticks(40, share=0.1))
            too_much = max(tick.given - tick.true for tick in result)
            self.assertLessEqual(too_much, min(before, 15) * 4000)
            self.assertAlmostEqual(result[-1].doubtful, too_much, delta=500)
            self.assertFalse(any(tick.is_predicted for tick in result[before + 16:]))
