/* Statistics for logical operators. */
#pragma once

#include "gpopt/algebra/expr.h"

/* `inputs` holds the statistics of the operator's inputs, or for a consumer those of its CTE's body.
 * A MultiJoin has none of its own: it is estimated as its joins are ordered. */
Stats *expr_estimate(Optimizer *opt, const Expr *expr, Stats *const *inputs);

Stats *table_estimate(Optimizer *opt, const Expr *get);
