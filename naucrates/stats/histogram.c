/* Making histograms, and those that follow from others without a predicate. */
#include "naucrates/stats/histogram.h"

#include "naucrates/datum/codec.h"
#include "naucrates/stats/numbers.h"

#include <stdlib.h>

/* As many as ANALYZE makes by default. More would slow every join above a union for little gain. */
enum { UNION_BUCKETS = 100 };
/* Buckets of a histogram that is made from the query's own constants. */
enum { MOST_LISTED_VALUES = 500 };

/* Where only counts are known, the share of a union's smaller inputs' values that the largest lacks. */
static const double UNION_NOVELTY = 0.5;

Axis axis_of(Oid type)
{
    if (datum_axis(type) != AXIS_ORDERED)
        return (Axis){ .ordered = false };
    return (Axis){ .ordered = true, .step = type == TYPE_DATE ? DAY_ON_AXIS : datum_is_discrete(type) };
}

/* A host's own hash of a string is not used: the legacy one gives many strings the same number. */
double axis_position(SqlValue value)
{
    double position = 0;

    if (datum_axis(value.type) == AXIS_ORDERED && datum_position(value, (DatumEncoding){ 0 }, &position))
        return position;
    return datum_hash(value);
}

Histogram *histogram_new(Arena *arena, Axis axis, Bucket *buckets, uint32_t count, Remainder rest)
{
    Histogram *histogram = arena_alloc(arena, sizeof *histogram);
    double total = rest.share;
    uint32_t kept = 0;

    for (uint32_t i = 0; i < count; i++) {
        if (buckets[i].share > 0) {
            total += buckets[i].share;
            buckets[kept++] = buckets[i];
        }
    }
    if (!kept)
        rest = (Remainder){ 1, at_least(rest.distinct, 1) };
    else if (rest.share > 0)
        rest = (Remainder){ rest.share / total, at_least(rest.distinct, 1) };
    else
        rest = (Remainder){ 0 };

    double distinct = rest.distinct;
    double top_share = rest.share / at_least(rest.distinct, 1);
    for (uint32_t i = 0; i < kept; i++) {
        buckets[i].share /= total;
        distinct += buckets[i].distinct;
        top_share = at_least(top_share, buckets[i].share / at_least(buckets[i].distinct, 1));
    }
    *histogram = (Histogram){ axis, buckets, kept, rest, NULL, at_least(distinct, 1), top_share };
    return histogram;
}

static int compare_buckets(const void *a, const void *b)
{
    const Bucket *left = a;
    const Bucket *right = b;

    if (left->low != right->low)
        return left->low < right->low ? -1 : 1;
    return (left->high > right->high) - (left->high < right->high);
}

/* Sorts the buckets and merges those that overlap. Returns how many remain. */
static uint32_t make_disjoint(Bucket *buckets, uint32_t count, double step)
{
    uint32_t kept = 0;

    if (count > 1)
        qsort(buckets, count, sizeof *buckets, compare_buckets);
    for (uint32_t i = 0; i < count; i++) {
        Bucket next = buckets[i];
        Bucket *last = kept ? &buckets[kept - 1] : NULL;

        if (last && next.low == last->high && next.high > next.low)
            next.low = at_most(axis_after(next.low, step), next.high);
        if (!last || next.low > last->high) {
            buckets[kept++] = next;
            continue;
        }
        last->high = at_least(last->high, next.high);
        last->share += next.share;
        last->distinct = bucket_is_point(last) ? 1 : last->distinct + next.distinct;
    }
    return kept;
}

Histogram *histogram_from_unsorted(Arena *arena, Axis axis, Bucket *buckets, uint32_t count, Remainder rest)
{
    return histogram_new(arena, axis, buckets, make_disjoint(buckets, count, axis.step), rest);
}

const Histogram *histogram_of_range(Arena *arena, Axis axis, double low, double high, double distinct)
{
    Bucket *bucket = arena_copy(arena, &(Bucket){ low, high, 1, distinct }, sizeof *bucket);

    return histogram_new(arena, axis, bucket, 1, (Remainder){ 0 });
}

const Histogram *histogram_uniform(Arena *arena, double distinct)
{
    return histogram_new(arena, (Axis){ 0 }, NULL, 0, (Remainder){ 1, distinct });
}

const Histogram *histogram_bound(Arena *arena, const Histogram *histogram)
{
    return histogram->count > MOST_LISTED_VALUES ? histogram_uniform(arena, histogram->distinct) : histogram;
}

static Bucket *copy_buckets(Arena *arena, const Histogram *histogram)
{
    return arena_copy(arena, histogram->buckets, histogram->count * sizeof(Bucket));
}

const Histogram *histogram_flatten(Arena *arena, const Histogram *histogram)
{
    Bucket *buckets = copy_buckets(arena, histogram);
    Remainder rest = { histogram->rest.distinct, histogram->rest.distinct };

    for (uint32_t i = 0; i < histogram->count; i++)
        buckets[i].share = buckets[i].distinct;
    return histogram_new(arena, histogram->axis, buckets, histogram->count, rest);
}

const Histogram *histogram_with_distinct(Arena *arena, const Histogram *histogram, double distinct)
{
    Bucket *buckets = copy_buckets(arena, histogram);
    double factor = distinct / histogram->distinct;
    Remainder rest = { histogram->rest.share, histogram->rest.distinct * factor };

    for (uint32_t i = 0; i < histogram->count; i++)
        if (!bucket_is_point(&buckets[i]))
            buckets[i].distinct = at_least(buckets[i].distinct * factor, 1);

    Histogram *corrected = histogram_new(arena, histogram->axis, buckets, histogram->count, rest);
    corrected->sample = histogram->sample;
    return corrected;
}

const Histogram *histogram_shift(Arena *arena, const Histogram *histogram, double offset, Axis axis)
{
    Bucket *buckets = copy_buckets(arena, histogram);

    for (uint32_t i = 0; i < histogram->count; i++) {
        buckets[i].low += offset;
        buckets[i].high += offset;
    }
    return histogram_new(arena, axis, buckets, histogram->count, histogram->rest);
}

/* Cuts the axis at some of the sorted `all` buckets' ends. In each cell the parts' rows add up, and their
 * values are taken to be the same ones as far as the cell has room. Returns the number of cells. */
static uint32_t merge_ranges(Bucket *cells, const Bucket *all, uint32_t all_count,
                             const Histogram *const *parts, const double *rows, uint32_t part_count)
{
    uint32_t stride = (all_count + UNION_BUCKETS - 1) / UNION_BUCKETS;
    uint32_t count = 0;
    double high = -INFINITY;

    for (uint32_t i = 0; i < all_count;) {
        double low = all[i].low;
        uint32_t first = i;
        double apart = 0; /* values of the cell's buckets that lie clear of all earlier ones */

        for (; i < all_count && (i < first + stride || all[i].low == all[i - 1].low); i++) {
            apart += all[i].low > high ? all[i].distinct : 0;
            high = at_least(high, all[i].high);
        }

        double end = i < all_count ? at_most(high, axis_before(all[i].low, parts[0]->axis.step)) : high;
        Bucket cell = { low, at_least(end, low), 0, high <= end ? apart : 0 };
        for (uint32_t j = 0; j < part_count; j++) {
            Bucket inside = histogram_between(parts[j], cell.low, cell.high);

            cell.share += inside.share * rows[j];
            cell.distinct = at_least(cell.distinct, inside.distinct);
        }
        cells[count++] = cell;
    }
    return count;
}

static const Histogram *union_of_counts(Arena *arena, const Histogram *const *parts, uint32_t count)
{
    double most = 0;
    double sum = 0;

    for (uint32_t i = 0; i < count; i++) {
        most = at_least(most, parts[i]->distinct);
        sum += parts[i]->distinct;
    }
    return histogram_uniform(arena, most + (sum - most) * UNION_NOVELTY);
}

const Histogram *histogram_union(Arena *arena, const Histogram *const *parts, const double *rows,
                                 uint32_t count)
{
    Axis axis = parts[0]->axis;
    VECTOR(Bucket) all = { 0 };
    Remainder rest = { 0 };
    bool only_points = true;

    for (uint32_t i = 0; i < count; i++)
        if (!parts[i]->count || parts[i]->axis.ordered != axis.ordered)
            return union_of_counts(arena, parts, count);

    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < parts[i]->count; j++) {
            vector_push(arena, &all, parts[i]->buckets[j]);
            all.items[all.count - 1].share *= rows[i];
            only_points &= bucket_is_point(&parts[i]->buckets[j]);
        }
        rest.share += parts[i]->rest.share * rows[i];
        rest.distinct = at_least(rest.distinct, parts[i]->rest.distinct);
    }
    if (only_points)
        return histogram_bound(arena, histogram_from_unsorted(arena, axis, all.items, all.count, rest));

    Bucket *cells = ARENA_ARRAY(arena, Bucket, UNION_BUCKETS);
    qsort(all.items, all.count, sizeof(Bucket), compare_buckets);
    return histogram_new(arena, axis, cells, merge_ranges(cells, all.items, all.count, parts, rows, count),
                         rest);
}
