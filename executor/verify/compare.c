/* Rows are sorted into buckets by the columns that must be exactly equal. Within a bucket, open values,
 * floats and positions make the pairing a bipartite matching, which augmenting paths find. */
#include "executor/verify/compare.h"

#include <math.h>

enum { MOST_ROWS_LISTED = 10 };

/* Relative errors that rounding can build up in a long sum. */
static const double FLOAT4_TOLERANCE = 1e-3, FLOAT8_TOLERANCE = 1e-9;

#define UNPAIRED UINT32_MAX

/* One side of a bucket. An actual row's position is its `earliest` and its `latest`. */
typedef struct Side {
    NaiveRow *rows;
    uint32_t count;
    uint32_t *partners;
    uint32_t *visits; /* the search that last passed through each row */
    uint32_t first_free;
} Side;

typedef struct Matching {
    Arena *arena;
    Ordering loose; /* the columns that the buckets leave out */
    bool ordered;
    uint64_t work_left;
    uint32_t search;
} Matching;

static bool values_agree(SqlValue a, SqlValue b)
{
    if (value_is_open(a) || value_is_open(b))
        return true;
    if (datum_is_null(a) || datum_is_null(b))
        return datum_is_null(a) == datum_is_null(b);
    if (a.kind == DATUM_REAL && b.kind == DATUM_REAL && isfinite(a.real) && isfinite(b.real))
        return fabs(a.real - b.real) <=
               (a.type == TYPE_FLOAT4 ? FLOAT4_TOLERANCE : FLOAT8_TOLERANCE) * fmax(1, fabs(a.real));
    return !datum_compare(a, b);
}

static bool rows_agree(Matching *matching, const NaiveRow *a, const NaiveRow *b)
{
    if (!matching->work_left--)
        gpos_raise(matching->arena->task, ERROR_LIMIT, "pairing the rows takes too much work");
    if (matching->ordered && (a->latest < b->earliest || b->latest < a->earliest))
        return false;
    for (uint32_t i = 0; i < matching->loose.count; i++)
        if (!values_agree(a->values[matching->loose.items[i].place],
                          b->values[matching->loose.items[i].place]))
            return false;
    return true;
}

/* Finds the row a partner, moving others if it must. No row loses its partner. */
static bool pair_row(Matching *matching, Side *own, uint32_t row, Side *other)
{
    uint32_t partner;

    gpos_check_stack(matching->arena->task);
    while (other->first_free < other->count && other->partners[other->first_free] != UNPAIRED)
        other->first_free++;
    for (partner = other->first_free; partner < other->count; partner++)
        if (other->partners[partner] == UNPAIRED &&
            rows_agree(matching, &own->rows[row], &other->rows[partner]))
            break;
    for (uint32_t i = 0; partner == other->count && i < other->count; i++) {
        if (other->partners[i] == UNPAIRED || other->visits[i] == matching->search ||
            !rows_agree(matching, &own->rows[row], &other->rows[i]))
            continue;
        other->visits[i] = matching->search;
        if (pair_row(matching, own, other->partners[i], other))
            partner = i;
    }
    if (partner == other->count)
        return false;
    own->partners[row] = partner;
    other->partners[partner] = row;
    return true;
}

static void pair_certain_rows(Matching *matching, Side *own, Side *other, ValueRows *failed)
{
    for (uint32_t i = 0; i < own->count && failed->count < MOST_ROWS_LISTED; i++) {
        matching->search++;
        if (own->rows[i].presence == ROW_CERTAIN && own->partners[i] == UNPAIRED &&
            !pair_row(matching, own, i, other))
            vector_push(matching->arena, failed, own->rows[i].values);
    }
}

/* The rows from `*next` on that tie with the model. */
static Side take_bucket(Arena *arena, NaiveRows rows, uint32_t *next, const SqlValue *model, Ordering exact)
{
    Side side = { .rows = rows.count ? rows.items + *next : NULL };

    while (*next < rows.count && !naive_compare_rows(rows.items[*next].values, model, exact)) {
        ++*next;
        side.count++;
    }
    side.partners =
        memset(arena_alloc(arena, side.count * sizeof(uint32_t)), 0xff, side.count * sizeof(uint32_t));
    side.visits = ARENA_ARRAY(arena, uint32_t, side.count);
    return side;
}

static bool is_loose(NaiveRows rows, uint32_t place)
{
    for (uint32_t i = 0; i < rows.count; i++)
        if (value_is_open(rows.items[i].values[place]) || rows.items[i].values[place].kind == DATUM_REAL)
            return true;
    return false;
}

Mismatch compare_rows(Arena *arena, NaiveRows expected, ValueRows actual, uint32_t width, bool ordered,
                      uint64_t work_limit)
{
    Matching matching = { .arena = arena, .ordered = ordered, .work_left = work_limit };
    Mismatch mismatch = { .wrong_count = actual.count < expected.least || actual.count > expected.most };
    NaiveRows wanted = naive_copy_rows(arena, expected), found = { 0 };
    Ordering exact = { 0 };

    for (uint32_t place = 0; place < width; place++)
        vector_push(arena, is_loose(expected, place) ? &matching.loose : &exact, (OrderKey){ place });
    for (uint32_t i = 0; i < actual.count; i++)
        vector_push(arena, &found, (NaiveRow){ actual.items[i], ROW_CERTAIN, i, i });

    /* Within a bucket both sides come in about the same order, so the first free row is mostly the partner.
     */
    if (!ordered || !wanted.count || wanted.items[0].latest == UINT32_MAX) {
        naive_sort_rows(wanted.items, wanted.count, matching.loose);
        naive_sort_rows(found.items, found.count, matching.loose);
    }
    naive_sort_rows(wanted.items, wanted.count, exact);
    naive_sort_rows(found.items, found.count, exact);
    for (uint32_t i = 0, j = 0; i < wanted.count || j < found.count;) {
        bool wanted_first = j == found.count ||
                            (i < wanted.count &&
                             naive_compare_rows(wanted.items[i].values, found.items[j].values, exact) < 0);
        const SqlValue *model = wanted_first ? wanted.items[i].values : found.items[j].values;
        Side left = take_bucket(arena, wanted, &i, model, exact),
             right = take_bucket(arena, found, &j, model, exact);

        pair_certain_rows(&matching, &left, &right, &mismatch.missing);
        pair_certain_rows(&matching, &right, &left, &mismatch.extra);
    }
    return mismatch;
}
