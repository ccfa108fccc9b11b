/* Static pruning, and the part of a predicate that drives a selector. */
#include "naucrates/md/cache.h"
#include "tests/partition/model.h"

enum { SEEDS = 16, TABLES = 25, PREDICATES = 20 };

static Bitset prune(Model *model, const Scalar *predicate)
{
    return partition_prune(&model->pool, model->scan, predicate);
}

TEST_EACH(pruning_keeps_every_leaf_with_a_matching_row, SEEDS)
{
    for (int table = 0; table < TABLES; table++) {
        ModelOptions options = { 1 + table % MOST_LEVELS, .listed = true, .with_outer = table % 2 };
        Model *model = model_new(arena, row * TABLES + table, options);

        for (int i = 0; i < PREDICATES; i++) {
            const Scalar *predicate = model_predicate(model);
            Bitset reached = model_reached_leaves(model, model_passing_rows(model, predicate));

            model_assert_subset(model, predicate, reached, prune(model, predicate), "a leaf is lost");
        }
    }
}

TEST_EACH(pruning_keeps_no_other_leaf, SEEDS)
{
    for (int table = 0; table < TABLES; table++) {
        Model *model =
            model_new(arena, row * TABLES + table, (ModelOptions){ 1, .listed = true, .tame = true });
        Bitset inhabited = model_reached_leaves(model, bitset_first(arena, model->rows.count));

        for (int i = 0; i < PREDICATES; i++) {
            const Scalar *predicate = model_predicate(model);
            Bitset reached = model_reached_leaves(model, model_passing_rows(model, predicate));

            model_assert_subset(model, predicate, bitset_intersect(arena, prune(model, predicate), inhabited),
                                reached, "a leaf is needless");
        }
    }
}

static void assert_is_plain(const Model *model, const Scalar *selection)
{
    if (selection->kind == SCALAR_AND || selection->kind == SCALAR_OR) {
        for (uint32_t i = 0; i < selection->count; i++)
            assert_is_plain(model, selection->args[i]);
        return;
    }

    const Scalar *key = selection->args[0];
    ck_assert_int_eq(selection->kind, SCALAR_COMPARE);
    key = key->kind == SCALAR_CAST && !key->op ? key->args[0] : key;
    ck_assert(key->kind == SCALAR_COLUMN && key->column < model->options.levels);
    ck_assert(bitset_is_subset(selection->args[1]->columns, model->outer));
}

TEST_EACH(a_selection_follows_from_its_predicate, SEEDS)
{
    uint32_t selections = 0;

    for (int table = 0; table < TABLES; table++) {
        ModelOptions options = { 1 + table % MOST_LEVELS, .listed = table % 2, .with_outer = true };
        Model *model = model_new(arena, row * TABLES + table, options);

        for (int i = 0; i < PREDICATES; i++) {
            const Scalar *predicate = model_predicate(model);
            const Scalar *selection =
                partition_selection_predicate(&model->pool, model->scan, predicate, model->outer);

            if (!selection)
                continue;
            selections++;
            model_roll_outer(model);
            ck_assert(!bitset_has(selection->columns, OTHER_COLUMN));
            model_assert_subset(model, predicate, model_passing_rows(model, predicate),
                                model_unrejected_rows(model, selection), "a row is lost");
            if (options.listed)
                assert_is_plain(model, selection);
        }
    }
    ck_assert_uint_gt(selections, TABLES * PREDICATES / 4);
}

static const Scalar *key_is(Model *model, uint32_t level, Comparison comparison, const char *text)
{
    const Scalar *key = model->scan.by_place[level];

    return scalar_compare_by(&model->pool, comparison, key->collation, key,
                             scalar_const(&model->pool, value_of_text(model->arena, key->type, text)));
}

static const char *kept_names(Model *model, const Scalar *predicate)
{
    Text names = { .arena = model->arena };
    Bitset kept = prune(model, predicate);

    BITSET_FOREACH (leaf, kept)
        text_printf(&names, "%s%s", names.length ? " " : "", model->tree->leaves[leaf]->name);
    return text_string(&names);
}

TEST(an_or_across_levels_keeps_only_its_own_pairs)
{
    Model *model = model_of_layout(arena, TYPE_INT4, 0,
                                   "PARTITION BY LIST (k0)\n"
                                   "a FOR VALUES IN (1) PARTITION BY LIST (k1)\n"
                                   "  a1 FOR VALUES IN (1)\n"
                                   "  a2 FOR VALUES IN (2)\n"
                                   "b FOR VALUES IN (2) PARTITION BY LIST (k1)\n"
                                   "  b1 FOR VALUES IN (1)\n"
                                   "  b2 DEFAULT\n",
                                   true);
    ScalarPool *pool = &model->pool;
    const Scalar *first = scalar_and2(pool, key_is(model, 0, CMP_EQ, "1"), key_is(model, 1, CMP_EQ, "2"));
    const Scalar *second = scalar_and2(pool, key_is(model, 0, CMP_EQ, "2"), key_is(model, 1, CMP_EQ, "1"));

    ck_assert_str_eq(kept_names(model, key_is(model, 1, CMP_GT, "1")), "a2 b2");
    ck_assert_str_eq(kept_names(model, scalar_or2(pool, first, second)), "a2 b1");
    ck_assert_str_eq(kept_names(model, scalar_is_null(pool, model->scan.by_place[1])), "b2");
}

TEST(strings_have_an_order_only_under_the_c_collation)
{
    static const char ranges[] = "PARTITION BY RANGE (k0)\n"
                                 "low FOR VALUES FROM (MINVALUE) TO ('m')\n"
                                 "high FOR VALUES FROM ('m') TO (MAXVALUE)\n";
    static const char lists[] = "PARTITION BY LIST (k0)\na FOR VALUES IN ('a')\nz FOR VALUES IN ('Z')\n";
    Model *model = model_of_layout(arena, TYPE_TEXT, COLLATION_C, ranges, true);

    ck_assert_str_eq(kept_names(model, key_is(model, 0, CMP_EQ, "Z")), "low");
    model = model_of_layout(arena, TYPE_TEXT, COLLATION_DEFAULT, ranges, true);
    ck_assert_str_eq(kept_names(model, key_is(model, 0, CMP_EQ, "Z")), "low high");
    model = model_of_layout(arena, TYPE_TEXT, COLLATION_DEFAULT, lists, true);
    ck_assert_str_eq(kept_names(model, key_is(model, 0, CMP_EQ, "Z")), "z");
    ck_assert_str_eq(kept_names(model, key_is(model, 0, CMP_GT, "m")), "a z");
}

TEST(a_parameter_selects_when_the_query_runs)
{
    Model *model = model_of_layout(
        arena, TYPE_INT4, 0, "PARTITION BY LIST (k0)\na FOR VALUES IN (1)\nb FOR VALUES IN (2)\n", true);
    ScalarPool *pool = &model->pool;
    const Scalar *parameter = scalar_intern(pool, &(Scalar){ SCALAR_PARAM, TYPE_INT4, -1, .number = 1 });
    const Scalar *test = scalar_compare_by(pool, CMP_EQ, 0, model->scan.by_place[0], parameter);

    ck_assert_str_eq(kept_names(model, test), "a b");
    ck_assert_ptr_eq(partition_selection_predicate(pool, model->scan, test, BITSET_EMPTY), test);
}

TEST(an_unknown_operator_or_a_volatile_value_selects_nothing)
{
    enum { USERS_OWN = 90000 };
    Model *model = model_of_layout(
        arena, TYPE_INT4, 0, "PARTITION BY LIST (k0)\na FOR VALUES IN (1)\nb FOR VALUES IN (2)\n", true);
    ScalarPool *pool = &model->pool;
    const Scalar *key = model->scan.by_place[0];
    const Scalar *call = scalar_intern(pool, &(Scalar){ SCALAR_FUNCTION, TYPE_INT4, -1, .op = USERS_OWN });
    const Scalar *tests[] = {
        scalar_compare(pool, USERS_OWN, 0, key, scalar_const(pool, datum_integer(TYPE_INT4, 1))),
        scalar_compare_by(pool, CMP_EQ, 0, key, call),
    };

    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        ck_assert_str_eq(kept_names(model, tests[i]), "a b");
        ck_assert_ptr_null(partition_selection_predicate(pool, model->scan, tests[i], BITSET_EMPTY));
    }
}

typedef struct Footprint {
    size_t layout, again; /* bytes: in the cache, and of a later query that prunes to one leaf */
} Footprint;

static Footprint measure(Arena *arena, uint32_t count)
{
    Text layout = { .arena = arena };
    MdCache *cache = md_cache_new(SIZE_MAX);
    const PartitionLayout *seen[2];
    Footprint footprint;

    text_append(&layout, "PARTITION BY RANGE (k0)\n");
    for (uint32_t i = 0; i < count; i++)
        text_printf(&layout, "p%u FOR VALUES FROM (%u) TO (%u)\n", i, 20 * i, 20 * i + 10);
    text_append(&layout, "other DEFAULT\n");

    Model *model = model_of_layout(arena, TYPE_INT4, 0, text_string(&layout), true);
    for (size_t query = 0; query < COUNT_OF(seen); query++) {
        Arena own = { .task = arena->task };
        ScalarPool pool = { &own, catalog_open(&own, cache, model->provider) };
        const Scalar *key = scalar_column(&pool, 0, TYPE_INT4, -1, 0);
        PartitionedScan scan = { md_relation(pool.catalog, mdid_of_oid(TABLE_OID)), &key };
        Bitset kept = partition_prune(
            &pool, scan,
            scalar_compare_by(&pool, CMP_EQ, 0, key, scalar_const(&pool, datum_integer(TYPE_INT4, 1005))));

        ck_assert(bitset_equal(kept, bitset_of(arena, 50)));
        seen[query] = partition_layout_listed(pool.catalog, scan.relation);
        footprint = (Footprint){ md_cache_size(cache), own.size };
        catalog_close(pool.catalog);
        arena_release(&own);
    }
    ck_assert_ptr_eq(seen[0], seen[1]);
    md_cache_free(cache);
    return footprint;
}

TEST(a_large_layout_grows_linearly_and_is_cached)
{
    Footprint small = measure(arena, 1000), large = measure(arena, 10000);

    ck_assert_uint_lt(large.layout, 12 * small.layout);
    ck_assert_uint_lt(large.again, 64 * 1024);
}
