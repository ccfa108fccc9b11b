/* Decides which CTEs are computed once and shared, and inlines the others. */
#include "gpopt/algebra/setops.h"
#include "gpopt/normalize/passes.h"
#include "gpopt/normalize/sharing_cost.h"

/* Operators that inlining may copy when a CTE cannot be shared. */
enum { FORCED_COPY_LIMIT = 100000 };

typedef struct Census {
    CteList finished; /* each after those that it reads */
    Bitset seen;
} Census;

static const Expr *count_consumers(Optimizer *opt, const Expr *expr, void *context)
{
    Census *census = context;

    if (!(expr->props.traits & TRAIT_CONSUMER))
        return expr;
    if (expr->op != OP_CONSUMER)
        return expr_map_children(opt, expr, count_consumers, census);
    if (!bitset_has(census->seen, expr->cte->id)) {
        census->seen = bitset_add(opt->arena, census->seen, expr->cte->id);
        expr->cte->consumer_count = 0;
        count_consumers(opt, expr->cte->body, census);
        vector_push(opt->arena, &census->finished, expr->cte);
    }
    expr->cte->consumer_count++;
    return expr;
}

CteList ctes_in_use(Optimizer *opt, const Expr *tree)
{
    Census census = { 0 };
    CteList ctes = { 0 };

    count_consumers(opt, tree, &census);
    for (uint32_t i = census.finished.count; i-- > 0;)
        vector_push(opt->arena, &ctes, census.finished.items[i]);
    return ctes;
}

/* Replaces the consumers of the chosen CTEs by copies of their bodies. */
static const Expr *inline_chosen(Optimizer *opt, const Expr *expr, void *chosen)
{
    if (!(expr->props.traits & TRAIT_CONSUMER))
        return expr;
    if (expr->op != OP_CONSUMER)
        return expr_map_children(opt, expr, inline_chosen, chosen);
    if (!bitset_has(*(Bitset *)chosen, expr->cte->id))
        return expr;
    if (opt->copied_operators > FORCED_COPY_LIMIT)
        gpos_raise(opt->task, ERROR_LIMIT, "inlining CTEs needs more than %d operators", FORCED_COPY_LIMIT);

    Substitution renaming = substitution_of_columns(opt, expr->cte->columns, expr->columns.items);
    gpos_check_stack(opt->task);
    return inline_chosen(opt, expr_copy(opt, expr->cte->body, &renaming), chosen);
}

static const Expr *inline_everywhere(Optimizer *opt, const Expr *tree, CteList ctes, Bitset chosen)
{
    if (bitset_is_empty(chosen))
        return tree;
    for (uint32_t i = 0; i < ctes.count; i++)
        if (!bitset_has(chosen, ctes.items[i]->id))
            ctes.items[i]->body = inline_chosen(opt, ctes.items[i]->body, &chosen);
    return inline_chosen(opt, tree, &chosen);
}

const Expr *inline_correlated_ctes(Optimizer *opt, const Expr *tree)
{
    CteList ctes = ctes_in_use(opt, tree);
    Bitset chosen = BITSET_EMPTY;

    for (uint32_t i = ctes.count; i-- > 0;) {
        Cte *cte = ctes.items[i];

        if (!bitset_is_empty(chosen))
            cte->body = inline_chosen(opt, cte->body, &chosen);
        if (!expr_is_correlated(cte->body))
            continue;
        if (cte->consumer_count > 1 && cte->body->props.traits & TRAIT_VOLATILE)
            gpos_raise(opt->task, ERROR_UNSUPPORTED,
                       "a volatile CTE with outer references and several readers");
        chosen = bitset_add(opt->arena, chosen, cte->id);
    }
    return bitset_is_empty(chosen) ? tree : inline_chosen(opt, tree, &chosen);
}

const Expr *inline_plain_ctes(Optimizer *opt, const Expr *tree)
{
    tree = inline_correlated_ctes(opt, tree);

    CteList ctes = ctes_in_use(opt, tree);
    Bitset chosen = BITSET_EMPTY;
    bool multiplies = false; /* is a body copied more than once, and the consumers in it with it? */

    for (uint32_t i = 0; i < ctes.count; i++) {
        const Cte *cte = ctes.items[i];
        bool several = cte->consumer_count > 1 || multiplies;
        bool wanted = !several || (cte->consumer_count <= opt->settings->cte_inlining_cutoff &&
                                   expr_is_repeatable(cte->body) && expr_may_copy(opt, cte->body));

        if (wanted && !(cte->body->props.traits & TRAIT_VOLATILE)) {
            chosen = bitset_add(opt->arena, chosen, cte->id);
            multiplies |= cte->consumer_count > 1 && cte->body->props.traits & TRAIT_CONSUMER;
        }
    }
    return inline_everywhere(opt, tree, ctes, chosen);
}

typedef struct Readers {
    const Cte *cte;
    ScalarList filters; /* per consumer, over the CTE's own columns */
} Readers;

static const Expr *collect_filters(Optimizer *opt, const Expr *expr, void *context)
{
    Readers *readers = context;
    const Expr *consumer = expr->op == OP_SELECT ? expr_input(expr, 0) : expr;

    if (!(expr->props.traits & TRAIT_CONSUMER))
        return expr;
    if (consumer->op != OP_CONSUMER || consumer->cte != readers->cte)
        return expr_map_children(opt, expr, collect_filters, readers);

    const Scalar *filter = scalar_bool(opt->pool, true);
    if (consumer != expr && !expr_is_correlated(expr) &&
        !(expr->predicate->traits & (TRAIT_VOLATILE | TRAIT_SUBQUERY | TRAIT_MAY_FAIL))) {
        Substitution to_body = substitution_of_columns(opt, consumer->columns, readers->cte->columns.items);
        filter = substitute_in_scalar(opt, expr->predicate, &to_body);
    }
    vector_push(opt->arena, &readers->filters, filter);
    return expr_map_subqueries(opt, expr, collect_filters, readers);
}

const Expr *inline_ctes_by_cost(Optimizer *opt, const Expr *tree)
{
    CteList ctes = ctes_in_use(opt, tree);
    Work *bodies = ARENA_ARRAY(opt->arena, Work, opt->ctes.count);

    for (uint32_t i = ctes.count; i-- > 0;)
        bodies[ctes.items[i]->id] = tree_estimate_work(opt, ctes.items[i]->body, bodies);

    for (uint32_t i = 0; i < ctes.count; i++) {
        Cte *cte = ctes.items[i];
        CteList readers_first = ctes_in_use(opt, tree);
        Readers readers = { .cte = cte };

        collect_filters(opt, tree, &readers);
        for (uint32_t j = 0; j < readers_first.count; j++)
            collect_filters(opt, readers_first.items[j]->body, &readers);
        if (cte->body->props.traits & TRAIT_VOLATILE || !readers.filters.count)
            continue;
        if (expr_is_repeatable(cte->body) && expr_may_copy(opt, cte->body) &&
            cte_is_cheaper_inlined(opt, cte, bodies[cte->id], readers.filters))
            tree = inline_everywhere(opt, tree, readers_first, bitset_of(opt->arena, cte->id));
        else
            cte->body = build_select(opt, cte->body,
                                     scalar_or(opt->pool, readers.filters.items, readers.filters.count));
    }
    return tree;
}
