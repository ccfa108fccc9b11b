"""Settings, fallbacks, hints and minidumps."""
import json
import os
import subprocess
import tempfile
from pathlib import Path

from fixture import Fixture
from segments import export_tables, run_on_segments
from session import in_any_order, literal

LOCKING = "SELECT id FROM team WHERE id = 1 FOR SHARE"


class Settings(Fixture):
    def test_explain_names_the_planner(self):
        self.sql("SET minke.fallback = silent")
        self.assertEqual(json.loads(self.explain("TABLE team", "FORMAT JSON, ANALYZE"))[0]["Optimizer"], "Minke")
        self.assertIn("Optimizer: PostgreSQL (row lock)", self.explain(LOCKING))
        self.sql("SET minke.enable = off")
        self.assertNotIn("Optimizer", self.explain("TABLE team"))

    def test_a_fallback_is_silent_or_a_notice_or_an_error_and_is_counted(self):
        count = "SELECT coalesce(sum(statements), 0) FROM minke_statements WHERE reason = 'row lock'"
        before = int(self.one(count))
        self.assert_fails(LOCKING, "cannot plan this statement: row lock")
        for level, notices in (("silent", 0), ("notice", 1)):
            self.assertEqual(self.one(f"SET minke.fallback = {level}; {LOCKING}"), "1")
            self.assertEqual(len(self.session.notices), notices)
        self.assertEqual(int(self.one(count)), before + 3)

    def test_each_fallback_has_its_name(self):
        for sql, reason in {
            "INSERT INTO team VALUES (1, '') ON CONFLICT DO NOTHING": "ON CONFLICT",
            "MERGE INTO team USING holiday ON id = day WHEN MATCHED THEN DELETE": "MERGE",
            "WITH gone AS (DELETE FROM team) SELECT": "writable CTE",
            "DECLARE c SCROLL CURSOR FOR TABLE team": "scrollable cursor",
            "SELECT FROM team TABLESAMPLE system (5)": "TABLESAMPLE",
        }.items():
            self.assert_fails(sql, reason)

    def test_costs_follow_the_settings(self):
        self.assertIn("Index", self.explain("SELECT * FROM person WHERE id < 9"))
        self.sql("SET random_page_cost = 10000")
        self.assertIn("Seq Scan", self.explain("SELECT * FROM person WHERE id < 9"))

    def test_the_optimizers_own_settings(self):
        self.sql("SET minke.settings = 'enable_index_scan=off, enable_bitmap_scan=off'")
        self.assertIn("Seq Scan", self.explain("SELECT * FROM person WHERE id = 9"))
        self.assert_fails("SET minke.settings = 'enable_magic=on'", "no setting")
        self.assert_fails("SET minke.settings = 'threads'", "name=value")


class Hints(Fixture):
    JOIN = "SELECT * FROM person p JOIN team t ON t.id = p.team WHERE p.id < 300"

    def test_methods_order_and_rows(self):
        self.assertIn("Merge Join", self.explain(f"/*+ MergeJoin(p t) */ {self.JOIN}"))
        self.assertIn("Bitmap Heap Scan on person", self.explain(f"/*+ BitmapScan(p person_pkey) */ {self.JOIN}"))
        self.assertRegex(self.explain(f"/*+ Leading((t p)) HashJoin(p t) */ {self.JOIN}"), "(?s)on team.*on person")
        self.assertIn("rows=12345 ", self.explain(f"/*+ Rows(p t #12345) */ {self.JOIN}", "COSTS"))

    def test_nonsense_is_a_warning(self):
        for hints in ("Fly(p)", "SeqScan(p", "Rows(p t 5)", "SeqScan(nobody)"):
            self.session.notices.clear()
            self.assertEqual(len(self.sql(f"/*+ {hints} */ {self.JOIN}")), 260)
            self.assertEqual(len(self.session.notices), 1, hints)

    def test_a_hint_is_for_its_own_statement(self):
        self.sql("/*+ SeqScan(team) */ SELECT FROM team; /*+ SeqScan(person) */ SELECT FROM person; SELECT FROM visit")
        self.assertEqual(self.session.notices, [])
        self.sql("SELECT 1; /*+ SeqScan(nobody) */ SELECT FROM team")
        self.assertEqual(len(self.session.notices), 1)

    def test_a_string_is_no_hint(self):
        self.assertNotIn("Seq Scan", self.explain("SELECT '/*+ SeqScan(person) */' FROM person WHERE id = 1"))


class Minidumps(Fixture):
    def setUp(self):
        super().setUp()
        self.minke = os.environ["MINKE"]

    def command(self, verb, sql, dialect="gp7"):
        dump = self.one(f"SELECT minke_minidump({literal(sql)}, 64, '{dialect}')")
        run = subprocess.run([self.minke, verb, "-"], input=dump, text=True, capture_output=True)
        self.assertEqual(run.returncode, 0, run.stderr + run.stdout)
        return run.stdout

    def test_policies_decide_the_motions(self):
        sql = "SELECT v.id, t.name FROM visit v JOIN team t ON t.id = v.team"
        self.assertRegex(self.command("explain", sql), "Broadcast|Redistribute")
        for table, policy in (("team", " Replicated "), ("visit", "hash( Team )")):
            self.sql(f"SAVEPOINT before; SELECT minke_distribute('{table}', '{policy}')")
            self.assertNotRegex(self.command("explain", sql), "Broadcast|Redistribute")
            self.sql("ROLLBACK TO before")

    def test_each_dialect_gives_postgres_rows_on_segments(self):
        sql = """SELECT t.name, count(*) FILTER (WHERE minutes > 9), sum(cost) FROM visit v JOIN team t ON t.id = team
                 WHERE (v.team, v.minutes) NOT IN (SELECT id, id FROM team) AND t.name LIKE 'Team 1%' GROUP BY 1"""
        with tempfile.TemporaryDirectory() as scratch:
            data = export_tables(self.session, Path(scratch) / "data")
            for dialect in ("classic", "gp6", "gp7", "postgres"):
                with self.subTest(dialect):
                    self.assertEqual(in_any_order(run_on_segments(self.minke, self.session, sql, data, dialect)),
                                     in_any_order(self.session.without_minke(sql)))

    def test_segments_sort_arrays(self):
        sql = "SELECT DISTINCT ARRAY[team % 3, nullif(minutes % 3, 1)] FROM visit ORDER BY 1"
        with tempfile.TemporaryDirectory() as scratch:
            data = export_tables(self.session, Path(scratch) / "data")
            for ordered in sql, f"{sql} DESC":
                self.assertEqual(run_on_segments(self.minke, self.session, ordered, data),
                                 self.session.without_minke(ordered))

    def test_a_rollup_in_one_pass_is_run_and_verified(self):
        columns = "team, minutes % 3, grouping(minutes % 3, team), count(team), sum(cost) FROM visit"
        with tempfile.TemporaryDirectory() as scratch:
            data = export_tables(self.session, Path(scratch) / "data")
            for rest in ("GROUP BY ROLLUP (1, 2)", "GROUP BY 1, ROLLUP (2) HAVING count(*) > 50",
                         "WHERE minutes < -5 GROUP BY ROLLUP (1, 2)",
                         "GROUP BY ROLLUP (1, 2) ORDER BY 1, 2, 3 LIMIT 9"):
                sql = f"SELECT {columns} {rest}"
                with self.subTest(rest):
                    self.assertIn("Rollup", self.command("explain", sql, dialect="postgres"))
                    self.assertIn("ok", self.command("verify", sql, dialect="postgres"))
                    self.assertEqual(in_any_order(run_on_segments(self.minke, self.session, sql, data, "postgres")),
                                     in_any_order(self.session.without_minke(sql)))

    def test_segments_follow_collations(self):
        self.addCleanup(self.sql, "DROP SCHEMA words CASCADE")
        self.sql("""CREATE SCHEMA words; SET search_path = words, public;
            CREATE COLLATION unicode_c (locale = 'C.utf8');
            CREATE TABLE term (a text COLLATE dictionary, b char(12) COLLATE unicode_c) PARTITION BY RANGE (a);
            CREATE TABLE front PARTITION OF term FOR VALUES FROM (MINVALUE) TO ('m');
            CREATE TABLE back PARTITION OF term DEFAULT; CREATE INDEX ON term (a);
            INSERT INTO term SELECT w, w FROM unnest('{anise,Basil,Äpfel,straße,Sage,ébène,zoo gate,NULL}'::text[]) w;
            COMMIT""")
        with tempfile.TemporaryDirectory() as scratch:
            data = export_tables(self.session, Path(scratch) / "data")
            for sql in ("SELECT a FROM term WHERE a < 'n' ORDER BY a DESC", 'SELECT a FROM term ORDER BY a COLLATE "C"',
                        "SELECT min(a), max(a), max(b), string_agg(a, ' ' ORDER BY a) FROM term",
                        "SELECT upper(a), lower(a), initcap(a), upper(b), initcap(b), a ILIKE 'ä%', least(a, 'C'), "
                        "b > 'c', rank() OVER (ORDER BY a) FROM term ORDER BY b",
                        "/*+ MergeJoin(x y) */ SELECT x.a FROM term x FULL JOIN term y ON x.a = lower(y.a) ORDER BY 1"):
                with self.subTest(sql):
                    self.assertEqual(run_on_segments(self.minke, self.session, sql, data),
                                     self.session.without_minke(sql))
            dump = self.one("SELECT minke_minidump('SELECT b FROM term ORDER BY 1')").replace("C.utf8", "xx_XX.utf8")
            run = subprocess.run([self.minke, "run", "-", "--data", data], input=dump, text=True, capture_output=True)
            self.assertIn('the locale "xx_XX.utf8" is not installed', run.stderr)
        self.assertIn("ok", self.command("verify", "SELECT max(a), array_agg(a ORDER BY a) FROM term WHERE a > 'B'"))

    def test_writes_verify(self):
        for sql in ("INSERT INTO holiday (name) SELECT name FROM team", "UPDATE visit SET id = id + 1 WHERE team = 2",
                    "DELETE FROM visit USING team t WHERE t.id = team"):
            self.assertIn("ok", self.command("verify", sql))

    def test_bad_arguments(self):
        for call, message in {
            "minke_minidump('SELECT 1; SELECT 2')": "exactly one",
            "minke_minidump('VACUUM')": "exactly one",
            "minke_minidump('SELECT 1', 0)": "segments must be",
            "minke_minidump('SELECT 1', 2, 'oracle')": "no dialect",
            "minke_minidump('SELECT tags[1] FROM person FOR UPDATE')": "row lock",
            "minke_distribute('team', 'hash(nothing)')": "which it lacks",
            "minke_distribute('team', 'hash()')": "list of columns",
            "minke_distribute('team', 'hash(id) x')": "no distribution policy",
            "minke_distribute('sale_late', 'random')": "is a partition",
        }.items():
            self.assert_fails(f"SELECT {call}", message)
