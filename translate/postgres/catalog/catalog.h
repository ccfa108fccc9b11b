/* PostgreSQL's catalogs as DXL metadata. */
#pragma once

#include "translate/postgres/statement.h"

/* PostgreSQL has an enumerator of this name too. */
#define VOLATILITY_VOLATILE MD_VOLATILITY_VOLATILE
#include "naucrates/md/cache.h"
#undef VOLATILITY_VOLATILE

/* Lets the job read the catalogs, through the session's cache unless it is exported. An error of
 * PostgreSQL's fails the job and waits in statement->host_failure. */
void catalog_serve(Statement *statement, MinkeJob *job);

/* A table's Mdid. Its major version follows the table's size, so that cached statistics never lag far behind.
 * Its minor version has a bit for each partial index whose own predicate follows from this one, whose
 * Vars are numbered 1. */
Mdid catalog_table_mdid(Statement *statement, Relation table, List *predicate);
bool catalog_has_partial_index(Relation table);
/* Opens the indexes that have every row that passes the conditions, whose Vars are numbered `entry`. */
List *catalog_usable_indexes(Statement *statement, Relation table, Index entry, List *conditions);
bool catalog_key_has_collation(Relation index, int key, Oid collation); /* or none */

/* The expressions that the table's indexes hold, with Vars numbered 1. To the optimizer they are columns,
 * whose attribute numbers follow the table's own. */
List *catalog_indexed_expressions(Relation table);
/* What each column of the index holds, in terms of the table's range table index. */
List *catalog_index_columns(Relation index, Index table);

/* Is it known to give the same result for its input in any order? */
bool catalog_aggregate_ignores_order(Oid aggregate);
/* Can it run in a partial and a final stage, and what passes between those? */
bool catalog_aggregate_splits(Oid aggregate);
Oid catalog_aggregate_state_type(Oid aggregate);

/* For a minidump, whose executor needs the collations that the optimizer never asks about. */
const DxlNode *catalog_describe_collation(Statement *statement, Oid collation);

typedef struct Distribution {
    const char *policy; /* as DXL spells it */
    List *attributes;   /* the hash key */
} Distribution;

/* What minke_distribute() said of the table, or else the default. */
Distribution distribution_of(const Statement *statement, Relation table);

/* The rest is for the files of this folder. */

/* One request for an object. */
typedef struct Request {
    Statement *statement; /* its arena is the one that the object must live in */
    Arena *arena;
    Mdid mdid;
} Request;

/* What is cached of `dependent` is forgotten whenever `relation` changes. */
void catalog_watch(Oid relation, Oid dependent);
/* What is said of the relation will go stale with no invalidation, so neither it nor the plan is kept. */
void catalog_keep_briefly(const Request *request, Oid relation);

DxlNode *object_new(const Request *request, DxlTag tag, const char *name);
void object_add_oid(const Request *request, DxlNode *parent, DxlTag tag, Oid oid); /* nothing for 0 */
void object_add_mdid(const Request *request, DxlNode *parent, DxlTag tag, MdidKind kind, Oid oid);
DxlInts object_ints(const Request *request, const List *integers);
Relation object_open(const Request *request, Oid relation);

/* Each returns NULL when there is no such object. */
const DxlNode *fetch_type(const Request *request);
const DxlNode *fetch_operator(const Request *request);
const DxlNode *fetch_function(const Request *request);
const DxlNode *fetch_aggregate(const Request *request);
const DxlNode *fetch_cast(const Request *request);
const DxlNode *fetch_collation(const Request *request);
const DxlNode *fetch_comparison(const Request *request);
const DxlNode *fetch_relation(const Request *request);
const DxlNode *fetch_check(const Request *request);
const DxlNode *fetch_index(const Request *request);
const DxlNode *fetch_table_statistics(const Request *request);
const DxlNode *fetch_column_statistics(const Request *request);
const DxlNode *fetch_extended_list(const Request *request);
const DxlNode *fetch_extended_statistics(const Request *request);

/* index.c */
void index_add_list(const Request *request, DxlNode *relation, Relation table);
List *index_unique_keys(const Request *request, Relation table); /* lists of places */
/* The index and its column that hold this one of catalog_indexed_expressions(), or 0. */
Oid index_holding(const Request *request, Relation table, const Node *expression, AttrNumber *column);

/* statistics.c. A minidump leaves the session, so it shows only what pg_stats would. Attribute 0 is the whole
 * table. */
bool statistics_may_show(const Request *request, Oid table, AttrNumber attribute);

/* partitions.c */
void partitions_describe(const Request *request, DxlNode *relation, Relation table);
List *partitions_list_leaves(const Request *request, Relation table); /* open relations */
