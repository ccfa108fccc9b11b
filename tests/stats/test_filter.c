#include "tests/stats/fixture.h"

static const struct {
    const char *filter;
    double factor;
} counted[] = {
    { "(= id 77)", 1.01 },
    { "(= id 5000)", 1 },
    { "(< id 500)", 1.01 },
    { "(and (>= id 100) (< id 110))", 1.01 },
    { "(and (> id 100) (< size 50) (<= id 900))", 1.15 },
    { "(and (< id 100) (> id 200))", 1 },
    { "(or (< id 100) (> id 1800))", 1.01 },
    { "(not (and (>= id 100) (< id 1900)))", 1.01 },
    { "(< 1500 id)", 1.01 },
    { "(< (::int8 id) 300)", 1.01 },
    { "(< (+ id 1000) 1100)", 1.01 },
    { "(in id 1 2 3 3 900 7000)", 1.01 },
    { "(= rank 1)", 1.01 },
    { "(<> rank 1)", 1.01 },
    { "(not (in rank 1 2))", 1.01 },
    { "(> rank 3)", 1.01 },
    { "(null grade)", 1.01 },
    { "(not (null grade))", 1.01 },
    { "(<> grade 3)", 1.01 },
    { "(not (same grade 3))", 1.01 },
    { "(or (null grade) (< grade 5))", 1.01 },
    { "(= (coalesce grade 0) 0)", 1.05 },
    { "(and (>= day @2001-01-01) (< day @2002-01-01))", 1.05 },
    { "(= (date_part 'year' day) 2001.0)", 1.15 },
    { "(< price 123.5)", 1.05 },
    { "sold", 1.01 },
    { "(not sold)", 1.01 },
    { "(= color 'red')", 1.01 },
    { "(= color 'pink')", 1 },
    { "(<> color 'red')", 1.01 },
    { "(in color 'blue' 'grey')", 1.01 },
    { "(< color 'h')", 1.01 },
    { "(= label 'nothing')", 1.01 },
    { "(~~ color 'gr%')", 1.01 },
    { "(!~~ color '%e')", 1.01 },
    { "(~~ label 'red%')", 1.2 },
    { "(in (substr label 1 2) 'bl' 'gr')", 1.2 },
    { "(= (% id 10) 3)", 1.01 },
    { "(and (= color 'red') (= size 5))", 1.6 },
    { "(or (= color 'blue') (< size 30))", 1.05 },
    { "(or (and (= color 'red') (< size 10)) (and sold (> price 500.0)))", 1.2 },
    { "(< city size)", 1.05 },
    { "(>= city size)", 1.1 },
    { "(= city size)", 1.5 },
    { "(<> city size)", 1.01 },
    { "(is-true (< grade size))", 1.05 },
    { "(is-not-false (< city size))", 1.05 },
    { "(is-false (< city size))", 1.1 },
    { "(not (and sold (< size 50)))", 1.05 },
    { "(distinct city size)", 1.01 },
    { "(not-null (+ grade size))", 1.01 },
    { "(~~ color 'red')", 1.01 },
    { "(starts_with color 'gr')", 1.01 },
    { "(any= color '{red,blue}'::_text)", 1.01 },
    { "(= (::int4 price) 100)", 2.1 },
    { "(= grade grade)", 1.01 },
    { "(if sold (< size 50) (< size 10))", 1.1 },
};

TEST_EACH(a_filter_is_estimated_near_its_true_count, COUNT_OF(counted))
{
    Fixture *fixture = fixture_open(arena, NULL);
    const char *filter = counted[row].filter;

    assert_within(stats_rows(fixture_estimate(fixture, "items", filter)),
                  fixture_count(fixture, "items", filter), counted[row].factor, filter);
}

static const struct {
    const char *table, *filter;
    double rows;
} assumed[] = {
    { "items", "(= id $outer)", 1 },
    { "items", "(= size $outer)", 20 },
    { "items", "(in size $outer 1 2)", 60 },
    { "items", "(< size $outer)", 2000.0 / 3 },
    { "items", "(= $outer 3)", 2000 },
    { "raw", "true", 1000 },
    { "raw", "(= r_id 3)", 1 },
    { "raw", "(= r_value 3)", 5 },
    { "raw", "(in r_text 'a' 'b')", 10 },
    { "raw", "(> r_value 3)", 330 },
    { "raw", "(> r_value 0)", 891 },
    { "raw", "(= (coalesce r_value 0) 0)", 15 },
    { "raw", "(<> r_value 3)", 985 },
    { "raw", "(null r_value)", 10 },
    { "raw", "(and (>= r_id 10) (< r_id 30))", 20 },
    { "raw", "(~~ r_text '%abc%')", 214 },
};

TEST_EACH(parameters_and_missing_statistics_get_the_stated_defaults, COUNT_OF(assumed))
{
    Stats *stats = fixture_estimate(fixture_open(arena, NULL), assumed[row].table, assumed[row].filter);

    assert_within(stats_rows(stats), assumed[row].rows, 1.02, assumed[row].filter);
}

TEST(a_filter_applied_again_removes_nothing)
{
    Fixture *fixture = fixture_open(arena, NULL);
    const Scalar *filter = fixture_scalar(fixture, "(and (< size 30) (in color 'red' 'grey') (> grade 2))");
    Stats *once = stats_filter(fixture_scan(fixture, "items"), filter);

    assert_within(stats_rows(stats_filter(once, filter)), stats_rows(once), 1.001, "rows");
}

TEST(a_filter_changes_nulls_and_skew)
{
    Fixture *fixture = fixture_open(arena, NULL);
    const Scalar *grade = fixture_scalar(fixture, "grade");
    const Scalar *rank = fixture_scalar(fixture, "rank");
    Stats *all = fixture_scan(fixture, "items");
    Stats *some = fixture_estimate(fixture, "items", "(and (> grade 9) (> rank 1))");

    assert_within(stats_of(all, grade).null_fraction, 0.3, 1.1, "NULLs");
    assert_within(stats_of(all, grade).top_fraction, 0.3, 1.1, "NULL as the top value");
    assert_within(stats_of(all, rank).top_fraction, 0.5, 1.1, "top value");
    ck_assert(stats_of(some, grade).null_fraction == 0);
    assert_within(stats_of(some, grade).distinct, 10, 1.01, "grades");
    assert_within(stats_of(some, rank).top_fraction, 1.0 / 3, 1.1, "next value");
    ck_assert(stats_of(fixture_scan(fixture, "raw"), fixture_scalar(fixture, "r_value")).top_fraction < 0.02);
}

TEST(a_list_of_a_hundred_thousand_items_is_measured)
{
    Fixture *fixture = fixture_open(arena, NULL);
    Text text = { .arena = arena };

    text_append(&text, "(in id");
    for (int i = 100000; i > 0; i--)
        text_printf(&text, " %d", 4 * i);
    text_append(&text, ")");

    Stats *stats = fixture_estimate(fixture, "items", text.bytes);
    assert_within(stats_rows(stats), 499, 1.01, "rows");
    assert_within(stats_of(stats, fixture_scalar(fixture, "id")).distinct, 499, 1.01, "values");
}

TEST(a_pattern_that_raises_an_error_still_gets_an_estimate)
{
    Stats *stats = fixture_estimate(fixture_open(arena, NULL), "items", "(~~ color '%r\\')");

    assert_within(stats_rows(stats), 2000 * 0.6 * 0.6, 1.01, "rows");
}

TEST(a_value_that_a_large_tables_sample_missed_still_has_rows)
{
    Fixture *fixture = fixture_open(arena, NULL);
    Stats *large = stats_with_rows(fixture_scan(fixture, "items"), 3e7);

    assert_within(stats_rows(stats_filter(large, fixture_scalar(fixture, "(= color 'pink')"))), 1000, 1.01,
                  "pink");
    assert_within(stats_rows(stats_filter(large, fixture_scalar(fixture, "(> size 500)"))), 1000, 1.01,
                  "beyond");
}
