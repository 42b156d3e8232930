"""Each release's recordings give the figures that its own gmonprof found in them."""
import json
import re

import kept
from harness import Case
from offers import RELEASES


def json_losses(old, new, path=""):
    """Objects may gain keys, and warnings may come, go and be reworded."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [loss for key in old
                for loss in (json_losses(old[key], new[key], f"{path}.{key}") if key in new else [f"{path}.{key} is gone"])]
    if isinstance(old, list) and isinstance(new, list) and path.endswith(".warnings"):
        return []
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [loss for index, pair in enumerate(zip(old, new)) for loss in json_losses(*pair, f"{path}[{index}]")]
    return [] if old == new and isinstance(old, bool) == isinstance(new, bool) else [f"{path} was {old!r}, and is {new!r}"]


def text_losses(old, new):
    """Each line that has a figure must still be there, in its order, however it is spaced."""
    remaining, lost = [line.split() for line in new.splitlines()], []
    for line in filter(re.compile(r"\d").search, old.splitlines()):
        if line.split() in remaining:
            del remaining[:remaining.index(line.split()) + 1]
        else:
            lost.append(line)
    return lost


def without_margins_of_totals(report):
    """0.1.0 gave these for a port's stacks of two, whose totals are only lower bounds."""
    if isinstance(report, str):
        return re.sub(r"≥|at least | +(±[\d.]+|\?)(?= )", "", report)
    if isinstance(report, dict):
        return {key: without_margins_of_totals(value) for key, value in report.items() if key not in ("total_error", "error")}
    return [without_margins_of_totals(item) for item in report] if isinstance(report, list) else report


class KeptReports(Case):
    maxDiff = None

    def check(self, kind, corrected=lambda report: report):
        self.assertTrue(RELEASES)
        for release in RELEASES:
            kept.unpack(release, self.dir)
            documents = json.loads((release / f"{kind}.json").read_text())
            texts = re.findall(r"(?ms)^\$ gmonprof ([^\n]*)\n(.*?)(?=^\$ gmonprof |\Z)", (release / f"{kind}.txt").read_text())
            self.assertTrue(documents and texts)
            for command, document in documents.items():
                with self.subTest(f"{release.name}: {command}"):
                    self.assertEqual(json_losses(corrected(document), corrected(json.loads(kept.run(self, command)))), [])
            for command, text in texts:
                with self.subTest(f"{release.name}: {command}"):
                    now = kept.run(self, command)
                    self.assertEqual(text_losses(corrected(text), corrected(now)), [], now)

    def test_sampled(self):
        self.check("sampled")

    def test_counted(self):
        self.check("counted")

    def test_merged(self):
        self.check("merged")

    def test_qemu(self):
        self.check("qemu")

    def test_a_ports_log(self):
        self.check("port", without_margins_of_totals)


class Comparison(Case):
    def test_json_may_only_grow(self):
        old = {"rows": [{"calls": 1}, {"calls": 2}], "warnings": []}
        self.assertEqual(json_losses(old, {"rows": [{"calls": 1, "new": 5}, {"calls": 2}], "warnings": ["new"], "new": 1}), [])
        for rows in [{"calls": 1}], [{"calls": 1}, {"calls": 3}], [{"calls": 1}, {}], [{"calls": True}, {"calls": 2}], None:
            self.assertTrue(json_losses(old, old | {"rows": rows}), rows)

    def test_text_may_only_grow(self):
        old = "heading\n 75.0%  heavy\n 25.0%  light\n"
        self.assertEqual(text_losses(old, "2 new lines\nnew heading\n75.0% heavy\n25.0% light\n"), [])
        for new in "75.0% heavy\n", "75.1% heavy\n25.0% light\n", "25.0% light\n75.0% heavy\n":
            self.assertTrue(text_losses(old, new), new)
