/* UnionAll, and the Append that runs it. */
#include "gpopt/algebra/behaviour.h"
#include "gpopt/physical/sorted.h"
#include "gpopt/physical/workers.h"

#include <math.h>

static void derive_union(Optimizer *opt, const Expr *expr, Props *props)
{
    props->outputs = columns_as_set(opt, expr->columns);
    props->not_null = BITSET_EMPTY;

    ColList sources = { 0 };
    for (uint32_t i = 0; i < expr->inputs.count; i++)
        for (uint32_t column = 0; column < expr->columns.count; column++)
            vector_push(opt->arena, &sources, expr->sources[i][column]);
    props->reads = columns_as_set(opt, sources);
    for (uint32_t column = 0; column < expr->columns.count; column++) {
        bool never_null = true;

        for (uint32_t i = 0; i < expr->inputs.count && never_null; i++)
            never_null = bitset_has(expr_input(expr, i)->props.not_null, expr->sources[i][column]);
        if (never_null)
            colset_add(opt, &props->not_null, expr->columns.items[column]);
    }
}

static Stats *estimate_union(Optimizer *opt, const Expr *expr, Stats *const *inputs)
{
    (void)opt;
    return stats_union(inputs, expr->sources, expr->inputs.count, expr->columns.items, expr->columns.count);
}

const OperatorOps union_all_operator = { derive_union, .estimate = estimate_union, .runs_as = PLAN_APPEND,
                                         .defines_columns = true };

static const DistributionGoal *goal_for_branch(Memo *memo, const Plan *plan, uint32_t branch, GoalKind kind,
                                               const HashKey *keys, uint32_t key_count)
{
    const Expr *expr = plan_expr(plan);
    HashKeyList renamed = hash_keys_renamed(memo->opt, &plan->group->equivalences, keys, key_count,
                                            expr->columns.items, expr->sources[branch], expr->columns.count);

    return renamed.count == key_count ? goal_with_keys(memo->opt, kind, renamed) : NULL;
}

enum { FOLLOW_FIRST_BRANCH, SPREAD_ALL_BRANCHES, GATHER_ALL_BRANCHES, APPEND_VARIANTS };

static const DistributionGoal *goal_following_first(Memo *memo, const Plan *plan, uint32_t branch)
{
    const DistributionGoal *goal = plan->requirement->distribution;

    if (!branch || goal->kind == GOAL_SINGLE || goal->kind == GOAL_REPLICATED || goal->kind == GOAL_HASHED)
        return goal_for_branch(memo, plan, branch, goal->kind, goal->keys, goal->key_count);

    const Plan *first = plan->inputs[0];
    if (first->distribution.placement != PLACED_SPREAD)
        return goal_plain(first->distribution.placement == PLACED_SINGLE      ? GOAL_SINGLE
                          : first->distribution.placement == PLACED_UNIVERSAL ? GOAL_GROUPED
                                                                              : GOAL_REPLICATED);
    if (goal->kind != GOAL_GROUPED)
        return goal_plain(GOAL_SPREAD);

    Distribution shared =
        plan_renamed_distribution(memo->opt, first, plan_expr(plan)->sources[0], plan_expr(plan)->columns);
    return shared.key_count ? goal_for_branch(memo, plan, branch, GOAL_HASHED, shared.keys, shared.key_count)
                            : NULL;
}

/* Sorting each branch is no better than sorting the union, so one of them must be able to do without. */
static bool merge_may_pay(Memo *memo, const Plan *plan)
{
    const Requirement *required = plan->requirement;

    if (!memo->opt->settings->can.merge_append || required->distribution->kind == GOAL_SPREAD ||
        !bitset_is_subset(required->order->columns, group_props(plan->group)->outputs))
        return false;
    for (uint32_t i = 0; i < plan->physical->input_count; i++) {
        ColId first = member_source_column(plan->physical->member, i, required->order->keys[0].column);

        if (group_may_come_sorted(memo->opt, plan->physical->inputs[i], first, required->read < 1))
            return true;
    }
    return false;
}

/* Any one branch may have all the rows that are read of a merge. */
static void request_merged(Optimizer *opt, const Plan *plan, Request *request)
{
    const Requirement *required = plan->requirement;
    SortKey *keys = arena_copy(opt->arena, required->order->keys, required->order->count * sizeof *keys);
    double rows = required->read * plan->group->rows + 1;

    for (uint32_t i = 0; i < required->order->count; i++)
        keys[i].column = member_source_column(plan->physical->member, request->input, keys[i].column);
    request->requirement.order = order_intern(opt, keys, required->order->count);
    request->requirement.read = read_rounded(rows / plan->physical->inputs[request->input]->rows);
}

static bool append_require(Memo *memo, const Plan *plan, uint32_t step, Request *request)
{
    const DistributionGoal *goal = plan->requirement->distribution;

    if (goal->home != NO_COLUMN || (plan->requirement->order && !step && !merge_may_pay(memo, plan)))
        return false;
    request->requirement.read = plan->requirement->read;
    if (plan->requirement->order)
        request_merged(memo->opt, plan, request);
    if (!memo->opt->settings->can.motions) {
        if (goal_uses_workers(memo, goal) && !plan->physical->parallel)
            request->requirement.distribution = goal;
        return true;
    }
    if (plan->variant == FOLLOW_FIRST_BRANCH) {
        request->requirement.distribution = goal_following_first(memo, plan, step);
        return request->requirement.distribution;
    }
    request->requirement.distribution =
        goal_plain(plan->variant == SPREAD_ALL_BRANCHES ? GOAL_SPREAD : GOAL_SINGLE);
    return goal->kind == GOAL_ANY || goal->kind == GOAL_ONCE;
}

/* Of a union whose branches are spread, each over as many workers as it is worth. */
static Distribution shared_by_branches(const Plan *plan)
{
    Distribution distribution = { PLACED_SPREAD };
    double rows = 0;

    for (uint32_t i = 0; i < plan->physical->input_count; i++) {
        const Plan *input = plan->inputs[i];

        rows += input->group->rows;
        distribution.share += input->group->rows * input->distribution.share;
        if (input->distribution.workers > distribution.workers)
            distribution.workers = input->distribution.workers;
    }
    distribution.share /= rows;
    return distribution;
}

static Distribution taking_turns(const Memo *memo, const Physical *append)
{
    return distribution_among(memo->opt, workers_for_branches(memo->opt, append->input_count));
}

static bool append_deliver(Memo *memo, Plan *plan)
{
    const Expr *expr = plan_expr(plan);
    Distribution *result = &plan->distribution;
    bool on_coordinator = false;
    bool on_segments = false;

    plan->order = plan->requirement->order;
    if (!memo->opt->settings->can.motions && plan->requirement->distribution->kind == GOAL_SPREAD) {
        *result = plan->physical->parallel ? taking_turns(memo, plan->physical) : shared_by_branches(plan);
        plan->rewind = REWIND_NONE;
        return true;
    }
    *result = plan_renamed_distribution(memo->opt, plan->inputs[0], expr->sources[0], expr->columns);
    for (uint32_t i = 0; i < expr->inputs.count; i++) {
        const Plan *input = plan->inputs[i];
        Placement placement = input->distribution.placement;

        on_coordinator |= placement == PLACED_SINGLE;
        on_segments |= placement == PLACED_REPLICATED || placement == PLACED_TAINTED;
        if (placement > result->placement)
            result->placement = placement;
        if (i && result->key_count) {
            const DistributionGoal *same =
                goal_for_branch(memo, plan, i, GOAL_HASHED, result->keys, result->key_count);

            if (!same || !distribution_satisfies(memo->opt, &input->group->equivalences, &input->distribution,
                                                 same, false))
                result->key_count = 0;
        }
    }
    return !(on_coordinator && on_segments);
}

static double append_input_share(const Memo *memo, const Physical *append)
{
    return append->parallel ? taking_turns(memo, append).share : 1;
}

/* Branches that run side by side take no less than the longest of them. */
static double append_cost(Memo *memo, Plan *plan)
{
    double longest = 0;

    for (uint32_t i = 0; i < plan->physical->input_count; i++)
        longest = fmax(longest, plan->inputs[i]->cost.total);
    return fmax(longest - plan->cost.total, 0) + cost_pass(memo_cost_model(memo), plan_volume(plan)) +
           (plan->order ? cost_merge(memo_cost_model(memo), plan->rows, plan->physical->input_count) : 0);
}

const PhysicalOps append_ops = { APPEND_VARIANTS, append_require, append_deliver, append_cost,
                                 append_input_share };
