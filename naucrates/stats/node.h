/* What the files of this folder share: a Stats node, and the profile of one of its columns. */
#pragma once

#include "naucrates/stats/metadata.h"
#include "naucrates/stats/numbers.h"
#include "naucrates/stats/priors.h"

/* All that is known about a column or an expression. */
typedef struct Profile {
    /* Only a predicate on the column itself changes the histogram. One on other columns leaves a random
     * subset of its values, which `distinct` counts. */
    const Histogram *histogram;
    double distinct;
    double null_fraction;
    bool guessed;  /* there were no statistics */
    bool modelled; /* the histogram is a formula's, so it does not show that any values are absent */

    const Stats *source; /* the table or other node that makes the values */
    double kept;         /* the share of the source's rows that the histogram describes */
    uint32_t key_size;   /* the columns in the source's smallest unique key that holds this one, or 0 */
    const AnalyzedColumn *stored; /* the table's own statistics, if the column follows its storage order */
    const Stats *shared;          /* the CTE that it was last read from, or NULL */
    const struct Profile *among;  /* a filtered column that a join has found all its values in, or NULL */
} Profile;

typedef enum StatsKind {
    STATS_TABLE,
    STATS_VALUES,
    STATS_FUNCTION,
    STATS_FILTER, /* also a change of row count, with no predicate */
    STATS_PROJECT,
    STATS_GROUP,
    STATS_JOIN,
    STATS_UNION,
} StatsKind;

struct Stats {
    StatsKind kind;
    ScalarPool *pool;
    double rows;
    ColSet columns;
    HashSet profiles; /* those derived so far */

    Stats *inputs[2];
    const Scalar *predicate; /* of a filter or join, or NULL */
    /* For each input: the share of its rows that are still there, and the share of this node's rows that
     * have NULLs in place of one. */
    double survives[2], padded[2];
    bool survival_is_bound; /* an inner join's, from its row count alone: stats_survivors() knows better */

    ColSet defined;       /* the columns that this node makes */
    const ColId *outputs; /* those of a table, VALUES or union, in order */
    uint32_t count;       /* of `outputs` or `items` */
    union {
        struct {
            const MdRelation *relation;
            const uint32_t *places;
        };
        const Scalar *const *cells; /* `rows` times `count` */
        const Scalar *call;
        ColSet part_keys; /* of a filter that keeps all rows of some of their values */
        struct {
            const Projection *items;
            ColSet partition; /* of window functions */
        };
        struct {
            JoinKind join_kind;
            Stats *product; /* the cross product that the predicate is tested on, made at need */
        };
        struct {
            Stats *const *branches;
            const ColId *const *sources;
            uint32_t branch_count;
        };
    };
};

/* node.c */
Stats *stats_new(StatsKind kind, ScalarPool *pool, double rows);
/* Where a column stands in `outputs` or `items`; `count` when it is not there. */
uint32_t stats_find_column(const Stats *stats, ColId column);
/* The name of the function, aggregate or operator that the expression calls, else "". */
const char *stats_call_name(ScalarPool *pool, const Scalar *expression);
/* The values of a generate_series() of constants; false for any other call. */
bool stats_series(ScalarPool *pool, const Scalar *call, Bucket *series);

/* column.c and expression.c. Profiles are memoized, and live as long as the node. */
const Profile *profile_of_column(Stats *stats, ColId column);
const Profile *profile_of(Stats *stats, const Scalar *expression);
/* A profile whose values the node itself makes. */
Profile profile_new(const Stats *source, const Histogram *histogram);
Profile profile_guess(const Stats *source, double distinct);
/* Gives it the histogram of this share of its rows. */
void profile_narrow(Profile *profile, const Histogram *histogram, double share);
Profile profile_derive_expression(Stats *stats, const Scalar *expression);

/* storage_order.c */
/* Narrows a column to the rows that another has kept, and returns their share. Both have `stored`. */
double profile_follow(Arena *arena, Profile *follower, const Profile *leader);

/* aggregate.c */
Profile profile_of_aggregate(const Stats *groups, Stats *input, const Scalar *call);
Profile profile_of_window(const Stats *window, Stats *input, const Scalar *call);

/* Gathers the profiles of a union's branches, or of a CASE's arms, into one. */
typedef struct Mixture {
    const Stats *stats;
    VECTOR(const Histogram *) histograms;
    VECTOR(double) shares;
    double present; /* the share of rows that have a value so far */
    double distinct;
    bool guessed;
} Mixture;

void mixture_add(Mixture *mixture, const Profile *part, double share);
Profile mixture_finish(const Mixture *mixture);

/* Does the expression have one value in all of the node's rows? */
static inline bool stats_is_fixed(const Stats *stats, const Scalar *expression)
{
    return !(expression->traits & TRAIT_VOLATILE) && !bitset_overlaps(expression->columns, stats->columns);
}

/* term.c */
/* For an estimate, an operator of any family that is called "=" or "<" will do. */
Comparison stats_comparison_of(const Scalar *term);
bool selectivity_is_stated(const Scalar *term); /* by the host */
typedef struct Equality {
    const Scalar *left, *right;
    bool null_safe;
} Equality;

/* Recognizes `a = b` and `a IS NOT DISTINCT FROM b`. */
bool stats_match_equality(const Scalar *term, Equality *equality);
/* The share of rows that pass a predicate which is no set of values of one expression. */
double selectivity_of_term(Stats *stats, const Scalar *term);

/* conjunction.c */
double selectivity_of_conjuncts(Stats *stats, const Scalar *const *terms, uint32_t count);

/* strings.c */
/* For LIKE and its kin; false for any other predicate. */
bool selectivity_of_pattern(Stats *stats, const Scalar *term, double *selectivity);
/* Improves on `prior` by trying the predicate on a sample of its one column, if there is such a sample. */
double selectivity_on_sample(Stats *stats, const Scalar *term, double prior);

/* distinct.c */
/* The product of these numbers, each weighing less than the one before. They are all shares, or all counts;
 * they are reordered so that the one farthest from 1 comes first. */
double stats_damped_product(double *factors, uint32_t count);

/* join.c */
/* The share of the values in its histogram that a column still has. */
double profile_presence(const Profile *profile);
Stats *stats_join_product(Stats *join);
/* The share of an input's rows that are still there, at any kind of node. */
double stats_survivors(Stats *stats, uint32_t side);
JoinKeyEstimate profile_join(const Profile *left, const Profile *right, bool null_safe);
