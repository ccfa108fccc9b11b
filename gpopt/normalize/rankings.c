/* A filter on row_number(), rank() or dense_rank() that keeps only the first rows of each partition. */
#include "gpopt/normalize/passes.h"
#include "gpopt/operators/window.h"
#include "naucrates/scalar/logic.h"
#include "naucrates/scalar/ranges.h"

/* A constant that the filter keeps the column at or below, or -1. */
static int64_t upper_bound(Optimizer *opt, const Scalar *predicate, ColId column)
{
    ValueSet values = scalar_ranges(opt->pool, predicate, column_scalar(opt, column), RANGES_TRUE).values;
    const SqlValue *high = values.count ? &values.ranges[values.count - 1].high.value : NULL;

    return high && high->kind == DATUM_INTEGER ? high->integer : -1;
}

/* row_number() OVER (ORDER BY x) <= n => the same over the first n rows. Any other function,
 * or a PARTITION BY, needs the later rows too. */
const Expr *limit_numbered_rows(Optimizer *opt, const Expr *select)
{
    const Expr *window = expr_input(select, 0);

    if (window->op != OP_WINDOW || window->columns.count || window->items.count != 1 ||
        window->items.items[0].value->op != opt->settings->row_number_function)
        return NULL;

    const Expr *input = expr_input(window, 0);
    int64_t count = upper_bound(opt, select->predicate, window->items.items[0].column);
    if (count < 1 || input->op == OP_LIMIT || expr_has_at_most_one_row(input) || expr_is_correlated(input))
        return NULL;
    input = build_limit(opt, input, window->order, build_int8(opt, count), build_int8(opt, 0));
    return build_with_input(opt, select, build_with_input(opt, window, input));
}

/* The conjunct, or what follows from it, as `rank <= value` or `rank < value`, where the value is the same
 * for all rows and yet no constant. Else NULL. */
static const Scalar *bound_by_parameter(Optimizer *opt, const Expr *window, const Scalar *rank,
                                        const Scalar *conjunct)
{
    if (conjunct->kind != SCALAR_COMPARE || conjunct->traits & (TRAIT_VOLATILE | TRAIT_SUBQUERY))
        return NULL;
    if (conjunct->args[1] == rank)
        conjunct = scalar_commute(opt->pool, conjunct);
    if (!conjunct || conjunct->args[0] != rank)
        return NULL;

    const Scalar *value = conjunct->args[1];
    if (value->kind == SCALAR_CONST || bitset_overlaps(value->columns, window->props.outputs))
        return NULL;
    if (conjunct->comparison == CMP_EQ)
        return scalar_compare_by(opt->pool, CMP_LE, 0, rank, value);
    return conjunct->comparison == CMP_LT || conjunct->comparison == CMP_LE ? conjunct : NULL;
}

static void add_bounds(Optimizer *opt, ScalarList *bounds, const Expr *select, ColId column)
{
    const Scalar *rank = column_scalar(opt, column);
    ScalarList conjuncts = scalar_conjuncts(opt->pool, select->predicate);
    int64_t highest = upper_bound(opt, select->predicate, column);

    if (highest >= 0)
        vector_push(opt->arena, bounds, build_int8_comparison(opt, rank, CMP_LE, build_int8(opt, highest)));
    for (uint32_t i = 0; i < conjuncts.count; i++) {
        const Scalar *bound = bound_by_parameter(opt, expr_input(select, 0), rank, conjuncts.items[i]);

        if (bound)
            vector_push(opt->arena, bounds, bound);
    }
}

/* The conjuncts that a row within the bounds may still fail. No rank is less than 1. */
static ScalarList list_undecided(Optimizer *opt, const Scalar *predicate, const Scalar *bounds, ColSet ranks)
{
    ScalarList conjuncts = scalar_conjuncts(opt->pool, predicate);
    ScalarList undecided = { 0 };

    BITSET_FOREACH (rank, ranks)
        bounds =
            scalar_and2(opt->pool, bounds,
                        build_int8_comparison(opt, column_scalar(opt, rank), CMP_GE, build_int8(opt, 1)));
    for (uint32_t i = 0; i < conjuncts.count; i++)
        if (!scalar_implies(opt->pool, bounds, conjuncts.items[i]))
            vector_push(opt->arena, &undecided, conjuncts.items[i]);
    return undecided;
}

/* rank() OVER w <= n => a Window that leaves each partition at the first row that fails this, as all the
 * later ones would. Its other functions still see the whole partition. A volatile call in them must be made
 * for every row. */
const Expr *stop_window_early(Optimizer *opt, const Expr *select)
{
    const Expr *window = expr_input(select, 0);

    if (!opt->settings->can.run_condition || window->op != OP_WINDOW || window->predicate ||
        window->props.own_traits & TRAIT_VOLATILE)
        return NULL;

    ScalarList bounds = { 0 };
    Substitution to_calls = { 0 };
    ColSet ranks = BITSET_EMPTY;
    for (uint32_t i = 0; i < window->items.count; i++) {
        Projection item = window->items.items[i];

        if (window_ranking(opt, item.value) == RANKING_NONE ||
            !bitset_has(select->predicate->columns, item.column))
            continue;
        add_bounds(opt, &bounds, select, item.column);
        substitution_add(opt, &to_calls, item.column, item.value);
        ranks = bitset_add(opt->arena, ranks, item.column);
    }
    if (!bounds.count)
        return NULL;

    const Scalar *condition = build_and(opt, bounds);
    Expr stopping = *window;
    stopping.predicate = substitute_in_scalar(opt, condition, &to_calls);
    return build_select_all(opt, build_expr(opt, &stopping),
                            list_undecided(opt, select->predicate, condition, ranks));
}
