/* What is simplified and proved, each beside the near miss where it must not be. The column j is NOT NULL. */
#include "naucrates/scalar/logic.h"
#include "naucrates/scalar/ranges.h"
#include "tests/scalar/world.h"

static ColSet columns_named(World *world, const char *names)
{
    return notation_read_columns(world->notation, names);
}

/* An expectation that is left out is the same as the one before it. */
static const struct {
    const char *given, *as_value, *as_filter;
} simplifications[] = {
    { "(+ 1 (* 2 3))", "7" },
    { "(< i (+ 1 2))", "(i < 3)" },
    { "(/ 1 0)", "(1 / 0)" },
    { "(repeat 'x' 1000000000)", "repeat('x', 1000000000)" },
    { "(- @1998-12-01 '90 days'::interval)", "'1998-09-02 00:00:00'::timestamp" },
    { "(stable 1)", "stable(1)" },
    { "(f 1)", "f(1)" },
    { "(+ $1 1)", "($1 + 1)" },
    { "(io::text @2001-01-01)", "'2001-01-01'::date::text" },
    { "(= 'a' 'a')", "true" },
    { "(< 'a' 'B')", "('a' < 'B')" },
    { "(lower 'A')", "lower('A')" },
    { "(+ i null::int4)", "NULL" },
    { "(lax null::int4)", "lax(NULL)" },
    { "(= i null::int4)", "NULL", "false" },
    { "(and p true (and q p))", "(p AND q)" },
    { "(and p null)", "(p AND NULL)", "false" },
    { "(or p true)", "true" },
    { "(or (< (random) 0.5) (< (random) 0.5))", "((random() < 0.5) OR (random() < 0.5))" },
    { "(or (and p (= i 1)) (and (= i 2) p))", "(p AND ((i = 1) OR (i = 2)))" },
    { "(or p (and p q))", "p" },
    { "(not (and (< i 1) (null k)))", "((i >= 1) OR (k IS NOT NULL))" },
    { "(not (in i 1 2))", "(i <> ALL (ARRAY[1, 2]))" },
    { "(not (~= i j))", "(i !~= j)" },
    { "(not (?= i j))", "(NOT (i ?= j))" },
    { "(= i i)", "(i = i)", "(i IS NOT NULL)" },
    { "(< i i)", "(i < i)", "false" },
    { "(= j j)", "true" },
    { "(= (volatile j) (volatile j))", "(volatile(j) = volatile(j))" },
    { "(null (+ j 1))", "false" },
    { "(null (abs j))", "false" },
    { "(null (f j))", "(f(j) IS NULL)" },
    { "(null (::time 'infinity'::timestamp))", "true" },
    { "(null (count i))", "false" },
    { "(null (max j))", "(max(j) IS NULL)" },
    { "(is-true p)", "(p IS TRUE)", "p" },
    { "(is-not-true p)", "(p IS NOT TRUE)" },
    { "(is-not-true (= j 1))", "(j <> 1)" },
    { "(same i 1)", "(i IS NOT DISTINCT FROM 1)", "(i = 1)" },
    { "(same i k)", "(i IS NOT DISTINCT FROM k)" },
    { "(distinct j 1)", "(j <> 1)" },
    { "(distinct i null::int4)", "(i IS NOT NULL)" },
    { "(distinct i i)", "false" },
    { "(in i 1)", "(i = 1)" },
    { "(all= i '{}'::_int4)", "true" },
    { "(any= i null::_int4)", "NULL", "false" },
    { "(if null i j)", "j" },
    { "(if p true false)", "CASE WHEN p THEN true ELSE false END", "p" },
    { "(if p i i)", "i" },
    { "(if (= (/ 1 i) 1) j j)", "CASE WHEN ((1 / i) = 1) THEN j ELSE j END" },
    { "(coalesce null::int4 i j 1)", "COALESCE(i, j)" },
    { "(coalesce p false)", "COALESCE(p, false)", "p" },
};

TEST_EACH(simplifies, COUNT_OF(simplifications))
{
    World *world = world_open(arena, 0);
    const Scalar *given = world_read(world, simplifications[row].given);
    const char *as_value = simplifications[row].as_value, *as_filter = simplifications[row].as_filter;
    ColSet not_null = columns_named(world, "j");

    ck_assert_str_eq(world_format(world, scalar_simplify(world->pool, given, not_null)), as_value);
    if (given->type == TYPE_BOOL)
        ck_assert_str_eq(world_format(world, scalar_simplify_filter(world->pool, given, not_null)),
                         as_filter ? as_filter : as_value);
}

TEST(a_users_collation_may_find_different_strings_equal)
{
    World *world = world_open(arena, 0);
    const Scalar *test = world_read(world, "(= 'a' 'A')");

    test = scalar_compare(world->pool, test->op, FIRST_USER_OID, test->args[0], test->args[1]);
    ck_assert_ptr_eq(scalar_simplify(world->pool, test, BITSET_EMPTY), test);
}

static const struct {
    const char *predicate, *required;
} requirements[] = {
    { "(= (+ i j) 1)", "i j" },
    { "(or (= i j) (= i k))", "i" },
    { "(or (= i 1) (null i))", "" },
    { "(not (or p q))", "p q" },
    { "(= (coalesce i 0) 0)", "" },
    { "(= (lax i) j)", "j" },
    { "(?= i j)", "" },
    { "(same i 1)", "i" },
    { "(distinct i 1)", "" },
    { "(is-not-true p)", "" },
    { "(any= i a)", "i a" },
    { "(all<> i a)", "a" },
    { "(all<> i (array 1 2))", "i" },
    { "(if p (= i 1) (= i j))", "i" },
};

TEST_EACH(finds_the_columns_that_a_filter_needs, COUNT_OF(requirements))
{
    World *world = world_open(arena, 0);
    const Scalar *predicate = world_read(world, requirements[row].predicate);
    ColSet required = columns_named(world, requirements[row].required);

    ck_assert(bitset_equal(scalar_not_null_columns(world->pool, predicate), required));
    BITSET_FOREACH (column, predicate->columns)
        ck_assert_int_eq(scalar_rejects_nulls(world->pool, predicate, bitset_of(arena, column)),
                         bitset_has(required, column));
}

static const Scalar *subquery_of(World *world, SubqueryKind kind, const char *test)
{
    Subquery subquery = { .kind = kind, .serial = kind, .defined = columns_named(world, "k") };
    const Scalar *args[] = { test ? world_read(world, test) : NULL };

    return scalar_intern(world->pool,
                         &(Scalar){ SCALAR_SUBQUERY, TYPE_BOOL, -1, .count = test != NULL, .args = args,
                                    .subquery = arena_copy(world->pool->arena, &subquery, sizeof subquery) });
}

TEST(all_of_an_empty_subquery_lets_null_pass)
{
    World *world = world_open(arena, 0);
    const Scalar *any = subquery_of(world, SUBQUERY_ANY, "(= i k)"),
                 *all = subquery_of(world, SUBQUERY_ALL, "(= i k)");
    ColSet outer = columns_named(world, "i");

    ck_assert(bitset_equal(any->columns, outer));
    ck_assert(scalar_rejects_nulls(world->pool, any, outer));
    ck_assert(bitset_equal(scalar_not_null_columns(world->pool, any), outer));
    ck_assert(!scalar_rejects_nulls(world->pool, all, outer));
    ck_assert(bitset_is_empty(scalar_not_null_columns(world->pool, all)));
    ck_assert(!scalar_is_never_null(world->pool, any, columns_named(world, "i k")));
    ck_assert(scalar_is_never_null(world->pool, subquery_of(world, SUBQUERY_EXISTS, NULL), BITSET_EMPTY));
    ck_assert(!scalar_is_never_null(world->pool, subquery_of(world, SUBQUERY_SCALAR, NULL), BITSET_EMPTY));
}

/* A set that begins with ~ is not exact. */
static const struct {
    const char *column, *predicate, *values;
    unsigned options;
} ranges[] = {
    { "i", "(and (> i 1) (< i 5))", "[2, 4]" },
    { "i", "(or (in i 3 1 2 7) (null i))", "[1, 3] [7] NULL" },
    { "i", "(not (in i 1 null::int4))", "" },
    { "i", "(distinct i 1)", "(, 0] [2, ) NULL" },
    { "i", "(> i 1)", "[2, ) NULL", RANGES_NOT_FALSE },
    { "i", "(< i '5000000000'::int8)", "(, 2147483647]" },
    { "i", "(= (::numeric i) '1.5'::numeric)", "" },
    { "i", "(> (::float8 i) 1.5)", "[2, )" },
    { "i", "(and (= i 1) (= j 2))", "~[1]" },
    { "i", "(or (= i 1) (= j 2))", "~(, ) NULL" },
    { "i", "(~= i 1)", "~(, )" },
    { "i", "(= i $1)", "~(, )" },
    { "k", "(= (::float8 k) 1.0)", "~(, )" },
    { "x", "(= (::int4 x) 2)", "~[1.5, 2.5]" },
    { "p", "(is-not-true p)", "[false] NULL" },
    { "d", "(> d '2000-01-01 12:00'::timestamp)", "['2000-01-02', )" },
    { "ts", "(= (::date ts) @2000-01-01)", "~['2000-01-01 00:00:00', '2000-01-02 00:00:00')" },
    { "s", "(= s 'a')", "['a']" },
    { "s", "(< s 'a')", "~(, )" },
    { "s", "(< s 'a')", "(, 'a')", RANGES_BYTE_ORDER },
    { "t", "(< t 'a')", "(, 'a')" },
    { "u", "(= u 'a')", "~(, )" },
    { "v", "(= (::bpchar v) 'a'::bpchar)", "~(, )" },
    { "c", "(= (::text c) 'a ')", "~(, )" },
    { "(f i)", "(>= (f i) 0)", "[0, )" },
    { "(volatile i)", "(>= (volatile i) 0)", "~(, ) NULL" },
};

TEST_EACH(finds_a_columns_ranges, COUNT_OF(ranges))
{
    World *world = world_open(arena, 0);
    ColumnRanges found = scalar_ranges(world->pool, world_read(world, ranges[row].predicate),
                                       world_read(world, ranges[row].column), ranges[row].options);
    Text text = { .arena = arena };

    text_append(&text, found.exact ? "" : "~");
    value_set_format(&text, found.values);
    ck_assert_str_eq(text_string(&text), ranges[row].values);
}

TEST(sets_of_points_overlap_where_they_share_a_value_or_null)
{
    const SqlValue values[] = { datum_integer(TYPE_INT4, 5), datum_integer(TYPE_INT4, 1),
                                datum_null(TYPE_INT4) };
    ValueSet numbers = value_set_of_points(arena, values, 2), rest = value_set_complement(arena, numbers);

    ck_assert(!value_set_overlaps(numbers, rest));
    ck_assert(value_set_overlaps(value_set_of_points(arena, values, 3), rest));
    ck_assert(
        value_set_overlaps(numbers, value_set_of_range(arena, (ValueRange){ .low = { values[1], false } })));
    ck_assert(
        !value_set_overlaps(numbers, value_set_of_range(arena, (ValueRange){ .low = { values[0], false } })));
}

static const struct {
    const char *predicate, *constraints;
    bool holds;
} contradictions[] = {
    { "(and (= i 1) (= i 2))", "", true },
    { "(and (> i 1) (< i 2))", "", true },
    { "(and (> x 1.0) (< x 2.0))", "", false },
    { "(and (< i k) (<= k i))", "", true },
    { "(and (<= i k) (<= k i))", "", false },
    { "(and (null i) (= i j))", "", true },
    { "(and (= (volatile i) 1) (= (volatile i) 2))", "", false },
    { "(and (= s 'a') (= s 'A'))", "", true },
    { "(and (= u 'a') (= u 'A'))", "", false },
    { "(or (= i 0) (= i -1))", "(> i 0)", true },
    { "(null i)", "(> i 0)", false },
    { "(= i 1)", "(any= i '{}'::_int4)", true },
    { "(= i 0)", "(or (> i 0) (> j 0))", false },
};

TEST_EACH(finds_contradictions, COUNT_OF(contradictions))
{
    World *world = world_open(arena, 0);

    ck_assert_int_eq(
        scalar_is_contradiction(world->pool, world_read(world, contradictions[row].predicate),
                                notation_read_list(world->notation, contradictions[row].constraints)),
        contradictions[row].holds);
}

static const struct {
    const char *predicate, *consequence;
    bool holds;
} implications[] = {
    { "(= i 3)", "(and (> i 1) (not-null i))", true },
    { "(> i 1)", "(> i 2)", false },
    { "(< i k)", "(>= k i)", true },
    { "(<= i k)", "(< i k)", false },
    { "(or (and p (= i 1)) (and q (= i 2)))", "(or p q)", true },
    { "(is-not-false (> i 1))", "(> i 1)", false },
    { "(< (random) 0.5)", "(< (random) 0.5)", false },
};

TEST_EACH(finds_implications, COUNT_OF(implications))
{
    World *world = world_open(arena, 0);

    ck_assert_int_eq(scalar_implies(world->pool, world_read(world, implications[row].predicate),
                                    world_read(world, implications[row].consequence)),
                     implications[row].holds);
}

TEST(lists_the_values_that_a_column_is_pinned_to)
{
    World *world = world_open(arena, 0);
    const Scalar *column = world_read(world, "i");
    ScalarList values, expected = notation_read_list(world->notation, "1 2 3 9 null::int4");

    ck_assert(scalar_pinned_values(world->pool,
                                   world_read(world, "(or (and (> i 0) (< i 4)) (= i '9'::int8) (null i))"),
                                   column, &values));
    ck_assert_uint_eq(values.count, expected.count);
    ck_assert_mem_eq(values.items, expected.items, expected.count * sizeof *expected.items);
    ck_assert(!scalar_pinned_values(world->pool, world_read(world, "(> i 0)"), column, &values));
}
