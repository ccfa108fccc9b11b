/* Indexes that hold only the rows that pass a predicate: CREATE INDEX ... WHERE. */
#pragma once

#include "gpopt/algebra/expr.h"

/* Does the table's index of this number hold every row that passes the Get's filter and these conjuncts? */
bool index_holds_rows(Optimizer *opt, const Expr *get, uint32_t number, const MdIndex *index,
                      ScalarList conjuncts);
/* Those of the conjuncts that every row in the index passes. */
ScalarList index_implied_conjuncts(Optimizer *opt, const Expr *get, const MdIndex *index,
                                   ScalarList conjuncts);
/* The share of the table's rows that are in the index and pass the condition. */
double index_selectivity(Optimizer *opt, const Expr *get, Stats *table, const MdIndex *index,
                         const Scalar *condition);
