/* One operator at work on one segment. A row stays valid until its cursor is next called. */
#pragma once

#include "executor/dispatcher.h"

typedef enum CursorState { CURSOR_REWOUND, CURSOR_RUNNING, CURSOR_PAUSED, CURSOR_EXHAUSTED } CursorState;

struct Cursor {
    const Operator *op;
    Worker *worker;
    SqlValue *slots; /* the worker's */
    Cursor **inputs;
    EvalContext eval;

    Arena scratch; /* emptied for each row */
    Arena group;   /* the operator empties these two when it sees fit */
    Arena store;

    CursorState state;
    SqlValue *paused_row;
    SqlValue *outer_values; /* at the last cursor_values_changed() */
    Arena outer_arena;
    SqlValueList *sets; /* per projection, while a set-returning row is being expanded */
    uint32_t set_position, set_length;

    uint64_t rows, rows_scanned, executions;
    bool *leaves_used; /* by a scan or a selector of a partitioned table, over all executions */
    uint32_t leaf_count;
};

/* Makes the cursors of all the operators in the worker's slice. */
void cursors_create(Worker *worker);
void cursors_release(Worker *worker);

bool cursor_next(Cursor *cursor);

static inline void cursor_rewind(Cursor *cursor)
{
    cursor->state = CURSOR_REWOUND;
}

/* An operator may overwrite the slots of an input that is exhausted or paused. Resuming puts the input's
 * last row back. */
void cursor_pause(Cursor *input);
void cursor_resume(Cursor *input);

/* Have these columns, the same on every call, changed since the last one? True the first time. */
bool cursor_values_changed(Cursor *cursor, Columns outer);

static inline bool cursor_outer_changed(Cursor *cursor)
{
    return cursor_values_changed(cursor, cursor->op->outer);
}

/* Saves the input's remaining rows in the cursor's store. */
RowList cursor_drain(Cursor *cursor, Cursor *input);
const Table *cursor_table(const Cursor *cursor, const MdRelation *relation);
/* Starts to count the partitions of a table in `leaves_used`. */
void cursor_track_leaves(Cursor *cursor, const Table *table);

#define cursor_raise(cursor, kind, ...) \
    dxl_raise(&(cursor)->worker->task, (cursor)->op->node, (kind), __VA_ARGS__)

/* Each turn of a loop over rows calls this. It empties the scratch arena, and stops a cancelled run. */
static inline void cursor_tick(Cursor *cursor)
{
    if (cursor->scratch.blocks)
        arena_reset(&cursor->scratch);
    if (++cursor->worker->ticks == TICKS_PER_POLL)
        worker_poll(cursor->worker);
}

static inline SqlValue cursor_eval(Cursor *cursor, const CompiledScalar *scalar)
{
    return scalar_eval(scalar, &cursor->eval);
}

/* A NULL predicate passes. */
static inline bool cursor_passes(Cursor *cursor, const CompiledScalar *predicate)
{
    return !predicate || scalar_passes(predicate, &cursor->eval);
}

SqlValueList cursor_eval_set(Cursor *cursor, const CompiledScalar *scalar, Arena *arena);
/* The values of a list, in the scratch arena. */
SqlValue *cursor_eval_each(Cursor *cursor, CompiledList list);
