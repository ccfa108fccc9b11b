/* Rows that SQL may leave partly open: a row may or may not be there, and a value may be undetermined.
 * Every correct answer has all the certain rows, some of the others, and a size within the bounds. */
#pragma once

#include "executor/verify/query.h"

/* In order of doubt: a row made of several has the greatest of theirs. */
typedef enum Presence {
    ROW_CERTAIN,
    ROW_FAILING, /* deciding it raises an error, which no plan can avoid if the row reaches the result */
    ROW_POSSIBLE,
    ROW_ABSENT,
} Presence;

typedef struct NaiveRow {
    const SqlValue *values;
    Presence presence;
    uint32_t earliest, latest; /* the positions that it can have in the result of a Limit */
} NaiveRow;

typedef struct NaiveRows {
    NaiveRow *items;
    uint32_t count, capacity;
    uint32_t least, most;
} NaiveRows;

/* Two NULLs of no real type stand for an undetermined value, and for one that is an unavoidable error. */
#define VALUE_OPEN datum_null(UINT32_MAX - 1)
#define VALUE_FAILING datum_null(UINT32_MAX)

static inline bool value_is_open(SqlValue value)
{
    return value.type >= UINT32_MAX - 1;
}

static inline bool value_is_failing(SqlValue value)
{
    return value.type == UINT32_MAX;
}

static inline Presence presence_of_both(Presence a, Presence b)
{
    return a > b ? a : b;
}

/* For operators through which an error need not reach the result. */
static inline Presence presence_without_error(Presence presence)
{
    return presence == ROW_FAILING ? ROW_POSSIBLE : presence;
}

/* Adds nothing for an absent row. The values are borrowed. */
void naive_add_row(Arena *arena, NaiveRows *rows, const SqlValue *values, Presence presence);
NaiveRows naive_copy_rows(Arena *arena, NaiveRows rows);

/* Ascending on the first `width` places. */
Ordering naive_whole_row(Arena *arena, uint32_t width);
/* NULLs equal each other. */
int naive_compare_rows(const SqlValue *a, const SqlValue *b, Ordering order);
/* A stable sort. */
void naive_sort_rows(NaiveRow *rows, uint32_t count, Ordering order);
/* How many sorted rows, from the first on, tie with it. */
uint32_t naive_count_peers(const NaiveRow *rows, uint32_t count, Ordering order);

bool naive_has_open_key(const SqlValue *values, Ordering keys);
/* Are the rows certain, determined and indistinguishable, so that their order cannot show? */
bool naive_rows_are_alike(const NaiveRow *rows, uint32_t count, uint32_t width);
