/* The cheap method: lifts correlated conjuncts to the top of the tree, where they become join conditions. */
#include "gpopt/normalize/decorrelate.h"

#include "gpopt/algebra/keys.h"
#include "gpopt/normalize/passes.h"
#include "gpopt/physical/index.h"
#include "naucrates/scalar/logic.h"

typedef struct PullUp {
    Optimizer *opt;
    ColSet outer;
    const Expr *keyless_root; /* a GroupBy without keys that may lose its row for empty input */
} PullUp;

static const Expr *pull_up(const PullUp *pull, const Expr *expr, ScalarList *lifted);

static const Expr *limit_per_key(Optimizer *opt, const Expr *limit, const Expr *input, ColList keys)
{
    int64_t count = limit_bound(limit->args.items[0], INT64_MAX);
    int64_t offset = limit_bound(limit->args.items[1], 0);
    ScalarList kept = { 0 };

    if (count < 0 || offset < 0)
        return NULL;

    const Scalar *number = column_scalar(opt, build_row_number(opt, &input, keys, limit->order));
    if (offset)
        vector_push(opt->arena, &kept, build_int8_comparison(opt, number, CMP_GT, build_int8(opt, offset)));
    if (count < INT64_MAX - offset)
        vector_push(opt->arena, &kept,
                    build_int8_comparison(opt, number, CMP_LE, build_int8(opt, offset + count)));
    return build_select_all(opt, input, kept);
}

const Expr *apply_per_key(Optimizer *opt, const Expr *expr, const Expr *input, ColList keys)
{
    if (!keys.count)
        return build_with_input(opt, expr, input);
    if (expr->op == OP_LIMIT)
        return limit_per_key(opt, expr, input, keys);

    Expr model = *expr;
    model.inputs = one_input(opt, input);
    model.columns = columns_as_list(
        opt, bitset_union(opt->arena, columns_as_set(opt, expr->columns), columns_as_set(opt, keys)));
    return build_expr(opt, &model);
}

PaddedCalls pad_calls(Optimizer *opt, const Expr *group_by)
{
    PaddedCalls padded = { .possible = true };

    for (uint32_t i = 0; i < group_by->items.count; i++) {
        Projection item = group_by->items.items[i];
        const Scalar *when_empty = aggregate_empty_value(opt, item.value);

        if (!when_empty)
            return (PaddedCalls){ 0 };
        if (datum_is_null(when_empty->value)) {
            vector_push(opt->arena, &padded.calls, item);
            continue;
        }

        const Scalar *computed =
            build_item(opt, &padded.calls, opt->columns.items[item.column].name, item.value);
        vector_push(opt->arena, &padded.corrections,
                    (Projection){ item.column, scalar_coalesce(opt->pool, computed, when_empty) });
    }
    return padded;
}

/* Moves the predicate's correlated conjuncts to *lifted and returns the rest. */
static const Scalar *lift_conjuncts(const PullUp *pull, const Scalar *predicate, ScalarList *lifted)
{
    ScalarPool *pool = pull->opt->pool;
    /* This takes a correlation that every arm of an OR repeats out of it. */
    ScalarList conjuncts = scalar_conjuncts(pool, scalar_simplify_filter(pool, predicate, BITSET_EMPTY));
    ScalarList kept = { 0 };

    for (uint32_t i = 0; i < conjuncts.count; i++) {
        ScalarList *list = bitset_overlaps(conjuncts.items[i]->columns, pull->outer) ? lifted : &kept;

        vector_push(pull->opt->arena, list, conjuncts.items[i]);
    }
    return build_and(pull->opt, kept);
}

static const Expr *pull_up_join(const PullUp *pull, const Expr *join, ScalarList *lifted)
{
    const Expr *left = expr_input(join, 0);
    const Expr *right = expr_input(join, 1);
    const Scalar *predicate = join->predicate;

    if (join->join_kind == JOIN_INNER) {
        right = pull_up(pull, right, lifted);
        predicate = lift_conjuncts(pull, predicate, lifted);
    } else if (join->join_kind == JOIN_FULL || bitset_overlaps(right->props.outer, pull->outer) ||
               bitset_overlaps(predicate->columns, pull->outer)) {
        return NULL;
    }
    left = right ? pull_up(pull, left, lifted) : NULL;
    return left ? build_join(pull->opt, join->join_kind, left, right, predicate) : NULL;
}

static bool can_partition_by(Optimizer *opt, const Scalar *key)
{
    const MdType *type = md_type(opt->catalog, key->type);

    return type && type->operators[CMP_LT] && !(key->traits & TRAIT_MAY_FAIL);
}

/* Lifts `inner = outer` over a GroupBy, Window or Limit by applying that per value of `inner`. */
static const Expr *pull_up_partitioned(const PullUp *pull, const Expr *expr, ScalarList *lifted)
{
    Optimizer *opt = pull->opt;
    ScalarList below = { 0 };
    const Expr *input = pull_up(pull, expr_input(expr, 0), &below);
    ColSet own_keys = columns_as_set(opt, expr->columns);
    ColList keys = { 0 };

    for (uint32_t i = 0; input && i < below.count; i++) {
        const Scalar *conjunct = below.items[i];
        ColSet local = bitset_intersect(opt->arena, conjunct->columns, input->props.outputs);
        Equality equality;

        if (bitset_is_empty(local) ||
            (bitset_is_subset(local, own_keys) && predicate_respects_equality(opt, conjunct))) {
            vector_push(opt->arena, lifted, conjunct);
            continue;
        }
        if (!equality_read_between(opt, conjunct, input->props.outputs, &equality) || !equality.is_default ||
            bitset_overlaps(equality.left->columns, pull->outer) || !can_partition_by(opt, equality.left))
            return NULL;

        const Scalar *operand = operand_unwrap(equality.left);
        ColId key = build_column(opt, &input, operand);
        if (operand->kind != SCALAR_COLUMN) {
            const Scalar *operands[] = { equality.comparison->args[0], equality.comparison->args[1] };

            operands[operands[0] != equality.left] = column_scalar(opt, key);
            if (operand != equality.left)
                return NULL;
            conjunct = scalar_with_args(opt->pool, equality.comparison, operands);
            conjunct = equality.null_safe ? scalar_not(opt->pool, conjunct) : conjunct;
        }
        vector_push(opt->arena, &keys, key);
        vector_push(opt->arena, lifted, conjunct);
    }
    return input ? apply_per_key(opt, expr, input, keys) : NULL;
}

static const Expr *pull_up(const PullUp *pull, const Expr *expr, ScalarList *lifted)
{
    Optimizer *opt = pull->opt;

    gpos_check_stack(opt->task);
    if (!bitset_overlaps(expr->props.outer, pull->outer))
        return expr;
    if (expr->op == OP_JOIN)
        return pull_up_join(pull, expr, lifted);
    if (expr->op == OP_SELECT) {
        const Expr *input = pull_up(pull, expr_input(expr, 0), lifted);

        return input ? build_select(opt, input, lift_conjuncts(pull, expr->predicate, lifted)) : NULL;
    }

    /* Once the conjuncts are above it, the operator also sees rows that no outer row asks for. It must not
     * fail on them. */
    if (bitset_overlaps(expr->props.reads, pull->outer) || expr->props.own_traits & TRAIT_MAY_FAIL)
        return NULL;
    if (expr->op == OP_PROJECT) {
        const Expr *input = pull_up(pull, expr_input(expr, 0), lifted);

        return input ? build_with_input(opt, expr, input) : NULL;
    }
    if (expr->op == OP_WINDOW || expr->op == OP_LIMIT ||
        (expr->op == OP_GROUP_BY && (expr->columns.count || expr == pull->keyless_root)))
        return pull_up_partitioned(pull, expr, lifted);
    return NULL;
}

/* Can the outer values search an index in the tree? `conditions` are those above it that read them. */
static bool searches_index(const PullUp *pull, const Expr *expr, ScalarList conditions)
{
    Optimizer *opt = pull->opt;

    gpos_check_stack(opt->task);
    if (expr->op == OP_GET)
        return conditions.count && index_serves_join(opt, expr, build_and(opt, conditions));
    if (expr->op == OP_UNION_ALL && conditions.count) /* which renames their columns, so hope for the best */
        return true;
    conditions.capacity = 0; /* the caller keeps its list */
    if (expr->predicate && bitset_overlaps(expr->predicate->columns, pull->outer))
        lift_conjuncts(pull, expr->predicate, &conditions);
    for (uint32_t i = 0; i < expr->inputs.count; i++)
        if (searches_index(pull, expr_input(expr, i), conditions))
            return true;
    return false;
}

/* An index join can search this for each outer row just as well. */
static bool is_one_table(const Expr *expr)
{
    while (expr->op == OP_SELECT || expr->op == OP_PROJECT)
        expr = expr_input(expr, 0);
    return expr->op == OP_GET;
}

/* A join computes the tree's groups and limits for all values, and with a domain for all pairs of rows. Run
 * for each outer row, it may stop at the first entries of an index, and not run at all for the rows that
 * nobody reads. Only costs can tell which is better. Between segments, it would need whole tables broadcast.
 */
static bool keeps_correlation(const PullUp *pull, const Expr *tree, bool needs_domain)
{
    Optimizer *opt = pull->opt;

    if (opt->settings->can.motions ||
        !(needs_domain || (!is_one_table(tree) && searches_index(pull, tree, (ScalarList){ 0 }))))
        return false;
    opt->could_keep_correlation = true;
    if (opt->keeps_correlation)
        rule_note_fired(opt, RULE_KEEP_CORRELATION);
    return opt->keeps_correlation;
}

static Decorrelated decorrelate_tree(Optimizer *opt, const Expr *tree, const Expr *outer, bool is_aggregate)
{
    PullUp pull = { opt, outer->props.outputs, is_aggregate ? tree : NULL };
    Decorrelated result = { 0 };

    if (!bitset_overlaps(tree->props.outer, pull.outer))
        return (Decorrelated){ .expr = tree };
    if (tree->props.traits & TRAIT_VOLATILE) /* each outer row gets calls of its own */
        return result;
    if (rule_is_enabled(opt, RULE_PULL_UP_CORRELATION))
        result.expr = pull_up(&pull, tree, &result.conjuncts);

    bool needs_domain = !result.expr;
    if (needs_domain && rule_is_enabled(opt, RULE_JOIN_WITH_DOMAIN))
        result = decorrelate_by_domain(opt, tree, outer, is_aggregate);
    if (!result.expr || keeps_correlation(&pull, tree, needs_domain))
        return (Decorrelated){ 0 };
    rule_note_fired(opt, needs_domain ? RULE_JOIN_WITH_DOMAIN : RULE_PULL_UP_CORRELATION);
    return result;
}

Decorrelated decorrelate(Optimizer *opt, const Expr *tree, const Expr *outer)
{
    return decorrelate_tree(opt, tree, outer, false);
}

Decorrelated decorrelate_aggregate(Optimizer *opt, const Expr *group_by, const Expr *outer)
{
    /* A column that may fail then stands in the calls, where pull_up() sees it. */
    if (rule_is_enabled(opt, PASS_LIFT))
        group_by = lift_fallible_columns(opt, group_by);
    return decorrelate_tree(opt, group_by, outer, true);
}
