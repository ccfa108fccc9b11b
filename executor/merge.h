/* Merges sorted sources of rows into one order. */
#pragma once

#include "executor/cursor.h"

/* The next row of a cursor's source, or NULL after its last. It stays valid until that source is next read.
 */
typedef const SqlValue *MergeReader(Cursor *cursor, uint32_t source);

typedef struct MergeHead {
    const SqlValue *row;
    uint32_t source;
} MergeHead;

typedef struct Merge {
    Cursor *cursor;
    MergeReader *read;
    Ordering ordering;
    MergeHead *heap; /* of the sources that still have rows, least first */
    uint32_t live;
    bool top_is_used;
} Merge;

/* Reads the first row of each source. A merge may start again, with as many sources. */
void merge_start(Merge *merge, Cursor *cursor, MergeReader *read, uint32_t source_count, Ordering ordering);
const SqlValue *merge_next(Merge *merge);
