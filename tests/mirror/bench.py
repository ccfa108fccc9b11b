#!/usr/bin/env python3
"""Inserts into a two-level, 1,000-leaf table: the mirror against a PostgreSQL subscriber. Run it under with-postgres.

A follower's sender is paused while the rows are written. The time runs from then until the follower has them all.
"""
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from publisher import sql, wait_until
from harness import SERVER, request

ROWS = int(sys.argv[1]) if sys.argv[1:] else 500_000
SCHEMA = "CREATE TABLE sales (id int8, day int, shop int, price numeric, note text, PRIMARY KEY (id, day, shop)) " \
    "PARTITION BY RANGE (day);" + "".join(
        f"CREATE TABLE p{i} PARTITION OF sales FOR VALUES FROM ({30 * i}) TO ({30 * i + 30}) PARTITION BY HASH (shop);"
        + "".join(f"CREATE TABLE p{i}_{j} PARTITION OF p{i} FOR VALUES WITH (MODULUS 10, REMAINDER {j});"
                  for j in range(10)) for i in range(100))
INSERTS = "".join(f"INSERT INTO sales SELECT n, n * 7919 % 3000, n % 997, n / 100.0, 'note ' || n "
                  f"FROM generate_series({first}::int8, {first + 999}) n;" for first in range(0, ROWS, 1000))


def cpu_seconds(pid):
    user_and_system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, user_and_system)) / os.sysconf("SC_CLK_TCK")


def catch_up(follower, has_all):
    """Seconds of wall clock, of the follower's CPU and of its sender's."""
    sender = int(wait_until(lambda: sql("SELECT pid FROM pg_stat_replication WHERE state = 'streaming'"), "a sender"))
    os.kill(sender, signal.SIGSTOP)
    try:
        sql(INSERTS)
        before = time.monotonic(), cpu_seconds(follower), cpu_seconds(sender)
    finally:
        os.kill(sender, signal.SIGCONT)
    has_all()
    return [b - a for a, b in zip(before, (time.monotonic(), cpu_seconds(follower), cpu_seconds(sender)))]


def mirror():
    command = [SERVER, "--port", "0", "--subscribe", "dbname=shop", "--publication", "everything", "--segments", "16",
               "--deadline", "600000", "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r":(\d+)/", server.stdout.readline())[1])

            def has_all():
                assert request(port, "GET", "/v1/mirror/rows?table=marker").status == 200

            has_all()
            times = catch_up(server.pid, has_all)
            table = json.loads(request(port, "GET", "/v1/mirror").text)["tables"][1]
            assert (table["rows"], table["copies"]) == (ROWS, 1), table["reason"]
            return times
        finally:
            server.terminate()


def subscriber():
    sql("CREATE DATABASE replica")
    sql(f"{SCHEMA} CREATE TABLE marker (n int)", "replica")
    sql("SELECT pg_create_logical_replication_slot('native', 'pgoutput')")
    sql(f"CREATE SUBSCRIPTION native CONNECTION 'host={os.environ['PGHOST']} dbname=shop user=minke' "
        "PUBLICATION everything WITH (create_slot = false, copy_data = false)", "replica")
    worker = int(wait_until(lambda: sql("SELECT pid FROM pg_stat_subscription"), "the worker"))

    def has_all():
        sql("INSERT INTO marker VALUES (1)")
        sql("DO $$ BEGIN WHILE NOT EXISTS (TABLE marker) LOOP PERFORM pg_sleep(0.01); END LOOP; END $$", "replica")

    times = catch_up(worker, has_all)
    assert sql("SELECT count(*) FROM sales", "replica") == str(ROWS)
    sql("DROP SUBSCRIPTION native", "replica")
    sql("DROP DATABASE replica WITH (FORCE)")
    return times


def main():
    sql("CREATE DATABASE shop", "postgres")
    sql(f"{SCHEMA} CREATE TABLE marker (n int); CREATE PUBLICATION everything FOR ALL TABLES")
    print(f"{ROWS:,} rows in transactions of 1,000, PostgreSQL {sql('SHOW server_version')}")
    print(f"{'changes name':14}{'follower':12}{'rows/s':>10}{'seconds':>9}{'its CPU':>9}{'sender CPU':>12}")
    for via_root in False, True:
        sql(f"ALTER PUBLICATION everything SET (publish_via_partition_root = {via_root})")
        for name, follow in ("mirror", mirror), ("PostgreSQL", subscriber):
            wait_until(lambda: sql("SELECT count(*) FROM pg_stat_replication") == "0", "the last sender to end")
            sql("TRUNCATE sales, marker")
            wall, own, sender = follow()
            print(f"{'the root' if via_root else 'the leaf':14}{name:12}{ROWS / wall:10,.0f}{wall:9.2f}{own:9.2f}"
                  f"{sender:12.2f}", flush=True)


if __name__ == "__main__":
    main()
