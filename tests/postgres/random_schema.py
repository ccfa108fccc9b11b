"""A few small tables with random keys, partitions, indexes and distribution policies.

Values come from so few that joins match, groups repeat and predicates meet partition bounds."""
from dataclasses import dataclass

VALUES = {
    "int": [str(number) for number in range(6)],
    "numeric": ["0.0", "1.0", "1.5", "2.0", "2.5", "4.0"],
    "text": ["''", "'B'", "'a'", "'ab'", "'b'", "'c'"],
    "date": [f"'2024-01-0{day}'" for day in range(1, 7)],
    "bool": ["false", "true"],
}
SQL_TYPES = {"int": ["int", "int", "int", "bigint", "smallint"], "numeric": ["numeric(6,1)"],
             "text": ["text", "varchar(20)"], "date": ["date"], "bool": ["bool"]}
EXTRA_COLUMNS = {"c": "int", "n": "numeric", "s": "text", "d": "date", "f": "bool"}
TABLE_COUNT = 6
ROW_COUNTS = [0, 1, 3, 5, 6, 7, 8, 8, 9, 10, 10, 12, 12, 14]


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


class RandomSchema:
    """`script` makes `tables`."""

    def __init__(self, dice):
        self.dice = dice
        self.statements = []
        self.tables = [self.table(f"t{number}") for number in range(1, TABLE_COUNT + 1)]
        self.script = "".join(statement + ";\n" for statement in self.statements)

    def chance(self, probability):
        return self.dice.random() < probability

    def table(self, name):
        dice = self.dice
        kinds = [("a", "int"), ("b", "int"), *dice.sample(list(EXTRA_COLUMNS.items()), dice.randint(1, 2))]
        columns = [Column(*kind, is_nullable=self.chance(0.75)) for kind in kinds]
        ordered = [column for column in columns if column.kind != "bool"]
        levels = dice.sample(ordered, dice.choice([0, 0, 0, 0, 1, 1, 2]))
        key = (levels or dice.sample(columns[:2], dice.choice([1, 1, 2]))) if self.chance(0.35) else []
        floor = dice.choice(columns[:2]) if self.chance(0.15) else None
        table = Table(name, columns, key)

        definitions = self.definitions(table, floor)
        self.partition(f"CREATE TABLE {name} ({', '.join(definitions)})", name, levels)
        if self.chance(0.1):
            self.statements.append(f"ALTER TABLE {name} ADD gone int; ALTER TABLE {name} DROP gone")
        self.fill(table, floor)
        for _ in range(dice.choice([0, 0, 1, 1, 2])):
            self.statements.append(f"CREATE INDEX ON {name} {self.index(columns)}")
        if self.chance(0.85):
            self.statements.append(f"ANALYZE {name}")
        self.statements.append(f"SELECT public.minke_distribute('{name}', '{self.policy(table)}')")
        return table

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
        if not levels:
            self.statements.append(create)
            return
        method = self.dice.choice(["RANGE", "RANGE", "LIST", "LIST", "HASH"])
        self.statements.append(f"{create} PARTITION BY {method} ({levels[0].name})")
        for number, bound in enumerate(self.bounds(method, levels[0])):
            self.partition(f"CREATE TABLE {name}_{number} PARTITION OF {name} {bound}", f"{name}_{number}",
                           levels[1:] if self.chance(0.7) else [])

    def bounds(self, method, column):
        """Together they hold every value."""
        values = VALUES[column.kind]
        if method == "HASH":
            return [f"FOR VALUES WITH (MODULUS 2, REMAINDER {remainder})" for remainder in range(2)]
        if method == "LIST":
            values = self.dice.sample(values + ["NULL"], 4)
            return [f"FOR VALUES IN ({values[0]})", f"FOR VALUES IN ({', '.join(values[1:])})", "DEFAULT"]
        edges = ["MINVALUE", *values, "MAXVALUE"]
        low, middle, high = (edges[place] for place in sorted(self.dice.sample(range(len(edges)), 3)))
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
