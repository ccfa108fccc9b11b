#include "gpopt/physical/enforcers.h"

#include "gpopt/physical/workers.h"

#include <math.h>

/* Rows below which a Redistribute is not worth a look at its keys' statistics. */
static const double SKEW_THRESHOLD = 1000;

/* Rows below which sorting them all costs less than the search for a partly sorted input. */
static const double INCREMENTAL_SORT_ROWS = 1000;

/* Comparing strings or numerics, against integers; and the share of comparisons that go on to the next key.
 */
static const double VARYING_KEY_WORK = 4;
static const double TIED_SHARE = 0.5;

MotionKind motion_kind(const DistributionGoal *goal)
{
    if (goal->kind == GOAL_REPLICATED)
        return MOTION_BROADCAST;
    if (goal->kind == GOAL_SPREAD)
        return goal->home == NO_COLUMN ? MOTION_RANDOM : MOTION_ROUTED;
    return goal->key_count ? MOTION_REDISTRIBUTE : MOTION_GATHER;
}

bool motion_only_filters(const Plan *motion)
{
    MotionKind kind = motion_kind(motion->requirement->distribution);

    return (kind == MOTION_REDISTRIBUTE || kind == MOTION_RANDOM) &&
           motion->inputs[0]->distribution.placement <= PLACED_REPLICATED;
}

/* Neither an outer reference nor a selector's choice can cross a Motion. A broadcast row has left its home,
 * and only a Gather can merge. */
static bool motion_require(Memo *memo, const Plan *plan, uint32_t step, Request *request)
{
    const Requirement *required = plan->requirement;
    MotionKind kind = motion_kind(required->distribution);

    (void)step;
    request->requirement.order = required->order;
    request->requirement.read = required->read;
    if (!memo->opt->settings->can.motions) {
        if (!workers_may_run(plan->group))
            return false;
        request->requirement.distribution = goal_plain(GOAL_SPREAD);
    }
    return !group_is_correlated(plan->group) && bitset_is_empty(required->selections) &&
           (!required->order || kind == MOTION_GATHER) &&
           (kind != MOTION_BROADCAST || required->distribution->home == NO_COLUMN);
}

/* Few distinct values, or one very common one, leave some segment with more than its share. */
static double busiest_share(Optimizer *opt, const Group *group, const DistributionGoal *goal)
{
    double distinct = 1;
    double top_fraction = 1;

    for (uint32_t i = 0; i < goal->key_count; i++) {
        ColumnStats key = stats_of(group->stats, term_scalar(opt, goal->keys[i].term));

        distinct *= key.distinct;
        top_fraction = fmin(top_fraction, key.top_fraction);
    }
    return fmax(top_fraction, 1 / fmin(distinct, opt->settings->segments));
}

static bool motion_deliver(Memo *memo, Plan *plan)
{
    Optimizer *opt = memo->opt;
    const DistributionGoal *goal = plan->requirement->distribution;
    MotionKind kind = motion_kind(goal);

    plan->distribution = distribution_plain(opt, kind == MOTION_GATHER      ? PLACED_SINGLE
                                                 : kind == MOTION_BROADCAST ? PLACED_REPLICATED
                                                                            : PLACED_SPREAD);
    plan->distribution.keys = goal->keys;
    plan->distribution.key_count = goal->key_count;
    if (kind == MOTION_ROUTED)
        plan->distribution.home = bitset_of(opt->arena, goal->home);
    if (kind == MOTION_REDISTRIBUTE && plan->group->rows > SKEW_THRESHOLD)
        plan->distribution.share = busiest_share(opt, plan->group, goal);
    plan->order = plan->requirement->order;
    plan->rewind = REWIND_NONE;
    plan->has_motion = true;
    if (!opt->settings->can.motions)
        return plan->inputs[0]->distribution.workers;
    return kind != MOTION_GATHER || plan->inputs[0]->distribution.placement != PLACED_SINGLE;
}

static double motion_cost(Memo *memo, Plan *plan)
{
    static const Feature features[] = {
        [MOTION_GATHER] = FEATURE_GATHER_MOTION,
        [MOTION_BROADCAST] = FEATURE_BROADCAST_MOTION,
        [MOTION_REDISTRIBUTE] = FEATURE_REDISTRIBUTE_MOTION,
        [MOTION_RANDOM] = FEATURE_RANDOM_MOTION,
        [MOTION_ROUTED] = FEATURE_ROUTED_MOTION,
    };
    const CostModel *model = memo_cost_model(memo);
    MotionKind kind = motion_kind(plan->requirement->distribution);
    Volume sent = plan_volume(plan->inputs[0]);

    plan->cost.penalties += optimizer_discourages(memo->opt, features[kind]) +
                            (plan->order && optimizer_discourages(memo->opt, FEATURE_GATHER_MERGE));
    if (motion_only_filters(plan))
        return cost_filter(model, sent.rows, 1);
    if (kind == MOTION_GATHER)
        return cost_gather(model, sent, plan_volume(plan));
    if (kind != MOTION_BROADCAST)
        return cost_redistribute(model, sent, plan_volume(plan));
    plan->cost.penalties += plan->group->rows > memo->opt->settings->broadcast_threshold;
    return cost_broadcast(model, sent, plan_volume(plan));
}

const PhysicalOps motion_ops = { 1, motion_require, motion_deliver, motion_cost };

static bool sort_require(Memo *memo, const Plan *plan, uint32_t step, Request *request)
{
    (void)memo, (void)step;
    request->requirement.distribution = plan->requirement->distribution;
    return true;
}

static bool sort_deliver(Memo *memo, Plan *plan)
{
    (void)memo;
    plan->order = plan->requirement->order;
    if (!group_is_correlated(plan->group))
        plan->rewind = REWIND_STORED;
    return true;
}

/* A key is compared only where those before it tie. */
static double comparison_work(Optimizer *opt, const Plan *sort)
{
    double work = 0;
    double reached = 1;

    for (uint32_t i = 0; i < sort->order->count; i++) {
        const MdType *type = md_type(opt->catalog, column_scalar(opt, sort->order->keys[i].column)->type);

        work += reached * (type && type->length > 0 ? 1 : VARYING_KEY_WORK);
        reached *= TIED_SHARE;
    }
    return work;
}

static double sort_cost(Memo *memo, Plan *plan)
{
    plan->cost.penalties += optimizer_discourages(memo->opt, FEATURE_SORT);
    return cost_sort(memo_cost_model(memo), plan_volume(plan->inputs[0]), comparison_work(memo->opt, plan));
}

const PhysicalOps sort_ops = { 1, sort_require, sort_deliver, sort_cost };

uint32_t sort_presorted_keys(const Plan *sort)
{
    return order_common_keys(&sort->group->equivalences, sort->inputs[0]->order, sort->requirement->order);
}

/* An input that is sorted by the first key needs only each run sorted, and no run that is never read. */
static bool incremental_sort_require(Memo *memo, const Plan *plan, uint32_t step, Request *request)
{
    const Requirement *required = plan->requirement;

    if (required->order->count < 2 || plan->group->rows < INCREMENTAL_SORT_ROWS)
        return false;
    request->requirement.order = order_intern(memo->opt, required->order->keys, 1);
    if (required->read < 1)
        request->requirement.read = read_whole_runs(plan, request->requirement.order->columns);
    return sort_require(memo, plan, step, request);
}

static bool incremental_sort_deliver(Memo *memo, Plan *plan)
{
    (void)memo;
    plan->order = plan->requirement->order;
    plan->rewind = plan->rewind ? REWIND_POSSIBLE : REWIND_NONE;
    return plan->inputs[0]->physical->op != PLAN_SORT && sort_presorted_keys(plan) < plan->order->count;
}

static double incremental_sort_cost(Memo *memo, Plan *plan)
{
    const Order *presorted = order_intern(memo->opt, plan->order->keys, sort_presorted_keys(plan));
    double run =
        plan->group->rows * plan->distribution.share / stats_distinct(plan->group->stats, presorted->columns);

    plan->cost.penalties += optimizer_discourages(memo->opt, FEATURE_SORT) ||
                            optimizer_discourages(memo->opt, FEATURE_INCREMENTAL_SORT);
    return cost_incremental_sort(memo_cost_model(memo), plan_volume(plan->inputs[0]),
                                 comparison_work(memo->opt, plan), run);
}

const PhysicalOps incremental_sort_ops = { 1, incremental_sort_require, incremental_sort_deliver,
                                           incremental_sort_cost };

static bool materialize_require(Memo *memo, const Plan *plan, uint32_t step, Request *request)
{
    (void)memo, (void)step;
    request->requirement.distribution = plan->requirement->distribution;
    request->requirement.order = plan->requirement->order;
    return !group_is_correlated(plan->group);
}

static bool materialize_deliver(Memo *memo, Plan *plan)
{
    (void)memo;
    plan->rewind = REWIND_STORED;
    return true;
}

static double materialize_cost(Memo *memo, Plan *plan)
{
    plan->cost.penalties += optimizer_discourages(memo->opt, FEATURE_MATERIALIZE);
    return cost_materialize(memo_cost_model(memo), plan_volume(plan->inputs[0]));
}

const PhysicalOps materialize_ops = { 1, materialize_require, materialize_deliver, materialize_cost };
