/* What is assumed where the statistics say nothing. */
#pragma once

/* Rows of a table without statistics or of an unknown set-returning function: enough for the plan to avoid
 * what is ruinous on a large input. */
#define PRIOR_ROWS 1000.0
/* Elements of an array that is not a constant, and so of the set made from it. */
#define PRIOR_ELEMENTS 10.0
/* Values of a column. An equality on it is then selective enough to prefer an index. */
#define PRIOR_DISTINCT 200.0

/* Shares of rows that pass. */
#define PRIOR_INEQUALITY (1.0 / 3) /* people ask for the smaller side more often than the larger */
#define PRIOR_BETWEEN (PRIOR_INEQUALITY * PRIOR_INEQUALITY)
#define PRIOR_POSITIVE 0.9  /* `> 0` guards against the odd case */
#define PRIOR_TRUTH 0.5     /* a boolean column or a subquery */
#define PRIOR_OPERATOR 0.25 /* a function, or an operator that is no comparison */
#define PRIOR_RARE 0.01     /* IS NULL, and whatever else people ask for though it seems never to happen */

/* Columns of one table are seldom independent. Ordered from the most selective, each one's factor counts
 * with this much of the exponent of the one before. */
#define DAMPING 0.9
