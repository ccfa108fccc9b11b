"""Random DXL queries, of the shapes on which optimizers go wrong."""
from typing import NamedTuple

from dice import Dice
from dxl_text import (BOOL, INT4, INT8, SIGNS, TEXT, Column, compare, constant, element, ident, is_in, mdid, operator,
                      spell)
from random_schema import (AGGREGATES, ARITHMETIC, COLUMNS, GENERATE_SERIES, NARROW, USER_COLUMNS, WIDEN, Table,
                           configuration, routines, window_functions)

TRUE = constant(BOOL, True)


class Rows(NamedTuple):
    dxl: str
    columns: list


class Scope(NamedTuple):
    """What an expression may read, and how much deeper its subqueries may nest."""
    columns: list
    outer: list
    depth: int

    def deeper(self):
        return self._replace(depth=self.depth - 1)


def projection(column, value):
    return element("ProjElem", value, ColId=column.number, Alias=column.name)


def declare(columns):
    return element("Columns", *(element("Column", ColId=c.number, Attno=n + 1, ColName=c.name, TypeMdid=mdid(c.type))
                                for n, c in enumerate(columns)))


def numbers(columns):
    return [column.number for column in columns]


def draw_type(dice):
    return dice.weigh({INT4: 85, INT8: 8, TEXT: 7})


def draw_sign(dice):
    return SIGNS[dice.roll(len(SIGNS), [60, 8, 8, 8, 8, 8])]


def draw_constant(dice, type, tag="ConstValue"):
    return constant(type, dice.weigh({1: 4, 0: 2, 2: 4, 3: 3, 4: 2, 6: 1, None: 1}), tag)


class Scalars:
    """The half of a generator that makes expressions."""

    def column(self, dice, scope, type, outer_chance=15):
        """A column of the type, or a constant where there is none."""
        columns = [c for c in (scope.outer if dice.chance(outer_chance) else []) if c.type == type]
        columns = columns or [c for c in scope.columns if c.type == type]
        return ident(dice.pick(columns)) if columns else draw_constant(dice, type)

    def value(self, dice, scope, type, plain=60):
        def part(name):
            return self.value(dice.part(name), scope, type, 4 * plain)

        kind = dice.weigh({"column": plain, "constant": 6, "arithmetic": 8, "coalesce": 5, "case": 4, "nullif": 2,
                           "cast": 2, "subquery": 9 * (scope.depth > 0)})
        if kind == "constant":
            return draw_constant(dice, type)
        if kind == "arithmetic" and type != TEXT:
            sign = dice.weigh({"+": 5, "-": 3, "*": 2, "/": 1})
            return element("OpExpr", part(0), part(1), OperatorName=sign, OperatorMdid=mdid(ARITHMETIC[type][sign]),
                           OperatorType=mdid(type))
        if kind == "coalesce":
            return element("Coalesce", part(0), part(1), TypeMdid=mdid(type))
        if kind == "case":
            return element("If", self.predicate(dice.part("if"), scope, 2), part(0), part(1), TypeMdid=mdid(type))
        if kind == "nullif":
            return element("NullIf", part(0), part(1), OperatorMdid=mdid(operator("=", type, type)),
                           TypeMdid=mdid(type))
        if kind == "cast" and type != TEXT:
            return self.convert(self.column(dice, scope, INT4 + INT8 - type), type)
        if kind == "subquery" and scope.depth > 0:
            return self.scalar_subquery(dice.part("subquery"), scope, type)
        return self.column(dice, scope, type)

    @staticmethod
    def convert(value, type):
        if type == INT8:
            return element("Cast", value, TypeMdid=mdid(INT8), FuncId=mdid(WIDEN))
        return element("FuncExpr", value, FuncId=mdid(NARROW), FuncRetSet=False, TypeMdid=mdid(INT4))

    def link(self, dice, left, right):
        """A comparison between a column of each list."""
        type = draw_type(dice)
        other = INT4 + INT8 - type if type != TEXT and dice.chance(6) else type
        sides = [(self.column(dice, Scope(left, [], 0), type), type),
                 (self.column(dice, Scope(right, [], 0), other), other)]
        (first, first_type), (second, second_type) = sides[::-1] if dice.chance(50) else sides
        if dice.chance(5):
            return element("Not", element("IsDistinctFrom", first, second,
                                          OperatorMdid=mdid(operator("=", first_type, second_type))))
        return compare(draw_sign(dice), first, second, first_type, second_type)

    def predicate(self, dice, scope, nesting=0):
        def part(name):
            return self.predicate(dice.part(name), scope, nesting + 1)

        compound, subquery = nesting < 2, scope.depth > 0
        kind = dice.weigh({"constant": 26, "first": 0, "columns": 10, "values": 10, "null": 9, "list": 6, "distinct": 3,
                           "And": 10 * compound, "Or": 10 * compound, "Not": 5 * compound, "test": 2 * compound,
                           "exists": 12 * subquery, "quantified": 16 * subquery})
        type = draw_type(dice)
        if kind == "first":
            return part(0)
        if kind in ("And", "Or"):
            return element(kind, part(0), part(1))
        if kind in ("Not", "test"):
            return element(kind if kind == "Not" else dice.pick(["IsTrue", "IsNotTrue", "IsFalse", "IsNotFalse",
                                                                 "IsNull", "IsNotNull"]), part(0))
        if kind in ("exists", "quantified") and subquery:
            test = getattr(self, kind)(dice.part("subquery"), scope, type)
            return element("Not", test) if dice.chance(40) else test
        if kind == "columns":
            return self.link(dice, scope.columns, scope.outer if scope.outer and dice.chance(50) else scope.columns)
        if kind == "list":
            items = [draw_constant(dice, INT4) for _ in range(1 + dice.roll(3))]
            return is_in(self.column(dice, scope, INT4), items, *dice.pick([("=", "Any"), ("<>", "All"), ("<", "Any")]))
        left = self.value(dice.part("left"), scope, type)
        if kind == "null":
            return element(dice.pick(["IsNull", "IsNotNull"]), left)
        right = draw_constant(dice, type) if kind == "constant" else self.value(dice.part("right"), scope, type, 15)
        if kind == "distinct":
            return element("IsDistinctFrom", left, right, OperatorMdid=mdid(operator("=", type, type)))
        return compare(dice.pick(SIGNS), left, right, type, type)

    def subquery(self, dice, scope):
        """Rows that are mostly correlated, and the scope of an expression over them."""
        outer = scope.columns + scope.outer if dice.chance(75) else []
        rows = self.rows(dice.part("rows"), outer, scope.depth - 1)
        if outer and dice.chance(70):
            rows = Rows(element("LogicalSelect", self.link(dice.part("link"), rows.columns, outer), rows.dxl),
                        rows.columns)
        if dice.chance(15):
            rows = dice.pick([self.group, self.limit, self.project])(dice.part("top"), rows, Scope([], outer, 0))
        return rows, Scope(rows.columns, outer, 0)

    def exists(self, dice, scope, _):
        return element("SubqueryExists", self.subquery(dice, scope)[0].dxl)

    def quantified(self, dice, scope, type):
        rows, inner = self.subquery(dice, scope)
        rows, (result,) = self.supply(dice.part("result"), rows, inner, [type])
        sign, tag = dice.weigh({("=", "Any"): 6, ("<>", "All"): 2, ("<", "Any"): 1, (">=", "All"): 1, ("=", "All"): 1})
        return element("Subquery" + tag, self.value(dice.part("left"), scope.deeper(), type), rows.dxl,
                       OperatorName=sign, OperatorMdid=mdid(operator(sign, type, type)), ColId=result.number)

    def scalar_subquery(self, dice, scope, type):
        rows, inner = self.subquery(dice, scope)
        kind = dice.weigh({"plain": 2, "aggregate": 7, "limit": 1})
        if kind == "aggregate":
            column, call = self.aggregate(dice.part("call"), inner)
            rows = Rows(element("LogicalGroupBy", element("GroupingColumns"),
                                element("ProjList", projection(column, call)), rows.dxl), [column])
        rows, (result,) = self.supply(dice.part("result"), rows, inner._replace(columns=rows.columns), [type])
        if kind == "limit":
            rows = self.limited(rows, self.sorting(dice, [result]), 1, None)
        return element("ScalarSubquery", rows.dxl, ColId=result.number)

    def aggregate_call(self, dice, scope):
        """Its oid, result type and arguments."""
        name, type = dice.pick(list(AGGREGATES) + [("count", None), ("sum", INT4)])
        arguments = [self.value(dice.part("argument"), scope._replace(outer=[]), type)] if type else []
        return *AGGREGATES[name, type], arguments

    def aggregate(self, dice, scope):
        oid, type, arguments = self.aggregate_call(dice, scope)
        distinct = bool(arguments) and dice.chance(25)
        if self.dialect != "classic":
            lists = {"aggargs": arguments, "aggdirectargs": [], "aggorder": [], "aggdistinct": []}
            arguments = [element("ValuesList", *items, ParamType=kind) for kind, items in lists.items()]
        return self.new_column(type), element("AggFunc", *arguments, AggMdid=mdid(oid), AggDistinct=distinct,
                                              AggStage="Normal", AggKind=None if self.dialect == "classic" else "n",
                                              AggArgTypes="" if self.dialect == "gp7" else None)


class Generator(Scalars):
    def __init__(self, dice):
        self.dialect = dice.pick(["gp7", "classic", "gp6"])
        self.tables = [Table(dice.part(f"table{n}"), self.dialect, n) for n in range(4)]
        self.used = {}
        self.count = 0
        self.ctes = []

    def new_column(self, type, name=None):
        self.count += 1
        return Column(self.count, name or f"x{self.count}", type)

    def describe(self, table):
        self.used[table.name] = table
        columns = [self.new_column(type, name) for name, _, type in COLUMNS]
        listed = [element("Column", ColId=column.number, Attno=attno, ColName=name, TypeMdid=mdid(type))
                  for column, (name, attno, type) in zip(columns, COLUMNS)]
        return element("TableDescriptor", element("Columns", *listed), Mdid=table.mdid, TableName=table.name), columns

    def leaf(self, dice):
        kind = dice.weigh({"table": 88, "values": 5, "series": 2, "cte": 60 * bool(self.ctes)})
        if kind == "values":
            columns = [self.new_column(INT4) for _ in range(2)]
            tuples = [element("ConstTuple", *(draw_constant(dice, INT4, "Datum") for _ in columns))
                      for _ in range(dice.pick([1, 0, 2, 3]))]
            return Rows(element("LogicalConstTable", declare(columns), *tuples), columns)
        if kind == "series":
            columns = [self.new_column(INT4)]
            return Rows(element("LogicalTVF", declare(columns), constant(INT4, 1), constant(INT4, 3),
                                FuncId=mdid(GENERATE_SERIES), Name="generate_series", TypeMdid=mdid(INT4)), columns)
        if kind == "cte" and self.ctes:
            number = dice.roll(len(self.ctes))
            columns = [self.new_column(column.type) for column in self.ctes[number].columns]
            return Rows(element("LogicalCTEConsumer", CTEId=number + 1, Columns=numbers(columns)), columns)
        descriptor, columns = self.describe(dice.pick(self.tables))
        return Rows(element("LogicalGet", descriptor), columns[:USER_COLUMNS])

    def rows(self, dice, outer, depth, leaf_weight=22):
        kind = dice.weigh({"leaf": leaf_weight, "first": 0, "select": 22, "join": 30, "project": 8, "group": 10,
                           "set": 8, "window": 4, "limit": 3}) if depth > 0 else "leaf"
        if kind == "leaf":
            return self.leaf(dice.part("leaf"))
        first = self.rows(dice.part("first"), outer, depth - 1)
        return first if kind == "first" else getattr(self, kind)(dice.part(kind), first, Scope([], outer, depth - 1))

    def select(self, dice, rows, scope):
        predicate = self.predicate(dice, Scope(rows.columns, scope.outer, scope.depth + 1))
        return Rows(element("LogicalSelect", predicate, rows.dxl), rows.columns)

    def join(self, dice, left, scope):
        kind = dice.weigh({"Inner": 45, "Left": 35, "Right": 8, "Full": 12})
        inputs, columns, terms = [left], left.columns, []
        for n in range(1 + (dice.weigh({0: 6, 1: 3, 2: 1}) if kind == "Inner" else 0)):
            inputs.append(self.rows(dice.part(f"input{n}"), scope.outer, scope.depth - n))
            terms += [self.link(dice.part(f"link{n}{k}"), columns, inputs[-1].columns)
                      for k in range(dice.weigh({0: 1, 1: 8, 2: 2}))]
            columns = columns + inputs[-1].columns
        if dice.chance(35):
            terms.append(self.predicate(dice.part("on"), scope._replace(columns=columns)))
        predicate = element("And", *terms) if len(terms) > 1 else terms[0] if terms else TRUE
        return Rows(element("LogicalJoin", *(rows.dxl for rows in inputs), predicate, JoinType=kind), columns)

    def computed(self, rows, values):
        columns = [self.new_column(type) for type, _ in values]
        elements = [projection(column, value) for column, (_, value) in zip(columns, values)]
        return Rows(element("LogicalProject", element("ProjList", *elements), rows.dxl), columns + rows.columns)

    def project(self, dice, rows, scope):
        scope = Scope(rows.columns, scope.outer, scope.depth + 1)
        types = [draw_type(dice) for _ in range(1 + dice.roll(2))]
        return self.computed(rows, [(type, self.value(dice.part(n), scope, type, 4)) for n, type in enumerate(types)])

    def supply(self, dice, rows, scope, types):
        """The rows, with a different column for each of these types, and those columns."""
        chosen = []
        for n, type in enumerate(types):
            fitting = [column for column in rows.columns if column.type == type and column not in chosen]
            others = [column for column in rows.columns if {column.type, type} == {INT4, INT8}]
            if not fitting and others:
                rows = self.computed(rows, [(type, self.convert(ident(others[0]), type))])
            elif not fitting or dice.chance(12):
                rows = self.computed(rows, [(type, self.value(dice.part(n), scope, type, 10))])
            else:
                chosen.append(dice.pick(fitting))
                continue
            chosen.append(rows.columns[0])
        return rows, chosen

    def group(self, dice, rows, scope):
        keys = dice.some(rows.columns, 1, 2) if dice.chance(75) else []
        scope = scope._replace(columns=rows.columns)
        calls = [self.aggregate(dice.part(n), scope) for n in range(dice.roll(3) + (not keys))]
        grouping = element("GroupingColumns", *(element("GroupingColumn", ColId=key.number) for key in keys))
        return Rows(element("LogicalGroupBy", grouping, element("ProjList", *(projection(*call) for call in calls)),
                            rows.dxl), keys + [column for column, _ in calls])

    def set(self, dice, first, scope):
        tag = dice.weigh({"UnionAll": 8, "Union": 3, "Intersect": 2, "IntersectAll": 1, "Difference": 2,
                          "DifferenceAll": 1})
        types = [draw_type(dice) for _ in range(1 + dice.roll(2))]
        inputs = [first] + [self.rows(dice.part(n), scope.outer, scope.depth) for n in range(1 + dice.chance(15))]
        supplied = [self.supply(dice.part(f"columns{n}"), rows, Scope(rows.columns, scope.outer, 0), types)
                    for n, rows in enumerate(inputs)]
        columns = supplied[0][1]
        return Rows(element(tag, declare(columns), *(rows.dxl for rows, _ in supplied), CastAcrossInputs=False,
                            InputColumns=";".join(spell(numbers(chosen)) for _, chosen in supplied)), columns)

    @staticmethod
    def sorting(dice, columns):
        keys = [(column, dice.pick("<>"), dice.chance(40)) for column in columns]
        return element("SortingColumnList", *(
            element("SortingColumn", ColId=column.number, SortOperatorName=sign, SortNullsFirst=nulls_first,
                    SortOperatorMdid=mdid(operator(sign, column.type, column.type)))
            for column, sign, nulls_first in keys))

    def window(self, dice, rows, scope):
        specs, elements, columns = [], [], []
        for n in range(1 + dice.chance(30)):
            order, frame, arguments = dice.some(rows.columns, 0, 2), "", []
            if dice.chance(50):
                oid, type, arguments = self.aggregate_call(dice.part(n), scope._replace(columns=rows.columns))
                if order and dice.chance(25):
                    frame = element("WindowFrame",
                                    element("TrailingEdge", constant(INT8, 1), TrailingBoundary="BoundedPreceding"),
                                    element("LeadingEdge", LeadingBoundary="CurrentRow"),
                                    FrameSpec="Row", ExclusionStrategy="Nulls")
            else:
                oid, type = dice.pick(list(window_functions(self.dialect).values())[::-1]), INT8
            specs.append(element("WindowSpec", self.sorting(dice, order) if order else "", frame,
                                 PartitionColumns=numbers(dice.some(rows.columns, 0, 2))))
            columns.append(self.new_column(type))
            elements.append(projection(columns[-1], element(
                "WindowFunc", *arguments, Mdid=mdid(oid), TypeMdid=mdid(type), Distinct=False, WindowStarArg=False,
                WindowSimpleAgg=False, WindowStrategy="Immediate", WinSpecPos=n)))
        elements += [projection(column, ident(column)) for column in rows.columns]
        return Rows(element("LogicalWindow", element("WindowSpecList", *specs), element("ProjList", *elements),
                            rows.dxl), columns + rows.columns)

    @staticmethod
    def limited(rows, sorting, count, offset):
        parts = [element(tag, "" if value is None else constant(INT8, value))
                 for tag, value in (("LimitCount", count), ("LimitOffset", offset))]
        return Rows(element("LogicalLimit", sorting, *parts, rows.dxl), rows.columns)

    def limit(self, dice, rows, _):
        return self.limited(rows, self.sorting(dice, dice.some(rows.columns, 0, 3)), dice.pick([1, 2, 3, 5, 0]),
                            dice.weigh({None: 8, 1: 2}))

    def insert(self, dice, depth):
        rows = self.rows(dice.part("rows"), [], depth)
        rows, chosen = self.supply(dice.part("columns"), rows, Scope(rows.columns, [], 0),
                                   [type for _, _, type in COLUMNS[:USER_COLUMNS]])
        return element("LogicalInsert", self.describe(dice.pick(self.tables))[0], rows.dxl,
                       InsertColumns=numbers(chosen))

    def change(self, dice, depth, tag):
        table = dice.pick(self.tables)
        descriptor, stored = self.describe(table)
        old = stored[:USER_COLUMNS]
        rows = Rows(element("LogicalGet", descriptor), old)
        if dice.chance(30):
            other = self.rows(dice.part("other"), [], depth - 2)
            link = self.link(dice.part("link"), old, other.columns)
            rows = Rows(element("LogicalJoin", rows.dxl, other.dxl, link, JoinType="Inner"), old + other.columns)
        if dice.chance(70):
            rows = self.select(dice.part("where"), rows, Scope([], [], depth - 2))
        new = None
        if tag == "LogicalUpdate":
            place = dice.roll(3)
            rows = self.computed(rows, [(INT4, self.value(dice.part("new"), Scope(rows.columns, [], 1), INT4, 10))])
            new = numbers(old[:place] + rows.columns[:1] + old[place + 1:])
        return element(tag, self.describe(table)[0], rows.dxl, DeleteColumns=numbers(old), InsertColumns=new,
                       CtidCol=stored[-2].number, SegmentIdCol=stored[-1].number)

    def query(self, dice):
        depth = 1 + dice.roll(4, [2, 6, 6, 1])
        command = dice.weigh({"select": 88, "insert": 4, "LogicalUpdate": 5, "LogicalDelete": 3})
        if command != "select":
            root = self.insert(dice, depth) if command == "insert" else self.change(dice, depth, command)
            return element("Query", element("OutputColumns"), element("CTEList"), root)
        for n in range(dice.weigh({0: 82, 1: 14, 2: 4})):
            self.ctes.append(self.rows(dice.part(f"cte{n}"), [], 2))
        rows = self.rows(dice.part("rows"), [], depth, leaf_weight=1)
        root = rows.dxl
        outputs = rows.columns[:1] + dice.some(rows.columns, 0, 4)
        if dice.chance(15):
            root = self.limited(rows, self.sorting(dice, dice.some(rows.columns, 1, 3)), dice.pick([None, 3]), None).dxl
        producers = [element("LogicalCTEProducer", cte.dxl, CTEId=n + 1, Columns=numbers(cte.columns))
                     for n, cte in enumerate(self.ctes)]
        for number in range(len(self.ctes), 0, -1):
            root = element("LogicalCTEAnchor", root, CTEId=number)
        return element("Query", element("OutputColumns", *map(ident, outputs)), element("CTEList", *producers), root)


def make_minidump(seed, overrides=None):
    """The text of a minidump, and the choices that led to it."""
    dice = Dice(seed, overrides or {})
    generator = Generator(dice.part("schema"))
    query = generator.query(dice.part("query"))
    tables = "".join(table.metadata() for table in generator.used.values() or generator.tables[:1])
    thread = element("Thread", configuration(dice.part("configuration"), generator.dialect),
                     element("Metadata", tables, routines(generator.dialect), SystemIds="0.GPDB"), query, Id=0)
    return f'<dxl:DXLMessage xmlns:dxl="http://greenplum.com/dxl/2010/12/">\n{thread}</dxl:DXLMessage>\n', dice.made
