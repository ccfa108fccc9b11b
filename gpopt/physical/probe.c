#include "gpopt/physical/probe.h"

#include "gpopt/algebra/keys.h"
#include "gpopt/physical/index.h"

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
        if (member->expr->op == OP_SELECT || member->expr->op == OP_PROJECT)
            continue;
        target.grouped = true;
        target.columns =
            bitset_intersect(opt->arena, target.columns, columns_as_set(opt, member->expr->columns));
    }
    if (member->expr->op != OP_GET || !member->expr->table->relation->indexes.count)
        return (ProbeTarget){
            0
        }; /* Outer rows on two segments must not get different answers from their copies of the table. */
    if (opt->settings->can.motions && member->expr->table->policy == POLICY_REPLICATED &&
        !expr_is_repeatable(&group->reference))
        return (ProbeTarget){ 0 };

    target.get = member->expr;
    target.columns = bitset_intersect(opt->arena, target.columns, member->expr->props.outputs);
    return target;
}

static const Expr *rebuild(Optimizer *opt, const Group *group, const Scalar *search)
{
    const Member *member = group_first(group);

    gpos_check_stack(opt->task);
    if (member->expr->op != OP_GET)
        return build_with_input(opt, member->expr, rebuild(opt, member->inputs[0], search));

    Expr get = *member->expr;
    get.probed = true;
    get.predicate = scalar_and2(opt->pool, get.predicate, search);
    return build_expr(opt, &get);
}

const Expr *probe_build(Optimizer *opt, const Group *group, const Scalar *predicate, const Scalar **filter)
{
    ProbeTarget target = probe_target(opt, group);

    if (!target.get)
        return NULL;

    ColSet computed = bitset_minus(opt->arena, group_props(group)->outputs, target.columns);
    ScalarList conjuncts = scalar_conjuncts(opt->pool, predicate);
    ScalarList searched = { 0 };
    ScalarList tested = { 0 };
    for (uint32_t i = 0; i < conjuncts.count; i++) {
        const Scalar *conjunct = conjuncts.items[i];
        bool moves = !bitset_overlaps(conjunct->columns, computed) &&
                     (!target.grouped || predicate_respects_equality(opt, conjunct));

        vector_push(opt->arena, moves ? &searched : &tested, conjunct);
    }

    const Scalar *search = build_and(opt, searched);
    *filter = build_and(opt, tested);
    return index_serves_join(opt, target.get, search) ? rebuild(opt, group, search) : NULL;
}
