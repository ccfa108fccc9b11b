/* How a family of aggregates plugs into aggregate.h. */
#pragma once

#include "naucrates/datum/aggregate.h"
#include "naucrates/datum/type.h"

/* A zeroed state has seen no rows. */
struct AggregateMethods {
    size_t size;
    uint32_t least_args;
    bool keeps_nulls; /* otherwise a row with any NULL argument is skipped */
    void (*step)(const Aggregate *self, Arena *arena, void *state, const SqlValue *args, uint32_t count);
    /* Never gets NULL. Where this and `partial` are absent, the result so far is the partial state and
     * is fed to `step`. */
    void (*combine)(const Aggregate *self, Arena *arena, void *state, SqlValue partial);
    SqlValue (*partial)(const Aggregate *self, Arena *arena, const void *state);
    SqlValue (*finish)(const Aggregate *self, Arena *arena, const void *state);
};

/* Methods use few of their parameters. */
#define UNUSED __attribute__((unused))

typedef enum Statistic {
    STATISTIC_SUM,
    STATISTIC_AVERAGE,
    STATISTIC_SAMPLE_VARIANCE,
    STATISTIC_VARIANCE,
    STATISTIC_SAMPLE_DEVIATION,
    STATISTIC_DEVIATION,
    /* Of pairs (y, x). */
    STATISTIC_SAMPLE_COVARIANCE,
    STATISTIC_COVARIANCE,
    STATISTIC_CORRELATION,
    STATISTIC_AVERAGE_X,
    STATISTIC_AVERAGE_Y,
    STATISTIC_SXX,
    STATISTIC_SYY,
    STATISTIC_SXY,
    STATISTIC_SLOPE,
    STATISTIC_INTERCEPT,
    STATISTIC_R2,
} Statistic;

/* NULL when no such statistic has that type. */
const AggregateMethods *statistic_methods(Statistic statistic, Oid result);

/* The aggregates that keep their rows. */
typedef enum Collection {
    COLLECT_ARRAY,
    COLLECT_STRING,
    COLLECT_MODE,
    COLLECT_DISCRETE_PERCENTILE,
    COLLECT_CONTINUOUS_PERCENTILE,
} Collection;

extern const AggregateMethods collection_methods;

/* Raises for a value that this aggregate cannot take, which only a faulty plan feeds it. */
_Noreturn void aggregate_raise_mismatch(Arena *arena, SqlValue value);
/* A partial state of several values, and back. */
SqlValue aggregate_pack(Arena *arena, const SqlValue *parts, uint32_t count);
const DatumArray *aggregate_unpack(Arena *arena, SqlValue partial, uint32_t least_count);

static inline SqlValue aggregate_expect(Arena *arena, SqlValue value, DatumKind kind)
{
    if (value.kind != kind)
        aggregate_raise_mismatch(arena, value);
    return value;
}
