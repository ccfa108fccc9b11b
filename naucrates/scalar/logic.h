/* What can be proved about a scalar without seeing a row. Every answer errs on the safe side. */
#pragma once

#include "naucrates/scalar/scalar.h"

/* An equivalent, simpler expression: constants are folded (unless that raises an error), NOT is pushed
 * inward, factors common to all arms of an OR are pulled out, and tests of the `not_null` columns are
 * decided. */
const Scalar *scalar_simplify(ScalarPool *pool, const Scalar *scalar, ColSet not_null);
/* The same for a predicate that only keeps or drops rows, where NULL is as good as false. */
const Scalar *scalar_simplify_filter(ScalarPool *pool, const Scalar *predicate, ColSet not_null);

/* Is the expression NULL whenever all of these columns are? */
bool scalar_is_null_when(ScalarPool *pool, const Scalar *scalar, ColSet null_columns);
/* Is the predicate false or NULL whenever all of these columns are NULL? */
bool scalar_rejects_nulls(ScalarPool *pool, const Scalar *predicate, ColSet null_columns);
/* The columns that cannot be NULL in a row that passes. */
ColSet scalar_not_null_columns(ScalarPool *pool, const Scalar *predicate);
/* Can the expression never be NULL, given that these columns are not? */
bool scalar_is_never_null(ScalarPool *pool, const Scalar *scalar, ColSet not_null);

/* Can no row pass the predicate while it satisfies the constraints? A constraint is satisfied by true and
 * by NULL. */
bool scalar_is_contradiction(ScalarPool *pool, const Scalar *predicate, ScalarList constraints);
/* Does every row that passes `predicate` pass `consequence`? */
bool scalar_implies(ScalarPool *pool, const Scalar *predicate, const Scalar *consequence);

/* The constants of which the column must equal one (or NULL, as a NULL constant) in a row that passes.
 * Returns false when the predicate allows other values. */
bool scalar_pinned_values(ScalarPool *pool, const Scalar *predicate, const Scalar *column,
                          ScalarList *values);
