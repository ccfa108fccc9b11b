/* A PartFilterExpr: a predicate between a table's partition keys and a selector's input row. */
#pragma once

#include "executor/operators/operators.h"

typedef struct SelectorFilter SelectorFilter;

const SelectorFilter *selector_filter_build(Builder *builder, Scope *input, const MdRelation *relation,
                                            const DxlNode *selector);

/* The values that the filter allows in one place, given the row in the cursor's slots. */
ValueSet selector_filter_values(const SelectorFilter *filter, Cursor *cursor, uint32_t place);
