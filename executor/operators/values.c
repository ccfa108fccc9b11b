/* Rows that come from expressions: Values and TableValuedFunction. */
#include "executor/operators/operators.h"

typedef struct Values {
    Operator op;
    VECTOR(CompiledList) rows;
} Values;

typedef struct ListCursor {
    Cursor cursor;
    uint32_t position;
} ListCursor;

static void values_start(Cursor *cursor)
{
    ((ListCursor *)cursor)->position = 0;
}

static bool values_next(Cursor *cursor)
{
    ListCursor *self = (ListCursor *)cursor;
    const Values *values = (const Values *)cursor->op;

    if (self->position == values->rows.count)
        return false;
    row_restore(cursor_eval_each(cursor, values->rows.items[self->position++]), cursor->op->output,
                cursor->slots);
    return true;
}

Operator *values_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Values), sizeof(ListCursor), values_start, values_next };
    Values *values = operator_new(builder, node, &methods);

    operator_finish_defining(builder, &values->op);
    for (uint32_t i = 0; i < node->children.count; i++) {
        const DxlNode *row = dxl_child(node, i);

        if (row->tag != DXL_ValuesList)
            continue;
        if (row->children.count < values->op.output.count)
            builder_reject(builder, row, "Values has %u columns, but this row has %u",
                           values->op.output.count, row->children.count);
        vector_push(builder->arena, &values->rows, builder_compile_each(builder, NULL, row));
    }
    return &values->op;
}

static bool function_scan_next(Cursor *cursor)
{
    return !((ListCursor *)cursor)->position++;
}

/* It is one row whose ProjList returns sets. A function that we do not know may have several columns, each
 * of which is a stand-in of its own type. */
Operator *function_scan_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Operator), sizeof(ListCursor), values_start,
                                             function_scan_next };
    Operator *op = operator_new(builder, node, &methods);
    ScalarList arguments = { 0 };

    for (uint32_t i = 0; i < node->children.count; i++)
        if (dxl_is_scalar(dxl_child(node, i)))
            vector_push(builder->arena, &arguments, builder_read(builder, NULL, dxl_child(node, i)));
    operator_finish_defining(builder, op);
    op->returns_set = true;
    for (uint32_t i = 0; i < op->output.count || !i; i++) {
        Column column = op->output.count
                            ? op->output.items[i]
                            : builder_new_column(builder, 0, dxl_oid(node, ATTR_TypeMdid), false);
        Scalar call = { SCALAR_FUNCTION,
                        column.type,
                        -1,
                        .op = dxl_oid(node, ATTR_FuncId),
                        .count = arguments.count,
                        .args = arguments.items };

        vector_push(
            builder->arena, &op->projections,
            (Projection){ builder_compile(builder, scalar_intern(builder->pool, &call)), column.slot, true });
    }
    return op;
}
