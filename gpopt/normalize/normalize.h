/* Rewrites that are always worth making, done once, before the search. */
#pragma once

#include "gpopt/algebra/rewrite.h"

typedef struct LogicalQuery {
    const Expr *root;
    ColList outputs;
    const Order *order;
} LogicalQuery;

void normalize_query(Optimizer *opt, LogicalQuery *query);

/* The name of the index-th pass or rule that can be switched off, or NULL past the last. */
const char *normalize_rule_name(uint32_t index);
