/* Conditions on strings, whose histograms have no order: patterns, and trials on sampled values. */
#include "naucrates/scalar/eval.h"
#include "naucrates/stats/attempt.h"
#include "naucrates/stats/node.h"

/* The share of strings that still match when a pattern gains one more literal character. It is far above
 * one in 26 because people search for words that occur. */
static const double CHARACTER_SHARE = 0.6;
/* However long a pattern is, it was written to find something. */
static const double LEAST_PATTERN_SHARE = 0.002;
/* The share of strings that match a regular expression, or a pattern that is not a constant. */
static const double UNKNOWN_PATTERN_SHARE = 0.05;
/* The prior counts as much as this many sampled values. */
static const double PRIOR_WEIGHT = 4;

enum {
    MOST_TRIALS = 256,        /* values of a sample to try; a larger one is stepped through */
    MOST_TRIED_ELEMENTS = 64, /* in an IN list or an OR that is worth trying on each of them */
};

typedef struct Trial {
    ScalarPool *pool;
    const Scalar *term;
    const Sample *sample;
    double common_share, common_passed;
    double others, others_passed;
} Trial;

static double share_like(const Bytes *pattern, double distinct)
{
    uint32_t literals = 0;
    bool has_wildcard = false;

    for (uint32_t i = 0; i < pattern->length; i++) {
        if (pattern->data[i] == '%' || pattern->data[i] == '_') {
            has_wildcard = true;
        } else {
            i += pattern->data[i] == '\\';
            literals++;
        }
    }
    if (!has_wildcard)
        return 1 / distinct;
    return at_least(pow(CHARACTER_SHARE, literals), LEAST_PATTERN_SHARE);
}

bool selectivity_of_pattern(Stats *stats, const Scalar *term, double *selectivity)
{
    const char *name = stats_call_name(stats->pool, term);
    bool negated = name[0] == '!';

    name += negated;
    if (name[0] != '~' || strspn(name, "~*") != strlen(name) ||
        datum_kind_of(term->args[1]->type) != DATUM_STRING)
        return false;

    const Profile *profile = profile_of(stats, term->args[0]);
    const Scalar *pattern = term->args[1];
    double share = UNKNOWN_PATTERN_SHARE;
    if (name[1] == '~' && pattern->kind == SCALAR_CONST && pattern->value.kind == DATUM_STRING)
        share = share_like(pattern->value.bytes, profile->distinct);
    *selectivity = (1 - profile->null_fraction) * (negated ? 1 - share : share);
    return true;
}

/* The evaluator finds a column by its id, so id 0 lets a single value stand for the whole row. */
static const Scalar *renumber_column(void *pool, const Scalar *scalar)
{
    if (scalar->kind != SCALAR_COLUMN)
        return NULL;
    return scalar_column(pool, 0, scalar->type, scalar->typmod, scalar->collation);
}

static void run_trial(void *argument)
{
    Trial *trial = argument;
    const Sample *sample = trial->sample;
    const Scalar *term = scalar_rewrite(trial->pool, trial->term, renumber_column, trial->pool);
    const CompiledScalar *compiled = scalar_compile(trial->pool, term, UNKNOWN_REFUSE);

    for (uint32_t i = 0; i < sample->count; i += (sample->count + MOST_TRIALS - 1) / MOST_TRIALS) {
        EvalContext context = { .scratch = trial->pool->arena, .columns = &sample->values[i] };
        bool passes = scalar_passes(compiled, &context);

        trial->common_share += sample->shares[i];
        trial->common_passed += passes * sample->shares[i];
        trial->others += sample->shares[i] == 0;
        trial->others_passed += passes && sample->shares[i] == 0;
    }
}

static bool is_worth_trying(const Scalar *term)
{
    const Scalar *list = term->kind == SCALAR_ANY || term->kind == SCALAR_ALL ? term->args[1] : term;
    bool is_constant_array = list->kind == SCALAR_CONST && list->value.kind == DATUM_ARRAY;

    return !(term->traits & (TRAIT_VOLATILE | TRAIT_STABLE | TRAIT_SUBQUERY | TRAIT_RETURNS_SET)) &&
           bitset_count(term->columns) == 1 &&
           (is_constant_array ? list->value.array->count : list->count) <= MOST_TRIED_ELEMENTS;
}

double selectivity_on_sample(Stats *stats, const Scalar *term, double prior)
{
    if (!is_worth_trying(term))
        return prior;

    const Profile *profile = profile_of_column(stats, bitset_next(term->columns, 0));
    Trial trial = { .pool = stats->pool, .term = term, .sample = profile->histogram->sample };
    if (!trial.sample || !stats_attempt(stats->pool->arena->task, run_trial, &trial))
        return prior;

    /* The common values are counted. For the others the prior stands in where the sample is small. */
    double present = 1 - profile->null_fraction;
    double others = (trial.others_passed * present + prior * PRIOR_WEIGHT) / (trial.others + PRIOR_WEIGHT);
    return clamp_share(trial.common_passed * present + (1 - trial.common_share) * others);
}
