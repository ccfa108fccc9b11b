"""SQL expressions as DXL. Nothing is simplified, and only literals and varchar are cast without being told."""
from typing import NamedTuple

from catalog import CALLS, CASTS, COLLATIONS, FUNCTIONS, OPERATORS, TYPES, VARCHAR
from dxl_text import BOOL, INT4, INT8, SIGNS, TEXT, constant, element, mdid
from random_schema import ARITHMETIC, literal, window_functions
from tokens import CaseError

TESTS = {"null": "IsNull", "not null": "IsNotNull", "true": "IsTrue", "not true": "IsNotTrue", "false": "IsFalse",
         "not false": "IsNotFalse"}
BOUNDARIES = {"unbounded preceding": "UnboundedPreceding", "unbounded following": "UnboundedFollowing",
              "current row": "CurrentRow", "preceding": "BoundedPreceding", "following": "BoundedFollowing"}


class Value(NamedTuple):
    dxl: str
    type: int = BOOL
    name: str = ""
    number: int = 0  # the ColId of a column
    table: str = ""
    collation: int | None = None
    literal: tuple = ()  # holds the number, or None, of a literal that takes its type from its surroundings


def column(number, name, type, table="", collation=None):
    dxl = element("Ident", ColId=number, ColName=name, TypeMdid=mdid(type), Collation=collation)
    return Value(dxl, type, name, number, table, collation)


def cast(value, type):
    if value.type == type:
        return value
    if value.literal:
        return Value(literal(type, *value.literal) if type != BOOL else constant(BOOL, None), type)
    if (value.type, type) not in CASTS:
        return Value(element("CoerceViaIO", value.dxl, TypeMdid=mdid(type)), type)
    return Value(element("Cast", value.dxl, TypeMdid=mdid(type), FuncId=mdid(CASTS[value.type, type])), type)


def unify(*values):
    """Literals take the type of the first value that is none."""
    values = [cast(value, TEXT) if value.type == VARCHAR else value for value in values]
    type = next((value.type for value in values if not value.literal), values[0].type)
    return [cast(value, type) if value.literal else value for value in values]


def comparison(sign, left, right):
    """The attributes that name the operator."""
    if sign not in OPERATORS.get((left.type, right.type), ()):
        raise CaseError(f"no {sign} between the types {left.type} and {right.type}")
    return dict(OperatorMdid=mdid(OPERATORS[left.type, right.type][sign]), Collation=left.collation or right.collation)


def compare(sign, left, right):
    collation = left.collation or right.collation
    left, right = unify(left, right)
    return Value(element("Comparison", left.dxl, right.dxl, ComparisonOperator=sign,
                         **comparison(sign, left._replace(collation=collation), right)))


def negate(value, negated=True):
    return Value(element("Not", value.dxl)) if negated else value


class Scalars:
    """The half of a translator that reads expressions. `scopes` lists the visible columns, innermost last."""

    def __init__(self, tokens, dialect, scopes):
        self.tokens, self.dialect, self.scopes = tokens, dialect, scopes

    def expression(self):
        return self.connected("or", lambda: self.connected("and", self.negation))

    def connected(self, word, read):
        terms = [read()]
        while self.tokens.take(word):
            terms.append(read())
        return Value(element(word.title(), *(term.dxl for term in terms))) if terms[1:] else terms[0]

    def negation(self):
        return negate(self.negation()) if self.tokens.take("not") else self.test(self.relation())

    def test(self, value):
        tokens = self.tokens
        if phrase := tokens.take_any("is distinct from", "is not distinct from"):
            left, right = unify(value, self.sum())
            distinct = element("IsDistinctFrom", left.dxl, right.dxl, **comparison("=", left, right))
            return negate(Value(distinct), "not" in phrase)
        return Value(element(TESTS[tokens.expect(*TESTS)], value.dxl)) if tokens.take("is") else value

    def relation(self):
        left, tokens = self.sum(), self.tokens
        if phrase := tokens.take_any("in", "not in"):
            return self.quantified(left, *(("=", "Any") if phrase == "in" else ("<>", "All")))
        sign = tokens.take_any(*SIGNS, "~=")
        if quantifier := sign and tokens.take_any("any", "all"):
            return self.quantified(left, sign, quantifier.title())
        return compare(sign, left, self.sum()) if sign else left

    def quantified(self, left, sign, quantifier):
        if self.starts_query():
            rows = self.tokens.enclosed(self.query)
            left, result = unify(left, rows.columns[0])
            return Value(element("Subquery" + quantifier, left.dxl, rows.dxl, OperatorName=sign, ColId=result.number,
                                 **comparison(sign, left, result)))
        items = self.tokens.listed(self.expression)
        array = element("Array", *(item.dxl for item in items), ArrayType=mdid(1007), ElementType=mdid(INT4))
        return Value(element("ArrayComp", left.dxl, array, OperatorName=sign, OperatorType=quantifier,
                             **comparison(sign, left, items[0])))

    def sum(self):
        return self.arithmetic("+-", lambda: self.arithmetic("*/", self.converted))

    def arithmetic(self, signs, read):
        left = read()
        while sign := self.tokens.take_any(*signs):
            left, right = unify(left, read())
            left = Value(element("OpExpr", left.dxl, right.dxl, OperatorName=sign, OperatorType=mdid(left.type),
                                 OperatorMdid=mdid(ARITHMETIC[left.type][sign])), left.type)
        return left

    def converted(self):
        value = self.primary()
        while self.tokens.take("::"):
            value = cast(value, TYPES[self.tokens.expect(*TYPES)])._replace(literal=())
        if self.tokens.take("collate"):
            value = value._replace(collation=COLLATIONS[self.tokens.expect(*COLLATIONS)])
        return value

    def starts_query(self):
        return self.tokens.peek() == "(" and self.tokens.peek(1) in ("select", "with", "values")

    def primary(self):
        tokens = self.tokens
        if self.starts_query():
            rows = tokens.enclosed(self.query)
            return Value(element("ScalarSubquery", rows.dxl, ColId=rows.columns[0].number), rows.columns[0].type)
        if tokens.peek() == "(":
            return tokens.enclosed(self.expression)
        word = tokens.next()
        if word.isdigit() or word == "null":
            number = None if word == "null" else int(word)
            return Value(constant(INT4, number), INT4, literal=(number,))
        if word in ("true", "false"):
            return Value(constant(BOOL, word == "true"))
        if word.startswith("'"):
            return Value(constant(TEXT, ord(word[1]) - ord("a")), TEXT)
        if word.startswith("$"):
            return Value(element("ExtParam", ParamId=word[1:], TypeMdid=mdid(INT4)), INT4)
        if word == "exists":
            return Value(element("SubqueryExists", tokens.enclosed(self.query).dxl))
        if word == "case":
            return self.choice()
        if tokens.peek() == "(":
            return self.call(word)
        return self.find(word, tokens.next()) if tokens.take(".") else self.find("", word)

    def find(self, table, name):
        for scope in reversed(self.scopes):
            found = [value for value in scope if value.name == name and table in ("", value.table)]
            if found[1:]:
                raise CaseError(f"the column {name} is ambiguous")
            if found:
                return found[0]
        raise CaseError(f"there is no column {table}.{name}")

    def choice(self):
        parts = []
        for word in ("when", "then", "else"):
            self.tokens.expect(word)
            parts.append(self.expression())
        self.tokens.expect("end")
        then, otherwise = unify(*parts[1:])
        return Value(element("If", parts[0].dxl, then.dxl, otherwise.dxl, TypeMdid=mdid(then.type)), then.type)

    def call(self, name):
        tokens = self.tokens
        tokens.expect("(")
        distinct = tokens.take("distinct")
        arguments = [] if tokens.take("*") or tokens.peek() == ")" else unify(*tokens.several(self.expression))
        tokens.expect(")")
        passed = [argument.dxl for argument in arguments]
        if name == "coalesce":
            return Value(element("Coalesce", *passed, TypeMdid=mdid(arguments[0].type)), arguments[0].type)
        if name in FUNCTIONS:
            return Value(element("FuncExpr", *passed, FuncId=mdid(FUNCTIONS[name]), TypeMdid=mdid(INT4),
                                 FuncRetSet=name == "generate_series"), INT4, name)
        ranking = window_functions(self.dialect).get(name)
        oid, type = (ranking, INT8) if ranking else CALLS[name, arguments[0].type if arguments else None]
        if tokens.take("over"):
            return self.add_window(name, oid, type, passed, tokens.enclosed(self.window))
        if self.dialect != "classic":
            lists = {"aggargs": passed, "aggdirectargs": [], "aggorder": [], "aggdistinct": []}
            if tokens.take("filter ( where"):
                lists["aggfilter"] = [self.expression().dxl]
                tokens.expect(")")
            passed = [element("ValuesList", *items, ParamType=kind) for kind, items in lists.items()]
        return self.add_aggregate(Value(element("AggFunc", *passed, AggMdid=mdid(oid), AggDistinct=distinct,
                                                AggStage="Normal"), type, name))

    def sort_key(self):
        key, tokens = self.converted(), self.tokens
        sign = ">" if tokens.take("desc") else "<"
        nulls = tokens.take_any("nulls first", "nulls last") or ("nulls first" if sign == ">" else "")
        compared = cast(key, TEXT) if key.type == VARCHAR else key
        return element("SortingColumn", ColId=key.number, SortOperatorName=sign, SortNullsFirst=nulls == "nulls first",
                       SortOperatorMdid=comparison(sign, compared, compared)["OperatorMdid"],
                       Collation=key.collation)

    def order(self):
        return element("SortingColumnList", *self.tokens.several(self.sort_key) if self.tokens.take("order by") else [])

    def edge(self, side):
        is_bounded = self.tokens.peek() not in ("unbounded", "current")
        offset = cast(self.sum(), INT8).dxl if is_bounded else ""
        return element(side + "Edge", offset, **{side + "Boundary": BOUNDARIES[self.tokens.expect(*BOUNDARIES)]})

    def window(self):
        tokens = self.tokens
        partition = tokens.several(self.primary) if tokens.take("partition by") else []
        order, frame = self.order() if tokens.peek() == "order" else "", ""
        if tokens.take("rows between"):
            start = self.edge("Trailing")
            tokens.expect("and")
            frame = element("WindowFrame", start, self.edge("Leading"), FrameSpec="Row", ExclusionStrategy="Nulls")
        return element("WindowSpec", order, frame, PartitionColumns=[key.number for key in partition])
