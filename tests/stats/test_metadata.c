/* Extended, missing and hostile statistics; widths. */
#include "tests/stats/fixture.h"

#include "naucrates/dxl/reader.h"

#include <math.h>

static const DxlNode *read_metadata(Arena *arena, const char *objects)
{
    const char *text = arena_printf(arena, "<Metadata>%s</Metadata>", objects);

    return dxl_read(arena, "test", text, strlen(text), DXL_STRICT);
}

/* In `items`, the city (attribute 10) settles the region (11). */
static const char *const extended[] = {
    "<MVDependencyList><MVDependency Degree='1' From='10' To='11'/></MVDependencyList><MVNDistinctList/>",
    "<MVDependencyList/><MVNDistinctList><MVNDistinct MVNDistinct='50' Attno='10,11'/></MVNDistinctList>",
};

TEST_EACH(extended_statistics_tie_columns_together, COUNT_OF(extended))
{
    Fixture *fixture = fixture_open(
        arena,
        read_metadata(
            arena,
            arena_printf(arena,
                         "<RelationExtendedStatistics Mdid='10.20001.1.0' Name='items'>"
                         "<ExtendedStatisticsInfo Oid='30000' Name='s' Keys='10,11' Kind='MVDependency'/>"
                         "</RelationExtendedStatistics>"
                         "<ExtendedStatistics Mdid='9.30000.1.0' Name='s'>%s</ExtendedStatistics>",
                         extended[row])));
    const char *filter = "(and (= city 12) (= region 2))";
    Stats *items = fixture_scan(fixture, "items");

    assert_within(stats_rows(fixture_estimate(fixture, "items", filter)),
                  fixture_count(fixture, "items", filter), 1.2, filter);
    assert_within(stats_distinct(items, fixture_columns(fixture, "city region")), 50, 1.01, "pairs");
    assert_within(stats_distinct(items, fixture_columns(fixture, "city region sold")), 100, 1.1, "triples");
}

static const char *bucket(Arena *arena, const char *share, const char *distinct, int low, int high)
{
    return arena_printf(arena,
                        "<StatsBucket Frequency='%s' DistinctValues='%s'>"
                        "<LowerBound Closed='true' TypeMdid='0.23.1.0' Value='%d'/>"
                        "<UpperBound Closed='%s' TypeMdid='0.23.1.0' Value='%d'/></StatsBucket>",
                        share, distinct, low, low == high ? "true" : "false", high);
}

/* Statistics for raw.r_value. */
static const DxlNode *describe_raw(Arena *arena, const char *attributes, const char *buckets)
{
    return read_metadata(
        arena, arena_printf(
                   arena,
                   "<RelationStatistics Mdid='2.20005.1.0' Name='raw' Rows='1000'/>"
                   "<ColumnStatistics Mdid='1.20005.1.0.1' Name='r_value' Width='4' %s>%s</ColumnStatistics>",
                   attributes, buckets));
}

static Fixture *open_raw(Arena *arena, const char *attributes, const char *buckets)
{
    return fixture_open(arena, describe_raw(arena, attributes, buckets));
}

TEST(common_values_and_a_remainder_share_the_rows)
{
    Fixture *fixture =
        open_raw(arena, "NullFreq='0.1' NdvRemain='20' FreqRemain='0.4'", bucket(arena, "0.5", "1", 7, 7));

    assert_within(stats_rows(fixture_estimate(fixture, "raw", "(= r_value 7)")), 500, 1.001, "common");
    assert_within(stats_rows(fixture_estimate(fixture, "raw", "(= r_value 8)")), 20, 1.001, "other");
    assert_within(stats_rows(fixture_estimate(fixture, "raw", "(<> r_value 7)")), 400, 1.001, "all others");
    assert_within(stats_distinct(fixture_scan(fixture, "raw"), fixture_columns(fixture, "r_value")), 22,
                  1.001, "groups");
}

TEST(an_open_bound_is_outside_its_bucket)
{
    Fixture *fixture = open_raw(
        arena, "",
        arena_printf(arena, "%s%s", bucket(arena, "0.5", "10", 0, 10), bucket(arena, "0.5", "1", 10, 10)));

    assert_within(stats_rows(fixture_estimate(fixture, "raw", "(< r_value 10)")), 500, 1.001, "below");
    assert_within(stats_rows(fixture_estimate(fixture, "raw", "(= r_value 10)")), 500, 1.001, "at");
}

TEST(a_bound_that_cannot_be_read_leaves_the_defaults)
{
    Fixture *fixture = open_raw(arena, "",
                                "<StatsBucket Frequency='1' DistinctValues='2'>"
                                "<LowerBound Closed='true' TypeMdid='0.23.1.0' Value='!'/>"
                                "<UpperBound Closed='true' TypeMdid='0.23.1.0' Value='1'/></StatsBucket>");

    assert_within(stats_rows(fixture_estimate(fixture, "raw", "(= r_value 1)")), 5, 1.02, "rows");
}

static void assert_sane(Fixture *fixture, Stats *stats)
{
    ColumnStats column = stats_of(stats, fixture_scalar(fixture, "r_value"));
    double groups = stats_distinct(stats, fixture_columns(fixture, "r_value r_text"));

    ck_assert(stats_rows(stats) >= 1 && isfinite(stats_rows(stats)));
    ck_assert(column.distinct >= 1 && column.distinct <= stats_rows(stats));
    ck_assert(groups >= 1 && groups <= stats_rows(stats));
    ck_assert(column.null_fraction >= 0 && column.null_fraction <= 1);
    ck_assert(column.top_fraction >= 0 && column.top_fraction <= 1);
}

/* A copy with other real numbers. The reader refuses some of them, but a host may build them in memory. */
static const DxlNode *corrupt(Arena *arena, const DxlNode *node, uint32_t *seed)
{
    static const double hostile[] = { 0, -5, 1e308, 1e-320, 0.5, 1, NAN, INFINITY, -INFINITY, 1000 };
    static const DxlKey keys[] = { ATTR_Rows,       ATTR_NullFreq,  ATTR_NdvRemain,
                                   ATTR_FreqRemain, ATTR_Frequency, ATTR_DistinctValues };
    DxlNode *copy = dxl_new_like(arena, node);

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        *seed = hash_mix(*seed, i + 1);
        if (dxl_attr(node, keys[i]))
            dxl_set_real(arena, copy, keys[i], hostile[*seed % COUNT_OF(hostile)]);
    }
    for (uint32_t i = 0; i < node->children.count; i++)
        dxl_add(arena, copy, corrupt(arena, dxl_child(node, i), seed));
    return copy;
}

TEST_EACH(hostile_numbers_give_estimates_in_range, 60)
{
    static const char *const filters[] = { "true",
                                           "(< r_value 5)",
                                           "(<> r_value 3)",
                                           "(null r_value)",
                                           "(and (= r_value 3) (= r_text 'a'))",
                                           "(< r_value r_id)" };
    const char *buckets = arena_printf(arena, "%s%s%s", bucket(arena, "1", "1", 9, row % 20),
                                       bucket(arena, "1", "1", 0, 12), bucket(arena, "1", "1", 3, 3));
    const DxlNode *metadata = describe_raw(arena, "NullFreq='0' NdvRemain='0' FreqRemain='0'", buckets);
    Fixture *fixture = fixture_open(arena, corrupt(arena, metadata, &(uint32_t){ row }));

    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        assert_sane(fixture, fixture_estimate(fixture, "raw", filters[i]));
        for (JoinKind kind = JOIN_INNER; kind <= JOIN_ANTI; kind++)
            assert_sane(fixture, fixture_estimate_join(fixture, &(JoinCase){ kind, "raw", filters[i], "items",
                                                                             "sold", "(= r_value grade)" }));
    }
}

TEST(a_width_comes_from_the_type_or_else_the_statistics)
{
    Fixture *fixture = fixture_open(arena, NULL);
    Catalog *catalog = fixture_pool(fixture)->catalog;
    const MdRelation *items = fixture_relation(fixture, "items");
    const MdRelation *raw = fixture_relation(fixture, "raw");

    ck_assert(stats_column_width(catalog, items, 0) == 4);
    ck_assert(stats_column_width(catalog, items, 6) == 11);
    ck_assert(stats_table_width(catalog, raw) == 4 + 4 + 16);
    ck_assert(stats_type_width(catalog, TYPE_BPCHAR, 4 + 25) == 26);
    ck_assert(stats_visible_fraction(catalog, items) == 0.75);
    ck_assert(stats_visible_fraction(catalog, raw) == 0);
}
