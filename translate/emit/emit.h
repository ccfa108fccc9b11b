/* The best plan as DXL. */
#pragma once

#include "gpopt/search/search.h"

/* A Plan element. `outputs` is the query's OutputColumns element, which names the result's columns. */
const DxlNode *emit_query_plan(const SearchResult *search, const LogicalQuery *query, const DxlNode *outputs,
                               Dialect dialect);
