/* One naive evaluation of a query over a database. Each operator computes all its rows from all its inputs'.
 * Scalars read `current`, into which an operator loads each row in turn, so a subquery or a lateral input
 * finds its outer columns there. */
#pragma once

#include "executor/database.h"
#include "executor/verify/rows.h"

typedef struct RowIndex RowIndex;
typedef struct JoinSteps JoinSteps;

/* What is worked out once per evaluation about an operator. */
typedef struct OperatorMemory {
    bool has_rows; /* only where it reads no outer column */
    NaiveRows rows;
    const JoinSteps *steps; /* of a join */
    const RowIndex *index;  /* of the body of an ANY */
} OperatorMemory;

typedef struct Evaluation {
    const BoundQuery *query;
    const Database *database;
    const SqlValue *parameters;
    Arena *lasting;
    Arena *arena;           /* for rows: the lasting one, or that of the subquery being run */
    Arena *subquery_arenas; /* emptied before each run */
    Arena scratch;          /* emptied before each test */
    SqlValue *current;      /* by ColId */
    OperatorMemory *memory; /* by serial */
    uint64_t work_left;     /* in rows */
    bool may_fail;          /* some order of evaluation raises an error */
} Evaluation;

/* Call naive_end() even after an error. */
Evaluation *naive_begin(Arena *arena, const BoundQuery *query, const Database *database,
                        const SqlValue *parameters, uint64_t work_limit);
void naive_end(Evaluation *evaluation);

/* The rows are shared: copy them before sorting. */
NaiveRows naive_evaluate(Evaluation *evaluation, const Logical *logical);
NaiveRows naive_inner_join(Evaluation *evaluation, const Logical *join);
NaiveRows naive_outer_join(Evaluation *evaluation, const Logical *join);
NaiveRows naive_group(Evaluation *evaluation, const Logical *group);
NaiveRows naive_set_operation(Evaluation *evaluation, const Logical *set);
NaiveRows naive_window(Evaluation *evaluation, const Logical *window);

/* An expression that raises an error, or is volatile, or reads an open value, gives an open value. */
SqlValue naive_value(Evaluation *evaluation, Expression expression);
const SqlValue *naive_values(Evaluation *evaluation, ExpressionList expressions);
Presence naive_test(Evaluation *evaluation, Expression predicate);
SqlValueList naive_value_set(Evaluation *evaluation, Expression expression);

/* A row of arguments for each input row; one that the FILTER drops is absent. */
NaiveRow *naive_call_arguments(Evaluation *evaluation, const Call *call, const Logical *input,
                               const NaiveRow *rows, uint32_t count);
/* Reorders the arguments. */
SqlValue naive_aggregate(Evaluation *evaluation, const Call *call, NaiveRow *arguments, uint32_t count);

/* A hash table over rows. It offers them all where it cannot serve: with no keys, an open one, or (if
 * `needs_nulls`) a NULL one. */
const RowIndex *naive_index_rows(Evaluation *evaluation, const Logical *input, NaiveRows rows,
                                 ExpressionList keys, bool needs_nulls);

/* The rows that may match the current values of some keys; all of them without an index. */
typedef struct Candidates {
    const uint32_t *chain; /* NULL to take the rows in order */
    uint32_t row;          /* past the last row at the end */
} Candidates;

Candidates naive_find_candidates(Evaluation *evaluation, const RowIndex *index, ExpressionList keys);

static inline void naive_next_candidate(Candidates *candidates)
{
    candidates->row = candidates->chain ? candidates->chain[candidates->row] : candidates->row + 1;
}

static inline void naive_spend(Evaluation *evaluation, uint64_t rows)
{
    if (rows > evaluation->work_left)
        gpos_raise(evaluation->arena->task, ERROR_LIMIT, "evaluating the query naively takes too much work");
    if ((evaluation->work_left ^ (evaluation->work_left - rows)) >> 12)
        gpos_check_cancelled(evaluation->arena->task);
    evaluation->work_left -= rows;
}

static inline void naive_load_row(Evaluation *evaluation, const Logical *source, const SqlValue *values)
{
    naive_spend(evaluation, 1);
    for (uint32_t i = 0; i < source->columns.count; i++)
        evaluation->current[source->columns.items[i]] = values[i];
}

/* A new row of the current values of these columns. */
const SqlValue *naive_current_row(Evaluation *evaluation, ColList columns);
