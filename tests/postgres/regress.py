"""Runs PostgreSQL's own regression suite with Minke planning, and prints what differs.

    with-minke MODULE regress.py SOURCE OUTPUT [TEST...]

SOURCE is the unpacked source of the server's version. OUTPUT is a new folder that the server's user can reach.
Plans are left out of the comparison, and so is the order of rows that no ORDER BY fixes.
"""
import difflib
import re
import subprocess
import sys
from pathlib import Path

from session import Session

RULE = re.compile(r"-+(\+-+)*$")
COUNT = re.compile(r"\(\d+ rows?\)$")
PLAN = re.compile(r"QUERY PLAN|^\s*\w*explain\w*\s*$")


def configured(option):
    return subprocess.run(["pg_config", option], text=True, capture_output=True, check=True).stdout.strip()


def run_suite(suite, output, tests):
    libraries = Path(configured("--pkglibdir"))
    for folder in (output, output / "results"):
        folder.mkdir(exist_ok=True)
        folder.chmod(0o777)
    subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-I", configured("--includedir-server"),
                    suite / "regress.c", "-o", output / "regress.so"], check=True)
    for helper in ("autoinc.so", "refint.so"):
        (output / helper).unlink(missing_ok=True)
        (output / helper).symlink_to(libraries / helper)
    subprocess.run([libraries / "pgxs/src/test/regress/pg_regress", f"--inputdir={suite}", f"--outputdir={output}",
                    f"--dlpath={output}", f"--bindir={configured('--bindir')}", "--max-connections=2",
                    *(tests or [f"--schedule={suite / 'parallel_schedule'}"])], stdout=subprocess.DEVNULL)


def normalize(file):
    lines = iter(file.read_text(errors="replace").splitlines())
    kept, statement_start = [], 0
    for line in lines:
        if not RULE.match(line) or not kept or not kept[-1].startswith(" "):
            kept.append(line)
            continue
        header, rows = kept.pop(), []
        while (row := next(lines, "")) and not COUNT.match(row):
            rows.append(re.sub(r"\s+", " ", row))
        if not PLAN.search(header):
            statement = " ".join(kept[statement_start:]).rstrip("; ").rpartition(";")[2]
            is_ordered = re.search(r"order\s+by[^()]*(\([^()]*\)[^()]*)*$", statement, re.I)
            kept += [re.sub(r"\s+", " ", header), *(rows if is_ordered else sorted(rows))]
        statement_start = len(kept)
    return kept


def differences(suite, result):
    """From the nearest of the expected files."""
    ours = normalize(result)
    variants = [file for file in (suite / "expected").glob(f"{result.stem}*.out")
                if re.fullmatch(rf"{re.escape(result.stem)}(_\d)?", file.stem)]
    return min((list(difflib.unified_diff(normalize(file), ours, file.name, "Minke", lineterm="", n=5))
                for file in variants), key=len)


def main():
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    suite, output = Path(sys.argv[1]).resolve() / "src/test/regress", Path(sys.argv[2]).resolve()
    run_suite(suite, output, sys.argv[3:])
    results = sorted((output / "results").glob("*.out"))
    differing = {result.stem: lines for result in results if (lines := differences(suite, result))}
    for lines in differing.values():
        print("\n".join(lines))
    print(f"{len(results) - len(differing)} of {len(results)} tests agree; these differ:", *differing)
    for row in Session(fallback="silent").run("""
            SELECT coalesce(reason, planner), statements, table_selects,
                   round(100 * table_selects / sum(table_selects) OVER (), 1)
            FROM minke_statements ORDER BY table_selects DESC"""):
        print("{:50}{:>8} statements{:>8} SELECTs on user tables{:>6}%".format(*row))
    return bool(differing)


if __name__ == "__main__":
    sys.exit(main())
