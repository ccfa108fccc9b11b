/* Scans of tables, and the indexes that some go through. */
#pragma once

#include "executor/merge.h"
#include "executor/operators/operators.h"

typedef struct IndexSearch IndexSearch;
typedef struct SortedLeaf SortedLeaf;
typedef VECTOR(uint32_t) Positions; /* in a fragment */

typedef struct Scan {
    Operator op;
    const MdRelation *relation;
    Columns columns;    /* those that are read; the id of each is its place */
    const bool *listed; /* per leaf, where the plan lists partitions */
    bool has_selectors;
    const IndexSearch *search; /* NULL for a scan of all rows */
    uint32_t probe_count;
    const CompiledScalar *condition; /* a RecheckCond, or the bounds of an external partition */
    Ordering merge_order;            /* over stored rows; empty where the leaves follow each other */
} Scan;

typedef struct ScanCursor {
    Cursor cursor;
    const Table *table;
    bool *chosen; /* per leaf */
    uint32_t leaves_done;
    uint32_t leaf;
    RowList fragment;
    Positions found; /* by the index search, in the `group` arena */
    uint32_t position, end;
    SortedLeaf **indexes; /* per probe and leaf; built at first use */
    Positions *unmerged;  /* per leaf, the found rows that a merge has not yet read */
    Merge merge;
} ScanCursor;

/* The scan's columns by place; those that its TableDescriptor omits get slots of their own. */
typedef struct ScanColumns {
    Scope scope;
    Column *by_place;
} ScanColumns;

static inline void scan_visit(ScanCursor *self, const SqlValue *row)
{
    Columns columns = ((const Scan *)self->cursor.op)->columns;

    for (uint32_t i = 0; i < columns.count; i++)
        self->cursor.slots[columns.items[i].slot] = row[columns.items[i].id];
}

/* The predicate of a PartConstraint of `owner`, which is the scan's table or a partition of it. */
const CompiledScalar *scan_read_constraint(Builder *builder, const Scan *scan, const ScanColumns *columns,
                                           const MdRelation *owner, const DxlNode *constraint);

/* From an index scan's own element, or a bitmap scan's expression. */
const IndexSearch *index_search_build(Builder *builder, Scan *scan, ScanColumns *columns,
                                      const DxlNode *node);
/* The rows of the current fragment that the search finds, in the order that it returns them. */
Positions index_search_run(ScanCursor *self, const IndexSearch *search);
