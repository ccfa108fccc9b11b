/* Subqueries that ask an index for the rows next to an outer row. Decorrelation would pair each outer row
 * with all rows on one side of it.
 *
 *     SELECT * FROM t WHERE t.time < o.time ORDER BY t.time DESC LIMIT 1
 *     SELECT * FROM t ORDER BY t.spot <-> o.spot LIMIT 3 */
#include "translate/postgres/query/level.h"

static bool reads_outer_row(const Level *level, Node *expression)
{
    for (int height = 1; (level = level->outer); height++)
        if (contain_vars_of_level(expression, height))
            return true;
    return false;
}

static bool is_equality(const Node *term)
{
    const OpExpr *test = (const OpExpr *)term;

    return IsA(term, OpExpr) && op_mergejoinable(test->opno, exprType(linitial(test->args)));
}

static bool has_outer_bound(const Level *level)
{
    FOR_EACH (Node, term, make_ands_implicit((Expr *)level->query->jointree->quals))
        if (!is_equality(term) && reads_outer_row(level, term) && contain_var_clause(term))
            return true;
    return false;
}

static bool is_distance(Level *level, Node *key)
{
    FOR_EACH (Node, operand, IsA(key, OpExpr) && reads_outer_row(level, key) ? ((OpExpr *)key)->args : NIL)
        if (index_terms_has_key(level, operand))
            return true;
    return false;
}

/* Only once it is decorrelated can a subquery's value be the key of a join. */
static bool may_link_tables(const Level *outer)
{
    List *items = outer->query->jointree->fromlist;

    return outer->is_in_condition &&
           (outer->may_read_outer || list_length(items) > 1 || (items && IsA(linitial(items), JoinExpr)));
}

bool neighbours_are_sought(Level *level)
{
    const Query *query = level->query;

    if (!level->outer || may_link_tables(level->outer) || !query->sortClause || query->setOperations ||
        statement_is_portable(level->statement))
        return false;

    Node *key = get_sortgroupclause_expr(linitial(query->sortClause), query->targetList);
    return is_distance(level, key) || (has_outer_bound(level) && index_terms_has_key(level, key));
}
