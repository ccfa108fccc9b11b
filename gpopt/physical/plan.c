#include "gpopt/physical/plan.h"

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

double predicate_weight(const Scalar *predicate)
{
    if (predicate->kind == SCALAR_AND || predicate->kind == SCALAR_OR)
        return predicate->count;
    return scalar_is_true(predicate) ? 0 : 1;
}
