/* FROM and WHERE: the join tree, its columns, and security barriers. */
#include "translate/postgres/query/level.h"

#include <optimizer/clauses.h>
#include <parser/parse_relation.h>
#include <rewrite/rewriteManip.h>

static List *list_terms_about(Level *level, Node *condition, int index)
{
    PlannerInfo *root = level->statement->root;
    List *terms = NIL;
    Node *where = eval_const_expressions(root, condition);

    FOR_EACH (Node, term, where ? make_ands_implicit((Expr *)index_terms_add(level, where)) : NIL) {
        int only;

        if (!checkExprHasSubLink(term) && bms_get_singleton_member(pull_varnos(root, term), &only) &&
            only == index)
            terms = lappend(terms, term);
    }
    return terms;
}

static bool tree_has_item(const Node *tree, int index)
{
    const JoinExpr *join = (const JoinExpr *)tree;

    check_stack_depth();
    if (IsA(tree, RangeTblRef))
        return ((const RangeTblRef *)tree)->rtindex == index;
    return tree_has_item(join->rarg, index) || tree_has_item(join->larg, index);
}

/* An ON does not filter the side that its join keeps, and nothing above a join filters the side that it pads.
 */
List *from_terms_filtering(Level *level, int index)
{
    List *conditions = list_make1(level->query->jointree->quals), *terms = NIL;
    const Node *tree = NULL;

    FOR_EACH (Node, item, level->query->jointree->fromlist)
        tree = tree_has_item(item, index) ? item : tree;
    while (tree && IsA(tree, JoinExpr)) {
        const JoinExpr *join = (const JoinExpr *)tree;
        bool is_right = tree_has_item(join->rarg, index);

        if (join->jointype == JOIN_INNER)
            conditions = lappend(conditions, join->quals);
        else if (join->jointype == JOIN_FULL)
            conditions = NIL;
        else if (is_right == (join->jointype == JOIN_LEFT))
            conditions = list_make1(join->quals);
        tree = is_right ? join->rarg : join->larg;
    }
    FOR_EACH (Node, condition, conditions)
        terms = list_concat(terms, list_terms_about(level, condition, index));
    return terms;
}

static bool has_barrier(const RangeTblEntry *entry)
{
    return entry->securityQuals || entry->security_barrier;
}

/* As in PostgreSQL, a volatile term of WHERE that reads no column runs inside the barrier of FROM's only
 * item. */
static List *list_blind_terms(const Query *query)
{
    const RangeTblRef *only =
        list_length(query->jointree->fromlist) == 1 ? linitial(query->jointree->fromlist) : NULL;
    List *terms = NIL;

    if (!only || !IsA(only, RangeTblRef) || !has_barrier(rt_fetch(only->rtindex, query->rtable)))
        return NIL;
    FOR_EACH (Node, term, make_ands_implicit((Expr *)query->jointree->quals))
        if (!contain_var_clause(term) && !checkExprHasSubLink(term) && contain_volatile_functions(term))
            terms = lappend(terms, term);
    return terms;
}

/* The terms of WHERE that read only this item and reveal nothing about the rows that they see. They may run
 * inside its barrier, where they can use an index. */
static Node *harmless_terms(Level *level, int index)
{
    List *terms = list_blind_terms(level->query);

    FOR_EACH (Node, term, list_terms_about(level, level->query->jointree->quals, index))
        if (!contain_leaked_vars(term) && !contain_volatile_functions(term))
            terms = lappend(terms, term);
    return terms ? (Node *)make_ands_explicit(terms) : NULL;
}

/* Each security qual sees only the rows that passed those before it, and the query only what passed all. */
static DxlNode *raise_barriers(Level *level, int index, bool is_nullable)
{
    const RangeTblEntry *entry = rt_fetch(index, level->query->rtable);
    DxlNode *node = level->sources[index].node;

    if (!has_barrier(entry))
        return node;
    level->statement->has_row_security |= entry->securityQuals != NIL;
    if (!is_nullable)
        node =
            rows_select(level->arena, expression_read_condition(level, harmless_terms(level, index)), node);
    if (entry->security_barrier)
        node = rows_fence(level, NULL, node);
    FOR_EACH (Node, qual, entry->securityQuals)
        node = rows_fence(level, NULL, rows_select(level->arena, expression_read(level, qual), node));
    return node;
}

static Rows derived_table_to_dxl(Level *level, RangeTblEntry *entry)
{
    Ordering ordering = statement_is_portable(level->statement) ? ORDER_IGNORED : ORDER_KEPT;
    Query *body;

    switch (entry->rtekind) {
    case RTE_SUBQUERY:
        return select_to_dxl(level_new(level->unit, entry->subquery, level, entry->lateral), ordering);
    case RTE_FUNCTION:
        body = function_inline(level, entry);
        return body ? select_to_dxl(level_new(level->unit, body, level, entry->lateral), ordering)
                    : function_to_dxl(level, entry);
    case RTE_VALUES:
        return values_to_dxl(level, entry);
    case RTE_CTE:
        return cte_to_dxl(level, entry);
    case RTE_TABLEFUNC:
        statement_refuse(level->statement, FALLBACK_TABLE_FUNCTION, NULL);
    case RTE_NAMEDTUPLESTORE:
        statement_refuse(level->statement, FALLBACK_TRANSITION_TABLE, NULL);
    default:
        return (Rows){ rows_single(level->unit), NIL };
    }
}

static DxlNode *item_to_dxl(Level *level, int index, bool is_nullable)
{
    RangeTblEntry *entry = rt_fetch(index, level->query->rtable);
    Source *source = &level->sources[index];

    if (entry->rtekind == RTE_RELATION) {
        table_to_dxl(level, index, is_nullable);
    } else {
        Rows rows = derived_table_to_dxl(level, entry);

        source->node = rows.node;
        source->columns = rows.columns;
    }
    return raise_barriers(level, index, is_nullable);
}

static DxlNode *make_join(Level *level, JoinType type, const DxlNode *left, const DxlNode *right,
                          Node *condition)
{
    static const char *const names[] = {
        [JOIN_INNER] = "Inner", [JOIN_LEFT] = "Left", [JOIN_FULL] = "Full", [JOIN_RIGHT] = "Right"
    };
    DxlNode *join = dxl_new(level->arena, DXL_LogicalJoin);

    dxl_set_text(level->arena, join, ATTR_JoinType, names[type]);
    dxl_add(level->arena, join, left);
    dxl_add(level->arena, join, right);
    dxl_add(level->arena, join,
            expression_read_condition(level, condition ? condition : makeBoolConst(true, false)));
    return join;
}

static DxlNode *tree_to_dxl(Level *level, Node *tree, bool is_nullable)
{
    gpos_check_stack(level->arena->task);
    if (IsA(tree, RangeTblRef))
        return item_to_dxl(level, ((RangeTblRef *)tree)->rtindex, is_nullable);

    const JoinExpr *join = castNode(JoinExpr, tree);
    JoinType type = join->jointype;
    const DxlNode *left =
        tree_to_dxl(level, join->larg, is_nullable || type == JOIN_RIGHT || type == JOIN_FULL);
    const DxlNode *right =
        tree_to_dxl(level, join->rarg, is_nullable || type == JOIN_LEFT || type == JOIN_FULL);
    DxlNode *node = make_join(level, type, left, right, join->quals);

    level->sources[join->rtindex].node = node;
    return node;
}

DxlNode *from_to_dxl(Level *level)
{
    const FromExpr *from = level->query->jointree;
    DxlNode *node = NULL;

    FOR_EACH (Node, item, from->fromlist) {
        DxlNode *next = tree_to_dxl(level, item, false);
        node = node ? make_join(level, JOIN_INNER, node, next, NULL) : next;
    }
    if (!node)
        node = rows_single(level->unit);

    List *blind = list_blind_terms(level->query);
    Node *rest =
        blind
            ? (Node *)make_ands_explicit(list_difference_ptr(make_ands_implicit((Expr *)from->quals), blind))
            : from->quals;
    return rows_select(level->arena, expression_read_condition(level, rest), node);
}

/* The row is formed right above its item, so that an outer join makes it NULL and not a row of NULLs. */
static Column *form_whole_row(Level *level, const Var *var)
{
    RangeTblEntry *entry = rt_fetch(var->varno, level->query->rtable);
    Source *source = &level->sources[var->varno];
    RowExpr *row = makeNode(RowExpr);
    Level plain = *level;
    List *names;

    expandRTE(entry, var->varno, 0,
#if PG_VERSION_NUM >= 180000
              VAR_RETURNING_DEFAULT,
#endif
              -1, var->vartype != RECORDOID, &names, &row->args);
    row->row_typeid = getBaseType(var->vartype);
    row->row_format = COERCE_IMPLICIT_CAST;
    row->colnames = var->vartype == RECORDOID ? names : NIL;
    row->location = -1;
    plain.grouping = plain.renaming = NULL;

    Column *column = column_make_for(level->unit, entry->eref->aliasname, (Node *)var);
    DxlNode *list = dxl_new(level->arena, DXL_ProjList);
    DxlNode *item = arena_copy(level->arena, source->node, sizeof *item);

    column_define(level->unit, list, column,
                  expression_read(&plain, applyRelabelType((Node *)row, var->vartype, -1, InvalidOid,
                                                           COERCE_IMPLICIT_CAST, -1, false)));
    *source->node = *rows_project(level->arena, list, item);
    return column;
}

Column *from_column(Level *level, const Var *var)
{
    Source *source = &level->sources[var->varno];
    Column *column = NULL;

    if (var->varattno == InvalidAttrNumber && source->node) {
        if (!source->whole_row)
            source->whole_row = form_whole_row(level, var);
        return source->whole_row;
    }
    if (source->table)
        return table_column(level, source, var->varattno);
    if (var->varattno > 0 && var->varattno <= list_length(source->columns))
        column = list_nth(source->columns, var->varattno - 1);
    if (!column)
        statement_refuse(level->statement, FALLBACK_OPTIMIZER, "a column that is not in FROM");
    return column;
}
