/* In-memory tables, with each row placed on a segment and in a leaf partition.
 * Running a plan never alters a database: DML returns a new table. */
#pragma once

#include "naucrates/partition/layout.h"

enum {
    SEGMENT_COORDINATOR = -1,
    SEGMENT_EVERY = -2,     /* where a replicated table's rows are */
    SEGMENT_UNIVERSAL = -3, /* on every segment and on the coordinator */
    SEGMENT_LIMIT = 1024,   /* the most segments that a database may have */
};

typedef VECTOR(const SqlValue *) RowList;

typedef struct StoredRow {
    /* One per place in the relation, system columns included. A dropped column is NULL. A ctid is unique
     * within one leaf on one segment only, as on a cluster; a replicated row's gp_segment_id is 0. */
    const SqlValue *values;
    int32_t segment;
    uint32_t leaf; /* 0 without a layout */
} StoredRow;

typedef struct Table {
    const MdRelation *relation;
    const PartitionLayout *layout; /* NULL when it is not partitioned */
    uint32_t segment_count;
    VECTOR(StoredRow) rows; /* in order of insertion */
    struct TablePlacement *placement;
} Table;

/* `Database database = { .arena = arena, .catalog = catalog, .segment_count = n };` is empty.
 * With no segments it is a single server, which keeps every table on the coordinator. */
typedef struct Database {
    Arena *arena;
    Catalog *catalog;
    uint32_t segment_count;
    VECTOR(Table *) tables;
} Database;

/* Adds an empty table. A partitioned relation without a layout gets the one derived from its metadata. */
Table *database_add_table(Database *database, const MdRelation *relation, const PartitionLayout *layout);
Table *database_find_table(const Database *database, Mdid relation); /* or NULL */

/* Places a row, given as a value per place, and fills in its system columns. The array is copied, but not
 * what its values point to. An oid that is given is kept. Returns false, adding nothing, when no partition
 * accepts the row. */
bool table_insert(Arena *arena, Table *table, const SqlValue *values);
/* The same when the leaf is known. */
void table_insert_in(Arena *arena, Table *table, const SqlValue *values, uint32_t leaf);

/* The steps of table_insert(), for DML, where the plan chooses the segment. */
bool table_find_leaf(Arena *arena, const Table *table, const SqlValue *values, uint32_t *leaf);
/* After table_insert() or table_find_leaf() failed: a message that shows the row's key. */
const char *table_describe_miss(Arena *arena, const Table *table, const SqlValue *values);
bool table_accepts_on(const Table *table, const SqlValue *values, uint32_t leaf, int32_t segment);
void table_insert_at(Arena *arena, Table *table, const SqlValue *values, uint32_t leaf, int32_t segment);

static inline bool table_is_replicated(const Table *table)
{
    return table->relation->policy == POLICY_REPLICATED && table->segment_count;
}

uint32_t table_leaf_count(const Table *table);
/* The rows of one leaf that a segment sees. The row at index i has ctid i + 1. */
RowList table_fragment(const Table *table, uint32_t leaf, int32_t segment);

static inline bool stored_row_is_on(const StoredRow *row, int32_t segment)
{
    return row->segment == segment || row->segment == SEGMENT_UNIVERSAL ||
           (row->segment == SEGMENT_EVERY && segment != SEGMENT_COORDINATOR);
}
