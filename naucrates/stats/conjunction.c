/* The share of rows that pass several conditions. Those on one expression become one set of values, so
 * `a >= 10 AND a < 20` is measured as a range and not as two guesses. */
#include "naucrates/stats/node.h"

#include <stdlib.h>

/* As many as ANALYZE reads by default. */
static const double SAMPLED_ROWS = 30000;

/* A condition that is exactly "the subject has one of these values". */
typedef struct Restriction {
    const Scalar *subject;
    const Scalar *term;
    ValueSet values;
} Restriction;

typedef struct Factors {
    Stats *stats;
    VECTOR(double) loose;
    /* Columns that must equal one of a few values. How they depend on each other can be looked up. */
    ColSet pinned;
    double pinned_combinations; /* how many of the columns' combinations are asked for */
    double least_pinned;        /* the smallest share that any one of them keeps */
} Factors;

/* The expression that a condition compares with constants, judging by its first comparison; or NULL. */
static const Scalar *find_subject(const Scalar *term)
{
    while ((term->kind == SCALAR_AND || term->kind == SCALAR_OR || term->kind == SCALAR_NOT ||
            term->kind == SCALAR_BOOL_TEST) &&
           term->count)
        term = term->args[0];

    switch (term->kind) {
    case SCALAR_COLUMN:
        return term;
    case SCALAR_IS_NULL:
    case SCALAR_IS_NOT_NULL:
    case SCALAR_ANY:
    case SCALAR_ALL:
        return scalar_strip_safe_casts(term->args[0]);
    case SCALAR_COMPARE:
    case SCALAR_DISTINCT:
        if (term->args[0]->kind != SCALAR_CONST && term->args[1]->kind != SCALAR_CONST)
            return NULL;
        return scalar_strip_safe_casts(term->args[term->args[0]->kind == SCALAR_CONST]);
    default:
        return NULL;
    }
}

/* For an estimate, another family's order of strings is as good as the default one. */
static const Scalar *in_default_order(Stats *stats, const Scalar *term)
{
    if (term->kind != SCALAR_COMPARE || term->comparison != CMP_OTHER || !term->operator_md ||
        term->operator_md->comparison < CMP_LT || datum_kind_of(term->args[0]->type) != DATUM_STRING)
        return term;

    const Scalar *plain = scalar_compare_by(stats->pool, term->operator_md->comparison, term->collation,
                                            term->args[0], term->args[1]);
    return plain ? plain : term;
}

static bool match_restriction(Stats *stats, const Scalar *term, Restriction *restriction)
{
    term = in_default_order(stats, term);

    const Scalar *subject = find_subject(term);

    if (!subject || subject->traits & TRAIT_VOLATILE || stats_is_fixed(stats, subject) ||
        !bitset_is_subset(term->columns, subject->columns))
        return false;

    ColumnRanges ranges = scalar_ranges(stats->pool, term, subject, RANGES_BYTE_ORDER);
    *restriction = (Restriction){ subject, term, ranges.values };
    return ranges.exact;
}

static int compare_subjects(const void *a, const void *b)
{
    const Restriction *left = a;
    const Restriction *right = b;

    if (left->subject != right->subject)
        return left->subject->id < right->subject->id ? -1 : 1;
    return (left->term->id > right->term->id) - (left->term->id < right->term->id);
}

static void add_loose(Factors *factors, double share)
{
    vector_push(factors->stats->pool->arena, &factors->loose, clamp_share(share));
}

static void add_pinned(Factors *factors, const Scalar *subject, double share)
{
    if (subject->kind != SCALAR_COLUMN || bitset_has(factors->pinned, subject->column)) {
        add_loose(factors, share);
        return;
    }
    factors->pinned = bitset_add(factors->stats->pool->arena, factors->pinned, subject->column);
    factors->pinned_combinations = at_most(
        factors->pinned_combinations * share * profile_of(factors->stats, subject)->distinct, MOST_ROWS);
    factors->least_pinned = at_most(factors->least_pinned, share);
}

static bool has_only_points(ValueSet values)
{
    for (uint32_t i = 0; i < values.count; i++)
        if (!value_range_is_point(values.ranges[i]))
            return false;
    return true;
}

static const Scalar *conjoin(ScalarPool *pool, const Restriction *restrictions, uint32_t count)
{
    const Scalar **terms = ARENA_ARRAY(pool->arena, const Scalar *, count);

    for (uint32_t i = 0; i < count; i++)
        terms[i] = restrictions[i].term;
    return scalar_and(pool, terms, count);
}

/* People ask for values that exist, even where the histogram has none: its sample may have missed them. */
static double least_share(const Profile *profile, bool listed)
{
    if (profile->modelled && !listed)
        return PRIOR_RARE;
    if (profile->guessed)
        return (1 - profile->null_fraction) / PRIOR_DISTINCT;
    return at_most((1 - profile->null_fraction) / profile->distinct,
                   profile->modelled ? PRIOR_RARE : 1 / SAMPLED_ROWS);
}

static double share_in_set(Stats *stats, const Scalar *subject, ValueSet values)
{
    /* COALESCE(x, 0) is often what an outer join's missing rows become, and all of them are one value. */
    if (subject->kind == SCALAR_COALESCE && subject->count == 2 && subject->args[1]->kind == SCALAR_CONST) {
        values.has_null = value_set_contains(values, subject->args[1]->value);
        subject = subject->args[0];
    }

    const Profile *profile = profile_of(stats, subject);
    return values.has_null * profile->null_fraction +
           (1 - profile->null_fraction) * histogram_share(stats->pool->arena, profile->histogram, values);
}

/* All the restrictions of one subject. */
static void add_restrictions(Factors *factors, const Restriction *restrictions, uint32_t count)
{
    Stats *stats = factors->stats;
    Arena *arena = stats->pool->arena;
    const Scalar *subject = restrictions[0].subject;
    ValueSet values = restrictions[0].values;

    if (count > 1) {
        ValueSet *sets = ARENA_ARRAY(arena, ValueSet, count);

        for (uint32_t i = 0; i < count; i++)
            sets[i] = restrictions[i].values;
        values = value_set_intersect(arena, sets, count);
    }

    const Profile *profile = profile_of(stats, subject);
    double share = share_in_set(stats, subject, values);
    bool listed = has_only_points(values);
    if (values.count)
        share = at_least(share, least_share(profile, listed));
    /* A histogram of strings knows single values only, and nothing of a function of them. */
    if (datum_kind_of(subject->type) == DATUM_STRING && values.count &&
        (!listed || subject->kind != SCALAR_COLUMN))
        share = selectivity_on_sample(stats, conjoin(stats->pool, restrictions, count), share);
    if (listed && !values.has_null)
        add_pinned(factors, subject, share);
    else
        add_loose(factors, share);
}

static void add_term(Factors *factors, const Scalar *term)
{
    Stats *stats = factors->stats;
    double share = selectivity_of_term(stats, term);
    Equality equality;

    if (stats_match_equality(term, &equality) &&
        stats_is_fixed(stats, equality.left) != stats_is_fixed(stats, equality.right)) {
        const Scalar *subject = stats_is_fixed(stats, equality.left) ? equality.right : equality.left;

        add_pinned(factors, scalar_strip_safe_casts(subject), share);
    } else {
        add_loose(factors, share);
    }
}

/* A host adds to `name LIKE 'abc%'` the range that it implies, and the two are then one condition. */
static bool is_pattern_in_range(Stats *stats, const Scalar *term, const Scalar *const *terms, uint32_t count)
{
    double unused;

    if (term->kind != SCALAR_COMPARE || term->comparison != CMP_OTHER ||
        term->args[1]->kind != SCALAR_CONST || !selectivity_of_pattern(stats, term, &unused))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (terms[i]->kind == SCALAR_COMPARE && terms[i]->args[0] == term->args[0] &&
            in_default_order(stats, terms[i])->comparison == CMP_LT)
            return true;
    return false;
}

/* The expression that a comparison with a fixed value bounds, or NULL. */
static const Scalar *find_bounded(Stats *stats, const Scalar *term, bool *from_above)
{
    Comparison comparison = term->kind == SCALAR_COMPARE ? stats_comparison_of(term) : CMP_OTHER;
    bool is_less = comparison == CMP_LT || comparison == CMP_LE;

    if ((!is_less && comparison != CMP_GT && comparison != CMP_GE) ||
        stats_is_fixed(stats, term->args[0]) == stats_is_fixed(stats, term->args[1]))
        return NULL;

    bool is_second = stats_is_fixed(stats, term->args[0]);
    *from_above = is_less != is_second;
    return selectivity_is_stated(term) || term->args[!is_second]->kind == SCALAR_CONST ? term->args[is_second]
                                                                                       : NULL;
}

/* A bound whose share the host has stated forms a range with an opposite one: no row fails both. Returns
 * which terms that has accounted for. */
static Bitset add_stated_ranges(Factors *factors, const Scalar *const *terms, uint32_t count)
{
    Stats *stats = factors->stats;
    Bitset paired = BITSET_EMPTY;

    for (uint32_t i = 0; i < count; i++) {
        bool above = false, other_above = false;
        const Scalar *subject =
            selectivity_is_stated(terms[i]) ? find_bounded(stats, terms[i], &above) : NULL;

        for (uint32_t j = 0; subject && j < count && !bitset_has(paired, i); j++) {
            if (bitset_has(paired, j) || find_bounded(stats, terms[j], &other_above) != subject ||
                other_above == above)
                continue;

            const Profile *profile = profile_of(stats, subject);
            double both = stats_selectivity(stats, terms[i]) + stats_selectivity(stats, terms[j]) -
                          (1 - profile->null_fraction);
            add_loose(factors, at_least(both, least_share(profile, false)));
            paired = bitset_add(stats->pool->arena, bitset_add(stats->pool->arena, paired, i), j);
        }
    }
    return paired;
}

double selectivity_of_conjuncts(Stats *stats, const Scalar *const *terms, uint32_t count)
{
    Arena *arena = stats->pool->arena;
    Restriction *restrictions = arena_alloc(arena, count * sizeof *restrictions);
    uint32_t restricted = 0;
    Factors factors = { .stats = stats, .pinned_combinations = 1, .least_pinned = 1 };

    gpos_check_stack(arena->task);

    Bitset paired = count > 1 ? add_stated_ranges(&factors, terms, count) : BITSET_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        if (bitset_has(paired, i))
            continue;
        if (match_restriction(stats, terms[i], &restrictions[restricted]))
            restricted++;
        else if (count == 1 || !is_pattern_in_range(stats, terms[i], terms, count))
            add_term(&factors, terms[i]);
    }
    if (restricted > 1)
        qsort(restrictions, restricted, sizeof *restrictions, compare_subjects);
    for (uint32_t first = 0, end = 0; first < restricted; first = end) {
        while (end < restricted && restrictions[end].subject == restrictions[first].subject)
            end++;
        add_restrictions(&factors, restrictions + first, end - first);
    }

    double pinned = factors.least_pinned;
    if (bitset_count(factors.pinned) > 1)
        pinned = at_most(factors.pinned_combinations / stats_distinct(stats, factors.pinned), pinned);
    if (!factors.loose.count)
        return clamp_share(pinned);
    add_loose(&factors, pinned);
    return stats_damped_product(factors.loose.items, factors.loose.count);
}

double stats_selectivity(Stats *stats, const Scalar *predicate)
{
    if (predicate->kind == SCALAR_AND)
        return selectivity_of_conjuncts(stats, predicate->args, predicate->count);
    return selectivity_of_conjuncts(stats, &predicate, 1);
}
