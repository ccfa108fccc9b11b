#!/usr/bin/env python3
"""Measures how far the row estimates are from the true counts, for Minke's plans and for PostgreSQL's own.

    tests/postgres/with-minke MODULE tests/stats/errors.py [--causes] [--only PATTERN] [tpch] [tpcds]

An operator's error is the larger of estimate / count and count / estimate, with both at least 1. Only operators that
ran once, to their end, are counted. Exits with 77 where ../shared is absent.
"""
import argparse
import json
import re
import statistics
import sys
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "postgres"))

from session import SHARED, Session, SqlError  # noqa: E402
from workloads import load, without_limit  # noqa: E402

TIMEOUT_SECONDS = 5
NOTABLE_FACTOR = 4


def kind_of(node):
    if "Join Type" in node:
        return "joins"
    if "Group Key" in node:
        return "groups"
    return "filters" if "Filter" in node else None


def ratio(node):
    return max(node["Plan Rows"], 1) / max(node["Actual Rows"], 1)


def error(factor):
    return max(factor, 1 / factor)


def inputs(node):
    return [child for child in node.get("Plans", []) if child["Parent Relationship"] in ("Outer", "Inner", "Subquery")]


def complete_operators(node):
    """A hash join with an empty side, a merge join and a limit may leave an input unread."""
    if node["Actual Loops"] == 1 and kind_of(node):
        yield node
    if node["Node Type"] in ("Limit", "Merge Join") or any(not child["Actual Rows"] for child in inputs(node)):
        children = [child for child in node.get("Plans", []) if not child["Actual Rows"]]
    else:
        children = node.get("Plans", [])
    for child in children:
        yield from complete_operators(child)


def print_cause(name, node):
    """An operator that adds an error of its own to those of its inputs."""
    inherited = 1
    for child in inputs(node):
        inherited *= ratio(child) if child["Actual Loops"] == 1 else 1
    if min(error(ratio(node)), error(ratio(node) / inherited)) >= NOTABLE_FACTOR:
        sides = " ".join(f"{child['Plan Rows']}/{child['Actual Rows']}" for child in inputs(node))
        keys = ("Join Type", "Relation Name", "Hash Cond", "Join Filter", "Group Key", "Filter")
        details = " ".join(str(node[key]) for key in keys if key in node)
        print(f"{name} {node['Plan Rows']}/{node['Actual Rows']} from [{sides}] {node['Node Type']} {details[:240]}")


def measure(session, queries, show_causes):
    errors = defaultdict(list)
    for file in queries:
        query = without_limit(file.read_text())
        try:
            plan = json.loads(session.one(f"EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) {query}"))
        except SqlError as failure:
            print(f"{file.stem}: {failure}")
            continue
        for node in complete_operators(plan[0]["Plan"]):
            errors[kind_of(node)].append(error(ratio(node)))
            if show_causes:
                print_cause(file.stem, node)
    return errors


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", default=["tpch", "tpcds"])
    parser.add_argument("--only", default="", help="the queries whose names match this")
    parser.add_argument("--causes", action="store_true", help="list Minke's operators where large errors begin")
    options = parser.parse_args()
    if not (SHARED / "workloads").exists():
        print("skipped: there is no ../shared beside the checkout")
        return 77
    for name in options.workloads:
        load(name)
        session = Session(name)
        session.run(f"SET statement_timeout = '{TIMEOUT_SECONDS}s'; SET max_parallel_workers_per_gather = 0")
        session.run("SET minke.enable_sieve = off")  # which drops rows before they are counted
        queries = [file for file in sorted((SHARED / "workloads" / name).glob("queries/*.sql"))
                   if re.search(options.only, file.stem)]
        for planner in ["Minke"] if options.causes else ["Minke", "stock"]:
            with session.setting("minke.enable", "on" if planner == "Minke" else "off"):
                errors = measure(session, queries, options.causes)
            for kind, found in sorted(errors.items()):
                found.sort()
                print(f"{name:6}{planner:6}{kind:8}{len(found):5} operators, geometric mean "
                      f"{statistics.geometric_mean(found):5.2f}, median {statistics.median(found):5.2f}, "
                      f"90th percentile {found[len(found) * 9 // 10]:6.1f}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
