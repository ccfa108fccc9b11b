"""Plans the workloads of ../shared with Minke and with PostgreSQL, and compares their rows and times.

    with-minke MODULE workloads.py [--only PATTERN] [--repeat N] [--segments MINKE] [tpch] [tpcds] [job]

Exits with 1 where Minke declines a query, one times out or rows differ, and with 77 where ../shared is absent.
The figures derive from TPC-H and TPC-DS, and are not comparable with official results.
"""
import argparse
import json
import lzma
import math
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from segments import export_tables, run_on_segments
from session import SHARED, Session, SqlError, in_any_order

TIMEOUT_SECONDS = 900
REPEATED_BELOW_SECONDS = 5


def load(name):
    """A database of this name with the workload's data, unless it is there already."""
    folder = SHARED / "workloads" / name
    server = Session(fallback="silent")
    if server.run(f"SELECT FROM pg_database WHERE datname = '{name}'"):
        return
    server.run(f"CREATE DATABASE {name}")
    session = Session(name, "silent")
    session.run((folder / "schema.sql").read_text())
    for file in sorted(folder.glob("data/*.csv.xz")):
        copy = f"COPY {file.name.split('.')[0]} FROM STDIN (FORMAT csv, HEADER)"
        subprocess.run(["psql", "-Xq", name, "-c", copy], input=lzma.open(file).read(), check=True)
    session.run((folder / "keys.sql").read_text())
    session.run("VACUUM ANALYZE")


def measure(session, sql, repeat):
    """The best planning time and total time in milliseconds, and the rows."""
    plans = [json.loads(session.one(f"EXPLAIN (SUMMARY, FORMAT JSON) {sql}")) for _ in range(repeat + 2)]
    planning = min(plan[0]["Planning Time"] for plan in plans)
    total, rows = math.inf, None
    for _ in range(repeat):
        start = time.perf_counter()
        rows = session.run(sql)
        total = min(total, (time.perf_counter() - start) * 1000)
        if total > REPEATED_BELOW_SECONDS * 1000:
            break
    return planning, total, rows


def without_limit(sql):
    return re.sub(r"\blimit\s+\d+\s*;?\s*$", "", sql, flags=re.I)


def agree(session, sql, ours, theirs):
    """Where the sort keys tie, LIMIT may keep other rows."""
    if in_any_order(ours) == in_any_order(theirs):
        return True
    whole = without_limit(sql)
    return whole != sql and in_any_order(session.run(whole)) == in_any_order(session.without_minke(whole))


def compare(session, name, sql, options, data):
    ours = measure(session, sql, options.repeat)
    with session.setting("minke.enable", "off"):
        theirs = measure(session, sql, options.repeat)
    verdict = "" if agree(session, sql, ours[2], theirs[2]) else "ROWS DIFFER"
    if data and not verdict:
        whole = without_limit(sql)
        if in_any_order(run_on_segments(options.segments, session, whole, data)) != in_any_order(session.run(whole)):
            verdict = "ROWS DIFFER ON SEGMENTS"
    print(f"{name:20}{ours[0]:10.2f}{theirs[0]:10.2f}{ours[1]:10.2f}{theirs[1]:10.2f}  {verdict}", flush=True)
    return None if verdict else (ours[0], theirs[0], ours[1], theirs[1])


def run_queries(session, title, queries, options, data):
    """Prints a line for each pair of a name and a query, and returns whether all agree."""
    session.run(f"SET statement_timeout = '{TIMEOUT_SECONDS}s'")
    results = []
    print(f"{title:20}{'planning, ms':>20}{'in all, ms':>20}\n{'':20}" + f"{'Minke':>10}{'stock':>10}" * 2)
    for name, sql in queries:
        try:
            results.append(compare(session, name, sql, options, data))
        except SqlError as error:
            print(f"{name:20}{error}", flush=True)
            results.append(None)
    times = [result for result in results if result]
    means = [math.exp(sum(map(math.log, column)) / len(times)) for column in zip(*times)]
    print(f"{'mean':20}" + "".join(f"{mean:10.2f}" for mean in means) + f"  {len(times)} of {len(results)} agree\n")
    return all(results)


def run_workload(name, options, scratch):
    load(name)
    session = Session(name)
    has_data = (SHARED / "workloads" / name / "data").exists()
    data = export_tables(session, scratch) if options.segments and has_data else None
    files = sorted((SHARED / "workloads" / name / "queries").glob("*.sql"))
    queries = [(file.stem, file.read_text()) for file in files if re.search(options.only, file.stem)]
    return run_queries(session, name, queries, options, data)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", default=["tpch", "tpcds", "job"])
    parser.add_argument("--only", default="", help="the queries whose names match this")
    parser.add_argument("--repeat", type=int, default=1, help="take the best of this many runs")
    parser.add_argument("--segments", metavar="MINKE", help="also run each on 3 segments with this minke command")
    options = parser.parse_args()
    if not (SHARED / "workloads").exists():
        print("skipped: there is no ../shared beside the checkout")
        return 77
    with tempfile.TemporaryDirectory() as scratch:
        return not all([run_workload(name, options, Path(scratch) / name) for name in options.workloads])


if __name__ == "__main__":
    sys.exit(main())
