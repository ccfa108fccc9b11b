/* Rewrites that stop reading early. */
#include "gpopt/physical/sorted.h"
#include "gpopt/rules/rule.h"

/* Calls of min and max in one GroupBy that indexes may answer. Each reads the table anew. */
enum { EXTREMUM_LIMIT = 8 };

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

/* The order whose first row has the call's value, if the call is min or max and an index has that order. */
static bool order_of_extremum(Optimizer *opt, const Group *input, const Scalar *call, SortKey *key)
{
    if (call->count != 1 || call->args[0]->kind != SCALAR_COLUMN ||
        !collations_agree(call->collation, call->args[0]->collation))
        return false;

    const Scalar *column = call->args[0];
    const MdType *type = md_type(opt->catalog, column->type);
    if (!type || (call->op != type->min_aggregate && call->op != type->max_aggregate))
        return false;

    bool greatest = call->op == type->max_aggregate;
    *key =
        (SortKey){ column->column, type->operators[greatest ? CMP_GT : CMP_LT], column->collation, greatest };
    return key->op && group_may_come_sorted(opt, input, column->column, false);
}

/* NULLs are filtered out, since they may come first. */
static const Expr *first_row(Optimizer *opt, const Expr *rows, SortKey key)
{
    const Scalar *test = scalar_is_not_null(opt->pool, column_scalar(opt, key.column));

    rows = rows->op == OP_GET ? build_get_where(opt, rows, scalar_and2(opt->pool, rows->predicate, test))
                              : build_select(opt, rows, test);
    return build_limit(opt, rows, order_intern(opt, &key, 1), build_int8(opt, 1), build_int8(opt, 0));
}

/* The GroupBy over the first row in each order, each from its own copy of the table. */
static const Expr *over_first_rows(Optimizer *opt, const Expr *group_by, const Expr *get, const SortKey *keys)
{
    ColList read =
        columns_as_list(opt, bitset_intersect(opt->arena, group_by->props.reads, get->props.outputs));
    const ColId **sources = ARENA_ARRAY(opt->arena, const ColId *, group_by->items.count);
    ExprList branches = { 0 };
    Substitution to_union = { 0 };

    for (uint32_t i = 0; i < group_by->items.count; i++) {
        Substitution own = { 0 };

        vector_push(opt->arena, &branches, expr_copy(opt, first_row(opt, get, keys[i]), &own));
        sources[i] = substitute_columns(opt, &own, read).items;
    }
    for (uint32_t i = 0; i < read.count; i++)
        substitution_add(opt, &to_union, read.items[i], column_scalar(opt, column_clone(opt, read.items[i])));
    return substitute_in_operator(
        opt,
        build_with_input(opt, group_by,
                         build_union_all(opt, branches, sources, substitute_columns(opt, &to_union, read))),
        &to_union);
}

/* The group's Get, or else a reference to it. A correlated filter becomes part of its Get only in the memo.
 */
static const Expr *rows_of(const Group *group)
{
    for (uint32_t i = 0; i < group->members.count; i++)
        if (group->members.items[i]->expr->op == OP_GET)
            return group->members.items[i]->expr;
    return &group->reference;
}

/* min(x) => min(x) over the first row in the order of an index on x, and likewise max, or several of them.
 * The aggregate stays, to return NULL for no rows. */
static void extremum_by_index(Memo *memo, const Member *member)
{
    Optimizer *opt = memo->opt;
    const Expr *expr = member->expr;
    SortKey keys[EXTREMUM_LIMIT];

    if (!opt->settings->can.ordered_index_scan || member->made_by || expr->columns.count ||
        !expr->items.count || expr->items.count > EXTREMUM_LIMIT)
        return;
    for (uint32_t i = 0; i < expr->items.count; i++)
        if (!order_of_extremum(opt, member->inputs[0], expr->items.items[i].value, &keys[i]))
            return;

    const Expr *rows = rows_of(member->inputs[0]);
    if (!expr_is_repeatable(rows))
        return;
    if (expr->items.count == 1)
        memo_add(memo, member->group, build_with_input(opt, expr, first_row(opt, rows, keys[0])));
    else if (rows->op == OP_GET && expr_may_copy(opt, rows))
        memo_add(memo, member->group, over_first_rows(opt, expr, rows, keys));
}

const Rule limit_rewrites[] = {
    { "split_limit", RULE_EXPLORES, OP_LIMIT, split_limit },
    { "extremum_by_index", RULE_EXPLORES, OP_GROUP_BY, extremum_by_index },
    { 0 },
};
