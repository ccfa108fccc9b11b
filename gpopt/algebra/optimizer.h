/* The state that one optimization shares: its memory, its scalars and its columns. */
#pragma once

#include "gpopt/settings.h"
#include "naucrates/stats/stats.h"

#define NO_COLUMN UINT32_MAX

typedef struct Cte Cte;
typedef struct Table Table;

typedef struct Column {
    const char *name;
    const Scalar *scalar; /* the reference to it */
    const Table *table;   /* the scan that it comes from; NULL for a computed column */
    uint32_t place;       /* in that table's relation */
    double width;         /* bytes; 0 until column_width() is asked */
} Column;

typedef struct Optimizer {
    Arena *arena;
    Task *task;
    Catalog *catalog;
    const Settings *settings;
    ScalarPool *pool;

    VECTOR(Column) columns; /* by ColId */
    ColList terms;          /* by scalar id; see column_term() */
    VECTOR(Cte *) ctes;     /* each after those that it reads */
    HashSet orders, distribution_goals, selections;
    uint32_t table_count;
    uint32_t subquery_count;
    uint32_t copied_operators;

    VECTOR(const char *) fired_rules; /* in order; kept only when the settings ask for a trace */
    VECTOR(const char *) warnings;
} Optimizer;

Optimizer *optimizer_new(Arena *arena, Catalog *catalog, const Settings *settings);

static inline bool optimizer_discourages(const Optimizer *opt, Feature feature)
{
    return opt->settings->discouraged >> feature & 1;
}

/* Every pass and rule asks before it runs, and reports when it has changed something. */
bool rule_is_enabled(const Optimizer *opt, const char *name);
void rule_note_fired(Optimizer *opt, const char *name);

ColId column_new(Optimizer *opt, const char *name, Oid type, int32_t typmod, Oid collation);
/* A new column that can hold the expression's value. */
ColId column_for(Optimizer *opt, const char *name, const Scalar *value);
ColId column_clone(Optimizer *opt, ColId column);

static inline const Scalar *column_scalar(const Optimizer *opt, ColId column)
{
    return opt->columns.items[column].scalar;
}

double column_width(Optimizer *opt, ColId column);
double columns_width(Optimizer *opt, ColSet columns);
ColSet columns_as_set(Optimizer *opt, ColList columns);
ColList columns_as_list(Optimizer *opt, ColSet columns);

/* The expression without relabellings between varchar and text, which change neither equality nor hash. */
const Scalar *operand_unwrap(const Scalar *operand);
/* The column that an operand is, once unwrapped, or NO_COLUMN. */
ColId operand_column(const Scalar *operand);

/* An id for any expression in the space of column ids, so that one ColSet can say what rows are hashed
 * on. A column is its own term. No operator outputs the term of a computed expression. */
ColId column_term(Optimizer *opt, const Scalar *expression);
