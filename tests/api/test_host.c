/* Metadata and constants from a host's callbacks. */
#include "tests/api/jobs.h"

TEST_EACH(a_host_gets_the_plan_of_the_dump_that_it_serves, EXAMPLE_COUNT)
{
    const char *xml = example_text(arena, EXAMPLES[row]);
    const char *plan = finish_plan(arena, job_of(xml));
    TestHost host = host_of(arena, xml);
    MinkeCache *cache = minke_cache_new(1 << 20);

    ck_assert_str_eq(finish_plan(arena, host_job(&host, NULL)), plan);
    host.replies_with_trees = true;
    ck_assert_str_eq(finish_plan(arena, host_job(&host, cache)), plan);
    host.fetches = 0;
    ck_assert_str_eq(finish_plan(arena, job_of(finish_minidump(arena, host_job(&host, cache), false))), plan);
    ck_assert_int_eq(host.fetches, 0);
    minke_cache_free(cache);
}

TEST(a_hosts_minidump_keeps_the_dialect_of_its_run)
{
    TestHost host =
        host_of(arena, replaced(arena, example_text(arena, "orders_by_date"), "<dxl:PlanHint/>", ""));
    const char *plan = finish_plan(arena, host_job(&host, NULL));

    assert_contains(plan, "PartIndexId");
    ck_assert_str_eq(finish_plan(arena, job_of(finish_minidump(arena, host_job(&host, NULL), false))), plan);
}

TEST(new_statistics_show_once_their_table_is_invalidated)
{
    const char *xml = example_text(arena, "customer_regions");
    TestHost before = host_of(arena, xml);
    TestHost after = host_of(arena, replaced(arena, xml, "Rows=\"200000\"", "Rows=\"2\""));
    MinkeCache *cache = minke_cache_new(1 << 20);
    const char *plan = finish_plan(arena, host_job(&before, cache));

    ck_assert(!minke_cache_invalidate(cache, "customers") && minke_cache_invalidate(cache, "6.1.1.0"));
    ck_assert_str_eq(finish_plan(arena, host_job(&after, cache)), plan);
    ck_assert(minke_cache_invalidate(cache, "6.16600.1.0"));
    ck_assert_str_ne(finish_plan(arena, host_job(&after, cache)), plan);
    ck_assert(minke_cache_invalidate(cache, NULL));
    ck_assert_str_eq(finish_plan(arena, host_job(&before, cache)), plan);
    minke_cache_free(cache);
}

TEST(what_one_input_says_stays_out_of_the_cache)
{
    static const char own[] = "<RelationStatistics Mdid='2.16600.1.0' Rows='2'/>";
    TestHost host = host_of(arena, example_text(arena, "customer_regions"));
    MinkeCache *cache = minke_cache_new(1 << 20);
    const char *usual = finish_plan(arena, host_job(&host, NULL));
    MinkeJob *job = host_job(&host, cache);

    minke_add_text(job, NULL, own, strlen(own));
    ck_assert_str_ne(finish_plan(arena, job), usual);
    ck_assert_str_eq(finish_plan(arena, host_job(&host, cache)), usual);
    minke_cache_free(cache);
}

static bool reply_regardless(void *text, const char *element, const char *mdid, MinkeRequest *request)
{
    (void)element, (void)mdid;
    minke_reply_text(request, text, strlen(text));
    return true;
}

TEST(a_bad_reply_fails_the_job_even_if_the_host_carries_on)
{
    static const char *const replies[][2] = { { "<Relation", "line 1: malformed XML" },
                                              { "<Type Mdid='5' Name='t'/>", "that object and no other" },
                                              { "", "the document is empty" } };
    TestHost host = host_of(arena, example_text(arena, "customer_lookup"));

    for (size_t i = 0; i < COUNT_OF(replies); i++) {
        MinkeJob *job = host_job(&host, NULL);

        minke_on_metadata(job, NULL, reply_regardless, (void *)replies[i][0]);
        assert_fails(job, MINKE_BAD_INPUT, replies[i][1]);
    }
}

typedef struct Calculator {
    MinkeJob *job;
    const char *reply; /* NULL to decline */
    bool fails;
    int calls;
} Calculator;

static bool calculate(void *context, const MinkeNode *scalar, MinkeRequest *request)
{
    Calculator *calculator = context;

    calculator->calls++;
    ck_assert_str_eq(minke_node_get(calculator->job, scalar, "FuncId"), "0.50000.1.0");
    return !calculator->fails &&
           (!calculator->reply || minke_reply_text(request, calculator->reply, strlen(calculator->reply)));
}

/* WHERE date_key >= first_day(2024), by a function that only the host knows. */
static MinkeJob *calculating_job(Arena *arena, Calculator *calculator, const char *stability)
{
    const char *xml = replaced(
        arena, example_text(arena, "top_customers"), "<dxl:ConstValue TypeMdid=\"0.23.1.0\" Value=\"366\"/>",
        "<FuncExpr FuncId='50000' TypeMdid='23'><ConstValue TypeMdid='23' Value='2024'/></FuncExpr>");
    const char *function = arena_printf(
        arena, "<GPDBFunc Mdid='50000' Name='first_day' Stability='%s'><ResultType Mdid='23'/></GPDBFunc>",
        stability);

    calculator->job = job_of(xml);
    minke_add_text(calculator->job, NULL, function, strlen(function));
    minke_on_constant(calculator->job, calculate, calculator);
    return calculator->job;
}

TEST(a_hosts_constant_prunes_partitions_and_replays_without_it)
{
    Calculator calculator = { .reply = "<ConstValue TypeMdid='23' Value='366'/>" };
    const char *expected = finish_plan(arena, job_of(example_text(arena, "top_customers")));
    const char *dump = finish_minidump(arena, calculating_job(arena, &calculator, "Immutable"), false);

    ck_assert_int_eq(calculator.calls, 1);
    ck_assert_str_eq(finish_plan(arena, calculating_job(arena, &calculator, "Immutable")), expected);
    ck_assert_str_eq(finish_plan(arena, job_of(dump)), expected);
}

TEST(a_host_may_decline_and_is_not_asked_for_what_may_change)
{
    Calculator calculator = { 0 };

    assert_contains(finish_plan(arena, calculating_job(arena, &calculator, "Immutable")), "0.50000.1.0");
    assert_contains(finish_plan(arena, calculating_job(arena, &calculator, "Stable")), "0.50000.1.0");
    ck_assert_int_eq(calculator.calls, 1);
}

TEST(a_bad_constant_fails_the_job)
{
    assert_fails(calculating_job(arena, &(Calculator){ .fails = true }, "Immutable"), MINKE_HOST_FAILED,
                 "value of a FuncExpr");
    assert_fails(calculating_job(arena, &(Calculator){ .reply = "<DMLAction/>" }, "Immutable"),
                 MINKE_BAD_INPUT, "must be a ConstValue");
    assert_fails(calculating_job(arena, &(Calculator){ .reply = "<ConstValue TypeMdid='20' Value='1'/>" },
                                 "Immutable"),
                 MINKE_BAD_INPUT, "type 20, where type 23");
}
