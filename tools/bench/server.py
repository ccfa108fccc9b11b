#!/usr/bin/env python3
"""Loads a minke-server of its own with wrk, over loopback: a two-table join against a stored catalog.

Every reply is compared with the command's output. Exits with 1 if one differs or fails.
"""
import argparse
import re
import resource
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

HERE = Path(__file__).resolve().parent
DUMP = HERE.parents[1] / "data/minidumps/customer_regions.mdp"
MOST_ROUNDS = 40
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def ask(url: str, method: str = "GET", body: bytes | None = None) -> str:
    with OPENER.open(urllib.request.Request(url, body, method=method), timeout=10) as reply:
        return str(reply.read().decode())


def resident_megabytes(address: str) -> float:
    return int(re.findall(r"(?m)^process_resident_memory_bytes (\d+)", ask(address + "metrics"))[0]) / 1e6


def cpu_seconds_of_ended_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def load(address: str, folder: Path, arguments: argparse.Namespace) -> tuple[int, int]:
    """Prints a row for each round of wrk, and returns the number of replies and of bad ones."""
    total = all_bad = 0
    print(f"{'requests':>10}{'per second':>12}{'p50 ms':>9}{'p99 ms':>9}{'bad':>6}{'resident MB':>13}")
    for _ in range(MOST_ROUNDS):
        output = subprocess.check_output(
            ["wrk", "--threads=1", f"--connections={arguments.connections}", f"--duration={arguments.seconds}",
             f"--script={HERE / 'server.lua'}", address + "v1/optimize?catalog=bench", "--", str(folder / "query"),
             str(folder / "plan")], text=True)
        requests, microseconds, median, tail, bad = map(int, output.splitlines()[-1].split())
        total, all_bad = total + requests, all_bad + bad
        print(f"{total:10}{requests / microseconds * 1e6:12.0f}{median / 1e3:9.2f}{tail / 1e3:9.2f}{bad:6}"
              f"{resident_megabytes(address):13.1f}", flush=True)
        if total >= arguments.requests:
            break
    return total, all_bad


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("minke", type=Path)
    parser.add_argument("server", type=Path)
    parser.add_argument("--requests", type=int, default=1_000_000, help="stop after the round that reaches this")
    parser.add_argument("--seconds", type=int, default=10, help="of one round")
    parser.add_argument("--connections", type=int, default=8)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "query").write_text(re.sub(r"(?s)<dxl:Metadata.*</dxl:Metadata>", "", DUMP.read_text()))
        subprocess.run([arguments.minke.resolve(), "optimize", DUMP, "-o", folder / "plan"], check=True)
        with subprocess.Popen([arguments.server.resolve(), "--port=0"], stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL, text=True) as server:
            try:
                assert server.stdout
                address = server.stdout.readline().split()[-1]
                ask(address + "v1/catalogs/bench", "PUT", DUMP.read_bytes())
                total, bad = load(address, folder, arguments)
                before_the_server = cpu_seconds_of_ended_children()
            finally:
                server.terminate()
    print(f"The server used {(cpu_seconds_of_ended_children() - before_the_server) / total * 1e6:.0f} microseconds "
          "of CPU time a request, its log line included.")
    return bad > 0


if __name__ == "__main__":
    sys.exit(main())
