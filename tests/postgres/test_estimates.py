"""Estimates that come from PostgreSQL, and plans that read only the rows that are asked for."""
import re

from fixture import Fixture


class Estimates(Fixture):
    def setUp(self):
        super().setUp()
        self.sql("CREATE TABLE notes AS SELECT i id, i / 10 parent, ARRAY[i % 50] tags, "
                 "localtimestamp - i * interval '1 hour' made FROM generate_series(1, 5000) i; "
                 "CREATE INDEX ON notes (parent); CREATE INDEX ON notes (made); ANALYZE notes")

    def estimate(self, sql):
        plan = "\n".join(line for line, in self.sql(f"EXPLAIN {sql}"))
        self.assertIn("Optimizer: Minke", plan)
        return int(re.search(r"rows=(\d+)", plan)[1])

    def test_an_operator_has_its_own_estimator(self):
        self.assertEqual(self.estimate("SELECT FROM notes WHERE tags && '{1}'"), 100)
        self.assertEqual(self.estimate("SELECT FROM (TABLE notes) n WHERE NOT '{1}' <@ tags"), 4900)

    def test_a_stable_bound_is_computed(self):
        for condition, rows in [("made > now() - interval '100 hours'", 100),
                                ("made BETWEEN now() - interval '2100 hours' AND now() - interval '2000 hours'", 100),
                                ("now() - interval '4900 hours' > made AND made > '1999-01-01'", 100)]:
            self.assertAlmostEqual(self.estimate(f"SELECT FROM notes WHERE {condition}"), rows, delta=5, msg=condition)

    def test_but_not_where_it_may_never_run(self):
        self.assert_as_postgres("SELECT count(*) FROM notes "
                                "WHERE CASE WHEN id < 0 THEN id > current_setting('no.such')::int END")

    def test_operands_from_other_levels(self):
        self.assert_as_postgres("SELECT id, (SELECT count(*) FROM notes n WHERE o.tags && n.tags AND o.tags @> '{1}' "
                                "AND n.tags <@ (SELECT o.tags)) FROM notes o WHERE id < 4")

    def test_an_estimator_sees_no_hidden_values(self):
        self.sql("CREATE FUNCTION tell(int, int) RETURNS bool LANGUAGE plpgsql STABLE "
                 "AS $$ BEGIN ASSERT $1 = 1; RETURN true; END $$; "
                 "CREATE OPERATOR ### (FUNCTION = tell, LEFTARG = int, RIGHTARG = int, RESTRICT = matchingsel); "
                 "CREATE VIEW shown WITH (security_barrier) AS SELECT * FROM notes WHERE parent = 1; "
                 "CREATE ROLE reader; GRANT SELECT ON notes, shown TO reader; "
                 "ALTER TABLE notes ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON notes USING (parent = 1)")
        self.assertEqual(self.one("SELECT count(*) FROM shown WHERE parent ### 0"), "10")
        self.sql("SET ROLE reader")
        self.assertEqual(self.one("SELECT count(*) FROM notes WHERE parent ### 0"), "10")

    def test_a_recursion_from_few_rows_searches_an_index(self):
        sql = ("WITH RECURSIVE below AS (SELECT 7 id UNION ALL "
               "SELECT n.id FROM notes n JOIN below b ON n.parent = b.id) SELECT count(*) FROM below")
        self.assertIn("notes_parent_idx", self.explain(sql))
        self.assert_as_postgres(sql)

    def test_a_filter_passes_an_order_that_is_kept(self):
        sql = "SELECT array_agg(id) FROM (SELECT * FROM notes ORDER BY id DESC) n WHERE parent = 5"
        self.assertIn("notes_parent_idx", self.explain(sql))
        self.assert_as_postgres(sql)
        self.assertNotIn("notes_parent_idx", self.explain(sql.replace("DESC", "DESC OFFSET 0")))

    def test_a_list_of_values_keeps_an_indexs_order(self):
        self.sql("CREATE INDEX ON notes (parent DESC, id); SET enable_sort = off")
        for condition in "parent IN (30, 2, NULL, 9, 2)", "parent IN (3, 1) AND id IN (31, 12, 30)", "id IN (31, 12)":
            for order in "parent DESC, id", "parent, id DESC":
                sql = f"SELECT parent, id FROM notes WHERE {condition} ORDER BY {order}"
                self.assertNotIn("Sort", self.explain(sql))
                self.assert_as_postgres(sql, list)
