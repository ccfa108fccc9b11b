/* Removes a tree's references to the columns of the expression that it is evaluated for. */
#pragma once

#include "gpopt/normalize/passes.h"

/* For each row of the outer expression, the original gave the rows of `expr` that pass `conjuncts`. */
typedef struct Decorrelated {
    const Expr *expr; /* NULL when the tree must stay correlated */
    ScalarList conjuncts;
} Decorrelated;

Decorrelated decorrelate(Optimizer *opt, const Expr *tree, const Expr *outer);
/* For a GroupBy without keys. The result has no row where the original aggregated none. */
Decorrelated decorrelate_aggregate(Optimizer *opt, const Expr *group_by, const Expr *outer);

/* The general method (Neumann and Kemper, "Unnesting Arbitrary Queries"): evaluates the tree once for all
 * distinct values of its outer references. */
Decorrelated decorrelate_by_domain(Optimizer *opt, const Expr *tree, const Expr *outer,
                                   bool may_drop_empty_group);

/* The operator, a GroupBy, Window or Limit, over `input` and applied to each value of `keys` separately.
 * Returns NULL for a Limit whose bounds are not constants. */
const Expr *apply_per_key(Optimizer *opt, const Expr *expr, const Expr *input, ColList keys);

/* A GroupBy's calls for the right side of a left join, which gives NULL where they would aggregate no rows.
 */
typedef struct PaddedCalls {
    bool possible; /* false when some call's value for no rows is unknown */
    ProjectionList calls;
    ProjectionList corrections; /* define, above the join, the columns for which NULL is wrong */
} PaddedCalls;

PaddedCalls pad_calls(Optimizer *opt, const Expr *group_by);
