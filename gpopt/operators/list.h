/* Every operator is a row here. The enums, names and dispatch tables all come from these two lists. */
#pragma once

/* X(id, name, stem), and what the fields of an Expr mean to it. Its behaviour is `stem`_operator. */
#define OPERATORS(X)                                                                                \
    /* `columns` of `table`, where `predicate` */                                                   \
    X(GET, "Get", get)                                                                              \
    /* `row_count` rows of `columns`, whose cells are `args` */                                     \
    X(VALUES, "Values", values)                                                                     \
    /* `columns` from the table function call args[0] */                                            \
    X(FUNCTION, "Function", function)                                                               \
    /* where `predicate` */                                                                         \
    X(SELECT, "Select", select)                                                                     \
    /* the input's columns and `items` */                                                           \
    X(PROJECT, "Project", project)                                                                  \
    /* `join_kind` on `predicate` */                                                                \
    X(JOIN, "Join", join)                                                                           \
    /* inner joins on `predicate`; input i joins by kinds[i] on args[i] */                          \
    X(MULTI_JOIN, "MultiJoin", multi_join)                                                          \
    /* aggregates `items` per `columns`; with no columns, exactly one row */                        \
    X(GROUP_BY, "GroupBy", group_by)                                                                \
    /* `items` per set of the first of the keys `args`; the sizes of those sets are in `element` */ \
    X(ROLLUP, "Rollup", rollup)                                                                     \
    /* `items` over partition `columns`, `order` and `frame` with offsets `args`; */                \
    /* each partition ends where `predicate`, if any, fails: it bounds some of their calls */       \
    X(WINDOW, "Window", window)                                                                     \
    /* args[0] rows after args[1], in `order`; a NULL constant is no bound */                       \
    X(LIMIT, "Limit", limit)                                                                        \
    /* `columns`, from sources[i] of input i */                                                     \
    X(UNION_ALL, "UnionAll", union_all)                                                             \
    /* fails unless all `args` hold; `columns` are not valid until then */                          \
    X(ASSERT, "Assert", assert)                                                                     \
    /* computes `cte` for the consumers in its input */                                             \
    X(WITH, "With", with)                                                                           \
    /* `columns` for those of `cte` */                                                              \
    X(CONSUMER, "Consumer", consumer)                                                               \
    /* each row of an update `dml` as a deletion and an insertion */                                \
    X(SPLIT, "Split", split)                                                                        \
    /* fires the row triggers of `dml` */                                                           \
    X(TRIGGER, "Trigger", trigger)                                                                  \
    /* carries out `dml` */                                                                         \
    X(WRITE, "Write", write)                                                                        \
    /* in the memo, stands for any member of `group` */                                             \
    X(GROUP, "Group", group)

/* X(id, name, behaviour, the function in translate/emit that writes it) */
#define PHYSICAL_OPERATORS(X)                                               \
    X(TABLE_SCAN, "TableScan", scan_ops, emit_scan)                         \
    X(INDEX_SCAN, "IndexScan", scan_ops, emit_scan)                         \
    X(INDEX_ONLY_SCAN, "IndexOnlyScan", scan_ops, emit_scan)                \
    X(BITMAP_SCAN, "BitmapScan", scan_ops, emit_scan)                       \
    X(VALUES, "Values", computed_ops, emit_values)                          \
    X(FUNCTION, "Function", computed_ops, emit_function)                    \
    X(FILTER, "Filter", row_by_row_ops, emit_project)                       \
    X(PROJECT, "Project", row_by_row_ops, emit_project)                     \
    X(ASSERT, "Assert", row_by_row_ops, emit_assert)                        \
    X(HASH_JOIN, "HashJoin", join_ops, emit_join)                           \
    X(MERGE_JOIN, "MergeJoin", join_ops, emit_join)                         \
    X(NESTED_LOOP, "NestedLoop", join_ops, emit_join)                       \
    X(HASH_AGGREGATE, "HashAggregate", aggregate_ops, emit_aggregate)       \
    X(STREAM_AGGREGATE, "StreamAggregate", aggregate_ops, emit_aggregate)   \
    X(ROLLUP, "Rollup", rollup_ops, emit_rollup)                            \
    X(WINDOW, "Window", window_ops, emit_window)                            \
    X(LIMIT, "Limit", limit_ops, emit_limit)                                \
    X(APPEND, "Append", append_ops, emit_append)                            \
    X(SEQUENCE, "Sequence", sequence_ops, emit_sequence)                    \
    X(CONSUMER, "Consumer", consumer_ops, emit_consumer)                    \
    X(SPLIT, "Split", row_by_row_ops, emit_split)                           \
    X(TRIGGER, "Trigger", trigger_ops, emit_trigger)                        \
    X(WRITE, "Write", write_ops, emit_write)                                \
    X(MOTION, "Motion", motion_ops, emit_motion)                            \
    X(SORT, "Sort", sort_ops, emit_sort)                                    \
    X(INCREMENTAL_SORT, "IncrementalSort", incremental_sort_ops, emit_sort) \
    X(MATERIALIZE, "Materialize", materialize_ops, emit_materialize)

typedef enum Operator {
#define X(id, name, stem) OP_##id,
    OPERATORS(X)
#undef X
        OPERATOR_COUNT
} Operator;

typedef enum PhysicalOperator {
#define X(id, name, behaviour, writer) PLAN_##id,
    PHYSICAL_OPERATORS(X)
#undef X
        PHYSICAL_OPERATOR_COUNT
} PhysicalOperator;
