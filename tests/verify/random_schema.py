"""Random tables, with their metadata in one of the three dialects."""
from dxl_text import BOOL, INT4, INT8, TEXT, TID, Column, compare, constant, element, ident, is_in, mdid, spell

COLUMNS = [("a", 1, INT4), ("b", 2, INT4), ("c", 3, INT4), ("d", 4, INT8), ("e", 5, TEXT),
           ("ctid", -1, TID), ("gp_segment_id", -7, INT4)]
USER_COLUMNS = 5
ARITHMETIC = {INT4: {"+": 551, "-": 555, "*": 514, "/": 528}, INT8: {"+": 684, "-": 685, "*": 686, "/": 687}}
AGGREGATES = {("count", None): (2803, INT8), ("count", INT4): (2147, INT8), ("count", TEXT): (2147, INT8),
              ("sum", INT4): (2108, INT8), ("min", INT4): (2132, INT4), ("max", INT4): (2116, INT4),
              ("min", INT8): (2131, INT8), ("max", INT8): (2115, INT8), ("max", TEXT): (2129, TEXT)}
GENERATE_SERIES, WIDEN, NARROW = 1067, 481, 480


def stored(place):
    """A column as constraints name it."""
    return ident(Column(place + 1, COLUMNS[place][0], COLUMNS[place][2]))


class Table:
    def __init__(self, dice, dialect, number):
        self.dialect, self.name, self.oid = dialect, f"t{number}", 20000 + 100 * number
        self.mdid = self.identify(0, 6)
        single = "CoordinatorOnly" if dialect == "gp7" else "MasterOnly"
        self.policy = dice.weigh({"Hash": 60, "Random": 15, "Replicated": 18, single: 7})
        self.distribution = dice.some([0, 1, 2, 3, 4], 1, 2) if dice.chance(45) else [0]
        self.rows = dice.pick([1000, 1, 30, 100000, 50000000])
        self.not_null = [place for place in range(USER_COLUMNS) if dice.chance(25)]
        self.key = self.distribution if dice.chance(30) else None
        self.indexes = [(dice.weigh({"B-tree": 3, "Bitmap": 1}), dice.some([0, 1, 2], 1, 2))
                        for _ in range(dice.weigh({0: 5, 1: 3, 2: 2}))]
        self.check = compare(dice.pick([">", "<>", "<="]), stored(dice.roll(3)), constant(INT4, 2))
        self.has_check = dice.chance(20)
        levels = dice.weigh({0: 65, 1: 27, 2: 8}) if self.policy in ("Hash", "Random") else 0
        first = dice.roll(3)
        self.partition_keys = [(first + 1) % 3, first][:min(levels, 1) if dialect == "gp7" else levels]
        self.partition_kinds = [dice.pick("rl") for _ in self.partition_keys]
        self.has_default = dice.chance(50)

    def identify(self, offset, kind):
        return mdid(self.oid + offset, 0 if self.dialect == "classic" else kind)

    def leaf_bounds(self):
        key = stored(self.partition_keys[0])
        if self.partition_kinds[0] == "l":
            tests = [[is_in(key, [constant(INT4, n) for n in values])] for values in ([0, 4], [1], [2, 3, 7])]
        else:
            tests = [[compare(">=", key, constant(INT4, low)), compare("<", key, constant(INT4, high))]
                     for low, high in ((0, 2), (2, 3), (3, 5), (6, 9))]
        bounds = [element("And", element("IsNotNull", key), *test) for test in tests]
        return bounds + [element("Not", element("Or", *bounds))] * self.has_default

    def relation(self, identity, name, *children, **attributes):
        default = "" if self.dialect == "gp7" else element("DefaultValue")
        columns = [element("Column", default, Name=column, Attno=attno, Mdid=mdid(type), ColWidth=4,
                           Nullable=attno > 0 and place not in self.not_null)
                   for place, (column, attno, type) in enumerate(COLUMNS)]
        keys = [list(dict.fromkeys(self.key + self.partition_keys))] if self.key else []
        keys += [] if self.partition_keys else [[6, 5]]
        return element("Relation", element("Columns", *columns), *children, Mdid=identity, Name=name,
                       IsTemporary=False, StorageType="Heap", DistributionPolicy=self.policy,
                       Keys=";".join(map(spell, keys)) or None,
                       DistributionColumns=self.distribution if self.policy == "Hash" else None, **attributes)

    def part_constraint(self):
        levels = list(range(len(self.partition_keys))) if self.has_default else []
        return element("PartConstraint", constant(BOOL, True), DefaultPartition=levels, Unbounded=True)

    def index(self, number):
        kind, keys = self.indexes[number]
        families = element("Opfamilies", *[element("Opfamily", Mdid=mdid(1976))] * len(keys))
        common = dict(Mdid=self.identify(50 + number, 7), Name=f"{self.name}_index{number}", IsClustered=False,
                      IndexType=kind, IndexItemType=mdid(2283), KeyColumns=keys)
        if self.dialect == "gp7":
            return element("Index", families, **common, IncludedColumns=[], AmCanOrder=kind == "B-tree",
                           ReturnableColumns=keys if kind == "B-tree" else [],
                           SortDirection=["ASC"] * len(keys), NullsDirection=["LAST"] * len(keys))
        return element("Index", families, self.part_constraint() if self.partition_keys else "", **common,
                       IncludedColumns=list(range(len(COLUMNS))))

    def metadata(self):
        indexes = [element("IndexInfo", Mdid=self.identify(50 + n, 7), IsPartial=False)
                   for n in range(len(self.indexes))]
        checks = [element("CheckConstraint", Mdid=self.identify(90, 8))] * self.has_check
        parts = [element("IndexInfoList", *indexes), element("CheckConstraints", *checks)]
        objects = [self.index(n) for n in range(len(self.indexes))]
        objects += [element("CheckConstraint", self.check, Mdid=self.identify(90, 8), Name=f"{self.name}_check",
                            RelationMdid=self.mdid)] * self.has_check
        if self.partition_keys and self.dialect == "gp7":
            leaves = {self.identify(1 + n, 6): bounds for n, bounds in enumerate(self.leaf_bounds())}
            objects += [self.relation(leaf, f"{self.name}_part{n}", element("PartConstraint", leaves[leaf]))
                        for n, leaf in enumerate(leaves)]
            parts.append(element("Partitions", *(element("Partition", Mdid=leaf) for leaf in leaves)))
        elif self.partition_keys:
            parts.append(self.part_constraint())
        objects.append(self.relation(self.mdid, self.name, *parts, PartitionColumns=self.partition_keys or None,
                                     PartitionTypes=self.partition_kinds or None))
        objects.append(element("RelationStatistics", Mdid=mdid(self.oid, 2), Name=self.name, Rows=self.rows,
                               RelPages=1 + self.rows // 100, RelAllVisible=1 + self.rows // 100))
        return "".join(objects)


def window_functions(dialect):
    if dialect == "classic":
        return {"row_number": 7000, "rank": 7001, "dense_rank": 7002}
    return {"row_number": 3100, "rank": 3101, "dense_rank": 3102}


def function(oid, name, result, returns_set=False, strict=True):
    return element("GPDBFunc", element("ResultType", Mdid=mdid(result)), Mdid=mdid(oid), Name=name,
                   ReturnsSet=returns_set, Stability="Immutable", IsStrict=strict)


def routines(dialect):
    """Those that queries use, besides the comparisons that every catalog has."""
    objects = [function(GENERATE_SERIES, "generate_series", INT4, returns_set=True), function(WIDEN, "int8", INT8),
               function(NARROW, "int4", INT4)]
    objects += [function(oid, name, INT8, strict=False) for name, oid in window_functions(dialect).items()]
    for type, operators in ARITHMETIC.items():
        types = [element(tag, Mdid=mdid(type)) for tag in ("LeftType", "RightType", "ResultType")]
        objects += [element("GPDBScalarOp", *types, Mdid=mdid(oid), Name=sign, ComparisonType="Other",
                            ReturnsNullOnNullInput=True) for sign, oid in operators.items()]
    for oid, (name, type) in {oid: (name, type) for (name, _), (oid, type) in AGGREGATES.items()}.items():
        objects.append(element("GPDBAgg", element("ResultType", Mdid=mdid(type)),
                               element("IntermediateResultType", Mdid=mdid(type)), Mdid=mdid(oid), Name=name,
                               IsSplittable=True, HashAggCapable=True))
    return "".join(objects)


def configuration(dice, dialect):
    """The number of segments, and some trace flags that push the optimizer towards other plans."""
    unusual = [[102029, 102046, 102048, 102053, 102054], [102055], [103015], [103021], [102004, 102006], [103004],
               [102002, 102003, 102073, 102144, 102146], [103002], [103006]]
    flags = [103027, 106000] + [flag for group in unusual if dice.chance(9) for flag in group]
    oids = window_functions(dialect)
    return element("OptimizerConfig", element("CTEConfig", CTEInliningCutoff=dice.pick([0, 2])),
                   element("WindowOids", RowNumber=oids["row_number"], Rank=oids["rank"]),
                   element("CostModelConfig", CostModelType=1, SegmentsForCosting=dice.pick([2, 3, 3, 8])),
                   element("PlanHint") if dialect == "gp7" else "", element("TraceFlags", Value=sorted(flags)))
