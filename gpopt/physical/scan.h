/* The ways to read a table. */
#pragma once

#include "gpopt/physical/index.h"
#include "gpopt/physical/plan.h"

/* What all the ways to read one Get share. */
typedef struct ScanFacts {
    const Expr *get;
    ScalarList conjuncts;
    Stats *stored; /* of the whole table */
    double stored_width;
    Distribution distribution;

    const Scalar *selection; /* the part of the filter that a selector can prune by, or NULL */
    Bitset leaves;           /* the listed partitions that survive pruning */
    double leaf_count;       /* how many are expected to; 0 for a table without partitions */
    double kept;             /* their share of the rows */

    /* These differ among the parts of a chain. */
    const MdIndex *partial_index; /* one that all its partitions have, or NULL */
    double portion;               /* its share of the partitions that survive */
} ScanFacts;

/* A search of one index, or the AND or OR of two bitmaps. */
typedef struct Bitmap Bitmap;
struct Bitmap {
    IndexSearch search;
    ScalarKind connective; /* when it has operands */
    const Bitmap *operands[2];

    const Scalar *condition; /* what its rows satisfy */
    ScalarList decided;      /* the conjuncts that need no further test */
    double selectivity;
    double visited; /* the share of the table's rows that its searches step through */
    double probes;
};

typedef struct ScanPath ScanPath;
struct ScanPath {
    PhysicalOperator op;
    const ScanFacts *facts;
    const Bitmap *searched; /* an index scan's single search too; NULL for a table scan */
    ScalarList filter;

    /* With partial indexes, a scan is a chain of parts that read different partitions. */
    const Scalar *takes; /* a selector's test for those that no earlier part took; NULL outside a chain */
    uint32_t part_id;    /* in the space of table ids */
    const ScanPath *next;
};

typedef VECTOR(ScanPath) ScanPathList;

/* Does a scan deliver an order across the leaves of a partitioned table? */
static inline bool scan_orders_leaves(const Plan *plan)
{
    return plan->order && plan->physical->scan->facts->leaf_count;
}

ScanPathList scan_list_paths(Memo *memo, const Member *member, const ScanFacts *facts);
uint32_t scan_path_penalties(Memo *memo, const Member *member, const ScanPath *path);
/* Of one part, when the busiest segment has the share `spread` of its rows, selectors leave `selected` of its
 * partitions, and `read` of its rows are fetched. */
double scan_path_cost(Memo *memo, const ScanPath *path, double spread, double selected, double read,
                      Volume output);
void scan_add(Memo *memo, const Member *member, const ScanPath *path);
/* Adds the chains that the table's partial indexes allow. */
void scan_add_partial(Memo *memo, const Member *member, const ScanFacts *facts);

/* The search of one index, with its estimates. */
const Bitmap *bitmap_of_search(Optimizer *opt, const ScanFacts *facts, IndexSearch search);
/* The cheapest combination of index searches for the conjuncts, or NULL when there is none. */
const Bitmap *bitmap_find(Memo *memo, const ScanFacts *facts, ScalarList conjuncts);
/* What a bitmap scan costs over this share of the table. */
double bitmap_cost(const CostModel *model, const ScanFacts *facts, const Bitmap *bitmap, double share);

ScalarList conjuncts_without(Optimizer *opt, ScalarList conjuncts, ScalarList removed);

/* Adds every way to read a Get. */
void implement_get(Memo *memo, const Member *member);
