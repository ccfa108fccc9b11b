/* How a column's non-NULL values are spread. Histograms are immutable; every share is of the non-NULL rows.
 */
#pragma once

#include "naucrates/scalar/ranges.h"
#include "naucrates/stats/numbers.h"
#include "naucrates/stats/stats.h"

#include <math.h>

/* Dates share an axis with timestamps and intervals, which count microseconds. */
#define DAY_ON_AXIS 86400e6

/* Where values stand among doubles. Without an order a position is a hash, and every bucket is a point. */
typedef struct Axis {
    bool ordered;
    double step; /* from one integer or date to the next; 0 when values are continuous */
} Axis;

/* Both ends are inside. A point has low == high. */
typedef struct Bucket {
    double low, high;
    double share;
    double distinct;
} Bucket;

/* Values for which there is no bucket. */
typedef struct Remainder {
    double share;
    double distinct;
} Remainder;

/* Actual strings of a column, on which a predicate such as LIKE can be tried. */
typedef struct Sample {
    const SqlValue *values;
    const double *shares; /* of a common value; 0 for one that stands for the remainder */
    uint32_t count;
} Sample;

struct Histogram {
    Axis axis;
    const Bucket *buckets; /* sorted and disjoint; there may be none */
    uint32_t count;
    Remainder rest;
    const Sample *sample; /* or NULL */
    double distinct;      /* over the buckets and the remainder; at least 1 */
    double top_share;     /* of the most common value */
};

Axis axis_of(Oid type);
/* The value is not NULL. */
double axis_position(SqlValue value);

/* The nearest positions above and below. */
static inline double axis_after(double position, double step)
{
    return step > 0 ? position + step : nextafter(position, INFINITY);
}

static inline double axis_before(double position, double step)
{
    return -axis_after(-position, step);
}

/* Takes over the buckets, drops the empty ones and scales the shares to a sum of 1. */
Histogram *histogram_new(Arena *arena, Axis axis, Bucket *buckets, uint32_t count, Remainder rest);
/* The same for buckets in any order. Those that overlap are merged. */
Histogram *histogram_from_unsorted(Arena *arena, Axis axis, Bucket *buckets, uint32_t count, Remainder rest);
/* One bucket. */
const Histogram *histogram_of_range(Arena *arena, Axis axis, double low, double high, double distinct);
/* All that is known is the number of values. */
const Histogram *histogram_uniform(Arena *arena, double distinct);
/* The histogram itself, or only its number of values when it has so many buckets that joins would be slow. */
const Histogram *histogram_bound(Arena *arena, const Histogram *histogram);

/* The share and the distinct values that the buckets hold from `low` to `high`. */
Bucket histogram_between(const Histogram *histogram, double low, double high);
/* The spread of those rows. */
const Histogram *histogram_slice(Arena *arena, const Histogram *histogram, double low, double high);
/* The share of rows whose value is in the set. */
double histogram_share(Arena *arena, const Histogram *histogram, ValueSet values);
/* The spread of those rows. */
const Histogram *histogram_restrict(Arena *arena, const Histogram *histogram, ValueSet values);

/* Each value once, as after grouping. */
const Histogram *histogram_flatten(Arena *arena, const Histogram *histogram);
/* The same spread, corrected to about this many values. */
const Histogram *histogram_with_distinct(Arena *arena, const Histogram *histogram, double distinct);
/* After adding a constant to every value. */
const Histogram *histogram_shift(Arena *arena, const Histogram *histogram, double offset, Axis axis);
/* The rows of all parts together. `rows[i]` weighs `parts[i]`. */
const Histogram *histogram_union(Arena *arena, const Histogram *const *parts, const double *rows,
                                 uint32_t count);

typedef struct Overlap {
    double selectivity;             /* the chance that a row of each has the same value */
    double left_share, right_share; /* of rows with a value that the other has too */
    double left_reach, right_reach; /* of rows in a bucket that meets one of the other's */
} Overlap;

Overlap histogram_overlap(const Histogram *left, const Histogram *right);
/* The spread of `left` after an equality join. Unless `repeats`, a row counts once whatever its partners. */
const Histogram *histogram_join(Arena *arena, const Histogram *left, const Histogram *right, bool repeats);
/* The chance that a row of `left` is below a row of `right`. False when the histograms cannot tell. */
bool histogram_chance_below(const Histogram *left, const Histogram *right, double *chance);

static inline bool histogram_has_order(const Histogram *histogram)
{
    return histogram->count && histogram->axis.ordered;
}

static inline bool bucket_is_point(const Bucket *bucket)
{
    return bucket->low == bucket->high;
}

/* The part of a bucket from `low` to `high`, which overlap it. A single value is taken to exist. */
static inline Bucket bucket_slice(const Bucket *bucket, double low, double high, double step)
{
    Bucket slice = { at_least(low, bucket->low), at_most(high, bucket->high), bucket->share,
                     bucket->distinct };

    if (slice.low == bucket->low && slice.high == bucket->high)
        return slice;

    double part = low == high ? 1 / bucket->distinct
                              : (slice.high - slice.low + step) / (bucket->high - bucket->low + step);
    part = clamp_share(part);
    slice.share *= part;
    slice.distinct *= part;
    return slice;
}
