/* The space of plans that a search has costed, for those who ask how large it is or want another plan from
 * it. */
#pragma once

#include "gpopt/search/job.h"

/* Both need a search that kept all its attempts. The size stops at INT64_MAX. */
uint64_t space_size(Memo *memo, Goal *root);
/* Number 0 is the winner. */
const Plan *space_plan(Memo *memo, Goal *root, uint64_t number);
