/* A computed column that may fail waits for the joins and filters that do not read it:
 *
 *     Join(Project(a) n := a.text::int, b)  =>  Project(Join(a, b)) n := a.text::int
 *
 * It then moves into the expressions that use it, where a CASE or a FILTER may guard it. PostgreSQL merges a
 * plain subquery or view into its parent, so its users count on both. */
#include "gpopt/normalize/passes.h"
#include "naucrates/scalar/logic.h"

/* Are these the rows of a FROM clause? What comes of groups or windows, PostgreSQL too computes at once. */
static bool is_from_clause(const Expr *expr)
{
    while (expr->op == OP_SELECT || expr->op == OP_PROJECT)
        expr = expr_input(expr, 0);
    return expr->op == OP_GET || expr->op == OP_JOIN || expr->op == OP_UNION_ALL || expr->op == OP_CONSUMER ||
           expr->op == OP_FUNCTION || (expr->op == OP_VALUES && expr->row_count > 1);
}

/* Where these columns are NULL, is no part that may fail called at all? */
static bool is_idle_when_null(Optimizer *opt, const Scalar *scalar, ColSet columns)
{
    if (!(scalar->traits & TRAIT_MAY_FAIL))
        return true;
    gpos_check_stack(opt->task);
    for (uint32_t i = 0; i < scalar->count; i++)
        if (!is_idle_when_null(opt, scalar->args[i], columns))
            return false;
    return scalar->strict && scalar_is_null_when(opt->pool, scalar, columns);
}

/* A row that an outer join pads must still get a NULL. */
static bool may_lift(Optimizer *opt, const Scalar *value, const Expr *source, bool is_padded)
{
    return value->traits & TRAIT_MAY_FAIL && !(value->traits & (TRAIT_VOLATILE | TRAIT_SUBQUERY)) &&
           (!is_padded || is_idle_when_null(opt, value, source->props.outputs));
}

/* The input without the items that move to *lifted, which are none of `pinned`. */
static const Expr *take_items(Optimizer *opt, const Expr *input, ColSet pinned, bool is_padded,
                              ProjectionList *lifted)
{
    ProjectionList kept = { 0 };

    if (input->op != OP_PROJECT || input->props.own_traits & TRAIT_RETURNS_SET || !is_from_clause(input))
        return input;

    const Expr *source = expr_input(input, 0);
    for (uint32_t i = 0; i < input->items.count; i++) {
        Projection item = input->items.items[i];
        bool moves = !bitset_has(pinned, item.column) && may_lift(opt, item.value, source, is_padded);
        ProjectionList *list = moves ? lifted : &kept;

        vector_push(opt->arena, list, item);
    }
    return kept.count == input->items.count ? input : build_project(opt, source, kept);
}

static const Expr *lift_over(Optimizer *opt, const Expr *expr)
{
    const Expr *inputs[] = { expr_input(expr, 0), expr_input(expr, expr->inputs.count - 1) };
    ColSet pinned = bitset_union(opt->arena, expr->props.reads, inputs[1]->props.outer);
    ProjectionList lifted = { 0 };

    for (uint32_t i = 0; i < expr->inputs.count; i++)
        if (bitset_is_subset(inputs[i]->props.outputs, expr->props.outputs))
            inputs[i] = take_items(opt, inputs[i], pinned, !expr_passes_filter(expr, i, NO_COLUMN), &lifted);
    return build_project(opt, build_with_inputs(opt, expr, inputs), lifted);
}

/* Into the items of a Project or a GroupBy. */
static const Expr *merge_into(Optimizer *opt, const Expr *expr)
{
    ColSet pinned =
        expr->props.own_traits & TRAIT_SUBQUERY ? expr->props.reads : columns_as_set(opt, expr->columns);
    ProjectionList lifted = { 0 };
    const Expr *input = take_items(opt, expr_input(expr, 0), pinned, false, &lifted);

    if (!lifted.count || expr->props.own_traits & TRAIT_RETURNS_SET)
        return expr;

    Substitution values = substitution_of_items(opt, lifted);
    ProjectionList items = expr->op == OP_PROJECT ? lifted : (ProjectionList){ 0 };
    for (uint32_t i = 0; i < expr->items.count; i++) {
        Projection item = expr->items.items[i];

        item.value = substitute_projection(opt, item.value, &values);
        if (!item.value)
            return expr;
        vector_push(opt->arena, &items, item);
    }
    return expr->op == OP_PROJECT ? build_project(opt, input, items)
                                  : build_group_by(opt, input, expr->columns, items);
}

static const Expr *lift_in(Optimizer *opt, const Expr *expr, void *unused)
{
    if (!(expr->props.traits & TRAIT_MAY_FAIL))
        return expr;
    expr = expr_map_children(opt, expr, lift_in, unused);
    if (expr->op == OP_SELECT || expr->op == OP_JOIN)
        return lift_over(opt, expr);
    return expr->op == OP_PROJECT || expr->op == OP_GROUP_BY ? merge_into(opt, expr) : expr;
}

/* Not between segments, where what a Motion carries would change. */
const Expr *lift_fallible_columns(Optimizer *opt, const Expr *tree)
{
    return opt->settings->can.motions ? tree : lift_in(opt, tree, NULL);
}
