#!/usr/bin/env python3
"""Runs the optimizer's text cases, and verifies each plan by its rows. README.md describes a case."""
import argparse
import difflib
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path += [str(HERE.parent / "verify"), str(HERE.parents[1] / "tools" / "bench")]
from case_file import INDENT, read_runs  # noqa: E402
from harness import verify  # noqa: E402
from outcome import Outcome, call  # noqa: E402
from tokens import CaseError  # noqa: E402

BLOCKS = {"normalizes": lambda outcome: outcome.tree, "plans": lambda outcome: outcome.plan,
          "warns": lambda outcome: outcome.warnings, "fails": Outcome.error}
VERIFIED = ("--trials", "40", "--losers", "2")


def count_lines(outcome, text):
    """`...` in the text stands for anything."""
    def matches(line):
        for part in text.split("..."):
            _, found, line = line.partition(part.strip())
            if not found:
                return False
        return True
    return sum(map(matches, outcome.plan))


def check_line(outcome, check, rules):
    """Does a one-line check hold?"""
    if check.word in ("fires", "never"):
        named = set(check.rest.split())
        if named - rules:
            raise CaseError(f"there is no rule {', '.join(named - rules)}")
        return named <= outcome.fired if check.word == "fires" else not named & outcome.fired
    if check.word in ("has", "lacks"):
        return bool(count_lines(outcome, check.rest)) == (check.word == "has")
    if check.word == "count":
        number, _, text = check.rest.partition(" ")
        return count_lines(outcome, text) == int(number)
    if check.word == "writes":
        return check.rest in outcome.dxl()
    if check.word == "same":
        return outcome.dxl() == outcome.dxl(*check.rest.split()[1:]) != ""
    if check.word not in ("empty", "unverified"):
        raise CaseError(f"there is no check '{check.word}'")
    return True


class Runner:
    def __init__(self, options, scratch):
        self.options, self.scratch = options, scratch
        self.rules = set(call(options.minke, "settings", "--rules").stdout.split())
        self.planned = []  # each run that has a plan to verify, with its file and its minidump
        self.named = {"fires": set(), "never": set()}
        self.run_count = self.fault_count = 0

    def complain(self, path, number, title, *lines):
        self.fault_count += 1
        print(f"{path}:{number}: {title}", *(INDENT + line for line in lines), sep="\n")

    def check(self, path, run, outcome):
        """Yields each statement whose block is to be rewritten, with the new lines."""
        if outcome.status and not run.has("fails"):
            self.complain(path, run.number, run.title, *outcome.error())
            return
        if outcome.warnings and not run.has("warns"):
            self.complain(path, run.number, run.title, *outcome.warnings)
        for check in run.checks:
            self.named.get(check.word, set()).update(check.rest.split())
            actual = BLOCKS[check.word](outcome) if check.word in BLOCKS else None
            if actual is None and not check_line(outcome, check, self.rules):
                self.complain(path, check.number, run.title, f"not so: {check.word} {check.rest}", *outcome.plan)
            elif actual not in (None, check.block) and self.options.rewrite:
                yield check, actual
            elif actual not in (None, check.block):
                self.complain(path, check.number, run.title, *difflib.ndiff(check.block, actual))

    def run_file(self, path):
        lines, changes = path.read_text().splitlines(), []
        for run in read_runs(lines):
            if self.options.only not in run.title:
                continue
            self.run_count += 1
            dump = self.scratch / f"{path.stem}-{run.number}.mdp"
            try:
                dump.write_text(run.minidump())
                outcome = Outcome(self.options.minke, dump)
                changes += self.check(path, run, outcome)
            except CaseError as error:
                self.complain(path, run.number, run.title, str(error))
                continue
            if self.options.show:
                print(f"{path}:{run.number}: {run.title}", *outcome.tree, "", *outcome.plan, "", sep="\n")
            if not outcome.status and not run.has("unverified"):
                self.planned.append((path, run, dump))
        for check, actual in reversed(changes):
            lines[check.number:check.number + len(check.block)] = [INDENT + line for line in actual]
        if changes:
            path.write_text("\n".join(lines) + "\n")

    def verify(self):
        """A query without rows would agree with most wrong plans, so a case has to own up to it."""
        dumps = [dump for _, _, dump in self.planned]
        for (path, run, _), report in zip(self.planned, verify(self.options.minke, dumps, *VERIFIED) if dumps else []):
            if report["status"] != "ok":
                self.complain(path, run.number, run.title, f"{report['status']}: {report.get('message')}")
            elif (report["rows"] == 0) != run.has("empty"):
                self.complain(path, run.number, run.title, f"verified with up to {report['rows']} rows")

    def check_rules(self):
        for word, named in self.named.items():
            for rule in sorted(self.rules - named):
                self.complain(HERE / "cases", 0, f"no case says: {word} {rule}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minke", help="the command to test")
    parser.add_argument("files", nargs="*", type=Path, help="all of cases/ by default, which must name every rule")
    parser.add_argument("--only", default="", metavar="TEXT", help="run the cases with this text in their title")
    parser.add_argument("--rewrite", action="store_true", help="replace expected text by the actual")
    parser.add_argument("--show", action="store_true", help="print each case's tree and plan")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave each case's minidump in this folder")
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(options, options.keep or Path(scratch))
        runner.scratch.mkdir(exist_ok=True)
        for path in options.files or sorted((HERE / "cases").glob("*.txt")):
            runner.run_file(path)
        runner.verify()
    if not options.files and not options.only:
        runner.check_rules()
    print(f"{runner.run_count} runs, {len(runner.planned)} verified by their rows, {runner.fault_count} faults")
    return 1 if runner.fault_count or not runner.run_count else 0


if __name__ == "__main__":
    sys.exit(main())
