/* Projections and filters. DXL has them on nearly every operator and PostgreSQL on some, so each goes into
 * the node below where that can evaluate it, and into a new node otherwise. */
#include "translate/postgres/plan/builder.h"

#include <optimizer/clauses.h>
#include <optimizer/planmain.h>

Stream stream_build(Builder *builder, const DxlNode *node)
{
    static Stream (*const builders[DXL_TAG_COUNT])(Builder *, const DxlNode *) = {
        [DXL_TableScan] = stream_from_scan,
        [DXL_DynamicTableScan] = stream_from_scan,
        [DXL_IndexScan] = stream_from_scan,
        [DXL_DynamicIndexScan] = stream_from_scan,
        [DXL_IndexOnlyScan] = stream_from_scan,
        [DXL_DynamicIndexOnlyScan] = stream_from_scan,
        [DXL_BitmapTableScan] = stream_from_scan,
        [DXL_DynamicBitmapTableScan] = stream_from_scan,
        [DXL_PartitionSelector] = stream_from_selector,
        [DXL_HashJoin] = stream_from_hash_join,
        [DXL_MergeJoin] = stream_from_merge_join,
        [DXL_NestedLoopJoin] = stream_from_nested_loop,
        [DXL_Aggregate] = stream_from_aggregate,
        [DXL_Rollup] = stream_from_aggregate,
        [DXL_Window] = stream_from_window,
        [DXL_Sort] = stream_from_sort,
        [DXL_GatherMotion] = stream_from_gather,
        [DXL_Limit] = stream_from_limit,
        [DXL_Result] = stream_from_result,
        [DXL_Materialize] = stream_from_materialize,
        [DXL_Append] = stream_from_append,
        [DXL_Values] = stream_from_values,
        [DXL_TableValuedFunction] = stream_from_function,
        [DXL_Sequence] = stream_from_sequence,
        [DXL_CTEConsumer] = stream_from_consumer,
    };

    gpos_check_stack(builder->statement->arena->task);
    if (!builders[node->tag])
        builder_refuse(builder, dxl_tag_name(node->tag));

    Stream stream = builders[node->tag](builder, conditions_lower_volatile(builder, node));
    stream.plan = nearest_replace_sort(builder, stream.plan, node);
    return stream;
}

Stream stream_build_exactly(Builder *builder, const DxlNode *node)
{
    return stream_arrange(builder, stream_build(builder, node), stream_listed_columns(node));
}

List *stream_listed_columns(const DxlNode *node)
{
    List *columns = NIL;

    FOR_EACH_CHILD (item, dxl_find(node, DXL_ProjList))
        columns = lappend_int(columns, (int)dxl_int(item, ATTR_ColId));
    return columns;
}

AttrNumber stream_position(Builder *builder, Stream stream, int column)
{
    for (int i = 0; i < list_length(stream.columns); i++)
        if (list_nth_int(stream.columns, i) == column)
            return (AttrNumber)(i + 1);
    builder_refuse(builder, psprintf("column %d is missing from an operator's input", column));
}

List *plan_make_targets(List *expressions)
{
    List *targets = NIL;

    FOR_EACH (Expr, expression, expressions)
        targets = lappend(targets,
                          makeTargetEntry(expression, (AttrNumber)(PLACE_OF(expression) + 1), NULL, false));
    return targets;
}

void plan_set_estimates(Plan *plan, const DxlNode *node)
{
    const DxlNode *cost = dxl_child(dxl_child(node, 0), 0);

    plan->startup_cost = dxl_real(cost, ATTR_StartupCost);
    plan->total_cost = dxl_real(cost, ATTR_TotalCost);
    plan->plan_rows = clamp_row_est(dxl_real(cost, ATTR_Rows));
    plan->plan_width = (int)Min(dxl_int(cost, ATTR_Width), PG_INT32_MAX);
}

long plan_count_groups(const Plan *plan)
{
    return (long)Min(plan->plan_rows, PG_INT32_MAX);
}

void plan_copy_estimates(Plan *plan, const Plan *model)
{
    plan->startup_cost = model->startup_cost;
    plan->total_cost = model->total_cost;
    plan->plan_rows = model->plan_rows;
    plan->plan_width = model->plan_width;
}

Plan *plan_wrap(void *node, Plan *input)
{
    Plan *plan = node;

    FOR_EACH (TargetEntry, target, input->targetlist)
        plan->targetlist =
            lappend(plan->targetlist, makeTargetEntry((Expr *)makeVarFromTargetEntry(OUTER_VAR, target),
                                                      target->resno, target->resname, false));
    plan->lefttree = input;
    plan_copy_estimates(plan, input);
    return plan;
}

Plan *plan_gate(Plan *input, List *conditions)
{
    Result *gate = makeNode(Result);

    gate->resconstantqual = (Node *)conditions;
    return plan_wrap(gate, input);
}

Index plan_add_entry(Builder *builder, RTEKind kind, const char *name, List *targets)
{
    RangeTblEntry *entry = makeNode(RangeTblEntry);
    List *names = NIL;

    FOR_EACH (TargetEntry, target, targets)
        names = lappend(names,
                        makeString(target->resname ? target->resname : psprintf("column%d", target->resno)));
    entry->rtekind = kind;
    entry->eref = makeAlias(name, names);
    if (kind == RTE_CTE)
        entry->ctename = entry->eref->aliasname;
    return statement_add_entry(builder->statement, entry);
}

static List *targets_from_dxl(Builder *builder, const Scope *scope, const DxlNode *node)
{
    const DxlNode *list = dxl_find(node, DXL_ProjList);
    List *expressions = NIL;

    FOR_EACH_CHILD (item, list)
        expressions = lappend(expressions, expression_from_dxl(builder, scope, dxl_child(item, 0)));

    List *targets = plan_make_targets(expressions);
    FOR_EACH (TargetEntry, target, targets)
        target->resname = pstrdup(dxl_text(dxl_child(list, PLACE_OF(target)), ATTR_Alias));
    return targets;
}

Stream stream_finish(Builder *builder, Plan *plan, const Scope *scope, const DxlNode *node)
{
    Stream stream = { plan, stream_listed_columns(node) };
    Scope with_results = *scope;

    plan->targetlist = targets_from_dxl(builder, scope, node);
    if (IsA(plan, Agg)) { /* HAVING may name the aggregates */
        with_results = (Scope){ list_concat_copy(scope->columns, stream.columns), list_copy(scope->values) };
        FOR_EACH (TargetEntry, target, plan->targetlist)
            with_results.values = lappend(with_results.values, copyObject(target->expr));
    }
    conditions_add(plan, conditions_from_dxl(builder, &with_results, dxl_find(node, DXL_Filter)));
    plan_set_estimates(plan, node);
    return stream;
}

/* PostgreSQL's own test overlooks the incremental sort, which hands on its input's rows as any sort does. A
 * window computes its targets before it tests its run condition, and so for a row that it must not return. */
bool plan_can_project(const Plan *plan)
{
    if (IsA(plan, WindowAgg) && ((const WindowAgg *)plan)->runCondition)
        return false;
    return !IsA(plan, CustomScan) && !IsA(plan, IncrementalSort) && is_projection_capable_plan((Plan *)plan);
}

static bool can_filter(const Plan *plan)
{
    return plan_can_project(plan) && !IsA(plan, Result) && !IsA(plan, WindowAgg) && !plan_is_gather(plan);
}

/* May its targets be evaluated any number of times? An aggregate is computed once however often it is named.
 */
static bool has_plain_targets(const Plan *plan)
{
    FOR_EACH (TargetEntry, target, plan->targetlist) {
        Node *value = (Node *)target->expr;

        if (!IsA(value, Var) && !IsA(value, Const) && !IsA(value, Param) &&
            !(IsA(value, Aggref) && !contain_volatile_functions(value) && !contain_subplans(value)))
            return false;
    }
    return true;
}

static Scope scope_of_targets(Stream stream)
{
    Scope scope = { list_copy(stream.columns), NIL };

    FOR_EACH (TargetEntry, target, stream.plan->targetlist)
        scope.values = lappend(scope.values, target->expr);
    return scope;
}

/* A Result ignores quals, so only a scan of a subquery can filter any plan. */
static Plan *scan_subquery(Builder *builder, Stream input, Scope *scope)
{
    SubqueryScan *scan = makeNode(SubqueryScan);

    scan->subplan = input.plan;
    scan->scan.scanrelid = plan_add_entry(builder, RTE_SUBQUERY, "filtered", input.plan->targetlist);
    *scope = (Scope){ 0 };
    scope_add_stream(scope, input, (int)scan->scan.scanrelid);
    scan->scan.plan.targetlist = plan_make_targets(scope->values);
    plan_copy_estimates(&scan->scan.plan, input.plan);
    return &scan->scan.plan;
}

Plan *stream_open(Builder *builder, Stream input, bool for_quals, Scope *scope)
{
    if (!has_plain_targets(input.plan) ||
        !(for_quals ? can_filter(input.plan) : plan_can_project(input.plan))) {
        if (for_quals)
            return scan_subquery(builder, input, scope);
        input.plan = plan_gate(input.plan, NIL);
    }
    *scope = scope_of_targets(input);
    return input.plan;
}

Stream stream_arrange(Builder *builder, Stream input, List *columns)
{
    Scope scope = scope_of_targets(input);
    List *values = NIL;

    if (equal(input.columns, columns))
        return input;

    List *old_targets = input.plan->targetlist;
    Plan *plan = input.plan;
    if (!plan_can_project(plan) || list_length(list_concat_unique_int(NIL, columns)) < list_length(columns))
        plan = stream_open(builder, input, false, &scope);
    for (int i = 0; i < list_length(columns); i++)
        values = lappend(values, scope_find(builder, &scope, list_nth_int(columns, i)));
    plan->targetlist = plan_make_targets(values);
    FOR_EACH (TargetEntry, target, plan->targetlist)
        for (int i = 0; i < list_length(input.columns); i++)
            if (list_nth_int(input.columns, i) == list_nth_int(columns, PLACE_OF(target)))
                target->resname = list_nth_node(TargetEntry, old_targets, i)->resname;
    return (Stream){ plan, columns };
}

static bool only_hands_on(const DxlNode *list, List *available)
{
    FOR_EACH_CHILD (item, list) {
        const DxlNode *value = dxl_child(item, 0);
        int column = (int)dxl_int(item, ATTR_ColId);

        if (value->tag != DXL_Ident || dxl_int(value, ATTR_ColId) != column ||
            !list_member_int(available, column))
            return false;
    }
    return true;
}

bool projection_has_set_call(const DxlNode *list)
{
    FOR_EACH_CHILD (item, list)
        if (dxl_flag(dxl_child(item, 0), ATTR_FuncRetSet) || dxl_flag(dxl_child(item, 0), ATTR_ReturnsSet))
            return true;
    return false;
}

Stream stream_refine(Builder *builder, Stream input, const DxlNode *node)
{
    const DxlNode *list = dxl_find(node, DXL_ProjList);
    const DxlNode *filter = dxl_find(node, DXL_Filter);
    bool has_filter = filter && filter->children.count;
    Scope scope;

    if (!has_filter && only_hands_on(list, input.columns))
        return plan_can_project(input.plan) ? stream_arrange(builder, input, stream_listed_columns(node))
                                            : input;
    if (!projection_has_set_call(list))
        return stream_finish(builder, stream_open(builder, input, has_filter, &scope), &scope, node);
    if (has_filter) {
        input.plan = stream_open(builder, input, true, &scope);
        conditions_add(input.plan, conditions_from_dxl(builder, &scope, filter));
    }

    Plan *plan = plan_wrap(makeNode(ProjectSet), input.plan);
    scope = scope_of(input);
    plan->targetlist = targets_from_dxl(builder, &scope, node);
    plan_set_estimates(plan, node);
    return (Stream){ plan, stream_listed_columns(node) };
}
