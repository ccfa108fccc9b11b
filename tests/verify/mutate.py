#!/usr/bin/env python3
"""Breaks verified plans on purpose, and counts how often minke verify notices.

Each plan gets one try of each kind of fault that fits it. Some tries leave the plan right, such as dropping a filter
that a join implies; they count as missed all the same. Exits with 1 below --need, and with 77 without ../shared.
"""
import argparse
import copy
import random
import re
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ET
from collections import Counter
from pathlib import Path

sys.dont_write_bytecode = True
from harness import find_corpus, find_dumps, gporca_plan, verify  # noqa: E402

NAMESPACE = "http://greenplum.com/dxl/2010/12/"
PLAN = re.compile(r"(?s)<dxl:Plan\s.*</dxl:Plan>")
OTHER_JOIN_TYPES = {"Inner": ["Left"], "Left": ["Inner"], "Right": ["Inner"], "Full": ["Left", "Inner"],
                    "In": ["Inner", "LeftAntiSemiJoin"], "LeftAntiSemiJoin": ["In", "Left"],
                    "LeftAntiSemiJoinNotIn": ["LeftAntiSemiJoin"]}


def tag(node):
    return node.tag.rpartition("}")[2]


def new(name, *children, **attributes):
    node = ET.Element(f"{{{NAMESPACE}}}{name}", attributes)
    node.extend(children)
    return node


def find(root, *names):
    return [node for node in root.iter() if tag(node) in names]


def spell(node):
    return [(part.tag, part.attrib) for part in node.iter()]


def is_true(node):
    return tag(node) == "ConstValue" and node.get("Value") == "true"


def drop_motion(motion, _):
    """It becomes a Result, so that every column is still there."""
    motion[:] = [*motion[:3], new("OneTimeFilter"), motion[-1]]
    motion.tag, motion.attrib = new("Result").tag, {}


def drop_filter(holder, _):
    holder[:] = [new("ConstValue", TypeMdid="0.16.1.0", Value="true")]


def change_join_type(join, dice):
    join.set("JoinType", dice.choice(OTHER_JOIN_TYPES[join.get("JoinType")]))


def invert_selector(holder, dice):
    """Without its predicate a selector would choose too much, which no row can show; so it chooses the opposite."""
    predicate = dice.choice([child for child in holder if not is_true(child)])
    predicate[:], predicate.tag, predicate.attrib = [copy.deepcopy(predicate)], new("Not").tag, {}


def drop_partition(holder, dice):
    holder.remove(dice.choice(holder))


def has_predicate(holder):
    return not all(map(is_true, holder))


def find_motions(plan):
    """A random Motion within one set of segments only evens out the load."""
    return [node for node in plan.iter() if tag(node).endswith("Motion") and not (
        tag(node) == "RandomMotion" and node.get("InputSegments") == node.get("OutputSegments"))]


def find_filters(plan):
    """A bitmap scan tests its index conditions again, and so does the Filter of a lossy index scan."""
    scans = [node for node in plan.iter() if tag(node).endswith(("IndexScan", "IndexOnlyScan"))]
    repeated = [scan[2:4] for scan in scans if [*map(spell, scan[2])] == [*map(spell, scan[3])]]
    holders = find(plan, "Filter", "JoinFilter", "OneTimeFilter") + [scan[3] for scan in scans]
    return [holder for holder in holders if has_predicate(holder) and not any(holder in pair for pair in repeated)]


FAULTS = {
    "motion": (drop_motion, find_motions),
    "filter": (drop_filter, find_filters),
    "join type": (change_join_type, lambda plan: [node for node in plan.iter()
                                                  if node.get("JoinType") in OTHER_JOIN_TYPES]),
    "selector": (invert_selector, lambda plan: list(filter(has_predicate, find(plan, "PartFilters")))),
    "partition": (drop_partition, lambda plan: list(filter(len, find(plan, "Partitions")))),
}


def read_plan(minke, corpus, dump, source):
    if source == "minke":
        text = subprocess.run([minke, "optimize", dump], capture_output=True, text=True).stdout
    else:
        text = (dump if gporca_plan(corpus, dump) == "recorded" else gporca_plan(corpus, dump)).read_text()
    return PLAN.search(text) and find(ET.fromstring(text), "Plan")[0]


def make_mutants(plan, dice):
    """The plan itself under the name None, then a broken copy for each kind of fault."""
    yield None, plan
    for kind, (apply, find_sites) in FAULTS.items():
        if find_sites(plan):
            mutant = copy.deepcopy(plan)
            apply(dice.choice(find_sites(mutant)), dice)
            yield kind, mutant


def try_mutants(minke, dump, mutants, folder, options):
    """The kinds of fault, each with its file and whether it was caught; nothing unless the plan itself gives rows."""
    query = PLAN.sub("", dump.read_text())
    end = "</dxl:Thread>" if "</dxl:Thread>" in query else "</dxl:DXLMessage>"
    paths = [folder / f"{dump.stem}.{kind or 'whole'}.mdp".replace(" ", "-") for kind in mutants]
    for path, plan in zip(paths, mutants.values()):
        path.write_text(query.replace(end, ET.tostring(plan, encoding="unicode") + end))
    whole, *reports = verify(minke, paths, "--plan", "recorded", *options)
    if whole["status"] != "ok" or not whole["rows"]:
        return []
    return zip([*mutants][1:], paths[1:], [report["status"] == "differs" for report in reports])


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to minke verify.")
    parser.add_argument("minke")
    parser.add_argument("--plans", choices=["minke", "gporca"], default="gporca")
    parser.add_argument("--only", default="^classic", help="a regular expression over file names; ^classic by default")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every N-th file")
    parser.add_argument("--save", type=Path, help="keep the missed plans in this folder")
    parser.add_argument("--need", type=float, default=0, metavar="PERCENT")
    args, options = parser.parse_known_args()
    corpus = find_corpus()
    tries, caught = Counter(), Counter()
    ET.register_namespace("dxl", NAMESPACE)
    for dump in find_dumps(corpus, args.only)[::args.every]:
        if not (plan := read_plan(args.minke, corpus, dump, args.plans)):
            continue
        with tempfile.TemporaryDirectory() as folder:
            mutants = dict(make_mutants(plan, random.Random(dump.name)))
            for kind, path, was_caught in try_mutants(args.minke, dump, mutants, Path(folder), options):
                tries.update([kind, "all"])
                caught.update([kind, "all"] * was_caught)
                if args.save and not was_caught:
                    args.save.mkdir(parents=True, exist_ok=True)
                    (args.save / path.name).write_text(path.read_text())
    for kind in filter(tries.get, [*FAULTS, "all"]):
        print(f"{kind:>10}: caught {caught[kind]} of {tries[kind]}, {100 * caught[kind] / tries[kind]:.1f}%")
    return 100 * caught["all"] < args.need * tries["all"]


if __name__ == "__main__":
    sys.exit(main())
