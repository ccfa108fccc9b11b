/* Constructors. Each returns the simplest equivalent that it can see without looking far: a Select on true
 * is its input, and a join with an empty side is empty. Lists are borrowed and never changed again. */
#pragma once

#include "gpopt/algebra/expr.h"

/* Oids that are the same in every host. */
enum { AGGREGATE_COUNT_VALUES = 2147, AGGREGATE_COUNT_ROWS = 2803 };

/* A copy of the model with its properties derived, and nothing simplified. */
const Expr *build_expr(Optimizer *opt, const Expr *model);
ExprList one_input(Optimizer *opt, const Expr *input);
/* The same operator over other inputs, or `expr` itself when they are its own. */
const Expr *build_with_inputs(Optimizer *opt, const Expr *expr, const Expr *const *inputs);
const Expr *build_with_input(Optimizer *opt, const Expr *expr, const Expr *input);

/* A scan that defines `columns`, which stand at the model's `places`. */
const Expr *build_get(Optimizer *opt, Table model, ColList columns);
const Expr *build_get_where(Optimizer *opt, const Expr *get, const Scalar *predicate);
const Expr *build_empty(Optimizer *opt, ColSet columns);
const Expr *build_select(Optimizer *opt, const Expr *input, const Scalar *predicate);
const Expr *build_select_all(Optimizer *opt, const Expr *input, ScalarList conjuncts);
const Expr *build_project(Optimizer *opt, const Expr *input, ProjectionList items);
const Expr *build_join(Optimizer *opt, JoinKind kind, const Expr *left, const Expr *right,
                       const Scalar *predicate);
const Expr *build_group_by(Optimizer *opt, const Expr *input, ColList keys, ProjectionList aggregates);
const Expr *build_limit(Optimizer *opt, const Expr *input, const Order *order, const Scalar *count,
                        const Scalar *offset);
const Expr *build_first_rows(Optimizer *opt, const Expr *input, int64_t count);
const Expr *build_union_all(Optimizer *opt, ExprList inputs, const ColId *const *sources, ColList columns);
const Expr *build_assert(Optimizer *opt, const Expr *input, ScalarList conditions, Failure failure,
                         ColList guarded);

/* A column of *input that holds the value; *input gains a Project if it has no such column. */
ColId build_column(Optimizer *opt, const Expr **input, const Scalar *value);
/* Numbers the rows of each partition from 1, in a new column. */
ColId build_row_number(Optimizer *opt, const Expr **input, ColList partition, const Order *order);
/* Adds a new column for a value to a list of items, and returns the reference to it. */
const Scalar *build_item(Optimizer *opt, ProjectionList *items, const char *name, const Scalar *value);

/* A call with one argument, or none if that is NULL. */
const Scalar *build_aggregate(Optimizer *opt, Oid aggregate, Oid type, const Scalar *argument);
const Scalar *build_int8(Optimizer *opt, int64_t value);
const Scalar *build_null(Optimizer *opt, Oid type);
const Scalar *build_int8_comparison(Optimizer *opt, const Scalar *left, Comparison comparison,
                                    const Scalar *right);
const Scalar *build_and(Optimizer *opt, ScalarList conjuncts);
void conjuncts_add(Optimizer *opt, ScalarList *conjuncts, const Scalar *predicate);
