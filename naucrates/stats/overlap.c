/* Two histograms side by side: what they say about a join. */
#include "naucrates/stats/histogram.h"
#include "naucrates/stats/numbers.h"

/* Where two groups of values meet, those of the smaller group are taken to be among the larger's. */
typedef struct Match {
    double pairs; /* over the cross product */
    double left_share, right_share;
    double distinct;
} Match;

typedef struct Sweep {
    Overlap overlap;
    Remainder left_met, right_met; /* what lies in buckets that meet */
    Match rest;
} Sweep;

static Match match_groups(Remainder left, Remainder right)
{
    if (!(left.distinct > 0 && right.distinct > 0))
        return (Match){ 0 };
    if (left.distinct <= right.distinct) {
        double per_value = right.share / right.distinct;
        return (Match){ left.share * per_value, left.share, per_value * left.distinct, left.distinct };
    }

    double per_value = left.share / left.distinct;
    return (Match){ right.share * per_value, per_value * right.distinct, right.share, right.distinct };
}

static void add_match(Overlap *overlap, Match match)
{
    overlap->selectivity += match.pairs;
    overlap->left_share += match.left_share;
    overlap->right_share += match.right_share;
}

static Remainder meet(Remainder *met, const Bucket *bucket, const Bucket *other, double step)
{
    Bucket slice = bucket_slice(bucket, other->low, other->high, step);

    met->share += slice.share;
    met->distinct += slice.distinct;
    return (Remainder){ slice.share, slice.distinct };
}

static void grow_bucket(Bucket *joined, const Bucket *left, const Bucket *right, double share,
                        double distinct)
{
    if (joined->share == 0)
        joined->low = at_least(left->low, right->low);
    joined->high = at_most(left->high, right->high);
    joined->share += share;
    joined->distinct = at_most(joined->distinct + distinct, left->distinct);
}

/* The values that met no bucket and may still find a partner: the remainder, and if the other side has a
 * remainder too, the rest. */
static Remainder unmatched(const Histogram *own, Remainder met, const Histogram *other)
{
    if (other->rest.share == 0)
        return own->rest;
    return (Remainder){ clamp_share(1 - met.share), at_least(own->distinct - met.distinct, 0) };
}

static bool are_comparable(const Histogram *left, const Histogram *right)
{
    return left->count && right->count && left->axis.ordered == right->axis.ordered;
}

/* `joined` is NULL, or has a zeroed bucket for each of left's. */
static Sweep sweep_buckets(const Histogram *left, const Histogram *right, Bucket *joined, bool repeats)
{
    Sweep sweep = { 0 };
    double step = at_most(left->axis.step, right->axis.step);

    for (uint32_t i = 0, j = 0; i < left->count && j < right->count;) {
        const Bucket *a = &left->buckets[i];
        const Bucket *b = &right->buckets[j];

        if (a->low <= b->high && b->low <= a->high) {
            Match match = match_groups(meet(&sweep.left_met, a, b, step), meet(&sweep.right_met, b, a, step));

            add_match(&sweep.overlap, match);
            if (joined)
                grow_bucket(&joined[i], a, b, repeats ? match.pairs : match.left_share, match.distinct);
        }
        i += a->high <= b->high;
        j += b->high <= a->high;
    }
    sweep.rest =
        match_groups(unmatched(left, sweep.left_met, right), unmatched(right, sweep.right_met, left));
    add_match(&sweep.overlap, sweep.rest);
    return sweep;
}

Overlap histogram_overlap(const Histogram *left, const Histogram *right)
{
    if (!are_comparable(left, right)) {
        Match match = match_groups((Remainder){ 1, left->distinct }, (Remainder){ 1, right->distinct });
        return (Overlap){ match.pairs, match.left_share, match.right_share, 1, 1 };
    }

    Sweep sweep = sweep_buckets(left, right, NULL, true);
    bool unplaced = left->rest.share > 0 || right->rest.share > 0;
    return (Overlap){ clamp_share(sweep.overlap.selectivity), clamp_share(sweep.overlap.left_share),
                      clamp_share(sweep.overlap.right_share),
                      unplaced ? 1 : clamp_share(sweep.left_met.share),
                      unplaced ? 1 : clamp_share(sweep.right_met.share) };
}

const Histogram *histogram_join(Arena *arena, const Histogram *left, const Histogram *right, bool repeats)
{
    if (!are_comparable(left, right))
        return left->distinct <= right->distinct ? left : histogram_uniform(arena, right->distinct);

    Bucket *joined = ARENA_ARRAY(arena, Bucket, left->count);
    Sweep sweep = sweep_buckets(left, right, joined, repeats);
    Remainder rest = { repeats ? sweep.rest.pairs : sweep.rest.left_share, sweep.rest.distinct };
    return histogram_new(arena, left->axis, joined, left->count, rest);
}

bool histogram_chance_below(const Histogram *left, const Histogram *right, double *chance)
{
    if (!histogram_has_order(left) || !histogram_has_order(right))
        return false;

    double total = 1 - right->rest.share;
    double passed = 0; /* the share of right's buckets that end at or below the current position */
    double sum = 0;
    for (uint32_t i = 0, j = 0; i < left->count; i++) {
        double middle = left->buckets[i].low / 2 + left->buckets[i].high / 2;
        double below = 0;

        for (; j < right->count && right->buckets[j].high <= middle; j++)
            passed += right->buckets[j].share;
        if (j < right->count && right->buckets[j].low <= middle)
            below = bucket_slice(&right->buckets[j], -INFINITY, middle, right->axis.step).share;
        sum += left->buckets[i].share * (total - passed - below);
    }
    *chance = clamp_share(sum / (total * (1 - left->rest.share)));
    return true;
}
