/* One row's change, applied to its table. What cannot be applied raises ERROR_DATA. */
#pragma once

#include "tools/mirror/table.h"

/* Where a relation's changes go. */
typedef struct Target {
    MirrorTable *table;
    Leaf *leaf;       /* NULL when they name the root, and must be routed */
    uint32_t *fields; /* for each of the table's columns, its place in a message; NULL until it is mapped */
} Target;

/* Maps the columns of a Relation message by name. The caller frees `fields` with g_free(). */
void change_map_columns(Arena *scratch, Target *target, const SentColumn *columns, uint32_t count);

/* An Insert, Update or Delete whose tuples have those columns. */
void change_apply(Arena *scratch, const Target *target, const Message *message);
