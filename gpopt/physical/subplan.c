#include "gpopt/physical/subplan.h"

#include "naucrates/scalar/call.h"

/* Any other operator has this trait from a subquery, whose own plan says whether its copies agree. */
static bool depends_on_order(const Expr *expr)
{
    return (expr->op == OP_LIMIT || expr->op == OP_WINDOW || expr->op == OP_GROUP_BY) &&
           expr->props.own_traits & TRAIT_ORDER_DEPENDENT;
}

/* What is not correlated can be computed once and broadcast instead. Rows that tie in a sort by all their
 * columns are the same, unless equal values can differ, as 1.0 and 1.00 do. */
static bool breaks_ties(Optimizer *opt, const Plan *plan)
{
    SortKey key;

    if (!opt->copies_must_agree || !plan->physical->member || !depends_on_order(plan_expr(plan)) ||
        !group_is_correlated(plan->group))
        return false;
    BITSET_FOREACH (column, plan->physical->inputs[0]->needed)
        if (!order_default_key(opt, column, &key) ||
            !datum_equality_is_identity(column_scalar(opt, column)->type) ||
            !collation_is_deterministic(opt->catalog, key.collation))
            return false;
    return true;
}

void request_break_ties(Memo *memo, const Plan *plan, Requirement *requirement)
{
    Optimizer *opt = memo->opt;
    const Order *order = requirement->order;
    SortKeyList keys = { 0 };

    if (!breaks_ties(opt, plan))
        return;
    for (uint32_t i = 0; order && i < order->count; i++)
        vector_push(opt->arena, &keys, order->keys[i]);
    BITSET_FOREACH (column, plan->physical->inputs[0]->needed) {
        vector_push(opt->arena, &keys, (SortKey){ 0 });
        order_default_key(opt, column, &keys.items[keys.count - 1]);
    }
    requirement->order = order_intern(opt, keys.items, keys.count);
}

void plan_settle_placement(Memo *memo, Plan *plan)
{
    unsigned traits = plan_expr(plan)->props.own_traits;
    Placement *placement = &plan->distribution.placement;

    if (!depends_on_order(plan_expr(plan)) || breaks_ties(memo->opt, plan))
        traits &= ~(unsigned)TRAIT_ORDER_DEPENDENT;
    if (*placement == PLACED_UNIVERSAL && traits & (TRAIT_VOLATILE | TRAIT_SUBQUERY))
        *placement =
            plan->requirement->distribution->kind == GOAL_REPLICATED ? PLACED_REPLICATED : PLACED_SINGLE;
    if (*placement == PLACED_REPLICATED && traits & (TRAIT_VOLATILE | TRAIT_ORDER_DEPENDENT))
        *placement = PLACED_TAINTED;
}

void subplan_require(Memo *memo, const Plan *host, uint32_t index, Requirement *requirement)
{
    const Member *member = host->physical->member;
    SubqueryKind kind = member->subqueries.items[index]->subquery->kind;
    const Group *body = member->inputs[member->input_count - member->subqueries.count + index];
    bool runs_once = !group_is_correlated(body);

    if (memo->opt->settings->can.motions) {
        requirement->distribution =
            goal_plain(host->distribution.placement == PLACED_SINGLE ? GOAL_SINGLE : GOAL_REPLICATED);
        requirement->rewind = runs_once ? REWIND_STORED : REWIND_NONE;
        return;
    }

    if (kind == SUBQUERY_EXISTS)
        requirement->read = read_first_rows(body, 1);

    /* The leader computes a single value before any worker starts, and sends it to them. */
    bool in_leader = (kind != SUBQUERY_ANY && kind != SUBQUERY_ALL) ||
                     host->requirement->distribution->kind == GOAL_SINGLE;
    if (runs_once && in_leader)
        requirement->distribution = goal_plain(GOAL_SINGLE);
}

void subplans_taint(Plan *host)
{
    const Plan **subplans = host->inputs + host->physical->input_count;

    for (uint32_t i = 0; i < physical_subplan_count(host->physical); i++)
        if (host->distribution.placement == PLACED_REPLICATED &&
            subplans[i]->distribution.placement == PLACED_TAINTED)
            host->distribution.placement = PLACED_TAINTED;
}

double subplans_cost(Memo *memo, const Plan *host)
{
    const Physical *physical = host->physical;
    double calls = physical->input_count ? host->inputs[0]->rows : 1;
    double cost = 0;

    for (uint32_t i = 0; i < physical_subplan_count(physical) && calls > 1; i++) {
        const Plan *subplan = host->inputs[physical->input_count + i];

        cost += (calls - 1) * (group_is_correlated(subplan->group)
                                   ? subplan->rescan_cost
                                   : cost_reread(memo_cost_model(memo), plan_volume(subplan)));
    }
    return cost;
}
