/* A quick guess at which groups can give an order without sorting all their rows. It spares the search the
 * alternatives that could only pay off then. */
#pragma once

#include "gpopt/memo/memo.h"

/* Might an index, or a Limit's sort, put the group's rows in the order of this column? A join or a grouping
 * gains enough from that only if its reader stops early. */
bool group_may_come_sorted(Optimizer *opt, const Group *group, ColId column, bool stops_early);
