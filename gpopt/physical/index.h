/* Which conjuncts an index can search for, and the order in which it returns rows. */
#pragma once

#include "gpopt/algebra/expr.h"
#include "naucrates/partition/prune.h"

/* One search of one index. */
typedef struct IndexSearch {
    const MdIndex *index;
    ScalarList conditions; /* in the order of its keys, each with the key on the left */
    ScalarList conjuncts;  /* the same, as the filter has them */
    ScalarList bounding;   /* those that narrow the part of the index that is read */
    ScalarList implied;    /* those that the index's predicate makes true */
    uint32_t pinned_keys;  /* how many leading keys have one value */
    bool has_list;         /* some key is compared with an array */
    double probes;
} IndexSearch;

static inline PartitionedScan scan_of_table(const Table *table)
{
    return (PartitionedScan){ table->relation, table->by_place };
}

/* Can a scan leave the partitions that lack an index to another one? */
bool index_can_be_partial(const Optimizer *opt);
/* The table's index of this number, or NULL unless all the partitions that the scan reads have it. They are
 * known to have `partial`, which may be NULL. It must hold all the rows that pass the filter. */
const MdIndex *index_of_scan(Optimizer *opt, const Expr *get, uint32_t number, const MdIndex *partial);
/* The same, for only those rows that also pass the conjuncts. */
const MdIndex *index_of_search(Optimizer *opt, const Expr *get, uint32_t number, const MdIndex *partial,
                               ScalarList conjuncts);

/* Is reading all of it a way to filter the table? */
static inline bool index_filters_alone(const MdIndex *index)
{
    return index->predicate && index->kind == INDEX_BTREE;
}

/* NULL where the scan has no such column. */
const Scalar *index_key_column(const Expr *get, const MdIndex *index, uint32_t key);

/* The search has no conditions when no conjunct fits. A plain index scan may be unable to take what a bitmap
 * scan can. */
IndexSearch index_match(Optimizer *opt, const Expr *get, const MdIndex *index, ScalarList conjuncts,
                        bool for_bitmap);

/* Can an index search for rows that match the other side of a join? */
bool index_serves_join(Optimizer *opt, const Expr *get, const Scalar *predicate);
/* Is the column the leading key of an index that can look up one value? */
bool index_leads_with(Optimizer *opt, const Expr *get, ColId column);

/* Is the column among the keys of an index that returns rows in order? */
bool index_sorts_by(Optimizer *opt, const Expr *get, ColId column);

/* The order of a scan, leaving out the first `skipped` keys. */
const Order *index_order(Optimizer *opt, const Expr *get, const MdIndex *index, uint32_t skipped,
                         bool backward);
bool index_returns(const Expr *get, const MdIndex *index, ColSet columns);
