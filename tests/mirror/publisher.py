"""The server that with-postgres started, as a publisher, and a test case that mirrors it."""
import csv
import io
import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlencode

sys.path[:0] = [str(Path(__file__).resolve().parents[2] / folder) for folder in ("tests/command", "tools/bench")]
from harness import CommandCase, request  # noqa: E402

PSQL = ["psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only"]
DATA = Path(os.environ["PGHOST"]) / "data"
SEGMENTS = 4
csv.field_size_limit(sys.maxsize)


def sql(text, database="shop"):
    done = subprocess.run([*PSQL, "--set", "ON_ERROR_STOP=1", database], input=text.encode(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().removesuffix("\n")


def control(*arguments):
    """pg_ctl, as the server's own user."""
    owner = {"user": DATA.stat().st_uid} if os.geteuid() == 0 else {}
    subprocess.run(["pg_ctl", "-D", DATA, "-l", DATA.parent / "server.log", "--silent", *arguments], cwd="/",
                   check=True, capture_output=True, **owner)


def records(text):
    """NULL, which CSV writes as nothing, stays apart from the empty string."""
    return [tuple(row) for row in csv.reader(io.StringIO(re.sub(r'(?m)(?<=,)""(?=,|$)', "<empty>", text), newline=""))]


def wait_until(condition, what):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


class Session:
    """A psql that stays open, for transactions that overlap."""

    def __init__(self):
        self.psql = subprocess.Popen([*PSQL, "--set", "ON_ERROR_STOP=1", "shop"], stdin=subprocess.PIPE,
                                     stdout=subprocess.PIPE, text=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.psql.communicate()

    def run(self, text):
        print(text, "\\echo done", sep=";\n", file=self.psql.stdin, flush=True)
        assert "done\n" in self.psql.stdout, text


class MirrorCase(CommandCase):
    def setUp(self):
        super().setUp()
        sql("CREATE DATABASE shop", "postgres")
        self.addCleanup(self.drop_database)

    def drop_database(self):
        wait_until(lambda: sql("SELECT count(*) FROM pg_replication_slots") == "0", "the slots to go")
        sql("DROP DATABASE shop WITH (FORCE)", "postgres")

    def subscribe(self, publication="everything", *options, conninfo="dbname=shop"):
        self.server = self.serve("--subscribe", conninfo, "--publication", publication, "--segments", SEGMENTS,
                                 "--deadline", 120000, "--quiet", *options)
        return self.server

    def ask(self, path, body=None, status=200, **parameters):
        reply = request(self.server.port, "POST" if body else "GET", f"{path}?{urlencode(parameters, True)}", body)
        self.assertIn(reply.status, status if isinstance(status, tuple) else [status], reply.text[:1000])
        return reply

    def status(self):
        return json.loads(self.ask("/v1/mirror").text)

    def table(self, name):
        return next(table for table in self.status()["tables"] if table["name"] == f"public.{name}")

    def mirrored(self, table):
        """Its header and rows, each with its leaf and segment first. It waits out a reconnection."""
        def attempt():
            reply = self.ask("/v1/mirror/rows", status=(200, 503), table=table, placement="true")
            return reply.status == 200 and records(reply.text)
        return wait_until(attempt, "the mirror to answer")

    def assert_mirrors(self, table, columns="*", where="true", copies=None):
        """The same rows in the same leaves; if `copies` is given, after just so many copies."""
        name = sql(f"SET search_path = ''; SELECT $name$public.{table}$name$::regclass")
        expected = records(sql(f"SET search_path = ''; COPY (SELECT tableoid::regclass AS leaf, {columns} FROM {name} "
                               f"WHERE {where}) TO STDOUT (FORMAT csv, HEADER)"))
        actual = [(leaf, *values) for leaf, _, *values in self.mirrored(name)]
        wrong = [list(difference.items())[:3]
                 for difference in (Counter(expected) - Counter(actual), Counter(actual) - Counter(expected))]
        self.assertEqual(wrong, [[], []], f"missing and surplus rows of {table}")
        if copies:
            self.assertEqual(self.table(table)["copies"], copies, self.server.log.read_text())
        return len(expected) - 1
