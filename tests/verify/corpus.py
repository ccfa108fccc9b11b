#!/usr/bin/env python3
"""Verifies the plans of the public minidumps, and lists those that are not ok.

Exits with 1 where a figure falls short of --need, and with 77 where ../shared is absent.
"""
import argparse
import json
import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

SHARED = Path(__file__).resolve().parents[3] / "shared"
SKIPPED = 77
BATCH = 200


def find_corpus():
    if not (SHARED / "corpus").is_dir():
        print("skipped: there is no ../shared beside the checkout")
        sys.exit(SKIPPED)
    return Path(subprocess.check_output([sys.executable, SHARED / "tools/scorecard.py"], text=True).strip())


def find_dumps(corpus, pattern):
    return [dump for dump in sorted(corpus.rglob("*.mdp")) if re.search(pattern, str(dump.relative_to(corpus)))]


def gporca_plan(corpus, dump):
    """The file with GPORCA's best plan for a classic minidump."""
    return corpus / "gporca-plans" / dump.relative_to(corpus / "classic").with_suffix(".xml")


def verify(minke, dumps, *options):
    """A report for each minidump. One on which the command dies is reported as a crash."""
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run([minke, "verify", "--json", "--reproducers", scratch, *options, *dumps],
                              capture_output=True, text=True, errors="replace")
    if done.returncode in (0, 1, 2, 3) and done.stdout.count("\n") == len(dumps):
        return [json.loads(line) for line in done.stdout.splitlines()]
    if len(dumps) == 1:
        return [{"status": "crash", "rows": 0, "message": f"status {done.returncode}: {done.stderr.strip()[:300]}"}]
    return verify(minke, dumps[:len(dumps) // 2], *options) + verify(minke, dumps[len(dumps) // 2:], *options)


def verify_all(minke, corpus, dumps, plans, options):
    if plans == "gporca":
        for dump in dumps:
            yield from verify(minke, [dump], "--plan", gporca_plan(corpus, dump), *options)
        return
    for first in range(0, len(dumps), BATCH):
        yield from verify(minke, dumps[first:first + BATCH], *["--plan", plans] * (plans == "recorded"), *options)


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to minke verify.")
    parser.add_argument("minke")
    parser.add_argument("--plans", choices=["minke", "gporca", "recorded"], default="minke")
    parser.add_argument("--only", default="^classic", help="a regular expression over file names; ^classic by default")
    parser.add_argument("--without-rows", action="store_true", help="also list the plans that are ok without rows")
    parser.add_argument("--need", nargs="*", default=[], metavar="FIGURE=PERCENT",
                        help="ok, with_rows (of those that are ok) or unrefuted (ok or inconclusive)")
    args, options = parser.parse_known_args()
    corpus = find_corpus()
    dumps = find_dumps(corpus, args.only)
    counts, with_rows = Counter(), 0
    for dump, report in zip(dumps, verify_all(args.minke, corpus, dumps, args.plans, options)):
        counts[report["status"]] += 1
        with_rows += report["status"] == "ok" and report["rows"] > 0
        if report["status"] != "ok" or (args.without_rows and not report["rows"]):
            print(f"{dump.relative_to(corpus)}: {report['status']}: {report.get('message', 'no rows')}", flush=True)

    figures = {"ok": 100 * counts["ok"] / len(dumps), "with_rows": 100 * with_rows / max(counts["ok"], 1),
               "unrefuted": 100 * (counts["ok"] + counts["inconclusive"]) / len(dumps)}
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    print(f"{len(dumps)} files:", ", ".join(f"{count} {status}" for status, count in counts.most_common()))
    print(*(f"{name}={value:.1f}%" for name, value in figures.items()), f"{1000 * seconds / len(dumps):.1f} CPU ms a file")
    return any(figures[need.split("=")[0]] < float(need.split("=")[1]) for need in args.need)


if __name__ == "__main__":
    sys.exit(main())
