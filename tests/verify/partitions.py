#!/usr/bin/env python3
"""Compares the partitions that our plans and GPORCA's scan, on the same generated data.

Lists each file where ours scan more. Exits with 1 if they do in total, and with 77 where ../shared is absent.
"""
import argparse
import sys

sys.dont_write_bytecode = True
from harness import find_corpus, find_dumps, verify, verify_gporca  # noqa: E402


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to minke verify.")
    parser.add_argument("minke")
    parser.add_argument("--only", default="^(classic|gp6|gp7)", help="a regular expression over file names")
    args, options = parser.parse_known_args()
    corpus = find_corpus()
    dumps = [dump for dump in find_dumps(corpus, args.only) if "PartitionTypes=" in dump.read_text(errors="replace")]
    counts = {}
    for dump, *reports in zip(dumps, verify(args.minke, dumps, *options),
                              verify_gporca(args.minke, corpus, dumps, *options)):
        if all(report["status"] == "ok" for report in reports):
            counts[dump] = [report["partitions_scanned"] / report["compared"] for report in reports]

    print("   ours  GPORCA  partitions a trial")
    for dump, (ours, theirs) in sorted(counts.items(), key=lambda item: item[1][1] - item[1][0]):
        if ours > theirs:
            print(f"{ours:7.1f} {theirs:7.1f}  {dump.relative_to(corpus)}")
    our_total, their_total = map(sum, zip(*counts.values()))
    print(f"{our_total:7.0f} {their_total:7.0f}  in all {len(counts)} files where both are ok; ours scan fewer in",
          sum(ours < theirs for ours, theirs in counts.values()), "and more in",
          sum(ours > theirs for ours, theirs in counts.values()))
    return our_total > their_total


if __name__ == "__main__":
    sys.exit(main())
