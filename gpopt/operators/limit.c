/* Limit. */
#include "gpopt/algebra/behaviour.h"
#include "gpopt/physical/plan.h"

#include <math.h>

/* The share of its input that a Limit is taken to return when its count is not a constant. */
static const double UNKNOWN_LIMIT_SHARE = 0.1;
/* Rows that it returns at most on a single node, where such a count is mostly the size of a page or a batch.
 */
static const double UNKNOWN_LIMIT_ROWS = 100;

static void derive_limit(Optimizer *opt, const Expr *limit, Props *props)
{
    (void)opt;
    props->own_traits |= TRAIT_ORDER_DEPENDENT;
    props_add_bounds(limit, 0, props);
}

static void add_limit_keys(Optimizer *opt, KeyList *keys, const Expr *limit)
{
    if (!limit->per_segment && limit_bound(limit->args.items[0], -1) == 1)
        keys_add(opt, keys, KEY_OF_ONE_ROW);
    keys_hand_on(opt, keys, limit);
}

static Stats *estimate_limit(Optimizer *opt, const Expr *limit, Stats *const *inputs)
{
    Stats *input = inputs[0];
    int64_t count = limit_bound(limit->args.items[0], INT64_MAX);
    double rows = stats_rows(input) - fmax(0, (double)limit_bound(limit->args.items[1], 0));

    if (count < 0)
        return stats_with_rows(input, fmin(rows * UNKNOWN_LIMIT_SHARE,
                                           opt->settings->can.motions ? INFINITY : UNKNOWN_LIMIT_ROWS));
    return stats_with_rows(input,
                           fmin(rows, (double)count * (limit->per_segment ? opt->settings->segments : 1)));
}

const OperatorOps limit_operator = { derive_limit, add_limit_keys, estimate_limit, .runs_as = PLAN_LIMIT,
                                     .keeps_rows = true };

static bool limit_require(Memo *memo, const Plan *plan, uint32_t step, Request *request)
{
    const Expr *expr = plan_expr(plan);
    double skipped = fmax(0, (double)limit_bound(expr->args.items[1], 0));

    (void)step;
    request->requirement.order = expr->order;
    request->requirement.read = limit_only_sorts(expr)
                                    ? plan->requirement->read
                                    : read_first_rows(plan->physical->inputs[0], plan->group->rows + skipped);
    return order_satisfies(&plan->group->equivalences, expr->order, plan->requirement->order) &&
           request_together(memo, plan, (ColList){ 0 }, expr->per_segment, request);
}

const PhysicalOps limit_ops = { 1, limit_require, plan_runs_where_asked, plan_pass_cost };
