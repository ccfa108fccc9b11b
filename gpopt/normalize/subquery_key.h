/* A subquery that stays correlated can still be the key of a join, once it is a column of one input:
 *
 *     Join(a, b) on b.x = (SELECT ... a.y)  =>  Join(Project(a) v := (SELECT ... a.y), b) on b.x = v
 *
 * It then runs once for each row of a, and not for each pair of rows. */
#pragma once

#include "gpopt/normalize/passes.h"

/* The conjunct over such a column, which is added to *input, or else as it is. It tests rows of the `joined`
 * columns: those of *input, and any that an outer join adds to them. */
const Scalar *join_by_subquery(Optimizer *opt, const Expr **input, const Scalar *conjunct, ColSet joined);
