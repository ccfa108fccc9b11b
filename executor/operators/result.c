/* Operators that hand on their input's rows, or some of them: Result, Limit, Assert and Sequence. */
#include "executor/operators/operators.h"

bool pass_through_next(Cursor *cursor)
{
    return cursor_next(cursor->inputs[0]);
}

typedef struct Result {
    Operator op;
    const CompiledScalar *one_time_filter;
} Result;

typedef struct CountedCursor {
    Cursor cursor;
    int64_t to_skip, to_return;
} CountedCursor;

static bool counted_next(Cursor *cursor)
{
    CountedCursor *self = (CountedCursor *)cursor;

    if (!self->to_return)
        return false;
    self->to_return--;
    for (; self->to_skip; self->to_skip--)
        if (!pass_through_next(cursor))
            return false;
    return !cursor->op->inputs.count || pass_through_next(cursor);
}

static void result_start(Cursor *cursor)
{
    CountedCursor *self = (CountedCursor *)cursor;

    self->to_return = cursor->op->inputs.count ? INT64_MAX : 1;
    if (!cursor_passes(cursor, ((const Result *)cursor->op)->one_time_filter))
        self->to_return = 0;
}

Operator *result_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Result), sizeof(CountedCursor), result_start,
                                             counted_next };
    Result *result = operator_new(builder, node, &methods);
    Scope input = operator_input_node(node, 0) ? operator_add_input(builder, &result->op, 0) : (Scope){ 0 };

    result->one_time_filter = builder_compile_inside(builder, NULL, dxl_find(node, DXL_OneTimeFilter));
    operator_finish(builder, &result->op, &input);
    return &result->op;
}

typedef struct Limit {
    Operator op;
    const CompiledScalar *count, *offset;
} Limit;

static int64_t limit_amount(Cursor *cursor, const CompiledScalar *amount, const char *clause, int64_t absent)
{
    SqlValue value = amount ? cursor_eval(cursor, amount) : datum_null(TYPE_INT8);

    if (datum_is_null(value))
        return absent;
    if (value.kind != DATUM_INTEGER)
        cursor_raise(cursor, ERROR_INPUT, "%s must be an integer", clause);
    if (value.integer < 0)
        gpos_raise(&cursor->worker->task, ERROR_DATA, "%s must not be negative", clause);
    return value.integer;
}

static void limit_start(Cursor *cursor)
{
    CountedCursor *self = (CountedCursor *)cursor;
    const Limit *limit = (const Limit *)cursor->op;

    self->to_skip = limit_amount(cursor, limit->offset, "OFFSET", 0);
    self->to_return = limit_amount(cursor, limit->count, "LIMIT", INT64_MAX);
}

Operator *limit_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Limit), sizeof(CountedCursor), limit_start,
                                             counted_next };
    Limit *limit = operator_new(builder, node, &methods);
    Scope input = operator_add_input(builder, &limit->op, 0);

    limit->count = builder_compile_inside(builder, NULL, dxl_find(node, DXL_LimitCount));
    limit->offset = builder_compile_inside(builder, NULL, dxl_find(node, DXL_LimitOffset));
    operator_finish(builder, &limit->op, &input);
    return &limit->op;
}

typedef struct Assert {
    Operator op;
    const DxlNode *constraints;
    CompiledList tests;
} Assert;

static bool assert_next(Cursor *cursor)
{
    const Assert *self = (const Assert *)cursor->op;

    if (!pass_through_next(cursor))
        return false;
    for (uint32_t i = 0; i < self->tests.count; i++)
        if (!cursor_passes(cursor, self->tests.items[i]))
            gpos_raise(&cursor->worker->task, ERROR_DATA, "%s",
                       dxl_text(dxl_child(self->constraints, i), ATTR_ErrorMessage));
    return true;
}

Operator *assert_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Assert), sizeof(Cursor), NULL, assert_next };
    Assert *self = operator_new(builder, node, &methods);
    Scope input = operator_add_input(builder, &self->op, 0);

    self->constraints = dxl_find(node, DXL_AssertConstraintList);
    for (uint32_t i = 0; i < self->constraints->children.count; i++)
        vector_push(builder->arena, &self->tests,
                    builder_compile_inside(builder, &input, dxl_child(self->constraints, i)));
    operator_finish(builder, &self->op, &input);
    return &self->op;
}

static void sequence_start(Cursor *cursor)
{
    for (uint32_t i = 0; i + 1 < cursor->op->inputs.count; i++)
        while (cursor_next(cursor->inputs[i]))
            continue;
}

static bool sequence_next(Cursor *cursor)
{
    return cursor_next(cursor->inputs[cursor->op->inputs.count - 1]);
}

Operator *sequence_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Operator), sizeof(Cursor), sequence_start,
                                             sequence_next };
    Operator *op = operator_new(builder, node, &methods);
    Scope last = operator_add_input(builder, op, 0);

    for (uint32_t i = 1; operator_input_node(node, i); i++)
        last = operator_add_input(builder, op, i);
    operator_finish(builder, op, &last);
    return op;
}
