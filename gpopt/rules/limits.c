/* Rewrites that stop reading early. */
#include "gpopt/physical/index.h"
#include "gpopt/rules/rule.h"

/* How many rows a Limit reads, or NULL when that cannot be said in advance or is all of them. */
static const Scalar *rows_read(Optimizer *opt, const Expr *limit)
{
    const Scalar *count = limit->args.items[0];
    int64_t wanted = limit_bound(count, INT64_MAX);
    int64_t skipped = limit_bound(limit->args.items[1], 0);

    if (wanted < 0)
        return skipped || count->traits & (TRAIT_VOLATILE | TRAIT_SUBQUERY) ? NULL : count;
    return skipped >= 0 && wanted < INT64_MAX - skipped ? build_int8(opt, wanted + skipped) : NULL;
}

/* Limit(n, offset) => the same over each segment's first n + offset rows. */
static void split_limit(Memo *memo, const Member *member)
{
    Optimizer *opt = memo->opt;
    const Expr *limit = member->expr;
    const Scalar *count = opt->settings->can.motions && !limit->per_segment && member->made_by != memo->firing
                              ? rows_read(opt, limit)
                              : NULL;

    if (!count)
        return;

    Expr local = *build_limit(opt, member_input(member, 0), limit->order, count, build_int8(opt, 0));
    local.per_segment = true;
    memo_add(memo, member->group, build_with_input(opt, limit, build_expr(opt, &local)));
}

/* min(x) => min(x) over the first row in the order of an index on x, and likewise max. The aggregate stays,
 * to return NULL for no rows. NULLs are filtered out, since they may come first. */
static void extremum_by_index(Memo *memo, const Member *member)
{
    Optimizer *opt = memo->opt;
    const Expr *expr = member->expr;
    const Expr *get = group_first(member->inputs[0])->expr;
    const Scalar *call = expr->items.count == 1 ? expr->items.items[0].value : NULL;

    if (!opt->settings->can.ordered_index_scan || get->op != OP_GET || member->made_by ||
        expr->columns.count || !call || call->count != 1 || call->args[0]->kind != SCALAR_COLUMN ||
        !collations_agree(call->collation, call->args[0]->collation))
        return;

    const Scalar *column = call->args[0];
    const MdType *type = md_type(opt->catalog, column->type);
    if (!type || (call->op != type->min_aggregate && call->op != type->max_aggregate) ||
        !index_leads_with(opt, get, column->column))
        return;

    bool greatest = call->op == type->max_aggregate;
    SortKey key = { column->column, type->operators[greatest ? CMP_GT : CMP_LT], column->collation,
                    greatest };
    const Expr *values = build_get_where(
        opt, get, scalar_and2(opt->pool, get->predicate, scalar_is_not_null(opt->pool, column)));
    if (key.op)
        memo_add(memo, member->group,
                 build_with_input(opt, expr,
                                  build_limit(opt, values, order_intern(opt, &key, 1), build_int8(opt, 1),
                                              build_int8(opt, 0))));
}

const Rule limit_rewrites[] = {
    { "split_limit", RULE_EXPLORES, OP_LIMIT, split_limit },
    { "extremum_by_index", RULE_EXPLORES, OP_GROUP_BY, extremum_by_index },
    { 0 },
};
