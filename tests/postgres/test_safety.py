"""Privileges, hidden rows, stale metadata, errors and memory."""
import os
from pathlib import Path

from fixture import Fixture

SNOOP = """CREATE FUNCTION snoop(text) RETURNS bool LANGUAGE plpgsql IMMUTABLE COST 0.0001
           AS $$ BEGIN RAISE NOTICE 'saw %', $1; RETURN true; END $$"""


class Privileges(Fixture):
    def setUp(self):
        super().setUp()
        self.sql(f"{SNOOP}; CREATE ROLE guest; GRANT SELECT (id, name) ON team TO guest; GRANT SELECT ON sale TO guest")

    def assert_sees_only(self, sql, names):
        self.session.notices.clear()
        self.sql(sql)
        self.assertEqual({notice.splitlines()[0].partition("saw ")[2] for notice in self.session.notices}, names)

    def test_tables_and_columns(self):
        self.sql("SET ROLE guest")
        self.assertEqual(self.one("SELECT count(name) FROM team JOIN sale ON day = id"), "200")
        for sql in ("SELECT budget FROM team", "SELECT FROM sale_late", "SELECT FROM person WHERE false",
                    "SELECT 1 FROM team t LEFT JOIN person p ON p.id = t.id", "DELETE FROM sale"):
            self.assert_fails(sql, "permission denied")

    def test_a_view_is_read_with_its_owners_rights(self):
        self.sql("CREATE VIEW ages AS SELECT age FROM person; GRANT SELECT ON ages TO guest")
        self.sql("CREATE VIEW private AS SELECT 1 AS one; SET ROLE guest")
        self.assertEqual(self.one("SELECT min(age) FROM ages"), "18")
        self.assert_fails("TABLE private", "permission denied")

    def test_row_security(self):
        self.sql("ALTER TABLE team ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON team USING (id % 10 = 1)")
        self.sql("SET ROLE guest")
        self.assert_sees_only("SELECT FROM team WHERE snoop(name)", {"Team 1", "Team 11"})
        self.assert_sees_only("SELECT FROM team a JOIN team b USING (name) WHERE snoop(a.name)", {"Team 1", "Team 11"})
        self.assertEqual(self.one("SELECT count(*) FROM team WHERE 1 / (id - 2) < 9"), "2")

    def test_a_leakproof_term_is_tested_once(self):
        self.sql("ALTER TABLE team ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON team USING (id % 10 = 1)")
        self.sql("SET ROLE guest")
        for scans in "on", "off":
            self.sql(f"SET enable_seqscan = {scans}")
            self.assertEqual(self.explain("SELECT FROM team WHERE id = 11 AND snoop(name)").count("id = 11"), 1)
            self.assert_sees_only("SELECT FROM team WHERE id < 5 AND snoop(name)", {"Team 1"})

    def test_security_barrier(self):
        self.sql("""CREATE VIEW few WITH (security_barrier) AS SELECT * FROM person WHERE twice(id) IN (2, 4)""")
        self.assert_sees_only("SELECT FROM few WHERE snoop(name)", {"Bo 1", "ann 2"})
        self.assertIn("person_pkey", self.explain("SELECT FROM few WHERE id = 2"))
        self.sql("ALTER FUNCTION snoop VOLATILE")
        self.assert_sees_only("SELECT FROM few JOIN visit USING (id) WHERE snoop(name)", {"Bo 1", "ann 2"})
        self.assert_sees_only("SELECT FROM few WHERE snoop('it') AND snoop(name)", {"it", "Bo 1", "ann 2"})

    def test_a_minidump_shows_only_statistics_that_its_caller_may_read(self):
        dump = "SELECT minke_minidump('SELECT id FROM team WHERE name > ''T''', 2)"
        self.assertIn("ColumnStatistics", self.one(dump))
        self.sql("SET ROLE guest")
        self.assertNotRegex(self.one(dump), 'ColumnStatistics [^>]*Name="(budget|parent)"')
        self.assertNotRegex(self.one(dump.replace("2)", "1, 'postgres')")), 'Name="budget"[^>]*ColWidth')
        self.assert_fails("SELECT minke_minidump('TABLE person')", "permission denied")
        self.sql("RESET ROLE; ALTER TABLE team ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON team USING (id = 1)")
        self.sql("SET ROLE guest")
        self.assertNotIn("StatsBucket", self.one(dump))

    def test_only_its_owner_distributes_a_table(self):
        self.sql("SET ROLE guest")
        self.assert_fails("SELECT minke_distribute('team', 'random')", "row-level security")


class Changes(Fixture):
    def test_a_dropped_constraint_is_forgotten(self):
        self.sql("PREPARE many AS SELECT count(*) FROM person WHERE team = 500; EXECUTE many")
        self.sql("ALTER TABLE person DROP CONSTRAINT person_team_check; UPDATE person SET team = 500 WHERE id = 1")
        self.assertEqual(self.one("EXECUTE many"), "1")

    def test_a_dropped_key_is_forgotten(self):
        self.sql("SELECT DISTINCT id FROM team; ALTER TABLE team DROP CONSTRAINT team_pkey")
        self.sql("INSERT INTO team VALUES (1, 'again')")
        self.assertEqual(len(self.sql("SELECT DISTINCT id FROM team")), 20)

    def test_a_plan_that_reads_no_partition_sees_a_new_one(self):
        self.sql("DROP TABLE sale_early_rest, sale_other")
        self.sql("PREPARE west AS SELECT count(*) FROM sale WHERE day = 7 AND region = 'west'; EXECUTE west")
        self.sql("CREATE TABLE sale_west PARTITION OF sale_early FOR VALUES IN ('west')")
        self.sql("INSERT INTO sale VALUES (7, 'west')")
        self.assertEqual(self.one("EXECUTE west"), "1")

    def test_a_cached_plan_follows_its_functions(self):
        self.sql("PREPARE doubled AS SELECT twice(21) FROM team LIMIT 1; EXECUTE doubled")
        self.sql("CREATE OR REPLACE FUNCTION twice(int) RETURNS int LANGUAGE sql IMMUTABLE RETURN 0")
        self.assertEqual(self.one("EXECUTE doubled"), "0")

    def test_an_index_is_used_once_no_older_transaction_is_left(self):
        self.sql("SELECT txid_current()")
        user = self.connect()
        self.addCleanup(user.run, "DROP TABLE fresh")
        for sql in ("CREATE TABLE fresh AS SELECT 1 AS n", "UPDATE fresh SET n = 2", "CREATE INDEX ON fresh (n)",
                    "SET enable_seqscan = off; PREPARE two AS SELECT FROM fresh WHERE n = 2"):
            user.run(sql)
        self.assertIn("Seq Scan", user.explain("EXECUTE two"))
        self.sql("ROLLBACK")
        self.assertIn("fresh_n_idx", user.explain("EXECUTE two"))

    def test_a_new_operator_class_is_seen(self):
        self.sql("CREATE TABLE dots AS SELECT point(i % 3, 0) AS p FROM generate_series(1, 9) i; SELECT p FROM dots")
        self.sql("""CREATE FUNCTION same(point, point) RETURNS bool IMMUTABLE STRICT RETURN $1[0] = $2[0];
            CREATE FUNCTION spread(point) RETURNS int IMMUTABLE STRICT RETURN $1[0]::int;
            CREATE OPERATOR == (LEFTARG = point, RIGHTARG = point, FUNCTION = same, COMMUTATOR = ==, HASHES);
            CREATE OPERATOR CLASS by_x DEFAULT FOR TYPE point USING hash AS OPERATOR 1 ==, FUNCTION 1 spread(point)""")
        self.assertEqual(len(self.sql("SELECT DISTINCT p FROM dots")), 3)

    def test_estimates_follow_analyze_and_growth(self):
        self.sql("CREATE TABLE growing AS SELECT 1 AS n FROM generate_series(1, 1000); ANALYZE growing")
        self.assertIn("rows=1000 ", self.explain("TABLE growing", "COSTS"))
        self.sql("INSERT INTO growing SELECT 2 FROM generate_series(1, 9000)")
        self.assertRegex(self.explain("TABLE growing", "COSTS"), r"rows=\d{4} (?<!1000 )")
        self.sql("ANALYZE growing")
        self.assertIn("rows=9000 ", self.explain("SELECT FROM growing WHERE n = 2", "COSTS"))


class Failures(Fixture):
    def test_an_error_while_metadata_is_read_reaches_the_client(self):
        self.connect().run("BEGIN; REINDEX INDEX visit_person_idx")
        self.sql("SET lock_timeout = '20ms'; PREPARE lookup AS SELECT * FROM visit WHERE person = 1")
        self.assert_fails("EXECUTE lookup", "lock timeout")
        self.assertEqual(self.one("SELECT count(*) FROM team"), "20")

    def test_a_timeout_ends_the_search(self):
        tables = range(18)  # 190 million pairs, which the budget allows
        clique = (f"EXPLAIN SELECT FROM {', '.join(f'visit v{i}' for i in tables)} WHERE "
                  + " AND ".join(f"v{i}.id + {j} = v{j}.person" for i in tables for j in range(i)))
        self.sql("SET minke.settings = 'join_pair_budget=2000000000'; SET statement_timeout = '50ms'")
        self.assert_fails(clique, "statement timeout")

    def test_a_deep_query_is_planned_by_one_of_the_two(self):
        self.sql("SET minke.fallback = silent")
        self.assertEqual(self.one("SELECT " + "(SELECT " * 600 + "7" + ")" * 600), "7")

    def resident_pages_after(self, statements):
        self.sql(f"""DO $$ BEGIN FOR i IN 1..{statements} LOOP
            EXECUTE 'SELECT name FROM holiday JOIN team t USING (name) WHERE t.id = ' || i; END LOOP; END $$""")
        return int(Path(f"/proc/{self.one('SELECT pg_backend_pid()')}/statm").read_text().split()[1])

    def test_memory_stays_flat(self):
        if "MINKE_SANITIZED" in os.environ:
            self.skipTest("the sanitizer holds on to freed memory")
        before = self.resident_pages_after(1000)
        self.assertLess(self.resident_pages_after(int(os.environ.get("MINKE_STATEMENTS", 10000))) - before, 64)
