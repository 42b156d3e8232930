"""The page that `gmonprof html` writes, in Chromium and Firefox."""
from browser import DOWN, ENTER, ESCAPE, RIGHT, TAB, UP, Browser, Firefox
from case import THREADS, Case
from harness import SOURCE, wait_until
from synthetic import HOSTILE_NAMES, Program, write_distinct_stacks, write_stacks

STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"


class PageCase(Case):
    kind = Browser

    @classmethod
    def setUpClass(cls):
        cls.browser = cls.kind(cls.addClassCleanup)

    def setUp(self):
        super().setUp()
        self.write_example()

    def tearDown(self):
        self.assertEqual(self.browser.errors(), [])

    def show(self, *arguments, scheme="light"):
        self.gmonprof("html", "-o", "page.html", *arguments)
        self.browser.open(self.dir / "page.html", scheme)
        return self.browser

    def row(self, depth):
        """Each frame's percentage of the graph's width."""
        return dict(self.browser.evaluate(
            f"flame.rows[{depth}].map(box => [box.frame.fn.name,"
            "Math.round(100 * box.width / flame.rows[0][0].width)])"))

    def pixel(self, depth, share):
        return self.browser.evaluate(
            f"[...flame.canvas.getContext('2d').getImageData(flame.canvas.width * {share},"
            f"{depth} * ROW_HEIGHT + 2, 1, 1).data]")[:3]

    def table(self):
        return self.browser.evaluate("[...document.querySelectorAll('#table .row')]"
                                     ".map(row => [...row.cells].map(cell => cell.textContent))")

    def box(self, identifier):
        return self.browser.evaluate(f"element('{identifier}').getBoundingClientRect().toJSON()")

    def frame_point(self, depth, share):
        box = self.box("flame")
        return box["x"] + share * box["width"], box["y"] + 20 * depth + 10

    def assert_agrees_with_report(self, *options):
        self.assertEqual({row[-2]: [float(cell.strip("%")) for cell in (*row[:2], *row[3:5])] for row in self.table()},
                         {row["name"]: [round(row[f"{time}_{part}"], 1) for time in ("self", "total")
                                        for part in ("percent", "error")]
                          for row in self.report(*options)["functions"]})


class InBothBrowsers:
    def test_click_zooms_and_reset_zooms_out(self):
        browser = self.show()
        self.assertEqual(self.row(1), {"main": 60, "work": 38, "[cut]": 2})
        self.assertEqual(browser.evaluate("performance.getEntriesByType('resource')"), [])
        browser.click_at(*self.frame_point(2, 0.1))
        self.assertRegex(browser.text("#details"), r"1.80 s \(45.0% ±3.1\) +parse in app")
        self.assertEqual(self.row(3), {"lex": 67, "parse": 11})
        browser.click("#reset")
        self.assertEqual(self.row(1)["main"], 60)

    def test_hostile_names_stay_text(self):
        write_stacks(self.dir / "gmon.rec", [Program(self.dir / "<b>", HOSTILE_NAMES)],
                     {"<img src=x>": {tuple(HOSTILE_NAMES): 9}}, command=HOSTILE_NAMES[0])
        browser = self.show()
        browser.click("#show-table")
        self.assertEqual(browser.text("h1"), HOSTILE_NAMES[0])
        self.assertLessEqual(set(HOSTILE_NAMES[:4]), {row[-2] for row in self.table()})
        self.assertEqual(browser.evaluate("document.querySelectorAll('img, b').length"), 0)

    def test_reload_back_and_a_copied_address_give_the_same_view(self):
        def look():
            return browser.evaluate("[flame.rows.map(row => row.map(box => box.frame.fn.name)), flame.zoomed.depth,"
                                    "...['search', 'thread'].map(id => element(id).value), element('invert').checked,"
                                    "...['heading', 'matches'].map(id => element(id).textContent), element('panel').hidden]")

        browser, looks = self.show(), []
        for action in (lambda: browser.click("#thread option:nth-child(2)"), lambda: browser.click("#invert"),
                       lambda: browser.click_at(*self.frame_point(1, 0.1)), lambda: browser.press("/", *"pa&#+%|par")):
            looks.append(look())
            action()
        last, address = look(), browser.evaluate("location.href")
        self.assertEqual(last[1:5], [1, "pa&#+%|par", "0", True])
        browser.call("/refresh")
        self.assertEqual(look(), last)
        for earlier in reversed(looks):
            browser.call("/back")
            wait_until(lambda: look() == earlier, earlier)
        browser.visit(address)
        self.assertEqual(look(), last)
        browser.visit(address.partition("#")[0] + "#view=diff&thread=9&zoom=x.99.-1&fn=1e9&to=5&sort=77")
        self.assertEqual(look(), looks[0])

    def test_the_timeline_picks_a_stretch_a_pass_and_a_spike(self):
        self.gmonprof("record", "--clock", "wall", self.compile(SOURCE / "docs/game.c"))
        browser = self.show()
        self.assertEqual(browser.evaluate("timeline.tracks.map(track => track.label.trim().split(' ')[0])"), ["game", "frame"])
        browser.click("#show-table")
        box = self.box("timeline")
        first, middle, last = ((box["x"] + x, box["y"] + 30) for x in (300, 500, 800))
        browser.mouse(first, "Down", middle, last, "Up")
        start, end = browser.evaluate("[state.from / 1e6, state.to / 1e6]")
        self.assertIn(f"{end:.3f} s:", browser.text("#heading"))
        expected = self.report("--from", start, "--to", end)["functions"]
        shown = {tuple(row[-2:]): row for row in self.table()}  # libc and the vDSO both have a clock_gettime
        for row in expected[:3]:
            for cell, field in enumerate(("self_percent", "self_error")):
                self.assertAlmostEqual(float(shown[row["name"], row["module"]][cell].strip("%")), row[field], delta=0.2)

        browser.click("#show-flame")
        spike = next(spike for spike in self.json("spikes")["spikes"] if spike["name"] == "rebuild_index")
        x = box["x"] + browser.evaluate(f"timeline.xOf({(spike['start_seconds'] + spike['end_seconds']) / 2 * 1e6})")
        for y, kind in (30, "A spike"), (56, "A pass"):
            browser.mouse((x, self.box("timeline")["y"] + y))
            self.assertIn(kind, browser.text("#tip"))
            browser.mouse("Down", "Up")
            self.assertGreater(browser.evaluate("shown.profile.totals.find(row => row.fn.name == 'rebuild_index').total"
                                                "/ shown.root.total"), 0.5)
        browser.click("#closer")
        self.assertLess(browser.evaluate("timeline.xOf(state.from)"), 200)
        browser.click("#whole-run")
        self.assertIn("wall time", browser.text("#heading"))


class InFirefox(InBothBrowsers, PageCase):
    kind = Firefox


class InChromium(InBothBrowsers, PageCase):
    def test_an_emulators_profile_is_in_instructions(self):
        self.need_plugins()
        self.gmonprof("record", "--qemu", "--period", 1, self.compile("qemu/known.c"))
        self.show().press("/", *"rare")
        self.browser.click("#show-table")
        row, = (row for row in self.table() if "rare" in row)
        self.assertIn("400", row)
        self.assertNotRegex(self.browser.text("body"), r"\d (s|ms|us|ns)\b")

    def test_search_marks_frames_and_filters_the_table(self):
        browser = self.show()
        browser.press("/", *"DEFL|save")
        self.assertEqual(browser.text("#matches"), "53.0% matched; 2 places")
        self.assertEqual(self.pixel(2, 0.5), self.pixel(2, 0.8))
        self.assertNotEqual(self.pixel(2, 0.2), self.pixel(2, 0.8))
        browser.click("#show-table")
        self.assertEqual([row[-2] for row in self.table()], ["deflate", "save"])

    def test_inversion_and_thread_filter(self):
        browser = self.show()
        browser.press("i")
        self.assertEqual(self.row(1), {"longest_match": 38, "lex": 37, "deflate": 15, "parse": 10})
        browser.click("#thread option:last-child")
        self.assertEqual(self.row(1), {"longest_match": 95, "lex": 5})
        browser.click("#invert")
        self.assertEqual(self.row(1), {"work": 95, "[cut]": 5})

    def test_table_agrees_with_report_and_sorts(self):
        browser = self.show()
        browser.click("#show-table")
        self.assert_agrees_with_report()
        for heading, first in (4, "main"), (4, "[cut]"), (1, "longest_match"):
            browser.click(f"th:nth-child({heading}) button")
            self.assertEqual(self.table()[0][-2], first)

    def test_light_and_dark(self):
        def brightness():
            colour = self.browser.evaluate("getComputedStyle(document.body).backgroundColor")
            return int(colour[4:].split(",")[0]) > 128, sum(self.pixel(1, 0.5)) > 3 * 128

        self.show(scheme="dark")
        self.assertEqual(brightness(), (False, False))
        self.browser.click("#theme")
        self.assertEqual(brightness(), (True, True))

    def test_keyboard_alone(self):
        browser, reached = self.show(), []
        while "flame" not in reached and len(reached) < 12:
            browser.press(TAB)
            reached.append(browser.evaluate("document.activeElement.id"))
        self.assertLessEqual({"show-table", "search", "thread", "invert", "flame"}, set(reached))
        browser.press(DOWN, RIGHT, DOWN, DOWN, UP, ENTER)
        self.assertIn("deflate in libz.so.1", browser.text("#details"))
        self.assertEqual(self.row(3), {"longest_match": 100})
        browser.press(ESCAPE)
        self.assertEqual(self.row(1)["work"], 38)

    def test_a_thread_has_its_own_heading_and_errors(self):
        browser = self.show()
        browser.click("#thread option:last-child")
        self.assertEqual(browser.text("#heading"), "worker 101: 1.60 s in 400 samples, 40.0% of the run")
        browser.click("#show-table")
        self.assert_agrees_with_report("--thread", "worker")

    def test_a_search_for_a_name_as_it_is_shown_steps_through_its_frames(self):
        name = f"Index<{STRING}, {STRING} >::insert({STRING} const&)"
        write_stacks(self.dir / "gmon.rec", [Program(self.dir / "app", ["a", "b", name])],
                     {"main": {("a", name): 30, ("b", name): 20, ("b",): 50}})
        browser = self.show()
        browser.mouse(self.frame_point(2, 0.1))
        self.assertEqual(browser.text("#tip .name"), name)
        for room in 60, 30, 12:
            label = browser.evaluate(f"labelOf(flame.current.fn, {room})")
            self.assertNotIn(label, name)
            browser.press(ESCAPE, "/", *label)
            self.assertEqual(browser.text("#matches")[-23:], "50.0% matched; 2 places", label)
        for caller, place in ("a", 1), ("b", 2), ("a", 1):
            browser.press(ENTER)
            self.assertEqual((self.row(1), self.row(2)), ({caller: 100}, {name: 100}))
            self.assertIn(f"{place} of 2 places", browser.text("#matches"))

    def test_a_search_that_cannot_match_says_so(self):
        browser = self.show()
        usual = self.pixel(1, 0.5)
        for text, is_plain in ("nothing", False), ("(", True), ("a|", True):
            browser.press(ESCAPE, "/", *text)
            self.assertIn("No function", browser.text("#matches"))
            self.assertEqual(("plain text" in browser.text("#matches"), self.pixel(1, 0.5)), (is_plain, usual))

    def test_a_row_leads_to_its_function_with_callers_and_source(self):
        self.gmonprof("record", "--hz", 1000, self.compile("gmonprof/programs/library_user.cc"))
        browser = self.show()
        self.assertIn("system code in library_user", browser.text("#legend"))
        browser.click("#own")
        browser.click("#show-table")
        own = self.report("--own")["functions"]
        self.assertEqual([row[0] for row in self.table()[:3]], [f"{row['self_percent']:.1f}%" for row in own[:3]])
        browser.press("/", *"tally<int>")
        browser.click("#table .row")
        self.assertEqual((list(self.row(1)), browser.evaluate("flame.zoomed.depth")), (["main"], 2))
        self.assertRegex(browser.text("#neighbours"), r"Called from[\d.]+%main")
        hottest = max(self.json("annotate", "--own", "tally<int>")["functions"][0]["lines"], key=lambda row: row["self_seconds"])
        share = f"{100 * hottest['self_seconds'] / self.report()['summary']['seconds']:.1f}%"
        self.assertRegex(browser.text("#source .hottest"), f"^{share}{share}{hottest['line']} .*counting")
        self.assertNotIn("counting", self.gmonprof("html", "--no-source").out)

    def test_diff(self):
        slower = {"main parse lex": 900, "main save deflate": 0}
        self.write_example("new/gmon.rec", THREADS | {"main": THREADS["main"] | slower})
        browser = self.show("--base", ".", "new")
        self.assertIn("4.00 s → 5.80 s (+45.0%): slower", browser.text("#heading"))
        self.assertEqual(browser.evaluate("[...element('table').tBodies[0].rows].map(({cells}) => cells.length == 1 ?"
                                          "cells[0].textContent : [6, 0, 3].map(at => cells[at].textContent).join(' '))")[:8],
                         ["Slower", "lex * +60.0% * +60.0%", "parse 0.0% * +60.0%", "main 0.0% * +45.0%", "Faster",
                          "deflate * -15.0% * -15.0%", "saveonly in old 0.0% * -15.0%", "Within the noise"])
        (red, _, blue), same = self.pixel(1, 0.5), self.pixel(1, 0.9)
        self.assertGreater(red, blue + 30)
        self.assertLess(max(same) - min(same), 15)
        self.assertEqual(browser.text("#legend"), "slowerfasterwithin the noise")
        browser.click("#table .row:nth-child(7)")
        self.assertRegex(browser.text("#details"), "^600.0 ms → 0 .* save")
        red, _, blue = self.pixel(2, 0.5)
        self.assertGreater(blue, red + 30)

    def test_a_narrow_window_has_nothing_out_of_reach(self):
        self.addCleanup(self.browser.resize, 1200, 700)
        self.write_example(command="./app " + "--option " * 40)
        for width in 640, 390:
            self.browser.resize(width, 700)
            browser = self.show("--base", ".")
            for button in "#show-diff", "#show-table", "#table .row", "#show-flame":
                browser.click(button)
                self.assertEqual(browser.evaluate(
                    "[...document.querySelectorAll('button, input, select, canvas, .row td, summary')].filter(part =>"
                    "part.getBoundingClientRect().right > innerWidth).map(part => part.outerHTML)"), [], button)
            self.assertGreater(self.box("flame")["width"], width - 60)

    def test_a_new_view_starts_at_its_top_and_escape_keeps_the_focus(self):
        names = [f"f{i}" for i in range(150)]
        write_stacks(self.dir / "gmon.rec", [Program(self.dir / "app", names)], {"main": {tuple(names): 9}})
        browser = self.show("--base", ".")
        for view, box in ("table", "table-view"), ("diff", "table-view"), ("flame", "scroller"):
            browser.evaluate("['table-view', 'scroller'].forEach(id => element(id).scrollTop = 500)")
            browser.click(f"#show-{view}")
            self.assertEqual(browser.evaluate(f"element('{box}').scrollTop"), 0)
            browser.press("/", *"f1", ESCAPE)
            self.assertEqual(browser.evaluate("[element('search').value, document.activeElement.id]"),
                             ["", "table-view" if view == "table" else "flame"])

    def test_100000_nodes(self):
        program = Program(self.dir / "large", [f"function_{i}" for i in range(5003)])
        write_distinct_stacks(self.dir / "gmon.rec", program, 75000)
        browser = self.show()
        self.assertGreaterEqual(browser.evaluate("wholeRun.frames.length"), 100000)
        print("# load:", round(browser.evaluate("performance.now()")), "ms")
        for action in ("painter.choose(flame.rows[3][1].frame)", "element('reset').click()", "element('own').click()",
                       "element('invert').click()", "go({search: '_42'})", "element('show-table').click()"):
            print(f"# {action}:", round(browser.evaluate(
                f"(start => {{ {action}; return performance.now() - start }})(performance.now())")), "ms")
        self.assertEqual(len(self.table()), 111)
