/* What is derived once for a whole group. */
#include "gpopt/algebra/estimate.h"
#include "gpopt/algebra/keys.h"
#include "gpopt/rules/hints.h"

bool group_can_select(const Group *group, const Expr *get)
{
    for (uint32_t i = 0; i < group->key_sources.count; i++)
        if (group->key_sources.items[i].get->table == get->table)
            return true;
    return false;
}

static void add_table_keys(Optimizer *opt, Group *group, const Expr *get)
{
    DxlInts places = get->table->relation->partition_columns;

    for (uint32_t i = 0; i < places.count; i++) {
        ColId key = get->table->by_place[places.items[i]]->column;

        vector_push(opt->arena, &group->key_sources, (KeySource){ key, key, get });
    }
}

static void add_union_keys(Optimizer *opt, Group *group, const Member *member, uint32_t input)
{
    const Expr *expr = member->expr;
    KeySourceList sources = member->inputs[input]->key_sources;

    for (uint32_t i = 0; i < sources.count; i++)
        for (uint32_t column = 0; column < expr->columns.count; column++)
            if (terms_are_equivalent(&member->inputs[input]->equivalences, expr->sources[input][column],
                                     sources.items[i].column))
                vector_push(opt->arena, &group->key_sources,
                            (KeySource){ expr->columns.items[column], sources.items[i].key,
                                         sources.items[i].get, sources.items[i].pads });
}

/* The right side of a left, semi or anti join is needed only for the left rows that are kept. */
static void add_matched_keys(Optimizer *opt, Group *group, const Member *join)
{
    KeySourceList sources = join->inputs[1]->key_sources;
    ScalarList conjuncts = scalar_conjuncts(opt->pool, join->expr->predicate);

    for (uint32_t i = 0; i < conjuncts.count; i++) {
        ColId pair[2];

        if (!equality_of_columns(opt, conjuncts.items[i], group_props(join->inputs[0])->outputs, true, pair))
            continue;
        for (uint32_t j = 0; j < sources.count; j++)
            if (sources.items[j].column == pair[1] && key_source_suits(sources.items[j], join->expr))
                vector_push(opt->arena, &group->key_sources,
                            (KeySource){ pair[0], sources.items[j].key, sources.items[j].get,
                                         sources.items[j].pads || join->expr->join_kind != JOIN_SEMI });
    }
}

static void derive_key_sources(Optimizer *opt, Group *group, const Member *member)
{
    const Expr *expr = member->expr;

    if (expr->op == OP_GET)
        add_table_keys(opt, group, expr);
    if (expr->op == OP_JOIN && expr->join_kind != JOIN_INNER && expr->join_kind != JOIN_FULL &&
        member->inputs[1]->key_sources.count && !join_is_lateral(expr))
        add_matched_keys(opt, group, member);
    for (uint32_t input = 0; input < expr->inputs.count; input++) {
        KeySourceList sources = member->inputs[input]->key_sources;

        if (expr->op == OP_UNION_ALL)
            add_union_keys(opt, group, member, input);
        for (uint32_t i = 0; i < sources.count; i++)
            if (expr_passes_filter(expr, input, sources.items[i].column) &&
                key_source_suits(sources.items[i], expr))
                vector_push(opt->arena, &group->key_sources, sources.items[i]);
    }
}

void group_derive(Memo *memo, const Member *member)
{
    Optimizer *opt = memo->opt;
    Group *group = member->group;
    const Expr *expr = member->expr;

    if (!group->stats) {
        Stats **inputs = arena_alloc(opt->arena, member->input_count * sizeof(Stats *));

        for (uint32_t i = 0; i < member->input_count; i++)
            inputs[i] = member->inputs[i]->stats;
        group->stats = expr_estimate(opt, expr, inputs);
        if (opt->hints && (expr->op == OP_JOIN || expr->op == OP_GET) && !group_is_correlated(group))
            group->stats = stats_with_rows(
                group->stats, hints_adjust_rows(opt, expr->props.aliases, stats_rows(group->stats)));
    }
    group->rows = stats_rows(group->stats);
    group->width = columns_width(opt, group->needed);
    group->equivalences =
        equivalences_derive(opt, expr, expr->inputs.count ? &member->inputs[0]->equivalences : NULL,
                            expr->inputs.count > 1 ? &member->inputs[1]->equivalences : NULL, group->needed);
    derive_key_sources(opt, group, member);
}
