/* An aggregate call as two: one that makes states, and one that combines them. */
#pragma once

#include "gpopt/rules/rule.h"

/* DISTINCT and ordered calls need all of a group's values in one place. */
bool aggregate_can_split(Optimizer *opt, const Scalar *call);
/* Adds the call's lower half, in a new column, to *lower and its upper half to *upper. */
void aggregate_split(Optimizer *opt, Projection item, ProjectionList *lower, ProjectionList *upper);
/* The same for all of a GroupBy's calls. Returns false when one cannot be split. */
bool aggregates_split(Optimizer *opt, const Expr *group_by, ProjectionList *lower, ProjectionList *upper);

/* A GroupBy that need not see all of a group's rows, since its parent combines what it returns. */
const Expr *build_partial_group_by(Optimizer *opt, const Expr *input, ColList keys, ProjectionList calls);
