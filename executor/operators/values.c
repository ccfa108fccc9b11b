/* Rows that come from expressions: Values and TableValuedFunction. */
#include "executor/operators/operators.h"

typedef struct Values {
    Operator op;
    VECTOR(CompiledList) rows;
} Values;

typedef struct ListCursor {
    Cursor cursor;
    uint32_t position;
    SqlValueList values; /* a function's */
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

typedef struct FunctionScan {
    Operator op;
    const CompiledScalar *call;
} FunctionScan;

static void function_scan_start(Cursor *cursor)
{
    ListCursor *self = (ListCursor *)cursor;

    self->position = 0;
    if (!cursor_outer_changed(cursor))
        return;
    arena_reset(&cursor->store);
    cursor->eval.scratch = &cursor->store;
    self->values = scalar_eval_set(((const FunctionScan *)cursor->op)->call, &cursor->eval);
    cursor->eval.scratch = &cursor->scratch;
    for (uint32_t i = 0; i < self->values.count; i++) /* one may be an argument, which does not last */
        self->values.items[i] = value_save(&cursor->store, self->values.items[i], false);
}

static bool function_scan_next(Cursor *cursor)
{
    ListCursor *self = (ListCursor *)cursor;
    Columns output = cursor->op->output;

    if (self->position == self->values.count)
        return false;

    SqlValue value = self->values.items[self->position++];
    for (uint32_t i = 0; i < output.count; i++)
        cursor->slots[output.items[i].slot] =
            output.count == 1
                ? value
                : scalar_invent_value(&cursor->scratch, output.items[i].type, hash_mix(datum_hash(value), i));
    return true;
}

Operator *function_scan_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(FunctionScan), sizeof(ListCursor), function_scan_start,
                                             function_scan_next };
    FunctionScan *scan = operator_new(builder, node, &methods);
    Arena *arena = builder->arena;
    DxlNode *call = dxl_new(arena, DXL_FuncExpr);

    operator_finish_defining(builder, &scan->op);
    dxl_set_mdid(arena, call, ATTR_FuncId, dxl_mdid(node, ATTR_FuncId));
    dxl_set_mdid(arena, call, ATTR_TypeMdid, dxl_mdid(node, ATTR_TypeMdid));
    dxl_set_flag(arena, call, ATTR_FuncRetSet, true);
    for (uint32_t i = 0; i < node->children.count; i++)
        if (dxl_is_scalar(dxl_child(node, i)))
            dxl_add(arena, call, dxl_child(node, i));
    scan->call = builder_compile(builder, builder_read(builder, NULL, call));
    return &scan->op;
}
