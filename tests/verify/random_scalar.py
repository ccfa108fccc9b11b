"""Random expressions, with their subqueries and aggregates."""
from typing import NamedTuple

from dxl_text import INT4, INT8, SIGNS, compare, element, ident, is_in, mdid, operator
from random_schema import AGGREGATES, ARITHMETIC, LAX, LAX_TEST, NARROW, STRICT, USER_EQUALS, VOLATILE, WIDEN, literal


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


def call(oid, *arguments, returns_set=False):
    return element("FuncExpr", *arguments, FuncId=mdid(oid), FuncRetSet=returns_set, TypeMdid=mdid(INT4))


def draw_sign(dice):
    return SIGNS[dice.roll(len(SIGNS), [60, 8, 8, 8, 8, 8])]


def draw_operator(dice, sign, left_type, right_type):
    """Its name and oid. It may be a user's in place of the one asked for."""
    unusual = left_type == right_type == INT4
    return dice.weigh({(sign, operator(sign, left_type, right_type)): 92, ("|=|", USER_EQUALS): 5 * unusual,
                       ("<?>", LAX_TEST): 3 * unusual})


def draw_constant(dice, type, tag="ConstValue"):
    return literal(type, dice.weigh({1: 4, 0: 2, 2: 4, 3: 3, 4: 2, 6: 1, None: 1}), tag)


class Scalars:
    """The half of a generator that makes expressions."""

    def draw_type(self, dice):
        return dice.weigh({INT4: 82, INT8: 8, self.other_type: 10})

    def column(self, dice, scope, type, outer_chance=15):
        """A column of the type, or a constant where there is none."""
        columns = [c for c in (scope.outer if dice.chance(outer_chance) else []) if c.type == type]
        columns = columns or [c for c in scope.columns if c.type == type]
        if dice.chance(self.narrowness):
            columns = [column for column in columns if column.name not in "bc"] or columns
        return ident(dice.pick(columns)) if columns else draw_constant(dice, type)

    def value(self, dice, scope, type, plain=60):
        def part(name):
            return self.value(dice.part(name), scope, type, 4 * plain)

        kind = dice.weigh({"column": plain, "constant": 6, "arithmetic": 8, "coalesce": 5, "case": 4, "nullif": 2,
                           "cast": 2, "function": 3, "switch": 1, "parameter": self.dialect == "gp7",
                           "subquery": 9 * (scope.depth > 0)})
        if kind == "constant":
            return draw_constant(dice, type)
        if kind == "arithmetic" and type in ARITHMETIC:
            sign = dice.weigh({"+": 5, "-": 3, "*": 2, "/": 1})
            return element("OpExpr", part(0), part(1), OperatorName=sign, OperatorMdid=mdid(ARITHMETIC[type][sign]),
                           OperatorType=mdid(type))
        if kind == "coalesce":
            return element("Coalesce", part(0), part(1), TypeMdid=mdid(type))
        if kind == "case":
            return element("If", self.predicate(dice.part("if"), scope, 2), part(0), part(1), TypeMdid=mdid(type))
        if kind == "function" and type == INT4:
            return call(dice.weigh({STRICT: 4, LAX: 4, VOLATILE: 1}), part(0))
        if kind == "parameter" and type == INT4:
            return element("ExtParam", ParamId=1 + dice.roll(2), TypeMdid=mdid(INT4))
        if kind == "switch":
            case = element("SwitchCase", draw_constant(dice, INT4), part(0))
            return element("Switch", self.column(dice, scope, INT4), case, part(1) * dice.roll(2), TypeMdid=mdid(type))
        if kind == "nullif":
            return element("NullIf", part(0), part(1), OperatorMdid=mdid(operator("=", type, type)),
                           TypeMdid=mdid(type))
        if kind == "cast" and type in ARITHMETIC:
            return self.convert(self.column(dice, scope, INT4 + INT8 - type), type)
        if kind == "subquery" and scope.depth > 0:
            return self.scalar_subquery(dice.part("subquery"), scope, type)
        return self.column(dice, scope, type)

    @staticmethod
    def convert(value, type):
        if type == INT8:
            return element("Cast", value, TypeMdid=mdid(INT8), FuncId=mdid(WIDEN))
        return call(NARROW, value)

    def link(self, dice, left, right):
        """A comparison between a column of each list."""
        type = self.draw_type(dice)
        other = INT4 + INT8 - type if type in ARITHMETIC and dice.chance(6) else type
        sides = [(self.column(dice, Scope(left, [], 0), type), type),
                 (self.column(dice, Scope(right, [], 0), other), other)]
        (first, first_type), (second, second_type) = sides[::-1] if dice.chance(50) else sides
        if dice.chance(5):
            return element("Not", element("IsDistinctFrom", first, second,
                                          OperatorMdid=mdid(operator("=", first_type, second_type))))
        sign, oid = draw_operator(dice, draw_sign(dice), first_type, second_type)
        return element("Comparison", first, second, ComparisonOperator=sign, OperatorMdid=mdid(oid))

    def predicate(self, dice, scope, nesting=0):
        def part(name):
            return self.predicate(dice.part(name), scope, nesting + 1)

        compound, subquery = nesting < 2, scope.depth > 0
        kind = dice.weigh({"constant": 26, "first": 0, "columns": 10, "values": 10, "null": 9, "list": 6, "distinct": 3,
                           "And": 10 * compound, "Or": 10 * compound, "Not": 5 * compound, "test": 2 * compound,
                           "factor": 2 * (compound and not subquery), "exists": 12 * subquery,
                           "quantified": 16 * subquery})
        type = self.draw_type(dice)
        if kind == "first":
            return part(0)
        if kind in ("And", "Or"):
            return element(kind, part(0), part(1))
        if kind == "factor":
            return element("Or", element("And", part(0), part(1)), element("And", part(2), part(0)))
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
        sign, oid = draw_operator(dice, sign, type, type)
        return element("Subquery" + tag, self.value(dice.part("left"), scope.deeper(), type), rows.dxl,
                       OperatorName=sign, OperatorMdid=mdid(oid), ColId=result.number)

    def scalar_subquery(self, dice, scope, type):
        rows, inner = self.subquery(dice, scope)
        kind = dice.weigh({"plain": 2, "aggregate": 7, "limit": 1})
        if kind == "aggregate":
            column, value = self.aggregate(dice.part("call"), inner)
            rows = Rows(element("LogicalGroupBy", element("GroupingColumns"),
                                element("ProjList", projection(column, value)), rows.dxl), [column])
        rows, (result,) = self.supply(dice.part("result"), rows, inner._replace(columns=rows.columns), [type])
        if kind == "limit":
            rows = self.limited(rows, self.sorting(dice, [result]), 1, None)
        return element("ScalarSubquery", rows.dxl, ColId=result.number)

    def aggregate_call(self, dice, scope):
        """Its oid, result type and arguments."""
        fitting = [key for key, (_, result) in AGGREGATES.items() if result in (INT4, INT8, self.other_type)]
        name, type = dice.pick(fitting + [("count", None), ("sum", INT4)])
        arguments = [self.value(dice.part("argument"), scope._replace(outer=[]), type)] if type else []
        return *AGGREGATES[name, type], arguments

    def aggregate(self, dice, scope, distinct_chance=20):
        oid, type, arguments = self.aggregate_call(dice, scope)
        distinct = bool(arguments) and dice.chance(distinct_chance)
        if self.dialect != "classic":
            lists = {"aggargs": arguments, "aggdirectargs": [], "aggorder": [], "aggdistinct": []}
            if self.host == "postgres" and dice.chance(15):
                lists["aggfilter"] = [self.predicate(dice.part("filter"), Scope(scope.columns, [], 0))]
            arguments = [element("ValuesList", *items, ParamType=kind) for kind, items in lists.items()]
        return self.new_column(type), element("AggFunc", *arguments, AggMdid=mdid(oid), AggDistinct=distinct,
                                              AggStage="Normal", AggKind=None if self.dialect == "classic" else "n",
                                              AggArgTypes="" if self.dialect == "gp7" else None)
