#!/usr/bin/env python3
"""Write minidumps that grow along one dimension, as FOLDER/SHAPE-SIZE.mdp.

    generate.py FOLDER                     every shape at its usual sizes
    generate.py FOLDER star clique-14      one shape at its usual sizes, and one input
"""
import argparse
import itertools
import random
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from dxl_text import INT4, Column, compare, constant, element, ident, is_in, mdid

SEGMENTS = 16
BUCKETS = 10
FIRST_OID = 20000


class Scan(NamedTuple):
    text: str
    columns: list[Column]


def conjunction(terms: Iterable[str]) -> str:
    first, *rest = terms
    return element("And", first, *rest) if rest else first


def equal(left: Column, right: Column) -> str:
    return compare("=", ident(left), ident(right))


def below(column: Column, bound: int) -> str:
    return compare("<", ident(column), constant(INT4, bound))


def histogram(distinct: int) -> list[str]:
    """The values from 0 up to `distinct`, equally frequent."""
    edges = sorted({distinct * i // BUCKETS for i in range(BUCKETS + 1)})
    return [element("StatsBucket", constant(INT4, low, "LowerBound", Closed=True),
                    constant(INT4, high, "UpperBound", Closed=False),
                    Frequency=round((high - low) / distinct, 6), DistinctValues=high - low)
            for low, high in itertools.pairwise(edges)]


def described(columns: list[Column]) -> str:
    return element("Columns", *(element("Column", ColId=column.number, Attno=place, ColName=column.name,
                                        TypeMdid=mdid(INT4), ColWidth=4) for place, column in enumerate(columns, 1)))


class Dump:
    """A Greenplum 7 minidump in the making. All columns are integers, and a table is distributed by its first."""

    def __init__(self) -> None:
        self.objects: list[str] = []
        self.oids = itertools.count(FIRST_OID)
        self.column_ids = itertools.count(1)
        self.random = random.Random(0)

    def some_rows(self) -> int:
        return round(10 ** self.random.uniform(3, 7))

    def relation(self, rows: int, width: int, *children: str, **attributes: object) -> int:
        oid = next(self.oids)
        columns = (element("Column", Name=f"c{place}", Attno=place + 1, Mdid=mdid(INT4), Nullable=False, ColWidth=4)
                   for place in range(width))
        self.objects.append(element(
            "Relation", element("Columns", *columns), element("IndexInfoList"), element("CheckConstraints"), *children,
            Mdid=mdid(oid, 6), Name=f"t{oid - FIRST_OID}", IsTemporary=False, Rows=rows, StorageType="Heap",
            DistributionPolicy="Hash", DistributionColumns=0, **attributes))
        return oid

    def table(self, rows: int, distincts: list[int], *children: str, **attributes: object) -> Scan:
        """A new table with a column for each count of distinct values."""
        oid = self.relation(rows, len(distincts), *children, **attributes)
        name = f"t{oid - FIRST_OID}"
        columns = [Column(next(self.column_ids), f"c{place}", INT4) for place in range(len(distincts))]
        self.objects.append(element("RelationStatistics", Mdid=mdid(oid, 2), Name=name, Rows=rows))
        self.objects += [element("ColumnStatistics", *histogram(min(distinct, rows)), Mdid=f"{mdid(oid, 1)}.{place}",
                                 Name=f"c{place}", Width=4, NullFreq=0, NdvRemain=0, FreqRemain=0)
                         for place, distinct in enumerate(distincts)]
        descriptor = element("TableDescriptor", described(columns), Mdid=mdid(oid, 6), TableName=name)
        return Scan(element("LogicalGet", descriptor), columns)

    def finish(self, outputs: Iterable[Column], query: str) -> str:
        config = element("OptimizerConfig", element("CostModelConfig", CostModelType=1, SegmentsForCosting=SEGMENTS),
                         element("PlanHint"), element("TraceFlags", Value=[103027, 106000]))
        thread = element("Thread", config, element("Metadata", *self.objects, SystemIds="0.GPDB"),
                         element("Query", element("OutputColumns", *map(ident, outputs)), element("CTEList"), query),
                         Id=0)
        return element("DXLMessage", thread, **{"xmlns:dxl": "http://greenplum.com/dxl/2010/12/"})


def inner_join(scans: list[Scan], terms: Iterable[str]) -> str:
    return element("LogicalJoin", *(scan.text for scan in scans), conjunction(terms), JoinType="Inner")


def join_graph(dump: Dump, size: int, edges: Iterable[tuple[int, int]]) -> str:
    """Each edge is a foreign key of its own, so that no other edge follows from it. Every third table is filtered."""
    rows = [dump.some_rows() for _ in range(size)]
    distincts = [[count, 100] for count in rows]
    places = []
    for edge in edges:
        places.append([(table, len(distincts[table])) for table in edge])
        for table in edge:
            distincts[table].append(min(rows[edge[0]], rows[edge[1]]))
    scans = [dump.table(*table) for table in zip(rows, distincts)]
    terms = [equal(*(scans[table].columns[place] for table, place in ends)) for ends in places]
    terms += [below(scan.columns[1], dump.random.randint(1, 90)) for scan in scans[1::3]]
    return dump.finish([scans[0].columns[0], scans[-1].columns[0]], inner_join(scans, terms))


def chain(dump: Dump, size: int) -> str:
    return join_graph(dump, size, itertools.pairwise(range(size)))


def cycle(dump: Dump, size: int) -> str:
    return join_graph(dump, size, itertools.pairwise([*range(size), 0]))


def clique(dump: Dump, size: int) -> str:
    return join_graph(dump, size, itertools.combinations(range(size), 2))


def star(dump: Dump, size: int) -> str:
    """A fact table and its dimensions, each distributed by its key; every other one is filtered."""
    rows = [dump.some_rows() for _ in range(size - 1)]
    fact = dump.table(10 ** 9, [10 ** 9, *rows])
    dimensions = [dump.table(count, [count, 100], Keys=0) for count in rows]
    terms = [equal(key, dimension.columns[0]) for key, dimension in zip(fact.columns[1:], dimensions)]
    terms += [below(dimension.columns[1], dump.random.randint(50, 99)) for dimension in dimensions[::2]]
    return dump.finish([fact.columns[0], *(dimension.columns[1] for dimension in dimensions)],
                       inner_join([fact, *dimensions], terms))


def one_key(dump: Dump, size: int) -> str:
    """A chain on one column, which is a clique by transitivity."""
    scans = [dump.table(rows, [rows, rows]) for rows in (dump.some_rows() for _ in range(size))]
    terms = (equal(left.columns[1], right.columns[1]) for left, right in itertools.pairwise(scans))
    return dump.finish([scans[0].columns[0], scans[-1].columns[0]], inner_join(scans, terms))


def in_list(dump: Dump, size: int) -> str:
    """The list is on a join key, so it also bears on the other table."""
    left, right = dump.table(10 ** 8, [10 ** 8, 10 ** 6]), dump.table(10 ** 6, [10 ** 6, 100])
    items = (constant(INT4, value) for value in dump.random.sample(range(max(size, 10 ** 6)), size))
    terms = [equal(left.columns[1], right.columns[0]), is_in(ident(left.columns[1]), items)]
    return dump.finish([left.columns[0], right.columns[1]], inner_join([left, right], terms))


def partitions(dump: Dump, size: int) -> str:
    """Half of the ranges go statically, and a filtered dimension chooses among the rest."""
    span, key = 10, ident(Column(2, "c1", INT4))
    bounds = (element("And", element("IsNotNull", key), compare(">=", key, constant(INT4, low)),
                      compare("<", key, constant(INT4, low + span))) for low in range(0, size * span, span))
    leaves = [dump.relation(10 ** 5, 3, element("PartConstraint", bound)) for bound in bounds]
    listed = element("Partitions", *(element("Partition", Mdid=mdid(leaf, 6)) for leaf in leaves))
    fact = dump.table(size * 10 ** 5, [10 ** 9, size * span, 1000], listed, PartitionColumns=1, PartitionTypes="r")
    dimension = dump.table(size * span, [size * span, 100], Keys=0)
    terms = [equal(fact.columns[1], dimension.columns[0]), below(fact.columns[1], size * span // 2),
             below(dimension.columns[1], 2)]
    return dump.finish([fact.columns[2], dimension.columns[1]], inner_join([fact, dimension], terms))


def union(dump: Dump, size: int) -> str:
    """A filter above UNION ALL, which has to reach every branch."""
    scans = [dump.table(rows, [rows, 100]) for rows in (dump.some_rows() for _ in range(size))]
    inputs = ";".join(",".join(str(column.number) for column in scan.columns) for scan in scans)
    outputs = scans[0].columns
    branches = element("UnionAll", described(outputs), *(scan.text for scan in scans), InputColumns=inputs,
                       CastAcrossInputs=False)
    return dump.finish(outputs, element("LogicalSelect", below(outputs[1], 10), branches))


def subqueries(dump: Dump, size: int) -> str:
    """EXISTS, NOT EXISTS and IN in turn, each correlated with its parent, and every fifth with its grandparent too."""
    scans = [dump.table(rows, [rows, 1000, 100]) for rows in (dump.some_rows() for _ in range(size + 1))]
    terms: list[str] = []
    for level in range(size, 0, -1):
        scan, parent = scans[level], scans[level - 1]
        terms.append(equal(scan.columns[1], parent.columns[0]))
        if level % 5 == 0:
            terms.append(equal(scan.columns[2], scans[level - 2].columns[2]))
        inner = element("LogicalSelect", conjunction(terms), scan.text)
        terms = [element("SubqueryAny", ident(parent.columns[2]), inner, OperatorName="=", OperatorMdid=mdid(96),
                         ColId=scan.columns[2].number) if level % 3 == 0
                 else element("SubqueryExists" if level % 3 == 1 else "SubqueryNotExists", inner)]
    return dump.finish(scans[0].columns, element("LogicalSelect", *terms, scans[0].text))


def columns(dump: Dump, size: int) -> str:
    """SELECT DISTINCT * over a join of two tables of that width."""
    scans = [dump.table(rows, [rows] + [1000] * (size - 1)) for rows in (10 ** 7, 10 ** 5)]
    outputs = scans[0].columns + scans[1].columns
    keys = element("GroupingColumns", *(element("GroupingColumn", ColId=column.number) for column in outputs))
    joined = inner_join(scans, [equal(scans[0].columns[-1], scans[1].columns[0])])
    return dump.finish(outputs, element("LogicalGroupBy", keys, element("ProjList"), joined))


class Shape(NamedTuple):
    make: Callable[[Dump, int], str]
    unit: str
    sizes: list[int]


TABLE_COUNTS = [2, 5, 10, 14, 20, 50, 100, 200, 500, 1000]
SHAPES = {shape.make.__name__: shape for shape in [
    Shape(chain, "tables", TABLE_COUNTS),
    Shape(star, "tables", TABLE_COUNTS),
    Shape(cycle, "tables", TABLE_COUNTS),
    Shape(clique, "tables", TABLE_COUNTS[:TABLE_COUNTS.index(100) + 1]),  # its text grows with the square
    Shape(one_key, "tables", TABLE_COUNTS),
    Shape(in_list, "items", [10, 100, 1000, 10000, 100000]),
    Shape(partitions, "partitions", [10, 100, 1000, 10000]),
    Shape(union, "branches", [2, 10, 100, 1000]),
    Shape(subqueries, "levels", [2, 5, 10, 20, 50]),
    Shape(columns, "columns", [2, 10, 100, 400, 1600]),
]}


def minidump(shape: str, size: int) -> str:
    return SHAPES[shape].make(Dump(), size)


def write(folder: Path, shape: str, size: int) -> Path:
    path = folder / f"{shape}-{size}.mdp"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(minidump(shape, size))
    return path


def choose(text: str) -> tuple[str, list[int]]:
    shape, dash, size = text.partition("-")
    if shape not in SHAPES or dash and not (size.isdecimal() and int(size) >= 2):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(SHAPES)}, with a size from 2 up or none")
    return shape, [int(size)] if size else SHAPES[shape].sizes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("inputs", nargs="*", type=choose, metavar="SHAPE[-SIZE]", help=", ".join(SHAPES))
    arguments = parser.parse_args()
    for shape, sizes in arguments.inputs or map(choose, SHAPES):
        for size in sizes:
            print(write(arguments.folder, shape, size))


if __name__ == "__main__":
    main()
