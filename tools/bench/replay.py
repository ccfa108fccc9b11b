"""One timed planning of one file."""
import json
import subprocess
from pathlib import Path
from typing import NamedTuple

PATIENCE_SECONDS = 120


class Timing(NamedTuple):
    read_ms: float
    optimize_ms: float
    write_ms: float
    peak_bytes: int


class NoPlan(Exception):
    pass


def replay(minke: Path, dump: Path, repeat: int, *options: str) -> Timing:
    """`optimize_ms` is the best of the repeats."""
    command = [str(minke), "replay", str(dump), "--json", f"--repeat={repeat}", *options]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        raise NoPlan(f"no answer in {PATIENCE_SECONDS} s") from None
    report = json.loads(done.stdout) if done.stdout else {"message": f"exit {done.returncode}: {done.stderr.strip()}"}
    if done.returncode:
        raise NoPlan(report["message"])
    return Timing(*(report[field] for field in Timing._fields))
