/* How many combinations of values several columns take. The question is passed down to the tables that the
 * columns come from, where keys and extended statistics answer it, and no node on the way up can have more
 * combinations than rows. */
#include "naucrates/stats/node.h"

#include <stdlib.h>

/* Nodes that one question may visit. Shared CTEs could otherwise make the walk exponential. */
enum { MOST_VISITS = 256 };

/* The columns of a table that are asked about and not yet accounted for. */
typedef struct Pending {
    int32_t *attnos;
    double *values; /* how many each has */
    uint32_t count;
} Pending;

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double stats_damped_product(double *factors, uint32_t count)
{
    double product = 1;
    double exponent = 1;

    if (count > 1)
        qsort(factors, count, sizeof *factors, compare_numbers);
    for (uint32_t i = 0; i < count; i++) {
        double factor = factors[factors[count - 1] > 1 ? count - 1 - i : i];

        product = at_most(product * (i ? pow(factor, exponent) : factor), MOST_ROWS);
        exponent *= DAMPING;
    }
    return product;
}

static double count_values(Stats *stats, ColId column)
{
    const Profile *profile = profile_of_column(stats, column);

    if (profile->null_fraction >= 1)
        return 1;
    return profile->distinct + (profile->guessed ? 0 : at_most(profile->null_fraction * stats->rows, 1));
}

/* The index of the pending column with this attribute number, or the count of columns. */
static uint32_t find_pending(const Pending *pending, int32_t attno)
{
    uint32_t i = 0;

    while (i < pending->count && pending->attnos[i] != attno)
        i++;
    return i;
}

static bool are_pending(const Pending *pending, DxlInts attnos)
{
    for (uint32_t i = 0; i < attnos.count; i++)
        if (find_pending(pending, attnos.items[i]) == pending->count)
            return false;
    return attnos.count > 0;
}

static double take_pending(Pending *pending, int32_t attno)
{
    uint32_t i = find_pending(pending, attno);
    if (i == pending->count)
        return 1;

    double values = pending->values[i];
    pending->count--;
    pending->attnos[i] = pending->attnos[pending->count];
    pending->values[i] = pending->values[pending->count];
    return values;
}

/* Takes the widest set of pending columns that has a count of its own; returns 0 when there is none. */
static double take_combination(Pending *pending, const ExtendedStats *extended)
{
    const Combination *best = NULL;

    for (uint32_t i = 0; i < extended->combinations.count; i++) {
        const Combination *combination = &extended->combinations.items[i];

        if ((!best || combination->columns.count > best->columns.count) &&
            are_pending(pending, combination->columns))
            best = combination;
    }
    for (uint32_t i = 0; best && i < best->columns.count; i++)
        take_pending(pending, best->columns.items[i]);
    return best ? best->distinct : 0;
}

/* Takes the column that depends most on other pending ones; returns 0 when there is none. */
static double take_dependent(Pending *pending, const ExtendedStats *extended)
{
    const Dependency *best = NULL;

    for (uint32_t i = 0; i < extended->dependencies.count; i++) {
        const Dependency *dependency = &extended->dependencies.items[i];

        if ((!best || dependency->degree > best->degree) && are_pending(pending, dependency->from) &&
            find_pending(pending, dependency->to) < pending->count)
            best = dependency;
    }
    return best ? 1 / (best->degree + (1 - best->degree) / take_pending(pending, best->to)) : 0;
}

static bool covers_key(const Pending *pending, const MdRelation *relation)
{
    for (uint32_t i = 0; i < relation->keys.count; i++) {
        DxlInts key = relation->keys.items[i];
        uint32_t covered = 0;

        while (covered < key.count &&
               find_pending(pending, relation->columns[key.items[covered]].attno) < pending->count)
            covered++;
        if (covered && covered == key.count)
            return true;
    }
    return false;
}

static double count_in_table(Stats *table, ColSet columns)
{
    Arena *arena = table->pool->arena;
    uint32_t count = bitset_count(columns);
    Pending pending = { ARENA_ARRAY(arena, int32_t, count), ARENA_ARRAY(arena, double, count), 0 };

    BITSET_FOREACH (column, columns) {
        uint32_t place = table->places[stats_find_column(table, column)];

        pending.attnos[pending.count] = table->relation->columns[place].attno;
        pending.values[pending.count++] = count_values(table, column);
    }
    if (covers_key(&pending, table->relation))
        return table->rows;

    const ExtendedStats *extended = metadata_extended(table->pool->catalog, table->relation);
    double known = 1;
    while (extended) {
        double factor = take_combination(&pending, extended);

        if (factor == 0)
            factor = take_dependent(&pending, extended);
        if (factor == 0)
            break;
        known = at_most(known * factor, MOST_ROWS);
    }
    return known * stats_damped_product(pending.values, pending.count);
}

static double count_combinations(Stats *stats, ColSet columns, uint32_t *visits);

static double count_in_input(Stats *stats, uint32_t side, ColSet columns, uint32_t *visits)
{
    Stats *input = stats->inputs[side];
    double distinct = count_combinations(input, columns, visits);

    return distinct_remaining(distinct, input->rows, stats_survivors(stats, side));
}

static double count_in_union(Stats *stats, ColSet columns, uint32_t *visits)
{
    Arena *arena = stats->pool->arena;
    ColId *sources = ARENA_ARRAY(arena, ColId, bitset_count(columns));
    double sum = 0;

    for (uint32_t i = 0; i < stats->branch_count; i++) {
        uint32_t count = 0;

        BITSET_FOREACH (column, columns)
            sources[count++] = stats->sources[i][stats_find_column(stats, column)];
        sum += count_combinations(stats->branches[i], bitset_from_members(arena, sources, count), visits);
    }
    return sum;
}

/* A computed column has no more values than the columns that it reads, and may have far fewer. */
static double count_in_computation(Stats *stats, ColSet columns, uint32_t *visits)
{
    Arena *arena = stats->pool->arena;
    ColSet computed = bitset_intersect(arena, columns, stats->defined);
    ColSet passed = bitset_minus(arena, columns, computed);
    ColSet read = passed;
    double own_values = 1;
    bool determined = stats->kind == STATS_PROJECT;

    BITSET_FOREACH (column, computed) {
        const Scalar *value = stats->items[stats_find_column(stats, column)].value;

        own_values = at_most(own_values * count_values(stats, column), MOST_ROWS);
        read = bitset_union(arena, read, value->columns);
        determined &= value->kind != SCALAR_WINDOW && !(value->traits & (TRAIT_VOLATILE | TRAIT_RETURNS_SET));
    }

    double apart = own_values * count_combinations(stats->inputs[0], passed, visits);
    if (!determined || bitset_is_empty(computed))
        return apart;
    return at_most(apart, count_combinations(stats->inputs[0], read, visits));
}

/* An upper bound from what lies below the node. */
static double count_below(Stats *stats, ColSet columns, uint32_t *visits)
{
    switch (stats->kind) {
    case STATS_TABLE:
        return count_in_table(stats, columns);
    case STATS_FILTER:
        return count_in_input(stats, 0, columns, visits);
    case STATS_JOIN:
        return count_in_input(stats, 0, columns, visits) * count_in_input(stats, 1, columns, visits);
    case STATS_UNION:
        return count_in_union(stats, columns, visits);
    case STATS_PROJECT:
    case STATS_GROUP:
        return count_in_computation(stats, columns, visits);
    default:
        return stats->rows;
    }
}

static double count_combinations(Stats *stats, ColSet columns, uint32_t *visits)
{
    double product = 1;
    uint32_t count = 0;

    if (stats->rows <= 1)
        return 1;
    columns = bitset_intersect(stats->pool->arena, columns, stats->columns);
    BITSET_FOREACH (column, columns) {
        product = at_most(product * count_values(stats, column), stats->rows);
        if (++count > 1 && product == stats->rows)
            break;
    }
    if (count < 2 || *visits >= MOST_VISITS)
        return product;
    ++*visits;

    double below = count_below(stats, columns, visits);
    /* A table's key or extended statistics know better than its columns' own counts. */
    return clamp_rows(at_most(below, stats->kind == STATS_TABLE ? stats->rows : product));
}

double stats_distinct(Stats *stats, ColSet columns)
{
    uint32_t visits = 0;

    return count_combinations(stats, columns, &visits);
}
