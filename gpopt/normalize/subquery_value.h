/* Subqueries as values: each becomes an expression over an input that has gained a left join. */
#pragma once

#include "gpopt/normalize/passes.h"

typedef struct ValueContext {
    bool filtering;   /* the value only keeps or drops a row, so NULL is as good as false */
    bool conditional; /* some rows may never evaluate it, so it must not raise errors for them */
    bool is_item;     /* it is computed and not tested, so no index or join can use it */
    ColSet hidden;    /* columns that the expression may read but *input does not have */
} ValueContext;

/* The expression with every subquery replaced that can be. */
const Scalar *unnest_values(Optimizer *opt, const Expr **input, const Scalar *scalar, ValueContext context);

/* The body without the operators on top that cannot change whether it has a row. If it reads nothing of
 * `outer`, only its first row. */
const Expr *existence_rows(Optimizer *opt, const Expr *body, const Expr *outer);
/* The body without its top Projects, whose items move into *value. */
const Expr *peel_projections(Optimizer *opt, const Expr *body, const Scalar **value);

bool is_keyless_aggregate(const Expr *expr);
bool has_exactly_one_row(const Expr *expr);
