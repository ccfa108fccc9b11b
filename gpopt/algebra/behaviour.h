/* What is particular to a logical operator, and the parts from which operators make theirs. */
#pragma once

#include "gpopt/algebra/keys.h"

typedef struct Member Member;
typedef struct Memo Memo;

/* Where a function is missing, the operator hands on its first input's columns
 * and estimates, and has no key. */
typedef struct OperatorOps {
    /* Corrects `props`, which start with the first input's columns, or else `columns`, and with all that the
     * operator's scalars and order read. */
    void (*derive)(Optimizer *opt, const Expr *expr, Props *props);
    void (*add_keys)(Optimizer *opt, KeyList *keys, const Expr *expr);
    /* See expr_estimate(). */
    Stats *(*estimate)(Optimizer *opt, const Expr *expr, Stats *const *inputs);
    /* Adds the physical operators that can run it. Without it there is one way, `runs_as`. */
    void (*implement)(Memo *memo, const Member *member);
    PhysicalOperator runs_as;
    bool defines_columns; /* `columns` are new, and none of its inputs' */
    bool keeps_rows;      /* each row that it returns is one of its input, perhaps with more columns */
} OperatorOps;

#define X(id, name, stem) extern const OperatorOps stem##_operator;
OPERATORS(X)
#undef X

const OperatorOps *operator_ops(Operator op);

void colset_add(Optimizer *opt, ColSet *set, ColId column); /* unless it is NO_COLUMN */
void colset_add_all(Optimizer *opt, ColSet *set, ColSet more);
/* The operator's args count rows, so it fails if one is negative. A NULL stands for `absent`. */
void props_add_bounds(const Expr *expr, int64_t absent, Props *props);
/* The operator's items become outputs. */
void props_add_items(Optimizer *opt, const Expr *expr, Props *props);
/* The same for aggregate calls, some of which depend on the order of their rows. */
void props_add_aggregates(Optimizer *opt, const Expr *expr, Props *props);
