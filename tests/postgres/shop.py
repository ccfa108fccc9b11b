"""Times the short queries of an application with Minke and with PostgreSQL: with-minke MODULE shop.py

Exits with 1 where rows differ.
"""
import argparse
import re
import sys
from pathlib import Path

from session import Session
from workloads import run_queries

HERE = Path(__file__).parent


def main():
    loader = Session(fallback="silent")
    loader.run((HERE / "shop_schema.sql").read_text())
    loader.run("VACUUM ANALYZE")
    session = Session()
    session.run("SET jit = off")  # or compiling would be most of the time that PostgreSQL takes for some
    queries = re.findall(r"^-- (.*)\n([^;]*);", (HERE / "shop_queries.sql").read_text(), re.M)
    return not run_queries(session, "shop", queries, argparse.Namespace(repeat=5), None)


if __name__ == "__main__":
    sys.exit(main())
