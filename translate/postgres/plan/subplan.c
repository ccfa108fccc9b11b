/* Subqueries that the optimizer left as plans inside expressions. */
#include "translate/postgres/plan/builder.h"

#include <executor/executor.h>
#include <executor/nodeHash.h>
#include <optimizer/clauses.h>

SubPlan *subplan_new(Builder *builder, SubLinkType kind, Plan *plan)
{
    PlannerGlobal *all = builder->root->glob;
    SubPlan *subplan = makeNode(SubPlan);
    const Node *first = plan->targetlist ? (Node *)linitial_node(TargetEntry, plan->targetlist)->expr : NULL;

    all->subplans = lappend(all->subplans, plan);
    subplan->subLinkType = kind;
    subplan->plan_id = list_length(all->subplans);
    subplan->plan_name = psprintf("SubPlan %d", subplan->plan_id);
    subplan->firstColType = first ? exprType(first) : VOIDOID;
    subplan->firstColTypmod = first ? exprTypmod(first) : -1;
    subplan->firstColCollation = first ? exprCollation(first) : InvalidOid;
    subplan->per_call_cost = plan->total_cost;
    return subplan;
}

List *subplan_make_results(Builder *builder, const Plan *plan)
{
    List *results = NIL;

    FOR_EACH (TargetEntry, target, plan->targetlist)
        results = lappend(results, parameter_new(builder, target->expr));
    return results;
}

List *subplan_parameter_ids(List *parameters)
{
    List *ids = NIL;

    FOR_EACH (Param, parameter, parameters)
        ids = lappend_int(ids, parameter->paramid);
    return ids;
}

void subplan_run_once(Builder *builder, SubPlan *subplan, List *results, bool is_correlated)
{
    Boundary *home = builder->boundary;

    while (!is_correlated && home->outer)
        home = home->outer;
    subplan->setParam = subplan_parameter_ids(results);
    subplan->plan_name = PG_VERSION_NUM >= 170000 ? psprintf("InitPlan %d", subplan->plan_id)
                                                  : psprintf("InitPlan %d (returns $%d)", subplan->plan_id,
                                                             linitial_int(subplan->setParam));
    home->init_plans = lappend(home->init_plans, subplan);
}

void subplan_detach_scans(Builder *builder, int first)
{
    for (int i = first; i < list_length(builder->scanned); i++)
        builder->detached = bms_add_member(builder->detached, list_nth_int(builder->scanned, i));
}

static bool reads_any(Node *node, void *parameters)
{
    if (node && IsA(node, Param))
        return list_member(parameters, node);
    return expression_tree_walker(node, reads_any, parameters);
}

static bool reads_other_than(Node *node, void *parameters)
{
    if (node && (IsA(node, Param) || IsA(node, Var) || IsA(node, SubPlan) || IsA(node, Aggref)))
        return !list_member(parameters, node);
    return expression_tree_walker(node, reads_other_than, parameters);
}

/* The executor hashes the right operands, and knows what to make of NULLs only for strict operators. */
bool subplan_can_hash(Expr *test, List *results)
{
    List *terms = make_ands_implicit(test);

    FOR_EACH (OpExpr, term, terms)
        if (!IsA(term, OpExpr) || list_length(term->args) != 2 || !op_strict(term->opno) ||
            !op_hashjoinable(term->opno, exprType(linitial(term->args))) ||
            reads_any(linitial(term->args), results) || reads_other_than(lsecond(term->args), results))
            return false;
    return terms && !contain_volatile_functions((Node *)test);
}

static bool fits_in_hash_memory(const Plan *plan)
{
    return plan->plan_rows * (double)(MAXALIGN(plan->plan_width) + MAXALIGN(SizeofHeapTupleHeader)) <=
           (double)get_hash_memory_limit();
}

static void add_test(Builder *builder, const Scope *scope, const DxlNode *node, SubPlan *subplan,
                     Stream stream)
{
    List *results = subplan_make_results(builder, stream.plan);
    Scope with_results = { list_concat_copy(stream.columns, scope ? scope->columns : NIL),
                           list_concat_copy(results, scope ? scope->values : NIL) };
    Expr *test =
        make_ands_explicit(conditions_from_dxl(builder, &with_results, dxl_find(node, DXL_TestExpr)));
    PlannerGlobal *all = builder->root->glob;

    subplan->testexpr = (Node *)test;
    subplan->paramIds = subplan_parameter_ids(results);
    if (subplan->parParam)
        return;
    subplan->useHashTable = subplan->subLinkType == ANY_SUBLINK && fits_in_hash_memory(stream.plan) &&
                            subplan_can_hash(test, results);
    if (subplan->useHashTable)
        return;
    all->rewindPlanIDs = bms_add_member(all->rewindPlanIDs, subplan->plan_id);
    if (!ExecMaterializesOutput(nodeTag(stream.plan)))
        lfirst(list_nth_cell(all->subplans, subplan->plan_id - 1)) =
            plan_wrap(makeNode(Material), stream.plan);
}

Expr *subplan_from_dxl(Builder *builder, const Scope *scope, const DxlNode *node)
{
    static const DxlKeyword kinds[] = {
        { "ScalarSubPlan", EXPR_SUBLINK },      { "ExistsSubPlan", EXISTS_SUBLINK },
        { "NotExistsSubPlan", EXISTS_SUBLINK }, { "AnySubPlan", ANY_SUBLINK },
        { "AllSubPlan", ALL_SUBLINK },          { 0 },
    };
    SubLinkType kind = dxl_keyword(builder->statement->arena->task, node, ATTR_SubPlanType, kinds);
    List *columns = stream_listed_columns(dxl_last_child(node));
    int reads = boundary_count_reads(builder), scans = list_length(builder->scanned);
    Boundary boundary;

    boundary_enter(builder, &boundary, scope);
    Stream stream = stream_build(builder, dxl_last_child(node));
    if (kind != EXISTS_SUBLINK)
        stream = stream_arrange(builder, stream, kind == EXPR_SUBLINK ? list_truncate(columns, 1) : columns);
    boundary_leave(builder, stream.plan);
    subplan_detach_scans(builder, scans);

    SubPlan *subplan = subplan_new(builder, kind, stream.plan);
    Expr *value = (Expr *)subplan;

    subplan->parParam = subplan_parameter_ids(boundary.parameters.values);
    subplan->args = copyObject(boundary.arguments);
    if (kind == ANY_SUBLINK || kind == ALL_SUBLINK) {
        add_test(builder, scope, node, subplan, stream);
    } else if (!subplan->parParam) {
        value = (Expr *)parameter_new(builder, value);
        subplan_run_once(builder, subplan, list_make1(value), boundary_count_reads(builder) != reads);
    }
    return dxl_text_is(node, ATTR_SubPlanType, "NotExistsSubPlan") ? make_notclause(value) : value;
}
