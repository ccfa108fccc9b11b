#include "gpopt/normalize/passes.h"

typedef const Expr *TreePass(Optimizer *opt, const Expr *tree);

#define PASS_UNNEST "unnest_subqueries"
#define PASS_PUSH "push_predicates"
#define PASS_INLINE "inline_ctes_by_cost"
#define PASS_SINK "sink_constant_subqueries"
#define PASS_SIDEWAYS "filter_groups_sideways"
#define PASS_FUSE "fuse_aggregates"
#define PASS_SHARE "share_repeated_trees"
#define PASS_PRUNE "prune_columns"
#define PASS_GATHER "gather_joins"

const char *normalize_rule_name(uint32_t index)
{
    static const char *const names[] = {
        PASS_UNNEST,
        RULE_PULL_UP_CORRELATION,
        RULE_JOIN_WITH_DOMAIN,
        RULE_KEEP_CORRELATION,
        RULE_JOIN_BY_SUBQUERY,
        PASS_PUSH,
        RULE_INFER_PREDICATES,
        RULE_SIMPLIFY_OUTER_JOIN,
        RULE_LEFT_JOIN_TO_ANTI_JOIN,
        RULE_DETECT_CONTRADICTION,
        PASS_INLINE,
        PASS_LIFT,
        PASS_SINK,
        RULE_SEARCH_BY_SUBQUERY,
        PASS_SIDEWAYS,
        PASS_FUSE,
        PASS_SHARE,
        PASS_PRUNE,
        RULE_REMOVE_UNUSED_JOIN,
        PASS_GATHER,
    };

    if (index < COUNT_OF(names))
        return names[index];
    index -= COUNT_OF(names);
    for (const NormalizeRule *rule = local_rules; rule->name; rule++)
        if (!index--)
            return rule->name;
    return NULL;
}

/* Runs a pass over every CTE in use and over the query. One without a name cannot be switched off. */
static bool run_pass(Optimizer *opt, LogicalQuery *query, const char *name, TreePass *pass)
{
    bool changed = false;

    if (name && !rule_is_enabled(opt, name))
        return false;
    gpos_check_cancelled(opt->task);

    CteList ctes = ctes_in_use(opt, query->root);
    for (uint32_t i = ctes.count + 1; i-- > 0;) {
        const Expr **tree = i ? &ctes.items[i - 1]->body : &query->root;
        const Expr *before = *tree;

        *tree = pass(opt, before);
        changed |= *tree != before;
        if (*tree != before && name)
            rule_note_change(opt, name, before, *tree);
    }
    return changed;
}

ColSet query_needs(Optimizer *opt, const LogicalQuery *query)
{
    return bitset_union(opt->arena, columns_as_set(opt, query->outputs),
                        query->order ? query->order->columns : BITSET_EMPTY);
}

static void prune_query(Optimizer *opt, LogicalQuery *query, bool prune_ctes)
{
    bool enabled = rule_is_enabled(opt, PASS_PRUNE);
    const Expr *before = query->root;

    for (uint32_t i = 0; i < opt->ctes.count; i++) {
        Cte *cte = opt->ctes.items[i];

        cte->used = enabled ? BITSET_EMPTY : bitset_first(opt->arena, cte->columns.count);
    }
    if (!enabled)
        return;
    query->root = prune_columns(opt, query->root, query_needs(opt, query));
    if (query->root != before)
        rule_note_change(opt, PASS_PRUNE, before, query->root);

    CteList ctes = prune_ctes ? ctes_in_use(opt, query->root) : (CteList){ 0 };
    for (uint32_t i = 0; i < ctes.count; i++)
        ctes.items[i]->body = prune_columns(opt, ctes.items[i]->body, cte_used_columns(opt, ctes.items[i]));
}

void normalize_query(Optimizer *opt, LogicalQuery *query)
{
    query->root = inline_plain_ctes(opt, query->root);

    /* A subquery whose value nobody reads must go before it can become a join or an assertion. */
    if (query->root->props.traits & TRAIT_SUBQUERY)
        prune_query(opt, query, false);
    if (!optimizer_discourages(opt, FEATURE_DECORRELATION))
        run_pass(opt, query, PASS_UNNEST, unnest_subqueries);

    run_pass(opt, query, PASS_PUSH, push_predicates);
    const Expr *before = query->root;
    bool changed = run_pass(opt, query, NULL, prepare_full_joins);
    query->root = inline_plain_ctes(opt, query->root);
    if (query->root->props.traits & TRAIT_CONSUMER && rule_is_enabled(opt, PASS_INLINE)) {
        query->root = inline_ctes_by_cost(opt, query->root);
        rule_note_fired(opt, PASS_INLINE);
        changed = true;
    }
    if (changed || query->root != before)
        run_pass(opt, query, PASS_PUSH, push_predicates);

    run_pass(opt, query, PASS_LIFT, lift_fallible_columns);
    run_pass(opt, query, PASS_SINK, sink_constant_subqueries);
    run_pass(opt, query, PASS_SIDEWAYS, filter_groups_sideways);
    run_pass(opt, query, PASS_FUSE, fuse_aggregates);
    run_pass(opt, query, PASS_SHARE, share_repeated_trees);
    prune_query(opt, query, true);
    run_pass(opt, query, NULL, apply_local_rules);
    if (!optimizer_discourages(opt, FEATURE_JOIN_REORDERING))
        run_pass(opt, query, PASS_GATHER, gather_joins);
    query->root = place_ctes(opt, query->root);
}
