#include "gpopt/normalize/subquery_value.h"

#include "gpopt/algebra/keys.h"
#include "gpopt/normalize/decorrelate.h"
#include "naucrates/scalar/logic.h"

bool is_keyless_aggregate(const Expr *expr)
{
    return expr->op == OP_GROUP_BY && !expr->columns.count;
}

static bool is_plain_projection(const Expr *expr)
{
    return expr->op == OP_PROJECT && !(expr->props.own_traits & (TRAIT_RETURNS_SET | TRAIT_VOLATILE));
}

bool has_exactly_one_row(const Expr *expr)
{
    while (expr->op == OP_PROJECT && !(expr->props.own_traits & TRAIT_RETURNS_SET))
        expr = expr_input(expr, 0);
    return is_keyless_aggregate(expr) || (expr->op == OP_VALUES && expr->row_count == 1);
}

const Expr *existence_rows(Optimizer *opt, const Expr *body, const Expr *outer)
{
    while (is_plain_projection(body) || body->op == OP_WINDOW ||
           (body->op == OP_GROUP_BY && body->columns.count) ||
           (body->op == OP_LIMIT && limit_bound(body->args.items[0], 1) > 0 &&
            !limit_bound(body->args.items[1], 0)))
        body = expr_input(body, 0);
    if (is_keyless_aggregate(body))
        return build_group_by(opt, body, (ColList){ 0 }, (ProjectionList){ 0 });
    return bitset_overlaps(body->props.outer, outer->props.outputs) || expr_has_at_most_one_row(body)
               ? body
               : build_first_rows(opt, body, 1);
}

const Expr *peel_projections(Optimizer *opt, const Expr *body, const Scalar **value)
{
    for (; is_plain_projection(body); body = expr_input(body, 0)) {
        Substitution items = substitution_of_items(opt, body->items);
        const Scalar *substituted = substitute_projection(opt, *value, &items);

        if (!substituted)
            break;
        *value = substituted;
    }
    return body;
}

/* Also moves a HAVING over one row into the value, which is NULL when that row does not pass. */
static const Expr *peel_to_core(Optimizer *opt, const Expr *body, const Scalar **value)
{
    for (;;) {
        body = peel_projections(opt, body, value);
        if (body->op != OP_SELECT || body->props.own_traits & TRAIT_VOLATILE ||
            !has_exactly_one_row(expr_input(body, 0)))
            return body;
        *value = scalar_if(opt->pool, body->predicate, *value, build_null(opt, (*value)->type));
        body = expr_input(body, 0);
    }
}

static bool attach(Optimizer *opt, const Expr **input, Decorrelated body)
{
    if (!body.expr)
        return false;

    JoinKind kind = !body.conjuncts.count && has_exactly_one_row(body.expr) ? JOIN_INNER : JOIN_LEFT;
    *input = build_join(opt, kind, *input, body.expr, build_and(opt, body.conjuncts));
    return true;
}

/* An outer row without a group gets NULLs from the left join, but count() over no rows is 0. */
static const Scalar *join_aggregate(Optimizer *opt, const Expr **input, const Expr *group_by,
                                    const Scalar *value)
{
    Substitution corrected = { 0 };

    for (uint32_t i = 0; i < group_by->items.count; i++) {
        Projection item = group_by->items.items[i];
        const Scalar *when_empty = aggregate_empty_value(opt, item.value);

        if (!when_empty)
            return NULL;
        if (!datum_is_null(when_empty->value))
            substitution_add(opt, &corrected, item.column,
                             scalar_coalesce(opt->pool, column_scalar(opt, item.column), when_empty));
    }
    if (!attach(opt, input, decorrelate_aggregate(opt, group_by, *input)))
        return NULL;
    return substitute_in_scalar(opt, value, &corrected);
}

/* `value` over a body of at most one row, and NULL when it has none. */
static const Scalar *join_single_row(Optimizer *opt, const Expr **input, const Expr *body,
                                     const Scalar *value)
{
    bool correlated = bitset_overlaps(body->props.outer, (*input)->props.outputs);
    const Scalar *peeled = value;
    const Expr *core = peel_to_core(opt, body, &peeled);

    if (core->op == OP_VALUES && core->row_count == 1 && !core->columns.count)
        return peeled;
    if (correlated) {
        body = core;
        value = peeled;
    }
    if (correlated && is_keyless_aggregate(body))
        return join_aggregate(opt, input, body, value);

    Decorrelated rows = decorrelate(opt, body, *input);
    if (rows.expr && (correlated || !has_exactly_one_row(body)) &&
        (value->traits & TRAIT_MAY_FAIL || !scalar_is_null_when(opt->pool, value, body->props.outputs))) {
        ColId matched = build_column(opt, &rows.expr, scalar_bool(opt->pool, true));

        value = scalar_if(opt->pool, column_scalar(opt, matched), value, build_null(opt, value->type));
    }
    return attach(opt, input, rows) ? value : NULL;
}

/* Adds count(*) to the calls, and returns its column. */
static const Scalar *add_row_count(Optimizer *opt, ProjectionList *calls)
{
    return build_item(opt, calls, "count", build_aggregate(opt, AGGREGATE_COUNT_ROWS, TYPE_INT8, NULL));
}

/* Takes the least of the body's values, and asserts that there was at most one. */
static const Scalar *join_checked_row(Optimizer *opt, const Expr **input, const Expr *body,
                                      const Scalar *value)
{
    static const char *too_many[] = { "Expected no more than one row to be returned by expression" };
    const MdType *type = md_type(opt->catalog, value->type);
    const MdAggregate *least = type ? md_aggregate(opt->catalog, type->min_aggregate) : NULL;
    ProjectionList aggregates = { 0 };

    if (!opt->settings->can.assertions || !least || least->result_type != value->type)
        return NULL;

    const Scalar *count = add_row_count(opt, &aggregates);
    const Scalar *only =
        build_item(opt, &aggregates, "value", build_aggregate(opt, least->oid, value->type, value));
    const Scalar *is_single =
        join_single_row(opt, input, build_group_by(opt, body, (ColList){ 0 }, aggregates),
                        build_int8_comparison(opt, count, CMP_LE, build_int8(opt, 1)));
    if (!is_single)
        return NULL;

    ScalarList conditions = { 0 };
    ColList guarded = { 0 };
    vector_push(opt->arena, &conditions, is_single);
    vector_push(opt->arena, &guarded, only->column);
    *input = build_assert(opt, *input, conditions, (Failure){ "P0003", too_many }, guarded);
    return only;
}

static const Scalar *join_existence(Optimizer *opt, const Expr **input, const Expr *body)
{
    ProjectionList aggregates = { 0 };
    const Scalar *count = add_row_count(opt, &aggregates);

    return join_single_row(opt, input, build_group_by(opt, body, (ColList){ 0 }, aggregates),
                           build_int8_comparison(opt, count, CMP_GT, build_int8(opt, 0)));
}

/* Is the test NULL for some row of the body? A built-in comparison is NULL only for a NULL operand, so
 * two counts answer that for all outer rows. */
static const Scalar *join_null_test(Optimizer *opt, const Expr **input, const Expr *body, const Scalar *test)
{
    ScalarPool *pool = opt->pool;

    if (test->kind != SCALAR_COMPARE || test->comparison == CMP_OTHER ||
        bitset_overlaps(test->args[0]->columns, body->props.outputs) ||
        !bitset_is_subset(test->args[1]->columns, body->props.outputs))
        return join_existence(opt, input, build_select(opt, body, scalar_is_null(pool, test)));

    ProjectionList counts = { 0 };
    const Scalar *rows = add_row_count(opt, &counts);
    const Scalar *values = build_item(opt, &counts, "count",
                                      build_aggregate(opt, AGGREGATE_COUNT_VALUES, TYPE_INT8, test->args[1]));
    const Scalar *null_on_left = scalar_and2(pool, scalar_is_null(pool, test->args[0]),
                                             build_int8_comparison(opt, rows, CMP_GT, build_int8(opt, 0)));
    return join_single_row(opt, input, build_group_by(opt, body, (ColList){ 0 }, counts),
                           scalar_or2(pool, build_int8_comparison(opt, rows, CMP_GT, values), null_on_left));
}

/* ANY is true if the test is true for some row, else NULL if it is NULL for some row, else false. */
static const Scalar *join_any(Optimizer *opt, const Expr **input, const Expr *body, const Scalar *test,
                              bool filtering)
{
    ScalarPool *pool = opt->pool;
    ColSet not_null = bitset_union(opt->arena, (*input)->props.not_null, body->props.not_null);
    bool two_valued = filtering || scalar_is_never_null(pool, test, not_null);

    if (!two_valued && (!expr_is_repeatable(body) || !expr_may_copy(opt, body)))
        return NULL;

    const Scalar *found = join_existence(opt, input, build_select(opt, body, test));
    if (two_valued || !found)
        return found;

    Substitution renaming = { 0 };
    const Expr *copy = expr_copy(opt, body, &renaming);
    const Scalar *unknown = join_null_test(opt, input, copy, substitute_in_scalar(opt, test, &renaming));
    return unknown
               ? scalar_or2(pool, found,
                            scalar_if(pool, unknown, build_null(opt, TYPE_BOOL), scalar_bool(pool, false)))
               : NULL;
}

static const Scalar *join_subquery(Optimizer *opt, const Expr **input, const Scalar *scalar,
                                   ValueContext context)
{
    const Subquery *subquery = scalar->subquery;
    const Expr *body = subquery_body(subquery);
    const Scalar *test = scalar->count ? scalar->args[0] : NULL;
    unsigned traits = body->props.traits | (test ? test->traits : 0);

    /* A join may run the body although the input has no rows. PostgreSQL runs it once, when it is first read.
     */
    context.conditional |= context.is_item && !opt->settings->can.assertions && !expr_is_correlated(body);
    if (bitset_overlaps(scalar->columns, context.hidden) || scalar->traits & TRAIT_CASE_TEST ||
        (context.conditional && traits & (TRAIT_MAY_FAIL | TRAIT_VOLATILE)) ||
        (test && test->traits & (TRAIT_VOLATILE | TRAIT_RETURNS_SET)))
        return NULL;

    if (test && has_exactly_one_row(body))
        return join_single_row(opt, input, body, test);
    switch (subquery->kind) {
    case SUBQUERY_SCALAR:
        if (expr_has_at_most_one_row(body))
            return join_single_row(opt, input, body, column_scalar(opt, subquery->result));
        return context.conditional ? NULL
                                   : join_checked_row(opt, input, body, column_scalar(opt, subquery->result));
    case SUBQUERY_EXISTS:
        return join_existence(opt, input, existence_rows(opt, body, *input));
    case SUBQUERY_ANY:
        return join_any(opt, input, body, test, context.filtering);
    case SUBQUERY_ALL:
        test = join_any(opt, input, body, scalar_not(opt->pool, test), false);
        return test ? scalar_not(opt->pool, test) : NULL;
    }
    return NULL;
}

static ValueContext argument_context(const Scalar *parent, uint32_t index, ValueContext context)
{
    bool connective = parent->kind == SCALAR_AND || parent->kind == SCALAR_OR;
    bool lazy = connective || parent->kind == SCALAR_IF || parent->kind == SCALAR_COALESCE ||
                parent->kind == SCALAR_ELEMENT;

    context.filtering = (connective && context.filtering) || (parent->kind == SCALAR_IF && index == 0);
    context.conditional |= (lazy && index > 0) || parent->kind == SCALAR_SUBQUERY ||
                           (parent->kind == SCALAR_AGGREGATE && parent->aggregate.has_filter);
    return context;
}

const Scalar *unnest_values(Optimizer *opt, const Expr **input, const Scalar *scalar, ValueContext context)
{
    if (!(scalar->traits & TRAIT_SUBQUERY))
        return scalar;
    gpos_check_stack(opt->task);

    const Scalar **args = ARENA_ARRAY(opt->arena, const Scalar *, scalar->count);
    for (uint32_t i = 0; i < scalar->count; i++) {
        ValueContext inner = argument_context(scalar, i, context);

        if (scalar->kind == SCALAR_SUBQUERY)
            inner.hidden = bitset_union(opt->arena, inner.hidden, scalar->subquery->defined);
        /* An ordered-set aggregate's direct arguments are evaluated per group, not per row. */
        bool per_group = scalar->kind == SCALAR_AGGREGATE && scalar->aggregate.direct_count;
        args[i] = per_group ? scalar->args[i] : unnest_values(opt, input, scalar->args[i], inner);
    }
    scalar = scalar_with_args(opt->pool, scalar, args);
    if (scalar->kind != SCALAR_SUBQUERY)
        return scalar;

    const Expr *joined = *input;
    const Scalar *value = join_subquery(opt, &joined, scalar, context);
    if (!value)
        return scalar;
    *input = joined;
    return value;
}
