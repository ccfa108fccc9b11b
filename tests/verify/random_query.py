"""Random DXL queries, of the shapes on which optimizers go wrong."""
from dice import Dice
from dxl_text import (BOOL, BPCHAR, DATE, FLOAT8, INT4, INT8, NUMERIC, TEXT, Column, constant, element, ident, mdid,
                      operator, spell)
from random_config import configuration
from random_scalar import Rows, Scalars, Scope, call, draw_constant, projection
from random_schema import GENERATE_SERIES, SHIFTS, USER_COLUMNS, Table, routines, window_functions

TRUE = constant(BOOL, True)


def declare(columns):
    return element("Columns", *(element("Column", ColId=c.number, Attno=n + 1, ColName=c.name, TypeMdid=mdid(c.type))
                                for n, c in enumerate(columns)))


def numbers(columns):
    return [column.number for column in columns]


class Generator(Scalars):
    def __init__(self, dice):
        self.dialect = dice.pick(["gp7", "classic", "gp6"])
        self.host = dice.weigh({None: 70, "postgres": 30 * (self.dialect == "gp7"),
                                "gp6": 5 * (self.dialect == "classic")})
        self.favourites = dice.some(["select", "join", "group", "set", "window", "limit", "anchor", "project"], 0, 3)
        self.narrowness = dice.pick([0, 0, 80])  # how often a column is the first, which is mostly a key
        self.other_type = dice.pick([TEXT, NUMERIC, DATE, FLOAT8, BPCHAR])
        self.tables = [Table(dice.part(f"table{n}"), self.dialect, self.other_type, n) for n in range(4)]
        self.used = {}
        self.created = ""  # the metadata of a CTAS's table
        self.count = 0
        self.ctes = []  # those in scope, each with its number
        self.producers = []

    def new_column(self, type, name=None):
        self.count += 1
        return Column(self.count, name or f"x{self.count}", type)

    def describe(self, table):
        self.used[table.name] = table
        columns = [self.new_column(type, name) for name, _, type in table.columns]
        listed = [element("Column", ColId=column.number, Attno=attno, ColName=name, TypeMdid=mdid(type))
                  for column, (name, attno, type) in zip(columns, table.columns)]
        return element("TableDescriptor", element("Columns", *listed), Mdid=table.mdid, TableName=table.name), columns

    def leaf(self, dice, outer):
        kind = dice.weigh({"table": 88, "values": 5, "series": 2, "cte": 60 * bool(self.ctes)})
        if kind == "values":
            columns = [self.new_column(INT4) for _ in range(2)]
            tuples = [element("ConstTuple", *(draw_constant(dice, INT4, "Datum") for _ in columns))
                      for _ in range(dice.pick([1, 0, 2, 3]))]
            return Rows(element("LogicalConstTable", declare(columns), *tuples), columns)
        if kind == "series":
            columns = [self.new_column(INT4)]
            first = self.column(dice, Scope(outer, [], 0), INT4)
            return Rows(element("LogicalTVF", declare(columns), first, constant(INT4, 3),
                                FuncId=mdid(GENERATE_SERIES), Name="generate_series", TypeMdid=mdid(INT4)), columns)
        if kind == "cte" and self.ctes:
            number, shared = dice.pick(self.ctes)
            columns = [self.new_column(column.type) for column in shared]
            return Rows(element("LogicalCTEConsumer", CTEId=number, Columns=numbers(columns)), columns)
        table = dice.pick(self.tables)
        descriptor, columns = self.describe(table)
        segment = columns[-1:] * (table.policy == "Hash" and self.host != "postgres" and dice.chance(5))
        rows = Rows(element("LogicalForeignGet" if table.is_foreign else "LogicalGet", descriptor),
                    columns[:USER_COLUMNS] + segment)
        return self.select(dice.part("where"), rows, Scope([], outer, -1)) if dice.chance(15) else rows

    def rows(self, dice, outer, depth, leaf_weight=22):
        weights = {"leaf": leaf_weight, "first": 0, "select": 22, "join": 30, "project": 8, "group": 10, "set": 8,
                   "window": 4, "limit": 3, "expand": 1, "anchor": 1, "star": 2}
        kind = dice.weigh(weights | dict.fromkeys(self.favourites, 45)) if depth > 0 else "leaf"
        if kind == "leaf":
            return self.leaf(dice.part("leaf"), outer)
        first = self.rows(dice.part("first"), outer, depth - 1)
        return first if kind == "first" else getattr(self, kind)(dice.part(kind), first, Scope([], outer, depth - 1))

    def select(self, dice, rows, scope):
        predicate = self.predicate(dice, Scope(rows.columns, scope.outer, scope.depth + 1))
        return Rows(element("LogicalSelect", predicate, rows.dxl), rows.columns)

    def join(self, dice, left, scope):
        kind = dice.weigh({"Inner": 45, "Left": 35, "Right": 8, "Full": 12})
        inputs, columns, terms = [left], left.columns, []
        for n in range(1 + (dice.weigh({0: 6, 1: 3, 2: 1}) if kind == "Inner" else 0)):
            lateral = columns if kind in ("Inner", "Left") and dice.chance(5) else []
            inputs.append(self.rows(dice.part(f"input{n}"), scope.outer + lateral, scope.depth - n))
            terms += [self.link(dice.part(f"link{n}{k}"), columns, inputs[-1].columns)
                      for k in range(dice.weigh({0: 1, 1: 8, 2: 2}))]
            columns = columns + inputs[-1].columns
        if dice.chance(35):
            terms.append(self.predicate(dice.part("on"), scope._replace(columns=columns)))
        predicate = element("And", *terms) if len(terms) > 1 else terms[0] if terms else TRUE
        return Rows(element("LogicalJoin", *(rows.dxl for rows in inputs), predicate, JoinType=kind), columns)

    def star(self, dice, rows, scope):
        """Many joins to single tables, for the join enumerator."""
        for n in range(2 + dice.roll(4)):
            rows = self.join(dice.part(n), rows, scope._replace(depth=0))
        return rows

    def expand(self, dice, rows, scope):
        first = self.column(dice, Scope(rows.columns, scope.outer, 0), INT4)
        return self.computed(rows, [(INT4, call(GENERATE_SERIES, first, constant(INT4, 3), returns_set=True))])

    def anchor(self, dice, shared, scope):
        """WITH: the rows become a CTE, which those that are returned may read."""
        number = len(self.producers) + 1
        self.producers.append(element("LogicalCTEProducer", shared.dxl, CTEId=number, Columns=numbers(shared.columns)))
        self.ctes.append((number, shared.columns))
        rows = self.rows(dice.part("rows"), scope.outer, scope.depth + 1, leaf_weight=1)
        self.ctes.pop()
        return Rows(element("LogicalCTEAnchor", rows.dxl, CTEId=number), rows.columns)

    def computed(self, rows, values):
        columns = [self.new_column(type) for type, _ in values]
        elements = [projection(column, value) for column, (_, value) in zip(columns, values)]
        return Rows(element("LogicalProject", element("ProjList", *elements), rows.dxl), columns + rows.columns)

    def project(self, dice, rows, scope):
        scope = Scope(rows.columns, scope.outer, scope.depth + 1)
        types = [self.draw_type(dice) for _ in range(1 + dice.roll(2))]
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
        distinct_chance = dice.pick([0, 25, 90])
        calls = [self.aggregate(dice.part(n), scope, distinct_chance) for n in range(dice.roll(4) + (not keys))]
        constants = dice.some(scope.outer, 1, 1) if scope.outer and dice.chance(8) else []
        grouping = element("GroupingColumns", *(element("GroupingColumn", ColId=key.number)
                                                for key in keys + constants))
        return Rows(element("LogicalGroupBy", grouping, element("ProjList", *(projection(*pair) for pair in calls)),
                            rows.dxl), keys + [column for column, _ in calls])

    def set(self, dice, first, scope):
        tag = dice.weigh({"UnionAll": 8, "Union": 3, "Intersect": 2, "IntersectAll": 1, "Difference": 2,
                          "DifferenceAll": 1})
        types = [self.draw_type(dice) for _ in range(1 + dice.roll(2))]
        inputs = [first] + [self.rows(dice.part(n), scope.outer, scope.depth) for n in range(1 + dice.chance(15))]
        supplied = [self.supply(dice.part(f"columns{n}"), rows, Scope(rows.columns, scope.outer, 0), types)
                    for n, rows in enumerate(inputs)]
        columns, widens = supplied[0][1], INT4 in types and dice.chance(8)
        if widens:
            columns = [self.new_column(INT8) if column.type == INT4 else column for column in columns]
        return Rows(element(tag, declare(columns), *(rows.dxl for rows, _ in supplied), CastAcrossInputs=widens,
                            InputColumns=";".join(spell(numbers(chosen)) for _, chosen in supplied)), columns)

    @staticmethod
    def sorting(dice, columns):
        keys = [(column, dice.pick("<>"), dice.chance(40)) for column in columns]
        return element("SortingColumnList", *(
            element("SortingColumn", ColId=column.number, SortOperatorName=sign, SortNullsFirst=nulls_first,
                    SortOperatorMdid=mdid(operator(sign, column.type, column.type)))
            for column, sign, nulls_first in keys))

    @staticmethod
    def frame(dice):
        unit = dice.pick(["Row", "Range"])
        start = dice.pick(["UnboundedPreceding", "CurrentRow"] + ["BoundedPreceding"] * 2 * (unit == "Row"))
        end = dice.pick(["CurrentRow", "UnboundedFollowing"])
        return element("WindowFrame",
                       element("TrailingEdge", constant(INT8, 1) * start.startswith("Bounded"), TrailingBoundary=start),
                       element("LeadingEdge", LeadingBoundary=end), FrameSpec=unit, ExclusionStrategy="Nulls")

    def window(self, dice, rows, scope):
        specs, elements, columns = [], [], []
        for n in range(1 + dice.chance(30)):
            order, frame, arguments = dice.some(rows.columns, 0, 2), "", []
            if dice.chance(50):
                oid, type, arguments = self.aggregate_call(dice.part(n), scope._replace(columns=rows.columns))
                if order and dice.chance(25):
                    frame = self.frame(dice)
            elif dice.chance(20):
                oid, type = dice.pick(list(SHIFTS.values())), INT4
                arguments = [self.column(dice, Scope(rows.columns, [], 0), INT4)]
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
        """The count and the offset are numbers, DXL or None."""
        parts = [element(tag, constant(INT8, value) if isinstance(value, int) else value or "")
                 for tag, value in (("LimitCount", count), ("LimitOffset", offset))]
        return Rows(element("LogicalLimit", sorting, *parts, rows.dxl), rows.columns)

    def limit(self, dice, rows, scope):
        count = dice.pick([1, 2, 3, 5, 0, None, self.column(dice.part("count"), Scope(scope.outer, [], 0), INT8)])
        return self.limited(rows, self.sorting(dice, dice.some(rows.columns, 0, 3)), count, dice.weigh({None: 8, 1: 2}))

    def insert(self, dice, depth):
        rows = self.rows(dice.part("rows"), [], depth)
        table = dice.pick(self.tables[:3])
        rows, chosen = self.supply(dice.part("columns"), rows, Scope(rows.columns, [], 0),
                                   [type for _, _, type in table.columns[:USER_COLUMNS]])
        return element("LogicalInsert", self.describe(table)[0], rows.dxl, InsertColumns=numbers(chosen))

    def create(self, dice, depth):
        rows = self.rows(dice.part("rows"), [], depth)
        chosen = dice.some(rows.columns, 1, 3)
        policy = dice.pick(["Hash", "Random", "Replicated"])
        common = dict(Mdid=mdid(1, 5), Name="created", IsTemporary=False, StorageType="Heap", DistributionPolicy=policy,
                      DistributionColumns=[0] if policy == "Hash" else None, VarTypeModList=[-1] * len(chosen))
        default = "" if self.dialect == "gp7" else element("DefaultValue")
        stored = [element("Column", default, Name=f"c{n}", Attno=n + 1, Mdid=mdid(column.type), Nullable=True)
                  for n, column in enumerate(chosen)]
        options = element("CTASOptions", OnCommitAction="NOOP")
        self.created = element("CTASRelation", element("Columns", *stored), options, **common)
        columns = [self.new_column(column.type, f"c{n}") for n, column in enumerate(chosen)]
        return element("LogicalCTAS", declare(columns), options, rows.dxl, InsertColumns=numbers(chosen), **common)

    def change(self, dice, depth, tag):
        table = dice.pick(self.tables[:3])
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
            new, scope = numbers(old), Scope(rows.columns, [], 1)
            for n in dice.some([0, 1, 2], 1, 2):
                rows = self.computed(rows, [(INT4, self.value(dice.part(f"new{n}"), scope, INT4, 10))])
                new[n] = rows.columns[0].number
        return element(tag, self.describe(table)[0], rows.dxl, DeleteColumns=numbers(old), InsertColumns=new,
                       CtidCol=stored[-2].number, SegmentIdCol=stored[-1].number)

    def selection(self, dice, depth):
        """The root of a SELECT, and its output columns."""
        if dice.chance(18):
            rows = self.anchor(dice.part("with"), self.rows(dice.part("cte"), [], 2), Scope([], [], depth - 1))
        else:
            rows = self.rows(dice.part("rows"), [], depth, leaf_weight=1)
        outputs = rows.columns[:1] + dice.some(rows.columns, 0, 4)
        if dice.chance(15):
            rows = self.limited(rows, self.sorting(dice, dice.some(rows.columns, 1, 3)), dice.pick([None, 3]), None)
        return rows.dxl, outputs

    def query(self, dice):
        depth = 1 + dice.roll(4, [2, 6, 6, 1])
        command = dice.weigh({"select": 86, "insert": 4, "create": 2, "LogicalUpdate": 5, "LogicalDelete": 3})
        if command == "select":
            root, outputs = self.selection(dice, depth)
        elif command in ("insert", "create"):
            root, outputs = getattr(self, command)(dice, depth), []
        else:
            root, outputs = self.change(dice, depth, command), []
        return element("Query", element("OutputColumns", *map(ident, outputs)), element("CTEList", *self.producers),
                       root)


def make_minidump(seed, knobs, overrides=None):
    """The text of a minidump, and the choices that led to it."""
    dice = Dice(seed, overrides or {})
    generator = Generator(dice.part("schema"))
    query = generator.query(dice.part("query"))
    tables = "".join(table.metadata() for table in generator.used.values() or generator.tables[:1])
    metadata = element("Metadata", tables, generator.created, routines(generator.dialect), SystemIds="0.GPDB")
    steering = configuration(dice.part("configuration"), generator.dialect, generator.host, [*generator.used], knobs)
    thread = element("Thread", steering, metadata, query, Id=0)
    return f'<dxl:DXLMessage xmlns:dxl="http://greenplum.com/dxl/2010/12/">\n{thread}</dxl:DXLMessage>\n', dice.made
