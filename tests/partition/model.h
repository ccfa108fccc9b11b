/* A random partitioned table, its rows, and predicates over it. Its columns k0, k1 and k2 are the keys of as
 * many levels as it has, and x is never one. A column's id is its place. */
#pragma once

#include "naucrates/md/provider.h"
#include "naucrates/partition/layout.h"
#include "naucrates/partition/prune.h"
#include "tests/partition/values.h"
#include "tests/support/test.h"

enum {
    MOST_LEVELS = 3,
    OTHER_COLUMN = MOST_LEVELS,
    TABLE_COLUMNS,
    /* The rest come from the other side of a join, one for each row of COMPARANDS. */
    ALL_COLUMNS = 64,
    TABLE_OID = 20000,
};

typedef struct ModelOptions {
    uint32_t levels;
    bool listed;     /* the metadata has each leaf with its constraint, as Greenplum 7's does */
    bool with_hash;  /* some levels may be hashed */
    bool with_outer; /* predicates also compare with outer columns */
    bool tame;       /* only what pruning must understand exactly: no awkward value, loose cast or column x */
} ModelOptions;

typedef struct Model {
    Arena *arena;
    uint32_t dice;
    ModelOptions options;
    Oid types[TABLE_COLUMNS];
    PartitionKind kinds[MOST_LEVELS];
    const PartitionLayout *tree;
    MdProvider provider;
    ScalarPool pool;
    PartitionedScan scan;
    VECTOR(SqlValue *) rows; /* of ALL_COLUMNS values; some fit no partition */
    ColSet outer;
} Model;

Model *model_new(Arena *arena, int seed, ModelOptions options);
/* A model without rows whose tree a layout file gives. Its keys are all of `type`. */
Model *model_of_layout(Arena *arena, Oid type, Oid collation, const char *layout, bool listed);

uint32_t model_roll(Model *model, uint32_t sides);
/* A value for a bound or a constant. */
SqlValue model_constant(Model *model, Oid type);
/* Gives the outer columns of all rows one new set of values. */
void model_roll_outer(Model *model);

const Scalar *model_predicate(Model *model);
/* `key comparison value`, or the reverse, with the key cast as the comparand says. */
const Scalar *model_compare(Model *model, const Scalar *key, const Comparand *how, Comparison comparison,
                            const Scalar *value);

/* The leaf whose bounds hold the row, found by trying each in turn; or NULL. Not for hashed levels. */
const PartitionNode *model_leaf_of(const PartitionNode *node, const SqlValue *row);
/* The indexes of the rows that pass, and of those that pass or raise an error. */
Bitset model_passing_rows(Model *model, const Scalar *predicate);
Bitset model_unrejected_rows(Model *model, const Scalar *predicate);
/* The leaves of those rows. */
Bitset model_reached_leaves(Model *model, Bitset rows);

/* Fails the test, showing the layout and the predicate, unless `part` is a subset of `whole`. */
void model_assert_subset(Model *model, const Scalar *predicate, Bitset part, Bitset whole, const char *fault);

/* In catalog.c: opens the pool and the scan on metadata for the tree. */
void model_describe(Model *model, Oid collation);
