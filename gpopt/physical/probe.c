#include "gpopt/physical/probe.h"

#include "gpopt/algebra/keys.h"
#include "gpopt/physical/index.h"

/* A join is searched only if it has more than this many rows for each outer one. */
static const double ROWS_PER_JOINED_PROBE = 4;

static bool can_repeat(const Expr *expr)
{
    bool groups = (expr->op == OP_GROUP_BY && !expr->per_segment) || expr->op == OP_WINDOW;

    return (expr->op == OP_SELECT || expr->op == OP_PROJECT || groups) &&
           !(expr->props.own_traits & (TRAIT_VOLATILE | TRAIT_SUBQUERY | TRAIT_RETURNS_SET));
}

ProbeTarget probe_target(Optimizer *opt, const Group *group)
{
    const Member *member = group_first(group);
    ProbeTarget target = { .columns = group_props(group)->outputs };

    for (; can_repeat(member->expr); member = group_first(member->inputs[0])) {
        if (member->expr->op == OP_GROUP_BY || member->expr->op == OP_WINDOW)
            target.columns =
                bitset_intersect(opt->arena, target.columns, columns_as_set(opt, member->expr->columns));
    }
    if (member->expr->op != OP_GET || !member->expr->table->relation->indexes.count)
        return (ProbeTarget){ 0 };
    /* Outer rows on two segments must not get different answers from their copies of the table. */
    if (opt->settings->can.motions && member->expr->table->policy == POLICY_REPLICATED &&
        !expr_is_repeatable(&group->reference))
        return (ProbeTarget){ 0 };

    target.get = member->expr;
    target.columns = bitset_intersect(opt->arena, target.columns, member->expr->props.outputs);
    return target;
}

/* Conjuncts of the join's predicate on their way down to a table. */
typedef struct Probe {
    Optimizer *opt;
    bool enters_joins; /* and unions */
    ScalarList tested; /* those that came to a stop */
} Probe;

static const Expr *probe_group(Probe *probe, const Group *group, ScalarList conjuncts);

static const Expr *probe_table(Optimizer *opt, const Expr *table, ScalarList conjuncts)
{
    const Scalar *search = build_and(opt, conjuncts);
    Expr get = *table;

    if (!index_serves_join(opt, table, search))
        return NULL;
    get.probed = true;
    get.predicate = scalar_and2(opt->pool, get.predicate, search);
    return build_expr(opt, &get);
}

static bool passes_to_input(Optimizer *opt, const Member *member, uint32_t input, const Scalar *conjunct)
{
    const Expr *expr = member->expr;
    bool groups = expr->op == OP_GROUP_BY || expr->op == OP_WINDOW;
    ColSet own = bitset_intersect(opt->arena, conjunct->columns, expr->props.outputs);

    return bitset_is_subset(own, member_input(member, input)->props.outputs) &&
           (!groups || (bitset_is_subset(own, columns_as_set(opt, expr->columns)) &&
                        predicate_respects_equality(opt, conjunct)));
}

static const Expr *probe_input(Probe *probe, const Member *member, uint32_t input, ScalarList conjuncts)
{
    Optimizer *opt = probe->opt;
    uint32_t tested_before = probe->tested.count;
    ScalarList passing = { 0 };

    for (uint32_t i = 0; i < conjuncts.count; i++)
        vector_push(opt->arena,
                    passes_to_input(opt, member, input, conjuncts.items[i]) ? &passing : &probe->tested,
                    conjuncts.items[i]);

    const Expr *probed = passing.count ? probe_group(probe, member->inputs[input], passing) : NULL;
    if (!probed) {
        probe->tested.count = tested_before;
        return NULL;
    }

    const Expr **inputs = ARENA_ARRAY(opt->arena, const Expr *, member->expr->inputs.count);
    for (uint32_t i = 0; i < member->expr->inputs.count; i++)
        inputs[i] = i == input ? probed : member_input(member, i);
    return build_with_inputs(opt, member->expr, inputs);
}

/* Every branch must have an index. */
static const Expr *probe_branches(Optimizer *opt, const Member *member, ScalarList conjuncts)
{
    const Expr *all = member->expr;
    const Expr **branches = ARENA_ARRAY(opt->arena, const Expr *, all->inputs.count);

    for (uint32_t i = 0; i < all->inputs.count; i++) {
        Substitution sources = substitution_of_columns(opt, all->columns, all->sources[i]);
        const Scalar *search = substitute_in_scalar(opt, build_and(opt, conjuncts), &sources);
        Probe probe = { opt, true };
        const Expr *branch = probe_group(&probe, member->inputs[i], scalar_conjuncts(opt->pool, search));

        if (!branch)
            return NULL;
        branches[i] = build_select_all(opt, branch, probe.tested);
    }
    return build_with_inputs(opt, all, branches);
}

static const Expr *probe_group(Probe *probe, const Group *group, ScalarList conjuncts)
{
    const Member *member = group_first(group);
    const Expr *expr = member->expr;
    const Expr *probed = NULL;

    gpos_check_stack(probe->opt->task);
    if (expr->op == OP_GET)
        return probe_table(probe->opt, expr, conjuncts);
    if (can_repeat(expr))
        return probe_input(probe, member, 0, conjuncts);
    if (!probe->enters_joins || member->subqueries.count || !expr_is_repeatable(&group->reference))
        return NULL;
    if (expr->op == OP_UNION_ALL)
        return probe_branches(probe->opt, member, conjuncts);
    for (uint32_t i = 0; i < expr->inputs.count && !probed; i++)
        if (expr->op == OP_MULTI_JOIN ? expr->kinds[i] == JOIN_INNER
                                      : expr->op == OP_JOIN && expr_passes_filter(expr, i, NO_COLUMN))
            probed = probe_input(probe, member, i, conjuncts);
    return probed;
}

/* An inner join would have been reordered with those in its input, or made to search each branch of a union.
 * Between segments, no Motion could bring the rows of those joins together. */
static bool may_enter_joins(const Optimizer *opt, const Member *join)
{
    return !opt->settings->can.motions && join->expr->join_kind != JOIN_INNER &&
           join->inputs[0]->rows * ROWS_PER_JOINED_PROBE < join->inputs[1]->rows;
}

const Expr *probe_build(Optimizer *opt, const Member *join, uint32_t input, const Scalar **filter)
{
    Probe probe = { opt, may_enter_joins(opt, join) };

    if (!probe.enters_joins && !probe_target(opt, join->inputs[input]).get)
        return NULL;

    const Expr *probed =
        probe_group(&probe, join->inputs[input], scalar_conjuncts(opt->pool, join->expr->predicate));
    *filter = build_and(opt, probe.tested);
    return probed;
}
