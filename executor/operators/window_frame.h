/* The rows of a window partition that a function sees from one of them. */
#pragma once

#include "executor/operators/operators.h"
#include "naucrates/datum/builtin.h"

typedef enum FrameUnit { FRAME_RANGE, FRAME_ROWS, FRAME_GROUPS } FrameUnit;
typedef enum EdgeKind { EDGE_FIRST, EDGE_PRECEDING, EDGE_CURRENT, EDGE_FOLLOWING, EDGE_LAST } EdgeKind;
typedef enum Exclusion { EXCLUDE_NOTHING, EXCLUDE_CURRENT, EXCLUDE_GROUP, EXCLUDE_TIES } Exclusion;

typedef struct FrameEdge {
    EdgeKind kind;
    const CompiledScalar *offset;
    Builtin shift; /* the key plus or minus a RANGE offset; without a body, they are taken as plain numbers */
} FrameEdge;

typedef struct Frame {
    FrameUnit unit;
    FrameEdge start, end;
    Exclusion exclusion;
    Ordering order;
} Frame;

typedef struct WindowPartition {
    RowList rows;
    uint32_t *group_of;     /* per row: the number of its group of peers */
    uint32_t *group_starts; /* per group, and then the number of rows */
    uint32_t group_count;
} WindowPartition;

typedef struct Span {
    uint32_t begin, end;
} Span;

/* From a WindowKey, which may be NULL. */
Frame frame_build(Builder *builder, Scope *input, const DxlNode *key);

void frame_find_peers(Arena *arena, const Frame *frame, WindowPartition *partition);
/* The frame of a row, which is also in the cursor's slots, before any exclusion. */
Span frame_span(Cursor *cursor, const Frame *frame, const WindowPartition *partition, uint32_t row);
bool frame_excludes(const Frame *frame, const WindowPartition *partition, uint32_t row, uint32_t other);
