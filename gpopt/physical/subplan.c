#include "gpopt/physical/subplan.h"

void plan_settle_placement(Plan *plan)
{
    Operator op = plan_expr(plan)->op;
    unsigned traits = plan_expr(plan)->props.own_traits;
    Placement *placement = &plan->distribution.placement;

    /* Any other has this trait from a subquery, whose own plan says whether its copies agree. */
    if (op != OP_LIMIT && op != OP_WINDOW && op != OP_GROUP_BY)
        traits &= ~(unsigned)TRAIT_ORDER_DEPENDENT;
    if (*placement == PLACED_UNIVERSAL && traits & (TRAIT_VOLATILE | TRAIT_SUBQUERY))
        *placement =
            plan->requirement->distribution->kind == GOAL_REPLICATED ? PLACED_REPLICATED : PLACED_SINGLE;
    if (*placement == PLACED_REPLICATED && traits & (TRAIT_VOLATILE | TRAIT_ORDER_DEPENDENT))
        *placement = PLACED_TAINTED;
}

void subplan_require(Memo *memo, const Plan *host, const Group *body, Requirement *requirement)
{
    requirement->distribution =
        goal_plain(host->distribution.placement == PLACED_SINGLE ? GOAL_SINGLE : GOAL_REPLICATED);
    if (!group_is_correlated(body) && memo->opt->settings->can.motions)
        requirement->rewind = REWIND_STORED;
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
