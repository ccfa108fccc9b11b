"""A test that has the tables of schema.sql, and whose changes are rolled back."""
import functools
import unittest
from pathlib import Path

from session import Session, SqlError, in_any_order

HERE = Path(__file__).parent
# Makes even the smallest table worth dividing.
PARALLEL = ("SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0; "
            "SET max_parallel_workers_per_gather = 2")


@functools.cache
def create_database():
    server = Session()
    server.run("DROP DATABASE IF EXISTS fixture WITH (FORCE)")
    server.run("CREATE DATABASE fixture")
    server.close()
    session = Session("fixture")
    session.run((HERE / "schema.sql").read_text())
    session.run("VACUUM")
    session.close()


class Fixture(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        create_database()
        self.session = self.connect()
        self.sql, self.one, self.explain = self.session.run, self.session.one, self.session.explain
        self.sql("BEGIN")

    def connect(self):
        session = Session("fixture")
        self.addCleanup(session.close)
        return session

    def add_partitions(self, name, numbered_bounds, inner=None):
        """`inner` is the key and the bounds of a second level."""
        for number, bound in numbered_bounds:
            self.sql(f"CREATE TABLE {name}{number} PARTITION OF {name} {bound}"
                     + (f" PARTITION BY {inner[0]}" if inner else ""))
            for leaf, inner_bound in enumerate(inner[1] if inner else []):
                self.sql(f"CREATE TABLE {name}{number}_{leaf} PARTITION OF {name}{number} {inner_bound}")

    def undone(self, sql):
        self.sql("SAVEPOINT attempt")
        try:
            return self.sql(sql)
        finally:
            self.sql("ROLLBACK TO attempt")

    def assert_fails(self, sql, message):
        with self.assertRaisesRegex(SqlError, message):
            self.undone(sql)

    def assert_as_postgres(self, sql, arrange=in_any_order):
        self.assertEqual(arrange(self.undone(sql)), arrange(self.undone(f"SET minke.enable = off; {sql}")))
