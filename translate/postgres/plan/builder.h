/* What the files of this folder share. Plans are built in their final form: an expression reads its node's
 * inputs by position, and anything further away through a parameter. */
#pragma once

#include "translate/postgres/plan/plan.h"

/* A plan, and the ColId of each of its target entries. It may carry more columns than its element lists. */
typedef struct Stream {
    Plan *plan;
    List *columns;
} Stream;

/* What each ColId means to the expressions of one plan node. */
typedef struct Scope {
    List *columns;
    List *values;
} Scope;

/* The top of a plan that runs again for each row of another: a subplan, or the inner side of a nested loop.
 */
typedef struct Boundary Boundary;
struct Boundary {
    Boundary *outer;
    const Scope *host; /* of the node that runs it; may be NULL */
    Scope parameters;  /* the host's columns that have been read, each with its Param */
    List *arguments;   /* their values in the host */
    List *init_plans;
    int reads; /* of anything that changes from one run to the next */
};

/* A partitioned table with the leaves that its scan could not rule out. */
typedef struct Expansion {
    PlannerInfo *root;
    RelOptInfo *table;
    List *conditions;        /* that have pruned it */
    List *leaves;            /* RelOptInfos */
    const DxlNode *dxl_plan; /* whose numbers these are: */
    DxlInts selectors;
    const Scope *scope;
    Plan *append;
    int first_gate; /* once a selector has gated the leaves, the first of their parameters; else -1 */
} Expansion;

typedef struct Builder {
    Statement *statement;
    PlannerInfo *root;
    Boundary *boundary;      /* the innermost; the outermost is the statement's */
    const DxlNode *dxl_plan; /* the one at hand: the statement's, or that of a term of a recursion */
    List *ctes;              /* of that plan */
    List *recursions;
    Boundary *caller; /* where the recursion at hand is read... */
    List *arguments;  /* ...and its operands there */
    List *expansions;
    List *aggregations;  /* Agg nodes, whose calls are numbered at the end */
    List *scanned;       /* a range table index for each scan */
    Bitmapset *detached; /* those of them that lie in subplans */
    List *gathers;
    List *single_joins; /* the hash joins that run only once, each after those below it */
    int workers;        /* of the Gather whose input is being built */
    int selector_count;
    Index window_count;
} Builder;

_Noreturn void builder_refuse(Builder *builder, const char *what);
_Noreturn void builder_refuse_workers(Builder *builder);

/* scope.c */
void scope_add(Scope *scope, int column, void *value);
void scope_add_stream(Scope *scope, Stream stream, int varno);
Scope scope_of(Stream input);
Expr *scope_find(Builder *builder, const Scope *scope, int column);
Param *parameter_new(Builder *builder, const Expr *like); /* NULL for one without a value */
void boundary_enter(Builder *builder, Boundary *boundary, const Scope *host);
void boundary_leave(Builder *builder, Plan *top);
/* What was built between two calls is correlated if their results differ. */
int boundary_count_reads(const Builder *builder);

/* stream.c */
Stream stream_build(Builder *builder, const DxlNode *node);
Stream stream_build_exactly(Builder *builder, const DxlNode *node); /* just the element's columns, in order */
List *stream_listed_columns(const DxlNode *node);
AttrNumber stream_position(Builder *builder, Stream stream, int column);
/* Gives a new plan the element's projection, filter and estimates. */
Stream stream_finish(Builder *builder, Plan *plan, const Scope *scope, const DxlNode *node);
/* Applies the element's projection and filter to a finished stream, in its top node where that can. */
Stream stream_refine(Builder *builder, Stream input, const DxlNode *node);
Stream stream_arrange(Builder *builder, Stream input, List *columns);
/* Readies a stream for a new target list and, if asked, more quals. *scope is what they may read. */
Plan *stream_open(Builder *builder, Stream input, bool for_quals, Scope *scope);
/* Puts a node that hands on its input's rows above the input. */
Plan *plan_wrap(void *node, Plan *input);
Plan *plan_gate(Plan *input, List *conditions);
List *plan_make_targets(List *expressions);
bool projection_has_set_call(const DxlNode *list);
bool plan_can_project(const Plan *plan);
long plan_count_groups(const Plan *plan);
void plan_set_estimates(Plan *plan, const DxlNode *node);
void plan_copy_estimates(Plan *plan, const Plan *model);
/* A range table entry for EXPLAIN's sake, whose columns are those of the targets. */
Index plan_add_entry(Builder *builder, RTEKind kind, const char *name, List *targets);

/* expression.c */
Expr *expression_from_dxl(Builder *builder, const Scope *scope, const DxlNode *node);
List *expressions_from_dxl(Builder *builder, const Scope *scope, const DxlNode *parent); /* its children */
Expr *make_boolean_test(Expr *operand, BoolTestType kind);
Oid expression_input_collation(const DxlNode *node, List *arguments);
Oid expression_result_collation(Oid type, Oid input);

/* conditions.c */
/* The terms of the conjunction that a Filter or the like holds. `holder` may be NULL. */
List *conditions_from_dxl(Builder *builder, const Scope *scope, const DxlNode *holder);
/* Has the node test them after those that it has, but for any that it tests already. */
void conditions_add(Plan *plan, List *conditions);
/* Moves the volatile terms of the element's Filter as near to their table as its joins allow. */
const DxlNode *conditions_lower_volatile(Builder *builder, const DxlNode *node);

/* forced_worker.c. Runs a whole plan in one worker, if the setting for that is on. */
Plan *parallel_force_worker(Builder *builder, const Query *query, Plan *top);

/* nearest.c. Where the element is a Sort by distance, or a Limit above one, an index may give that order. */
Plan *nearest_replace_sort(Builder *builder, Plan *plan, const DxlNode *node);

/* ordering.c */
typedef struct Keys {
    int count;
    AttrNumber *positions;
    Oid *operators, *collations;
    bool *nulls_first;
} Keys;

Keys keys_for_sorting(Builder *builder, Stream input, const DxlNode *sorting_columns);
Keys keys_for_grouping(Builder *builder, Stream input, List *columns); /* the operators are equalities */
Plan *plan_sort(Plan *input, Keys keys, int presorted);
/* The inputs' rows in turn, or merged if there are keys. */
Plan *plan_append(List *inputs, Keys keys);

/* leaf_order.c */
/* Lists the leaves so that sorted scans of them, with these targets, give sorted rows in turn, if that can
 * be. */
bool leaves_put_in_order(Expansion *expansion, List *targets, Keys keys);
/* Takes a leaf's index scan, and sorts its rows unless its index has the order of the parent's. */
Plan *leaf_keep_order(Builder *builder, Plan *scan, Oid parent_index, Keys keys);

/* subplan.c */
Expr *subplan_from_dxl(Builder *builder, const Scope *scope, const DxlNode *node);
SubPlan *subplan_new(Builder *builder, SubLinkType kind, Plan *plan);
/* Makes it run when its result is first read. */
void subplan_run_once(Builder *builder, SubPlan *subplan, List *results, bool is_correlated);
List *subplan_make_results(Builder *builder, const Plan *plan); /* a Param for each column */
List *subplan_parameter_ids(List *parameters);
void subplan_detach_scans(Builder *builder, int first); /* from this one of builder->scanned on */
bool subplan_can_hash(Expr *test, List *results);

/* index_scan.c. What an index or bitmap scan asks of its indexes, in terms of the table's own Vars. */
typedef struct Probe Probe;
struct Probe {
    DxlTag tag;
    Oid index;
    List *conditions;
    bool is_backward, may_skip_table;
    List *distances;       /* by which the index orders its rows, each with its key on the left */
    List *distance_orders; /* the operators that sort them */
    Probe *left, *right;   /* of a BitmapAnd or BitmapOr */
};

/* One table to scan: that of the query, or one of its leaves. */
typedef struct Scanned {
    Index entry;
    Relation table;
    const Expansion *expansion; /* or NULL */
    RelOptInfo *leaf;
} Scanned;

/* A new node of a type that extends Scan. */
#define PLAN_FROM_SCAN(Type, scan) ((Type *)plan_from_scan(makeNode(Type), scan))
void *plan_from_scan(void *node, const Scan *scan);

Probe *probe_from_dxl(Builder *builder, const Scope *scope, const DxlNode *node);
/* The key of the index that is this expression, or -1. */
int index_find_key(Relation index, Index table, Node *expression, Oid collation);
/* These take over the scan's targets and quals. The first is in table_scan.c. */
Plan *table_scan_make(Builder *builder, const Scanned *scanned, const Scan *scan);
Plan *index_scan_make(Builder *builder, const Scanned *scanned, const Probe *probe, const Scan *scan);
Plan *bitmap_scan_make(Builder *builder, const Scanned *scanned, const Probe *probe, const Scan *scan,
                       List *recheck);

/* partition.c */
Expansion *expansion_new(Builder *builder, Index entry, List *conditions);
void expansion_keep_listed(Expansion *expansion, const DxlNode *partitions);
List *scanned_translate(const Scanned *scanned, List *expressions); /* from the query's table to this one */
Plan *expansion_append(Builder *builder, Expansion *expansion, List *scans, List *conditions, Keys merged_by);
/* How the executor finds the leaves that can satisfy the conditions: from version 18 an Integer that numbers
 * the PartitionPruneInfo, and before that the node itself. NULL when the conditions rule nothing out. */
Node *expansion_plan_pruning(Builder *builder, const Expansion *expansion, List *conditions);
PartitionPruneInfo *expansion_pruning_steps(Builder *builder, Node *pruning);

/* release.c */
Plan *plan_release_memory(Plan *branch);

/* parallel.c */
void parallel_share_scan(Builder *builder, Plan *scan);
void parallel_share_table(const Builder *builder, HashJoin *join, Hash *table);
void parallel_share_branches(Append *append);
bool plan_is_gather(const Plan *plan);
/* Tells each Gather which parameters its workers need, once those are known. */
void parallel_pass_parameters(Builder *builder);
/* A table that the optimizer found no need to read may gain a partition at any level, and that tells only its
 * parent. Makes the plan depend on all of each such table among the first so many entries. */
void expansion_watch_unread(Builder *builder, int entry_count);

/* The operators. */
/* Finishes a scan that returns the given target entries, all of which the element lists in order. */
Stream stream_scan_whole(Scan *scan, Index entry, List *columns, const DxlNode *node);
Stream stream_from_scan(Builder *builder, const DxlNode *node);
Stream stream_from_selector(Builder *builder, const DxlNode *node);
Stream stream_from_hash_join(Builder *builder, const DxlNode *node);
Stream stream_from_merge_join(Builder *builder, const DxlNode *node);
Stream stream_from_nested_loop(Builder *builder, const DxlNode *node);
Stream stream_from_aggregate(Builder *builder, const DxlNode *node);
Stream stream_from_window(Builder *builder, const DxlNode *node);
Stream stream_from_sort(Builder *builder, const DxlNode *node);
Stream stream_from_gather(Builder *builder, const DxlNode *node);
Stream stream_from_limit(Builder *builder, const DxlNode *node);
Stream stream_from_result(Builder *builder, const DxlNode *node);
Stream stream_from_materialize(Builder *builder, const DxlNode *node);
Stream stream_from_append(Builder *builder, const DxlNode *node);
Stream stream_from_values(Builder *builder, const DxlNode *node);
Stream stream_from_function(Builder *builder, const DxlNode *node);
Stream stream_from_sequence(Builder *builder, const DxlNode *node);
Stream stream_from_consumer(Builder *builder, const DxlNode *node);
Stream stream_from_recursion(Builder *builder, const DxlNode *node, List *operands);

Expr *aggregate_from_dxl(Builder *builder, const Scope *scope, const DxlNode *node);
void aggregate_number_calls(Builder *builder);
const DxlNode *aggregate_part(const DxlNode *call, const char *name); /* or NULL */
List *aggregate_list_calls(const Agg *agg);
void input_order_keep(Builder *builder, const Agg *agg);
WindowAgg *window_new(Builder *builder);
Expr *window_call_from_dxl(Builder *builder, const Scope *scope, const DxlNode *node);
Plan *memoize_if_repeated(Builder *builder, const Plan *outer, Plan *inner, const Boundary *boundary);
Plan *modification_build(Builder *builder, const Query *query, const Modification *modification, Plan *rows);

/* sieve.c */
void sieves_add(Builder *builder, HashJoin *join);

/* tuning.c. Also numbers the nodes. */
void plan_tune(Builder *builder, Plan *plan);

/* plan.c */
Plan *plan_label(Builder *builder, Plan *plan, List *targets);
List *plan_list_expressions(const Plan *plan); /* those of the node itself */
/* Optimizes a Query element. The plan has its output columns, in order. */
Plan *query_build(Builder *builder, const DxlNode *query);
