/* A full join runs only by hashing or merging. This pass leaves none that can do neither. */
#include "gpopt/algebra/join_keys.h"
#include "gpopt/algebra/setops.h"
#include "gpopt/normalize/passes.h"

static bool can_hash(Optimizer *opt, JoinKeys keys)
{
    for (uint32_t i = 0; i < keys.keys.count && opt->settings->can.full_hash_join; i++)
        if (keys.keys.items[i].hashable && join_key_oriented(opt, &keys.keys.items[i], 0))
            return true;
    return false;
}

static JoinKeys keys_of(Optimizer *opt, const Expr *join)
{
    return join_keys_find(opt, join->predicate, expr_input(join, 0)->props.outputs,
                          expr_input(join, 1)->props.outputs);
}

static bool can_merge(Optimizer *opt, JoinKeys keys)
{
    for (uint32_t i = 0; i < keys.keys.count; i++) {
        SortKey key;

        if (!join_key_sort_key(opt, &keys.keys.items[i], 0, &key) ||
            !join_key_sort_key(opt, &keys.keys.items[i], 1, &key) ||
            !join_key_oriented(opt, &keys.keys.items[i], 0))
            return false;
    }
    return keys.keys.count && !keys.others.count;
}

/* Only columns can be sorted on, so computed operands move into Projects. */
static const Expr *project_operands(Optimizer *opt, const Expr *join, JoinKeys keys)
{
    const Expr *sides[] = { expr_input(join, 0), expr_input(join, 1) };
    ScalarList on = keys.others;

    for (uint32_t i = 0; i < keys.keys.count; i++) {
        const JoinKey *key = &keys.keys.items[i];
        const Scalar *comparison = key->equality.comparison;
        bool turned = comparison->args[0] != key->operands[0];
        const Scalar *args[2];

        if (key->equality.null_safe)
            return join;
        for (uint32_t side = 0; side < 2; side++) {
            const Scalar *operand = key->operands[side];

            args[side != turned] = operand_column(operand) != NO_COLUMN
                                       ? operand
                                       : column_scalar(opt, build_column(opt, &sides[side], operand));
        }
        vector_push(opt->arena, &on, scalar_with_args(opt->pool, comparison, args));
    }
    return build_join(opt, JOIN_FULL, sides[0], sides[1], build_and(opt, on));
}

static const Expr *prepare(Optimizer *opt, const Expr *expr, void *unused)
{
    if (!(expr->props.traits & TRAIT_FULL_JOIN))
        return expr;
    expr = expr_map_children(opt, expr, prepare, unused);
    if (expr->op != OP_JOIN || expr->join_kind != JOIN_FULL || can_hash(opt, keys_of(opt, expr)))
        return expr;

    const Expr *sortable = project_operands(opt, expr, keys_of(opt, expr));
    if (can_merge(opt, keys_of(opt, sortable)))
        return sortable;

    /* Expanding a join further up renames the columns that this one may read. */
    const Expr *expanded = build_expanded_full_join(opt, expr);
    return expr_is_correlated(expr) ? inline_correlated_ctes(opt, expanded) : expanded;
}

const Expr *prepare_full_joins(Optimizer *opt, const Expr *tree)
{
    return prepare(opt, tree, NULL);
}
