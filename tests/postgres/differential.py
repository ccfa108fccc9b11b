"""Runs random statements three ways: with PostgreSQL's planner, with Minke's, and as Minke's plan for segments.

    with-minke MODULE differential.py [--first SEED] [--schemas N] [--statements N] [--agreeing N] [--jobs N]

MINKE names the command, and SEGMENT_RUNNER the program made of segment_runner.c.
Each seed makes a schema, and statements for it. Most run under settings that make a losing plan win.
A difference is shrunk and printed, and the exit status is then 1. Once it is mended it belongs in differences.sql.
"""
import argparse
import collections
import functools
import multiprocessing
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from fixture import PARALLEL
from pieces import shrink
from random_scalars import PARAMETER_MARK
from random_schema import RandomSchema
from random_sql import RandomSql
from segments import export_tables, read_rows
from session import Session, SqlError, in_any_order, literal

MOST_ROWS = 3000
SHOWN_PER_CAUSE = 3  # for one schema
TIMEOUT = "3s"
# For the rows that inflated statistics promise, most of the time would go to starting workers and clearing hash tables.
THRIFT = "SET max_parallel_workers_per_gather = 0; SET work_mem = '256kB'"
PARAMETER = re.compile(re.escape(PARAMETER_MARK) + r"(\d+|NULL)")
SETTINGS = ["enable_table_scan=off", "enable_hash_join=off", "join_pair_budget=1", "cte_inlining_cutoff=9",
            "enable_merge_join=on", "can_ordered_index_scan=on", "can_null_safe_hash_join=off"]
HOST_SETTINGS = ["SET plan_cache_mode = force_generic_plan", "SET work_mem = 64", "SET enable_hashagg = off",
                 "SET random_page_cost = 0.01", "SET enable_seqscan = off"]
# Whether a subquery's surplus rows are noticed depends on the order of evaluation, and so does whether an updated key
# meets one that is yet to be updated. Unlike PostgreSQL, a cluster rejects an UPDATE that joins a row to several.
SURPLUS_ROWS = re.compile("more than one row|duplicate key value|updates a row of .* more than once")
# Plans for which PostgreSQL returns wrong rows. It lets rows pass a window's Run Condition that compares with an outer
# NULL. Before version 18, it takes two keys of grouping sets for one if a subquery makes them of the same column.
STOCK_FAULTS = re.compile(r"Run Condition: .*(\$\d|\bx[\d_]+\.)|"
                          r"(Group|Hash) Key: (.*, )?([\w.]+), (.*, )?\4(,|$)", re.M)
# What Minke declines by name, as it may. A failure of the optimizer is not among it.
REFUSAL = re.compile("correlated volatile CTE|construct that only PostgreSQL can run|"
                     "volatile CTE with outer references|outer aggregate in a recursive CTE|cannot evaluate HostExpr|"
                     "replicated table whose rows cannot be found|cannot be written in this dialect")


class Trial(NamedTuple):
    sql: str
    is_ordered: bool = False
    target: str = None  # the table that it writes
    settings: str = ""
    segments: int = 3
    dialect: str = "gp7"
    host_settings: str = ""  # SET statements


class Difference(NamedTuple):
    way: str
    cause: str  # an error's message without its numbers, or "wrong rows"
    details: str


def comparable(rows, trial):
    """Of equal values, such as 1.0 and 1.00, or padded strings, a group may show any."""
    rows = [tuple(value and (value.rstrip("0").rstrip(".") if "." in value else value.rstrip(" ")) for value in row)
            for row in rows]
    return rows if trial.is_ordered else in_any_order(rows)


def surplus(rows, others):
    return list((collections.Counter(rows) - collections.Counter(others)).elements())[:5]


class Segments:
    """Plans and runs minidumps over a folder of tables."""

    def __init__(self, folder):
        self.command = [os.environ["SEGMENT_RUNNER"], folder]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def close(self):
        self.process.communicate()

    def run(self, minidump):
        self.process.stdin.write(minidump.encode() + b"\0")
        self.process.stdin.flush()
        head = self.process.stdout.readline().split()
        if not head:
            self.close()
            self.start()
            raise SqlError("the runner crashed")
        reply = self.process.stdout.read(int(head[1])).decode()
        if head[0] != b"rows":
            raise SqlError(reply)
        return read_rows(reply)


class Witnesses:
    """The three ways to run a statement over the tables of one script."""

    def __init__(self, script):
        self.stock, self.session = Session(), Session()
        self.configured = None
        self.schema = f"random_{os.getpid()}"
        self.stock.run(f"SET minke.enable = off; CREATE SCHEMA {self.schema}")
        self.set_up = f"SET search_path = {self.schema}; SET statement_timeout = '{TIMEOUT}'; {THRIFT}"
        self.stock.run(f"{self.set_up}; {script}")
        self.scratch = tempfile.TemporaryDirectory()
        self.segments = Segments(export_tables(self.stock, Path(self.scratch.name) / "tables"))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stock.run(f"DROP SCHEMA {self.schema} CASCADE")
        self.stock.close()
        self.session.close()
        self.segments.close()
        self.scratch.cleanup()

    @staticmethod
    def on_server(session, trial):
        if not trial.target:
            return session.run(trial.sql)
        try:
            return session.run(f"BEGIN; {trial.sql}; SET LOCAL minke.enable = off; TABLE {trial.target}")
        finally:
            session.run("ROLLBACK")

    def in_postgres(self, trial):
        arguments = []

        def as_parameter(constant):
            arguments.append(constant[1])
            return f"${len(arguments)}::int"

        prepared = PARAMETER.sub(as_parameter, trial.sql)
        if not arguments:
            return self.on_server(self.session, trial)
        self.session.run(f"DEALLOCATE ALL; PREPARE trial AS {prepared}")
        return self.on_server(self.session, trial._replace(sql=f"EXECUTE trial ({', '.join(arguments)})"))

    def on_segments(self, trial):
        return self.segments.run(self.session.one(
            "SET LOCAL minke.enable = off; "
            f"SELECT public.minke_minidump({literal(trial.sql)}, {trial.segments}, '{trial.dialect}')"))

    def expected(self, trial):
        """None where PostgreSQL has no answer."""
        try:
            rows = self.on_server(self.stock, trial)
        except SqlError:
            return None
        return comparable(rows, trial) if len(rows) <= MOST_ROWS else None

    def may_be_wrong(self, trial):
        return STOCK_FAULTS.search(self.stock.explain(trial.sql))

    def configure(self, trial):
        if self.configured != (trial.host_settings, trial.settings):
            self.session.run(f"RESET ALL; {self.set_up}; SET minke.fallback = error; {trial.host_settings}; "
                             f"SET minke.settings = {literal(trial.settings)}")
            self.configured = trial.host_settings, trial.settings

    def difference(self, way, trial, expected, may_repeat=True):
        self.configure(trial)
        try:
            rows = comparable(getattr(self, way)(trial), trial)
        except SqlError as error:
            if may_repeat and "statement timeout" in str(error):  # the machine may have been busy
                return self.difference(way, trial, expected, may_repeat=False)
            if too_high := re.search(r"plan_number is (\d+), but there are only (\d+)", str(error)):
                number = int(too_high[1]) % int(too_high[2]) + 1
                trial = trial._replace(settings=f"{trial.settings}, plan_number={number}")
                return self.difference(way, trial, expected)
            return Difference(way, re.sub(r"\d+", "N", str(error)), str(error))
        if rows != expected:
            details = f"missing {surplus(expected, rows)}\nsurplus {surplus(rows, expected)}"
            return Difference(way, "wrong rows", details)
        return None

    def compare(self, trial, expected):
        return self.difference("in_postgres", trial, expected) or self.difference("on_segments", trial, expected)

    def shrink(self, trial, tree, found):
        def recurs(smaller):
            expected = self.expected(smaller)
            again = expected is not None and self.difference(found.way, smaller, expected)
            return again if again and again.cause == found.cause else None

        for simpler in {"settings": ""}, {"host_settings": ""}, {"dialect": "gp7"}, {"segments": 3}:
            if recurs(trial._replace(**simpler)):
                trial = trial._replace(**simpler)
        trial = trial._replace(sql=shrink(tree, lambda sql: recurs(trial._replace(sql=sql))))
        return trial, recurs(trial) or found


class Variations:
    """Settings under which another plan wins."""

    def __init__(self):
        def words(*arguments):
            return subprocess.check_output([os.environ["MINKE"], "settings", *arguments], text=True)

        self.rules = words("--rules").split()
        self.switches = re.findall(r"^enable_\w+", words(), re.M)

    def draw(self, dice, alike):
        settings = [f"cost_noise_seed={dice.randint(1, 9999)}"] if dice.random() < 0.6 else []
        if dice.random() < 0.25:
            settings.append(f"disable_rule={dice.choice(self.rules)}")
        if dice.random() < 0.3:
            settings += [f"{switch}=off" for switch in dice.sample(self.switches, dice.randint(1, 4))]
        if dice.random() < 0.25:
            settings.append(dice.choice(SETTINGS))
        if dice.random() < 0.15:
            settings.append(f"plan_number={dice.randint(2, 10 ** dice.randint(1, 4))}")
        if alike:  # so that a table spills and a partition may not
            settings += [f"cost_hash_memory={dice.choice([16, 32, 64]) * 10 ** dice.choice([0, 0, 0, 1, 3, 4])}",
                         "cost_hash_row_overhead=0", "cost_spill_probe_key=1000"]
        host_settings = dice.sample(HOST_SETTINGS, dice.randint(0, 2)) + [PARALLEL] * (dice.random() < 0.04)
        return {"settings": ", ".join(settings), "host_settings": "; ".join(host_settings),
                "segments": dice.choice([3, 3, 3, 3, 1, 2, 5]),
                "dialect": dice.choice(["gp7", "gp7", "gp6", "classic"])}


def describe(seed, number, trial, difference):
    comments = [f"seed {seed}, statement {number}, {difference.way}", *difference.details.splitlines(),
                f"settings: {trial.settings}; {trial.segments} segments; {trial.dialect}; {trial.host_settings}"]
    return "".join(f"-- {comment}\n" for comment in comments) + f"{trial.sql};\n"


def is_alike(seed):
    """Are its tables partitioned alike, for partition-wise joins and aggregates?"""
    return seed % 4 == 0


def make_schema(seed):
    return RandomSchema(random.Random(seed), is_alike(seed))


def try_schema(options, variations, seed):
    """Counts the outcomes, and the reasons for which statements were declined."""
    counts, reasons = collections.Counter(), collections.Counter()
    schema = make_schema(seed)
    shown = collections.Counter()
    with Witnesses(schema.script) as witnesses:
        for number in options.only or range(options.statements):
            dice = random.Random(f"{seed} {number}")
            tree, *traits = RandomSql(dice, schema.tables, is_alike(seed)).statement()
            trial = Trial(str(tree), *traits, **variations.draw(dice, is_alike(seed)))
            expected = witnesses.expected(trial)
            difference = expected is not None and witnesses.compare(trial, expected)
            if expected is None or difference and (SURPLUS_ROWS.search(difference.cause)
                                                   or witnesses.may_be_wrong(trial)):
                counts["without an answer"] += 1
            elif difference and REFUSAL.search(difference.cause):
                counts["declined"] += 1
                reasons[f"{difference.way}: {' '.join(difference.cause.split())}"] += 1
            elif difference:
                counts["differ"] += 1
                if shown[difference.cause] == SHOWN_PER_CAUSE:
                    continue
                shown[difference.cause] += 1
                print(describe(seed, number, *witnesses.shrink(trial, tree, difference)), flush=True)
            else:
                counts["agree"] += 1
                counts["of those with rows"] += bool(expected)
    return counts, reasons


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first", type=int, default=1, metavar="SEED")
    parser.add_argument("--schemas", type=int, default=1, metavar="N")
    parser.add_argument("--statements", type=int, default=250, metavar="N", help="for each schema")
    parser.add_argument("--agreeing", type=int, metavar="N", help="go on until so many statements agree all three ways")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="schemas to try at a time")
    parser.add_argument("--only", type=int, action="append", metavar="N", help="just the statement of this number")
    parser.add_argument("--script", action="store_true", help="print the SQL that makes the first schema")
    options = parser.parse_args(arguments)
    if options.script:
        print(make_schema(options.first).script, end="")
        return 0

    counts = collections.Counter({"agree": 0, "of those with rows": 0, "differ": 0})
    reasons = collections.Counter()
    # Most statements agree, so twice the schemas are more than enough.
    schemas = 2 * options.agreeing // options.statements + 1 if options.agreeing else options.schemas
    with multiprocessing.Pool(options.jobs) as pool:
        seeds = range(options.first, options.first + schemas)
        results = pool.imap(functools.partial(try_schema, options, Variations()), seeds)
        for seed, (more_counts, more_reasons) in zip(seeds, results):
            counts.update(more_counts)
            reasons.update(more_reasons)
            print(f"-- after seed {seed}:", ", ".join(f"{count} {what}" for what, count in counts.items()), flush=True)
            if options.agreeing and counts["agree"] >= options.agreeing:
                break
    for reason, count in reasons.most_common():
        print(f"-- {count} declined: {reason}")
    return counts["differ"] > 0 or counts["agree"] < (options.agreeing or 1)


if __name__ == "__main__":
    sys.exit(main())
