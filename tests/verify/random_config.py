"""Random settings, flags and hints, which push the optimizer towards its rarer plans."""
import re
import subprocess
from typing import NamedTuple

from dxl_text import element
from random_schema import window_functions

UNUSUAL_FLAGS = [[102029, 102046, 102048, 102053, 102054], [102055], [103015], [103021], [102004, 102006], [103004],
                 [102002, 102003, 102073, 102144, 102146], [103002], [103006]]


class Knobs(NamedTuple):
    """The names of a build's settings."""
    switches: list
    capabilities: list
    costs: list
    rules: list


def find_knobs(minke):
    listing = subprocess.check_output([minke, "settings"], text=True)
    return Knobs(re.findall(r"(?m)^(enable_\w+) =", listing), re.findall(r"(?m)^(can_\w+) =", listing),
                 re.findall(r"(?m)^(cost_\w+) = \S+ +\(number", listing),
                 subprocess.check_output([minke, "settings", "--rules"], text=True).split())


def settings(dice, host, knobs):
    chosen = {"dialect": host} if host else {}
    if dice.chance(40):
        chosen |= {name: "off" for name in knobs.switches if dice.part(name).chance(8)}
    if dice.chance(25):
        chosen |= {name: "on" if name == "can_inner_merge_join" else "off"
                   for name in knobs.capabilities if dice.part(name).chance(30)}
    if dice.chance(20):
        chosen |= {name: dice.part(name).pick([0, 1e-9, 1, 1000]) for name in knobs.costs
                   if dice.part(f"{name}?").chance(15)}
    if dice.chance(25):
        chosen["disable_rule"] = ",".join(name for name in knobs.rules if dice.part(name).chance(12))
    if dice.chance(50):
        chosen["cost_noise_seed"] = 1 + dice.roll(1000)
    if dice.chance(10):
        chosen["join_pair_budget"] = 1
    return "".join(element("Setting", Name=name, Value=value) for name, value in chosen.items() if value != "")


def hints(dice, names):
    if len(names) < 2 or not dice.chance(15):
        return []
    pair = dice.some(names, 2, 3)
    scan = dice.pick(["IndexScan", "BitmapScan", "IndexOnlyScan", "NoSeqScan"])
    return [element("ScanHint", Alias=pair[0], OperatorName=scan), element("JoinHint", Leading=" ".join(pair)),
            element("JoinTypeHint", Alias=pair, JoinType=dice.pick(["NestedLoopJoin", "HashJoin"]))][:1 + dice.roll(3)]


def configuration(dice, dialect, host, table_names, knobs):
    """`host` is the dialect of the plan, or None for that of the query."""
    flags = [103027, 106000] + [103038] * (dialect != "classic")
    flags += [flag for group in UNUSUAL_FLAGS if dice.chance(6) for flag in group]
    oids = window_functions(dialect)
    return element("OptimizerConfig", element("CTEConfig", CTEInliningCutoff=dice.pick([0, 2])),
                   element("WindowOids", RowNumber=oids["row_number"], Rank=oids["rank"]),
                   element("CostModelConfig", CostModelType=1, SegmentsForCosting=dice.pick([2, 3, 3, 3, 8, 1])),
                   element("PlanHint", *hints(dice.part("hints"), table_names)) if dialect == "gp7" else "",
                   element("TraceFlags", Value=sorted(flags))) + settings(dice.part("settings"), host, knobs)
