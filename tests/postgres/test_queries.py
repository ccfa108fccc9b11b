"""Rows and plans of queries."""
import re

from fixture import HERE, PARALLEL, Fixture
from session import in_any_order

QUERIES = [sql.strip() for sql in re.sub(r"--.*", "", (HERE / "queries.sql").read_text()).split(";\n") if sql.strip()]


def off(*features):
    return "; ".join(f"SET enable_{feature} = off" for feature in features)


class Rows(Fixture):
    def check_all(self, settings):
        self.sql(settings)
        for sql in QUERIES:
            with self.subTest(sql):
                self.assertIn("Optimizer: Minke", self.undone(f"EXPLAIN VERBOSE {sql}")[-1][0])
                self.assert_as_postgres(sql, list if re.search(r"ORDER BY[^)]*$", sql) else in_any_order)

    def test_with_defaults(self):
        self.check_all("SELECT")

    def test_with_indexes_and_loops(self):
        self.check_all(off("seqscan", "hashjoin", "mergejoin", "bitmapscan"))

    def test_with_bitmaps_and_sorts(self):
        self.check_all(off("seqscan", "indexscan", "hashjoin", "nestloop", "hashagg"))

    def test_with_little_memory(self):
        self.check_all("SET work_mem = '64kB'; " + off("nestloop", "mergejoin", "sort"))

    def test_in_parallel(self):
        self.check_all(PARALLEL)

    def test_a_result_is_described_as_postgres_describes_it(self):
        self.assert_as_postgres("""
            CREATE TABLE copy AS SELECT name, code, age, name COLLATE "C" AS c, score::numeric(4, 1), max(code) OVER ()
            FROM person ORDER BY id LIMIT 1;
            SELECT attname, atttypid, atttypmod, attcollation FROM pg_attribute WHERE attrelid = 'copy'::regclass""")

    def test_errors_are_raised_only_where_postgres_raises_them(self):
        self.assert_fails("SELECT (SELECT id FROM team WHERE parent = t.id) FROM team t", "more than one row")
        self.assert_as_postgres("SELECT CASE WHEN id < 0 THEN (SELECT id FROM team) END FROM team")
        self.assert_fails("SELECT FROM team LIMIT -1", "must not be negative")
        self.assert_as_postgres("SELECT (SELECT max(1 / (id - 1)) FROM person) FROM visit WHERE minutes % 2 = 2")
        for call in "ntile(0) OVER ()", "nth_value(id, 0) OVER ()", "count(*) OVER (ROWS -1 PRECEDING)":
            self.assert_as_postgres(
                f"SELECT CASE WHEN id < 0 THEN (SELECT max(n) FROM (SELECT {call} AS n FROM team) w) END FROM team")

    def test_a_column_of_a_view_is_computed_only_for_the_rows_that_use_it(self):
        self.sql("CREATE VIEW rate AS SELECT id, minutes, 600 / minutes AS rate, "
                 "replace(minutes::text, '0', 'x')::int AS code FROM visit")
        for sql in ("SELECT r.id, rate FROM team t JOIN rate r ON minutes = t.id",
                    "SELECT t.id, rate FROM team t LEFT JOIN rate ON minutes = t.id",
                    "SELECT t.id, code FROM team t LEFT JOIN rate ON minutes = t.id * 2 + 1",
                    "SELECT (SELECT max(rate) FROM rate WHERE minutes = t.id) FROM team t",
                    "SELECT rate FROM rate WHERE minutes IN (SELECT id FROM team)",
                    "SELECT rate FROM rate WHERE minutes = (SELECT parent FROM team WHERE name = 'Team 9')",
                    "SELECT CASE WHEN minutes > 0 THEN rate END FROM rate",
                    "SELECT id % 3, max(rate) FILTER (WHERE minutes > 0) FROM rate GROUP BY 1"):
            self.assert_as_postgres(sql)

    def test_an_aggregate_that_may_fail_sees_only_the_rows_that_the_query_asks_for(self):
        self.sql("""CREATE FUNCTION step(int, int) RETURNS int LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
                    AS 'SELECT $1 + 1 / $2';
                    CREATE AGGREGATE inverses(int) (sfunc = step, stype = int, combinefunc = int4pl, parallel = safe);
                    CREATE TABLE odd AS SELECT person, nullif(person, 0) AS key, person::float8 + 1 AS fraction,
                        array_fill(1, ARRAY[CASE person WHEN 0 THEN id ELSE 1 END]) AS list,
                        CASE person WHEN 0 THEN 1e308::float8 ELSE 1 END AS huge,
                        CASE person WHEN 0 THEN interval '2000000000 days' END AS age FROM visit;
                    ANALYZE odd""")
        for call in ("array_agg(list)", "jsonb_object_agg(key, 1)", "inverses(person)", "sum(huge)", "avg(age)",
                     "stddev(huge)", "regr_sxx(huge, huge)"):
            self.assert_as_postgres(f"SELECT (SELECT {call} FROM odd WHERE person = p.id) FROM person p")
            self.assert_as_postgres(f"SELECT CASE WHEN id < 0 THEN (SELECT {call} FROM odd) END FROM team")
            self.assert_as_postgres(
                f"SELECT p.id, w.* FROM person p, LATERAL (SELECT {call} OVER () FROM odd WHERE person = p.id) w")
        self.assert_as_postgres("""
            SELECT CASE WHEN fraction <= 1 THEN (SELECT percentile_disc(fraction) WITHIN GROUP (ORDER BY id) FROM team)
                   END FROM odd""")

    def test_the_default_collation_is_not_c_even_where_it_sorts_alike(self):
        self.sql("""CREATE FUNCTION less(text, text) RETURNS bool LANGUAGE plpgsql
                    AS 'DECLARE x text COLLATE "POSIX" := $1; y text := $2; BEGIN RETURN x < y; END'""")
        self.assertEqual(self.one("SELECT less('a', 'b')"), "t")
        self.sql("SET minke.fallback = silent")
        self.assert_fails("""SELECT less('a', 'b' COLLATE "C")""", "could not determine which collation")

    def test_sorted_groups_collect_their_rows_in_the_order_in_which_they_came(self):
        self.sql(off("hashagg", "indexscan"))
        self.assertEqual(self.one("SELECT array_agg(id) FROM team GROUP BY id % 3 ORDER BY id % 3"), "{3,6,9,12,15,18}")

    def test_a_cheap_condition_comes_first_and_a_volatile_one_before_the_join(self):
        self.sql("""CREATE SEQUENCE calls;
            CREATE FUNCTION counted(int) RETURNS bool LANGUAGE plpgsql
            AS $$ BEGIN RETURN nextval('calls') > 0; END $$""")
        for cost, sql, calls in (
                (100, "team WHERE counted(id) AND name || '' = 'Team 1'", 1),
                (0.01, "team WHERE name || '' = 'Team 1' AND counted(id)", 20),
                (100, "visit v JOIN team t ON t.id = v.team WHERE counted(t.id)", 20),
                (100, "visit v JOIN (TABLE team OFFSET 0) t ON t.id = v.team WHERE counted(t.id)", 20),
                (100, "visit v LEFT JOIN team t ON t.id = v.team WHERE counted(t.id)", 4000),
                (100, "visit v JOIN team t ON t.id = v.team WHERE counted(1)", 4000)):
            self.sql(f"ALTER FUNCTION counted COST {cost}; ALTER SEQUENCE calls RESTART; SELECT FROM {sql}")
            self.assertEqual(int(self.one("SELECT currval('calls')")), calls, sql)

    def test_a_full_join_that_postgres_refuses(self):
        self.assertEqual(self.one("SELECT count(*) FROM team a FULL JOIN team b ON a.id > b.id"), "192")

    def test_parameters_of_a_generic_plan(self):
        self.sql("SET plan_cache_mode = force_generic_plan")
        self.sql("PREPARE some_people (int[], text, int) AS "
                 "SELECT id FROM person WHERE team = ANY ($1) AND name LIKE $2 ORDER BY id LIMIT $3")
        self.assertEqual(self.sql("EXECUTE some_people ('{1, 2}', 'ann%', 3)"), [("2",), ("24",), ("48",)])
        self.assertEqual(self.sql("EXECUTE some_people (NULL, '%', NULL)"), [])


class Plans(Fixture):
    def test_expression_index(self):
        self.assertIn("person_lower", self.explain("SELECT * FROM person WHERE lower(name) = 'nobody'"))

    def test_partial_index_only_where_it_has_all_rows(self):
        self.assertIn("person_young", self.explain("SELECT * FROM person WHERE age < 19 AND born = '1972-04-30'"))
        self.assertNotIn("person_young", self.explain("SELECT * FROM person WHERE age < 21 AND born = '1972-04-30'"))

    def test_a_prefix_searches_an_index(self):
        self.sql("CREATE VIEW titles AS SELECT name AS title FROM place")
        for rows, index in (("place WHERE name LIKE 'ab%'", "place_name"), ("place WHERE label ~ '^ab'", "place_label"),
                            ("titles WHERE title LIKE 'ab_c%'", "place_name"),
                            ("place WHERE address << '10.0.1.0/30'", "place_address")):
            self.assertRegex(self.explain(f"SELECT * FROM {rows}"), f"{index}.*\n.*Index Cond: .*>")
        self.assertIn("Seq Scan", self.explain("SELECT * FROM place WHERE name LIKE '%ab'"))
        self.assertRegex(self.explain("SELECT * FROM place WHERE name LIKE 'a%'", "COSTS"), r"^.* rows=1\d\d ")

    def test_nearest_neighbours(self):
        nearest = "SELECT * FROM place ORDER BY spot <-> '(1,1)'"
        self.assertRegex(self.explain(f"{nearest} LIMIT 3"), "place_spot.*\n.*Order By")
        self.sql(PARALLEL)
        self.assertRegex(self.explain(f"{nearest} LIMIT 3"), "place_spot.*\n.*Order By")
        for sql in (f"{nearest} DESC LIMIT 3", f"{nearest}, id LIMIT 3", f"/*+ SeqScan(place) */ {nearest} LIMIT 3",
                    nearest.replace("place", "(TABLE place OFFSET 0) fenced") + " LIMIT 3"):
            self.assertNotIn("place_spot", self.explain(sql))

    def test_a_subquery_bounds_a_search_of_rows_that_are_stored_in_order(self):
        self.sql("CREATE INDEX ON visit (id)")
        sql = "SELECT count(*) FROM visit WHERE id > (SELECT DISTINCT parent * 2000 FROM team WHERE parent = 2)"
        self.assertRegex(self.explain(sql), r"Index Cond: \(id > ")
        self.assert_as_postgres(sql)

    def test_each_row_searches_for_its_neighbours(self):
        earlier = "SELECT id FROM place WHERE name < o.name ORDER BY name DESC LIMIT"
        for sql, search in [
                (f"SELECT ({earlier} 1) FROM place o", r"Index Cond: \(name < o.name"),
                (f"SELECT * FROM place o LEFT JOIN LATERAL ({earlier} 2 OFFSET 1) p ON true", r"Index Cond: \(name <"),
                ("SELECT (SELECT spot <-> point(o.id, 1) FROM place ORDER BY 1 LIMIT 1) FROM place o", "Order By")]:
            self.assertRegex(self.explain(sql), f"Limit\n.*Index .*\n *{search}")
            self.assert_as_postgres(sql)
        for kind in "INNER", "LEFT":
            sql = f"SELECT o.id, p.id FROM place o {kind} JOIN place p ON p.id = ({earlier} 1)"
            self.assertNotIn("Filter", self.explain(sql))
            self.assert_as_postgres(sql)

    def test_null_tests_search_a_brin_index(self):
        self.sql(f"CREATE INDEX rough ON visit USING brin (minutes); {off('seqscan')}")
        self.assertIn("rough", self.explain("SELECT * FROM visit WHERE minutes IS NULL"))

    def test_extended_statistics_correct_the_estimates(self):
        self.sql("""CREATE TABLE twins AS SELECT i % 50 AS a, i % 50 AS b FROM generate_series(1, 5000) i;
                    CREATE STATISTICS alike (ndistinct, dependencies) ON a, b, (a + b) FROM twins; ANALYZE twins""")
        self.assertIn("rows=50 ", self.explain("SELECT DISTINCT a, b FROM twins", "COSTS").splitlines()[0])
        self.assertIn("rows=100 ", self.explain("SELECT FROM twins WHERE a = 1 AND b = 1", "COSTS"))

    def test_a_worker_can_be_forced(self):
        setting = "force_parallel_mode" if self.one("SHOW server_version_num") < "160000" else "debug_parallel_query"
        self.sql(f"SET {setting} = on; CREATE TEMP TABLE mine (a int)")
        self.assertIn("Single Copy", self.explain("TABLE team"))
        self.assert_as_postgres("TABLE team")
        self.assertNotIn("Gather", self.explain("TABLE mine"))

    def test_a_function_in_sql_is_inlined(self):
        self.assertNotIn("Function Scan", self.explain("SELECT * FROM members(2)"))

    def test_a_function_has_its_own_estimate(self):
        self.assertIn("rows=7 ", self.explain("SELECT * FROM unnest('{1,2,3,4,5,6,7}'::text[])", "COSTS"))

    def test_row_address(self):
        self.assertIn("Tid Scan", self.explain("SELECT * FROM visit WHERE ctid = '(0,3)'"))
        self.assertIn("Tid Range Scan", self.explain("SELECT * FROM visit WHERE ctid < '(2,0)'"))

    def test_a_comparison_of_rows_bounds_an_index_scan(self):
        self.assertIn("Index Cond: (name >= 'ff'", self.explain("SELECT * FROM place WHERE (name, id) > ('ff', 7)"))

    def test_a_small_partial_index_is_read_whole(self):
        self.sql("CREATE INDEX rare ON visit (cost) WHERE id = 7; DROP INDEX sale_person_idx")
        self.sql("CREATE INDEX own ON sale_middle (day) WHERE person = 150; SET random_page_cost = 0.5")
        for sql, index in (("SELECT * FROM team t LEFT JOIN visit v ON v.team = t.id AND v.id = 7", "rare"),
                           ("SELECT * FROM sale WHERE person = 150 AND day = 150", "own")):
            self.assertIn(f"using {index}", self.explain(sql))
            self.assert_as_postgres(sql)
        self.assertNotIn("rare", self.explain("SELECT * FROM visit WHERE id = 8"))

    def test_repeated_lookups_are_cached(self):
        self.sql(off("hashjoin", "mergejoin"))
        self.assertIn("Memoize", self.explain("SELECT * FROM visit v LEFT JOIN person p ON p.id = v.team"))
        self.assertNotIn("Memoize", self.explain("SELECT * FROM visit v LEFT JOIN person p ON p.id = v.id"))

    def test_parallel_shapes(self):
        self.sql(PARALLEL)
        self.assertRegex(self.explain("SELECT team, avg(cost) FROM visit GROUP BY team"), "(?s)Gather.*Partial")
        self.assertIn("Gather Merge", self.explain("SELECT * FROM visit ORDER BY cost"))
        self.assertIn("Parallel Hash Join", self.explain("SELECT * FROM visit a JOIN visit b USING (id)"))

    def test_a_table_sets_its_number_of_workers(self):
        self.sql("SET parallel_setup_cost = 0; SET max_parallel_workers_per_gather = 8")
        self.sql("ALTER TABLE visit SET (parallel_workers = 3)")
        self.assertIn("Workers Planned: 3", self.explain("SELECT count(*) FROM visit"))
        self.sql("SET parallel_tuple_cost = 0; ALTER TABLE person SET (parallel_workers = 3)")
        self.assertNotIn("Gather", self.explain("SELECT * FROM person WHERE id = 7"))

    def test_workers_run_only_what_is_safe_for_them(self):
        self.sql(f"""{PARALLEL}; CREATE TEMP TABLE mine AS TABLE visit;
            CREATE FUNCTION unsafe(int) RETURNS bool LANGUAGE plpgsql STABLE AS 'BEGIN RETURN $1 > 0; END'""")
        self.assertNotIn("Gather", self.explain("SELECT count(*) FROM mine"))
        self.assertNotIn("Gather", self.explain("SELECT count(*) FROM visit WHERE unsafe(id)"))
        self.assertEqual(self.sql("SELECT count(*) FROM visit WHERE random() > 2"), [("0",)])
        self.sql("ALTER FUNCTION unsafe PARALLEL RESTRICTED")
        self.assertNotIn("Gather", self.explain("SELECT count(*) FROM visit WHERE unsafe(id)"))
        self.assertRegex(self.explain("SELECT unsafe(id) FROM visit WHERE cost > 5", "VERBOSE"),
                         "^Gather.*\n.*Output: unsafe")
        self.sql("ALTER TABLE visit SET (parallel_workers = 0)")
        self.assertNotIn("Parallel", self.explain("SELECT count(*) FROM visit"))


class Partitions(Fixture):
    def leaves_read(self, sql):
        plan = self.explain(sql, "ANALYZE, COSTS OFF")
        return set(re.findall(r"on ((?:sale|shard|word)_\w+) (?!.*never executed)", plan))

    def test_constants_prune_every_kind(self):
        self.assertEqual(self.leaves_read("SELECT FROM sale WHERE day = 5 AND region = 'north'"), {"sale_early_north"})
        self.assertEqual(len(self.leaves_read("SELECT * FROM shard WHERE a = 3 AND b = 3")), 1)
        self.assertEqual(self.leaves_read("SELECT * FROM word WHERE lower(left(word, 1)) = 'b'"), {"word_b"})

    def test_a_recursion_has_selectors_of_its_own(self):
        self.sql("""CREATE TABLE pair_of (a int UNIQUE, b int) PARTITION BY HASH (a);
            CREATE TABLE pair_0 PARTITION OF pair_of FOR VALUES WITH (MODULUS 2, REMAINDER 0);
            CREATE TABLE pair_1 PARTITION OF pair_of FOR VALUES WITH (MODULUS 2, REMAINDER 1);
            ANALYZE pair_of; SET enable_seqscan = off""")
        self.assertEqual(self.sql("""
            SELECT 1 FROM pair_of p RIGHT JOIN (VALUES (4)) v (a) ON v.a = p.a GROUP BY p.b, v.a
            INTERSECT (WITH RECURSIVE walk (a, n) AS (
                SELECT 1::bigint, 0 FROM team
                UNION ALL SELECT p.b, n + 1 FROM walk JOIN pair_of p USING (a) WHERE n < 2)
            SELECT 1 FROM walk)"""), [("1",)])

    def test_parameters_prune(self):
        self.sql("SET plan_cache_mode = force_generic_plan; PREPARE on_day AS SELECT * FROM sale WHERE day = $1")
        self.assertEqual(self.leaves_read("EXECUTE on_day (250)"), {"sale_late"})

    def test_a_hash_join_selects_partitions(self):
        sql = "SELECT sum(amount) FROM sale JOIN holiday USING (day) WHERE name = 'spring'"
        self.sql(off("nestloop"))
        self.assertEqual(self.leaves_read(sql), {"sale_middle"})
        self.assertRegex(self.explain(sql, "ANALYZE"), r"Partitions Selected: 1 of \d")

    def test_a_partition_attached_below_the_root_is_seen(self):
        sql = "SELECT count(*) FROM sale WHERE day = 7 AND region = 'west'"
        self.sql(f"{sql}; CREATE TABLE sale_west PARTITION OF sale_early FOR VALUES IN ('west')")
        self.sql("INSERT INTO sale VALUES (7, 'west')")
        self.assertEqual(self.one(sql), "1")
