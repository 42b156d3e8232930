"""A recording of each released format version opens whole. Its program is not kept."""
from harness import TESTS, Case


class ReleasedFormats(Case):
    def test_version_1(self):
        report = self.report(TESTS / "spine/recordings/version-1.rec")
        summary = report["summary"]
        self.assertEqual([summary[key] for key in ("command", "clock", "hz", "threads", "samples", "seconds")],
                         ["./sample", "thread", 250, 2, 8, 0.043406138])
        self.assertEqual([text for text in summary["warnings"] if "shown by address" not in text], [])
        functions = {row["name"]: row for row in report["functions"]}
        self.assertEqual(functions["sample+0x133a"]["total_seconds"], 0.02194413)
        self.assertEqual(functions["sample+0x1222"]["calls"], 6)
        self.assertEqual({row["name"]: (row["kind"], row["calls"], row["total_seconds"]) for row in report["timings"]}, {
            "sample+0x1219": ("function", 6, 0.11866691), "sample+0x1279": ("function", 2, 0.118702212),
            "sample+0x12f3": ("function", 1, 0.065204837), "step": ("point", 6, 0), "work": ("block", 2, 0.118700546)})
