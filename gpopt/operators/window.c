/* Window. */
#include "gpopt/algebra/behaviour.h"
#include "gpopt/physical/plan.h"

static void derive_window(Optimizer *opt, const Expr *window, Props *props)
{
    colset_add_all(opt, &props->reads, columns_as_set(opt, window->columns));
    props->own_traits |= TRAIT_ORDER_DEPENDENT;
    props_add_bounds(window, -1, props);
    props_add_items(opt, window, props);
}

static Stats *estimate_window(Optimizer *opt, const Expr *window, Stats *const *inputs)
{
    return stats_window(inputs[0], columns_as_set(opt, window->columns), window->items.items,
                        window->items.count);
}

const OperatorOps window_operator = { derive_window, keys_hand_on, estimate_window, .runs_as = PLAN_WINDOW,
                                      .keeps_rows = true };

static bool window_require(Memo *memo, const Plan *plan, uint32_t step, Request *request)
{
    const Expr *expr = plan_expr(plan);
    const Order *order = plan->requirement->order;

    (void)step;
    if (plan->requirement->read < 1 && expr->columns.count)
        request->requirement.read = read_whole_runs(plan, columns_as_set(memo->opt, expr->columns));
    return request_together(memo, plan, expr->columns, false, request) &&
           order_grouping(memo->opt, expr->columns, order, expr->order, &request->requirement.order) &&
           order_satisfies(&plan->group->equivalences, request->requirement.order, order);
}

static double window_cost(Memo *memo, Plan *plan)
{
    const Expr *expr = plan_expr(plan);

    return cost_window(memo_cost_model(memo), plan_volume(plan->inputs[0]),
                       expr->columns.count + (expr->order ? expr->order->count : 0), expr->items.count);
}

const PhysicalOps window_ops = { 1, window_require, NULL, window_cost };
