#include "gpopt/algebra/setops.h"

#include "gpopt/algebra/keys.h"
#include "gpopt/algebra/rewrite.h"

/* With ALL, the n-th copy of a row matches only the n-th copy on the other side. */
static void number_copies(Optimizer *opt, SetOperand *operand)
{
    ColId number = build_row_number(opt, &operand->expr, operand->columns, NULL);

    operand->columns.capacity = 0;
    vector_push(opt->arena, &operand->columns, number);
}

const Expr *build_set_filter(Optimizer *opt, JoinKind kind, bool all, SetOperand left, SetOperand right)
{
    ColList outputs = left.columns;
    ScalarList matches = { 0 };

    if (all) {
        number_copies(opt, &left);
        number_copies(opt, &right);
    }
    for (uint32_t i = 0; i < left.columns.count; i++) {
        ColId a = left.columns.items[i];
        ColId b = right.columns.items[i];
        bool both_nullable =
            !bitset_has(left.expr->props.not_null, a) && !bitset_has(right.expr->props.not_null, b);
        const Scalar *match = columns_equal(opt, a, b, both_nullable);

        if (!match)
            return NULL;
        vector_push(opt->arena, &matches, match);
    }

    const Expr *join = build_join(opt, kind, left.expr, right.expr, build_and(opt, matches));
    if (all)
        return join;
    return outputs.count ? build_group_by(opt, join, outputs, (ProjectionList){ 0 })
                         : build_first_rows(opt, join, 1);
}

Cte *cte_new(Optimizer *opt, const Expr *body, ColList columns)
{
    Cte *cte = ARENA_NEW(opt->arena, Cte);
    ColSet seen = BITSET_EMPTY;
    ProjectionList copies = { 0 };

    for (uint32_t i = 0; i < columns.count; i++) {
        ColId column = columns.items[i];

        if (bitset_has(seen, column) || !bitset_has(body->props.outputs, column))
            column =
                build_item(opt, &copies, opt->columns.items[column].name, column_scalar(opt, column))->column;
        seen = bitset_add(opt->arena, seen, column);
        vector_push(opt->arena, &cte->columns, column);
    }
    cte->id = opt->ctes.count;
    cte->body = build_project(opt, body, copies);
    vector_push(opt->arena, &opt->ctes, cte);
    return cte;
}

const Expr *build_consumer(Optimizer *opt, Cte *cte)
{
    Expr consumer = { .op = OP_CONSUMER, .cte = cte };

    for (uint32_t i = 0; i < cte->columns.count; i++)
        vector_push(opt->arena, &consumer.columns, column_clone(opt, cte->columns.items[i]));
    return build_expr(opt, &consumer);
}

static const Expr *read_side(Optimizer *opt, Cte *side, Substitution *renaming)
{
    const Expr *consumer = build_consumer(opt, side);

    for (uint32_t i = 0; i < side->columns.count; i++)
        substitution_add(opt, renaming, side->columns.items[i],
                         column_scalar(opt, consumer->columns.items[i]));
    return consumer;
}

/* The CTE gets columns of its own, because the expansion defines the original ones anew. */
static Cte *share_side(Optimizer *opt, const Expr *side, Substitution *renaming)
{
    const Expr *copy = expr_copy(opt, side, renaming);
    ColList columns = { 0 };

    BITSET_FOREACH (column, side->props.outputs)
        vector_push(opt->arena, &columns, substitute_column(renaming, column));
    return cte_new(opt, copy, columns);
}

const Expr *build_expanded_full_join(Optimizer *opt, const Expr *join)
{
    Substitution shared = { 0 };
    Cte *left = share_side(opt, expr_input(join, 0), &shared);
    Cte *right = share_side(opt, expr_input(join, 1), &shared);
    ColList columns = columns_as_list(opt, join->props.outputs);
    const ColId **sources = ARENA_ARRAY(opt->arena, const ColId *, 2);
    ExprList branches = { 0 };

    for (uint32_t branch = 0; branch < 2; branch++) {
        Substitution own = { 0 };
        const Expr *a = read_side(opt, left, &own);
        const Expr *b = read_side(opt, right, &own);
        const Scalar *on =
            substitute_in_scalar(opt, substitute_in_scalar(opt, join->predicate, &shared), &own);
        const Expr *rows =
            branch ? build_join(opt, JOIN_ANTI, b, a, on) : build_join(opt, JOIN_LEFT, a, b, on);
        ColId *source = ARENA_ARRAY(opt->arena, ColId, columns.count);
        ProjectionList nulls = { 0 };

        for (uint32_t i = 0; i < columns.count; i++) {
            source[i] = substitute_column(&own, substitute_column(&shared, columns.items[i]));
            if (!bitset_has(rows->props.outputs, source[i]))
                source[i] =
                    build_item(opt, &nulls, "null", build_null(opt, column_scalar(opt, source[i])->type))
                        ->column;
        }
        sources[branch] = source;
        vector_push(opt->arena, &branches, build_project(opt, rows, nulls));
    }
    return build_union_all(opt, branches, sources, columns);
}
