"""A few small tables with random keys, partitions, indexes and distribution policies.

Values come from so few that joins match, groups repeat and predicates meet partition bounds."""
from dataclasses import dataclass

VALUES = {
    "int": [str(number) for number in range(6)],
    "numeric": ["0.0", "1.0", "1.5", "2.0", "2.5", "4.0"],
    "text": ["''", "'B'", "'a'", "'ab'", "'b'", "'c'"],
    "date": [f"'2024-01-0{day}'" for day in range(1, 7)],
    "bool": ["false", "true"],
    "float8": ["'-1'", "'0'", "'1'", "'1.5'", "'2'", "'NaN'"],
    "timestamp": [f"'2024-01-0{day} {hour}:00'" for day in (1, 2, 3) for hour in ("00", "12")],
    "bpchar": ["''", "'B'", "'a'", "'ab '", "'b'", "'c '"],
}
SQL_TYPES = {"int": ["int", "int", "int", "bigint", "smallint"], "numeric": ["numeric(6,1)"],
             "text": ["text", "varchar(20)"], "date": ["date"], "bool": ["bool"], "float8": ["float8", "float4"],
             "timestamp": ["timestamp"], "bpchar": ["char(3)"]}
EXTRA_COLUMNS = {"c": "int", "n": "numeric", "s": "text", "d": "date", "f": "bool", "e": "int", "r": "float8",
                 "m": "timestamp", "p": "bpchar"}
CLAIMS = ["stadistinct = 6", "stadistinct = 200, stakind1 = 0, stakind2 = 0"]  # the second has no common values
METHODS = ["RANGE", "RANGE", "LIST", "LIST", "HASH"]
INDEX_PREDICATES = ["{0} > 2", "{0} = 1", "{0} IS NULL", "{0} IN (0, 2, 4)", "({0} < 2 OR {0} IS NULL)", "{0} % 2 = 0"]
TABLE_COUNT = 6
ROW_COUNTS = [0, 1, 3, 5, 6, 7, 8, 8, 8, 9, 9, 10, 10, 10, 12, 14, 20]


@dataclass
class Column:
    name: str
    kind: str
    is_nullable: bool = True
    is_constrained: bool = False  # by a key or a check, so that not every value may be written to it


@dataclass
class Table:
    name: str
    columns: list
    key: list
    sorted_by: tuple = ()  # the keys of an index that all its partitions have


class RandomSchema:
    """`script` makes `tables`. If they are to be `alike`, most are partitioned on `a` with much the same bounds."""

    def __init__(self, dice, alike=False):
        self.dice = dice
        self.usual_method = alike and dice.choice(METHODS)
        self.usual_bounds = alike and self.bounds(self.usual_method, [Column("a", "int")])
        self.statements = []
        self.tables = [self.table(f"t{number}") for number in range(1, TABLE_COUNT + 1)]
        self.script = "".join(statement + ";\n" for statement in self.statements)

    def chance(self, probability):
        return self.dice.random() < probability

    def table(self, name):
        dice = self.dice
        kinds = [("a", "int"), ("b", "int"), *dice.sample(list(EXTRA_COLUMNS.items()), dice.randint(1, 2))]
        columns = [Column(*kind, is_nullable=self.chance(0.75)) for kind in kinds]
        levels = dice.sample(columns, dice.choice([0, 0, 0, 0, 1, 1, 2]))
        if self.usual_method and self.chance(0.85):
            levels = [columns[0], *(column for column in levels[1:] if column is not columns[0])]
        if levels and self.chance(0.3):
            levels[0].is_nullable = False
        key = (levels or dice.sample(columns[:2], dice.choice([1, 1, 2]))) if self.chance(0.35) else []
        floor = dice.choice(columns[:2]) if self.chance(0.15) else None
        table = Table(name, columns, key)

        definitions = self.definitions(table, floor)
        definitions.insert(dice.randrange(len(columns)), "gone int")
        self.partition(f"CREATE TABLE {name} ({', '.join(definitions)})", name, levels)
        self.fill(table, floor)
        for _ in range(dice.choice([0, 0, 1, 1, 2])):
            self.statements.append(f"CREATE INDEX ON {name} {self.index(columns)}")
        for predicate in dice.sample(INDEX_PREDICATES, dice.choice([0, 0, 2, 4])):
            keys = dice.choice(["(a)", "(a)", "(b, a)", "USING hash (a)"])
            self.statements.append(f"CREATE INDEX ON {name} {keys} WHERE {predicate.format('b')}")
        if levels and self.chance(0.6):
            table.sorted_by = dice.choice([levels, levels, columns[:2], columns[1:2]])
            self.statements.append(f"CREATE INDEX ON {name} ({names(table.sorted_by)})")
        if self.chance(0.85):
            self.analyze(name)
        self.statements.append(f"SELECT public.minke_distribute('{name}', '{self.policy(table)}')")
        return table

    def analyze(self, name):
        """Some rules wait for many rows, so half of the tables claim to have them."""
        self.statements.append(f"ANALYZE {name}")
        if self.chance(0.5):
            family = f"(SELECT relid::oid FROM pg_partition_tree('{name}') UNION SELECT '{name}'::regclass::oid)"
            self.statements += [
                f"UPDATE pg_class SET reltuples = reltuples * {self.dice.choice([300, 10 ** 4, 10 ** 6])} "
                f"WHERE reltuples > 0 AND oid IN {family}",
                f"UPDATE pg_statistic SET {self.dice.choice(CLAIMS)} WHERE starelid IN {family}"]

    def definitions(self, table, floor):
        definitions = [f"{column.name} {self.dice.choice(SQL_TYPES[column.kind])}"
                       + ("" if column.is_nullable else " NOT NULL") for column in table.columns]
        if table.key:
            is_primary = not any(column.is_nullable for column in table.key)
            definitions.append(f"{'PRIMARY KEY' if is_primary else 'UNIQUE'} ({names(table.key)})")
        if floor:
            definitions.append(f"CHECK ({floor.name} >= 2)")
        for column in table.columns:
            column.is_constrained = column in table.key or column is floor
        return definitions

    def partition(self, create, name, levels):
        """A table's dropped column is not in its partitions, so theirs have other numbers."""
        method = self.dice.choice(METHODS)
        keys = levels if method != "LIST" and self.chance(0.3) else levels[:1]
        is_usual = self.usual_method and names(keys) == "a"
        method = self.usual_method if is_usual else method
        self.statements.append(f"{create} PARTITION BY {method} ({names(keys)})" if keys else create)
        if "gone" in create:
            self.statements.append(f"ALTER TABLE {name} DROP gone")
        bounds = self.usual_bounds if is_usual and self.chance(0.75) else self.bounds(method, keys) if keys else []
        for number, bound in enumerate(bounds):
            self.partition(f"CREATE TABLE {name}_{number} PARTITION OF {name} {bound}", f"{name}_{number}",
                           levels[len(keys):] if self.chance(0.7) else [])

    def bounds(self, method, keys):
        """Together they hold every value."""
        values = VALUES[keys[0].kind]
        if method == "HASH":
            return [f"FOR VALUES WITH (MODULUS 2, REMAINDER {remainder})" for remainder in range(2)]
        if method == "LIST":
            values = self.dice.sample(values + ["NULL"], min(4, len(values)))
            return [f"FOR VALUES IN ({values[0]})", f"FOR VALUES IN ({', '.join(values[1:])})", "DEFAULT"]
        if len(keys) == 1 and not keys[0].is_nullable and self.chance(0.6):  # without a default, they have an order
            edges = ["MINVALUE", *sorted(self.dice.sample(values, 2), key=values.index), "MAXVALUE"]
            return [f"FOR VALUES FROM ({low}) TO ({high})" for low, high in zip(edges, edges[1:])]
        edges = ["MINVALUE", *values, "MAXVALUE"]
        chosen = [edges[place] for place in sorted(self.dice.sample(range(len(edges)), 3))]
        low, middle, high = (", ".join([edge] + [self.dice.choice(VALUES[key.kind]) if edge in values else edge
                                                 for key in keys[1:]]) for edge in chosen)
        return [f"FOR VALUES FROM ({low}) TO ({middle})", f"FOR VALUES FROM ({middle}) TO ({high})", "DEFAULT"]

    def fill(self, table, floor):
        def value(column):
            is_null = column.is_nullable and self.chance(0.2)
            return "NULL" if is_null else self.dice.choice(VALUES[column.kind][2 if column is floor else 0:])

        rows = []
        for _ in range(self.dice.choice(ROW_COUNTS)):
            rows.append(rows[-1] if rows and self.chance(0.15) else f"({', '.join(map(value, table.columns))})")
        if rows:
            self.statements.append(f"INSERT INTO {table.name} VALUES {', '.join(rows)} ON CONFLICT DO NOTHING")

    def index(self, columns):
        first, second = (column.name for column in self.dice.sample(columns, 2))
        return self.dice.choice([
            "(a)", "(b)", f"({first})", f"({first}, {second})", f"({first} DESC, {second} NULLS FIRST)",
            f"({first}) INCLUDE ({second})", f"({first}) WHERE b > 2", f"({first}) WHERE {second} IS NOT NULL",
            "((a + b))", f"USING hash ({first})", "USING brin (b)"])

    def policy(self, table):
        """As on a cluster, a key includes the columns that place its rows."""
        columns = table.key or table.columns
        hashed = [f"hash({names(self.dice.sample(columns, min(count, len(columns))))})" for count in (1, 2)]
        return self.dice.choice([*hashed, f"hash({columns[0].name})", f"hash({columns[0].name})", "replicated",
                                 "replicated" if table.key else "random"])


def names(columns):
    return ", ".join(column.name for column in columns)
