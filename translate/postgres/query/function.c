/* Functions and VALUES in FROM. */
#include "translate/postgres/opaque.h"
#include "translate/postgres/query/level.h"

#include <optimizer/clauses.h>
#include <optimizer/plancat.h>
#include <parser/parse_relation.h>

Rows host_table_to_dxl(Level *level, HostTable *table, Oid function, List *operands)
{
    const RangeTblEntry *entry = table->entry;
    DxlNode *node = dxl_new(level->arena, DXL_LogicalTVF);
    DxlNode *described = dxl_add_new(level->arena, node, DXL_Columns);
    List *variables, *columns = NIL;

    expandRTE(table->entry, 1, 0,
#if PG_VERSION_NUM >= 180000
              VAR_RETURNING_DEFAULT,
#endif
              -1, true, NULL, &variables);
    FOR_EACH (Node, variable, variables) {
        Column *column = NULL;

        if (IsA(variable, Var)) {
            column = column_make_for(level->unit, strVal(list_nth(entry->eref->colnames, PLACE_OF(variable))),
                                     variable);
            table->columns = lappend(table->columns, variable);
            column_describe(level->unit, described, column, list_length(table->columns));
        }
        columns = lappend(columns, column);
    }
    dxl_set_oid(level->arena, node, ATTR_FuncId, function);
    dxl_set_text(level->arena, node, ATTR_Name, function ? get_func_name(function) : entry->eref->aliasname);
    dxl_set_oid(level->arena, node, ATTR_TypeMdid,
                list_length(table->columns) == 1 ? exprType(linitial(table->columns)) : RECORDOID);
    if (!statement_is_portable(level->statement))
        statement_attach(level->statement, node, table);
    expression_add_all(level, node, operands);
    return (Rows){ node, columns };
}

/* Every argument becomes an operand, even a constant, so that the optimizer can estimate the rows. */
static Node *make_template(Node *call, List **operands)
{
    if (!IsA(call, FuncExpr))
        return opaque_make_hole(call, operands);

    FuncExpr *template = PALLOC_NEW(FuncExpr);
    *template = *(FuncExpr *)call;
    template->args = NIL;
    FOR_EACH (Node, argument, ((FuncExpr *)call)->args)
        template->args = lappend(template->args, opaque_make_hole(argument, operands));
    return (Node *)template;
}

Query *function_inline(Level *level, const RangeTblEntry *entry)
{
    RangeTblEntry *copy = copyObject((RangeTblEntry *)entry);

    copy->functions = (List *)eval_const_expressions(level->statement->root, (Node *)copy->functions);

    Query *body = inline_set_returning_function(level->statement->root, copy);
    int results = 0;
    FOR_EACH (TargetEntry, target, body ? body->targetList : NIL)
        results += !target->resjunk;
    return results == list_length(entry->eref->colnames) ? body : NULL;
}

/* A function's own estimator could look for the statistics of a column, in a planner that is not there. */
static double estimate_rows(Level *level, Node *call)
{
    if (!IsA(call, FuncExpr) || !((FuncExpr *)call)->funcretset)
        return 1;
    FOR_EACH (Node, argument, ((FuncExpr *)call)->args)
        if (!IsA(argument, Const))
            return get_function_rows(level->statement->root, ((FuncExpr *)call)->funcid, NULL);
    return get_function_rows(level->statement->root, ((FuncExpr *)call)->funcid, call);
}

Rows function_to_dxl(Level *level, RangeTblEntry *entry)
{
    HostTable *table = PALLOC_NEW(HostTable);
    List *operands = NIL, *templates = NIL;
    Oid function = InvalidOid;
    double row_count = 1;

    FOR_EACH (RangeTblFunction, item, entry->functions) {
        RangeTblFunction *template = PALLOC_NEW(RangeTblFunction);
        Node *call = expression_prepare(level, item->funcexpr);

        if (!IsA(call, FuncExpr) && expression_returns_set(call))
            statement_refuse(level->statement, FALLBACK_OPTIMIZER, "a set-returning expression in FROM");
        if (IsA(call, FuncExpr) && list_length(entry->functions) == 1)
            function = ((FuncExpr *)call)->funcid;
        row_count = Max(row_count, estimate_rows(level, call));
        *template = *item;
        template->funcexpr = make_template(call, &operands);
        templates = lappend(templates, template);
    }
    if (statement_is_portable(level->statement) && (!function || entry->funcordinality))
        statement_refuse(level->statement, FALLBACK_NOT_PORTABLE, "a FROM item other than one function call");

    table->entry = entry;
    Rows rows = host_table_to_dxl(level, table, function, operands);
    table->entry = memcpy(PALLOC_NEW(RangeTblEntry), entry, sizeof *entry);
    table->entry->functions = templates;
    if (!statement_is_portable(level->statement))
        dxl_set_real(level->arena, rows.node, ATTR_Rows, row_count);
    return rows;
}

static bool is_all_constant(List *rows)
{
    FOR_EACH (List, row, rows)
        FOR_EACH (Node, value, row)
            if (!IsA(value, Const))
                return false;
    return true;
}

static DxlNode *constant_table(Level *level, List *columns, List *rows)
{
    DxlNode *table = dxl_new(level->arena, DXL_LogicalConstTable);
    DxlNode *described = dxl_add_new(level->arena, table, DXL_Columns);

    FOR_EACH (Column, column, columns)
        column_describe(level->unit, described, column, PLACE_OF(column) + 1);
    FOR_EACH (List, row, rows) {
        DxlNode *tuple = dxl_add_new(level->arena, table, DXL_ConstTuple);

        FOR_EACH (Const, value, row)
            dxl_add(level->arena, tuple, literal_to_dxl(level, DXL_Datum, value));
    }
    return table;
}

static Rows computed_row(Level *level, List *row)
{
    DxlNode *list = dxl_new(level->arena, DXL_ProjList);
    List *columns = NIL;

    FOR_EACH (Node, value, row) {
        columns = lappend(columns, column_make_for(level->unit, NULL, value));
        column_define(level->unit, list, llast(columns), expression_to_dxl(level, value));
    }
    return (Rows){ rows_project(level->arena, list, rows_single(level->unit)), columns };
}

Rows values_to_dxl(Level *level, const RangeTblEntry *entry)
{
    List *rows = (List *)expression_prepare(level, (Node *)entry->values_lists);
    List *columns = NIL;

    /* The rewriter leaves the declared types behind when it replaces DEFAULT. */
    FOR_EACH (Node, value, linitial(rows)) {
        int i = PLACE_OF(value);
        columns = lappend(columns, column_make(level->unit, strVal(list_nth(entry->eref->colnames, i)),
                                               exprType(value), list_nth_int(entry->coltypmods, i),
                                               list_nth_oid(entry->colcollations, i)));
    }
    if (is_all_constant(rows))
        return (Rows){ constant_table(level, columns, rows), columns };
    if (list_length(rows) == 1)
        return computed_row(level, linitial(rows));

    Rows *inputs = PALLOC_ARRAY(Rows, list_length(rows));
    FOR_EACH (List, row, rows)
        inputs[PLACE_OF(row)] = computed_row(level, row);
    return (Rows){ rows_combine(level->unit, DXL_UnionAll, columns, inputs, list_length(rows)), columns };
}
