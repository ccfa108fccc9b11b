"""Indexes with a WHERE."""
import threading

from fixture import Fixture

TABLE = ("CREATE TABLE job (gone int, id int, state text, owner int, notes jsonb, spot point); "
         "ALTER TABLE job DROP gone; "
         "INSERT INTO job SELECT i, CASE i % 200 WHEN 0 THEN 'open' WHEN 1 THEN 'held' ELSE 'done' END, "
         "nullif(i % 5000, 7), CASE WHEN i % 500 = 0 THEN jsonb '{\"late\": 1}' END, point(i % 97, i) "
         "FROM generate_series(1, 10000) i; CREATE INDEX open_jobs ON job (id) WHERE state = 'open'; ANALYZE job")


class PartialIndexes(Fixture):
    def setUp(self):
        super().setUp()
        self.sql(TABLE)

    def check(self, sql, present="", absent="Seq Scan on job"):
        with self.subTest(sql):
            plan = self.explain(sql)
            self.assertIn("Optimizer: Minke", plan)
            self.assertRegex(plan, present or ".")
            self.assertNotRegex(plan, absent)
            self.assert_as_postgres(sql)

    def test_the_predicate_is_not_tested_again(self):
        self.check("SELECT sum(owner) FROM job WHERE state = 'open'", "open_jobs", "Filter")
        self.sql("SET enable_indexscan = off")
        self.check("SELECT sum(owner) FROM job WHERE state = 'open'", "Recheck Cond: .*open", "Filter")

    def test_wherever_the_terms_stand(self):
        self.sql("CREATE VIEW jobs AS SELECT * FROM job; CREATE INDEX held_jobs ON job (id) WHERE state = 'held'")
        self.check("SELECT * FROM team t LEFT JOIN job j ON j.owner = t.id AND j.state = 'open'", "open_jobs")
        self.check("SELECT owner FROM jobs WHERE state = 'open'", "open_jobs")
        self.check("SELECT owner FROM job WHERE state = 'open' OR state = 'held' AND owner > 9", "BitmapOr")
        self.check("SELECT count(*) FROM job j LEFT JOIN team t ON j.state = 'open' AND t.id = 1", absent="open_jobs")
        self.check("SELECT count(*) FROM job WHERE state >= 'held'", absent="open_jobs")

    def test_a_key_that_is_not_null(self):
        self.sql("CREATE INDEX owned ON job (owner) WHERE owner IS NOT NULL")
        self.check("SELECT j.id FROM team t JOIN job j ON j.owner = t.id", "owned")
        self.check("SELECT max(owner) FROM job", "owned")
        self.check("SELECT owner FROM job ORDER BY owner DESC LIMIT 3", absent="owned")

    def test_a_predicate_that_only_postgres_understands(self):
        late = "notes ? 'late' AND (id, owner) > (600, 0)"
        self.sql(f"CREATE INDEX late ON job (id) WHERE {late}")
        self.check(f"SELECT id FROM job WHERE {late}", "using late|on late")
        self.check("SELECT id FROM job WHERE notes ? 'late'", absent="using late|on late")

        self.sql("SET enable_seqscan = off")
        late = "notes ? 'late' AND (j.id, owner) > (600, 0)"
        for rows, is_used in ((f"team t LEFT JOIN job j ON {late}", True), (f"job j JOIN team t ON {late}", True),
                              (f"job j RIGHT JOIN team t ON {late}", True),
                              (f"job j LEFT JOIN team t ON {late}", False),
                              (f"job j FULL JOIN team t ON t.id = owner AND {late}", False)):
            sql = f"SELECT count(*), sum(j.id) FROM {rows}"
            self.assertEqual("using late" in self.explain(sql), is_used, sql)
            self.assert_as_postgres(sql)

    def test_padded_rows_do_not_filter_their_table(self):
        self.sql("CREATE INDEX blank ON job (owner) WHERE notes IS NULL; SET enable_seqscan = off")
        padded = "team t LEFT JOIN job j ON j.owner = t.id * 500"
        self.check(f"SELECT t.id FROM {padded} WHERE notes IS NULL", absent="blank")
        self.check(f"SELECT t.id FROM {padded} JOIN team u ON notes IS NULL", absent="blank")

    def test_an_expression_is_a_key_if_it_cannot_fail(self):
        self.sql("CREATE INDEX states ON job (upper(state)) WHERE owner > 0; "
                 "CREATE INDEX shares ON job ((100 / owner)) WHERE owner > 0")
        self.check("SELECT id FROM job WHERE upper(state) = 'HELD' AND owner > 0", "(?s)states.*Index Cond")
        self.check("SELECT id FROM job WHERE upper(state) = 'OPEN'", absent="states")
        self.check("SELECT CASE WHEN owner > 0 THEN 100 / owner END FROM job, team", absent="shares")

    def test_changes_of_the_index_and_the_table(self):
        sql = "SELECT sum(owner) FROM job WHERE state = 'open'"
        self.check(sql, "open_jobs")
        self.sql("DROP INDEX open_jobs; CREATE INDEX open_jobs ON job (id) WHERE state = 'open' AND owner > 300")
        self.check(sql, absent="open_jobs")
        self.sql("CREATE INDEX rest ON job (owner) WHERE state = 'open'; ALTER TABLE job DROP id")
        self.check(sql, "rest")
        self.sql("UPDATE job SET state = 'open'; ANALYZE job")
        self.check("SELECT sum(spot[0]) FROM job WHERE state = 'open'", absent="rest")

    def test_a_search_by_distance_keeps_the_predicate(self):
        self.sql("CREATE INDEX spots ON job USING gist (spot); SET enable_sort = off; SET enable_seqscan = off")
        self.check("SELECT id FROM job WHERE state = 'open' ORDER BY spot <-> point(3, 3) LIMIT 2", "spots")

    def test_partitions(self):
        self.sql("CREATE TABLE split (LIKE job) PARTITION BY RANGE (id); "
                 "CREATE TABLE low PARTITION OF split FOR VALUES FROM (0) TO (5000); "
                 "CREATE TABLE high PARTITION OF split DEFAULT; INSERT INTO split TABLE job; "
                 "CREATE INDEX ON split (owner) WHERE state = 'open'; ANALYZE split")
        self.check("SELECT id FROM split WHERE state = 'open'", "low_owner_idx", "Filter")

    def test_row_security(self):
        self.sql("ALTER TABLE job ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON job USING (owner < 1000); "
                 "CREATE ROLE clerk; GRANT SELECT ON job TO clerk; SET ROLE clerk")
        self.check("SELECT id FROM job WHERE state = 'open'", "(?s)open_jobs.*owner < 1000")


class Concurrently(Fixture):
    def test_a_row_that_left_the_index_meanwhile_is_not_written(self):
        writer, watcher = self.connect(), self.connect()
        writer.run(TABLE)
        self.addCleanup(watcher.run, "DROP TABLE job")
        self.addCleanup(self.sql, "ROLLBACK")
        writer.run("VACUUM job")
        self.assertIn("Index Only Scan using open_jobs", writer.explain("SELECT id FROM job WHERE state = 'open'"))
        sql = "UPDATE job SET owner = 0 WHERE state = 'open' RETURNING id"
        self.assertIn("open_jobs", self.explain(sql))

        self.sql("UPDATE job SET state = 'done' WHERE id = 200")
        written = []
        waiting = threading.Thread(target=lambda: written.extend(writer.run(sql)))
        waiting.start()
        while waiting.is_alive() and not watcher.run("SELECT 1 FROM pg_locks WHERE NOT granted"):
            pass
        self.sql("COMMIT")
        waiting.join()
        self.assertEqual(len(written), 49)
