/* Rewrites that are always worth making, done once, before the search. */
#pragma once

#include "gpopt/algebra/rewrite.h"

/* Even greedy ordering takes seconds at this size. The widest join in the public minidumps has 106. */
enum { MOST_JOIN_INPUTS = 2000 };

typedef struct LogicalQuery {
    const Expr *root;
    ColList outputs;
    const Order *order;
} LogicalQuery;

static inline bool query_writes(const LogicalQuery *query)
{
    return query->root->op == OP_WRITE || query->root->op == OP_TRIGGER;
}

#define RULE_KEEP_CORRELATION "keep_correlation"

/* The columns that its root must supply. */
ColSet query_needs(Optimizer *opt, const LogicalQuery *query);

void normalize_query(Optimizer *opt, LogicalQuery *query);

/* The name of the index-th pass or rule that can be switched off, or NULL past the last. */
const char *normalize_rule_name(uint32_t index);
