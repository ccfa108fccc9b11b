/* Predicates that follow from others, and are worth stating because they filter earlier. */
#pragma once

#include "gpopt/normalize/passes.h"

/* One side of a join, and the conjuncts that have just been pushed into it. */
typedef struct FilteredSide {
    const Expr *expr;
    ScalarList pushed;
} FilteredSide;

/* a = b AND a < 5 => b < 5. Returns what the equalities in `on` carry over from one side to the other and
 * the other does not have yet. With `pushed_only`, older filters within `from` are not looked at. */
ScalarList infer_across_join(Optimizer *opt, ScalarList on, FilteredSide from, FilteredSide to,
                             bool pushed_only);

/* (a = 1 AND b = 2) OR (a = 3 AND b = 4) => a = 1 OR a = 3. Returns NULL unless the conjunct is an OR whose
 * every arm tests the columns by themselves. */
const Scalar *infer_from_disjunction(Optimizer *opt, const Scalar *conjunct, ColSet columns);

/* Do the table's constraints, or the filter itself, rule out every row? */
bool get_is_contradicted(Optimizer *opt, const Expr *get);
