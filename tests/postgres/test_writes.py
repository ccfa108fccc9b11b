"""INSERT, UPDATE and DELETE."""
import threading
import time

from fixture import Fixture


class Writes(Fixture):
    def check(self, statement, table):
        self.assert_as_postgres(f"{statement} RETURNING *")
        self.assert_as_postgres(f"{statement}; SELECT tableoid::regclass, * FROM {table}")

    def test_insert(self):
        self.check("INSERT INTO person (id, name) VALUES (1001, 'x'), (1002, DEFAULT)", "person")
        self.check("INSERT INTO sale SELECT id, name, team, age FROM person", "sale")

    def test_update(self):
        self.check("UPDATE person SET tags[2] = 0, age = age + 1 WHERE id % 50 = 0", "person")
        self.check("UPDATE person p SET name = t.name FROM team t WHERE t.id = p.team AND t.budget > 500", "person")
        self.check("UPDATE team t SET budget = (SELECT sum(age) FROM person WHERE team = t.id)", "team")

    def test_update_moves_rows_between_partitions(self):
        self.check("UPDATE sale SET day = day + 100, amount = 0 WHERE day BETWEEN 95 AND 105", "sale")

    def test_delete(self):
        self.check("DELETE FROM visit v WHERE NOT EXISTS (SELECT FROM person WHERE id = v.person)", "visit")
        self.check("DELETE FROM sale s USING holiday h WHERE h.day = s.day", "sale")
        self.check("DELETE FROM sale WHERE false", "sale")
        self.check("DELETE FROM person p WHERE EXISTS (SELECT FROM holiday WHERE p.id NOT IN (SELECT id FROM team))",
                   "person")

    def test_the_table_is_scanned_once_where_a_query_would_copy_it(self):
        self.check("UPDATE team t SET parent = 0 WHERE (SELECT max(age) FROM person WHERE team < t.id) <> 67", "team")

    def test_constraints_and_check_options_hold(self):
        self.assert_fails("UPDATE person SET team = 100 WHERE id = 1", "violates check constraint")
        self.assert_fails("UPDATE person SET age = id - 1", "domain positive")
        self.sql("CREATE VIEW small AS SELECT * FROM sale WHERE amount < 5 WITH CHECK OPTION")
        self.assert_fails("UPDATE small SET amount = 9 WHERE day = 150", "violates check option")

    def commit_under(self, statement, settings=""):
        """Commits once another session's statement waits for this one's rows."""
        other, watcher = self.connect(), self.connect()
        self.addCleanup(watcher.run, "DROP TABLE tally")
        blocked = threading.Thread(target=other.run, args=[settings + statement])
        blocked.start()
        while blocked.is_alive() and not watcher.run("SELECT FROM pg_locks WHERE NOT granted"):
            time.sleep(0.01)
        self.sql("COMMIT")
        blocked.join()

    def test_a_row_that_changed_meanwhile_is_tested_again(self):
        self.connect().run("CREATE TABLE tally AS SELECT id, id AS team, 0 AS n FROM generate_series(1, 3) id")
        self.sql("UPDATE tally SET n = 10, team = CASE id WHEN 2 THEN 3 ELSE team END")
        self.commit_under("UPDATE tally SET n = n + t.id FROM team t WHERE t.id = team")
        self.assertEqual(self.sql("SELECT n FROM tally ORDER BY id"), [("11",), ("10",), ("13",)])

    def check_searched_again(self, search, layout="", settings=""):
        self.connect().run(f"CREATE TABLE tally (id int PRIMARY KEY, n int) {layout}; "
                           "INSERT INTO tally SELECT generate_series(1, 5000), 0; ANALYZE tally")
        update = "UPDATE tally SET n = n + v.k FROM (VALUES (1), (2), (3)) v (k) WHERE id = v.k"
        self.sql(settings + "UPDATE tally SET n = 10, id = CASE id WHEN 3 THEN -3 ELSE id END WHERE id IN (2, 3)")
        self.assertIn(search, self.explain(update))
        self.commit_under(update, settings)
        self.assertEqual(self.sql("SELECT n FROM tally WHERE id <= 3 ORDER BY id"), [("10",), ("1",), ("12",)])

    def test_a_changed_row_is_found_by_a_later_search_of_an_index(self):
        self.check_searched_again("Index Scan using")

    def test_a_changed_row_is_found_by_a_later_bitmap(self):
        self.check_searched_again("Bitmap Heap Scan", settings="SET LOCAL enable_indexscan = off; ")

    def test_a_changed_row_is_found_by_a_later_search_of_its_partition(self):
        self.check_searched_again("Index Scan using", """PARTITION BY RANGE (id);
            CREATE TABLE tally_low PARTITION OF tally FOR VALUES FROM (-9) TO (2500);
            CREATE TABLE tally_high PARTITION OF tally DEFAULT""")
