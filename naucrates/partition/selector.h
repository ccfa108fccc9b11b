/* The filters of a classic PartitionSelector, which test each candidate partition's bounds. */
#pragma once

#include "naucrates/partition/prune.h"
#include "naucrates/scalar/dxl.h"

/* Appends PartEqFilters, PartFilters, ResidualFilter, PropagationExpression and PrintableFilter to a
 * PartitionSelector element. `selection` comes from partition_selection_predicate(); NULL selects all. */
void partition_write_selector_filters(const ScalarWriter *writer, DxlNode *selector, PartitionedScan scan,
                                      const Scalar *selection, uint32_t scan_id);
