/* What a parallel worker may run. */
#include "translate/postgres/catalog/catalog.h"
#include "translate/postgres/plan/parallel.h"

#include <catalog/pg_proc.h>

static bool is_restricted_function(Oid function, void *unused)
{
    (void)unused;
    return func_parallel(function) != PROPARALLEL_SAFE;
}

/* A parameter is no obstacle: it is either set in the worker, or sent to it when it starts. */
static bool is_restricted(Node *node, void *context)
{
    const Builder *builder = context;

    if (!node || IsA(node, Var) || IsA(node, Const))
        return false;
    if (IsA(node, CoerceToDomain) || IsA(node, NextValueExpr) ||
        check_functions_in_node(node, is_restricted_function, NULL))
        return true;
    if (IsA(node, SubPlan) && !planner_subplan_get_plan(builder->root, (SubPlan *)node)->parallel_safe)
        return true;
    return expression_tree_walker(node, is_restricted, context);
}

/* CTEs are stored in the leader. Workers could disagree on the rows of a limit or a window. */
static bool can_run_in_worker(const Builder *builder, const Plan *plan)
{
    switch (nodeTag(plan)) {
    case T_SeqScan:
    case T_TidScan:
    case T_IndexScan:
    case T_IndexOnlyScan:
    case T_BitmapHeapScan:
        return get_rel_persistence(
                   statement_entry(builder->statement, ((const Scan *)plan)->scanrelid)->relid) !=
               RELPERSISTENCE_TEMP;
    case T_CteScan:
    case T_WorkTableScan:
    case T_RecursiveUnion:
    case T_Limit:
    case T_WindowAgg:
        return false;
    default:
        return true;
    }
}

void parallel_mark_safe(Builder *builder, Plan *plan)
{
    Node *expressions = (Node *)plan_list_expressions(plan);
    /* Each worker would compute other values for its copy of an inner side. */
    bool is_safe = !plan->initPlan && can_run_in_worker(builder, plan) &&
                   !is_restricted(expressions, builder) && !contain_volatile_functions(expressions);

    gpos_check_stack(builder->statement->arena->task);
    FOR_EACH (Plan, input, plan_list_inputs(plan)) {
        parallel_mark_safe(builder, input);
        is_safe &= input->parallel_safe;
    }
    if (IsA(plan, Agg))
        FOR_EACH (Aggref, call, aggregate_list_calls((Agg *)plan))
            is_safe &= catalog_aggregate_ignores_order(call->aggfnoid);
    plan->parallel_safe = is_safe;
}
