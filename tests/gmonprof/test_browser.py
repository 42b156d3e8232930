"""The page that `gmonprof html` writes, in Chromium."""
from browser import DOWN, ENTER, ESCAPE, RIGHT, TAB, UP, Browser
from case import THREADS, Case
from synthetic import HOSTILE_NAMES, Program, write_distinct_stacks, write_stacks


class Page(Case):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser(cls.addClassCleanup)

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
        return self.browser.evaluate("[...document.querySelectorAll('tbody tr')]"
                                     ".map(row => [...row.cells].map(cell => cell.textContent))")

    def test_click_zooms_and_reset_zooms_out(self):
        browser = self.show()
        self.assertEqual(self.row(1), {"main": 60, "work": 38, "[cut]": 2})
        self.assertEqual(browser.evaluate("performance.getEntriesByType('resource')"), [])
        box = browser.evaluate("flame.canvas.getBoundingClientRect().toJSON()")
        browser.click_at(box["x"] + 30, box["y"] + 50)
        self.assertRegex(browser.text("#details"), r"1.80 s \(45.0% ±3.1\) +parse in app")
        self.assertEqual(self.row(3), {"lex": 67, "parse": 11})
        browser.click("#reset")
        self.assertEqual(self.row(1)["main"], 60)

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
        self.assertEqual(browser.text("#matches"), "53.0% matched")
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
        self.assertEqual({row[-2]: [float(cell.strip("%")) for cell in (*row[:2], *row[3:5])]
                          for row in self.table()},
                         {row["name"]: [round(row[f"{time}_{part}"], 1) for time in
                                        ("self", "total") for part in ("percent", "error")]
                          for row in self.report()["functions"]})
        for heading, first in (4, "main"), (4, "[cut]"), (1, "longest_match"):
            browser.click(f"th:nth-child({heading}) button")
            self.assertEqual(self.table()[0][-2], first)

    def test_diff(self):
        slower = {"main parse lex": 900, "main save deflate": 10}
        self.write_example("new/gmon.rec", THREADS | {"main": THREADS["main"] | slower})
        self.show("--base", ".", "new")
        self.assertEqual([(row[0], row[-2]) for row in self.table() if "*" in row[0]],
                         [("* +60.0%", "lex"), ("* -14.0%", "deflate")])
        (red, _, blue), same = self.pixel(1, 0.5), self.pixel(1, 0.9)
        self.assertGreater(red, blue + 30)
        self.assertLess(max(same) - min(same), 15)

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

    def test_hostile_names_stay_text(self):
        write_stacks(self.dir / "gmon.rec", [Program(self.dir / "<b>", HOSTILE_NAMES)],
                     {"<img src=x>": {tuple(HOSTILE_NAMES): 9}}, command=HOSTILE_NAMES[0])
        browser = self.show()
        browser.click("#show-table")
        self.assertEqual(browser.text("h1"), HOSTILE_NAMES[0])
        self.assertLessEqual(set(HOSTILE_NAMES[:4]), {row[-2] for row in self.table()})
        self.assertEqual(browser.evaluate("document.querySelectorAll('img, b').length"), 0)

    def test_100000_nodes(self):
        program = Program(self.dir / "large", [f"function_{i}" for i in range(5003)])
        write_distinct_stacks(self.dir / "gmon.rec", program, 75000)
        browser = self.show()
        self.assertGreaterEqual(browser.evaluate("profile.frames.length"), 100000)
        print("# load:", round(browser.evaluate("performance.now()")), "ms")
        for action in ("flame.zoom(flame.rows[3][1].frame)", "flame.zoom(flame.root)",
                       "element('invert').click()", "element('search').value = '_42'; search()",
                       "element('show-table').click()"):
            print(f"# {action}:", round(browser.evaluate(
                f"(start => {{ {action}; return performance.now() - start }})(performance.now())")),
                "ms")
        self.assertEqual(len(self.table()), 111)
