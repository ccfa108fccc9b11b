"""The minidumps of data/minidumps/ferries give the rows that PostgreSQL gives for their statements."""
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from segments import read_rows
from session import Session, in_any_order

FERRIES = Path(__file__).resolve().parents[2] / "data/minidumps/ferries"


class Examples(unittest.TestCase):
    def test_the_files_and_those_that_the_script_makes_now(self):
        server = Session(fallback="silent")
        server.run("CREATE DATABASE ferries")
        self.addCleanup(server.run, "DROP DATABASE ferries WITH (FORCE)")
        session = Session("ferries")
        session.run("SET minke.enable = off")
        with tempfile.TemporaryDirectory() as scratch:
            (Path(scratch) / "tables").mkdir()
            subprocess.run(["psql", "-Xq", "-o", os.devnull, "-f", FERRIES / "make.sql", "ferries"], cwd=scratch,
                           check=True)
            names = {dump.name for folder in (FERRIES, Path(scratch)) for dump in folder.glob("*.mdp")}
            self.assertTrue(names)
            for dump in (folder / name for folder in (FERRIES, Path(scratch)) for name in names):
                with self.subTest(str(dump)):
                    self.check(session, dump)

    def check(self, session, dump):
        sql = ElementTree.parse(dump).find("{*}Comment").text
        target = re.search(r"(?:UPDATE|DELETE FROM|INSERT INTO) (\w+) [SW]", sql)
        expected = session.run(f"BEGIN; {sql}" + (f"; TABLE {target[1]}" if target else ""))
        session.run("ROLLBACK")
        rows = subprocess.check_output([os.environ["MINKE"], "run", dump, "--data", dump.parent / "tables"], text=True)
        self.assertTrue(expected)
        self.assertEqual(in_any_order(read_rows(rows)), in_any_order(expected))
