/* Set operations and full joins in terms of simpler operators. */
#pragma once

#include "gpopt/algebra/expr.h"

/* An input and its columns in the operation's order. */
typedef struct SetOperand {
    const Expr *expr;
    ColList columns;
} SetOperand;

/* INTERSECT (a semi join) or EXCEPT (an anti join), with or without ALL. The result has the left columns.
 * Returns NULL when a column's type has no equality. */
const Expr *build_set_filter(Optimizer *opt, JoinKind kind, bool all, SetOperand left, SetOperand right);

/* A new CTE for the body, read by consumers from build_consumer(). */
Cte *cte_new(Optimizer *opt, const Expr *body, ColList columns);
const Expr *build_consumer(Optimizer *opt, Cte *cte);

/* A full join as the left join and the right rows that have no match, for predicates that no full join
 * operator can run. */
const Expr *build_expanded_full_join(Optimizer *opt, const Expr *join);
