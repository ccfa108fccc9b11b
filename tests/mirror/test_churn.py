"""Random concurrent writes, amid which the mirror starts, copies a table again, and sees the publisher restart.

No other copy is allowed, since one would hide a change that was misapplied.
MIRROR_ROUNDS and MIRROR_SEED make a longer run.
"""
import itertools
import os
import random
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from publisher import PSQL, MirrorCase, control, sql

ROUNDS = int(os.environ.get("MIRROR_ROUNDS", 3))
SEED = int(os.environ.get("MIRROR_SEED", 1))
WRITERS = 3
TRANSACTIONS = 60
COLUMNS = "id int8 NOT NULL, day date NOT NULL, region text NOT NULL, shop int NOT NULL, note text, price numeric"
LEVELS = {
    "RANGE (day)": ["FOR VALUES FROM (MINVALUE) TO ('2026-02-01')", "FOR VALUES FROM ('2026-02-01') TO ('2026-03-01')",
                    "DEFAULT"],
    "LIST (region)": ["FOR VALUES IN ('north', 'it''s')", "DEFAULT"],
    "HASH (shop)": ["FOR VALUES WITH (MODULUS 2, REMAINDER 0)", "FOR VALUES WITH (MODULUS 4, REMAINDER 1)",
                    "FOR VALUES WITH (MODULUS 4, REMAINDER 3)"],
}
# Each table nests the levels in another order, and has another kind of replica identity.
TABLES = dict(zip(["by_key", "by_index", "by_row"], itertools.islice(itertools.permutations(LEVELS), 0, 6, 2)))
VALUES = {
    "day": "'2026-01-01'::date + (random() * 90)::int",
    "region": "(ARRAY['north', 'south', 'it''s', ''])[1 + (random() * 3)::int]",
    "shop": "(random() * 50)::int",
    "note": "CASE WHEN random() < 0.02 THEN repeat(md5(random()::text), 100) WHEN random() < 0.8 THEN E'a\\tb,\"' END",
    "price": "round(random()::numeric * 10, (random() * 3)::int)",
}


def partitions(name, levels):
    """Every other leaf has its columns in another order, and a dropped one."""
    for number, bounds in enumerate(LEVELS[levels[0]]):
        child = f"{name}_{number}"
        if levels[1:]:
            yield f"CREATE TABLE {child} PARTITION OF {name} {bounds} PARTITION BY {levels[1]}"
            yield from partitions(child, levels[1:])
            continue
        yield f"CREATE TABLE {child} (gone int, {', '.join(COLUMNS.split(', ')[::(-1) ** number])})"
        yield f"ALTER TABLE {child} DROP gone, ALTER note SET STORAGE EXTERNAL"
        yield f"ALTER TABLE {name} ATTACH PARTITION {child} {bounds}"
        if name.startswith("by_row"):
            yield f"ALTER TABLE {child} REPLICA IDENTITY FULL"
        if name.startswith("by_index"):
            yield f"CREATE UNIQUE INDEX {child}_key ON {child} (id)"
            yield f"ALTER TABLE {child} REPLICA IDENTITY USING INDEX {child}_key"


def schema(via_root):
    yield "CREATE SEQUENCE ids"
    for name, levels in TABLES.items():
        yield f"CREATE TABLE {name} ({COLUMNS}) PARTITION BY {levels[0]}"
        yield from partitions(name, levels)
        yield insert(name, 300)
    yield "ALTER TABLE by_key ADD PRIMARY KEY (id, day, region, shop)"
    yield f"CREATE PUBLICATION everything FOR ALL TABLES WITH (publish_via_partition_root = {via_root})"


def insert(table, count):
    return f"INSERT INTO {table} SELECT nextval('ids'), {', '.join(VALUES.values())} FROM generate_series(1, {count})"


def statement(dice):
    """Some are large enough to be streamed."""
    table, size = dice.choice(list(TABLES)), dice.choice([1, 1, 3, 3, 10, 10, 10, 400])
    some = f"id IN (SELECT id FROM {table} WHERE id % 7 = {dice.randrange(7)} LIMIT {size} FOR UPDATE SKIP LOCKED)"
    column, value = dice.choice([*VALUES.items(), ("id", "nextval('ids')")])
    return dice.choice([insert(table, size), f"UPDATE {table} SET {column} = {value} WHERE {some}",
                        f"DELETE FROM {table} WHERE {some}"])


def work(dice, depth=0):
    for _ in range(dice.randint(1, 3)):
        yield statement(dice)
        if depth < 2 and dice.random() < 0.25:
            yield f"SAVEPOINT s{depth}"
            yield from work(dice, depth + 1)
            yield dice.choice([f"RELEASE s{depth}", f"ROLLBACK TO s{depth}"])


def script(dice):
    for _ in range(TRANSACTIONS):
        yield from ("BEGIN", *work(dice), dice.choice(["COMMIT", "COMMIT", "COMMIT", "ROLLBACK"]))


def write(seed):
    """A restart, or a row that another writer has moved, makes some statements fail."""
    subprocess.run([*PSQL, "shop"], input=";\n".join(script(random.Random(seed))), text=True, capture_output=True)


class Churn(MirrorCase):
    def check(self, via_root):
        sql(";\n".join(schema(via_root)))
        dice = random.Random(f"{SEED} {via_root}")
        for number in range(ROUNDS):
            renewed = dice.choice(list(TABLES)) if number % 3 == 1 else None
            with ThreadPoolExecutor(WRITERS) as pool:
                writers = [pool.submit(write, dice.random()) for _ in range(WRITERS)]
                if number == 0:
                    self.subscribe()
                elif number % 3 == 1:
                    sql(f"ALTER TABLE {renewed} ALTER price SET STATISTICS {number}")
                    self.mirrored(renewed)
                elif number % 3 == 2:
                    self.mirrored("by_key")
                    control("restart", "--mode", dice.choice(["fast", "immediate"]))
                    writers.append(pool.submit(write, dice.random()))
            for writer in writers:
                writer.result()
            for table in TABLES:
                self.assertGreater(self.assert_mirrors(table, copies=1 + (table == renewed)), 0)
            if number % 3 == 1:
                self.assertGreater(self.status()["changes"], 1000)
                self.assertEqual(sql("SELECT stream_txns > 0 FROM pg_stat_replication_slots"), "t")
        self.assertEqual(self.status()["connections"], 1 + ROUNDS // 3)

    def test_changes_that_name_the_leaf(self):
        self.check(via_root=False)

    def test_changes_that_name_the_root(self):
        self.check(via_root=True)


if __name__ == "__main__":
    unittest.main()
