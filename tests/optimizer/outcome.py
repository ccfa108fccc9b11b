"""What the command made of a minidump, as text that holds no cost or estimate."""
import json
import re
import subprocess

SECONDS = 60
SUBPLAN_NUMBER = re.compile(r"(?<=SubPlan) \d+")
INPUTS = re.compile(r" \[([\d, ]+)\]$")
SEGMENTS = re.compile(r" \d+:\d+$")


def call(minke, *arguments):
    return subprocess.run([minke, *arguments], capture_output=True, text=True, timeout=SECONDS)


def group_lines(groups, number, depth=0):
    """Each group's first expression is a part of the normalized query."""
    line = groups[number]["expressions"][0]
    inputs = INPUTS.search(line)
    yield "  " * depth + SUBPLAN_NUMBER.sub("", INPUTS.sub("", line))
    if inputs and not line.startswith("Consumer"):
        for input in inputs[1].split(","):
            yield from group_lines(groups, int(input), depth + 1)


def plan_lines(plan):
    depths = {None: -1}
    for operator in plan["operators"]:
        depths[operator["id"]] = depths[operator["parent"]] + 1
        label = f"{operator['subplan']}: " if "subplan" in operator else ""
        details = [f"{name}: {text}" for name, text in operator["details"].items()]
        line = "; ".join([label + SEGMENTS.sub("", operator["title"]), *details])
        yield "  " * depths[operator["id"]] + SUBPLAN_NUMBER.sub("", line)
    if plan.get("direct_dispatch"):
        yield f"Direct dispatch: {plan['direct_dispatch']}"


class Outcome:
    def __init__(self, minke, dump):
        self.minke, self.dump = minke, dump
        done = call(minke, "explain", "--format", "json", "--why", dump)
        self.status, self.complaint = done.returncode, done.stderr.strip()
        self.fired, self.plan, self.tree, self.warnings = set(), [], [], []
        if not self.status:
            explanation = json.loads(done.stdout)
            search = explanation["search"]
            self.fired = {step["rule"] for step in search["trace"]}
            self.plan = list(plan_lines(explanation["plans"][0]))
            self.tree = list(group_lines(search["groups"], search["root"][0]))
            self.warnings = explanation["warnings"]

    def error(self):
        """The exit status and the message, whose line number is replaced by the element on that line."""
        found = re.search(r"\.mdp:(\d+): (.*)", self.complaint)
        if not found:
            return [f"status {self.status}: {self.complaint.partition('.mdp: ')[2] or self.complaint}"]
        tag = re.search(r"dxl:(\w+)", self.dump.read_text().splitlines()[int(found[1]) - 1])[1]
        return [f"status {self.status} at {tag}: {found[2]}"]

    def dxl(self, *options):
        return call(self.minke, "optimize", self.dump, *options).stdout
