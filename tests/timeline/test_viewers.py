"""The exports in time order, in speedscope and in the Catapult trace viewer."""
import base64
import itertools
import json
from pathlib import Path

from harness import BUILD, wait_until
from timed import SLACK_S, Case

from browser import Browser  # its folder is on the path only after timed

SPEEDSCOPE = BUILD / "speedscope/index.html"


class Viewers(Case):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser(cls.addClassCleanup)

    def open_in_speedscope(self, text):
        if not SPEEDSCOPE.exists():
            self.skipTest(f"run tools/fetch-speedscope {SPEEDSCOPE.parent}")
        script = self.dir / "load.js"
        script.write_text(f"speedscope.loadFileFromBase64('profile.json', '{base64.b64encode(text.encode()).decode()}')")
        self.browser.call("/url", url="about:blank")
        self.browser.call("/url", url=f"{SPEEDSCOPE.as_uri()}#localProfilePath={script}&view=sandwich")
        return wait_until(lambda: "simulate" in (shown := self.browser.evaluate("document.body.innerText")) and shown,
                          "speedscope's table")

    def open_trace_viewer(self):
        """The one of chrome://tracing. Debian's Chromium lacks it, but Go has a copy."""
        self.need("go")
        folder, = {path.parent for path in Path(self.succeed("go", "env", "GOROOT").out.strip(), "src").resolve()
                   .glob("*/trace/**/trace_viewer_full.html")}
        (self.dir / "viewer.html").write_text(f'<script src="{(folder / "webcomponents.min.js").as_uri()}"></script>'
                                              + (folder / "trace_viewer_full.html").read_text())
        self.browser.open(self.dir / "viewer.html")

    def test_speedscope(self):
        self.record("phases", clock="wall")

        def phases(*words):
            text = self.gmonprof("export", "-f", "speedscope", *words).out
            document = json.loads(text)
            names = [frame["name"] for frame in document["shared"]["frames"]]
            thread = document["profiles"][0]
            self.assertEqual(sum(thread["weights"]), thread["endValue"])
            found = [names[frame] for sample in thread["samples"] for frame in sample
                     if names[frame] in ("load_level", "usleep", "simulate")]
            return text, thread["endValue"], [name for name, _ in itertools.groupby(found)]

        text, total, order = phases()
        self.assertEqual(order, ["load_level", "usleep", "simulate"])
        self.assertEqual(phases("--order", "Time")[0], text)
        self.assertNotEqual(phases("--order", "stack")[0], text)
        self.assertEqual(phases("--order", "stack")[1], total)
        self.assertIn("load_level", self.open_in_speedscope(text))

    def test_trace_events(self):
        told = self.record("frames", 80, clock="wall")
        text = self.gmonprof("export", "-f", "chrome").out
        self.open_trace_viewer()
        model = self.browser.call("/execute/sync", args=[text], script="""
            const model = new tr.Model(), options = new tr.importer.ImportOptions();
            options.shiftWorldToZero = false;
            new tr.importer.Import(model, options).importTraces([arguments[0]]);
            return {warnings: model.importWarnings.map((warning) => warning.message),
                    slices: model.getAllThreads().flatMap((thread) => thread.sliceGroup.slices.map((slice) =>
                        [slice.category, slice.title, slice.parentSlice?.title, slice.start, slice.duration]))};""")
        self.assertEqual(model["warnings"], [])

        def slices(category, name):
            return [row[2:] for row in model["slices"] if row[:2] == [category, name]]

        self.assertEqual([parent for parent, _, _ in slices("block", "frame")], [None] * 200)
        self.assertEqual([parent for parent, _, _ in slices("block", "draw")], ["frame"] * 200)
        for name in "collect", "fetch_texture":
            parent, start, length = max(slices("sample", name), key=lambda found: found[2])
            self.assertEqual(parent, "frames")
            self.assertAlmostEqual(start / 1000, told[name][0].start, delta=SLACK_S)
            self.assertAlmostEqual(length / 1000, told[name][0].length, delta=SLACK_S)
        self.assertGreater(max(length for _, _, length in slices("wait", "[sleep]")), 190)
