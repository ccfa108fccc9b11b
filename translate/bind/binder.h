/* The state that the files of this folder share. */
#pragma once

#include "naucrates/scalar/dxl.h"
#include "translate/bind/bind.h"

/* What a query's ColId stands for. */
typedef struct Binding {
    int64_t id;
    const DxlNode *reader; /* the first element that reads it; NULL if none does */
    ColId column;
    bool is_defined;
} Binding;

typedef struct Producer {
    const DxlNode *node;
    Cte *cte; /* NULL until its first consumer is bound */
    bool is_being_bound;
} Producer;

typedef struct Binder {
    Optimizer *opt;
    Arena *arena;
    ScalarReader reader;
    HashSet bindings;
    VECTOR(Producer) producers;
    VECTOR(const char *) hinted_aliases; /* in the order of their bits */
} Binder;

/* columns.c */
void binder_survey(Binder *binder, const DxlNode *node);
bool binder_is_read(const Binder *binder, int64_t id);
void binder_define(Binder *binder, int64_t id, ColId column);
/* A new column for a Column element. */
ColId binder_define_column(Binder *binder, const DxlNode *node);
ColId binder_column(Binder *binder, const DxlNode *node, int64_t id);
/* The same as a column of *input, which gains a Project for an outer reference. */
ColId binder_input_column(Binder *binder, const Expr **input, const DxlNode *node, int64_t id);
ColList binder_input_columns(Binder *binder, const Expr **input, const DxlNode *node, DxlInts ids);
/* Raises an error at a reader of these columns, which are out of its scope, if there are any. */
void binder_refuse_strays(Binder *binder, const DxlNode *query, ColSet strays);
const Scalar *bind_scalar(Binder *binder, const DxlNode *node);
ScalarReader binder_scalar_reader(Binder *binder);

/* operators.c. Only if `ordered` does a Limit that merely sorts mean anything. */
const Expr *bind_operator(Binder *binder, const DxlNode *node, bool ordered);
const Order *bind_order(Binder *binder, const Expr **input, const DxlNode *list);

/* tables.c */
const MdRelation *bind_relation(Binder *binder, const DxlNode *node);
const Expr *bind_get(Binder *binder, const DxlNode *node);

/* projections.c */
const Expr *bind_project(Binder *binder, const DxlNode *node, bool ordered);
const Expr *bind_group_by(Binder *binder, const DxlNode *node);
const Expr *bind_window(Binder *binder, const DxlNode *node);

/* set_operations.c */
const Expr *bind_set_operation(Binder *binder, const DxlNode *node);

/* hints.c */
void bind_hints(Binder *binder, const DxlNode *plan_hint);
uint64_t binder_alias_bit(const Binder *binder, const char *alias);
