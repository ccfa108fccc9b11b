/* A comparison of a partition key with a value. Private to this folder. */
#pragma once

#include "naucrates/partition/prune.h"

typedef struct KeyTest {
    const Scalar *key;
    const Scalar *operand; /* the key under casts that keep its order */
    bool rounded;          /* the outermost of them may make distinct values equal */
    Comparison comparison; /* of the operand with the value */
    const Scalar *value;
    const Scalar *source; /* the comparison as the query has it, or NULL */
} KeyTest;

static inline const Scalar *scan_key(PartitionedScan scan, uint32_t level)
{
    return scan.by_place[scan.relation->partition_columns.items[level]];
}

/* The ids of all the scan's keys. */
ColSet scan_keys(Arena *arena, PartitionedScan scan);

/* False unless the term compares the key, as its partitions do, with something that does not read it. */
bool key_test_read(const Scalar *term, const Scalar *key, KeyTest *test);
