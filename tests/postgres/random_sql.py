"""Random statements over a RandomSchema, each of which has exactly one right result."""
import re
from typing import NamedTuple

from pieces import Piece, listed, optional
from random_scalars import COMPARISONS, KINDS, RandomScalars, Scope
from random_schema import INDEX_PREDICATES, VALUES, Column, Table

TABLES_PER_STATEMENT = [1, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 8]
JOINS = ["JOIN"] * 4 + ["LEFT JOIN"] * 4 + ["RIGHT JOIN", "FULL JOIN", "FULL JOIN", "CROSS JOIN"]
LIMITS = ["LIMIT 1", "LIMIT 2", "LIMIT 3", "LIMIT 5", "LIMIT 0", "OFFSET 1", "LIMIT 3 OFFSET 2", "LIMIT NULL"]
SMALL_CHANGES = [("", ""), ("", ""), ("min(", "max("), ("DISTINCT x", "x"), ("LEFT JOIN", "JOIN"), (" = ", " <= "),
                 ("NOT EXISTS", "EXISTS"), ("count(*)", "count(nullif(1, 1))")]
SET_OPERATIONS = ["UNION ALL"] * 3 + ["UNION", "UNION", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL"]


class Statement(NamedTuple):
    tree: Piece
    is_ordered: bool = False
    target: str = None  # the table that it writes


def outputs(kinds):
    return [Column(f"c{number}", kind) for number, kind in enumerate(kinds, 1)]


def query_kind(kinds):
    return " ".join(["query of", *kinds])


class RandomSql(RandomScalars):
    def __init__(self, dice, tables, alike=False):
        super().__init__(dice, (".a", ".c1") if alike else ())
        self.tables = tables
        self.ctes = []
        self.views = []  # the text and kinds of each query that may stand anywhere
        self.aliases = 0
        self.taste_for_joins = self.one_of([0.3, 0.45, 0.45, 0.85])
        self.tables_left = self.one_of(TABLES_PER_STATEMENT)

    def has_tables_left(self):
        return self.tables_left > 0

    def new_name(self, prefix):
        self.aliases += 1
        return f"{prefix}{self.aliases}"

    def some_kinds(self):
        return ["int"] + [self.one_of(KINDS) for _ in range(self.one_of([0, 1, 1, 2, 2, 3]))]

    # FROM items. Each comes with its columns.

    def aliased(self, item, columns, names=""):
        alias = self.new_name("x")
        return Piece("from", "{} {}{}", item, alias, names), [Piece(c.kind, f"{alias}.{c.name}") for c in columns]

    def base_table(self):
        self.tables_left -= 1
        table = self.one_of(self.ctes if self.ctes and self.chance(0.6) else self.tables)
        return self.aliased(table.name, table.columns)

    def united_tables(self):
        self.tables_left -= 1
        lists = ["a c1, b c2", "a c1, b c2", "b c1, a c2", "a c1, a c2", "DISTINCT a c1, b c2"]
        arms = [f"SELECT {self.one_of(lists)} FROM {self.one_of(self.tables).name}" for _ in range(self.one_of([2, 3]))]
        operation = self.one_of([" UNION ALL "] * 3 + [" UNION "])
        return self.aliased(f"({operation.join(arms)})", outputs(["int", "int"]))

    def derived_table(self, outer, correlation=0.2, prefix=""):
        kinds = self.some_kinds()
        query = self.query(kinds, outer, correlation)
        if not outer and not self.ctes:
            self.views.append((str(query), kinds))
        return self.aliased(Piece(None, "{}({})", prefix, query), outputs(kinds))

    def summary(self):
        self.tables_left -= 1
        key, value = self.dice.sample("ab", 2)
        query = (f"SELECT {key} c1, {self.one_of(['count', 'min', 'max'])}({value}) c2 "
                 f"FROM {self.one_of(self.tables).name} GROUP BY {key}")
        self.views.append((query, ["int", "int"]))
        return self.aliased(f"({query})", outputs(["int", "int"]))

    def twin(self):
        """An earlier query again, which may be computed once, or nearly that query, which must not be."""
        self.tables_left -= 1
        query, kinds = self.one_of(self.views)
        if "ORDER BY" not in query:
            query = query.replace(*self.one_of(SMALL_CHANGES), 1)
        return self.aliased(f"({query})", outputs(kinds))

    def totals(self):
        """Aggregates of one table under different filters, which may share a scan."""
        self.tables_left -= 1
        table = self.one_of(self.tables)
        rows = Scope([Piece(column.kind, column.name) for column in table.columns], [])
        values = [Piece("int", "(SELECT {} FROM {} WHERE {})", self.aggregate("int", rows), table.name,
                        self.simple_predicate(rows, 0)) for _ in range(self.one_of([2, 2, 3]))]
        return self.aliased(Piece(None, "(SELECT {})", self.select_list(values)), outputs(["int"] * len(values)))

    def rows_of(self, kinds, outer):
        rows = [Piece(None, "({})", listed([self.operand(kind, Scope(outer, []), 0) for kind in kinds]))
                for _ in range(self.dice.randint(1, 4))]
        return Piece(None, "VALUES {}{}", rows[0], listed([optional(", {}", row) for row in rows[1:]], ""))

    def single_item(self, outer, prefix=""):
        roll = self.dice.random()
        if roll < 0.04:
            kinds = self.some_kinds()
            return self.aliased(Piece(None, "{}({})", prefix, self.rows_of(kinds, outer)), outputs(kinds),
                                f"({', '.join(column.name for column in outputs(kinds))})")
        if roll < 0.06:
            call = Piece(None, "generate_series(1, {} % 5)", self.operand("int", Scope(outer, []), 0))
            return self.aliased(call, outputs(["int"]), "(c1)")
        if self.views and not prefix and self.chance(0.3):
            return self.twin()
        if roll < 0.18 and not prefix:
            return self.united_tables() if roll < 0.11 else self.summary() if roll < 0.16 else self.totals()
        if prefix or (roll < 0.36 and self.has_tables_left()):
            return self.derived_table(outer, 0.85 if prefix else 0.2, prefix)
        return self.base_table()

    def from_item(self, outer):
        item, columns = self.single_item(outer)
        while self.has_tables_left() and self.chance(self.taste_for_joins):
            item, columns = self.joined(item, columns, outer)
        return item, columns

    def joined(self, left, left_columns, outer):
        join = self.one_of(JOINS)
        if join not in ("RIGHT JOIN", "FULL JOIN") and self.chance(0.18):
            right, columns = self.single_item(left_columns * 3 + outer, "LATERAL ")
            condition = self.link(left_columns, columns) if self.chance(0.3) else Piece("bool", "true")
        else:
            right, columns = self.from_item(outer) if self.chance(0.25) else self.single_item(outer)
            condition = self.link(left_columns, columns)
            if self.has_tables_left() and self.chance(0.08):  # a subquery of one side as the key
                near, far = self.dice.sample([Scope(left_columns, outer), Scope(columns, outer)], 2)
                condition = Piece("bool", "({} = ({}))", self.column("int", far), self.single_row_subquery("int", near))
        scope = Scope(left_columns + columns, outer)
        if self.chance(0.35):
            more = self.link(left_columns, columns) if self.chance(0.3) else self.predicate(scope, 1)
            condition = Piece("bool", "({} OR {})" if self.chance(0.15) else "({} AND {})", condition, more)
        for more in self.indexed_predicates(columns):
            condition = Piece("bool", "({} AND {})", condition, more)
        on = "" if join == "CROSS JOIN" else Piece(None, " ON {}", condition)
        return Piece("from", "({} {} {}{})", left, join, right, on), scope.own

    def indexed_predicates(self, columns):
        """Mostly none, else one that a partial index may have, or two of them under an OR."""
        subjects = [column for column in columns if str(column).endswith(".b")]
        if not subjects or self.chance(0.88):
            return []
        form = " OR ".join(self.dice.sample(INDEX_PREDICATES, self.one_of([1, 1, 2])))
        return [Piece("bool", f"({form.format(self.one_of(subjects))})")]

    def where(self, scope, correlation):
        conditions = [self.link(scope.own, scope.outer)] if scope.outer and self.chance(correlation) else []
        conditions += self.indexed_predicates(scope.own)
        if self.has_tables_left() and self.chance(0.3):
            conditions.append(self.quantified(scope))
        if len(scope.own) > 4 and self.chance(0.1):  # which may make an outer join an anti join
            conditions.append(Piece("bool", "({} IS NULL)", self.one_of(scope.own[-4:])))
        if len(scope.own) > 4 and self.chance(0.1):  # which may be tested before the joins
            conditions.append(Piece("bool", "({} {} ({}))", self.column("int", scope), self.one_of(COMPARISONS),
                                    self.single_row_subquery("int", Scope([], []))))
        if self.chance(0.2 if conditions else 0.55):
            conditions.append(self.predicate(scope))
        return optional(" WHERE {}", listed(conditions, " AND ")) if conditions else ""

    # Queries. Each returns columns c1, c2, ... of the given kinds, and may read the outer columns.

    def select_list(self, values):
        return listed([Piece(None, "{} c{}", value, number) for number, value in enumerate(values, 1)])

    def plain_select(self, kinds, outer, correlation):
        item, columns = self.from_item(outer)
        scope = Scope(columns, outer)
        where = self.where(scope, correlation)
        has_windows = self.chance(0.1)
        values = [self.peer_window(kind, scope) if has_windows and self.chance(0.6) else self.value(kind, scope)
                  for kind in kinds]
        if kinds[0] == "int" and self.chance(0.02):
            values[0] = Piece("int", "generate_series(1, {} % 4)", values[0])
        return Piece(query_kind(kinds), "SELECT {}{} FROM {}{}", optional("DISTINCT ") if self.chance(0.12) else "",
                     self.select_list(values), item, where)

    def grouping(self, keys):
        if self.chance(0.85):
            return listed(keys)
        if self.chance(0.5):
            return Piece(None, "{} ({})", self.one_of(["ROLLUP", "CUBE"]), listed(keys))
        sets = [listed(self.dice.sample(keys, self.dice.randint(0, len(keys)))) for _ in range(self.one_of([1, 2]))]
        return Piece(None, "GROUPING SETS (({}))", listed([listed(keys), *sets], "), ("))

    def grouped_select(self, kinds, outer, correlation, key_counts=(0, 1, 1, 1, 2, 2, 3)):
        item, columns = self.from_item(outer)
        rows = Scope(columns, outer)
        where = self.where(rows, correlation)
        keys = self.dice.sample(columns, min(len(columns), self.one_of(key_counts)))
        computed = [Piece("int", f"({key} % 2)") for key in keys[:1] if key.kind == "int" and self.chance(0.15)]
        keys = keys[len(computed):]
        group = Piece(None, " GROUP BY {}", self.grouping(computed + keys)) if computed + keys else ""
        if keys and self.chance(0.08):
            computed.append(Piece("int", f"grouping({keys[0]})"))
        aggregates = [self.aggregate(kind, rows) for kind in kinds]
        # An aggregate of this level's columns belongs to it even inside a subquery.
        inherited = [Piece("int", f"count({self.one_of(columns)})")] if group and self.chance(0.15) else []
        groups = Scope(keys + inherited, outer, computed + aggregates)
        values = [self.value(kind, groups) for kind in kinds]
        if not group:
            values[0] = aggregates[0]
        elif "int" in kinds and self.chance(0.08):
            values[kinds.index("int")] = Piece("int", "rank() OVER (ORDER BY {})", self.sort_keys(aggregates[:1]))
        having = self.chance(0.25) and self.predicate(groups._replace(computed=[self.aggregate("int", rows)]), 1)
        return Piece(query_kind(kinds), "SELECT {} FROM {}{}{}{}", self.select_list(values), item, where, group,
                     optional(" HAVING {}", having) if having else "")

    def numbered_select(self, kinds, outer, correlation):
        """A window function or DISTINCT ON that tells apart rows which are peers to others."""
        item, columns = self.derived_table(outer, correlation)
        scope = Scope(columns, [])
        if self.chance(0.25):
            return Piece(query_kind(kinds), "SELECT DISTINCT ON ({}) {} FROM {} ORDER BY {}", columns[0],
                         self.select_list([self.column(kind, scope) for kind in kinds]), item, self.sort_keys(columns))
        inner = columns + [self.row_window(scope)]
        item, columns = self.aliased(Piece(None, "(SELECT {} FROM {})", self.select_list(inner), item), outputs(
            [value.kind for value in inner]))
        scope = Scope(columns + columns[-1:] * 2, outer)
        values = self.select_list([self.value(kind, scope) for kind in kinds])
        return Piece(query_kind(kinds), "SELECT {} FROM {}{}", values, item, self.where(scope, 0.1))

    def top_ranks(self, kinds, outer, correlation):
        """A bound on a ranking, beside a function of the same window that may need the later rows."""
        item, columns = self.base_table() if self.chance(0.6) else self.derived_table(outer, correlation)
        scope = Scope(columns, [])
        ranking = self.one_of(["row_number()", "rank()", "dense_rank()"])
        keys = self.dice.sample(columns, len(columns) if ranking == "row_number()" else 1)
        window = str(self.over(scope, keys, ""))
        others = self.dice.sample(["count(*){}", "rank(){}", "(10 * cume_dist(){})::int"], self.one_of([0, 0, 1]))
        inner = columns + [Piece("int", call.format(window)) for call in others] + [Piece("int", ranking + window)]
        item, columns = self.aliased(Piece(None, "(SELECT {} FROM {})", self.select_list(inner), item),
                                     outputs([value.kind for value in inner]))
        bound = self.operand("int", Scope(outer, []), 0) if self.chance(0.5) else self.one_of("1123")
        test = self.one_of(["{0} <= {1}", "{0} < {1}", "{0} = {1}", "{1} >= {0}", "{0} BETWEEN 2 AND {1}", "{0} > {1}"])
        values = self.select_list([self.value(kind, Scope(columns, outer)) for kind in kinds])
        return Piece(query_kind(kinds), "SELECT {} FROM {} WHERE {}", values, item,
                     Piece("bool", f"({test.format(columns[-1], bound)})"))

    def set_operation(self, kinds, outer, correlation):
        self.tables_left -= 1  # kept for the second arm
        first = self.query(kinds, outer, correlation)
        self.tables_left += 1
        return Piece(query_kind(kinds), "({}) {} ({})", first, self.one_of(SET_OPERATIONS),
                     self.query(kinds, outer, correlation))

    def tableless_select(self, kinds, outer, _):
        scope = Scope(outer, [])
        return Piece(query_kind(kinds), "SELECT {}{}", self.select_list([self.value(kind, scope) for kind in kinds]),
                     self.where(scope, 0))

    def recursion(self, name, outer):
        self.tables_left -= 1
        start = self.plain_select(["int"], outer, 0.2)
        item, columns = self.aliased(*self.one_of([(table.name, table.columns[:2]) for table in self.tables]))
        step = self.one_of([f"c1 + 1, c2 + 1 FROM {name}",
                            f"{columns[1]}, c2 + 1 FROM {name} JOIN {item} ON {columns[0]} = c1"])
        return Piece(None, "SELECT c1::bigint, 0 c2 FROM ({}) {} {} SELECT {} WHERE c2 < 2", start, self.new_name("x"),
                     self.one_of(["UNION", "UNION ALL"]), step)

    def with_query(self, kinds, outer, correlation):
        name, is_recursive = self.new_name("w"), self.chance(0.15)
        cte_kinds = ["int", "int"] if is_recursive else self.some_kinds()
        body = self.recursion(name, outer) if is_recursive else self.query(cte_kinds, outer, 0.2)
        self.tables_left += 1
        self.ctes.append(Table(name, outputs(cte_kinds), []))
        query = self.query(kinds, outer, correlation)
        self.ctes.pop()
        return Piece(query_kind(kinds), "WITH {}{} AS {}({}) SELECT * FROM ({}) {}", "RECURSIVE " * is_recursive, name,
                     optional(self.one_of(["", "", "", "MATERIALIZED ", "NOT MATERIALIZED "])), body, query,
                     self.new_name("x"))

    def sorted_query(self, query, kinds, limit):
        """A limit keeps certain rows only if they are sorted by every column."""
        places = self.dice.sample(range(1, len(kinds) + 1), len(kinds))
        # PostgreSQL 15 does not sort by a column that WHERE fixes, even if a grouping set then makes it NULL.
        is_plain = query.form.startswith("SELECT {") and not re.search("ROLLUP|CUBE|GROUPING SETS", str(query))
        query = Piece(None, query.form, *query.parts) if is_plain else Piece(None, "SELECT * FROM ({}) {}", query,
                                                                             self.new_name("x"))
        return Piece(query_kind(kinds), "{} ORDER BY {}{}", query, self.sort_keys(places), limit)

    def first_rows(self, kinds, outer, correlation):
        """Plain columns of a table, or of a union of tables, which indexes may give in order."""
        arms = []
        for _ in range(self.one_of([1, 1, 2, 3])):
            self.tables_left -= 1
            table = self.one_of(self.tables + [table for table in self.tables if table.sorted_by] * 3)
            item, columns = self.aliased(table.name, table.columns)
            keys = [value for value, column in zip(columns, table.columns) if column in table.sorted_by]
            values = self.select_list([self.column(kind, Scope(columns + keys * 4, [])) for kind in kinds])
            where = self.where(Scope(columns, outer), correlation)
            arms.append(Piece(None, "SELECT {} FROM {}{}", values, item, where))
        direction = self.one_of(["", " DESC"])
        order = ", ".join(f"{place}{direction}" for place in self.dice.sample(range(1, len(kinds) + 1), len(kinds)))
        return Piece(query_kind(kinds), "SELECT * FROM ({}) {} ORDER BY {}{}", listed(arms, " UNION ALL "),
                     self.new_name("x"), order, self.limit())

    def limit(self):
        return optional(" {}", self.one_of(LIMITS))

    def query(self, kinds, outer, correlation):
        several = self.tables_left > 1
        make = self.weighted({self.plain_select: 55, self.grouped_select: 25, self.numbered_select: 4,
                              self.first_rows: 6 * (len(kinds) <= 2), self.top_ranks: 4,
                              self.tableless_select: 2, self.set_operation: 16 * several,
                              self.with_query: 10 * several})
        query = make(kinds, outer, correlation)
        return self.sorted_query(query, kinds, self.limit()) if self.chance(0.08) else query

    def subquery(self, kinds, scope, correlation):
        return self.query(kinds, scope.inward(), correlation)

    def single_row_subquery(self, kind, scope):
        roll = self.dice.random()
        if roll < 0.1 and kind == "int":  # which an index may answer
            item, columns = self.base_table()
            return Piece(None, "SELECT {}({}) FROM {}{}", self.one_of(["min", "max"]),
                         self.column(kind, Scope(columns, [])), item, self.where(Scope(columns, scope.inward()), 0.3))
        if roll < 0.62:
            return self.grouped_select([kind], scope.inward(), 0.75, key_counts=[0])
        if roll < 0.85:
            return self.sorted_query(self.subquery([kind], scope, 0.7), [kind], " LIMIT 1")
        keyed = [table for table in self.tables if table.key]
        if roll > 0.96 or not keyed:
            return self.subquery([kind], scope, 0.95)  # which may have too many
        self.tables_left -= 1
        table = self.one_of(keyed)
        item, columns = self.aliased(table.name, table.columns)
        lookup = [Piece(None, "{} = {}", value, self.column(value.kind, Scope(scope.own, scope.outer)))
                  for value, column in zip(columns, table.columns) if column in table.key]
        return Piece(None, "SELECT {} FROM {} WHERE {}", self.value(kind, Scope(columns, scope.inward()), 1), item,
                     listed(lookup, " AND "))

    # Statements

    def storable(self, column, value):
        if column.is_nullable:
            return value
        return Piece(None, "coalesce({}, {})", value, VALUES[column.kind][-1])

    def insert(self, table):
        item, columns = self.aliased(Piece(None, "({})", self.query([c.kind for c in table.columns], [], 0)),
                                     outputs([column.kind for column in table.columns]))
        return Piece(None, "INSERT INTO {} SELECT {} FROM {}", table.name,
                     listed([self.storable(*pair) for pair in zip(table.columns, columns)]), item)

    def chosen_rows(self, columns, keyword):
        if not self.has_tables_left() or self.chance(0.6):
            return self.where(Scope(columns, []), 0)
        item, others = self.from_item([])
        return optional(" {} {}{}", keyword, item, self.where(Scope(others, columns), 0.95))

    def update(self, table):
        """New values do not come from the joined tables, where several rows may match."""
        target, columns = self.aliased(table.name, table.columns)
        free = [column for column in table.columns if not column.is_constrained] or table.columns
        assignments = [Piece(None, "{} = {}", c.name, self.storable(c, self.value(c.kind, Scope(columns, []))))
                       for c in self.dice.sample(free, min(len(free), self.one_of([1, 1, 2])))]
        return Piece(None, "UPDATE {} SET {}{}", target, listed(assignments), self.chosen_rows(columns, "FROM"))

    def delete(self, table):
        target, columns = self.aliased(table.name, table.columns)
        return Piece(None, "DELETE FROM {}{}", target, self.chosen_rows(columns, "USING"))

    def statement(self):
        if self.chance(0.1):
            table = self.one_of(self.tables)
            takes_any_row = not any(column.is_constrained for column in table.columns)
            write = self.one_of([self.update, self.update, self.delete] + [self.insert] * 2 * takes_any_row)
            return Statement(write(table), target=table.name)
        kinds = self.some_kinds()
        query = self.query(kinds, [], 0)
        if self.chance(0.2):
            query = self.sorted_query(query, kinds, self.limit() if self.chance(0.5) else "")
            return Statement(Piece(None, query.form, *query.parts), is_ordered=True)
        return Statement(query)
