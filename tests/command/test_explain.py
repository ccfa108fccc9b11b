"""minke explain, in each of its formats."""
import json
import shutil
import unittest
import xml.etree.ElementTree as ET

from harness import HOSTILE_NAME, ORDERS, REGIONS, CommandCase, corpus, section, with_hostile_name, with_plan

PLAN = """<dxl:Plan Id="0" SpaceSize="1">
  <dxl:GatherMotion InputSegments="0,1,2" OutputSegments="-1">
    <dxl:Properties><dxl:Cost StartupCost="0" TotalCost="432.5" Rows="2.4" Width="6"/></dxl:Properties>
    {outputs}<dxl:Filter/><dxl:SortingColumnList/>
    <dxl:TableScan>
      <dxl:Properties><dxl:Cost StartupCost="0" TotalCost="431" Rows="0.2" Width="6"/></dxl:Properties>
      {outputs}
      <dxl:Filter>
        <dxl:Comparison ComparisonOperator="=" OperatorMdid="0.98.1.0">
          {name}<dxl:ConstValue TypeMdid="0.25.1.0" Value="AAAACGl0J3M="/>
        </dxl:Comparison>
      </dxl:Filter>
      <dxl:TableDescriptor Mdid="6.16700.1.0" TableName="regions">
        <dxl:Columns><dxl:Column ColId="1" Attno="2" ColName="name" TypeMdid="0.25.1.0"/></dxl:Columns>
      </dxl:TableDescriptor>
    </dxl:TableScan>
  </dxl:GatherMotion>
</dxl:Plan>""".replace("{outputs}", '<dxl:ProjList><dxl:ProjElem ColId="1" Alias="name">{name}</dxl:ProjElem>'
                       "</dxl:ProjList>").format(name='<dxl:Ident ColId="1" ColName="name" TypeMdid="0.25.1.0"/>')


class Explain(CommandCase):
    def test_a_plan_reads_like_greenplums_explain(self):
        expected = ("Gather Motion 3:1 (slice1; segments: 3) (cost=0.00..432.50 rows=2 width=6)\n"
                    "  ->  Seq Scan on regions (cost=0.00..431.00 rows=1 width=6)\n"
                    "        Filter: (name = 'it''s')\n")
        plan = self.write("plan.xml", PLAN)
        dump = self.write("dump.mdp", with_plan(REGIONS.read_text(), PLAN))
        for arguments in ([plan], ["--plan", plan], [REGIONS, "--plan", plan], [dump, "--plan", "recorded"]):
            with self.subTest(arguments):
                self.assertEqual(self.minke("explain", *arguments), expected)
        self.assertIn("\n  Output: name\n", self.minke("explain", plan, "--verbose"))

    def test_json_links_operators_by_id(self):
        gather, scan = json.loads(self.minke("explain", "-", "--format=json", input=PLAN))["plans"][0]["operators"]
        self.assertEqual((gather["parent"], gather["senders"], gather["total_cost"]), (None, 3, 432.5))
        self.assertEqual((scan["parent"], scan["slice"], scan["relation"], scan["details"]),
                         (gather["id"], 1, "regions", {"Filter": "(name = 'it''s')"}))

    def test_a_final_aggregate_reads_as_it_was_written(self):
        text = self.minke("explain", ORDERS, "--verbose", "--set", "enable_single_stage_aggregate=off")
        self.assertRegex(text, r"Finalize .*\n +Output: date_dim.month, count\(\*\), sum\(orders.amount\)\n")
        self.assertIn("PARTIAL sum(orders.amount)", text)

    def test_a_plan_that_is_not_there(self):
        self.assert_refused("holds no Plan", "explain", REGIONS, "--plan", "recorded")
        self.assert_refused("holds no Plan", "explain", REGIONS, "--compare", "recorded")
        self.assert_refused("needs Minke's own plan", "explain", "-", "--why", input=PLAN)

    def test_a_comparison_is_the_plan_under_its_settings(self):
        self.assertEqual(self.minke("explain", REGIONS, "--segments", 5, "--compare", "enable_hash_join=off"),
                         "Plan: Minke\n" + self.minke("explain", REGIONS, "--segments", 5) +
                         "\nPlan: enable_hash_join=off\n" +
                         self.minke("explain", REGIONS, "--segments", 5, "--set", "enable_hash_join=off"))

    def test_why_names_winners_losers_rules_and_counters(self):
        text = self.minke("explain", ORDERS, "--why")
        self.assertTrue(text.startswith(self.minke("explain", ORDERS)))
        self.assertRegex(text, r"(?s)\nGoal .*\n  won   cost=.*\n  lost  cost=.*\nRules, in order:\n.*\nSearch:\n  \w")

        explained = json.loads(self.minke("explain", ORDERS, "--why", "--format", "json"))
        groups, (group, goal) = explained["search"]["groups"], explained["search"]["root"]
        winners = [each["cost"] for each in groups[group]["goals"][goal]["candidates"] if each["won"]]
        self.assertEqual(len(winners), 1)
        self.assertAlmostEqual(winners[0], explained["plans"][0]["operators"][0]["total_cost"], delta=0.01)

    def test_names_stay_text(self):
        dump = self.write("hostile.mdp", with_hostile_name(REGIONS.read_text()))
        operators = json.loads(self.minke("explain", dump, "--format", "json"))["plans"][0]["operators"]
        self.assertIn(HOSTILE_NAME, [each.get("relation") for each in operators])
        self.assertEqual(self.minke("explain", dump, "--format", "html").count("<script"), 2)
        self.assertNotIn("\x9b", self.minke("explain", "-", input=PLAN.replace("regions", "&#x9b;2J")))

    @unittest.skipUnless(shutil.which("dot"), "Graphviz is absent")
    def test_graphviz_draws_names_as_text(self):
        graph = self.minke("explain", "-", "--format", "dot", input=with_hostile_name(REGIONS.read_text()))
        texts = ET.fromstring(self.minke("-Tsvg", program="dot", input=graph)).itertext()
        self.assertIn(HOSTILE_NAME.replace('"', '""'), "".join(texts))

    def test_recorded_plans_of_the_corpus_show_every_motion(self):
        for path in sorted(corpus().glob("[cg]*/*/*.mdp"))[::40]:
            if "<dxl:Plan " in (dump := path.read_text()):
                with self.subTest(path.name):
                    self.assertEqual(self.minke("explain", path, "--plan", "recorded").count("; segments: "),
                                     section(dump, "Plan").count("Motion InputSegments") +
                                     section(dump, "Plan").count("Motion SegmentIdCol"))


if __name__ == "__main__":
    unittest.main()
