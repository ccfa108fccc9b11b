/* What all joins share: for each outer row, try the candidate inner rows, and return what the type asks. */
#pragma once

#include "executor/operators/operators.h"

typedef enum JoinType {
    JOIN_INNER,
    JOIN_LEFT,
    JOIN_RIGHT,
    JOIN_FULL,
    JOIN_SEMI,
    JOIN_ANTI,
    JOIN_NOT_IN,
    JOIN_RIGHT_ANTI
} JoinType;

typedef struct JoinCursor JoinCursor;

typedef struct JoinMethods {
    /* Begins on the outer row in the slots. Returning false drops that row, whatever the join's type. */
    bool (*probe)(JoinCursor *self);
    /* These put an inner row in the slots. */
    bool (*next_candidate)(JoinCursor *self);
    bool (*next_unmatched)(JoinCursor *self); /* NULL where the join cannot keep inner rows */
} JoinMethods;

typedef struct Join {
    Operator op;
    const JoinMethods *methods;
    JoinType type;
    const CompiledScalar *condition; /* what a candidate must still pass */
    bool null_matches;               /* the condition passes unless it is false */
} Join;

struct JoinCursor {
    Cursor cursor;
    enum { JOIN_AT_OUTER, JOIN_AT_CANDIDATES, JOIN_AT_UNMATCHED, JOIN_AT_END } phase;
    bool outer_matched;
    bool *inner_matched; /* the current candidate's flag, if it has one */
};

static inline bool join_keeps_unmatched_inner(JoinType type)
{
    return type == JOIN_RIGHT || type == JOIN_FULL || type == JOIN_RIGHT_ANTI;
}

static inline bool join_keeps_unmatched_outer(JoinType type)
{
    return type == JOIN_LEFT || type == JOIN_FULL || type == JOIN_ANTI || type == JOIN_NOT_IN;
}

/* Reads the JoinType, and refuses one that the methods cannot serve. */
void join_read_type(Builder *builder, Join *join, const JoinMethods *methods);
bool join_next(Cursor *cursor);
