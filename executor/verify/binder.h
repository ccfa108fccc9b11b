/* What the parts of naive_bind() share: bind_operator.c and bind_rollup.c read operators, bind_scalar.c what
 * is in them. */
#pragma once

#include "executor/verify/query.h"

/* What is known of one of the document's ColIds or CTEIds. */
typedef struct Identifier {
    int64_t number;
    bool is_read; /* by anything in the query */
    bool is_defined;
    ColId column;
    const DxlNode *producer;
    const Logical *body; /* of the producer, once a consumer has asked for it */
} Identifier;

typedef struct QueryBinder {
    Arena *arena;
    ScalarPool *pool;
    BoundQuery *query;
    HashSet identifiers;
    const DxlNode *dml; /* the UPDATE or DELETE, or NULL */
} QueryBinder;

Identifier *naive_identifier(QueryBinder *binder, int64_t number);
ColId naive_new_column(QueryBinder *binder, const char *name, Oid type);
/* The column with this ColId. Raises at `user` when nothing defines it. */
ColId naive_column(QueryBinder *binder, const DxlNode *user, int64_t number);
const Scalar *naive_column_scalar(QueryBinder *binder, ColId column);

Logical *naive_new_operator(QueryBinder *binder, LogicalKind kind);
/* A Group by the first of these GroupingColumns, with no calls yet. */
Logical *naive_new_group(QueryBinder *binder, const Logical *input, const DxlNode *keys, uint32_t key_count);
ColId naive_define_column(QueryBinder *binder, Logical *owner, int64_t number, const char *name, Oid type);
/* Derives what an operator defines and reads, once it has all its inputs and expressions. */
const Logical *naive_finish(QueryBinder *binder, Logical *logical);

const Logical *naive_bind_operator(QueryBinder *binder, const DxlNode *node);
const Logical *naive_bind_rollup(QueryBinder *binder, const DxlNode *node, const Logical *input);
const Scalar *naive_bind_scalar(QueryBinder *binder, const DxlNode *node);

/* These add what they read to the owner's outer columns, from which it later removes its inputs'. */
Expression naive_compile(QueryBinder *binder, Logical *owner, const Scalar *scalar);
void naive_bind_conditions(QueryBinder *binder, Logical *join, const Scalar *predicate);
/* Keys from an enclosing query are constants, and are left out. */
Ordering naive_bind_order(QueryBinder *binder, const Logical *input, const DxlNode *sorting_columns);
void naive_add_key(QueryBinder *binder, Ordering *order, const Logical *input, ColId column, OrderKey key);
/* Moves the scalar's aggregates and window functions into the owner, and returns it over their columns.
 * `window` is their WindowSpec, or NULL. */
const Scalar *naive_bind_calls(QueryBinder *binder, Logical *owner, const Scalar *scalar,
                               const DxlNode *window);
