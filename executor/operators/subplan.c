/* SubPlan: a plan inside an expression. It runs when its value is first needed, and only as far as that
 * takes. Without parameters, its rows are kept for the next time. */
#include "executor/operators/operators.h"

typedef enum SubPlanKind {
    SUBPLAN_SCALAR,
    SUBPLAN_EXISTS,
    SUBPLAN_NOT_EXISTS,
    SUBPLAN_ANY,
    SUBPLAN_ALL
} SubPlanKind;

typedef struct SubPlan {
    Operator op;
    SubPlanKind kind;
    bool has_parameters;
    const CompiledScalar *test;
} SubPlan;

typedef struct SubPlanCursor {
    Cursor cursor;
    RowList rows;
} SubPlanCursor;

static SubPlanKind read_kind(const DxlNode *node)
{
    static const char *const NAMES[] = { "ScalarSubPlan", "ExistsSubPlan", "NotExistsSubPlan", "AnySubPlan",
                                         "AllSubPlan" };

    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (dxl_text_is(node, ATTR_SubPlanType, NAMES[i]))
            return (SubPlanKind)i;
    return SUBPLAN_SCALAR;
}

Operator *subplan_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(SubPlan), sizeof(SubPlanCursor) };
    SubPlan *subplan = operator_new(builder, node, &methods);

    subplan->op.auxiliary = true;
    subplan->op.output = operator_add_input(builder, &subplan->op, 0).columns;
    subplan->kind = read_kind(node);
    if (subplan->kind == SUBPLAN_SCALAR && !subplan->op.output.count)
        builder_reject(builder, node, "a scalar SubPlan returns no column");
    return &subplan->op;
}

/* The plan sees the columns of its ParamList, and those that enclosing operators were given. */
const Scalar *subplan_read(Builder *builder, Scope *scope, const DxlNode *node)
{
    const DxlNode *list = dxl_find(node, DXL_ParamList);
    Scope parameters = { .next = builder->outer };

    for (uint32_t i = 0; list && i < list->children.count; i++) {
        const Column *column = scope_find(scope, (uint32_t)dxl_int(dxl_child(list, i), ATTR_ColId));

        if (column)
            vector_push(builder->arena, &parameters.columns,
                        builder_column(builder, scope, node, column->id));
    }
    builder->outer = &parameters;
    SubPlan *subplan = (SubPlan *)operator_build(builder, node);
    builder->outer = parameters.next;

    Subquery *subquery = ARENA_NEW(builder->arena, Subquery);
    const Scalar *test =
        builder_read_all(builder, &(Scope){ subplan->op.output, scope }, dxl_find(node, DXL_TestExpr));

    subplan->has_parameters = parameters.columns.count;
    subplan->test = builder_compile(builder, test);
    subquery->serial = builder->pool->scalars.count;
    subquery->body = subplan;
    subquery->traits = TRAIT_MAY_FAIL;
    subquery->outer = bitset_union(builder->arena, builder_slots(builder, subplan->op.outer),
                                   test ? test->columns : BITSET_EMPTY);
    return scalar_intern(builder->pool, &(Scalar){ .kind = SCALAR_SUBQUERY,
                                                   .type = dxl_oid(node, ATTR_TypeMdid),
                                                   .typmod = -1,
                                                   .subquery = subquery });
}

/* Puts the plan's row of this number in the slots. Rows are asked for in order. */
static bool fetch_row(SubPlanCursor *self, uint32_t number)
{
    Cursor *cursor = &self->cursor;
    Cursor *plan = cursor->inputs[0];

    cursor_tick(cursor);
    if (((const SubPlan *)cursor->op)->has_parameters)
        return cursor_next(plan);
    if (number < self->rows.count) {
        row_restore(self->rows.items[number], cursor->op->output, cursor->slots);
        return true;
    }
    if (!cursor_next(plan))
        return false;
    vector_push(&cursor->store, &self->rows, row_save(&cursor->store, cursor->op->output, cursor->slots));
    cursor_pause(plan);
    return true;
}

static SqlValue only_value(SubPlanCursor *self, Arena *arena, Oid type)
{
    if (!fetch_row(self, 0))
        return datum_null(type);

    Column column = self->cursor.op->output.items[0];
    SqlValue value = value_save(arena, self->cursor.slots[column.slot], column.lasting);

    if (fetch_row(self, 1))
        gpos_raise(arena->task, ERROR_DATA, "more than one row returned by a subquery used as an expression");
    return value;
}

/* ANY is decided by a true test and ALL by a false one. Failing that, a NULL test makes either NULL. */
static SqlValue quantify(SubPlanCursor *self, const CompiledScalar *test, bool decisive)
{
    bool unknown = false;

    for (uint32_t i = 0; fetch_row(self, i); i++) {
        SqlValue value = test ? cursor_eval(&self->cursor, test) : datum_bool(true);

        if (datum_is_null(value))
            unknown = true;
        else if ((value.integer != 0) == decisive)
            return datum_bool(decisive);
    }
    return unknown ? datum_null(TYPE_BOOL) : datum_bool(!decisive);
}

SqlValue subplan_evaluate(Cursor *host, const Scalar *subquery)
{
    const SubPlan *subplan = subquery->subquery->body;
    Cursor *cursor = host->worker->cursors[subplan->op.number];
    SubPlanCursor *self = (SubPlanCursor *)cursor;

    if (subplan->has_parameters || cursor_outer_changed(cursor)) {
        arena_reset(&cursor->store);
        self->rows = (RowList){ 0 };
        cursor_rewind(cursor->inputs[0]);
    }
    switch (subplan->kind) {
    case SUBPLAN_SCALAR:
        return only_value(self, host->eval.scratch, subquery->type);
    case SUBPLAN_EXISTS:
    case SUBPLAN_NOT_EXISTS:
        return datum_bool(fetch_row(self, 0) == (subplan->kind == SUBPLAN_EXISTS));
    default:
        return quantify(self, subplan->test, subplan->kind == SUBPLAN_ANY);
    }
}
