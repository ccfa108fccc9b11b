/* Is a plan's result one of those that an answer allows? */
#pragma once

#include "executor/verify/rows.h"

typedef VECTOR(const SqlValue *) ValueRows;

/* Each list stops after a few rows. */
typedef struct Mismatch {
    ValueRows missing; /* certain rows that the plan lacks */
    ValueRows extra;   /* rows of the plan that nothing allows */
    bool wrong_count;
} Mismatch;

/* Pairs each actual row with a different expected row that has its values and, if `ordered`, can stand at its
 * position, so that every certain row is used. Floats may differ as sums in another order do. `work_limit`
 * bounds the search; past it this raises ERROR_LIMIT. */
Mismatch compare_rows(Arena *arena, NaiveRows expected, ValueRows actual, uint32_t width, bool ordered,
                      uint64_t work_limit);

static inline bool mismatch_is_none(const Mismatch *mismatch)
{
    return !mismatch->missing.count && !mismatch->extra.count && !mismatch->wrong_count;
}
