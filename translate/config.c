#include "translate/config.h"

#include "naucrates/dxl/value.h"

#include <math.h>

enum {
    TRANSFORM_FLAGS = 102000, /* plus a transform's number turns that transform off */
    FLAG_INLINE_CTES = 103002,
    FLAG_HONOUR_FAMILIES = 103038,
    FLAG_LEGACY_FAMILIES = 103039,
    FLAG_INDEX_JOIN_PARAMETERS = 106000,
};

/* GPORCA's transforms, by number, that alone give one of our features. */
static const struct {
    uint8_t number;
    FeatureSet features;
    char name[40]; /* after "CXform" */
} transforms[] = {
    { 4, FEATURE_BIT(TABLE_SCAN), "Get2TableScan" },
    { 5, FEATURE_BIT(INDEX_SCAN), "IndexGet2IndexScan" },
    { 6, FEATURE_BIT(DYNAMIC_TABLE_SCAN), "DynamicGet2DynamicTableScan" },
    { 7, FEATURE_BIT(DYNAMIC_INDEX_SCAN), "DynamicIndexGet2DynamicIndexScan" },
    { 14, FEATURE_BIT(FILTER_INDEX_SCAN), "Select2IndexGet" },
    { 15, FEATURE_BIT(FILTER_DYNAMIC_INDEX_SCAN), "Select2DynamicIndexGet" },
    { 27, FEATURE_BIT(INNER_NESTED_LOOP), "InnerJoin2NLJoin" },
    { 28, INDEX_JOIN_FEATURES, "ImplementIndexApply" },
    { 29, FEATURE_BIT(INNER_HASH_JOIN), "InnerJoin2HashJoin" },
    { 45, FEATURE_BIT(LEFT_NESTED_LOOP), "LeftOuterJoin2NLJoin" },
    { 46, FEATURE_BIT(LEFT_HASH_JOIN), "LeftOuterJoin2HashJoin" },
    { 47, FEATURE_BIT(SEMI_NESTED_LOOP), "LeftSemiJoin2NLJoin" },
    { 48, FEATURE_BIT(SEMI_HASH_JOIN), "LeftSemiJoin2HashJoin" },
    { 51, FEATURE_BIT(ANTI_NESTED_LOOP), "LeftAntiSemiJoin2NLJoin" },
    { 52, FEATURE_BIT(NOT_IN_NESTED_LOOP), "LeftAntiSemiJoinNotIn2NLJoinNotIn" },
    { 53, FEATURE_BIT(ANTI_HASH_JOIN), "LeftAntiSemiJoin2HashJoin" },
    { 54, FEATURE_BIT(NOT_IN_HASH_JOIN), "LeftAntiSemiJoinNotIn2HashJoinNotIn" },
    { 55, FEATURE_BIT(HASH_AGGREGATE), "GbAgg2HashAgg" },
    { 56, FEATURE_BIT(SORTED_AGGREGATE), "GbAgg2StreamAgg" },
    { 101, FEATURE_BIT(MULTI_STAGE_AGGREGATE), "SplitGbAgg" },
    { 115, FEATURE_BIT(FILTER_BITMAP_SCAN), "Select2BitmapBoolOp" },
    { 116, FEATURE_BIT(FILTER_DYNAMIC_BITMAP_SCAN), "Select2DynamicBitmapBoolOp" },
    { 117, FEATURE_BIT(BITMAP_SCAN), "ImplementBitmapTableGet" },
    { 118, FEATURE_BIT(DYNAMIC_BITMAP_SCAN), "ImplementDynamicBitmapTableGet" },
    { 147, FEATURE_BIT(MERGE_JOIN), "ImplementFullOuterMergeJoin" },
    { 152, FEATURE_BIT(INDEX_ONLY_SCAN), "IndexGet2IndexOnlyScan" },
    { 153, FEATURE_BIT(BITMAP_INDEX_JOIN), "Join2BitmapIndexGetApply" },
    { 154, FEATURE_BIT(BTREE_INDEX_JOIN), "Join2IndexGetApply" },
    { 158, FEATURE_BIT(RIGHT_HASH_JOIN), "RightOuterJoin2HashJoin" },
    { 159, FEATURE_BIT(INNER_HASH_JOIN) | FEATURE_BIT(INNER_NESTED_LOOP), "ImplementInnerJoin" },
    { 171, FEATURE_BIT(FULL_HASH_JOIN), "FullOuterJoin2HashJoin" },
};

/* Features that several transforms give, each for one shape: they go only when all of those are off. */
static const struct {
    FeatureSet features;
    uint8_t numbers[9]; /* up to a 0 */
} transform_families[] = {
    { FEATURE_BIT(JOIN_REORDERING), { 2, 3, 73, 144, 146 } },
    { FEATURE_BIT(BTREE_INDEX_JOIN), { 24, 25, 131, 132, 141, 149, 143, 151 } },
    { FEATURE_BIT(BITMAP_INDEX_JOIN), { 128, 134, 135, 136, 140, 148, 142, 150 } },
};

static const char *const reordering_transforms[] = {
    "ExpandNAryJoinMinCard", "ExpandNAryJoinDP",  "ExpandNAryJoinGreedy",   "ExpandNAryJoinDPv2",
    "JoinCommutativity",     "JoinAssociativity", "InnerJoinCommutativity",
};

/* In rising order. */
static const struct {
    int32_t flag;
    Dialect since;
    FeatureSet features;
} discouraging_flags[] = {
    { 103003, DIALECT_CLASSIC, MOTION_FEATURES },
    { 103004, DIALECT_CLASSIC, FEATURE_BIT(BROADCAST_MOTION) },
    { 103005, DIALECT_CLASSIC, FEATURE_BIT(GATHER_MOTION) },
    { 103006, DIALECT_CLASSIC, FEATURE_BIT(REDISTRIBUTE_MOTION) },
    { 103007, DIALECT_CLASSIC, FEATURE_BIT(RANDOM_MOTION) },
    { 103008, DIALECT_CLASSIC, FEATURE_BIT(ROUTED_MOTION) },
    { 103009, DIALECT_CLASSIC, FEATURE_BIT(SORT) },
    { 103010, DIALECT_CLASSIC, FEATURE_BIT(MATERIALIZE) },
    { 103011, DIALECT_CLASSIC, FEATURE_BIT(PARTITION_PROPAGATION) },
    { 103012, DIALECT_CLASSIC, FEATURE_BIT(PARTITION_SELECTION) },
    { 103015, DIALECT_CLASSIC, FEATURE_BIT(SINGLE_STAGE_AGGREGATE) },
    { 103021, DIALECT_CLASSIC, FEATURE_BIT(DECORRELATION) },
    { 103045, DIALECT_GP7, FEATURE_BIT(INNER_HASH_JOIN) },
    { 103046, DIALECT_GP7, FEATURE_BIT(INNER_NESTED_LOOP) },
};

static FeatureSet discouraged_by_flag(int32_t flag, Dialect dialect)
{
    for (size_t i = 0; i < COUNT_OF(discouraging_flags) && discouraging_flags[i].flag <= flag; i++)
        if (discouraging_flags[i].flag == flag && dialect >= discouraging_flags[i].since)
            return discouraging_flags[i].features;
    return 0;
}

Settings config_defaults(Dialect dialect)
{
    bool greenplum = dialect != DIALECT_POSTGRES;

    return (Settings){
        .segments = DEFAULT_SEGMENTS,
        .threads = 1,
        .can = { .motions = greenplum,
                 .right_hash_join = dialect >= DIALECT_GP6,
                 .full_hash_join = dialect >= DIALECT_GP7,
                 .not_in_hash_join = true,
                 .null_safe_hash_join = true,
                 .inner_merge_join = !greenplum,
                 .mixed_aggregate_stages = greenplum,
                 .assertions = greenplum,
                 .incremental_sort = !greenplum,
                 .merge_append = !greenplum,
                 .aggregate_filter = !greenplum,
                 .run_condition = !greenplum,
                 .index_only_scan = dialect >= DIALECT_GP6,
                 .ordered_index_scan = dialect >= DIALECT_GP7,
                 .ordered_list_search = !greenplum,
                 .listed_partitions = dialect >= DIALECT_GP7,
                 .partitionwise = !greenplum,
                 .in_place_update = dialect == DIALECT_GP7 },
        .workers = { .least_pages = 1024, .leader_helps = true },
        .cost = cost_model_calibrated,
        .broadcast_threshold = INFINITY,
        .enforce_constraints = greenplum,
        .index_join_parameters = !greenplum,
        .row_number_function = dialect == DIALECT_CLASSIC ? 7000 : 3100,
    };
}

static DxlAttr parse_value(Arena *arena, const DxlNode *node, DxlKind kind)
{
    const char *text = dxl_text(node, ATTR_Value);
    DxlAttr value;

    if (!dxl_parse_value(arena, text, strlen(text), kind, &value) ||
        (kind == DXL_KIND_REAL && value.real < 0))
        dxl_raise(arena->task, node, ERROR_INPUT, "%s@Value is \"%.60s\", but must be %s",
                  dxl_tag_name(node->tag), text,
                  kind == DXL_KIND_REAL ? "a number of at least 0" : dxl_kind_description(kind));
    return value;
}

static FeatureSet discouraged_by_transforms(const bool *is_off)
{
    FeatureSet discouraged = 0;

    for (size_t i = 0; i < COUNT_OF(transforms); i++)
        if (is_off[transforms[i].number])
            discouraged |= transforms[i].features;
    for (size_t i = 0; i < COUNT_OF(transform_families); i++) {
        const uint8_t *number = transform_families[i].numbers;

        while (*number && is_off[*number])
            number++;
        if (!*number)
            discouraged |= transform_families[i].features;
    }
    return discouraged;
}

static void read_trace_flags(Arena *arena, Settings *settings, const Minidump *dump)
{
    DxlInts flags = parse_value(arena, dump->trace_flags, DXL_KIND_INTS).ints;
    const DxlNode *cte = minidump_config_part(dump, DXL_CTEConfig);
    bool transform_is_off[UINT8_MAX + 1] = { false };
    bool honours_families = false;
    bool legacy_families = false;

    for (uint32_t i = 0; i < flags.count; i++) {
        int32_t flag = flags.items[i];

        if (flag >= TRANSFORM_FLAGS && flag <= TRANSFORM_FLAGS + UINT8_MAX)
            transform_is_off[flag - TRANSFORM_FLAGS] = true;
        if (flag == FLAG_INLINE_CTES && cte)
            settings->cte_inlining_cutoff =
                (uint32_t)fmin(fmax(dxl_real(cte, ATTR_CTEInliningCutoff), 0), INT32_MAX);
        settings->discouraged |= discouraged_by_flag(flag, dump->dialect);
        settings->index_join_parameters |= flag == FLAG_INDEX_JOIN_PARAMETERS;
        honours_families |= flag == FLAG_HONOUR_FAMILIES;
        legacy_families |= flag == FLAG_LEGACY_FAMILIES;
    }
    settings->discouraged |= discouraged_by_transforms(transform_is_off);
    if (honours_families && dump->dialect != DIALECT_CLASSIC)
        settings->hash_families = legacy_families ? HASH_FAMILIES_LEGACY : HASH_FAMILIES_DEFAULT;
}

/* The member of this name, or NULL. */
static double *postgres_cost(PostgresCosts *costs, const char *name)
{
    const struct {
        const char *name;
        double *value;
    } members[] = {
        { "seq_page_cost", &costs->seq_page_cost },
        { "random_page_cost", &costs->random_page_cost },
        { "cpu_tuple_cost", &costs->cpu_tuple_cost },
        { "cpu_index_tuple_cost", &costs->cpu_index_tuple_cost },
        { "cpu_operator_cost", &costs->cpu_operator_cost },
        { "parallel_setup_cost", &costs->parallel_setup_cost },
        { "parallel_tuple_cost", &costs->parallel_tuple_cost },
        { "hash_memory", &costs->hash_memory },
        { "page_size", &costs->page_size },
    };

    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (strcmp(members[i].name, name) == 0)
            return members[i].value;
    return NULL;
}

static void read_costs(Arena *arena, Config *config, const Minidump *dump)
{
    const DxlNode *model = minidump_config_part(dump, DXL_CostModelConfig);
    const DxlNode *parameters = model ? dxl_find(model, DXL_CostParams) : NULL;
    uint32_t count = parameters ? parameters->children.count : 0;
    bool for_postgres = dump->dialect == DIALECT_POSTGRES;
    PostgresCosts postgres = {
        1, 4, 0.01, 0.005, 0.0025, 1000, 0.1, .hash_memory = 8 << 20, .page_size = 8192
    };

    if (for_postgres) {
        for (uint32_t i = 0; i < count; i++) {
            double *member = postgres_cost(&postgres, dxl_text(dxl_child(parameters, i), ATTR_Name));

            if (member)
                *member = parse_value(arena, dxl_child(parameters, i), DXL_KIND_REAL).real;
        }
        postgres.page_size = fmax(postgres.page_size, 1);
        config->settings.cost = cost_model_for_postgres(&postgres);
    }
    for (uint32_t i = 0; i < count; i++) {
        const char *name = dxl_text(dxl_child(parameters, i), ATTR_Name);
        double value = parse_value(arena, dxl_child(parameters, i), DXL_KIND_REAL).real;

        if (!(for_postgres && postgres_cost(&postgres, name)) &&
            !cost_model_set(&config->settings.cost, name, value))
            vector_push(arena, &config->warnings,
                        arena_printf(arena, "the cost parameter %s is unknown, and ignored", name));
    }
}

static void read_optimizer_config(Settings *settings, const Minidump *dump)
{
    const DxlNode *hint = minidump_config_part(dump, DXL_Hint);
    const DxlNode *windows = minidump_config_part(dump, DXL_WindowOids);

    if (hint) {
        settings->enforce_constraints =
            dxl_flag_or(hint, ATTR_EnforceConstraintsOnDML, settings->enforce_constraints);
        if (dxl_real(hint, ATTR_BroadcastThreshold) > 0) /* 0 turns it off */
            settings->broadcast_threshold = dxl_real(hint, ATTR_BroadcastThreshold);
    }
    if (windows && dxl_oid(windows, ATTR_RowNumber))
        settings->row_number_function = dxl_oid(windows, ATTR_RowNumber);
}

/* With no name, all features that depend on a transform. */
static FeatureSet features_of_transform(const char *name)
{
    FeatureSet features = 0;

    for (size_t i = 0; i < COUNT_OF(transforms); i++)
        if (!name || strcmp(name, transforms[i].name) == 0)
            features |= transforms[i].features;
    for (size_t i = 0; i < COUNT_OF(reordering_transforms); i++)
        if (!name || strcmp(name, reordering_transforms[i]) == 0)
            features |= FEATURE_BIT(JOIN_REORDERING);
    return features;
}

/* A stage builds on the ones before it, so it may use their transforms too. */
static void read_stages(Arena *arena, Config *config, const DxlNode *strategy)
{
    static const char prefix[] = "CXform";
    FeatureSet lacking = features_of_transform(NULL);

    for (uint32_t i = 0; i < strategy->children.count; i++) {
        const DxlNode *stage = dxl_child(strategy, i);
        FeatureSet before = lacking;
        double threshold = dxl_real(stage, ATTR_CostThreshold);

        for (uint32_t j = 0; j < stage->children.count; j++) {
            const char *name = dxl_text(dxl_child(stage, j), ATTR_Name);

            if (strncmp(name, prefix, strlen(prefix)) != 0)
                dxl_raise(arena->task, dxl_child(stage, j), ERROR_INPUT,
                          "\"%.60s\" is no transform: their names start with %s", name, prefix);
            lacking &= ~features_of_transform(name + strlen(prefix));
        }
        if (i && lacking == before) { /* it would find the same plan again */
            SearchStage *last = &config->stages.items[config->stages.count - 1];

            last->cost_threshold = fmax(last->cost_threshold, threshold);
        } else {
            vector_push(arena, &config->stages, (SearchStage){ lacking, threshold });
        }
    }
}

Config config_resolve(Arena *arena, const Minidump *dump)
{
    Config config = { .settings = config_defaults(dump->dialect) };

    config.settings.segments = dump->segments;
    read_optimizer_config(&config.settings, dump);
    read_costs(arena, &config, dump);
    if (dump->trace_flags)
        read_trace_flags(arena, &config.settings, dump);
    for (uint32_t i = 0; i < dump->settings.count; i++)
        setting_apply(arena, &config.settings, dump->settings.items[i]);

    if (dump->search_strategy)
        read_stages(arena, &config, dump->search_strategy);
    if (!config.stages.count)
        vector_push(arena, &config.stages, (SearchStage){ 0, INFINITY });
    return config;
}
