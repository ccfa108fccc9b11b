/* The state that one optimization shares: its memory, its scalars and its columns. */
#pragma once

#include "gpopt/settings.h"
#include "naucrates/stats/stats.h"

#define NO_COLUMN UINT32_MAX

typedef struct Cte Cte;
typedef struct Expr Expr;
typedef struct Hints Hints;
typedef struct Table Table;

typedef struct Column {
    const char *name;
    const Scalar *scalar;     /* the reference to it */
    const Scalar *definition; /* the expression that a term stands for; else NULL */
    const Table *table;       /* the scan that it comes from; NULL for a computed column */
    uint32_t place;           /* in that table's relation */
    double width;             /* bytes; 0 until column_width() is asked */
} Column;

/* A rule has changed something. The trees are NULL when it is a step within a pass. */
typedef struct Firing {
    const char *rule;
    const Expr *before, *after;
} Firing;

typedef struct Optimizer {
    Arena *arena;
    Task *task;
    Catalog *catalog;
    const Settings *settings;
    const Hints *hints; /* NULL when there are none */
    ScalarPool *pool;

    VECTOR(Column) columns; /* by ColId */
    ColList terms;          /* by scalar id; see column_term() */
    ColSet computed_terms;
    VECTOR(Cte *) ctes; /* each after those that it reads */
    HashSet orders, distribution_goals;
    uint32_t table_count;
    uint32_t subquery_count;
    uint32_t copied_operators;
    bool copies_must_agree; /* each segment finds the rows to change in its own copy of a replicated table */
    /* Whether some subquery may be cheaper run for each outer row than as a join, and whether it then is. */
    bool could_keep_correlation, keeps_correlation;

    VECTOR(const DxlNode *) sort_operators; /* SortingColumns that alone know their operator's name */

    bool trace; /* keep every firing and every plan tried, for a report */
    VECTOR(Firing) firings;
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
void rule_note_change(Optimizer *opt, const char *name, const Expr *before, const Expr *after);

ColId column_new(Optimizer *opt, const char *name, Oid type, int32_t typmod, Oid collation);
/* A new column that can hold the expression's value. */
ColId column_for(Optimizer *opt, const char *name, const Scalar *value);
ColId column_clone(Optimizer *opt, ColId column);

static inline const Scalar *column_scalar(const Optimizer *opt, ColId column)
{
    return opt->columns.items[column].scalar;
}

double column_width(Optimizer *opt, ColId id);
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

static inline const Scalar *term_scalar(const Optimizer *opt, ColId term)
{
    const Column *column = &opt->columns.items[term];

    return column->definition ? column->definition : column->scalar;
}
