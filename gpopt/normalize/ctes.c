/* Decides which CTEs are computed once and shared, and where. */
#include "gpopt/algebra/estimate.h"
#include "gpopt/algebra/setops.h"
#include "gpopt/normalize/passes.h"

#include <math.h>

/* Operators that inlining may copy when a CTE cannot be shared. */
enum { FORCED_COPY_LIMIT = 100000 };

/* A tree that stands twice is shared if it returns at most this share of at least this many rows that it
 * reads. Sharing hides it from the join order and from its readers' indexes, so the gain must be clear. */
static const double SHARED_ROWS_KEPT = 0.05;
static const double SHARED_ROWS_READ = 5000;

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

    Substitution renaming = { 0 };
    for (uint32_t i = 0; i < expr->columns.count; i++)
        substitution_add(opt, &renaming, expr->cte->columns.items[i],
                         column_scalar(opt, expr->columns.items[i]));
    gpos_check_stack(opt->task);
    return inline_chosen(opt, expr_copy(opt, expr->cte->body, &renaming), chosen);
}

static const Expr *inline_everywhere(Optimizer *opt, const Expr *tree, CteList ctes, Bitset chosen)
{
    if (bitset_is_empty(chosen))
        return tree;

    /* A copy renames the columns that a correlated CTE reads, so that CTE must be in the body by then. */
    Bitset correlated = BITSET_EMPTY;
    for (uint32_t i = ctes.count; i-- > 0;) {
        Cte *cte = ctes.items[i];

        if (!bitset_is_empty(correlated))
            cte->body = inline_chosen(opt, cte->body, &correlated);
        if (expr_is_correlated(cte->body))
            correlated = bitset_add(opt->arena, correlated, cte->id);
    }
    for (uint32_t i = 0; i < ctes.count; i++)
        if (!bitset_has(chosen, ctes.items[i]->id))
            ctes.items[i]->body = inline_chosen(opt, ctes.items[i]->body, &chosen);
    return inline_chosen(opt, tree, &chosen);
}

/* These go first and from the inside out, so that a copy of any tree around them renames their outer
 * references. */
static const Expr *inline_correlated_ctes(Optimizer *opt, const Expr *tree)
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

/* A rough cost for a tree that has not been planned, in the cost model's units. */
typedef struct Work {
    Stats *stats;
    double reading;    /* of tables, which a filter above the tree does not reduce */
    double processing; /* which it does */
    double rows_read;
} Work;

static Volume segment_share(Optimizer *opt, const Expr *expr, Stats *stats)
{
    return (Volume){ stats_rows(stats) / opt->settings->segments, columns_width(opt, expr->props.outputs) };
}

/* `bodies` holds the estimates for the CTEs that the tree reads, by id. */
static Work estimate_work(Optimizer *opt, const Expr *expr, const Work *bodies)
{
    const CostModel *model = &opt->settings->cost;
    Stats **inputs = ARENA_ARRAY(opt->arena, Stats *, expr->inputs.count + 1);
    Work work = { 0 };

    gpos_check_stack(opt->task);
    if (expr->op == OP_CONSUMER)
        inputs[0] = bodies[expr->cte->id].stats;
    for (uint32_t i = 0; i < expr->inputs.count; i++) {
        Work input = estimate_work(opt, expr_input(expr, i), bodies);

        inputs[i] = input.stats;
        work.reading += input.reading;
        work.processing += input.processing;
        work.rows_read += input.rows_read;
    }
    work.stats = expr_estimate(opt, expr, inputs);

    Volume output = segment_share(opt, expr, work.stats);
    if (expr->op == OP_GET || expr->op == OP_CONSUMER) {
        Stats *stored = expr->op == OP_GET ? table_estimate(opt, expr) : work.stats;

        work.rows_read += expr->op == OP_GET && expr_has_at_most_one_row(expr) ? 1 : stats_rows(stored);
        work.reading += cost_scan(model, segment_share(opt, expr, stored), output) - model->scan_start;
    } else if (expr->op == OP_JOIN || expr->op == OP_GROUP_BY || expr->op == OP_WINDOW) {
        for (uint32_t i = 0; i < expr->inputs.count; i++)
            work.processing +=
                cost_hash_aggregate(model, segment_share(opt, expr_input(expr, i), inputs[i]),
                                    fmax(expr->columns.count, 1), fmax(expr->items.count, 1), output);
    }
    return work;
}

bool tree_is_worth_sharing(Optimizer *opt, const Expr *tree)
{
    Work work = estimate_work(opt, tree, NULL);

    return work.rows_read >= SHARED_ROWS_READ && stats_rows(work.stats) <= SHARED_ROWS_KEPT * work.rows_read;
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
        Substitution to_body = { 0 };

        for (uint32_t i = 0; i < consumer->columns.count; i++)
            substitution_add(opt, &to_body, consumer->columns.items[i],
                             column_scalar(opt, readers->cte->columns.items[i]));
        filter = substitute_in_scalar(opt, expr->predicate, &to_body);
    }
    vector_push(opt->arena, &readers->filters, filter);
    return expr_map_subqueries(opt, expr, collect_filters, readers);
}

static bool is_cheaper_inlined(Optimizer *opt, const Cte *cte, Work work, ScalarList filters)
{
    const CostModel *model = &opt->settings->cost;
    Volume stored = segment_share(opt, cte->body, work.stats);
    double shared = work.reading + work.processing + cost_materialize(model, stored);
    double inlined = 0;

    for (uint32_t i = 0; i < filters.count; i++) {
        double kept = stats_rows(stats_filter(work.stats, filters.items[i])) / stats_rows(work.stats);

        shared += cost_reread(model, stored) + cost_pass(model, stored);
        inlined += work.reading + work.processing * kept;
    }
    return inlined <= shared;
}

const Expr *inline_ctes_by_cost(Optimizer *opt, const Expr *tree)
{
    CteList ctes = ctes_in_use(opt, tree);
    Work *bodies = ARENA_ARRAY(opt->arena, Work, opt->ctes.count);

    for (uint32_t i = ctes.count; i-- > 0;)
        bodies[ctes.items[i]->id] = estimate_work(opt, ctes.items[i]->body, bodies);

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
            is_cheaper_inlined(opt, cte, bodies[cte->id], readers.filters))
            tree = inline_everywhere(opt, tree, readers_first, bitset_of(opt->arena, cte->id));
        else
            cte->body = build_select(opt, cte->body,
                                     scalar_or(opt->pool, readers.filters.items, readers.filters.count));
    }
    return tree;
}

typedef struct Finder {
    const Cte *cte;
    bool found;
} Finder;

static const Expr *find_consumer(Optimizer *opt, const Expr *expr, void *context)
{
    Finder *finder = context;

    if (finder->found || !(expr->props.traits & TRAIT_CONSUMER))
        return expr;
    if (expr->op == OP_WITH)
        find_consumer(opt, expr->cte->body, finder);
    finder->found |= expr->op == OP_CONSUMER && expr->cte == finder->cte;
    return expr_map_children(opt, expr, find_consumer, finder);
}

static bool reads_cte(Optimizer *opt, const Expr *expr, const Cte *cte)
{
    Finder finder = { cte, false };

    find_consumer(opt, expr, &finder);
    return finder.found;
}

/* The one input that holds every consumer below this operator, or NULL. */
static const Expr *only_reader(Optimizer *opt, const Expr *expr, const Cte *cte)
{
    Finder itself = { cte, expr->op == OP_WITH && reads_cte(opt, expr->cte->body, cte) };
    const Expr *reader = NULL;

    expr_map_subqueries(opt, expr, find_consumer, &itself);
    for (uint32_t i = 0; i < expr->inputs.count && !itself.found; i++) {
        if (!reads_cte(opt, expr_input(expr, i), cte))
            continue;
        if (reader)
            return NULL;
        reader = expr_input(expr, i);
    }
    return reader;
}

/* A correlated input is run again for each outer row, so the With stays above it. */
static const Expr *place_cte(Optimizer *opt, const Expr *expr, Cte *cte)
{
    const Expr *reader = only_reader(opt, expr, cte);

    gpos_check_stack(opt->task);
    if (!reader || expr_is_correlated(reader))
        return build_expr(opt, &(Expr){ .op = OP_WITH, .inputs = one_input(opt, expr), .cte = cte });

    const Expr **inputs = arena_copy(opt->arena, expr->inputs.items, expr->inputs.count * sizeof *inputs);
    for (uint32_t i = 0; i < expr->inputs.count; i++)
        if (inputs[i] == reader)
            inputs[i] = place_cte(opt, reader, cte);
    return build_with_inputs(opt, expr, inputs);
}

const Expr *place_ctes(Optimizer *opt, const Expr *tree)
{
    CteList ctes = ctes_in_use(opt, tree);

    for (uint32_t i = 0; i < ctes.count; i++)
        tree = place_cte(opt, tree, ctes.items[i]);
    return tree;
}
