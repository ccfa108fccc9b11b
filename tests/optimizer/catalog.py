"""The types and routines that cases can name, beyond those of the random queries."""
from dxl_text import BOOL, COMPARISONS, DATE, FLOAT8, INT4, INT8, NUMERIC, SIGNS, TEXT, element, mdid
from random_schema import AGGREGATES, GENERATE_SERIES, LAX, STRICT, VOLATILE, function, routines

OID, JSON, INT4_ARRAY, VARCHAR = 26, 114, 1007, 1043
PAIR = 30100  # a user's row type
TYPES = {"int": INT4, "bigint": INT8, "bool": BOOL, "text": TEXT, "varchar": VARCHAR, "numeric": NUMERIC,
         "float": FLOAT8, "date": DATE, "json": JSON, "pair": PAIR}
COLLATIONS = {"c": 950, "icu": 12000}
CASTS = {(INT4, INT8): 481, (INT8, INT4): 480, (VARCHAR, TEXT): 0, (INT4, NUMERIC): 1740}

# `~=` is a user's equality of integers, in families of its own. `product` may return anything for no rows.
SIMILAR, SIMILAR_FUNCTION, SIMILAR_TREE, SIMILAR_HASH, PRODUCT = 30200, 30201, 30202, 30203, 30300
OPERATORS = {types: dict(zip(SIGNS, oids))
             for types, oids in (COMPARISONS | {(BOOL, BOOL): [91, 85, 58, 1694, 59, 1695]}).items()}
OPERATORS[INT4, INT4]["~="] = SIMILAR
FUNCTIONS = {"strict": STRICT, "lax": LAX, "volatile": VOLATILE, "generate_series": GENERATE_SERIES}
CALLS = AGGREGATES | {("count", INT8): (2147, INT8), ("array_agg", INT4): (2335, INT4_ARRAY),
                      ("sum", FLOAT8): (2111, FLOAT8), ("product", INT4): (PRODUCT, INT4)}


def links(**oids):
    return "".join(element(tag, Mdid=mdid(oid)) for tag, oid in oids.items())


def metadata(dialect):
    similar = links(LeftType=INT4, RightType=INT4, ResultType=BOOL, OpFunc=SIMILAR_FUNCTION, Commutator=SIMILAR,
                    HashOpfamily=SIMILAR_HASH)
    families = element("Opfamilies", links(Opfamily=SIMILAR_TREE), links(Opfamily=SIMILAR_HASH))
    return "".join([
        routines(dialect),
        element("Type", Mdid=mdid(JSON), Name="json", Length=-1),
        element("Type", Mdid=mdid(PAIR), Name="pair", Length=-1, IsComposite=True),
        function(SIMILAR_FUNCTION, "similar", BOOL),
        element("GPDBScalarOp", similar, families, Mdid=mdid(SIMILAR), Name="~=", ComparisonType="Eq",
                ReturnsNullOnNullInput=True),
        element("GPDBAgg", links(ResultType=INT4_ARRAY, IntermediateResultType=INT4_ARRAY), Mdid=mdid(2335),
                Name="array_agg", IsSplittable=False),
        element("GPDBAgg", links(ResultType=FLOAT8, IntermediateResultType=FLOAT8), Mdid=mdid(2111), Name="sum"),
        element("GPDBAgg", links(ResultType=INT4, IntermediateResultType=INT4), Mdid=mdid(PRODUCT), Name="product",
                IsSplittable=False)])
