/* Turns subqueries and lateral joins into ordinary joins, innermost first. What cannot be turned stays, and
 * runs as a SubPlan or a nested loop. */
#include "gpopt/normalize/decorrelate.h"
#include "gpopt/normalize/subquery_key.h"
#include "gpopt/normalize/subquery_value.h"
#include "naucrates/scalar/logic.h"

/* `x NOT IN (...)` drops a row on a test that is true or NULL. Terms that cannot be NULL stay plain, so
 * that they can be hashed. */
static void add_not_false(Optimizer *opt, ScalarList *on, const Scalar *test, ColSet not_null)
{
    ScalarList terms = scalar_conjuncts(opt->pool, test);

    for (uint32_t i = 0; i < terms.count; i++)
        vector_push(opt->arena, on,
                    scalar_is_never_null(opt->pool, terms.items[i], not_null)
                        ? terms.items[i]
                        : scalar_bool_test(opt->pool, TEST_NOT_FALSE, terms.items[i]));
}

/* WHERE [NOT] EXISTS, ANY or ALL as a semi or anti join. Returns NULL for any other conjunct. */
static const Expr *join_conjunct(Optimizer *opt, const Expr *input, const Scalar *conjunct)
{
    bool negated = conjunct->kind == SCALAR_NOT;
    const Scalar *scalar = negated ? conjunct->args[0] : conjunct;

    if (scalar->kind != SCALAR_SUBQUERY || scalar->subquery->kind == SUBQUERY_SCALAR)
        return NULL;

    const Expr *body = subquery_body(scalar->subquery);
    const Scalar *test = scalar->count ? scalar->args[0] : NULL;
    bool correlated = bitset_overlaps(body->props.outer, input->props.outputs);

    if (!test) {
        body = existence_rows(opt, body, input);
    } else {
        ValueContext operand = { .hidden = body->props.outputs };

        /* A test of one row is joined as a value, which needs no domain. */
        if (test->traits & (TRAIT_VOLATILE | TRAIT_RETURNS_SET) || (correlated && has_exactly_one_row(body)))
            return NULL;
        test = unnest_values(opt, &input, test, operand);
        if (scalar->subquery->kind == SUBQUERY_ALL) {
            test = scalar_not(opt->pool, test);
            negated = !negated;
        }
        if (correlated)
            body = peel_projections(opt, body, &test);
    }

    Decorrelated rows = decorrelate(opt, body, input);
    if (!rows.expr)
        return NULL;
    if (test && negated)
        add_not_false(opt, &rows.conjuncts, test,
                      bitset_union(opt->arena, input->props.not_null, rows.expr->props.not_null));
    else if (test)
        conjuncts_add(opt, &rows.conjuncts, test);
    return build_join(opt, negated ? JOIN_ANTI : JOIN_SEMI, input, rows.expr, build_and(opt, rows.conjuncts));
}

/* Conjuncts without subqueries go first, so that a subquery is not evaluated for rows that they drop. */
static const Expr *unnest_filter(Optimizer *opt, const Expr *input, const Scalar *predicate)
{
    ScalarList conjuncts =
        scalar_conjuncts(opt->pool, scalar_simplify_filter(opt->pool, predicate, input->props.not_null));
    ScalarList plain = { 0 };

    for (uint32_t i = 0; i < conjuncts.count; i++)
        if (!(conjuncts.items[i]->traits & TRAIT_SUBQUERY))
            vector_push(opt->arena, &plain, conjuncts.items[i]);
    input = build_select_all(opt, input, plain);

    for (uint32_t i = 0; i < conjuncts.count; i++) {
        const Scalar *conjunct = conjuncts.items[i];

        if (!(conjunct->traits & TRAIT_SUBQUERY))
            continue;

        const Expr *joined = join_conjunct(opt, input, conjunct);
        if (!joined) {
            conjunct = unnest_values(opt, &input, conjunct, (ValueContext){ .filtering = true });
            conjunct = join_by_subquery(opt, &input, conjunct, input->props.outputs);
            joined = build_select(opt, input, conjunct);
        }
        input = joined;
    }
    return input;
}

/* A subquery in the condition of any other join moves to the side that it depends on, if that is one. */
static const Expr *unnest_join_condition(Optimizer *opt, const Expr *join)
{
    const Expr *left = expr_input(join, 0);
    const Expr *right = expr_input(join, 1);
    ScalarList conjuncts = scalar_conjuncts(opt->pool, join->predicate);
    ScalarList on = { 0 };

    if (join->join_kind == JOIN_INNER)
        return unnest_filter(opt, build_join(opt, JOIN_INNER, left, right, scalar_bool(opt->pool, true)),
                             join->predicate);
    for (uint32_t i = 0; i < conjuncts.count; i++) {
        const Scalar *conjunct = conjuncts.items[i];
        ValueContext context = { .filtering = true, .conditional = true, .hidden = left->props.outputs };

        if (conjunct->traits & TRAIT_SUBQUERY && !(conjunct->traits & TRAIT_VOLATILE) &&
            join->join_kind != JOIN_FULL && !bitset_overlaps(conjunct->columns, left->props.outputs)) {
            right = unnest_filter(opt, right, conjunct);
            continue;
        }
        conjunct = unnest_values(opt, &right, conjunct, context);
        context.hidden = right->props.outputs;
        conjunct = unnest_values(opt, &left, conjunct, context);

        ColSet both = bitset_union(opt->arena, left->props.outputs, right->props.outputs);
        conjunct = join_by_subquery(opt, &left, conjunct, both);
        vector_push(opt->arena, &on, join_by_subquery(opt, &right, conjunct, both));
    }
    return build_join(opt, join->join_kind, left, right, build_and(opt, on));
}

static const Expr *join_decorrelated(Optimizer *opt, JoinKind kind, const Expr *left, const Expr *right,
                                     const Scalar *predicate)
{
    Decorrelated rows = decorrelate(opt, right, left);

    if (!rows.expr)
        return build_join(opt, kind, left, right, predicate);
    conjuncts_add(opt, &rows.conjuncts, predicate);
    return build_join(opt, kind, left, rows.expr, build_and(opt, rows.conjuncts));
}

/* An aggregate without keys has a row for each row of `left`, as a scalar subquery has a value. */
static const Expr *join_lateral_aggregate(Optimizer *opt, const Expr *left, const Expr *group_by)
{
    PaddedCalls padded = pad_calls(opt, group_by);

    if (!padded.possible)
        return NULL;

    Decorrelated groups = decorrelate_aggregate(
        opt, build_group_by(opt, expr_input(group_by, 0), group_by->columns, padded.calls), left);
    if (!groups.expr)
        return NULL;
    return build_project(opt, build_join(opt, JOIN_LEFT, left, groups.expr, build_and(opt, groups.conjuncts)),
                         padded.corrections);
}

/* The Selects and Projects on top of a lateral input can stand above an inner join instead, and need no
 * domain there. Not over a volatile call, which might then no longer run for each row of `left`. */
static const Expr *cross_join_lateral(Optimizer *opt, const Expr *left, const Expr *right)
{
    bool correlated = bitset_overlaps(right->props.outer, left->props.outputs);
    const Expr *joined = NULL;

    gpos_check_stack(opt->task);
    if (correlated && (right->op == OP_SELECT || right->op == OP_PROJECT) &&
        !(expr_input(right, 0)->props.traits & TRAIT_VOLATILE))
        return build_with_input(opt, right, cross_join_lateral(opt, left, expr_input(right, 0)));
    if (correlated && is_keyless_aggregate(right))
        joined = join_lateral_aggregate(opt, left, right);
    return joined ? joined : join_decorrelated(opt, JOIN_INNER, left, right, scalar_bool(opt->pool, true));
}

static const Expr *unnest_lateral(Optimizer *opt, const Expr *join)
{
    const Expr *left = expr_input(join, 0);
    const Expr *right = expr_input(join, 1);
    bool never_pads =
        join->join_kind == JOIN_LEFT && scalar_is_true(join->predicate) && has_exactly_one_row(right);

    if (join->join_kind == JOIN_INNER || never_pads)
        return build_select(opt, cross_join_lateral(opt, left, right), join->predicate);
    return join_decorrelated(opt, join->join_kind, left, right, join->predicate);
}

static const Expr *unnest_items(Optimizer *opt, const Expr *expr)
{
    const Expr *input = expr_input(expr, 0);
    Expr model = *expr;

    model.items = (ProjectionList){ 0 };
    for (uint32_t i = 0; i < expr->items.count; i++) {
        Projection item = expr->items.items[i];

        item.value = unnest_values(opt, &input, item.value, (ValueContext){ .is_item = true });
        vector_push(opt->arena, &model.items, item);
    }
    model.inputs = one_input(opt, input);
    return build_expr(opt, &model);
}

static const Expr *unnest(Optimizer *opt, const Expr *expr, void *unused)
{
    if (!(expr->props.traits & (TRAIT_SUBQUERY | TRAIT_LATERAL)))
        return expr;

    expr = expr_map_children(opt, expr, unnest, unused);
    if (expr->op == OP_JOIN && join_is_lateral(expr))
        expr = unnest_lateral(opt, expr);
    if (!(expr->props.own_traits & TRAIT_SUBQUERY))
        return expr;
    if (expr->op == OP_SELECT)
        return unnest_filter(opt, expr_input(expr, 0), expr->predicate);
    if (expr->op == OP_JOIN)
        return unnest_join_condition(opt, expr);
    return expr->items.count ? unnest_items(opt, expr) : expr;
}

const Expr *unnest_subqueries(Optimizer *opt, const Expr *tree)
{
    return unnest(opt, tree, NULL);
}
