/* A function in FROM, as a plan's TableValuedFunction and a query's LogicalTVF both call it. */
#pragma once

#include "naucrates/scalar/eval.h"

/* The FuncExpr that either element stands for. */
const DxlNode *table_function_call(ScalarPool *pool, const DxlNode *node);

/* One of the `count` columns in a result of that call. We know no function that returns records, so their
 * fields are made up from its stand-in's value. */
SqlValue table_function_field(Arena *arena, SqlValue result, uint32_t index, uint32_t count, Oid type);
