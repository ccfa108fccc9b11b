/* Metadata objects, decoded from DXL. They are immutable and shared between calls.
 * A "place" is a 0-based index into a relation's columns, dropped and system columns included. */
#pragma once

#include "naucrates/datum/collator.h"
#include "naucrates/dxl/node.h"

typedef enum Comparison { CMP_OTHER, CMP_EQ, CMP_NE, CMP_LT, CMP_LE, CMP_GT, CMP_GE, CMP_COUNT } Comparison;
typedef enum Volatility { VOLATILITY_IMMUTABLE, VOLATILITY_STABLE, VOLATILITY_VOLATILE } Volatility;

typedef struct OidList {
    const Oid *items;
    uint32_t count;
} OidList;

typedef struct MdType {
    Oid oid;
    const char *name;
    int32_t length; /* bytes; negative when it varies */
    bool hashable, redistributable, merge_joinable, composite, text_related;
    Oid operators[CMP_COUNT]; /* of its default family; 0 where it has none */
    Oid array_type;
    Oid min_aggregate, max_aggregate, sum_aggregate, avg_aggregate, count_aggregate;
    Oid distribution_family, legacy_distribution_family, partition_family;
} MdType;

typedef struct MdOperator {
    Oid oid;
    const char *name;
    Comparison comparison;
    Oid left_type, right_type, result_type, function, commutator, negator;
    bool strict; /* NULL in, NULL out */
    Oid hash_family, legacy_hash_family;
    OidList families;
} MdOperator;

typedef struct MdFunction {
    Oid oid;
    const char *name;
    Oid result_type;
    Volatility volatility;
    bool strict, returns_set, preserves_distinct_count, allowed_for_selection;
    bool leader_only; /* a parallel worker must not call it */
} MdFunction;

typedef struct MdAggregate {
    Oid oid;
    const char *name;
    Oid result_type, state_type;
    bool splittable, hashable, ordered;
    bool replica_safe; /* its result does not depend on the order of its input */
} MdAggregate;

typedef struct MdCast {
    Oid source, target, function;
    bool binary;
    const DxlNode *node;
} MdCast;

/* Under each of these, strings are equal only when their bytes are. */
typedef struct MdCollation {
    const char *name;
    CollationProvider provider;
    const char *locale, *case_locale;
} MdCollation;

typedef struct MdColumn {
    const char *name;
    int32_t attno; /* negative for a system column */
    Oid type, collation;
    int32_t typmod;
    int32_t width; /* bytes; 0 when not given */
    bool nullable, dropped;
} MdColumn;

typedef enum Policy {
    POLICY_HASH,
    POLICY_RANDOM,
    POLICY_REPLICATED,
    POLICY_COORDINATOR,
    POLICY_UNIVERSAL
} Policy;
typedef enum Storage {
    STORAGE_HEAP,
    STORAGE_APPEND_ROWS,
    STORAGE_APPEND_COLUMNS,
    STORAGE_FOREIGN,
    STORAGE_MIXED
} Storage;
typedef enum PartitionKind { PARTITION_RANGE, PARTITION_LIST, PARTITION_HASH } PartitionKind;

typedef struct MdidList {
    const Mdid *items;
    uint32_t count;
} MdidList;

/* A Relation, ExternalRelation or CTASRelation. */
typedef struct MdRelation {
    Mdid mdid;
    const char *name;
    const MdColumn *columns;
    uint32_t column_count;
    Storage storage;
    Oid foreign_server;
    Policy policy;
    bool temporary;
    int32_t workers;               /* the parallel workers that its owner wants for a scan, or -1 */
    bool convert_hash_to_random;   /* its partitions disagree on the key, so a scan is not hashed */
    DxlInts distribution_columns;  /* places */
    OidList distribution_families; /* empty, or one per distribution column */
    DxlIntLists keys;              /* places. A key with a nullable column may repeat NULLs. */
    DxlInts partition_columns;     /* a place per level; empty when not partitioned */
    const PartitionKind *partition_kinds;
    uint32_t leaf_count; /* 0 when unknown */
    MdidList partitions; /* its leaves, where the dialect lists them */
    MdidList external_partitions;
    const DxlNode *partition_constraint; /* the PartConstraint element, or NULL */
    MdidList indexes;
    const bool *index_is_partial; /* per index: it covers only some partitions, which are not listed */
    const bool *index_is_implied; /* per index: the host knows that the query wants no row that it lacks */
    MdidList checks, triggers;
    const DxlNode *node;
} MdRelation;

typedef enum IndexKind { INDEX_BTREE, INDEX_BITMAP, INDEX_GIST, INDEX_GIN, INDEX_BRIN, INDEX_HASH } IndexKind;

typedef struct MdIndex {
    Mdid mdid;
    const char *name;
    IndexKind kind;
    Oid item_type;
    DxlInts key_columns;        /* places */
    DxlInts returnable_columns; /* places that an index-only scan can supply */
    OidList families;           /* per key */
    bool can_order;
    const bool *descending, *nulls_first; /* per key */
    const DxlNode *partition_constraint;  /* or NULL */
    const DxlNode *predicate;             /* the IndexPredicate element, or NULL when it holds every row */
    const DxlNode *node;
} MdIndex;

typedef struct MdCheck {
    Mdid mdid;
    const char *name;
    const DxlNode *predicate; /* its ColIds are 1-based places among the columns that are not dropped */
} MdCheck;

typedef struct MdTrigger {
    Mdid mdid;
    const char *name;
    bool per_row, before, on_insert, on_delete, on_update, enabled;
} MdTrigger;
