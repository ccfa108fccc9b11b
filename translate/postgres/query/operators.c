/* DXL's logical operators, from their parts. */
#include "translate/postgres/query/level.h"

static DxlNode *make_operator(Arena *arena, DxlTag tag, const DxlNode *argument, const DxlNode *input)
{
    DxlNode *node = dxl_new(arena, tag);

    dxl_add(arena, node, argument);
    dxl_add(arena, node, input);
    return node;
}

DxlNode *rows_select(Arena *arena, const DxlNode *predicate, DxlNode *input)
{
    return predicate ? make_operator(arena, DXL_LogicalSelect, predicate, input) : input;
}

DxlNode *rows_project(Arena *arena, const DxlNode *list, DxlNode *input)
{
    return list && list->children.count ? make_operator(arena, DXL_LogicalProject, list, input) : input;
}

DxlNode *rows_group(Arena *arena, List *keys, const DxlNode *aggregates, const DxlNode *input)
{
    DxlNode *node = dxl_new(arena, DXL_LogicalGroupBy);
    DxlNode *columns = dxl_add_new(arena, node, DXL_GroupingColumns);

    FOR_EACH (Column, key, list_concat_unique_ptr(NIL, keys))
        dxl_set_int(arena, dxl_add_new(arena, columns, DXL_GroupingColumn), ATTR_ColId, key->id);
    dxl_add(arena, node, aggregates ? aggregates : dxl_new(arena, DXL_ProjList));
    dxl_add(arena, node, input);
    return node;
}

static void add_holder(Arena *arena, DxlNode *parent, DxlTag tag, const DxlNode *content)
{
    DxlNode *holder = dxl_add_new(arena, parent, tag);

    if (content)
        dxl_add(arena, holder, content);
}

DxlNode *rows_limit(Arena *arena, const DxlNode *order, const DxlNode *count, const DxlNode *offset,
                    const DxlNode *input)
{
    DxlNode *node = dxl_new(arena, DXL_LogicalLimit);

    dxl_add(arena, node, order ? order : dxl_new(arena, DXL_SortingColumnList));
    add_holder(arena, node, DXL_LimitCount, count);
    add_holder(arena, node, DXL_LimitOffset, offset);
    dxl_add(arena, node, input);
    return node;
}

Node *make_bigint(int64 value)
{
    return (Node *)makeConst(INT8OID, -1, InvalidOid, sizeof value, Int64GetDatum(value), false,
                             FLOAT8PASSBYVAL);
}

/* No optimizer may move a predicate through an OFFSET whose value it cannot see. The plan's translation sees
 * that it is 0, and drops it. A plan for segments cannot hide a value, and gets a LIMIT never reached. */
DxlNode *rows_fence(Level *level, const DxlNode *order, const DxlNode *input)
{
    if (statement_is_portable(level->statement))
        return rows_limit(level->arena, order, expression_to_dxl(level, make_bigint(PG_INT64_MAX)), NULL,
                          input);
    return rows_limit(level->arena, order, NULL, expression_opaque(level, make_bigint(0)), input);
}

DxlNode *rows_single(Unit *unit)
{
    DxlNode *table = dxl_new(unit->arena, DXL_LogicalConstTable);

    column_describe(unit, dxl_add_new(unit->arena, table, DXL_Columns), column_make(unit, "", BOOLOID, -1, 0),
                    1);
    dxl_add(unit->arena, dxl_add_new(unit->arena, table, DXL_ConstTuple),
            constant_to_dxl(unit->statement, DXL_Datum, (Const *)makeBoolConst(true, false)));
    return table;
}

DxlNode *rows_combine(Unit *unit, DxlTag tag, List *columns, const Rows *inputs, int count)
{
    DxlNode *node = dxl_new(unit->arena, tag);
    DxlNode *described = dxl_add_new(unit->arena, node, DXL_Columns);
    DxlInts *sources = ARENA_ARRAY(unit->arena, DxlInts, count);

    FOR_EACH (Column, column, columns)
        column_describe(unit, described, column, PLACE_OF(column) + 1);
    for (int i = 0; i < count; i++) {
        sources[i] = column_ids(unit->arena, inputs[i].columns);
        dxl_add(unit->arena, node, inputs[i].node);
    }
    dxl_set_int_lists(unit->arena, node, ATTR_InputColumns, (DxlIntLists){ sources, count });
    dxl_set_flag(unit->arena, node, ATTR_CastAcrossInputs, false);
    return node;
}

/* An outer level's column needs a copy here, which an outer join can set to NULL. */
static bool is_own_column(const Node *expression)
{
    switch (nodeTag(expression)) {
    case T_Var:
        return ((const Var *)expression)->varlevelsup == 0;
    case T_Aggref:
        return ((const Aggref *)expression)->agglevelsup == 0;
    case T_Param:
    case T_WindowFunc:
    case T_FuncExpr:
        return true;
    default:
        return false;
    }
}

Column *projection_add(Level *level, Projection *projection, Node *expression, const char *name)
{
    Projection *enclosing = level->projection;

    level->projection = projection;
    const DxlNode *value = expression_to_dxl(level, expression);
    level->projection = enclosing;

    if (value->tag == DXL_Ident && is_own_column(expression))
        return list_nth(level->unit->columns, (int)dxl_int(value, ATTR_ColId) - 1);

    Column *column = column_make_for(level->unit, name, expression);
    if (!projection->list)
        projection->list = dxl_new(level->arena, DXL_ProjList);
    column_define(level->unit, projection->list, column, value);
    return column;
}

/* Calls at the same depth of nesting run in step, as in PostgreSQL. */
const DxlNode *projection_lift_set(Level *level, const Node *call, DxlNode *(*translate)(Level *, Node *))
{
    Projection *projection = level->projection;

    if (!projection)
        statement_refuse(level->statement, FALLBACK_OPTIMIZER, "a misplaced set-returning function");

    int sibling_depth = projection->depth;
    projection->depth = 0;
    const DxlNode *value = translate(level, (Node *)call);
    Column *column = column_make_for(level->unit, NULL, call);

    if (projection->depth == list_length(projection->set_layers))
        projection->set_layers = lappend(projection->set_layers, dxl_new(level->arena, DXL_ProjList));
    column_define(level->unit, list_nth(projection->set_layers, projection->depth), column, value);
    projection->depth = Max(sibling_depth, projection->depth + 1);
    return column->ident;
}

DxlNode *projection_apply(Arena *arena, const Projection *projection, DxlNode *input)
{
    FOR_EACH (DxlNode, layer, projection->set_layers)
        input = rows_project(arena, layer, input);
    return rows_project(arena, projection->list, input);
}
