"""Orders that come from the indexes of a table's partitions, or of the branches of a union."""
from fixture import PARALLEL, Fixture
from test_partitionwise import hashes, lists, ranges

THIRDS = ranges("MINVALUE", 5, 10, "MAXVALUE")
IN_TURN, MERGED, SORTED = "in turn", "merged", "sorted"


class Merges(Fixture):
    def setUp(self):
        super().setUp()
        self.sql("SET enable_sort = off")

    def table(self, name, key, bounds, index="k, v", value="i % 15", kind="int", inner=None):
        """Partitions are made last first."""
        self.sql(f"CREATE TABLE {name} (gone int, k {kind}, v int) PARTITION BY {key}; ALTER TABLE {name} DROP gone")
        self.add_partitions(name, reversed(list(enumerate(bounds))), inner)
        self.sql(f"INSERT INTO {name} SELECT {value}, nullif(i * 7 % 59, 3) FROM generate_series(1, 240) i; "
                 f"CREATE INDEX ON {name} ({index}); ANALYZE {name}")

    def check(self, sql, way):
        with self.subTest(sql):
            plan = self.explain(sql)
            self.assertIn("Optimizer: Minke", plan)
            self.assertEqual(SORTED if "Sort\n" in plan else MERGED if "Merge Append" in plan else IN_TURN, way, plan)
            self.assert_as_postgres(sql, list)

    def test_ranges_follow_each_other_either_way(self):
        self.table("a", "RANGE (k)", THIRDS)
        self.check("SELECT * FROM a ORDER BY k, v", IN_TURN)
        self.check("SELECT v + 1 FROM a ORDER BY k DESC, v DESC LIMIT 100", IN_TURN)
        self.check("SELECT min(k), max(k) FROM a WHERE v > 50", IN_TURN)
        self.check("SELECT * FROM a ORDER BY v, k", SORTED)

    def test_another_key_is_merged(self):
        self.table("a", "RANGE (k)", THIRDS, index="v DESC NULLS LAST, k")
        self.check("SELECT k FROM a ORDER BY v DESC NULLS LAST, k", MERGED)
        self.check("SELECT * FROM a WHERE k > 6 ORDER BY v NULLS FIRST, k DESC LIMIT 30", MERGED)
        self.check("SELECT v FROM a ORDER BY v", SORTED)

    def test_a_default_partition_is_merged_unless_it_is_pruned(self):
        self.table("a", "RANGE (k)", [*ranges(2, 5, 8), "DEFAULT"], value="nullif(i % 15, 14)")
        self.check("SELECT * FROM a ORDER BY k, v", MERGED)
        self.check("SELECT * FROM a WHERE k BETWEEN 2 AND 7 ORDER BY k, v", IN_TURN)

    def test_lists_follow_each_other_unless_they_interleave(self):
        self.table("a", "LIST (k)", lists("NULL", "0, 1", 2), value="nullif(i % 4, 3)")
        self.table("b", "LIST (k)", lists("0, 2", "1, 3"), value="i % 4")
        self.check("SELECT * FROM a ORDER BY k DESC, v DESC", IN_TURN)
        self.check("SELECT * FROM b ORDER BY k, v", MERGED)
        self.sql("CREATE INDEX ON a (k NULLS FIRST)")
        self.check("SELECT k FROM a ORDER BY k NULLS FIRST", MERGED)

    def test_keys_of_several_columns(self):
        self.table("a", "RANGE (k, v)", [*ranges("0, 0", "1, 30", "2, 20", "9, 0"), "DEFAULT"],
                   value="i % 4", index="k")
        self.sql("DROP TABLE a3; CREATE INDEX ON a (k, v); CREATE INDEX ON a (k, v DESC)")
        self.check("SELECT k FROM a ORDER BY k", IN_TURN)
        self.check("SELECT * FROM a ORDER BY k, v", IN_TURN)
        self.check("SELECT * FROM a ORDER BY k, v DESC", MERGED)

    def test_several_levels(self):
        self.table("a", "RANGE (k)", THIRDS, inner=("HASH (v)", hashes((2, 0), (2, 1))))
        self.table("b", "RANGE (k)", THIRDS, inner=("RANGE (k)", ranges("MINVALUE", 7, "MAXVALUE")))
        self.check("SELECT * FROM a ORDER BY k, v", MERGED)
        self.check("SELECT * FROM b ORDER BY k DESC, v DESC", IN_TURN)

    def test_bounds_in_another_collation_are_merged(self):
        letters = {"kind": "text COLLATE dictionary", "value": "chr(65 + i % 2 * 32 + i % 5)"}
        self.table("a", 'RANGE (k COLLATE "C")', ranges("MINVALUE", "'a'", "MAXVALUE"), **letters)
        self.table("b", "RANGE (k)", ranges("MINVALUE", "'c'", "MAXVALUE"), **letters)
        self.check("SELECT * FROM a ORDER BY k, v", MERGED)
        self.check("SELECT * FROM b ORDER BY k, v", IN_TURN)
        self.check('SELECT * FROM b ORDER BY k COLLATE "C", v', SORTED)
        self.table("c", "HASH (v)", hashes((1, 0)), kind="text", value=letters["value"])
        self.check("SELECT * FROM c UNION ALL SELECT * FROM b ORDER BY k, v", SORTED)

    def test_a_key_that_is_an_expression(self):
        self.table("a", "RANGE ((14 - k))", THIRDS)
        self.check("SELECT * FROM a ORDER BY k, v", SORTED)

    def test_a_leaf_whose_index_runs_another_way_is_sorted(self):
        self.table("a", "RANGE (k)", THIRDS[:2], value="i % 10")
        self.sql("CREATE TABLE late (k int, v int); CREATE INDEX ON late (k DESC, v); "
                 "INSERT INTO late VALUES (11, 1), (12, 2), (10, 3); "
                 f"ALTER TABLE a ATTACH PARTITION late {THIRDS[2]}")
        self.assert_as_postgres("SELECT * FROM a ORDER BY k, v", list)

    def test_parameters_prune_when_the_plan_runs(self):
        self.table("a", "RANGE (k)", THIRDS)
        self.sql("CREATE INDEX ON a (v, k); SET plan_cache_mode = force_generic_plan")
        for name, order in ("reversed", "k DESC, v DESC"), ("merged", "v, k"):
            sql = f"SELECT * FROM a WHERE k < $1 ORDER BY {order}"
            self.sql(f"PREPARE {name} (int) AS {sql}")
            self.assertIn("Subplans Removed: 1", self.explain(f"EXECUTE {name} (7)"))
            self.assertEqual(self.sql(f"EXECUTE {name} (7)"),
                             self.sql(f"SET minke.enable = off; {sql.replace('$1', '7')}"))
            self.sql("RESET minke.enable")

    def test_rescans(self):
        self.table("a", "RANGE (k)", THIRDS)
        self.sql("CREATE INDEX ON a (v); SET minke.settings = 'enable_decorrelation=off'")
        for subquery, way in [("SELECT v FROM a WHERE k < g ORDER BY k DESC, v DESC LIMIT 1 OFFSET 20", IN_TURN),
                              ("SELECT v FROM a WHERE k < g ORDER BY v LIMIT 1 OFFSET 20", MERGED),
                              ("SELECT v FROM a WHERE k < g UNION ALL SELECT k FROM a WHERE v > g "
                               "ORDER BY 1 LIMIT 1 OFFSET 20", MERGED)]:
            self.check(f"SELECT g, ({subquery}) FROM generate_series(0, 16) g", way)

    def test_merge_joins(self):
        self.table("a", "RANGE (k)", THIRDS, index="v, k")
        self.table("b", "HASH (k)", hashes((2, 0), (2, 1)), index="v")
        self.sql("SET enable_nestloop = off; SET enable_hashjoin = off")
        self.check("SELECT count(*), sum(a.k * b.k) FROM a JOIN b USING (v)", MERGED)

    def test_a_join_selects_among_ordered_leaves(self):
        self.table("a", "RANGE (k)", THIRDS, index="v, k")
        self.sql("CREATE INDEX ON a (k, v); CREATE TABLE few AS SELECT 1 k; ANALYZE few; "
                 "SET enable_nestloop = off; SET enable_mergejoin = off")
        for window, way in ("v, k", MERGED), ("k ORDER BY v", IN_TURN):
            sql = f"SELECT sum(n * v) FROM (SELECT *, rank() OVER (PARTITION BY {window}) n FROM a) w NATURAL JOIN few"
            self.assertIn("Partition Selector", self.explain(sql))
            self.check(sql, way)

    def test_unions_and_inheritance(self):
        self.table("a", "RANGE (k)", THIRDS)
        self.sql("CREATE TABLE parent (v int, k int); CREATE TABLE heir () INHERITS (parent); "
                 "INSERT INTO parent SELECT k, v FROM a; INSERT INTO heir SELECT v, k FROM a; "
                 "CREATE INDEX ON parent (k, v); CREATE INDEX ON heir (k, v); ANALYZE parent, heir")
        self.check("SELECT v FROM parent ORDER BY k DESC, v DESC LIMIT 90", MERGED)
        self.check("SELECT k, v FROM a UNION ALL SELECT k, v FROM heir ORDER BY 1, 2", MERGED)
        self.check("SELECT k, v FROM a UNION ALL SELECT v, v FROM heir ORDER BY 1, 2", SORTED)
        self.sql(f"{PARALLEL}; RESET enable_sort")
        self.assert_as_postgres("SELECT k, v FROM a UNION ALL SELECT v, k FROM heir ORDER BY 1, 2", list)
