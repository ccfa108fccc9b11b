#!/usr/bin/env python3
"""Verifies the plans of the public minidumps, and lists those that are not ok.

Exits with 1 where a figure falls short of --need, and with 77 where ../shared is absent.
"""
import argparse
import resource
import sys
from collections import Counter

sys.dont_write_bytecode = True
from harness import find_corpus, find_dumps, verify, verify_gporca  # noqa: E402


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to minke verify.")
    parser.add_argument("minke")
    parser.add_argument("--plans", choices=["minke", "gporca"], default="minke")
    parser.add_argument("--only", default="^classic", help="a regular expression over file names; ^classic by default")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every N-th file")
    parser.add_argument("--need", nargs="*", default=[], metavar="FIGURE=PERCENT",
                        help="ok, with_rows (of those that are ok) or unrefuted (also inconclusive or refused)")
    args, options = parser.parse_known_args()
    corpus = find_corpus()
    dumps = find_dumps(corpus, args.only)[::args.every]
    reports = verify(args.minke, dumps, *options) if args.plans == "minke" else \
        verify_gporca(args.minke, corpus, dumps, *options)
    for dump, report in zip(dumps, reports):
        if report["status"] != "ok":
            print(f"{dump.relative_to(corpus)}: {report['status']}: {report['message']}", report.get("variant", ""))

    counts = Counter(report["status"] for report in reports)
    with_rows = sum(report["status"] == "ok" and report["rows"] > 0 for report in reports)
    figures = {"ok": 100 * counts["ok"] / len(dumps), "with_rows": 100 * with_rows / max(counts["ok"], 1),
               "unrefuted": 100 * (counts["ok"] + counts["inconclusive"] + counts["unsupported"]) / len(dumps)}
    milliseconds = 1000 * sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) / len(dumps)
    print(f"{len(dumps)} files:", ", ".join(f"{count} {status}" for status, count in counts.most_common()))
    print(*(f"{name}={value:.1f}%" for name, value in figures.items()), f"{milliseconds:.1f} CPU ms a file")
    return any(figures[need.split("=")[0]] < float(need.split("=")[1]) for need in args.need)


if __name__ == "__main__":
    sys.exit(main())
