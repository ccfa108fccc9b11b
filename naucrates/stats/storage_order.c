/* Columns that both follow their table's storage order rise together, as an id does with its creation time
 * and a calendar's key with its year. A range of one is then a range of the other, at the same quantiles. */
#include "naucrates/stats/metadata.h"
#include "naucrates/stats/node.h"

/* A share of the rows: how far off a quantile may be, read from a histogram of a sample. */
static const double QUANTILE_SLACK = 0.001;

/* How far, as a share of the rows, a value may be stored from its place in the order. A rank correlation of r
 * means a standard deviation of sqrt((1 - r) / 6). */
static double displacement(const AnalyzedColumn *column)
{
    return 2 * sqrt((1 - fabs(column->correlation)) / 6);
}

/* The position with this share of the rows below it. */
static double quantile(const Histogram *histogram, double share)
{
    const Bucket *bucket = histogram->buckets;

    for (; bucket + 1 < histogram->buckets + histogram->count && share > bucket->share; bucket++)
        share -= bucket->share;
    return bucket->low + (bucket->high - bucket->low) * clamp_share(share / bucket->share);
}

double profile_follow(Arena *arena, Profile *follower, const Profile *leader)
{
    const Histogram *all = leader->stored->histogram;
    const Histogram *kept = leader->histogram;

    if (!histogram_has_order(kept) || !histogram_has_order(follower->histogram))
        return 1;

    double slack =
        QUANTILE_SLACK + 1 / all->distinct + displacement(leader->stored) + displacement(follower->stored);
    double first = 1 - histogram_between(all, kept->buckets[0].low, INFINITY).share - slack;
    double last = histogram_between(all, -INFINITY, kept->buckets[kept->count - 1].high).share + slack;
    bool opposed = (leader->stored->correlation < 0) != (follower->stored->correlation < 0);
    double low = quantile(follower->stored->histogram, opposed ? 1 - last : first);
    double high = quantile(follower->stored->histogram, opposed ? 1 - first : last);
    double share = histogram_between(follower->histogram, low, high).share;

    if ((first <= 0 && last >= 1) || share <= 0)
        return 1;
    profile_narrow(follower, histogram_slice(arena, follower->histogram, low, high), share);
    return share;
}
