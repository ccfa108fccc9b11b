"""The way of docs/mirror.md from a database to a verified plan, with minidumps that the extension makes."""
import json
import unittest

from publisher import MirrorCase, sql

SHOP = """
CREATE DOMAIN quantity AS int;
CREATE TABLE customers (gone int, customer_id int PRIMARY KEY, name text, profile jsonb);
ALTER TABLE customers DROP gone;
CREATE TABLE orders (order_id int, day date, customer_id int, amount numeric, items quantity,
                     PRIMARY KEY (order_id, day)) PARTITION BY RANGE (day);
CREATE TABLE january PARTITION OF orders FOR VALUES FROM ('2026-01-01') TO ('2026-02-01');
CREATE TABLE later PARTITION OF orders FOR VALUES FROM ('2026-02-01') TO (MAXVALUE) PARTITION BY HASH (order_id);
CREATE TABLE later_0 PARTITION OF later FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE later_1 PARTITION OF later FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO customers SELECT n, 'name ' || n % 40, jsonb_build_object('n', n) FROM generate_series(1, 50) n;
INSERT INTO orders SELECT n, '2026-01-01'::date + n % 60, n % 55, n / 4.0, n % 5 FROM generate_series(1, 1000) n;
ANALYZE;
CREATE PUBLICATION trial FOR TABLE orders, customers;
SELECT minke_distribute('orders', 'hash(customer_id)');
CREATE ROLE analyst LOGIN REPLICATION;
GRANT SELECT ON orders, customers TO analyst;
"""
QUERIES = [
    "SELECT name, sum(amount) FROM orders JOIN customers USING (customer_id) GROUP BY name",
    "SELECT day, max(items) FROM orders WHERE day BETWEEN '2026-01-30' AND '2026-02-02' GROUP BY day",
    "SELECT amount FROM orders WHERE order_id IN (40, 41, 42) AND customer_id > 0",
    "SELECT o.order_id, p.amount FROM orders o JOIN orders p ON p.order_id = o.order_id + 30 AND p.day = o.day + 30",
    "SELECT count(*) FROM later_1",
    "SELECT count(*) FROM later WHERE day < '2026-02-10'",
    "SELECT * FROM customers WHERE customer_id = 7",
]


def minidump(query, dialect="gp7"):
    return sql(f"SELECT minke_minidump($${query}$$, 16, '{dialect}')")


class Guide(MirrorCase):
    def setUp(self):
        super().setUp()
        sql(SHOP)
        self.addCleanup(sql, "DROP OWNED BY analyst; DROP ROLE analyst")
        self.subscribe("trial", "--segments", 16, conninfo="dbname=shop user=analyst")

    def test_plans_give_the_publishers_rows_and_are_verified(self):
        self.assert_mirrors("orders")
        self.assertEqual(self.table("orders")["distribution"], "hash(customer_id)")
        sql("UPDATE orders SET day = day + 20, customer_id = 3 WHERE order_id % 9 = 0")
        for query, dialect in [(QUERIES[0], "gp6"), *((query, "gp7") for query in QUERIES)]:
            with self.subTest(query):
                dump = minidump(query, dialect)
                self.assertCountEqual(self.ask("/v1/run", dump).text.splitlines(),
                                      sql(f"COPY ({query}) TO STDOUT (FORMAT csv, HEADER)").splitlines())
                self.assertEqual(json.loads(self.ask("/v1/mirror/verify", dump).text)["status"], "ok")

    def test_a_minidump_whose_bounds_are_out_of_date_is_refused(self):
        dump = minidump("SELECT count(*) FROM orders WHERE day < '2026-01-01'")
        sql("ALTER TABLE orders DETACH PARTITION january;"
            "ALTER TABLE orders ATTACH PARTITION january FOR VALUES FROM (MINVALUE) TO ('2026-02-01');"
            "INSERT INTO orders VALUES (0, '2025-12-31')")
        self.assertIn("make the minidump again", self.ask("/v1/run", dump, 400).text)


if __name__ == "__main__":
    unittest.main()
