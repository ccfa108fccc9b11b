/* The part of a histogram that lies in a set of values. */
#include "naucrates/datum/type.h"
#include "naucrates/stats/histogram.h"
#include "naucrates/stats/numbers.h"
#include "naucrates/stats/priors.h"

/* What passes, before it is scaled into a histogram. */
typedef struct Selection {
    const Histogram *histogram;
    Arena *arena; /* NULL when only the share is wanted */
    VECTOR(Bucket) buckets;
    Remainder rest;
    double share; /* of `buckets` */
} Selection;

/* The first bucket that does not end below the position. */
static uint32_t find_bucket(const Histogram *histogram, double position)
{
    uint32_t first = 0;

    for (uint32_t end = histogram->count; first < end;) {
        uint32_t middle = first + (end - first) / 2;

        if (histogram->buckets[middle].high < position)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static void select_bucket(Selection *selection, Bucket bucket)
{
    selection->share += bucket.share;
    if (selection->arena)
        vector_push(selection->arena, &selection->buckets, bucket);
}

/* Returns the number of distinct values selected. */
static double select_between(Selection *selection, double low, double high)
{
    const Histogram *histogram = selection->histogram;
    double distinct = 0;

    for (uint32_t i = find_bucket(histogram, low); i < histogram->count && histogram->buckets[i].low <= high;
         i++) {
        Bucket slice = bucket_slice(&histogram->buckets[i], low, high, histogram->axis.step);

        distinct += slice.distinct;
        select_bucket(selection, slice);
    }
    return distinct;
}

Bucket histogram_between(const Histogram *histogram, double low, double high)
{
    Selection selection = { .histogram = histogram };
    double distinct = select_between(&selection, low, high);

    return (Bucket){ low, high, selection.share, distinct };
}

const Histogram *histogram_slice(Arena *arena, const Histogram *histogram, double low, double high)
{
    Selection selection = { .histogram = histogram, .arena = arena };

    select_between(&selection, low, high);
    return histogram_new(arena, histogram->axis, selection.buckets.items, selection.buckets.count,
                         (Remainder){ 0 });
}

/* The first position inside a range's low end. With `direction` -1, the last inside its high end. */
static double position_inside(RangeEnd end, double step, double direction)
{
    if (datum_is_null(end.value))
        return -direction * INFINITY;

    double position = direction * axis_position(end.value);
    double inside = step > 0 ? ceil(position / step) * step : position;
    return direction * (end.inclusive || inside > position ? inside : axis_after(inside, step));
}

static bool is_bounded(ValueRange range)
{
    return !datum_is_null(range.low.value) && !datum_is_null(range.high.value);
}

/* The share of unknown values in a range: a guess, but no more than a short range of integers can hold. */
static double guess_range_part(ValueRange range, double distinct)
{
    if (datum_is_null(range.high.value) && type_is_number(range.low.value.type) &&
        datum_to_double(range.low.value) == (datum_is_discrete(range.low.value.type) ? 1 : 0))
        return PRIOR_POSITIVE;
    if (!is_bounded(range))
        return PRIOR_INEQUALITY;

    double step = axis_of(range.low.value.type).step;
    if (step == 0)
        return PRIOR_BETWEEN;

    double values = (axis_position(range.high.value) - axis_position(range.low.value)) / step + 1;
    return at_most(values / distinct, PRIOR_INEQUALITY);
}

static void select_rest(Selection *selection, Remainder from, double part)
{
    selection->rest.share += from.share * part;
    selection->rest.distinct += from.distinct * part;
}

static bool shares_axis(const Histogram *histogram, SqlValue value)
{
    return histogram->count && axis_of(value.type).ordered == histogram->axis.ordered;
}

static void select_point(Selection *selection, SqlValue value)
{
    const Histogram *histogram = selection->histogram;
    Remainder rest = histogram->rest;

    if (histogram->count && !shares_axis(histogram, value)) {
        select_rest(selection, (Remainder){ 1, histogram->distinct }, 1 / histogram->distinct);
        return;
    }

    double position = axis_position(value);
    if (select_between(selection, position, position) == 0 && rest.share > 0)
        select_bucket(selection, (Bucket){ position, position, rest.share / rest.distinct, 1 });
}

static void select_range(Selection *selection, ValueRange range)
{
    const Histogram *histogram = selection->histogram;
    SqlValue either = datum_is_null(range.low.value) ? range.high.value : range.low.value;

    if (!histogram->axis.ordered || !shares_axis(histogram, either)) {
        select_rest(selection, (Remainder){ 1, histogram->distinct },
                    guess_range_part(range, histogram->distinct));
        return;
    }

    double low = position_inside(range.low, histogram->axis.step, 1);
    double high = position_inside(range.high, histogram->axis.step, -1);
    double before = selection->share;
    if (low <= high)
        select_between(selection, low, high);
    /* The remainder is taken to be spread as the buckets are. */
    if (histogram->rest.share > 0)
        select_rest(selection, histogram->rest,
                    clamp_share((selection->share - before) / (1 - histogram->rest.share)));
}

static void select_values(Selection *selection, ValueSet values)
{
    for (uint32_t i = 0; i < values.count; i++) {
        if (value_range_is_point(values.ranges[i]))
            select_point(selection, values.ranges[i].low.value);
        else
            select_range(selection, values.ranges[i]);
    }
}

/* Is it everything but some gaps, as for <> and NOT IN? The gaps are then the easier thing to measure. */
static bool is_exclusion(ValueSet values)
{
    return values.count && datum_is_null(values.ranges[0].low.value) &&
           datum_is_null(values.ranges[values.count - 1].high.value);
}

double histogram_share(Arena *arena, const Histogram *histogram, ValueSet values)
{
    Selection selection = { .histogram = histogram };
    bool excludes = is_exclusion(values);

    select_values(&selection, excludes ? value_set_complement(arena, values) : values);

    double share = clamp_share(selection.share + selection.rest.share);
    if (!excludes)
        return share;
    /* A long list of excluded values does not show that they are the ones in the remainder. */
    return at_least(1 - share, histogram->rest.share * PRIOR_RARE);
}

/* Takes out the buckets of the excluded points; a range bucket hardly changes for lack of a few values. */
static const Histogram *exclude_points(Arena *arena, const Histogram *histogram, ValueSet gaps)
{
    Bucket *buckets = arena_copy(arena, histogram->buckets, histogram->count * sizeof *buckets);
    Remainder rest = histogram->rest;

    for (uint32_t i = 0; i < gaps.count; i++) {
        double position = axis_position(gaps.ranges[i].low.value);
        uint32_t place = find_bucket(histogram, position);

        if (place == histogram->count || buckets[place].low > position)
            rest.distinct--;
        else if (bucket_is_point(&buckets[place]))
            buckets[place].share = 0;
    }
    return histogram_new(arena, histogram->axis, buckets, histogram->count, rest);
}

const Histogram *histogram_restrict(Arena *arena, const Histogram *histogram, ValueSet values)
{
    Selection selection = { .histogram = histogram, .arena = arena };

    if (is_exclusion(values) && values.count == 1)
        return histogram;
    if (is_exclusion(values) && !histogram_has_order(histogram))
        return exclude_points(arena, histogram, value_set_complement(arena, values));
    select_values(&selection, values);

    /* A list longer than the column has values cannot be all there, and says nothing of which are. */
    if (selection.buckets.count > histogram->count + 2 * histogram->distinct)
        return histogram;

    Axis axis = histogram->axis;
    if (!histogram->count && selection.buckets.count)
        axis = axis_of(datum_is_null(values.ranges[0].low.value) ? values.ranges[0].high.value.type
                                                                 : values.ranges[0].low.value.type);
    if (axis.ordered)
        return histogram_new(arena, axis, selection.buckets.items, selection.buckets.count, selection.rest);
    return histogram_from_unsorted(arena, axis, selection.buckets.items, selection.buckets.count,
                                   selection.rest);
}
