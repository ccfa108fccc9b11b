#include "translate/postgres/explain.h"

#include <commands/explain.h>
#include <executor/executor.h>
#include <tcop/tcopprot.h>
#if PG_VERSION_NUM >= 180000
#include <commands/explain_format.h>
#include <commands/explain_state.h>
#endif

/* A plan has no field for extensions, but may depend on a cache that does not exist. */
static const int OUTCOME_CACHE = -0x4D4B;

void explain_remember(PlannedStmt *plan, Fallback outcome)
{
    PlanInvalItem *item = makeNode(PlanInvalItem);

    item->cacheId = OUTCOME_CACHE;
    item->hashValue = outcome;
    plan->invalItems = lappend(plan->invalItems, item);
}

static void show_planner(const PlannedStmt *plan, ExplainState *output)
{
    FOR_EACH (PlanInvalItem, item, plan->invalItems)
        if (item->cacheId == OUTCOME_CACHE)
            ExplainPropertyText("Optimizer",
                                item->hashValue ? psprintf("PostgreSQL (%s)", fallback_name(item->hashValue))
                                                : "Minke",
                                output);
}

#if PG_VERSION_NUM >= 180000

static explain_per_plan_hook_type next_plan_hook;

static void explain_plan(PlannedStmt *plan, IntoClause *into, ExplainState *output, const char *text,
                         ParamListInfo parameters, QueryEnvironment *environment)
{
    if (next_plan_hook)
        next_plan_hook(plan, into, output, text, parameters, environment);
    show_planner(plan, output);
}

void explain_install(void)
{
    next_plan_hook = explain_per_plan_hook;
    explain_per_plan_hook = explain_plan;
}

#else

/* Before version 18 the only moment inside a plan's output is when its executor ends. */
static ExplainState *current_output;
static ExplainOneQuery_hook_type next_query_hook;
static ExecutorEnd_hook_type next_end_hook;

static void end_executor(QueryDesc *query)
{
    if (current_output && current_output->pstmt == query->plannedstmt)
        show_planner(query->plannedstmt, current_output);
    (next_end_hook ? next_end_hook : standard_ExecutorEnd)(query);
}

#if PG_VERSION_NUM < 170000
static void standard_ExplainOneQuery(Query *query, int options, IntoClause *into, ExplainState *output,
                                     const char *text, ParamListInfo parameters,
                                     QueryEnvironment *environment)
{
    BufferUsage before = pgBufferUsage, used = { 0 };
    instr_time start, duration;

    INSTR_TIME_SET_CURRENT(start);
    PlannedStmt *plan = pg_plan_query(query, text, options, parameters);
    INSTR_TIME_SET_CURRENT(duration);
    INSTR_TIME_SUBTRACT(duration, start);
    BufferUsageAccumDiff(&used, &pgBufferUsage, &before);
    ExplainOnePlan(plan, into, output, text, parameters, environment, &duration,
                   output->buffers ? &used : NULL);
}
#endif

static void explain_query(Query *query, int options, IntoClause *into, ExplainState *output, const char *text,
                          ParamListInfo parameters, QueryEnvironment *environment)
{
    ExplainState *enclosing = current_output;

    current_output = output;
    PG_TRY();
    {
        (next_query_hook ? next_query_hook : standard_ExplainOneQuery)(query, options, into, output, text,
                                                                       parameters, environment);
    }
    PG_FINALLY();
    {
        current_output = enclosing;
    }
    PG_END_TRY();
}

void explain_install(void)
{
    next_query_hook = ExplainOneQuery_hook;
    ExplainOneQuery_hook = explain_query;
    next_end_hook = ExecutorEnd_hook;
    ExecutorEnd_hook = end_executor;
}

#endif
