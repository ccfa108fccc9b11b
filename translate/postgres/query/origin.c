/* The table that an operand comes from. */
#include "translate/postgres/query/level.h"

#include <rewrite/rewriteManip.h>

bool origin_find(Level *level, Node *operand, Origin *origin)
{
    const Query *query = level->query;

    *origin = (Origin){ 0 };
    if (checkExprHasSubLink(operand) ||
        !bms_get_singleton_member(pull_varnos(level->statement->root, operand), &origin->index))
        return false;
    for (int index = origin->index;; index = ((Var *)operand)->varno) {
        const RangeTblEntry *entry = rt_fetch(index, query->rtable);

        operand = expression_without_relabel(operand);
        origin->is_guarded |= entry->securityQuals || entry->security_barrier;
        if (entry->rtekind == RTE_RELATION) {
            origin->table = entry->relid;
            origin->value = copyObject(operand);
            ChangeVarNodes(origin->value, index, 1, 0);
            return true;
        }
        if (entry->rtekind != RTE_SUBQUERY || !IsA(operand, Var) || ((Var *)operand)->varattno <= 0)
            return false;
        query = entry->subquery;
        operand = (Node *)get_tle_by_resno(query->targetList, ((Var *)operand)->varattno)->expr;
        if (!IsA(operand, Var) || ((Var *)operand)->varlevelsup)
            return false;
    }
}
