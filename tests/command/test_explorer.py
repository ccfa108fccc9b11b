"""The plan explorer in a real browser."""
import unittest

from browser import Browser
from harness import HOSTILE_NAME, ORDERS, REGIONS, TABLES, CommandCase, generated, with_hostile_name, with_plan

OVERLAPS = """[...document.querySelectorAll('.box')].map((box) => box.getBoundingClientRect())
    .filter((a, i, all) => all.some((b, j) => j < i && a.left < b.right && b.left < a.right
                                              && a.top < b.bottom && b.top < a.bottom)).length"""
SELECTION_IS_VISIBLE = """((box) => box.top >= 0 && box.left >= 0
                                   && box.bottom <= innerHeight && box.right <= innerWidth)
    (document.querySelector('.node[aria-selected=true]').getBoundingClientRect())"""


class Explorer(CommandCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(Browser())

    def tearDown(self):
        self.assertEqual([error for error in self.browser.errors() if "status of 400" not in error], [])

    def open(self, *arguments):
        self.minke(*arguments, "--format", "html", "-o", self.folder / "plan.html")
        self.browser.open((self.folder / "plan.html").as_uri())

    def selected(self):
        return self.browser.texts("#inspector h2")[0]

    def test_the_diagram_shows_motions_selectors_and_hot_spots(self):
        self.open("explain", ORDERS)
        self.assertIn("Gather Motion 3:1", self.browser.texts(".motion .name"))
        self.assertEqual(len(self.browser.texts(".selection")), 1)
        self.assertEqual(self.browser.texts(".partitions"), ["\u22648/8"])
        self.assertIn("GROUP BY month", self.browser.texts("#sql")[0])
        self.assertEqual(self.browser.evaluate("performance.getEntriesByType('resource').length"), 0)
        self.browser.click("#hot-spots button")
        self.assertEqual(self.selected(), self.browser.texts("#hot-spots button")[0])

    def test_actual_figures_stand_beside_estimates(self):
        self.open("run", ORDERS, "--data", TABLES, "--analyze")
        self.assertEqual(self.browser.texts(".partitions"), ["1/8", "1/8"])  # the scan and its selector
        self.assertIn("3 of est.", self.browser.texts(".node")[0])

    def test_a_large_plan_is_usable_by_keyboard(self):
        self.open("explain", self.write("large.mdp", generated("star", 106)))
        count = len(self.browser.texts(".node"))
        self.assertGreater(count, 210)
        self.assertEqual(self.browser.evaluate(OVERLAPS), 0)
        root = self.selected()
        self.browser.type(".canvas", "Down", "Enter")
        self.assertEqual(len(self.browser.texts(".node")), 2)
        self.browser.type(".canvas", "Up")
        self.assertEqual(self.selected(), root)
        self.browser.type(".canvas", "/", "on t105")
        self.assertEqual(self.selected(), "Seq Scan on t105")
        self.assertEqual(len(self.browser.texts(".node")), count)
        self.assertTrue(self.browser.evaluate(SELECTION_IS_VISIBLE))

    def test_the_recorded_plan_and_other_settings_stand_beside_ours(self):
        recorded = self.minke("optimize", REGIONS, "--set", "enable_hash_join=off")
        dump = self.write("dump.mdp", with_plan(REGIONS.read_text(), recorded))
        self.open("explain", dump, "--compare", "segments=9")
        self.assertEqual(self.browser.texts("figcaption b"), ["Minke", "segments=9"])
        self.assertIn("Gather Motion 9:1", self.browser.texts(".name"))
        self.browser.click("#beside option:last-child")
        self.assertEqual(self.browser.texts("figcaption b"), ["Minke", "Recorded"])
        self.assertIn("Nested Loop", self.browser.texts("figure + figure .name"))

    def test_the_memo_leads_from_winners_to_their_inputs(self):
        self.open("explain", REGIONS)
        self.browser.click("#memo-tab")
        self.assertIn("Gather", self.browser.texts("#group .winner")[0])
        self.assertTrue(any("dearer" in row for row in self.browser.texts("#group .loser")))
        goal = self.browser.texts("#group .loser .link")[0]
        self.browser.click("#group .loser .link")
        self.assertIn(f"Goal {goal}:", self.browser.evaluate("document.activeElement.textContent"))
        self.browser.click("#rules-tab")
        self.assertIn("Get regions", self.browser.texts("#trace .change")[0])
        self.assertIn("groups", self.browser.texts("#counters dt"))

    def test_dark_mode_follows_the_system_and_the_button(self):
        background = "getComputedStyle(document.body).backgroundColor"
        self.browser.prefer("dark")
        self.open("explain", REGIONS)
        self.assertEqual(self.browser.evaluate(background), "rgb(18, 22, 28)")
        self.browser.click("#theme")
        self.assertEqual(self.browser.evaluate(background), "rgb(246, 247, 249)")

    def test_names_stay_text(self):
        self.open("explain", self.write("hostile.mdp", with_hostile_name(REGIONS.read_text())))
        self.assertEqual(self.browser.evaluate("[document.title, document.scripts.length, document.images.length]"),
                         ["hostile.mdp \u00b7 Minke", 2, 0])
        self.assertIn(HOSTILE_NAME, self.browser.texts("#sql")[0])
        self.assertTrue(any("<script>" in title for title in self.browser.texts(".node title")))

    def test_the_servers_page_takes_examples_files_and_settings(self):
        self.browser.open(f"http://127.0.0.1:{self.serve().port}/")
        self.browser.click("#example-buttons button")
        self.browser.wait_for(".selection")
        self.browser.type("#segments", "12", "Enter")
        self.assertIn("Gather Motion 12:1", self.browser.wait_for("figure + figure .name"))
        self.browser.type("#file", str(self.write("bad.mdp", "\n<dxl:Surprise/>")))
        self.assertRegex(self.browser.wait_for("#message:not([hidden])")[0], "bad.mdp: line 2: .*Surprise")
        self.browser.evaluate("""((data) => (data.items.add(new File([arguments[0]], 'dropped.mdp')),
            document.body.dispatchEvent(new DragEvent('drop', {dataTransfer: data, bubbles: true}))))
            (new DataTransfer())""", REGIONS.read_text())
        self.browser.wait_for("#message[hidden]")
        self.assertIn("dropped.mdp", self.browser.texts("#subject")[0])


if __name__ == "__main__":
    unittest.main()
