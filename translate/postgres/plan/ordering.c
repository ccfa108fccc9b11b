/* Sorts, merges and limits, and the keys by which other operators compare rows. */
#include "translate/postgres/plan/builder.h"

static Keys keys_new(int count)
{
    return (Keys){ count, PALLOC_ARRAY(AttrNumber, count), PALLOC_ARRAY(Oid, count), PALLOC_ARRAY(Oid, count),
                   PALLOC_ARRAY(bool, count) };
}

static Node *value_at(Stream input, AttrNumber position)
{
    return (Node *)list_nth_node(TargetEntry, input.plan->targetlist, position - 1)->expr;
}

Keys keys_for_sorting(Builder *builder, Stream input, const DxlNode *sorting_columns)
{
    Keys keys = keys_new(sorting_columns ? (int)sorting_columns->children.count : 0);

    for (int i = 0; i < keys.count; i++) {
        const DxlNode *key = dxl_child(sorting_columns, i);

        keys.positions[i] = stream_position(builder, input, (int)dxl_int(key, ATTR_ColId));

        Node *value = value_at(input, keys.positions[i]);
        keys.operators[i] = dxl_oid(key, ATTR_SortOperatorMdid);
        keys.collations[i] =
            expression_result_collation(exprType(value), expression_input_collation(key, list_make1(value)));
        keys.nulls_first[i] = dxl_flag(key, ATTR_SortNullsFirst);
    }
    return keys;
}

Keys keys_for_grouping(Builder *builder, Stream input, List *columns)
{
    Keys keys = keys_new(list_length(columns));

    for (int i = 0; i < keys.count; i++) {
        keys.positions[i] = stream_position(builder, input, list_nth_int(columns, i));

        Node *value = value_at(input, keys.positions[i]);
        keys.operators[i] = lookup_type_cache(exprType(value), TYPECACHE_EQ_OPR)->eq_opr;
        keys.collations[i] = expression_result_collation(exprType(value), exprCollation(value));
        if (!keys.operators[i])
            builder_refuse(builder, "grouping by a type that has no equality");
    }
    return keys;
}

Plan *plan_sort(Plan *input, Keys keys, int presorted)
{
    Sort *sort = presorted ? &makeNode(IncrementalSort)->sort : makeNode(Sort);

    if (presorted)
        ((IncrementalSort *)sort)->nPresortedCols = presorted;
    sort->numCols = keys.count;
    sort->sortColIdx = keys.positions;
    sort->sortOperators = keys.operators;
    sort->collations = keys.collations;
    sort->nullsFirst = keys.nulls_first;
    return plan_wrap(sort, input);
}

static Plan *merge_append(List *inputs, Keys keys)
{
    MergeAppend *merge = makeNode(MergeAppend);

    merge->mergeplans = inputs;
    merge->numCols = keys.count;
    merge->sortColIdx = keys.positions;
    merge->sortOperators = keys.operators;
    merge->collations = keys.collations;
    merge->nullsFirst = keys.nulls_first;
#if PG_VERSION_NUM >= 180000
    merge->part_prune_index = -1;
#endif
    return &merge->plan;
}

static Plan *append_in_turn(List *inputs)
{
    Append *append = makeNode(Append);

    append->appendplans = inputs;
    append->first_partial_plan = list_length(inputs);
#if PG_VERSION_NUM >= 180000
    append->part_prune_index = -1;
#endif
    return &append->plan;
}

Plan *plan_append(List *inputs, Keys keys)
{
    Plan *plan =
        plan_wrap(keys.count ? merge_append(inputs, keys) : append_in_turn(inputs), linitial(inputs));

    plan->lefttree = NULL;
    return plan;
}

Stream stream_from_sort(Builder *builder, const DxlNode *node)
{
    Stream stream = stream_build(builder, dxl_last_child(node));
    Keys keys = keys_for_sorting(builder, stream, dxl_find(node, DXL_SortingColumnList));

    if (dxl_flag(node, ATTR_SortDiscardDuplicates) || !keys.count)
        builder_refuse(builder, "a Sort that does other than sort");
    stream.plan = plan_sort(stream.plan, keys, (int)dxl_int(node, ATTR_PresortedKeys));
    plan_set_estimates(stream.plan, node);
    return stream_refine(builder, stream, node);
}

/* NULL for a bound that changes nothing, such as the OFFSET 0 of a fence. */
static Node *bound_from_dxl(Builder *builder, const DxlNode *holder)
{
    Node *bound =
        holder->children.count ? (Node *)expression_from_dxl(builder, NULL, dxl_child(holder, 0)) : NULL;
    const Const *constant = bound && IsA(bound, Const) ? (Const *)bound : NULL;

    if (bound && exprType(bound) != INT8OID)
        builder_refuse(builder, "a limit that is no bigint");
    if (constant &&
        (constant->constisnull || (holder->tag == DXL_LimitOffset && !DatumGetInt64(constant->constvalue))))
        return NULL;
    return bound;
}

Stream stream_from_limit(Builder *builder, const DxlNode *node)
{
    Stream stream = stream_build(builder, dxl_child(node, 2));
    Limit *limit = makeNode(Limit);

    limit->limitCount = bound_from_dxl(builder, dxl_find(node, DXL_LimitCount));
    limit->limitOffset = bound_from_dxl(builder, dxl_find(node, DXL_LimitOffset));
    limit->limitOption = LIMIT_OPTION_COUNT;
    if (limit->limitCount || limit->limitOffset) {
        stream.plan = plan_wrap(limit, stream.plan);
        plan_set_estimates(stream.plan, node);
    }
    return stream_refine(builder, stream, node);
}
