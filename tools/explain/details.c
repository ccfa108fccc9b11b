/* The lines under each operator: its conditions, keys and outputs. */
#include "naucrates/dxl/frame.h"
#include "tools/explain/wording.h"

/* Each says one child element in words, or returns NULL when there is nothing to say. */
typedef const char *Saying(Phraser *phraser, const DxlNode *element);

static const char *say_each(Phraser *phraser, const DxlNode *list, Saying *say, const char *separator)
{
    Strings parts = { 0 };

    for (uint32_t i = 0; i < list->children.count; i++) {
        const char *part = say(phraser, dxl_child(list, i));

        if (part)
            vector_push(phraser->arena, &parts, part);
    }
    return phrase_join(phraser, parts, separator);
}

static const char *say_if_scalar(Phraser *phraser, const DxlNode *node)
{
    return dxl_is_scalar(node) ? phrase_scalar(phraser, node) : NULL;
}

static const char *say_scalars(Phraser *phraser, const DxlNode *list)
{
    return say_each(phraser, list, say_if_scalar, ", ");
}

static const char *say_unless_true(Phraser *phraser, const DxlNode *condition)
{
    bool is_true = condition->tag == DXL_ConstValue && dxl_text_is(condition, ATTR_Value, "true");

    return is_true ? NULL : phrase_scalar(phraser, condition);
}

static const char *say_conditions(Phraser *phraser, const DxlNode *list)
{
    const char *text = say_each(phraser, list, say_unless_true, " AND ");

    return text && list->children.count > 1 ? arena_printf(phraser->arena, "(%s)", text) : text;
}

static const char *say_assertions(Phraser *phraser, const DxlNode *list)
{
    return say_each(phraser, list, say_conditions, " AND ");
}

static const char *say_hash_keys(Phraser *phraser, const DxlNode *list)
{
    return say_each(phraser, list, say_scalars, ", ");
}

static const char *say_column(Phraser *phraser, const DxlNode *column)
{
    return phrase_column(phraser, dxl_int(column, ATTR_ColId));
}

static const char *say_columns(Phraser *phraser, const DxlNode *list)
{
    return say_each(phraser, list, say_column, ", ");
}

static const char *say_sort_key(Phraser *phraser, const DxlNode *key)
{
    const char *op = dxl_text(key, ATTR_SortOperatorName);
    bool descending = g_strcmp0(op, ">") == 0;
    bool nulls_first = dxl_flag(key, ATTR_SortNullsFirst);
    Text out = { .arena = phraser->arena };

    text_append(&out, say_column(phraser, key));
    if (descending)
        text_append(&out, " DESC");
    else if (op && *op && strcmp(op, "<") != 0)
        text_printf(&out, " USING %s", op);
    if (nulls_first != descending)
        text_append(&out, nulls_first ? " NULLS FIRST" : " NULLS LAST");
    return out.bytes;
}

static const char *say_sort_keys(Phraser *phraser, const DxlNode *list)
{
    return say_each(phraser, list, say_sort_key, ", ");
}

static const char *say_limit(Phraser *phraser, const DxlNode *count)
{
    const DxlNode *constant = dxl_find(count, DXL_ConstValue);
    bool is_idle = constant && (dxl_flag(constant, ATTR_IsNull) ||
                                (count->tag == DXL_LimitOffset && dxl_text_is(constant, ATTR_Value, "0")));

    return is_idle ? NULL : say_scalars(phraser, count);
}

static const char *say_frame_edge(Phraser *phraser, const DxlNode *edge)
{
    const char *boundary = dxl_frame_boundary(edge);
    const char *offset = say_scalars(phraser, edge);

    if (strcmp(boundary, "CurrentRow") == 0)
        return "CURRENT ROW";
    return arena_printf(phraser->arena, "%s %s", offset ? offset : "UNBOUNDED",
                        g_str_has_suffix(boundary, "Preceding") ? "PRECEDING" : "FOLLOWING");
}

static const char *say_frame(Phraser *phraser, const DxlNode *window_key)
{
    static const char *const exclusions[][2] = { { "CurrentRow", "CURRENT ROW" },
                                                 { "Group", "GROUP" },
                                                 { "Ties", "TIES" } };
    const DxlNode *frame = dxl_find(window_key, DXL_WindowFrame);
    Text out = { .arena = phraser->arena };

    if (!frame)
        return NULL;
    text_append(&out, dxl_text_is(frame, ATTR_FrameSpec, "Row")      ? "ROWS"
                      : dxl_text_is(frame, ATTR_FrameSpec, "Groups") ? "GROUPS"
                                                                     : "RANGE");
    text_printf(&out, " BETWEEN %s", say_frame_edge(phraser, dxl_frame_edges(frame).start));
    text_printf(&out, " AND %s", say_frame_edge(phraser, dxl_frame_edges(frame).end));
    for (size_t i = 0; i < COUNT_OF(exclusions); i++) {
        if (dxl_text_is(frame, ATTR_ExclusionStrategy, exclusions[i][0]))
            text_printf(&out, " EXCLUDE %s", exclusions[i][1]);
    }
    return out.bytes;
}

static const char *say_frames(Phraser *phraser, const DxlNode *window_keys)
{
    return say_each(phraser, window_keys, say_frame, "; ");
}

static const char *say_window_order(Phraser *phraser, const DxlNode *window_key)
{
    const DxlNode *keys = dxl_find(window_key, DXL_SortingColumnList);

    return keys ? say_sort_keys(phraser, keys) : NULL;
}

static const char *say_window_orders(Phraser *phraser, const DxlNode *window_keys)
{
    return say_each(phraser, window_keys, say_window_order, "; ");
}

/* In the order in which they are printed. */
static const struct {
    DxlTag element;
    const char *label;
    Saying *say;
} DETAILS[] = {
    { DXL_GroupingColumns, "Group Key", say_columns },
    { DXL_HashExprList, "Hash Key", say_hash_keys },
    { DXL_SortingColumnList, "Sort Key", say_sort_keys },
    { DXL_WindowKeyList, "Order By", say_window_orders },
    { DXL_WindowKeyList, "Frame", say_frames },
    { DXL_RunCondition, "Run Condition", say_conditions },
    { DXL_LimitCount, "Count", say_limit },
    { DXL_LimitOffset, "Offset", say_limit },
    { DXL_HashCondList, "Hash Cond", say_conditions },
    { DXL_MergeCondList, "Merge Cond", say_conditions },
    { DXL_IndexCondList, "Index Cond", say_conditions },
    { DXL_RecheckCond, "Recheck Cond", say_conditions },
    { DXL_JoinFilter, "Join Filter", say_conditions },
    { DXL_OneTimeFilter, "One-Time Filter", say_conditions },
    { DXL_PrintableFilter, "Partition Filter", say_conditions },
    { DXL_PartFilterExpr, "Partition Filter", say_conditions },
    { DXL_AssertConstraintList, "Assert Cond", say_assertions },
    { DXL_Filter, "Filter", say_conditions },
};

static void add_detail(Phraser *phraser, PlanOperator *op, const char *label, const char *text)
{
    if (text)
        vector_push(phraser->arena, &op->details, (PlanDetail){ label, text });
}

static const char *say_numbers(Phraser *phraser, DxlInts numbers, bool are_columns)
{
    Strings parts = { 0 };

    for (uint32_t i = 0; i < numbers.count; i++)
        vector_push(phraser->arena, &parts,
                    are_columns ? phrase_column(phraser, numbers.items[i])
                                : arena_printf(phraser->arena, "$%d", numbers.items[i]));
    return phrase_join(phraser, parts, ", ");
}

/* The rows are not listed, as there may be very many; they are only searched for subplans. */
static void add_values(Phraser *phraser, PlanOperator *op)
{
    uint32_t rows = 0;

    for (uint32_t i = 0; i < op->node->children.count; i++) {
        const DxlNode *row = dxl_child(op->node, i);

        for (uint32_t j = 0; row->tag == DXL_ValuesList && j < row->children.count; j++) {
            if (dxl_child(row, j)->tag != DXL_ConstValue)
                phrase_scalar(phraser, dxl_child(row, j));
        }
        rows += row->tag == DXL_ValuesList;
    }
    add_detail(phraser, op, "Rows", arena_printf(phraser->arena, "%u", rows));
}

static void add_own_details(Phraser *phraser, PlanOperator *op)
{
    const DxlNode *node = op->node;

    if (op->partitions_total || op->partitions_kept)
        add_detail(phraser, op, "Number of partitions to scan",
                   op->partitions_total ? arena_printf(phraser->arena, "%u (out of %u)", op->partitions_kept,
                                                       op->partitions_total)
                                        : arena_printf(phraser->arena, "%u", op->partitions_kept));
    add_detail(phraser, op, "Partition Selectors",
               say_numbers(phraser, dxl_ints(node, ATTR_SelectorIds), false));
    if (node->tag == DXL_Window)
        add_detail(phraser, op, "Partition By",
                   say_numbers(phraser, dxl_ints(node, ATTR_PartitionColumns), true));
    else if (node->tag == DXL_TableValuedFunction)
        add_detail(phraser, op, "Arguments", say_scalars(phraser, node));
    else if (node->tag == DXL_Values)
        add_values(phraser, op);
}

void operator_set_details(Phraser *phraser, PlanOperator *op)
{
    const DxlNode *outputs = dxl_find(op->node, DXL_ProjList);
    uint32_t count = outputs ? outputs->children.count : 0;

    op->outputs = (Strings){ ARENA_ARRAY(phraser->arena, const char *, count), count };
    for (uint32_t i = 0; i < count; i++)
        op->outputs.items[i] = phrase_output(phraser, dxl_child(outputs, i));
    add_own_details(phraser, op);
    for (size_t i = 0; i < COUNT_OF(DETAILS); i++) {
        const DxlNode *element = dxl_find(op->node, DETAILS[i].element);
        bool merges = op->node->tag != DXL_Sort && DETAILS[i].element == DXL_SortingColumnList;

        if (element)
            add_detail(phraser, op, merges ? "Merge Key" : DETAILS[i].label,
                       DETAILS[i].say(phraser, element));
    }
}
