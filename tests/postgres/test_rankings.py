"""Windows that stop once a ranking has passed its bound."""
from fixture import Fixture


def ranked(calls, window, condition, outputs="*"):
    return f"SELECT {outputs} FROM (SELECT id, {calls} FROM score WINDOW w AS ({window})) x WHERE {condition}"


class Rankings(Fixture):
    def setUp(self):
        super().setUp()
        self.sql("CREATE TABLE score AS SELECT i id, i % 7 game, nullif(i * 37 % 2500, 5) points "
                 "FROM generate_series(1, 5000) i; CREATE INDEX ON score (points); ANALYZE score")

    def check(self, sql, stops=True):
        with self.subTest(sql):
            plan = self.explain(sql)
            self.assertIn("Optimizer: Minke", plan)
            self.assertEqual("Run Condition" in plan or "Unique" in plan, stops, plan)
            self.assert_as_postgres(sql)

    def test_only_the_first_rows_are_read(self):
        sql = ranked("rank() OVER w n", "ORDER BY points", "n BETWEEN 11 AND 20")
        self.check(sql)
        self.assertRegex(self.explain(sql, "ANALYZE"), r"Index Scan using score_points_idx.* rows=2\d(\.00)? loops")

    def test_each_ranking_and_comparison(self):
        for call in "row_number()", "rank()", "dense_rank()":
            order = "points, id" if call == "row_number()" else "points / 100"
            for condition in "n = 1", "n < 4", "3 >= n", "n IN (2, 31)", "n <= 0":
                self.check(ranked(f"{call} OVER w n", f"PARTITION BY game ORDER BY {order}", condition, "id"))

    def test_the_first_of_each_partition_needs_no_window(self):
        window = "PARTITION BY points / 9 ORDER BY id"
        for sql, is_unique in (("SELECT DISTINCT ON (game) game, id FROM score ORDER BY game, id DESC", True),
                               (ranked("row_number() OVER w n", window, "n < 2", "id, n + 1"), True),
                               (ranked("row_number() OVER w n", window, "n <= 2"), False),
                               (ranked("row_number() OVER w n, lead(id) OVER w", window, "n = 1"), False)):
            self.assertEqual("Unique" in self.explain(sql), is_unique, sql)
            self.check(sql)

    def test_other_functions_see_later_rows(self):
        self.check(ranked("rank() OVER w n, lead(id, 3) OVER w, cume_dist() OVER w, sum(points) OVER w",
                          "PARTITION BY game ORDER BY id", "n <= 2"))

    def test_nothing_is_computed_for_the_row_that_stops_it(self):
        for window, bound in ("ORDER BY id", 7), ("PARTITION BY game ORDER BY id", 1):
            self.check(ranked("rank() OVER w n", window, f"n <= {bound}", "56 / (8 - id)"))

    def test_a_second_window_sees_all_rows(self):
        calls = "rank() OVER w n, rank() OVER (ORDER BY id DESC) m"
        for condition in "n <= 2", "m <= 2":
            self.assert_as_postgres(ranked(calls, "ORDER BY points", condition))

    def test_what_is_no_upper_bound(self):
        for condition in "n > 4990", "n <= 2 OR id = 77", "n <= id / 100", "n <> 1", "n < 3 + 0 * random()":
            self.check(ranked("rank() OVER w n", "ORDER BY points", condition), stops=False)

    def test_a_users_function_of_the_same_name(self):
        self.sql("CREATE FUNCTION fall(bigint) RETURNS bigint LANGUAGE sql AS 'SELECT $1 - 1'; CREATE SCHEMA own; "
                 "CREATE AGGREGATE own.rank(*) (sfunc = fall, stype = bigint, initcond = 5001)")
        self.check(ranked("own.rank(*) OVER w n", "ORDER BY id", "n <= 2"), stops=False)

    def test_a_bound_that_changes_between_runs(self):
        inner = ranked("row_number() OVER w n", "PARTITION BY game ORDER BY id", "n <= k", "count(*)")
        sql = f"SELECT ({inner}) FROM (VALUES (2), (NULL), (0), (3), (1)) v (k)"
        self.sql("SET minke.settings = 'enable_decorrelation=off'")
        self.assertIn("Run Condition", self.explain(sql))
        self.assertEqual([int(row[0]) for row in self.sql(sql)], [14, 0, 0, 21, 7])

    def test_a_parameter_of_a_generic_plan(self):
        self.sql("SET plan_cache_mode = force_generic_plan; PREPARE top (int) AS "
                 + ranked("rank() OVER w n", "ORDER BY id", "n = $1", "id"))
        self.assertIn("Run Condition", self.explain("EXECUTE top (3)"))
        self.assertEqual([len(self.sql(f"EXECUTE top ({bound})")) for bound in (3, "NULL", 5001, 1)], [1, 0, 0, 1])
