/* The profiles of aggregates, which HAVING tests, and of rankings. Counts, and sums of values that are not
 * negative, are taken to be log-normal: they have a mean that the statistics give, and a long tail. */
#include "naucrates/stats/node.h"

#include "naucrates/datum/type.h"

/* Groups differ in size by more than chance would have it: by this share of their mean. */
static const double GROUP_SIZE_SPREAD = 0.5;
/* Rows of the average group beyond its first. Even where each group seems to be one row, some are not. */
static const double LEAST_REPEATS = 0.05;

/* The buckets' ends, in half standard deviations of the logarithm. */
enum { FIRST_EDGE = -6, LAST_EDGE = 10 };

typedef struct Moments {
    double mean, variance;
} Moments;

static Moments moments_of(const Histogram *histogram)
{
    double mean = 0;
    double square = 0;

    for (uint32_t i = 0; i < histogram->count; i++) {
        const Bucket *bucket = &histogram->buckets[i];
        double share = bucket->share / (1 - histogram->rest.share);
        double middle = (bucket->low + bucket->high) / 2;
        double width = bucket->high - bucket->low;

        mean += share * middle;
        square += share * (middle * middle + width * width / 12);
    }
    return (Moments){ mean, at_least(square - mean * mean, 0) };
}

/* `least` plus a log-normal variable with these moments. */
static Profile log_normal_profile(const Stats *groups, Axis axis, double least, Moments moments)
{
    Arena *arena = groups->pool->arena;
    double deviation = sqrt(log1p(moments.variance / (moments.mean * moments.mean)));
    double center = log(moments.mean) - deviation * deviation / 2;
    Bucket *buckets = ARENA_ARRAY(arena, Bucket, LAST_EDGE - FIRST_EDGE + 1);
    uint32_t count = 0;
    double low = 0;
    double below = 0;

    for (int edge = FIRST_EDGE; edge <= LAST_EDGE; edge++) {
        double high = exp(center + deviation * edge / 2);

        high = axis.step > 0 ? floor(high) : high;
        if (high < low)
            continue;

        double reached = erfc((center - log(high + axis.step / 2)) / deviation / sqrt(2)) / 2;
        double values = at_least((reached - below) * groups->rows, 1);
        buckets[count++] = (Bucket){ least + low, least + high, reached - below,
                                     axis.step > 0 ? at_most(values, high - low + 1) : values };
        low = axis_after(high, axis.step);
        below = reached;
    }

    Profile profile = profile_new(groups, histogram_new(arena, axis, buckets, count, (Remainder){ 0 }));
    profile.modelled = true;
    return profile;
}

/* A group's rows beyond its first. */
static Moments repeats_in_group(const Stats *groups, const Stats *input)
{
    double mean = at_least(input->rows / groups->rows - 1, LEAST_REPEATS);

    return (Moments){ mean, mean + mean * mean * GROUP_SIZE_SPREAD * GROUP_SIZE_SPREAD };
}

static Profile sum_profile(const Stats *groups, const Stats *input, const Profile *term, Oid type)
{
    const Histogram *histogram = term->histogram;
    Moments size = repeats_in_group(groups, input);

    if (!type_is_number(type) || !histogram_has_order(histogram) || histogram->buckets[0].low < 0)
        return profile_guess(groups, groups->rows);

    Moments each = moments_of(histogram);
    double terms = (size.mean + 1) * (1 - term->null_fraction);
    Moments sum = { terms * each.mean, terms * each.variance + size.variance * each.mean * each.mean };
    if (!(sum.mean > 0 && sum.mean < MOST_ROWS && sum.variance < MOST_ROWS))
        return profile_guess(groups, groups->rows);
    return log_normal_profile(groups, histogram->axis, 0, sum);
}

Profile profile_of_aggregate(const Stats *groups, Stats *input, const Scalar *call)
{
    const char *name = stats_call_name(groups->pool, call);
    bool takes_all_rows =
        call->aggregate.stage == STAGE_NORMAL && !call->aggregate.distinct && !call->aggregate.has_filter;

    if (strcmp(name, "count") == 0) {
        if (takes_all_rows && groups->rows > 1 &&
            (!call->count || profile_of(input, call->args[0])->null_fraction < PRIOR_TRUTH))
            return log_normal_profile(groups, axis_of(TYPE_INT8), 1, repeats_in_group(groups, input));
        return profile_guess(groups, 2 * input->rows / groups->rows - 1);
    }
    if (call->count == 1 && (strcmp(name, "min") == 0 || strcmp(name, "max") == 0))
        return *profile_of(input, call->args[0]);
    if (call->count == 1 && takes_all_rows && groups->rows > 1 && strcmp(name, "sum") == 0)
        return sum_profile(groups, input, profile_of(input, call->args[0]), call->type);
    return profile_guess(groups, groups->rows);
}

/* A ranking counts from 1 to the size of its partition. */
Profile profile_of_window(const Stats *window, Stats *input, const Scalar *call)
{
    const char *name = stats_call_name(window->pool, call);

    if (strcmp(name, "row_number") != 0 && strcmp(name, "rank") != 0 && strcmp(name, "dense_rank") != 0)
        return *profile_of(input, call);

    double last = ceil(input->rows / stats_distinct(input, window->partition));
    Profile profile =
        profile_new(window, histogram_of_range(window->pool->arena, axis_of(TYPE_INT8), 1, last, last));
    profile.modelled = last < input->rows;
    return profile;
}
