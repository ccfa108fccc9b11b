#include "gpopt/physical/sorted.h"

#include "gpopt/physical/index.h"

bool group_may_come_sorted(Optimizer *opt, const Group *group, ColId column, bool stops_early)
{
    const Member *member = group_first(group);
    const Expr *expr = member->expr;

    gpos_check_stack(opt->task);
    if (expr->op == OP_GET)
        return index_sorts_by(opt, expr, column);
    if (expr->op == OP_LIMIT)
        return expr->order && expr->order->keys[0].column == column;
    if (!stops_early && expr->op != OP_SELECT && expr->op != OP_PROJECT && expr->op != OP_UNION_ALL)
        return false;
    for (uint32_t i = 0; i < expr->inputs.count; i++) {
        ColId source = member_source_column(member, i, column);

        if (source != NO_COLUMN && group_may_come_sorted(opt, member->inputs[i], source, stops_early))
            return true;
    }
    return false;
}
