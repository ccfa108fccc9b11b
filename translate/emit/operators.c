/* Operators that compute on rows or hand them on. */
#include "translate/emit/emitter.h"

/* Adds the items that must be computed though nobody reads them, and returns what all that are computed read.
 */
static ColSet columns_read(Emitter *emitter, const Expr *expr, Outputs *wanted)
{
    ColSet read = wanted->set;

    for (uint32_t i = 0; i < expr->items.count; i++) {
        Projection item = expr->items.items[i];

        if (!scalar_is_repeatable(item.value))
            *wanted = outputs_with(emitter, *wanted, bitset_of(emitter->arena, item.column));
        if (bitset_has(wanted->set, item.column))
            read = bitset_union(emitter->arena, read, item.value->columns);
    }
    return read;
}

static bool is_unit_row(const Plan *plan)
{
    return plan->physical->op == PLAN_VALUES && plan_expr(plan)->op == OP_VALUES &&
           plan_expr(plan)->row_count == 1 && !plan_expr(plan)->columns.count;
}

/* Scans and joins can compute from the columns that they would hand on, unless they merge by them. */
static bool can_project(const DxlNode *node, const Plan *plan)
{
    const PhysicalOps *ops = physical_ops(plan->physical->op);

    return (ops == &scan_ops || ops == &join_ops) && node->tag != DXL_Sequence && node->tag != DXL_Append &&
           !dxl_find(node, DXL_SortingColumnList);
}

/* A Project and a Filter below it are one Result, or none where the input can project. */
DxlNode *emit_project(Emitter *emitter, const Plan *plan, Outputs wanted)
{
    const Expr *expr = plan_expr(plan);
    ColSet read = columns_read(emitter, expr, &wanted);
    const Plan *below = plan->inputs[0];
    bool takes_filter =
        !expr->predicate && below->physical->op == PLAN_FILTER && !physical_subplan_count(below->physical);
    const Plan *last = takes_filter ? below : plan;
    const Scalar *filter = plan_expr(last)->predicate;

    if (filter)
        read = bitset_union(emitter->arena, read, filter->columns);

    DxlNode *input = is_unit_row(last->inputs[0]) ? NULL : emit_input(emitter, last, 0, read);
    DxlNode *result = emit_result(emitter, plan, wanted.list, expr->items, filter, input);
    if (!input || filter || expr->props.own_traits & (TRAIT_RETURNS_SET | TRAIT_SUBQUERY) ||
        !can_project(input, below))
        return result;
    input->children.items[0] = dxl_child(result, 0); /* its Properties and its ProjList */
    input->children.items[1] = dxl_child(result, 1);
    return input;
}

static DxlNode *emit_grouping(Emitter *emitter, DxlTag tag, const Plan *plan, ColList keys, Outputs wanted)
{
    const Expr *expr = plan_expr(plan);
    ColSet read = bitset_union(emitter->arena, columns_read(emitter, expr, &wanted),
                               columns_as_set(emitter->opt, keys));
    DxlNode *node = emit_start(emitter, tag, plan);
    DxlNode *grouping = dxl_add_new(emitter->arena, node, DXL_GroupingColumns);

    for (uint32_t i = 0; i < keys.count; i++)
        dxl_set_int(emitter->arena, dxl_add_new(emitter->arena, grouping, DXL_GroupingColumn), ATTR_ColId,
                    keys.items[i]);
    add_projection(emitter, node, plan, wanted.list, expr->items);
    add_condition(emitter, node, DXL_Filter, plan, NULL);
    dxl_add(emitter->arena, node, emit_input(emitter, plan, 0, read));
    return node;
}

DxlNode *emit_aggregate(Emitter *emitter, const Plan *plan, Outputs wanted)
{
    const Expr *expr = plan_expr(plan);
    bool hashed = plan->physical->op == PLAN_HASH_AGGREGATE;
    DxlNode *aggregate = emit_grouping(emitter, DXL_Aggregate, plan, expr->columns, wanted);

    dxl_set_text(emitter->arena, aggregate, ATTR_AggregationStrategy,
                 hashed                ? "Hashed"
                 : expr->columns.count ? "Sorted"
                                       : "Plain");
    dxl_set_flag(emitter->arena, aggregate, ATTR_StreamSafe, hashed && expr->per_segment);
    return aggregate;
}

DxlNode *emit_rollup(Emitter *emitter, const Plan *plan, Outputs wanted)
{
    const Expr *expr = plan_expr(plan);
    ColList keys = { 0 };

    for (uint32_t i = 0; i < expr->args.count; i++)
        vector_push(emitter->arena, &keys, expr->args.items[i]->column);

    DxlNode *rollup = emit_grouping(emitter, DXL_Rollup, plan, keys, wanted);
    dxl_set_ints(emitter->arena, rollup, ATTR_SetSizes, dxl_ints(expr->element, ATTR_SetSizes));
    return rollup;
}

static void add_frame(Emitter *emitter, DxlNode *key, const Plan *plan)
{
    const Expr *expr = plan_expr(plan);
    const Scalar *const *offset = expr->args.items;
    DxlNode *frame = dxl_new_like(emitter->arena, expr->frame);

    for (uint32_t i = 0; i < expr->frame->children.count; i++) {
        DxlNode *edge = dxl_new_like(emitter->arena, dxl_child(expr->frame, i));

        if (dxl_child(expr->frame, i)->children.count)
            dxl_add(emitter->arena, edge, emit_scalar(emitter, plan, *offset++));
        dxl_add(emitter->arena, frame, edge);
    }
    dxl_add(emitter->arena, key, frame);
}

DxlNode *emit_window(Emitter *emitter, const Plan *plan, Outputs wanted)
{
    const Expr *expr = plan_expr(plan);
    DxlNode *window = emit_start(emitter, DXL_Window, plan);

    dxl_set_ints(emitter->arena, window, ATTR_PartitionColumns, emit_column_ids(expr->columns));
    add_projection(emitter, window, plan, wanted.list, expr->items);
    add_condition(emitter, window, DXL_Filter, plan, NULL);
    dxl_add(emitter->arena, window,
            emit_input(emitter, plan, 0, bitset_union(emitter->arena, wanted.set, expr->props.reads)));

    DxlNode *key =
        dxl_add_new(emitter->arena, dxl_add_new(emitter->arena, window, DXL_WindowKeyList), DXL_WindowKey);
    add_order(emitter, key, expr->order);
    if (expr->frame)
        add_frame(emitter, key, plan);
    if (expr->predicate)
        add_condition(emitter, window, DXL_RunCondition, plan, expr->predicate);
    return window;
}

DxlNode *emit_limit(Emitter *emitter, const Plan *plan, Outputs wanted)
{
    const Expr *expr = plan_expr(plan);
    DxlNode *input = emit_plan(emitter, plan->inputs[0], wanted);

    if (limit_only_sorts(expr))
        return input;

    DxlNode *limit = emit_start(emitter, DXL_Limit, plan);
    add_columns_of(emitter, limit, input);
    dxl_add(emitter->arena, limit, input);
    add_scalars(emitter, limit, DXL_LimitCount, plan, (ScalarList){ &expr->args.items[0], 1 });
    add_scalars(emitter, limit, DXL_LimitOffset, plan, (ScalarList){ &expr->args.items[1], 1 });
    return limit;
}

DxlNode *emit_assert(Emitter *emitter, const Plan *plan, Outputs wanted)
{
    const Expr *expr = plan_expr(plan);
    DxlNode *assertion = emit_start(emitter, DXL_Assert, plan);

    dxl_set_text(emitter->arena, assertion, ATTR_ErrorCode, expr->failure->sql_state);
    add_columns(emitter, assertion, wanted.list);

    DxlNode *list = dxl_add_new(emitter->arena, assertion, DXL_AssertConstraintList);
    for (uint32_t i = 0; i < expr->args.count; i++) {
        DxlNode *constraint = dxl_add_new(emitter->arena, list, DXL_AssertConstraint);

        dxl_set_text(emitter->arena, constraint, ATTR_ErrorMessage, expr->failure->messages[i]);
        dxl_add(emitter->arena, constraint, emit_scalar(emitter, plan, expr->args.items[i]));
    }
    dxl_add(emitter->arena, assertion,
            emit_input(emitter, plan, 0, bitset_union(emitter->arena, wanted.set, expr->props.reads)));
    return assertion;
}

DxlNode *emit_start_append(Emitter *emitter, const Plan *plan, ColList columns)
{
    DxlNode *append = emit_start(emitter, DXL_Append, plan);

    dxl_set_flag(emitter->arena, append, ATTR_IsTarget, false);
    dxl_set_flag(emitter->arena, append, ATTR_IsZapped, false);
    add_columns(emitter, append, columns);
    add_condition(emitter, append, DXL_Filter, plan, NULL);
    if (plan->order)
        add_order(emitter, append, plan->order);
    return append;
}

DxlNode *emit_append(Emitter *emitter, const Plan *plan, Outputs wanted)
{
    if (plan->order)
        wanted = outputs_with(emitter, wanted, plan->order->columns);

    const Expr *expr = plan_expr(plan);
    uint32_t *places = ARENA_ARRAY(emitter->arena, uint32_t, wanted.list.count);
    DxlNode *append = emit_start_append(emitter, plan, wanted.list);

    for (uint32_t i = 0, place = 0; i < wanted.list.count; places[i++] = place)
        while (expr->columns.items[place] != wanted.list.items[i])
            place = (place + 1) % expr->columns.count;
    for (uint32_t branch = 0; branch < expr->inputs.count; branch++) {
        ColList sources = { 0 };

        for (uint32_t i = 0; i < wanted.list.count; i++)
            vector_push(emitter->arena, &sources, expr->sources[branch][places[i]]);
        dxl_add(emitter->arena, append, emit_exactly(emitter, plan->inputs[branch], sources));
    }
    return append;
}

DxlNode *emit_cte_end(Emitter *emitter, DxlTag tag, const Plan *plan, uint32_t cte, ColList columns)
{
    DxlNode *node = emit_start(emitter, tag, plan);

    dxl_set_int(emitter->arena, node, ATTR_CTEId, cte);
    dxl_set_ints(emitter->arena, node, ATTR_Columns, emit_column_ids(columns));
    add_columns(emitter, node, columns);
    return node;
}

DxlNode *emit_shared(Emitter *emitter, const Plan *plan, const Plan *source, uint32_t cte, ColList stored,
                     const DxlNode *body)
{
    DxlNode *producer = emit_cte_end(emitter, DXL_CTEProducer, source, cte, stored);
    DxlNode *sequence = emit_start(emitter, DXL_Sequence, plan);

    dxl_add(emitter->arena, producer, emit_exactly(emitter, source, stored));
    add_columns_of(emitter, sequence, body);
    dxl_add(emitter->arena, sequence, producer);
    dxl_add(emitter->arena, sequence, body);
    return sequence;
}

DxlNode *emit_sequence(Emitter *emitter, const Plan *plan, Outputs wanted)
{
    const Cte *cte = plan_expr(plan)->cte;

    return emit_shared(emitter, plan, plan->inputs[1], cte->id,
                       cte_pick_used(emitter->opt, cte, cte->columns),
                       emit_plan(emitter, plan->inputs[0], wanted));
}
