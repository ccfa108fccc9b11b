/* Distinct counts through grouping, projections, unions and limits. */
#include "tests/stats/fixture.h"

enum { COMPUTED = 500 }; /* a column id that no table has */

static const struct {
    const char *filter, *keys;
    double factor;
} grouped[] = {
    { "true", "color", 1.01 },
    { "true", "grade", 1.01 },
    { "true", "color sold", 1.1 },
    { "true", "city color", 1.15 },
    { "true", "id color size", 1.01 },
    { "(< size 10)", "size", 1.1 },
    { "(< size 2)", "city", 1.25 },
    { "(< size 50)", "id", 1.05 },
    { "(in color 'red' 'blue')", "color sold", 1.01 },
    { "(<> color 'red')", "color", 1.01 },
    { "(null grade)", "grade", 1.01 },
    { "(or (and (= size 1) sold) (and (= size 2) (< id 1000)))", "size", 1.1 },
};

TEST_EACH(groups_are_estimated_near_their_true_count, COUNT_OF(grouped))
{
    Fixture *fixture = fixture_open(arena, NULL);
    Stats *input = fixture_estimate(fixture, "items", grouped[row].filter);

    assert_within(stats_rows(stats_group(input, fixture_columns(fixture, grouped[row].keys), NULL, 0)),
                  fixture_count_groups(fixture, "items", grouped[row].filter, grouped[row].keys),
                  grouped[row].factor, grouped[row].keys);
}

static const char *const computed[] = {
    "(+ size 1)",
    "(% id 7)",
    "(/ id 100)",
    "(::int8 city)",
    "(date_part 'year' day)",
    "(date_part 'month' day)",
    "(if sold 'a' (if (< size 5) 'b' 'a'))",
    "(< size 5)",
    "42",
};

TEST_EACH(a_computed_column_has_its_true_number_of_values, COUNT_OF(computed))
{
    Fixture *fixture = fixture_open(arena, NULL);
    Projection item = { COMPUTED, fixture_scalar(fixture, computed[row]) };
    Stats *project = stats_project(fixture_scan(fixture, "items"), &item, 1);

    assert_within(stats_distinct(project, bitset_of(arena, COMPUTED)),
                  fixture_count_groups(fixture, "items", "true", computed[row]), 1.01, computed[row]);
}

TEST(a_function_of_a_grouping_column_adds_no_groups)
{
    Fixture *fixture = fixture_open(arena, NULL);
    Projection item = { COMPUTED, fixture_scalar(fixture, "(% size 10)") };
    Stats *project = stats_project(fixture_scan(fixture, "items"), &item, 1);

    assert_within(stats_distinct(project, bitset_add(arena, fixture_columns(fixture, "size"), COMPUTED)), 100,
                  1.01, "groups");
}

/* Of the 100 items, 70% have a grade and half of the grades occur as counts. */
TEST(a_joined_table_gives_no_more_groups_than_its_rows_that_match)
{
    Fixture *fixture = fixture_open(arena, NULL);
    Stats *join = fixture_estimate_join(
        fixture, &(JoinCase){ JOIN_INNER, "sales", "true", "items", "(< id 100)", "(= s_count grade)" });

    assert_within(stats_distinct(join, fixture_columns(fixture, "id label price")), 35, 1.1, "groups");
}

TEST(grouping_removes_skew)
{
    Fixture *fixture = fixture_open(arena, NULL);
    Stats *items = fixture_scan(fixture, "items");
    Stats *groups = stats_group(items, fixture_columns(fixture, "color"), NULL, 0);

    assert_within(stats_of(groups, fixture_scalar(fixture, "color")).top_fraction, 0.25, 1.01, "top value");
    ck_assert(stats_rows(stats_group(items, BITSET_EMPTY, NULL, 0)) == 1);
}

TEST(a_limit_bounds_every_column)
{
    Fixture *fixture = fixture_open(arena, NULL);
    Stats *limit = stats_with_rows(fixture_scan(fixture, "items"), 10);

    assert_within(stats_distinct(limit, fixture_columns(fixture, "id")), 10, 1.01, "ids");
    assert_within(stats_distinct(limit, fixture_columns(fixture, "sold")), 2, 1.01, "truths");
}

static const struct {
    const char *first, *second, *column;
    double distinct;
    double below_50; /* rows */
} united[] = {
    { "(< id 1000)", "(>= id 1000)", "id", 2000, 50 },
    { "(< id 1500)", "(< id 700)", "id", 1500, 100 },
    { "(< id 40)", "(> id 1899)", "id", 140, 40 },
    { "true", "true", "region", 10, 4000 },
};

TEST_EACH(a_union_merges_its_inputs_values, COUNT_OF(united))
{
    Fixture *fixture = fixture_open(arena, NULL);
    Stats *inputs[] = { fixture_estimate(fixture, "items", united[row].first),
                        fixture_estimate(fixture, "items", united[row].second) };
    const ColId *column = &fixture_scalar(fixture, united[row].column)->column;
    const ColId *sources[] = { column, column };
    Stats *both = stats_union(inputs, sources, 2, column, 1);
    const Scalar *filter = fixture_scalar(fixture, arena_printf(arena, "(< %s 50)", united[row].column));

    assert_within(stats_distinct(both, bitset_of(arena, *column)), united[row].distinct, 1.02, "values");
    assert_within(stats_rows(stats_filter(both, filter)), united[row].below_50, 1.02, "rows");
}

TEST(values_are_counted_exactly)
{
    Fixture *fixture = fixture_open(arena, NULL);
    const Scalar *one = fixture_scalar(fixture, "1");
    const Scalar *cells[] = { one, fixture_scalar(fixture, "2"), one, one,
                              scalar_const(fixture_pool(fixture), datum_null(TYPE_INT4)) };
    const Scalar *id = fixture_scalar(fixture, "id");
    Stats *values = stats_values(fixture_pool(fixture), &id->column, 1, cells, COUNT_OF(cells));

    assert_within(stats_distinct(values, id->columns), 3, 1.001, "groups");
    assert_within(stats_rows(stats_filter(values, fixture_scalar(fixture, "(= id 1)"))), 3, 1.001, "rows");
    ck_assert(stats_of(stats_values(fixture_pool(fixture), &id->column, 1, NULL, 0), id).distinct == 1);
}

TEST(a_series_has_its_length)
{
    Fixture *fixture = fixture_open(arena, NULL);
    Projection item = { COMPUTED, fixture_scalar(fixture, "(generate_series 11 60)") };
    Stats *series = stats_table_function(fixture_pool(fixture), item.value, fixture_columns(fixture, "id"));

    ck_assert(stats_rows(series) == 50);
    assert_within(stats_rows(stats_filter(series, fixture_scalar(fixture, "(<= id 20)"))), 10, 1.001, "rows");
    ck_assert(stats_rows(stats_project(fixture_scan(fixture, "items"), &item, 1)) == 100000);
}

/* `$outer` stands for the aggregate. The true counts are those of the fixture's rows; where there is
 * none, a formula's tail keeps 1% of the groups. */
static const struct {
    const char *key, *aggregate, *having;
    double rows, factor;
} tested[] = {
    { "s_item", "(count)", "(> $outer 8)", 82, 1.5 },
    { "s_item", "(count)", "(< $outer 4)", 68, 1.5 },
    { "s_item", "(sum s_count)", "(> $outer 50)", 29, 2 },
    { "s_item", "(sum s_count)", "(> $outer 20)", 336, 1.2 },
    { "s_item", "(sum s_count)", "(> $outer 100000)", 5, 1.1 },
    { "s_item", "(max s_count)", "(> $outer 9)", 0, 1 },
};

TEST_EACH(having_is_estimated_from_the_groups_size, COUNT_OF(tested))
{
    Fixture *fixture = fixture_open(arena, NULL);
    Projection item = { fixture_scalar(fixture, "$outer")->column,
                        fixture_scalar(fixture, tested[row].aggregate) };
    Stats *groups =
        stats_group(fixture_scan(fixture, "sales"), fixture_columns(fixture, tested[row].key), &item, 1);

    assert_within(stats_rows(stats_filter(groups, fixture_scalar(fixture, tested[row].having))),
                  tested[row].rows, tested[row].factor, tested[row].having);
}

/* The sales fall in 100 days of the calendar's 2,000, which are 5 of its periods. */
TEST(columns_in_storage_order_narrow_each_other)
{
    Fixture *fixture = fixture_open(arena, NULL);
    Stats *join = fixture_estimate_join(
        fixture, &(JoinCase){ JOIN_INNER, "sales", "true", "calendar", "true", "(= s_date c_date)" });
    Stats *period = fixture_estimate(fixture, "calendar", "(= c_period 51)");

    assert_within(stats_distinct(join, fixture_columns(fixture, "c_period")), 5, 1.5, "periods");
    assert_within(stats_distinct(join, fixture_columns(fixture, "c_weekday")), 7, 1.01, "weekdays");
    ck_assert_double_lt(stats_selectivity(period, fixture_scalar(fixture, "(< c_date 900)")), 0.001);
}

TEST(a_ranking_counts_within_its_partition)
{
    enum { ROW_NUMBER = 3100 };
    Fixture *fixture = fixture_open(arena, NULL);
    Projection item = { fixture_scalar(fixture, "$outer")->column,
                        scalar_intern(fixture_pool(fixture),
                                      &(Scalar){ SCALAR_WINDOW, TYPE_INT8, -1, .op = ROW_NUMBER }) };
    Stats *ranked = stats_window(fixture_scan(fixture, "items"), fixture_columns(fixture, "city"), &item, 1);

    assert_within(stats_rows(stats_filter(ranked, fixture_scalar(fixture, "(<= $outer 3)"))), 3 * 50, 1.01,
                  "top 3");
}
