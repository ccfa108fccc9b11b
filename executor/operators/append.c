/* Append: the rows of each input in turn, with columns matched by position. */
#include "executor/operators/operators.h"

typedef struct AppendCursor {
    Cursor cursor;
    uint32_t current;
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

Operator *append_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Operator), sizeof(AppendCursor), append_start,
                                             append_next };
    Operator *op = operator_new(builder, node, &methods);

    operator_finish_defining(builder, op);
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
