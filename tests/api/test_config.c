/* From flags, parameters, strategies and names to settings. */
#include "tests/api/jobs.h"
#include "translate/config.h"

static Config config_of(Arena *arena, const char *sections)
{
    const char *xml = arena_printf(arena, "<Thread>%s</Thread>", sections);
    Minidump dump = { 0 };

    minidump_add_text(arena, &dump, "test.mdp", xml, strlen(xml));
    return config_resolve(arena, &dump);
}

static void resolve(Arena *arena, const void *sections)
{
    config_of(arena, sections);
}

static Settings flagged(Arena *arena, const char *dialect, const char *flags)
{
    return config_of(arena,
                     arena_printf(arena,
                                  "<Setting Name='dialect' Value='%s'/><TraceFlags Value='%s'/>"
                                  "<OptimizerConfig><CTEConfig CTEInliningCutoff='3'/></OptimizerConfig>",
                                  dialect, flags))
        .settings;
}

TEST(each_flag_discourages_only_its_own_variant)
{
    static const struct {
        const char *dialect, *flags;
        FeatureSet discouraged;
    } cases[] = {
        { "classic", "", 0 },
        { "classic", "101013,102001,102255,103027,-5", 0 },
        { "classic", "102004,102007", FEATURE_BIT(TABLE_SCAN) | FEATURE_BIT(DYNAMIC_INDEX_SCAN) },
        { "classic", "102046", FEATURE_BIT(LEFT_HASH_JOIN) },
        { "classic", "102028", INDEX_JOIN_FEATURES },
        { "classic", "102002,102003,102073,102144", 0 },
        { "classic", "102146,102002,102003,102073,102144", FEATURE_BIT(JOIN_REORDERING) },
        { "classic", "103003", MOTION_FEATURES },
        { "classic", "103021,103009", FEATURE_BIT(DECORRELATION) | FEATURE_BIT(SORT) },
        { "gp6", "103045,103046", 0 },
        { "gp7", "103045", FEATURE_BIT(INNER_HASH_JOIN) },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(flagged(arena, cases[i].dialect, cases[i].flags).discouraged == cases[i].discouraged,
                      "%s", cases[i].flags);
}

TEST(flags_switch_on_inlining_families_and_parameters)
{
    ck_assert(flagged(arena, "gp6", "103002").cte_inlining_cutoff == 3 &&
              !flagged(arena, "gp6", "").cte_inlining_cutoff);
    ck_assert(flagged(arena, "gp6", "106000").index_join_parameters &&
              !flagged(arena, "gp6", "").index_join_parameters);
    ck_assert_int_eq(flagged(arena, "gp6", "103038").hash_families, HASH_FAMILIES_DEFAULT);
    ck_assert_int_eq(flagged(arena, "gp6", "103038,103039").hash_families, HASH_FAMILIES_LEGACY);
    ck_assert_int_eq(flagged(arena, "classic", "103038").hash_families, HASH_FAMILIES_IGNORED);
}

#define COSTS(parameters)                                                              \
    "<OptimizerConfig><CostModelConfig SegmentsForCosting='8'><CostParams>" parameters \
    "</CostParams></CostModelConfig>"                                                  \
    "<Hint BroadcastThreshold='500' EnforceConstraintsOnDML='false'/><WindowOids "     \
    "RowNumber='77'/></OptimizerConfig>"

TEST(the_configuration_sets_costs_and_thresholds)
{
    Config config = config_of(
        arena, COSTS("<CostParam Name='NLJFactor' Value='1024'/><CostParam Name='Luck' Value='1'/>"));
    Settings settings = config.settings;

    ck_assert(settings.segments == 8 && settings.cost.nested_loop_factor == 1024 &&
              settings.cost.scan_start == 431);
    ck_assert(settings.broadcast_threshold == 500 && !settings.enforce_constraints &&
              settings.row_number_function == 77);
    ck_assert_str_eq(config.warnings.items[0], "the cost parameter Luck is unknown, and ignored");
    assert_raises(arena, resolve, COSTS("<CostParam Name='NLJFactor' Value='-1'/>"), ERROR_INPUT,
                  "at least 0");
}

TEST(postgres_costs_follow_its_planner_settings)
{
    Config config = config_of(arena, "<Setting Name='dialect' Value='postgres'/>" COSTS(
                                         "<CostParam Name='cpu_tuple_cost' Value='3'/>"));

    ck_assert(config.settings.cost.scan_row == 3 && !config.settings.can.motions && !config.warnings.count);
}

TEST(a_named_setting_wins_over_flags_and_parameters)
{
    Settings settings =
        config_of(arena,
                  "<Setting Name='enable_table_scan' Value='on'/><Setting Name='enable_sort' Value='No'/>"
                  "<Setting Name='cost_nested_loop_factor' Value='1e300'/>"
                  "<Setting Name='disable_rule' Value='prune_columns,infer_predicates'/><Setting "
                  "Name='can_full_hash_join' Value='1'/>"
                  "<Setting Name='threads' Value='64'/><TraceFlags Value='102004'/>" COSTS(""))
            .settings;

    ck_assert(settings.discouraged == FEATURE_BIT(SORT) && settings.can.full_hash_join);
    ck_assert_msg(settings.cost.nested_loop_factor == 1e30, "no cost may become infinite");
    ck_assert_str_eq(settings.disabled_rules.items[1], "infer_predicates");
    ck_assert_msg(settings.threads == 1, "a file may not spend threads");
    assert_raises(arena, resolve, "<Setting Name='Dialect' Value='gp7'/>", ERROR_INPUT,
                  "no setting \"Dialect\"");
}

TEST(a_bad_setting_is_refused_with_what_it_takes)
{
    static const char *const cases[][3] = {
        { "enable_luck", "on", "there is no setting \"enable_luck\"" },
        { "enable_sort", "perhaps", "takes on or off" },
        { "segments", "0", "from 1 to 10000" },
        { "segments", "10001", "from 1 to 10000" },
        { "threads", "2.5", "from 1 to 256" },
        { "cost_scan_start", "-1", "at least 0" },
        { "broadcast_threshold", "1,5", "at least 0" },
        { "dialect", "oracle", "classic, gp5, gp6" },
        { "disable_rule", ",", "rule names" },
        { "disable_rule", "push", "there is no rule \"push\"" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        MinkeJob *job = minke_job_new();

        minke_set(job, cases[i][0], cases[i][1]);
        assert_fails(job, MINKE_BAD_INPUT, cases[i][2]);
    }
}

TEST(every_setting_takes_its_stated_default_and_is_in_the_manual)
{
    const char *manual = test_read_file(arena, test_source_path(arena, "docs/settings.md"), NULL);
    MinkeJob *job = minke_job_new();
    MinkeSetting setting;

    for (size_t i = 0; minke_describe_setting(i, &setting); i++) {
        if (!strstr("by dialect, detected, none", setting.standard))
            ck_assert_msg(minke_set(job, setting.name, setting.standard) == MINKE_OK, "%s",
                          minke_error(job).message);
        if (strncmp(setting.name, "cost_", 5) != 0)
            assert_contains(manual, arena_printf(arena, "`%s`", setting.name));
    }
    minke_job_free(job);
}

static const char *strategy(Arena *arena, const char *threshold)
{
    return arena_printf(
        arena,
        "<SearchStrategy><SearchStage CostThreshold='0'><Xform Name='CXformGet2TableScan'/>"
        "<Xform Name='CXformInnerJoin2NLJoin'/></SearchStage>"
        "<SearchStage CostThreshold='%s'><Xform Name='CXformSimplifyGbAgg'/></SearchStage>"
        "<SearchStage><Xform Name='CXformInnerJoin2HashJoin'/></SearchStage></SearchStrategy>",
        threshold);
}

TEST(a_later_stage_runs_only_while_the_plan_costs_too_much)
{
    const char *xml = example_text(arena, "customer_regions");
    const char *content =
        replaced(arena, xml, "<dxl:Query>", arena_printf(arena, "%s<dxl:Query>", strategy(arena, "1e200")));
    const char *demanding = replaced(arena, content, "1e200", "1");

    ck_assert_uint_eq(config_of(arena, strategy(arena, "1")).stages.count, 2);
    assert_contains(finish_plan(arena, job_of(content)), "NestedLoopJoin");
    assert_contains(finish_plan(arena, job_of(demanding)), "HashJoin");
    assert_raises(arena, resolve,
                  "<SearchStrategy><SearchStage><Xform Name='Magic'/></SearchStage></SearchStrategy>",
                  ERROR_INPUT, "\"Magic\" is no transform");
}

TEST(warnings_reach_the_host)
{
    static const char config[] = COSTS("<CostParam Name='Luck' Value='1'/>");
    MinkeJob *job = job_of(example_text(arena, "customer_lookup"));

    minke_add_text(job, NULL, config, strlen(config));
    ck_assert_int_eq(minke_optimize(job), MINKE_OK);
    assert_contains(minke_warning(job, 0), "Luck");
    ck_assert_ptr_null(minke_warning(job, 1));
    minke_job_free(job);
}
