/* Bottom-up simplification. In a filter, an expression may be replaced by any that is true in the same rows.
 */
#include "naucrates/scalar/call.h"
#include "naucrates/scalar/logic.h"
#include "naucrates/scalar/outcomes.h"
#include "naucrates/scalar/ranges.h"

#include <stdlib.h>

typedef struct Simplifier {
    ScalarPool *pool;
    ColSet not_null;
} Simplifier;

static const Scalar *simplify(const Simplifier *simplifier, const Scalar *scalar, bool filter);

static bool is_null_const(const Scalar *scalar)
{
    return scalar->kind == SCALAR_CONST && datum_is_null(scalar->value);
}

static bool is_never_null(const Simplifier *simplifier, const Scalar *scalar)
{
    return scalar_is_never_null(simplifier->pool, scalar, simplifier->not_null);
}

static const Scalar *constant_for(ScalarPool *pool, const Scalar *scalar, SqlValue value)
{
    Scalar model = { .kind = SCALAR_CONST, .type = scalar->type, .typmod = scalar->typmod, .value = value };

    if (value.kind == DATUM_STRING)
        model.collation = scalar->collation;
    return scalar_intern(pool, &model);
}

/* Arrays stay lists of elements, which is the form that hosts take apart for pruning and index scans. */
static const Scalar *fold(ScalarPool *pool, const Scalar *scalar)
{
    SqlValue value;

    if (!bitset_is_empty(scalar->columns) || scalar->kind == SCALAR_ARRAY ||
        call_is_element(scalar, DXL_ArrayCoerceExpr))
        return scalar;
    /* An argument that is still no constant did not fold, and trying again at each level would be quadratic.
     */
    for (uint32_t i = 0; i < scalar->count; i++)
        if (scalar->args[i]->kind != SCALAR_CONST && scalar->args[i]->kind != SCALAR_ARRAY &&
            scalar->args[i]->kind != SCALAR_ELEMENT)
            return scalar;
    if (!scalar_constant_value(pool, scalar, &value) || value.type != scalar->type ||
        !(datum_is_null(value) || datum_is_encodable(value)))
        return scalar;
    return constant_for(pool, scalar, value);
}

static int by_id(const void *a, const void *b)
{
    uint32_t x = (*(const Scalar *const *)a)->id, y = (*(const Scalar *const *)b)->id;
    return (x > y) - (x < y);
}

static ScalarList sorted_by_id(Arena *arena, ScalarList list)
{
    list.items = arena_copy(arena, list.items, list.count * sizeof *list.items);
    qsort(list.items, list.count, sizeof *list.items, by_id);
    return list;
}

/* The terms that are among the sorted ones, or those that are not. */
static ScalarList select_terms(Arena *arena, ScalarList terms, ScalarList sorted, bool among)
{
    ScalarList selected = { 0 };

    for (uint32_t i = 0; i < terms.count; i++)
        if ((bsearch(&terms.items[i], sorted.items, sorted.count, sizeof *sorted.items, by_id) != NULL) ==
            among)
            vector_push(arena, &selected, terms.items[i]);
    return selected;
}

/* (a AND b) OR (a AND c) => a AND (b OR c) */
static const Scalar *factor_or(ScalarPool *pool, const Scalar *disjunction)
{
    Arena *arena = pool->arena;

    if (disjunction->kind != SCALAR_OR || !scalar_is_repeatable(disjunction))
        return disjunction;

    ScalarList common = scalar_conjuncts(pool, disjunction->args[0]);
    for (uint32_t i = 1; i < disjunction->count && common.count; i++)
        common = select_terms(arena, common,
                              sorted_by_id(arena, scalar_conjuncts(pool, disjunction->args[i])), true);
    if (!common.count)
        return disjunction;

    ScalarList sorted = sorted_by_id(arena, common);
    const Scalar **arms = ARENA_ARRAY(arena, const Scalar *, disjunction->count);
    for (uint32_t i = 0; i < disjunction->count; i++) {
        ScalarList rest = select_terms(arena, scalar_conjuncts(pool, disjunction->args[i]), sorted, false);
        arms[i] = scalar_and(pool, rest.items, rest.count);
    }
    vector_push(arena, &common, scalar_or(pool, arms, disjunction->count));
    return scalar_and(pool, common.items, common.count);
}

static const Scalar *simplify_connective(const Simplifier *simplifier, const Scalar *scalar, bool filter)
{
    ScalarPool *pool = simplifier->pool;
    ScalarList terms = { 0 };

    scalar_flatten(pool->arena, scalar, scalar->kind, &terms);
    for (uint32_t i = 0; i < terms.count; i++)
        terms.items[i] = simplify(simplifier, terms.items[i], filter);
    if (scalar->kind == SCALAR_AND)
        return scalar_and(pool, terms.items, terms.count);
    return factor_or(pool, scalar_or(pool, terms.items, terms.count));
}

static const Scalar *equality_of(ScalarPool *pool, const Scalar *distinct)
{
    return scalar_compare(pool, distinct->op, distinct->collation, distinct->args[0], distinct->args[1]);
}

static const Scalar *simplify_not(const Simplifier *simplifier, const Scalar *operand, bool filter)
{
    ScalarPool *pool = simplifier->pool;
    const Scalar *negated = scalar_not(pool, operand);

    if (negated->kind != SCALAR_NOT || negated->args[0] != operand)
        return simplify(simplifier, negated, filter);
    operand = simplify(simplifier, operand, false);
    /* Only NULL IS NOT DISTINCT FROM NULL passes where = does not. */
    if (filter && operand->kind == SCALAR_DISTINCT && operand->total &&
        (is_never_null(simplifier, operand->args[0]) || is_never_null(simplifier, operand->args[1])))
        return equality_of(pool, operand);
    return scalar_not(pool, operand);
}

/* A branch may stand for the whole only if it has the same type. */
static const Scalar *if_same_type(const Scalar *branch, const Scalar *whole)
{
    return branch->type == whole->type ? branch : whole;
}

static const Scalar *simplify_if(const Scalar *scalar, bool filter)
{
    const Scalar *condition = scalar->args[0], *then = scalar->args[1], *otherwise = scalar->args[2];

    if (scalar->traits & TRAIT_RETURNS_SET)
        return scalar;
    if (condition->kind == SCALAR_CONST)
        return if_same_type(scalar_is_true(condition) ? then : otherwise, scalar);
    if (filter && scalar_is_true(then) && scalar_is_never_true(otherwise))
        return condition;
    if (then == otherwise && !(condition->traits & (TRAIT_VOLATILE | TRAIT_MAY_FAIL)))
        return if_same_type(then, scalar);
    return scalar;
}

static const Scalar *simplify_coalesce(const Simplifier *simplifier, const Scalar *scalar, bool filter)
{
    ScalarList kept = { 0 };

    if (scalar->traits & TRAIT_RETURNS_SET)
        return scalar;
    for (uint32_t i = 0; i < scalar->count; i++) {
        if (!is_null_const(scalar->args[i]))
            vector_push(simplifier->pool->arena, &kept, scalar->args[i]);
        if (is_never_null(simplifier, scalar->args[i]))
            break;
    }
    if (filter && kept.count && scalar_is_never_true(kept.items[kept.count - 1]))
        kept.count--;
    if (!kept.count)
        return scalar_const(simplifier->pool, datum_null(scalar->type));
    if (kept.count == 1 && kept.items[0]->type == scalar->type)
        return kept.items[0];

    Scalar model = *scalar;
    model.count = kept.count;
    return scalar_with_args(simplifier->pool, &model, kept.items);
}

static const Scalar *simplify_test(const Simplifier *simplifier, const Scalar *test, bool filter)
{
    ScalarPool *pool = simplifier->pool;
    const Scalar *operand = test->args[0];
    unsigned outcomes = scalar_outcomes(pool, test, BITSET_EMPTY, simplifier->not_null);

    if (outcomes != OUTCOME_NOT_NULL && scalar_is_repeatable(test))
        return scalar_bool(pool, outcomes == OUTCOME_TRUE);
    if (test->kind != SCALAR_BOOL_TEST)
        return test;

    unsigned passing = outcomes_passing(test);
    if (is_never_null(simplifier, operand))
        passing &= OUTCOME_NOT_NULL;
    else if (!filter)
        return test;
    return passing == OUTCOME_TRUE ? operand : passing == OUTCOME_FALSE ? scalar_not(pool, operand) : test;
}

/* x = x is NULL, not true, when x is NULL. */
static const Scalar *simplify_self_comparison(const Simplifier *simplifier, const Scalar *test, bool filter)
{
    const Scalar *operand = test->args[0];
    bool holds = comparison_orders(test->comparison) & ORDER_EQUAL;

    if (is_never_null(simplifier, operand) || (filter && !holds))
        return scalar_bool(simplifier->pool, holds);
    if (filter && !call_is_row_type(simplifier->pool->catalog, operand->type))
        return scalar_is_not_null(simplifier->pool, operand);
    return test;
}

static const Scalar *simplify_distinct(const Simplifier *simplifier, const Scalar *test)
{
    ScalarPool *pool = simplifier->pool;
    const Scalar *left = test->args[0], *right = test->args[1];

    if (is_null_const(left) || is_null_const(right)) {
        const Scalar *other = is_null_const(left) ? right : left;
        return call_is_row_type(pool->catalog, other->type)
                   ? test
                   : simplify_test(simplifier, scalar_is_not_null(pool, other), false);
    }
    if (left == right && test->comparison == CMP_EQ && scalar_is_repeatable(test))
        return scalar_bool(pool, false);
    if (test->total && is_never_null(simplifier, left) && is_never_null(simplifier, right))
        return scalar_not(pool, equality_of(pool, test));
    return test;
}

static const Scalar *simplify_quantified(const Simplifier *simplifier, const Scalar *test, bool filter)
{
    const Scalar *array = test->args[1];

    if (!scalar_is_repeatable(test))
        return test;
    if (is_null_const(array))
        return scalar_const(simplifier->pool, datum_null(TYPE_BOOL));
    if (array->kind == SCALAR_CONST ? array->value.kind == DATUM_ARRAY && !array->value.array->count
                                    : array->kind == SCALAR_ARRAY && !array->count)
        return scalar_bool(simplifier->pool, test->kind == SCALAR_ALL);
    if (array->kind == SCALAR_ARRAY && !array->number && array->count == 1 && test->operator_md)
        return simplify(
            simplifier,
            scalar_compare(simplifier->pool, test->op, test->collation, test->args[0], array->args[0]),
            filter);
    return test;
}

static const Scalar *simplify_call(const Simplifier *simplifier, const Scalar *call, bool filter)
{
    if (!outcomes_pass_null(call) || !scalar_is_repeatable(call) || call_is_element(call, DXL_HostExpr))
        return call;
    for (uint32_t i = 0; i < call->count; i++)
        if (is_null_const(call->args[i]))
            return constant_for(simplifier->pool, call, datum_null(call->type));
    if (call->kind == SCALAR_COMPARE && call->args[0] == call->args[1] && call->comparison != CMP_OTHER)
        return simplify_self_comparison(simplifier, call, filter);
    return call;
}

/* Does it only matter whether this argument is true? */
static bool is_filter_argument(const Scalar *scalar, uint32_t index, bool filter)
{
    if (scalar->kind == SCALAR_IF)
        return !index || filter;
    if (scalar->kind == SCALAR_BOOL_TEST)
        return scalar->number == TEST_TRUE || scalar->number == TEST_NOT_TRUE;
    return false;
}

static const Scalar *simplify_args(const Simplifier *simplifier, const Scalar *scalar, bool filter)
{
    const Scalar **args = NULL;

    for (uint32_t i = 0; i < scalar->count; i++) {
        const Scalar *arg = simplify(simplifier, scalar->args[i], is_filter_argument(scalar, i, filter));

        if (arg != scalar->args[i] && !args)
            args = arena_copy(simplifier->pool->arena, scalar->args, scalar->count * sizeof *args);
        if (args)
            args[i] = arg;
    }
    return args ? scalar_with_args(simplifier->pool, scalar, args) : scalar;
}

static const Scalar *simplify_top(const Simplifier *simplifier, const Scalar *scalar, bool filter)
{
    switch (scalar->kind) {
    case SCALAR_IF:
        return simplify_if(scalar, filter);
    case SCALAR_COALESCE:
        return simplify_coalesce(simplifier, scalar, filter);
    case SCALAR_IS_NULL:
    case SCALAR_IS_NOT_NULL:
    case SCALAR_BOOL_TEST:
        return simplify_test(simplifier, scalar, filter);
    case SCALAR_DISTINCT:
        return simplify_distinct(simplifier, scalar);
    case SCALAR_ANY:
    case SCALAR_ALL:
        return simplify_quantified(simplifier, scalar, filter);
    default:
        return simplify_call(simplifier, scalar, filter);
    }
}

static const Scalar *simplify(const Simplifier *simplifier, const Scalar *scalar, bool filter)
{
    gpos_check_stack(simplifier->pool->arena->task);
    if (scalar->kind == SCALAR_AND || scalar->kind == SCALAR_OR)
        scalar = simplify_connective(simplifier, scalar, filter);
    else if (scalar->kind == SCALAR_NOT)
        scalar = simplify_not(simplifier, scalar->args[0], filter);
    else if (scalar->count && scalar->kind != SCALAR_SUBQUERY) /* a SubPlan's test must keep its shape */
        scalar = simplify_top(simplifier, fold(simplifier->pool, simplify_args(simplifier, scalar, filter)),
                              filter);
    return filter && is_null_const(scalar) ? scalar_bool(simplifier->pool, false) : scalar;
}

const Scalar *scalar_simplify(ScalarPool *pool, const Scalar *scalar, ColSet not_null)
{
    return simplify(&(Simplifier){ pool, not_null }, scalar, false);
}

const Scalar *scalar_simplify_filter(ScalarPool *pool, const Scalar *predicate, ColSet not_null)
{
    return simplify(&(Simplifier){ pool, not_null }, predicate, true);
}
