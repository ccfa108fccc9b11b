/* Window. */
#include "gpopt/operators/window.h"

#include "gpopt/algebra/behaviour.h"
#include "gpopt/physical/plan.h"
#include "naucrates/dxl/frame.h"

#include <math.h>

static bool is_builtin(Optimizer *opt, const Scalar *call, const char *name)
{
    const MdFunction *function = call->op < FIRST_USER_OID ? md_function(opt->catalog, call->op) : NULL;

    return function && !strcmp(function->name, name);
}

Ranking window_ranking(Optimizer *opt, const Scalar *call)
{
    if (call->count || call->type != TYPE_INT8)
        return RANKING_NONE;
    if (call->op == opt->settings->row_number_function)
        return RANKING_ROW_NUMBER;
    if (is_builtin(opt, call, "rank"))
        return RANKING_RANK;
    return is_builtin(opt, call, "dense_rank") ? RANKING_DENSE_RANK : RANKING_NONE;
}

static void derive_window(Optimizer *opt, const Expr *window, Props *props)
{
    colset_add_all(opt, &props->reads, columns_as_set(opt, window->columns));
    props->own_traits |= TRAIT_ORDER_DEPENDENT;
    props_add_bounds(window, -1, props);
    props_add_items(opt, window, props);
}

typedef struct Results {
    Optimizer *opt;
    ProjectionList items;
} Results;

static const Scalar *call_to_column(void *context, const Scalar *scalar)
{
    const Results *results = context;

    for (uint32_t i = 0; i < results->items.count; i++)
        if (results->items.items[i].value == scalar)
            return column_scalar(results->opt, results->items.items[i].column);
    return NULL;
}

static Stats *estimate_window(Optimizer *opt, const Expr *window, Stats *const *inputs)
{
    Stats *all = stats_window(inputs[0], columns_as_set(opt, window->columns), window->items.items,
                              window->items.count);

    if (!window->predicate)
        return all;
    return stats_filter(
        all, scalar_rewrite(opt->pool, window->predicate, call_to_column, &(Results){ opt, window->items }));
}

const OperatorOps window_operator = { derive_window, keys_hand_on, estimate_window, .runs_as = PLAN_WINDOW,
                                      .keeps_rows = true };

/* Must it reach the end of a partition before it can return the first row? */
static bool needs_whole_partition(Optimizer *opt, const Expr *window, const Scalar *call)
{
    return is_builtin(opt, call, "percent_rank") || is_builtin(opt, call, "cume_dist") ||
           is_builtin(opt, call, "ntile") ||
           (window->frame && window_ranking(opt, call) == RANKING_NONE &&
            !strcmp(dxl_frame_boundary(dxl_frame_edges(window->frame).end), "UnboundedFollowing"));
}

/* The share of its one partition that it reads before its predicate fails. The estimate of its rows knows of
 * no ties: a run of them must be finished, and dense_rank() counts each run once. */
static float read_until_stopped(Optimizer *opt, const Plan *plan)
{
    const Expr *window = plan_expr(plan);
    const Group *input = plan->physical->inputs[0];
    double ties =
        input->rows / stats_distinct(input->stats, window->order ? window->order->columns : BITSET_EMPTY);
    double rows = plan->group->rows, most = rows;

    for (uint32_t i = 0; i < window->items.count; i++) {
        const Scalar *call = window->items.items[i].value;
        Ranking ranking = window_ranking(opt, call);

        if (needs_whole_partition(opt, window, call))
            return 1;
        if (ranking != RANKING_ROW_NUMBER)
            most = fmax(most, ranking == RANKING_DENSE_RANK ? rows * ties : rows + ties);
    }
    return read_first_rows(input, most);
}

static bool window_require(Memo *memo, const Plan *plan, uint32_t step, Request *request)
{
    const Expr *expr = plan_expr(plan);
    const Order *order = plan->requirement->order;

    (void)step;
    if (plan->requirement->read < 1 && expr->columns.count)
        request->requirement.read = read_whole_runs(plan, columns_as_set(memo->opt, expr->columns));
    else if (expr->predicate && !expr->columns.count)
        request->requirement.read = read_until_stopped(memo->opt, plan);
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
