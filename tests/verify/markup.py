"""What random schemas and queries are made of: repeatable choices, and DXL as text."""
import base64
import random
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

BOOL, INT8, INT4, TEXT, TID = 16, 20, 23, 25, 27
SIGNS = ["=", "<>", "<", "<=", ">", ">="]
COMPARISONS = {(INT4, INT4): [96, 518, 97, 523, 521, 525], (INT8, INT8): [410, 411, 412, 414, 413, 415],
               (INT4, INT8): [15, 36, 37, 80, 76, 82], (INT8, INT4): [416, 417, 418, 420, 419, 430],
               (TEXT, TEXT): [98, 531, 664, 665, 666, 667]}


class Dice:
    """Choices that depend only on the seed and on their place in the query, so that one can be overridden and
    the others stay as they were. In every choice 0 is the simplest."""

    def __init__(self, seed, overrides, made=None, path=""):
        self.seed, self.overrides, self.path = seed, overrides, path
        self.made = {} if made is None else made
        self.random = random.Random(f"{seed}{path}")
        self.count = 0

    def part(self, name):
        return Dice(self.seed, self.overrides, self.made, f"{self.path}/{name}")

    def roll(self, sides, weights=None):
        self.count += 1
        place = f"{self.path}#{self.count}"
        drawn = self.random.choices(range(sides), weights)[0]
        self.made[place] = self.overrides.get(place, drawn) % sides
        return self.made[place]

    def chance(self, percent):
        return bool(self.roll(2, [100 - percent, percent]))

    def pick(self, items):
        return items[self.roll(len(items))]

    def weigh(self, weights):
        """One of a dictionary's keys."""
        return list(weights)[self.roll(len(weights), list(weights.values()))]

    def some(self, items, least, most):
        return list(dict.fromkeys(self.pick(items) for _ in range(least + self.roll(most - least + 1))))


class Column(NamedTuple):
    number: int
    name: str
    type: int


def mdid(oid, kind=0):
    return f"{kind}.{oid}.1.0"


def spell(value):
    if isinstance(value, (list, tuple)):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def element(tag, *children, **attributes):
    """Attributes that are None are left out."""
    opening = "".join(f" {key}={quoteattr(spell(value))}" for key, value in attributes.items() if value is not None)
    body = "".join(children)
    return f"<dxl:{tag}{opening}>\n{body}</dxl:{tag}>\n" if body else f"<dxl:{tag}{opening}/>\n"


def ident(column):
    return element("Ident", ColId=column.number, ColName=column.name, TypeMdid=mdid(column.type))


def constant(type, value, tag="ConstValue"):
    """The text constant n is the n-th letter."""
    if value is None:
        return element(tag, TypeMdid=mdid(type), IsNull=True)
    if type == TEXT:
        value = base64.b64encode(bytes([0, 0, 0, 5, ord("a") + value])).decode()
    return element(tag, TypeMdid=mdid(type), Value=value)


def operator(sign, left_type, right_type):
    return COMPARISONS[left_type, right_type][SIGNS.index(sign)]


def compare(sign, left, right, left_type=INT4, right_type=INT4):
    return element("Comparison", left, right, ComparisonOperator=sign,
                   OperatorMdid=mdid(operator(sign, left_type, right_type)))


def is_in(left, items, sign="=", quantifier="Any"):
    array = element("Array", *items, ArrayType=mdid(1007), ElementType=mdid(INT4), MultiDimensional=False)
    return element("ArrayComp", left, array, OperatorName=sign, OperatorMdid=mdid(operator(sign, INT4, INT4)),
                   OperatorType=quantifier)
