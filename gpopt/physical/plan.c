#include "gpopt/physical/plan.h"

#include "gpopt/physical/workers.h"

#include <math.h>

/* What stops early is planned to read this many times the share of its input that it expects to. The rows
 * that a filter passes are seldom spread evenly, and a plan that counts on stopping early is slow when it
 * cannot. Over the many runs of a correlated one, luck evens out. */
static const double EARLY_STOP_CAUTION = 4;

static const struct {
    const char *name;
    const PhysicalOps *ops;
} operators[] = {
#define X(id, name, behaviour, writer) { name, &(behaviour) },
    PHYSICAL_OPERATORS(X)
#undef X
};

const PhysicalOps *physical_ops(PhysicalOperator op)
{
    return operators[op].ops;
}

const char *physical_name(PhysicalOperator op)
{
    return operators[op].name;
}

Physical *physical_add(Memo *memo, const Member *member, PhysicalOperator op)
{
    Physical *physical = arena_alloc(memo->opt->arena, sizeof *physical);

    *physical = (Physical){ op, member, member->inputs, member->input_count - member->subqueries.count };
    vector_push(memo->opt->arena, &member->group->physicals, physical);
    return physical;
}

void physical_uses(Memo *memo, Physical *physical, Feature feature)
{
    physical->penalties += optimizer_discourages(memo->opt, feature);
}

/* Selectors for one table multiply. Of several tables, the best narrowed stands for the whole group. */
double selections_kept(const Memo *memo, Bitset selections)
{
    const Selection *all = memo->selections.items;
    double least = 1;

    BITSET_FOREACH (id, selections) {
        double kept = 1;

        BITSET_FOREACH (other, selections)
            kept *= all[other].get->table == all[id].get->table ? all[other].kept : 1;
        least = kept < least ? kept : least;
    }
    return least;
}

bool plan_satisfies(Memo *memo, const Plan *plan, const Requirement *requirement)
{
    const Equivalences *equivalences = &plan->group->equivalences;

    return plan->rewind >= requirement->rewind &&
           order_satisfies(equivalences, plan->order, requirement->order) &&
           distribution_satisfies(memo->opt, equivalences, &plan->distribution, requirement->distribution,
                                  group_is_correlated(plan->group));
}

bool request_pass_down(Memo *memo, const Plan *plan, Request *request)
{
    const Requirement *required = plan->requirement;
    ColSet columns = plan->physical->inputs[request->input]->needed;

    if (required->order && !bitset_is_subset(required->order->columns, columns))
        return false;
    request->requirement.order = required->order;
    request->requirement.read = required->read;
    request->requirement.distribution =
        goal_over(memo->opt, &plan->group->equivalences, required->distribution, columns);
    return request->requirement.distribution;
}

bool request_together(Memo *memo, const Plan *plan, ColList keys, bool per_segment, Request *request)
{
    const DistributionGoal *goal = plan->requirement->distribution;

    if (!memo->opt->settings->can.motions) {
        if (goal_uses_workers(memo, goal))
            request->requirement.distribution = goal;
        return per_segment || goal->kind != GOAL_SPREAD;
    }
    if (per_segment)
        return goal->kind == GOAL_ANY;
    request->requirement.distribution =
        goal_within(memo->opt, &plan->group->equivalences, goal, goal_grouped_by(memo->opt, keys));
    return request->requirement.distribution && goal->home == NO_COLUMN;
}

float read_first_rows(const Group *group, double count)
{
    double read = (group_is_correlated(group) ? 1 : EARLY_STOP_CAUTION) * count / group->rows;

    return read < 0.5 ? (float)read : 1;
}

float read_rounded(double read)
{
    return (float)fmin(exp2(ceil(log2(read))), 1);
}

float read_whole_runs(const Plan *plan, ColSet columns)
{
    return read_rounded(plan->requirement->read + 1 / stats_distinct(plan->group->stats, columns));
}

bool plan_runs_where_asked(Memo *memo, Plan *plan)
{
    return !plan_expr(plan)->per_segment || plan->distribution.placement == PLACED_SPREAD ||
           !memo->opt->settings->can.motions;
}

double plan_pass_cost(Memo *memo, Plan *plan)
{
    return cost_pass(memo_cost_model(memo), plan_volume(plan));
}

Distribution plan_renamed_distribution(Optimizer *opt, const Plan *input, const ColId *from, ColList to)
{
    Distribution distribution = input->distribution;
    HashKeyList keys = hash_keys_renamed(opt, &input->group->equivalences, distribution.keys,
                                         distribution.key_count, from, to.items, to.count);

    distribution.home = BITSET_EMPTY;
    distribution.keys = keys.items;
    distribution.key_count = keys.count == distribution.key_count ? keys.count : 0;
    return distribution;
}

double predicate_weight(const Scalar *predicate)
{
    if (predicate->kind == SCALAR_AND || predicate->kind == SCALAR_OR)
        return predicate->count;
    return scalar_is_true(predicate) ? 0 : 1;
}
