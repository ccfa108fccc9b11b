/* The whole statement: its result's description, and what the executor must know about its parts. */
#include "translate/postgres/optimize.h"
#include "translate/postgres/plan/builder.h"

#include <jit/jit.h>
#include <optimizer/subselect.h>
#include <utils/builtins.h>

void builder_refuse(Builder *builder, const char *what)
{
    statement_refuse(builder->statement, FALLBACK_PLAN, what);
}

void builder_refuse_workers(Builder *builder)
{
    builder->statement->has_unsafe_workers = true;
    builder_refuse(builder, "what a parallel worker cannot run");
}

Plan *query_build(Builder *builder, const DxlNode *query)
{
    const DxlNode *top = dxl_child(optimize_query(builder->statement, query), 0);

    builder->statement->workers = 0; /* any further query is a term of a recursion, which runs many times */

    List *enclosing_ctes = builder->ctes;
    const DxlNode *enclosing = builder->dxl_plan;

    builder->dxl_plan = top;

    Plan *plan = stream_build_exactly(builder, top).plan;

    if (list_length(plan->targetlist) != (int)dxl_child(query, 0)->children.count)
        builder_refuse(builder, "it does not return the query's columns");
    /* Each DXL plan numbers its CTEs and selectors anew. */
    builder->ctes = enclosing_ctes;
    builder->dxl_plan = enclosing;
    return plan;
}

/* Clients and CREATE TABLE AS take the result's description from the plan. */
Plan *plan_label(Builder *builder, Plan *plan, List *targets)
{
    FOR_EACH (TargetEntry, result, plan->targetlist) {
        const TargetEntry *target = list_nth(targets, PLACE_OF(result));
        const Node *wanted = (Node *)target->expr;
        Node *value = (Node *)result->expr;
        Oid type = exprType(wanted), collation = exprCollation(wanted);
        int32 typmod = exprTypmod(wanted);

        if (exprType(value) != type)
            builder_refuse(builder, psprintf("it returns %s for %s", format_type_be(exprType(value)),
                                             format_type_be(type)));
        if (IsA(value, Var))
            value =
                (Node *)makeVar(((Var *)value)->varno, ((Var *)value)->varattno, type, typmod, collation, 0);
        else if (exprTypmod(value) != typmod || exprCollation(value) != collation)
            value = IsA(plan, ProjectSet)
                        ? value
                        : applyRelabelType(value, type, typmod, collation, COERCE_IMPLICIT_CAST, -1, false);
        *result = *target;
        result->expr = (Expr *)value;
    }
    return plan;
}

List *plan_list_inputs(const Plan *plan)
{
    switch (nodeTag(plan)) {
    case T_Append:
        return ((const Append *)plan)->appendplans;
    case T_MergeAppend:
        return ((const MergeAppend *)plan)->mergeplans;
    case T_BitmapAnd:
        return ((const BitmapAnd *)plan)->bitmapplans;
    case T_BitmapOr:
        return ((const BitmapOr *)plan)->bitmapplans;
    case T_SubqueryScan:
        return list_make1(((const SubqueryScan *)plan)->subplan);
    default:
        return plan->righttree  ? list_make2(plan->lefttree, plan->righttree)
               : plan->lefttree ? list_make1(plan->lefttree)
                                : NIL;
    }
}

static void *find_other_expressions(const Plan *plan)
{
    switch (nodeTag(plan)) {
    case T_Result:
        return ((const Result *)plan)->resconstantqual;
    case T_IndexScan:
        return list_make2(((const IndexScan *)plan)->indexqualorig,
                          ((const IndexScan *)plan)->indexorderbyorig);
    case T_IndexOnlyScan:
        return list_make2(((const IndexOnlyScan *)plan)->indexqual,
                          ((const IndexOnlyScan *)plan)->indexorderby);
    case T_BitmapIndexScan:
        return ((const BitmapIndexScan *)plan)->indexqualorig;
    case T_BitmapHeapScan:
        return ((const BitmapHeapScan *)plan)->bitmapqualorig;
    case T_FunctionScan:
        return ((const FunctionScan *)plan)->functions;
    case T_ValuesScan:
        return ((const ValuesScan *)plan)->values_lists;
    case T_NestLoop:
        return ((const Join *)plan)->joinqual;
    case T_HashJoin:
        return list_concat_copy(((const Join *)plan)->joinqual, ((const HashJoin *)plan)->hashclauses);
    case T_MergeJoin:
        return list_concat_copy(((const Join *)plan)->joinqual, ((const MergeJoin *)plan)->mergeclauses);
    case T_Limit:
        return list_make2(((const Limit *)plan)->limitCount, ((const Limit *)plan)->limitOffset);
    case T_WindowAgg:
        return list_make3(((const WindowAgg *)plan)->startOffset, ((const WindowAgg *)plan)->endOffset,
                          ((const WindowAgg *)plan)->runCondition);
    default:
        return NULL;
    }
}

List *plan_list_expressions(const Plan *plan)
{
    return list_make3(plan->targetlist, plan->qual, find_other_expressions(plan));
}

/* Finds the parameters that each node depends on. PostgreSQL's code for that looks up each subquery's own
 * planner state, which here is the statement's. */
static void trace_parameters(PlannerInfo *root, Plan *top)
{
    RelOptInfo *subquery = makeNode(RelOptInfo);

    subquery->subroot = root;
    root->simple_rel_array_size = list_length(root->glob->finalrtable) + 1;
    root->simple_rel_array = PALLOC_ARRAY(RelOptInfo *, root->simple_rel_array_size);
    for (int i = 0; i < root->simple_rel_array_size; i++)
        root->simple_rel_array[i] = subquery;
    root->outer_params = bms_add_range(NULL, 0, list_length(root->glob->paramExecTypes) - 1);
    FOR_EACH (Plan, subplan, root->glob->subplans)
        SS_finalize_plan(root, subplan);
    SS_finalize_plan(root, top);
}

static int choose_compilation(Cost cost)
{
    if (!jit_enabled || jit_above_cost < 0 || cost <= jit_above_cost)
        return PGJIT_NONE;
    return PGJIT_PERFORM | (jit_optimize_above_cost >= 0 && cost > jit_optimize_above_cost ? PGJIT_OPT3 : 0) |
           (jit_inline_above_cost >= 0 && cost > jit_inline_above_cost ? PGJIT_INLINE : 0) |
           (jit_expressions ? PGJIT_EXPR : 0) | (jit_tuple_deforming ? PGJIT_DEFORM : 0);
}

static PlannedStmt *assemble(const PlannerGlobal *parts, const Query *query, Plan *top)
{
    PlannedStmt *result = makeNode(PlannedStmt);

    result->commandType = query->commandType;
    result->queryId = query->queryId;
    result->hasReturning = query->returningList != NIL;
    result->canSetTag = query->canSetTag;
    result->transientPlan = parts->transientPlan;
    result->dependsOnRole = parts->dependsOnRole;
    result->parallelModeNeeded = parts->parallelModeNeeded;
    result->jitFlags = choose_compilation(top->total_cost);
    result->planTree = top;
    result->rtable = parts->finalrtable;
#if PG_VERSION_NUM >= 160000
    result->permInfos = parts->finalrteperminfos;
#endif
#if PG_VERSION_NUM >= 180000
    result->partPruneInfos = parts->partPruneInfos;
    result->unprunableRelids = bms_add_range(NULL, 1, list_length(parts->finalrtable));
#endif
    result->resultRelations = parts->resultRelations;
    result->appendRelations = parts->appendRelations;
    result->subplans = parts->subplans;
    result->rewindPlanIDs = parts->rewindPlanIDs;
    result->rowMarks = parts->finalrowmarks;
    result->relationOids = parts->relationOids;
    result->invalItems = parts->invalItems;
    result->paramExecTypes = parts->paramExecTypes;
    result->utilityStmt = query->utilityStmt;
    result->stmt_location = query->stmt_location;
    result->stmt_len = query->stmt_len;
    return result;
}

static List *list_results(const Query *query)
{
    List *results = NIL;

    FOR_EACH (TargetEntry, target, query->targetList)
        if (!target->resjunk)
            results = lappend(results, target);
    return results;
}

PlannedStmt *plan_from_dxl(Statement *statement, const Query *query, const Modification *modification,
                           const DxlNode *dxl_query)
{
    Builder builder = { statement, statement->root };
    PlannerGlobal *parts = statement->root->glob;
    int entry_count = list_length(parts->finalrtable);
    bool may_have_workers = statement->workers;
    Boundary boundary;

    boundary_enter(&builder, &boundary, NULL);
    Plan *top = query_build(&builder, dxl_query);
    if (may_have_workers)
        top = parallel_force_worker(&builder, query, top);
    top = modification ? modification_build(&builder, query, modification, top)
                       : plan_label(&builder, top, list_results(query));
    boundary_leave(&builder, modification ? top->lefttree : top);

    /* A write may run its plan again, for a row that another transaction has changed. */
    FOR_EACH (HashJoin, join, modification ? NIL : builder.single_joins)
        sieves_add(&builder, join);
    plan_tune(&builder, top);
    FOR_EACH (Plan, subplan, parts->subplans)
        plan_tune(&builder, subplan);
    aggregate_number_calls(&builder);
    if (parts->paramExecTypes)
        trace_parameters(statement->root, top);
    parallel_pass_parameters(&builder);
    expansion_watch_unread(&builder, entry_count);
    return assemble(parts, query, top);
}
