#include "translate/planner.h"

#include "translate/bind/bind.h"
#include "translate/emit/emit.h"

/* Rows that can be scanned in the time that a second search takes. */
static const double ROWS_PER_SEARCH = 2000;

typedef struct Planned {
    LogicalQuery query;
    SearchResult search;
} Planned;

static Planned plan_query(Arena *arena, const PlanRequest *request, bool keeps_correlation)
{
    Optimizer *opt = optimizer_new(arena, request->catalog, request->settings);

    opt->trace = request->wants_report;
    opt->pool->document = request->query;
    opt->keeps_correlation = keeps_correlation;

    LogicalQuery query = bind_query(opt, request->query, request->hints);
    normalize_query(opt, &query);
    return (Planned){ query, search_best_plan(opt, &query) };
}

/* Subqueries become joins before the search. Where that may have been a loss, the query is planned again with
 * them left as they are, and the cheaper plan wins. */
static Planned plan_both_ways(Arena *arena, const PlanRequest *request)
{
    Planned joined = plan_query(arena, request, false);
    const Optimizer *opt = joined.search.memo->opt;
    const Plan *best = joined.search.plan;
    Cost searching = { .total = ROWS_PER_SEARCH * request->settings->cost.scan_row };

    if (!opt->could_keep_correlation || !rule_is_enabled(opt, RULE_KEEP_CORRELATION) ||
        (best && cost_is_less(best->cost, searching)))
        return joined;

    Planned correlated = plan_query(arena, request, true);
    const Plan *other = correlated.search.plan;
    return other && (!best || cost_is_less(other->cost, best->cost)) ? correlated : joined;
}

PlanResult translate_plan_query(Arena *arena, const PlanRequest *request)
{
    Planned planned = plan_both_ways(arena, request);
    SearchResult search = planned.search;
    const Optimizer *opt = search.memo->opt;

    search_conclude(&search);

    const DxlNode *plan =
        emit_query_plan(&search, &planned.query, dxl_child(request->query, 0), request->dialect);
    return (PlanResult){ plan,
                         { opt->warnings.items, opt->warnings.count },
                         search.memo->groups.count,
                         search.memo->members.count,
                         search.jobs,
                         search.report };
}

const char *translate_rule_name(uint32_t index)
{
    return search_rule_name(index);
}
