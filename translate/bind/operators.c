#include "gpopt/algebra/setops.h"
#include "naucrates/dxl/rollup.h"
#include "naucrates/scalar/logic.h"
#include "translate/bind/binder.h"

static ColList define_columns(Binder *binder, const DxlNode *list)
{
    ColList columns = { 0 };

    for (uint32_t i = 0; i < list->children.count; i++)
        vector_push(binder->arena, &columns, binder_define_column(binder, dxl_child(list, i)));
    return columns;
}

/* Only the columns that something reads are kept. */
static const Expr *bind_values(Binder *binder, const DxlNode *node)
{
    const DxlNode *listed = dxl_child(node, 0);
    Expr values = { .op = OP_VALUES, .row_count = node->children.count - 1 };
    ColList read = { 0 };

    for (uint32_t i = 0; i < listed->children.count; i++) {
        if (!binder_is_read(binder, dxl_int(dxl_child(listed, i), ATTR_ColId)))
            continue;
        vector_push(binder->arena, &values.columns, binder_define_column(binder, dxl_child(listed, i)));
        vector_push(binder->arena, &read, i);
    }
    for (uint32_t row = 1; row < node->children.count; row++) {
        const DxlNode *tuple = dxl_child(node, row);

        if (tuple->children.count != listed->children.count)
            dxl_raise(binder->opt->task, tuple, ERROR_INPUT, "ConstTuple has %u values for %u columns",
                      tuple->children.count, listed->children.count);
        for (uint32_t i = 0; i < read.count; i++)
            vector_push(binder->arena, &values.args, bind_scalar(binder, dxl_child(tuple, read.items[i])));
    }
    return build_expr(binder->opt, &values);
}

static const Expr *bind_function(Binder *binder, const DxlNode *node)
{
    Expr function = { .op = OP_FUNCTION, .element = node };
    DxlNode *call = dxl_new_like(binder->arena, node);

    call->tag = DXL_FuncExpr;
    dxl_set_flag(binder->arena, call, ATTR_FuncRetSet, true);
    for (uint32_t i = 1; i < node->children.count; i++)
        dxl_add(binder->arena, call, dxl_child(node, i));
    vector_push(binder->arena, &function.args, bind_scalar(binder, call));
    function.columns = define_columns(binder, dxl_child(node, 0));
    return build_expr(binder->opt, &function);
}

static const Expr *bind_rollup(Binder *binder, const DxlNode *node)
{
    Optimizer *opt = binder->opt;
    const DxlNode *keys = dxl_child(node, 0);
    const DxlNode *list = dxl_child(node, 1);
    const Expr *input = bind_operator(binder, dxl_child(node, 2), false);
    Expr rollup = { .op = OP_ROLLUP, .element = node };
    ColSet seen = BITSET_EMPTY;

    if (opt->settings->can.motions)
        dxl_raise(opt->task, node, ERROR_UNSUPPORTED, "LogicalRollup outside the postgres dialect");
    dxl_rollup_sizes(opt->task, node);
    for (uint32_t i = 0; i < keys->children.count; i++) {
        ColId key = binder_column(binder, dxl_child(keys, i), dxl_int(dxl_child(keys, i), ATTR_ColId));

        if (!bitset_has(input->props.outputs, key) || bitset_has(seen, key))
            dxl_raise(opt->task, node, ERROR_INPUT,
                      "a LogicalRollup needs distinct columns of its input as keys");
        seen = bitset_add(binder->arena, seen, key);
        vector_push(binder->arena, &rollup.args, column_scalar(opt, key));
    }
    for (uint32_t i = 0; i < list->children.count; i++) {
        const DxlNode *element = dxl_child(list, i);
        const Scalar *value = bind_scalar(binder, dxl_child(element, 0));

        if (value->traits & (TRAIT_SUBQUERY | TRAIT_RETURNS_SET))
            dxl_raise(opt->task, element, ERROR_UNSUPPORTED, "a subquery or a set in a LogicalRollup");
        binder_define(binder, dxl_int(element, ATTR_ColId),
                      build_item(opt, &rollup.items, dxl_text(element, ATTR_Alias), value)->column);
    }
    rollup.inputs = one_input(opt, input);
    return build_expr(opt, &rollup);
}

static const Scalar *bind_predicate(Binder *binder, const DxlNode *node)
{
    const Scalar *predicate = bind_scalar(binder, node);

    if (predicate->traits & TRAIT_RETURNS_SET)
        dxl_raise(binder->opt->task, node, ERROR_UNSUPPORTED, "a set-returning function in a condition");
    return predicate;
}

static uint32_t count_join_inputs(Task *task, const DxlNode *node)
{
    uint32_t count = 0;

    if (node->tag != DXL_LogicalJoin || !dxl_text_is(node, ATTR_JoinType, "Inner"))
        return 1;
    gpos_check_stack(task);
    for (uint32_t i = 0; i + 1 < node->children.count; i++)
        count += count_join_inputs(task, dxl_child(node, i));
    return count;
}

static const Expr *bind_join(Binder *binder, const DxlNode *node)
{
    enum { JOIN_RIGHT = -1 };
    static const DxlKeyword kinds[] = {
        { "Inner", JOIN_INNER },
        { "Left", JOIN_LEFT },
        { "Right", JOIN_RIGHT },
        { "Full", JOIN_FULL },
        { "In", JOIN_SEMI },
        { "LeftAntiSemiJoin", JOIN_ANTI },
        { 0 },
    };
    Optimizer *opt = binder->opt;
    int kind = dxl_keyword(opt->task, node, ATTR_JoinType, kinds);
    uint32_t input_count = node->children.count - 1;

    /* Normalization would refuse it too, but only after work that grows with the square of its size. */
    if (input_count > 2 && count_join_inputs(opt->task, node) > MOST_JOIN_INPUTS)
        dxl_raise(opt->task, node, ERROR_LIMIT, "a join has more than %d inputs", MOST_JOIN_INPUTS);

    const Expr *left = bind_operator(binder, dxl_child(node, 0), false);

    if (kind == JOIN_INNER) {
        for (uint32_t i = 1; i < input_count; i++)
            left = build_join(opt, JOIN_INNER, left, bind_operator(binder, dxl_child(node, i), false),
                              scalar_bool(opt->pool, true));
        return build_select(opt, left, bind_predicate(binder, dxl_last_child(node)));
    }
    if (input_count != 2)
        dxl_raise(opt->task, node, ERROR_INPUT, "a %s join must have two inputs",
                  dxl_text(node, ATTR_JoinType));

    const Expr *right = bind_operator(binder, dxl_child(node, 1), false);
    const Scalar *predicate = bind_predicate(binder, dxl_last_child(node));
    return kind == JOIN_RIGHT ? build_join(opt, JOIN_LEFT, right, left, predicate)
                              : build_join(opt, (JoinKind)kind, left, right, predicate);
}

const Order *bind_order(Binder *binder, const Expr **input, const DxlNode *list)
{
    SortKeyList keys = { 0 };

    for (uint32_t i = 0; list && i < list->children.count; i++) {
        const DxlNode *node = dxl_child(list, i);
        ColId column = binder_input_column(binder, input, node, dxl_int(node, ATTR_ColId));
        Oid collation = dxl_oid(node, ATTR_Collation);
        SortKey key = { column, dxl_oid(node, ATTR_SortOperatorMdid),
                        collation ? collation : column_scalar(binder->opt, column)->collation,
                        dxl_flag(node, ATTR_SortNullsFirst) };

        vector_push(binder->arena, &keys, key);
        if (!md_operator(binder->opt->catalog, key.op))
            vector_push(binder->arena, &binder->opt->sort_operators, node);
    }
    return order_intern(binder->opt, keys.items, keys.count);
}

static const Scalar *bind_bound(Binder *binder, const DxlNode *part, const Scalar *absent)
{
    return part->children.count
               ? scalar_simplify(binder->opt->pool, bind_scalar(binder, dxl_child(part, 0)), BITSET_EMPTY)
               : absent;
}

static const Expr *bind_limit(Binder *binder, const DxlNode *node, bool ordered)
{
    Optimizer *opt = binder->opt;
    const Expr *input = bind_operator(binder, dxl_child(node, 3), !dxl_child(node, 0)->children.count);
    const Order *order = bind_order(binder, &input, dxl_child(node, 0));
    const Scalar *count = bind_bound(binder, dxl_child(node, 1), build_null(opt, TYPE_INT8));
    const Scalar *offset = bind_bound(binder, dxl_child(node, 2), build_int8(opt, 0));
    const Expr *limit = build_limit(opt, input, order, count, offset);

    return limit_only_sorts(limit) && !(order && (ordered || dxl_flag(node, ATTR_TopLimitUnderDML))) ? input
                                                                                                     : limit;
}

static Cte *bind_producer(Binder *binder, const DxlNode *consumer)
{
    int64_t id = dxl_int(consumer, ATTR_CTEId);
    Producer *producer = NULL;

    for (uint32_t i = 0; i < binder->producers.count && !producer; i++)
        if (dxl_int(binder->producers.items[i].node, ATTR_CTEId) == id)
            producer = &binder->producers.items[i];
    if (!producer)
        dxl_raise(binder->opt->task, consumer, ERROR_INPUT, "CTE %lld has no producer", (long long)id);
    if (producer->cte)
        return producer->cte;
    if (producer->is_being_bound)
        dxl_raise(binder->opt->task, consumer, ERROR_UNSUPPORTED, "a CTE that reads itself");
    producer->is_being_bound = true;

    const Expr *body = bind_operator(binder, dxl_child(producer->node, 0), false);
    ColList columns =
        binder_input_columns(binder, &body, producer->node, dxl_ints(producer->node, ATTR_Columns));
    return producer->cte = cte_new(binder->opt, body, columns);
}

static const Expr *bind_consumer(Binder *binder, const DxlNode *node)
{
    const Expr *consumer = build_consumer(binder->opt, bind_producer(binder, node));
    DxlInts ids = dxl_ints(node, ATTR_Columns);

    if (ids.count != consumer->columns.count)
        dxl_raise(binder->opt->task, node, ERROR_INPUT,
                  "the consumer has %u columns, but its producer has %u", ids.count, consumer->columns.count);
    for (uint32_t i = 0; i < ids.count; i++)
        binder_define(binder, ids.items[i], consumer->columns.items[i]);
    return consumer;
}

const Expr *bind_operator(Binder *binder, const DxlNode *node, bool ordered)
{
    const Expr *input;

    gpos_check_stack(binder->opt->task);
    switch (node->tag) {
    case DXL_LogicalGet:
    case DXL_LogicalExternalGet:
    case DXL_LogicalForeignGet:
        return bind_get(binder, node);
    case DXL_LogicalConstTable:
        return bind_values(binder, node);
    case DXL_LogicalTVF:
        return bind_function(binder, node);
    case DXL_LogicalSelect:
        input = bind_operator(binder, dxl_child(node, 1), ordered);
        return build_select(binder->opt, input, bind_predicate(binder, dxl_child(node, 0)));
    case DXL_LogicalProject:
        return bind_project(binder, node, ordered);
    case DXL_LogicalJoin:
        return bind_join(binder, node);
    case DXL_LogicalGroupBy:
        return bind_group_by(binder, node);
    case DXL_LogicalRollup:
        return bind_rollup(binder, node);
    case DXL_LogicalWindow:
        return bind_window(binder, node);
    case DXL_LogicalLimit:
        return bind_limit(binder, node, ordered);
    case DXL_LogicalCTEAnchor: /* normalization finds the right place */
        return bind_operator(binder, dxl_child(node, 0), ordered);
    case DXL_LogicalCTEConsumer:
        return bind_consumer(binder, node);
    case DXL_Union:
    case DXL_UnionAll:
    case DXL_Intersect:
    case DXL_IntersectAll:
    case DXL_Difference:
    case DXL_DifferenceAll:
        return bind_set_operation(binder, node);
    default:
        dxl_raise(binder->opt->task, node, ERROR_UNSUPPORTED, "%s below another operator",
                  dxl_tag_name(node->tag));
    }
}
