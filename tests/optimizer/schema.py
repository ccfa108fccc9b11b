"""Table declarations, and their metadata in each dialect."""
from dataclasses import dataclass
from typing import NamedTuple

from catalog import COLLATIONS, OID, SIMILAR_HASH, SIMILAR_TREE, TYPES, links
from dxl_text import BOOL, INT4, TID, constant, element, mdid, spell
from random_schema import BTREE_FAMILY, HASH_FAMILY, LEGACY_FAMILY
from sql_scalar import Scalars, column
from tokens import Tokens

POLICIES = {"distributed by": "Hash", "distributed randomly": "Random", "distributed replicated": "Replicated",
            "on coordinator": "MasterOnly"}
STORAGES = {"append only": "AppendOnly, Row-oriented", "foreign": "Foreign"}
INDEX_KINDS = {"gin": "Gin", "bitmap": "Bitmap", "hash": "Hash", "brin": "Brin", "gist": "Gist"}
TREE_FAMILIES = {"text": 1994, "varchar": 1994, "bool": 424}
DEFAULT_DISTINCT = 100


@dataclass
class Field:
    name: str
    attno: int
    type: int
    type_name: str = ""
    collation: int | None = None
    is_nullable: bool = False
    is_dropped: bool = False
    distinct: int = DEFAULT_DISTINCT


class Leaf(NamedTuple):
    bounds: str
    is_foreign: bool
    hash: dict = {}  # the attributes of its listing


def read_policy(tokens, names):
    """A DistributionPolicy, and the places of its columns."""
    policy = POLICIES[tokens.expect(*POLICIES)]
    return policy, [names.index(name) for name in tokens.listed(tokens.next)] if policy == "Hash" else None


class Table:
    """README.md describes the clauses. Its objects' oids follow its own."""

    def __init__(self, text, dialect, oid, is_cloudberry=False):
        self.tokens, self.dialect, self.oid, self.last_oid = Tokens(text), dialect, oid, oid
        self.name, self.mdid = self.tokens.next(), self.identify(6, oid)
        self.fields, self.keys, self.objects = [], [], []
        self.lists = {"IndexInfoList": [], "CheckConstraints": [], "Triggers": []}
        self.policy, self.distribution, self.family = "Hash", [0], None
        self.rows, self.storage = 1000, "Heap"
        self.partition_keys, self.partition_kinds, self.leaves, self.has_default = [], [], [], False
        self.is_secured = self.is_mixed = False
        self.tokens.listed(self.read_field)
        self.fields += [Field("ctid", -1, TID), Field("gp_segment_id", -7, INT4)]
        self.fields += [Field("gp_foreign_server", -8, OID)] * is_cloudberry
        while self.tokens.peek():
            self.read_clause()
        is_foreign = self.storage == "Foreign"
        self.get_tag = "LogicalGet" if not is_foreign else "LogicalForeignGet" if dialect == "gp7" else \
            "LogicalExternalGet"

    def identify(self, kind, oid=None):
        self.last_oid += not oid
        return mdid(oid or self.last_oid, 0 if self.dialect == "classic" else kind)

    def read_field(self):
        tokens, attno = self.tokens, len(self.fields) + 1
        if tokens.take("dropped"):
            self.fields.append(Field("dropped", attno, 0, is_nullable=True, is_dropped=True))
            return
        name, type_name = tokens.next(), tokens.expect(*TYPES)
        collation = COLLATIONS[tokens.expect(*COLLATIONS)] if tokens.take("collate") else None
        option = tokens.take_any("not null", "primary key", "unique")
        is_key = option in ("primary key", "unique")
        distinct = tokens.number() if tokens.take("distinct") else 2**31 if is_key else DEFAULT_DISTINCT
        self.keys += [[attno - 1]] * is_key
        self.fields.append(Field(name, attno, TYPES[type_name], type_name, collation, option in (None, "unique"),
                                 distinct=distinct))

    def read_place(self):
        return [field.name for field in self.fields].index(self.tokens.next())

    def predicate(self, tokens):
        """As constraints have it, with the live columns numbered from 1."""
        live = [field for field in self.fields if not field.is_dropped]
        scope = [column(n + 1, field.name, field.type) for n, field in enumerate(live)]
        return Scalars(tokens, self.dialect, [scope]).expression().dxl

    def read_clause(self):
        tokens = self.tokens
        readers = {"index": self.read_index, "check": self.read_check, "trigger": self.read_trigger,
                   "partitioned by": self.read_partitions}
        if phrase := tokens.take_any(*readers):
            readers[phrase]()
        elif phrase := tokens.take_any(*STORAGES):
            self.storage = STORAGES[phrase]
        elif tokens.take("rows"):
            self.rows = tokens.number()
        elif tokens.take("key"):
            self.keys.append(tokens.listed(self.read_place))
        elif tokens.take("with oids"):
            self.fields.append(Field("oid", -2, OID))
        elif tokens.take("secured"):
            self.is_secured = True
        elif tokens.take("with random partitions"):
            self.is_mixed = True
        else:
            self.policy, self.distribution = read_policy(tokens, [field.name for field in self.fields])
            self.family = {"legacy": LEGACY_FAMILY, "similar": SIMILAR_HASH}.get(tokens.take_any("legacy", "similar"))

    def add_object(self, listing, tag, identity, definition, **attributes):
        self.lists[listing].append(element(tag, Mdid=identity, **attributes))
        self.objects.append(definition)

    def read_check(self):
        identity = self.identify(8)
        predicate = self.tokens.enclosed(lambda: self.predicate(self.tokens))
        self.add_object("CheckConstraints", "CheckConstraint", identity, element(
            "CheckConstraint", predicate, Mdid=identity, Name=f"{self.name}_check", RelationMdid=self.mdid))

    def read_trigger(self):
        identity, timing = self.identify(0), self.tokens.expect("before", "after")
        event = "Is" + self.tokens.expect("insert", "update", "delete").title()
        self.add_object("Triggers", "Trigger", identity, element(
            "GPDBTrigger", Mdid=identity, Name="trigger", IsRow=True, IsBefore=timing == "before", **{event: True}))

    def read_index(self):
        tokens, identity = self.tokens, self.identify(7)
        name = tokens.next()
        places, directions = zip(*tokens.listed(lambda: (self.read_place(), "DESC" if tokens.take("desc") else "ASC")))
        kind = INDEX_KINDS[tokens.expect(*INDEX_KINDS)] if tokens.take("using") else "B-tree"
        family = SIMILAR_TREE if tokens.take("similar") else HASH_FAMILY if kind == "Hash" else None
        families = [links(Opfamily=family or TREE_FAMILIES.get(self.fields[place].type_name, BTREE_FAMILY))
                    for place in places]
        bounds = element("PartConstraint", tokens.enclosed(lambda: self.predicate(tokens)),
                         DefaultPartition=[0] * bool(tokens.take("or default"))) if tokens.take("where") else ""
        held = tokens.enclosed(lambda: self.predicate(tokens)) if tokens.take("holding") else ""
        self.add_object("IndexInfoList", "IndexInfo", identity, element(
            "Index", element("Opfamilies", *families), bounds, held and element("IndexPredicate", held),
            Mdid=identity, Name=name, IndexType=kind,
            IndexItemType=mdid(2283), KeyColumns=places, SortDirection=directions), IsPartial=bool(bounds))

    def read_leaf(self, key, kind):
        tokens = self.tokens
        if tokens.take("default"):
            self.has_default = True
            return Leaf(element("Not", element("Or", *(leaf.bounds for leaf in self.leaves))), tokens.take("foreign"))
        first = tokens.number()
        if kind == "hash":
            return Leaf(constant(BOOL, True), False, {"PartitionColumns": self.partition_keys[-1:], "Remainder": first,
                                                      "Modulus": tokens.expect("of") and tokens.number()})
        test = f"{key} >= {first} and {key} < {tokens.expect('to') and tokens.number()}" if kind == "range" else \
            f"{key} in ({first})"
        return Leaf(self.predicate(Tokens(f"{key} is not null and {test}")), tokens.take("foreign"))

    def read_partitions(self):
        tokens = self.tokens
        kind, place = tokens.expect("range", "list", "hash"), tokens.enclosed(self.read_place)
        self.partition_keys.append(place)
        self.partition_kinds.append(kind[0])
        if tokens.peek() == "(":
            tokens.listed(lambda: self.leaves.append(self.read_leaf(self.fields[place].name, kind)))

    def relation(self, identity, name, storage, *children, **attributes):
        default = "" if self.dialect == "gp7" else element("DefaultValue")
        columns = [element("Column", default, Name=field.name, Attno=field.attno, Mdid=mdid(field.type), ColWidth=4,
                           Nullable=field.is_nullable, IsDropped=field.is_dropped,
                           Collation=field.collation) for field in self.fields]
        families = element("DistrOpfamilies", links(DistrOpfamily=self.family) * len(self.distribution)) \
            if self.family else ""
        is_foreign = storage == "Foreign"
        return element("Relation", element("Columns", *columns), *children, families, Mdid=identity, Name=name,
                       StorageType=storage, ForeignServer=mdid(30400) if is_foreign else None,
                       DistributionPolicy="Random" if is_foreign and self.leaves else self.policy,
                       DistributionColumns=self.distribution, Keys=";".join(map(spell, self.keys)) or None,
                       **attributes)

    def partitions(self):
        """The root's children that describe them, and the leaves that are relations."""
        listed = {self.identify(6, self.oid + 50 + n): leaf for n, leaf in enumerate(self.leaves)
                  if self.dialect == "gp7" or leaf.is_foreign}
        relations = [self.relation(identity, f"{self.name}_part{self.leaves.index(leaf) + 1}",
                                   "Foreign" if leaf.is_foreign else self.storage,
                                   element("PartConstraint", leaf.bounds)) for identity, leaf in listed.items()]
        tag = "Partition" if self.dialect == "gp7" else "ExternalPartition"
        children = element(tag + "s", *(element(tag, Mdid=identity, **leaf.hash)
                                        for identity, leaf in listed.items())) * bool(listed)
        if self.dialect != "gp7":
            is_unbounded = self.has_default or len(self.partition_keys) > 1
            bounds = constant(BOOL, True) if is_unbounded else element("Or", *(leaf.bounds for leaf in self.leaves))
            children += element("PartConstraint", bounds, DefaultPartition=[0] * self.has_default,
                                Unbounded=is_unbounded)
        return children, relations

    def statistics(self):
        yield element("RelationStatistics", Mdid=mdid(self.oid, 2), Name=self.name, Rows=self.rows,
                      RelPages=1 + self.rows // 100, RelAllVisible=1 + self.rows // 100)
        for place, field in enumerate(self.fields):
            distinct = max(1, min(field.distinct, self.rows))
            if field.type == INT4 and field.attno > 0:
                bucket = element("StatsBucket", constant(INT4, 0, "LowerBound", Closed=True),
                                 constant(INT4, distinct - 1, "UpperBound", Closed=True), Frequency=1,
                                 DistinctValues=distinct)
                yield element("ColumnStatistics", bucket, Mdid=f"{mdid(self.oid, 1)}.{place}", Name=field.name, Width=4)

    def metadata(self):
        children, leaves = self.partitions() if self.partition_keys else ("", [])
        lists = [element(tag, *items) for tag, items in self.lists.items()]
        root = self.relation(self.mdid, self.name, self.storage, *lists, children,
                             PartitionColumns=self.partition_keys or None, PartitionTypes=self.partition_kinds or None,
                             NumberLeafPartitions=len(self.leaves) or None, ConvertHashToRandom=self.is_mixed)
        return "".join([root, *leaves, *self.objects, *self.statistics()])
