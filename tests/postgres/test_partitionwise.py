"""Joins and aggregates that run once for each part of tables that are partitioned alike, and those that must not."""
import re

from fixture import PARALLEL, Fixture

RULES = "disable_rule=partitionwise_join, disable_rule=partitionwise_aggregate"
# A table has 240 rows. A part of them fits, and anything that spills loses.
LITTLE_MEMORY = "cost_hash_memory=900, cost_hash_row_overhead=0, cost_spill_probe_key=1000"


def ranges(*edges):
    return [f"FOR VALUES FROM ({low}) TO ({high})" for low, high in zip(edges, edges[1:])]


def lists(*values):
    return [f"FOR VALUES IN ({value})" for value in values]


def hashes(*pairs):
    return [f"FOR VALUES WITH (MODULUS {modulus}, REMAINDER {remainder})" for modulus, remainder in pairs]


QUARTERS = [*ranges(0, 3, 6, 9, 12), "DEFAULT"]
FOUR_HASHES = hashes(*((4, remainder) for remainder in range(4)))
LETTER = "chr(97 + nullif(i % 8, 7))"


class Partitionwise(Fixture):
    def setUp(self):
        super().setUp()
        self.sql(f"SET minke.settings = '{LITTLE_MEMORY}'; SET enable_nestloop = off; SET enable_mergejoin = off")

    def table(self, name, key, bounds, kind="int", value="nullif(i % 15, 14)", inner=None):
        self.sql(f"CREATE TABLE {name} (k {kind}, v int) PARTITION BY {key}")
        self.add_partitions(name, enumerate(bounds), inner)
        self.sql(f"INSERT INTO {name} SELECT {value}, (i * {ord(name)}) % 59 FROM generate_series(1, 240) i; "
                 f"ANALYZE {name}")

    def count_operators(self, sql):
        return len(re.findall("Hash Cond|Merge Cond|Nested Loop|Group Key", self.explain(sql)))

    def check(self, sql, branches):
        with self.subTest(sql):
            with self.session.setting("minke.settings", f"{LITTLE_MEMORY}, {RULES}"):
                undivided = self.count_operators(sql)
            self.assertEqual(self.count_operators(sql), branches * undivided, self.explain(sql))
            self.assert_as_postgres(sql)

    def check_joins(self, branches, on="a.k = b.k"):
        for join in "JOIN", "LEFT JOIN", "FULL JOIN":
            self.check(f"SELECT * FROM a {join} b ON {on} AND a.v = b.v", branches)
        self.check(f"SELECT * FROM a WHERE NOT EXISTS (SELECT FROM b WHERE {on} AND a.v < b.v - 9)", branches)

    def check_groups(self, branches):
        self.check("SELECT k, v, count(*) FROM a GROUP BY k, v", branches)

    def test_ranges(self):
        self.table("a", "RANGE (k)", QUARTERS)
        self.table("b", "RANGE (k)", QUARTERS, "bigint")
        self.check_joins(5)
        self.check_groups(5)
        self.check("SELECT * FROM a WHERE EXISTS (SELECT FROM b WHERE a.k = b.k AND a.v < b.v - 9)", 5)
        self.check("SELECT * FROM a JOIN b USING (k, v) JOIN a c USING (k, v)", 5)
        self.check("SELECT a.k, a.v, count(b.v) FROM a LEFT JOIN b USING (k) GROUP BY 1, 2 HAVING count(*) > 1", 5)
        self.check("SELECT k, count(DISTINCT v), array_agg(v ORDER BY v) FROM a GROUP BY k", 5)
        self.sql(PARALLEL)
        self.assert_as_postgres("SELECT k, v, count(*) FROM a JOIN b USING (k, v) GROUP BY k, v")

    def test_pruned_partitions_have_no_branch(self):
        self.table("a", "RANGE (k)", QUARTERS)
        self.table("b", "RANGE (k)", QUARTERS)
        self.check("SELECT * FROM a JOIN b USING (k, v) WHERE k BETWEEN 0 AND 8", 3)
        self.check("SELECT * FROM (SELECT * FROM a WHERE k < 9) a FULL JOIN (SELECT * FROM b WHERE k > 2) b "
                   "USING (k, v)", 3)
        self.sql("SET plan_cache_mode = force_generic_plan; "
                 "PREPARE late AS SELECT * FROM a JOIN b USING (k, v) WHERE k > $1")
        self.assertCountEqual(self.sql("EXECUTE late (7)"),
                              self.session.without_minke("SELECT * FROM a JOIN b USING (k, v) WHERE k > 7"))

    def test_nested_ranges_share_a_branch(self):
        self.table("a", "RANGE (k)", QUARTERS)
        self.table("b", "RANGE (k)", [*ranges(*range(13)), "DEFAULT"])
        self.check_joins(5)

    def test_ranges_that_all_overlap(self):
        self.table("a", "RANGE (k)", QUARTERS)
        self.table("b", "RANGE (k)", [*ranges(1, 4, 7, 10, 13), "DEFAULT"])
        self.check_joins(1)

    def test_lists_whose_default_and_null_partitions_differ(self):
        self.table("a", "LIST (k)", [*lists("'a'", "'b', NULL", "'c'", "'d'", "'e'", "'f'"), "DEFAULT"], "text", LETTER)
        self.table("b", "LIST (k)", [*lists("'e'", "'d'", "'c', NULL", "'b'", "'a'", "'g'"), "DEFAULT"], "varchar",
                   LETTER)
        self.check_joins(5)
        self.check("SELECT * FROM a JOIN b ON a.k IS NOT DISTINCT FROM b.k::text AND a.v = b.v", 5)

    def test_hashes(self):
        self.table("a", "HASH (k)", FOUR_HASHES, value="nullif(i % 59, 0)")
        self.table("b", "HASH (k)", hashes((4, 3), (4, 2), (4, 1), (8, 0), (8, 4)), "bigint", "nullif(i % 59, 0)")
        self.check_joins(4)
        self.check_groups(4)

    def test_a_hash_of_two_columns_needs_both_in_order(self):
        self.table("a", "HASH (k, v)", FOUR_HASHES)
        self.table("b", "HASH (k, v)", FOUR_HASHES)
        self.check("SELECT * FROM a FULL JOIN b USING (v, k)", 4)
        self.check("SELECT * FROM a JOIN b USING (k)", 1)
        self.check("SELECT * FROM a JOIN b ON a.k = b.v AND a.v = b.k", 1)
        self.check("SELECT v, count(*) FROM a GROUP BY v", 1)

    def test_hashes_that_do_not_match(self):
        self.table("a", "HASH (k)", FOUR_HASHES)
        self.table("b", "HASH (k)", hashes((3, 0), (3, 1), (3, 2)))
        self.table("c", "RANGE (k)", QUARTERS)
        self.table("d", "HASH (k)", FOUR_HASHES, "numeric")
        for other in "bcd":
            self.check(f"SELECT * FROM a JOIN {other} USING (k, v)", 1)

    def test_a_second_level(self):
        for name, edge in ("a", 20), ("b", 40):
            self.table(name, "RANGE (v)", ranges(0, edge, 59), value="i % 59", inner=("HASH (k)", FOUR_HASHES))
        self.check("SELECT * FROM a JOIN b USING (k)", 4)

    def test_keys_that_are_not_the_partition_key(self):
        self.table("a", "RANGE (k)", QUARTERS)
        self.table("b", "RANGE (k)", QUARTERS)
        self.table("c", "RANGE ((k + 1))", QUARTERS)
        self.check_joins(1, on="a.k = b.k + 1")
        self.check("SELECT * FROM a JOIN b ON a.k = b.v AND a.v = b.k", 1)
        self.check("SELECT * FROM a JOIN c USING (k, v)", 1)
        self.check("SELECT k / 2, v, count(*) FROM a GROUP BY 1, 2", 1)

    def test_another_operator_family(self):
        self.sql("""CREATE FUNCTION shifted(int, bigint) RETURNS bigint IMMUTABLE RETURN $1 / 4;
                    CREATE OPERATOR CLASS shifted FOR TYPE int USING hash AS
                        OPERATOR 1 =, FUNCTION 2 shifted(int, bigint)""")
        self.table("a", "HASH (k)", FOUR_HASHES)
        self.table("b", "HASH (k shifted)", FOUR_HASHES)
        self.check_joins(1)

    def test_a_partition_key_that_ignores_case(self):
        if not self.sql("SELECT FROM pg_collation WHERE collname = 'und-x-icu'"):
            self.skipTest("the server has no ICU")
        self.sql("CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
        self.table("a", "HASH (k)", FOUR_HASHES, "text", LETTER)
        self.table("b", "HASH (k COLLATE blind)", FOUR_HASHES, "text", LETTER)
        self.check_joins(1)
        self.table("c", "LIST (k)", [*lists("'a'", "'b'", "'C'", "'d'"), "DEFAULT"], "text", LETTER)
        self.table("d", "LIST (k COLLATE blind)", [*lists("'a'", "'b'", "'C'", "'d'"), "DEFAULT"], "text", LETTER)
        self.check("SELECT * FROM c JOIN d USING (k, v)", 1)

    def test_nulls_that_every_branch_would_need(self):
        self.table("a", "RANGE (k)", QUARTERS)
        self.table("b", "RANGE (k)", QUARTERS)
        self.check("SELECT * FROM a WHERE k NOT IN (SELECT k FROM b WHERE k IS DISTINCT FROM 4)", 1)
        for join in "LEFT JOIN", "FULL JOIN":
            for side in "ab":
                self.assert_as_postgres(f"SELECT {side}.k, {side}.v, count(*) FROM a {join} b "
                                        "ON a.k = b.k AND a.v < b.v - 30 GROUP BY 1, 2")

    def test_volatile_filters_and_written_tables(self):
        self.table("a", "RANGE (k)", QUARTERS)
        self.table("b", "RANGE (k)", QUARTERS)
        self.check("SELECT * FROM (SELECT * FROM a WHERE random() < v + 2) a JOIN b USING (k, v)", 1)
        self.check("UPDATE a SET v = 0 FROM b WHERE a.k = b.k AND a.v = b.v RETURNING a.*", 1)
        self.check("DELETE FROM a USING b WHERE a.k = b.k AND a.v = b.v RETURNING a.*", 1)
        self.check("INSERT INTO a SELECT k, v FROM a JOIN b USING (k, v) RETURNING *", 5)

    def test_a_branch_that_has_released_its_memory_runs_again(self):
        self.table("a", "RANGE (k)", QUARTERS)
        self.table("b", "RANGE (k)", QUARTERS)
        self.sql(f"SET minke.settings = '{LITTLE_MEMORY}, enable_decorrelation=off'; SET enable_material = off")
        parts = "SELECT k, v, count(*) n FROM a JOIN b USING (k, v) GROUP BY k, v OFFSET 0"
        sql = f"SELECT i, (SELECT sum(n) FROM ({parts}) p WHERE v > i) FROM generate_series(1, 50, 7) i"
        for hashes_groups in "on", "off":
            self.sql(f"SET enable_hashagg = {hashes_groups}")
            self.assertEqual(self.explain(sql, "ANALYZE").count("Release Memory"), 5)
            self.assert_as_postgres(sql)

    def test_only_one_branch_holds_a_hash_table(self):
        self.table("a", "RANGE (k)", QUARTERS)
        self.sql("DECLARE joined NO SCROLL CURSOR FOR SELECT * FROM a JOIN a b USING (k, v); MOVE 200 IN joined")
        tables = self.session.without_minke("SELECT FROM pg_backend_memory_contexts WHERE name = 'HashTableContext'")
        self.assertEqual(len(tables), 1)

    def test_what_fits_is_not_divided(self):
        self.table("a", "RANGE (k)", QUARTERS)
        self.sql("RESET minke.settings")
        self.assertEqual(self.count_operators("SELECT k, count(*) FROM a JOIN a b USING (k, v) GROUP BY k"), 2)
