/* One SELECT, clause by clause in the order of evaluation. */
#include "translate/postgres/query/level.h"

Column *select_target(Level *level, Projection *projection, const TargetEntry *target)
{
    Column **column = &level->targets[target->resno];

    if (!*column)
        *column = projection_add(level, projection, expression_prepare(level, (Node *)target->expr),
                                 target->resname);
    return *column;
}

static Column *clause_column(Level *level, SortGroupClause *clause)
{
    return level->targets[get_sortgroupclause_tle(clause, level->query->targetList)->resno];
}

/* DXL names no operator for grouping. ORDER BY ... USING can bring in another than the default. */
void select_require_equality(Level *level, Oid type, Oid equality)
{
    if (!equality || lookup_type_cache(type, TYPECACHE_EQ_OPR)->eq_opr != equality)
        statement_refuse(level->statement, FALLBACK_EQUALITY, NULL);
}

List *select_clause_columns(Level *level, List *clauses)
{
    List *columns = NIL;

    FOR_EACH (SortGroupClause, clause, clauses) {
        Column *column = clause_column(level, clause);

        select_require_equality(level, column->type, clause->eqop);
        columns = lappend(columns, column);
    }
    return columns;
}

DxlNode *select_order(Level *level, List *clauses)
{
    DxlNode *order = dxl_new(level->arena, DXL_SortingColumnList);

    FOR_EACH (SortGroupClause, clause, clauses) {
        DxlNode *key = dxl_add_new(level->arena, order, DXL_SortingColumn);
        const Node *value = get_sortgroupclause_expr(clause, level->query->targetList);

        if (!exprCollation(value) && type_is_collatable(exprType(value)))
            statement_refuse(level->statement, FALLBACK_COLLATION, NULL);
        dxl_set_int(level->arena, key, ATTR_ColId, clause_column(level, clause)->id);
        dxl_set_oid(level->arena, key, ATTR_SortOperatorMdid, clause->sortop);
        dxl_set_text(level->arena, key, ATTR_SortOperatorName, get_opname(clause->sortop));
        dxl_set_flag(level->arena, key, ATTR_SortNullsFirst, clause->nulls_first);
        collation_write(level->statement, key, exprCollation(value));
    }
    return order;
}

/* PostgreSQL calls volatile and set-returning functions on the sorted rows, unless it sorts or groups by
 * them. */
static bool computes_after_sort(const Level *level)
{
    const Query *query = level->query;
    bool is_wanted = false;

    if (!query->sortClause || statement_is_portable(level->statement))
        return false;
    FOR_EACH (TargetEntry, target, query->targetList) {
        bool returns_set = query->hasTargetSRFs && expression_returns_set((Node *)target->expr);

        if (!target->ressortgroupref)
            is_wanted |= returns_set || contain_volatile_functions((Node *)target->expr);
        else if (returns_set)
            return false;
    }
    return is_wanted;
}

static DxlNode *remove_duplicates(Level *level, DxlNode *input)
{
    const Query *query = level->query;
    List *keys = select_clause_columns(level, query->distinctClause);

    if (!keys)
        return input;
    if (query->hasDistinctOn)
        return window_keep_first(level, keys, select_order(level, query->sortClause), input);
    return rows_group(level->arena, keys, NULL, input);
}

/* All from FROM to DISTINCT. Clears *order when it has sorted the rows. */
static DxlNode *compute_targets(Level *level, List **order)
{
    const Query *query = level->query;
    DxlNode *node = from_to_dxl(level);
    Projection window_keys = { 0 }, before_sort = { 0 }, after_sort = { 0 };
    bool is_grouped = query->hasAggs || query->groupClause || query->groupingSets || query->havingQual;
    bool sorts_early = computes_after_sort(level);

    if (is_grouped) {
        node = grouping_begin(level, node);
        node = rows_select(level->arena, expression_read(level, query->havingQual), node);
    }
    window_begin(level, &window_keys);
    FOR_EACH (TargetEntry, target, query->targetList)
        select_target(level, sorts_early && !target->ressortgroupref ? &after_sort : &before_sort, target);
    if (is_grouped)
        grouping_finish(level);

    node = window_apply(level, projection_apply(level->arena, &window_keys, node));
    node = remove_duplicates(level, projection_apply(level->arena, &before_sort, node));
    if (!sorts_early)
        return node;
    *order = NIL;
    return projection_apply(level->arena, &after_sort,
                            rows_fence(level, select_order(level, query->sortClause), node));
}

static DxlNode *combine_targets(Level *level)
{
    Rows rows = set_operation_to_dxl(level, castNode(SetOperationStmt, level->query->setOperations));

    FOR_EACH (Column, column, rows.columns)
        level->targets[PLACE_OF(column) + 1] = column;
    return rows.node;
}

/* Each output gets a column of its own, even where two have the same value. */
static Rows gather_outputs(Level *level, DxlNode *node)
{
    DxlNode *copies = dxl_new(level->arena, DXL_ProjList);
    Bitmapset *seen = NULL;
    List *columns = NIL;

    FOR_EACH (TargetEntry, target, level->query->targetList) {
        Column *column = level->targets[target->resno];

        if (target->resjunk)
            continue;
        if (bms_is_member(column->id, seen)) {
            const Column *original = column;

            column = column_make_like(level->unit, original);
            column->value = original->value;
            column_define(level->unit, copies, column, original->ident);
        }
        seen = bms_add_member(seen, column->id);
        columns = lappend(columns, column);
    }
    return (Rows){ rows_project(level->arena, copies, node), columns };
}

/* NULL when there is no bound. A negative one is left for the executor to reject. */
static const DxlNode *read_bound(Level *level, Node *bound)
{
    Node *value = bound ? expression_prepare(level, bound) : NULL;
    const Const *constant = value && IsA(value, Const) ? (Const *)value : NULL;

    if (!value || (constant && constant->constisnull))
        return NULL;
    if (constant && DatumGetInt64(constant->constvalue) < 0)
        return expression_opaque(level, value);
    return expression_to_dxl(level, value);
}

static bool is_zero(const DxlNode *bound)
{
    return bound && bound->tag == DXL_ConstValue && dxl_text_is(bound, ATTR_Value, "0");
}

Rows select_to_dxl(Level *level, Ordering ordering)
{
    const Query *query = level->query;
    List *order = query->sortClause;

    if (query->limitOption == LIMIT_OPTION_WITH_TIES)
        statement_refuse(level->statement, FALLBACK_WITH_TIES, NULL);

    DxlNode *node = query->setOperations ? combine_targets(level) : compute_targets(level, &order);
    Rows rows = gather_outputs(level, node);
    const DxlNode *count = read_bound(level, query->limitCount);
    const DxlNode *offset = read_bound(level, query->limitOffset);

    /* An offset that the optimizer cannot see keeps the subquery correlated. */
    if (count && (!offset || offset->tag == DXL_ConstValue) && neighbours_are_sought(level))
        offset =
            expression_opaque(level, offset ? expression_prepare(level, query->limitOffset) : make_bigint(0));
    for (int i = list_length(level->anchors); i-- > 0;)
        rows.node = cte_anchor(level->arena, list_nth_int(level->anchors, i), rows.node);

    /* People write OFFSET 0 to get a fence. A correlated order needs one, or a join would replace it. */
    bool keeps_order = !count && !offset && order && ordering == ORDER_KEPT;
    if (keeps_order && !level->may_read_outer && !statement_is_portable(level->statement)) {
        rows.node = rows_limit(level->arena, select_order(level, order), NULL, NULL, rows.node);
        dxl_set_flag(level->arena, rows.node, ATTR_TopLimitUnderDML, true); /* which filters may pass */
    } else if (keeps_order || (ordering != ORDER_FINAL && !count && is_zero(offset)))
        rows.node = rows_fence(level, select_order(level, order), rows.node);
    else if (count || offset || (order && ordering == ORDER_FINAL))
        rows.node = rows_limit(level->arena, select_order(level, order), count, offset, rows.node);
    return rows;
}
