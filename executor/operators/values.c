/* Rows that come from expressions: Values and TableValuedFunction. */
#include "executor/operators/operators.h"
#include "executor/table_function.h"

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

typedef struct FunctionScan {
    Operator op;
    const CompiledScalar *call;
} FunctionScan;

typedef struct FunctionCursor {
    Cursor cursor;
    SqlValueList results;
    uint32_t position;
} FunctionCursor;

static void function_scan_start(Cursor *cursor)
{
    FunctionCursor *self = (FunctionCursor *)cursor;

    self->position = 0;
    if (!cursor_outer_changed(cursor))
        return;
    arena_reset(&cursor->store);
    self->results = cursor_eval_set(cursor, ((const FunctionScan *)cursor->op)->call, &cursor->store);
}

static bool function_scan_next(Cursor *cursor)
{
    FunctionCursor *self = (FunctionCursor *)cursor;
    Columns columns = cursor->op->output;

    if (self->position == self->results.count)
        return false;
    for (uint32_t i = 0; i < columns.count; i++)
        cursor->slots[columns.items[i].slot] = table_function_field(
            &cursor->scratch, self->results.items[self->position], i, columns.count, columns.items[i].type);
    self->position++;
    return true;
}

Operator *function_scan_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(FunctionScan), sizeof(FunctionCursor),
                                             function_scan_start, function_scan_next };
    FunctionScan *scan = operator_new(builder, node, &methods);

    scan->call =
        builder_compile(builder, builder_read(builder, NULL, table_function_call(builder->pool, node)));
    operator_finish_defining(builder, &scan->op);
    return &scan->op;
}
