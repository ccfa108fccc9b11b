/* One call of an aggregate, with its stage, DISTINCT, ORDER BY and FILTER. Aggregate and Window share it. */
#pragma once

#include "executor/operators/operators.h"
#include "naucrates/datum/aggregate.h"

typedef struct Call {
    Aggregate aggregate;
    AggregateStage stage;
    CompiledList arguments;
    const CompiledScalar *filter;
    Ordering order;    /* over the arguments */
    Ordering distinct; /* likewise; empty without DISTINCT */
} Call;

typedef struct CallState {
    Accumulator *accumulator;
    RowList deferred; /* the arguments so far, when they must be sorted first */
} CallState;

/* From a SCALAR_AGGREGATE, or a SCALAR_WINDOW that calls an aggregate. */
Call call_build(Builder *builder, const DxlNode *node, const Scalar *scalar);

CallState call_start(const Call *call, Arena *arena);
/* Feeds the row in the cursor's slots. `arena` is the one that the state was started in. */
void call_step(const Call *call, Cursor *cursor, Arena *arena, CallState *state);
/* The result so far, in the cursor's scratch arena or the state's. */
SqlValue call_finish(const Call *call, Cursor *cursor, CallState *state);
