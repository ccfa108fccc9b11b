/* The share of rows that pass one condition, where it is more than a comparison with constants. */
#include "naucrates/stats/node.h"

Comparison stats_comparison_of(const Scalar *term)
{
    if (term->comparison == CMP_OTHER && term->operator_md)
        return term->operator_md->comparison;
    return term->comparison;
}

bool stats_match_equality(const Scalar *term, Equality *equality)
{
    bool null_safe = term->kind == SCALAR_NOT && term->args[0]->kind == SCALAR_DISTINCT;

    if (null_safe)
        term = term->args[0];
    else if (term->kind != SCALAR_COMPARE || stats_comparison_of(term) != CMP_EQ)
        return false;
    *equality = (Equality){ term->args[0], term->args[1], null_safe };
    return true;
}

static double share_equal(Stats *stats, Equality equality)
{
    const Profile *left = profile_of(stats, equality.left);
    const Profile *right = profile_of(stats, equality.right);

    if (equality.left == equality.right)
        return equality.null_safe ? 1 : 1 - left->null_fraction;
    if (stats_is_fixed(stats, equality.right))
        return (1 - left->null_fraction) / left->distinct;
    if (stats_is_fixed(stats, equality.left))
        return (1 - right->null_fraction) / right->distinct;
    return profile_join(left, right, equality.null_safe).selectivity;
}

static double share_comparing(Stats *stats, Comparison comparison, const Scalar *a, const Scalar *b)
{
    if (comparison == CMP_OTHER)
        return PRIOR_OPERATOR;
    if (comparison == CMP_EQ)
        return share_equal(stats, (Equality){ a, b, false });

    bool upward = comparison == CMP_LT || comparison == CMP_GE;
    const Profile *left = profile_of(stats, upward ? a : b);
    const Profile *right = profile_of(stats, upward ? b : a);
    double present = (1 - left->null_fraction) * (1 - right->null_fraction);
    double below = 0;

    if (comparison == CMP_NE)
        return at_least(present - share_equal(stats, (Equality){ a, b, false }), present * PRIOR_RARE);
    if (!histogram_chance_below(left->histogram, right->histogram, &below))
        return present * PRIOR_INEQUALITY;
    return present * at_least(comparison == CMP_LT || comparison == CMP_GT ? below : 1 - below, PRIOR_RARE);
}

static double share_of_comparison(Stats *stats, const Scalar *term)
{
    double share = PRIOR_OPERATOR;

    if (term->count == 2 && !selectivity_of_pattern(stats, term, &share))
        share = share_comparing(stats, stats_comparison_of(term), term->args[0], term->args[1]);
    return share;
}

/* `a op ANY (b, c)` is `a op b OR a op c`, and ALL is the AND. */
static double share_of_quantified(Stats *stats, const Scalar *term)
{
    Comparison comparison = stats_comparison_of(term);
    bool any = term->kind == SCALAR_ANY;
    /* No two elements equal one value, so their shares add up. Other tests may pass together. */
    bool exclusive = comparison == (any ? CMP_EQ : CMP_NE);
    double undecided = 1;
    ScalarList elements;

    if (!scalar_array_elements(stats->pool, term->args[1], &elements)) {
        double decided =
            exclusive ? PRIOR_ELEMENTS / profile_of(stats, term->args[0])->distinct : PRIOR_TRUTH;

        decided = at_most(decided, PRIOR_TRUTH);
        return any ? decided : 1 - decided;
    }
    for (uint32_t i = 0; i < elements.count && undecided > 0; i++) {
        const Scalar *operands[] = { term->args[0], elements.items[i] };
        Scalar test = *term;

        test.args = operands;

        double share = share_of_comparison(stats, &test);
        double decided = any ? share : 1 - share;
        undecided -= exclusive ? decided : decided * undecided;
    }
    return any ? 1 - undecided : undecided;
}

static double share_of_bool_test(Stats *stats, const Scalar *term)
{
    double unknown = profile_of(stats, term->args[0])->null_fraction;
    double truth = stats_selectivity(stats, term->args[0]);

    switch ((BoolTest)term->number) {
    case TEST_TRUE:
        return truth;
    case TEST_NOT_TRUE:
        return 1 - truth;
    case TEST_FALSE:
        return 1 - truth - unknown;
    case TEST_NOT_FALSE:
        return truth + unknown;
    case TEST_UNKNOWN:
        return at_least(unknown, PRIOR_RARE);
    default:
        return 1 - unknown;
    }
}

static double share_of_disjunction(Stats *stats, const Scalar *term)
{
    double passed = 0;

    for (uint32_t i = 0; i < term->count; i++)
        passed += (1 - passed) * stats_selectivity(stats, term->args[i]);
    return passed;
}

static double share_of_case(Stats *stats, const Scalar *term)
{
    double taken = stats_selectivity(stats, term->args[0]);

    return taken * stats_selectivity(stats, term->args[1]) +
           (1 - taken) * stats_selectivity(stats, term->args[2]);
}

bool selectivity_is_stated(const Scalar *term)
{
    return term->origin && dxl_attr(term->origin, ATTR_Selectivity) &&
           dxl_oid(term->origin, ATTR_OperatorMdid) == term->op;
}

double selectivity_of_term(Stats *stats, const Scalar *term)
{
    if (term->kind == SCALAR_CONST)
        return scalar_is_true(term);
    /* Such a condition keeps all rows or none, and the plan has to suit the case of all. */
    if (stats_is_fixed(stats, term))
        return 1;

    switch (term->kind) {
    case SCALAR_AND:
        return stats_selectivity(stats, term);
    case SCALAR_OR:
        return share_of_disjunction(stats, term);
    case SCALAR_NOT:
        return 1 - stats_selectivity(stats, term->args[0]);
    case SCALAR_BOOL_TEST:
        return share_of_bool_test(stats, term);
    case SCALAR_IF:
        return share_of_case(stats, term);
    case SCALAR_IS_NULL:
        return at_least(profile_of(stats, term->args[0])->null_fraction, PRIOR_RARE);
    case SCALAR_IS_NOT_NULL:
        return 1 - profile_of(stats, term->args[0])->null_fraction;
    case SCALAR_DISTINCT:
        return 1 - share_equal(stats, (Equality){ term->args[0], term->args[1], true });
    case SCALAR_ANY:
    case SCALAR_ALL:
        return selectivity_on_sample(stats, term, clamp_share(share_of_quantified(stats, term)));
    case SCALAR_COMPARE:
    case SCALAR_OPERATOR:
        if (selectivity_is_stated(term))
            return clamp_share(dxl_real(term->origin, ATTR_Selectivity));
        return selectivity_on_sample(stats, term, share_of_comparison(stats, term));
    case SCALAR_FUNCTION:
        return selectivity_on_sample(stats, term, PRIOR_OPERATOR);
    default:
        return PRIOR_TRUTH;
    }
}
