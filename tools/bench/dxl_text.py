"""DXL as text, for the programs that generate queries."""
import base64
from collections.abc import Iterable
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

BOOL, INT8, INT4, TEXT, TID, FLOAT8, BPCHAR, DATE, NUMERIC = 16, 20, 23, 25, 27, 701, 1042, 1082, 1700
SIGNS = ["=", "<>", "<", "<=", ">", ">="]
COMPARISONS = {(INT4, INT4): [96, 518, 97, 523, 521, 525], (INT8, INT8): [410, 411, 412, 414, 413, 415],
               (INT4, INT8): [15, 36, 37, 80, 76, 82], (INT8, INT4): [416, 417, 418, 420, 419, 430],
               (TEXT, TEXT): [98, 531, 664, 665, 666, 667], (BPCHAR, BPCHAR): [1054, 1057, 1058, 1059, 1060, 1061],
               (FLOAT8, FLOAT8): [670, 671, 672, 673, 674, 675], (DATE, DATE): [1093, 1094, 1095, 1096, 1097, 1098],
               (NUMERIC, NUMERIC): [1752, 1753, 1754, 1755, 1756, 1757]}


class Column(NamedTuple):
    number: int
    name: str
    type: int


def mdid(oid: int, kind: int = 0) -> str:
    return f"{kind}.{oid}.1.0"


def spell(value: object) -> str:
    if isinstance(value, (list, tuple)):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def element(tag: str, *children: str, **attributes: object) -> str:
    """Attributes that are None are left out."""
    opening = "".join(f" {key}={quoteattr(spell(value))}" for key, value in attributes.items() if value is not None)
    body = "".join(children)
    return f"<dxl:{tag}{opening}>\n{body}</dxl:{tag}>\n" if body else f"<dxl:{tag}{opening}/>\n"


def ident(column: Column) -> str:
    return element("Ident", ColId=column.number, ColName=column.name, TypeMdid=mdid(column.type))


def constant(type: int, value: int | None, tag: str = "ConstValue", **attributes: object) -> str:
    """The text constant n is the n-th letter."""
    if value is None:
        return element(tag, TypeMdid=mdid(type), IsNull=True)
    spelled = base64.b64encode(bytes([0, 0, 0, 5, ord("a") + value])).decode() if type == TEXT else value
    return element(tag, TypeMdid=mdid(type), Value=spelled, **attributes)


def operator(sign: str, left_type: int, right_type: int) -> int:
    return COMPARISONS[left_type, right_type][SIGNS.index(sign)]


def compare(sign: str, left: str, right: str, left_type: int = INT4, right_type: int = INT4) -> str:
    return element("Comparison", left, right, ComparisonOperator=sign,
                   OperatorMdid=mdid(operator(sign, left_type, right_type)))


def is_in(left: str, items: Iterable[str], sign: str = "=", quantifier: str = "Any") -> str:
    array = element("Array", *items, ArrayType=mdid(1007), ElementType=mdid(INT4), MultiDimensional=False)
    return element("ArrayComp", left, array, OperatorName=sign, OperatorMdid=mdid(operator(sign, INT4, INT4)),
                   OperatorType=quantifier)
