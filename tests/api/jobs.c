#include "tests/api/jobs.h"

#include "naucrates/dxl/grammar.h"
#include "naucrates/dxl/value.h"

const char *const EXAMPLES[EXAMPLE_COUNT] = { "customer_lookup", "customer_regions", "orders_by_date",
                                              "top_customers", "unhappy_customers" };

MinkeJob *job_of(const char *xml)
{
    MinkeJob *job = minke_job_new();

    minke_add_text(job, "test.mdp", xml, strlen(xml));
    return job;
}

static const char *keep_and_free(Arena *arena, MinkeJob *job, const char *text)
{
    ck_assert_msg(text, "%s", minke_error(job).message);
    text = arena_strdup(arena, text);
    minke_job_free(job);
    return text;
}

const char *finish_plan(Arena *arena, MinkeJob *job)
{
    const char *text = NULL;

    minke_optimize(job);
    minke_plan_text(job, &text, NULL);
    return keep_and_free(arena, job, text);
}

const char *finish_minidump(Arena *arena, MinkeJob *job, bool redact)
{
    const char *text = NULL;

    if (minke_optimize(job) == MINKE_OK)
        minke_minidump_text(job, redact, &text, NULL);
    return keep_and_free(arena, job, text);
}

void assert_fails(MinkeJob *job, MinkeStatus status, const char *cause)
{
    MinkeStatus actual = minke_optimize(job);

    ck_assert_msg(actual == status, "status %d: %s", (int)actual, minke_error(job).message);
    assert_contains(minke_error(job).message, cause);
    ck_assert(minke_error(job).status == status && !minke_plan_tree(job));
    minke_job_free(job);
}

static void append_shape(Text *out, const DxlNode *node)
{
    static const DxlKey keys[] = { ATTR_JoinType, ATTR_AggregationStrategy };
    bool counts = dxl_is_physical(node) || node->tag == DXL_Partition;

    if (counts)
        text_printf(out, "%s(", dxl_tag_name(node->tag));
    for (size_t i = 0; counts && i < COUNT_OF(keys); i++)
        if (dxl_text(node, keys[i]))
            text_printf(out, "%s ", dxl_text(node, keys[i]));
    for (uint32_t i = 0; i < node->children.count; i++)
        append_shape(out, dxl_child(node, i));
    if (counts)
        text_append_char(out, ')');
}

const char *shape_of(Arena *arena, const char *plan)
{
    Text shape = { .arena = arena };

    append_shape(&shape, tree_of(arena, plan));
    return text_string(&shape);
}

TestHost host_of(Arena *arena, const char *xml)
{
    TestHost host = { .arena = arena };

    minidump_add_text(arena, &host.dump, "host.mdp", xml, strlen(xml));
    host.provider = md_provider_of_minidump(arena, &host.dump);
    return host;
}

static bool fetch(void *context, const char *element, const char *mdid, MinkeRequest *request)
{
    TestHost *host = context;
    Mdid parsed = { 0 };

    if (++host->fetches == host->failing_fetch || !mdid_parse(mdid, strlen(mdid), &parsed))
        return false;

    const DxlNode *object =
        host->provider.fetch(host->provider.context, host->arena, dxl_tag_named(element), parsed);
    if (!object || host->replies_with_trees)
        return !object || minke_reply_tree(request, object);

    const char *text = text_of(host->arena, object);
    return minke_reply_text(request, text, strlen(text));
}

MinkeJob *host_job(TestHost *host, MinkeCache *cache)
{
    MinkeJob *job = minke_job_new();

    minke_on_metadata(job, cache, fetch, host);
    minke_add_tree(job, host->dump.query);
    minke_add_tree(job, host->dump.config);
    return job;
}
