/* The grouping sets of a LogicalRollup or a Rollup. */
#pragma once

#include "naucrates/dxl/node.h"

/* How many of the first GroupingColumns each set has. Raises ERROR_INPUT unless the first has them all, and
 * each other fewer than the one before. */
DxlInts dxl_rollup_sizes(Task *task, const DxlNode *rollup);
