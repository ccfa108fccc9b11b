/* Tells a MultiJoin that a Limit, or a Window that stops early, reads only its first rows, and in which
 * order. */
#include "gpopt/memo/memo.h"

ColId member_source_column(const Member *member, uint32_t input, ColId column)
{
    const Expr *expr = member->expr;

    for (uint32_t place = 0; expr->op == OP_UNION_ALL && place < expr->columns.count; place++)
        if (expr->columns.items[place] == column)
            return expr->sources[input][place];
    return bitset_has(group_props(member->inputs[input])->outputs, column) ? column : NO_COLUMN;
}

/* `column` is NO_COLUMN where any rows will do. */
static void announce(Optimizer *opt, Group *group, ColId column)
{
    const Member *member = group_first(group);
    Operator op = member->expr->op;
    bool streams = op == OP_SELECT || op == OP_PROJECT || op == OP_UNION_ALL ||
                   (column != NO_COLUMN && (op == OP_GROUP_BY || op == OP_WINDOW));

    gpos_check_stack(opt->task);
    if (op == OP_MULTI_JOIN) {
        group->is_limited = true;
        group->first_by = column;
    }
    for (uint32_t i = 0; streams && i < member->expr->inputs.count; i++) {
        ColId source = column == NO_COLUMN ? column : member_source_column(member, i, column);

        if (source != NO_COLUMN || column == NO_COLUMN)
            announce(opt, member->inputs[i], source);
    }
}

void memo_announce_limit(Memo *memo, const Member *limit)
{
    const Expr *expr = limit->expr;
    bool stops = expr->op == OP_WINDOW ? expr->predicate && !expr->columns.count
                                       : limit_bound(expr->args.items[0], INT64_MAX) != INT64_MAX;

    if (!memo->opt->settings->can.motions && stops)
        announce(memo->opt, limit->inputs[0], expr->order ? expr->order->keys[0].column : NO_COLUMN);
}
