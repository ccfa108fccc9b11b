/* The inner side of an index join: a table that is searched for each outer row, and what stands above it. */
#pragma once

#include "gpopt/memo/memo.h"

typedef struct ProbeTarget {
    const Expr *get; /* NULL when the group is no such thing */
    ColSet columns;  /* by which it may be searched */
} ProbeTarget;

/* Looks through Selects, Projects, GroupBys and Windows for a table with an index. */
ProbeTarget probe_target(Optimizer *opt, const Group *group);

/* This input of a join as a tree that yields only what can match the outer row, or NULL if no index helps.
 * *filter is set to the part of the join's predicate that it leaves to be tested. The table may also lie
 * within joins and unions. */
const Expr *probe_build(Optimizer *opt, const Member *join, uint32_t input, const Scalar **filter);
