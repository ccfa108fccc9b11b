/* Subqueries that ask an index for the rows nearest to an outer row. The optimizer's costs know of no such
 * search, so it might rank all pairs of rows instead.
 *
 *     SELECT * FROM t ORDER BY t.spot <-> o.spot LIMIT 3 */
#include "translate/postgres/query/level.h"

static bool reads_outer_row(const Level *level, Node *expression)
{
    for (int height = 1; (level = level->outer); height++)
        if (contain_vars_of_level(expression, height))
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

bool neighbours_are_sought(Level *level)
{
    const Query *query = level->query;

    if (!level->outer || !query->sortClause || query->setOperations ||
        statement_is_portable(level->statement))
        return false;

    return is_distance(level, get_sortgroupclause_expr(linitial(query->sortClause), query->targetList));
}
