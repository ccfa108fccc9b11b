#include "translate/planner.h"

#include "translate/bind/bind.h"
#include "translate/emit/emit.h"

PlanResult translate_plan_query(Arena *arena, const PlanRequest *request)
{
    Optimizer *opt = optimizer_new(arena, request->catalog, request->settings);

    opt->trace = request->wants_report;
    opt->pool->document = request->query;

    LogicalQuery query = bind_query(opt, request->query, request->hints);
    normalize_query(opt, &query);

    SearchResult search = search_best_plan(opt, &query);
    const DxlNode *plan = emit_query_plan(&search, &query, dxl_child(request->query, 0), request->dialect);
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
