/* A subquery that reads nothing from outside is computed once, wherever it stands. So a condition on its
 * value may filter a table before the joins:
 *
 *     Select(Join(a, b)) where a.x = (SELECT ...)  =>  Join(Select(a) where a.x = (SELECT ...), b)
 *
 * Predicate pushdown leaves it alone, since that also copies conditions. A correlated subquery stays: it
 * would run for more rows. A host that can assert has had these turned into joins. */
#include "gpopt/algebra/estimate.h"
#include "gpopt/normalize/passes.h"
#include "gpopt/physical/index.h"

/* An index is worth searching in a table of this many rows, by a column with this many values. */
static const double SEARCHED_ROWS = 1000;
static const double SEARCHED_VALUES = 100;

static bool has_only_constant_subqueries(Optimizer *opt, const Scalar *scalar)
{
    gpos_check_stack(opt->task);
    if (scalar->kind == SCALAR_SUBQUERY)
        return !scalar->count && bitset_is_empty(scalar->subquery->outer);
    for (uint32_t i = 0; i < scalar->count; i++)
        if (scalar->args[i]->traits & TRAIT_SUBQUERY && !has_only_constant_subqueries(opt, scalar->args[i]))
            return false;
    return true;
}

/* A range may well keep most rows. That does no harm only if the index reads them in the order of their
 * storage. */
static bool is_worth_searching(Optimizer *opt, const Expr *get, ColId key, Comparison comparison)
{
    Stats *table = index_leads_with(opt, get, key) ? table_estimate(opt, get) : NULL;

    return table && stats_rows(table) >= SEARCHED_ROWS &&
           stats_distinct(table, bitset_of(opt->arena, key)) >= SEARCHED_VALUES &&
           (comparison == CMP_EQ ||
            stats_is_clustered(opt->catalog, get->table->relation, opt->columns.items[key].place));
}

/* No index condition may hold a subquery, so its value becomes a row that searches the index by a join:
 *
 *     Select(Get a) where a.x = (SELECT ...)  =>  Join(Get a, one row of v := (SELECT ...)) on a.x = v
 *
 * Returns NULL if there is no such index. */
static const Expr *search_by_subquery(Optimizer *opt, const Expr *get, const Scalar *conjunct)
{
    if ((conjunct->kind != SCALAR_COMPARE && conjunct->kind != SCALAR_ANY) ||
        conjunct->comparison == CMP_OTHER || !rule_is_enabled(opt, RULE_SEARCH_BY_SUBQUERY))
        return NULL;

    const Scalar *operands[] = { conjunct->args[0], conjunct->args[1] };
    uint32_t side = bitset_is_empty(operands[0]->columns) ? 0 : 1;
    ColId key = operand_column(operands[!side]);
    if (key == NO_COLUMN || !bitset_is_empty(operands[side]->columns) ||
        !is_worth_searching(opt, get, key, conjunct->comparison))
        return NULL;

    const Expr *row = build_expr(opt, &(Expr){ .op = OP_VALUES, .row_count = 1 });
    operands[side] = column_scalar(opt, build_column(opt, &row, operands[side]));

    const Scalar *condition = scalar_with_args(opt->pool, conjunct, operands);
    if (!index_serves_join(opt, get, condition))
        return NULL;
    rule_note_fired(opt, RULE_SEARCH_BY_SUBQUERY);
    return build_join(opt, JOIN_INNER, get, row, condition);
}

/* The tree with the conjunct applied below its joins or by an index, or else NULL. */
static const Expr *sink(Optimizer *opt, const Expr *tree, const Scalar *conjunct)
{
    gpos_check_stack(opt->task);
    if (tree->op == OP_GET)
        return search_by_subquery(opt, tree, conjunct);
    if (tree->op != OP_JOIN && tree->op != OP_SELECT && tree->op != OP_PROJECT)
        return NULL;
    if (tree->op == OP_SELECT && expr_input(tree, 0)->op == OP_GET && expr_is_correlated(tree))
        return NULL; /* that filter may search an index itself */

    const Expr *inputs[] = { expr_input(tree, 0), expr_input(tree, tree->inputs.count - 1) };
    for (uint32_t i = 0; i < tree->inputs.count; i++) {
        if (!bitset_is_subset(conjunct->columns, inputs[i]->props.outputs) ||
            !expr_passes_filter(tree, i, NO_COLUMN))
            continue;

        const Expr *lower = sink(opt, inputs[i], conjunct);
        if (!lower && tree->op != OP_JOIN)
            return NULL;
        inputs[i] = lower ? lower : build_select(opt, inputs[i], conjunct);
        return build_with_inputs(opt, tree, inputs);
    }
    return NULL;
}

static const Expr *sink_in(Optimizer *opt, const Expr *expr, void *unused)
{
    if (!(expr->props.traits & TRAIT_SUBQUERY))
        return expr;
    expr = expr_map_children(opt, expr, sink_in, unused);
    if (expr->op != OP_SELECT)
        return expr;

    ScalarList conjuncts = scalar_conjuncts(opt->pool, expr->predicate);
    const Expr *input = expr_input(expr, 0);
    ScalarList kept = { 0 };
    for (uint32_t i = 0; i < conjuncts.count; i++) {
        const Scalar *conjunct = conjuncts.items[i];
        bool may_sink = conjunct->traits & TRAIT_SUBQUERY && !(conjunct->traits & TRAIT_VOLATILE) &&
                        !bitset_is_empty(conjunct->columns) && has_only_constant_subqueries(opt, conjunct);
        const Expr *filtered = may_sink ? sink(opt, input, conjunct) : NULL;

        if (filtered)
            input = filtered;
        else
            vector_push(opt->arena, &kept, conjunct);
    }
    return kept.count == conjuncts.count ? expr : build_select_all(opt, input, kept);
}

const Expr *sink_constant_subqueries(Optimizer *opt, const Expr *tree)
{
    return opt->settings->can.assertions ? tree : sink_in(opt, tree, NULL);
}
