"""Runs pgbench's select-only load with Minke planning every statement, and with PostgreSQL's planner.

    with-minke MODULE throughput.py
"""
import os
import re
import statistics
import subprocess
from pathlib import Path

ROUNDS = 5
SECONDS = 2
PGBENCH = Path(os.environ.get("POSTGRES_BINDIR", "")) / "pgbench"


def transactions_per_second(enable):
    options = {"PGOPTIONS": f"-c minke.enable={enable} -c minke.fallback=error"}
    report = subprocess.check_output([PGBENCH, "-nS", "-T", str(SECONDS)], env=os.environ | options, text=True)
    return float(re.search(r"tps = ([\d.]+)", report)[1])


def main():
    subprocess.run([PGBENCH, "-iq"], check=True, stderr=subprocess.DEVNULL)
    rounds = [(transactions_per_second("on"), transactions_per_second("off")) for _ in range(ROUNDS)]
    print(f"{'Minke':>10}{'stock':>10}  a second")
    for ours, theirs in rounds:
        print(f"{ours:10.0f}{theirs:10.0f}")
    print(f"median ratio {statistics.median(ours / theirs for ours, theirs in rounds):.2f}")


if __name__ == "__main__":
    main()
