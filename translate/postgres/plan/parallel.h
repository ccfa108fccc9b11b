/* Parallel query. The optimizer plans for one process, and this pass divides the pipelines where that pays.
 */
#pragma once

#include "translate/postgres/plan/builder.h"

/* Returns the new top of the plan. Init plans that run once are changed in place. */
Plan *parallelize(Builder *builder, const Query *query, Plan *top);
/* Tells each Gather which parameters its workers need, once those are known. */
void parallel_pass_parameters(Builder *builder);

/* parallel_safety.c: sets parallel_safe on each node that a worker may run whole. */
void parallel_mark_safe(Builder *builder, Plan *plan);
