/* What the files of this folder share while they translate one level of a query. */
#pragma once

#include "translate/postgres/query/query.h"

#include <access/sysattr.h>

typedef struct Column {
    int id;
    const char *name;
    Oid type;
    int32 typmod;
    Oid collation;
    const DxlNode *ident;
    int value; /* the id of the column that it merely repeats, or its own. To the optimizer such columns are
                  one. */
} Column;

/* A relational expression and the columns that it offers. */
typedef struct Rows {
    DxlNode *node;
    List *columns;
} Rows;

/* One Query element in the making. */
typedef struct Unit {
    Statement *statement;
    Arena *arena;
    DxlNode *producers; /* the CTEList */
    List *columns;      /* by id, from 1 */
    List **imports;     /* of a recursion's term: what both terms read from outside */
} Unit;

/* An item of the range table. A table's columns are made when first read. */
typedef struct Source {
    DxlNode *node;
    List *columns; /* by attribute number, from 1; NULL where there is none yet */
    Column *system_columns[-FirstLowInvalidHeapAttributeNumber]; /* by -attribute; 0 is the segment */
    Column *whole_row;
    Index entry;        /* in the plan's range table */
    Relation table;     /* or NULL */
    DxlNode *described; /* the Columns of its TableDescriptor, or NULL */
    List *indexed;      /* expressions that stand for the columns after its own */
} Source;

/* Computed columns, with the set-returning calls under them lifted into layers of their own. */
typedef struct Projection {
    DxlNode *list;
    List *set_layers;
    int depth; /* of the calls in the expression at hand */
} Projection;

typedef struct Grouping Grouping;
typedef struct Level Level;

struct Level {
    Unit *unit;
    Statement *statement;
    Arena *arena;
    Query *query;
    Level *outer;
    bool may_read_outer; /* it lies inside a subquery or a lateral item */
    Source *sources;     /* by range table index */
    Column **targets;    /* by resno, once computed */
    List *estimated;     /* the terms of the condition at hand that get a Selectivity */
    bool has_indexed;    /* some source has such expressions */
    List *ctes;
    List *anchors; /* the ids of the CTE producers that belong here, each after those that it reads */

    Grouping *grouping;     /* set while expressions are read above the grouping */
    Grouping *renaming;     /* set while they are read for one grouping set */
    Projection *projection; /* takes the set-returning calls */
    DxlNode *window_specs, *window_calls;
    List *window_clauses;   /* of each spec */
    List *subquery_columns; /* what the test of the subquery at hand reads */
};

/* level.c */
Unit *unit_new(Statement *statement);
const DxlNode *unit_finish(Unit *unit, Rows rows);
Level *level_new(Unit *unit, Query *query, Level *outer, bool may_read_outer);
Level *level_above(Level *level, Index count);
Column *column_make(Unit *unit, const char *name, Oid type, int32 typmod, Oid collation);
Column *column_make_like(Unit *unit, const Column *model);
Column *column_make_for(Unit *unit, const char *name, const Node *expression);
DxlInts column_ids(Arena *arena, List *columns);
void column_describe(Unit *unit, DxlNode *columns, const Column *column, int attribute);
void column_define(Unit *unit, DxlNode *list, const Column *column, const DxlNode *value);
/* An expression that stands for a column, and survives constant folding. */
Node *column_as_expression(const Column *column);

/* operators.c. A NULL predicate, or an empty list to project, leaves the input as it is. */
DxlNode *rows_select(Arena *arena, const DxlNode *predicate, DxlNode *input);
DxlNode *rows_project(Arena *arena, const DxlNode *list, DxlNode *input);
DxlNode *rows_group(Arena *arena, List *keys, const DxlNode *aggregates, const DxlNode *input);
DxlNode *rows_limit(Arena *arena, const DxlNode *order, const DxlNode *count, const DxlNode *offset,
                    const DxlNode *input);
/* Nothing moves through a fence, and it delivers its rows in the given order, which may be NULL. */
DxlNode *rows_fence(Level *level, const DxlNode *order, const DxlNode *input);
DxlNode *rows_single(Unit *unit);
Node *make_bigint(int64 value);
DxlNode *rows_combine(Unit *unit, DxlTag tag, List *columns, const Rows *inputs, int count);
Column *projection_add(Level *level, Projection *projection, Node *expression, const char *name);
const DxlNode *projection_lift_set(Level *level, const Node *call, DxlNode *(*translate)(Level *, Node *));
DxlNode *projection_apply(Arena *arena, const Projection *projection, DxlNode *input);

/* select.c */
typedef enum Ordering {
    ORDER_IGNORED, /* no one can tell the order of the rows */
    ORDER_KEPT,    /* a subquery whose reader may depend on it */
    ORDER_FINAL,
} Ordering;

Rows select_to_dxl(Level *level, Ordering ordering);
Column *select_target(Level *level, Projection *projection, const TargetEntry *target);
List *select_clause_columns(Level *level, List *clauses);
DxlNode *select_order(Level *level, List *clauses);
void select_require_equality(Level *level, Oid type, Oid equality);

/* from.c, table.c, function.c, cte.c, setop.c */
DxlNode *from_to_dxl(Level *level);
/* The terms of WHERE and ON that read only this item, and that each of its rows must pass to matter. */
List *from_terms_filtering(Level *level, int index);
Column *from_column(Level *level, const Var *var);
void table_to_dxl(Level *level, int index, bool is_nullable);
Node *table_replace_indexed(Level *level, Node *prepared);
/* A TableDescriptor for a plan for segments, with all columns. */
const DxlNode *table_describe(Level *level, Source *source);
Column *table_column(Level *level, Source *source, AttrNumber attribute);
Query *function_inline(Level *level, const RangeTblEntry *entry); /* the body of one in SQL, or NULL */
Rows function_to_dxl(Level *level, RangeTblEntry *entry);
Rows host_table_to_dxl(Level *level, HostTable *table, Oid function, List *operands);
Rows values_to_dxl(Level *level, const RangeTblEntry *entry);
Rows cte_to_dxl(Level *level, RangeTblEntry *entry);
/* A value of `owner`, for a reader that may be in a recursion's term. `model` has its type. */
const DxlNode *cte_import(Level *reader, Unit *owner, const DxlNode *value, const Node *model);
int cte_new_id(Unit *unit);
void cte_produce(Unit *unit, int id, Rows rows);
DxlNode *cte_consume(Arena *arena, int id, List *columns);
DxlNode *cte_anchor(Arena *arena, int id, const DxlNode *input);
Rows set_operation_to_dxl(Level *level, const SetOperationStmt *operation);
Rows set_operand_to_dxl(Level *level, Node *operand, const SetOperationStmt *parent);

/* group.c. Aggregates are gathered from what is read between begin and finish. */
DxlNode *grouping_begin(Level *level, DxlNode *input);
void grouping_finish(Level *level);
Node *grouping_replace_keys(Level *level, Node *expression);
Column *grouping_column(Level *level, Column *input);
Column *grouping_key(Level *level, const Node *expression);
Column *grouping_aggregate(Level *level, Node *call);
Column *grouping_rename(Level *level, Column *input);

/* aggregate.c */
Aggref *aggregate_make(Oid function, Oid type, Node *argument);
DxlNode *aggregate_add_part(Level *level, DxlNode *call, const char *name);
/* Greenplum's DXL has no FILTER: agg(x) FILTER (WHERE p) => agg(CASE WHEN p THEN x END). Returns that first
 * argument, for which count(*) passes NULL. */
Expr *aggregate_absorb_filter(Level *level, Oid aggregate, Expr *argument, Expr *filter);
DxlNode *aggregate_to_dxl(Level *level, const Aggref *call);

/* write.c */
Rows write_to_dxl(Level *level);

/* origin.c. An operand in terms of the one table that it reads. */
typedef struct Origin {
    Oid table;
    Node *value;     /* its Vars are numbered 1 */
    int index;       /* of the item that it is read through, in the level's range table */
    bool is_guarded; /* by row security or a barrier on the way */
} Origin;

/* A column is followed into the subqueries and views that hand it on. */
bool origin_find(Level *level, Node *operand, Origin *origin);

/* selectivity.c. The terms of a condition that PostgreSQL estimates better than the optimizer could. */
List *selectivity_list_terms(Level *level, Node *condition);
void selectivity_state(Level *level, DxlNode *element, const OpExpr *call);

/* index_terms.c. Joins to the terms of a folded condition what they imply about the keys of indexes. */
Node *index_terms_add(Level *level, Node *condition);
/* Is the operand a key of one of its table's indexes? */
bool index_terms_has_key(Level *level, Node *operand);

/* neighbours.c. Should this subquery, which has a LIMIT, search an index anew for each outer row? */
bool neighbours_are_sought(Level *level);

/* row_comparison.c */
/* (a, b) <= (c, d) => a < c OR (a = c AND b <= d) */
Expr *row_comparison_spell_out(const RowCompareExpr *test);
/* (a, b) < (c, d) => a <= c, which is true wherever the test is. */
Expr *row_comparison_bound(const RowCompareExpr *test);

/* window.c */
void window_begin(Level *level, Projection *keys);
const DxlNode *window_call_to_dxl(Level *level, const WindowFunc *call);
DxlNode *window_apply(Level *level, DxlNode *input);
DxlNode *window_keep_first(Level *level, List *keys, const DxlNode *order, const DxlNode *input);

/* expression.c, subquery.c */
Node *expression_prepare(Level *level, Node *expression); /* replaces grouping keys and folds constants */
const DxlNode *expression_to_dxl(Level *level, Node *prepared);
const DxlNode *expression_read(Level *level, Node *expression);          /* both; NULL gives NULL */
const DxlNode *expression_read_condition(Level *level, Node *condition); /* NULL may become false */
DxlNode *expression_opaque(Level *level, Node *prepared);
DxlNode *literal_to_dxl(Level *level, DxlTag tag, const Const *constant);
void expression_add_all(Level *level, DxlNode *parent, List *prepared);
void expression_set_operator(Level *level, DxlNode *element, DxlKey name, Oid op);
void expression_set_input_collation(Level *level, DxlNode *element, Oid collation, List *arguments);
const DxlNode *subquery_to_dxl(Level *level, const SubLink *link);
