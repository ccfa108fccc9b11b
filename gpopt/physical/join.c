/* Where a join's inputs must lie, and what it costs.
 *
 * One input, the anchor, is planned first, and the other is brought to it: whole, or hashed to match. */
#include "gpopt/physical/join.h"

#include "gpopt/physical/workers.h"
#include "naucrates/partition/prune.h"

#include <math.h>

enum {
    BROADCAST_PARTNER, /* the anchor is the outer input, or an outer join's preserved side */
    MATCH_OUTER,       /* the outer input is hashed on some join keys, and the inner on the same */
    MATCH_INNER,       /* the other way round */
    BROADCAST_OUTER,   /* for an inner join whose inner input cannot or should not move */
    JOIN_VARIANTS
};

/* Work that every parallel worker repeats also slows the others: this share of it counts twice. */
static const double REPEATED_WORK_LOSS = 0.5;
/* In units of a Gather's start: a cheaper hash table is built by each worker rather than shared. */
static const double SHARED_TABLE_THRESHOLD = 0.5;

static JoinKind kind_of(const Plan *plan)
{
    return plan_expr(plan)->join_kind;
}

static uint32_t side_of(const Plan *plan, uint32_t input)
{
    return input != plan->physical->join->swapped;
}

static uint32_t anchor_of(const Plan *plan)
{
    if (plan->variant == BROADCAST_PARTNER)
        return kind_of(plan) != JOIN_INNER && plan->physical->join->swapped;
    return plan->variant != MATCH_OUTER;
}

static bool is_worth_broadcasting_outer(const Plan *plan)
{
    const Physical *physical = plan->physical;
    const Plan *outer = physical->inputs[0]->cheapest;

    return physical->join->probes_index ||
           (physical->op == PLAN_NESTED_LOOP && !bitset_is_empty(physical->selections)) ||
           (outer && outer->distribution.placement <= PLACED_REPLICATED);
}

static const DistributionGoal *anchor_goal(Memo *memo, const Plan *plan, uint32_t anchor)
{
    const DistributionGoal *goal = plan->requirement->distribution;
    const DistributionGoal *grouped = plan->physical->join->facts->grouped[side_of(plan, anchor)];
    const Group *input = plan->physical->inputs[anchor];
    const Equivalences *equivalences = &plan->group->equivalences;

    if (plan->variant == BROADCAST_PARTNER && kind_of(plan) == JOIN_FULL)
        return goal_wants_all_together(goal) ? goal
               : goal->kind <= GOAL_ONCE     ? goal_plain(GOAL_GROUPED)
                                             : NULL;
    if (plan->variant == BROADCAST_PARTNER)
        return goal_over(memo->opt, equivalences, goal, input->needed);
    if (goal_wants_all_together(goal))
        return NULL;
    if (plan->variant == BROADCAST_OUTER)
        return kind_of(plan) == JOIN_INNER && is_worth_broadcasting_outer(plan)
                   ? goal_over(memo->opt, equivalences, goal, input->needed)
                   : NULL;
    return grouped->key_count ? goal_within(memo->opt, equivalences, goal, grouped) : NULL;
}

/* The other input, hashed on its own operand of each key that the anchor is hashed on. */
static const DistributionGoal *matching_goal(Optimizer *opt, const Plan *plan, uint32_t anchor)
{
    const Plan *placed = plan->inputs[anchor];
    const DistributionGoal *own = plan->physical->join->facts->grouped[side_of(plan, anchor)];
    const DistributionGoal *other = plan->physical->join->facts->grouped[!side_of(plan, anchor)];
    HashKeyList keys = { 0 };

    for (uint32_t i = 0; i < placed->distribution.key_count; i++) {
        HashKey key = placed->distribution.keys[i];
        int index = hash_key_find(opt, &placed->group->equivalences, key, own->keys, own->key_count);

        if (index < 0)
            return NULL;
        vector_push(opt->arena, &keys, (HashKey){ other->keys[index].term, key.family });
    }
    return keys.count ? goal_with_keys(opt, GOAL_HASHED, keys) : NULL;
}

static const DistributionGoal *partner_goal(Memo *memo, const Plan *plan, uint32_t anchor)
{
    const DistributionGoal *goal = plan->requirement->distribution;
    Placement placement = plan->inputs[anchor]->distribution.placement;

    if (plan->variant == MATCH_OUTER || plan->variant == MATCH_INNER)
        return matching_goal(memo->opt, plan, anchor);
    if (placement == PLACED_UNIVERSAL)
        return goal_wants_all_together(goal) && goal->home == NO_COLUMN ? goal : goal_plain(GOAL_GROUPED);
    return goal_plain(placement == PLACED_SINGLE ? GOAL_SINGLE : GOAL_REPLICATED);
}

/* On a single node. Workers share out the outer rows, and each joins its own to all of the inner ones. So
 * none of them knows which inner rows found no match. */
static const DistributionGoal *local_goal(const Memo *memo, const Plan *plan, uint32_t input)
{
    const DistributionGoal *goal = plan->requirement->distribution;
    const Plan *inner = plan->physical->inputs[1]->cheapest;

    if (goal->kind != GOAL_SPREAD)
        return goal_uses_workers(memo, goal) ? goal : goal_plain(GOAL_ANY);
    if (kind_of(plan) == JOIN_FULL || anchor_of(plan))
        return NULL;
    if (!plan->physical->parallel)
        return input ? goal_plain(GOAL_ANY) : goal;
    return inner && inner->cost.total < SHARED_TABLE_THRESHOLD * memo_cost_model(memo)->motion_start ? NULL
                                                                                                     : goal;
}

/* A search for a single outer row gives the order of its index. Each segment would have a row of its own. */
static bool takes_inner_order(const Memo *memo, const Plan *plan)
{
    const Physical *physical = plan->physical;
    const Order *order = plan->requirement->order;

    return order && physical->join->probes_index && kind_of(plan) == JOIN_INNER &&
           !memo->opt->settings->can.motions &&
           bitset_is_subset(order->columns, physical->inputs[1]->needed) &&
           expr_has_at_most_one_row(&physical->inputs[0]->reference);
}

/* Any other nested loop keeps the order of its outer input, and a merge join has that of its keys. */
static bool require_order(const Memo *memo, const Plan *plan, Request *request)
{
    const Physical *physical = plan->physical;
    const Order *order = plan->requirement->order;

    if (physical->op == PLAN_MERGE_JOIN) {
        request->requirement.order = physical->join->orders[request->input];
        return !order || (kind_of(plan) != JOIN_FULL &&
                          order_satisfies(&plan->group->equivalences, physical->join->orders[0], order));
    }
    if (takes_inner_order(memo, plan)) {
        request->requirement.order = request->input ? order : NULL;
        return true;
    }
    if (!request->input)
        request->requirement.order = order;
    return !order || (physical->op == PLAN_NESTED_LOOP &&
                      bitset_is_subset(order->columns, physical->inputs[0]->needed));
}

/* The share of this input's rows that the join fetches. */
static float read_of_input(const Memo *memo, const Plan *plan, uint32_t input)
{
    const Physical *physical = plan->physical;
    const JoinMethod *method = physical->join;
    JoinKind kind = kind_of(plan);

    if (takes_inner_order(memo, plan))
        return input ? plan->requirement->read : 1;
    /* Every row that the index finds is a match, and one is enough. */
    if (input)
        return (kind == JOIN_SEMI || kind == JOIN_ANTI) && method->probes_index &&
                       scalar_is_true(method->filter)
                   ? read_first_rows(physical->inputs[1], 1)
                   : 1;

    /* How many rows an aggregate's value lets through is a guess, too rough to count on stopping early. */
    bool drops_rows = kind != JOIN_LEFT || method->swapped;
    return drops_rows && group_props(physical->inputs[1])->traits & TRAIT_GROUPS ? 1
                                                                                 : plan->requirement->read;
}

static bool join_require(Memo *memo, const Plan *plan, uint32_t step, Request *request)
{
    const Physical *physical = plan->physical;
    uint32_t anchor = anchor_of(plan);
    Requirement *requirement = &request->requirement;

    request->input = step ? !anchor : anchor;
    if (!require_order(memo, plan, request))
        return false;
    requirement->read = read_of_input(memo, plan, request->input);
    if (request->input != join_selecting_input(physical))
        requirement->selections = physical->selections;
    if (request->input && physical->op == PLAN_NESTED_LOOP && !group_is_correlated(physical->inputs[1]))
        requirement->rewind = bitset_is_empty(physical->selections) || loop_selects_ahead(physical)
                                  ? REWIND_STORED
                                  : REWIND_POSSIBLE;
    if (request->input && physical->op == PLAN_MERGE_JOIN && !group_is_correlated(physical->inputs[1]))
        requirement->rewind = REWIND_STORED; /* it goes back over equal keys */
    requirement->distribution = !memo->opt->settings->can.motions ? local_goal(memo, plan, request->input)
                                : step                            ? partner_goal(memo, plan, anchor)
                                                                  : anchor_goal(memo, plan, anchor);
    return requirement->distribution;
}

static bool join_deliver(Memo *memo, Plan *plan)
{
    JoinKind kind = kind_of(plan);
    const Distribution *left = &plan->inputs[side_of(plan, 0)]->distribution;
    const Distribution *right = &plan->inputs[side_of(plan, 1)]->distribution;

    if (!plan->physical->parallel) /* whose rows are where the outer ones were */
        plan->distribution = right->placement > left->placement ? *right : *left;
    plan->distribution.workers = left->workers > right->workers ? left->workers : right->workers;
    if (kind == JOIN_INNER)
        plan->distribution.home = bitset_union(memo->opt->arena, left->home, right->home);
    else
        plan->distribution.home = kind == JOIN_FULL ? BITSET_EMPTY : left->home;
    if (kind == JOIN_FULL) /* a row padded with NULLs lies where its other half hashed to */
        plan->distribution.key_count = 0;
    if (kind == JOIN_FULL || plan->physical->op == PLAN_HASH_JOIN)
        plan->order = NULL;
    else if (takes_inner_order(memo, plan))
        plan->order = plan->inputs[1]->order;
    return true;
}

/* An empty outer input spares a loop the inner one, but with an empty inner input it still reads the outer.
 * Where the two could change places, that work counts again, by the chance that a few expected rows are
 * none. An aggregate's row is always there, and so, mostly, is one that is asked for by its key. Segments run
 * all their slices at once, so there nothing is spared. */
static double work_in_vain(const Memo *memo, const Plan *plan)
{
    const Group *inner = plan->inputs[1]->group;

    if (memo->opt->settings->can.motions || kind_of(plan) != JOIN_INNER || group_is_correlated(inner) ||
        expr_has_at_most_one_row(group_first(inner)->expr))
        return 0;
    return exp(-inner->rows) * plan->inputs[0]->cost.total;
}

static double loop_cost(const CostModel *model, const Plan *plan)
{
    const Plan *outer = plan->inputs[0];
    const Plan *inner = plan->inputs[1];
    double repeats = fmax(outer->rows - 1, 0) * inner->rescan_cost;

    if (plan->physical->join->probes_index)
        return cost_lateral_loop(model, plan_volume(outer), plan_volume(plan)) + repeats;
    return cost_nested_loop(model, plan_volume(outer), plan_volume(inner),
                            predicate_weight(plan_expr(plan)->predicate), plan_volume(plan)) +
           (inner->rewind == REWIND_STORED ? 0 : repeats);
}

static double join_cost(Memo *memo, Plan *plan)
{
    const CostModel *model = memo_cost_model(memo);
    const Physical *physical = plan->physical;
    const JoinKeys *keys = &physical->join->facts->keys;
    const Plan *inner = plan->inputs[1];
    bool is_repeated =
        plan->distribution.workers && !physical->parallel && !group_is_correlated(inner->group);
    double cost = is_repeated ? REPEATED_WORK_LOSS * inner->cost.total : 0;

    BITSET_FOREACH (id, physical->selections)
        cost +=
            cost_partition_selector(model, plan->inputs[join_selecting_input(physical)]->rows,
                                    partition_leaf_count(memo->selections.items[id].get->table->relation));
    if (!bitset_is_empty(physical->selections) && loop_selects_ahead(physical))
        cost += cost_materialize(model, plan_volume(plan->inputs[0]));
    if (physical->op == PLAN_NESTED_LOOP)
        return cost + loop_cost(model, plan) + work_in_vain(memo, plan);
    return cost + cost_filter(model, plan->rows, keys->others.count) +
           (physical->op == PLAN_HASH_JOIN ? cost_hash_join : cost_merge_join)(
               model, plan_volume(plan->inputs[0]), plan_volume(plan->inputs[1]), keys->keys.count,
               plan_volume(plan));
}

const PhysicalOps join_ops = { JOIN_VARIANTS, join_require, join_deliver, join_cost };
