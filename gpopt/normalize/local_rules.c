/* Rewrites that look at one operator and its inputs. A result may have more columns than the original. */
#include "gpopt/algebra/keys.h"
#include "gpopt/normalize/passes.h"
#include "naucrates/scalar/logic.h"

static bool is_distinct(const Expr *expr)
{
    return expr->op == OP_GROUP_BY && !expr->items.count;
}

/* DISTINCT over columns that hold a key. A nullable UNIQUE column does not count: it may hold many NULLs,
 * which DISTINCT folds into one. */
static const Expr *drop_redundant_distinct(Optimizer *opt, const Expr *group_by)
{
    const Expr *input = expr_input(group_by, 0);

    (void)opt;
    return is_distinct(group_by) && expr_is_unique_on(input, group_by->props.outputs, true) ? input : NULL;
}

/* DISTINCT (a UNION ALL DISTINCT b) => DISTINCT (a UNION ALL b). Not under aggregates, which count rows. */
static const Expr *drop_distinct_below_union(Optimizer *opt, const Expr *group_by)
{
    const Expr *input = expr_input(group_by, 0);

    if (!is_distinct(group_by) || input->op != OP_UNION_ALL)
        return NULL;

    const Expr **branches = ARENA_ARRAY(opt->arena, const Expr *, input->inputs.count);
    for (uint32_t i = 0; i < input->inputs.count; i++) {
        const Expr *branch = expr_input(input, i);
        bool is_union = is_distinct(branch) && expr_input(branch, 0)->op == OP_UNION_ALL;

        branches[i] = is_union ? expr_input(branch, 0) : branch;
    }

    const Expr *bare = build_with_inputs(opt, input, branches);
    return bare == input ? NULL : build_with_input(opt, group_by, bare);
}

static bool ignores_duplicates(Optimizer *opt, const Scalar *call)
{
    const MdType *type = call->count ? md_type(opt->catalog, call->args[0]->type) : NULL;

    return type && (call->op == type->min_aggregate || call->op == type->max_aggregate);
}

static const Scalar *without_needless_distinct(Optimizer *opt, const Scalar *call, void *unused)
{
    Scalar plain = *call;

    (void)unused;
    if (!call->aggregate.distinct || !ignores_duplicates(opt, call))
        return call;
    plain.aggregate.distinct = false;
    return scalar_intern(opt->pool, &plain);
}

/* min(DISTINCT x) => min(x), and likewise max. */
static const Expr *drop_distinct_in_extremum(Optimizer *opt, const Expr *group_by)
{
    const Expr *result = expr_map_scalars(opt, group_by, without_needless_distinct, NULL);

    return result == group_by ? NULL : result;
}

/* A semi join is an inner join, which can be reordered freely, when no row has two matches. */
static const Expr *semi_join_to_inner_join(Optimizer *opt, const Expr *join)
{
    if (join->join_kind != JOIN_SEMI || join->props.own_traits & (TRAIT_VOLATILE | TRAIT_SUBQUERY) ||
        !expr_matches_once(opt, expr_input(join, 1), join->predicate))
        return NULL;
    return build_join(opt, JOIN_INNER, expr_input(join, 0), expr_input(join, 1), join->predicate);
}

/* A join with one row of no columns is a filter. */
static const Expr *drop_join_with_unit(Optimizer *opt, const Expr *join)
{
    for (uint32_t side = 0; side < 2 && join->join_kind == JOIN_INNER; side++) {
        const Expr *unit = expr_input(join, side);

        if (unit->op == OP_VALUES && unit->row_count == 1 && !unit->columns.count)
            return build_select(opt, expr_input(join, !side), join->predicate);
    }
    return NULL;
}

/* LIMIT n over at most one row. An OFFSET would drop that row. */
static const Expr *drop_redundant_limit(Optimizer *opt, const Expr *limit)
{
    (void)opt;
    if (limit_bound(limit->args.items[0], 1) < 1 || limit_bound(limit->args.items[1], 0) != 0)
        return NULL;
    return expr_has_at_most_one_row(expr_input(limit, 0)) ? expr_input(limit, 0) : NULL;
}

static const Scalar *simplify_item(Optimizer *opt, const Scalar *value, void *not_null)
{
    return scalar_simplify(opt->pool, value, *(ColSet *)not_null);
}

static const Expr *fold_projection(Optimizer *opt, const Expr *project)
{
    ColSet not_null = expr_input(project, 0)->props.not_null;
    const Expr *result = expr_map_scalars(opt, project, simplify_item, &not_null);

    return result == project ? NULL : result;
}

/* Two Projects become one if the upper reads nothing of the lower. Set-returning calls in one list advance
 * together instead of multiplying, so they stay apart. */
static const Expr *merge_projections(Optimizer *opt, const Expr *project)
{
    const Expr *lower = expr_input(project, 0);

    if (lower->op != OP_PROJECT || (project->props.own_traits | lower->props.own_traits) & TRAIT_RETURNS_SET)
        return NULL;

    ProjectionList items = lower->items;
    for (uint32_t i = 0; i < lower->items.count; i++)
        if (bitset_has(project->props.reads, lower->items.items[i].column))
            return NULL;
    for (uint32_t i = 0; i < project->items.count; i++)
        vector_push(opt->arena, &items, project->items.items[i]);
    return build_project(opt, expr_input(lower, 0), items);
}

/* Where each of the columns stands among the union's. */
static uint32_t *places_in_union(Optimizer *opt, const Expr *inner, const ColId *columns, uint32_t count)
{
    uint32_t *places = ARENA_ARRAY(opt->arena, uint32_t, count);

    for (uint32_t i = 0; i < count; i++) {
        places[i] = i < inner->columns.count ? i : 0;
        while (inner->columns.items[places[i]] != columns[i])
            places[i] = (places[i] + 1) % inner->columns.count;
    }
    return places;
}

/* (a UNION ALL b) UNION ALL c => one union of three. */
static const Expr *flatten_union(Optimizer *opt, const Expr *expr)
{
    VECTOR(const ColId *) sources = { 0 };
    ExprList inputs = { 0 };

    for (uint32_t i = 0; i < expr->inputs.count; i++) {
        const Expr *input = expr_input(expr, i);

        if (input->op != OP_UNION_ALL) {
            vector_push(opt->arena, &inputs, input);
            vector_push(opt->arena, &sources, expr->sources[i]);
            continue;
        }

        const uint32_t *places = places_in_union(opt, input, expr->sources[i], expr->columns.count);
        for (uint32_t branch = 0; branch < input->inputs.count; branch++) {
            ColId *source = ARENA_ARRAY(opt->arena, ColId, expr->columns.count);

            for (uint32_t column = 0; column < expr->columns.count; column++)
                source[column] = input->sources[branch][places[column]];
            vector_push(opt->arena, &inputs, expr_input(input, branch));
            vector_push(opt->arena, &sources, source);
        }
    }
    return inputs.count == expr->inputs.count ? NULL
                                              : build_union_all(opt, inputs, sources.items, expr->columns);
}

const NormalizeRule local_rules[] = {
    { "drop_redundant_distinct", OP_GROUP_BY, drop_redundant_distinct },
    { "drop_distinct_below_union", OP_GROUP_BY, drop_distinct_below_union },
    { "drop_distinct_in_extremum", OP_GROUP_BY, drop_distinct_in_extremum },
    { "semi_join_to_inner_join", OP_JOIN, semi_join_to_inner_join },
    { "drop_join_with_unit", OP_JOIN, drop_join_with_unit },
    { "drop_redundant_limit", OP_LIMIT, drop_redundant_limit },
    { "limit_numbered_rows", OP_SELECT, limit_numbered_rows },
    { "stop_window_early", OP_SELECT, stop_window_early },
    { "fold_projection", OP_PROJECT, fold_projection },
    { "merge_projections", OP_PROJECT, merge_projections },
    { "flatten_union", OP_UNION_ALL, flatten_union },
    { 0 },
};

static const Expr *apply_at(Optimizer *opt, const Expr *expr)
{
    for (const NormalizeRule *rule = local_rules; rule->name; rule++) {
        const Expr *result =
            rule->root == expr->op && rule_is_enabled(opt, rule->name) ? rule->apply(opt, expr) : NULL;

        if (result) {
            rule_note_change(opt, rule->name, expr, result);
            expr = result;
        }
    }
    return expr;
}

/* Top-down, so that a chain of unions is flattened once and not again at each level. */
static const Expr *apply_below(Optimizer *opt, const Expr *expr, void *unused)
{
    const Expr *before;

    do {
        before = expr;
        expr = apply_at(opt, expr);
    } while (expr != before);
    return expr_map_children(opt, expr, apply_below, unused);
}

const Expr *apply_local_rules(Optimizer *opt, const Expr *tree)
{
    return apply_below(opt, tree, NULL);
}
