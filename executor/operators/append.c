/* Append: the rows of each input in turn, or merged in order, with columns matched by position. */
#include "executor/merge.h"
#include "executor/operators/operators.h"

typedef struct Append {
    Operator op;
    Ordering ordering;
} Append;

typedef struct AppendCursor {
    Cursor cursor;
    uint32_t current;
    Merge merge;
    SqlValue *heads; /* in a merge, the current row of each input */
} AppendCursor;

static void append_start(Cursor *cursor)
{
    ((AppendCursor *)cursor)->current = 0;
}

static bool append_next(Cursor *cursor)
{
    AppendCursor *self = (AppendCursor *)cursor;
    Columns output = cursor->op->output;

    for (; self->current < cursor->op->inputs.count; self->current++) {
        Cursor *input = cursor->inputs[self->current];

        if (!cursor_next(input))
            continue;
        for (uint32_t i = 0; i < output.count; i++)
            cursor->slots[output.items[i].slot] = cursor->slots[input->op->output.items[i].slot];
        return true;
    }
    return false;
}

static const SqlValue *read_input(Cursor *cursor, uint32_t number)
{
    uint32_t width = cursor->op->output.count;
    SqlValue *row = ((AppendCursor *)cursor)->heads + (size_t)number * width;
    Cursor *input = cursor->inputs[number];

    if (!cursor_next(input))
        return NULL;
    for (uint32_t i = 0; i < width; i++)
        row[i] = cursor->slots[input->op->output.items[i].slot];
    return row;
}

static void merge_inputs_start(Cursor *cursor)
{
    AppendCursor *self = (AppendCursor *)cursor;
    const Operator *op = cursor->op;

    if (!self->heads)
        self->heads = ARENA_ARRAY(&cursor->store, SqlValue, (size_t)op->inputs.count * op->output.count);
    merge_start(&self->merge, cursor, read_input, op->inputs.count, ((const Append *)op)->ordering);
}

static bool merge_inputs_next(Cursor *cursor)
{
    const SqlValue *row = merge_next(&((AppendCursor *)cursor)->merge);

    if (row)
        row_restore(row, cursor->op->output, cursor->slots);
    return row;
}

Operator *append_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods in_turn = { sizeof(Append), sizeof(AppendCursor), append_start,
                                             append_next };
    static const OperatorMethods merged = { sizeof(Append), sizeof(AppendCursor), merge_inputs_start,
                                            merge_inputs_next };
    const DxlNode *order = dxl_find(node, DXL_SortingColumnList);
    Append *append = operator_new(builder, node, order ? &merged : &in_turn);
    Operator *op = &append->op;

    operator_finish_defining(builder, op);
    append->ordering = builder_ordering(builder, op->output, order);
    for (uint32_t i = 0; i < node->children.count; i++) {
        if (!dxl_is_physical(dxl_child(node, i)))
            continue;

        const Operator *input = operator_build(builder, dxl_child(node, i));
        if (input->output.count < op->output.count)
            builder_reject(builder, input->node, "%s has %u columns, but this input of it has %u",
                           dxl_tag_name(node->tag), op->output.count, input->output.count);
        vector_push(builder->arena, &op->inputs, input);
    }
    return op;
}
