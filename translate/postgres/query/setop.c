/* UNION, INTERSECT and EXCEPT. */
#include "translate/postgres/query/level.h"

#include <parser/parse_coerce.h>

Rows set_operand_to_dxl(Level *level, Node *operand, const SetOperationStmt *parent)
{
    Projection casts = { 0 };
    List *columns = NIL;
    Rows rows;

    if (IsA(operand, RangeTblRef)) {
        const RangeTblEntry *entry = rt_fetch(((RangeTblRef *)operand)->rtindex, level->query->rtable);
        bool shows_order =
            parent->op == SETOP_UNION && parent->all && !statement_is_portable(level->statement);

        rows = select_to_dxl(level_new(level->unit, entry->subquery, level, false),
                             shows_order ? ORDER_KEPT : ORDER_IGNORED);
    } else {
        rows = set_operation_to_dxl(level, castNode(SetOperationStmt, operand));
    }
    for (int i = 0; i < list_length(parent->colTypes); i++) {
        Column *column = list_nth(rows.columns, i);
        Oid type = list_nth_oid(parent->colTypes, i);

        if (column->type != type) {
            Node *cast =
                coerce_to_common_type(NULL, column_as_expression(column), type, "UNION/INTERSECT/EXCEPT");
            column = projection_add(level, &casts, expression_prepare(level, cast), column->name);
        }
        columns = lappend(columns, column);
    }
    return (Rows){ projection_apply(level->arena, &casts, rows.node), columns };
}

static bool continues_union(const Node *operand, const SetOperationStmt *top)
{
    const SetOperationStmt *below = (const SetOperationStmt *)operand;

    return IsA(operand, SetOperationStmt) && top->op == SETOP_UNION && below->op == SETOP_UNION &&
           (below->all || !top->all) && equal(below->colTypes, top->colTypes);
}

/* A chain of unions is one operator, found without recursion because it may be thousands long. */
static List *list_operands(const SetOperationStmt *top)
{
    List *pending = list_make2(top->rarg, top->larg);
    List *operands = NIL;

    while (pending) {
        SetOperationStmt *operand = llast(pending);

        pending = list_delete_last(pending);
        if (continues_union((Node *)operand, top))
            pending = lappend(lappend(pending, operand->rarg), operand->larg);
        else
            operands = lappend(operands, operand);
    }
    return operands;
}

/* INTERSECT and EXCEPT return rows of their first operand, so a column that repeats another there still does.
 */
static void keep_repeats(List *columns, List *sources)
{
    FOR_EACH (Column, source, sources)
        FOR_EACH (Column, other, sources)
            if (source->value != source->id && other->value == source->value)
                ((Column *)list_nth(columns, PLACE_OF(other)))->value =
                    ((Column *)list_nth(columns, PLACE_OF(source)))->value;
}

Rows set_operation_to_dxl(Level *level, const SetOperationStmt *operation)
{
    static const DxlTag tags[][2] = {
        [SETOP_UNION] = { DXL_Union, DXL_UnionAll },
        [SETOP_INTERSECT] = { DXL_Intersect, DXL_IntersectAll },
        [SETOP_EXCEPT] = { DXL_Difference, DXL_DifferenceAll },
    };
    List *operands = list_operands(operation);
    Rows *inputs = PALLOC_ARRAY(Rows, list_length(operands));
    List *columns = NIL;

    gpos_check_stack(level->arena->task);
    if (!operation->colTypes)
        statement_refuse(level->statement, FALLBACK_OPTIMIZER, "a set operation without columns");
    FOR_EACH (Node, operand, operands)
        inputs[PLACE_OF(operand)] = set_operand_to_dxl(level, operand, operation);
    FOR_EACH (Column, first, inputs[0].columns)
        columns = lappend(columns, column_make(level->unit, first->name, first->type,
                                               list_nth_int(operation->colTypmods, PLACE_OF(first)),
                                               list_nth_oid(operation->colCollations, PLACE_OF(first))));
    if (operation->op != SETOP_UNION)
        keep_repeats(columns, inputs[0].columns);
    return (Rows){ rows_combine(level->unit, tags[operation->op][operation->all], columns, inputs,
                                list_length(operands)),
                   columns };
}
