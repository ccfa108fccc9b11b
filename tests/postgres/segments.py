"""Runs a query of the server's as a plan for three segments, in `minke run`."""
import re
import subprocess

from session import SqlError, literal

TABLES = """SELECT oid::regclass, relname FROM pg_class
    WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition"""
CELL = re.compile(r'("(?:[^"]|"")*"|[^,\n]*)(,|\n)')


def export_tables(session, folder):
    """Writes the current schema's tables as the files that `minke run` reads."""
    folder.mkdir(parents=True)
    schema, database = session.run("SELECT current_schema(), current_database()")[0]
    script = "".join(f"\\copy (TABLE {schema}.{table}) TO '{folder / name}.csv' (FORMAT csv, HEADER)\n"
                     for table, name in session.without_minke(TABLES))
    subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", database], input=script, text=True, check=True)
    return folder


def read_rows(csv):
    """Python's reader cannot tell NULL from an empty string."""
    rows, row = [], []
    for cell, end in CELL.findall(csv):
        row.append(cell[1:-1].replace('""', '"') if cell.startswith('"') else cell or None)
        if end == "\n":
            rows.append(tuple(row))
            row = []
    return rows[1:]


def run_on_segments(minke, session, sql, data, dialect="gp7"):
    dump = session.one(f"SELECT public.minke_minidump({literal(sql)}, 3, '{dialect}')")
    run = subprocess.run([minke, "run", "-", "--data", data], input=dump, text=True, capture_output=True)
    if run.returncode:
        raise SqlError(run.stderr.strip())
    return read_rows(run.stdout)
