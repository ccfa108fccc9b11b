/* Sets of what an expression may come to, in three-valued logic. Private to this folder. */
#pragma once

#include "naucrates/scalar/scalar.h"

/* A value that is neither NULL nor a boolean counts as OUTCOME_NOT_NULL. */
enum {
    OUTCOME_TRUE = 1,
    OUTCOME_FALSE = 2,
    OUTCOME_NULL = 4,
    OUTCOME_NOT_NULL = OUTCOME_TRUE | OUTCOME_FALSE,
    OUTCOME_ANY = OUTCOME_NOT_NULL | OUTCOME_NULL,
};

/* Levels that an analysis descends, where a run of ANDs or of ORs is one. It takes what lies deeper as
 * unknown, so that asking at every level of a deep expression is not quadratic. */
enum { ANALYSIS_DEPTH = 32 };

static inline unsigned outcome_of_truth(SqlValue truth)
{
    return datum_is_null(truth) ? OUTCOME_NULL : truth.integer ? OUTCOME_TRUE : OUTCOME_FALSE;
}

static inline unsigned outcomes_negated(unsigned outcomes)
{
    return (outcomes & OUTCOME_NULL) | (outcomes & OUTCOME_TRUE ? OUTCOME_FALSE : 0) |
           (outcomes & OUTCOME_FALSE ? OUTCOME_TRUE : 0);
}

/* The outcomes of its operand that make IS TRUE, IS NOT NULL or a like test true. */
static inline unsigned outcomes_passing(const Scalar *test)
{
    static const uint8_t passing[] = {
        [TEST_TRUE] = OUTCOME_TRUE,    [TEST_NOT_TRUE] = OUTCOME_FALSE | OUTCOME_NULL,
        [TEST_FALSE] = OUTCOME_FALSE,  [TEST_NOT_FALSE] = OUTCOME_TRUE | OUTCOME_NULL,
        [TEST_UNKNOWN] = OUTCOME_NULL, [TEST_NOT_UNKNOWN] = OUTCOME_NOT_NULL,
    };

    if (test->kind == SCALAR_BOOL_TEST)
        return passing[test->number];
    return test->kind == SCALAR_IS_NULL ? OUTCOME_NULL : OUTCOME_NOT_NULL;
}

/* The outcomes of its operand that give such a test one of the `wanted` outcomes. */
static inline unsigned outcomes_giving(const Scalar *test, unsigned wanted)
{
    unsigned passing = outcomes_passing(test);
    return (wanted & OUTCOME_TRUE ? passing : 0) | (wanted & OUTCOME_FALSE ? OUTCOME_ANY & ~passing : 0);
}

/* Is it NULL whenever one of its args is? */
static inline bool outcomes_pass_null(const Scalar *scalar)
{
    return scalar->strict && !(scalar->traits & TRAIT_RETURNS_SET) && scalar->kind != SCALAR_DISTINCT &&
           scalar->kind != SCALAR_ANY && scalar->kind != SCALAR_ALL &&
           !(scalar->kind == SCALAR_ELEMENT && scalar->origin->tag == DXL_NullIf);
}

/* All that it may come to when some columns are NULL and some are not. */
unsigned scalar_outcomes(ScalarPool *pool, const Scalar *scalar, ColSet null_columns, ColSet not_null);
